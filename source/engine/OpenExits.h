// The exit rule: which exits a jump may take from the place where code is being
// laid out, and which of them it does take. An exit is a merge block, a
// continue target or the next case; it is open if both SPIR-V and the policy
// allow a branch to it from here. Planner.cpp says why the rule is right.

#ifndef STRUCTURIZE_ENGINE_OPENEXITS_H
#define STRUCTURIZE_ENGINE_OPENEXITS_H

#include "engine/PlanBuilder.h"

#include <algorithm>

namespace structurize::engine {

/// Says whether a jump is the last thing in its arm.
enum class JumpPoint : uint8_t {
  EndOfArm,
  /// The branch has another edge, which goes on in the same construct.
  Midway,
};

/// The context in which a piece of code is placed. It is copied and narrowed on
/// the way into each construct. A closed exit is null.
struct OpenExits {
  OpenExits(const Policy &Rules, Position End) : Rules(&Rules), End(End) {}

  const Policy *Rules;
  /// A jump to this position or a later one has to take an exit.
  Position End;
  /// How many constructs are around.
  unsigned Depth = 0;
  /// How many of them the engine added.
  unsigned NewDepth = 0;

  // These take a jump to their own position or to any later one, since a test
  // of the flag can send it on.
  Exit *Merge = nullptr;
  Exit *SwitchBreak = nullptr;
  Exit *LoopBreak = nullptr;
  // These take only a jump to their own position.
  Exit *Continue = nullptr;
  Exit *Fallthrough = nullptr;

  /// How many of the switches around here started where a continue was open.
  unsigned SwitchesInLoops = 0;

  // Without early exits, a loop has just one break. See LoopTest.h.

  /// The last of the loop's blocks that leaves it. The break comes after that.
  Position LastLeaving = NoPosition;
  /// Where all lanes that stay in the loop go after that block, if that is one
  /// place. Selections end there, so that the break comes as early as it can.
  Position AfterTest = NoPosition;

  /// Returns the outermost open exit that does not pass Target. If no other
  /// will do, that is the innermost selection's merge, which is null directly
  /// inside a loop.
  Exit *exitFor(Position Target) const {
    if (Continue && Target == Continue->Pos && countLeftEarly() < 2)
      return Continue;
    if (Fallthrough && Target == Fallthrough->Pos)
      return Fallthrough;
    if (LoopBreak && Target >= LoopBreak->Pos)
      return LoopBreak;
    if (SwitchBreak && Target >= SwitchBreak->Pos &&
        SwitchBreak->mayLeaveEarly())
      return SwitchBreak;
    return Merge;
  }

  /// Returns the exit that takes all lanes of the edge. Returns null if some
  /// stay before End, or if the nearest target's exit takes no other.
  Exit *exitFor(const PendingEdge &Out) const {
    if (Out.nearest() < End)
      return nullptr;
    Exit *Taken = exitFor(Out.nearest());
    bool TakesSeveral = Taken != Continue && Taken != Fallthrough;
    return Out.isSingle() || TakesSeveral ? Taken : nullptr;
  }

  /// Returns whether a branch with these two edges can do without a merge
  /// instruction, because Far takes an exit that Near does not.
  bool canBreak(const PendingEdge &Near, const PendingEdge &Far) const {
    Exit *Taken = exitFor(Far);
    if (!Rules->AllowsEarlyExit)
      return Taken && Taken == LoopBreak && exitFor(Near) != Taken &&
             LastLeaving < Near.nearest();
    if (!Taken || Taken == Fallthrough || Taken == exitFor(Near))
      return false;
    if (exitFor(Near))
      return true;
    // The code goes on along Near, so Far skips the rest of a construct.
    if (Taken == Continue)
      return Rules->AllowsContinue;
    return Taken != Merge || (Merge->mayLeaveEarly() &&
                              (Rules->AllowsIfBreak || Merge == SwitchBreak));
  }
  /// The same, for edges that have one target each.
  bool canBreak(Position Near, Position Far) const {
    return canBreak(PendingEdge{{}, {Near}}, PendingEdge{{}, {Far}});
  }

  /// Returns whether a new selection that ends at Limit would be empty, with
  /// the jumps to First and to Second both taking the same exit from it.
  bool takeOneExit(Position First, Position Second, Position Limit) const {
    Exit NewMerge;
    NewMerge.OuterMerge = Merge;
    OpenExits Inner = *this;
    Inner.enterSelection(&NewMerge);
    return std::min(First, Second) >= Limit &&
           Inner.exitFor(First) == Inner.exitFor(Second);
  }

  /// Returns whether a switch has to reach its own merge block through an empty
  /// case. If an inner switch names its merge as a target, Mesa takes that for
  /// an early exit from the outer case.
  bool switchNeedsEmptyCase() const {
    return Rules->AvoidsMesaLostContinue && SwitchesInLoops > 1;
  }

  /// Closes the exits that cannot be taken from inside a new selection.
  void enterSelection(Exit *NewMerge) {
    Merge = NewMerge;
    Fallthrough = nullptr;
    if (!Rules->AllowsContinue)
      Continue = nullptr;
    if (!Rules->AllowsEarlyExit)
      SwitchBreak = LoopBreak = Continue = nullptr;
  }

  /// Closes the further exits that cannot be taken from inside a new switch.
  /// Call this after enterSelection.
  void enterSwitch(Exit *Break) {
    SwitchBreak = Break;
    if (Continue)
      ++SwitchesInLoops;
    bool IsKept = Break && Break->IsKept;
    if (!allows(Rules->LoopExitFromSwitch, IsKept))
      Continue = nullptr;
    if (!allows(Rules->LoopExitFromSwitch,
                IsKept && LoopBreak && LoopBreak->IsKept))
      LoopBreak = nullptr;
  }

  /// Sends an edge to an exit.
  void send(PendingEdge Out, Exit &Taken,
            JumpPoint Point = JumpPoint::EndOfArm) const {
    if (Rules->AvoidsMesaLostContinue)
      noteCrossings(Taken, Point);
    Taken.receive(std::move(Out));
  }

  /// The latest end of a selection that starts at From.
  Position limitFrom(Position From) const {
    return From < AfterTest ? std::min(AfterTest, End) : End;
  }

  OpenExits upTo(Position Limit) const {
    OpenExits Narrower = *this;
    Narrower.End = Limit;
    return Narrower;
  }

private:
  /// Records a jump for Policy::AvoidsMesaLostContinue, and closes the early
  /// exits that would make a continue cross two selections that are left early.
  void noteCrossings(Exit &Taken, JumpPoint Point) const {
    if (&Taken == Continue) {
      bool CrossesOne = countLeftEarly() != 0;
      for (Exit *Crossed = Merge; Crossed; Crossed = Crossed->OuterMerge) {
        Crossed->HoldsContinue = true;
        Crossed->MustStayWhole |= CrossesOne;
      }
    } else if (&Taken == Merge ? Point == JumpPoint::Midway
                               : &Taken == SwitchBreak) {
      Taken.IsLeftEarly = true;
      for (Exit *Enclosing = Merge; Enclosing;
           Enclosing = Enclosing->OuterMerge)
        Enclosing->MustStayWhole |= Taken.HoldsContinue;
    }
  }

  /// Counts the selections between here and the loop that are left early. Those
  /// kept from the input count as one in all, since a shape that the input
  /// declared stays as it is.
  unsigned countLeftEarly() const {
    if (!Rules->AvoidsMesaLostContinue)
      return 0;
    unsigned Count = 0;
    bool CrossesKept = false;
    for (const Exit *Enclosing = Merge; Enclosing;
         Enclosing = Enclosing->OuterMerge) {
      Count += Enclosing->IsLeftEarly && !Enclosing->IsKept ? 1 : 0;
      CrossesKept |= Enclosing->IsLeftEarly && Enclosing->IsKept;
    }
    return Count + (CrossesKept ? 1 : 0);
  }
};

} // namespace structurize::engine

#endif

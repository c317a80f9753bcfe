// The exit rule: which exits are open where code is being placed, and which of
// them a jump takes.

#ifndef STRUCTURIZE_ENGINE_OPENEXITS_H
#define STRUCTURIZE_ENGINE_OPENEXITS_H

#include "engine/PlanBuilder.h"

#include <algorithm>

namespace structurize::engine {

struct OpenExits {
  OpenExits(const Policy &Rules, Position End) : Rules(&Rules), End(End) {}

  const Policy *Rules;
  /// A jump to this position or a later one has to take an exit.
  Position End;
  unsigned Depth = 0;
  /// Not counting the constructs that the input declared.
  unsigned NewDepth = 0;
  // These take any target from their own position on...
  Exit *Merge = nullptr;
  Exit *SwitchBreak = nullptr;
  Exit *LoopBreak = nullptr;
  // ...and these only their own.
  Exit *Continue = nullptr;
  Exit *Fallthrough = nullptr;
  /// The switches around that a continue could cross.
  unsigned SwitchesInLoops = 0;
  // Where a loop has to have one break.
  /// The last of its blocks that leaves it.
  Position LastLeaving = Nowhere;
  /// Where all lanes that stay go after that, if that is one place. Selections
  /// end there, so that the break comes as early as it can.
  Position AfterTest = Nowhere;

  /// The outermost exit that does not pass Target.
  Exit *exitFor(Position Target) const {
    if (Continue && Target == Continue->At && countLeftEarly() < 2)
      return Continue;
    if (Fallthrough && Target == Fallthrough->At)
      return Fallthrough;
    if (LoopBreak && Target >= LoopBreak->At)
      return LoopBreak;
    if (SwitchBreak && Target >= SwitchBreak->At &&
        SwitchBreak->mayLeaveEarly())
      return SwitchBreak;
    return Merge;
  }

  /// The exit that takes all lanes of the edge, if there is one.
  Exit *exitFor(const PendingEdge &Out) const {
    if (Out.nearest() < End)
      return nullptr;
    Exit *Found = exitFor(Out.nearest());
    bool TakesSeveral = Found != Continue && Found != Fallthrough;
    return Out.isSingle() || TakesSeveral ? Found : nullptr;
  }

  /// Whether a branch with these two edges needs no merge: Far is a break or a
  /// continue.
  bool canBreak(const PendingEdge &Near, const PendingEdge &Far) const {
    Exit *Found = exitFor(Far);
    if (!Rules->AllowsEarlyExit)
      return Found && Found == LoopBreak && exitFor(Near) != Found &&
             LastLeaving < Near.nearest();
    return Found && Found != Fallthrough && Found != exitFor(Near) &&
           (Found != Merge || exitFor(Near) || Merge->mayLeaveEarly());
  }

  /// Whether a new selection that ends at Limit would have nothing in it, and
  /// send both of these through its merge.
  bool takeOneExit(Position First, Position Second, Position Limit) const {
    Exit Own;
    Own.Outer = Merge;
    OpenExits Inner = *this;
    Inner.enterSelection(&Own);
    return std::min(First, Second) >= Limit &&
           Inner.exitFor(First) == Inner.exitFor(Second);
  }

  /// Whether a switch has to reach its own merge block through an empty case.
  /// Mesa takes an inner switch that names it to leave the outer case early.
  bool switchNeedsEmptyCase() const {
    return Rules->AvoidsMesaLostContinue && SwitchesInLoops > 1;
  }

  /// Closes the exits that cannot be taken from inside a new selection.
  void enterSelection(Exit *Own) {
    Merge = Own;
    Fallthrough = nullptr;
    if (!Rules->AllowsEarlyExit)
      SwitchBreak = LoopBreak = Continue = nullptr;
  }

  /// Closes the further ones that cannot be taken from inside a new switch.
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

  /// CodeFollows says that the branch has another edge, which stays here.
  void send(PendingEdge Out, Exit &Taken, bool CodeFollows = false) const {
    if (Rules->AvoidsMesaLostContinue)
      noteCrossings(Taken, CodeFollows);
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
  /// Closes the early exits that would make a continue cross two selections
  /// that are left early.
  void noteCrossings(Exit &Taken, bool CodeFollows) const {
    if (&Taken == Continue) {
      bool CrossesOne = countLeftEarly() != 0;
      for (Exit *Crossed = Merge; Crossed; Crossed = Crossed->Outer) {
        Crossed->HoldsContinue = true;
        Crossed->MustStayWhole |= CrossesOne;
      }
    } else if (&Taken == Merge ? CodeFollows : &Taken == SwitchBreak) {
      Taken.IsLeftEarly = true;
      for (Exit *Up = Merge; Up; Up = Up->Outer)
        Up->MustStayWhole |= Taken.HoldsContinue;
    }
  }

  /// Among the selections between here and the loop. The input's own count as
  /// one, since their shape stays.
  unsigned countLeftEarly() const {
    if (!Rules->AvoidsMesaLostContinue)
      return 0;
    unsigned Count = 0;
    bool CrossesKept = false;
    for (const Exit *Up = Merge; Up; Up = Up->Outer) {
      Count += Up->IsLeftEarly && !Up->IsKept ? 1 : 0;
      CrossesKept |= Up->IsLeftEarly && Up->IsKept;
    }
    return Count + (CrossesKept ? 1 : 0);
  }
};

} // namespace structurize::engine

#endif

#ifndef STRUCTURIZE_PLAN_CONTEXT_H
#define STRUCTURIZE_PLAN_CONTEXT_H

#include "plan/StepList.h"

namespace structurize {

/// Where code is being placed, and the exits that are open there.
///
/// One legal shape is kept closed. Mesa makes a loop of each selection or case
/// that is left from its middle, and loses a `continue` that crosses two of
/// those (seen in 26.2). Whichever jump would complete that shape takes a flag
/// instead.
struct Context {
  Position End = 0;
  unsigned Depth = 0;
  /// Not counting the constructs that the input declared.
  unsigned NewDepth = 0;
  // These take any target from their own position on...
  Landing *Merge = nullptr;
  Landing *SwitchBreak = nullptr;
  Landing *LoopBreak = nullptr;
  // ...and these only their own.
  Landing *Continue = nullptr;
  Landing *Fallthrough = nullptr;
  /// The switches around that a continue could cross. Mesa takes an inner
  /// switch that names its own merge block to leave the outer case early.
  unsigned SwitchesInLoops = 0;

  Landing *exitFor(Position Target) const {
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

  /// The exit that takes the whole flow, if there is one.
  Landing *exitFor(const Flow &F) const {
    if (F.nearest() < End)
      return nullptr;
    Landing *Exit = exitFor(F.nearest());
    return F.isSingle() || (Exit != Continue && Exit != Fallthrough) ? Exit
                                                                     : nullptr;
  }

  /// Whether a branch to these two needs no merge: Far is a break or continue.
  bool canBreak(const Flow &Near, const Flow &Far) const {
    Landing *Exit = exitFor(Far);
    return Exit && Exit != Fallthrough && Exit != exitFor(Near) &&
           (Exit != Merge || exitFor(Near) || Merge->mayLeaveEarly());
  }

  /// Whether a new selection that ends at Limit would have nothing in it, and
  /// send both of these through its merge.
  bool takeOneExit(Position First, Position Second, Position Limit) const {
    Landing Own;
    Own.Outer = Merge;
    Context Inner = *this;
    Inner.Merge = &Own;
    Inner.Fallthrough = nullptr;
    return std::min(First, Second) >= Limit &&
           Inner.exitFor(First) == Inner.exitFor(Second);
  }

  /// CodeFollows says that the branch has another way, which stays here.
  void send(Flow F, Landing &Exit, bool CodeFollows = false) const {
    if (&Exit == Continue) {
      bool CrossesOne = countLeftEarly() != 0;
      for (Landing *Crossed = Merge; Crossed; Crossed = Crossed->Outer) {
        Crossed->HoldsContinue = true;
        Crossed->MustStayWhole |= CrossesOne;
      }
    } else if (&Exit == Merge ? CodeFollows : &Exit == SwitchBreak) {
      Exit.IsLeftEarly = true;
      for (Landing *Up = Merge; Up; Up = Up->Outer)
        Up->MustStayWhole |= Exit.HoldsContinue;
    }
    StepList::send(std::move(F), Exit);
  }

  Context upTo(Position Limit) const {
    Context Narrower = *this;
    Narrower.End = Limit;
    return Narrower;
  }

private:
  /// Among the selections between here and the loop. The input's own shapes
  /// stay.
  unsigned countLeftEarly() const {
    unsigned Count = 0;
    bool CrossesKept = false;
    for (const Landing *Up = Merge; Up; Up = Up->Outer) {
      Count += Up->IsLeftEarly && !Up->IsKept ? 1 : 0;
      CrossesKept |= Up->IsLeftEarly && Up->IsKept;
    }
    return Count + (CrossesKept ? 1 : 0);
  }
};

} // namespace structurize

#endif

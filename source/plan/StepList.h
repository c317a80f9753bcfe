// The plan while it is written, and the jumps that have yet to arrive.

#ifndef STRUCTURIZE_PLAN_STEPLIST_H
#define STRUCTURIZE_PLAN_STEPLIST_H

#include "plan/Outline.h"
#include "plan/Plan.h"

#include <set>

namespace structurize {

struct WayRef {
  StepIndex From = NoNode;
  unsigned Index = 0;
};

/// A way that leads nowhere yet, and the positions that its lanes are bound
/// for.
struct Flow {
  WayRef Along;
  std::set<Position> Targets;

  Position nearest() const { return *Targets.begin(); }
  bool isSingle() const { return Targets.size() == 1; }
};

/// A merge block, continue target or case that has yet to be placed. With
/// several targets it is a multiplexer.
struct Landing {
  Position At = 0;
  SmallVector<WayRef, 2> Ways;
  std::set<Position> Targets;

  // For a selection's merge; Context says why these matter.
  /// The merge of the selection around this one, within the same loop.
  Landing *Outer = nullptr;
  bool IsKept = false;
  bool IsLeftEarly = false;
  bool HoldsContinue = false;
  bool MustStayWhole = false;

  bool mayLeaveEarly() const { return IsKept || IsLeftEarly || !MustStayWhole; }
};

class StepList {
public:
  explicit StepList(ArrayRef<Item> Items) : Items(Items) {
    Steps.reserve(2 * Items.size());
  }

  Step &operator[](StepIndex Index) { return Steps[Index]; }
  StepIndex size() const { return Steps.size(); }
  std::vector<Step> take() { return std::move(Steps); }

  /// Makes the first step, and returns the flow from it to position 0.
  Flow start() {
    Steps.emplace_back();
    Reusable = 0;
    return branchOff(0, {0});
  }

  /// Gives From one more way.
  Flow branchOff(StepIndex From, std::set<Position> Targets) {
    Node Destination =
        Targets.size() == 1 ? Items[*Targets.begin()].Block : NoNode;
    Steps[From].Ways.push_back({NoNode, Destination});
    return {{From, static_cast<unsigned>(Steps[From].Ways.size() - 1)},
            std::move(Targets)};
  }

  void connect(WayRef Along, StepIndex To) {
    Steps[Along.From].Ways[Along.Index].To = To;
  }

  /// A new step for the flow to run into.
  StepIndex append(const Flow &Into) {
    connect(Into.Along, Steps.size());
    Steps.emplace_back();
    return Steps.size() - 1;
  }

  /// Like append, but fills the empty step that the flow comes from if it can.
  StepIndex reach(const Flow &Into, bool CannotHeadLoop) {
    StepIndex From = Into.Along.From;
    if (From != Reusable || From + 1 != size() ||
        (CannotHeadLoop && Steps[From].Is != Step::Heads::Nothing))
      return append(Into);
    Reusable = NoNode;
    Steps[From].Ways.clear();
    return From;
  }

  /// Leads the flow through a new empty step.
  Flow detour(Flow Through) {
    StepIndex Added = append(Through);
    return branchOff(Added, std::move(Through.Targets));
  }

  /// Like detour, and reach may fill the step.
  Flow reserve(Flow Through) {
    Reusable = size();
    return detour(std::move(Through));
  }

  static void send(Flow Sent, Landing &To) {
    To.Ways.push_back(Sent.Along);
    if (Sent.Targets.size() > To.Targets.size())
      Sent.Targets.swap(To.Targets);
    To.Targets.merge(Sent.Targets);
  }

  /// Places the landing as the next step. Nothing if no way leads there.
  std::optional<Flow> land(Landing &Arrivals) {
    StepIndex Added = size();
    Steps.emplace_back();
    for (WayRef Along : Arrivals.Ways)
      connect(Along, Added);
    if (Arrivals.Ways.empty())
      return std::nullopt;
    Reusable = Added;
    return branchOff(Added, std::move(Arrivals.Targets));
  }

private:
  ArrayRef<Item> Items;
  std::vector<Step> Steps;
  StepIndex Reusable = NoNode;
};

} // namespace structurize

#endif

// Decides the structure of a function, on its graph alone.

#ifndef STRUCTURIZE_PLAN_PLAN_H
#define STRUCTURIZE_PLAN_PLAN_H

#include "plan/Problem.h"

namespace structurize {

using StepIndex = uint32_t;

/// An edge of the output.
struct Way {
  StepIndex To = NoNode;
  /// The input block that runs next. NoNode if it is one of several, which the
  /// flag then names.
  Node Destination = NoNode;
};

/// A block of the output.
struct Step {
  enum class Ending : uint8_t {
    /// The terminator of BranchOf, with one way for each of its successors.
    Original,
    /// Stands for the two-way branch of BranchOf, when both ways would go to
    /// the same step. It has one way, and selects the flag.
    Select,
    Jump,
    /// Compares the flag with the destination of each way but the last, which
    /// takes the rest.
    Dispatch,
    /// A switch on a constant, with one way.
    Enter,
    Unreachable,
  };
  enum class Heads : uint8_t { Nothing, Selection, Loop };

  Ending Ends = Ending::Jump;
  Heads Is = Heads::Nothing;
  /// The input blocks whose code and whose terminator stand here.
  Node CodeOf = NoNode;
  Node BranchOf = NoNode;
  /// The input block whose merge instruction this construct stands for.
  Node HintOf = NoNode;
  StepIndex Merge = NoNode;
  StepIndex Continue = NoNode;
  SmallVector<Way, 2> Ways;
};

/// The steps are in layout order, and obey SPIR-V's rules of structure, with
/// those of maximal reconvergence. The code of each input block stands in one
/// step. A loop's header is entered from the step before it, by that step's
/// only way. Between two input blocks, control passes only steps without code.
struct Plan {
  std::vector<Step> Steps;
  /// See Placement::Ambiguous.
  std::vector<Node> Ambiguous;
  /// What a flag holds to name each input block, if one ever does.
  std::vector<uint32_t> Flags;
};

/// Nothing if the plan would nest deeper than Rules allow.
std::optional<Plan> planStructure(const Problem &Input, const Policy &Rules);

} // namespace structurize

#endif

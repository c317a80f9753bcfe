// A report lists the policy, each block with those of its fields that are not
// zero, and the plan in the notation of engine/PrintPlan.cpp:
//
//      spirv-structurize graph 0.2.0; rules 512
//      b0: b1 b2; traits 4; merge 2
//      b1: b2
//      b2:
//      plan:
//      0: b0; kept selection to 2; branch 1 (b1), 2 (b2)
//      ...

#include "Report.h"

#include "engine/Engine.h"
#include "engine/PlainStream.h"

namespace structurize::graph {

std::string reportOf(InputBlocks Blocks, const spvs_graph_policy &Requested,
                     const engine::Problem &Input,
                     const std::optional<engine::Plan> &Planned) {
  std::ostringstream Out = engine::makePlainStream();
  auto PrintField = [&](const char *Name, uint32_t Value) {
    if (Value != 0)
      Out << "; " << Name << " " << Value;
  };
  Out << "spirv-structurize graph " << spvs_graph_version();
  PrintField("rules", Requested.rules);
  PrintField("options", Requested.options);
  PrintField("max_depth", Requested.max_depth);
  PrintField("max_cases", Requested.max_cases);
  for (Node Number : Input.Graph.nodes()) {
    const spvs_graph_input_block &Block = Blocks[Number];
    Out << "\nb" << Number << ":";
    for (Node To : Input.Graph.successors(Number))
      Out << " b" << To;
    PrintField("traits", Block.traits);
    // The caller need not have set a field that no trait names.
    if ((Block.traits &
         (SPVS_GRAPH_HAS_SELECTION_MERGE | SPVS_GRAPH_HAS_LOOP_MERGE)) != 0)
      PrintField("merge", Block.merge);
    if ((Block.traits & SPVS_GRAPH_HAS_LOOP_MERGE) != 0)
      PrintField("continue_target", Block.continue_target);
    if ((Block.traits & SPVS_GRAPH_NEEDS_UNIFORM_VALUE) != 0)
      PrintField("uniform_source", Block.uniform_source);
    PrintField("size", Block.size);
    if ((Block.traits & SPVS_GRAPH_HAS_WEIGHTS) != 0)
      Out << "; weights " << Block.weights[0] << " " << Block.weights[1];
  }
  Out << "\n";
  if (Planned)
    Out << "plan:\n"
        << printPlan(*Planned, Input,
                     [](Node Block) { return "b" + std::to_string(Block); });
  return Out.str();
}

} // namespace structurize::graph

#include "plan/FlagNumbers.h"

#include <queue>

namespace structurize {

template <typename T>
using LowestFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

// A flag only travels forward: from a branch to its block, up to the last way
// that names that block.
std::vector<uint32_t> numberFlags(const Digraph &Graph, ArrayRef<Step> Steps) {
  std::vector<StepIndex> LastNamed(Graph.size());
  BitVector IsDispatched(Graph.size());
  for (auto [Index, Own] : llvm::enumerate(Steps))
    for (const Way &Out : Own.Ways) {
      if (Out.Destination == NoNode)
        continue;
      LastNamed[Out.Destination] = Index;
      if (Own.Ends == Step::Ending::Dispatch)
        IsDispatched.set(Out.Destination);
    }

  std::vector<uint32_t> Numbers(Graph.size(), NoNode);
  LowestFirst<std::pair<StepIndex, uint32_t>> InUse;
  LowestFirst<uint32_t> Free;
  for (auto [Index, Own] : llvm::enumerate(Steps)) {
    if (Own.BranchOf == NoNode)
      continue;
    for (; !InUse.empty() && InUse.top().first < Index; InUse.pop())
      Free.push(InUse.top().second);
    for (Node To : Graph.successors(Own.BranchOf)) {
      if (!IsDispatched[To] || Numbers[To] != NoNode)
        continue;
      if (Free.empty())
        Free.push(InUse.size());
      Numbers[To] = Free.top();
      Free.pop();
      InUse.emplace(LastNamed[To], Numbers[To]);
    }
  }
  return Numbers;
}

} // namespace structurize

// Gives each value the first variable that is free all through its live range.

#include "repair/SharedVariables.h"

namespace structurize {

static constexpr int64_t BasePatience = 1 << 16;
static constexpr int64_t PatiencePerBlock = 8;
static constexpr size_t ShortRange = 128;

void SharedVariables::follow(Digraph Given, BlockTable Nodes) {
  Paths = std::move(Given);
  Blocks = std::move(Nodes);
  auto Size = static_cast<int64_t>(Blocks.size());
  Allowance = LivenessStepsPerBlock * Size;
  Patience = BasePatience + PatiencePerBlock * Size;
}

std::optional<std::vector<Node>>
SharedVariables::findLiveRange(Value V, ArrayRef<OpOperand *> Uses) {
  if (Searches++ == 0) {
    Numbers = numbersOf(Blocks);
    PassedBy.resize(Blocks.size());
    Taken.resize(Blocks.size());
  }
  Node Definition = Numbers.lookup_or(V.getParentBlock(), NoNode);
  if (Definition == NoNode)
    return std::nullopt;
  PassedBy[Definition] = Searches;
  std::vector<Node> Range{Definition};
  auto AddPredecessors = [&](Node N) {
    Allowance -= static_cast<int64_t>(Paths.predecessors(N).size());
    for (Node From : Paths.predecessors(N))
      if (std::exchange(PassedBy[From], Searches) != Searches)
        Range.push_back(From);
  };
  for (OpOperand *Use : Uses) {
    Node Reader = Numbers.lookup_or(Use->getOwner()->getBlock(), NoNode);
    if (Reader == NoNode || Allowance < 0)
      return std::nullopt;
    AddPredecessors(Reader);
  }
  for (size_t Next = 1; Next < Range.size(); ++Next) {
    if (Patience < 0 && Next > ShortRange)
      return std::nullopt;
    AddPredecessors(Range[Next]);
  }
  return Range;
}

Value SharedVariables::variableFor(Value V, ArrayRef<OpOperand *> Uses) {
  std::optional<std::vector<Node>> Range =
      Allowance > 0 ? findLiveRange(V, Uses) : std::nullopt;
  if (!Range)
    return Pool.variable(V.getType());
  BitVector &Fitting = OfType[V.getType()];
  BitVector Free = Fitting;
  for (Node N : *Range)
    Free.reset(Taken[N]);
  size_t Chosen = Free.any() ? Free.find_first() : Variables.size();
  auto AddTo = [&](BitVector &Set) {
    Set.resize(std::max<size_t>(Set.size(), Chosen + 1));
    Set.set(Chosen);
  };
  if (Chosen == Variables.size()) {
    Variables.push_back(Pool.variable(V.getType()));
    AddTo(Fitting);
    Patience -= std::ssize(*Range);
  }
  for (Node N : *Range)
    AddTo(Taken[N]);
  Allowance -= static_cast<int64_t>(Range->size() * (Variables.size() / 512));
  return Variables[Chosen];
}

} // namespace structurize

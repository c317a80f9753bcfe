// Gives each value the first variable that is free all through its live range.

#include "repair/SharedVariables.h"

namespace structurize {

void SharedVariables::follow(Digraph Given, BlockTable Nodes) {
  Paths = std::move(Given);
  Blocks = std::move(Nodes);
  Allowance = LivenessStepsPerBlock * static_cast<int64_t>(Blocks.size());
}

std::optional<std::vector<Node>>
SharedVariables::findLiveRange(Value V, ArrayRef<OpOperand *> Uses) {
  if (Searches++ == 0) {
    Numbers = numbersOf(Blocks);
    PassedBy.resize(Blocks.size());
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
  for (size_t Next = 1; Next < Range.size(); ++Next)
    AddPredecessors(Range[Next]);
  return Range;
}

Value SharedVariables::variableFor(Value V, ArrayRef<OpOperand *> Uses) {
  std::optional<std::vector<Node>> Range =
      Allowance > 0 ? findLiveRange(V, Uses) : std::nullopt;
  if (!Range)
    return Pool.variable(V.getType());
  OfType &Own = Types[V.getType()];
  BitVector Taken(Own.Variables.size() + 1);
  for (Node N : *Range)
    Taken |= Own.Taken[N];
  size_t Free = Taken.find_first_unset();
  if (Free == Own.Variables.size())
    Own.Variables.push_back(Pool.variable(V.getType()));
  for (Node N : *Range) {
    BitVector &Here = Own.Taken[N];
    Here.resize(std::max<size_t>(Here.size(), Free + 1));
    Here.set(Free);
  }
  Allowance -= static_cast<int64_t>(Range->size() * (Taken.size() / 512));
  return Own.Variables[Free];
}

} // namespace structurize

// A slot that no block ever reads still has uses, since each join passes it on
// to the next, and round a loop even to itself:
//
//     Header(a): jump Latch(a)         Both a and b have a use,
//     Latch(b):  jump Header(b)        and both are dead.
//
// So all candidates start as dead, and we count how often each is passed to
// another. One that has more uses than that is really read. It is live, and so
// is every candidate that is passed to a live one. This takes linear time.

#include "lift/DeadArguments.h"

namespace structurize {

DeadArguments::DeadArguments(const ArgumentFlow &Flow,
                             function_ref<bool(BlockArgument)> MayBeDead,
                             ArrayRef<Operation *> Selects)
    : Flow(Flow) {
  FirstArgument.reserve(Flow.size());
  for (Node N : Flow.nodes()) {
    FirstArgument.push_back(Values.size());
    for (BlockArgument Argument : Flow.arguments(N)) {
      Values.push_back(Argument);
      Dead.push_back(MayBeDead(Argument));
    }
  }
  for (Operation *Select : Selects) {
    SelectIndex[Select] = Values.size();
    Values.push_back(Select->getResult(0));
    Dead.push_back(true);
  }

  auto ForEachSource = [&](size_t Chosen, function_ref<void(size_t)> Visit) {
    Flow.forEachIncomingOperand(Values[Chosen], [&](OpOperand &Operand) {
      if (std::optional<size_t> Source = indexOf(Operand.get()))
        Visit(*Source);
    });
  };
  std::vector<unsigned> TimesPassedOn(Values.size());
  for (size_t Candidate : Dead.set_bits())
    ForEachSource(Candidate, [&](size_t Source) { ++TimesPassedOn[Source]; });

  SmallVector<size_t> Worklist;
  auto MarkLive = [&](size_t Candidate) {
    if (Dead[Candidate]) {
      Dead.reset(Candidate);
      Worklist.push_back(Candidate);
    }
  };
  for (auto [Candidate, V] : llvm::enumerate(Values)) {
    if (Dead[Candidate] && V.hasNUsesOrMore(TimesPassedOn[Candidate] + 1))
      MarkLive(Candidate);
    while (!Worklist.empty())
      ForEachSource(Worklist.pop_back_val(), MarkLive);
  }
}

void DeadArguments::disconnect(function_ref<Value(Type)> Unused) const {
  for (size_t Candidate : Dead.set_bits()) {
    Value Replacement = Unused(Values[Candidate].getType());
    Flow.forEachIncomingOperand(Values[Candidate], [&](OpOperand &Operand) {
      Operand.set(Replacement);
    });
  }
}

std::optional<size_t> DeadArguments::indexOf(Value V) const {
  if (auto Argument = dyn_cast<BlockArgument>(V)) {
    // This also leaves out the arguments of blocks around the region.
    Node N = Flow.nodeOf(Argument.getOwner());
    if (N == FirstNode)
      return std::nullopt;
    return FirstArgument[N] + Argument.getArgNumber();
  }
  auto It = SelectIndex.find(V.getDefiningOp());
  return It == SelectIndex.end() ? std::nullopt : std::optional(It->second);
}

} // namespace structurize

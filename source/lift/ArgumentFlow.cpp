// Finds the edges into each block of a flat region.

#include "lift/ArgumentFlow.h"

namespace structurize {

void ArgumentFlow::forEachIncomingOperand(
    Value Chosen, function_ref<void(OpOperand &)> Visit) const {
  if (auto Argument = dyn_cast<BlockArgument>(Chosen)) {
    for (const Edge &E : incoming(nodeOf(Argument.getOwner())))
      Visit(E.operand(Argument));
    return;
  }
  llvm::for_each(Chosen.getDefiningOp()->getOpOperands().drop_front(), Visit);
}

RegionArgumentFlow::RegionArgumentFlow(Region &Body) {
  for (Block &B : Body)
    Blocks.add(&B);
  Numbers = numbersOf(Blocks);
  Incoming.resize(Blocks.size());
  for (Node From : Blocks.keys()) {
    Operation *Terminator = &Blocks[From]->back();
    unsigned FirstOperand = Terminator->getNumOperands();
    for (Block *To : Terminator->getSuccessors())
      FirstOperand -= To->getNumArguments();
    JumpNumber Number = FirstJump;
    for (Block *To : Terminator->getSuccessors()) {
      Incoming[Numbers.at(To)].push_back(
          {From, Numbers.at(To), Terminator, Number, FirstOperand});
      FirstOperand += To->getNumArguments();
      ++Number;
    }
  }
}

} // namespace structurize

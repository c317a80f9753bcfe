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

static RegionArgumentFlow::OperandPlaces locateAtEnd(Operation *Terminator) {
  unsigned First = Terminator->getNumOperands();
  for (Block *To : Terminator->getSuccessors())
    First -= To->getNumArguments();
  RegionArgumentFlow::OperandPlaces Places;
  for (Block *To : Terminator->getSuccessors())
    Places.emplace_back(Terminator,
                        std::exchange(First, First + To->getNumArguments()));
  return Places;
}

RegionArgumentFlow::RegionArgumentFlow(Region &Body)
    : RegionArgumentFlow(Body, locateAtEnd) {}

RegionArgumentFlow::RegionArgumentFlow(
    Region &Body, function_ref<OperandPlaces(Operation *)> Locate) {
  for (Block &B : Body)
    Blocks.add(&B);
  Numbers = numbersOf(Blocks);
  Incoming.resize(Blocks.size());
  for (Node From : Blocks.keys()) {
    Operation *Terminator = &Blocks[From]->back();
    JumpNumber Number = FirstJump;
    for (auto [To, Place] :
         llvm::zip_equal(Terminator->getSuccessors(), Locate(Terminator))) {
      Incoming[Numbers.at(To)].push_back(
          {From, Numbers.at(To), Place.first, Number, Place.second});
      ++Number;
    }
  }
}

} // namespace structurize

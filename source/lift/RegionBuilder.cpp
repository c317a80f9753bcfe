// The callbacks of upstream's driver, and the merge blocks that follow them.

#include "lift/RegionBuilder.h"

#include "ir/Jumps.h"

namespace structurize {

bool RegionBuilder::withinLimits(OpBuilder &Builder, size_t PhiEntries) {
  unsigned Depth = 1;
  for (Operation *Up = Builder.getBlock()->getParentOp(); !isa<FuncOp>(Up);
       Up = Up->getParentOp())
    ++Depth;
  TotalPhiEntries += PhiEntries;
  if (Depth > MaxDepth)
    Refusal = "would nest deeper than --max-depth=" + std::to_string(MaxDepth);
  else if (TotalPhiEntries > MaxPhiEntries)
    Refusal = tooManyPhiEntries();
  return Refusal.empty();
}

mlir::FailureOr<Operation *> RegionBuilder::createStructuredBranchRegionOp(
    OpBuilder &Builder, Operation *Branch, mlir::TypeRange Results,
    llvm::MutableArrayRef<Region> Arms) {
  // Stale dominator trees would otherwise pile up, one for each region.
  Dominance.invalidate();
  bool Fits = withinLimits(Builder, Results.size() * Arms.size());
  auto Control =
      Branch->getAttrOfType<mlir::DenseI32ArrayAttr>(ControlAttribute);
  Branch->removeAttr(ControlAttribute);
  Operation *Selection =
      createConstruct(Builder, Target.addedLocation(), false,
                      Control ? SmallVector<uint32_t>(Control.asArrayRef())
                              : SmallVector<uint32_t>{0},
                      Results);
  Region &Body = Selection->getRegion(0);
  Builder.createBlock(&Body);
  Jumps Edges;
  for (Region &Arm : Arms) {
    Edges.push_back({&Arm.front(), {}});
    Body.getBlocks().splice(Body.end(), Arm.getBlocks());
  }
  setJumps(Builder.clone(*Branch), Edges);
  Selections.push_back(Selection);
  // The arms are back in the function by now, so that it can be erased.
  if (!Fits)
    return mlir::failure();
  return Selection;
}

LogicalResult RegionBuilder::createStructuredBranchRegionTerminatorOp(
    Location, OpBuilder &Builder, Operation *, Operation *Replaced,
    ValueRange Results) {
  ArmEnds.push_back(spirv::MergeOp::create(
      Builder, Replaced ? Replaced->getLoc() : Target.addedLocation(),
      Results));
  return mlir::success();
}

mlir::FailureOr<Operation *> RegionBuilder::createStructuredDoWhileLoopOp(
    OpBuilder &Builder, Operation *Replaced, ValueRange Initial, Value Repeats,
    ValueRange Next, Region &&Body) {
  size_t IntoLatch = llvm::range_size(Body.back().getUses());
  bool Fits = withinLimits(Builder, Next.size() * (IntoLatch + 2));
  // The driver redirects every branch to the header, so the entry block has to
  // wait. Until then, an op before the loop holds the initial values.
  spirv::MergeOp::create(Builder, Target.addedLocation(), Initial);
  Operation *Loop = createConstruct(Builder, Target.addedLocation(), true, 0,
                                    Initial.getTypes());
  Region &Own = Loop->getRegion(0);

  Own.getBlocks().splice(Own.end(), Body.getBlocks());

  SmallVector<Value> Yielded{Repeats};
  llvm::append_range(Yielded, Next);
  Builder.setInsertionPointToEnd(&Own.back());
  BodyEnds.push_back(
      spirv::MergeOp::create(Builder, Target.addedLocation(), Yielded));
  if (Fits)
    return Loop;
  // The driver has unlinked this branch, and erases it only after a success.
  Replaced->erase();
  return mlir::failure();
}

Value RegionBuilder::getCFGSwitchValue(Location, OpBuilder &, unsigned Number) {
  return Target.flag(Number);
}

/// Once a loop has its latch, the driver goes through the uses of each value.
/// At the first one outside the loop it adds operands to the jumps into the
/// latch, which moves those they have, and then goes on to the next use, even
/// if that was one of them. So theirs are put first in the lists of uses.
static void listUsesOfJumpsFirst(Block *Into) {
  llvm::SmallPtrSet<Operation *, 8> Seen;
  for (Operation *Branch : Into->getUsers())
    if (Seen.insert(Branch).second)
      for (OpOperand &Use : Branch->getOpOperands())
        Use.set(Use.get());
}

void RegionBuilder::createCFGSwitchOp(Location, OpBuilder &Builder, Value Flag,
                                      ArrayRef<unsigned> Numbers,
                                      mlir::BlockRange Targets,
                                      ArrayRef<ValueRange> Arguments,
                                      Block *Default,
                                      ValueRange DefaultArguments) {
  listUsesOfJumpsFirst(Builder.getBlock());
  SmallVector<Value> Flags;
  Jumps Edges;
  for (auto [Number, To, Passed] : llvm::zip(Numbers, Targets, Arguments)) {
    Flags.push_back(Target.flag(Number));
    Edges.push_back({To, Passed});
  }
  Edges.push_back({Default, DefaultArguments});
  Target.createFlagTest(Builder, Flag, Flags, Edges);
}

Value RegionBuilder::getUndefValue(Location, OpBuilder &, Type T) {
  return Target.unused(T);
}

mlir::FailureOr<Operation *>
RegionBuilder::createUnreachableTerminator(Location, OpBuilder &Builder,
                                           Region &) {
  // With a second kind of exit, the driver would leave a branch unstructured.
  return Builder.clone(*Exit);
}

static Block *appendBlock(OpBuilder &Builder, Region &Body,
                          mlir::TypeRange Types, Location At) {
  return Builder.createBlock(&Body, Body.end(), Types,
                             SmallVector<Location>(Types.size(), At));
}

/// MLIR's serializer needs a header that only branches, and a merge block
/// without arguments.
void RegionBuilder::finishLoop(Operation *End) {
  Region &Body = *End->getParentRegion();
  OpBuilder Builder(End);
  Block *First = &Body.front();
  Block *Header = appendBlock(Builder, Body, First->getArgumentTypes(),
                              Target.addedLocation());
  Header->moveBefore(First);
  Target.createJump(Builder, Target.addedLocation(),
                    {First, ValueRange(Header->getArguments())});
  Operation *Initial = Body.getParentOp()->getPrevNode();
  createForwarder({Header, Initial->getOperands()}, Header);
  Initial->erase();

  Block *Continue = appendBlock(Builder, Body, End->getOperandTypes(),
                                Target.addedLocation());
  ValueRange Next = Continue->getArguments().drop_front();
  Block *Merge = appendBlock(Builder, Body, {}, Target.addedLocation());
  spirv::MergeOp::create(Builder, Target.addedLocation(), Next);
  Builder.setInsertionPointToEnd(Continue);
  Target.createFlagTest(Builder, Continue->getArgument(0), Target.flag(1),
                        {Jump{Header, Next}, Jump{Merge, {}}});
  replaceWithBranch(End, {Continue, End->getOperands()});
}

void RegionBuilder::finish() {
  for (Operation *Selection : Selections) {
    OpBuilder Builder(Selection);
    Block *Merge =
        appendBlock(Builder, Selection->getRegion(0),
                    Selection->getResultTypes(), Target.addedLocation());
    spirv::MergeOp::create(Builder, Target.addedLocation(),
                           Merge->getArguments());
  }
  for (Operation *End : ArmEnds)
    replaceWithBranch(End,
                      {&End->getParentRegion()->back(), End->getOperands()});
  for (Operation *End : BodyEnds)
    finishLoop(End);
}

} // namespace structurize

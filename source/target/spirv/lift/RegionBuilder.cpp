// Wraps the regions that the driver hands over in the blocks that the dialect's
// constructs need:
//
//      selection {                 loop {
//        branch ^a, ^b               jump ^header(initial)
//      ^a: ..; jump ^merge(x)      ^header(i): jump ^body(i)
//      ^b: ..; jump ^merge(y)      ^body(j): ..; jump ^latch(flag, next)
//      ^merge(r): merge r          ^latch(f, n): branch f, ^header(n), ^merge
//      }                           ^merge: merge n
//                                  }

#include "target/spirv/lift/RegionBuilder.h"

#include "lift/Blocks.h"
#include "target/spirv/ir/Jumps.h"

namespace structurize {

constexpr uint32_t NoControl = 0;

mlir::FailureOr<Operation *> RegionBuilder::createStructuredBranchRegionOp(
    OpBuilder &Builder, Operation *Branch, mlir::TypeRange Results,
    llvm::MutableArrayRef<Region> Arms) {
  Location At = Target.addedLocation();
  Operation *Selection =
      createConstruct(Builder, At, /*IsLoop=*/false, NoControl, Results);
  Region &Body = Selection->getRegion(0);
  Builder.createBlock(&Body);
  Jumps Edges;
  SmallVector<engine::BlockIndex> Places;
  for (Region &Arm : Arms) {
    // Several labels of a switch share an arm.
    if (Arm.empty())
      continue;
    Edges.push_back({&Arm.front(), {}});
    Places.emplace_back(Places.size());
    Body.getBlocks().splice(Body.end(), Arm.getBlocks());
  }
  Target.redirect(Builder.clone(*Branch), Edges, Places);
  Block *Merge = appendBlock(Builder, Body, Results, At);
  spirv::MergeOp::create(Builder, At, Merge->getArguments());
  return Selection;
}

LogicalResult RegionBuilder::createStructuredBranchRegionTerminatorOp(
    Location At, OpBuilder &Builder, Operation *Selection, Operation *,
    ValueRange Results) {
  Target.createJump(Builder, At, {&Selection->getRegion(0).back(), Results});
  return mlir::success();
}

/// MLIR's serializer needs a header that only jumps, and a merge block without
/// arguments.
mlir::FailureOr<Operation *>
RegionBuilder::createStructuredDoWhileLoopOp(OpBuilder &Builder, Operation *,
                                             ValueRange Initial, Value Repeats,
                                             ValueRange Next, Region &&Body) {
  Location At = Target.addedLocation();
  mlir::TypeRange Types = Initial.getTypes();
  Operation *Loop =
      createConstruct(Builder, At, /*IsLoop=*/true, NoControl, Types);
  Region &Blocks = Loop->getRegion(0);
  Block *Entry = appendBlock(Builder, Blocks, {}, At);
  Block *Header = appendBlock(Builder, Blocks, Types, At);
  Target.createJump(Builder, At,
                    {&Body.front(), ValueRange(Header->getArguments())});
  Builder.setInsertionPointToEnd(Entry);
  Target.createJump(Builder, At, {Header, Initial});

  Block *Last = &Body.back();
  Blocks.getBlocks().splice(Blocks.end(), Body.getBlocks());
  Block *Continue = appendBlock(Builder, Blocks, {}, At);
  Builder.setInsertionPointToEnd(Last);
  Jump ToContinue{Continue, {Repeats}};
  llvm::append_range(ToContinue.Arguments, Next);
  Target.createJump(Builder, At, ToContinue);
  for (Value V : ToContinue.Arguments)
    Continue->addArgument(V.getType(), At);

  ValueRange Carried = Continue->getArguments().drop_front();
  Block *Merge = appendBlock(Builder, Blocks, {}, At);
  spirv::MergeOp::create(Builder, At, Carried);
  Builder.setInsertionPointToEnd(Continue);
  Target.createFlagTest(Builder, Continue->getArgument(0), Target.flag(1),
                        {Jump{Header, Carried}, Jump{Merge, {}}});
  return Loop;
}

void RegionBuilder::createCFGSwitchOp(Location At, OpBuilder &Builder,
                                      Value Flag, ArrayRef<unsigned> Numbers,
                                      mlir::BlockRange Targets,
                                      ArrayRef<ValueRange> Arguments,
                                      Block *Default,
                                      ValueRange DefaultArguments) {
  if (Numbers.empty())
    return Target.createJump(Builder, At, {Default, DefaultArguments});
  SmallVector<Value> Cases;
  Jumps Edges;
  for (auto [Number, To, Passed] : llvm::zip(Numbers, Targets, Arguments)) {
    Cases.push_back(Target.flag(Number));
    Edges.push_back({To, Passed});
  }
  Edges.push_back({Default, DefaultArguments});
  Target.createFlagTest(Builder, Flag, Cases, Edges);
}

} // namespace structurize

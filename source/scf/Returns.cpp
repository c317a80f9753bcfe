// No op of scf can hold a return, so all returns become jumps to a last block.
// The one branch that stays tells several kinds of return apart there.
//
//      A: return x        A: jump X(0, x)
//      B: return y   =>   B: jump X(0, y)      X(kind, value): ...
//      C: trap            C: jump X(1, poison)

#include "engine/graph/Cycles.h"
#include "scf/Junction.h"
#include "scf/Steps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"

namespace structurize {

static Block *createBlockLike(OpBuilder &Builder, Region &Into,
                              mlir::TypeRange Types, Location At) {
  return Builder.createBlock(&Into, Into.end(), Types,
                             SmallVector<Location>(Types.size(), At));
}

/// The terminators without successors, grouped with those that differ only in
/// their operands.
static auto groupReturns(Region &Body) {
  using Kind =
      std::tuple<mlir::OperationName, mlir::Attribute, mlir::Attribute, Type>;
  llvm::MapVector<Kind, SmallVector<Operation *>> Groups;
  for (Block &Own : Body)
    if (Operation *Return = &Own.back(); Return->getNumSuccessors() == 0)
      Groups[{Return->getName(), Return->getPropertiesAsAttribute(),
              Return->getDiscardableAttrDictionary(),
              mlir::FunctionType::get(Return->getContext(),
                                      Return->getOperandTypes(),
                                      Return->getResultTypes())}]
          .push_back(Return);
  return Groups.takeVector();
}

/// Puts a test that always holds before each cycle that is never left.
static void exitEndlessLoops(ScfTarget &Target, const Jump &Never) {
  RegionGraph Flow(Target.Glue.Body);
  forEachCycle(Flow.Graph, [&](const Cycle &Own) {
    auto StaysInside = [&](Node From) {
      return llvm::all_of(Flow.Graph.successors(From), [&](Node To) {
        return llvm::binary_search(Own.Nodes, To);
      });
    };
    if (llvm::all_of(Own.Nodes, StaysInside)) {
      Block *Header = Flow.Blocks[Own.Entries.front()];
      Block *Rest = Header->splitBlock(Header->begin());
      auto Builder = OpBuilder::atBlockEnd(Header);
      Target.createTwoWay(Builder, Target.addedLocation(),
                          Target.Glue.boolean(true), {Rest, {}}, Never);
    }
    return false;
  });
}

/// MLIR's inlining takes a region of one block to end in its op's own return.
static void returnInstead(ub::UnreachableOp End, ScfTarget &Target) {
  Operation *Parent = Target.Glue.Body.getParentOp();
  OpBuilder Builder(End);
  auto Unused = [&](mlir::TypeRange Types) {
    return llvm::map_to_vector(Types, [&](Type T) { return Target.unused(T); });
  };
  if (auto Function = dyn_cast<mlir::func::FuncOp>(Parent))
    mlir::func::ReturnOp::create(Builder, End.getLoc(),
                                 Unused(Function.getResultTypes()));
  else if (isa<scf::ExecuteRegionOp>(Parent))
    scf::YieldOp::create(Builder, End.getLoc(),
                         Unused(Parent->getResultTypes()));
  else
    return;
  End.erase();
}

void unifyReturns(ScfTarget &Target, Region &Tail) {
  Region &Body = Target.Glue.Body;
  Location At = Target.addedLocation();
  OpBuilder Builder(At.getContext());
  auto Groups = groupReturns(Body);
  SmallVector<Block *> Kinds;
  for (auto &[Kind, Returns] : Groups) {
    Kinds.push_back(
        createBlockLike(Builder, Tail, Returns[0]->getOperandTypes(), At));
    Operation *Shared = Builder.clone(*Returns[0]);
    Shared->setOperands(Kinds.back()->getArguments());
    Shared->setLoc(Builder.getFusedLoc(llvm::map_to_vector(
        Returns, [](Operation *Own) { return Own->getLoc(); })));
  }
  if (Kinds.empty()) {
    Kinds.push_back(createBlockLike(Builder, Tail, {}, At));
    Target.createUnreachable(Builder);
  }
  if (auto End = dyn_cast<ub::UnreachableOp>(Kinds[0]->back());
      End && Kinds.size() == 1)
    returnInstead(End, Target);

  Junction Sorter(Target, Kinds);
  Block *Last =
      createBlockLike(Builder, Body, Sorter.block()->getArgumentTypes(), At);
  scf::YieldOp::create(Builder, At, Last->getArguments());
  for (auto [Group, Kind] : llvm::zip(Groups, Kinds))
    for (Operation *Return : Group.second) {
      Builder.setInsertionPoint(Return);
      Target.createJump(
          Builder, Return->getLoc(),
          {Last, Sorter.route({Kind, Return->getOperands()}).Arguments});
      Return->erase();
    }

  Jump Never{Last, {}};
  for (Type T : Last->getArgumentTypes())
    Never.Arguments.push_back(Target.unused(T));
  exitEndlessLoops(Target, Never);
}

void restoreReturns(Region &Body, Region &Tail) {
  Block &Last = Body.front();
  Block *Next = &Tail.front();
  Body.getBlocks().splice(Body.end(), Tail.getBlocks());
  absorbBlock(Last, Next);
  if (auto Sole = dyn_cast<cf::BranchOp>(Last.back()))
    absorbBlock(Last, Sole.getDest());
}

} // namespace structurize

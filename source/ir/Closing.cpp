// Goes between the open and the closed form.
//
//      selection { v = ..; merge }    <=>    r = selection { v = ..; merge v }
//      use v                                 use r

#include "ir/Instructions.h"
#include "ir/Origins.h"
#include "ir/Regions.h"
#include "ir/ValueRules.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {

/// An op's results are fixed, so the construct is made anew around its region.
static Operation *withResults(ConstructOpInterface Old, mlir::TypeRange Types) {
  OpBuilder Builder(Old);
  Operation *New = createConstruct(Builder, Old.getLoc(), Old.isLoop(),
                                   controlOf(Old), Types);
  New->setDiscardableAttrs(Old->getDiscardableAttrDictionary());
  New->getRegion(0).takeBody(Old->getRegion(0));
  Old->erase();
  return New;
}

/// The dialect's parser rejects `%5#1` as the argument of a switch's edge, so
/// such a result is passed through a copy.
static void copyForSwitches(Operation *Construct) {
  if (Construct->getNumResults() < 2)
    return;
  for (Value Result : Construct->getResults())
    for (OpOperand &Use : llvm::make_early_inc_range(Result.getUses()))
      if (isa<spirv::SwitchOp>(Use.getOwner()) && Use.getOperandNumber() != 0) {
        OpBuilder Builder(Use.getOwner());
        Use.set(createInstruction(Builder, addedLocation(Builder.getContext()),
                                  Op::OpCopyObject, Result.getType(), Result));
      }
}

/// A copy that repeats one of the input has that one's decorations, and stays.
static void eraseCopies(Operation *Construct) {
  for (Operation *User : llvm::to_vector(Construct->getUsers()))
    if (isa<InstOp>(User) && opcodeOf(User) == Op::OpCopyObject &&
        isAdded(User->getLoc()) && User->getNumResults() == 1 &&
        User->getNumOperands() == 1 && sourceId(User->getResult(0)) == 0) {
      User->replaceAllUsesWith(User->getOperands());
      User->erase();
    }
}

void openRegions(FuncOp Function) {
  for (ConstructOpInterface Construct : constructsOf(FlowGraph(Function))) {
    Operation *Yield = Construct.getMerge()->getTerminator();
    if (mlir::Attribute Control = Yield->removeAttr(ControlAttribute))
      Construct->setAttr(ControlAttribute, Control);
    if (Construct->getNumResults() == 0)
      continue;
    eraseCopies(Construct);
    Construct->replaceAllUsesWith(Yield->getOperands());
    Yield->setOperands({});
    withResults(Construct, {});
  }
}

namespace {

/// Brings values out of constructs, one construct at a time. Control leaves a
/// construct for good, so on the dominator path from a definition to a use
/// there is one first node outside. The value is handed over there.
class Closer {
public:
  /// Level gives the innermost construct that must hand a value over, or null.
  /// AtMergeBlocks counts a merge block as outside its construct.
  Closer(FuncOp Function, function_ref<Operation *(Value)> Level,
         bool AtMergeBlocks, bool Pinned)
      : Flow(Function), Arguments(Flow), Level(Level),
        AtMergeBlocks(AtMergeBlocks), Pinned(Pinned) {}

  void run() {
    std::vector<std::pair<OpOperand *, Node>> Uses;
    for (Node N : Flow.nodes()) {
      auto Collect = [&](Operation &User) {
        for (OpOperand &Use : User.getOpOperands())
          Uses.emplace_back(&Use, N);
      };
      llvm::for_each(Flow.ops(N), Collect);
      Collect(*Flow.boundary(N));
    }
    for (auto [Use, At] : Uses)
      Use->set(visibleAt(Use->get(), At));
    while (!Work.empty()) {
      auto [Inner, Argument] = Work.pop_back_val();
      for (auto [Index, E] :
           llvm::enumerate(Flow.incoming(Flow.nodeOf(Argument.getOwner()))))
        Arguments.pass(Argument, Index, visibleAt(Inner, E.From));
    }
    Arguments.commit();
    addResults();
  }

private:
  Value visibleAt(Value V, Node At) {
    while (Operation *Construct = levelOf(V)) {
      auto Own = cast<ConstructOpInterface>(Construct);
      Node Merge = Flow.nodeOf(Own.getMerge());
      Node Last = AtMergeBlocks ? Merge - 1 : Merge;
      if (At >= Flow.nodeOf(Own.getEntry()) && At <= Last)
        break;
      if (!Flow.isReachable(At))
        return undefined(V.getType());
      Node First =
          Flow.dominators().topmost(At, [&](Node N) { return N > Last; });
      Value &Outer = HandedOver[{V, First}];
      if (!Outer)
        Outer = Flow.startsBlock(First) ? addArgument(V, First) : yield(V, Own);
      V = Outer;
    }
    return V;
  }

  Operation *levelOf(Value V) {
    auto Found = Levels.find(V);
    return Found == Levels.end() ? Level(V) : Found->second;
  }

  Value addArgument(Value Inner, Node At) {
    Location Where = Pinned ? mlir::UnknownLoc::get(Inner.getContext())
                            : copyLocation(Inner);
    BlockArgument Argument = Arguments.add(At, Inner.getType(), Where);
    Work.emplace_back(Inner, Argument);
    return Argument;
  }

  /// A stand-in for a result that the construct does not have yet.
  Value yield(Value Inner, ConstructOpInterface From) {
    Value Result = Standing.addArgument(Inner.getType(), Inner.getLoc());
    Levels[Result] = dyn_cast<ConstructOpInterface>(From->getParentOp());
    Yields[From].push_back(Result);
    Operation *Merge = From.getMerge()->getTerminator();
    Merge->insertOperands(Merge->getNumOperands(), Inner);
    return Result;
  }

  Value undefined(Type T) {
    Value &Known = Undefined[T];
    if (!Known) {
      OpBuilder Builder = builderAtStart(*Flow.block(FirstNode));
      Known = spirv::UndefOp::create(Builder, addedLocation(T.getContext()), T);
    }
    return Known;
  }

  void addResults() {
    for (auto &[Construct, Results] : Yields) {
      Operation *New = withResults(cast<ConstructOpInterface>(Construct),
                                   ValueRange(Results).getTypes());
      for (auto [Old, Result] : llvm::zip(Results, New->getResults()))
        Old.replaceAllUsesWith(Result);
      copyForSwitches(New);
    }
  }

  FlowGraph Flow;
  ArgumentAdder Arguments;
  function_ref<Operation *(Value)> Level;
  bool AtMergeBlocks;
  bool Pinned;
  SmallVector<std::pair<Value, BlockArgument>> Work;
  DenseMap<std::pair<Value, Node>, Value> HandedOver;
  DenseMap<Value, Operation *> Levels;
  DenseMap<Type, Value> Undefined;
  llvm::MapVector<Operation *, SmallVector<Value>> Yields;
  Block Standing;
};

} // namespace

void closeRegions(FuncOp Function) {
  // The dialect refuses this op in an entry block, even after an endless loop.
  if (Block &Entry = Function.front();
      isa<spirv::UnreachableOp>(Entry.back())) {
    Block *Rest = Entry.splitBlock(&Entry.back());
    OpBuilder Builder = OpBuilder::atBlockEnd(&Entry);
    spirv::BranchOp::create(Builder, addedLocation(Function.getContext()),
                            Rest);
  }
  auto Level = [&](Value V) {
    Operation *Parent = V.getParentBlock()->getParentOp();
    return Parent == Function ? nullptr : Parent;
  };
  Closer(Function, Level, false, false).run();
  for (ConstructOpInterface Construct : constructsOf(FlowGraph(Function)))
    if (mlir::Attribute Control = Construct->getAttr(ControlAttribute))
      Construct.getMerge()->getTerminator()->setAttr(ControlAttribute, Control);
  forgetTraits(Function);
}

void closeLoops(FuncOp Function, bool Pinned) {
  ValueRules Rules(Function);
  auto Level = [&](Value V) -> Operation * {
    for (Block *B = V.getParentBlock(); B->getParentOp() != Function;
         B = B->getParentOp()->getBlock())
      if (auto Around = cast<ConstructOpInterface>(B->getParentOp());
          Around.isLoop() && Around.getMerge() != B)
        return Rules.passage(V).isFree() ? B->getParentOp() : nullptr;
    return nullptr;
  };
  Closer(Function, Level, true, Pinned).run();
}

} // namespace structurize

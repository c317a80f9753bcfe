// Converts a function between the open and the closed form.
//
// Opening replaces each result of a construct by the value that it yields.
// Closing exports each value that is used outside its construct:
//
//      selection { v = ..; merge }    <=>    r = selection { v = ..; merge v }
//      use v                                 use r
//
// The nodes of a construct are consecutive, and control that has left it comes
// back only through its entry. So the dominator path from a definition to a use
// outside has a first node that lies after the construct, and the value is
// exported there. If that node directly follows the construct, the value
// becomes a result. Otherwise it starts a block that breaks or continues lead
// to, and the value becomes an argument of that block:
//
//      loop {                              loop {
//        selection { v = ..; break }         selection { v = ..; break v }
//        ..                          =>      ..
//      ^merge: use v                       ^merge(a): use a
//      }                                   }
//
// This repeats, one construct at a time, until the value is in scope.

#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Origins.h"
#include "target/spirv/ir/Regions.h"
#include "target/spirv/ir/ValueRules.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {

/// An op cannot gain or lose results, so its region moves to a new op.
static Operation *recreateWithResults(ConstructOpInterface Old,
                                      mlir::TypeRange Types) {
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

/// Undoes copyForSwitches. A copy that stands for a value of the input carries
/// that value's decorations, so it stays.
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
    recreateWithResults(Construct, {});
  }
}

namespace {

/// Where a value counts as having left its construct: after the op, or already
/// at its merge block.
enum class ExportPoint : uint8_t { AfterConstruct, AtMergeBlock };

/// Rewrites each use outside a value's construct to an exported value.
class ValueExporter {
public:
  /// ScopeOf returns the innermost construct that must export a value, or null.
  ValueExporter(FuncOp Function, function_ref<Operation *(Value)> ScopeOf,
                ExportPoint Boundary, AddedArguments Kind)
      : Flow(Function), Arguments(Flow), ScopeOf(ScopeOf), Boundary(Boundary),
        Kind(Kind) {}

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
    while (!Worklist.empty()) {
      auto [Inner, Argument] = Worklist.pop_back_val();
      for (auto [Index, E] :
           llvm::enumerate(Flow.incoming(Flow.nodeOf(Argument.getOwner()))))
        Arguments.pass(Argument, Index, visibleAt(Inner, E.From));
    }
    Arguments.commit();
    addResults();
  }

private:
  /// Returns the value that stands for V at a node, and exports V if need be.
  Value visibleAt(Value V, Node At) {
    while (Operation *Construct = scopeOf(V)) {
      auto Scope = cast<ConstructOpInterface>(Construct);
      Node Merge = Flow.nodeOf(Scope.getMerge());
      Node Last = Boundary == ExportPoint::AtMergeBlock ? Merge - 1 : Merge;
      if (At >= Flow.nodeOf(Scope.getEntry()) && At <= Last)
        break;
      if (!Flow.isReachable(At))
        return undefined(V.getType());
      Node First =
          Flow.dominators().topmost(At, [&](Node N) { return N > Last; });
      Value &Outer = Exported[{V, First}];
      if (!Outer)
        Outer =
            Flow.startsBlock(First) ? addArgument(V, First) : yield(V, Scope);
      V = Outer;
    }
    return V;
  }

  Operation *scopeOf(Value V) {
    auto It = PlaceholderScopes.find(V);
    return It == PlaceholderScopes.end() ? ScopeOf(V) : It->second;
  }

  Value addArgument(Value Inner, Node At) {
    // Tidying removes only the arguments whose location says that we added
    // them.
    Location Loc = Kind == AddedArguments::Pinned
                       ? mlir::UnknownLoc::get(Inner.getContext())
                       : copyLocation(Inner);
    BlockArgument Argument = Arguments.add(At, Inner.getType(), Loc);
    Worklist.emplace_back(Inner, Argument);
    return Argument;
  }

  /// Makes the construct yield Inner, and returns a placeholder for the result.
  /// addResults replaces all of those at the end, so that each construct is
  /// recreated once and the flow graph stays valid until then.
  Value yield(Value Inner, ConstructOpInterface From) {
    Value Result = Placeholders.addArgument(Inner.getType(), Inner.getLoc());
    PlaceholderScopes[Result] =
        dyn_cast<ConstructOpInterface>(From->getParentOp());
    Yields[From].push_back(Result);
    Operation *Merge = From.getMerge()->getTerminator();
    Merge->insertOperands(Merge->getNumOperands(), Inner);
    return Result;
  }

  Value undefined(Type T) {
    Value &Cached = Undefined[T];
    if (!Cached) {
      OpBuilder Builder = builderAtStart(*Flow.block(FirstNode));
      Cached =
          spirv::UndefOp::create(Builder, addedLocation(T.getContext()), T);
    }
    return Cached;
  }

  void addResults() {
    for (auto &[Construct, Results] : Yields) {
      Operation *New =
          recreateWithResults(cast<ConstructOpInterface>(Construct),
                              ValueRange(Results).getTypes());
      for (auto [Old, Result] : llvm::zip(Results, New->getResults()))
        Old.replaceAllUsesWith(Result);
      copyForSwitches(New);
    }
  }

  FlowGraph Flow;
  ArgumentAdder Arguments;
  function_ref<Operation *(Value)> ScopeOf;
  ExportPoint Boundary;
  AddedArguments Kind;
  /// The added arguments that have no operands yet, with the values they
  /// export.
  SmallVector<std::pair<Value, BlockArgument>> Worklist;
  /// What each value has become at each node where it was exported.
  DenseMap<std::pair<Value, Node>, Value> Exported;
  DenseMap<Value, Operation *> PlaceholderScopes;
  DenseMap<Type, Value> Undefined;
  /// The placeholders for the results of each construct.
  llvm::MapVector<Operation *, SmallVector<Value>> Yields;
  /// A detached block, whose arguments are those placeholders.
  Block Placeholders;
};

} // namespace

void closeRegions(FuncOp Function) {
  // The dialect's verifier refuses spirv.Unreachable in an entry block, even
  // after an endless loop, so it gets a block of its own.
  if (Block &Entry = Function.front();
      isa<spirv::UnreachableOp>(Entry.back())) {
    Block *Rest = Entry.splitBlock(&Entry.back());
    OpBuilder Builder = OpBuilder::atBlockEnd(&Entry);
    spirv::BranchOp::create(Builder, addedLocation(Function.getContext()),
                            Rest);
  }
  auto ScopeOf = [&](Value V) {
    Operation *Parent = V.getParentBlock()->getParentOp();
    return Parent == Function ? nullptr : Parent;
  };
  ValueExporter(Function, ScopeOf, ExportPoint::AfterConstruct,
                AddedArguments::Removable)
      .run();
  for (ConstructOpInterface Construct : constructsOf(FlowGraph(Function)))
    if (mlir::Attribute Control = Construct->getAttr(ControlAttribute))
      Construct.getMerge()->getTerminator()->setAttr(ControlAttribute, Control);
  removeTraits(Function);
}

void closeLoops(FuncOp Function, AddedArguments Kind) {
  ValueRules Rules(Function);
  auto ScopeOf = [&](Value V) -> Operation * {
    for (Block *B = V.getParentBlock(); B->getParentOp() != Function;
         B = B->getParentOp()->getBlock())
      if (auto Parent = cast<ConstructOpInterface>(B->getParentOp());
          Parent.isLoop() && Parent.getMerge() != B)
        return Rules.carryRules(V).alwaysFitsPhi() ? B->getParentOp() : nullptr;
    return nullptr;
  };
  ValueExporter(Function, ScopeOf, ExportPoint::AtMergeBlock, Kind).run();
}

} // namespace structurize

// Gets a value past a new merge block when no phi may carry it as it is. Each
// use that crosses (see Repair.h) is given a copy in its own block, made in the
// first of these ways that the value allows:
//
//  - A storage-only 8- or 16-bit value is widened after its definition and
//    narrowed at the use, unless it comes from a load that can be repeated.
//  - An instruction that gives the same result whenever it runs is cloned.
//  - A value that a local variable may hold is stored in one, and loaded at the
//    use.
//
// If none of these fits, the module is refused.
//
// The operands of a clone may cross in turn, and are treated in the same way,
// until only values that a phi can carry are left. Here that is i:
//
//     D: p = &a[i]; q = &p->x    =>    D: p = &a[i]; q = &p->x
//     U: load q                        U: p' = &a[i]; q' = &p'->x; load q'

#include "target/spirv/repair/Repair.h"

#include "engine/Budget.h"
#include "target/spirv/ir/Instructions.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

namespace {

using Rematerialization = CarryRules::Rematerialization;

class Rematerializer {
public:
  Rematerializer(FuncOp Function, const FlowGraph &Flow, CrossingTest Crosses)
      : Function(Function), Flow(Flow), Crosses(Crosses) {}

  Error run() {
    for (Node UserNode : Flow.nodes()) {
      Copies.clear();
      for (Operation &User : *Flow.block(UserNode)) {
        CopyBudget.grant(CopiesPerInstruction * countInstructions(&User));
        enqueueOperands(&User);
        // The worklist is a stack, so that a copy stands before all the copies
        // that share it as an operand.
        while (!Worklist.empty())
          if (Error E = repair(*Worklist.pop_back_val(), UserNode))
            return E;
      }
    }
    eraseDeadDebugOps();
    return Error::success();
  }

private:
  /// Queues the operands of User that come from another block and may need more
  /// than a phi.
  void enqueueOperands(Operation *User) {
    for (OpOperand &Use : User->getOpOperands())
      if (Use.get().getParentBlock() != User->getBlock() &&
          (!Rules.carryRules(Use.get()).alwaysFitsPhi() ||
           Use.get().getDefiningOp<spirv::UndefOp>()))
        Worklist.push_back(&Use);
  }

  Error repair(OpOperand &Use, Node UserNode) {
    Value V = Use.get();
    const CarryRules &Carry = Rules.carryRules(V);
    bool CanRematerialize = Rules.canRematerialize(V);
    bool WantsCopy =
        Carry.Remat == Rematerialization::InEachBlock && CanRematerialize;
    Node From = Flow.nodeOf(V.getParentBlock());
    if (!WantsCopy && (From == 0 || !Crosses(V, From, UserNode)))
      return Error::success();
    // An undefined value needs no carrier: in the first block it dominates all.
    if (auto Undefined = V.getDefiningOp<spirv::UndefOp>()) {
      Undefined->moveBefore(&Function.front().back());
      return Error::success();
    }
    if (!CanRematerialize && Carry.ByPhi)
      return Error::success();
    bool IsStuck = !CanRematerialize && !Carry.ByVariable &&
                   Carry.Remat != Rematerialization::ByWidening;
    if (IsStuck && isNonSemantic(Use.getOwner())) {
      DeadDebugOps.insert(Use.getOwner());
      return Error::success();
    }
    if (IsStuck)
      return refuse(V, Rules.kind(V.getType()) == TypeKind::Fixed
                           ? "its type can neither pass through a phi or a "
                             "variable nor be converted to one that can"
                           : "it is a pointer or handle that may not pass "
                             "through a phi, and computing it again could give "
                             "another one");

    bool IsWidened =
        Carry.Remat == Rematerialization::ByWidening && !isReloaded(V);
    if (IsWidened && isWideningObservable(V, Use.getOwner()))
      return refuse(V, "without the Float16 capability it can be carried only "
                       "widened, which may change its bits");

    Value &Copy = Copies[V];
    if (!Copy) {
      if (!CopyBudget.spend())
        return refuse(V, "computing it again at each use would take too many "
                         "instructions");
      Copy = copyBefore(V, Use.getOwner());
    }
    Use.set(Copy);
    return Error::success();
  }

  Value copyBefore(Value V, Operation *User) {
    OpBuilder Builder(User);
    if (Rules.carryRules(V).Remat == Rematerialization::ByWidening &&
        !isReloaded(V))
      return createInstruction(Builder, copyLocation(V), conversionFor(V),
                               V.getType(), wideCopyOf(V));
    if (!Rules.canRematerialize(V) && !isReloaded(V))
      return spirv::LoadOp::create(Builder, copyLocation(V),
                                   variableHolding(V));
    Operation *Copy = Builder.clone(*V.getDefiningOp());
    Copy->setLoc(copyLocation(V));
    enqueueOperands(Copy);
    return Copy->getResult(0);
  }

  /// Whether User could tell that Narrow was widened and narrowed again, which
  /// may quiet a NaN or flush a denormal. This is the rule of
  /// spirv/meaning/HalfFloats.h, on ops.
  static bool isWideningObservable(Value Narrow, Operation *User) {
    Operation *Source = Narrow.getDefiningOp();
    bool WasConverted = Source && opcodeOf(Source) == Op::OpFConvert;
    return conversionFor(Narrow) == Op::OpFConvert && !WasConverted &&
           !isFloatConversion(User) && !isNonSemantic(User);
  }

  static bool isFloatConversion(Operation *User) {
    auto Verbatim = dyn_cast<VerbatimOp>(User);
    if (!Verbatim)
      return opcodeOf(User) == Op::OpFConvert;
    // Only the first instruction of a verbatim op takes such a value.
    return opcodeIn(Verbatim.getWords().front()) == Op::OpFConvert;
  }

  /// Whether V is a storage-only float whose load may be repeated at its uses.
  bool isReloaded(Value V) const {
    Operation *Source = V.getDefiningOp();
    return Source && opcodeOf(Source) == Op::OpLoad &&
           Rules.traits(V).has(Traits::IsReloadable);
  }

  /// The IR models a storage-only type as a struct around its 32-bit type.
  static Type wideType(Value Narrow) {
    return cast<spirv::StructType>(Narrow.getType()).getElementType(0);
  }

  static Op conversionFor(Value Narrow) {
    Type Scalar = mlir::getElementTypeOrSelf(wideType(Narrow));
    if (!Scalar.isInteger())
      return Op::OpFConvert;
    return Scalar.isSignedInteger() ? Op::OpSConvert : Op::OpUConvert;
  }

  Value wideCopyOf(Value Narrow) {
    Value &Wide = Widened[Narrow];
    if (!Wide) {
      OpBuilder Builder = builderAfter(Narrow);
      Wide = createInstruction(Builder, addedLocation(Narrow.getContext()),
                               conversionFor(Narrow), wideType(Narrow), Narrow);
    }
    return Wide;
  }

  Value variableHolding(Value V) {
    Value &Variable = Variables[V];
    if (!Variable) {
      Variable = Pool.variable(V.getType());
      OpBuilder Builder = builderAfter(V);
      spirv::StoreOp::create(Builder, Pool.Added, Variable, V);
    }
    return Variable;
  }

  /// Erases the non-semantic instructions whose operands could not be carried,
  /// and their users, which SPIR-V requires to be non-semantic too.
  void eraseDeadDebugOps() {
    for (size_t Next = 0; Next < DeadDebugOps.size(); ++Next)
      for (Operation *User : DeadDebugOps[Next]->getUsers())
        if (isNonSemantic(User))
          DeadDebugOps.insert(User);
    for (Operation *Inst : DeadDebugOps) {
      for (Value Result : Inst->getResults())
        Result.replaceAllUsesWith(Pool.unused(Result.getType()));
      Inst->erase();
    }
  }

  static Error refuse(Value V, const Twine &Reason) {
    Id SourceId = sourceId(V);
    return fail(Fault::Unsupported,
                (SourceId != 0 ? "%" + std::to_string(SourceId) : "a value") +
                    " is used past a new merge block, but " + Reason,
                SourceId);
  }

  /// A long chain that is used in many blocks takes quadratically many copies.
  /// So there may be BaseCopies, plus CopiesPerInstruction for each instruction
  /// that has been visited. A function that needs more is refused.
  static constexpr size_t BaseCopies = 1 << 16;
  static constexpr size_t CopiesPerInstruction = 4;

  FuncOp Function;
  const FlowGraph &Flow;
  CrossingTest Crosses;
  Budget CopyBudget{BaseCopies};
  SmallVector<OpOperand *> Worklist;
  ValueRules Rules{Function};
  ValuePool Pool{Function};
  /// The copy that each value has in the current block.
  DenseMap<Value, Value> Copies;
  DenseMap<Value, Value> Widened;
  DenseMap<Value, Value> Variables;
  llvm::SetVector<Operation *> DeadDebugOps;
};

} // namespace

Error rematerializeValues(FuncOp Function, const FlowGraph &Flow,
                          CrossingTest Crosses) {
  return Rematerializer(Function, Flow, Crosses).run();
}

/// Collects the uses that cross. Returns nothing as soon as it meets a value
/// from another block for which IsCarried is false.
template <typename Predicate>
static std::optional<CrossingUses>
collectUses(const FlowGraph &Flow, CrossingTest Crosses, Predicate IsCarried) {
  CrossingUses Crossing;
  for (Node UserNode : Flow.nodes())
    for (Operation &User : *Flow.block(UserNode))
      for (OpOperand &Use : User.getOpOperands()) {
        Block *DefiningBlock = Use.get().getParentBlock();
        if (DefiningBlock == Flow.block(UserNode))
          continue;
        bool IsFromEntry = DefiningBlock == Flow.block(FirstNode);
        if (!IsCarried(Use.get(), IsFromEntry))
          return std::nullopt;
        if (!IsFromEntry &&
            Crosses(Use.get(), Flow.nodeOf(DefiningBlock), UserNode))
          Crossing[Use.get()].push_back(&Use);
      }
  return Crossing;
}

Expected<CrossingUses> findCrossingUses(FuncOp Function, const FlowGraph &Flow,
                                        CrossingTest Crosses) {
  // Most functions have nothing to rematerialize, and one walk both shows that
  // and collects the uses.
  ValueRules Rules(Function);
  if (auto Crossing =
          collectUses(Flow, Crosses, [&](Value V, bool IsFromEntry) {
            const CarryRules &Carry = Rules.carryRules(V);
            return IsFromEntry ? Carry.Remat != Rematerialization::InEachBlock
                               : Carry.alwaysFitsPhi() &&
                                     !V.getDefiningOp<spirv::UndefOp>();
          }))
    return std::move(*Crossing);
  if (Error E = rematerializeValues(Function, Flow, Crosses))
    return E;
  return *collectUses(Flow, Crosses, [](Value, bool) { return true; });
}

} // namespace structurize

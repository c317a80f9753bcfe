// Computes a value again where it is used, if no phi can carry it as it is.

#include "repair/Repair.h"

#include "ir/Instructions.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

namespace {

using Remake = Passage::Remake;

class Recomputer {
public:
  Recomputer(FuncOp Function, const FlowGraph &Flow, CrossingTest Crosses)
      : Function(Function), Flow(Flow), Crosses(Crosses) {}

  Error run() {
    for (Node At : Flow.nodes()) {
      Copies.clear();
      for (Operation &User : *Flow.block(At)) {
        Allowance +=
            CopiesPerOp * static_cast<int64_t>(countInstructions(&User));
        addUses(&User);
        // Last in, first out, so that a copy stands before all that share it.
        while (!Uses.empty())
          if (Error E = repair(*Uses.pop_back_val(), At))
            return E;
      }
    }
    eraseAbandoned();
    return Error::success();
  }

private:
  void addUses(Operation *User) {
    for (OpOperand &Use : User->getOpOperands())
      if (Use.get().getParentBlock() != User->getBlock() &&
          (!Rules.passage(Use.get()).isFree() ||
           Use.get().getDefiningOp<spirv::UndefOp>()))
        Uses.push_back(&Use);
  }

  Error repair(OpOperand &Use, Node At) {
    Value V = Use.get();
    const Passage &Way = Rules.passage(V);
    bool IsRecomputed = Rules.canRecompute(V);
    bool WantsCopy = Way.Remade == Remake::InEachBlock && IsRecomputed;
    Node From = Flow.nodeOf(V.getParentBlock());
    if (!WantsCopy && (From == 0 || !Crosses(V, From, At)))
      return Error::success();
    if (auto Undefined = V.getDefiningOp<spirv::UndefOp>()) {
      Undefined->moveBefore(&Function.front().back());
      return Error::success();
    }
    if (!IsRecomputed && Way.ByPhi)
      return Error::success();
    bool IsStuck =
        !IsRecomputed && !Way.ByVariable && Way.Remade != Remake::ByWidening;
    if (IsStuck && isNonSemantic(Use.getOwner())) {
      Abandoned.insert(Use.getOwner());
      return Error::success();
    }
    if (IsStuck)
      return refuse(V, Rules.kind(V.getType()) == TypeKind::Fixed
                           ? "its type can neither pass through a phi or a "
                             "variable nor be converted to one that can"
                           : "it is a pointer or handle that may not pass "
                             "through a phi, and computing it again could give "
                             "another one");

    bool IsWidened = Way.Remade == Remake::ByWidening && !isReloaded(V);
    if (IsWidened && wideningMayShow(V, Use.getOwner()))
      return refuse(V, "without the Float16 capability it can be carried only "
                       "widened, which may change its bits");

    Value &Copy = Copies[V];
    if (!Copy) {
      if (--Allowance < 0)
        return refuse(V, "computing it again at each use would take too many "
                         "instructions");
      Copy = copyBefore(V, Use.getOwner());
    }
    Use.set(Copy);
    return Error::success();
  }

  Value copyBefore(Value V, Operation *User) {
    OpBuilder Builder(User);
    if (Rules.passage(V).Remade == Remake::ByWidening && !isReloaded(V))
      return createInstruction(Builder, copyLocation(V), conversionFor(V),
                               V.getType(), widened(V));
    if (!Rules.canRecompute(V) && !isReloaded(V))
      return spirv::LoadOp::create(Builder, copyLocation(V), stored(V));
    Operation *Copy = Builder.clone(*V.getDefiningOp());
    Copy->setLoc(copyLocation(V));
    addUses(Copy);
    return Copy->getResult(0);
  }

  /// As meaning/Halves.h has it.
  static bool wideningMayShow(Value Narrow, Operation *User) {
    Operation *Source = Narrow.getDefiningOp();
    bool WasConverted = Source && opcodeOf(Source) == Op::OpFConvert;
    return conversionFor(Narrow) == Op::OpFConvert && !WasConverted &&
           !converts(User) && !isNonSemantic(User);
  }

  static bool converts(Operation *User) {
    auto Code = dyn_cast<VerbatimOp>(User);
    if (!Code)
      return opcodeOf(User) == Op::OpFConvert;
    // Only the first instruction of a verbatim op takes such a value.
    return opcodeIn(Code.getWords().front()) == Op::OpFConvert;
  }

  bool isReloaded(Value V) const {
    Operation *Source = V.getDefiningOp();
    return Source && opcodeOf(Source) == Op::OpLoad &&
           Rules.traits(V).has(Traits::Reloads);
  }

  static Type wideType(Value Narrow) {
    return cast<spirv::StructType>(Narrow.getType()).getElementType(0);
  }

  static Op conversionFor(Value Narrow) {
    Type Scalar = mlir::getElementTypeOrSelf(wideType(Narrow));
    if (!Scalar.isInteger())
      return Op::OpFConvert;
    return Scalar.isSignedInteger() ? Op::OpSConvert : Op::OpUConvert;
  }

  Value widened(Value Narrow) {
    Value &Wide = Widened[Narrow];
    if (!Wide) {
      OpBuilder Builder = builderAfter(Narrow);
      Wide = createInstruction(Builder, addedLocation(Narrow.getContext()),
                               conversionFor(Narrow), wideType(Narrow), Narrow);
    }
    return Wide;
  }

  Value stored(Value V) {
    Value &Variable = Variables[V];
    if (!Variable) {
      Variable = Pool.variable(V.getType());
      OpBuilder Builder = builderAfter(V);
      spirv::StoreOp::create(Builder, Pool.Added, Variable, V);
    }
    return Variable;
  }

  /// Only other non-semantic instructions may use the result of one.
  void eraseAbandoned() {
    for (size_t Next = 0; Next < Abandoned.size(); ++Next)
      for (Operation *User : Abandoned[Next]->getUsers())
        if (isNonSemantic(User))
          Abandoned.insert(User);
    for (Operation *Inst : Abandoned) {
      for (Value Result : Inst->getResults())
        Result.replaceAllUsesWith(Pool.unused(Result.getType()));
      Inst->erase();
    }
  }

  static Error refuse(Value V, const Twine &Why) {
    Id Own = sourceId(V);
    return fail(Fault::Unsupported,
                (Own != 0 ? "%" + std::to_string(Own) : "a value") +
                    " is used past a new merge block, but " + Why,
                Own);
  }

  static constexpr int64_t CopiesPerOp = 4;

  FuncOp Function;
  const FlowGraph &Flow;
  CrossingTest Crosses;
  int64_t Allowance = 1 << 16;
  SmallVector<OpOperand *> Uses;
  ValueRules Rules{Function};
  ValuePool Pool{Function};
  /// Those in the current block.
  DenseMap<Value, Value> Copies;
  DenseMap<Value, Value> Widened;
  DenseMap<Value, Value> Variables;
  llvm::SetVector<Operation *> Abandoned;
};

} // namespace

Error recomputeValues(FuncOp Function, const FlowGraph &Flow,
                      CrossingTest Crosses) {
  return Recomputer(Function, Flow, Crosses).run();
}

/// Gives up at a value from another block for which IsCarried is false.
template <typename Predicate>
static std::optional<CrossingUses>
collectUses(const FlowGraph &Flow, CrossingTest Crosses, Predicate IsCarried) {
  CrossingUses Found;
  for (Node At : Flow.nodes())
    for (Operation &User : *Flow.block(At))
      for (OpOperand &Use : User.getOpOperands()) {
        Block *Home = Use.get().getParentBlock();
        if (Home == Flow.block(At))
          continue;
        bool IsFromEntry = Home == Flow.block(FirstNode);
        if (!IsCarried(Use.get(), IsFromEntry))
          return std::nullopt;
        if (!IsFromEntry && Crosses(Use.get(), Flow.nodeOf(Home), At))
          Found[Use.get()].push_back(&Use);
      }
  return Found;
}

Expected<CrossingUses> findCrossingUses(FuncOp Function, const FlowGraph &Flow,
                                        CrossingTest Crosses) {
  // Most functions have nothing to recompute, and are then walked once.
  ValueRules Rules(Function);
  if (auto Found = collectUses(Flow, Crosses, [&](Value V, bool IsFromEntry) {
        const Passage &Way = Rules.passage(V);
        return IsFromEntry ? Way.Remade != Remake::InEachBlock
                           : Way.isFree() && !V.getDefiningOp<spirv::UndefOp>();
      }))
    return std::move(*Found);
  if (Error E = recomputeValues(Function, Flow, Crosses))
    return E;
  return *collectUses(Flow, Crosses, [](Value, bool) { return true; });
}

} // namespace structurize

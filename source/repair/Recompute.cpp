// Computes pointers and handles again where they are used, and widens what is
// too narrow for a phi.

#include "repair/Repair.h"

#include "ir/Instructions.h"

namespace structurize {

bool canRecompute(Value V, TypeKinds &Kinds) {
  Operation *Definition = V.getDefiningOp();
  if (!Definition || Kinds.of(V) == TypeKind::Plain ||
      Kinds.of(V) == TypeKind::Narrow)
    return false;
  if (opcodeOf(Definition) == Op::OpLoad)
    return Definition->getNumOperands() != 0 &&
           Kinds.of(Definition->getOperand(0)) == TypeKind::Resource;
  return derivesFromOperands(opcodeOf(Definition));
}

namespace {

class Recomputer {
public:
  Recomputer(FuncOp Function, const FlowGraph &Flow,
             function_ref<bool(Node, Node)> Crosses)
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
    return Error::success();
  }

private:
  void addUses(Operation *User) {
    for (OpOperand &Use : User->getOpOperands())
      if (Use.get().getParentBlock() != User->getBlock() &&
          (kind(Use.get()) != TypeKind::Plain ||
           Use.get().getDefiningOp<spirv::UndefOp>()))
        Uses.push_back(&Use);
  }

  TypeKind kind(Value V) { return Kinds.of(V); }

  Error repair(OpOperand &Use, Node At) {
    Value V = Use.get();
    bool WantsCopy = kind(V) == TypeKind::Handle && canRecompute(V, Kinds);
    Node From = Flow.nodeOf(V.getParentBlock());
    if (!WantsCopy && (From == 0 || !Crosses(From, At)))
      return Error::success();
    if (auto Undefined = V.getDefiningOp<spirv::UndefOp>()) {
      Undefined->moveBefore(&Function.front().back());
      return Error::success();
    }
    if (!canRecompute(V, Kinds) && kind(V) == TypeKind::VariablePointer)
      return Error::success();
    if (!canRecompute(V, Kinds) && kind(V) != TypeKind::Narrow)
      return refuse(V, kind(V) == TypeKind::Fixed
                           ? "its type can neither pass through a phi or a "
                             "variable nor be converted to one that can"
                           : "it is a pointer or handle that may not pass "
                             "through a phi, and computing it again could give "
                             "another one");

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
    if (kind(V) == TypeKind::Narrow)
      return createInstruction(Builder, copyLocation(V), conversionFor(V),
                               V.getType(), widened(V));
    Operation *Copy = Builder.clone(*V.getDefiningOp());
    Copy->setLoc(copyLocation(V));
    addUses(Copy);
    return Copy->getResult(0);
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
  function_ref<bool(Node, Node)> Crosses;
  int64_t Allowance = 1 << 16;
  SmallVector<OpOperand *> Uses;
  TypeKinds Kinds{Function};
  /// Those in the current block.
  DenseMap<Value, Value> Copies;
  DenseMap<Value, Value> Widened;
};

} // namespace

Error recomputeValues(FuncOp Function, const FlowGraph &Flow,
                      function_ref<bool(Node, Node)> Crosses) {
  return Recomputer(Function, Flow, Crosses).run();
}

} // namespace structurize

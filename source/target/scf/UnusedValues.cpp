// While a region is lifted, an unused value is ub.poison. That op is no good as
// a result: bufferization refuses it, it has no form in SPIR-V for an index,
// and a pipeline that lists its conversions has none for ub unless its input
// needed one. So it is replaced with an op of a dialect that the type brings
// along anyway.

#include "target/scf/ScfSteps.h"

namespace structurize {

/// Returns null unless arith.constant can make a zero of the type.
static mlir::TypedAttr zeroOf(Type T) {
  Type Element = isa<mlir::VectorType>(T) ? mlir::getElementTypeOrSelf(T) : T;
  auto Float = dyn_cast<mlir::FloatType>(Element);
  if (Float ? !llvm::APFloat::semanticsHasZero(Float.getFloatSemantics())
            : !Element.isSignlessIntOrIndex())
    return {};
  return mlir::Builder(T.getContext()).getZeroAttr(T);
}

static SmallVector<Value> zeroIndices(size_t Count, GlueOps &Glue) {
  if (Count == 0)
    return {};
  return SmallVector<Value>(
      Count, Glue.constant(zeroOf(mlir::IndexType::get(Glue.At.getContext()))));
}

static Value createEmptyTensor(OpBuilder Builder, mlir::TensorType T,
                               GlueOps &Glue) {
  auto Ranked = cast<mlir::RankedTensorType>(
      T.hasRank() ? T : T.clone(ArrayRef<int64_t>{int64_t(0)}));
  Value Empty = tensor::EmptyOp::create(
      Builder, Glue.At, Ranked, zeroIndices(Ranked.getNumDynamicDims(), Glue));
  return T.hasRank() ? Empty
                     : tensor::CastOp::create(Builder, Glue.At, T, Empty);
}

/// Makes a view of no bytes on the stack. Unlike poison it has an address,
/// which buffer deallocation compares with others. Returns null if the type
/// cannot be such a view.
static Value createEmptyView(OpBuilder &Builder, mlir::BaseMemRefType T,
                             GlueOps &Glue) {
  using mlir::OpTrait::AutomaticAllocationScope;
  Operation *Parent = Glue.Body.getParentOp();
  if (T.getMemorySpace() ||
      (!Parent->hasTrait<AutomaticAllocationScope>() &&
       !Parent->getParentWithTrait<AutomaticAllocationScope>()))
    return {};
  auto CreateAlloca = [&] {
    return memref::AllocaOp::create(
        Builder, Glue.At, mlir::MemRefType::get({0}, T.getElementType()));
  };
  auto Ranked = dyn_cast<mlir::MemRefType>(T);
  if (!Ranked)
    return memref::CastOp::create(Builder, Glue.At, T, CreateAlloca());
  SmallVector<int64_t> Strides;
  int64_t Offset = 0;
  if (failed(Ranked.getStridesAndOffset(Strides, Offset)))
    return {};
  auto ZerosFor = [&](ArrayRef<int64_t> Static) {
    return zeroIndices(llvm::count_if(Static, mlir::ShapedType::isDynamic),
                       Glue);
  };
  return memref::ReinterpretCastOp::create(
      Builder, Glue.At, Ranked, CreateAlloca(), ZerosFor(Offset),
      ZerosFor(Ranked.getShape()), ZerosFor(Strides), ArrayRef(Offset),
      Ranked.getShape(), Strides);
}

/// Returns one value for all uses of Poison, or null if it has to stay.
static Value sharedReplacementFor(Value Poison, GlueOps &Glue) {
  Type T = Poison.getType();
  OpBuilder Builder(Poison.getDefiningOp());
  if (isa<LLVM::LLVMDialect>(T.getDialect()) ||
      (isa<LLVM::LLVMFuncOp>(Glue.Body.getParentOp()) &&
       LLVM::isCompatibleType(T)))
    return LLVM::PoisonOp::create(Builder, Glue.At, T);
  if (mlir::TypedAttr Zero = zeroOf(T))
    return Glue.constant(Zero);
  if (auto Complex = dyn_cast<mlir::ComplexType>(T))
    if (mlir::TypedAttr Zero = zeroOf(Complex.getElementType()))
      return mlir::complex::ConstantOp::create(
          Builder, Glue.At, T, Builder.getArrayAttr({Zero, Zero}));
  auto Buffer = dyn_cast<mlir::BaseMemRefType>(T);
  if (!Buffer)
    return {};
  for (Value Argument : Glue.Body.getArguments())
    if (Argument.getType() == T)
      return Argument;
  // This goes after the constant zero, which the view's sizes may use.
  Builder.setInsertionPointAfterValue(zeroIndices(1, Glue).front());
  return createEmptyView(Builder, Buffer, Glue);
}

void materializeUnusedValues(GlueOps &Glue) {
  for (Value Poison : Glue.unusedValues()) {
    if (Poison.use_empty())
      continue;
    // Each use of a tensor gets its own. One that was shared would be a buffer
    // that unrelated values might all live in, and updating them in place would
    // conflict.
    if (auto Tensor = dyn_cast<mlir::TensorType>(Poison.getType())) {
      for (OpOperand &Use : llvm::make_early_inc_range(Poison.getUses()))
        Use.set(createEmptyTensor(OpBuilder(Use.getOwner()), Tensor, Glue));
    } else if (Value Replacement = sharedReplacementFor(Poison, Glue)) {
      Poison.replaceAllUsesWith(Replacement);
    }
  }
}

} // namespace structurize

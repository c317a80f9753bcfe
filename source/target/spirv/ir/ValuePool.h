// Makes added constants and variables at the start of a function's first block,
// where they dominate every use.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_VALUEPOOL_H
#define STRUCTURIZE_TARGET_SPIRV_IR_VALUEPOOL_H

#include "target/spirv/ir/Origins.h"
#include "target/spirv/ir/PlaceholderTypes.h"

namespace structurize {

/// A pool creates each constant once, and remembers it. So it must not be
/// asked for one after the function's unused ops have been erased.
class ValuePool {
public:
  explicit ValuePool(FuncOp Function)
      : Added(addedLocation(Function.getContext())), Function(Function) {}

  Value constant(Type T, const APInt &Bits) {
    Value &Constant = Constants[{T, Bits}];
    if (!Constant)
      Constant = create<spirv::ConstantOp>(T, mlir::IntegerAttr::get(T, Bits));
    return Constant;
  }
  Value boolean(bool IsTrue) {
    return constant(integerType(1), APInt(1, IsTrue ? 1 : 0));
  }
  Value flag(uint32_t Number) {
    return constant(flagType(), APInt(32, Number));
  }
  Type flagType() { return integerType(32); }

  /// Returns the zero of T, which is an OpConstantNull unless T is an integer.
  /// The spirv dialect has no such op, so a function that another tool made
  /// gets a constant or, for an aggregate or a pointer, an OpUndef. This is
  /// therefore only for values that are never read.
  Value null(Type T) {
    Value &Null = Nulls[T];
    if (Null)
      return Null;
    if (isa<mlir::IntegerType>(T))
      Null = constant(T, APInt::getZero(T.getIntOrFloatBitWidth()));
    else if (idAt(Function.getLoc()) != NoId || placeholderId(T) != NoId)
      Null = create<NullOp>(T);
    else if (isa<mlir::FloatType, mlir::VectorType>(T))
      Null = create<spirv::ConstantOp>(
          T, mlir::Builder(T.getContext()).getZeroAttr(T));
    else
      Null = create<spirv::UndefOp>(T);
    return Null;
  }

  /// Returns an operand for a path on which it is never read. That is an
  /// OpUndef if T allows one, and otherwise a null.
  Value unused(Type T) {
    Value &Undefined = Unused[T];
    if (!Undefined)
      Undefined = carryRulesOf(kindOf(T, Function)).MayBeUndefined
                      ? create<spirv::UndefOp>(T)
                      : null(T);
    return Undefined;
  }
  /// Returns whether V is such an OpUndef, so that any value may replace it.
  static bool isUnused(Value V) {
    return V.getDefiningOp<spirv::UndefOp>() && isAdded(V.getLoc());
  }

  /// Creates a new local variable.
  Value variable(Type Pointee) {
    constexpr auto Storage = spirv::StorageClass::Function;
    return create<spirv::VariableOp>(spirv::PointerType::get(Pointee, Storage),
                                     Storage, Value());
  }

  /// The location of added ops; see Origins.h.
  const Location Added;

private:
  Type integerType(unsigned Width) {
    return mlir::IntegerType::get(Function.getContext(), Width);
  }

  template <typename OpType, typename... ArgTypes>
  Value create(ArgTypes... Args) {
    OpBuilder Builder = builderAtStart(Function.front());
    return OpType::create(Builder, Added, Args...);
  }

  FuncOp Function;
  DenseMap<std::pair<Type, APInt>, Value> Constants;
  DenseMap<Type, Value> Nulls;
  DenseMap<Type, Value> Unused;
};

} // namespace structurize

#endif

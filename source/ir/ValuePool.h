// Makes constants and variables in a function's first block.

#ifndef STRUCTURIZE_IR_VALUEPOOL_H
#define STRUCTURIZE_IR_VALUEPOOL_H

#include "ir/Origins.h"
#include "ir/Types.h"

namespace structurize {

class ValuePool {
public:
  explicit ValuePool(FuncOp Function)
      : Added(addedLocation(Function.getContext())), Function(Function) {}

  Value constant(Type T, const APInt &Bits) {
    Value &Known = Constants[{T, Bits}];
    if (!Known)
      Known = create<spirv::ConstantOp>(T, mlir::IntegerAttr::get(T, Bits));
    return Known;
  }
  Value boolean(bool Truth) {
    return constant(integerType(1), APInt(1, Truth ? 1 : 0));
  }
  Value flag(uint32_t Number) {
    return constant(flagType(), APInt(32, Number));
  }
  Type flagType() { return integerType(32); }

  Value null(Type T) {
    Value &Known = Nulls[T];
    if (!Known)
      Known = isa<mlir::IntegerType>(T)
                  ? constant(T, APInt::getZero(T.getIntOrFloatBitWidth()))
                  : create<NullOp>(T);
    return Known;
  }

  /// For a path on which the value is never read.
  Value unused(Type T) {
    Value &Known = Unused[T];
    if (!Known)
      Known = passageOf(kindOf(T, Function)).MayBeUndefined
                  ? create<spirv::UndefOp>(T)
                  : null(T);
    return Known;
  }
  static bool isUnused(Value V) {
    return V.getDefiningOp<spirv::UndefOp>() && isAdded(V.getLoc());
  }

  Value variable(Type Pointee) {
    constexpr auto Storage = spirv::StorageClass::Function;
    return create<spirv::VariableOp>(spirv::PointerType::get(Pointee, Storage),
                                     Storage, Value());
  }

  const Location Added;

private:
  Type integerType(unsigned Width) {
    return mlir::IntegerType::get(Function.getContext(), Width);
  }

  template <typename OpType, typename... Arguments>
  Value create(Arguments... Rest) {
    OpBuilder Builder = builderAtStart(Function.front());
    return OpType::create(Builder, Added, Rest...);
  }

  FuncOp Function;
  DenseMap<std::pair<Type, APInt>, Value> Constants;
  DenseMap<Type, Value> Nulls;
  DenseMap<Type, Value> Unused;
};

} // namespace structurize

#endif

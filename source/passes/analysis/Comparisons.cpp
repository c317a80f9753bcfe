// The table of comparisons.

#include "passes/analysis/Comparisons.h"

namespace structurize {

bool isIntegerComparison(Op Opcode) {
  return Opcode >= Op::OpIEqual && Opcode <= Op::OpSLessThanEqual;
}

const PredicateTraits &predicateTraits(Op Predicate) {
  using enum spv::Op;
  using enum ComparisonDomain;
  using enum PredicateTraits::Ordering;
  // SPIR-V numbers these opcodes consecutively, and the rows are in that order.
  static constexpr PredicateTraits Rows[] = {
      {OpIEqual, Signless, Equal, OpINotEqual, OpIEqual},
      {OpINotEqual, Signless, Less | Greater, OpIEqual, OpINotEqual},
      {OpUGreaterThan, Unsigned, Greater, OpULessThanEqual, OpULessThan},
      {OpSGreaterThan, Signed, Greater, OpSLessThanEqual, OpSLessThan},
      {OpUGreaterThanEqual, Unsigned, Greater | Equal, OpULessThan,
       OpULessThanEqual},
      {OpSGreaterThanEqual, Signed, Greater | Equal, OpSLessThan,
       OpSLessThanEqual},
      {OpULessThan, Unsigned, Less, OpUGreaterThanEqual, OpUGreaterThan},
      {OpSLessThan, Signed, Less, OpSGreaterThanEqual, OpSGreaterThan},
      {OpULessThanEqual, Unsigned, Less | Equal, OpUGreaterThan,
       OpUGreaterThanEqual},
      {OpSLessThanEqual, Signed, Less | Equal, OpSGreaterThan,
       OpSGreaterThanEqual},
      {OpFOrdEqual, OrderedFloat, Equal, OpFUnordNotEqual, OpFOrdEqual},
      {OpFUnordEqual, UnorderedFloat, Equal, OpFOrdNotEqual, OpFUnordEqual},
      {OpFOrdNotEqual, OrderedFloat, Less | Greater, OpFUnordEqual,
       OpFOrdNotEqual},
      {OpFUnordNotEqual, UnorderedFloat, Less | Greater, OpFOrdEqual,
       OpFUnordNotEqual},
      {OpFOrdLessThan, OrderedFloat, Less, OpFUnordGreaterThanEqual,
       OpFOrdGreaterThan},
      {OpFUnordLessThan, UnorderedFloat, Less, OpFOrdGreaterThanEqual,
       OpFUnordGreaterThan},
      {OpFOrdGreaterThan, OrderedFloat, Greater, OpFUnordLessThanEqual,
       OpFOrdLessThan},
      {OpFUnordGreaterThan, UnorderedFloat, Greater, OpFOrdLessThanEqual,
       OpFUnordLessThan},
      {OpFOrdLessThanEqual, OrderedFloat, Less | Equal, OpFUnordGreaterThan,
       OpFOrdGreaterThanEqual},
      {OpFUnordLessThanEqual, UnorderedFloat, Less | Equal, OpFOrdGreaterThan,
       OpFUnordGreaterThanEqual},
      {OpFOrdGreaterThanEqual, OrderedFloat, Greater | Equal, OpFUnordLessThan,
       OpFOrdLessThanEqual},
      {OpFUnordGreaterThanEqual, UnorderedFloat, Greater | Equal,
       OpFOrdLessThan, OpFUnordLessThanEqual},
  };
  size_t Row = static_cast<size_t>(Predicate) - static_cast<size_t>(OpIEqual);
  assert(Row < std::size(Rows) && Rows[Row].Predicate == Predicate &&
         "expected a comparison of integers or floats");
  return Rows[Row];
}

std::optional<IntegerComparison> IntegerComparison::of(Value Condition,
                                                       bool Truth) {
  Operation *Test = Condition.getDefiningOp();
  for (; Test && opcodeOf(Test) == Op::OpLogicalNot && isScalarArithmetic(Test);
       Test = Test->getOperand(0).getDefiningOp())
    Truth = !Truth;
  if (!Test || !isIntegerComparison(opcodeOf(Test)) ||
      !isScalarArithmetic(Test) || Test->getNumOperands() != 2)
    return std::nullopt;
  Op Opcode = opcodeOf(Test);
  return IntegerComparison{Truth ? Opcode : predicateTraits(Opcode).Negated,
                           Test->getOperand(0), Test->getOperand(1)};
}

IntegerComparison IntegerComparison::swapped() const {
  return {predicateTraits(Predicate).Swapped, Right, Left};
}

} // namespace structurize

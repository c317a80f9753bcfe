#ifndef STRUCTURIZE_IR_SCALAROPS_H
#define STRUCTURIZE_IR_SCALAROPS_H

#include "binary/Opcodes.h"
#include "ir/MLIR.h"

namespace structurize {

/// Calls Visit with a null op and the opcode of each kind of scalar arithmetic
/// that is read as the spirv dialect's own.
template <typename Visitor> void forEachScalarOp(Visitor Visit) {
#define OP(Name) Visit(spirv::Name##Op(), Op::Op##Name)
  OP(IAdd), OP(ISub), OP(IMul), OP(UDiv), OP(SDiv), OP(UMod), OP(SMod);
  OP(SRem), OP(SNegate), OP(Not), OP(BitwiseAnd), OP(BitwiseOr);
  OP(BitwiseXor), OP(ShiftLeftLogical), OP(ShiftRightLogical);
  OP(ShiftRightArithmetic), OP(IEqual), OP(INotEqual), OP(ULessThan);
  OP(ULessThanEqual), OP(UGreaterThan), OP(UGreaterThanEqual);
  OP(SLessThan), OP(SLessThanEqual), OP(SGreaterThan);
  OP(SGreaterThanEqual), OP(LogicalAnd), OP(LogicalOr), OP(LogicalNot);
  OP(LogicalEqual), OP(LogicalNotEqual), OP(Select), OP(UConvert);
  OP(SConvert), OP(Bitcast);
#undef OP
}

} // namespace structurize

#endif

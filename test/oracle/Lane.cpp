// Interprets the instructions that need no other lane. Memory is flat: each
// variable is a scalar, a vector or one array, which may be the only member of
// a struct. An access chain can therefore just add up its indices.

#include "oracle/Lane.h"

#include "llvm/Support/MathExtras.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace structurize::test {

using enum spv::Op;
using spv::Decoration;

DecorationSet decorationsOf(const Module &M) {
  DecorationSet Decorated;
  for (const Instruction &I : M.globals()) {
    if (I.is(OpDecorate))
      Decorated.emplace(I[1], static_cast<Decoration>(I[2]));
    if (I.is(OpGroupDecorate))
      for (auto [Group, Kind] : DecorationSet(Decorated))
        if (Group == I[1])
          for (Id Target : I.ids(2))
            Decorated.emplace(Target, Kind);
  }
  return Decorated;
}

Lane::Lane(const Module &M, const DecorationSet &Decorated, uint32_t Number,
           Trace &Record)
    : Record(Record), M(M), Decorated(Decorated), Values(M.bound()) {
  for (const Instruction &I : M.globals()) {
    if (I.Type != 0)
      execute(I);
    if (I.is(OpDecorate) &&
        static_cast<Decoration>(I[2]) == Decoration::BuiltIn &&
        static_cast<spv::BuiltIn>(I[3]) == spv::BuiltIn::GlobalInvocationId)
      Memory[{I[1], 0}] = LaneValue::of(Number);
  }
}

uint32_t Lane::definedScalar(Id Value) const {
  if (!Values[Value].IsDefined)
    throw UndefinedBehaviour("it depends on the undefined " +
                             M.describe(Value));
  return Values[Value].Parts[0];
}

LaneValue Lane::applyPrecision(Id Holder, LaneValue Value) const {
  if (has(Holder, Decoration::RelaxedPrecision))
    Value.IsDefined &= llvm::isInt<16>(static_cast<int32_t>(Value.Parts[0]));
  return Value;
}

void Lane::define(Id Result, LaneValue Value) {
  Values[Result] = applyPrecision(Result, Value);
}

void Lane::enter(const BasicBlock &To, Id From) {
  SmallVector<std::pair<Id, LaneValue>> Incoming;
  for (const Instruction &I : To.Body)
    if (I.is(OpPhi))
      for (size_t Word = 3; Word < I.size(); Word += 2)
        if (I.id(Word + 1) == From)
          Incoming.emplace_back(I.Result, Values[I[Word]]);
  for (auto [Phi, Value] : Incoming)
    define(Phi, Value);
}

bool Lane::isBuffer(const LaneValue &Pointer) const {
  return has(Id(Pointer.Parts[0]), Decoration::Binding);
}

LaneValue &Lane::memoryAt(const LaneValue &Pointer) {
  if (!Pointer.IsDefined)
    throw UndefinedBehaviour("it follows an undefined pointer");
  return Memory
      .try_emplace({Pointer.Parts[0], Pointer.Parts[1]},
                   LaneValue{{}, isBuffer(Pointer)})
      .first->second;
}

LaneValue Lane::accessChain(const Instruction &I) const {
  LaneValue Pointer = Values[I[3]];
  for (Id Index : I.ids(4)) {
    Pointer.Parts[1] += Values[Index].Parts[0];
    Pointer.IsDefined &= Values[Index].IsDefined;
    Pointer.IsNonUniformSafe &= M.definition(Index)->InFunction == NoNode ||
                                has(Index, Decoration::NonUniform);
  }
  return Pointer;
}

/// Computes in 64 bits, so that the caller can tell whether 32 bits would wrap.
/// Returns nothing if the result is undefined.
static std::optional<int64_t> compute(Op Opcode, int64_t A, int64_t B) {
  switch (Opcode) {
  case OpIAdd:
    return A + B;
  case OpISub:
    return A - B;
  case OpIMul: {
    int64_t Product = 0;
    // The low bits are right even after an overflow. Setting the top bit keeps
    // the result out of the range of 32 bits.
    return llvm::MulOverflow(A, B, Product) != 0 ? Product | INT64_MIN
                                                 : Product;
  }
  case OpSNegate:
    return -A;
  case OpUDiv:
  case OpSDiv:
    return B == 0 ? std::nullopt : std::optional(A / B);
  case OpUMod:
  case OpSRem:
    return B == 0 ? std::nullopt : std::optional(A % B);
  case OpShiftLeftLogical:
    return B < 0 || B > 31 ? std::nullopt : std::optional(A << B);
  case OpShiftRightLogical:
  case OpShiftRightArithmetic:
    return B < 0 || B > 31 ? std::nullopt : std::optional(A >> B);
  case OpBitwiseAnd:
  case OpLogicalAnd:
    return A & B;
  case OpBitwiseOr:
  case OpLogicalOr:
    return A | B;
  case OpBitwiseXor:
    return A ^ B;
  case OpNot:
    return ~A;
  case OpLogicalNot:
    return A == 0;
  case OpIEqual:
  case OpLogicalEqual:
    return A == B;
  case OpINotEqual:
  case OpLogicalNotEqual:
    return A != B;
  case OpULessThan:
  case OpSLessThan:
    return A < B;
  case OpULessThanEqual:
  case OpSLessThanEqual:
    return A <= B;
  case OpUGreaterThan:
  case OpSGreaterThan:
    return A > B;
  case OpUGreaterThanEqual:
  case OpSGreaterThanEqual:
    return A >= B;
  default:
    throw std::logic_error("the oracle lacks Op" + opcodeName(Opcode).str());
  }
}

LaneValue Lane::arithmetic(const Instruction &I) const {
  const LaneValue &A = Values[I[3]];
  const LaneValue &B = I.size() > 4 ? Values[I[4]] : A;
  std::optional<int64_t> Unsigned = compute(I.opcode(), A.Parts[0], B.Parts[0]);
  std::optional<int64_t> Signed =
      compute(I.opcode(), static_cast<int32_t>(A.Parts[0]),
              static_cast<int32_t>(B.Parts[0]));
  if (!A.IsDefined || !B.IsDefined || !Unsigned || !Signed)
    return {};
  if ((has(I.Result, Decoration::NoSignedWrap) && !llvm::isInt<32>(*Signed)) ||
      (has(I.Result, Decoration::NoUnsignedWrap) &&
       !llvm::isUInt<32>(*Unsigned)))
    throw UndefinedBehaviour(M.show(I) + " wraps");
  bool IsSigned = llvm::is_contained({OpSDiv, OpSRem, OpShiftRightArithmetic,
                                      OpSLessThan, OpSLessThanEqual,
                                      OpSGreaterThan, OpSGreaterThanEqual},
                                     I.opcode());
  return LaneValue::of(IsSigned ? *Signed : *Unsigned);
}

LaneValue Lane::extendedInstruction(const Instruction &I) const {
  const LaneValue &A = Values[I[5]];
  const LaneValue &B = I.size() > 6 ? Values[I[6]] : A;
  if (!A.IsDefined || !B.IsDefined)
    return {};
  auto Signed = [](const LaneValue &Operand) {
    return int64_t(int32_t(Operand.Parts[0]));
  };
  switch (I[4]) {
  case GLSLstd450SAbs:
    return LaneValue::of(std::abs(Signed(A)));
  case GLSLstd450UMin:
    return LaneValue::of(std::min(A.Parts[0], B.Parts[0]));
  case GLSLstd450UMax:
    return LaneValue::of(std::max(A.Parts[0], B.Parts[0]));
  case GLSLstd450SMin:
    return LaneValue::of(std::min(Signed(A), Signed(B)));
  case GLSLstd450SMax:
    return LaneValue::of(std::max(Signed(A), Signed(B)));
  default:
    throw std::logic_error("the oracle lacks the extended instruction " +
                           std::to_string(I[4]));
  }
}

void Lane::execute(const Instruction &I) {
  switch (I.opcode()) {
  case OpPhi:
  case OpSelectionMerge:
  case OpLoopMerge:
  case OpLine:
  case OpNoLine:
    return;
  case OpUndef:
    return define(I.Result, {});
  case OpConstantTrue:
    return define(I.Result, LaneValue::of(1));
  case OpConstant:
  case OpConstantFalse:
  case OpConstantNull:
    return define(I.Result, LaneValue::of(I[3]));
  case OpConstantComposite:
    return define(I.Result, {{definedScalar(I.id(3)), definedScalar(I.id(4)),
                              Values[I[5]].Parts[0], Values[I[6]].Parts[0]},
                             true});
  case OpVariable:
    Values[I.Result] = LaneValue::of(I.Result);
    if (I.InFunction != NoNode)
      memoryAt(Values[I.Result]) = Values[I[4]];
    return;
  case OpAccessChain:
  case OpInBoundsAccessChain:
    Values[I.Result] = accessChain(I);
    return;
  case OpLoad:
    return define(I.Result, memoryAt(Values[I[3]]));
  case OpStore: {
    const LaneValue &Pointer = Values[I[1]];
    memoryAt(Pointer) = applyPrecision(Id(Pointer.Parts[0]), Values[I[2]]);
    if (isBuffer(Pointer))
      Record.Stores.push_back(
          {Pointer.Parts[1], definedScalar(I.id(2)), Pointer.IsNonUniformSafe});
    return;
  }
  case OpCopyObject:
  case OpBitcast:
    return define(I.Result, Values[I[3]]);
  case OpExtInst:
    return define(I.Result, extendedInstruction(I));
  case OpCompositeExtract:
    return define(I.Result,
                  {{Values[I[3]].Parts.at(I[4])}, Values[I[3]].IsDefined});
  case OpSelect: {
    const LaneValue &Condition = Values[I[3]];
    return define(I.Result, Condition.IsDefined
                                ? Values[I[Condition.Parts[0] != 0 ? 4 : 5]]
                                : LaneValue());
  }
  default:
    return define(I.Result, arithmetic(I));
  }
}

} // namespace structurize::test

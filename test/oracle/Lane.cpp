// The instructions that a lane runs by itself. Each variable is a scalar, a
// vector or one array, which may be the only member of a struct.

#include "oracle/Lane.h"

#include "llvm/Support/MathExtras.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace structurize::test {

using enum spv::Op;
using spv::Decoration;

DecorationSet decorationsOf(const Module &M) {
  DecorationSet Found;
  for (const Instruction &I : M.globals()) {
    if (I.is(OpDecorate))
      Found.emplace(I[1], static_cast<Decoration>(I[2]));
    if (I.is(OpGroupDecorate))
      for (auto [Group, Kind] : DecorationSet(Found))
        if (Group == I[1])
          for (Id Target : I.ids(2))
            Found.emplace(Target, Kind);
  }
  return Found;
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
      Memory[{I[1], 0}] = Datum::of(Number);
  }
}

uint32_t Lane::known(Id Value) const {
  if (!Values[Value].IsKnown)
    throw UndefinedBehaviour("it depends on the undefined " +
                             M.describe(Value));
  return Values[Value].Parts[0];
}

Datum Lane::relaxed(Id Holder, Datum Value) const {
  if (has(Holder, Decoration::RelaxedPrecision))
    Value.IsKnown &= llvm::isInt<16>(static_cast<int32_t>(Value.Parts[0]));
  return Value;
}

void Lane::define(Id Result, Datum Value) {
  Values[Result] = relaxed(Result, Value);
}

void Lane::enter(const BasicBlock &To, Id From) {
  SmallVector<std::pair<Id, Datum>> Passed;
  for (const Instruction &I : To.Body)
    if (I.is(OpPhi))
      for (size_t Word = 3; Word < I.size(); Word += 2)
        if (I.id(Word + 1) == From)
          Passed.emplace_back(I.Result, Values[I[Word]]);
  for (auto [Phi, Value] : Passed)
    define(Phi, Value);
}

bool Lane::isBuffer(const Datum &Pointer) const {
  return has(Id(Pointer.Parts[0]), Decoration::Binding);
}

Datum &Lane::cell(const Datum &Pointer) {
  if (!Pointer.IsKnown)
    throw UndefinedBehaviour("it follows an undefined pointer");
  return Memory
      .try_emplace({Pointer.Parts[0], Pointer.Parts[1]},
                   Datum{{}, isBuffer(Pointer)})
      .first->second;
}

Datum Lane::accessChain(const Instruction &I) const {
  Datum Pointer = Values[I[3]];
  for (Id Index : I.ids(4)) {
    Pointer.Parts[1] += Values[Index].Parts[0];
    Pointer.IsKnown &= Values[Index].IsKnown;
    Pointer.MayVary &= M.definition(Index)->InFunction == NoNode ||
                       has(Index, Decoration::NonUniform);
  }
  return Pointer;
}

/// Computes with 64 bits, so that a wrap shows.
static std::optional<int64_t> compute(Op Opcode, int64_t A, int64_t B) {
  switch (Opcode) {
  case OpIAdd:
    return A + B;
  case OpISub:
    return A - B;
  case OpIMul: {
    int64_t Product = 0;
    // The low bits are right in any case.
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

Datum Lane::arithmetic(const Instruction &I) const {
  const Datum &A = Values[I[3]];
  const Datum &B = I.size() > 4 ? Values[I[4]] : A;
  std::optional<int64_t> Unsigned = compute(I.opcode(), A.Parts[0], B.Parts[0]);
  std::optional<int64_t> Signed =
      compute(I.opcode(), static_cast<int32_t>(A.Parts[0]),
              static_cast<int32_t>(B.Parts[0]));
  if (!A.IsKnown || !B.IsKnown || !Unsigned || !Signed)
    return {};
  if ((has(I.Result, Decoration::NoSignedWrap) && !llvm::isInt<32>(*Signed)) ||
      (has(I.Result, Decoration::NoUnsignedWrap) &&
       !llvm::isUInt<32>(*Unsigned)))
    throw UndefinedBehaviour(M.show(I) + " wraps");
  bool IsSigned = llvm::is_contained({OpSDiv, OpSRem, OpShiftRightArithmetic,
                                      OpSLessThan, OpSLessThanEqual,
                                      OpSGreaterThan, OpSGreaterThanEqual},
                                     I.opcode());
  return Datum::of(IsSigned ? *Signed : *Unsigned);
}

Datum Lane::extended(const Instruction &I) const {
  const Datum &A = Values[I[5]];
  const Datum &B = I.size() > 6 ? Values[I[6]] : A;
  if (!A.IsKnown || !B.IsKnown)
    return {};
  auto Signed = [](const Datum &Of) { return int64_t(int32_t(Of.Parts[0])); };
  switch (I[4]) {
  case GLSLstd450SAbs:
    return Datum::of(std::abs(Signed(A)));
  case GLSLstd450UMin:
    return Datum::of(std::min(A.Parts[0], B.Parts[0]));
  case GLSLstd450UMax:
    return Datum::of(std::max(A.Parts[0], B.Parts[0]));
  case GLSLstd450SMin:
    return Datum::of(std::min(Signed(A), Signed(B)));
  case GLSLstd450SMax:
    return Datum::of(std::max(Signed(A), Signed(B)));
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
    return define(I.Result, Datum::of(1));
  case OpConstant:
  case OpConstantFalse:
  case OpConstantNull:
    return define(I.Result, Datum::of(I[3]));
  case OpConstantComposite:
    return define(I.Result, {{known(I.id(3)), known(I.id(4)),
                              Values[I[5]].Parts[0], Values[I[6]].Parts[0]},
                             true});
  case OpVariable:
    Values[I.Result] = Datum::of(I.Result);
    if (I.InFunction != NoNode)
      cell(Values[I.Result]) = Values[I[4]];
    return;
  case OpAccessChain:
  case OpInBoundsAccessChain:
    Values[I.Result] = accessChain(I);
    return;
  case OpLoad:
    return define(I.Result, cell(Values[I[3]]));
  case OpStore: {
    const Datum &Pointer = Values[I[1]];
    cell(Pointer) = relaxed(Id(Pointer.Parts[0]), Values[I[2]]);
    if (isBuffer(Pointer))
      Record.Stores.push_back(
          {Pointer.Parts[1], known(I.id(2)), Pointer.MayVary});
    return;
  }
  case OpCopyObject:
  case OpBitcast:
    return define(I.Result, Values[I[3]]);
  case OpExtInst:
    return define(I.Result, extended(I));
  case OpCompositeExtract:
    return define(I.Result,
                  {{Values[I[3]].Parts.at(I[4])}, Values[I[3]].IsKnown});
  case OpSelect: {
    const Datum &Condition = Values[I[3]];
    return define(I.Result, Condition.IsKnown
                                ? Values[I[Condition.Parts[0] != 0 ? 4 : 5]]
                                : Datum());
  }
  default:
    return define(I.Result, arithmetic(I));
  }
}

} // namespace structurize::test

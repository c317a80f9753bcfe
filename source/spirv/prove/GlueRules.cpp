// Says which instructions and decorations may be glue.

#include "spirv/prove/GlueRules.h"

#include "spirv/meaning/HalfFloats.h"

namespace structurize {

using spv::Decoration;

GlueRules::GlueRules(const Module &M)
    : M(M), Decorations(collectDecorations(M)),
      UnchangingLoads(findRepeatableHalfLoads(M)) {
  auto NoteMember = [&](Id Struct, uint32_t Member, auto HasDecoration) {
    const Instruction *StructType = M.definition(Struct, Op::OpTypeStruct);
    const Instruction *Matrix =
        StructType ? M.elementOf(StructType->id(size_t(2) + Member)) : nullptr;
    if (!Matrix || !Matrix->is(Op::OpTypeMatrix))
      return;
    if (HasDecoration(Decoration::MatrixStride))
      StridedTypes.insert(Matrix->Result);
    if (HasDecoration(Decoration::RowMajor))
      StridedTypes.insert(Matrix->id(2));
  };
  for (const Instruction &I : M.globals()) {
    if (I.is(Op::OpExecutionModeId) && I[2] == FastMathDefaultMode &&
        M.scalarConstant(I.id(4)) != 0)
      FastMathTypes.insert(I.id(3));
    if (I.is(Op::OpMemberDecorate))
      NoteMember(I.id(1), I[2], [&](Decoration Kind) {
        return static_cast<Decoration>(I[3]) == Kind;
      });
    if (I.is(Op::OpGroupMemberDecorate))
      for (size_t Word = 2; Word < I.size(); Word += 2)
        NoteMember(I.id(Word), I[Word + 1],
                   [&](Decoration Kind) { return has(I.id(1), Kind); });
  }
}

bool GlueRules::has(Id Value, Decoration Kind) const {
  auto It = Decorations.find(Value);
  return It != Decorations.end() &&
         llvm::any_of(It->second, [&](const Words &Encoded) {
           return static_cast<Decoration>(Encoded[2]) == Kind;
         });
}

static bool isKnownAccessChain(const Instruction &I) {
  // The untyped access chains and OpRawAccessChainNV, which the oldest headers
  // that we build with lack.
  static constexpr uint16_t NewerOpcodes[] = {4419, 4420, 4423, 4424, 5398};
  return I.is(Op::OpAccessChain) || I.is(Op::OpInBoundsAccessChain) ||
         I.is(Op::OpPtrAccessChain) || I.is(Op::OpInBoundsPtrAccessChain) ||
         llvm::is_contained(NewerOpcodes, I.Opcode);
}

bool GlueRules::isRepeatable(const Instruction &I) const {
  using enum spv::Op;
  // All lanes build a cooperative matrix together, so the result depends on
  // which of them run the instruction.
  const Instruction *Type = M.definition(I.Type);
  if (!Type || isCooperative(Type->opcode()))
    return false;
  if (I.is(OpLoad)) {
    const Instruction *Pointer = M.definition(M.typeOf(I.id(3)));
    return Pointer && static_cast<spv::StorageClass>((*Pointer)[2]) ==
                          spv::StorageClass::UniformConstant;
  }
  if (I.is(OpFConvert))
    return has(I.Result, Decoration::FPRoundingMode);
  // OpBufferPointerEXT, OpUntypedImageTexelPointerEXT, and the three that
  // convert Intel's bindless handles.
  static constexpr uint16_t NewerOpcodes[] = {5119, 5126, 6529, 6530, 6531};
  return isKnownAccessChain(I) || llvm::is_contained(NewerOpcodes, I.Opcode) ||
         llvm::is_contained(
             {OpCopyObject, OpBitcast, OpSelect, OpSampledImage, OpImage,
              OpCompositeExtract, OpCompositeConstruct, OpCompositeInsert,
              OpImageTexelPointer, OpConvertUToPtr,
              OpConvertUToAccelerationStructureKHR, OpConvertUToImageNV,
              OpConvertUToSamplerNV, OpConvertUToSampledImageNV},
             I.opcode());
}

unsigned GlueRules::componentWidth(Id Type) const {
  if (const Instruction *Vector = M.definition(Type, Op::OpTypeVector))
    Type = Vector->id(2);
  const Instruction *Scalar = M.definition(Type);
  bool IsNumber =
      Scalar && (Scalar->is(Op::OpTypeInt) ||
                 (Scalar->is(Op::OpTypeFloat) && Scalar->size() == 3));
  return IsNumber ? (*Scalar)[2] : 0;
}

bool GlueRules::isPlainConversion(const Instruction &I) const {
  return (I.is(Op::OpFConvert) || I.is(Op::OpSConvert) ||
          I.is(Op::OpUConvert)) &&
         componentWidth(I.Type) != 0 &&
         componentWidth(M.typeOf(I.id(3))) != 0 &&
         !has(I.Result, Decoration::FPRoundingMode);
}

bool GlueRules::onlyCarries(Id Value) const {
  auto It = Decorations.find(Value);
  return It == Decorations.end() ||
         llvm::all_of(It->second, [](const Words &Encoded) {
           auto Kind = static_cast<Decoration>(Encoded[2]);
           return Kind == Decoration::NonUniform ||
                  Kind == Decoration::RelaxedPrecision ||
                  Kind == Decoration::AliasedPointer ||
                  (Kind == Decoration::FPFastMathMode && Encoded.back() == 0);
         });
}

bool GlueRules::isUnderFastMath(Id Value) const {
  if (FastMathTypes.empty())
    return false;
  Id Type = M.typeOf(Value);
  // What is stored to a variable is under the default too.
  if (const Instruction *Pointer = M.definition(Type, Op::OpTypePointer);
      Pointer && M.definition(Value, Op::OpVariable))
    Type = Pointer->id(3);
  for (Op Layer : {Op::OpTypeMatrix, Op::OpTypeVector})
    if (const Instruction *Composite = M.definition(Type, Layer))
      Type = Composite->id(2);
  return FastMathTypes.contains(Type) &&
         !has(Value, Decoration::FPFastMathMode);
}

bool GlueRules::hasInheritedStrides(Id Value) const {
  const Instruction &I = *M.definition(Value);
  if (StridedTypes.empty() ||
      (!isKnownAccessChain(I) && !I.is(Op::OpCopyObject)))
    return false;
  const Instruction *Pointer = M.definition(I.Type, Op::OpTypePointer);
  if (!Pointer)
    return M.definition(I.Type, OpTypeUntypedPointer) != nullptr;
  const Instruction *Pointee = M.elementOf(Pointer->id(3));
  // The column type of a row-major matrix may also be the element of an array,
  // and a pointer to such an array does not point into a matrix.
  return Pointee && StridedTypes.contains(Pointee->Result) &&
         (Pointee->is(Op::OpTypeMatrix) || Pointee->Result == Pointer->id(3));
}

bool GlueRules::mayVanish(const Instruction &I) const {
  return I.is(Op::OpExtInst) && M.isNonSemanticSet(I.id(3)) &&
         llvm::any_of(M.idOperands(I), [&](uint16_t Word) {
           const Instruction &Operand = *M.definition(I.id(Word));
           return Operand.InBlock != NoNode &&
                  componentWidth(Operand.Type) == 0 &&
                  !M.definition(Operand.Type, Op::OpTypeBool);
         });
}

} // namespace structurize

// Says which instructions and decorations may be glue.

#include "prove/Understood.h"

#include "meaning/Halves.h"

namespace structurize {

using spv::Decoration;

GlueRules::GlueRules(const Module &M)
    : M(M), Decorations(collectDecorations(M)),
      UnchangingLoads(findRepeatableHalfLoads(M)) {
  auto NoteMember = [&](Id Struct, uint32_t Member, auto Has) {
    const Instruction *Whole = M.definition(Struct, Op::OpTypeStruct);
    const Instruction *Matrix =
        Whole ? M.elementOf(Whole->id(size_t(2) + Member)) : nullptr;
    if (!Matrix || !Matrix->is(Op::OpTypeMatrix))
      return;
    if (Has(Decoration::MatrixStride))
      StridedTypes.insert(Matrix->Result);
    if (Has(Decoration::RowMajor))
      StridedTypes.insert(Matrix->id(2));
  };
  for (const Instruction &I : M.globals()) {
    if (I.is(Op::OpExecutionModeId) && I[2] == FastMathDefaultMode &&
        M.scalarConstant(I.id(4)) != 0)
      FastMathTypes.insert(I.id(3));
    if (I.is(Op::OpMemberDecorate))
      NoteMember(I.id(1), I[2], [&](Decoration Wanted) {
        return static_cast<Decoration>(I[3]) == Wanted;
      });
    if (I.is(Op::OpGroupMemberDecorate))
      for (size_t Word = 2; Word < I.size(); Word += 2)
        NoteMember(I.id(Word), I[Word + 1],
                   [&](Decoration Wanted) { return has(I.id(1), Wanted); });
  }
}

bool GlueRules::has(Id Value, Decoration Wanted) const {
  auto Found = Decorations.find(Value);
  return Found != Decorations.end() &&
         llvm::any_of(Found->second, [&](const Words &Own) {
           return static_cast<Decoration>(Own[2]) == Wanted;
         });
}

static bool isChain(const Instruction &I) {
  // The untyped chains, and OpRawAccessChainNV.
  static constexpr uint16_t Newer[] = {4419, 4420, 4423, 4424, 5398};
  return I.is(Op::OpAccessChain) || I.is(Op::OpInBoundsAccessChain) ||
         I.is(Op::OpPtrAccessChain) || I.is(Op::OpInBoundsPtrAccessChain) ||
         llvm::is_contained(Newer, I.Opcode);
}

bool GlueRules::isRepeatable(const Instruction &I) const {
  using enum spv::Op;
  // Lanes build a cooperative matrix together.
  const Instruction *Type = M.definition(I.Type);
  if (!Type || opcodeName(Type->opcode()).contains("Cooperative"))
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
  static constexpr uint16_t Newer[] = {5119, 5126, 6529, 6530, 6531};
  return isChain(I) || llvm::is_contained(Newer, I.Opcode) ||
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
  const Instruction *Own = M.definition(Type);
  bool IsNumber = Own && (Own->is(Op::OpTypeInt) ||
                          (Own->is(Op::OpTypeFloat) && Own->size() == 3));
  return IsNumber ? (*Own)[2] : 0;
}

bool GlueRules::isPlainConversion(const Instruction &I) const {
  return (I.is(Op::OpFConvert) || I.is(Op::OpSConvert) ||
          I.is(Op::OpUConvert)) &&
         componentWidth(I.Type) != 0 &&
         componentWidth(M.typeOf(I.id(3))) != 0 &&
         !has(I.Result, Decoration::FPRoundingMode);
}

bool GlueRules::onlyCarries(Id Value) const {
  auto Found = Decorations.find(Value);
  return Found == Decorations.end() ||
         llvm::all_of(Found->second, [](const Words &Own) {
           auto Kind = static_cast<Decoration>(Own[2]);
           return Kind == Decoration::NonUniform ||
                  Kind == Decoration::RelaxedPrecision ||
                  Kind == Decoration::AliasedPointer ||
                  (Kind == Decoration::FPFastMathMode && Own.back() == 0);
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
    if (const Instruction *Own = M.definition(Type, Layer))
      Type = Own->id(2);
  return FastMathTypes.contains(Type) &&
         !has(Value, Decoration::FPFastMathMode);
}

bool GlueRules::hasInheritedStrides(Id Value) const {
  const Instruction &I = *M.definition(Value);
  if (StridedTypes.empty() || (!isChain(I) && !I.is(Op::OpCopyObject)))
    return false;
  const Instruction *Pointer = M.definition(I.Type, Op::OpTypePointer);
  if (!Pointer)
    return M.definition(I.Type, OpTypeUntypedPointer) != nullptr;
  const Instruction *Pointee = M.elementOf(Pointer->id(3));
  // An array of vectors is no part of a matrix.
  return Pointee && StridedTypes.contains(Pointee->Result) &&
         (Pointee->is(Op::OpTypeMatrix) || Pointee->Result == Pointer->id(3));
}

bool GlueRules::mayVanish(const Instruction &I) const {
  const Instruction *Set = I.is(Op::OpExtInst)
                               ? M.definition(I.id(3), Op::OpExtInstImport)
                               : nullptr;
  return Set && Set->string(2).starts_with("NonSemantic.") &&
         llvm::any_of(M.idOperands(I), [&](uint16_t Word) {
           const Instruction &Named = *M.definition(I.id(Word));
           return Named.InBlock != NoNode && componentWidth(Named.Type) == 0 &&
                  !M.definition(Named.Type, Op::OpTypeBool);
         });
}

} // namespace structurize

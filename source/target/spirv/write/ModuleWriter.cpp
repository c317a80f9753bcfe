// Declares what the new bodies need, and puts the module together.

#include "target/spirv/write/ModuleWriter.h"

namespace structurize {

void appendLiteral(SmallVectorImpl<uint32_t> &Into, const APInt &Bits,
                   bool IsSigned) {
  uint64_t Extended = IsSigned ? Bits.getSExtValue() : Bits.getZExtValue();
  Into.push_back(llvm::Lo_32(Extended));
  if (Bits.getBitWidth() > 32)
    Into.push_back(llvm::Hi_32(Extended));
}

ModuleWriter::ModuleWriter(const Module &Source, const TypeTable &Types)
    : Source(Source), Types(Types), Added(Source, Types.decorations()),
      Kept(Source.bound()) {}

void ModuleWriter::keep(Id Defined) {
  if (Defined < Kept.size())
    Kept.set(Defined);
}

Id ModuleWriter::typeId(Type T) {
  if (Id Declared = Types.idOf(T))
    return Declared;
  if (T.isInteger(1))
    return Added.boolType();
  if (T.isInteger())
    return Added.declare(
        Op::OpTypeInt, NoId,
        {T.getIntOrFloatBitWidth(), T.isSignedInteger() ? 1U : 0U});
  if (T.isF32())
    return Added.declare(Op::OpTypeFloat, NoId, {32});
  if (auto Vector = dyn_cast<mlir::VectorType>(T))
    return Added.declare(Op::OpTypeVector, NoId,
                         {typeId(Vector.getElementType()),
                          static_cast<uint32_t>(Vector.getNumElements())});
  if (auto Pointer = dyn_cast<spirv::PointerType>(T))
    return Added.declare(Op::OpTypePointer, NoId,
                         {static_cast<uint32_t>(Pointer.getStorageClass()),
                          typeId(Pointer.getPointeeType())});
  return NoId;
}

Id ModuleWriter::nullId(Type T) {
  Id TypeId = typeId(T);
  bool HasNull = !Source.definition(TypeId) || Types.classes().hasNull(TypeId);
  return HasNull ? Added.declare(Op::OpConstantNull, TypeId, {}) : undefId(T);
}

Id ModuleWriter::constantId(Type T, const APInt &Bits) {
  if (T.isInteger(1))
    return Added.declare(Bits.isZero() ? Op::OpConstantFalse
                                       : Op::OpConstantTrue,
                         typeId(T), {});
  SmallVector<uint32_t, 2> Literal;
  appendLiteral(Literal, Bits, T.isSignedInteger());
  return Added.declare(Op::OpConstant, typeId(T), Literal);
}

void ModuleWriter::decorateCarrier(Id Carrier, Type T, Traits CarriedTraits) {
  bool IsFloat = decorations().assumesFastMath() &&
                 (Types.classes().isFloat(typeId(T)) ||
                  mlir::getElementTypeOrSelf(T).isFloat());
  Added.decorateCarrier(Carrier, IsFloat, CarriedTraits);
}

bool ModuleWriter::survives(Id Target) const {
  if (isKept(Target))
    return true;
  const Instruction *I = Source.definition(Target);
  return I && ((I->InBlock == NoNode && !I->IsBetweenBlocks) ||
               !Bodies.contains(Source.functions()[I->InFunction].Result));
}

/// Appends Tail to Into. It reuses the storage of the longer of the two, so
/// that a large body need not be held twice.
static void concatenate(Words &Into, Words Tail) {
  if (Tail.size() <= Into.size())
    return llvm::append_range(Into, Tail);
  Tail.insert(Tail.begin(), Into.begin(), Into.end());
  Into = std::move(Tail);
}

Expected<Words> ModuleWriter::finish() {
  Words Out;
  if (Error E = Added.writeGlobals([&](Id Target) { return survives(Target); })
                    .moveInto(Out))
    return E;
  const uint32_t *NextToCopy = Added.functionInstructions().empty()
                                   ? Source.words().end()
                                   : Added.functionInstructions().front().Begin;
  for (const Function &F : Source.functions()) {
    auto It = Bodies.find(F.Result);
    if (It == Bodies.end())
      continue;
    Out.insert(Out.end(), NextToCopy, F.Head.back().words().end());
    concatenate(Out, std::move(It->second));
    NextToCopy = F.All.back().Begin;
  }
  Out.insert(Out.end(), NextToCopy, Source.words().end());
  return Out;
}

} // namespace structurize

// Declares what new bodies need, and puts the module together.

#include "write/ModuleWriter.h"

namespace structurize {

void appendLiteral(SmallVectorImpl<uint32_t> &Into, const APInt &Bits, Type T) {
  uint64_t Extended =
      T.isSignedInteger() ? Bits.getSExtValue() : Bits.getZExtValue();
  Into.push_back(llvm::Lo_32(Extended));
  if (Bits.getBitWidth() > 32)
    Into.push_back(llvm::Hi_32(Extended));
}

static bool isPhysicalPointer(const Instruction &I) {
  return (I.is(Op::OpTypePointer) || I.is(OpTypeUntypedPointer) ||
          I.is(Op::OpTypeForwardPointer)) &&
         static_cast<spv::StorageClass>(I[2]) ==
             spv::StorageClass::PhysicalStorageBuffer;
}

/// The opcode and the type say how many operands there are.
static std::pair<uint64_t, uint64_t> keyOf(Op Opcode, Id TypeId,
                                           ArrayRef<uint32_t> Operands) {
  return {llvm::Make_64(static_cast<uint32_t>(Opcode), TypeId),
          Operands.empty() ? 0
                           : llvm::Make_64(Operands.front(), Operands.back())};
}

ModuleWriter::ModuleWriter(const Module &Source, const TypeTable &Types)
    : Source(Source), Types(Types), Bound(Source.bound()), Kept(Bound) {
  for (const Instruction &I : Source.globals()) {
    if (I.is(Op::OpConstant) || I.is(Op::OpConstantTrue) ||
        I.is(Op::OpConstantFalse) || I.is(Op::OpConstantNull) ||
        I.is(Op::OpUndef))
      if (ArrayRef<uint32_t> Literal = I.words().drop_front(3);
          Literal.size() <= 2)
        Declared.try_emplace(keyOf(I.opcode(), I.Type, Literal), I.Result);
  }
}

void ModuleWriter::keep(Id Defined) {
  if (Defined < Kept.size())
    Kept.set(Defined);
}

Id ModuleWriter::declare(Op Opcode, Id TypeId, ArrayRef<uint32_t> Operands) {
  auto [Found, IsNew] = Declared.try_emplace(keyOf(Opcode, TypeId, Operands));
  if (IsNew) {
    Found->second = freshId();
    SmallVector<uint32_t, 4> Encoded{TypeId, Found->second};
    llvm::append_range(Encoded, Operands);
    appendInstruction(NewDeclarations, Opcode,
                      ArrayRef(Encoded).drop_front(TypeId == 0 ? 1 : 0));
  }
  return Found->second;
}

Id ModuleWriter::typeId(Type T) {
  if (Id Known = Types.idOf(T))
    return Known;
  if (T.isInteger(1))
    return declare(Op::OpTypeBool, NoId, {});
  if (T.isInteger())
    return declare(Op::OpTypeInt, NoId,
                   {T.getIntOrFloatBitWidth(), T.isSignedInteger() ? 1U : 0U});
  if (T.isF32())
    return declare(Op::OpTypeFloat, NoId, {32});
  if (auto Vector = dyn_cast<mlir::VectorType>(T))
    return declare(Op::OpTypeVector, NoId,
                   {typeId(Vector.getElementType()),
                    static_cast<uint32_t>(Vector.getNumElements())});
  if (auto Pointer = dyn_cast<spirv::PointerType>(T))
    return declare(Op::OpTypePointer, NoId,
                   {static_cast<uint32_t>(Pointer.getStorageClass()),
                    typeId(Pointer.getPointeeType())});
  return NoId;
}

Id ModuleWriter::nullId(Type T) {
  Id Own = typeId(T);
  bool HasNull = !Source.definition(Own) || Types.classes().hasNull(Own);
  return HasNull ? declare(Op::OpConstantNull, Own, {}) : undefId(T);
}

Id ModuleWriter::constantId(Type T, const APInt &Bits) {
  if (T.isInteger(1))
    return declare(Bits.isZero() ? Op::OpConstantFalse : Op::OpConstantTrue,
                   typeId(T), {});
  SmallVector<uint32_t, 2> Literal;
  appendLiteral(Literal, Bits, T);
  return declare(Op::OpConstant, typeId(T), Literal);
}

void ModuleWriter::inheritDecorations(Id Copy, Id Original) {
  for (const Instruction *I : Types.decorations().of(Original)) {
    SmallVector<uint32_t> Operands(I->words().drop_front());
    if (I->is(Op::OpGroupDecorate))
      Operands = {(*I)[1], Copy};
    else
      Operands[0] = Copy;
    appendInstruction(NewDecorations, I->opcode(), Operands);
  }
}

void ModuleWriter::decorateCarrier(Id Carrier, Type T, Traits Carried) {
  const Decorations &Decorated = Types.decorations();
  for (auto [Trait, Decoration] : CarriedDecorations)
    if (Carried.has(Trait))
      appendInstruction(NewDecorations, Op::OpDecorate,
                        {Carrier, static_cast<uint32_t>(Decoration)});
  if (Decorated.assumesFastMath() && (Types.classes().isFloat(typeId(T)) ||
                                      mlir::getElementTypeOrSelf(T).isFloat()))
    appendInstruction(
        NewDecorations, Op::OpDecorate,
        {Carrier, static_cast<uint32_t>(spv::Decoration::FPFastMathMode), 0});
}

void ModuleWriter::decorateVariable(Id Variable, Type Pointee) {
  const Instruction *Held = Source.definition(Types.idOf(Pointee));
  while (Held && Held->is(Op::OpTypeArray) &&
         Source.definition(Held->id(2)) < Held)
    Held = Source.definition(Held->id(2));
  if (Held && isPhysicalPointer(*Held))
    appendInstruction(
        NewDecorations, Op::OpDecorate,
        {Variable, static_cast<uint32_t>(spv::Decoration::AliasedPointer)});
}

bool ModuleWriter::survives(Id Target) const {
  if (isKept(Target))
    return true;
  const Instruction *I = Source.definition(Target);
  return I && ((I->InBlock == NoNode && !I->IsBetweenBlocks) ||
               !Bodies.contains(Source.functions()[I->InFunction].Result));
}

void ModuleWriter::copyGlobal(const Instruction &I, Words &Into) const {
  if (I.is(Op::OpGroupDecorate)) {
    SmallVector<uint32_t> Operands(I.words().drop_front());
    llvm::erase_if(Operands,
                   [&](uint32_t Word) { return !survives(Id(Word)); });
    appendInstruction(Into, I.opcode(), Operands);
  } else if ((!I.is(Op::OpName) && !isDecoration(I.opcode())) ||
             survives(I.id(1))) {
    llvm::append_range(Into, I.words());
  }
}

static bool followsDecorations(const Instruction &I) {
  if (I.Result == 0)
    return isLineMarker(I.opcode()) || I.is(Op::OpTypeForwardPointer);
  return !I.is(Op::OpExtInstImport) && !I.is(Op::OpString) &&
         !I.is(Op::OpDecorationGroup);
}

/// Copies the shorter of the two, so that a large body is not held twice.
static void concatenate(Words &Into, Words More) {
  if (More.size() <= Into.size())
    return llvm::append_range(Into, More);
  More.insert(More.begin(), Into.begin(), Into.end());
  Into = std::move(More);
}

Expected<Words> ModuleWriter::finish() {
  if (Bound > Source.maxBound())
    return fail(Fault::Unsupported,
                "the result needs ids past the limit of " +
                    Twine(Source.maxBound()) +
                    "; run spirv-opt --skip-validation --compact-ids first");
  Words Out(Source.words().begin(), Source.words().begin() + HeaderWords);
  Out[BoundWord] = Bound;

  // Line markers before the first function belong to it.
  ArrayRef<Instruction> Globals = Source.globals();
  while (!Globals.empty() && isLineMarker(Globals.back().opcode()))
    Globals = Globals.drop_back();
  ArrayRef<Instruction> Annotations = Globals.take_until(followsDecorations);
  for (const Instruction &I : Annotations)
    copyGlobal(I, Out);
  llvm::append_range(Out, NewDecorations);
  for (const Instruction &I : Globals.drop_front(Annotations.size()))
    copyGlobal(I, Out);
  llvm::append_range(Out, NewDeclarations);

  const uint32_t *Copied = Globals.empty()
                               ? Source.words().begin() + HeaderWords
                               : Globals.back().words().end();
  for (const Function &F : Source.functions()) {
    auto Found = Bodies.find(F.Result);
    if (Found == Bodies.end())
      continue;
    Out.insert(Out.end(), Copied, F.Head.back().words().end());
    concatenate(Out, std::move(Found->second));
    Copied = F.All.back().Begin;
  }
  Out.insert(Out.end(), Copied, Source.words().end());
  return Out;
}

} // namespace structurize

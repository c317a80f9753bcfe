// Declares, decorates and names new ids, and puts each in its section.

#include "spirv/edit/Additions.h"

#include "llvm/Support/MathExtras.h"

namespace structurize {

std::string savedName(const Module &M, Id Value, Id Variable) {
  StringRef Name = M.name(Value);
  return Name.empty() ? "saved_" + std::to_string(Variable)
                      : Name.str() + "_saved";
}

/// Packs a declaration with at most two operands into a key. Their number can
/// be left out, since it follows from the opcode and the type.
static std::pair<uint64_t, uint64_t> keyOf(Op Opcode, Id TypeId,
                                           ArrayRef<uint32_t> Operands) {
  return {llvm::Make_64(static_cast<uint32_t>(Opcode), TypeId),
          Operands.empty() ? 0
                           : llvm::Make_64(Operands.front(), Operands.back())};
}

Additions::Additions(const Module &Source, const Decorations &Decorated)
    : Source(Source), Decorated(Decorated), Globals(Source.globals()),
      Bound(Source.bound()) {
  // A line marker just before the first function belongs to that function, so
  // new declarations must go in front of it.
  while (!Globals.empty() && isLineMarker(Globals.back().opcode()))
    Globals = Globals.drop_back();
  using enum spv::Op;
  for (const Instruction &I : Globals) {
    bool IsValue = llvm::is_contained(
        {OpConstant, OpConstantTrue, OpConstantFalse, OpConstantNull, OpUndef},
        I.opcode());
    bool IsType =
        llvm::is_contained({OpTypeBool, OpTypeInt, OpTypeFloat, OpTypeVector},
                           I.opcode()) ||
        (I.is(OpTypePointer) && Decorated.of(I.Result).empty());
    if (!IsValue && !IsType)
      continue;
    if (ArrayRef<uint32_t> Operands = I.words().drop_front(IsType ? 2 : 3);
        Operands.size() <= 2)
      Declared.try_emplace(keyOf(I.opcode(), I.Type, Operands), I.Result);
  }
}

Id Additions::declare(Op Opcode, Id TypeId, ArrayRef<uint32_t> Operands) {
  auto [It, IsNew] = Declared.try_emplace(keyOf(Opcode, TypeId, Operands));
  if (IsNew) {
    It->second = freshId();
    SmallVector<uint32_t, 4> Encoded{TypeId, It->second};
    llvm::append_range(Encoded, Operands);
    appendInstruction(NewDeclarations, Opcode,
                      ArrayRef(Encoded).drop_front(TypeId == 0 ? 1 : 0));
  }
  return It->second;
}

void Additions::decorate(Id Target, spv::Decoration Decoration) {
  appendInstruction(NewDecorations, Op::OpDecorate,
                    {Target, static_cast<uint32_t>(Decoration)});
}

void Additions::inheritDecorations(Id Copy, Id Original) {
  for (const Instruction *I : Decorated.of(Original)) {
    SmallVector<uint32_t> Operands(I->words().drop_front());
    if (I->is(Op::OpGroupDecorate))
      Operands = {(*I)[1], Copy};
    else
      Operands[0] = Copy;
    appendInstruction(NewDecorations, I->opcode(), Operands);
  }
}

void Additions::decorateCarrier(Id Carrier, bool IsFloat, Traits Carried) {
  for (auto [Trait, Decoration] : CarriedDecorations)
    if (Carried.has(Trait))
      decorate(Carrier, Decoration);
  if (IsFloat && Decorated.assumesFastMath())
    appendInstruction(
        NewDecorations, Op::OpDecorate,
        {Carrier, static_cast<uint32_t>(spv::Decoration::FPFastMathMode), 0});
}

static bool isPhysicalPointer(const Instruction &I) {
  return (I.is(Op::OpTypePointer) || I.is(OpTypeUntypedPointer) ||
          I.is(Op::OpTypeForwardPointer)) &&
         static_cast<spv::StorageClass>(I[2]) ==
             spv::StorageClass::PhysicalStorageBuffer;
}

void Additions::decorateVariable(Id Variable, Id Pointee) {
  const Instruction *Element = Source.elementOf(Pointee);
  if (Element && isPhysicalPointer(*Element))
    decorate(Variable, spv::Decoration::AliasedPointer);
}

void Additions::name(Id Target, const Twine &Name) {
  if (!Source.hasNames())
    return;
  // A long name is cut, because it may be copied to many new values.
  constexpr size_t MaxNameLength = 200;
  std::string Text = printable(StringRef(Name.str()).take_front(MaxNameLength));
  SmallVector<uint32_t> Operands{Target};
  appendString(Operands, Text);
  appendInstruction(NewNames, Op::OpName, Operands);
}

/// Whether I belongs to a section after the decorations.
static bool followsDecorations(const Instruction &I) {
  if (I.Result == 0)
    return isLineMarker(I.opcode()) || I.is(Op::OpTypeForwardPointer);
  return !I.is(Op::OpExtInstImport) && !I.is(Op::OpString) &&
         !I.is(Op::OpDecorationGroup);
}

Expected<Words> Additions::writeGlobals(function_ref<bool(Id)> Survives) const {
  if (Bound > Source.maxBound())
    return fail(Fault::Unsupported,
                "the result needs ids past the limit of " +
                    Twine(Source.maxBound()) +
                    "; run spirv-opt --skip-validation --compact-ids first");
  Words Out = Source.words().take_front(HeaderWords).vec();
  Out[BoundWord] = Bound;
  ArrayRef<Instruction> Annotations = Globals.take_until(followsDecorations);
  ArrayRef<Instruction> UpToNames = Annotations;
  while (!UpToNames.empty() && !UpToNames.back().is(Op::OpName))
    UpToNames = UpToNames.drop_back();

  auto Write = [&](ArrayRef<Instruction> Section, const Words &New) {
    for (const Instruction &I : Section)
      if (I.Result == 0 || Survives(I.Result))
        copyGlobal(I, Survives, Out);
    llvm::append_range(Out, New);
  };
  Write(UpToNames, UpToNames.empty() ? Words() : NewNames);
  Write(Annotations.drop_front(UpToNames.size()), NewDecorations);
  Write(Globals.drop_front(Annotations.size()), NewDeclarations);
  return Out;
}

} // namespace structurize

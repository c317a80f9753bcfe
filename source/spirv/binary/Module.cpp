// Questions about a parsed module. Parse.cpp builds it.

#include "spirv/binary/Module.h"

#include "llvm/Support/MathExtras.h"

namespace structurize {

StringRef Instruction::string(size_t Index) const {
  ArrayRef<uint32_t> Rest = words().drop_front(std::min(Index, size()));
  StringRef Padded(reinterpret_cast<const char *>(Rest.data()),
                   Rest.size() * sizeof(uint32_t));
  return Padded.take_until([](char C) { return C == 0; });
}

const Function *Module::function(Id Result) const {
  const Instruction *I = definition(Result, Op::OpFunction);
  return I ? &Functions[I->InFunction] : nullptr;
}

Node Module::block(const Function &F, Id Label) const {
  const Instruction *I = definition(Label, Op::OpLabel);
  return I && F.contains(*I) ? I->InBlock : NoNode;
}

SmallVector<Id, 2> Module::targets(const Instruction &Terminator) const {
  SmallVector<Id, 2> Labels;
  for (uint16_t Word :
       idOperands(Terminator).drop_front(inputs(Terminator).size()))
    Labels.push_back(Terminator.id(Word));
  return Labels;
}

/// SPIR-V sign-extends the literal of a narrow signed integer to a whole word.
/// We keep all integers zero-extended, so that they compare equal.
static uint64_t truncateTo(const Instruction *IntegerType, uint64_t Bits) {
  unsigned Width = IntegerType ? std::min((*IntegerType)[2], 64U) : 64;
  return Bits & llvm::maskTrailingOnes<uint64_t>(Width);
}

std::vector<std::pair<uint64_t, Id>>
Module::cases(const Instruction &Switch) const {
  assert(Switch.is(Op::OpSwitch) && "only a switch has cases");
  const Instruction *Type = definition(typeOf(Switch.id(1)), Op::OpTypeInt);
  std::vector<std::pair<uint64_t, Id>> Cases;
  size_t Literal = 3;
  for (uint16_t Label : idOperands(Switch).drop_front(2)) {
    uint32_t High = Label - Literal > 1 ? Switch[Literal + 1] : 0;
    Cases.emplace_back(truncateTo(Type, llvm::Make_64(High, Switch[Literal])),
                       Switch[Label]);
    Literal = Label + 1;
  }
  return Cases;
}

std::optional<uint64_t> Module::scalarConstant(Id Value) const {
  const Instruction *I = definition(Value);
  if (!I)
    return std::nullopt;
  if (definition(I->Type, Op::OpTypeBool)) {
    if (I->is(Op::OpConstantTrue))
      return 1;
    if (I->is(Op::OpConstantFalse) || I->is(Op::OpConstantNull))
      return 0;
  }
  const Instruction *Type = definition(I->Type, Op::OpTypeInt);
  if (Type && (*Type)[2] <= 64 &&
      (I->is(Op::OpConstant) || I->is(Op::OpConstantNull)))
    return truncateTo(Type, llvm::Make_64((*I)[4], (*I)[3]));
  return std::nullopt;
}

const Instruction *Module::elementOf(Id Type) const {
  const Instruction *Element = definition(Type);
  // An element must be declared before its array. Requiring that ends the walk
  // on an invalid type that contains itself.
  while (
      Element &&
      (Element->is(Op::OpTypeArray) || Element->is(Op::OpTypeRuntimeArray)) &&
      definition(Element->id(2)) < Element)
    Element = definition(Element->id(2));
  return Element;
}

bool Module::isNonSemanticSet(Id Set) const {
  const Instruction *Import = definition(Set, Op::OpExtInstImport);
  return Import && isNonSemanticSetName(Import->string(2));
}

bool importsDebugInfo(const Instruction &I) {
  return I.is(Op::OpExtInstImport) && I.string(2).contains("DebugInfo");
}

void copyGlobal(const Instruction &I, function_ref<bool(Id)> Survives,
                Words &Into) {
  if (I.is(Op::OpGroupDecorate)) {
    SmallVector<uint32_t> Operands(I.words().drop_front());
    llvm::erase_if(Operands,
                   [&](uint32_t Word) { return !Survives(Id(Word)); });
    appendInstruction(Into, I.opcode(), Operands);
  } else if ((!I.is(Op::OpName) && !isDecoration(I.opcode())) ||
             Survives(I.id(1))) {
    llvm::append_range(Into, I.words());
  }
}

bool mayPrecedeVariables(const Module &M, const Instruction &I) {
  return isVariable(I.opcode()) || isLineMarker(I.opcode()) ||
         declaresConstruct(I.opcode()) ||
         (I.IsDebugInfo && !M.isNonSemanticSet(I.id(3)));
}

bool Module::isStorageOnly(const Instruction &Type) const {
  using spv::Capability;
  // The capabilities for dot products imply those for their operands.
  auto Lacks = [&](auto... Arithmetic) {
    return !(has(Capability::Kernel) || ... || has(Arithmetic));
  };
  if (Type.is(Op::OpTypeFloat))
    return Type[2] == 16 && Type.size() == 3 &&
           Lacks(Capability::Float16, DotProductFloat16AccFloat32,
                 DotProductFloat16AccFloat16);
  return Type.is(Op::OpTypeInt) &&
         (Type[2] == 8 ? Lacks(Capability::Int8, DotProductInput4x8Bit)
                       : Type[2] == 16 && Lacks(Capability::Int16));
}

std::string Module::describe(Id Target) const {
  std::string Text = "%" + std::to_string(Target);
  if (StringRef Name = name(Target); !Name.empty())
    Text += " \"" + printable(Name.take_front(200)) + "\"";
  return Text;
}

std::string Module::show(const Instruction &I) const {
  std::string Text = "Op" + opcodeName(I.opcode()).str();
  return I.Result != 0 ? describe(I.Result) + " = " + Text : Text;
}

std::string Module::sourceLine(const Instruction &I) const {
  auto Format = [&](Id File, uint64_t Line) {
    const Instruction *Path = definition(File, Op::OpString);
    return (Path ? printable(Path->string(2)) : "") + ":" +
           std::to_string(Line);
  };
  assert(I.InBlock != NoNode && "only code in a block has a source line");
  // The last marker before I counts. For a label, which stands for its whole
  // block, the first marker in the block does.
  ArrayRef<Instruction> Body = Functions[I.InFunction].Blocks[I.InBlock].Body;
  std::string Location;
  for (const Instruction &Marker : Body) {
    if (&Marker > &I && (!Location.empty() || !I.is(Op::OpLabel)))
      break;
    if (Marker.is(Op::OpLine))
      Location = Format(Marker.id(1), Marker[2]);
    else if (Marker.is(Op::OpNoLine) || Marker.debugOp() == DebugOp::NoLine)
      Location.clear();
    else if (Marker.debugOp() == DebugOp::Line && definition(Marker.id(5)))
      Location = Format(definition(Marker.id(5))->id(5),
                        scalarConstant(Marker.id(6)).value_or(0));
  }
  return Location;
}

std::string Module::place(const Instruction &I) const {
  if (I.InFunction == NoNode)
    return "word " + std::to_string(I.Begin - Binary.data());
  const Function &F = Functions[I.InFunction];
  std::string Text = "function " + describe(F.Result);
  if (I.InBlock == NoNode)
    return Text;
  Text += ", block " + describe(F.Blocks[I.InBlock].Label);
  if (std::string Line = sourceLine(I); !Line.empty())
    Text += " (" + Line + ")";
  return Text;
}

Error Module::invalid(const Instruction &At, const Twine &Reason) const {
  return fail(Fault::InvalidInput, place(At) + ": " + Reason);
}

} // namespace structurize

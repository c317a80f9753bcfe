// Questions about a parsed module. Parse.cpp builds it.

#include "binary/Module.h"

#include "llvm/Support/MathExtras.h"

namespace structurize {

StringRef Instruction::string(size_t Index) const {
  ArrayRef<uint32_t> Rest = words().drop_front(std::min(Index, size()));
  StringRef Padded(reinterpret_cast<const char *>(Rest.data()),
                   Rest.size() * sizeof(uint32_t));
  return Padded.take_until([](char C) { return C == 0; });
}

const Function *Module::function(Id Result) const {
  const Instruction *Found = definition(Result, Op::OpFunction);
  return Found ? &Functions[Found->InFunction] : nullptr;
}

Node Module::block(const Function &Within, Id Label) const {
  const Instruction *Found = definition(Label, Op::OpLabel);
  bool Local = Found && Found->InFunction == Within.All.front().InFunction;
  return Local ? Found->InBlock : NoNode;
}

SmallVector<Id, 2> Module::targets(const Instruction &Terminator) const {
  SmallVector<Id, 2> Labels;
  for (uint16_t Word :
       idOperands(Terminator).drop_front(inputs(Terminator).size()))
    Labels.push_back(Terminator.id(Word));
  return Labels;
}

/// Words of narrow signed integers are sign-extended; ours never are.
static uint64_t truncateTo(const Instruction *IntegerType, uint64_t Bits) {
  unsigned Width = IntegerType ? std::min((*IntegerType)[2], 64U) : 64;
  return Bits & llvm::maskTrailingOnes<uint64_t>(Width);
}

std::vector<std::pair<uint64_t, Id>>
Module::cases(const Instruction &Switch) const {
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
  const Instruction *Own = definition(Type);
  while (Own && (Own->is(Op::OpTypeArray) || Own->is(Op::OpTypeRuntimeArray)) &&
         definition(Own->id(2)) < Own)
    Own = definition(Own->id(2));
  return Own;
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
         (I.IsDebugInfo &&
          !M.definition(I.id(3))->string(2).starts_with("NonSemantic."));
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

std::string Module::describe(Id Named) const {
  std::string Text = "%" + std::to_string(Named);
  if (StringRef Name = name(Named); !Name.empty())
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
  // A block as a whole is at its first line.
  ArrayRef<Instruction> Body = Functions[I.InFunction].Blocks[I.InBlock].Body;
  std::string Found;
  for (const Instruction &Marker : Body) {
    if (&Marker > &I && (!Found.empty() || !I.is(Op::OpLabel)))
      break;
    if (Marker.is(Op::OpLine))
      Found = Format(Marker.id(1), Marker[2]);
    else if (Marker.is(Op::OpNoLine) || Marker.debugOp() == DebugOp::NoLine)
      Found.clear();
    else if (Marker.debugOp() == DebugOp::Line && definition(Marker.id(5)))
      Found = Format(definition(Marker.id(5))->id(5),
                     scalarConstant(Marker.id(6)).value_or(0));
  }
  return Found;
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

Error Module::invalid(const Instruction &At, const Twine &Why) const {
  return fail(Fault::InvalidInput, place(At) + ": " + Why);
}

} // namespace structurize

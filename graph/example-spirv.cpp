// Translates a toy guest program, with registers and gotos, to a compute shader
// in SPIR-V assembly:
//
//   example-spirv [RULES [OPTIONS]] < guest.txt | spirv-as -o guest.spv -
//
// RULES and OPTIONS are numbers for the policy. A program has one instruction
// or label on each line. An operand is a number, or one of the registers r0 to
// r7. r0 starts as the lane's number, and the others as zero.
//
//   name:              marks a place to jump to.
//   add r1 r2 7        sets r1 to r2 + 7. So do sub, mul, and, xor and shr.
//   jump name          goes to the label.
//   jumpif r1 name     does so unless r1 is zero.
//   table r1 a b       goes to a if r1 is 0, to b if it is 1, and else on.
//   end r1             stores r1 for the lane. The last line implies `end r0`.

#include <spirv-structurize/graph.h>

#include <charconv>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Instruction = std::vector<std::string>;

struct GuestBlock {
  std::vector<Instruction> Code;
  /// The instruction that ends the block. If it is empty, the next block runs.
  Instruction Ending;
  std::vector<uint32_t> Successors;
};

const std::map<std::string, std::string> Opcodes{
    {"add", "OpIAdd"},       {"sub", "OpISub"},
    {"mul", "OpIMul"},       {"and", "OpBitwiseAnd"},
    {"xor", "OpBitwiseXor"}, {"shr", "OpShiftRightLogical"}};
constexpr int Registers = 8;

bool isRegister(const std::string &Word) {
  return Word.size() == 2 && Word[0] == 'r' && Word[1] >= '0' &&
         Word[1] < '0' + Registers;
}

uint32_t parseNumber(const std::string &Word) {
  uint32_t Value = 0;
  const char *End = Word.data() + Word.size();
  if (auto [At, Fault] = std::from_chars(Word.data(), End, Value);
      At != End || Fault != std::errc())
    throw std::runtime_error("not a number of 32 bits: " + Word);
  return Value;
}

/// Cuts the program into basic blocks, and finds their successors.
std::vector<GuestBlock> readProgram(std::istream &In) {
  std::vector<GuestBlock> Blocks(1);
  std::map<std::string, uint32_t> Labels;
  for (std::string Line; std::getline(In, Line);) {
    std::istringstream Words(Line);
    Instruction I{std::istream_iterator<std::string>(Words), {}};
    if (I.empty())
      continue;
    size_t Operands = I.size() - 1;
    if (Operands == 0 && I[0].back() == ':') {
      if (!Blocks.back().Code.empty())
        Blocks.emplace_back();
      if (!Labels.emplace(I[0], Blocks.size() - 1).second)
        throw std::runtime_error("a second label " + I[0]);
    } else if (Opcodes.count(I[0]) != 0 && Operands == 3 && isRegister(I[1])) {
      Blocks.back().Code.push_back(I);
    } else if (((I[0] == "jump" || I[0] == "end") && Operands == 1) ||
               (I[0] == "jumpif" && Operands == 2) ||
               (I[0] == "table" && Operands >= 2)) {
      Blocks.back().Ending = I;
      Blocks.emplace_back();
    } else {
      throw std::runtime_error("not an instruction: " + Line);
    }
  }
  Blocks.back().Ending = {"end", "r0"};

  for (uint32_t Number = 0; Number < Blocks.size(); ++Number) {
    const Instruction &I = Blocks[Number].Ending;
    std::string Name = I.empty() ? "" : I[0];
    for (size_t Word = Name == "jump" ? 1 : 2; Word < I.size(); ++Word) {
      if (Labels.count(I[Word] + ":") == 0)
        throw std::runtime_error("no label " + I[Word]);
      Blocks[Number].Successors.push_back(Labels[I[Word] + ":"]);
    }
    // A branch's false successor comes last, and so does a switch's default.
    if (Name != "jump" && Name != "end")
      Blocks[Number].Successors.push_back(Number + 1);
  }
  return Blocks;
}

constexpr const char *Preamble = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id %buffer
OpExecutionMode %main LocalSize 32 1 1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %words ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid                    %function = OpTypeFunction %void
%bool = OpTypeBool                    %uint = OpTypeInt 32 0
%uint3 = OpTypeVector %uint 3         %toLocal = OpTypePointer Function %uint
%toId = OpTypePointer Input %uint3    %id = OpVariable %toId Input
%words = OpTypeRuntimeArray %uint     %block = OpTypeStruct %words
%toBlock = OpTypePointer StorageBuffer %block
%toWord = OpTypePointer StorageBuffer %uint
%buffer = OpVariable %toBlock StorageBuffer
)";

/// Registers and flags are local variables, so that no value crosses a block.
struct Emitter {
  const std::vector<GuestBlock> &Guest;
  const spvs_graph_result &Result;
  std::ostringstream Out;
  std::map<uint32_t, std::string> Constants;
  unsigned Computed = 0;

  std::string run() {
    for (uint32_t Number = 0; Number < Result.block_count; ++Number) {
      const spvs_graph_block &Block = Result.blocks[Number];
      Out << "%b" << Number << " = OpLabel\n";
      if (Number == 0)
        emitVariables();
      if (Block.code_of != SPVS_GRAPH_NONE)
        for (const Instruction &I : Guest[Block.code_of].Code) {
          std::string Left = read(I[2]), Right = read(I[3]);
          store(I[1], compute(Opcodes.at(I[0]) + " %uint", Left, Right));
        }
      for (uint32_t I = 0; I < Block.assignment_count; ++I)
        store(variable(Block.assignments[I].flag),
              constant(Block.assignments[I].value));
      emitTerminator(Block);
    }
    std::string Module = Preamble;
    for (const auto &[Value, Id] : Constants)
      Module += Id + " = OpConstant %uint " + std::to_string(Value) + "\n";
    return Module + "%main = OpFunction %void None %function\n" + Out.str() +
           "OpFunctionEnd\n";
  }

  void emitVariables() {
    for (uint32_t R = 0; R < Registers + Result.flag_count; ++R)
      Out << "%r" << R << " = OpVariable %toLocal Function %k0\n";
    Out << "%ids = OpLoad %uint3 %id\n";
    Out << "%lane = OpCompositeExtract %uint %ids 0\n";
    store("r0", "%lane");
  }

  void emitTerminator(const spvs_graph_block &Block) {
    // What a terminator tests comes before the merge instruction.
    std::string Selector = constant(0), Condition;
    if (Block.terminator == SPVS_GRAPH_TEST)
      Selector = compute("OpLoad %uint", "%" + variable(Block.flag));
    else if (Block.branch_of != SPVS_GRAPH_NONE)
      Selector = read(Guest[Block.branch_of].Ending[1]);
    // A table's labels are the positions of its successors, so an edge's value
    // is its label there too.
    bool IsJumpIf = Block.terminator == SPVS_GRAPH_BRANCH &&
                    Guest[Block.branch_of].Ending[0] == "jumpif";
    if (Block.edge_count == 2 && Block.heads != SPVS_GRAPH_SWITCH)
      Condition = compute(IsJumpIf ? "OpINotEqual %bool" : "OpIEqual %bool",
                          Selector, constant(Block.edges[0].value));

    if (Block.heads == SPVS_GRAPH_LOOP)
      Out << "OpLoopMerge %b" << Block.merge << " %b" << Block.continue_target
          << " None\n";
    else if (Block.heads != SPVS_GRAPH_PLAIN)
      Out << "OpSelectionMerge %b" << Block.merge << " None\n";

    if (Block.heads == SPVS_GRAPH_SWITCH) {
      Out << "OpSwitch " << Selector << " %b"
          << Block.edges[Block.edge_count - 1].to;
      for (uint32_t I = 0; I < Block.case_count; ++I)
        Out << " " << Block.cases[I].value << " %b" << Block.cases[I].to;
    } else if (Block.edge_count == 2) {
      Out << "OpBranchConditional " << Condition << " %b" << Block.edges[0].to
          << " %b" << Block.edges[1].to;
    } else if (Block.edge_count == 1) {
      Out << "OpBranch %b" << Block.edges[0].to;
    } else if (Block.terminator == SPVS_GRAPH_LEAVE) {
      std::string Word = compute("OpAccessChain %toWord %buffer %k0", "%lane");
      Out << "OpStore " << Word << " " << Selector << "\nOpReturn";
    } else {
      Out << "OpUnreachable";
    }
    Out << "\n";
  }

  static std::string variable(uint32_t Flag) {
    return "r" + std::to_string(Registers + Flag);
  }

  std::string constant(uint32_t Value) {
    return Constants[Value] = "%k" + std::to_string(Value);
  }

  std::string compute(const std::string &Opcode, const std::string &First,
                      const std::string &Second = "") {
    std::string Id = "%v" + std::to_string(Computed++);
    Out << Id << " = " << Opcode << " " << First << " " << Second << "\n";
    return Id;
  }

  std::string read(const std::string &Operand) {
    return isRegister(Operand) ? compute("OpLoad %uint", "%" + Operand)
                               : constant(parseNumber(Operand));
  }

  void store(const std::string &Variable, const std::string &Value) {
    Out << "OpStore %" << Variable << " " << Value << "\n";
  }
};

} // namespace

int main(int Count, char **Arguments) try {
  std::vector<GuestBlock> Guest = readProgram(std::cin);
  std::vector<spvs_graph_input_block> Blocks;
  Blocks.reserve(Guest.size());
  for (const auto &[Code, Ending, Successors] : Guest)
    Blocks.push_back({Successors.data(), uint32_t(Successors.size())});

  spvs_graph_error Error{};
  spvs_graph_policy Policy = SPVS_GRAPH_POLICY_INIT;
  Policy.rules = Count > 1 ? parseNumber(Arguments[1]) : 0;
  Policy.options = Count > 2 ? parseNumber(Arguments[2]) : 0;
  Policy.error = &Error;
  spvs_graph_result *Result = nullptr;
  if (spvs_graph_structurize(Blocks.data(), Blocks.size(), &Policy, &Result))
    throw std::runtime_error(Error.message);
  std::cout << Emitter{Guest, *Result}.run() << std::flush;
  spvs_graph_free(Result);
  return std::cout ? 0 : 1;
} catch (const std::exception &Failure) {
  std::cerr << "error: " << Failure.what() << "\n";
  return 1;
}

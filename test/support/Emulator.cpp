// The emulator's assembly in both forms, and the same arithmetic in LLVM's text
// and in C++.

#include "support/Emulator.h"

#include "llvm/Support/FormatVariadic.h"

#include <numeric>

namespace structurize::test {

using llvm::formatv;

/// How many blocks a lane runs before it stops jumping.
static constexpr uint32_t EmulatorFuel = 60;

Emulator::Emulator(uint32_t Count, uint32_t Registers, uint32_t Seed)
    : Registers(Registers) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) -> uint32_t { return Random() % Below; };
  while (Blocks.size() < Count)
    Blocks.push_back({Pick(Registers), Pick(Registers), Pick(Registers),
                      Pick(Registers), Pick(Registers), 1 + Pick(Count)});
}

/// Writes the SPIR-V assembly. One extra register counts the blocks that a lane
/// has run.
class Emulator::AssemblyWriter {
public:
  AssemblyWriter(const Emulator &Guest, Storage Form)
      : Guest(Guest), Form(Form), Values(Guest.Registers + 1),
        Parents(Guest.Blocks.size() + 1) {
    for (auto [Index, Step] : llvm::enumerate(Guest.Blocks)) {
      Parents[Index + 1].push_back(Index);
      if (Step.JumpsTo != Index + 1)
        Parents[Step.JumpsTo].push_back(Index);
    }
  }

  std::string run() {
    std::vector<std::string> Bodies;
    for (uint32_t Index : llvm::seq<uint32_t>(Parents.size())) {
      writeBody(Index);
      Bodies.push_back(std::exchange(Text, {}));
      AtEnd.push_back(Values);
    }
    std::string Globals = "%toLocal = OpTypePointer Function %u\n", Locals;
    for (uint32_t Number : {0U, 1U, 2U, 3U, EmulatorFuel})
      Globals += formatv("%k{0} = OpConstant %u {0}\n", Number);
    if (Form == Storage::InVariables)
      for (uint32_t Register : llvm::seq<uint32_t>(Values.size()))
        Locals += formatv("%r{0} = OpVariable %toLocal Function\n", Register);
    Text = startOfShader(Globals, Locals);
    for (auto [Index, Body] : llvm::enumerate(Bodies)) {
      Text += formatv("%{0} = OpLabel\n", Program::FirstLabel + Index);
      if (hasPhis(Index))
        writePhis(Index);
      Text += Body;
    }
    return Text + "OpFunctionEnd\n";
  }

private:
  bool hasPhis(uint32_t Index) const {
    return Form == Storage::InPhis && Parents[Index].size() > 1;
  }

  std::string compute(const Twine &Instruction) {
    std::string Result = formatv("%v{0}", Computed++);
    Text += (Result + " = " + Instruction + "\n").str();
    return Result;
  }

  std::string read(uint32_t Register) {
    return Form == Storage::InPhis ? Values[Register]
                                   : compute("OpLoad %u %r" + Twine(Register));
  }

  void write(uint32_t Register, const std::string &Value) {
    if (Form == Storage::InVariables)
      Text += formatv("OpStore %r{0} {1}\n", Register, Value);
    Values[Register] = Value;
  }

  std::string mix(const std::string &Left, const std::string &Right) {
    return compute("OpIAdd %u " + compute("OpIMul %u %k3 " + Left) + " " +
                   Right);
  }

  void writePhis(uint32_t Index) {
    for (uint32_t Register : llvm::seq<uint32_t>(Values.size())) {
      Text += formatv("%p{0}_{1} = OpPhi %u", Index, Register);
      for (uint32_t From : Parents[Index])
        Text += formatv(" {0} %{1}", AtEnd[From][Register],
                        Program::FirstLabel + From);
      Text += "\n";
    }
  }

  void writeBody(uint32_t Index) {
    uint32_t Counter = Guest.Registers;
    if (hasPhis(Index))
      for (auto [Register, Value] : llvm::enumerate(Values))
        Value = formatv("%p{0}_{1}", Index, Register);
    if (Index == 0) {
      std::string Value = "%lane";
      for (uint32_t Register : llvm::seq(Guest.Registers))
        write(Register, Value = compute("OpIAdd %u %k1 " + Twine(Value)));
      write(Counter, "%k0");
    }
    if (Index == Guest.Blocks.size())
      return writeExit();
    const GuestBlock &Step = Guest.Blocks[Index];
    std::string Left = read(Step.Left), Sum = mix(Left, read(Step.Right));
    write(Step.Sum, Sum);
    write(Step.Copy, read(Step.Source));
    std::string BlocksRun = compute("OpIAdd %u %k1 " + read(Counter));
    write(Counter, BlocksRun);
    std::string IsOutOfFuel = compute("OpUGreaterThan %bool " + BlocksRun +
                                      " %k" + Twine(EmulatorFuel));
    std::string Remainder = compute("OpUMod %u " + Sum + " %k3");
    std::string FallsThrough =
        compute("OpLogicalOr %bool " + IsOutOfFuel + " " +
                compute("OpINotEqual %bool %k0 " + Remainder));
    Text += formatv("OpBranchConditional {0} %{1} %{2}\n", FallsThrough,
                    Program::FirstLabel + Index + 1,
                    Program::FirstLabel + Step.JumpsTo);
  }

  void writeExit() {
    std::string Hash = "%k0";
    for (uint32_t Register : llvm::seq(Guest.Registers))
      Hash = mix(Hash, read(Register));
    std::string Pointer = compute("OpAccessChain %toWord %buffer %k0 %even");
    Text += formatv("OpStore {0} {1}\nOpReturn\n", Pointer, Hash);
  }

  const Emulator &Guest;
  Storage Form;
  std::string Text;
  unsigned Computed = 0;
  /// The id of each register's value: at this point, and at the end of each
  /// block.
  std::vector<std::string> Values;
  std::vector<std::vector<std::string>> AtEnd;
  std::vector<std::vector<uint32_t>> Parents;
};

Words Emulator::binary(Storage Form) const {
  return llvm::cantFail(
      assemble(AssemblyWriter(*this, Form).run(), SPV_ENV_UNIVERSAL_1_5));
}

std::string Emulator::asAmdgpuKernel() const {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  unsigned Computed = 0;
  auto Compute = [&](const Twine &Instruction) {
    std::string Result = formatv("%v{0}", Computed++);
    Out << Result << " = " << Instruction << "\n";
    return Result;
  };
  auto Read = [&](uint32_t Register) {
    return Compute("load i32, ptr addrspace(5) %r" + Twine(Register));
  };
  auto Write = [&](uint32_t Register, const std::string &Value) {
    Out << formatv("store i32 {0}, ptr addrspace(5) %r{1}\n", Value, Register);
    return Value;
  };
  auto Mix = [&](const std::string &Left, const std::string &Right) {
    return Compute("add i32 " + Compute("mul i32 3, " + Left) + ", " + Right);
  };

  uint32_t Counter = Registers;
  Out << "define amdgpu_kernel void @main(ptr addrspace(1) %buffer) {\n"
         "%lane = call i32 @llvm.amdgcn.workitem.id.x()\n";
  for (uint32_t Register : llvm::seq(Counter + 1))
    Out << formatv("%r{0} = alloca i32, addrspace(5)\n", Register);
  for (uint32_t Register : llvm::seq(Registers))
    Write(Register, Compute("add i32 %lane, " + Twine(Register + 1)));
  Write(Counter, "0");
  Out << "br label %b0\n";
  for (auto [Index, Step] : llvm::enumerate(Blocks)) {
    Out << formatv("b{0}:\n", Index);
    std::string Left = Read(Step.Left);
    std::string Sum = Write(Step.Sum, Mix(Left, Read(Step.Right)));
    Write(Step.Copy, Read(Step.Source));
    std::string BlocksRun =
        Write(Counter, Compute("add i32 1, " + Read(Counter)));
    std::string IsOutOfFuel =
        Compute("icmp ugt i32 " + BlocksRun + ", " + Twine(EmulatorFuel));
    std::string Remainder = Compute("urem i32 " + Sum + ", 3");
    std::string FallsThrough = Compute("or i1 " + IsOutOfFuel + ", " +
                                       Compute("icmp ne i32 0, " + Remainder));
    Out << formatv("br i1 {0}, label %b{1}, label %b{2}\n", FallsThrough,
                   Index + 1, Step.JumpsTo);
  }
  Out << formatv("b{0}:\n", Blocks.size());
  std::string Hash = "0";
  for (uint32_t Register : llvm::seq(Registers))
    Hash = Mix(Hash, Read(Register));
  Out << "%place = getelementptr i64, ptr addrspace(1) %buffer, i32 %lane\n"
      << "store i32 " << Hash << ", ptr addrspace(1) %place\nret void\n}\n";
  return Text;
}

std::vector<uint32_t> Emulator::predict() const {
  std::vector<uint32_t> Buffer, Values(Registers);
  for (uint32_t Lane : llvm::seq(Program::Lanes)) {
    std::iota(Values.begin(), Values.end(), Lane + 1);
    for (uint32_t Index = 0, BlocksRun = 1; Index < Blocks.size();
         ++BlocksRun) {
      const GuestBlock &Step = Blocks[Index];
      uint32_t Sum = 3 * Values[Step.Left] + Values[Step.Right];
      Values[Step.Sum] = Sum;
      Values[Step.Copy] = Values[Step.Source];
      Index =
          BlocksRun > EmulatorFuel || Sum % 3 != 0 ? Index + 1 : Step.JumpsTo;
    }
    uint32_t Hash = 0;
    for (uint32_t Value : Values)
      Hash = 3 * Hash + Value;
    Buffer.insert(Buffer.end(), {Hash, 0});
  }
  return Buffer;
}

} // namespace structurize::test

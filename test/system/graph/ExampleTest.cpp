// graph/example-spirv.cpp translates random guest programs. Each result is
// validated, and has to compute what an interpreter of the guest does.

#include "oracle/Oracle.h"
#include "support/Effort.h"
#include "support/Fixture.h"
#include "support/GraphClient.h"
#include "support/SoundDriver.h"
#include "system/consumers/Consumers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using llvm::formatv;

/// r1 is a hash of the lane's path. Once r7 has counted 32 blocks, r6 stays 0
/// and r5 large, so that no conditional jump is taken and the program ends.
static std::string randomGuest(uint32_t Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) -> uint32_t { return Random() % Below; };
  uint32_t Size = 2 + Pick(20);
  std::string Text = "add r1 r0 1\n";
  for (uint32_t Block : llvm::seq(Size)) {
    auto Later = [&] { return std::min(Size, Block + 1 + Pick(4)); };
    auto Any = [&] { return Pick(6) < Seed % 4 ? Pick(Block + 1) : Later(); };
    Text += formatv("L{0}:\nmul r1 r1 69069\nxor r1 r1 {1}\nshr r2 r1 17\n"
                    "add r7 r7 1\nsub r6 r7 32\nshr r6 r6 31\n",
                    Block, Pick(1000));
    uint32_t Ending = Pick(16);
    if (Ending == 0 && Block != 0) {
      Text += "end r1\n";
    } else if (Ending < 3) {
      Text += formatv("jump L{0}\n", Later());
    } else if (Ending < 12) {
      Text += formatv("and r2 r2 r6\njumpif r2 L{0}\n", Any());
    } else if (Ending < 15) {
      Text += "and r2 r2 3\nsub r5 r6 1\nand r5 r5 8\nadd r2 r2 r5\ntable r2";
      for (uint32_t Left = 1 + Pick(4); Left != 0; --Left)
        Text += formatv(" L{0}", Any());
      Text += "\n";
    }
  }
  return Text + formatv("L{0}:\nadd r0 r1 r7\n", Size).str();
}

/// Runs the program line by line, and returns what the lane stores.
static uint32_t interpretGuest(StringRef Text, uint32_t Lane) {
  std::vector<SmallVector<StringRef>> Lines;
  llvm::StringMap<size_t> Labels;
  for (StringRef Line : llvm::split(Text, '\n'))
    if (Line.consume_back(":"))
      Labels[Line] = Lines.size();
    else if (!Line.empty())
      Line.split(Lines.emplace_back(), ' ', -1, /*KeepEmpty=*/false);
  uint32_t Registers[8] = {Lane};
  auto Read = [&](StringRef Word) -> uint32_t {
    return Word[0] == 'r' ? Registers[Word[1] - '0'] : std::stoul(Word.str());
  };
  for (size_t Next = 0; Next < Lines.size();) {
    ArrayRef<StringRef> I = Lines[Next++];
    if (I[0] == "end")
      return Read(I[1]);
    if (I[0] == "jump") {
      Next = Labels.at(I[1]);
    } else if (I[0] == "jumpif") {
      Next = Read(I[1]) != 0 ? Labels.at(I[2]) : Next;
    } else if (I[0] == "table") {
      Next = Read(I[1]) < I.size() - 2 ? Labels.at(I[2 + Read(I[1])]) : Next;
    } else {
      uint32_t A = Read(I[2]), B = Read(I[3]);
      Registers[I[1][1] - '0'] = llvm::StringSwitch<uint32_t>(I[0])
                                     .Case("add", A + B)
                                     .Case("sub", A - B)
                                     .Case("mul", A * B)
                                     .Case("and", A & B)
                                     .Case("xor", A ^ B)
                                     .Case("shr", A >> B % 32);
    }
  }
  return Registers[0];
}

static std::vector<uint32_t> predictGuest(StringRef Text, size_t Lanes) {
  std::vector<uint32_t> Buffer;
  for (uint32_t Lane : llvm::seq<uint32_t>(Lanes))
    Buffer.push_back(interpretGuest(Text, Lane));
  return Buffer;
}

static Words translateByExample(StringRef Guest, uint32_t Rules = 0,
                                uint32_t Options = 0) {
  std::string Assembly =
      runOnFile({"sh", "-c", R"("$0" "$1" "$2" <"$3")",
                 std::string(STRUCTURIZE_BIN) + "/graph-example-spirv",
                 std::to_string(Rules),
                 std::to_string(Options | SPVS_GRAPH_VERIFY), "IN"},
                Guest);
  Words Binary = llvm::cantFail(assemble(Assembly, SPV_ENV_UNIVERSAL_1_5));
  if (auto Fault = validate(Binary, {.target_env = "vulkan1.2"}))
    throw std::runtime_error(Fault->Text + "\n" + Guest.str());
  return Binary;
}

TEST(GraphExample, ComputesWhatTheGuestDoesUnderEachPolicy) {
  constexpr size_t Lanes = 16;
  for (uint32_t Seed : llvm::seq(sampleSize(48))) {
    std::string Guest = randomGuest(Seed);
    std::vector<uint32_t> Expected = predictGuest(Guest, Lanes);
    for (uint32_t Rules : samplePolicies()) {
      Words Shader = translateByExample(
          Guest, Rules, Seed % 5 == 4 ? SPVS_GRAPH_BUILD_TREE : 0);
      ASSERT_EQ(simulate(parsed(Shader), LooseJoins::Meet).buffer(Lanes),
                Expected)
          << "seed " << Seed << ", rules " << Rules;
    }
  }
}

TEST(SlowGraphExample, RunsOnTheDriverUnderEachPolicyAndThroughTranslators) {
  if (!driverIsSound() || !hasNaga())
    GTEST_SKIP() << "needs the pinned lavapipe and wgpu-native";
  for (uint32_t Seed : llvm::seq(sampleSize(12))) {
    SCOPED_TRACE(Seed);
    std::string Guest = randomGuest(100 + Seed);
    std::vector<uint32_t> Expected = predictGuest(Guest, Program::Lanes);
    Expected.resize(BufferWords);
    EXPECT_EQ(executeThroughNaga(translateByExample(Guest)), Expected);
    EXPECT_EQ(executeThroughSpirvCross(translateByExample(Guest)), Expected);
    // Without the workaround, this driver is known to lose a continue.
    for (uint32_t Rules : samplePolicies())
      if ((Rules & SPVS_GRAPH_NO_MESA_WORKAROUND) == 0) {
        EXPECT_EQ(execute(translateByExample(Guest, Rules)), Expected) << Rules;
      }
  }
}

TEST(GraphExample, TranslatesItsSample) {
  Path Folder = Path(STRUCTURIZE_SHADERS).parent_path() / "graph";
  // The example is documentation, and has to stay short enough to read.
  EXPECT_LT(StringRef(readText(Folder / "example-spirv.cpp")).count('\n'),
            250U);
  Simulation Run =
      simulate(parsed(translateByExample(readText(Folder / "guest.txt"))),
               LooseJoins::Meet, /*Lanes=*/32);
  EXPECT_EQ(Run.buffer(32)[26], 111U) << "27 takes that many steps to reach 1";
}

TEST(GraphExample, NamesWhatIsWrongWithAProgram) {
  for (auto [Guest, Message] :
       {std::pair("jump nowhere\n", "no label nowhere"),
        std::pair("a:\na:\n", "a second label a"),
        std::pair("add r8 r0 1\n", "not an instruction: add r8"),
        std::pair("end 4294967296\n", "not a number of 32 bits")})
    EXPECT_THAT([Text = Guest] { translateByExample(Text); },
                testing::ThrowsMessage<std::runtime_error>(
                    testing::HasSubstr(Message)));
}

} // namespace structurize::test

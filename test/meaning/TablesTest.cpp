// Everything in SPIRV-Headers has a class in the tables. When this fails after
// an update, read the new extension's text and add its names in meaning/.

#include "meaning/Grammar.h"
#include "meaning/LoopControls.h"
#include "meaning/Operations.h"
#include "meaning/Types.h"
#include "support/Fixture.h"

#include "llvm/Support/JSON.h"

namespace structurize::test {

using Entries = std::vector<const llvm::json::Object *>;

static Entries entriesOf(const llvm::json::Object &Holder, StringRef Key) {
  Entries Found;
  for (const llvm::json::Value &Entry : *Holder.getArray(Key))
    Found.push_back(Entry.getAsObject());
  return Found;
}

static const llvm::json::Object &grammar() {
  static const llvm::json::Value Parsed =
      llvm::cantFail(llvm::json::parse(readText(STRUCTURIZE_GRAMMAR)));
  return *Parsed.getAsObject();
}

static Entries enumerantsOf(StringRef Kind) {
  for (const llvm::json::Object *Own : entriesOf(grammar(), "operand_kinds"))
    if (Own->getString("kind") == Kind)
      return entriesOf(*Own, "enumerants");
  throw std::runtime_error("the grammar lacks " + Kind.str());
}

TEST(Tables, ClassEveryInstructionAndType) {
  for (const llvm::json::Object *Own : entriesOf(grammar(), "instructions")) {
    auto Opcode = static_cast<Op>(*Own->getInteger("opcode"));
    StringRef Name = *Own->getString("opname");
    EXPECT_NE(cooperationOf(Opcode), Cooperation::Unclassed) << Name.str();
    EXPECT_EQ(isClassedType(Opcode), Name.starts_with("OpType")) << Name.str();
  }
}

TEST(Tables, ClassEveryDecoration) {
  for (const llvm::json::Object *Own : enumerantsOf("Decoration"))
    EXPECT_FALSE(
        traitsOf(static_cast<spv::Decoration>(*Own->getInteger("value")))
            .has(Traits::Unclassed))
        << Own->getString("enumerant")->str();
}

TEST(Tables, ClassEveryLoopControl) {
  for (const llvm::json::Object *Own : enumerantsOf("LoopControl")) {
    uint32_t Bit = std::stoul(Own->getString("value")->str(), nullptr, 16);
    EXPECT_TRUE(Bit == 0 || isClassedLoopControl(Bit))
        << Own->getString("enumerant")->str();
  }
}

// A grammar does not say what name its set is imported by.
TEST(Tables, ClassEveryExtendedSet) {
  const std::map<std::string, StringRef> Imports{
      {"arm.motion-engine.100", "Arm.MotionEngine.100"},
      {"debuginfo", "DebugInfo"},
      {"glsl.std.450", "GLSL.std.450"},
      {"opencl.debuginfo.100", "OpenCL.DebugInfo.100"},
      {"opencl.std.100", "OpenCL.std"},
      {"spv-amd-gcn-shader", "SPV_AMD_gcn_shader"},
      {"spv-amd-shader-ballot", "SPV_AMD_shader_ballot"},
      {"spv-amd-shader-explicit-vertex-parameter",
       "SPV_AMD_shader_explicit_vertex_parameter"},
      {"spv-amd-shader-trinary-minmax", "SPV_AMD_shader_trinary_minmax"},
      {"tosa.001000.1", "TOSA.001000.1"}};
  for (const Path &File : std::filesystem::directory_iterator(
           Path(STRUCTURIZE_GRAMMAR).parent_path())) {
    std::string Stem = File.stem().stem();
    if (!Stem.starts_with("extinst.") ||
        Stem.starts_with("extinst.nonsemantic."))
      continue;
    auto Found = Imports.find(Stem.substr(Stem.find('.') + 1));
    EXPECT_TRUE(Found != Imports.end() &&
                cooperationOf(Found->second) != Cooperation::Unclassed)
        << File;
  }
}

TEST(Tables, GiveWhatIsUnknownTheCarefulAnswer) {
  constexpr uint16_t Unassigned = 60000;
  EXPECT_EQ(cooperationOf(static_cast<Op>(Unassigned)), Cooperation::Unclassed);
  EXPECT_EQ(cooperationOf("Vendor.future.1"), Cooperation::Unclassed);
  EXPECT_FALSE(maySpeculate(static_cast<Op>(Unassigned)));
  Traits Unknown = traitsOf(static_cast<spv::Decoration>(Unassigned));
  EXPECT_FALSE(Unknown.mayFold() || Unknown.maySpeculate() ||
               Unknown.mayPromote() || Unknown.isExact());
  EXPECT_EQ(withoutAssertions({0x80000001, 7}), Control{1});
}

TEST(Tables, KnowWhatIsConvergent) {
  auto ClassOf = [](StringRef Name) {
    return cooperationOf(opcodeNamed(Name));
  };
  for (StringRef Name :
       {"GroupNonUniformIAdd", "SubgroupBallotKHR", "SubgroupShuffleINTEL"})
    EXPECT_EQ(ClassOf(Name), Cooperation::Exchange) << Name.str();
  for (StringRef Name : {"ControlBarrier", "Fwidth", "ImageSampleImplicitLod",
                         "SetMeshOutputsEXT", "CooperativeMatrixMulAddNV",
                         "EndInvocationInterlockEXT"})
    EXPECT_EQ(ClassOf(Name), Cooperation::NeedsOthers) << Name.str();
  EXPECT_EQ(ClassOf("FunctionPointerCallINTEL"), Cooperation::SeesOthers);
  for (StringRef Name : {"MemoryBarrier", "ImageSampleExplicitLod",
                         "AtomicIAdd", "CooperativeMatrixLengthNV"})
    EXPECT_EQ(ClassOf(Name), Cooperation::Alone) << Name.str();
}

} // namespace structurize::test

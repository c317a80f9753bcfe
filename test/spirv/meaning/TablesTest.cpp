// The tables must classify everything in SPIRV-Headers. When this fails after
// an update of the headers, read the new extension's text and add its names to
// the tables in source/spirv/meaning.

#include "spirv/meaning/Grammar.h"
#include "spirv/meaning/LoopControls.h"
#include "spirv/meaning/Operations.h"
#include "spirv/meaning/Types.h"
#include "support/Fixture.h"

#include "llvm/Support/JSON.h"

namespace structurize::test {

using Entries = std::vector<const llvm::json::Object *>;

static Entries entriesOf(const llvm::json::Object &Parent, StringRef Key) {
  Entries Result;
  for (const llvm::json::Value &Entry : *Parent.getArray(Key))
    Result.push_back(Entry.getAsObject());
  return Result;
}

static const llvm::json::Object &grammar() {
  static const llvm::json::Value Parsed =
      llvm::cantFail(llvm::json::parse(readText(STRUCTURIZE_GRAMMAR)));
  return *Parsed.getAsObject();
}

static Entries enumerantsOf(StringRef Kind) {
  for (const llvm::json::Object *OperandKind :
       entriesOf(grammar(), "operand_kinds"))
    if (OperandKind->getString("kind") == Kind)
      return entriesOf(*OperandKind, "enumerants");
  throw std::runtime_error("the grammar lacks " + Kind.str());
}

TEST(Tables, ClassifyEveryInstructionAndType) {
  for (const llvm::json::Object *Entry : entriesOf(grammar(), "instructions")) {
    auto Opcode = static_cast<Op>(*Entry->getInteger("opcode"));
    StringRef Name = *Entry->getString("opname");
    EXPECT_NE(cooperationOf(Opcode), Cooperation::Unclassified) << Name.str();
    EXPECT_EQ(isClassifiedType(Opcode), Name.starts_with("OpType"))
        << Name.str();
  }
}

TEST(Tables, ClassifyEveryDecoration) {
  for (const llvm::json::Object *Enumerant : enumerantsOf("Decoration"))
    EXPECT_FALSE(
        traitsOf(static_cast<spv::Decoration>(*Enumerant->getInteger("value")))
            .has(Traits::Unclassified))
        << Enumerant->getString("enumerant")->str();
}

TEST(Tables, ClassifyEveryLoopControl) {
  for (const llvm::json::Object *Enumerant : enumerantsOf("LoopControl")) {
    uint32_t Bit =
        std::stoul(Enumerant->getString("value")->str(), nullptr, 16);
    EXPECT_TRUE(Bit == 0 || isClassifiedLoopControl(Bit))
        << Enumerant->getString("enumerant")->str();
  }
}

// The grammar of an extended set does not give the name by which a module
// imports it, so the names are listed here.
TEST(Tables, ClassifyEveryExtendedSet) {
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
    auto It = Imports.find(Stem.substr(Stem.find('.') + 1));
    EXPECT_TRUE(It != Imports.end() &&
                cooperationOf(It->second) != Cooperation::Unclassified)
        << File;
  }
}

TEST(Tables, GiveWhatIsUnknownTheCarefulAnswer) {
  constexpr uint16_t Unassigned = 60000;
  EXPECT_EQ(cooperationOf(static_cast<Op>(Unassigned)),
            Cooperation::Unclassified);
  EXPECT_EQ(cooperationOf("Vendor.future.1"), Cooperation::Unclassified);
  EXPECT_FALSE(maySpeculate(static_cast<Op>(Unassigned)));
  Traits Unknown = traitsOf(static_cast<spv::Decoration>(Unassigned));
  EXPECT_FALSE(Unknown.mayFold() || Unknown.maySpeculate() ||
               Unknown.mayPromote() || Unknown.isExact());
  EXPECT_EQ(withoutAssertions({0x80000001, 7}), ControlOperands{1});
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

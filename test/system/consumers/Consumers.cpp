// Starts each consumer as a program, and reads what it leaves.

#include "system/consumers/Consumers.h"

#include "support/Device.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <regex>
#include <sstream>

namespace structurize::test {

static constexpr const char *NagaRun = STRUCTURIZE_BIN "/naga-run";
static constexpr const char *RadvStats = STRUCTURIZE_BIN "/radv-stats";

bool hasNaga() { return std::filesystem::exists(NagaRun); }
bool hasRadv() { return std::filesystem::exists(RadvStats); }

std::vector<uint32_t> executeThroughNaga(ArrayRef<uint32_t> Shader) {
  return toWords(runOnFile({NagaRun, "IN", "OUT"}, toBytes(Shader)));
}

std::vector<uint32_t> executeThroughSpirvCross(ArrayRef<uint32_t> Shader) {
  auto PrintAs = [&](const char *Language, const char *Option,
                     const char *Version) {
    runOnFile(
        {"spirv-cross", "IN", "--output", "OUT", Language, Option, Version},
        toBytes(Shader));
  };
  std::string Glsl = printGlsl(Shader);
  PrintAs("--msl", "--msl-version", "20200");
  if (!StringRef(Glsl).contains("gl_SubgroupID"))
    PrintAs("--hlsl", "--shader-model", "60");
  return execute(compileGlsl(Glsl));
}

GpuCost costOnRadv(ArrayRef<uint32_t> Shader) {
  GpuCost Cost;
  std::istringstream(runOnFile({RadvStats, "IN", "OUT"}, toBytes(Shader))) >>
      Cost.Registers >> Cost.Instructions;
  return Cost;
}

GpuCost costByLlc(StringRef Ir) {
  std::string Listing = runOnFile(
      {"llc-22", "-O2", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1030",
       "-mattr=+wavefrontsize64", "IN", "-o", "OUT"},
      runOnFile({"opt-22", "-passes=mem2reg", "-S", "IN", "-o", "OUT"}, Ir,
                "in.ll"),
      "in.ll");
  GpuCost Cost;
  for (StringRef Line : llvm::split(Listing, '\n'))
    if (Line.consume_front("; NumVgprs: "))
      Cost.Registers = std::stod(Line.str());
    else if (Line.consume_front("\t") && !Line.empty() &&
             llvm::isLower(Line.front()))
      ++Cost.Instructions;
  return Cost;
}

Words compileWithoutHints(const Path &File) {
  return compileGlsl(
      std::regex_replace(readText(File), std::regex(R"(\[\[\w+\]\])"), ""));
}

GpuCost meanOf(ArrayRef<GpuCost> Costs) {
  GpuCost Logarithms;
  for (const GpuCost &Cost : Costs) {
    Logarithms.Registers += std::log(Cost.Registers);
    Logarithms.Instructions += std::log(Cost.Instructions);
  }
  auto Count = static_cast<double>(Costs.size());
  return {std::exp(Logarithms.Registers / Count),
          std::exp(Logarithms.Instructions / Count)};
}

} // namespace structurize::test

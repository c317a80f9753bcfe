// Runs other compilers, and reads and writes their files.

#include "support/Compilers.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <fstream>
#include <sstream>

namespace structurize::test {

Scratch::Scratch() {
  llvm::SmallString<64> UniquePath;
  if (std::error_code Code =
          llvm::sys::fs::createUniqueDirectory("structurize", UniquePath))
    throw std::system_error(Code);
  Folder = UniquePath.str().str();
}

Scratch::~Scratch() {
  std::error_code Ignored;
  std::filesystem::remove_all(Folder, Ignored);
}

std::string readText(const Path &File) {
  std::stringstream Text;
  Text << std::ifstream(File, std::ios::binary).rdbuf();
  return Text.str();
}

void writeText(const Path &File, StringRef Text) {
  std::ofstream(File, std::ios::binary) << std::string_view(Text);
}

Words toWords(StringRef Bytes) {
  Words Binary(Bytes.size() / sizeof(uint32_t));
  llvm::copy(Bytes.take_front(Binary.size() * sizeof(uint32_t)),
             reinterpret_cast<char *>(Binary.data()));
  return Binary;
}

StringRef toBytes(ArrayRef<uint32_t> Binary) {
  return {reinterpret_cast<const char *>(Binary.data()),
          Binary.size() * sizeof(uint32_t)};
}

std::string runOnFile(std::vector<std::string> Command, StringRef Input,
                      StringRef InputName) {
  Scratch Temp;
  std::string In = Temp.Folder / InputName.str();
  std::string Out = Temp.Folder / "out";
  std::string Log = Temp.Folder / "log";
  writeText(In, Input);
  std::ranges::replace(Command, std::string("IN"), In);
  std::ranges::replace(Command, std::string("OUT"), Out);
  llvm::ErrorOr<std::string> Program = llvm::sys::findProgramByName(Command[0]);
  if (!Program)
    throw std::runtime_error(Command[0] + " is not on PATH");
  SmallVector<StringRef> Arguments(Command.begin(), Command.end());
  if (llvm::sys::ExecuteAndWait(*Program, Arguments, std::nullopt,
                                {std::nullopt, Log, Log},
                                /*SecondsToWait=*/60) != 0)
    throw std::runtime_error(Command[0] + " failed: " + readText(Log));
  return readText(std::filesystem::exists(Out) ? Out : Log);
}

Words compileGlsl(StringRef Source, StringRef Name, bool WithDebugInfo) {
  return toWords(
      runOnFile({"glslangValidator", "--target-env", "vulkan1.2",
                 WithDebugInfo ? "-gVS" : "--quiet", "IN", "-o", "OUT"},
                Source, Name));
}

std::string hlslToIr(StringRef Source, StringRef Level) {
  return runOnFile({"clang-22", "-cc1", "-triple",
                    "spirv1.6-unknown-vulkan1.3-compute", "-x", "hlsl",
                    "-hlsl-entry", "main", "-Duint=unsigned", "-fwrapv",
                    Level.str(), "-mllvm",
                    "-opt-disable=loop-deletion,indvars,simple-loop-unswitch",
                    "-disable-llvm-verifier", "-emit-llvm", "IN", "-o", "OUT"},
                   Source, "in.hlsl");
}

static std::string runLlc(std::vector<std::string> Flags, StringRef Input,
                          StringRef Name) {
  Flags.insert(Flags.begin(),
               {"llc-22", "-O3", "-disable-symbolication", "IN", "-o", "OUT"});
  return runOnFile(Flags, Input, Name);
}

Words compileIr(StringRef Ir) {
  return toWords(runLlc({"-disable-verify", "-filetype=obj"}, Ir, "in.ll"));
}

Words compileIrBare(StringRef Ir) {
  return toWords(
      runLlc({"-start-after=spirv-structurizer", "-filetype=obj"},
             runLlc({"-stop-before=split-region-exit-blocks"}, Ir, "in.ll"),
             "in.mir"));
}

std::string openClToIr(StringRef Source) {
  return runOnFile({"clang-22", "--target=spirv64", "-cl-std=CL2.0", "-O2",
                    "-c", "-emit-llvm", "IN", "-o", "OUT"},
                   Source, "in.cl");
}

Words compileOpenCl(StringRef Source, StringRef Level) {
  return toWords(runOnFile({"clang-22", "--target=spirv64", "-cl-std=CL2.0",
                            "-c", Level.str(), "IN", "-o", "OUT"},
                           Source, "in.cl"));
}

std::string printGlsl(ArrayRef<uint32_t> Binary) {
  return runOnFile({"spirv-cross", "-V", "IN", "--output", "OUT"},
                   toBytes(Binary));
}

Words optimize(ArrayRef<uint32_t> Binary) {
  return toWords(
      runOnFile({"spirv-opt", "-O", "--skip-block-layout", "IN", "-o", "OUT"},
                toBytes(Binary)));
}

std::vector<Path> shadersIn(StringRef Folder, StringRef Extension) {
  std::vector<Path> Files;
  for (const Path &File : std::filesystem::directory_iterator(
           Path(STRUCTURIZE_SHADERS) / Folder.str()))
    if (Extension.empty() || File.extension() == Extension.str())
      Files.push_back(File);
  llvm::sort(Files);
  return Files;
}

bool hasCurrentTools() {
  // Some builds have no version number, so ask for something recent.
  return !llvm::errorToBool(parseEnvironment("vulkan1.4").takeError());
}

} // namespace structurize::test

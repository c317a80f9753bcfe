// Runs other compilers and tools, which are found on PATH. A function throws
// std::runtime_error if its program is missing or fails.

#ifndef STRUCTURIZE_TEST_COMPILERS_H
#define STRUCTURIZE_TEST_COMPILERS_H

#include "spirv/binary/Tools.h"

#include <filesystem>

namespace structurize::test {

using Path = std::filesystem::path;

/// A temporary folder, which is removed when this object is destroyed.
struct Scratch {
  Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  Path Folder;
};

std::string readText(const Path &File);
void writeText(const Path &File, StringRef Text);
Words toWords(StringRef Bytes);
StringRef toBytes(ArrayRef<uint32_t> Binary);

/// Runs a command in which the arguments "IN" and "OUT" stand for temporary
/// files. IN holds Input and is named InputName. Returns the content of OUT, or
/// what the command printed if it wrote none.
std::string runOnFile(std::vector<std::string> Command, StringRef Input,
                      StringRef InputName = "in.spv");

/// Compiles with glslang, which takes the stage from the extension of Name.
Words compileGlsl(StringRef Source, StringRef Name = "in.comp",
                  bool WithDebugInfo = false);
/// Compiles with clang, to the text of LLVM IR.
std::string hlslToIr(StringRef Source, StringRef Level = "-O3");
/// Compiles with llc, including its structurizer.
Words compileIr(StringRef Ir);
/// Compiles with llc but skips its structurizer, so the result has no merges.
Words compileIrBare(StringRef Ir);
/// Compiles with clang, to LLVM bitcode.
std::string openClToIr(StringRef Source);
Words compileOpenCl(StringRef Source, StringRef Level);

/// Runs spirv-opt -O.
Words optimize(ArrayRef<uint32_t> Binary);
/// Translates with SPIRV-Cross.
std::string printGlsl(ArrayRef<uint32_t> Binary);

/// The sorted files of a folder in shaders/, or only those with an extension.
std::vector<Path> shadersIn(StringRef Folder, StringRef Extension = "");

/// Whether the linked SPIRV-Tools is recent enough to know Vulkan 1.4.
bool hasCurrentTools();

} // namespace structurize::test

#endif

// Other programs, found on PATH. Failures are thrown.

#ifndef STRUCTURIZE_TEST_COMPILERS_H
#define STRUCTURIZE_TEST_COMPILERS_H

#include "binary/Tools.h"

#include <filesystem>

namespace structurize::test {

using Path = std::filesystem::path;

/// A folder that goes with this object.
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

/// Runs a command in which IN and OUT stand for files, and returns OUT's
/// content.
std::string filter(std::vector<std::string> Command, StringRef Input,
                   StringRef InputName = "in.spv");

/// The stage comes from the extension of Name.
Words compileGlsl(StringRef Source, StringRef Name = "in.comp",
                  bool WithDebugInfo = false);
/// Through clang to LLVM's text, and from that through llc, with its own
/// structurizer or without.
std::string hlslToIr(StringRef Source, StringRef Level = "-O3");
Words compileIr(StringRef Ir);
Words compileIrBare(StringRef Ir);
std::string openClToIr(StringRef Source);
Words compileOpenCl(StringRef Source, StringRef Level);

Words optimize(ArrayRef<uint32_t> Binary);
/// By SPIRV-Cross.
std::string printGlsl(ArrayRef<uint32_t> Binary);

/// The files in a folder of shaders/, sorted; all, or those with an extension.
std::vector<Path> shadersIn(StringRef Folder, StringRef Extension = "");

/// Whether the linked SPIRV-Tools reads today's extensions.
bool hasCurrentTools();

} // namespace structurize::test

#endif

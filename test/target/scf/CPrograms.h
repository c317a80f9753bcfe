// The C programs of Inputs/c, as clang -O2 and MLIR's importer give them.

#ifndef STRUCTURIZE_TEST_TARGET_SCF_CPROGRAMS_H
#define STRUCTURIZE_TEST_TARGET_SCF_CPROGRAMS_H

#include "support/Compilers.h"

namespace structurize::test {

struct ImportedProgram {
  std::string Name;
  /// The module, in the llvm dialect.
  std::string Text;
  /// The loops with one exit whose trip count LLVM's scalar evolution knows.
  size_t NumCountedLoops;
};

inline std::vector<ImportedProgram> importCPrograms() {
  const std::string Llvm = STRUCTURIZE_LLVM_BIN;
  std::vector<ImportedProgram> Programs;
  for (const Path &File : shadersIn("../test/target/scf/Inputs/c")) {
    std::string Ir = runOnFile(
        {Llvm + "/clang", "-O2", "-S", "-emit-llvm", "IN", "-o", "OUT"},
        readText(File), "in.c");
    std::string Analysis =
        runOnFile({Llvm + "/opt", "-passes=print<scalar-evolution>",
                   "-disable-output", "IN"},
                  Ir, "in.ll");
    Programs.push_back(
        {File.stem(),
         runOnFile(
             {Llvm + "/mlir-translate", "--import-llvm", "IN", "-o", "OUT"}, Ir,
             "in.ll"),
         StringRef(Analysis).count(": backedge-taken count is")});
  }
  return Programs;
}

} // namespace structurize::test

#endif

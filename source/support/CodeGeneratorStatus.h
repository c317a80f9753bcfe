// The exit statuses of the code generator, the separate program that runs
// LLVM's SPIR-V back end.
//
// Its one argument is the list that --spirv-ext gave. It reads LLVM IR from
// standard input and writes SPIR-V to standard output. On standard error it
// writes one line for a failure, or one for each warning.

#ifndef STRUCTURIZE_SUPPORT_CODEGENERATORSTATUS_H
#define STRUCTURIZE_SUPPORT_CODEGENERATORSTATUS_H

namespace structurize {

/// Status 1 is left to LLVM, which uses it wherever it gives up by itself.
enum class CodeGeneratorStatus : unsigned char {
  Success = 0,
  /// The IR is malformed, or is not for this back end.
  InvalidIr = 2,
  /// The IR is valid, and the back end cannot compile it.
  Rejected = 3,
  InvalidOptions = 4,
};

} // namespace structurize

#endif

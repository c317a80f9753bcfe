// SPIRV-Tools' assembler, disassembler and validator, with our errors.

#ifndef STRUCTURIZE_SPIRV_BINARY_TOOLS_H
#define STRUCTURIZE_SPIRV_BINARY_TOOLS_H

#include "spirv-structurize/options.hpp"
#include "support/Failure.h"

#include <spirv-tools/libspirv.h>

#include <memory>

namespace structurize {

using Words = std::vector<uint32_t>;

// The size of a module's header, and the indices of its words.
constexpr size_t HeaderWords = 5;
constexpr size_t VersionWord = 1;
constexpr size_t GeneratorWord = 2;
constexpr size_t BoundWord = 3;

/// Whether Bytes start with the magic number, in either byte order.
inline bool hasMagic(StringRef Bytes) {
  return Bytes.starts_with("\x03\x02\x23\x07") ||
         Bytes.starts_with("\x07\x23\x02\x03");
}

/// Owns a SPIRV-Tools context and the diagnostic of its last call.
class ToolContext {
public:
  explicit ToolContext(spv_target_env Environment = SPV_ENV_UNIVERSAL_1_6)
      : Context(spvContextCreate(Environment)) {}
  ToolContext(const ToolContext &) = delete;
  ToolContext &operator=(const ToolContext &) = delete;
  ~ToolContext() {
    spvDiagnosticDestroy(Diagnostic);
    spvContextDestroy(Context);
  }

  /// The diagnostic's text on one line.
  std::string message() const;

  spv_context Context;
  spv_diagnostic Diagnostic = nullptr;
};

/// Takes spirv-val's names, such as "vulkan1.2" and "spv1.3". An empty name
/// stands for SPIR-V 1.6.
Expected<spv_target_env> parseEnvironment(const std::string &Name);

/// An id that the text writes as a number, such as %12, keeps that number.
Expected<Words> assemble(StringRef Text, spv_target_env Environment);

/// Writes ids as numbers, so that assembling gives the same module back.
Expected<std::string> disassemble(ArrayRef<uint32_t> Module);

/// The header word that the disassembler prints as Description, such as
/// "Khronos Glslang Reference Front End; 11".
std::optional<uint32_t> findGenerator(StringRef Description);

/// The validator's limit of this kind: what the options set, or else Default.
uint32_t limitOf(const spirv_structurize::ValidatorOptions &Options,
                 spirv_structurize::Limit Kind, uint32_t Default);

/// Why the validator refuses a module.
struct ValidatorDiagnostic {
  std::string Text;
  /// The position in the module of the instruction at fault, counted from 1.
  /// Zero if the validator names none.
  size_t Instruction = 0;
};

/// Runs the validator, which stops at the first error. Returns nothing if the
/// module is valid. parseEnvironment must accept the options' environment.
std::optional<ValidatorDiagnostic>
validate(ArrayRef<uint32_t> Module,
         const spirv_structurize::ValidatorOptions &Options);

} // namespace structurize

#endif

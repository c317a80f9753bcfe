// Measures the nesting of MLIR text before it is parsed. MLIR's parser recurses
// without a limit, so deep text would overflow the stack.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_TEXTDEPTH_H
#define STRUCTURIZE_TARGET_SPIRV_IR_TEXTDEPTH_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace structurize {

/// If the text nests deeper than any SPIR-V module needs, returns a message
/// that names the line. The text need not be valid MLIR.
std::optional<std::string> findExcessiveNesting(llvm::StringRef Text);

} // namespace structurize

#endif

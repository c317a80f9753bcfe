// MLIR's parser recurses without a limit, so text is measured before it is
// parsed.

#ifndef STRUCTURIZE_IR_TEXTDEPTH_H
#define STRUCTURIZE_IR_TEXTDEPTH_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace structurize {

/// Says where MLIR text nests deeper than any SPIR-V module needs, if it does.
std::optional<std::string> findExcessiveNesting(llvm::StringRef Text);

} // namespace structurize

#endif

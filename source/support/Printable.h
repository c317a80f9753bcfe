// Keeps a terminal from obeying the text of a module or a file's name.

#ifndef STRUCTURIZE_SUPPORT_PRINTABLE_H
#define STRUCTURIZE_SUPPORT_PRINTABLE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace structurize {

/// Safe for one line of a message: each control character becomes `?`.
std::string printable(llvm::StringRef Text);

/// The same JSON, with escapes for the controls that JSON lets stand.
std::string printableJson(llvm::StringRef Json);

} // namespace structurize

#endif

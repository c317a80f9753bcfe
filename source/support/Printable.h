// Removes control characters from untrusted text, such as the names in a module
// or the name of a file, so that printing it cannot send commands to a
// terminal.

#ifndef STRUCTURIZE_SUPPORT_PRINTABLE_H
#define STRUCTURIZE_SUPPORT_PRINTABLE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace structurize {

/// Makes Text safe for one line of a message. Each control character becomes
/// `?`, and invalid UTF-8 becomes U+FFFD.
std::string printable(llvm::StringRef Text);

/// Escapes the control characters that JSON allows unescaped in a string. Json
/// must be valid UTF-8 on one line.
std::string printableJson(llvm::StringRef Json);

} // namespace structurize

#endif

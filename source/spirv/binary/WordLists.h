// Reads a module that is written out as numbers.

#ifndef STRUCTURIZE_SPIRV_BINARY_WORDLISTS_H
#define STRUCTURIZE_SPIRV_BINARY_WORDLISTS_H

#include "support/Failure.h"

namespace structurize {

/// Returns the bytes of a module that is written as a C array or a bare list,
/// of words or of bytes, or as the output of xxd, od or hexdump -C. The bytes
/// start with the magic number. Returns nothing if the text does not start with
/// that number in any of these forms, and fails if it does but goes wrong
/// later.
Expected<std::optional<std::string>> decodeWordList(StringRef Text);

} // namespace structurize

#endif

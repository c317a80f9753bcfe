// A module that is written out as numbers.

#ifndef STRUCTURIZE_BINARY_WORDLISTS_H
#define STRUCTURIZE_BINARY_WORDLISTS_H

#include "support/Failure.h"

namespace structurize {

/// The bytes of a module that is written out as numbers: a C array or a bare
/// list, of words or of bytes, or the output of xxd, od or hexdump -C. Empty if
/// the text does not start with the magic number in any of these forms.
Expected<std::string> decodeWordList(StringRef Text);

} // namespace structurize

#endif

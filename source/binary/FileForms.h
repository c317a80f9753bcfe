// Tells from its content what form a file has, and gets the words out of it.

#ifndef STRUCTURIZE_BINARY_FILEFORMS_H
#define STRUCTURIZE_BINARY_FILEFORMS_H

#include "binary/Tools.h"

#include <variant>

namespace structurize {

struct Assembled {
  Words Binary;
  /// Whether neither the text nor the options named a version.
  bool AssumesVersion = false;
};

struct MlirText {
  std::string Text;
};

/// Bitcode, or text in UTF-8.
struct LlvmIr {
  std::string Bytes;
};

/// Bytes must start with the magic number, in either byte order.
Expected<Words> decodeBinary(StringRef Bytes);

/// Reads a binary in either byte order, assembly, or a list of words or bytes
/// in hexadecimal or as a C array. Text may be UTF-8 or UTF-16. Assembly takes
/// its version from its header comment, or else from TargetEnvironment.
Expected<std::variant<Words, Assembled, MlirText, LlvmIr>>
decodeFile(StringRef Bytes, const std::string &TargetEnvironment);

} // namespace structurize

#endif

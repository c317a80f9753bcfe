// Tells from its content what form an input file has, and decodes it.

#ifndef STRUCTURIZE_SPIRV_BINARY_FILEFORMS_H
#define STRUCTURIZE_SPIRV_BINARY_FILEFORMS_H

#include "spirv/binary/Tools.h"

#include <variant>

namespace structurize {

/// A module that was assembled from text.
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

/// Returns the words in host byte order. Bytes must start with the magic
/// number, in either order.
Expected<Words> decodeBinary(StringRef Bytes);

/// Reads a binary in either byte order, assembly, or a list of words or bytes
/// in hexadecimal or as a C array. Text may be UTF-8 or UTF-16. Assembly takes
/// its version from its header comment, or else from TargetEnvironment. MLIR
/// and LLVM IR are only recognized, and left for the caller to parse. For any
/// other file, the error says what it seems to be and how to compile it.
Expected<std::variant<Words, Assembled, MlirText, LlvmIr>>
decodeFile(StringRef Bytes, const std::string &TargetEnvironment);

} // namespace structurize

#endif

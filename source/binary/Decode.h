// The operands of a module's instructions.

#ifndef STRUCTURIZE_BINARY_DECODE_H
#define STRUCTURIZE_BINARY_DECODE_H

#include "binary/Module.h"

namespace structurize {

/// Reads a switch, whether its selector is listed before it or after.
class SelectorWidths {
public:
  /// They need their types and results.
  explicit SelectorWidths(ArrayRef<Instruction> Instructions);

  /// Appends the places of the selector and of the labels. Returns false if the
  /// selector is no integer that fits the cases.
  bool listIds(const Instruction &Switch,
               SmallVectorImpl<uint16_t> &Into) const;

private:
  DenseMap<uint64_t, size_t> LiteralWords;
};

/// Fills in which words of each instruction are ids, as SPIRV-Tools' parser
/// reads them, and refuses an id that is defined twice. Instructions must cover
/// Binary, with only Begin and Opcode set.
Error decodeOperands(ArrayRef<uint32_t> Binary,
                     llvm::MutableArrayRef<Instruction> Instructions,
                     std::vector<uint16_t> &IdOperands);

} // namespace structurize

#endif

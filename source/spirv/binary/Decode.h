// Finds out which words of a module's instructions are ids.

#ifndef STRUCTURIZE_SPIRV_BINARY_DECODE_H
#define STRUCTURIZE_SPIRV_BINARY_DECODE_H

#include "spirv/binary/Module.h"

namespace structurize {

/// The literals of an OpSwitch are as wide as its selector, so its labels
/// cannot be found without the selector's type. This knows the width of each
/// selector, even of one that is defined later in the module than the switch.
class SelectorWidths {
public:
  /// The instructions must have their Type and Result set, and include the
  /// switches.
  explicit SelectorWidths(ArrayRef<Instruction> Instructions);

  /// Appends the indices of the words that hold the selector and the labels.
  /// Returns false, and appends nothing, if the selector is not an integer or
  /// its width does not fit the size of the switch.
  bool listIds(const Instruction &Switch,
               SmallVectorImpl<uint16_t> &Into) const;

private:
  /// For each selector, how many words a literal of its type takes, or zero.
  DenseMap<uint64_t, size_t> LiteralWords;
};

/// Sets Type, Result, IdOperands and IsDebugInfo in each of Instructions, which
/// must cover Binary and have Begin and Opcode set. Fails on what SPIRV-Tools'
/// parser refuses, such as an unknown opcode or an id that is defined twice.
Error decodeOperands(ArrayRef<uint32_t> Binary,
                     llvm::MutableArrayRef<Instruction> Instructions,
                     std::vector<uint16_t> &IdOperands);

} // namespace structurize

#endif

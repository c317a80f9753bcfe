// The operands of a module's instructions.

#ifndef STRUCTURIZE_BINARY_DECODE_H
#define STRUCTURIZE_BINARY_DECODE_H

#include "binary/Module.h"

namespace structurize {

/// Fills in which words of each instruction are ids, as SPIRV-Tools' parser
/// reads them, and refuses an id that is defined twice. Instructions must cover
/// Binary, with only Begin and Opcode set.
Error decodeOperands(ArrayRef<uint32_t> Binary,
                     llvm::MutableArrayRef<Instruction> Instructions,
                     std::vector<uint16_t> &IdOperands);

} // namespace structurize

#endif

// The table of instructions: what each asks of other lanes, and whether it may
// run again or run early.

#ifndef STRUCTURIZE_MEANING_OPERATIONS_H
#define STRUCTURIZE_MEANING_OPERATIONS_H

#include "binary/Module.h"

namespace structurize {

/// All but Alone are convergent.
enum class Cooperation : uint8_t {
  Alone,
  /// It matters which lanes run it together.
  Together,
  /// Also, its result is made of what those lanes give it.
  Exchange,
  /// Not in the table.
  Unclassed,
};

Cooperation cooperationOf(Op Opcode);
/// Of the instructions of an extended set.
Cooperation cooperationOf(StringRef SetName);

/// Whether the instruction is convergent if it gives a cooperative matrix.
bool computesOnMatrices(Op Opcode);

/// Of an instruction whose opcode is Alone, by its types and operands.
Cooperation cooperationByOperands(const Module &M, const Instruction &I);

/// Whether an exchange gives all its lanes the same result. Operands are the
/// words after the result id.
bool givesOneResult(Op Opcode, ArrayRef<int32_t> Operands);

/// Whether the instruction derives a pointer or a handle from its operands
/// alone, so that running it again gives the same one.
bool derivesFromOperands(Op Opcode);

bool isAccessChain(Op Opcode);

/// Whether the validator refuses this constant as an operand of an instruction
/// on logical or physical pointers, though it takes any other value there.
bool refusesConstant(Op Opcode, int64_t Value, bool IsPhysical);

/// Whether arithmetic on scalars and vectors is harmless on any operands.
bool maySpeculate(Op Opcode);
/// Those of them that take or give floats, whose decorations say how exactly.
bool isRealArithmetic(Op Opcode);
bool isRealComparison(Op Opcode);

/// What an extended instruction that takes and gives only numbers computes.
/// None if it may do more.
enum class ExtendedMath : uint8_t { None, UMin, UMax, SMin, SMax, Other };
ExtendedMath extendedMathOf(const Module &M, Id Set, uint32_t Number);

/// Whether I may be removed without changing what the module means.
bool isNonSemantic(const Module &M, const Instruction &I);

} // namespace structurize

#endif

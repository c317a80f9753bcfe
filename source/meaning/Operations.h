// The table of instructions: what each asks of other lanes, and whether it may
// run again or run early.

#ifndef STRUCTURIZE_MEANING_OPERATIONS_H
#define STRUCTURIZE_MEANING_OPERATIONS_H

#include "binary/Module.h"
#include "engine/uniformity/Divergence.h"

namespace structurize {

/// All but Alone are convergent.
enum class Cooperation : uint8_t {
  Alone,
  /// It is defined only if all lanes of its quad, subgroup or workgroup run it
  /// together.
  NeedsOthers,
  /// Any lanes may run it together, and what it does may tell which did.
  SeesOthers,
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

/// What an instruction has to do with other lanes, or all that a call reaches.
struct Convergence {
  enum Kind : uint8_t {
    NeedsSubgroup = 1 << 0,
    NeedsWorkgroup = 1 << 1,
    /// The lanes that run it together must agree on an index.
    NeedsUniformValue = 1 << 2,
    SeesOthers = 1 << 3,
    /// Comes with SeesOthers.
    Exchanges = 1 << 4,
    Convergent = NeedsSubgroup | NeedsWorkgroup | SeesOthers,
  };

  bool has(unsigned Any) const { return (Kinds & Any) != 0; }
  bool isConvergent() const { return has(Convergent); }
  /// Whether it matters at all which lanes run it together.
  bool isSensitive() const { return Kinds != 0; }
  /// The lanes among which it matters.
  LaneGroup group() const {
    return has(NeedsWorkgroup | NeedsUniformValue) ? LaneGroup::Workgroup
           : isSensitive()                         ? LaneGroup::Subgroup
                                                   : LaneGroup::None;
  }

  unsigned Kinds = 0;
};

/// By the opcode, and by the execution scope if it has one that is known.
Convergence convergenceOf(Op Opcode, std::optional<spv::Scope> Scope);
/// Of an instruction other than a call, by its types and operands too. It
/// leaves out NeedsUniformValue, which takes an analysis.
Convergence convergenceOf(const Module &M, const Instruction &I,
                          Cooperation OfOpcode);

/// What makes an instruction's result differ between lanes.
enum class Variation : uint8_t {
  Anything,
  /// Only its operands.
  Operands,
  /// Nothing, among the lanes of a subgroup that run it together.
  NothingInSubgroup,
};
/// Operands are the words after the result id. Loads and phis are not covered.
/// Extended instructions count as Anything.
Variation variationOf(Op Opcode, ArrayRef<int32_t> Operands);

/// Whether the instruction derives a pointer or a handle from its operands
/// alone, so that running it again gives the same one.
bool derivesFromOperands(Op Opcode);

bool isAccessChain(Op Opcode);

/// Whether the memory operands of an access say no more than how it is aligned.
inline bool isPlainAccess(uint32_t Mask) {
  return (Mask & ~static_cast<uint32_t>(spv::MemoryAccessMask::Aligned)) == 0;
}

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

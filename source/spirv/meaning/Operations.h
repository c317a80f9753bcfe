// The table of instructions: how each depends on other lanes, whether its
// result can differ between lanes, and whether it may be rematerialized or
// speculated.
//
// A lane is one invocation of a subgroup or workgroup. Restructuring changes
// which lanes run a block together, so it has to know the instructions that can
// notice. docs/reconvergence.md describes their kinds for users.

#ifndef STRUCTURIZE_SPIRV_MEANING_OPERATIONS_H
#define STRUCTURIZE_SPIRV_MEANING_OPERATIONS_H

#include "engine/uniformity/Divergence.h"
#include "spirv/binary/Module.h"

namespace structurize {

/// How an instruction depends on the lanes that run it together. All kinds but
/// Alone are convergent.
enum class Cooperation : uint8_t {
  /// It does the same whichever other lanes run it.
  Alone,
  /// It is defined only if all lanes of its quad, subgroup or workgroup run it
  /// together.
  NeedsOthers,
  /// It is defined for any set of lanes, but its effect may depend on that set.
  SeesOthers,
  /// Like SeesOthers, and its result is computed from the operands of all those
  /// lanes, as that of a ballot or a shuffle is.
  Exchange,
  /// The table does not know it. It is treated as SeesOthers.
  Unclassified,
};

Cooperation cooperationOf(Op Opcode);
/// The kind of all instructions in the extended set with this name.
Cooperation cooperationOf(StringRef SetName);

/// Whether the instruction is convergent when its result is a cooperative
/// matrix, whose elements are spread over the lanes.
bool computesOnMatrices(Op Opcode);

/// The set of ways in which an instruction depends on other lanes. For a call
/// or a function, it is the union over all the instructions that it can reach.
struct Convergence {
  enum Kind : uint8_t {
    /// It is undefined unless its whole quad or subgroup runs it together.
    NeedsSubgroup = 1 << 0,
    /// It is undefined unless its whole workgroup runs it together.
    NeedsWorkgroup = 1 << 1,
    /// The lanes that run it together must agree on an index.
    NeedsUniformValue = 1 << 2,
    /// See Cooperation::SeesOthers.
    SeesOthers = 1 << 3,
    /// See Cooperation::Exchange. SeesOthers is always set along with it.
    Exchanges = 1 << 4,
    Convergent = NeedsSubgroup | NeedsWorkgroup | SeesOthers,
  };

  /// Whether it has any of the kinds in Mask.
  bool has(unsigned Mask) const { return (Kinds & Mask) != 0; }
  bool isConvergent() const { return has(Convergent); }
  /// Whether it matters at all which lanes run it together.
  bool isSensitive() const { return Kinds != 0; }
  /// The group of lanes within which that matters.
  LaneGroup group() const {
    return has(NeedsWorkgroup | NeedsUniformValue) ? LaneGroup::Workgroup
           : isSensitive()                         ? LaneGroup::Subgroup
                                                   : LaneGroup::None;
  }

  unsigned Kinds = 0;
};

/// Judges by the opcode and, if it is known, the execution scope.
Convergence convergenceOf(Op Opcode, std::optional<spv::Scope> Scope);
/// Judges an instruction by its type and operands as well. OpcodeCooperation is
/// cooperationOf(I.opcode()), which is slow enough for the caller to cache.
/// What a call reaches is left out, and so is NeedsUniformValue, which takes an
/// analysis: CallGraph::convergenceOf adds both.
Convergence convergenceOf(const Module &M, const Instruction &I,
                          Cooperation OpcodeCooperation);

/// What makes an instruction's result differ between lanes.
enum class Variation : uint8_t {
  /// It may differ even if the operands do not.
  Anything,
  /// It differs only if its operands do.
  Operands,
  /// It is the same for the lanes of a subgroup that run it together.
  NothingInSubgroup,
};
/// Operands are the words after the result id. Loads, phis and extended
/// instructions count as Anything, so a caller that can do better handles them
/// first.
Variation variationOf(Op Opcode, ArrayRef<int32_t> Operands);

/// Whether the instruction derives a pointer or a handle from its operands
/// alone, so that running it again gives the same one.
bool derivesFromOperands(Op Opcode);

bool isAccessChain(Op Opcode);

/// Whether the memory operands of an access say no more than how it is aligned.
inline bool isPlainAccess(uint32_t Mask) {
  return (Mask & ~static_cast<uint32_t>(spv::MemoryAccessMask::Aligned)) == 0;
}

/// Whether the validator would refuse the instruction if an operand became this
/// constant, although it accepts the same value when it is computed. A negative
/// index into a logical pointer is one example.
bool validatorRejectsConstant(Op Opcode, int64_t Value, bool IsPhysical);

/// Whether this is arithmetic on scalars or vectors that is harmless for any
/// operands, and so may also run on paths that did not have it.
bool maySpeculate(Op Opcode);
/// Whether it is one of those opcodes, and takes or gives floats. Its
/// decorations then say how exact it is.
bool isFloatArithmetic(Op Opcode);
bool isFloatComparison(Op Opcode);

/// What an extended instruction computes. None stands for one of a set that is
/// neither GLSL.std.450 nor OpenCL.std, and Other for any instruction of those
/// two that is not listed here.
enum class ExtendedMath : uint8_t { None, UMin, UMax, SMin, SMax, Other };
ExtendedMath extendedMathOf(const Module &M, Id Set, uint32_t Number);

/// Whether I may be removed without changing what the module means.
bool isNonSemantic(const Module &M, const Instruction &I);

} // namespace structurize

#endif

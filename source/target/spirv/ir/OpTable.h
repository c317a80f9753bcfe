// What we know of other dialects and their ops. They are recognized by name, so
// that the tool need not link them. To teach it another dialect or op, add a
// row to the table in OpTable.cpp.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_OPTABLE_H
#define STRUCTURIZE_TARGET_SPIRV_IR_OPTABLE_H

#include "engine/uniformity/Divergence.h"
#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/MLIR.h"

namespace structurize {

/// Says how the ops of a dialect are to be classified.
enum class DialectKind : uint8_t {
  Unknown,
  /// Its ops are SPIR-V instructions, which spirv/meaning classifies.
  Spirv,
  /// The table lists each op that involves other lanes. Its regions hold code
  /// for a GPU.
  Gpu,
  /// The table lists each op that involves other lanes.
  Llvm,
  /// The intrinsics of one family of GPUs. They are too many to list, so most
  /// are taken to involve other lanes.
  Vendor,
  /// An op on numbers computes its results from its operands alone.
  Math,
};

/// Singles out the ops that some analysis has to recognize.
enum class OpRole : uint8_t {
  None,
  /// Waits for all lanes of the workgroup.
  Barrier,
  /// Runs its region on other lanes than those that run the op itself.
  Launch,
  /// Compares two integers, as its `predicate` attribute says.
  IntegerComparison,
};

/// Apart from Dialect, these keep their defaults for an op that has no row.
struct OpFacts {
  /// A mask of Convergence::Kind.
  unsigned Kinds = 0;
  Variation ResultVariation = Variation::Anything;
  OpRole Role = OpRole::None;
  /// If the op reads a built-in value that some lanes are known to share, this
  /// says how far that value differs between lanes.
  std::optional<Divergence> BuiltInDivergence;
  DialectKind Dialect = DialectKind::Unknown;
};

OpFacts lookUpOp(Operation *Inst);

} // namespace structurize

#endif

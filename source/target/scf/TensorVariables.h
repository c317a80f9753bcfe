// Takes a region's tensors through lifting as variables, so that the result
// bufferizes in place.
//
// One-shot bufferization takes a loop of scf only if each tensor that it passes
// on lives in the buffer of the argument at the same position. It also assumes
// that every path can be taken. Lifted as plain values, tensors would fail
// both: an exit passes a tensor in a slot of its own, and a block behind a flag
// reads a tensor that seems to have been updated already.
//
// So each web (see TensorWebs.h) is first demoted to a variable, which
// placeholder ops read and write. Once the constructs are ops, it is promoted
// again. Each construct then takes and yields just the newest value:
//
//      A: v = insert into u; jump X(v)       r = if a { insert into u } else u
//      B: w = insert into u; jump X(w)  =>   s = if b { insert into r } else r
//
// A loop that replaces a tensor, instead of updating it, cannot be made to fit.
// It carries a memref with a copy, for which bufferization has no such rule.

#ifndef STRUCTURIZE_TARGET_SCF_TENSORVARIABLES_H
#define STRUCTURIZE_TARGET_SCF_TENSORVARIABLES_H

#include "target/scf/ScfTarget.h"
#include "target/scf/TensorWebs.h"

namespace structurize {

/// Whether ops of the bufferization dialect may be added where it needs them.
enum class TensorCopies : uint8_t { Allowed, Forbidden };

struct TensorVariables {
  enum class AccessKind : uint8_t {
    Read,
    /// A write of the value that an op has made in place of the old one.
    Update,
    /// A write of any other value.
    Replace,
  };
  struct Access {
    Web Variable;
    AccessKind Kind;
  };
  struct Variable {
    mlir::TensorType Contents;
    bool MayBeCopied;
    /// Null for the default space.
    mlir::Attribute MemorySpace;
  };

  Table<Web, Variable> Variables;
  /// A read has the value as its result, and a write has it as its operand.
  llvm::MapVector<Operation *, Access> Accesses;
};

/// Leaves no tensor that the region defines as a block argument, or in use
/// outside its block. The region must be flat, and have normalized branches.
TensorVariables demoteTensors(ScfTarget &Target, TensorCopies Copies,
                              const CalleeTable &Callees);

/// Replaces the accesses with values, once the constructs are ops. Planned must
/// be the plan that made them.
void promoteTensors(const TensorVariables &Demoted, const engine::Plan &Planned,
                    GlueOps &Glue);

/// Creates a copy that shares its buffer with nothing.
Value createTensorCopy(OpBuilder &Builder, Value Tensor, GlueOps &Glue);

} // namespace structurize

#endif

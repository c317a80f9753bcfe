// Declares the MLIR passes of Passes.td: a function that creates each, a struct
// for its options, and registerStructurizePasses(). docs/mlir.md describes
// them.

#ifndef SPIRV_STRUCTURIZE_MLIR_PASSES_H
#define SPIRV_STRUCTURIZE_MLIR_PASSES_H

#include "spirv-structurize/mlir/Dialect.h"

#include "mlir/Pass/Pass.h"

namespace structurize {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "spirv-structurize/mlir/Passes.h.inc"

} // namespace structurize

#endif

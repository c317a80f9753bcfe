// Prepares functions for the passes when they come as MLIR, from text or from a
// program that uses us as a library. They are then in the closed form of
// target/spirv/ir/Regions.h, and may hold ops that we do not know.

#ifndef STRUCTURIZE_PASSES_OPENFUNCTIONS_H
#define STRUCTURIZE_PASSES_OPENFUNCTIONS_H

#include "spirv/binary/Module.h"
#include "target/spirv/ir/MLIR.h"

namespace structurize {

/// The attribute in which --emit=mlir keeps the rest of the SPIR-V module, that
/// is all but the bodies of its functions.
constexpr llvm::StringLiteral WordsAttribute = "structurize.words";

bool hasModuleWords(Operation *Holder);
/// Holder must have that attribute. Fails if its words are malformed.
Expected<Module> parseModuleWords(Operation *Holder, uint32_t MaxBound);

/// The functions with a body that are Root or are nested in it.
SmallVector<FuncOp> functionsIn(Operation *Root);

/// Brings a closed function into the open form. Fails if it has control flow
/// that we cannot follow, uses that we cannot see, or a use that its definition
/// does not dominate. The function may have been changed by then.
Error openForeignFunction(FuncOp Function);

/// Whether an open function has no backward edges but those of its loops.
bool flowsForward(FuncOp Function);

} // namespace structurize

#endif

// The part of the proof that covers what stands outside function bodies.

#ifndef STRUCTURIZE_SPIRV_PROVE_GLOBALS_H
#define STRUCTURIZE_SPIRV_PROVE_GLOBALS_H

#include "spirv/binary/Module.h"

namespace structurize {

/// The decorating instructions of each id, including those of its groups. They
/// are sorted and have their target set to zero, so that two ids are decorated
/// alike exactly if their entries are equal.
using DecorationTable = DenseMap<Id, std::vector<Words>>;
DecorationTable collectDecorations(const Module &M);

/// Checks that outside function bodies, After has all that Before has, in the
/// same order and with the same decorations. It may add only types, constants,
/// undefined values, and decorations of the ids that its function bodies add.
Error compareGlobals(const Module &Before,
                     const DecorationTable &OldDecorations, const Module &After,
                     const DecorationTable &NewDecorations);

} // namespace structurize

#endif

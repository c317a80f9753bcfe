// The part of the proof that lies outside function bodies.

#ifndef STRUCTURIZE_PROVE_GLOBALS_H
#define STRUCTURIZE_PROVE_GLOBALS_H

#include "binary/Module.h"

namespace structurize {

/// The decorations of each id, with its groups' and without the id, in a fixed
/// order.
using DecorationTable = DenseMap<Id, std::vector<Words>>;
DecorationTable collectDecorations(const Module &M);

/// Checks that outside function bodies, After has all that Before has, and adds
/// only types, constants and the decorations of new ids.
Error compareGlobals(const Module &Before,
                     const DecorationTable &OldDecorations, const Module &After,
                     const DecorationTable &NewDecorations);

} // namespace structurize

#endif

// A type that the spirv dialect lacks is an identified struct named KIND.ID,
// where ID is the type's id and KIND says how its values may cross a merge.

#ifndef STRUCTURIZE_IR_TYPES_H
#define STRUCTURIZE_IR_TYPES_H

#include "ir/MLIR.h"
#include "meaning/Types.h"

namespace structurize {

/// On a function whose module has physical addressing, where pointers are free.
constexpr llvm::StringLiteral PhysicalAttribute = "structurize.physical";

/// A narrow type has its wide one as its only member.
Type getStandIn(MLIRContext *Context, TypeKind Kind, Id TypeId, Type Wide = {});

/// The id that a stand-in is named for; zero for any other type.
Id standInId(Type T);

TypeKind kindOf(Type T, FuncOp Within);

/// Whether T is, holds or points to an integer of a width, or a vector of a
/// length, that only an extension allows. The spirv dialect's ops do not know
/// those.
bool needsExtension(Type T);

} // namespace structurize

#endif

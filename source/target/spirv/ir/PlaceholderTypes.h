// Placeholders for the types that are not read into native MLIR types.
//
// A placeholder is an identified struct of the spirv dialect, named KIND.ID, as
// in `handle.12`. ID is the type's id in the module, by which the writer finds
// it again. KIND is its TypeKind, which says how its values may be brought from
// one block to another. The name is all that is needed of a type, and it
// survives being printed and parsed.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_PLACEHOLDERTYPES_H
#define STRUCTURIZE_TARGET_SPIRV_IR_PLACEHOLDERTYPES_H

#include "spirv/meaning/Types.h"
#include "target/spirv/ir/MLIR.h"

namespace structurize {

/// Marks a function whose module has physical addressing. There a pointer may
/// pass through a phi like any other value.
constexpr llvm::StringLiteral PhysicalAttribute = "structurize.physical";

/// Wide must be given for TypeKind::Narrow, and only then. It is the 32-bit
/// type that values are carried in, and becomes the struct's only member.
Type getPlaceholderType(MLIRContext *Context, TypeKind Kind, Id TypeId,
                        Type Wide = {});

/// Returns the id that a placeholder is named for, and NoId for any other type.
Id placeholderId(Type T);

/// Returns the kind of a placeholder, or of a native type in that function.
TypeKind kindOf(Type T, FuncOp Within);

/// Whether T is, holds or points to an integer of a width, or a vector of a
/// length, that only an extension allows. The verifiers of the spirv dialect
/// refuse those.
bool needsExtension(Type T);

} // namespace structurize

#endif

// Tells the input's instructions from those that we added, by their locations.
// An op or a block argument has one of three kinds:
//
//  - If it is from the input, an OriginAttr with its id and its debug line.
//  - If it was added to carry or rematerialize a value of the input, an
//    OriginAttr whose copyOf is the id of that value.
//  - If it was added for any other reason, addedLocation().
//
// IR from another tool has locations of its own, and counts as input without
// ids.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_ORIGINS_H
#define STRUCTURIZE_TARGET_SPIRV_IR_ORIGINS_H

#include "target/spirv/ir/MLIR.h"

namespace structurize {

constexpr llvm::StringLiteral AddedName = "structurize.added";

inline Location addedLocation(MLIRContext *Context) {
  return mlir::NameLoc::get(mlir::StringAttr::get(Context, AddedName));
}

/// Returns null for a location of another kind.
inline OriginAttr originOf(Location At) {
  return dyn_cast<OriginAttr>(mlir::LocationAttr(At));
}

/// Returns the result id that a location records, or zero.
inline Id idAt(Location At) {
  OriginAttr Origin = originOf(At);
  return Origin ? Id(Origin.getId()) : NoId;
}

/// Returns the id that V had in the input, or zero.
inline Id inputId(Value V) {
  if (auto Code = V.getDefiningOp<VerbatimOp>())
    return Id(Code.getIds()[cast<mlir::OpResult>(V).getResultNumber()]);
  return idAt(V.getLoc());
}

/// Returns the id that V had in the input, or else that of the value which it
/// stands in for, or zero.
inline Id sourceId(Value V) {
  if (Id InputId = inputId(V))
    return InputId;
  OriginAttr Origin = originOf(V.getLoc());
  return Origin ? Id(Origin.getCopyOf()) : NoId;
}

/// Returns the location for an added value that stands in for V, and that is to
/// inherit its decorations.
inline Location copyLocation(Value V) {
  if (sourceId(V) == 0)
    return addedLocation(V.getContext());
  OriginAttr Origin = originOf(V.getLoc());
  return OriginAttr::get(V.getContext(), 0, sourceId(V), Origin.getFile(),
                         Origin.getLine(), Origin.getColumn());
}

inline bool isAdded(Location At) {
  if (auto Name = dyn_cast<mlir::NameLoc>(At))
    return Name.getName() == AddedName;
  OriginAttr Origin = originOf(At);
  return Origin && Origin.getCopyOf() != 0;
}

/// Returns the id of the input block whose code starts in B, or zero.
inline Id labelOf(Block &B) {
  auto Labels = B.getOps<LabelOp>();
  return Labels.empty() ? NoId : Id((*Labels.begin()).getId());
}

/// Returns a builder at the start of B, after its label op if it has one.
inline OpBuilder builderAtStart(Block &B) {
  OpBuilder Builder = OpBuilder::atBlockBegin(&B);
  if (!B.empty() && isa<LabelOp>(B.front()))
    Builder.setInsertionPointAfter(&B.front());
  return Builder;
}

/// Returns a builder at the first place where V can be used.
inline OpBuilder builderAfter(Value V) {
  OpBuilder Builder = builderAtStart(*V.getParentBlock());
  if (Operation *Definition = V.getDefiningOp())
    Builder.setInsertionPointAfter(Definition);
  return Builder;
}

} // namespace structurize

#endif

// Locations tell the input's instructions from those that we added.

#ifndef STRUCTURIZE_IR_ORIGINS_H
#define STRUCTURIZE_IR_ORIGINS_H

#include "ir/MLIR.h"

namespace structurize {

constexpr llvm::StringLiteral AddedName = "structurize.added";

inline Location addedLocation(MLIRContext *Context) {
  return mlir::NameLoc::get(mlir::StringAttr::get(Context, AddedName));
}

inline OriginAttr originOf(Location At) {
  return dyn_cast<OriginAttr>(mlir::LocationAttr(At));
}

inline Id idAt(Location At) {
  OriginAttr Origin = originOf(At);
  return Origin ? Id(Origin.getId()) : NoId;
}

/// The id that V had in the input, or zero.
inline Id inputId(Value V) {
  if (auto Code = V.getDefiningOp<VerbatimOp>())
    return Id(Code.getIds()[cast<mlir::OpResult>(V).getResultNumber()]);
  return idAt(V.getLoc());
}

/// The id that V had in the input, or the one that it stands in for, or zero.
inline Id sourceId(Value V) {
  if (Id Own = inputId(V))
    return Own;
  OriginAttr Origin = originOf(V.getLoc());
  return Origin ? Id(Origin.getCopyOf()) : NoId;
}

/// For an added value that stands in for V.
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

/// The id of the input block whose code starts in B, or zero.
inline Id labelOf(Block &B) {
  auto Labels = B.getOps<LabelOp>();
  return Labels.empty() ? NoId : Id((*Labels.begin()).getId());
}

/// The first place in B where an op can be added.
inline OpBuilder builderAtStart(Block &B) {
  OpBuilder Builder = OpBuilder::atBlockBegin(&B);
  if (!B.empty() && isa<LabelOp>(B.front()))
    Builder.setInsertionPointAfter(&B.front());
  return Builder;
}

/// The first place after the definition of V.
inline OpBuilder builderAfter(Value V) {
  OpBuilder Builder = builderAtStart(*V.getParentBlock());
  if (Operation *Definition = V.getDefiningOp())
    Builder.setInsertionPointAfter(Definition);
  return Builder;
}

} // namespace structurize

#endif

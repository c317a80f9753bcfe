// The spirv dialect's selections and loops, with their controls.

#include "ir/Regions.h"

#include "mlir/IR/Iterators.h"

namespace structurize {

Operation *createConstruct(OpBuilder &Builder, Location At, bool IsLoop,
                           ArrayRef<uint32_t> Control,
                           mlir::TypeRange Results) {
  Operation *Construct =
      IsLoop ? spirv::LoopOp::create(Builder, At, Results,
                                     spirv::LoopControl::None)
                   .getOperation()
             : spirv::SelectionOp::create(Builder, At, Results,
                                          spirv::SelectionControl::None);
  if (Control[0] != 0)
    setControl(Construct, Control);
  return Construct;
}

void setControl(Operation *Construct, ArrayRef<uint32_t> Control) {
  // Both kinds have two controls without parameters, in the lowest bits.
  uint32_t Simple = Control[0] & 3;
  if (auto Loop = dyn_cast<spirv::LoopOp>(Construct))
    Loop.setLoopControl(static_cast<spirv::LoopControl>(Simple));
  else
    cast<spirv::SelectionOp>(Construct).setSelectionControl(
        static_cast<spirv::SelectionControl>(Simple));
  if (Control[0] == Simple)
    Construct->removeAttr(ControlAttribute);
  else
    Construct->setAttr(ControlAttribute, mlir::DenseI32ArrayAttr::get(
                                             Construct->getContext(),
                                             SmallVector<int32_t>(Control)));
}

SmallVector<uint32_t, 1> controlOf(Operation *Construct) {
  auto Whole =
      Construct->getAttrOfType<mlir::DenseI32ArrayAttr>(ControlAttribute);
  if (Whole && !Whole.empty())
    return SmallVector<uint32_t, 1>(Whole.asArrayRef());
  if (auto Loop = dyn_cast<spirv::LoopOp>(Construct))
    return {static_cast<uint32_t>(Loop.getLoopControl())};
  return {static_cast<uint32_t>(
      cast<spirv::SelectionOp>(Construct).getSelectionControl())};
}

// MLIR walks an op once for each region around it when it erases from the
// outside. Going backwards, most values have lost their uses by their turn.
void eraseFromInside(Operation *Root) {
  Root->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
      [](Operation *Inst) {
        Inst->dropAllDefinedValueUses();
        Inst->erase();
      });
}

std::vector<ConstructOpInterface> constructsOf(const FlowGraph &Flow) {
  std::vector<ConstructOpInterface> Found;
  for (Node N : Flow.nodes())
    if (Flow.boundary(N)->getNumRegions() != 0)
      Found.push_back(cast<ConstructOpInterface>(Flow.boundary(N)));
  return Found;
}

} // namespace structurize

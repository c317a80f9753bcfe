// Creates, finds and erases the spirv dialect's selections and loops, and keeps
// their controls.

#include "target/spirv/ir/Regions.h"

#include "mlir/IR/Iterators.h"

namespace structurize {

Operation *createConstruct(OpBuilder &Builder, Location At, bool IsLoop,
                           ArrayRef<uint32_t> Control,
                           mlir::TypeRange Results) {
  assert(!Control.empty() && "a control starts with its mask");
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
  assert(!Control.empty() && "a control starts with its mask");
  // The dialect's attribute takes the two lowest bits, which have no
  // parameters: Unroll and DontUnroll, or Flatten and DontFlatten.
  uint32_t NativeBits = Control[0] & 3;
  if (auto Loop = dyn_cast<spirv::LoopOp>(Construct))
    Loop.setLoopControl(static_cast<spirv::LoopControl>(NativeBits));
  else
    cast<spirv::SelectionOp>(Construct).setSelectionControl(
        static_cast<spirv::SelectionControl>(NativeBits));
  if (Control[0] == NativeBits)
    Construct->removeAttr(ControlAttribute);
  else
    Construct->setAttr(ControlAttribute, mlir::DenseI32ArrayAttr::get(
                                             Construct->getContext(),
                                             SmallVector<int32_t>(Control)));
}

SmallVector<uint32_t, 1> controlOf(Operation *Construct) {
  auto FullControl =
      Construct->getAttrOfType<mlir::DenseI32ArrayAttr>(ControlAttribute);
  if (FullControl && !FullControl.empty())
    return SmallVector<uint32_t, 1>(FullControl.asArrayRef());
  if (auto Loop = dyn_cast<spirv::LoopOp>(Construct))
    return {static_cast<uint32_t>(Loop.getLoopControl())};
  return {static_cast<uint32_t>(
      cast<spirv::SelectionOp>(Construct).getSelectionControl())};
}

// When MLIR erases from the outside in, it walks each op once for every region
// around it. This goes from the inside out, and backwards, so that most values
// have lost their uses by the time that they are erased.
void eraseFromInside(Operation *Root) {
  Root->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
      [](Operation *Inst) {
        Inst->dropAllDefinedValueUses();
        Inst->erase();
      });
}

std::vector<ConstructOpInterface> constructsOf(const FlowGraph &Flow) {
  std::vector<ConstructOpInterface> Constructs;
  for (Node N : Flow.nodes())
    if (Flow.boundary(N)->getNumRegions() != 0)
      Constructs.push_back(cast<ConstructOpInterface>(Flow.boundary(N)));
  return Constructs;
}

} // namespace structurize

// Reads, sums and moves the attributes of branches.

#include "target/scf/Attributes.h"

#include "lift/RegionGraph.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

BranchWeights weightsOf(Operation *Inst) {
  auto Stored = Inst->getAttrOfType<mlir::DenseI32ArrayAttr>(WeightsName);
  if (!Stored ||
      Stored.size() != Inst->getNumSuccessors() + Inst->getNumRegions())
    return {};
  return llvm::map_to_vector<2>(Stored.asArrayRef(), [](int32_t Weight) {
    return uint64_t(static_cast<uint32_t>(Weight));
  });
}

void setWeights(Operation *Inst, ArrayRef<uint64_t> Weights) {
  if (Weights.empty())
    return;
  int Shift = llvm::bit_width(*llvm::max_element(Weights) >> 32);
  auto Scaled = llvm::map_to_vector(Weights, [&](uint64_t Weight) {
    return static_cast<int32_t>(Weight >> Shift);
  });
  Inst->setAttr(WeightsName,
                mlir::DenseI32ArrayAttr::get(Inst->getContext(), Scaled));
}

static mlir::Attribute inherentWeights(Operation *Inst) {
  auto TwoWay = dyn_cast<cf::CondBranchOp>(Inst);
  return TwoWay ? TwoWay.getBranchWeightsAttr() : nullptr;
}

bool hasAttributes(Operation *Branch) {
  return !Branch->getDiscardableAttrs().empty() || inherentWeights(Branch);
}

void copyAttributes(Operation *From, Operation *To) {
  for (mlir::NamedAttribute Attribute : From->getDiscardableAttrs())
    To->setAttr(Attribute.getName(), Attribute.getValue());
  if (mlir::Attribute Weights = inherentWeights(From))
    To->setAttr(WeightsName, Weights);
}

/// Calls Visit with each branch that has a back edge, and the header of the
/// innermost loop that it repeats.
static void forEachLatch(Region &Body,
                         function_ref<void(Operation &, Block *)> Visit) {
  RegionGraph Flow(Body);
  // Each block's position in reverse postorder, counted from one. It is zero
  // until the block is visited, so only the target of a back edge has a rank.
  Table<Node, size_t> Rank(Flow.Graph.size());
  size_t NumVisited = 0;
  for (Node From : reversePostorder(Flow.Graph)) {
    Rank[From] = ++NumVisited;
    Node Header = FirstNode;
    for (Node To : Flow.Graph.successors(From))
      if (Rank[To] > Rank[Header])
        Header = To;
    if (Header != FirstNode)
      Visit(Flow.Blocks[From]->back(), Flow.Blocks[Header]);
  }
}

LoopAttributeTable takeLoopAttributes(Region &Body) {
  LoopAttributeTable OfHeader;
  if (llvm::all_of(Body, [](Block &B) {
        return B.back().getDiscardableAttrs().empty();
      }))
    return OfHeader;
  // LLVM heeds an annotation only if all latches of the loop have it. One that
  // the loop got from a single latch could promise what was not promised, such
  // as that the loop ends.
  DenseMap<Block *, mlir::Attribute> CommonAnnotation;
  forEachLatch(Body, [&](Operation &Latch, Block *Header) {
    mlir::Attribute Annotation =
        Latch.removeDiscardableAttr(LoopAnnotationName);
    mlir::Attribute &Common =
        CommonAnnotation.try_emplace(Header, Annotation).first->second;
    if (Common != Annotation)
      Common = {};
    for (mlir::NamedAttribute Attribute :
         llvm::to_vector(Latch.getDiscardableAttrs()))
      if (Attribute.getName() != WeightsName)
        OfHeader[Header].set(Attribute.getName(),
                             Latch.removeDiscardableAttr(Attribute.getName()));
  });
  for (auto [Header, Annotation] : CommonAnnotation)
    if (Annotation)
      OfHeader[Header].set(LoopAnnotationName, Annotation);
  return OfHeader;
}

} // namespace structurize

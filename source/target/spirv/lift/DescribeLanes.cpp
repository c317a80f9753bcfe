// The facts of a block are the union of the convergence kinds of its ops. The
// uniformity analysis costs more, and only matters where the engine has to
// decide what a loop holds. So it runs only if some block is sensitive, and
// some cycle has no loop merge.

#include "target/spirv/lift/DescribeLanes.h"

#include "target/spirv/ir/Instructions.h"
#include "target/spirv/lift/RegionUniformity.h"
#include "target/spirv/lift/Waterfalls.h"

namespace structurize {

static void addOp(Operation *Inst, Convergence Kinds,
                  engine::BlockFacts &Facts) {
  engine::LaneFacts &Lanes = Facts.Lanes;
  // A workgroup barrier brings all lanes together, wherever the block is put.
  // So an op after it in the block cannot tell where that is.
  Lanes.SeesOthers |=
      Kinds.has(Convergence::SeesOthers) && !Lanes.HasWorkgroupBarrier;
  Lanes.HasWorkgroupBarrier |= isWorkgroupBarrier(Inst);
  if (Kinds.has(Convergence::NeedsWorkgroup))
    Lanes.NeedsOthers = LaneGroup::Workgroup;
  else if (Kinds.has(Convergence::NeedsSubgroup))
    Lanes.NeedsOthers = std::max(Lanes.NeedsOthers, LaneGroup::Subgroup);
  Lanes.NeedsUniformValue |= Kinds.has(Convergence::NeedsUniformValue);
  // An op with regions is like a call: it may never reach the nested op from
  // which it has its kinds.
  Facts.HasCall |=
      Inst->getNumRegions() != 0 || isa<mlir::CallOpInterface>(Inst);
}

void describeLanes(const BlockTable &Blocks, TargetInterface &Target,
                   const CalleeTable &Callees, engine::Problem &Input) {
  SmallVector<Operation *> IndexingOps;
  for (Node At : Blocks.keys())
    for (Operation &Inst : *Blocks[At])
      if (Convergence Kinds = Callees.transitiveConvergenceOf(&Inst);
          Kinds.isSensitive()) {
        addOp(&Inst, Kinds, Input.Blocks[At]);
        // After a barrier the lanes of all iterations are together, so no loop
        // before the block can be what makes an index uniform.
        if (Kinds.has(Convergence::NeedsUniformValue) &&
            !Input.Blocks[At].Lanes.HasWorkgroupBarrier)
          IndexingOps.push_back(&Inst);
      }

  auto LacksMerge = [&](Node Header) {
    return !Input.Blocks[Header].Hint.declares(engine::MergeHint::Kind::Loop);
  };
  auto HeadsUndeclaredCycle = [&](Node Header) {
    return LacksMerge(Header) &&
           llvm::any_of(Input.Graph.predecessors(Header),
                        [&](Node From) { return From >= Header; });
  };
  if (!Input.hasSensitiveBlock() ||
      llvm::none_of(Blocks.keys(), HeadsUndeclaredCycle))
    return;

  RegionUniformity Analysis(Blocks, Input.Graph, Target, IndexingOps);
  markWaterfalls(Blocks, Target, Callees, Analysis, Input);
  for (Node At : Blocks.keys()) {
    Input.Blocks[At].Branch = Analysis.analysis().ofBranch(At);
    Input.Blocks[At].IsEmpty =
        llvm::all_of(Blocks[At]->without_terminator(), [](Operation &Inst) {
          return isa<LabelOp>(Inst) || isNonSemantic(&Inst);
        });
  }
  for (auto [At, Index] : Analysis.indices()) {
    if (Analysis.analysis().ofValue(Index) == Divergence::None)
      continue;
    auto [VariesByIteration, Since, PerhapsSince] =
        Analysis.analysis().findIterationDependence(Index, LacksMerge);
    engine::LaneFacts &Lanes = Input.Blocks[At].Lanes;
    Lanes.ValueVariesByIteration |= VariesByIteration;
    Lanes.UniformSince = std::min(Lanes.UniformSince, Since);
    Lanes.PerhapsUniformSince =
        std::min(Lanes.PerhapsUniformSince, PerhapsSince);
  }
}

} // namespace structurize

// Sums up the kinds of each block's ops. Uniformity is worked out only if a
// block is sensitive, and a cycle has no merge.

#include "lift/DescribeLanes.h"

#include "ir/Instructions.h"
#include "lift/RegionUniformity.h"
#include "lift/Waterfalls.h"

namespace structurize {

static void addOp(Operation *Inst, Convergence Kinds,
                  engine::BlockFacts &Facts) {
  engine::LaneFacts &Lanes = Facts.Lanes;
  // Past a barrier all lanes are together, wherever the block stands.
  Lanes.SeesOthers |= Kinds.has(Convergence::SeesOthers) && !Lanes.GathersAll;
  Lanes.GathersAll |= gathersWorkgroup(Inst);
  if (Kinds.has(Convergence::NeedsWorkgroup))
    Lanes.NeedsOthers = LaneGroup::Workgroup;
  else if (Kinds.has(Convergence::NeedsSubgroup))
    Lanes.NeedsOthers = std::max(Lanes.NeedsOthers, LaneGroup::Subgroup);
  Lanes.NeedsUniformValue |= Kinds.has(Convergence::NeedsUniformValue);
  // Like a call, it may not get to the op that gives it its kinds.
  Facts.HasCall |=
      Inst->getNumRegions() != 0 || isa<mlir::CallOpInterface>(Inst);
}

void describeLanes(const BlockTable &Blocks, TargetInterface &Target,
                   const CalleeTable &Callees, engine::Problem &Input) {
  SmallVector<Operation *> Indexing;
  for (Node At : Blocks.keys())
    for (Operation &Inst : *Blocks[At])
      if (Convergence Kinds = Callees.reachedBy(&Inst); Kinds.isSensitive()) {
        addOp(&Inst, Kinds, Input.Blocks[At]);
        // Past a barrier, no loop before the block can make an index uniform.
        if (Kinds.has(Convergence::NeedsUniformValue) &&
            !Input.Blocks[At].Lanes.GathersAll)
          Indexing.push_back(&Inst);
      }

  auto LacksMerge = [&](Node Header) {
    return !Input.Blocks[Header].Hint.declares(engine::MergeHint::Kind::Loop);
  };
  auto HeadsBareCycle = [&](Node Header) {
    return LacksMerge(Header) &&
           llvm::any_of(Input.Graph.predecessors(Header),
                        [&](Node From) { return From >= Header; });
  };
  if (!Input.hasSensitiveBlock() ||
      llvm::none_of(Blocks.keys(), HeadsBareCycle))
    return;

  RegionUniformity Solved(Blocks, Input.Graph, Target, Indexing);
  markWaterfalls(Blocks, Target, Callees, Solved, Input);
  for (Node At : Blocks.keys()) {
    Input.Blocks[At].Branch = Solved.analysis().ofBranch(At);
    Input.Blocks[At].IsEmpty =
        llvm::all_of(Blocks[At]->without_terminator(), [](Operation &Inst) {
          return isa<LabelOp>(Inst) || isNonSemantic(&Inst);
        });
  }
  for (auto [At, Index] : Solved.indices()) {
    if (Solved.analysis().ofValue(Index) == Divergence::None)
      continue;
    auto [Iterates, Since, PerhapsSince] =
        Solved.analysis().findIterationDependence(Index, LacksMerge);
    engine::LaneFacts &Lanes = Input.Blocks[At].Lanes;
    Lanes.ValueIterates |= Iterates;
    Lanes.UniformSince = std::min(Lanes.UniformSince, Since);
    Lanes.PerhapsUniformSince =
        std::min(Lanes.PerhapsUniformSince, PerhapsSince);
  }
}

} // namespace structurize

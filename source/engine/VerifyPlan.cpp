// Checks a plan, independently of the code that made it. A sound plan obeys
// SPIR-V's rules of structure (section 2.11), its policy, and the invariants on
// which the planner is built (see Planner.cpp):
//
//  1. Every jump goes to a later block, but for the back edge of a loop.
//  2. A construct is a range of blocks that is entered only at its start.
//  3. A jump takes the outermost open exit that does not pass its target.
//
// An exit is a merge block, a continue target or the next case. It is open if
// SPIR-V and the policy allow a jump to it from that place.
//
// VerifyRounds.cpp ties the plan's graph to the input's, and VerifyLanes.cpp
// shows that the blocks take each lane along the arcs of that graph. The rest
// is checked here, block by block, against the regions of PlanRegions.h.

#include "engine/Engine.h"
#include "engine/VerifyLanes.h"
#include "engine/VerifyRounds.h"

#include <algorithm>

namespace structurize::engine {
namespace {

/// Stands for an exit that a block does not have, or may not take.
constexpr BlockIndex Closed = BlockIndex::none();

/// The exits of a block: where it may jump to, other than within its region.
struct OpenTargets {
  /// The merge block of the region, if it is a selection. Otherwise this is the
  /// same as SwitchBreak.
  BlockIndex Merge = Closed;
  BlockIndex SwitchBreak = Closed;
  BlockIndex LoopBreak = Closed;
  BlockIndex Continue = Closed;
  BlockIndex NextCase = Closed;
};

/// A number of selections and switches that are left from their middle, split
/// into those that the engine added and those that the input declared.
struct EarlyExitCount {
  unsigned Added = 0;
  unsigned Kept = 0;
};

class PlanVerifier {
public:
  PlanVerifier(const Plan &Planned, const Problem &Input, const Policy &Rules)
      : Planned(Planned), Blocks(Planned.Blocks), Input(Input), Rules(Rules),
        IsJoined(Blocks.size()), IsExitTaken(Blocks.size()) {}

  /// Each group of checks relies on those before it.
  PlanError run() {
    if (Blocks.size() == 0)
      return "it has no block";
    if (PlanError Error = verifyRounds(Planned, Input))
      return Error;
    if (PlanError Error = checkEach(&PlanVerifier::checkTerminator))
      return Error;
    if (PlanError Error = Regions.find(Blocks))
      return Error;
    for (const PlanRegion &Region : Regions.All)
      DeepestDeclared =
          std::max(DeepestDeclared, Region.Depth - Region.NewDepth);
    findPredecessors();
    findEarlyExits();
    findRegionsWithContinue();
    for (auto Check :
         {&PlanVerifier::checkEdges, &PlanVerifier::checkBranch,
          &PlanVerifier::checkPolicy, &PlanVerifier::checkSingleExit,
          &PlanVerifier::checkMesaShapes})
      if (PlanError Error = checkEach(Check))
        return Error;
    return verifyLanes(
        Planned, [&](const ForwardJump &Jump) { return checkOutermost(Jump); });
  }

private:
  PlanError checkEach(PlanError (PlanVerifier::*Check)(BlockIndex)) {
    for (BlockIndex BlockId : Blocks.keys())
      if (PlanError Error = (this->*Check)(BlockId))
        return Error;
    return std::nullopt;
  }

  const PlanRegion &regionOf(BlockIndex BlockId) const {
    return Regions.All[Regions.Within[BlockId]];
  }

  static bool isInSelection(const PlanRegion &Region) {
    return Region.Kind == RegionKind::Selection ||
           Region.Kind == RegionKind::Switch || Region.Kind == RegionKind::Case;
  }

  bool isKept(RegionIndex Region) const {
    return Blocks[Regions.All[Region].Header].IsKept;
  }

  void findPredecessors() {
    Predecessors.resize(Blocks.size());
    for (BlockIndex BlockId : Blocks.keys())
      for (const Edge &Out : Blocks[BlockId].Edges)
        Predecessors[Out.To].push_back(BlockId);
  }

  /// Whether the block heads a selection or switch whose merge block is reached
  /// by several edges from one arm, and by no other. See Policy::LoneArmExits.
  bool hasLoneArmExits(BlockIndex BlockId) const {
    const PlannedBlock &Header = Blocks[BlockId];
    if (Header.Heads == Construct::None || Header.Heads == Construct::Loop ||
        Header.Edges.size() < 2)
      return false;
    // Arms are ranges, so one holds all those edges if none starts among them.
    const std::vector<BlockIndex> &Sources = Predecessors[Header.Merge];
    return Sources.size() > 1 &&
           std::none_of(
               Header.Edges.begin(), Header.Edges.end(), [&](const Edge &Out) {
                 return Out.To > Sources.front() && Out.To <= Sources.back();
               });
  }

  /// Whether the loop runs only once: no lane takes its back edge.
  bool neverRepeats(const PlannedBlock &Loop) const {
    return Blocks[Loop.Merge - 1].BranchOf == NoNode &&
           Blocks[Loop.Merge - 1].Edges.size() == 1 &&
           Blocks[Loop.Merge - 1].Edges[0].Destination == NoNode;
  }

  /// The innermost continue construct around a region that is in one.
  RegionIndex continueAround(RegionIndex Region) const {
    while (Regions.All[Region].Kind != RegionKind::Continue)
      Region = Regions.All[Region].Parent;
    return Region;
  }

  /// Whether the policy lets a continue from that region cross the switches
  /// between it and its loop.
  bool mayCrossSwitches(const PlanRegion &From) const {
    for (RegionIndex Switch = From.Switch; Switch != NoRegion;
         Switch = Regions.All[Regions.All[Switch].Parent].Switch)
      if (!allows(Rules.LoopExitFromSwitch, isKept(Switch)))
        return false;
    return true;
  }

  bool mayContinue(const PlanRegion &From) const {
    return Rules.AllowsContinue && mayCrossSwitches(From);
  }

  /// Like mayCrossSwitches, for a break. That counts as declared only if the
  /// loop is declared too.
  bool mayBreak(const PlanRegion &From) const {
    return From.Switch == NoRegion || From.Loop == NoRegion ||
           (mayCrossSwitches(From) &&
            allows(Rules.LoopExitFromSwitch, isKept(From.Loop)));
  }

  bool hasEdge(BlockIndex From, BlockIndex To) const {
    const std::vector<Edge> &Edges = Blocks[From].Edges;
    return std::any_of(Edges.begin(), Edges.end(),
                       [&](const Edge &Out) { return Out.To == To; });
  }

  bool staysInRegion(BlockIndex From, BlockIndex To) const {
    return To > From && To < regionOf(From).End;
  }

  /// Whether the block jumps to its merge block from the middle of an arm or a
  /// case, whose code goes on along the other edge.
  bool leavesMidway(BlockIndex BlockId) const {
    const PlannedBlock &Block = Blocks[BlockId];
    return Block.Heads == Construct::None &&
           hasEdge(BlockId, exitsOf(BlockId).Merge) &&
           std::any_of(
               Block.Edges.begin(), Block.Edges.end(),
               [&](const Edge &Out) { return staysInRegion(BlockId, Out.To); });
  }

  /// The exits that SPIR-V's rules give a block, whatever the policy says.
  OpenTargets exitsOf(BlockIndex BlockId) const {
    const PlanRegion &Region = regionOf(BlockId);
    OpenTargets Open;
    if (Region.Switch != NoRegion)
      Open.Merge = Open.SwitchBreak = Regions.All[Region.Switch].End;
    if (Region.Kind == RegionKind::Selection)
      Open.Merge = Region.End;
    if (Region.Kind == RegionKind::Case && Region.End != Open.SwitchBreak)
      Open.NextCase = Region.End;
    if (Region.Loop == NoRegion || Region.Kind == RegionKind::Switch)
      return Open;
    const PlanRegion &Loop = Regions.All[Region.Loop];
    if (Loop.Kind == RegionKind::LoopBody)
      Open.Continue = Loop.End;
    // A continue construct may be left only from its last block.
    if (Loop.Kind == RegionKind::LoopBody || BlockId + 1 == Loop.End)
      Open.LoopBreak = Blocks[Loop.Header].Merge;
    return Open;
  }

  bool hasRightEdgeCount(const PlannedBlock &Block) const {
    size_t Count = Block.Edges.size();
    if (Block.EndsIn == Terminator::Original)
      return Count == Planned.Graph.successors(Block.BranchOf).size();
    if (Block.EndsIn == Terminator::Dispatch)
      return Count > 1;
    return Count == (Block.EndsIn == Terminator::Unreachable ? 0 : 1);
  }

  /// Checks that the block's indices are in range and that its edges fit its
  /// terminator. All later checks rely on that.
  PlanError checkTerminator(BlockIndex BlockId) {
    const PlannedBlock &Block = Blocks[BlockId];
    auto IsOutOfRange = [&](Node N) {
      return N != NoNode && N >= Planned.Graph.size();
    };
    bool IsOfNode = Block.EndsIn == Terminator::Original ||
                    Block.EndsIn == Terminator::Select;
    if (IsOutOfRange(Block.CodeOf) || IsOutOfRange(Block.BranchOf) ||
        IsOfNode != (Block.BranchOf != NoNode) ||
        (IsOfNode && Block.CodeOf != NoNode &&
         Block.CodeOf != Block.BranchOf) ||
        !hasRightEdgeCount(Block))
      return errorAt(BlockId,
                     "its terminator does not fit its node or its edges");
    std::vector<BlockIndex> Targets;
    for (const Edge &Out : Block.Edges) {
      if (Out.To >= Blocks.size() || IsOutOfRange(Out.Destination))
        return errorAt(BlockId, "an edge leads nowhere");
      Targets.push_back(Out.To);
    }
    std::sort(Targets.begin(), Targets.end());
    if (std::adjacent_find(Targets.begin(), Targets.end()) != Targets.end())
      return errorAt(BlockId, "two of its edges go to one block");
    return std::nullopt;
  }

  /// Checks invariants 1 and 2, and that an edge out of a region takes an exit.
  PlanError checkEdges(BlockIndex BlockId) {
    const PlanRegion &Region = regionOf(BlockId);
    OpenTargets Open = exitsOf(BlockId);
    for (const Edge &Out : Blocks[BlockId].Edges) {
      BlockIndex To = Out.To;
      if (To <= BlockId) {
        if (Region.Kind != RegionKind::Continue || To != Region.Header ||
            BlockId + 1 != Region.End)
          return errorAt(BlockId,
                         "a jump goes back, and is not its loop's last");
      } else if (staysInRegion(BlockId, To)) {
        if (PlanError Error = checkEntry(BlockId, To))
          return Error;
      } else if (To != Open.Merge && To != Open.SwitchBreak &&
                 To != Open.LoopBreak && To != Open.Continue &&
                 To != Open.NextCase) {
        return errorAt(BlockId, "a jump leaves its construct by no open exit");
      }
    }
    if (Blocks[BlockId].Heads == Construct::Loop &&
        !hasEdge(Blocks[BlockId].Merge - 1, BlockId))
      return errorAt(BlockId, "its loop has no back edge");
    return std::nullopt;
  }

  /// Checks an edge that stays in its region. It may not lead into an inner
  /// construct or to the merge block of one. It must also be the only such edge
  /// to its block, since lanes may meet only where a construct ends.
  PlanError checkEntry(BlockIndex From, BlockIndex To) {
    RegionIndex Region = Regions.Within[From];
    bool StartsCase = Regions.All[Region].Kind == RegionKind::Switch;
    // To is the merge block of an inner construct if the block before is
    // deeper.
    bool IsMerge = regionOf(To - 1).Depth > Regions.All[Region].Depth;
    if ((Regions.Around[To] != Region && !StartsCase) ||
        (IsMerge && !StartsCase))
      return errorAt(From, "a jump enters a construct past its header");
    if (IsJoined[To])
      return errorAt(To, "lanes meet here, and no construct says so");
    IsJoined[To] = true;
    if (Blocks[To].Heads == Construct::Loop &&
        (From + 1 != To || Blocks[From].Edges.size() != 1))
      return errorAt(To, "its loop has no preheader");
    return std::nullopt;
  }

  /// Checks that the block has the merge instruction that its branch needs.
  PlanError checkBranch(BlockIndex BlockId) {
    const PlannedBlock &Block = Blocks[BlockId];
    bool MustSwitch =
        Block.Edges.size() > 2 || Block.EndsIn == Terminator::OneCaseSwitch;
    if (MustSwitch && Block.Heads != Construct::Switch)
      return errorAt(BlockId, "a switch has no merge");
    if (Block.Edges.empty() && Block.Heads != Construct::None)
      return errorAt(BlockId, "a header has no branch");
    if (Block.Edges.empty() && regionOf(BlockId).InContinue)
      return errorAt(BlockId, "a continue construct ends the function");
    auto Breaks = [&](const Edge &Out) {
      return !staysInRegion(BlockId, Out.To) &&
             Out.To != exitsOf(BlockId).NextCase;
    };
    bool HasMerge =
        Block.Heads == Construct::Selection || Block.Heads == Construct::Switch;
    if (Block.Edges.size() == 2 && !HasMerge &&
        std::none_of(Block.Edges.begin(), Block.Edges.end(), Breaks))
      return errorAt(BlockId, "a two-way branch has no merge, and is no break");
    if (Block.IsKept && (Block.HintOf >= Input.Blocks.size() ||
                         !Input.Blocks[Block.HintOf].Hint.NamesBlocks))
      return errorAt(BlockId,
                     "it keeps a merge that the input does not declare");
    return std::nullopt;
  }

  PlanError checkPolicy(BlockIndex BlockId) {
    const PlannedBlock &Block = Blocks[BlockId];
    const PlanRegion &Region = regionOf(BlockId);
    OpenTargets Open = exitsOf(BlockId);
    if (Region.NewDepth > Rules.MaxDepth ||
        !Rules.allowsTotalDepth(Region.Depth, DeepestDeclared))
      return errorAt(BlockId, "it nests too deep");
    bool TestsFlag =
        Block.EndsIn == Terminator::Dispatch ||
        (Block.BranchOf != NoNode && Block.BranchOf >= Input.Blocks.size());
    if (TestsFlag && Block.Edges.size() > size_t(Rules.MaxCases) + 1)
      return errorAt(BlockId, "its switch has too many cases");
    if (!Rules.AllowsOneCaseSwitch && Block.EndsIn == Terminator::OneCaseSwitch)
      return errorAt(BlockId, "the policy allows no switch with one case");
    if (!Rules.AllowsRunOnceLoop && Rules.maxImpliedDepth() == 0 &&
        Block.Heads == Construct::Loop && !Block.IsKept && neverRepeats(Block))
      return errorAt(BlockId, "the policy allows no loop that runs once");
    if (hasEdge(BlockId, Open.NextCase) &&
        !allows(Rules.Fallthrough, isKept(Region.Switch)))
      return errorAt(BlockId, "the policy allows no fallthrough");
    if ((hasEdge(BlockId, Open.LoopBreak) && !mayBreak(Region)) ||
        (hasEdge(BlockId, Open.Continue) && !mayCrossSwitches(Region)))
      return errorAt(BlockId, "the policy allows no loop exit from a switch");
    if (Region.InContinue &&
        (Block.Edges.size() > 1 || Block.Heads != Construct::None) &&
        !allows(Rules.BranchInContinue,
                isKept(continueAround(Regions.Within[BlockId]))))
      return errorAt(BlockId,
                     "the policy allows no branch in a continue construct");
    if (hasLoneArmExits(BlockId) && !allows(Rules.LoneArmExits, Block.IsKept))
      return errorAt(BlockId,
                     "the policy allows a lone arm one edge to its merge");
    if (!Rules.AllowsCodeInContinue && Region.InContinue &&
        Block.CodeOf != NoNode)
      return errorAt(BlockId,
                     "the policy allows no code in a continue construct");
    if (!Rules.AllowsSelect && Block.EndsIn == Terminator::Select)
      return errorAt(BlockId, "the policy allows no select");
    if (!Rules.AllowsIfBreak && Region.Kind == RegionKind::Selection &&
        leavesMidway(BlockId))
      return errorAt(BlockId,
                     "the policy allows no jump from within an arm to its end");
    if (!Rules.AllowsContinue && hasEdge(BlockId, Open.Continue) &&
        (Region.Kind != RegionKind::LoopBody || BlockId + 1 != Region.End))
      return errorAt(BlockId, "the policy allows no continue");
    if (!Rules.AllowsCodeInSwitch && Region.Kind == RegionKind::Case &&
        (Block.EndsIn != Terminator::Jump || Block.CodeOf != NoNode ||
         Block.Edges[0].To != Open.SwitchBreak))
      return errorAt(BlockId, "the policy allows no code in a switch");
    return std::nullopt;
  }

  /// Where the policy allows no early exit, a loop has at most one break and
  /// one continue, both outside its selections, and nothing else leaves early.
  PlanError checkSingleExit(BlockIndex BlockId) {
    if (Rules.AllowsEarlyExit)
      return std::nullopt;
    const PlannedBlock &Block = Blocks[BlockId];
    OpenTargets Open = exitsOf(BlockId);
    bool IsDirectlyInLoop = regionOf(BlockId).Kind == RegionKind::LoopBody;
    for (const Edge &Out : Block.Edges)
      if ((Out.To == Open.LoopBreak || Out.To == Open.Continue) &&
          (!IsDirectlyInLoop || std::exchange(IsExitTaken[Out.To], true)))
        return errorAt(BlockId,
                       "the policy allows a loop no second way on or out");
    bool HasMerge =
        regionOf(BlockId).Header == BlockId && isInSelection(regionOf(BlockId));
    if ((Block.Edges.size() > 1 && !HasMerge &&
         !hasEdge(BlockId, Open.LoopBreak)) ||
        (Open.SwitchBreak != Open.Merge && hasEdge(BlockId, Open.SwitchBreak)))
      return errorAt(BlockId, "the policy allows no early exit");
    if (Rules.AllowsCodeAfterLoopTest || !hasEdge(BlockId, Open.LoopBreak))
      return std::nullopt;
    if (!hasEdge(BlockId, Open.Continue))
      return errorAt(BlockId, "the policy allows no code after a loop's test");
    const PlanRegion &Loop = regionOf(BlockId);
    if (Loop.NewDepth >= Rules.MaxDepth || Loop.Depth >= Rules.MaxTotalDepth)
      return errorAt(BlockId, "the loop's test nests too deep");
    return std::nullopt;
  }

  /// Counts, for each region, the selections and switches between it and its
  /// loop that are left from their middle.
  void findEarlyExits() {
    Table<BlockIndex, bool> IsLeftEarly(Blocks.size());
    for (BlockIndex BlockId : Blocks.keys()) {
      const PlannedBlock &Block = Blocks[BlockId];
      const PlanRegion &Region = regionOf(BlockId);
      OpenTargets Open = exitsOf(BlockId);
      if (Block.EndsIn == Terminator::OneCaseSwitch || leavesMidway(BlockId))
        IsLeftEarly[Region.Header] = true;
      if (Open.SwitchBreak != Open.Merge && hasEdge(BlockId, Open.SwitchBreak))
        IsLeftEarly[Regions.All[Region.Switch].Header] = true;
    }
    for (const PlanRegion &Region : Regions.All) {
      EarlyExitCount Sum = isInSelection(Region)
                               ? EarlyExitsAround[Region.Parent]
                               : EarlyExitCount();
      if (isInSelection(Region) && Region.Kind != RegionKind::Case &&
          IsLeftEarly[Region.Header])
        ++(Blocks[Region.Header].IsKept ? Sum.Kept : Sum.Added);
      EarlyExitsAround.add(Sum);
    }
  }

  void findRegionsWithContinue() {
    HoldsContinue.resize(Regions.All.size());
    for (BlockIndex BlockId : Blocks.keys())
      if (hasEdge(BlockId, exitsOf(BlockId).Continue))
        HoldsContinue[Regions.Within[BlockId]] = true;
    for (RegionIndex Region : Regions.All.keys().backwards())
      if (HoldsContinue[Region] && isInSelection(Regions.All[Region]))
        HoldsContinue[Regions.All[Region].Parent] = true;
  }

  /// Refuses the two shapes that Policy::AvoidsMesaLostContinue rules out.
  PlanError checkMesaShapes(BlockIndex BlockId) {
    if (!Rules.AvoidsMesaLostContinue)
      return std::nullopt;
    if (const PlanRegion &Around = Regions.All[Regions.Around[BlockId]];
        Blocks[BlockId].Heads == Construct::Switch &&
        Around.Switch != NoRegion && Around.Loop != NoRegion &&
        mayContinue(Around) && hasEdge(BlockId, Blocks[BlockId].Merge))
      return errorAt(BlockId,
                     "a switch inside another one names its merge block");
    if (EarlyExitsAround[Regions.Within[BlockId]].Added > 1 &&
        hasEdge(BlockId, exitsOf(BlockId).Continue))
      return errorAt(BlockId,
                     "a continue crosses two constructs that are left early");
    return std::nullopt;
  }

  /// Checks invariant 3. verifyLanes has shown that the jump passes no target,
  /// so it remains to show that no farther exit would have done. Each exit that
  /// the planner may have had a reason to pass up is closed first.
  PlanError checkOutermost(const ForwardJump &Jump) const {
    OpenTargets Open = exitsOf(Jump.From);
    const PlanRegion &Region = regionOf(Jump.From);
    if (!Rules.AllowsEarlyExit || staysInRegion(Jump.From, Jump.To) ||
        hasOneExitOnly(Region))
      return std::nullopt;
    // A test that picks out the lanes for the next case sends all others to the
    // end of the switch, even if a farther exit is open to them.
    if (Blocks[Jump.From].EndsIn == Terminator::Dispatch &&
        hasEdge(Jump.From, Open.NextCase) && Jump.To == Open.SwitchBreak)
      return std::nullopt;
    if (Jump.Nearest >= Open.LoopBreak || !mayContinue(Region))
      Open.Continue = Closed;
    if (!mayBreak(Region))
      Open.LoopBreak = Closed;
    // Only lanes that are bound for the next iteration may take a continue. If
    // they may be mixed with others, the jump stops at the next merge block,
    // where a test separates them.
    if (!Jump.HasOneTarget && Jump.Nearest >= Open.Continue)
      return std::nullopt;
    // The planner may avoid a break out of a switch so that no lone arm arises.
    // The finished plan does not show whether one would have, so this allows
    // for it wherever it is possible.
    if (Region.Switch != NoRegion &&
        !allows(Rules.LoneArmExits, isKept(Region.Switch)) &&
        mayHaveLoneArm(Region.Switch))
      Open.SwitchBreak = Closed;
    if (Rules.AvoidsMesaLostContinue)
      closeForMesa(Jump.From, Open);
    for (BlockIndex Other : {Open.SwitchBreak, Open.Continue, Open.LoopBreak})
      if (Other > Jump.To && Other <= Jump.Nearest)
        return errorAt(Jump.From,
                       "a jump does not take the outermost open exit");
    return std::nullopt;
  }

  /// Whether the switch's merge block has no more incoming edges than the
  /// switch has outgoing ones.
  bool mayHaveLoneArm(RegionIndex Switch) const {
    const PlannedBlock &Header = Blocks[Regions.All[Switch].Header];
    return Predecessors[Header.Merge].size() <= Header.Edges.size();
  }

  /// The planner closes exits for Mesa's sake as it goes, depending on the
  /// jumps that it has placed so far. The finished plan does not show that
  /// order, so this closes every exit that it may have had cause to close.
  void closeForMesa(BlockIndex From, OpenTargets &Open) const {
    auto [Added, Kept] = EarlyExitsAround[Regions.Within[From]];
    if (Added + std::min(Kept, 1U) > 1)
      Open.Continue = Closed;
    if (RegionIndex Switch = regionOf(From).Switch;
        Switch != NoRegion && HoldsContinue[Switch])
      Open.SwitchBreak = Closed;
  }

  /// The two labels of a branch have to differ. So if both of its edges would
  /// take the same exit, they first meet at a merge block of their own, one of
  /// them by way of an empty block. This recognizes such a selection.
  bool hasOneExitOnly(const PlanRegion &Region) const {
    return Region.Kind == RegionKind::Selection &&
           Region.End == Region.Header + 2 &&
           Blocks[Region.Header + 1].CodeOf == NoNode;
  }

  const Plan &Planned;
  const PlannedBlocks &Blocks;
  const Problem &Input;
  const Policy &Rules;
  PlanRegions Regions;
  /// The deepest nesting of the constructs that the input declared.
  unsigned DeepestDeclared = 0;
  /// The predecessors of each block, in ascending order.
  Table<BlockIndex, std::vector<BlockIndex>> Predecessors;
  /// Whether an edge from the same region has been seen to lead to a block.
  Table<BlockIndex, bool> IsJoined;
  /// Whether a break or continue has been seen to lead to a block. The type is
  /// not bool, since std::exchange needs a real reference.
  Table<BlockIndex, uint8_t> IsExitTaken;
  Table<RegionIndex, EarlyExitCount> EarlyExitsAround;
  /// Whether a continue starts in the region, or in a selection inside it.
  Table<RegionIndex, bool> HoldsContinue;
};

} // namespace

std::optional<std::string> verifyPlan(const Plan &Planned, const Problem &Input,
                                      const Policy &Rules) {
  Policy Deepened =
      Rules.deepenedTo(std::min(Planned.RaisedDepth, Rules.MaxDepthForLanes));
  return PlanVerifier(Planned, Input, Deepened).run();
}

} // namespace structurize::engine

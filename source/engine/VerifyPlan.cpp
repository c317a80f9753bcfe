// Holds a plan to the three invariants of Plan.cpp, to SPIR-V's rules of
// structure (section 2.11) and to its policy.

#include "engine/Engine.h"
#include "engine/VerifyRounds.h"
#include "engine/VerifyRoutes.h"

#include <algorithm>

namespace structurize::engine {
namespace {

using Kind = PlanRegion::Kind;
constexpr BlockIndex Closed = BlockIndex::none();

/// Where a block may jump to, other than within its region.
struct Exits {
  BlockIndex Merge = Closed;
  BlockIndex SwitchBreak = Closed;
  BlockIndex LoopBreak = Closed;
  BlockIndex Continue = Closed;
  BlockIndex NextCase = Closed;
};

struct EarlyLeft {
  unsigned Added = 0;
  unsigned Kept = 0;
};

class PlanVerifier {
public:
  PlanVerifier(const Plan &Planned, const Problem &Input, const Policy &Rules)
      : Planned(Planned), Blocks(Planned.Blocks), Input(Input), Rules(Rules),
        IsJoined(Blocks.size()), IsTaken(Blocks.size()) {}

  /// Each group of checks relies on those before it.
  Flaw run() {
    if (Blocks.size() == 0)
      return "it has no block";
    if (Flaw Found = verifyRounds(Planned, Input))
      return Found;
    if (Flaw Found = checkEach(&PlanVerifier::checkTerminator))
      return Found;
    if (Flaw Found = Regions.find(Blocks))
      return Found;
    for (const PlanRegion &Each : Regions.All)
      DeepestDeclared = std::max(DeepestDeclared, Each.Depth - Each.NewDepth);
    findPredecessors();
    findEarlyExits();
    findCrossedSelections();
    for (auto Check :
         {&PlanVerifier::checkEdges, &PlanVerifier::checkBranch,
          &PlanVerifier::checkPolicy, &PlanVerifier::checkSingleExit,
          &PlanVerifier::checkMesa})
      if (Flaw Found = checkEach(Check))
        return Found;
    return verifyRoutes(Planned,
                        [&](const Route &Own) { return checkOutermost(Own); });
  }

private:
  Flaw checkEach(Flaw (PlanVerifier::*Check)(BlockIndex)) {
    for (BlockIndex At : Blocks.keys())
      if (Flaw Found = (this->*Check)(At))
        return Found;
    return std::nullopt;
  }

  const PlanRegion &regionOf(BlockIndex At) const {
    return Regions.All[Regions.Within[At]];
  }

  static bool isInSelection(const PlanRegion &Own) {
    return Own.Is == Kind::Selection || Own.Is == Kind::Switch ||
           Own.Is == Kind::Case;
  }

  bool isKept(RegionIndex At) const {
    return Blocks[Regions.All[At].Header].IsKept;
  }

  void findPredecessors() {
    Predecessors.resize(Blocks.size());
    for (BlockIndex At : Blocks.keys())
      for (const Edge &Out : Blocks[At].Edges)
        Predecessors[Out.To].push_back(At);
  }

  bool hasLoneArmExits(BlockIndex At) const {
    const PlannedBlock &Header = Blocks[At];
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

  bool neverRepeats(const PlannedBlock &Loop) const {
    return Blocks[Loop.Merge - 1].BranchOf == NoNode &&
           Blocks[Loop.Merge - 1].Edges.size() == 1 &&
           Blocks[Loop.Merge - 1].Edges[0].Destination == NoNode;
  }

  /// The innermost continue construct around a region that is in one.
  RegionIndex continueAround(RegionIndex At) const {
    while (Regions.All[At].Is != Kind::Continue)
      At = Regions.All[At].Parent;
    return At;
  }

  /// Whether the policy lets a continue from there, or a break, cross the
  /// switches between it and its loop.
  bool mayContinue(const PlanRegion &From) const {
    for (RegionIndex Switch = From.Switch; Switch != NoRegion;
         Switch = Regions.All[Regions.All[Switch].Parent].Switch)
      if (!allows(Rules.LoopExitFromSwitch, isKept(Switch)))
        return false;
    return true;
  }
  bool mayBreak(const PlanRegion &From) const {
    return From.Switch == NoRegion || From.Loop == NoRegion ||
           (mayContinue(From) &&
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

  Exits exitsOf(BlockIndex At) const {
    const PlanRegion &Own = regionOf(At);
    Exits Open;
    if (Own.Switch != NoRegion)
      Open.Merge = Open.SwitchBreak = Regions.All[Own.Switch].End;
    if (Own.Is == Kind::Selection)
      Open.Merge = Own.End;
    if (Own.Is == Kind::Case && Own.End != Open.SwitchBreak)
      Open.NextCase = Own.End;
    if (Own.Loop == NoRegion || Own.Is == Kind::Switch)
      return Open;
    const PlanRegion &Loop = Regions.All[Own.Loop];
    if (Loop.Is == Kind::LoopBody)
      Open.Continue = Loop.End;
    if (Loop.Is == Kind::LoopBody || At + 1 == Loop.End)
      Open.LoopBreak = Blocks[Loop.Header].Merge;
    return Open;
  }

  bool hasRightEdgeCount(const PlannedBlock &Own) const {
    size_t Count = Own.Edges.size();
    if (Own.EndsIn == Terminator::Original)
      return Count == Planned.Graph.successors(Own.BranchOf).size();
    if (Own.EndsIn == Terminator::Dispatch)
      return Count > 1;
    return Count == (Own.EndsIn == Terminator::Unreachable ? 0 : 1);
  }

  Flaw checkTerminator(BlockIndex At) {
    const PlannedBlock &Own = Blocks[At];
    auto IsStray = [&](Node N) {
      return N != NoNode && N >= Planned.Graph.size();
    };
    bool IsOfNode =
        Own.EndsIn == Terminator::Original || Own.EndsIn == Terminator::Select;
    if (IsStray(Own.CodeOf) || IsStray(Own.BranchOf) ||
        IsOfNode != (Own.BranchOf != NoNode) ||
        (IsOfNode && Own.CodeOf != NoNode && Own.CodeOf != Own.BranchOf) ||
        !hasRightEdgeCount(Own))
      return flawAt(At, "its terminator does not fit its node or its edges");
    std::vector<BlockIndex> Targets;
    for (const Edge &Out : Own.Edges) {
      if (Out.To >= Blocks.size() || IsStray(Out.Destination))
        return flawAt(At, "an edge leads nowhere");
      Targets.push_back(Out.To);
    }
    std::sort(Targets.begin(), Targets.end());
    if (std::adjacent_find(Targets.begin(), Targets.end()) != Targets.end())
      return flawAt(At, "two of its edges go to one block");
    return std::nullopt;
  }

  /// Invariants 1 and 2, and that an edge out of a region takes an exit.
  Flaw checkEdges(BlockIndex At) {
    const PlanRegion &Own = regionOf(At);
    Exits Open = exitsOf(At);
    for (const Edge &Out : Blocks[At].Edges) {
      BlockIndex To = Out.To;
      if (To <= At) {
        if (Own.Is != Kind::Continue || To != Own.Header || At + 1 != Own.End)
          return flawAt(At, "a jump goes back, and is not its loop's last");
      } else if (staysInRegion(At, To)) {
        if (Flaw Found = checkEntry(At, To))
          return Found;
      } else if (To != Open.Merge && To != Open.SwitchBreak &&
                 To != Open.LoopBreak && To != Open.Continue &&
                 To != Open.NextCase) {
        return flawAt(At, "a jump leaves its construct by no open exit");
      }
    }
    if (Blocks[At].Heads == Construct::Loop &&
        !hasEdge(Blocks[At].Merge - 1, At))
      return flawAt(At, "its loop has no back edge");
    return std::nullopt;
  }

  Flaw checkEntry(BlockIndex From, BlockIndex To) {
    RegionIndex Own = Regions.Within[From];
    bool StartsCase = Regions.All[Own].Is == Kind::Switch;
    // Past the end of a construct, the block before is deeper.
    bool IsMerge = regionOf(To - 1).Depth > Regions.All[Own].Depth;
    if ((Regions.Around[To] != Own && !StartsCase) || (IsMerge && !StartsCase))
      return flawAt(From, "a jump enters a construct past its header");
    if (IsJoined[To])
      return flawAt(To, "lanes meet here, and no construct says so");
    IsJoined[To] = true;
    if (Blocks[To].Heads == Construct::Loop &&
        (From + 1 != To || Blocks[From].Edges.size() != 1))
      return flawAt(To, "its loop has no preheader");
    return std::nullopt;
  }

  Flaw checkBranch(BlockIndex At) {
    const PlannedBlock &Own = Blocks[At];
    bool MustSwitch =
        Own.Edges.size() > 2 || Own.EndsIn == Terminator::OneCaseSwitch;
    if (MustSwitch && Own.Heads != Construct::Switch)
      return flawAt(At, "a switch has no merge");
    if (Own.Edges.empty() && Own.Heads != Construct::None)
      return flawAt(At, "a header has no branch");
    if (Own.Edges.empty() && regionOf(At).InContinue)
      return flawAt(At, "a continue construct ends the function");
    auto Breaks = [&](const Edge &Out) {
      return !staysInRegion(At, Out.To) && Out.To != exitsOf(At).NextCase;
    };
    bool HasMerge =
        Own.Heads == Construct::Selection || Own.Heads == Construct::Switch;
    if (Own.Edges.size() == 2 && !HasMerge &&
        std::none_of(Own.Edges.begin(), Own.Edges.end(), Breaks))
      return flawAt(At, "a two-way branch has no merge, and is no break");
    if (Own.IsKept && (Own.HintOf >= Input.Blocks.size() ||
                       !Input.Blocks[Own.HintOf].Hint.NamesBlocks))
      return flawAt(At, "it keeps a merge that the input does not declare");
    return std::nullopt;
  }

  Flaw checkPolicy(BlockIndex At) {
    const PlannedBlock &Own = Blocks[At];
    const PlanRegion &Region = regionOf(At);
    Exits Open = exitsOf(At);
    if (Region.NewDepth > Rules.MaxDepth ||
        !Rules.allowsTotalDepth(Region.Depth, DeepestDeclared))
      return flawAt(At, "it nests too deep");
    bool TestsFlag =
        Own.EndsIn == Terminator::Dispatch ||
        (Own.BranchOf != NoNode && Own.BranchOf >= Input.Blocks.size());
    if (TestsFlag && Own.Edges.size() > size_t(Rules.MaxCases) + 1)
      return flawAt(At, "its switch has too many cases");
    if (!Rules.AllowsOneCaseSwitch && Own.EndsIn == Terminator::OneCaseSwitch)
      return flawAt(At, "the policy allows no switch with one case");
    if (!Rules.AllowsRunOnceLoop && Rules.maxImpliedDepth() == 0 &&
        Own.Heads == Construct::Loop && !Own.IsKept && neverRepeats(Own))
      return flawAt(At, "the policy allows no loop that runs once");
    if (hasEdge(At, Open.NextCase) &&
        !allows(Rules.Fallthrough, isKept(Region.Switch)))
      return flawAt(At, "the policy allows no fallthrough");
    if ((hasEdge(At, Open.LoopBreak) && !mayBreak(Region)) ||
        (hasEdge(At, Open.Continue) && !mayContinue(Region)))
      return flawAt(At, "the policy allows no loop exit from a switch");
    if (Region.InContinue &&
        (Own.Edges.size() > 1 || Own.Heads != Construct::None) &&
        !allows(Rules.BranchInContinue,
                isKept(continueAround(Regions.Within[At]))))
      return flawAt(At, "the policy allows no branch in a continue construct");
    if (hasLoneArmExits(At) && !allows(Rules.LoneArmExits, Own.IsKept))
      return flawAt(At, "the policy allows a lone arm one edge to its merge");
    if (!Rules.AllowsCodeInContinue && Region.InContinue &&
        Own.CodeOf != NoNode)
      return flawAt(At, "the policy allows no code in a continue construct");
    if (!Rules.AllowsSelect && Own.EndsIn == Terminator::Select)
      return flawAt(At, "the policy allows no select");
    return std::nullopt;
  }

  Flaw checkSingleExit(BlockIndex At) {
    if (Rules.AllowsEarlyExit)
      return std::nullopt;
    const PlannedBlock &Own = Blocks[At];
    Exits Open = exitsOf(At);
    bool IsInLoopAlone = regionOf(At).Is == Kind::LoopBody;
    for (const Edge &Out : Own.Edges)
      if ((Out.To == Open.LoopBreak || Out.To == Open.Continue) &&
          (!IsInLoopAlone || std::exchange(IsTaken[Out.To], true)))
        return flawAt(At, "the policy allows a loop no second way on or out");
    bool HasMerge = regionOf(At).Header == At && isInSelection(regionOf(At));
    if ((Own.Edges.size() > 1 && !HasMerge && !hasEdge(At, Open.LoopBreak)) ||
        (Open.SwitchBreak != Open.Merge && hasEdge(At, Open.SwitchBreak)))
      return flawAt(At, "the policy allows no early exit");
    return std::nullopt;
  }

  /// For each region, the selections and switches between it and its loop that
  /// are left from their middle.
  void findEarlyExits() {
    Table<BlockIndex, bool> IsLeftEarly(Blocks.size());
    for (BlockIndex At : Blocks.keys()) {
      const PlannedBlock &Own = Blocks[At];
      const PlanRegion &Region = regionOf(At);
      Exits Open = exitsOf(At);
      auto Stays = [&](const Edge &Out) { return staysInRegion(At, Out.To); };
      if (Own.EndsIn == Terminator::OneCaseSwitch ||
          (Own.Heads == Construct::None && hasEdge(At, Open.Merge) &&
           std::any_of(Own.Edges.begin(), Own.Edges.end(), Stays)))
        IsLeftEarly[Region.Header] = true;
      if (Open.SwitchBreak != Open.Merge && hasEdge(At, Open.SwitchBreak))
        IsLeftEarly[Regions.All[Region.Switch].Header] = true;
    }
    for (const PlanRegion &Own : Regions.All) {
      EarlyLeft Sum = isInSelection(Own) ? LeftEarly[Own.Parent] : EarlyLeft();
      if (isInSelection(Own) && Own.Is != Kind::Case && IsLeftEarly[Own.Header])
        ++(Blocks[Own.Header].IsKept ? Sum.Kept : Sum.Added);
      LeftEarly.add(Sum);
    }
  }

  void findCrossedSelections() {
    HoldsContinue.resize(Regions.All.size());
    for (BlockIndex At : Blocks.keys())
      if (hasEdge(At, exitsOf(At).Continue))
        HoldsContinue[Regions.Within[At]] = true;
    for (RegionIndex At : Regions.All.keys().backwards())
      if (HoldsContinue[At] && isInSelection(Regions.All[At]))
        HoldsContinue[Regions.All[At].Parent] = true;
  }

  Flaw checkMesa(BlockIndex At) {
    if (!Rules.AvoidsMesaLostContinue)
      return std::nullopt;
    if (const PlanRegion &Around = Regions.All[Regions.Around[At]];
        Blocks[At].Heads == Construct::Switch && Around.Switch != NoRegion &&
        Around.Loop != NoRegion && mayContinue(Around) &&
        hasEdge(At, Blocks[At].Merge))
      return flawAt(At, "a switch inside another one names its merge block");
    if (LeftEarly[Regions.Within[At]].Added > 1 &&
        hasEdge(At, exitsOf(At).Continue))
      return flawAt(At,
                    "a continue crosses two constructs that are left early");
    return std::nullopt;
  }

  /// Invariant 3. verifyRoutes has seen that the exit passes no target.
  Flaw checkOutermost(const Route &Own) const {
    Exits Open = exitsOf(Own.From);
    const PlanRegion &Region = regionOf(Own.From);
    if (!Rules.AllowsEarlyExit || staysInRegion(Own.From, Own.To) ||
        hasOneExitOnly(Region))
      return std::nullopt;
    // A test that picks out the lanes which fall through breaks with the rest.
    if (Blocks[Own.From].EndsIn == Terminator::Dispatch &&
        hasEdge(Own.From, Open.NextCase) && Own.To == Open.SwitchBreak)
      return std::nullopt;
    if (Own.Nearest >= Open.LoopBreak || !mayContinue(Region))
      Open.Continue = Closed;
    if (!mayBreak(Region))
      Open.LoopBreak = Closed;
    // A continue takes no lane that is bound elsewhere, so those are sorted out
    // at the next merge.
    if (!Own.IsSingle && Own.Nearest >= Open.Continue)
      return std::nullopt;
    // Which arms would reach a merge block is known only before the plan is.
    if (Region.Switch != NoRegion &&
        !allows(Rules.LoneArmExits, isKept(Region.Switch)) &&
        mayHaveLoneArm(Region.Switch))
      Open.SwitchBreak = Closed;
    if (Rules.AvoidsMesaLostContinue)
      closeForMesa(Own.From, Open);
    for (BlockIndex Other : {Open.SwitchBreak, Open.Continue, Open.LoopBreak})
      if (Other > Own.To && Other <= Own.Nearest)
        return flawAt(Own.From, "a jump does not take the outermost open exit");
    return std::nullopt;
  }

  /// Whether no case takes a second edge to the merge block.
  bool mayHaveLoneArm(RegionIndex Switch) const {
    const PlannedBlock &Header = Blocks[Regions.All[Switch].Header];
    return Predecessors[Header.Merge].size() <= Header.Edges.size();
  }

  /// The workaround closes exits as it goes, so the finished plan shows only
  /// which of them it may have had cause to close.
  void closeForMesa(BlockIndex From, Exits &Open) const {
    auto [Added, Kept] = LeftEarly[Regions.Within[From]];
    if (Added + std::min(Kept, 1U) > 1)
      Open.Continue = Closed;
    if (RegionIndex Switch = regionOf(From).Switch;
        Switch != NoRegion && HoldsContinue[Switch])
      Open.SwitchBreak = Closed;
  }

  /// The two labels of a branch have to differ. So where both of its edges have
  /// one exit, they meet at a merge of their own first, one by an empty block.
  bool hasOneExitOnly(const PlanRegion &Own) const {
    return Own.Is == Kind::Selection && Own.End == Own.Header + 2 &&
           Blocks[Own.Header + 1].CodeOf == NoNode;
  }

  const Plan &Planned;
  const PlannedBlocks &Blocks;
  const Problem &Input;
  const Policy &Rules;
  PlanRegions Regions;
  unsigned DeepestDeclared = 0;
  /// In ascending order.
  Table<BlockIndex, std::vector<BlockIndex>> Predecessors;
  /// Whether an edge from the same region has been seen to lead to a block.
  Table<BlockIndex, bool> IsJoined;
  /// The same for a break or continue.
  Table<BlockIndex, uint8_t> IsTaken;
  Table<RegionIndex, EarlyLeft> LeftEarly;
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

// Builds the scope tree, after Ramsey, "Beyond Relooper" (ICFP 2022). There a
// block with one predecessor nests in that predecessor's branch, as an arm, and
// a join follows its immediate dominator:
//
//        A              A
//       / \             |- B   arm
//      B   C     =>     |- C   arm
//       \ /             '- J   follow
//        J
//
// SPIR-V needs two more rules. A block that leaves a loop hangs below that loop
// as a follow, and a merge block that the input declared hangs below its header
// even if it has only one predecessor:
//
//          E            E
//          |            '- loop H    arm
//      .-> H --> X         |- H      arm
//      |   |         =>    |  '- B   arm
//      '-- B               |- latch
//                          '- X      follow
//
// Both rules only move a block up the tree. So every forward edge into a
// subtree still goes to its root, and the subtree can be laid out as one range
// with one entry. Blocks are added in reverse postorder, so the predecessors of
// each are in the tree by the time that it is.

#include "engine/ScopeTree.h"

#include <algorithm>

namespace structurize::engine {
namespace {

class ScopeTreeBuilder {
public:
  ScopeTreeBuilder(const Problem &Input, const Policy &Rules,
                   const Placement &Placed)
      : Input(Input), Graph(Input.Graph), Rules(Rules), Placed(Placed),
        ScopeOf(Graph.size()), EntryOf(Graph.size()),
        LoopScope(Placed.Loops.size(), NoScope), LatchOf(Placed.Loops.size()),
        ClaimsOn(Graph.size()), IsSensitive(Input.hasSensitiveBlock()) {}

  ScopeTree run() {
    Scopes.reserve(Graph.size() + 2 * Placed.Loops.size());
    for (Node Block : Graph.nodes())
      addBlock(Block);
    for (Node Block : Graph.nodes())
      for (Node To : Graph.successors(Block))
        Scopes[ScopeOf[Block]].Successors.push_back(
            To > Block ? EntryOf[To] : LatchOf[Placed.LoopOf[To]]);
    return {std::move(Scopes), std::move(Nest)};
  }

private:
  ScopeIndex add(ScopeKind Kind, Node Block, LoopIndex Loop, ScopeIndex Parent,
                 ScopeRole Role) {
    ScopeIndex Index = Scopes.add();
    Scope &Added = Scopes[Index];
    Added.Kind = Kind;
    Added.Role = Role;
    Added.Block = Block;
    Added.Loop = LoopScope[Loop];
    OutermostSwitch.add(NoScope);
    if (Parent != NoScope && Scopes[Parent].Loop == Added.Loop)
      OutermostSwitch[Index] = OutermostSwitch[Parent];
    if (OutermostSwitch[Index] == NoScope && Kind == ScopeKind::Block &&
        Input.Blocks[Block].IsSwitch)
      OutermostSwitch[Index] = Index;
    if (Parent == NoScope) {
      Nest.addRoot(Index);
    } else {
      Nest.add(Index, Parent);
      Scopes[Parent].Children.push_back(Index);
    }
    return Index;
  }

  /// A loop header gets three scopes: the loop, the block itself and the latch.
  void addBlock(Node Block) {
    LoopIndex Loop = Placed.LoopOf[Block];
    bool IsHeader = Placed.isHeader(Block);
    LoopIndex OuterLoop = IsHeader ? Placed.Nest.parent(Loop) : Loop;
    ScopeIndex Entry =
        attach(IsHeader ? ScopeKind::Loop : ScopeKind::Block, Block, OuterLoop);
    EntryOf[Block] = ScopeOf[Block] = Entry;
    if (IsHeader) {
      Scopes[Entry].KeepsHint = Placed.Loops[Loop].KeepsHint;
      LoopScope[Loop] = Entry;
      ScopeOf[Block] =
          add(ScopeKind::Block, Block, Loop, Entry, ScopeRole::Arm);
      LatchOf[Loop] =
          add(ScopeKind::Latch, Block, Loop, Entry, ScopeRole::Latch);
    }

    const BlockFacts &Facts = Input.Blocks[Block];
    Scopes[ScopeOf[Block]].IsConvergent = Facts.Lanes.isConvergent();
    bool DeclaresSelection =
        Facts.Hint.declares(MergeHint::Kind::Selection) &&
        (Facts.IsSwitch || Graph.successors(Block).size() > 1);
    if (DeclaresSelection && Facts.Hint.Merge != NoNode)
      ClaimsOn[Facts.Hint.Merge].push_back(ScopeOf[Block]);
    else if (DeclaresSelection)
      // Its merge block is unreachable, and no such block may stand in a
      // continue construct.
      Scopes[ScopeOf[Block]].KeepsHint = !Placed.InContinue[Block];
  }

  /// Hangs Block below the deepest scope that holds all its predecessors and
  /// stands in OuterLoop, or below the selection whose merge block it is.
  ScopeIndex attach(ScopeKind Kind, Node Block, LoopIndex OuterLoop) {
    if (Block == FirstNode)
      return add(Kind, Block, OuterLoop, NoScope, ScopeRole::Arm);
    if (Placed.Loops[OuterLoop].Continue == Block)
      return add(Kind, Block, OuterLoop, LoopScope[OuterLoop],
                 ScopeRole::Continue);

    Sources.clear();
    ScopeIndex Parent = NoScope;
    for (Node From : Graph.predecessors(Block))
      if (From < Block) {
        Sources.push_back(ScopeOf[From]);
        Parent = Nest.commonAncestor(Parent, ScopeOf[From]);
      }
    // If all predecessors are in loops that Block is not in, it follows the
    // outermost of those.
    LoopIndex Inner = Placed.LoopOf[Scopes[Parent].Block];
    LoopIndex ExitedLoop =
        Placed.Nest.ancestorAt(Inner, Placed.Nest.depth(OuterLoop) + 1);
    if (ExitedLoop != OuterLoop)
      Parent = LoopScope[ExitedLoop];
    bool IsPinned =
        ExitedLoop != OuterLoop && Placed.Loops[ExitedLoop].KeepsHint;
    // A selection can keep its hint if it stands in the same loop and holds all
    // the predecessors. A block is the merge of only one construct, and the
    // outermost claim wins.
    for (ScopeIndex Claimant : ClaimsOn[Block])
      if (!IsPinned && Scopes[Claimant].Loop == LoopScope[OuterLoop] &&
          Nest.encloses(Claimant, Parent)) {
        Parent = Claimant;
        IsPinned = Scopes[Claimant].KeepsHint = true;
      }
    const BlockFacts &Facts = Input.Blocks[Block];
    if (Facts.IsUnifiedExit)
      Parent = EntryOf[FirstNode];

    // Lanes meet at a declared continue target, even if the policy allows it no
    // continue construct. They need not meet in a case, so it leaves those.
    const PlacedLoop &Loop = Placed.Loops[OuterLoop];
    bool LeavesCases = IsSensitive && !IsPinned && Loop.FollowsHint &&
                       Input.Blocks[Loop.Header].Hint.Continue == Block &&
                       OutermostSwitch[Parent] != NoScope;
    if (LeavesCases)
      Parent = OutermostSwitch[Parent];

    bool IsArm = !IsPinned && !LeavesCases && !Facts.IsReconvergencePoint &&
                 !Facts.IsUnifiedExit && Sources.size() == 1 &&
                 Sources[0] == Parent &&
                 (Rules.AllowsCodeInSwitch ||
                  !Input.Blocks[Scopes[Parent].Block].IsSwitch);
    ScopeIndex Index = add(Kind, Block, OuterLoop, Parent,
                           IsArm ? ScopeRole::Arm : ScopeRole::Follow);
    Scopes[Index].IsPinned = IsPinned;
    if (!IsArm)
      relateToSiblings(Index);
    if (LeavesCases)
      Scopes[Index].FallthroughSource = NoScope;
    return Index;
  }

  /// Sets the Layer and the FallthroughSource of the follow just attached.
  void relateToSiblings(ScopeIndex Follow) {
    Scope &Join = Scopes[Follow];
    Join.Layer = 1;
    bool IsParentTarget = false;
    bool HasSeveralSources = false;
    for (ScopeIndex Source : Sources) {
      if (Source == Nest.parent(Follow)) {
        IsParentTarget = true;
        continue;
      }
      ScopeIndex Sibling = Nest.ancestorAt(Source, Nest.depth(Follow));
      Join.Layer = std::max(Join.Layer, Scopes[Sibling].Layer + 1);
      HasSeveralSources |= Join.FallthroughSource != NoScope &&
                           Join.FallthroughSource != Sibling;
      Join.FallthroughSource = Sibling;
    }
    if (!IsParentTarget || HasSeveralSources)
      Join.FallthroughSource = NoScope;
  }

  const Problem &Input;
  const Digraph &Graph;
  const Policy &Rules;
  const Placement &Placed;
  Table<ScopeIndex, Scope> Scopes;
  TreeOf<ScopeIndex> Nest;
  /// The scope that holds each block's code and branch.
  Table<Node, ScopeIndex> ScopeOf;
  /// Where a forward branch to each block goes. For a header that is its loop.
  Table<Node, ScopeIndex> EntryOf;
  Table<LoopIndex, ScopeIndex> LoopScope;
  Table<LoopIndex, ScopeIndex> LatchOf;
  /// The selections that name a block as their merge, outermost first.
  Table<Node, std::vector<ScopeIndex>> ClaimsOn;
  bool IsSensitive;
  /// For each scope, the first switch on the way down to it from its loop.
  Table<ScopeIndex, ScopeIndex> OutermostSwitch;
  /// The predecessors of the block being attached, without back edges.
  std::vector<ScopeIndex> Sources;
};

} // namespace

ScopeTree buildScopeTree(const Problem &Input, const Policy &Rules,
                         const Placement &Placed) {
  return ScopeTreeBuilder(Input, Rules, Placed).run();
}

} // namespace structurize::engine

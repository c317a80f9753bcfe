// Builds the scope tree. As in Ramsey, "Beyond Relooper" (ICFP 2022), a block
// with one predecessor nests in that one's branch, and a join follows its
// dominator. We also hang a block that leaves a loop below that loop, and a
// kept merge block below its header.
//
//        A              A
//       / \             |- B   arm
//      B   C     =>     |- C   arm
//       \ /             '- J   follow
//        J

#include "engine/ScopeTree.h"

#include <algorithm>

namespace structurize::engine {
namespace {

class TreeBuilder {
public:
  TreeBuilder(const Problem &Input, const Placement &Placed)
      : Input(Input), Graph(Input.Graph), Placed(Placed), ScopeOf(Graph.size()),
        EntryOf(Graph.size()), LoopScope(Placed.Loops.size(), NoScope),
        LatchOf(Placed.Loops.size()), Claims(Graph.size()) {}

  ScopeTree run() {
    Scopes.reserve(Graph.size() + 2 * Placed.Loops.size());
    for (Node Block : Graph.nodes())
      addBlock(Block);
    for (Node Block : Graph.nodes())
      for (Node To : Graph.successors(Block))
        Scopes[ScopeOf[Block]].Successors.push_back(
            To > Block ? EntryOf[To] : LatchOf[Placed.LoopOf[To]]);
    return {std::move(Scopes), std::move(Shape)};
  }

private:
  ScopeIndex add(Scope::Kind Is, Node Block, LoopIndex Loop, ScopeIndex Parent,
                 Role As) {
    ScopeIndex Index = Scopes.add();
    Scope &Added = Scopes[Index];
    Added.Is = Is;
    Added.As = As;
    Added.Block = Block;
    Added.Loop = LoopScope[Loop];
    if (Parent == NoScope) {
      Shape.addRoot(Index);
    } else {
      Shape.add(Index, Parent);
      Scopes[Parent].Children.push_back(Index);
    }
    return Index;
  }

  void addBlock(Node Block) {
    LoopIndex Own = Placed.LoopOf[Block];
    bool IsHeader = Placed.isHeader(Block);
    LoopIndex Around = IsHeader ? Placed.Nest.parent(Own) : Own;
    ScopeIndex Entry = attach(IsHeader ? Scope::Kind::Loop : Scope::Kind::Block,
                              Block, Around);
    EntryOf[Block] = ScopeOf[Block] = Entry;
    if (IsHeader) {
      Scopes[Entry].KeepsHint = Placed.Loops[Own].KeepsHint;
      LoopScope[Own] = Entry;
      ScopeOf[Block] = add(Scope::Kind::Block, Block, Own, Entry, Role::Arm);
      LatchOf[Own] = add(Scope::Kind::Latch, Block, Own, Entry, Role::Latch);
    }

    const BlockFacts &Facts = Input.Blocks[Block];
    Scopes[ScopeOf[Block]].IsConvergent = Facts.Lanes.isConvergent();
    bool Selects = Facts.Hint.declares(MergeHint::Kind::Selection) &&
                   (Facts.IsSwitch || Graph.successors(Block).size() > 1);
    if (Selects && Facts.Hint.Merge != NoNode)
      Claims[Facts.Hint.Merge].push_back(ScopeOf[Block]);
    else if (Selects) // A dead merge block would end the function.
      Scopes[ScopeOf[Block]].KeepsHint = !Placed.InContinue[Block];
  }

  /// Hangs the block below the deepest scope that holds all its predecessors
  /// and stands in the same loop.
  ScopeIndex attach(Scope::Kind Is, Node Block, LoopIndex Around) {
    if (Block == FirstNode)
      return add(Is, Block, Around, NoScope, Role::Arm);
    if (Placed.Loops[Around].Continue == Block)
      return add(Is, Block, Around, LoopScope[Around], Role::Continue);

    Sources.clear();
    ScopeIndex Parent = NoScope;
    for (Node From : Graph.predecessors(Block))
      if (From < Block) {
        Sources.push_back(ScopeOf[From]);
        Parent = Shape.commonAncestor(Parent, ScopeOf[From]);
      }
    LoopIndex Inner = Placed.LoopOf[Scopes[Parent].Block];
    LoopIndex Left =
        Placed.Nest.ancestorAt(Inner, Placed.Nest.depth(Around) + 1);
    if (Left != Around)
      Parent = LoopScope[Left];
    bool IsPinned = Left != Around && Placed.Loops[Left].KeepsHint;
    for (ScopeIndex Claimant : Claims[Block])
      if (!IsPinned && Scopes[Claimant].Loop == LoopScope[Around] &&
          Shape.encloses(Claimant, Parent)) {
        Parent = Claimant;
        IsPinned = Scopes[Claimant].KeepsHint = true;
      }

    bool IsArm = !IsPinned && !Input.Blocks[Block].IsMeeting &&
                 Sources.size() == 1 && Sources[0] == Parent;
    ScopeIndex Index =
        add(Is, Block, Around, Parent, IsArm ? Role::Arm : Role::Follow);
    Scopes[Index].IsPinned = IsPinned;
    if (!IsArm)
      relateToSiblings(Index);
    return Index;
  }

  void relateToSiblings(ScopeIndex Follow) {
    Scope &Own = Scopes[Follow];
    Own.Layer = 1;
    bool Direct = false;
    bool SeveralFeeders = false;
    for (ScopeIndex Source : Sources) {
      if (Source == Shape.parent(Follow)) {
        Direct = true;
        continue;
      }
      ScopeIndex Sibling = Shape.ancestorAt(Source, Shape.depth(Follow));
      Own.Layer = std::max(Own.Layer, Scopes[Sibling].Layer + 1);
      SeveralFeeders |= Own.Feeder != NoScope && Own.Feeder != Sibling;
      Own.Feeder = Sibling;
    }
    if (!Direct || SeveralFeeders)
      Own.Feeder = NoScope;
  }

  const Problem &Input;
  const Digraph &Graph;
  const Placement &Placed;
  Table<ScopeIndex, Scope> Scopes;
  TreeOf<ScopeIndex> Shape;
  Table<Node, ScopeIndex> ScopeOf;
  /// Where a forward branch to the block goes: to its loop, if it is a header.
  Table<Node, ScopeIndex> EntryOf;
  Table<LoopIndex, ScopeIndex> LoopScope;
  Table<LoopIndex, ScopeIndex> LatchOf;
  /// The selections that name a block as their merge, outermost first.
  Table<Node, std::vector<ScopeIndex>> Claims;
  /// The predecessors of the block being attached, without back edges.
  std::vector<ScopeIndex> Sources;
};

} // namespace

ScopeTree buildScopeTree(const Problem &Input, const Placement &Placed) {
  return TreeBuilder(Input, Placed).run();
}

} // namespace structurize::engine

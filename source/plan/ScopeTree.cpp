#include "plan/ScopeTree.h"

namespace structurize {
namespace {

class TreeBuilder {
public:
  TreeBuilder(const Problem &Input, const Placement &Placed)
      : Input(Input), Graph(Input.Graph), Placed(Placed), ScopeOf(Graph.size()),
        EntryOf(Graph.size()), LoopScope(Placed.Loops.size(), NoNode),
        LatchOf(Placed.Loops.size()) {}

  ScopeTree run() {
    Scopes.reserve(Graph.size() + 2 * Placed.Loops.size());
    for (Node Block : llvm::seq(Graph.size()))
      addBlock(Block);
    for (Node Block : llvm::seq(Graph.size()))
      for (Node To : Graph.successors(Block))
        Scopes[ScopeOf[Block]].Successors.push_back(
            To > Block ? EntryOf[To] : LatchOf[Placed.LoopOf[To]]);
    return {std::move(Scopes), std::move(Shape)};
  }

private:
  Node add(Scope::Kind Is, Node Block, LoopIndex Loop, Node Parent, Role As) {
    Node Index = Scopes.size();
    Scope &Added = Scopes.emplace_back();
    Added.Is = Is;
    Added.As = As;
    Added.Block = Block;
    Added.Loop = LoopScope[Loop];
    if (Parent == NoNode) {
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
    Node Entry = attach(IsHeader ? Scope::Kind::Loop : Scope::Kind::Block,
                        Block, Around);
    EntryOf[Block] = ScopeOf[Block] = Entry;
    if (IsHeader) {
      Scopes[Entry].KeepsHint = Placed.Loops[Own].KeepsHint;
      LoopScope[Own] = Entry;
      ScopeOf[Block] = add(Scope::Kind::Block, Block, Own, Entry, Role::Arm);
      LatchOf[Own] = add(Scope::Kind::Latch, Block, Own, Entry, Role::Latch);
    }

    const BlockFacts &Facts = Input.Blocks[Block];
    Scopes[ScopeOf[Block]].IsConvergent = Facts.IsConvergent;
    bool Selects = Facts.Hint.Is == MergeHint::Kind::Selection &&
                   (Facts.IsSwitch || Graph.successors(Block).size() > 1);
    if (Selects && Facts.Hint.Merge != NoNode)
      Claims[Facts.Hint.Merge].push_back(ScopeOf[Block]);
    else if (Selects) // A dead merge block would end the function.
      Scopes[ScopeOf[Block]].KeepsHint = !Placed.InContinue[Block];
  }

  /// Hangs the block below the deepest scope that holds all its predecessors
  /// and stands in the same loop.
  Node attach(Scope::Kind Is, Node Block, LoopIndex Around) {
    if (Block == 0)
      return add(Is, Block, Around, NoNode, Role::Arm);
    if (Placed.Loops[Around].Continue == Block)
      return add(Is, Block, Around, LoopScope[Around], Role::Continue);

    SmallVector<Node> Sources;
    Node Parent = NoNode;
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
    for (Node Claimant : Claims.lookup(Block))
      if (!IsPinned && Scopes[Claimant].Loop == LoopScope[Around] &&
          Shape.encloses(Claimant, Parent)) {
        Parent = Claimant;
        IsPinned = Scopes[Claimant].KeepsHint = true;
      }

    bool IsArm = !IsPinned && Sources.size() == 1 && Sources[0] == Parent;
    Node Index =
        add(Is, Block, Around, Parent, IsArm ? Role::Arm : Role::Follow);
    Scopes[Index].IsPinned = IsPinned;
    if (!IsArm)
      relateToSiblings(Index, Sources);
    return Index;
  }

  void relateToSiblings(Node Follow, ArrayRef<Node> Sources) {
    Scope &Own = Scopes[Follow];
    Own.Layer = 1;
    bool Direct = false;
    bool SeveralFeeders = false;
    for (Node Source : Sources) {
      if (Source == Shape.parent(Follow)) {
        Direct = true;
        continue;
      }
      Node Sibling = Shape.ancestorAt(Source, Shape.depth(Follow));
      Own.Layer = std::max(Own.Layer, Scopes[Sibling].Layer + 1);
      SeveralFeeders |= Own.Feeder != NoNode && Own.Feeder != Sibling;
      Own.Feeder = Sibling;
    }
    if (!Direct || SeveralFeeders)
      Own.Feeder = NoNode;
  }

  const Problem &Input;
  const Digraph &Graph;
  const Placement &Placed;
  std::vector<Scope> Scopes;
  Tree Shape;
  std::vector<Node> ScopeOf;
  /// Where a forward branch to the block goes: to its loop, if it is a header.
  std::vector<Node> EntryOf;
  std::vector<Node> LoopScope;
  std::vector<Node> LatchOf;
  /// The selections that name a block as their merge, outermost first.
  DenseMap<Node, SmallVector<Node, 1>> Claims;
};

} // namespace

ScopeTree buildScopeTree(const Problem &Input, const Placement &Placed) {
  return TreeBuilder(Input, Placed).run();
}

} // namespace structurize

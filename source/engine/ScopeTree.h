// The scope tree says how the output nests. It is the dominator tree, adjusted
// so that each loop construct and each kept selection is one subtree. A scope
// is a node of that tree: a block, a loop, or a loop's back edge.

#ifndef STRUCTURIZE_ENGINE_SCOPETREE_H
#define STRUCTURIZE_ENGINE_SCOPETREE_H

#include "engine/Placement.h"

namespace structurize::engine {

using ScopeIndex = Index<struct ScopeIndexTag>;
constexpr ScopeIndex NoScope = ScopeIndex::none();

/// What a scope is to its parent. Children are laid out in this order, except
/// that a case comes right after the one that falls into it.
enum class ScopeRole : uint8_t {
  /// Only the parent's branch leads here, so it can nest in the parent's
  /// selection. A loop's header block is the arm of its loop.
  Arm,
  /// The parent's switch leads here, and the case before falls through to here.
  Case,
  /// The start of the parent loop's continue construct.
  Continue,
  /// The parent loop's back edge.
  Latch,
  /// It comes after the parent's construct. It is a join, an exit of the parent
  /// loop, or the merge block that the parent's hint names.
  Follow,
};

/// A wrapper is an added construct that runs once and ends just before a
/// follow, so that a jump to that follow can be a break. It is a switch with
/// one case, or a loop that never repeats.
enum class Wrapper : uint8_t { None, Switch, Loop };

enum class ScopeKind : uint8_t {
  Block,
  Loop,
  /// Stands for the end of an iteration, and is the last scope inside its loop.
  /// Back edges go here, which makes every jump a forward one.
  Latch,
};

/// What a scope is, apart from its links to others.
struct ScopeFacts {
  ScopeKind Kind = ScopeKind::Block;
  ScopeRole Role = ScopeRole::Arm;
  /// For a follow, the wrapper that runs from its parent up to it.
  Wrapper WrappedBy = Wrapper::None;
  /// Whether this follow is the merge block of its parent's kept hint. It must
  /// then be the first thing after that construct.
  bool IsPinned = false;
  /// Whether the selection or loop that it heads is kept from the input.
  bool KeepsHint = false;
  /// The block itself, or the header of the loop for a loop or a latch.
  Node Block = NoNode;
  /// How many levels of loops its subtree has.
  uint32_t LoopHeight = 0;
};

/// buildScopeTree fills in only the fields that describe the graph. The sums
/// over subtrees, the wrappers and the fallthroughs come from chooseFreeJumps.
struct Scope : ScopeFacts {
  /// Whether its subtree has a convergent block.
  bool IsConvergent = false;
  /// The innermost loop around it.
  ScopeIndex Loop = NoScope;
  /// For a follow that its parent branches to, the one sibling that holds all
  /// its other predecessors, if there is one. That could fall through into it.
  ScopeIndex FallthroughSource = NoScope;
  /// The case that this one falls through into.
  ScopeIndex FallsInto = NoScope;
  /// The nearest scope outside its subtree that the subtree jumps to.
  ScopeIndex NearestEscape = NoScope;
  /// For a follow, one more than the highest layer among the siblings that jump
  /// to it, where arms have layer 0. So follows of one layer do not lead to
  /// each other, and can stand in any order.
  uint32_t Layer = 0;
  /// How many scopes its subtree has.
  uint32_t Size = 1;
  /// Where a block's branch goes, in the order of its successors in the graph.
  std::vector<ScopeIndex> Successors;
  std::vector<ScopeIndex> Children;
};

/// Parents come before their children, and scope 0 is the function's first
/// block.
struct ScopeTree {
  Table<ScopeIndex, Scope> Scopes;
  TreeOf<ScopeIndex> Nest;
};

/// Input must be reducible and numbered as by WorkingGraph::ordered(), and
/// Placed must be a placement of it. Also decides which selection merges are
/// kept.
ScopeTree buildScopeTree(const Problem &Input, const Policy &Rules,
                         const Placement &Placed);

} // namespace structurize::engine

#endif

// The dominator tree, bent to fit the loop constructs and the kept merges,
// after Ramsey, "Beyond Relooper" (ICFP 2022).

#ifndef STRUCTURIZE_PLAN_SCOPETREE_H
#define STRUCTURIZE_PLAN_SCOPETREE_H

#include "plan/Placement.h"

namespace structurize {

/// What a node is to its parent, in the order in which children are laid out.
enum class Role : uint8_t {
  /// Only the parent's branch leads here. A loop's first block is its arm.
  Arm,
  /// The parent's switch leads here, and so does the case before.
  Case,
  Continue,
  /// The back edge.
  Latch,
  /// Comes after the parent's construct.
  Follow,
};

/// A construct that runs once, so that leaving it is a free forward jump.
enum class Wrapper : uint8_t { None, Switch, Loop };

struct Scope {
  enum class Kind : uint8_t { Block, Loop, Latch };

  Kind Is = Kind::Block;
  Role As = Role::Arm;
  /// For a follow: what wraps all of its parent that comes before it.
  Wrapper WrappedBy = Wrapper::None;
  /// The parent's merge instruction names this follow.
  bool IsPinned = false;
  /// The block's merge instruction is honoured.
  bool KeepsHint = false;
  bool IsConvergent = false;
  /// For a loop or its latch, the header.
  Node Block = NoNode;
  /// The innermost loop around it.
  Node Loop = NoNode;
  /// The sibling that holds all predecessors other than the parent, if any
  /// does.
  Node Feeder = NoNode;
  Node FallsInto = NoNode;
  /// The first place outside this subtree that it jumps to.
  Node NearestEscape = NoNode;
  /// Follows of one layer do not lead to each other.
  uint32_t Layer = 0;
  uint32_t Size = 1;
  uint32_t LoopHeight = 0;
  SmallVector<Node, 2> Successors;
  SmallVector<Node, 2> Children;
};

/// Parents come before their children, and Scopes[0] is the first block.
struct ScopeTree {
  std::vector<Scope> Scopes;
  Tree Shape;
};

ScopeTree buildScopeTree(const Problem &Input, const Placement &Placed);

/// Chooses the fallthroughs, the wrappers and the order of children. These
/// choices decide how many flags the plan needs, but never whether it is right.
void chooseFreeJumps(ScopeTree &Scopes, const Problem &Input,
                     const Policy &Rules);

} // namespace structurize

#endif

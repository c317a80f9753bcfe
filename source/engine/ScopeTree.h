// The dominator tree, bent to fit the loop constructs and the kept merges.

#ifndef STRUCTURIZE_ENGINE_SCOPETREE_H
#define STRUCTURIZE_ENGINE_SCOPETREE_H

#include "engine/Placement.h"

namespace structurize::engine {

using ScopeIndex = Index<struct ScopeIndexTag>;
constexpr ScopeIndex NoScope = ScopeIndex::none();

/// What a scope is to its parent, in the order in which children are laid out.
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

/// What a scope is, apart from its links to others.
struct ScopeFacts {
  enum class Kind : uint8_t { Block, Loop, Latch };

  Kind Is = Kind::Block;
  Role As = Role::Arm;
  /// For a follow: what wraps all of its parent that comes before it.
  Wrapper WrappedBy = Wrapper::None;
  /// The parent's merge instruction names this follow.
  bool IsPinned = false;
  /// The block's merge instruction is honoured.
  bool KeepsHint = false;
  /// For a loop or its latch, the header.
  Node Block = NoNode;
  /// The levels of loops below it.
  uint32_t LoopHeight = 0;
};

struct Scope : ScopeFacts {
  bool IsConvergent = false;
  /// The innermost loop around it.
  ScopeIndex Loop = NoScope;
  /// The sibling that holds all predecessors other than the parent, if any
  /// does.
  ScopeIndex Feeder = NoScope;
  ScopeIndex FallsInto = NoScope;
  /// The first place outside this subtree that it jumps to.
  ScopeIndex NearestEscape = NoScope;
  /// Follows of one layer do not lead to each other.
  uint32_t Layer = 0;
  /// How many scopes its subtree has.
  uint32_t Size = 1;
  std::vector<ScopeIndex> Successors;
  std::vector<ScopeIndex> Children;
};

/// Parents come before their children, and the first scope is the first block.
struct ScopeTree {
  Table<ScopeIndex, Scope> Scopes;
  TreeOf<ScopeIndex> Shape;
};

ScopeTree buildScopeTree(const Problem &Input, const Placement &Placed);

/// Chooses the fallthroughs, the wrappers and the order of children. These
/// choices decide how many flags the plan needs, but never whether it is right.
void chooseFreeJumps(ScopeTree &Scopes, const Problem &Input,
                     const Policy &Rules, Picker Pick);

} // namespace structurize::engine

#endif

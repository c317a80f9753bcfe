// The constructs that a function declares, and which holds each block.

#ifndef STRUCTURIZE_SPIRV_CHECK_CONSTRUCTS_H
#define STRUCTURIZE_SPIRV_CHECK_CONSTRUCTS_H

#include "engine/graph/Tree.h"
#include "spirv/binary/Module.h"

namespace structurize {

using ConstructIndex = Index<struct ConstructIndexTag>;
/// The function itself, which also stands for no loop and for no switch.
constexpr ConstructIndex WholeFunction(0);

/// The constructs that a function's merge instructions declare (section 2.11 of
/// the specification), whether or not its branches respect them.
class DeclaredConstructs {
public:
  enum class Kind : uint8_t {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue
  };

  struct ConstructInfo {
    DeclaredConstructs::Kind Kind = DeclaredConstructs::Kind::Function;
    /// The block with the merge instruction; for a case, its first block.
    Node Header = NoNode;
    ConstructIndex Parent = WholeFunction;
    /// The innermost loop or continue construct, and the innermost switch
    /// inside that. Either may be this construct itself.
    ConstructIndex Loop = WholeFunction;
    ConstructIndex Switch = WholeFunction;
    /// The number of constructs from the function down to this one. A case does
    /// not add to the depth of its switch.
    unsigned Depth = 0;
    /// Whether this or any construct around it is a continue construct.
    bool InContinue = false;
  };

  DeclaredConstructs(const Module &M, const Function &F);

  /// What the merge instruction of Block names, or NoNode.
  Node merge(Node Block) const { return MergeBlocks[Block]; }
  Node continueTarget(Node Block) const { return ContinueTargets[Block]; }

  /// The branches, plus arcs from each header to its merge block and its
  /// continue target. The specification calls dominance in this graph
  /// structural.
  const Digraph &graph() const { return Graph; }
  const Tree &dominators() const { return Dominators; }
  /// The blocks that graph() reaches, in reverse postorder.
  ArrayRef<Node> order() const { return Order; }

  /// Parents come before their children.
  const Table<ConstructIndex, ConstructInfo> &all() const { return Constructs; }
  const ConstructInfo &operator[](ConstructIndex Construct) const {
    return Constructs[Construct];
  }
  /// The deepest nesting.
  unsigned depth() const;
  /// The innermost construct that holds Block, other than one that its own
  /// merge instruction declares.
  ConstructIndex around(Node Block) const { return Enclosing[Block]; }
  /// The same, but for a header it is the construct that it declares.
  ConstructIndex innermost(Node Block) const { return Innermost[Block]; }

private:
  ConstructIndex addConstruct(Kind NewKind, Node Header, ConstructIndex Parent);
  ConstructIndex findEnclosing(const Function &F, Node Block);

  Table<Node, Node> MergeBlocks;
  Table<Node, Node> ContinueTargets;
  Digraph Graph;
  Tree Dominators;
  std::vector<Node> Order;
  Table<ConstructIndex, ConstructInfo> Constructs;
  Table<Node, ConstructIndex> Enclosing;
  Table<Node, ConstructIndex> Innermost;
};

} // namespace structurize

#endif

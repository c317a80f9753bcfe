// The constructs that a function declares, and which holds each block.

#ifndef STRUCTURIZE_CHECK_CONSTRUCTS_H
#define STRUCTURIZE_CHECK_CONSTRUCTS_H

#include "binary/Module.h"
#include "engine/graph/Tree.h"

namespace structurize {

using ConstructIndex = Index<struct ConstructIndexTag>;
/// The function itself, which also stands for no loop and for no switch.
constexpr ConstructIndex WholeFunction(0);

/// The constructs that a function's merge instructions declare (section 2.11),
/// whether or not its branches respect them.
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

  struct Construct {
    Kind Is = Kind::Function;
    /// The block with the merge instruction; for a case, its first block.
    Node Header = NoNode;
    ConstructIndex Parent = WholeFunction;
    /// The innermost loop or continue construct, and the innermost switch
    /// within that, counting this one.
    ConstructIndex Loop = WholeFunction;
    ConstructIndex Switch = WholeFunction;
    unsigned Depth = 0;
    /// Whether this or any construct around it is a continue construct.
    bool InContinue = false;
  };

  DeclaredConstructs(const Module &M, const Function &F);

  /// What the merge instruction of Block names, or NoNode.
  Node merge(Node Block) const { return Merges[Block]; }
  Node continueTarget(Node Block) const { return Continues[Block]; }

  /// The branches, plus arcs from each header to the blocks it names.
  const Digraph &graph() const { return Graph; }
  const Tree &dominators() const { return Dominators; }
  /// The blocks that graph() reaches, in reverse postorder.
  ArrayRef<Node> order() const { return Order; }

  /// Parents come before their children.
  const Table<ConstructIndex, Construct> &all() const { return Constructs; }
  const Construct &operator[](ConstructIndex At) const {
    return Constructs[At];
  }
  /// The deepest nesting.
  unsigned depth() const;
  /// The innermost construct of Block, without and with the one it heads.
  ConstructIndex around(Node Block) const { return Around[Block]; }
  ConstructIndex within(Node Block) const { return Within[Block]; }

private:
  ConstructIndex open(Kind Is, Node Header, ConstructIndex Parent);
  ConstructIndex findAround(const Function &F, Node Block);

  Table<Node, Node> Merges;
  Table<Node, Node> Continues;
  Digraph Graph;
  Tree Dominators;
  std::vector<Node> Order;
  Table<ConstructIndex, Construct> Constructs;
  Table<Node, ConstructIndex> Around;
  Table<Node, ConstructIndex> Within;
};

} // namespace structurize

#endif

// The constructs that a function declares, and which holds each block.

#ifndef STRUCTURIZE_CHECK_CONSTRUCTS_H
#define STRUCTURIZE_CHECK_CONSTRUCTS_H

#include "binary/Module.h"
#include "engine/graph/Tree.h"

namespace structurize {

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
    uint32_t Parent = 0;
    /// The innermost loop or continue construct, and the innermost switch
    /// within that, counting this one. Zero is none.
    uint32_t Loop = 0;
    uint32_t Switch = 0;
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

  /// Construct 0 is the function. Parents come before their children.
  ArrayRef<Construct> all() const { return Constructs; }
  const Construct &operator[](uint32_t Index) const {
    return Constructs[Index];
  }
  /// The deepest nesting.
  unsigned depth() const;
  /// The innermost construct of Block, without and with the one it heads.
  uint32_t around(Node Block) const { return Around[Block]; }
  uint32_t within(Node Block) const { return Within[Block]; }

private:
  uint32_t open(Kind Is, Node Header, uint32_t Parent);
  uint32_t findAround(const Function &F, Node Block);

  std::vector<Node> Merges;
  std::vector<Node> Continues;
  Digraph Graph;
  Tree Dominators;
  std::vector<Node> Order;
  std::vector<Construct> Constructs;
  std::vector<uint32_t> Around;
  std::vector<uint32_t> Within;
};

} // namespace structurize

#endif

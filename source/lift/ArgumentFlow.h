// Says which operands reach each block argument.

#ifndef STRUCTURIZE_LIFT_ARGUMENTFLOW_H
#define STRUCTURIZE_LIFT_ARGUMENTFLOW_H

#include "lift/RegionGraph.h"
#include "lift/TargetInterface.h"

namespace structurize {

/// The index of one of a terminator's jumps, in the order of getJumps.
using JumpNumber = Index<struct JumpNumberTag>;
constexpr JumpNumber FirstJump(0);

/// The edges of a function by their target. Nodes are numbered in the order of
/// the text, and the first is the entry.
class ArgumentFlow {
public:
  struct Edge {
    Node From;
    Node To;
    /// Null where control goes on without a jump, as into a nested region.
    Operation *Terminator;
    JumpNumber Number;
    /// The index, among the terminator's operands, of the first that this edge
    /// passes.
    unsigned FirstOperand;

    /// What the edge passes for an argument of its target.
    OpOperand &operand(BlockArgument Argument) const {
      return Terminator->getOpOperand(FirstOperand + Argument.getArgNumber());
    }
  };

  virtual ~ArgumentFlow() = default;

  virtual size_t size() const = 0;
  IndexRange<Node> nodes() const { return IndexRange<Node>(size()); }
  virtual ArrayRef<Edge> incoming(Node N) const = 0;
  /// The arguments that those edges give values to. The entry has none.
  virtual Block::BlockArgListType arguments(Node N) const = 0;
  virtual Node nodeOf(Block *B) const = 0;

  /// Visits the operands that a block argument or a select chooses among.
  void forEachIncomingOperand(Value Chosen,
                              function_ref<void(OpOperand &)> Visit) const;
};

/// The flow of one flat region.
class RegionArgumentFlow final : public ArgumentFlow {
public:
  /// For each successor of a terminator, the op that holds the operands of that
  /// edge, and the index of the first.
  using OperandPlaces = SmallVector<std::pair<Operation *, unsigned>, 2>;

  RegionArgumentFlow(Region &Body,
                     function_ref<OperandPlaces(Operation *)> Locate);
  /// Each terminator's operands must end with those of its edges, in the order
  /// of its successors.
  explicit RegionArgumentFlow(Region &Body);

  size_t size() const override { return Blocks.size(); }
  ArrayRef<Edge> incoming(Node N) const override { return Incoming[N]; }
  Block::BlockArgListType arguments(Node N) const override {
    return N == FirstNode ? Block::BlockArgListType()
                          : Blocks[N]->getArguments();
  }
  Node nodeOf(Block *B) const override { return Numbers.lookup(B); }

private:
  BlockTable Blocks;
  DenseMap<Block *, Node> Numbers;
  Table<Node, SmallVector<Edge, 2>> Incoming;
};

} // namespace structurize

#endif

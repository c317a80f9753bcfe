// The control flow of a function in MLIR, and ways to edit its block arguments.

#ifndef STRUCTURIZE_IR_FLOWGRAPH_H
#define STRUCTURIZE_IR_FLOWGRAPH_H

#include "engine/graph/Tree.h"
#include "ir/MLIR.h"

namespace structurize {

/// Which of a terminator's jumps, in the order of getJumps.
using JumpNumber = Index<struct JumpNumberTag>;
constexpr JumpNumber FirstJump(0);

/// Of a two-way branch.
constexpr JumpNumber otherJump(JumpNumber One) { return JumpNumber(1 - One); }

/// How control really flows through a function, flat or nested. MLIR's own
/// dominance is syntactic: it takes the op after a selection to run after it,
/// even when a break in between can skip it. This graph follows the exits, by
/// the construct and exit interfaces alone.
///
/// A node is a straight run of ops: a block is cut after each construct and
/// before each label. Nodes are numbered in the order of the text. The graph
/// survives adding and erasing ordinary ops, and editArguments, but no other
/// change to blocks or jumps.
class FlowGraph {
public:
  struct Edge {
    Node From;
    Node To;
    /// Null into or out of a construct, and into a label.
    Operation *Terminator;
    JumpNumber Number;
    unsigned FirstOperand;

    /// What the edge passes for an argument of its target.
    OpOperand &operand(BlockArgument Argument) const {
      return Terminator->getOpOperand(FirstOperand + Argument.getArgNumber());
    }
  };

  /// Flat spares a look at every op: the function has no constructs, and labels
  /// only at the starts of blocks.
  enum class Form : uint8_t { Any, Flat };

  explicit FlowGraph(FuncOp Function, Form Known = Form::Any);

  size_t size() const { return Runs.size(); }
  IndexRange<Node> nodes() const { return IndexRange<Node>(size()); }
  const Digraph &graph() const { return Graph; }
  ArrayRef<Edge> incoming(Node N) const {
    return ArrayRef(Edges).slice(FirstEdge[N], FirstEdge[N + 1] - FirstEdge[N]);
  }

  Block *block(Node N) const { return Runs[N].Within; }
  bool startsBlock(Node N) const { return !Runs[N].After; }
  /// Those of the block, if N starts it and it is not the function's first.
  Block::BlockArgListType arguments(Node N) const {
    return startsBlock(N) && N != 0 ? block(N)->getArguments()
                                    : Block::BlockArgListType();
  }
  /// The terminator, construct or label at which N ends.
  Operation *boundary(Node N) const { return Runs[N].Boundary; }
  /// The ops before the boundary, with the label that starts N, if one does.
  llvm::iterator_range<Block::iterator> ops(Node N) const;

  Node nodeOf(Block *B) const { return FirstRun.lookup(B); }
  /// These take ops that were in the function when they were first called.
  Node nodeOf(Operation *Inst) const;
  Node nodeOf(Value V) const;

  /// Holds the nodes that are reachable.
  const Tree &dominators() const;
  bool isReachable(Node N) const { return dominators().contains(N); }
  bool dominates(Node Above, Node Below) const {
    return Above == Below ||
           (isReachable(Below) && dominators().encloses(Above, Below));
  }

  /// Calls Edit with what each edge into one of Targets passes. Each terminator
  /// is rebuilt once.
  void editArguments(
      const BitVector &Targets,
      function_ref<void(const Edge &, SmallVectorImpl<Value> &)> Edit);

private:
  struct Run {
    Block *Within;
    /// The previous boundary in the same block.
    Operation *After;
    Operation *Boundary;
    uint32_t FirstJump = 0;
  };

  void cutRuns(FuncOp Function, std::vector<Edge> &Found);

  std::vector<Run> Runs;
  std::vector<Edge> Edges;
  std::vector<uint32_t> FirstEdge;
  /// The indices in Edges of the jumps, by their source and in its order.
  std::vector<uint32_t> JumpEdges;
  Digraph Graph;
  DenseMap<Block *, Node> FirstRun;
  mutable DenseMap<Operation *, Node> RunOfOp;
  mutable std::optional<Tree> Dominators;
};

/// Adds block arguments. Each terminator is rebuilt once, however many it gets.
class ArgumentAdder {
public:
  explicit ArgumentAdder(FlowGraph &Flow) : Flow(Flow), Extended(Flow.size()) {}

  /// N must start a block.
  BlockArgument add(Node N, Type T, Location At);
  /// What Flow.incoming(N)[EdgeIndex] passes for an added argument.
  void pass(BlockArgument Argument, size_t EdgeIndex, Value Passed) {
    Incoming[Argument][EdgeIndex] = Passed;
  }
  void commit();

private:
  FlowGraph &Flow;
  BitVector Extended;
  DenseMap<Value, SmallVector<Value, 2>> Incoming;
};

/// Erases arguments whose only uses are as operands for each other.
void eraseArguments(FlowGraph &Flow,
                    function_ref<bool(Node, BlockArgument)> IsErased);
void eraseArguments(FlowGraph &Flow, const DenseSet<Value> &Erased);

} // namespace structurize

#endif

// The control flow of a function in MLIR, and ways to edit its block arguments.

#ifndef STRUCTURIZE_TARGET_SPIRV_IR_FLOWGRAPH_H
#define STRUCTURIZE_TARGET_SPIRV_IR_FLOWGRAPH_H

#include "engine/graph/Tree.h"
#include "lift/ArgumentFlow.h"
#include "target/spirv/ir/MLIR.h"

namespace structurize {

/// Returns the other edge of a two-way branch.
constexpr JumpNumber otherJump(JumpNumber Number) {
  return JumpNumber(1 - Number);
}

/// The control-flow graph of a function, across all its nested regions. MLIR's
/// own dominance is syntactic: it takes the op after a selection to run
/// whenever the selection has, even if a break inside can skip it. This graph
/// has an edge for each break and continue, which it knows only by their
/// interfaces.
///
/// A node is a straight run of ops. It ends at a boundary, which is a
/// terminator, a construct, or a label op in the middle of a block. Nodes are
/// numbered in the order of the text, so those of a construct are consecutive:
///
///      x                          node 0, with edge 0 -> 1
///      selection {
///        branch %c, ^a, ^m        node 1, with edges 1 -> 2 and 1 -> 3
///      ^a: break                  node 2, with an edge to a loop's merge
///      ^m: merge                  node 3, with edge 3 -> 4
///      }
///      y                          node 4
///
/// The graph stays valid when ordinary ops are added or erased, and across
/// editArguments. Any other change to blocks or jumps invalidates it.
class FlowGraph final : public ArgumentFlow {
public:
  /// Flat promises that the function has no constructs, and label ops only at
  /// the starts of blocks. That saves looking at every op.
  enum class FormHint : uint8_t { Any, Flat };

  explicit FlowGraph(FuncOp Function, FormHint Hint = FormHint::Any);

  size_t size() const override { return Runs.size(); }
  const Digraph &graph() const { return Graph; }
  ArrayRef<Edge> incoming(Node N) const override {
    return ArrayRef(Edges).slice(FirstEdge[N], FirstEdge[N + 1] - FirstEdge[N]);
  }

  Block *block(Node N) const { return Runs[N].Parent; }
  bool startsBlock(Node N) const { return !Runs[N].PreviousBoundary; }
  /// Returns the phis of N: the arguments of its block if N starts it, unless
  /// those are the function's parameters.
  Block::BlockArgListType arguments(Node N) const override {
    return startsBlock(N) && N != 0 ? block(N)->getArguments()
                                    : Block::BlockArgListType();
  }
  /// The terminator, construct or label at which N ends.
  Operation *boundary(Node N) const { return Runs[N].Boundary; }
  /// The ops before the boundary, with the label that starts N, if one does.
  llvm::iterator_range<Block::iterator> ops(Node N) const;

  Node nodeOf(Block *B) const override { return FirstRun.lookup(B); }
  /// The first call may index all ops, so these do not know an op that is added
  /// after it.
  Node nodeOf(Operation *Inst) const;
  Node nodeOf(Value V) const;

  /// The dominator tree, which holds only the reachable nodes.
  const Tree &dominators() const;
  bool isReachable(Node N) const { return dominators().contains(N); }
  bool dominates(Node Above, Node Below) const {
    return Above == Below ||
           (isReachable(Below) && dominators().encloses(Above, Below));
  }

  /// Lets Edit change the operands of each edge into one of Targets. Each
  /// terminator is rebuilt once, however many of its edges change.
  void editArguments(
      const BitVector &Targets,
      function_ref<void(const Edge &, SmallVectorImpl<Value> &)> Edit);

private:
  struct OpRun {
    Block *Parent;
    /// This is null if the run starts its block.
    Operation *PreviousBoundary;
    Operation *Boundary;
    /// Where the run's jumps start in JumpEdges.
    uint32_t FirstJump = 0;
  };

  void cutRuns(FuncOp Function, std::vector<Edge> &UnsortedEdges);

  std::vector<OpRun> Runs;
  /// All edges, grouped by their targets, and where each target's group starts.
  std::vector<Edge> Edges;
  std::vector<uint32_t> FirstEdge;
  /// The index in Edges of each jump, grouped by source and in the jumps'
  /// order.
  std::vector<uint32_t> JumpEdges;
  Digraph Graph;
  DenseMap<Block *, Node> FirstRun;
  /// The node of each op in a block that has several. It is filled on demand.
  mutable DenseMap<Operation *, Node> RunOfOp;
  mutable std::optional<Tree> Dominators;
};

/// Adds block arguments in a batch, so that each terminator is rebuilt once,
/// however many operands it gains. The IR is inconsistent until commit.
class ArgumentAdder {
public:
  explicit ArgumentAdder(FlowGraph &Flow) : Flow(Flow), Extended(Flow.size()) {}

  /// N must start a block.
  BlockArgument add(Node N, Type T, Location At);
  /// Sets what Flow.incoming(N)[EdgeIndex] passes for an argument added to N.
  void pass(BlockArgument Argument, size_t EdgeIndex, Value Operand) {
    Incoming[Argument][EdgeIndex] = Operand;
  }
  /// Rewrites the terminators. Every edge must have been given its operands.
  void commit();

private:
  FlowGraph &Flow;
  BitVector Extended;
  DenseMap<Value, SmallVector<Value, 2>> Incoming;
};

/// Erases block arguments, and the operands that edges pass for them. They may
/// have no uses but as such operands.
void eraseArguments(FlowGraph &Flow,
                    function_ref<bool(Node, BlockArgument)> IsErased);
void eraseArguments(FlowGraph &Flow, const DenseSet<Value> &Erased);

} // namespace structurize

#endif

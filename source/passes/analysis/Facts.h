// A small prover for conditions on integers. A *fact* is a boolean term (see
// Terms.h) that is known to be true, usually because a branch has tested it.
// FactFinder collects the facts that hold at a node, and FactSet proves other
// conditions from them.

#ifndef STRUCTURIZE_PASSES_ANALYSIS_FACTS_H
#define STRUCTURIZE_PASSES_ANALYSIS_FACTS_H

#include "passes/analysis/Ranges.h"

namespace structurize {

enum class RelationKind : uint8_t { Equal, NotEqual, Less, LessOrEqual };

/// A comparison of two integer terms, with any negation folded in.
struct Relation {
  /// Returns nothing unless Condition is a comparison of integers, or the
  /// negation of one.
  static std::optional<Relation> of(Term Condition);
  bool isOrder() const {
    return Kind == RelationKind::Less || Kind == RelationKind::LessOrEqual;
  }
  bool excludesEqual() const {
    return Kind == RelationKind::NotEqual || Kind == RelationKind::Less;
  }

  RelationKind Kind;
  bool IsSigned;
  Term Left;
  Term Right;
};

/// A set of facts, and what follows from them. A proof may fail although the
/// condition is true, but never succeeds for a false one; in particular, it
/// allows for every sum to wrap round. There is no search, so the time of a
/// query is bounded by the number of facts.
///
/// The Depth parameters limit recursion, and callers leave them out.
class FactSet {
public:
  explicit FactSet(TermTable &Terms) : Terms(&Terms) {}

  void assume(Term Condition, unsigned Depth = 0);
  /// Returns a copy that also assumes Condition.
  FactSet with(Term Condition) const;

  bool prove(Term Condition, unsigned Depth = 0);
  /// Both terms must have the same type, which need not be an integer.
  bool proveEqual(Term Left, Term Right);
  IntegerRange rangeOf(Term Integer, unsigned Depth = 0);

  ArrayRef<Relation> relations() const { return Relations; }

private:
  /// A relation, as a constraint on one of its two sides.
  struct SideConstraint {
    Relation Fact;
    bool IsLeft;
  };

  bool proveNotEqual(Term Left, Term Right);
  bool proveLessOrEqual(Term Left, Term Right, bool IsSigned);
  bool followsFrom(const Relation &Fact, Term Left, Term Right, bool IsSigned);
  bool hasDifference(const Relation &Fact, Term Difference);

  TermTable *Terms;
  DenseSet<Term> Assumed;
  /// Those of the assumed conditions that compare integers.
  SmallVector<Relation> Relations;
  /// The constraints by the base of the constrained side, so that a fact about
  /// `i + 1` is found when the range of `i` is needed.
  DenseMap<Term, SmallVector<SideConstraint, 1>> ConstraintsByBase;
  DenseMap<Term, IntegerRange> RangeCache;
};

/// Sets of facts of which at least one is true. What can be proved from each of
/// them is therefore true.
using CaseSplit = std::vector<FactSet>;

/// Finds the facts that hold at the nodes of an open function. They have two
/// kinds of *source*. One is an *arm*: a node whose only incoming edge comes
/// from a two-way branch, and so tells the value of that branch's condition.
/// The other is a loop's header, where the loop's invariants hold.
class FactFinder {
public:
  FactFinder(const FlowGraph &Flow, TermTable &Terms);

  /// The facts from the nearest sources that dominate N, which must be
  /// reachable.
  FactSet at(Node N) const;
  /// Several ways to split what holds at N into cases. The first has the one
  /// case at(N). Each further one belongs to a join that dominates N, and has a
  /// case for each edge into that join. They are needed because LLVM's jump
  /// threading can leave a separate copy of a test on each such edge.
  std::vector<CaseSplit> caseSplitsAt(Node N) const;
  /// The condition under which a two-way branch takes that edge.
  Term conditionOf(const FlowGraph::Edge &Taken) const;
  /// The nearest arm that dominates N, which may be N itself. NoNode if there
  /// is none.
  Node nearestArm(Node N) const { return NearestArm[N]; }
  /// Records a condition that has been proved to hold whenever a loop's header
  /// is reached.
  void addInvariant(Node Header, Term Condition) {
    FactsOfSource[Header].push_back(Condition);
  }

private:
  void collect(Node N, FactSet &Facts) const;
  void boundIterations(const LoopView &Loop);

  const FlowGraph &Flow;
  TermTable &Terms;
  // Each of these tables gives the nearest node of its kind that dominates a
  // node, or NoNode.
  Table<Node, Node> NearestArm;
  Table<Node, Node> NearestSource;
  /// This one passes over the sources in loops that end before the node.
  Table<Node, Node> NearestSourceSkippingLoops;
  /// A join has several incoming edges, and none of them is a back edge.
  Table<Node, Node> NearestJoin;
  /// An arm's first fact is the condition of its incoming edge.
  DenseMap<Node, SmallVector<Term, 2>> FactsOfSource;
};

} // namespace structurize

#endif

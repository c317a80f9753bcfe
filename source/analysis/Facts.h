// What the branches on the way to a node have tested, and what follows from it.

#ifndef STRUCTURIZE_ANALYSIS_FACTS_H
#define STRUCTURIZE_ANALYSIS_FACTS_H

#include "analysis/Ranges.h"

namespace structurize {

/// A comparison of integers that holds.
struct Relation {
  enum class Kind : uint8_t { Equal, Unequal, Less, AtMost };

  static std::optional<Relation> of(Term Condition);
  bool isOrder() const { return Is == Kind::Less || Is == Kind::AtMost; }
  bool excludesEqual() const { return Is == Kind::Unequal || Is == Kind::Less; }

  Kind Is;
  bool IsSigned;
  Term Left;
  Term Right;
};

/// Each question takes a time that is bounded by the number of facts. It may
/// get no answer, but never a wrong one: all arithmetic wraps round.
class Facts {
public:
  explicit Facts(Terms &Values) : Values(&Values) {}

  void assume(Term Condition, unsigned Depth = 0);
  Facts with(Term Condition) const;

  bool prove(Term Condition, unsigned Depth = 0);
  /// Takes terms of any one type.
  bool proveEqual(Term Left, Term Right);
  IntegerRange rangeOf(Term Of, unsigned Depth = 0);

  ArrayRef<Relation> relations() const { return Relations; }

private:
  /// A relation, seen from one of its sides.
  struct Bound {
    Relation By;
    bool IsLeft;
  };

  bool proveUnequal(Term Left, Term Right);
  bool proveAtMost(Term Left, Term Right, bool IsSigned);
  bool followsFrom(const Relation &Fact, Term Left, Term Right, bool IsSigned);
  bool hasDifference(const Relation &Fact, Term Difference);

  Terms *Values;
  DenseSet<Term> Known;
  SmallVector<Relation> Relations;
  /// By the base of that side.
  DenseMap<Term, SmallVector<Bound, 1>> Bounds;
  DenseMap<Term, IntegerRange> Ranges;
};

class FactFinder {
public:
  FactFinder(const FlowGraph &Flow, Terms &Values);

  /// From the nearest branches and loops that dominate a reachable node.
  Facts at(Node N) const;
  /// Lists of cases, in each of which one case holds at N: first those facts
  /// alone, and then with each way into one of the nearest joins. LLVM's jump
  /// threading spreads a guard over such ways.
  std::vector<std::vector<Facts>> casesAt(Node N) const;
  /// What has to hold for a two-way branch to take that edge.
  Term conditionOf(const FlowGraph::Edge &Taken) const;
  /// The nearest node that dominates N, or is N, and has only one edge into it,
  /// from a two-way branch. NoNode if there is none.
  Node lastArm(Node N) const { return LastArm[N]; }
  /// Adds what has been proved to hold whenever a loop's header is reached.
  void learn(Node Header, Term Condition) {
    Learnt[Header].push_back(Condition);
  }

private:
  void collect(Node N, Facts &Into) const;
  void boundIterations(const LoopView &Loop);

  const FlowGraph &Flow;
  Terms &Values;
  Table<Node, Node> LastArm;
  /// The same, with the loops' headers.
  Table<Node, Node> LastSource;
  /// The same, without what is in the loops that have ended.
  Table<Node, Node> LastOpenSource;
  Table<Node, Node> LastJoin;
  DenseMap<Node, SmallVector<Term, 2>> Learnt;
};

} // namespace structurize

#endif

// Finds which values and branches of a function can differ between lanes. The
// analysis knows no instruction set. A client describes the values of each
// block in the order of their definitions, calls solve(), and then asks.
// Whatever cannot be shown to be uniform counts as divergent.

#ifndef STRUCTURIZE_ENGINE_UNIFORMITY_UNIFORMITY_H
#define STRUCTURIZE_ENGINE_UNIFORMITY_UNIFORMITY_H

#include "engine/graph/Cycles.h"
#include "engine/uniformity/ControlDivergence.h"

#include <map>

namespace structurize {

using ValueIndex = Index<struct ValueIndexTag>;
/// Stands for a constant, or anything else that is the same in all lanes at all
/// times. The analysis does not track such values.
constexpr ValueIndex UniformValue = ValueIndex::none();

class Uniformity {
public:
  /// The graph must outlive this object. Every block that the functions below
  /// are given must be reachable.
  explicit Uniformity(const Digraph &Graph);

  /// Adds a value that is a function of its operands alone.
  ValueIndex addComputed(Node Block);
  /// Adds a value that has other inputs too, as a load from shared memory has.
  /// It is as divergent as its operands, and at least as much as Minimum.
  ValueIndex addOpaque(Node Block, Divergence Minimum);
  /// Adds the result of an operation across lanes, such as a broadcast. Its
  /// operands do not make it more divergent than Minimum.
  ValueIndex addCrossLane(Node Block, Divergence Minimum);
  ValueIndex addPhi(Node Block);
  /// Operand may be UniformValue, which has no effect.
  void addOperand(ValueIndex User, ValueIndex Operand);
  /// Says which value the block branches on. Without one, its branch is
  /// uniform.
  void setCondition(Node Block, ValueIndex Condition);

  /// Adds a variable, of which each lane has a copy. It is uniform if all lanes
  /// store the same values to it at the same times.
  ValueIndex addVariable();
  /// Says that the variable may change by other means than the stores that are
  /// added here. All loads of it are then divergent.
  void markEscaping(ValueIndex Variable);
  enum class StoreExtent : uint8_t { Whole, Part };
  /// Returns a value that stands for the store. The client adds as its operands
  /// the stored value, and the indices that select a part of the variable.
  ValueIndex addStore(Node Block, ValueIndex Variable, StoreExtent Written);
  ValueIndex addLoad(Node Block, ValueIndex Variable);

  // The next two calls matter only to findIterationDependence.

  /// How a value compares its operands. Lanes that leave a loop together at
  /// `i == key` agree on `key`. At `i < n` that is possible, but less likely.
  enum class ComparisonKind : uint8_t { None, OfOrder, OfEquality };
  void noteComparison(ValueIndex Test, ComparisonKind Kind) {
    Values[Test].Compares = Kind;
  }
  /// Says that all values with this key, a hash of their expression, may be the
  /// same value computed again.
  void noteExpression(ValueIndex Value, uint64_t Key);

  /// Call this once, after the whole function is described and before any of
  /// the queries below.
  void solve();

  Divergence ofValue(ValueIndex Value) const;
  Divergence ofBranch(Node Block) const {
    return Control[Control.branch(Block)];
  }
  const ControlDivergence &control() const { return Control; }

  /// How a value depends on the iterations of cycles. In this loop, the lanes
  /// that run `use` in one iteration agree on `key`, but all lanes together
  /// need not. So `key` is uniform there only while `use` stays in the loop.
  ///
  ///     for (i = 0;; ++i)
  ///       if (i == key) { use(key); break; }
  struct IterationDependence {
    /// Whether the value may change from one iteration of any cycle to the
    /// next.
    bool Exists = false;
    /// The header of the first cycle that lanes leave in different iterations,
    /// each of which may give them another value. For an irreducible cycle it
    /// is the block that dominates the entries. NoNode if there is none.
    Node Since = NoNode;
    /// Like Since, for the cycles whose exits only compare the value by order,
    /// as `i < n` does. Most such values are uniform in any case.
    Node PerhapsSince = NoNode;
  };
  /// Value must not be UniformValue. A cycle with a header counts for Since and
  /// PerhapsSince only if AcceptsHeader is true of that. The search is bounded,
  /// and past its budget the value is taken to depend on every cycle.
  IterationDependence
  findIterationDependence(ValueIndex Value,
                          const std::function<bool(Node)> &AcceptsHeader);

private:
  enum class ValueKind : uint8_t {
    Computed,
    Opaque,
    CrossLane,
    Phi,
    Variable,
    Store,
    /// Stands for the test of a cycle's exit. It is an operand of the values on
    /// which lanes may agree because they pass that test together.
    ExitTest,
    /// Stands for a key of noteExpression. It is an operand of all values with
    /// that key, so that they share their exit tests.
    Expression,
  };
  struct ValueFacts {
    ValueKind Kind;
    /// The block of the definition. For a variable it is a block that dominates
    /// all accesses, which placeVariables chooses.
    Node Block;
    Quantity Level;
    /// Whether the value is uniform only among the lanes that ran its block
    /// together, because it comes from an operation across those lanes.
    bool IsUniformOnlyInBlock = false;
    /// For a variable: its latest store if that wrote all of it, and otherwise
    /// UniformValue.
    ValueIndex LastStore = UniformValue;
    bool Escapes = false;
    /// How the value compares its operands. For an ExitTest, how the test
    /// compares the values that have it as an operand.
    ComparisonKind Compares = ComparisonKind::None;
    /// The value of the kind Expression for this one's key, or UniformValue.
    ValueIndex Expression = UniformValue;
  };
  /// A load or a store, which Value stands for.
  struct Access {
    ValueIndex Value;
    ValueIndex Variable;
    /// For a load, the store in its block that it reads. For a store, itself if
    /// it writes the whole variable. Otherwise UniformValue.
    ValueIndex Source;
  };

  ValueIndex add(ValueKind Kind, Node Block,
                 Divergence Minimum = Divergence::None);
  void placeVariables();
  void connectAccesses();
  void tieToExitTests();

  const Digraph &Graph;
  ControlDivergence Control;
  CycleForest Cycles;
  Table<ValueIndex, ValueFacts> Values;
  std::vector<Access> Accesses;
  /// An arc from each value to each of its operands.
  std::vector<Arc> Uses;
  std::map<uint64_t, ValueIndex> Expressions;
  /// The conditions of the branches that can leave a cycle.
  std::vector<ValueIndex> ExitConditions;

  // The first call of findIterationDependence fills these in.
  std::optional<Digraph> Operands;
  Tree Dominators;
  /// One entry of each cycle, by which Control can be asked about the cycle.
  Table<CycleIndex, Node> LastEntry;
  /// The common dominator of each cycle's entries.
  Table<CycleIndex, Node> EntryDominators;
};

} // namespace structurize

#endif

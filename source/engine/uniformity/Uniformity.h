// Which values and branches of a function can differ between lanes. It knows no
// instruction set: a client describes the values, block by block and in their
// order, then solves, and then asks. What is not shown to be uniform is not.

#ifndef STRUCTURIZE_ENGINE_UNIFORMITY_UNIFORMITY_H
#define STRUCTURIZE_ENGINE_UNIFORMITY_UNIFORMITY_H

#include "engine/graph/Cycles.h"
#include "engine/uniformity/ControlDivergence.h"

#include <map>

namespace structurize {

using ValueIndex = Index<struct ValueIndexTag>;
/// Stands for a constant, or anything else that is the same everywhere.
constexpr ValueIndex UniformValue = ValueIndex::none();

class Uniformity {
public:
  /// The graph must outlive this, and all blocks that are named be reachable.
  explicit Uniformity(const Digraph &Graph);

  /// A function of its operands alone.
  ValueIndex addComputed(Node Block);
  /// One that diverges at least so far, such as what is read from memory.
  ValueIndex addOpaque(Node Block, Divergence Least);
  /// What an operation across lanes gives. Its operands do not make it diverge.
  ValueIndex addExchanged(Node Block, Divergence Least);
  ValueIndex addPhi(Node Block);
  void addOperand(ValueIndex User, ValueIndex Operand);
  void setCondition(Node Block, ValueIndex Condition);

  /// Memory of each lane's own. It is uniform if all lanes store the same to it
  /// at the same time.
  ValueIndex addVariable();
  /// For one that may change by other means than the stores given here.
  void letEscape(ValueIndex Variable);
  enum class Extent : uint8_t { Whole, Part };
  /// What is stored, and where in the variable, are the result's operands.
  ValueIndex addStore(Node Block, ValueIndex Variable, Extent Written);
  ValueIndex addLoad(Node Block, ValueIndex Variable);

  /// From the weakest to the strongest hint that lanes agree on an operand.
  enum class Comparison : uint8_t { None, OfOrder, OfEquality };
  void noteComparison(ValueIndex Test, Comparison How) {
    Values[Test].Compares = How;
  }
  /// Says that the values with this key may be one value, computed again.
  void noteExpression(ValueIndex Value, uint64_t Key);

  void solve();

  Divergence ofValue(ValueIndex Value) const;
  Divergence ofBranch(Node Block) const {
    return Control[Control.branch(Block)];
  }
  const ControlDivergence &control() const { return Control; }

  /// What the iterations of cycles have to do with a value.
  struct IterationDependence {
    /// Whether it may change from one iteration of any cycle to the next.
    bool Exists = false;
    /// The header of the first cycle that lanes leave in different iterations,
    /// each of which may give them another value; or NoNode. For an irreducible
    /// cycle, the block that dominates its entries.
    Node Since = NoNode;
    /// The same for the cycles whose exits only compare it by order, as
    /// `i < n` does. Most such values are uniform in any case.
    Node PerhapsSince = NoNode;
  };
  /// Looks only at the cycles whose header Counts accepts, and at those without
  /// one.
  IterationDependence
  findIterationDependence(ValueIndex Value,
                          const std::function<bool(Node)> &Counts);

private:
  enum class Kind : uint8_t {
    Computed,
    Opaque,
    Exchanged,
    Phi,
    Variable,
    Store,
    /// Lanes that leave a cycle together agree on the values that use this.
    ExitTest,
    /// Is used by all the values of one expression.
    Expression,
  };
  struct ValueFacts {
    Kind Is;
    /// For a variable, where all its accesses start from.
    Node Block;
    Quantity Level;
    /// Whether it is uniform only among the lanes that ran its block together.
    bool IsOfGroup = false;
    /// For a variable: its latest store, if that wrote all of it.
    ValueIndex LastStore = UniformValue;
    bool Escapes = false;
    /// For an exit test, how it compares the values that use it.
    Comparison Compares = Comparison::None;
    ValueIndex Expression = UniformValue;
  };
  struct Access {
    ValueIndex Value;
    ValueIndex Variable;
    /// For a load, the store in its block that it reads. For a store, itself if
    /// it writes the whole variable.
    ValueIndex Source;
  };

  ValueIndex add(Kind Is, Node Block, Divergence Least = Divergence::None);
  void placeVariables();
  void connectAccesses();
  void tieToExitTests();

  const Digraph &Graph;
  ControlDivergence Control;
  CycleForest Cycles;
  Table<ValueIndex, ValueFacts> Values;
  std::vector<Access> Accesses;
  /// From each value to its operands.
  std::vector<Arc> Uses;
  std::map<uint64_t, ValueIndex> Expressions;
  /// Those of the branches that leave a cycle.
  std::vector<ValueIndex> ExitConditions;

  // Made when findIterationDependence is first called.
  std::optional<Digraph> Operands;
  Tree Dominators;
  Table<CycleIndex, Node> SomeEntry;
  /// The common dominator of each cycle's entries.
  Table<CycleIndex, Node> Starts;
};

} // namespace structurize

#endif

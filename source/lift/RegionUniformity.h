// The uniformity analysis, on the blocks of a flat region.

#ifndef STRUCTURIZE_LIFT_REGIONUNIFORMITY_H
#define STRUCTURIZE_LIFT_REGIONUNIFORMITY_H

#include "apply/Apply.h"
#include "engine/uniformity/Uniformity.h"
#include "ir/ValueRules.h"

#include "mlir/IR/SymbolTable.h"

namespace structurize {

class RegionUniformity {
public:
  /// Blocks are the nodes of Graph, in reverse postorder. Indexing lists, in
  /// that order, the ops that need a uniform value.
  RegionUniformity(const BlockTable &Blocks, const Digraph &Graph,
                   TargetInterface &Target, ArrayRef<Operation *> Indexing);

  /// It is solved.
  Uniformity &analysis() { return Solver; }
  /// For each of those ops, its block and a value that stands for what it
  /// needs.
  ArrayRef<std::pair<Node, ValueIndex>> indices() const { return Indices; }
  /// False for a value that was added since.
  bool isUniformInSubgroup(Value V) const {
    auto Found = Values.find(V);
    return Found != Values.end() &&
           Solver.ofValue(Found->second.Value) != Divergence::BetweenLanes;
  }
  /// Whether Pointer leads into a global variable of which each lane has one.
  bool isPrivate(Value Pointer) const {
    return Values.lookup(Pointer).IsPrivate;
  }

private:
  struct Described {
    ValueIndex Value = UniformValue;
    /// For a pointer into memory whose stores are followed.
    ValueIndex Variable = UniformValue;
    /// For any other pointer, of what lanes load through it if they agree on
    /// it.
    Divergence Content = Divergence::BetweenLanes;
    bool IsPrivate = false;
  };

  Described describedAs(Value V);
  Described describeOutside(Value V);
  Traits traitsOfGlobal(Value V);
  void describe(Node At, Operation *Inst);
  bool describeAccess(Node At, Operation *Inst);
  void numberExpression(Operation *Inst);
  void describeIndex(Node At, Operation *Inst);
  void addOperand(Node At, ValueIndex User, Value Operand);

  Uniformity Solver;
  std::optional<ValueRules> Rules;
  mlir::SymbolTableCollection Symbols;
  DenseMap<Value, Described> Values;
  DenseMap<Value, llvm::hash_code> Expressions;
  /// By the symbol of a host's global variable.
  DenseMap<mlir::Attribute, Described> Globals;
  /// Stand for all private variables: what is stored to them here, which a
  /// callee may read, and what callees may store.
  ValueIndex StoredHere;
  ValueIndex StoredByCallees;
  std::vector<std::pair<Node, ValueIndex>> Indices;
};

} // namespace structurize

#endif

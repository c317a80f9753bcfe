// Runs the analysis of engine/uniformity on the blocks of a flat region, whose
// ops may be of any dialect. It tells which values and branches are the same in
// all the lanes that get to them together.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_REGIONUNIFORMITY_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_REGIONUNIFORMITY_H

#include "engine/uniformity/Uniformity.h"
#include "lift/Apply.h"
#include "target/spirv/ir/ValueRules.h"

#include "mlir/IR/SymbolTable.h"

namespace structurize {

class RegionUniformity {
public:
  /// Blocks are the nodes of Graph, in reverse postorder. IndexingOps are the
  /// ops that need a uniform value, such as a descriptor index, in the order in
  /// which they stand there. Graph must outlive this object.
  RegionUniformity(const BlockTable &Blocks, const Digraph &Graph,
                   TargetInterface &Target, ArrayRef<Operation *> IndexingOps);

  /// Returns the analysis, which is solved and ready for queries.
  Uniformity &analysis() { return Solver; }
  /// Returns, for each of IndexingOps, its block and a value that depends on
  /// all that the op needs to be uniform.
  ArrayRef<std::pair<Node, ValueIndex>> indices() const { return Indices; }
  /// Returns false for a value that was added after the analysis.
  bool isUniformInSubgroup(Value V) const {
    auto It = Values.find(V);
    return It != Values.end() &&
           Solver.ofValue(It->second.Value) != Divergence::BetweenLanes;
  }
  /// Returns whether Pointer leads into a global variable of which each lane
  /// has its own copy.
  bool isPrivate(Value Pointer) const {
    return Values.lookup(Pointer).IsPrivate;
  }

private:
  /// What stands for an MLIR value in the analysis.
  struct Description {
    ValueIndex Value = UniformValue;
    /// If it points into a local or private variable, that variable.
    ValueIndex Variable = UniformValue;
    /// For any other pointer, how far the loaded values can differ between
    /// lanes that agree on the address.
    Divergence Content = Divergence::BetweenLanes;
    bool IsPrivate = false;
  };

  Description descriptionOf(Value V);
  Description describeExternal(Value V);
  Traits traitsOfGlobal(Value V);
  void describe(Node At, Operation *Inst);
  bool describeAccess(Node At, Operation *Inst);
  void numberExpression(Operation *Inst);
  void describeIndex(Node At, Operation *Inst);
  void addOperand(Node At, ValueIndex User, Value Operand);

  Uniformity Solver;
  /// This is empty if the region is not the body of a spirv.func.
  std::optional<ValueRules> Rules;
  mlir::SymbolTableCollection Symbols;
  DenseMap<Value, Description> Values;
  /// The key of each value that numberExpression has given one.
  DenseMap<Value, llvm::hash_code> Expressions;
  /// The private spirv.GlobalVariables, by their symbols, since each may have
  /// its address taken many times.
  DenseMap<mlir::Attribute, Description> Globals;
  /// Two variables that stand for all the private ones together. The first gets
  /// the stores of this region, which a callee may read. The second gets a
  /// store for each call, which a load here may read.
  ValueIndex StoredHere;
  ValueIndex StoredByCallees;
  std::vector<std::pair<Node, ValueIndex>> Indices;
};

} // namespace structurize

#endif

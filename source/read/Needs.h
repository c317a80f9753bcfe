// Which instructions and values lifting has to see.

#ifndef STRUCTURIZE_READ_NEEDS_H
#define STRUCTURIZE_READ_NEEDS_H

#include "ir/ValueRules.h"
#include "meaning/CallGraph.h"
#include "read/TypeTable.h"

namespace structurize {

/// What lifting has to see of a function's instructions. The rest can stay
/// words, in a VerbatimOp.
class Needs {
public:
  /// Order is the reverse postorder of the blocks, and Body is made for F.
  Needs(const Module &M, const Function &F, ArrayRef<Node> Order,
        const TypeTable &Types, const CallGraph &Calls, FuncOp Body);

  /// Whether I has to be an op of its own.
  bool op(const Instruction &I) const { return Ops[indexOf(I)]; }
  /// Whether the result of I has to be a value.
  bool value(const Instruction &I) const { return Values[indexOf(I)]; }
  /// Whether lifting might give User something else for this definition.
  bool operand(const Instruction &User, const Instruction &Definition) const;
  /// Whether the definition might be copied or moved for the sake of one user.
  bool isRemade(const Instruction &Definition) const {
    return !passage(Definition).isFree() || Definition.is(Op::OpUndef) ||
           (Definition.is(Op::OpFConvert) &&
            Types.decorations().traits(Definition.Result).has(Traits::Rounds));
  }

private:
  void visit(const Instruction &I, const CallGraph &Calls);
  const Passage &passage(const Instruction &I) const {
    return Rules.passage(Types.typeOf(I.Type));
  }
  size_t indexOf(const Instruction &I) const { return &I - F.All.data(); }

  const Module &M;
  const Function &F;
  const TypeTable &Types;
  /// The block whose values stay in reach whatever happens, if there is one.
  Node Entry;
  BitVector Ops;
  BitVector Values;
  /// The operands of phis, which may be kept in a variable with those.
  BitVector Passed;
  mutable ValueRules Rules;
};

} // namespace structurize

#endif

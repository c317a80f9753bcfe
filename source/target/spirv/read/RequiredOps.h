// Decides which instructions of a function have to become ops for lifting.
//
// Lifting only moves straight-line code around, so most of it can stay as words
// inside a VerbatimOp, which is much cheaper than an op for each instruction.
// Lifting has to see control flow, calls, variables and operations that are
// sensitive to their lanes. It also has to see each use that it might rewrite:
// above all a use in another block, which a new path may leave undominated.
//
//      %a = OpFAdd %x %y             %b = structurize.verbatim(%x, %y)
//      %b = OpFMul %a %a      =>     spirv.Branch ^next
//      OpBranch %next
//
// Here %x and %y are phis of this block, and %next uses only %b. So %a does not
// become a value at all.

#ifndef STRUCTURIZE_TARGET_SPIRV_READ_REQUIREDOPS_H
#define STRUCTURIZE_TARGET_SPIRV_READ_REQUIREDOPS_H

#include "spirv/meaning/CallGraph.h"
#include "target/spirv/ir/ValueRules.h"
#include "target/spirv/read/TypeTable.h"

namespace structurize {

class RequiredOps {
public:
  /// Order must be the reverse postorder of F's blocks. Body is the op that F
  /// is being read into; it need not have its code yet.
  RequiredOps(const Module &M, const Function &F, ArrayRef<Node> Order,
              const TypeTable &Types, const CallGraph &Calls, FuncOp Body);

  /// Whether I has to be an op of its own.
  bool needsOp(const Instruction &I) const { return Ops[F.positionOf(I)]; }
  /// Whether the result of I has to be an MLIR value.
  bool needsValue(const Instruction &I) const {
    return Values[F.positionOf(I)];
  }
  /// Whether lifting might replace User's use of Definition, so that the use
  /// has to be an MLIR operand even in a VerbatimOp.
  bool needsOperand(const Instruction &User,
                    const Instruction &Definition) const;
  /// Whether repair might rematerialize, convert or move Definition for the
  /// sake of one user, rather than carry it in a phi.
  bool mayRematerialize(const Instruction &Definition) const {
    return !carryRules(Definition).alwaysFitsPhi() ||
           Definition.is(Op::OpUndef) ||
           (Definition.is(Op::OpFConvert) && Types.decorations()
                                                 .traits(Definition.Result)
                                                 .has(Traits::HasRoundingMode));
  }

private:
  void visit(const Instruction &I, const CallGraph &Calls);
  const CarryRules &carryRules(const Instruction &I) const {
    return Rules.carryRules(Types.typeOf(I.Type));
  }

  const Module &M;
  const Function &F;
  const TypeTable &Types;
  /// The first block, unless it is the target of a branch; then NoNode. It
  /// stays first, so its values dominate their uses whatever lifting does.
  Node StableEntry;
  /// These three sets are indexed by an instruction's position in F.
  BitVector Ops;
  BitVector Values;
  /// The values that phis take. Lifting may keep one in a variable together
  /// with its phi, and then rewrites its other uses too.
  BitVector PhiOperands;
  mutable ValueRules Rules;
};

} // namespace structurize

#endif

// Reads and rewrites the operands of each kind of terminator.

#include "target/spirv/ir/Jumps.h"

#include "target/spirv/ir/Origins.h"

namespace structurize {

/// Calls Visit with the target, the first operand and the number of operands of
/// each edge. That number comes from the terminator, because it may differ from
/// the target's number of arguments in the middle of an edit.
template <typename Visitor>
static void forEachOperandRange(Operation *Terminator, Visitor Visit) {
  if (auto Branch = dyn_cast<spirv::BranchOp>(Terminator))
    return Visit(Branch.getTarget(), 0, Branch->getNumOperands());
  if (auto Branch = dyn_cast<spirv::BranchConditionalOp>(Terminator)) {
    auto [Condition, IfTrue, IfFalse] =
        Branch.getProperties().operandSegmentSizes;
    Visit(Branch->getSuccessor(0), Condition, IfTrue);
    return Visit(Branch->getSuccessor(1), Condition + IfTrue, IfFalse);
  }
  if (auto Switch = dyn_cast<spirv::SwitchOp>(Terminator)) {
    unsigned First = 1 + Switch.getDefaultOperands().size();
    Visit(Switch.getDefaultTarget(), 1, First - 1);
    for (auto [Target, Count] :
         llvm::zip(Switch.getTargets(), Switch.getCaseOperandSegments())) {
      Visit(Target, First, Count);
      First += Count;
    }
    return;
  }
  if (auto Exit = dyn_cast<ExitOpInterface>(Terminator))
    Visit(Exit.getTarget(), 0, Exit->getNumOperands());
}

void forEachJump(Operation *Terminator,
                 function_ref<void(Block *, unsigned)> Visit) {
  forEachOperandRange(Terminator, [&](Block *Target, unsigned First, unsigned) {
    Visit(Target, First);
  });
}

Jumps getJumps(Operation *Terminator) {
  Jumps Edges;
  forEachOperandRange(Terminator, [&](Block *Target, unsigned First,
                                      unsigned Count) {
    Jump &Edge = Edges.emplace_back();
    Edge.Target = Target;
    for (OpOperand &Passed : Terminator->getOpOperands().slice(First, Count))
      Edge.Arguments.push_back(Passed.get());
  });
  return Edges;
}

void setJumps(Operation *Terminator, ArrayRef<Jump> Edges) {
  SmallVector<Value, 8> Operands;
  if (isa<spirv::BranchConditionalOp, spirv::SwitchOp>(Terminator))
    Operands.push_back(Terminator->getOperand(0));
  SmallVector<int32_t> Counts;
  for (auto [Index, Edge] : llvm::enumerate(Edges)) {
    llvm::append_range(Operands, Edge.Arguments);
    Counts.push_back(static_cast<int32_t>(Edge.Arguments.size()));
    if (Terminator->getNumSuccessors() != 0)
      Terminator->setSuccessor(Edge.Target, Index);
  }
  Terminator->setOperands(Operands);
  if (auto Branch = dyn_cast<spirv::BranchConditionalOp>(Terminator))
    Branch.getProperties().operandSegmentSizes = {1, Counts[0], Counts[1]};
  if (auto Switch = dyn_cast<spirv::SwitchOp>(Terminator)) {
    auto NumCaseOperands =
        static_cast<int32_t>(Operands.size()) - 1 - Counts[0];
    Switch.getProperties().operandSegmentSizes = {1, Counts[0],
                                                  NumCaseOperands};
    Switch.setCaseOperandSegments(ArrayRef(Counts).drop_front());
  }
}

SmallVector<APInt> caseLiterals(spirv::SwitchOp Switch) {
  if (mlir::DenseIntElementsAttr Literals = Switch.getLiteralsAttr())
    return llvm::to_vector(Literals.getValues<APInt>());
  return {};
}

Operation *createSwitch(OpBuilder &Builder, Location At, Value Selector,
                        ArrayRef<APInt> Literals, ArrayRef<Jump> Edges) {
  assert(Literals.size() + 1 == Edges.size() &&
         "the first edge is the default");
  SmallVector<Block *> Targets;
  SmallVector<ValueRange> Arguments;
  for (const Jump &Case : Edges.drop_front()) {
    Targets.push_back(Case.Target);
    Arguments.emplace_back(Case.Arguments);
  }
  return spirv::SwitchOp::create(Builder, At, Selector, Edges[0].Target,
                                 Edges[0].Arguments, Literals, Targets,
                                 Arguments);
}

void replaceWithBranch(Operation *Terminator, const Jump &To) {
  OpBuilder Builder(Terminator);
  spirv::BranchOp::create(Builder, Terminator->getLoc(), To.Target,
                          To.Arguments);
  Terminator->erase();
}

Block *createForwarderBefore(const Jump &To, Block *Next) {
  OpBuilder Builder(Next->getParent()->getContext());
  Block *Forwarder = Builder.createBlock(Next);
  spirv::BranchOp::create(Builder, addedLocation(Builder.getContext()),
                          To.Target, To.Arguments);
  return Forwarder;
}

} // namespace structurize

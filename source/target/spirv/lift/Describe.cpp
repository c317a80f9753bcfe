// Reads the graph, and the facts about each block, from spirv ops.

#include "target/spirv/lift/Describe.h"

#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/ValueRules.h"
#include "target/spirv/lift/DescribeLanes.h"
#include "target/spirv/lift/Normalize.h"
#include "target/spirv/lift/Tidy.h"

namespace structurize {

using engine::MergeHint;

/// Returns whether selects can choose between the operands of a two-way
/// branch's edges. A select is needed only where two operands share a slot. It
/// is not yet known which will, but they would have to be of one type.
static bool hasSelectableOperands(Operation *Branch) {
  llvm::SmallDenseSet<Type, 4> OfFirstEdge(
      llvm::from_range, Branch->getSuccessor(0)->getArgumentTypes());
  return llvm::all_of(Branch->getSuccessor(1)->getArgumentTypes(), [&](Type T) {
    return isSelectable(T) || !OfFirstEdge.contains(T);
  });
}

/// Returns whether Branch is a switch that is worth folding into selects, which
/// takes a comparison and a select for each label. No two of its labels may
/// have the same target.
static bool isShortSwitch(Operation *Branch) {
  constexpr size_t MaxLabels = 4;
  size_t Edges = Branch->getNumSuccessors();
  return isa<spirv::SwitchOp>(Branch) && Edges <= MaxLabels + 1 &&
         llvm::SmallPtrSet<Block *, 8>(llvm::from_range,
                                       Branch->getSuccessors())
                 .size() == Edges;
}

static engine::BlockFacts factsOf(Block *B, ValueRules &Rules) {
  engine::BlockFacts Facts;
  Facts.IsSwitch = isa<spirv::SwitchOp>(B->back());
  Facts.HasSelectablePhis = llvm::all_of(B->getArgumentTypes(), isSelectable);
  Facts.HasUndefinablePhis = llvm::all_of(B->getArgumentTypes(), [&](Type T) {
    return Rules.carryRules(T).MayBeUndefined;
  });
  auto Branch = dyn_cast<spirv::BranchConditionalOp>(B->back());
  mlir::ArrayAttr Weights = Branch ? Branch.getBranchWeightsAttr() : nullptr;
  auto Weight = [&](size_t Edge) {
    return cast<mlir::IntegerAttr>(Weights[Edge]).getValue().getZExtValue();
  };
  if (Weights)
    Facts.Weights = {Weight(0), Weight(1)};
  // A select could not keep the branch's weights.
  Facts.MayFold = Branch ? !Weights : isShortSwitch(&B->back());
  if (Branch)
    Facts.HasSelectableOperands = hasSelectableOperands(Branch);
  Facts.IsDeadEnd = opcodeOf(&B->back()) == Op::OpUnreachable;
  Facts.Size = 0;
  for (Operation &Inst : *B) {
    Facts.Size += countInstructions(&Inst);
    Facts.HasCall |= opcodeOf(&Inst) == Op::OpFunctionCall;
  }
  return Facts;
}

/// Sets SharesAccessChain on the block that makes an access chain and on any
/// other that uses it. Those of the first block are in scope everywhere, and do
/// not count.
static void markSharedAccessChains(const BlockTable &Blocks,
                                   const DenseMap<Block *, Node> &Numbers,
                                   ValueRules &Rules, engine::Problem &Input) {
  for (Node At : Blocks.keys().withoutFirst())
    for (Operation &Inst : *Blocks[At])
      if (isAccessChain(opcodeOf(&Inst)) &&
          !Rules.carryRules(Inst.getResult(0)).alwaysFitsPhi())
        for (Operation *User : Inst.getUsers())
          if (User->getBlock() != Blocks[At])
            Input.Blocks[At].SharesAccessChain =
                Input.Blocks[Numbers.at(User->getBlock())].SharesAccessChain =
                    true;
}

engine::Problem describeBlocks(const BlockTable &Blocks, SpirvTarget &Target,
                               const CalleeTable &Callees) {
  ValueRules Rules(Target.Function);
  DenseMap<Block *, Node> Numbers = numbersOf(Blocks);
  engine::Problem Input{graphOf(Blocks, Numbers)};
  Input.Blocks.reserve(Blocks.size());
  for (Block *B : Blocks)
    Input.Blocks.add(factsOf(B, Rules));
  markSharedAccessChains(Blocks, Numbers, Rules, Input);
  for (const auto &[Header, Hint] : Target.Hints)
    Input.Blocks[Numbers.at(Header)].Hint = {
        Hint.IsLoop ? MergeHint::Kind::Loop : MergeHint::Kind::Selection,
        Hint.NamesBlocks, !Hint.IsLoop && Hint.Control[0] != 0,
        Numbers.lookup_or(Hint.Merge, NoNode),
        Numbers.lookup_or(Hint.Continue, NoNode)};
  describeLanes(Blocks, Target, Callees, Input);
  for (Node Default : findConvergentDefaults(Blocks, Input.Graph, Target.Hints))
    Input.Blocks[Default].IsReconvergencePoint = true;
  return Input;
}

} // namespace structurize

// Reads the graph, and the facts about each block, from spirv ops.

#include "lift/Describe.h"

#include "ir/Instructions.h"
#include "ir/ValueRules.h"
#include "lift/DescribeLanes.h"
#include "lift/Normalize.h"
#include "meaning/Operations.h"
#include "tidy/Tidy.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

using engine::MergeHint;

/// Only operands of one type can share a slot, and need a select. Which do is
/// not known yet.
static std::optional<uint32_t> selectSizeOf(Operation *Branch) {
  llvm::SmallDenseMap<Type, unsigned, 4> Unpaired;
  for (Type T : Branch->getSuccessor(0)->getArgumentTypes())
    ++Unpaired[T];
  uint32_t Size = 0;
  for (Type T : Branch->getSuccessor(1)->getArgumentTypes()) {
    unsigned &Count = Unpaired[T];
    if (Count == 0)
      continue;
    if (!isSelectable(T))
      return std::nullopt;
    --Count;
    ++Size;
  }
  return Size;
}

/// Each label would take a comparison and a select.
static bool isShortSwitch(Operation *Branch) {
  constexpr size_t MostLabels = 4;
  size_t Edges = Branch->getNumSuccessors();
  return isa<spirv::SwitchOp>(Branch) && Edges <= MostLabels + 1 &&
         llvm::SmallPtrSet<Block *, 8>(llvm::from_range,
                                       Branch->getSuccessors())
                 .size() == Edges;
}

static engine::BlockFacts factsOf(Block *B, ValueRules &Rules) {
  engine::BlockFacts Facts;
  Facts.IsSwitch = isa<spirv::SwitchOp>(B->back());
  Facts.HasSelectablePhis = llvm::all_of(B->getArgumentTypes(), isSelectable);
  Facts.HasUndefinablePhis = llvm::all_of(B->getArgumentTypes(), [&](Type T) {
    return Rules.passage(T).MayBeUndefined;
  });
  auto Branch = dyn_cast<spirv::BranchConditionalOp>(B->back());
  mlir::ArrayAttr Weights = Branch ? Branch.getBranchWeightsAttr() : nullptr;
  auto Weight = [&](size_t Edge) {
    return cast<mlir::IntegerAttr>(Weights[Edge]).getValue().getZExtValue();
  };
  if (Weights)
    Facts.Weights = {Weight(0), Weight(1)};
  Facts.MayFold = Branch ? !Weights : isShortSwitch(&B->back());
  if (Branch)
    Facts.SelectSize = selectSizeOf(Branch);
  Facts.IsDeadEnd = opcodeOf(&B->back()) == Op::OpUnreachable;
  Facts.Size = 0;
  for (Operation &Inst : *B) {
    Facts.Size += countInstructions(&Inst);
    Facts.HasCall |= opcodeOf(&Inst) == Op::OpFunctionCall;
  }
  return Facts;
}

/// The first block's values are in scope everywhere, and do not count.
static void markSharedAccessChains(const BlockTable &Blocks,
                                   const DenseMap<Block *, Node> &Numbers,
                                   ValueRules &Rules, engine::Problem &Input) {
  for (Node At : Blocks.keys().withoutFirst())
    for (Operation &Inst : *Blocks[At])
      if (isAccessChain(opcodeOf(&Inst)) &&
          !Rules.passage(Inst.getResult(0)).isFree())
        for (Operation *User : Inst.getUsers())
          if (User->getBlock() != Blocks[At])
            Input.Blocks[At].SharesAccessChain =
                Input.Blocks[Numbers.at(User->getBlock())].SharesAccessChain =
                    true;
}

/// What repair would add: a load or a copy in each block that uses a value out
/// of reach, and a store where a loaded value is defined.
static Table<Node, uint32_t> growthUnder(const engine::Dominates &Dominates,
                                         const BlockTable &Blocks,
                                         FuncOp Function) {
  DenseMap<Block *, Node> Numbers = numbersOf(Blocks);
  ValueRules Rules(Function);
  Table<Node, uint32_t> Growth(Blocks.size());
  DenseSet<Value> Stored;
  for (Node At : Blocks.keys()) {
    llvm::SmallSetVector<Value, 16> Used;
    for (Operation &User : *Blocks[At])
      Used.insert_range(User.getOperands());
    for (size_t Next = 0; Next < Used.size(); ++Next) {
      Value V = Used[Next];
      Node Home = Numbers.at(V.getParentBlock());
      bool IsCopied = Rules.canRecompute(V);
      bool IsAlwaysCopied =
          IsCopied && Rules.passage(V).Remade == Passage::Remake::InEachBlock;
      if (Home == At || V.getDefiningOp<spirv::UndefOp>() ||
          (!IsAlwaysCopied && Dominates(Home, At)))
        continue;
      ++Growth[At];
      if (IsCopied)
        Used.insert_range(V.getDefiningOp()->getOperands());
      else if (Stored.insert(V).second)
        ++Growth[Home];
    }
  }
  return Growth;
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
  Input.GrowthUnder = [&](const engine::Dominates &Dominates) {
    return growthUnder(Dominates, Blocks, Target.Function);
  };
  for (const auto &[Header, Hint] : Target.Hints)
    Input.Blocks[Numbers.at(Header)].Hint = {
        Hint.IsLoop ? MergeHint::Kind::Loop : MergeHint::Kind::Selection,
        Hint.NamesBlocks, !Hint.IsLoop && Hint.Control[0] != 0,
        Numbers.lookup_or(Hint.Merge, NoNode),
        Numbers.lookup_or(Hint.Continue, NoNode)};
  describeLanes(Blocks, Target, Callees, Input);
  for (Node Default : findCrowdedDefaults(Blocks, Input.Graph, Target.Hints))
    Input.Blocks[Default].IsMeeting = true;
  return Input;
}

} // namespace structurize

// Follows the results of subgroup operations forward, through operands, phis
// and local variables, to the branches that leave a loop.

#include "lift/Waterfalls.h"

#include "engine/graph/Cycles.h"
#include "ir/Instructions.h"
#include "ir/Jumps.h"
#include "meaning/Operations.h"
#include "support/Limits.h"

namespace structurize {
namespace {

struct Origin {
  /// The last block with an exchange that the value depends on, or FirstNode,
  /// which is in no loop.
  Node Exchange = FirstNode;
  /// Whether the lanes of one iteration may differ in it.
  bool Varies = false;

  void add(const Origin &Other) {
    Exchange = std::max(Exchange, Other.Exchange);
    Varies |= Other.Varies;
  }
};

class Tracer {
public:
  /// Takes the blocks in order. Returns the origin of what the branch tests.
  Origin trace(Node At, Block &B) {
    for (Operation &Inst : B.without_terminator())
      trace(At, Inst);
    Operation *Branch = &B.back();
    if (Branch->getNumSuccessors() == 0)
      return {};
    for (const Jump &Edge : getJumps(Branch))
      for (auto [Phi, Passed] :
           llvm::zip(Edge.Target->getArguments(), Edge.Arguments)) {
        Origin Joined{of(Passed).Exchange, true};
        Origins[Phi].add(Joined);
      }
    return Branch->getNumSuccessors() > 1 ? of(Branch->getOperand(0))
                                          : Origin();
  }

private:
  Origin of(Value V) const {
    Operation *Definition = V.getDefiningOp();
    return Origins.lookup_or(V, Origin{FirstNode, !Definition});
  }

  static Value variableOf(Value Pointer) {
    while (Operation *Chain = Pointer.getDefiningOp()) {
      if (Chain->getNumOperands() == 0 || !isAccessChain(opcodeOf(Chain)))
        break;
      Pointer = Chain->getOperand(0);
    }
    return Pointer;
  }

  void trace(Node At, Operation &Inst) {
    Op Opcode = opcodeOf(&Inst);
    Origin Own;
    for (Value Operand : Inst.getOperands())
      Own.add(of(Operand));
    if (Opcode == Op::OpStore && Inst.getNumOperands() > 1) {
      Value Variable = variableOf(Inst.getOperand(0));
      Operation *Definition = Variable.getDefiningOp();
      if (Definition && isVariable(opcodeOf(Definition)))
        Stored.try_emplace(Variable).first->second.add(Own);
    } else if (Opcode == Op::OpLoad && Inst.getNumOperands() != 0) {
      Own.add(Stored.lookup_or(variableOf(Inst.getOperand(0)),
                               Origin{FirstNode, true}));
    } else if (isExchange(&Inst)) {
      auto Generic = dyn_cast<InstOp>(Inst);
      Own = {At, !givesOneResult(nearestOpcode(&Inst),
                                 Generic ? Generic.getWords().drop_front()
                                         : ArrayRef<int32_t>())};
    } else if (Opcode == Op::OpFunctionCall) {
      Own.Varies = true;
    }
    for (Value Result : Inst.getResults())
      Origins[Result] = Own;
  }

  DenseMap<Value, Origin> Origins;
  DenseMap<Value, Origin> Stored;
};

} // namespace

static bool isIdle(Operation &Inst) {
  return isa<LabelOp>(Inst) || isNonSemantic(&Inst) || isGlobal(&Inst) ||
         isa<spirv::BranchOp, spirv::ReturnOp>(Inst);
}

static bool hasEffect(Operation &Inst) {
  return isConvergent(&Inst) || (Inst.getNumResults() == 0 && !isIdle(Inst) &&
                                 !Inst.hasTrait<mlir::OpTrait::IsTerminator>());
}

void markWaterfalls(const BlockTable &Blocks, engine::Problem &Input) {
  auto Exchanges = [&](Node N) {
    return Input.Blocks[N].IsConvergent &&
           llvm::any_of(*Blocks[N],
                        [](Operation &I) { return isExchange(&I); });
  };
  if (llvm::none_of(Blocks.keys(), Exchanges))
    return;
  const Digraph &Graph = Input.Graph;
  CycleForest Cycles(Graph, limits::Nesting);
  // In these loops the lanes whose turn it is do their work before they leave.
  Table<CycleIndex, bool> HoldsWork(Cycles.size());
  Tracer Values;
  for (Node At : Blocks.keys()) {
    Origin Tested = Values.trace(At, *Blocks[At]);
    CycleIndex Cycle = Cycles.innermost(At);
    if (Cycle == NoCycle || !Tested.Varies ||
        !Cycles.contains(Cycle, Tested.Exchange))
      continue;
    auto Stays = [&](Node To) { return Cycles.contains(Cycle, To); };
    bool Leaves = !llvm::all_of(Graph.successors(At), Stays);
    for (Node To : Graph.successors(At)) {
      if (Graph.predecessors(To).size() != 1)
        continue;
      if (!Leaves)
        HoldsWork[Cycle] =
            HoldsWork[Cycle] || llvm::any_of(*Blocks[To], hasEffect);
      else if (!Stays(To) && !HoldsWork[Cycle])
        Input.Blocks[At].EndsWaterfall |= !llvm::all_of(*Blocks[To], isIdle);
    }
  }
}

} // namespace structurize

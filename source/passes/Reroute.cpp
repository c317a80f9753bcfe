// Each thread goes through a block of its own, whose arguments define again
// what the skipped blocks would have. Once the uses have found their
// definitions, those blocks are empty and go.
//
//      P --x--> B(b) --> T: use b     =>     P --x--> E(b') --> T: use phi(b,
//      b')

#include "passes/Reroute.h"

#include "ir/Instructions.h"
#include "lift/SpirvTarget.h"
#include "passes/Transforms.h"
#include "repair/Repair.h"
#include "tidy/Tidy.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {
namespace {

class Rerouter {
public:
  Rerouter(FuncOp Function, const FlowGraph &Old)
      : Function(Function), Old(Old), Target(Function, MergeTable()),
        Pool(Target.Pool), Rules(Function), Builder(Function.getContext()) {}

  bool run(const Threads &Wanted) {
    for (ArrayRef Rest = Wanted.Found; !Rest.empty();) {
      Operation *Branch = Rest.front().first->Terminator;
      Jumps Edges = getJumps(Branch);
      while (!Rest.empty() && Rest.front().first->Terminator == Branch) {
        const auto &[Start, Own] = Rest.consume_front();
        Edges[Start->Number] = build(Own);
      }
      setJumps(Branch, Edges);
    }
    FlowGraph Flow(Function, FlowGraph::Form::Flat);
    if (!renewUses(Flow))
      return false;
    simplifyArguments(Flow);
    bypassEmptyBlocks();
    return true;
  }

private:
  Value valueOf(const EdgeValue &Own, Type T) {
    return Own.Bits ? Pool.constant(T, *Own.Bits) : Own.Is;
  }

  Block *addBlock() {
    return Builder.createBlock(&Function.getBody(), Function.end());
  }

  Jump build(const Thread &Own) {
    if (!Own.Choice)
      return buildLanding(Own);
    Jumps Edges;
    for (const Thread &Arm : Own.Arms)
      Edges.push_back(build(Arm));
    SmallVector<Value> Cases;
    for (const APInt &Case : ArrayRef(Own.Cases).drop_back())
      Cases.push_back(Pool.constant(Own.Choice.getType(), Case));
    Block *Chooses = addBlock();
    if (Own.Choice.getType().isInteger(1))
      spirv::BranchConditionalOp::create(
          Builder, Builder.getUnknownLoc(), Own.Choice, Edges[0].Target,
          Edges[0].Arguments, Edges[1].Target, Edges[1].Arguments);
    else
      Target.createFlagTest(Builder, Own.Choice, Cases, Edges);
    return {Chooses, {}};
  }

  Jump buildLanding(const Thread &Own) {
    Jump Into{addBlock(), {}};
    Landings.insert(Into.Target);
    auto Pass = [&](const EdgeValue &Passed, Type T) -> Value {
      Into.Arguments.push_back(valueOf(Passed, T));
      return Into.Target->addArgument(T, Pool.Added);
    };
    for (const auto &[V, As] : Own.Defined) {
      Value Again = Pass(As, V.getType());
      if (Rules.traits(V).has(Traits::NonUniform))
        Again = createInstruction(Builder, copyLocation(V), Op::OpCopyObject,
                                  V.getType(), Again);
      Definitions[V].push_back(Again);
    }
    Jump Onward{Old.block(Own.Lands), {}};
    for (auto [Passed, Phi] :
         llvm::zip(Own.Arguments, Old.arguments(Own.Lands)))
      Onward.Arguments.push_back(Pass(Passed, Phi.getType()));
    jumpOrReturn(Builder, Onward);

    // A phi with fewer entries may now be needless, which tidying finds only in
    // added ones.
    for (Node N : Own.Skipped)
      for (BlockArgument Phi : Old.arguments(N))
        if (Rules.traits(Phi).Bits == 0)
          Phi.setLoc(copyLocation(Phi));
    return Into;
  }

  bool renewUses(FlowGraph &Flow) {
    size_t Budget = (size_t(1) << 22) + 64 * Flow.size();
    ArgumentAdder Phis(Flow);
    for (auto &[V, Again] : Definitions) {
      DenseMap<Node, Value> Held{{Flow.nodeOf(V), V}};
      for (Value Own : Again)
        Held[Flow.nodeOf(Own)] = Own;
      SmallVector<OpOperand *> Uses(llvm::make_pointer_range(V.getUses()));
      Budget += 16 * Uses.size();
      size_t Steps =
          carryThroughJoins(Flow, Phis, Pool, V, std::move(Held), Uses);
      if (Steps > Budget)
        return false;
      Budget -= Steps;
    }
    Phis.commit();
    return true;
  }

  void bypassEmptyBlocks() {
    for (Block &B : Function.getBody()) {
      Jumps Edges = getJumps(&B.back());
      bool Changes = false;
      for (Jump &Edge : Edges)
        if (Landings.contains(Edge.Target) && Edge.Arguments.empty() &&
            isa<spirv::BranchOp>(Edge.Target->front())) {
          Edge = getJumps(&Edge.Target->back())[0];
          Changes = true;
        }
      if (Changes)
        setJumps(&B.back(), Edges);
    }
  }

  FuncOp Function;
  const FlowGraph &Old;
  SpirvTarget Target;
  ValuePool &Pool;
  ValueRules Rules;
  OpBuilder Builder;
  DenseSet<Block *> Landings;
  /// Of each value of a skipped block, those that the threads have added.
  llvm::MapVector<Value, SmallVector<Value, 2>> Definitions;
};

} // namespace

bool reroute(FuncOp Function, const FlowGraph &Flow, const Threads &Wanted) {
  return Rerouter(Function, Flow).run(Wanted);
}

} // namespace structurize

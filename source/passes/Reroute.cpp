// An edge that skips a block bypasses that block's definitions, so their uses
// are no longer dominated. Each path therefore gets a new *landing block*,
// whose arguments define the skipped values a second time. An SSA update then
// gives each use the definition that ran last. Here the edge from P skips B:
//
//   P --(x)--> B(b) <-- Q            P --(x)--> L(b2)    B(b) <-- Q
//              |              =>                  \      /
//              T: use b                        T: use phi(b2, b)
//
// An argument of a landing block has only one value, so it is simplified away
// afterwards. That leaves the block empty, and the edge goes straight to T.

#include "passes/Reroute.h"

#include "engine/Budget.h"
#include "passes/TransformUtils.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/lift/SpirvTarget.h"
#include "target/spirv/lift/Tidy.h"
#include "target/spirv/repair/Repair.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {
namespace {

/// A skipped value may need a phi at every join, which is quadratic in all. So
/// the SSA update may take
///   BaseUpdateSteps + UpdateStepsPerNode * nodes + UpdateStepsPerUse * uses
/// steps. Past that, the function is not threaded.
constexpr size_t BaseUpdateSteps = size_t(1) << 22;
constexpr size_t UpdateStepsPerNode = 64;
constexpr size_t UpdateStepsPerUse = 16;

class Rerouter {
public:
  Rerouter(FuncOp Function, const FlowGraph &OldFlow)
      : Function(Function), OldFlow(OldFlow), Target(Function, MergeTable()),
        Pool(Target.Pool), Rules(Function), Builder(Function.getContext()) {}

  bool run(const ThreadableEdges &Threadable) {
    for (ArrayRef Rest = Threadable.Paths; !Rest.empty();) {
      Operation *Branch = Rest.front().first->Terminator;
      Jumps Edges = getJumps(Branch);
      while (!Rest.empty() && Rest.front().first->Terminator == Branch) {
        const auto &[Start, Path] = Rest.consume_front();
        Edges[Start->Number] = build(Path);
      }
      setJumps(Branch, Edges);
    }
    FlowGraph Flow(Function, FlowGraph::FormHint::Flat);
    if (!updateUses(Flow))
      return false;
    simplifyArguments(Flow);
    bypassEmptyBlocks();
    return true;
  }

private:
  Value valueOf(const EdgeValue &Supplied, Type T) {
    return Supplied.Constant ? Pool.constant(T, *Supplied.Constant)
                             : Supplied.Available;
  }

  Block *addBlock() {
    return Builder.createBlock(&Function.getBody(), Function.end());
  }

  /// Builds the blocks of a path, and returns the jump that enters them.
  Jump build(const ThreadedPath &Path) {
    if (!Path.Selector)
      return buildLanding(Path);
    Jumps Edges;
    for (const ThreadedPath &Arm : Path.Arms)
      Edges.push_back(build(Arm));
    SmallVector<Value> Cases;
    for (const APInt &Case : ArrayRef(Path.Cases).drop_back())
      Cases.push_back(Pool.constant(Path.Selector.getType(), Case));
    Block *SplitBlock = addBlock();
    if (Path.Selector.getType().isInteger(1))
      spirv::BranchConditionalOp::create(
          Builder, Builder.getUnknownLoc(), Path.Selector, Edges[0].Target,
          Edges[0].Arguments, Edges[1].Target, Edges[1].Arguments);
    else
      Target.createFlagTest(Builder, Path.Selector, Cases, Edges);
    return {SplitBlock, {}};
  }

  Jump buildLanding(const ThreadedPath &Path) {
    Jump ToLanding{addBlock(), {}};
    Landings.insert(ToLanding.Target);
    auto PassThroughLanding = [&](const EdgeValue &Operand, Type T) -> Value {
      ToLanding.Arguments.push_back(valueOf(Operand, T));
      return ToLanding.Target->addArgument(T, Pool.Added);
    };
    for (const auto &[V, Supplied] : Path.SkippedValues) {
      Value Redefinition = PassThroughLanding(Supplied, V.getType());
      // NonUniform has to stay on the value, so a copy carries it.
      if (Rules.traits(V).has(Traits::NonUniform))
        Redefinition =
            createInstruction(Builder, copyLocation(V), Op::OpCopyObject,
                              V.getType(), Redefinition);
      Definitions[V].push_back(Redefinition);
    }
    Jump ToTarget{OldFlow.block(Path.Target), {}};
    for (auto [Operand, Phi] :
         llvm::zip(Path.TargetOperands, OldFlow.arguments(Path.Target)))
      ToTarget.Arguments.push_back(PassThroughLanding(Operand, Phi.getType()));
    jumpOrReturn(Builder, ToTarget);

    // A skipped phi loses an entry, and may be left with only one value. It is
    // marked as added, because simplifyArguments keeps the phis of the input.
    for (Node N : Path.SkippedNodes)
      for (BlockArgument Phi : OldFlow.arguments(N))
        if (Rules.traits(Phi).Bits == 0)
          Phi.setLoc(copyLocation(Phi));
    return ToLanding;
  }

  bool updateUses(FlowGraph &Flow) {
    Budget Steps(BaseUpdateSteps + UpdateStepsPerNode * Flow.size());
    ArgumentAdder Phis(Flow);
    for (auto &[V, Redefinitions] : Definitions) {
      DenseMap<Node, Value> DefinitionAt{{Flow.nodeOf(V), V}};
      for (Value Redefinition : Redefinitions)
        DefinitionAt[Flow.nodeOf(Redefinition)] = Redefinition;
      SmallVector<OpOperand *> Uses(llvm::make_pointer_range(V.getUses()));
      Steps.grant(UpdateStepsPerUse * Uses.size());
      if (!Steps.spend(carryThroughJoins(Flow, Phis, Pool, V,
                                         std::move(DefinitionAt), Uses)))
        return false;
    }
    Phis.commit();
    return true;
  }

  void bypassEmptyBlocks() {
    for (Block &B : Function.getBody()) {
      Jumps Edges = getJumps(&B.back());
      bool IsChanged = false;
      for (Jump &Edge : Edges)
        if (Landings.contains(Edge.Target) && Edge.Arguments.empty() &&
            isa<spirv::BranchOp>(Edge.Target->front())) {
          Edge = getJumps(&Edge.Target->back())[0];
          IsChanged = true;
        }
      if (IsChanged)
        setJumps(&B.back(), Edges);
    }
  }

  FuncOp Function;
  const FlowGraph &OldFlow;
  SpirvTarget Target;
  ValuePool &Pool;
  ValueRules Rules;
  OpBuilder Builder;
  DenseSet<Block *> Landings;
  /// For each value of a skipped block, its definitions in the landing blocks.
  llvm::MapVector<Value, SmallVector<Value, 2>> Definitions;
};

} // namespace

bool reroute(FuncOp Function, const FlowGraph &Flow,
             const ThreadableEdges &Threadable) {
  assert(Threadable.IsComplete && "the analysis ran out of budget");
  return Rerouter(Function, Flow).run(Threadable);
}

} // namespace structurize

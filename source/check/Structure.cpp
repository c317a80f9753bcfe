// SPIR-V's rules of structure (section 2.11), each in linear time.

#include "check/Structure.h"

#include "check/Constructs.h"
#include "engine/graph/Dominators.h"
#include "support/Limits.h"

namespace structurize {
namespace {

using Broken = std::optional<Remark>;
using Kind = DeclaredConstructs::Kind;

class StructureChecker {
public:
  StructureChecker(const Module &M, const Function &F, bool Maximal)
      : M(M), F(F), Maximal(Maximal), Nest(M, F),
        MergeOf(F.Blocks.size(), NoNode), ContinueOf(F.Blocks.size(), NoNode),
        BackEdgeOf(F.Blocks.size(), NoNode), FallsInto(F.Blocks.size(), NoNode),
        FallenInto(F.Blocks.size()) {}

  /// Each group of rules relies on those before it.
  Broken run() {
    using Self = StructureChecker;
    for (auto Rule : {&Self::checkMergeInstruction, &Self::checkBranch})
      for (Node Block : F.Graph.nodes())
        if (Broken Found = (this->*Rule)(Block))
          return Found;
    for (auto Rule : {&Self::checkBackEdges, &Self::checkHeader,
                      &Self::checkExits, &Self::checkCaseOrder})
      for (Node Block : Nest.order())
        if (Broken Found = (this->*Rule)(Block))
          return Found;
    for (auto Rule : {&Self::checkOrder, &Self::checkDeadBlocks,
                      &Self::checkMaximalReconvergence})
      if (Broken Found = (this->*Rule)())
        return Found;
    return std::nullopt;
  }

private:
  Broken at(Node Block, const Twine &Rule) const {
    return Remark{Rule.str(), F.Blocks[Block].Label};
  }
  std::string name(Node Block) const {
    return M.describe(F.Blocks[Block].Label);
  }
  bool isLive(Node Block) const { return Nest.dominators().contains(Block); }
  bool isLoopHeader(Node Block) const {
    return Nest.continueTarget(Block) != NoNode;
  }
  const Instruction &terminator(Node Block) const {
    return F.Blocks[Block].terminator();
  }

  Broken checkMergeInstruction(Node Block) {
    ArrayRef<Instruction> Body = F.Blocks[Block].Body;
    for (const Instruction &I :
         Body.drop_back(std::min<size_t>(2, Body.size())))
      if (isMerge(I.opcode()))
        return at(Block, "a merge instruction must stand directly before its "
                         "terminator");
    const Instruction *Merge = F.Blocks[Block].Merge;
    if (!Merge)
      return std::nullopt;
    bool IsLoop = Merge->is(Op::OpLoopMerge);
    if (!isBranch(Body.back().opcode()) ||
        Body.back().is(IsLoop ? Op::OpSwitch : Op::OpBranch))
      return at(Block, "Op" + opcodeName(Merge->opcode()) +
                           " cannot go with Op" +
                           opcodeName(Body.back().opcode()));
    Node Target = Nest.merge(Block);
    if (Target == NoNode || (IsLoop && !isLoopHeader(Block)))
      return at(Block, "a merge instruction must name blocks of its function");
    if (Target == Block || Target == Nest.continueTarget(Block))
      return at(Block, "a merge block must differ from its header and from "
                       "the continue target");
    if (std::exchange(MergeOf[Target], Block) != NoNode)
      return at(Block, name(Target) + " is the merge block of two headers");
    if (IsLoop && !isLive(Block) && isLive(Nest.continueTarget(Block)))
      return at(Block, "an unreachable loop must not have a reachable continue "
                       "target");
    if (IsLoop)
      ContinueOf[Nest.continueTarget(Block)] = Block;
    return std::nullopt;
  }

  Broken checkBranch(Node Block) {
    const Instruction &Branch = terminator(Block);
    if (llvm::is_contained(F.Graph.successors(Block), 0U))
      return at(Block, "nothing may branch to the first block");
    if (Branch.is(Op::OpBranchConditional) && Branch[2] == Branch[3] &&
        (Maximal || M.version() >= 0x10600))
      return at(Block, "the two labels of a branch must differ");
    if (Branch.is(Op::OpSwitch) &&
        M.idOperands(Branch).size() - 2 > limits::SwitchCases)
      return at(Block, "a switch has at most " + Twine(limits::SwitchCases) +
                           " cases");
    bool AfterNonSemantic = false;
    for (const Instruction &I : F.Blocks[Block].Body) {
      if (I.is(Op::OpPhi) && AfterNonSemantic)
        return at(Block, "no NonSemantic instruction may stand among phis");
      AfterNonSemantic |=
          I.IsDebugInfo &&
          M.definition(I.id(3))->string(2).starts_with("NonSemantic");
    }
    return std::nullopt;
  }

  bool isBackEdge(Node From, Node To) const {
    return Nest.dominators().encloses(To, From);
  }

  Broken checkBackEdges(Node Block) {
    for (Node To : F.Graph.successors(Block)) {
      if (!isBackEdge(Block, To))
        continue;
      if (!isLoopHeader(To))
        return at(To, "a loop header needs an OpLoopMerge");
      if (std::exchange(BackEdgeOf[To], Block) != NoNode)
        return at(To, "a loop must have one back-edge block");
    }
    return std::nullopt;
  }

  Broken checkHeader(Node Block) {
    const Instruction &Branch = terminator(Block);
    Node Merge = Nest.merge(Block);
    if (Branch.is(Op::OpSwitch) && Merge == NoNode)
      return at(Block, "a switch needs an OpSelectionMerge");
    ArrayRef<Node> Targets = F.Graph.successors(Block);
    // A loop of one block is its own continue target, but not from outside.
    auto IsDeclared = [&](Node To) {
      return (MergeOf[To] != NoNode && isLive(MergeOf[To])) ||
             To == Nest.continueTarget(Block) ||
             To == Nest.continueTarget(Nest.dominators().parent(To));
    };
    if ((Merge == NoNode || isLoopHeader(Block)) && Targets.size() > 1 &&
        llvm::none_of(Targets, IsDeclared))
      return at(Block, "a two-way branch needs an OpSelectionMerge, unless it "
                       "is a break or a continue");
    if (Merge == NoNode)
      return std::nullopt;
    if (Nest.dominators().parent(Merge) != Block)
      return at(Block, "a header must dominate its merge block " + name(Merge));
    if (Nest[Nest.within(Block)].Depth > limits::Nesting)
      return at(Block,
                "constructs nest at most " + Twine(limits::Nesting) + " deep");
    if (!isLoopHeader(Block))
      return std::nullopt;
    Node Continue = Nest.continueTarget(Block);
    if (Continue != Block && Nest.dominators().parent(Continue) != Block)
      return at(Block, "a loop header must dominate its continue target " +
                           name(Continue));
    if (BackEdgeOf[Block] == NoNode)
      return at(Block, "a loop must have one back-edge block");
    if (Continue == Block && BackEdgeOf[Block] != Block)
      return at(Block,
                "only a loop of one block may be its own continue target");
    return std::nullopt;
  }

  Broken checkExits(Node Block) {
    if (Nest[Nest.within(Block)].InContinue &&
        F.Graph.successors(Block).empty())
      return at(Block, "a continue construct must not end the function");
    for (Node To : F.Graph.successors(Block))
      if (!isLegalEdge(Block, To))
        return at(Block, "the branch to " + name(To) +
                             " enters or leaves a construct other than by its "
                             "header, merge, continue target or next case");
    return std::nullopt;
  }

  bool isLegalEdge(Node From, Node To) {
    const auto &Inner = Nest[Nest.within(From)];
    const auto &Loop = Nest[Inner.Loop];
    if (isBackEdge(From, To))
      return Inner.Is == Kind::Continue && Inner.Header == To;
    bool LeavesLoop =
        Inner.Loop != WholeFunction && To == Nest.merge(Loop.Header);
    if (Loop.Is == Kind::Continue &&
        (LeavesLoop || BackEdgeOf[Loop.Header] == From))
      return LeavesLoop && BackEdgeOf[Loop.Header] == From;
    if (Inner.Is == Kind::Switch && Inner.Header == From)
      return Nest.dominators().parent(To) == From;
    if (LeavesLoop ||
        (Loop.Is == Kind::Loop && To == Nest.continueTarget(Loop.Header)) ||
        (Inner.Switch != WholeFunction &&
         To == Nest.merge(Nest[Inner.Switch].Header)) ||
        (Inner.Is == Kind::Selection && To == Nest.merge(Inner.Header)))
      return true;
    Node Above = Nest.dominators().parent(To);
    if (MergeOf[To] == Above || ContinueOf[To] == Above)
      return false;
    const auto &Entered = Nest[Nest.around(To)];
    if (Entered.Is == Kind::Case && Entered.Header == To)
      return Inner.Is == Kind::Case && Inner.Parent == Entered.Parent &&
             recordFallthrough(Inner.Header, To);
    return Nest.around(To) == Nest.within(From);
  }

  bool recordFallthrough(Node From, Node To) {
    if (FallsInto[From] == To)
      return true;
    if (FallsInto[From] != NoNode || FallenInto[To])
      return false;
    FallsInto[From] = To;
    FallenInto.set(To);
    return true;
  }

  Broken checkCaseOrder(Node Block) {
    if (!terminator(Block).is(Op::OpSwitch))
      return std::nullopt;
    SmallVector<Id, 2> Labels = M.targets(terminator(Block));
    Node Default = M.block(F, Labels.front());
    SmallVector<Node> Runs;
    DenseSet<Node> Listed;
    for (Id Label : llvm::drop_begin(Labels)) {
      Node Case = M.block(F, Label);
      if (!Runs.empty() && Runs.back() == Case)
        continue;
      if (!Listed.insert(Case).second)
        return at(Block,
                  "the switch entries for " + name(Case) + " must be adjacent");
      Runs.push_back(Case);
    }
    for (auto [Index, Case] : llvm::enumerate(Runs)) {
      Node Next = Case == Nest.merge(Block) ? NoNode : FallsInto[Case];
      if (Next == Default && !Listed.contains(Default))
        Next = FallsInto[Default];
      if (Next != NoNode &&
          (Index + 1 == Runs.size() || Runs[Index + 1] != Next))
        return at(Block, "the case " + name(Case) +
                             " must be listed just before the one it falls "
                             "into");
    }
    return std::nullopt;
  }

  Broken checkOrder() {
    std::vector<size_t> Rank(F.Blocks.size());
    for (auto [Index, Block] : llvm::enumerate(Nest.order()))
      Rank[Block] = Index;
    Tree Dominators = dominatorTree(F.Graph);
    for (Node Block : Nest.order()) {
      if (Block != 0 && Dominators.parent(Block) != NoNode &&
          Dominators.parent(Block) > Block)
        return at(Block, "a block must come after its dominators");
      for (Node To : F.Graph.successors(Block))
        if (Rank[To] <= Rank[Block] && !isBackEdge(Block, To))
          return at(To, "a cycle must be entered at its header only");
    }
    return std::nullopt;
  }

  /// The validator holds unreachable blocks to these rules as well.
  Broken checkDeadBlocks() {
    NodeSet Seen(F.Blocks.size());
    for (Node Block : Nest.order())
      Seen[Block] = true;
    BitVector OnPath(F.Blocks.size());
    Node Root(F.Graph.size());
    std::vector<Arc> Arcs;
    std::vector<Arc> Backward;
    Broken Found;
    auto Enter = [&](Node Block, Node From) {
      OnPath.set(Block);
      if (From == NoNode)
        Arcs.push_back({Root, Block});
      // Arcs to merge blocks count too: in a cycle with two entries, the order
      // of the search decides which arc goes back.
      for (Node To : Nest.graph().successors(Block)) {
        Arcs.push_back({Block, To});
        if (OnPath[To])
          Backward.push_back({Block, To});
      }
      for (Node To : F.Graph.successors(Block))
        if (isLive(To) && ContinueOf[To] != NoNode && ContinueOf[To] != To)
          Found = at(Block, "only its loop may branch to the continue target " +
                                name(To));
    };
    // As in the validator, blocks without predecessors are entered first.
    for (bool AnyBlock : {false, true})
      for (Node Block : F.Graph.nodes())
        if (AnyBlock || Nest.graph().predecessors(Block).empty())
          searchDepthFirst(Nest.graph(), Block, Seen, Enter,
                           [&](Node Left) { OnPath.reset(Left); });
    if (Found || Backward.empty())
      return Found;

    Tree Dominators = dominatorTree(Digraph(Root + 1, Arcs), Root);
    for (auto [From, To] : Backward) {
      if (!Dominators.encloses(To, From))
        return at(To, "a cycle must be entered at its header only");
      if (!isLoopHeader(To) && llvm::is_contained(F.Graph.successors(From), To))
        return at(To, "a loop header needs an OpLoopMerge");
    }
    return std::nullopt;
  }

  Broken checkMaximalReconvergence() {
    auto IsSwitch = [&](Node From) {
      return terminator(From).is(Op::OpSwitch);
    };
    for (Node Block : IndexRange<Node>(Maximal ? F.Graph.size() : 0))
      if (F.Graph.predecessors(Block).size() > 1 && !isLoopHeader(Block) &&
          MergeOf[Block] == NoNode && ContinueOf[Block] == NoNode &&
          llvm::none_of(F.Graph.predecessors(Block), IsSwitch))
        return at(Block, "under MaximallyReconvergesKHR, only loop headers, "
                         "merge blocks, continue targets and switch targets "
                         "may have several predecessors");
    return std::nullopt;
  }

  const Module &M;
  const Function &F;
  bool Maximal;
  DeclaredConstructs Nest;
  /// From a merge block or continue target to its header.
  std::vector<Node> MergeOf;
  std::vector<Node> ContinueOf;
  /// From a loop header to its back-edge block.
  std::vector<Node> BackEdgeOf;
  std::vector<Node> FallsInto;
  BitVector FallenInto;
};

} // namespace

std::optional<Remark> findBrokenRule(const Module &M, const Function &F,
                                     bool ReconvergesMaximally) {
  if (F.Blocks.empty())
    return std::nullopt;
  return StructureChecker(M, F, ReconvergesMaximally).run();
}

} // namespace structurize

// Checks SPIR-V's rules of structured control flow (section 2.11 of the
// specification).
//
// The specification defines a construct as a set of blocks, and building those
// sets takes quadratic time. Here each block knows only its innermost construct
// (see Constructs.h), and each edge is judged by the constructs at its two
// ends. That is enough, because every legal exit is one of the innermost
// selection, the innermost switch or the innermost loop:
//
//      H1 --> H2 --> A --> M2 --> M1     H1 and H2 are selections, with the
//      |      |      :     ^      ^      merge blocks M1 and M2. A is in H2's
//      |      '------:-----'      |      construct, so it may branch to M2. The
//      |             '............|      dotted branch to M1 is refused. In a
//      '--------------------------'      loop H1, it would be a legal break.

#include "spirv/check/Structure.h"

#include "engine/graph/Dominators.h"
#include "spirv/check/Constructs.h"
#include "support/Limits.h"

namespace structurize {
namespace {

using Violation = std::optional<Remark>;
using Kind = DeclaredConstructs::Kind;

class StructureChecker {
public:
  StructureChecker(const Module &M, const Function &F,
                   bool ReconvergesMaximally)
      : M(M), F(F), ReconvergesMaximally(ReconvergesMaximally),
        Constructs(M, F), HeaderOfMerge(F.Blocks.size(), NoNode),
        HeaderOfContinue(F.Blocks.size(), NoNode),
        BackEdgeOf(F.Blocks.size(), NoNode),
        FallthroughOf(F.Blocks.size(), NoNode),
        IsFallthroughTarget(F.Blocks.size()) {}

  /// Each group of rules relies on those before it.
  Violation run() {
    using Checker = StructureChecker;
    for (auto Rule : {&Checker::checkMergeInstruction, &Checker::checkBranch})
      for (Node Block : F.Graph.nodes())
        if (Violation Result = (this->*Rule)(Block))
          return Result;
    for (auto Rule : {&Checker::checkBackEdges, &Checker::checkHeader,
                      &Checker::checkExits, &Checker::checkCaseOrder})
      for (Node Block : Constructs.order())
        if (Violation Result = (this->*Rule)(Block))
          return Result;
    for (auto Rule : {&Checker::checkOrder, &Checker::checkUnreachableBlocks,
                      &Checker::checkMaximalReconvergence})
      if (Violation Result = (this->*Rule)())
        return Result;
    return std::nullopt;
  }

private:
  Violation violation(Node Block, const Twine &Rule) const {
    return Remark{Rule.str(), F.Blocks[Block].Label};
  }
  std::string name(Node Block) const {
    return M.describe(F.Blocks[Block].Label);
  }
  bool isReachable(Node Block) const {
    return Constructs.dominators().contains(Block);
  }
  bool isLoopHeader(Node Block) const {
    return Constructs.continueTarget(Block) != NoNode;
  }
  const Instruction &terminator(Node Block) const {
    return F.Blocks[Block].terminator();
  }

  Violation checkMergeInstruction(Node Block) {
    ArrayRef<Instruction> Body = F.Blocks[Block].Body;
    for (const Instruction &I :
         Body.drop_back(std::min<size_t>(2, Body.size())))
      if (isMerge(I.opcode()))
        return violation(Block,
                         "a merge instruction must stand directly before its "
                         "terminator");
    const Instruction *Merge = F.Blocks[Block].Merge;
    if (!Merge)
      return std::nullopt;
    bool IsLoop = Merge->is(Op::OpLoopMerge);
    if (!isBranch(Body.back().opcode()) ||
        Body.back().is(IsLoop ? Op::OpSwitch : Op::OpBranch))
      return violation(Block, "Op" + opcodeName(Merge->opcode()) +
                                  " cannot go with Op" +
                                  opcodeName(Body.back().opcode()));
    Node Target = Constructs.merge(Block);
    if (Target == NoNode || (IsLoop && !isLoopHeader(Block)))
      return violation(Block,
                       "a merge instruction must name blocks of its function");
    if (Target == Block || Target == Constructs.continueTarget(Block))
      return violation(Block,
                       "a merge block must differ from its header and from "
                       "the continue target");
    if (std::exchange(HeaderOfMerge[Target], Block) != NoNode)
      return violation(Block,
                       name(Target) + " is the merge block of two headers");
    if (IsLoop && !isReachable(Block) &&
        isReachable(Constructs.continueTarget(Block)))
      return violation(Block,
                       "an unreachable loop must not have a reachable continue "
                       "target");
    if (IsLoop)
      HeaderOfContinue[Constructs.continueTarget(Block)] = Block;
    return std::nullopt;
  }

  Violation checkBranch(Node Block) {
    const Instruction &Branch = terminator(Block);
    if (llvm::is_contained(F.Graph.successors(Block), 0U))
      return violation(Block, "nothing may branch to the first block");
    if (Branch.is(Op::OpBranchConditional) && Branch[2] == Branch[3] &&
        (ReconvergesMaximally || M.version() >= 0x10600))
      return violation(Block, "the two labels of a branch must differ");
    if (Branch.is(Op::OpSwitch) &&
        M.idOperands(Branch).size() - 2 > limits::SwitchCases)
      return violation(Block, "a switch has at most " +
                                  Twine(limits::SwitchCases) + " cases");
    bool AfterNonSemantic = false;
    for (const Instruction &I : F.Blocks[Block].Body) {
      if (I.is(Op::OpPhi) && AfterNonSemantic)
        return violation(Block,
                         "no NonSemantic instruction may stand among phis");
      AfterNonSemantic |= I.IsDebugInfo && M.isNonSemanticSet(I.id(3));
    }
    return std::nullopt;
  }

  bool isBackEdge(Node From, Node To) const {
    return Constructs.dominators().encloses(To, From);
  }

  Violation checkBackEdges(Node Block) {
    for (Node To : F.Graph.successors(Block)) {
      if (!isBackEdge(Block, To))
        continue;
      if (!isLoopHeader(To))
        return violation(To, "a loop header needs an OpLoopMerge");
      if (std::exchange(BackEdgeOf[To], Block) != NoNode)
        return violation(To, "a loop must have one back-edge block");
    }
    return std::nullopt;
  }

  Violation checkHeader(Node Block) {
    const Instruction &Branch = terminator(Block);
    Node Merge = Constructs.merge(Block);
    if (Branch.is(Op::OpSwitch) && Merge == NoNode)
      return violation(Block, "a switch needs an OpSelectionMerge");
    ArrayRef<Node> Targets = F.Graph.successors(Block);
    // A branch needs no merge if one of its targets is a merge block or a
    // continue target. A loop of one block is its own continue target, but a
    // branch into it from outside is not a continue.
    auto IsDeclared = [&](Node To) {
      return (HeaderOfMerge[To] != NoNode && isReachable(HeaderOfMerge[To])) ||
             To == Constructs.continueTarget(Block) ||
             To ==
                 Constructs.continueTarget(Constructs.dominators().parent(To));
    };
    if ((Merge == NoNode || isLoopHeader(Block)) && Targets.size() > 1 &&
        llvm::none_of(Targets, IsDeclared))
      return violation(Block,
                       "a two-way branch needs an OpSelectionMerge, unless it "
                       "is a break or a continue");
    if (Merge == NoNode)
      return std::nullopt;
    if (Constructs.dominators().parent(Merge) != Block)
      return violation(Block,
                       "a header must dominate its merge block " + name(Merge));
    if (Constructs[Constructs.innermost(Block)].Depth > limits::Nesting)
      return violation(Block, "constructs nest at most " +
                                  Twine(limits::Nesting) + " deep");
    if (!isLoopHeader(Block))
      return std::nullopt;
    Node Continue = Constructs.continueTarget(Block);
    if (Continue != Block && Constructs.dominators().parent(Continue) != Block)
      return violation(Block,
                       "a loop header must dominate its continue target " +
                           name(Continue));
    if (BackEdgeOf[Block] == NoNode)
      return violation(Block, "a loop must have one back-edge block");
    if (Continue == Block && BackEdgeOf[Block] != Block)
      return violation(
          Block, "only a loop of one block may be its own continue target");
    return std::nullopt;
  }

  Violation checkExits(Node Block) {
    if (Constructs[Constructs.innermost(Block)].InContinue &&
        F.Graph.successors(Block).empty())
      return violation(Block, "a continue construct must not end the function");
    for (Node To : F.Graph.successors(Block))
      if (!isLegalEdge(Block, To))
        return violation(Block,
                         "the branch to " + name(To) +
                             " enters or leaves a construct other than by its "
                             "header, merge, continue target or next case");
    return std::nullopt;
  }

  bool isLegalEdge(Node From, Node To) {
    const auto &Inner = Constructs[Constructs.innermost(From)];
    const auto &Loop = Constructs[Inner.Loop];
    // Only a loop's continue construct may branch back to its header.
    if (isBackEdge(From, To))
      return Inner.Kind == Kind::Continue && Inner.Header == To;
    bool LeavesLoop =
        Inner.Loop != WholeFunction && To == Constructs.merge(Loop.Header);
    // Only the back-edge block may leave a continue construct for the merge
    // block, and it has no other forward edge.
    if (Loop.Kind == Kind::Continue &&
        (LeavesLoop || BackEdgeOf[Loop.Header] == From))
      return LeavesLoop && BackEdgeOf[Loop.Header] == From;
    // A switch must dominate its cases.
    if (Inner.Kind == Kind::Switch && Inner.Header == From)
      return Constructs.dominators().parent(To) == From;
    // A break, a continue, or the end of the innermost selection.
    if (LeavesLoop ||
        (Loop.Kind == Kind::Loop &&
         To == Constructs.continueTarget(Loop.Header)) ||
        (Inner.Switch != WholeFunction &&
         To == Constructs.merge(Constructs[Inner.Switch].Header)) ||
        (Inner.Kind == Kind::Selection && To == Constructs.merge(Inner.Header)))
      return true;
    // What remains must be a fallthrough, or stay in its construct.
    Node Dominator = Constructs.dominators().parent(To);
    if (HeaderOfMerge[To] == Dominator || HeaderOfContinue[To] == Dominator)
      return false;
    const auto &Entered = Constructs[Constructs.around(To)];
    if (Entered.Kind == Kind::Case && Entered.Header == To)
      return Inner.Kind == Kind::Case && Inner.Parent == Entered.Parent &&
             recordFallthrough(Inner.Header, To);
    return Constructs.around(To) == Constructs.innermost(From);
  }

  /// Returns false if the case From already falls into another case, or another
  /// case already falls into To.
  bool recordFallthrough(Node From, Node To) {
    if (FallthroughOf[From] == To)
      return true;
    if (FallthroughOf[From] != NoNode || IsFallthroughTarget[To])
      return false;
    FallthroughOf[From] = To;
    IsFallthroughTarget.set(To);
    return true;
  }

  Violation checkCaseOrder(Node Block) {
    if (!terminator(Block).is(Op::OpSwitch))
      return std::nullopt;
    SmallVector<Id, 2> Labels = M.targets(terminator(Block));
    Node Default = M.block(F, Labels.front());
    SmallVector<Node> Cases;
    DenseSet<Node> Listed;
    for (Id Label : llvm::drop_begin(Labels)) {
      Node Case = M.block(F, Label);
      if (!Cases.empty() && Cases.back() == Case)
        continue;
      if (!Listed.insert(Case).second)
        return violation(Block, "the switch entries for " + name(Case) +
                                    " must be adjacent");
      Cases.push_back(Case);
    }
    for (auto [Index, Case] : llvm::enumerate(Cases)) {
      Node Next =
          Case == Constructs.merge(Block) ? NoNode : FallthroughOf[Case];
      // The default has no place in the list, unless a literal also names it.
      if (Next == Default && !Listed.contains(Default))
        Next = FallthroughOf[Default];
      if (Next != NoNode &&
          (Index + 1 == Cases.size() || Cases[Index + 1] != Next))
        return violation(Block,
                         "the case " + name(Case) +
                             " must be listed just before the one it falls "
                             "into");
    }
    return std::nullopt;
  }

  Violation checkOrder() {
    std::vector<size_t> Rank(F.Blocks.size());
    for (auto [Index, Block] : llvm::enumerate(Constructs.order()))
      Rank[Block] = Index;
    Tree Dominators = dominatorTree(F.Graph);
    for (Node Block : Constructs.order()) {
      if (Block != 0 && Dominators.parent(Block) != NoNode &&
          Dominators.parent(Block) > Block)
        return violation(Block, "a block must come after its dominators");
      for (Node To : F.Graph.successors(Block))
        if (Rank[To] <= Rank[Block] && !isBackEdge(Block, To))
          return violation(To, "a cycle must be entered at its header only");
    }
    return std::nullopt;
  }

  /// The validator also holds unreachable blocks to the rules about back edges
  /// and continue targets. To find their back edges, we search them from an
  /// added root.
  Violation checkUnreachableBlocks() {
    NodeSet Visited(F.Blocks.size());
    for (Node Block : Constructs.order())
      Visited[Block] = true;
    BitVector OnPath(F.Blocks.size());
    Node Root(F.Graph.size());
    std::vector<Arc> Arcs;
    std::vector<Arc> RetreatingArcs;
    Violation Result;
    auto Enter = [&](Node Block, Node From) {
      OnPath.set(Block);
      if (From == NoNode)
        Arcs.push_back({Root, Block});
      // Arcs to merge blocks count too: in a cycle with two entries, the order
      // of the search decides which arc goes back.
      for (Node To : Constructs.graph().successors(Block)) {
        Arcs.push_back({Block, To});
        if (OnPath[To])
          RetreatingArcs.push_back({Block, To});
      }
      for (Node To : F.Graph.successors(Block))
        if (isReachable(To) && HeaderOfContinue[To] != NoNode &&
            HeaderOfContinue[To] != To)
          Result = violation(
              Block,
              "only its loop may branch to the continue target " + name(To));
    };
    // As in the validator, blocks without predecessors are entered first.
    for (bool AnyBlock : {false, true})
      for (Node Block : F.Graph.nodes())
        if (AnyBlock || Constructs.graph().predecessors(Block).empty())
          searchDepthFirst(Constructs.graph(), Block, Visited, Enter,
                           [&](Node Finished) { OnPath.reset(Finished); });
    if (Result || RetreatingArcs.empty())
      return Result;

    Tree Dominators = dominatorTree(Digraph(Root + 1, Arcs), Root);
    for (auto [From, To] : RetreatingArcs) {
      if (!Dominators.encloses(To, From))
        return violation(To, "a cycle must be entered at its header only");
      if (!isLoopHeader(To) && llvm::is_contained(F.Graph.successors(From), To))
        return violation(To, "a loop header needs an OpLoopMerge");
    }
    return std::nullopt;
  }

  Violation checkMaximalReconvergence() {
    auto IsSwitch = [&](Node From) {
      return terminator(From).is(Op::OpSwitch);
    };
    for (Node Block :
         IndexRange<Node>(ReconvergesMaximally ? F.Graph.size() : 0))
      if (F.Graph.predecessors(Block).size() > 1 && !isLoopHeader(Block) &&
          HeaderOfMerge[Block] == NoNode && HeaderOfContinue[Block] == NoNode &&
          llvm::none_of(F.Graph.predecessors(Block), IsSwitch))
        return violation(Block,
                         "under MaximallyReconvergesKHR, only loop headers, "
                         "merge blocks, continue targets and switch targets "
                         "may have several predecessors");
    return std::nullopt;
  }

  const Module &M;
  const Function &F;
  bool ReconvergesMaximally;
  DeclaredConstructs Constructs;
  /// From a merge block or continue target to its header.
  std::vector<Node> HeaderOfMerge;
  std::vector<Node> HeaderOfContinue;
  /// From a loop header to its back-edge block.
  std::vector<Node> BackEdgeOf;
  /// From the first block of a case to that of the case that it falls into.
  std::vector<Node> FallthroughOf;
  BitVector IsFallthroughTarget;
};

} // namespace

std::optional<Remark> findBrokenRule(const Module &M, const Function &F,
                                     bool ReconvergesMaximally) {
  if (F.Blocks.empty())
    return std::nullopt;
  return StructureChecker(M, F, ReconvergesMaximally).run();
}

} // namespace structurize

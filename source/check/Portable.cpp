// Looks for the shapes that docs/consumers.md lists.

#include "check/Portable.h"

#include "check/Constructs.h"
#include "meaning/Operations.h"
#include "support/Limits.h"

namespace structurize {

using Kind = DeclaredConstructs::Kind;

static bool takesUndefined(const Module &M, const Instruction &Phi,
                           const TypeClasses &Types) {
  return Phi.is(Op::OpPhi) && Types.hasNull(Phi.Type) &&
         passageOf(Types.kind(Phi.Type)).isFree() &&
         llvm::any_of(Phi.ids(3), [&](Id Passed) {
           return M.definition(Passed, Op::OpUndef) != nullptr;
         });
}

static bool hasDislikedBranch(const Function &F, const DeclaredConstructs &Nest,
                              Node Block) {
  const auto &Own = Nest[Nest.within(Block)];
  const auto &Loop = Nest[Own.Loop];
  ArrayRef<Node> Targets = F.Graph.successors(Block);
  bool IsSwitch = F.Blocks[Block].terminator().is(Op::OpSwitch);
  if (Targets.size() == 1 ? IsSwitch : Own.InContinue)
    return true;
  return llvm::any_of(Targets, [&](Node To) {
    const auto &Entered = Nest[Nest.around(To)];
    bool FallsThrough = Entered.Is == Kind::Case && Entered.Header == To &&
                        Nest[Entered.Parent].Header != Block &&
                        !Nest.dominators().encloses(To, Block);
    bool LeavesLoop = Own.Switch != WholeFunction &&
                      Own.Loop != WholeFunction &&
                      (To == Nest.merge(Loop.Header) ||
                       To == Nest.continueTarget(Loop.Header));
    return FallsThrough || LeavesLoop;
  });
}

static bool isDislikedSwitch(const Module &M, const Instruction &Branch) {
  if (!Branch.is(Op::OpSwitch))
    return false;
  uint32_t Width = (*M.definition(M.typeOf(Branch.id(1))))[2];
  return Width > 32 ||
         llvm::is_contained(llvm::make_second_range(M.cases(Branch)),
                            Branch.id(2));
}

/// Whether the header of a loop only jumps to a test, and its merge block has
/// phis. write/BlockLayout.h has the reason.
static bool hasTestAfterHeader(const Function &F,
                               const DeclaredConstructs &Nest, Node Header) {
  ArrayRef<Node> Next = F.Graph.successors(Header);
  auto IsPhi = [](const Instruction &I) { return I.is(Op::OpPhi); };
  return Nest.continueTarget(Header) != NoNode && Next.size() == 1 &&
         !F.Blocks[Next[0]].Merge && F.Graph.successors(Next[0]).size() == 2 &&
         llvm::any_of(F.Blocks[Nest.merge(Header)].Body, IsPhi) &&
         llvm::all_of(
             F.Blocks[Header].Body.drop_back(), [&](const Instruction &I) {
               return IsPhi(I) || I.IsDebugInfo || isLineMarker(I.opcode()) ||
                      declaresConstruct(I.opcode());
             });
}

/// Whether one arm of the block's selection has several edges to its merge
/// block, and no other has any.
static bool hasLoneArmExits(const Function &F, const DeclaredConstructs &Nest,
                            Node Header) {
  Node Merge = Nest.merge(Header);
  if (Merge == NoNode || Nest.continueTarget(Header) != NoNode)
    return false;
  const Tree &Dominators = Nest.dominators();
  Node Above = NoNode;
  size_t Edges = 0;
  for (Node From : F.Graph.predecessors(Merge))
    if (Dominators.contains(From) && !Dominators.encloses(Merge, From)) {
      Above = Dominators.commonAncestor(Above, From);
      ++Edges;
    }
  return Edges > 1 && Above != Header;
}

static bool returns(const BasicBlock &B) {
  return B.terminator().is(Op::OpReturn) ||
         B.terminator().is(Op::OpReturnValue);
}

/// The nesting with each early exit as a level, as Mesa makes it.
static unsigned impliedDepth(const Function &F,
                             const DeclaredConstructs &Nest) {
  const Tree &Dominators = Nest.dominators();
  // The depth, among the dominators, of the outermost block that is jumped to:
  // from all that a block dominates, and from that before its merge block.
  Table<Node, unsigned> Reach(F.Graph.size(), UINT_MAX);
  Table<Node, unsigned> ReachOfConstruct = Reach;
  for (Node Block : llvm::reverse(Nest.order().drop_front())) {
    unsigned &Inside = ReachOfConstruct[Block];
    if (returns(F.Blocks[Block]))
      Inside = 0;
    for (Node To : F.Graph.successors(Block))
      if (!Dominators.encloses(To, Block))
        Inside = std::min(Inside, Dominators.depth(To));
    Reach[Block] = std::min(Reach[Block], Inside);
    Node Parent = Dominators.parent(Block);
    unsigned &Above =
        Nest.merge(Parent) == Block ? Reach[Parent] : ReachOfConstruct[Parent];
    Above = std::min(Above, Reach[Block]);
  }
  Table<Node, unsigned> Depths(F.Graph.size());
  for (Node Block : Nest.order().drop_front()) {
    Node Parent = Dominators.parent(Block);
    bool Nests = Nest.merge(Parent) == Block
                     ? ReachOfConstruct[Parent] <= Dominators.depth(Parent)
                     : Nest.graph().successors(Parent).size() > 1;
    Depths[Block] = Depths[Parent] + (Nests ? 1 : 0);
  }
  return *llvm::max_element(Depths);
}

static bool mayReturnFromManyCases(const Function &F) {
  return size_t(llvm::count_if(F.Blocks, returns)) > limits::ReturningCases &&
         llvm::any_of(F.Graph.nodes(), [&](Node Block) {
           return F.Graph.successors(Block).size() > limits::ReturningCases;
         });
}

namespace {

/// Finds the access chains that are used outside their construct.
class PointerScopes {
public:
  PointerScopes(const Module &M, const DeclaredConstructs &Nest,
                const TypeClasses &Types)
      : M(M), Nest(Nest), Types(Types) {
    Constructs.addRoot(WholeFunction);
    for (ConstructIndex Inner : Nest.all().keys().withoutFirst())
      Constructs.add(Inner, Nest[Inner].Parent);
  }

  bool usesPointerFromElsewhere(const Instruction &User) const {
    return !User.is(Op::OpPhi) &&
           llvm::any_of(M.inputs(User), [&](uint16_t Word) {
             const Instruction &Used = *M.definition(User.id(Word));
             return Used.InBlock != NoNode && Used.InBlock != User.InBlock &&
                    isLogicalPointer(Types.kind(Used.Type)) &&
                    derivesFromOperands(Used.opcode()) &&
                    !Constructs.encloses(holding(Used.InBlock),
                                         holding(User.InBlock));
           });
  }

private:
  /// A selection starts after the code of its header, and a loop before it.
  ConstructIndex holding(Node Block) const {
    return Nest.continueTarget(Block) != NoNode ? Nest.within(Block)
                                                : Nest.around(Block);
  }

  const Module &M;
  const DeclaredConstructs &Nest;
  const TypeClasses &Types;
  TreeOf<ConstructIndex> Constructs;
};

} // namespace

bool hasDislikedShape(const Module &M, const Function &F,
                      const CallGraph &Calls, const TypeClasses &Types,
                      const engine::Policy &Rules) {
  DeclaredConstructs Nest(M, F);
  if (Nest.depth() > Rules.MaxDepth || mayReturnFromManyCases(F) ||
      (Rules.maxImpliedDepth() != 0 &&
       impliedDepth(F, Nest) > Rules.maxImpliedDepth()))
    return true;
  PointerScopes Pointers(M, Nest, Types);
  Table<Node, unsigned> Labels(F.Graph.size());
  for (const BasicBlock &Own : F.Blocks)
    if (Own.terminator().is(Op::OpSwitch))
      for (Id Label : M.targets(Own.terminator()))
        ++Labels[M.block(F, Label)];
  Table<ConstructIndex, bool> InCrowdedCase;
  for (const auto &Own : Nest.all())
    InCrowdedCase.add(Own.Is != Kind::Function &&
                      (InCrowdedCase[Own.Parent] ||
                       (Own.Is == Kind::Case && Labels[Own.Header] > 1)));

  return llvm::any_of(Nest.order(), [&](Node Block) {
    ConstructIndex Own = Nest.within(Block);
    return hasDislikedBranch(F, Nest, Block) ||
           isDislikedSwitch(M, F.Blocks[Block].terminator()) ||
           hasTestAfterHeader(F, Nest, Block) ||
           hasLoneArmExits(F, Nest, Block) ||
           ((InCrowdedCase[Own] || Nest[Own].InContinue) &&
            Calls.first(F.Blocks[Block], Convergence::Convergent)) ||
           llvm::any_of(F.Blocks[Block].Body, [&](const Instruction &I) {
             return takesUndefined(M, I, Types) ||
                    Pointers.usesPointerFromElsewhere(I);
           });
  });
}

} // namespace structurize

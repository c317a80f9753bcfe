// Looks for the shapes that docs/consumers.md lists. That page also says which
// consumer fails on each.

#include "spirv/check/Portable.h"

#include "spirv/check/Constructs.h"
#include "spirv/meaning/Operations.h"
#include "support/Limits.h"

namespace structurize {

using Kind = DeclaredConstructs::Kind;

/// Whether Phi has an OpUndef operand that a zero could replace.
static bool takesUndefined(const Module &M, const Instruction &Phi,
                           const TypeClasses &Types) {
  return Phi.is(Op::OpPhi) && Types.hasNull(Phi.Type) &&
         carryRulesOf(Types.kind(Phi.Type)).alwaysFitsPhi() &&
         llvm::any_of(Phi.ids(3), [&](Id Operand) {
           return M.definition(Operand, Op::OpUndef) != nullptr;
         });
}

/// Whether Block ends in a switch with one target, does anything but jump in a
/// continue construct, falls into another case, or breaks from or continues a
/// loop from inside a switch.
static bool hasUnportableBranch(const Function &F,
                                const DeclaredConstructs &Constructs,
                                Node Block) {
  const auto &Inner = Constructs[Constructs.innermost(Block)];
  const auto &Loop = Constructs[Inner.Loop];
  ArrayRef<Node> Targets = F.Graph.successors(Block);
  bool IsSwitch = F.Blocks[Block].terminator().is(Op::OpSwitch);
  if (Targets.size() == 1 ? IsSwitch : Inner.InContinue)
    return true;
  return llvm::any_of(Targets, [&](Node To) {
    const auto &Entered = Constructs[Constructs.around(To)];
    bool FallsThrough = Entered.Kind == Kind::Case && Entered.Header == To &&
                        Constructs[Entered.Parent].Header != Block &&
                        !Constructs.dominators().encloses(To, Block);
    bool LeavesLoop = Inner.Switch != WholeFunction &&
                      Inner.Loop != WholeFunction &&
                      (To == Constructs.merge(Loop.Header) ||
                       To == Constructs.continueTarget(Loop.Header));
    return FallsThrough || LeavesLoop;
  });
}

/// Whether Branch switches on more than 32 bits, or has a case that shares the
/// default's target.
static bool isUnportableSwitch(const Module &M, const Instruction &Branch) {
  if (!Branch.is(Op::OpSwitch))
    return false;
  uint32_t Width = (*M.definition(M.typeOf(Branch.id(1))))[2];
  return Width > 32 ||
         llvm::is_contained(llvm::make_second_range(M.cases(Branch)),
                            Branch.id(2));
}

/// Whether the header of a loop only jumps to a test, and its merge block has
/// phis. target/spirv/write/BlockLayout.h has the reason.
static bool hasTestAfterHeader(const Function &F,
                               const DeclaredConstructs &Constructs,
                               Node Header) {
  ArrayRef<Node> Next = F.Graph.successors(Header);
  auto IsPhi = [](const Instruction &I) { return I.is(Op::OpPhi); };
  return Constructs.continueTarget(Header) != NoNode && Next.size() == 1 &&
         !F.Blocks[Next[0]].Merge && F.Graph.successors(Next[0]).size() == 2 &&
         llvm::any_of(F.Blocks[Constructs.merge(Header)].Body, IsPhi) &&
         llvm::all_of(
             F.Blocks[Header].Body.drop_back(), [&](const Instruction &I) {
               return IsPhi(I) || I.IsDebugInfo || isLineMarker(I.opcode()) ||
                      declaresConstruct(I.opcode());
             });
}

/// Whether one arm of the block's selection has several edges to its merge
/// block, and no other has any.
static bool hasLoneArmExits(const Function &F,
                            const DeclaredConstructs &Constructs, Node Header) {
  Node Merge = Constructs.merge(Header);
  if (Merge == NoNode || Constructs.continueTarget(Header) != NoNode)
    return false;
  const Tree &Dominators = Constructs.dominators();
  Node CommonDominator = NoNode;
  size_t Edges = 0;
  for (Node From : F.Graph.predecessors(Merge))
    if (Dominators.contains(From) && !Dominators.encloses(Merge, From)) {
      CommonDominator = Dominators.commonAncestor(CommonDominator, From);
      ++Edges;
    }
  return Edges > 1 && CommonDominator != Header;
}

static bool returns(const BasicBlock &B) {
  return B.terminator().is(Op::OpReturn) ||
         B.terminator().is(Op::OpReturnValue);
}

/// The nesting depth that Mesa arrives at. It puts all that follows an early
/// exit into the other arm of that exit's branch:
///
///     if (a) return;            if (a) return;
///     if (b) return;     =>     else { if (b) return;
///     x;                               else { x; } }
///
/// So a merge block is one level deeper than its header if some branch of the
/// construct leaves past that merge block.
static unsigned impliedDepth(const Function &F,
                             const DeclaredConstructs &Constructs) {
  const Tree &Dominators = Constructs.dominators();
  // For each block, the least depth in the dominator tree of any target of a
  // forward branch, with 0 for a return. ExitDepth covers the branches of all
  // that the block dominates. ConstructExitDepth leaves out those from its
  // merge block onwards. A branch passes the merge block if its target is no
  // deeper than the header.
  Table<Node, unsigned> ExitDepth(F.Graph.size(), UINT_MAX);
  Table<Node, unsigned> ConstructExitDepth = ExitDepth;
  for (Node Block : llvm::reverse(Constructs.order().drop_front())) {
    unsigned &FromConstruct = ConstructExitDepth[Block];
    if (returns(F.Blocks[Block]))
      FromConstruct = 0;
    for (Node To : F.Graph.successors(Block))
      if (!Dominators.encloses(To, Block))
        FromConstruct = std::min(FromConstruct, Dominators.depth(To));
    ExitDepth[Block] = std::min(ExitDepth[Block], FromConstruct);
    Node Parent = Dominators.parent(Block);
    unsigned &FromParent = Constructs.merge(Parent) == Block
                               ? ExitDepth[Parent]
                               : ConstructExitDepth[Parent];
    FromParent = std::min(FromParent, ExitDepth[Block]);
  }
  Table<Node, unsigned> Depths(F.Graph.size());
  for (Node Block : Constructs.order().drop_front()) {
    Node Parent = Dominators.parent(Block);
    bool Nests = Constructs.merge(Parent) == Block
                     ? ConstructExitDepth[Parent] <= Dominators.depth(Parent)
                     : Constructs.graph().successors(Parent).size() > 1;
    Depths[Block] = Depths[Parent] + (Nests ? 1 : 0);
  }
  return *llvm::max_element(Depths);
}

static bool mayReturnFromManyCases(const Function &F) {
  return size_t(llvm::count_if(F.Blocks, returns)) >
             engine::MaxReturningCases &&
         llvm::any_of(F.Graph.nodes(), [&](Node Block) {
           return F.Graph.successors(Block).size() > engine::MaxReturningCases;
         });
}

namespace {

/// Finds the access chains that are used outside their construct.
class PointerScopes {
public:
  PointerScopes(const Module &M, const DeclaredConstructs &Constructs,
                const TypeClasses &Types)
      : M(M), Constructs(Constructs), Types(Types) {
    ConstructTree.addRoot(WholeFunction);
    for (ConstructIndex Inner : Constructs.all().keys().withoutFirst())
      ConstructTree.add(Inner, Constructs[Inner].Parent);
  }

  bool usesPointerOutsideConstruct(const Instruction &User) const {
    return !User.is(Op::OpPhi) &&
           llvm::any_of(M.inputs(User), [&](uint16_t Word) {
             const Instruction &Definition = *M.definition(User.id(Word));
             return Definition.InBlock != NoNode &&
                    Definition.InBlock != User.InBlock &&
                    isLogicalPointer(Types.kind(Definition.Type)) &&
                    derivesFromOperands(Definition.opcode()) &&
                    !ConstructTree.encloses(constructOfCode(Definition.InBlock),
                                            constructOfCode(User.InBlock));
           });
  }

private:
  /// A selection starts after the code of its header, and a loop before it.
  ConstructIndex constructOfCode(Node Block) const {
    return Constructs.continueTarget(Block) != NoNode
               ? Constructs.innermost(Block)
               : Constructs.around(Block);
  }

  const Module &M;
  const DeclaredConstructs &Constructs;
  const TypeClasses &Types;
  TreeOf<ConstructIndex> ConstructTree;
};

} // namespace

bool hasUnportableShape(const Module &M, const Function &F,
                        const CallGraph &Calls, const TypeClasses &Types,
                        const engine::Policy &Rules) {
  DeclaredConstructs Constructs(M, F);
  if (Constructs.depth() > Rules.MaxDepth || mayReturnFromManyCases(F) ||
      (Rules.maxImpliedDepth() != 0 &&
       impliedDepth(F, Constructs) > Rules.maxImpliedDepth()))
    return true;
  PointerScopes Pointers(M, Constructs, Types);
  Table<Node, unsigned> LabelCounts(F.Graph.size());
  for (const BasicBlock &Block : F.Blocks)
    if (Block.terminator().is(Op::OpSwitch))
      for (Id Label : M.targets(Block.terminator()))
        ++LabelCounts[M.block(F, Label)];
  // Lanes with different selectors need not reconverge in a case that has
  // several labels, so no convergent operation may stand there.
  Table<ConstructIndex, bool> InMultiLabelCase;
  for (const auto &Construct : Constructs.all())
    InMultiLabelCase.add(
        Construct.Kind != Kind::Function &&
        (InMultiLabelCase[Construct.Parent] ||
         (Construct.Kind == Kind::Case && LabelCounts[Construct.Header] > 1)));

  return llvm::any_of(Constructs.order(), [&](Node Block) {
    ConstructIndex Inner = Constructs.innermost(Block);
    return hasUnportableBranch(F, Constructs, Block) ||
           isUnportableSwitch(M, F.Blocks[Block].terminator()) ||
           hasTestAfterHeader(F, Constructs, Block) ||
           hasLoneArmExits(F, Constructs, Block) ||
           ((InMultiLabelCase[Inner] || Constructs[Inner].InContinue) &&
            Calls.findFirst(F.Blocks[Block], Convergence::Convergent)) ||
           llvm::any_of(F.Blocks[Block].Body, [&](const Instruction &I) {
             return takesUndefined(M, I, Types) ||
                    Pointers.usesPointerOutsideConstruct(I);
           });
  });
}

} // namespace structurize

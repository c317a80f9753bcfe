// SPIR-V lets a loop be left only through its merge block. So an exit stores
// the number of its target in a variable, the selector, and jumps to the merge
// block of the innermost loop. That block branches on the selector to the
// targets in the loop directly around, and sends all other lanes on to that
// loop's merge block. Here A is in the outer loop, and X and Y are outside
// both:
//
//      inner --> A                 inner --> M1 --> A
//        |                                   |
//        '-----> X         =>                v
//      outer --> Y                 outer --> M2 --> X
//                                            '----> Y
//
// So an exit adds the same amount of code however many loops it leaves. For the
// same reason the selector and the targets' phis are variables: as phis they
// would have to be repeated in each merge block on the way.

#include "codegen/RouteExits.h"

#include "llvm/ADT/SetVector.h"

namespace structurize::codegen {
namespace {

/// Where the lanes that leave a loop go from its merge block.
struct MergeDestinations {
  size_t numDestinations() const {
    return Targets.size() + (LeavesParent ? 1 : 0);
  }

  /// The targets in the loop directly around, to which the merge block
  /// branches.
  llvm::SmallSetVector<BasicBlock *, 2> Targets;
  /// Whether some lanes leave the loop around too, by way of its merge block.
  bool LeavesParent = false;
  /// The depth of the outermost target of any exit from this loop, as the
  /// number of loops around that target.
  unsigned MinDepth = ~0U;
  /// How many merge blocks test the selector, from this one outwards. If this
  /// is the same at both ends of an exit, the exit need not set the selector.
  unsigned Tests = 0;
};

class ExitRouter {
public:
  ExitRouter(Function &F, const LoopNest &Nest, Variables &Locals)
      : F(F), Nest(Nest), Loops(Nest.Loops), Locals(Locals),
        Exits(Nest.Headers.size()), Merges(Nest.Headers.size()) {}

  Table<LoopId, BasicBlock *> run();

private:
  /// The innermost loop that an edge to Block, other than a back edge, is in.
  LoopId around(const BasicBlock *Block) const {
    LoopId Loop = Nest.LoopOf.at(Block);
    return Nest.Headers[Loop] == Block ? Loops.parent(Loop) : Loop;
  }
  bool isExit(const BasicBlock *From, const BasicBlock *To) const {
    LoopId Loop = Nest.LoopOf.at(From);
    return Nest.Headers[Loop] != To && around(To) != Loop;
  }
  void findExits();
  BasicBlock *findExistingMerge(LoopId Loop) const;
  void redirect(BasicBlock *From);
  void dispatch(LoopId Loop);
  AllocaInst *selector();
  llvm::ConstantInt *numberOf(BasicBlock *Target);

  Function &F;
  const LoopNest &Nest;
  const TreeOf<LoopId> &Loops;
  Variables &Locals;
  llvm::SetVector<BasicBlock *> Exiting;
  Table<LoopId, MergeDestinations> Exits;
  Table<LoopId, BasicBlock *> Merges;
  DenseMap<BasicBlock *, uint32_t> Numbers;
  AllocaInst *Selector = nullptr;
};

} // namespace

void ExitRouter::findExits() {
  for (BasicBlock &From : F)
    for (BasicBlock *To : successors(&From)) {
      if (!isExit(&From, To))
        continue;
      Exiting.insert(&From);
      LoopId Innermost = Nest.LoopOf.at(&From);
      unsigned Depth = Loops.depth(around(To));
      Exits[Loops.ancestorAt(Innermost, Depth + 1)].Targets.insert(To);
      Exits[Innermost].MinDepth = std::min(Exits[Innermost].MinDepth, Depth);
    }
  for (LoopId Loop : Exits.keys().withoutFirst().backwards()) {
    Exits[Loop].LeavesParent = Exits[Loop].MinDepth < Loops.depth(Loop) - 1;
    unsigned &Outer = Exits[Loops.parent(Loop)].MinDepth;
    Outer = std::min(Outer, Exits[Loop].MinDepth);
  }
  for (LoopId Loop : Exits.keys().withoutFirst())
    Exits[Loop].Tests = Exits[Loops.parent(Loop)].Tests +
                        (Exits[Loop].numDestinations() > 1 ? 1 : 0);
}

/// Returns a block that can be the loop's merge block as it is, or null. It
/// must be the loop's only target, have no predecessor outside the loop, and
/// not be the continue target of the loop around.
BasicBlock *ExitRouter::findExistingMerge(LoopId Loop) const {
  if (Exits[Loop].LeavesParent || Exits[Loop].Targets.size() != 1)
    return nullptr;
  BasicBlock *Target = Exits[Loop].Targets.front();
  if (LoopId Parent = around(Target);
      Parent != OutsideLoops &&
      Target->getSingleSuccessor() == Nest.Headers[Parent])
    return nullptr;
  auto IsInLoop = [&](const BasicBlock *From) {
    return Nest.LoopOf.at(From) == Loop;
  };
  return llvm::all_of(predecessors(Target), IsInLoop) ? Target : nullptr;
}

AllocaInst *ExitRouter::selector() {
  if (!Selector)
    Selector = Locals.add(Type::getInt32Ty(F.getContext()), "exit");
  return Selector;
}

llvm::ConstantInt *ExitRouter::numberOf(BasicBlock *Target) {
  return Builder(F.getContext())
      .getInt32(Numbers.try_emplace(Target, Numbers.size()).first->second);
}

/// Sends the exits of From to the merge block of its innermost loop.
void ExitRouter::redirect(BasicBlock *From) {
  LoopId Loop = Nest.LoopOf.at(From);
  Instruction *Branch = From->getTerminator();
  llvm::SmallDenseMap<BasicBlock *, BasicBlock *> NewTargets;
  for (unsigned Edge : llvm::seq(Branch->getNumSuccessors())) {
    BasicBlock *To = Branch->getSuccessor(Edge);
    if (!isExit(From, To))
      continue;
    auto [It, IsNew] = NewTargets.try_emplace(To, Merges[Loop]);
    if (IsNew && Exits[Loop].Tests != Exits[around(To)].Tests) {
      // The first target's number is stored before the branch. Lanes that take
      // another edge overwrite it before they test it, if they ever do. Each
      // further target needs a block of its own for its store.
      Builder IRB(Branch);
      if (NewTargets.size() > 1) {
        It->second = BasicBlock::Create(F.getContext(), "loop.exit", &F);
        IRB.SetInsertPoint(It->second);
        IRB.SetInsertPoint(IRB.CreateBr(Merges[Loop]));
      }
      IRB.CreateStore(numberOf(To), selector());
    }
    Branch->setSuccessor(Edge, It->second);
  }
}

/// Gives the new merge block of Loop its terminator.
void ExitRouter::dispatch(LoopId Loop) {
  Builder IRB(Merges[Loop]);
  ArrayRef<BasicBlock *> Cases = Exits[Loop].Targets.getArrayRef();
  if (Exits[Loop].numDestinations() == 0) {
    IRB.CreateUnreachable();
    // The back end drops a block that nothing leads to, even if a merge names
    // it. So an endless loop gets an exit that is never taken.
    BasicBlock *Header = Nest.Headers[Loop];
    BasicBlock *Body = Header->splitBasicBlock(Header->getTerminator(), "body");
    Header->getTerminator()->eraseFromParent();
    Builder(Header).CreateCondBr(IRB.getTrue(), Body, Merges[Loop]);
    return;
  }
  BasicBlock *Default = Exits[Loop].LeavesParent ? Merges[Loops.parent(Loop)]
                                                 : Cases.consume_back();
  if (Cases.empty()) {
    IRB.CreateBr(Default);
    return;
  }
  Value *Selected = IRB.CreateLoad(IRB.getInt32Ty(), selector());
  if (Cases.size() == 1) {
    IRB.CreateCondBr(IRB.CreateICmpEQ(Selected, numberOf(Cases[0])), Cases[0],
                     Default);
    return;
  }
  llvm::SwitchInst *Switch = IRB.CreateSwitch(Selected, Default, Cases.size());
  for (BasicBlock *Target : Cases)
    Switch->addCase(numberOf(Target), Target);
}

Table<LoopId, BasicBlock *> ExitRouter::run() {
  findExits();
  SmallVector<LoopId> Dispatching;
  for (LoopId Loop : Exits.keys().withoutFirst()) {
    Merges[Loop] = findExistingMerge(Loop);
    if (Merges[Loop])
      continue;
    Dispatching.push_back(Loop);
    Merges[Loop] = BasicBlock::Create(F.getContext(), "loop.merge", &F);
    for (BasicBlock *Target : Exits[Loop].Targets)
      while (auto *Phi = dyn_cast<PHINode>(&Target->front()))
        Locals.demote(*Phi);
  }
  for (BasicBlock *From : Exiting)
    redirect(From);
  for (LoopId Loop : Dispatching)
    dispatch(Loop);
  return std::move(Merges);
}

Table<LoopId, BasicBlock *> routeExits(Function &F, const LoopNest &Nest,
                                       Variables &Locals) {
  return ExitRouter(F, Nest, Locals).run();
}

} // namespace structurize::codegen

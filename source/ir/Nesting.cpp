// Between the flat and the open form.

#include "ir/Jumps.h"
#include "ir/Origins.h"
#include "ir/Regions.h"

namespace structurize {

Operation *createConstruct(OpBuilder &Builder, Location At, bool IsLoop,
                           ArrayRef<uint32_t> Control,
                           mlir::TypeRange Results) {
  // Both kinds have two controls without parameters, in the lowest bits.
  uint32_t Simple = Control[0] & 3;
  Operation *Construct =
      IsLoop ? spirv::LoopOp::create(Builder, At, Results,
                                     static_cast<spirv::LoopControl>(Simple))
                   .getOperation()
             : spirv::SelectionOp::create(
                   Builder, At, Results,
                   static_cast<spirv::SelectionControl>(Simple));
  if (Control[0] != Simple)
    Construct->setAttr(ControlAttribute, Builder.getDenseI32ArrayAttr(
                                             SmallVector<int32_t>(Control)));
  return Construct;
}

SmallVector<uint32_t, 1> controlOf(Operation *Construct) {
  auto Whole =
      Construct->getAttrOfType<mlir::DenseI32ArrayAttr>(ControlAttribute);
  if (Whole && !Whole.empty())
    return SmallVector<uint32_t, 1>(Whole.asArrayRef());
  if (auto Loop = dyn_cast<spirv::LoopOp>(Construct))
    return {static_cast<uint32_t>(Loop.getLoopControl())};
  return {static_cast<uint32_t>(
      cast<spirv::SelectionOp>(Construct).getSelectionControl())};
}

std::vector<ConstructOpInterface> constructsOf(const FlowGraph &Flow) {
  std::vector<ConstructOpInterface> Found;
  for (Node N : llvm::seq(Flow.size()))
    if (Flow.boundary(N)->getNumRegions() != 0)
      Found.push_back(cast<ConstructOpInterface>(Flow.boundary(N)));
  return Found;
}

static void moveToEnd(Block *B, Region &Into) {
  Into.getBlocks().splice(Into.end(), B->getParent()->getBlocks(), B);
}

static void appendOps(Block *From, Block *To) {
  To->getOperations().splice(To->end(), From->getOperations());
}

namespace {

class Nester {
public:
  Nester(FuncOp Function, const MergeTable &Merges)
      : Function(Function), Merges(Merges), Builder(Function.getContext()),
        Added(addedLocation(Function.getContext())) {}

  void run() {
    std::vector<Block *> Blocks;
    for (Block &B : Function.getBody())
      Blocks.push_back(&B);
    for (Block *B : Blocks)
      place(B);
    for (Operation *Branch : Branches)
      replaceFarJumps(Branch);
  }

private:
  struct OpenConstruct {
    Operation *Construct;
    const MergeInstruction *Declared;
    bool InContinue = false;
  };

  Region &currentRegion() {
    return Stack.empty() ? Function.getBody()
                         : Stack.back().Construct->getRegion(0);
  }

  void place(Block *B) {
    auto Found = Merges.find(B);
    const MergeInstruction *Own =
        Found == Merges.end() ? nullptr : &Found->second;
    Operation *Terminator = B->getTerminator();
    if (Own && Own->IsLoop) {
      open(*Own, Last->getTerminator());
      moveToEnd(B, currentRegion());
      Last = B;
    } else if (!Stack.empty() && Stack.back().Declared->Merge == B) {
      close(B);
    } else if (!Stack.empty() && Stack.back().InContinue) {
      // The dialect's continue construct is one block.
      Operation *Link = Last->getTerminator();
      for (BlockArgument Argument : B->getArguments())
        Argument.replaceAllUsesWith(Link->getOperand(Argument.getArgNumber()));
      Link->erase();
      appendOps(B, Last);
      B->erase();
    } else {
      moveToEnd(B, currentRegion());
      Last = B;
      if (!Stack.empty() && Stack.back().Declared->Continue == B)
        Stack.back().InContinue = true;
    }
    if (Own && !Own->IsLoop)
      open(*Own, Terminator);
    if (!Stack.empty() && !Stack.back().InContinue)
      Branches.push_back(Terminator);
  }

  /// Puts a construct where Terminator is, and starts its region with that.
  void open(const MergeInstruction &Declared, Operation *Terminator) {
    Builder.setInsertionPoint(Terminator);
    Operation *Construct =
        createConstruct(Builder, Added, Declared.IsLoop, Declared.Control);
    Block *Entry = Builder.createBlock(&Construct->getRegion(0));
    Terminator->moveBefore(Entry, Entry->end());
    Stack.push_back({Construct, &Declared});
  }

  /// The merge block keeps its arguments; its code follows the construct.
  void close(Block *Merge) {
    moveToEnd(Merge, currentRegion());
    Last = Stack.pop_back_val().Construct->getBlock();
    appendOps(Merge, Last);
    Builder.setInsertionPointToEnd(Merge);
    spirv::MergeOp::create(Builder, Added);
  }

  void createExit(Location At, const Jump &To) {
    if (To.Target->getNextNode())
      ContinueOp::create(Builder, At, To.Arguments);
    else if (isa<spirv::LoopOp>(To.Target->getParentOp()))
      BreakOp::create(Builder, At, To.Arguments);
    else
      SwitchBreakOp::create(Builder, At, To.Arguments);
  }

  void replaceFarJumps(Operation *Branch) {
    Block *From = Branch->getBlock();
    auto IsFar = [&](Block *To) {
      return To->getParent() != From->getParent();
    };
    if (llvm::none_of(Branch->getSuccessors(), IsFar))
      return;
    Jumps Edges = getJumps(Branch);
    if (isa<spirv::BranchOp>(Branch)) {
      Builder.setInsertionPoint(Branch);
      createExit(Branch->getLoc(), Edges[0]);
      Branch->erase();
      return;
    }
    for (Jump &Edge : Edges)
      if (IsFar(Edge.Target)) {
        Block *Stub = Builder.createBlock(From->getNextNode());
        createExit(Added, Edge);
        Edge = {Stub, {}};
      }
    setJumps(Branch, Edges);
  }

  FuncOp Function;
  const MergeTable &Merges;
  OpBuilder Builder;
  Location Added;
  SmallVector<OpenConstruct> Stack;
  /// The block that holds the code placed last.
  Block *Last = nullptr;
  std::vector<Operation *> Branches;
};

} // namespace

void nestRegions(FuncOp Function, const MergeTable &Merges) {
  Nester(Function, Merges).run();
}

/// Whether N only goes on from the node before it, and can be part of its
/// block.
static bool continuesBlock(const FlowGraph &Flow, Node N) {
  Operation *Before = Flow.boundary(N - 1);
  if (isa<spirv::MergeOp>(Before))
    return true;
  // A loop's header has to stay free for the loop's merge instruction.
  auto Around =
      dyn_cast<ConstructOpInterface>(Flow.block(N - 1)->getParentOp());
  bool IsInHeader = Around && Around.isLoop() && Flow.startsBlock(N - 1) &&
                    Around.getHeader() == Flow.block(N - 1);
  return Before->getNumRegions() != 0 && !IsInHeader;
}

MergeTable flattenRegions(FuncOp Function) {
  FlowGraph Flow(Function);
  OpBuilder Builder(Function.getContext());
  Location Added = addedLocation(Function.getContext());
  std::vector<ConstructOpInterface> Constructs = constructsOf(Flow);

  // The block that each node's code ends up in.
  std::vector<Block *> Homes(Flow.size());
  std::vector<std::pair<Operation *, Jump>> Exits;
  std::vector<std::vector<Operation *>> Code(Flow.size());
  for (Node N : llvm::seq(Flow.size())) {
    if (N != 0 && continuesBlock(Flow, N))
      Homes[N] = Homes[N - 1];
    else
      Homes[N] = Flow.startsBlock(N) ? Flow.block(N) : new Block;
    for (Operation &Inst : Flow.ops(N))
      Code[N].push_back(&Inst);
    if (isa<ExitOpInterface>(Flow.boundary(N)))
      Exits.emplace_back(Flow.boundary(N), getJumps(Flow.boundary(N))[0]);
  }

  MergeTable Merges;
  for (ConstructOpInterface Construct : Constructs) {
    MergeInstruction &Own = Merges[Homes[Flow.nodeOf(Construct.getHeader())]];
    Own.IsLoop = Construct.isLoop();
    Own.Merge = Construct.getMerge();
    Own.Continue = Construct.getContinue();
    Own.Control = controlOf(Construct);
  }
  for (auto &[Exit, To] : Exits) {
    Builder.setInsertionPoint(Exit);
    spirv::BranchOp::create(Builder, Exit->getLoc(), To.Target, To.Arguments);
  }

  Region &Body = Function.getBody();
  SmallVector<Operation *> Spent;
  for (Node N : llvm::seq(Flow.size())) {
    Block *Home = Homes[N];
    if (!Home->getParent())
      Body.push_back(Home);
    else if (N == 0 || Home != Homes[N - 1])
      moveToEnd(Home, Body);
    Operation *Boundary = Flow.boundary(N);
    if (isa<ExitOpInterface>(Boundary)) {
      Code[N].push_back(Boundary->getPrevNode());
      Spent.push_back(Boundary);
    } else if (Boundary->getNumRegions() != 0 ||
               isa<spirv::MergeOp>(Boundary)) {
      Spent.push_back(Boundary);
    } else if (!isa<LabelOp>(Boundary)) {
      Code[N].push_back(Boundary);
    }
    for (Operation *Inst : Code[N])
      Inst->moveBefore(Home, Home->end());
    bool FallsOn = Boundary->getNumRegions() != 0 || isa<LabelOp>(Boundary);
    if (FallsOn && Homes[N + 1] != Home) {
      Builder.setInsertionPointToEnd(Home);
      spirv::BranchOp::create(Builder, Added, Homes[N + 1]);
    }
  }
  for (Operation *Inst : Spent)
    Inst->erase();
  return Merges;
}

} // namespace structurize

// From the open form to the flat one.

#include "ir/Jumps.h"
#include "ir/Origins.h"
#include "ir/Regions.h"

namespace structurize {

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
  bool HomeHasCode = false;
  for (Node N : Flow.nodes()) {
    for (Operation &Inst : Flow.ops(N))
      Code[N].push_back(&Inst);
    bool HasLabel = !Code[N].empty() && isa<LabelOp>(Code[N][0]);
    bool Continues =
        N != 0 && continuesBlock(Flow, N) && !(HasLabel && HomeHasCode);
    if (Continues)
      Homes[N] = Homes[N - 1];
    else
      Homes[N] = Flow.startsBlock(N) ? Flow.block(N) : new Block;
    HomeHasCode = (Continues && HomeHasCode) || !Code[N].empty();
    if (isa<ExitOpInterface>(Flow.boundary(N)))
      Exits.emplace_back(Flow.boundary(N), getJumps(Flow.boundary(N))[0]);
  }

  MergeTable Merges;
  for (ConstructOpInterface Construct : Constructs) {
    // A selection's header may hold other constructs before its branch.
    Block *Header = Construct.getHeader();
    Node Declares =
        Construct.isLoop() ? Flow.nodeOf(Header) : Flow.nodeOf(&Header->back());
    MergeInstruction &Own = Merges[Homes[Declares]];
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
  for (Node N : Flow.nodes()) {
    Block *Home = Homes[N];
    if (!Home->getParent())
      Body.push_back(Home);
    else if (N == 0 || Home != Homes[N - 1])
      Home->moveBefore(&Body, Body.end());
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
    bool FallsOn = Boundary->getNumRegions() != 0 ||
                   isa<LabelOp, spirv::MergeOp>(Boundary);
    if (FallsOn && Homes[N + 1] != Home) {
      Builder.setInsertionPointToEnd(Home);
      spirv::BranchOp::create(Builder, Added, Homes[N + 1]);
    }
  }
  // Inner ones first, since those in a header are still there.
  for (Operation *Inst : llvm::reverse(Spent))
    Inst->erase();
  return Merges;
}

} // namespace structurize

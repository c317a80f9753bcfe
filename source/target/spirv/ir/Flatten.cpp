// Converts a function from the open form to the flat one.
//
// All blocks move into the function's region, in the order of the text. A break
// or a continue becomes a plain branch, and each construct becomes an entry of
// the merge table. The code before a construct shares a block with the code at
// its entry, and the code after it with its merge block:
//
//      ^a: x                          ^a: x
//          selection {                    branch %c, ^b, ^m     (merge at ^m)
//            branch %c, ^b, ^m        ^b: y
//          ^b: y                =>        branch ^m
//            branch ^m                ^m: z
//          ^m: merge
//          }
//          z
//
// A new block starts where a label op would otherwise follow other code.

#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/Origins.h"
#include "target/spirv/ir/Regions.h"

namespace structurize {

/// Whether N can share the block of the node before it, because it is the entry
/// of a construct, or follows one.
static bool continuesBlock(const FlowGraph &Flow, Node N) {
  Operation *PreviousBoundary = Flow.boundary(N - 1);
  if (isa<spirv::MergeOp>(PreviousBoundary))
    return true;
  // A loop's header needs its block for the loop's merge instruction, so a
  // construct that starts in the header cannot share it.
  auto Parent =
      dyn_cast<ConstructOpInterface>(Flow.block(N - 1)->getParentOp());
  bool IsInHeader = Parent && Parent.isLoop() && Flow.startsBlock(N - 1) &&
                    Parent.getHeader() == Flow.block(N - 1);
  return PreviousBoundary->getNumRegions() != 0 && !IsInHeader;
}

MergeTable flattenRegions(FuncOp Function) {
  FlowGraph Flow(Function);
  OpBuilder Builder(Function.getContext());
  Location AddedLoc = addedLocation(Function.getContext());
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
    Node HeaderNode =
        Construct.isLoop() ? Flow.nodeOf(Header) : Flow.nodeOf(&Header->back());
    MergeInstruction &Declared = Merges[Homes[HeaderNode]];
    Declared.IsLoop = Construct.isLoop();
    Declared.Merge = Construct.getMerge();
    Declared.Continue = Construct.getContinue();
    Declared.Control = controlOf(Construct);
  }
  for (auto &[Exit, To] : Exits) {
    Builder.setInsertionPoint(Exit);
    spirv::BranchOp::create(Builder, Exit->getLoc(), To.Target, To.Arguments);
  }

  Region &Body = Function.getBody();
  SmallVector<Operation *> DeadOps;
  for (Node N : Flow.nodes()) {
    Block *Home = Homes[N];
    if (!Home->getParent())
      Body.push_back(Home);
    else if (N == 0 || Home != Homes[N - 1])
      Home->moveBefore(&Body, Body.end());
    Operation *Boundary = Flow.boundary(N);
    if (isa<ExitOpInterface>(Boundary)) {
      Code[N].push_back(Boundary->getPrevNode());
      DeadOps.push_back(Boundary);
    } else if (Boundary->getNumRegions() != 0 ||
               isa<spirv::MergeOp>(Boundary)) {
      DeadOps.push_back(Boundary);
    } else if (!isa<LabelOp>(Boundary)) {
      Code[N].push_back(Boundary);
    }
    for (Operation *Inst : Code[N])
      Inst->moveBefore(Home, Home->end());
    bool FallsThrough = Boundary->getNumRegions() != 0 ||
                        isa<LabelOp, spirv::MergeOp>(Boundary);
    if (FallsThrough && Homes[N + 1] != Home) {
      Builder.setInsertionPointToEnd(Home);
      spirv::BranchOp::create(Builder, AddedLoc, Homes[N + 1]);
    }
  }
  // Erase inner ops first, since a construct may still hold other dead ops.
  for (Operation *Inst : llvm::reverse(DeadOps))
    Inst->erase();
  return Merges;
}

} // namespace structurize

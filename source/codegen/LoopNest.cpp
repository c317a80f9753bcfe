// Reads from convergence tokens where each loop ends.
//
// In LLVM, lanes run an operation together if they got its token together. In
// SPIR-V they do if they are in the same iterations of the loops around it. The
// two agree if an operation stands in exactly the loops that the definition of
// its token stands in. So a loop has to hold its cycle, every path from its
// header to a use of its token, and all of any loop that starts among those.
//
//      .-> H: %t = loop(%entry)
//      |   |                         The loop holds H and L, which are its
//      '-- L --> A: sum(%t)          cycle, and A. It may not hold X. It may
//          |     |                   hold B, and does, so that both ways out
//          B --> X: sum(%entry)      lead straight to X.
//
// We first find those minimal extents, from the inside out, with the backward
// walk that finds natural loops. A union-find structure makes each finished
// loop one node of the next walk, so every edge is walked once. LLVM's rules
// for tokens keep any use of an outer token off those paths. A forward pass
// then adds the code that no token constrains, and that is better kept inside.
//
// All this works on segments (see Segments.h), since a loop may end in the
// middle of a block. Such blocks are split at the end.

#include "codegen/LoopNest.h"

#include "codegen/Segments.h"
#include "engine/graph/Dominators.h"

#include "llvm/ADT/SetVector.h"

namespace structurize::codegen {

const char *const TokenAdvice =
    "LLVM 22's optimizer does this in some of its loop passes, which clang's "
    "-mllvm -opt-disable=loop-deletion,indvars,simple-loop-unswitch turns off";

SmallVector<BasicBlock *> LoopNest::latchesOf(LoopId Loop) const {
  llvm::SmallSetVector<BasicBlock *, 4> Latches;
  for (BasicBlock *From : predecessors(Headers[Loop]))
    if (Loops.encloses(Loop, LoopOf.at(From)))
      Latches.insert(From);
  return SmallVector<BasicBlock *>(Latches.getArrayRef());
}

namespace {

/// Finds the scope of each segment. A scope is the function, a loop, or the
/// region in which the token of a convergence.anchor is used. It is named by
/// its first segment. An anchor's region gets no merge, but a loop must hold
/// all or none of it. The public functions are to be called in their order
/// here.
class ScopeFinder {
public:
  explicit ScopeFinder(Function &F);

  Error readTokens();
  Error findMinimalScopes();
  void keepCodeInside();
  LoopNest splitBlocks(Function &F);

private:
  struct TokenUse {
    /// The segment of the call or, for a loop's heart, of that loop's header.
    Node Position;
    const CallBase *Call;
  };

  bool isBackEdge(Node From, Node To) const {
    return To <= From && Dominators.encloses(To, From);
  }
  Node innermostScope(Node N) const {
    return StartsScope[N] ? N : EnclosingScope[N];
  }
  bool isDeadEnd(Node N) const {
    return Segments[N].EndsBlock &&
           isa<llvm::UnreachableInst>(
               Segments[N].First->getParent()->getTerminator());
  }
  NodeSet findScopesWithSeveralExits() const;
  NodeSet findPathsToIndexedAccesses() const;
  bool isPlainBreakPath(Node N, const NodeSet &HasSeveralExits) const;
  Node deepestScopeFor(Node N, const Tree &Scopes) const;

  SegmentGraph Flow;
  const Table<Node, Segment> &Segments = Flow.Segments;
  const Digraph &Graph = Flow.Graph;
  Tree Dominators = dominatorTree(Graph);
  NodeSet IsLoopHeader{Graph.size()};
  NodeSet StartsScope{Graph.size()};
  /// The segments that must stand in exactly their minimal scope, because more
  /// loops around them would change which lanes run them.
  NodeSet IsPinned{Graph.size()};
  /// The uses of each scope's tokens.
  DenseMap<Node, SmallVector<TokenUse, 2>> Uses;
  /// The innermost scope that holds a segment and does not start with it.
  Table<Node, Node> EnclosingScope{Graph.size(), FirstNode};
};

} // namespace

ScopeFinder::ScopeFinder(Function &F) : Flow(F) {
  StartsScope[FirstNode] = true;
  for (Node From : Graph.nodes())
    for (Node To : Graph.successors(From))
      if (isBackEdge(From, To))
        IsLoopHeader[To] = StartsScope[To] = true;
}

static Error refuseToken(const CallBase &User, const Twine &Problem) {
  const Value *Callee = User.getCalledOperand();
  return failAt(User, "the convergence token of a call of '" +
                          Callee->getName() + "' " + Problem + "; " +
                          TokenAdvice);
}

/// Records the scopes that anchors start, and the uses of each scope's tokens.
Error ScopeFinder::readTokens() {
  DenseMap<const Value *, Node> ScopeOfToken;
  Node BlockStart = FirstNode;
  for (Node N : Graph.nodes()) {
    if (Segments[N].StartsBlock)
      BlockStart = N;
    const CallBase *Call = Segments[N].Convergent;
    if (!Call)
      continue;
    IsPinned[N] = true;
    Intrinsic::ID Id = Call->getIntrinsicID();
    if (Id == Intrinsic::experimental_convergence_entry) {
      ScopeOfToken[Call] = FirstNode;
    } else if (Id == Intrinsic::experimental_convergence_anchor) {
      ScopeOfToken[Call] = N;
      StartsScope[N] = true;
    }
    const Value *Token = tokenOf(*Call);
    if (!Token)
      continue;
    auto It = ScopeOfToken.find(Token);
    if (It == ScopeOfToken.end())
      return refuseToken(*Call, isa<Constant>(Token)
                                    ? "is poison"
                                    : "is not defined before it");
    Node Scope = It->second;
    Node Position = N;
    if (Id == Intrinsic::experimental_convergence_loop) {
      // In a loop's header this counts the iterations, and is called the loop's
      // heart. Anywhere else, as after unrolling, it only renames its operand.
      bool IsHeart = IsLoopHeader[BlockStart] && Scope < BlockStart;
      Position = IsHeart ? BlockStart : N;
      ScopeOfToken[Call] = IsHeart ? BlockStart : Scope;
      IsPinned[Position] = true;
    }
    if (!Dominators.encloses(Scope, Position))
      return refuseToken(*Call, "is not defined on every path to it");
    Uses[Scope].push_back({Position, Call});
  }
  return Error::success();
}

Error ScopeFinder::findMinimalScopes() {
  // A union-find structure. It leads to the outermost scope that is known so
  // far to hold each segment.
  Table<Node, Node> CollapsedInto;
  for (Node N : Graph.nodes())
    CollapsedInto.add(N);
  auto Outermost = [&](Node N) {
    while (CollapsedInto[N] != N)
      N = CollapsedInto[N] = CollapsedInto[CollapsedInto[N]];
    return N;
  };
  SmallVector<Node> Pending;
  for (Node Scope : Graph.nodes().withoutFirst().backwards()) {
    if (!StartsScope[Scope])
      continue;
    for (Node From : Graph.predecessors(Scope))
      if (isBackEdge(From, Scope))
        Pending.push_back(From);
    for (TokenUse Use : Uses.lookup(Scope))
      Pending.push_back(Use.Position);
    while (!Pending.empty())
      if (Node N = Outermost(Pending.pop_back_val()); N != Scope) {
        EnclosingScope[N] = CollapsedInto[N] = Scope;
        llvm::append_range(Pending, Graph.predecessors(N));
      }
  }

  for (Node Scope : Graph.nodes())
    for (TokenUse Use : Uses.lookup(Scope))
      if (EnclosingScope[Use.Position] != Scope)
        return refuseToken(*Use.Call,
                           "is ill-formed: the call stands in a cycle, or in "
                           "the region of a token, that starts after its own");
  return Error::success();
}

NodeSet ScopeFinder::findScopesWithSeveralExits() const {
  NodeSet HasSeveral(Graph.size());
  Table<Node, Node> LastExit(Graph.size(), NoNode);
  for (Node From : Graph.nodes()) {
    Node Scope = innermostScope(From);
    for (Node To : Graph.successors(From))
      if (To != Scope && EnclosingScope[To] != Scope && !isDeadEnd(To))
        if (Node Other = std::exchange(LastExit[Scope], To);
            Other != NoNode && Other != To)
          HasSeveral[Scope] = true;
  }
  return HasSeveral;
}

/// Returns the segments from which a forward path leads to an indexed access
/// (see IndexedAccesses.h) without passing a pinned segment.
///
/// The index may be uniform only among the lanes of one iteration, as in a
/// waterfall loop, in which lanes take turns by the value of their index. Fewer
/// lanes never harm such an access. So it stays in every loop that no
/// convergent operation before it has had to leave.
NodeSet ScopeFinder::findPathsToIndexedAccesses() const {
  NodeSet LeadsToAccess(Graph.size());
  for (Node N : Graph.nodes().backwards())
    LeadsToAccess[N] =
        !IsPinned[N] && (Segments[N].NeedsUniformIndex ||
                         llvm::any_of(Graph.successors(N), [&](Node To) {
                           return To > N && LeadsToAccess[To];
                         }));
  return LeadsToAccess;
}

/// Whether N is straight-line code on one of several ways out of a scope, or a
/// dead end. That costs little inside the loop, and the ways out may then meet
/// without a selector (see RouteExits.cpp). Anything larger is better run once,
/// after the loop.
bool ScopeFinder::isPlainBreakPath(Node N,
                                   const NodeSet &HasSeveralExits) const {
  if (IsPinned[N] || !Segments[N].EndsBlock ||
      Graph.predecessors(N).size() != 1)
    return false;
  return isDeadEnd(N) ||
         (Graph.successors(N).size() == 1 &&
          HasSeveralExits[innermostScope(Graph.predecessors(N)[0])]);
}

/// The deepest scope that could hold N. A scope has one entry, so it can take N
/// only if it holds all predecessors of N. An entry of an irreducible cycle has
/// predecessors that are not placed yet, and stays where it is.
Node ScopeFinder::deepestScopeFor(Node N, const Tree &Scopes) const {
  Node Deepest = NoNode;
  for (Node From : Graph.predecessors(N))
    if (From < N)
      Deepest = Scopes.commonAncestor(Deepest, innermostScope(From));
    else if (!isBackEdge(From, N))
      return EnclosingScope[N];
  return Deepest;
}

void ScopeFinder::keepCodeInside() {
  NodeSet HasSeveralExits = findScopesWithSeveralExits();
  NodeSet LeadsToAccess = findPathsToIndexedAccesses();
  Tree Scopes(Graph.size());
  Scopes.addRoot(FirstNode);
  for (Node N : Graph.nodes().withoutFirst()) {
    if (LeadsToAccess[N] || isPlainBreakPath(N, HasSeveralExits))
      EnclosingScope[N] = deepestScopeFor(N, Scopes);
    if (StartsScope[N])
      Scopes.add(N, EnclosingScope[N]);
  }
}

LoopNest ScopeFinder::splitBlocks(Function &F) {
  LoopNest Nest;
  Nest.Loops.addRoot(Nest.Headers.add(nullptr));
  Table<Node, LoopId> LoopOf(Graph.size(), OutsideLoops);
  for (Node N : Graph.nodes().withoutFirst()) {
    LoopOf[N] = LoopOf[EnclosingScope[N]];
    if (IsLoopHeader[N]) {
      LoopId Loop = Nest.Headers.add(Segments[N].First->getParent());
      Nest.Loops.add(Loop, std::exchange(LoopOf[N], Loop));
    }
  }
  // Split from the end, so that each instruction moves at most once.
  // splitBasicBlock would search the successors' phis for each split, so this
  // moves the instructions itself and corrects all phis in one pass afterwards.
  DenseMap<BasicBlock *, BasicBlock *> LastParts;
  for (Node N : Graph.nodes().backwards()) {
    Instruction *First = Segments[N].First;
    BasicBlock *Block = First->getParent();
    if (Segments[N].StartsBlock) {
      Nest.LoopOf[Block] = LoopOf[N];
    } else if (LoopOf[N] != LoopOf[N - 1]) {
      auto *Rest = BasicBlock::Create(F.getContext(), "after.loop", &F,
                                      Block->getNextNode());
      Rest->splice(Rest->end(), Block, First->getIterator(), Block->end());
      Builder(Block).CreateBr(Rest);
      Nest.LoopOf[Rest] = LoopOf[N];
      LastParts.try_emplace(Block, Rest);
    }
  }
  for (BasicBlock &Block : F)
    for (PHINode &Phi : Block.phis())
      for (unsigned Entry : llvm::seq(Phi.getNumIncomingValues()))
        if (BasicBlock *Last = LastParts.lookup(Phi.getIncomingBlock(Entry)))
          Phi.setIncomingBlock(Entry, Last);
  return Nest;
}

Expected<LoopNest> findLoopNest(Function &F) {
  ScopeFinder Finder(F);
  if (Error E = Finder.readTokens())
    return E;
  if (Error E = Finder.findMinimalScopes())
    return E;
  Finder.keepCodeInside();
  return Finder.splitBlocks(F);
}

} // namespace structurize::codegen

// Turns declared constructs into regions. In the layout of a plan, a construct
// is the range of blocks from its header to its merge block, and these ranges
// nest. So one pass over the blocks, with a stack of the open constructs, can
// move each block into the right region:
//
//      H: h; branch A, M(x)          H: h
//      A: a; jump M(y)        =>        selection {
//      M(r): m                            branch A, M(x)
//                                       A: a; jump M(y)
//                                       M(r): merge
//                                       }
//                                       m
//
// A selection takes in only the branch of its header. A loop takes in all of
// its header, and the jump that enters it from the block before.
//
// A branch may not name a block of another region. So each break or continue
// that crosses the boundary of a region finally becomes one of the target's
// exit ops.

#include "lift/Nest.h"

#include "lift/Blocks.h"

namespace structurize {

namespace {

class ConstructNester {
public:
  ConstructNester(Region &Body, NestingInterface &Target)
      : Body(Body), Target(Target), Builder(Body.getContext()) {}

  void run() {
    std::vector<Block *> Blocks;
    for (Block &B : Body)
      Blocks.push_back(&B);
    for (Block *B : Blocks)
      place(B);
    for (Operation *Branch : Branches)
      replaceJumpsOutOfRegion(Branch);
  }

private:
  struct OpenConstruct {
    Operation *Construct;
    const DeclaredConstruct *Declared;
    /// Whether the pass has reached the continue target of this loop.
    bool InContinue = false;
  };

  void moveToEnd(Block *B) {
    Region &Into = Stack.empty() ? Body : Stack.back().Construct->getRegion(0);
    B->moveBefore(&Into, Into.end());
  }

  /// Moves B into the innermost open construct, and opens or closes the
  /// constructs that start or end at it.
  void place(Block *B) {
    const DeclaredConstruct *Declared = Target.constructOf(B);
    Operation *Terminator = B->getTerminator();
    if (Declared && Declared->IsLoop) {
      assert(LastBlock && "a loop is entered from the block before it");
      open(*Declared, LastBlock->getTerminator());
      moveToEnd(B);
      LastBlock = B;
    } else if (!Stack.empty() && Stack.back().Declared->Merge == B) {
      close(B);
    } else if (!Stack.empty() && Stack.back().InContinue) {
      // The constructs inside it are ops by now, so the rest of a continue
      // construct is a chain of jumps. It is joined into one block.
      absorbBlock(*LastBlock, B,
                  Target.getJumps(&LastBlock->back())[0].Arguments);
    } else {
      moveToEnd(B);
      LastBlock = B;
      if (!Stack.empty() && Stack.back().Declared->Continue == B)
        Stack.back().InContinue = true;
    }
    if (Declared && !Declared->IsLoop)
      open(*Declared, Terminator);
    if (!Stack.empty() && !Stack.back().InContinue)
      Branches.push_back(Terminator);
  }

  /// Creates a construct in place of Terminator, which moves to the entry block
  /// of the new region.
  void open(const DeclaredConstruct &Declared, Operation *Terminator) {
    Builder.setInsertionPoint(Terminator);
    Operation *Construct = Target.createConstruct(Builder, Declared);
    Block *Entry = Builder.createBlock(&Construct->getRegion(0));
    Terminator->moveBefore(Entry, Entry->end());
    Stack.push_back({Construct, &Declared});
  }

  /// Ends the innermost construct. The merge block keeps its arguments, and its
  /// code moves out to follow the construct's op.
  void close(Block *Merge) {
    moveToEnd(Merge);
    LastBlock = Stack.pop_back_val().Construct->getBlock();
    LastBlock->getOperations().splice(LastBlock->end(), Merge->getOperations());
    Builder.setInsertionPointToEnd(Merge);
    Target.createMerge(Builder);
  }

  /// A jump becomes an exit op. An edge of any other branch gets a new block
  /// that holds one.
  void replaceJumpsOutOfRegion(Operation *Branch) {
    Block *From = Branch->getBlock();
    auto LeavesRegion = [&](Block *To) {
      return To->getParent() != From->getParent();
    };
    if (llvm::none_of(Branch->getSuccessors(), LeavesRegion))
      return;
    Jumps Edges = Target.getJumps(Branch);
    if (Edges.size() == 1) {
      Builder.setInsertionPoint(Branch);
      Target.createExit(Builder, Branch->getLoc(), Edges[0]);
      Branch->erase();
      return;
    }
    for (Jump &Edge : Edges)
      if (LeavesRegion(Edge.Target)) {
        Block *Stub = Builder.createBlock(From->getNextNode());
        Target.createExit(Builder, Target.addedLocation(), Edge);
        Edge = {Stub, {}};
      }
    Target.setJumps(Branch, Edges);
  }

  Region &Body;
  NestingInterface &Target;
  OpBuilder Builder;
  SmallVector<OpenConstruct> Stack;
  /// The block that holds the code which was placed last.
  Block *LastBlock = nullptr;
  /// The terminators inside constructs that may jump out of their region.
  std::vector<Operation *> Branches;
};

} // namespace

void nestConstructs(Region &Body, NestingInterface &Target) {
  ConstructNester(Body, Target).run();
}

} // namespace structurize

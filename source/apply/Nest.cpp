// Turns declared constructs into regions, in one pass over the blocks with a
// stack of the constructs that are open.
//
//      H: code; branch A, M          H: code
//      A: code; jump M        =>        selection { branch A, M
//      M: code                            A: code; jump M
//                                         M: merge }
//                                       code

#include "apply/Apply.h"

namespace structurize {

static void appendOps(Block *From, Block *To) {
  To->getOperations().splice(To->end(), From->getOperations());
}

namespace {

class Nester {
public:
  Nester(Region &Body, TargetInterface &Target)
      : Body(Body), Target(Target), Builder(Body.getContext()) {}

  void run() {
    std::vector<Block *> Blocks;
    for (Block &B : Body)
      Blocks.push_back(&B);
    for (Block *B : Blocks)
      place(B);
    for (Operation *Branch : Branches)
      replaceFarJumps(Branch);
  }

private:
  struct OpenConstruct {
    Operation *Construct;
    const DeclaredConstruct *Declared;
    bool InContinue = false;
  };

  void moveToEnd(Block *B) {
    Region &Into = Stack.empty() ? Body : Stack.back().Construct->getRegion(0);
    B->moveBefore(&Into, Into.end());
  }

  void place(Block *B) {
    const DeclaredConstruct *Own = Target.constructOf(B);
    Operation *Terminator = B->getTerminator();
    if (Own && Own->IsLoop) {
      open(*Own, Last->getTerminator());
      moveToEnd(B);
      Last = B;
    } else if (!Stack.empty() && Stack.back().Declared->Merge == B) {
      close(B);
    } else if (!Stack.empty() && Stack.back().InContinue) {
      // A continue construct becomes one block.
      Operation *Link = Last->getTerminator();
      Jump Linked = Target.getJumps(Link)[0];
      for (auto [Argument, Passed] :
           llvm::zip(B->getArguments(), Linked.Arguments))
        Argument.replaceAllUsesWith(Passed);
      Link->erase();
      appendOps(B, Last);
      B->erase();
    } else {
      moveToEnd(B);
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
  void open(const DeclaredConstruct &Declared, Operation *Terminator) {
    Builder.setInsertionPoint(Terminator);
    Operation *Construct = Target.createConstruct(Builder, Declared);
    Block *Entry = Builder.createBlock(&Construct->getRegion(0));
    Terminator->moveBefore(Entry, Entry->end());
    Stack.push_back({Construct, &Declared});
  }

  /// The merge block keeps its arguments; its code follows the construct.
  void close(Block *Merge) {
    moveToEnd(Merge);
    Last = Stack.pop_back_val().Construct->getBlock();
    appendOps(Merge, Last);
    Builder.setInsertionPointToEnd(Merge);
    Target.createMerge(Builder);
  }

  void replaceFarJumps(Operation *Branch) {
    Block *From = Branch->getBlock();
    auto IsFar = [&](Block *To) {
      return To->getParent() != From->getParent();
    };
    if (llvm::none_of(Branch->getSuccessors(), IsFar))
      return;
    Jumps Edges = Target.getJumps(Branch);
    if (Edges.size() == 1) {
      Builder.setInsertionPoint(Branch);
      Target.createExit(Builder, Branch->getLoc(), Edges[0]);
      Branch->erase();
      return;
    }
    for (Jump &Edge : Edges)
      if (IsFar(Edge.Target)) {
        Block *Stub = Builder.createBlock(From->getNextNode());
        Target.createExit(Builder, Target.addedLocation(), Edge);
        Edge = {Stub, {}};
      }
    Target.setJumps(Branch, Edges);
  }

  Region &Body;
  TargetInterface &Target;
  OpBuilder Builder;
  SmallVector<OpenConstruct> Stack;
  /// The block that holds the code placed last.
  Block *Last = nullptr;
  std::vector<Operation *> Branches;
};

} // namespace

void nestConstructs(Region &Body, TargetInterface &Target) {
  Nester(Body, Target).run();
}

} // namespace structurize

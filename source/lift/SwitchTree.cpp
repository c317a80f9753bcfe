// The interface can do no arithmetic on what a switch tests. So the switch
// itself only looks up the number of its arm, as one flag for each digit, and a
// tree of switches on those digits leads to the arm:
//
//      hi, lo = switch x { a: 0, 0   b: 0, 1   ..   z: 3, 1 }
//      switch hi {
//        0: switch lo { 0: A   1: B   .. }
//        ..
//      }

#include "lift/SwitchTree.h"

#include "lift/Blocks.h"
#include "lift/NormalizeEdges.h"
#include "lift/SelectionResults.h"

namespace structurize {

/// Ends Node with a switch on Digit among Children, which then meet at Merge.
static LogicalResult closeNode(Block *Node, Value Digit,
                               ArrayRef<Block *> Children, Block *Merge,
                               TargetInterface &Target, CloseBranch Close) {
  Jumps Edges;
  SmallVector<Value> Cases;
  for (Block *Child : Children) {
    Jumps End = Target.getJumps(&Child->back());
    End[0].Target = Merge;
    Target.setJumps(&Child->back(), End);
    Cases.push_back(Target.flag(Edges.size()));
    Edges.push_back({Child, {}});
  }
  auto Builder = OpBuilder::atBlockEnd(Node);
  Target.createFlagSwitch(Builder, Digit, ArrayRef(Cases).drop_back(), Edges);
  return Close(&Node->back(), Merge);
}

LogicalResult closeAsSwitchTree(Operation *Switch, Block *Merge,
                                TargetInterface &Target, CloseBranch Close) {
  Location At = Target.addedLocation();
  OpBuilder Builder(At.getContext());
  SmallVector<Block *> Arms(Switch->getNumSuccessors());
  Block *Root = Builder.createBlock(Merge);
  for (size_t Reach = 1; Reach < Arms.size(); Reach *= SwitchFanOut)
    Root->addArgument(Target.flagType(), At);

  Jumps Lookups = Target.getJumps(Switch);
  for (auto [Number, Lookup] : llvm::enumerate(Lookups)) {
    Arms[Number] = Lookup.Target;
    Jump ToRoot{Root, {}};
    for (size_t Rest = Number;
         ToRoot.Arguments.size() < Root->getNumArguments();
         Rest /= SwitchFanOut)
      ToRoot.Arguments.push_back(Target.flag(Rest % SwitchFanOut));
    Lookup = {createForwarder(ToRoot, Target), {}};
  }
  Target.setJumps(Switch, Lookups);

  for (Value Digit : Root->getArguments().drop_back()) {
    SmallVector<Block *> Nodes;
    for (size_t First = 0; First < Arms.size(); First += SwitchFanOut) {
      auto Children = ArrayRef(Arms).drop_front(First).take_front(SwitchFanOut);
      if (Children.size() == 1) {
        Nodes.push_back(Children[0]);
        continue;
      }
      Block *Node = Nodes.emplace_back(Builder.createBlock(Merge));
      Block *Join = appendBlock(Builder, *Merge->getParent(),
                                Merge->getArgumentTypes(), At);
      Target.createJump(Builder, At, {Merge, ValueRange(Join->getArguments())});
      if (failed(closeNode(Node, Digit, Children, Join, Target, Close)))
        return mlir::failure();
      absorbBlock(*Node, Join, {});
    }
    Arms = std::move(Nodes);
  }
  return mlir::success(succeeded(closeNode(Root, Root->getArguments().back(),
                                           Arms, Merge, Target, Close)) &&
                       succeeded(Close(Switch, Root)));
}

} // namespace structurize

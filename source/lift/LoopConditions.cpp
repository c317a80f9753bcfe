// A do-while loop of the interface goes on while its condition is 1, and the
// interface has no comparison. So a loop that tests a flag would need a
// selection to get that 1. But every flag starts as a constant, where the
// answer is known, and it can travel beside the flag:
//
//     A: jump J(2)                      A: jump J(2, 1)
//     B: jump J(5)               =>     B: jump J(5, 0)
//     J(f): branch f == 2, H, M         J(f, c): while c
//
// If nothing after the loop tests the flag, it is then dead.

#include "lift/LoopConditions.h"

#include "lift/DeadArguments.h"

namespace structurize {

static RegionArgumentFlow flowOf(InterfaceTarget &Target) {
  return {Target.Body, [&](Operation *Terminator) {
            return Target.locateOperands(Terminator);
          }};
}

namespace {

class ConditionDeriver {
public:
  explicit ConditionDeriver(InterfaceTarget &Target)
      : Target(Target), Flow(flowOf(Target)) {}

  void run() {
    SmallVector<std::pair<InterfaceTarget::Construct *, Value>> Derived;
    for (InterfaceTarget::Construct &Loop : Target.constructs()) {
      if (!Loop.IsLoop)
        continue;
      Operation *Test = &Loop.Merge->getUniquePredecessor()->back();
      if (std::optional<InterfaceTarget::FlagTest> Tested =
              Target.flagTestOf(Test)) {
        bool StaysIfEqual = Target.getJumps(Test)[0].Target != Loop.Merge;
        Derived.emplace_back(
            &Loop, answer(Tested->Flag, {Tested->Case, StaysIfEqual}));
      }
    }
    while (!Worklist.empty()) {
      auto [Flag, Asked] = Worklist.pop_back_val();
      Flow.forEachIncomingOperand(
          Flag, [&](OpOperand &Operand) { answer(Operand.get(), Asked); });
    }
    passAnswers();
    for (auto [Loop, Condition] : Derived)
      replaceTest(*Loop, Condition);
  }

private:
  /// A constant, and whether the answer is 1 for it or for all others.
  using Question = std::pair<Value, unsigned>;

  Value answer(Value Flag, Question Asked) {
    auto Argument = dyn_cast<BlockArgument>(Flag);
    if (!Argument || Argument.getOwner()->isEntryBlock())
      return Target.isUnused(Flag)
                 ? Flag
                 : Target.boolean((Flag == Asked.first) == (Asked.second != 0));
    Value &Answer = Answers[{Flag, Asked}];
    if (!Answer) {
      Answer = Argument.getOwner()->addArgument(Flag.getType(), Flag.getLoc());
      AddedTo[Argument.getOwner()].emplace_back(Argument, Asked);
      Worklist.emplace_back(Argument, Asked);
    }
    return Answer;
  }

  void passAnswers() {
    for (Block &B : Target.Body) {
      if (llvm::none_of(B.getSuccessors(),
                        [&](Block *To) { return AddedTo.contains(To); }))
        continue;
      Jumps Edges = Target.getJumps(&B.back());
      for (Jump &Edge : Edges)
        for (auto [Flag, Asked] : AddedTo.lookup(Edge.Target))
          Edge.Arguments.push_back(
              answer(Edge.Arguments[Flag.getArgNumber()], Asked));
      Target.setJumps(&B.back(), Edges);
    }
  }

  /// The test stays for the sake of its edges, but no longer uses the flag.
  void replaceTest(InterfaceTarget::Construct &Loop, Value Condition) {
    Block *Latch = Loop.Merge->getUniquePredecessor();
    Jumps Edges = Target.getJumps(&Latch->back());
    Target.eraseBranch(&Latch->back());
    auto Builder = OpBuilder::atBlockEnd(Latch);
    Loop.Condition = Target.createPlaceholderExit(Builder, Condition);
    Target.createConditionalBranch(Builder, Target.addedLocation(),
                                   Target.boolean(true), Edges[0], Edges[1]);
  }

  InterfaceTarget &Target;
  RegionArgumentFlow Flow;
  DenseMap<std::pair<Value, Question>, Value> Answers;
  /// What each added argument of a block answers, in their order.
  DenseMap<Block *, SmallVector<std::pair<BlockArgument, Question>, 1>> AddedTo;
  SmallVector<std::pair<BlockArgument, Question>> Worklist;
};

} // namespace

void deriveLoopConditions(InterfaceTarget &Target) {
  ConditionDeriver(Target).run();
  RegionArgumentFlow Flow = flowOf(Target);
  DeadArguments(Flow, [](BlockArgument) {
    return true;
  }).disconnect([&](Type T) { return Target.unused(T); });
}

} // namespace structurize

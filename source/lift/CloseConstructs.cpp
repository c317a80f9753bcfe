// Constructs are closed from the last header to the first, so inner ones come
// before outer ones. Closing one leaves an op and a plain jump to its merge
// block. The plan has no early exits, so once its inner constructs are closed,
// each arm of a selection is a chain of blocks that only jump to the next:
//
//      H: branch A, M(0)             H: r = selection { a; b; yield 1 }
//      A: a; jump B          =>                       { yield 0 }
//      B: b; jump M(1)                  jump M(r)
//
// A loop is such a chain too, up to its one test. The interface has no way to
// ask a branch for its condition, so the test becomes a selection that yields
// the condition of the do-while loop, and the values for the next iteration:
//
//      H(i): ..; branch H(j), M      do (i) {
//                              =>      ..
//                                      c, k = selection { yield 1, j }
//                                                       { yield 0, unused }
//                                    } while c, with k; jump M

#include "lift/CloseConstructs.h"

#include "lift/Blocks.h"
#include "lift/SelectionResults.h"
#include "lift/SwitchTree.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {
namespace {

/// Blocks of which each but the last jumps to the next.
using Chain = SmallVector<Block *, 2>;

/// The values that a do-while loop starts with, and passes round or out.
struct IterationValues {
  SmallVector<Value> Initial;
  SmallVector<Value> Next;
  /// The operands after the loop that are to use a result.
  SmallVector<std::pair<OpOperand *, unsigned>> Readers;
};

class ConstructCloser {
public:
  ConstructCloser(InterfaceTarget &Target, LoopVariables &Variables)
      : Target(Target), Variables(&Variables) {}
  ConstructCloser(InterfaceTarget &Target,
                  function_ref<bool(BlockArgument)> MustStay)
      : Target(Target), MustStay(MustStay) {}

  /// Closes all constructs, and joins the blocks that are left around them.
  LogicalResult run(function_ref<void(Operation *, size_t)> OnConstruct = {}) {
    for (size_t Number : llvm::reverse(llvm::seq(Target.constructs().size()))) {
      mlir::FailureOr<Operation *> Closed = close(Target.constructs()[Number]);
      if (failed(Closed))
        return mlir::failure();
      if (OnConstruct)
        OnConstruct(*Closed, Number);
    }
    Chain Outermost{&Target.Body.front()};
    extend(Outermost, {});
    return mlir::success();
  }

private:
  mlir::FailureOr<Operation *>
  close(const InterfaceTarget::Construct &Construct) {
    if (Construct.IsLoop)
      return closeLoop(Construct);
    Operation *Branch = &Construct.Header->back();
    SmallVector<Chain> Arms = gatherArms(Branch, {Construct.Merge});
    if (!carriesValues() ||
        !wouldBeMostlyPadding(firstBlocksOf(Arms), *Variables))
      return closeSelection(Branch, Arms, Construct.Merge);
    mlir::FailureOr<Operation *> Closed;
    auto Close = [&](Operation *Switch, Block *Merge) -> LogicalResult {
      Closed = closeSelection(Switch, gatherArms(Switch, {Merge}), Merge);
      return Closed;
    };
    if (failed(closeAsSwitchTree(Branch, Construct.Merge, Target, Close)))
      return mlir::failure();
    return Closed;
  }

  static SmallVector<Block *> firstBlocksOf(ArrayRef<Chain> Arms) {
    return llvm::map_to_vector(Arms, [](const Chain &Arm) { return Arm[0]; });
  }

  /// Extends a chain along plain jumps, up to but without any of Stops.
  void extend(Chain &Blocks, ArrayRef<Block *> Stops) {
    while (Blocks.back()->getNumSuccessors() == 1) {
      Block *Next = Blocks.back()->getSuccessor(0);
      if (llvm::is_contained(Stops, Next))
        return;
      if (MustStay && llvm::any_of(Next->getArguments(), MustStay))
        Blocks.push_back(Next);
      else
        absorbBlock(*Blocks.back(), Next, lastJump(Blocks).Arguments);
    }
  }

  /// Whether values that are used outside their construct become results. If
  /// they do, no block has to stay, and so each chain is one block.
  bool carriesValues() const { return Variables != nullptr; }

  Jump lastJump(const Chain &Blocks) {
    return Target.getJumps(&Blocks.back()->back())[0];
  }

  void replaceLastJump(Block *From, const Jump &To) {
    Location At = From->back().getLoc();
    From->back().erase();
    Builder.setInsertionPointToEnd(From);
    Target.createJump(Builder, At, To);
  }

  /// Gives each distinct successor of Branch an arm, which starts with a new
  /// block without arguments and ends in a jump to one of Stops.
  SmallVector<Chain> gatherArms(Operation *Branch, ArrayRef<Block *> Stops) {
    Jumps Edges = Target.getJumps(Branch);
    llvm::SmallMapVector<Block *, Block *, 4> StartOfArm;
    for (Jump &Edge : Edges) {
      Block *&Start = StartOfArm[Edge.Target];
      if (!Start) {
        Start = Builder.createBlock(Stops.front());
        Target.createJump(Builder, Target.addedLocation(), Edge);
      }
      Edge = {Start, {}};
    }
    Target.setJumps(Branch, Edges);
    SmallVector<Chain> Arms;
    for (Block *Start : llvm::make_second_range(StartOfArm))
      extend(Arms.emplace_back(Chain{Start}), Stops);
    return Arms;
  }

  static void moveInto(Region &Into, const Chain &Blocks) {
    for (Block *B : Blocks)
      B->moveBefore(&Into, Into.end());
  }

  /// Moves the blocks of Regions back into the function, and fails. The rest of
  /// the function still uses their values, so they must not be destroyed first.
  mlir::LogicalResult abandon(llvm::MutableArrayRef<Region> Regions) {
    for (Region &Abandoned : Regions)
      Target.Body.getBlocks().splice(Target.Body.end(), Abandoned.getBlocks());
    return mlir::failure();
  }

  /// Replaces Branch with a selection, and the jumps that end its arms with
  /// what yields from it.
  mlir::FailureOr<Operation *>
  createSelection(Operation *Branch, ArrayRef<Chain> Arms,
                  mlir::TypeRange Types,
                  function_ref<SmallVector<Value>(size_t Arm)> YieldedBy) {
    DenseMap<Block *, const Chain *> ArmAt;
    for (const Chain &Arm : Arms)
      ArmAt[Arm.front()] = &Arm;
    std::vector<Region> Regions(Branch->getNumSuccessors());
    for (auto [Start, Into] : llvm::zip_equal(Branch->getSuccessors(), Regions))
      if (const Chain *Arm = std::exchange(ArmAt[Start], nullptr))
        moveInto(Into, *Arm);
    auto Ends = llvm::map_to_vector(
        Arms, [](const Chain &Arm) { return &Arm.back()->back(); });

    Builder.setInsertionPoint(Branch);
    mlir::FailureOr<Operation *> Selection =
        Target.Interface.createStructuredBranchRegionOp(Builder, Branch, Types,
                                                        Regions);
    if (failed(Selection))
      return abandon(Regions);
    Target.eraseBranch(Branch);
    for (auto [Arm, End] : llvm::enumerate(Ends)) {
      Builder.setInsertionPoint(End);
      if (failed(Target.Interface.createStructuredBranchRegionTerminatorOp(
              End->getLoc(), Builder, *Selection, End, YieldedBy(Arm))))
        return mlir::failure();
      End->erase();
    }
    return Selection;
  }

  /// Returns null if no op is needed, which only carriesValues() allows.
  mlir::FailureOr<Operation *>
  closeSelection(Operation *Branch, ArrayRef<Chain> Arms, Block *Merge) {
    Block *Header = Branch->getBlock();
    mlir::FailureOr<Operation *> Selection;
    Jump Onward{Merge, {}};
    if (carriesValues()) {
      SmallVector<Block *> ArmBlocks = firstBlocksOf(Arms);
      SelectionResults Results(ArmBlocks, *Merge, Target, *Variables);
      bool DoesNothing = Target.flagTestOf(Branch) && Results.types().empty() &&
                         llvm::all_of(ArmBlocks, [](Block *Arm) {
                           return llvm::hasSingleElement(*Arm);
                         });
      if (DoesNothing) {
        Target.eraseBranch(Branch);
        eraseBlocks(ArmBlocks);
        Merge->eraseArguments(0, Merge->getNumArguments());
        Builder.setInsertionPointToEnd(Header);
        Target.createJump(Builder, Target.addedLocation(), Onward);
        return nullptr;
      }
      Selection =
          createSelection(Branch, Arms, Results.types(), [&](size_t Arm) {
            return llvm::to_vector(Results.yieldedBy(Arm));
          });
      if (failed(Selection))
        return mlir::failure();
      Results.replaceUses((*Selection)->getResults());
      Merge->eraseArguments(0, Merge->getNumArguments());
    } else {
      Selection = createSelection(
          Branch, Arms, Merge->getArgumentTypes(),
          [&](size_t Arm) { return lastJump(Arms[Arm]).Arguments; });
      if (failed(Selection))
        return mlir::failure();
      Onward.Arguments = (*Selection)->getResults();
    }
    Builder.setInsertionPointToEnd(Header);
    Target.createJump(Builder, Target.addedLocation(), Onward);
    return Selection;
  }

  /// Leads both ways from a loop's test to a new last block of its body, and
  /// lets Entry jump to the merge block instead. The new block ends in a
  /// placeholder that holds the condition, and then the next values.
  LogicalResult closeLoopTest(Chain &Body, Block *Entry, Block *Merge) {
    Block *Header = Body.front();
    Operation *Test = &Body.back()->back();
    assert(Test->getNumSuccessors() == 2 && "each loop has a way out");
    SmallVector<Chain> Arms = gatherArms(Test, {Merge, Header});

    Block *Latch =
        Builder.createBlock(Merge, Target.flagType(), Target.addedLocation());
    for (Type T : Header->getArgumentTypes())
      Latch->addArgument(T, Target.addedLocation());
    Target.createPlaceholderExit(Builder, Latch->getArguments());
    for (const Chain &Arm : Arms) {
      Jump End = lastJump(Arm);
      Jump ToLatch{Latch, {Target.boolean(End.Target == Header)}};
      if (End.Target == Header) {
        ToLatch.Arguments.append(End.Arguments);
      } else {
        // The exit leads straight to the merge block, so its operands are
        // defined before the test.
        replaceLastJump(Entry, End);
        for (Type T : Header->getArgumentTypes())
          ToLatch.Arguments.push_back(Target.unused(T));
      }
      replaceLastJump(Arm.back(), ToLatch);
    }
    if (failed(closeSelection(Test, Arms, Latch)))
      return mlir::failure();
    extend(Body, {});
    return mlir::success();
  }

  /// Does what closeLoopTest does, for a test that has its condition already,
  /// and so needs no selection.
  void dropLoopTest(Block *Body, Block *Entry,
                    const InterfaceTarget::Construct &Loop) {
    SmallVector<Chain> Arms = gatherArms(&Body->back(), {Loop.Merge, Body});
    Target.eraseBranch(&Body->back());
    for (const Chain &Arm : Arms) {
      assert(llvm::hasSingleElement(*Arm[0]) && "the test is at the bottom");
      if (Jump End = lastJump(Arm); End.Target == Body)
        Loop.Condition->insertOperands(1, End.Arguments);
      else
        replaceLastJump(Entry, End);
      Arm[0]->erase();
    }
  }

  /// Erases the arguments of a loop that were found to be dead.
  void dropDeadArguments(Block &Body, IterationValues &Values) {
    BitVector Dropped(Body.getNumArguments());
    IterationValues Kept;
    for (auto [Argument, Initial, Next] :
         llvm::zip_equal(Body.getArguments(), Values.Initial, Values.Next))
      if (Argument.use_empty() && Target.isUnused(Next)) {
        Dropped.set(Argument.getArgNumber());
      } else {
        Kept.Initial.push_back(Initial);
        Kept.Next.push_back(Next);
      }
    Body.eraseArguments(Dropped);
    Values = std::move(Kept);
  }

  /// Makes an iteration value of each variable that the body writes.
  void carryVariables(Block &Body, IterationValues &Values) {
    SmallVector<Value> Written = Variables->currentValuesIn(Body);
    for (Value Current : Written) {
      Value AtStart = Body.addArgument(Current.getType(), Current.getLoc());
      Value Previous = Variables->previous(Current);
      for (OpOperand *Use : usesOutside(Previous, Body))
        Use->set(Current);
      Previous.replaceAllUsesWith(AtStart);
      Variables->finish(Current);
      Values.Initial.push_back(Target.unused(Current.getType()));
    }
    Body.back().insertOperands(Body.back().getNumOperands(), Written);
  }

  /// A loop's results are its last iteration values, so each value that is used
  /// after the loop has to be one.
  void carryOut(Block &Body, IterationValues &Values) {
    llvm::SmallDenseMap<Value, unsigned> ResultOf;
    for (auto [Result, V] : llvm::enumerate(Values.Next))
      ResultOf.try_emplace(V, Result);
    forEachValue(Body, [&](Value V) {
      for (OpOperand *Use : usesOutside(V, Body)) {
        auto [It, IsNew] = ResultOf.try_emplace(V, Values.Next.size());
        if (IsNew)
          Values.Next.push_back(V);
        Values.Readers.emplace_back(Use, It->second);
      }
    });
    for (Value V : ArrayRef(Values.Next).drop_front(Values.Initial.size())) {
      Body.addArgument(V.getType(), V.getLoc());
      Values.Initial.push_back(Target.unused(V.getType()));
    }
  }

  mlir::FailureOr<Operation *>
  closeLoop(const InterfaceTarget::Construct &Declared) {
    Block *Header = Declared.Header;
    Block *Entry = Header->getPrevNode();
    IterationValues Values;
    Values.Initial = lastJump({Entry}).Arguments;
    Chain Body{Header};
    extend(Body, {});
    if (Declared.Condition)
      dropLoopTest(Header, Entry, Declared);
    else if (failed(closeLoopTest(Body, Entry, Declared.Merge)))
      return mlir::failure();

    if (carriesValues())
      carryVariables(*Header, Values);
    Operation *Placeholder = &Body.back()->back();
    Value Condition = Placeholder->getOperand(0);
    Values.Next = Placeholder->getOperands().drop_front();
    if (carriesValues())
      dropDeadArguments(*Header, Values);
    Placeholder->erase();
    if (carriesValues())
      carryOut(*Header, Values);

    Region Blocks;
    moveInto(Blocks, Body);
    Builder.setInsertionPoint(&Entry->back());
    mlir::FailureOr<Operation *> Loop =
        Target.Interface.createStructuredDoWhileLoopOp(
            Builder, &Entry->back(), Values.Initial, Condition, Values.Next,
            std::move(Blocks));
    // NOLINTNEXTLINE(bugprone-use-after-move): a region cannot be moved from.
    if (llvm::MutableArrayRef<Region> Untaken(Blocks); failed(Loop))
      return abandon(Untaken);
    for (auto [Use, Result] : Values.Readers)
      Use->set((*Loop)->getResult(Result));
    return Loop;
  }

  InterfaceTarget &Target;
  /// Exactly one of these two is set.
  LoopVariables *Variables = nullptr;
  function_ref<bool(BlockArgument)> MustStay;
  OpBuilder Builder{Target.Body.getContext()};
};

} // namespace

LogicalResult closeConstructs(InterfaceTarget &Target,
                              LoopVariables &Variables) {
  return ConstructCloser(Target, Variables).run();
}

LogicalResult closeConstructsLeavingValues(
    InterfaceTarget &Target, function_ref<bool(BlockArgument)> MustStay,
    function_ref<void(Operation *, size_t)> OnConstruct) {
  return ConstructCloser(Target, MustStay).run(OnConstruct);
}

} // namespace structurize

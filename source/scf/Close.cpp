// Turns each construct into an op of scf, inner ones first. What the arms pass to
// the merge block becomes its results, and so does any value that is defined
// inside and used outside: such a use is only reached if the definition ran.
//
//      branch A, M(0)                r, s = if {
//      A: v = ..; jump M(1)    =>      v = ..; yield 1, v
//      M(r): .. use v                } else { yield 0, poison }
//                                    .. use s

#include "scf/Steps.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {

/// Joins to Own the blocks that it jumps through, up to Merge or Header.
static void straighten(Block &Own, Block *Merge, Block *Header = nullptr) {
  while (auto Link = dyn_cast<cf::BranchOp>(Own.back())) {
    if (Link.getDest() == Merge || Link.getDest() == Header)
      return;
    absorbBlock(Own, Link.getDest());
  }
}

/// One block with all the code that Edge leads through. It ends in a jump.
static Block *armFor(ScfTarget &Target, const Jump &Edge, Block *Merge,
                     Block *Header = nullptr) {
  OpBuilder Builder(Target.addedLocation().getContext());
  Block *Arm = Builder.createBlock(Merge);
  Target.createJump(Builder, Target.addedLocation(), Edge);
  straighten(*Arm, Merge, Header);
  return Arm;
}

static SmallVector<OpOperand *> usesOutside(Value V, Block &Own) {
  SmallVector<OpOperand *> Found;
  for (OpOperand &Use : V.getUses())
    if (!Own.findAncestorOpInBlock(*Use.getOwner()))
      Found.push_back(&Use);
  return Found;
}

static void endWithYield(Block &Own, ValueRange Yielded) {
  OpBuilder Builder(&Own.back());
  scf::YieldOp::create(Builder, Own.back().getLoc(), Yielded);
  Own.back().erase();
}

static bool onlyYields(Block *Arm) { return llvm::hasSingleElement(*Arm); }

namespace {

class SelectionCloser {
public:
  SelectionCloser(ScfTarget &Target, scf::ExecuteRegionOp Construct)
      : Target(Target), Glue(Target.Glue), Builder(Construct),
        Inside(Construct.getRegion()), Branch(Inside.front().back()) {}

  void run() {
    Jumps Edges = Target.getJumps(&Branch);
    for (mlir::BlockOperand &Successor : Branch.getBlockOperands())
      Successor.drop();
    llvm::SmallPtrSet<Block *, 4> Seen;
    for (const Jump &Edge : Edges)
      if (Seen.insert(Edge.Target).second)
        Arms.push_back(armFor(Target, Edge, &Inside.back()));
    Yielded.resize(Arms.size());
    for (BlockArgument Argument : Inside.back().getArguments())
      if (!Argument.use_empty())
        yieldArgument(Argument);
    for (size_t Number : llvm::seq(Arms.size()))
      yieldDefinitions(Number);
    for (auto [Arm, Values] : llvm::zip(Arms, Yielded))
      endWithYield(*Arm, Values);
    if (Types.empty() && llvm::all_of(Arms, onlyYields) &&
        Branch.getDiscardableAttrs().empty())
      return;

    Operation *Made = Switch ? createSwitch() : createIf();
    copyAttributes(&Branch, Made);
    for (auto [Use, Result] : Readers)
      Use->set(Made->getResult(Result));
  }

private:
  /// What stands for all of Passed, if anything outside the construct does.
  Value soleValue(ArrayRef<Value> Passed) {
    if (llvm::any_of(Passed,
                     [&](Value V) { return V.getParentRegion() == &Inside; }))
      return {};
    if (!Switch && (llvm::all_of(Arms, onlyYields) ||
                    (Passed[0] == Glue.boolean(true) &&
                     Passed[1] == Glue.boolean(false))))
      return Glue.select(Builder, Branch.getOperand(0), Passed[0], Passed[1]);
    auto Read = llvm::to_vector(llvm::make_filter_range(
        Passed, [&](Value V) { return !Glue.isPoison(V); }));
    if (Read.empty())
      return Passed[0];
    return llvm::all_equal(Read) ? Read[0] : Value();
  }

  unsigned addResult(ArrayRef<Value> Passed) {
    for (auto [Values, Own] : llvm::zip_equal(Yielded, Passed))
      Values.push_back(Own);
    Types.push_back(Passed[0].getType());
    return Types.size() - 1;
  }

  void yieldArgument(BlockArgument Argument) {
    SmallVector<Value> Passed = llvm::map_to_vector(Arms, [&](Block *Arm) {
      return Arm->back().getOperand(Argument.getArgNumber());
    });
    if (Value Sole = soleValue(Passed))
      return Argument.replaceAllUsesWith(Sole);
    unsigned Result = addResult(Passed);
    for (OpOperand &Use : Argument.getUses())
      Readers.emplace_back(&Use, Result);
  }

  /// Only one arm runs, so the arms share the results that this adds.
  void yieldDefinitions(size_t Number) {
    llvm::SmallDenseMap<Value, unsigned> ResultOf;
    for (auto [Result, V] : llvm::enumerate(Yielded[Number]))
      ResultOf.try_emplace(V, Result);
    llvm::SmallDenseMap<Type, size_t> Taken;
    forEachValue(*Arms[Number], [&](Value V) {
      for (OpOperand *Use : usesOutside(V, *Arms[Number])) {
        auto [Found, IsNew] = ResultOf.try_emplace(V);
        if (IsNew) {
          Found->second = sharedResult(V.getType(), Taken[V.getType()]++);
          Yielded[Number][Found->second] = V;
        }
        Readers.emplace_back(Use, Found->second);
      }
    });
  }

  unsigned sharedResult(Type T, size_t Number) {
    SmallVector<unsigned> &Results = Shared[T];
    if (Number == Results.size())
      Results.push_back(
          addResult(SmallVector<Value>(Arms.size(), Glue.poison(T))));
    return Results[Number];
  }

  Operation *createIf() {
    Value Condition = Branch.getOperand(0);
    if ((Types.empty() && onlyYields(Arms[0])) ||
        (Glue.added<arith::XOrIOp>(Condition) &&
         !(Types.empty() && onlyYields(Arms[1])))) {
      Condition = Glue.negate(Builder, Condition);
      std::swap(Arms[0], Arms[1]);
    }
    auto Made = scf::IfOp::create(Builder, Branch.getLoc(), Types, Condition,
                                  /*addThenBlock=*/false,
                                  /*addElseBlock=*/false);
    if (Types.empty() && onlyYields(Arms[1]))
      Arms.pop_back();
    return fill(Made);
  }

  Operation *createSwitch() {
    auto [Index, Cases] = indexForSwitch(Builder, Switch, SwitchTargets, Glue);
    return fill(scf::IndexSwitchOp::create(Builder, Branch.getLoc(), Types,
                                           Index, Cases, Cases.size()));
  }

  Operation *fill(Operation *Made) {
    for (auto [Arm, Into] : llvm::zip(Arms, Made->getRegions()))
      Arm->moveBefore(&Into, Into.end());
    return Made;
  }

  ScfTarget &Target;
  GlueOps &Glue;
  OpBuilder Builder;
  Region &Inside;
  Operation &Branch;
  cf::SwitchOp Switch = dyn_cast<cf::SwitchOp>(Branch);
  SmallVector<Block *> SwitchTargets{Branch.getSuccessors()};
  /// One for each distinct target, with what it yields.
  SmallVector<Block *> Arms;
  SmallVector<SmallVector<Value>> Yielded;
  SmallVector<Type> Types;
  llvm::SmallDenseMap<Type, SmallVector<unsigned>> Shared;
  /// The operands that will be a result.
  SmallVector<std::pair<OpOperand *, unsigned>> Readers;
};

} // namespace

/// Takes away the arguments that are never read or never change, and returns
/// the first values of the others. Back is the back edge.
static SmallVector<Value> keepVariables(Block &Header, ValueRange Entering,
                                        Operation &Back, GlueOps &Glue) {
  SmallVector<Value> First;
  BitVector Dropped(Header.getNumArguments());
  for (auto [Number, Argument, Start] :
       llvm::enumerate(Header.getArguments(), Entering)) {
    Value Next = Back.getOperand(Number);
    if (Argument.use_empty() || Next == Argument || Next == Start ||
        Glue.isPoison(Next)) {
      Argument.replaceAllUsesWith(Start);
      Dropped.set(Number);
    } else {
      First.push_back(Start);
    }
  }
  Header.eraseArguments(Dropped);
  Back.eraseOperands(Dropped);
  return First;
}

/// What stands before the loop's one test becomes the first region, and what
/// stands after it the second.
static scf::WhileOp closeLoop(ScfTarget &Target,
                              scf::ExecuteRegionOp Construct) {
  Block *Merge = &Construct.getRegion().back();
  auto Entry = cast<cf::BranchOp>(Construct.getRegion().front().back());
  Block &Header = *Entry.getDest();
  straighten(Header, Merge, &Header);
  auto Test = cast<cf::CondBranchOp>(Header.back());
  Jumps Edges = Target.getJumps(Test);
  bool StaysIfTrue = Edges[1].Target == Merge;
  for (auto [Argument, Passed] : llvm::zip_equal(
           Merge->getArguments(), Edges[StaysIfTrue ? 1 : 0].Arguments))
    Argument.replaceAllUsesWith(Passed);
  OpBuilder Builder(Test);
  auto Condition = scf::ConditionOp::create(
      Builder, Test.getLoc(),
      StaysIfTrue ? Test.getCondition()
                  : Target.Glue.negate(Builder, Test.getCondition()),
      ValueRange());
  copyAttributes(Test, Construct);
  Test.erase();

  Block &Body = *armFor(Target, Edges[StaysIfTrue ? 0 : 1], Merge, &Header);
  SmallVector<Value> First =
      keepVariables(Header, Entry.getOperands(), Body.back(), Target.Glue);
  endWithYield(Body, Body.back().getOperands());
  Entry.erase();

  // The second region cannot see the first, and gets what the results do.
  SmallVector<Value> Passed;
  SmallVector<std::pair<OpOperand *, unsigned>> Readers;
  forEachValue(Header, [&](Value V) {
    SmallVector<OpOperand *> Uses = usesOutside(V, Header);
    for (OpOperand *Use : Uses)
      Readers.emplace_back(Use, Passed.size());
    if (!Uses.empty()) {
      Passed.push_back(V);
      Body.addArgument(V.getType(), V.getLoc());
    }
  });
  Condition.getArgsMutable().assign(Passed);
  Builder.setInsertionPoint(Construct);
  auto Loop = scf::WhileOp::create(Builder, Condition.getLoc(),
                                   Body.getArgumentTypes(), First);
  copyAttributes(Construct, Loop);
  Header.moveBefore(&Loop.getBefore(), Loop.getBefore().end());
  Body.moveBefore(&Loop.getAfter(), Loop.getAfter().end());
  for (auto [Use, Number] : Readers)
    Use->set(Loop->isAncestor(Use->getOwner()) ? Value(Body.getArgument(Number))
                                               : Loop.getResult(Number));
  return Loop;
}

void closeConstructs(ScfTarget &Target) {
  for (scf::ExecuteRegionOp Construct : Target.Constructs) {
    if (isa<cf::BranchOp>(Construct.getRegion().front().back()))
      raiseCountedLoop(closeLoop(Target, Construct), Target.Glue);
    else
      SelectionCloser(Target, Construct).run();
    Construct.erase();
  }
  straighten(Target.Glue.Body.front(), nullptr);
}

} // namespace structurize

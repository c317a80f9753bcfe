// Replaces each added scf.index_switch with scf.ifs, for consumers that have no
// switch, such as MLIR's own conversion to SPIR-V. No arm is copied.
//
// A few cases are tried one after the other. Many are searched by halves, and
// since the default can stand at only one leaf, it is singled out first:
//
//      switch x { 1: A, 2: B,         if (x - 1 < 3 || x == 7) {
//                 3: C, 7: D,    =>     if (x < 3) { if (x < 2) A else B }
//                 default: E }          else       { if (x < 7) C else D }
//                                     } else E
//
// Where nesting is limited, the ifs stand in a row instead, and each passes on
// the results of the one before unless its own case is taken.

#include "target/scf/Attributes.h"
#include "target/scf/ScfSteps.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {
namespace {

class SwitchExpander {
public:
  SwitchExpander(scf::IndexSwitchOp Switch, GlueOps &Glue)
      : Switch(Switch), Glue(Glue), Tested(Switch.getArg()) {
    if (auto Cast = Glue.definingAddedOp<arith::IndexCastUIOp>(Tested))
      Tested = Cast.getIn();
    BranchWeights Weights = weightsOf(Switch);
    HasWeights = !Weights.empty();
    Weights.resize(Switch->getNumRegions());
    Default = {0, &Switch.getDefaultBlock(), Weights[0]};
    for (auto [Number, Label] : llvm::enumerate(Switch.getCases()))
      Cases.push_back({static_cast<uint64_t>(Label),
                       &Switch.getCaseBlock(Number), Weights[Number + 1]});
    llvm::sort(Cases,
               [](const Arm &A, const Arm &B) { return A.Label < B.Label; });
  }

  void run(SwitchExpansion Shape) {
    Block *Whole = Shape == SwitchExpansion::Row   ? buildRow()
                   : Cases.size() <= MaxChainCases ? buildChain(Cases).Code
                                                   : buildTree().Code;
    Switch->replaceAllUsesWith(Whole->back().getOperands());
    Whole->back().erase();
    Switch->getBlock()->getOperations().splice(Switch->getIterator(),
                                               Whole->getOperations());
    Glue.eraseConstruct(Switch);
  }

private:
  static constexpr size_t MaxChainCases = 3;

  /// A block that ends in a yield of the switch's results.
  struct Arm {
    uint64_t Label;
    Block *Code;
    uint64_t Weight;
  };
  using Predicate = arith::CmpIPredicate;

  Value constant(uint64_t Number) {
    Type T = Tested.getType();
    unsigned Width = T.isIndex() ? mlir::IndexType::kInternalStorageBitWidth
                                 : T.getIntOrFloatBitWidth();
    return Glue.constant(mlir::IntegerAttr::get(T, APInt(Width, Number)));
  }
  Value compare(Predicate Comparison, Value Left, uint64_t Right) {
    return arith::CmpIOp::create(Builder, Glue.At, Comparison, Left,
                                 constant(Right));
  }

  /// Returns whether Tested is any case, with one test for each run of labels.
  Value isAnyCase() {
    Value Any;
    for (ArrayRef<Arm> Rest = Cases; !Rest.empty();) {
      uint64_t First = Rest.front().Label;
      size_t Count = 1;
      while (Count < Rest.size() && Rest[Count].Label == First + Count)
        ++Count;
      Rest = Rest.drop_front(Count);
      Value InRun;
      if (Count == 1)
        InRun = compare(Predicate::eq, Tested, First);
      else if (First == 0)
        InRun = compare(Predicate::ule, Tested, Count - 1);
      else
        InRun = compare(
            Predicate::ule,
            arith::SubIOp::create(Builder, Glue.At, Tested, constant(First)),
            Count - 1);
      Any = Any ? arith::OrIOp::create(Builder, Glue.At, Any, InRun) : InRun;
    }
    return Any;
  }

  /// Starts a new block, which waits in Pending until it is moved into an op.
  Block *startBlock() { return Builder.createBlock(&Pending); }
  Block *blockThatYields(ValueRange Values) {
    OpBuilder::InsertionGuard Restore(Builder);
    Block *Code = startBlock();
    scf::YieldOp::create(Builder, Glue.At, Values);
    return Code;
  }

  SmallVector<Value> createIf(Value Condition, const Arm &Then,
                              const Arm &Else) {
    auto OnlyYields = [](const Arm &A) {
      return llvm::hasSingleElement(*A.Code);
    };
    if (OnlyYields(Then) && OnlyYields(Else) && Switch.getNumResults() == 1 &&
        Switch.getType(0).isIntOrIndex() && !hasAttributes(Switch))
      return {Glue.select(Builder, Condition, Then.Code->back().getOperand(0),
                          Else.Code->back().getOperand(0))};
    auto If = scf::IfOp::create(Builder, Switch.getLoc(),
                                Switch.getResultTypes(), Condition,
                                /*addThenBlock=*/false, /*addElseBlock=*/false);
    Glue.markConstruct(If);
    copyAttributes(Switch, If);
    if (HasWeights)
      setWeights(If, {Then.Weight, Else.Weight});
    Then.Code->moveBefore(&If.getThenRegion(), If.getThenRegion().end());
    if (!OnlyYields(Else) || If.getNumResults() != 0)
      Else.Code->moveBefore(&If.getElseRegion(), If.getElseRegion().end());
    return If.getResults();
  }

  /// Returns an arm that chooses between two.
  Arm choose(function_ref<Value()> CreateCondition, const Arm &Then,
             const Arm &Else) {
    Block *Code = startBlock();
    scf::YieldOp::create(Builder, Glue.At,
                         createIf(CreateCondition(), Then, Else));
    return {Then.Label, Code, Then.Weight + Else.Weight};
  }

  Arm buildChain(ArrayRef<Arm> Among) {
    Arm Rest = Default;
    for (const Arm &Case : llvm::reverse(Among))
      Rest = choose([&] { return compare(Predicate::eq, Tested, Case.Label); },
                    Case, Rest);
    return Rest;
  }

  Arm buildSearch(ArrayRef<Arm> Among) {
    if (Among.size() == 1)
      return Among.front();
    Arm Low = buildSearch(Among.take_front(Among.size() / 2));
    Arm High = buildSearch(Among.drop_front(Among.size() / 2));
    return choose([&] { return compare(Predicate::ult, Tested, High.Label); },
                  Low, High);
  }

  Arm buildTree() {
    return choose([&] { return isAnyCase(); }, buildSearch(Cases), Default);
  }

  Block *buildRow() {
    uint64_t Total = Default.Weight;
    for (const Arm &Case : Cases)
      Total += Case.Weight;
    Block *Row = startBlock();
    SmallVector<Value> Results = llvm::map_to_vector(
        Switch.getResultTypes(), [&](Type T) { return Glue.unused(T); });
    auto Append = [&](Value IsTaken, const Arm &Taken) {
      Results = createIf(IsTaken, Taken,
                         {0, blockThatYields(Results), Total - Taken.Weight});
    };
    for (const Arm &Case : Cases)
      Append(compare(Predicate::eq, Tested, Case.Label), Case);
    Append(Glue.negate(Builder, isAnyCase()), Default);
    scf::YieldOp::create(Builder, Glue.At, Results);
    return Row;
  }

  scf::IndexSwitchOp Switch;
  GlueOps &Glue;
  Value Tested;
  bool HasWeights;
  Arm Default;
  /// In ascending order of their labels.
  SmallVector<Arm> Cases;
  Region Pending;
  OpBuilder Builder{Switch.getContext()};
};

} // namespace

void expandSwitches(GlueOps &Glue, SwitchExpansion Shape) {
  for (scf::IndexSwitchOp Switch : Glue.constructs<scf::IndexSwitchOp>())
    SwitchExpander(Switch, Glue).run(Shape);
}

} // namespace structurize

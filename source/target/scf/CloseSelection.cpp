// Makes an scf.if or an scf.index_switch of a selection. SelectionResults.h
// says what its arms yield.
//
// Every arm has to yield a value for every result. So if one arm of a wide
// switch defines many values that are used later, the number of operands is
// quadratic, and nearly all are unused. Such a switch becomes a tree of small
// ones, in which a result costs a few operands at each level. With n as the
// position of the arm that is taken:
//
//      switch n >> 3 {
//        case 0:  switch n { case 0: ..  case 1: ..  ..  default: arm 7 }
//        default: switch n { case 8: ..  case 9: ..  ..  default: last arm }
//      }

#include "lift/SelectionResults.h"
#include "target/scf/Close.h"
#include "target/scf/SwitchIndex.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

static bool onlyYields(Block *Arm) { return llvm::hasSingleElement(*Arm); }

static void yieldResults(ArrayRef<Block *> Arms,
                         const SelectionResults &Results) {
  for (auto [Number, Arm] : llvm::enumerate(Arms))
    endWithYield(*Arm, Results.yieldedBy(Number));
}

/// Arms are in the order of the op's regions.
static void moveArmsInto(Operation *Selection, ArrayRef<Block *> Arms) {
  for (auto [Arm, Into] : llvm::zip(Arms, Selection->getRegions()))
    Arm->moveBefore(&Into, Into.end());
}

namespace {

class SelectionCloser {
public:
  SelectionCloser(scf::ExecuteRegionOp Construct, ScfTarget &Target,
                  LoopVariables &Variables)
      : Target(Target), Glue(Target.Glue), Variables(Variables),
        Builder(Construct), Merge(Construct.getRegion().back()),
        Branch(Construct.getRegion().front().back()) {}

  void run() {
    Jumps Edges = Target.getJumps(&Branch);
    SwitchIndex Index;
    if (auto Switch = dyn_cast<cf::SwitchOp>(Branch))
      Index = indexForSwitch(Builder, Switch, Glue);
    // A block can be absorbed into an arm only when nothing else names it.
    for (mlir::BlockOperand &Successor : Branch.getBlockOperands())
      Successor.drop();
    llvm::SmallDenseMap<Block *, Block *> ArmOf;
    for (const Jump &Edge : Edges)
      if (Block *&Arm = ArmOf[Edge.Target]; !Arm)
        Arm = Arms.emplace_back(createArm(Target, Edge, &Merge));
    for (auto [Edge, Weight] : llvm::zip(Edges, weightsOf(&Branch)))
      WeightOfArm[ArmOf[Edge.Target]] += Weight;

    if (!Index.Tested)
      createIf();
    else if (wouldBeMostlyPadding(Arms, Variables))
      createSwitchTree(positionOfCase(Builder, Index, Glue));
    else
      createSwitch(Builder, Index, Arms, Merge);
  }

private:
  void createIf() {
    Value Condition = Branch.getOperand(0);
    // A select is cheaper than an scf.if that holds no code, and the condition
    // itself is cheaper than any result.
    auto SelectInstead = [&](ArrayRef<Value> Passed) -> Value {
      if ((llvm::all_of(Arms, onlyYields) && !hasAttributes(&Branch)) ||
          (Glue.isBoolean(Passed[0], true) && Glue.isBoolean(Passed[1], false)))
        return Glue.select(Builder, Condition, Passed[0], Passed[1]);
      return {};
    };
    SelectionResults Results(Arms, Merge, Target, Variables, SelectInstead);
    yieldResults(Arms, Results);
    SmallVector<Block *> KeptArms = Arms;
    auto IsEmpty = [&](Block *Arm) {
      return Results.types().empty() && onlyYields(Arm);
    };
    if (llvm::all_of(Arms, IsEmpty) && !hasAttributes(&Branch))
      return;
    // Swapping the arms avoids an empty then-region, or undoes our negation.
    bool ReadsBetterNegated =
        IsEmpty(Arms[0]) ||
        (Glue.definingAddedOp<arith::XOrIOp>(Condition) && !IsEmpty(Arms[1]));
    // An attribute of the branch may refer to its first arm, so a branch that
    // has any keeps its order.
    if (ReadsBetterNegated && !hasAttributes(&Branch)) {
      Condition = Glue.negate(Builder, Condition);
      std::swap(KeptArms[0], KeptArms[1]);
    }
    if (IsEmpty(KeptArms[1]))
      KeptArms.pop_back();
    auto If = scf::IfOp::create(Builder, Branch.getLoc(), Results.types(),
                                Condition, /*addThenBlock=*/false,
                                /*addElseBlock=*/false);
    Glue.markConstruct(If);
    copyAttributes(&Branch, If);
    moveArmsInto(If, KeptArms);
    Results.replaceUses(If.getResults());
  }

  /// SwitchArms has the default first. Each ends in a jump that passes the
  /// arguments of MergeBlock.
  void createSwitch(OpBuilder &Inserter, const SwitchIndex &Index,
                    ArrayRef<Block *> SwitchArms, Block &MergeBlock) {
    SelectionResults Results(SwitchArms, MergeBlock, Target, Variables);
    yieldResults(SwitchArms, Results);
    auto Switch = scf::IndexSwitchOp::create(Inserter, Branch.getLoc(),
                                             Results.types(), Index.Tested,
                                             Index.Cases, Index.Cases.size());
    Glue.markConstruct(Switch);
    copyAttributes(&Branch, Switch);
    if (!WeightOfArm.empty())
      setWeights(Switch, llvm::map_to_vector(SwitchArms, [&](Block *Arm) {
                   return WeightOfArm[Arm];
                 }));
    moveArmsInto(Switch, SwitchArms);
    Results.replaceUses(Switch.getResults());
  }

  /// Builds the tree from its leaves up. ArmIndex is the position of the arm
  /// that is taken, where the default comes last.
  void createSwitchTree(Value ArmIndex) {
    std::rotate(Arms.begin(), Arms.begin() + 1, Arms.end());
    while (Arms.size() > SwitchFanOut) {
      SmallVector<Block *> Groups;
      for (size_t First = 0; First < Arms.size(); First += SwitchFanOut)
        Groups.push_back(createGroup(ArmIndex, First));
      Arms = std::move(Groups);
      ArmIndex = arith::ShRUIOp::create(
          Builder, Glue.At, ArmIndex,
          Glue.constant(Builder.getIndexAttr(SwitchFanOutBits)));
    }
    createTreeNode(Builder, ArmIndex, 0, Merge);
  }

  /// Returns an arm that holds a switch among up to SwitchFanOut arms, from
  /// First on.
  Block *createGroup(Value ArmIndex, size_t First) {
    if (First + 1 == Arms.size())
      return Arms[First];
    OpBuilder Inside(Builder.getContext());
    Block *Group = Inside.createBlock(&Merge);
    if (!WeightOfArm.empty())
      for (Block *Arm :
           ArrayRef(Arms).drop_front(First).take_front(SwitchFanOut)) {
        uint64_t Weight = WeightOfArm[Arm];
        WeightOfArm[Group] += Weight;
      }
    // This stands in for the inner switch's merge block. The switch's results
    // replace its arguments in the jump below.
    Block MergeBlock;
    for (BlockArgument Argument : Merge.getArguments())
      MergeBlock.addArgument(Argument.getType(), Glue.At);
    Target.createJump(Inside, Glue.At,
                      {&Merge, ValueRange(MergeBlock.getArguments())});
    Inside.setInsertionPointToStart(Group);
    createTreeNode(Inside, ArmIndex, First, MergeBlock);
    return Group;
  }

  /// Creates a switch among up to SwitchFanOut arms, from First on. The last of
  /// them serves as its default.
  void createTreeNode(OpBuilder &Inserter, Value ArmIndex, size_t First,
                      Block &MergeBlock) {
    size_t Last = std::min(First + SwitchFanOut, Arms.size()) - 1;
    SwitchIndex Index{ArmIndex, {}};
    SmallVector<Block *> SwitchArms{Arms[Last]};
    for (size_t Case : llvm::seq(First, Last)) {
      Index.Cases.push_back(Case);
      SwitchArms.push_back(Arms[Case]);
    }
    createSwitch(Inserter, Index, SwitchArms, MergeBlock);
  }

  ScfTarget &Target;
  GlueOps &Glue;
  LoopVariables &Variables;
  OpBuilder Builder;
  Block &Merge;
  Operation &Branch;
  /// One arm for each distinct successor, in the order of getJumps.
  SmallVector<Block *> Arms;
  /// Empty if the branch has no weights.
  DenseMap<Block *, uint64_t> WeightOfArm;
};

} // namespace

void closeSelection(scf::ExecuteRegionOp Construct, ScfTarget &Target,
                    LoopVariables &Variables) {
  SelectionCloser(Construct, Target, Variables).run();
}

} // namespace structurize

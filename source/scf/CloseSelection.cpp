// Makes an scf.if or an scf.index_switch. What the arms pass to the merge block
// becomes its first results.
//
//      branch A, M(0)                r, s = if {
//      A: v = ..; jump M(1)    =>      v = ..; yield 1, v
//      M(r): .. use v                } else { yield 0, poison }
//                                    .. use s

#include "scf/Close.h"
#include "scf/SwitchIndex.h"

namespace structurize {

static bool onlyYields(Block *Arm) { return llvm::hasSingleElement(*Arm); }

namespace {

/// The results of one op. Its arms end in jumps that pass values for Merged.
class Results {
public:
  Results(ArrayRef<Block *> Arms, GlueOps &Glue, LoopVariables &Variables)
      : Arms(Arms), Glue(Glue), Variables(Variables), Yielded(Arms.size()) {}

  /// Makes the arms yield. Condition is null for a switch.
  void collect(OpBuilder &Builder, Block &Merge, Value Condition) {
    for (BlockArgument Argument : Merge.getArguments()) {
      if (Argument.use_empty())
        continue;
      SmallVector<Value> Passed = llvm::map_to_vector(Arms, [&](Block *Arm) {
        return Arm->back().getOperand(Argument.getArgNumber());
      });
      if (Value Sole = soleValue(Builder, Passed, Condition)) {
        Argument.replaceAllUsesWith(Sole);
        continue;
      }
      unsigned Result = add(Passed);
      for (OpOperand &Use : Argument.getUses())
        Readers.emplace_back(&Use, Result);
    }
    for (size_t Number : llvm::seq(Arms.size()))
      yieldDefinitions(Number);
    for (auto [Arm, Values] : llvm::zip(Arms, Yielded))
      endWithYield(*Arm, Values);
  }

  mlir::TypeRange types() const { return Types; }

  /// Gives Made these arms, in the order of its regions, and its results to
  /// their readers.
  void handOver(Operation *Made, ArrayRef<Block *> Ordered) {
    for (auto [Arm, Into] : llvm::zip(Ordered, Made->getRegions()))
      Arm->moveBefore(&Into, Into.end());
    for (auto [Use, Result] : Readers)
      Use->set(Made->getResult(Result));
    for (auto [Previous, Result] : Written)
      Variables.noteResult(Made->getResult(Result), Previous);
  }

private:
  /// What stands for all of Passed, if anything before the op does.
  Value soleValue(OpBuilder &Builder, ArrayRef<Value> Passed, Value Condition) {
    for (auto [Arm, V] : llvm::zip(Arms, Passed))
      if (Value(V).getParentBlock() == Arm)
        return {};
    if (Condition &&
        (llvm::all_of(Arms, onlyYields) ||
         (Passed[0] == Glue.boolean(true) && Passed[1] == Glue.boolean(false))))
      return Glue.select(Builder, Condition, Passed[0], Passed[1]);
    auto Read = llvm::to_vector(llvm::make_filter_range(
        Passed, [&](Value V) { return !Glue.isPoison(V); }));
    if (Read.empty())
      return Passed[0];
    return llvm::all_equal(Read) ? Read[0] : Value();
  }

  unsigned add(ArrayRef<Value> Passed) {
    for (auto [Values, Own] : llvm::zip_equal(Yielded, Passed))
      Values.push_back(Own);
    Types.push_back(Passed[0].getType());
    return Types.size() - 1;
  }
  unsigned addAlike(Value Each) {
    return add(SmallVector<Value>(Arms.size(), Each));
  }

  void yieldDefinitions(size_t Number) {
    Block &Arm = *Arms[Number];
    llvm::SmallDenseMap<Value, unsigned> ResultOf;
    for (auto [Result, V] : llvm::enumerate(Yielded[Number]))
      if (V.getParentBlock() == &Arm)
        ResultOf.try_emplace(V, Result);
    llvm::SmallDenseMap<Type, size_t> Taken;
    forEachValue(Arm, [&](Value V) {
      if (Value Previous = Variables.previous(V)) {
        Written.emplace_back(Previous, addAlike(Previous));
        Yielded[Number].back() = V;
      }
      for (OpOperand *Use : usesOutside(V, Arm)) {
        auto [Found, IsNew] = ResultOf.try_emplace(V);
        if (IsNew) {
          Found->second = shared(V.getType(), Taken[V.getType()]++);
          Yielded[Number][Found->second] = V;
        }
        Readers.emplace_back(Use, Found->second);
      }
    });
  }

  /// Only one arm runs, so the nth value of a type takes one result in all.
  unsigned shared(Type T, size_t Number) {
    SmallVector<unsigned> &OfType = Shared[T];
    if (Number == OfType.size())
      OfType.push_back(addAlike(Glue.poison(T)));
    return OfType[Number];
  }

  ArrayRef<Block *> Arms;
  GlueOps &Glue;
  LoopVariables &Variables;
  SmallVector<SmallVector<Value>> Yielded;
  SmallVector<Type> Types;
  llvm::SmallDenseMap<Type, SmallVector<unsigned>> Shared;
  /// The operands that will be a result, and the variables.
  SmallVector<std::pair<OpOperand *, unsigned>> Readers;
  SmallVector<std::pair<Value, unsigned>> Written;
};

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
    for (mlir::BlockOperand &Successor : Branch.getBlockOperands())
      Successor.drop();
    llvm::SmallPtrSet<Block *, 4> Seen;
    for (const Jump &Edge : Edges)
      if (Seen.insert(Edge.Target).second)
        Arms.push_back(armFor(Target, Edge, &Merge));

    if (!Index.Tested)
      createIf();
    else if (Arms.size() > Fan && isMostlyPadding())
      createSwitchTree(numberOfCase(Builder, Index, Glue));
    else
      createSwitch(Builder, Index, Arms, Merge);
  }

private:
  static constexpr unsigned FanBits = 3;
  static constexpr size_t Fan = size_t(1) << FanBits;
  static constexpr size_t FewOperands = 1024;

  void createIf() {
    Value Condition = Branch.getOperand(0);
    Results Own(Arms, Glue, Variables);
    Own.collect(Builder, Merge, Condition);
    SmallVector<Block *> Needed = Arms;
    auto IsIdle = [&](Block *Arm) {
      return Own.types().empty() && onlyYields(Arm);
    };
    if (llvm::all_of(Arms, IsIdle))
      return;
    bool ReadsBetterNegated =
        IsIdle(Arms[0]) ||
        (Glue.added<arith::XOrIOp>(Condition) && !IsIdle(Arms[1]));
    // An attribute may speak of the first arm.
    if (ReadsBetterNegated && Branch.getDiscardableAttrs().empty()) {
      Condition = Glue.negate(Builder, Condition);
      std::swap(Needed[0], Needed[1]);
    }
    if (IsIdle(Needed[1]))
      Needed.pop_back();
    auto Made = scf::IfOp::create(Builder, Branch.getLoc(), Own.types(),
                                  Condition, /*addThenBlock=*/false,
                                  /*addElseBlock=*/false);
    copyAttributes(&Branch, Made);
    Own.handOver(Made, Needed);
  }

  /// Among has the default first.
  void createSwitch(OpBuilder &At, const SwitchIndex &Index,
                    ArrayRef<Block *> Among, Block &Merged) {
    Results Own(Among, Glue, Variables);
    Own.collect(At, Merged, {});
    auto Made = scf::IndexSwitchOp::create(At, Branch.getLoc(), Own.types(),
                                           Index.Tested, Index.Cases,
                                           Index.Cases.size());
    copyAttributes(&Branch, Made);
    Own.handOver(Made, Among);
  }

  /// Each arm of a switch yields something for the values and variables that
  /// any of them defines. Whether that would far outgrow the definitions.
  bool isMostlyPadding() const {
    size_t Yielded = 0, Defined = 0;
    llvm::SmallDenseMap<Type, size_t> MostInOneArm;
    for (Block *Arm : Arms) {
      llvm::SmallDenseMap<Type, size_t> InThisArm;
      forEachValue(*Arm, [&](Value V) {
        if (Variables.previous(V)) {
          ++Defined;
          ++Yielded;
        } else if (!usesOutside(V, *Arm).empty()) {
          ++Defined;
          if (size_t &Most = MostInOneArm[V.getType()];
              ++InThisArm[V.getType()] > Most) {
            ++Most;
            ++Yielded;
          }
        }
      });
    }
    return Yielded > Fan &&
           Arms.size() * Yielded > std::max(FewOperands, Fan * Defined);
  }

  /// In a tree of small switches, each result takes a few operands a level.
  void createSwitchTree(Value Number) {
    std::rotate(Arms.begin(), Arms.begin() + 1, Arms.end());
    while (Arms.size() > Fan) {
      SmallVector<Block *> Groups;
      for (size_t First = 0; First < Arms.size(); First += Fan)
        Groups.push_back(createGroup(Number, First));
      Arms = std::move(Groups);
      Number =
          arith::ShRUIOp::create(Builder, Glue.At, Number,
                                 Glue.constant(Builder.getIndexAttr(FanBits)));
    }
    createBranchOfTree(Builder, Number, 0, Merge);
  }

  /// An arm that holds the switch among the arms from First on.
  Block *createGroup(Value Number, size_t First) {
    if (First + 1 == Arms.size())
      return Arms[First];
    OpBuilder Inside(Builder.getContext());
    Block *Group = Inside.createBlock(&Merge);
    Block Merged;
    for (BlockArgument Argument : Merge.getArguments())
      Merged.addArgument(Argument.getType(), Glue.At);
    Target.createJump(Inside, Glue.At,
                      {&Merge, ValueRange(Merged.getArguments())});
    Inside.setInsertionPointToStart(Group);
    createBranchOfTree(Inside, Number, First, Merged);
    return Group;
  }

  void createBranchOfTree(OpBuilder &At, Value Number, size_t First,
                          Block &Merged) {
    size_t Last = std::min(First + Fan, Arms.size()) - 1;
    SwitchIndex Index{Number, {}};
    SmallVector<Block *> Among{Arms[Last]};
    for (size_t Case : llvm::seq(First, Last)) {
      Index.Cases.push_back(Case);
      Among.push_back(Arms[Case]);
    }
    createSwitch(At, Index, Among, Merged);
  }

  ScfTarget &Target;
  GlueOps &Glue;
  LoopVariables &Variables;
  OpBuilder Builder;
  Block &Merge;
  Operation &Branch;
  /// One for each distinct target.
  SmallVector<Block *> Arms;
};

} // namespace

void closeSelection(scf::ExecuteRegionOp Construct, ScfTarget &Target,
                    LoopVariables &Variables) {
  SelectionCloser(Construct, Target, Variables).run();
}

} // namespace structurize

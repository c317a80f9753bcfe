// A plan numbers its flags, but most are only asked one question. The answer
// can then be worked out where the flag is set, and travel in its place:
//
//     A: jump J(2)                      A: jump J(true)
//     B: jump J(5)               =>     B: jump J(false)
//     J(f): branch f == 2, X, Y         J(f): branch f, X, Y
//
// A "web" is a set of block arguments and selects that pass values to each
// other. It is right to narrow one if its values are used only inside it and in
// comparisons with one constant: each member then holds the result of that
// comparison where it held the number. It pays if every value that enters the
// web folds, for then no comparison is left.

#include "lift/NarrowFlags.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SetVector.h"

namespace structurize {

using FlagWeb = llvm::SmallSetVector<Value, 4>;

bool isSelectOfConstants(Value V, GlueInterface &Glue) {
  Operation *Select = V.getDefiningOp();
  return Select && Glue.isAddedSelect(Select) &&
         Glue.foldableConstant(Select->getOperand(1)) &&
         Glue.foldableConstant(Select->getOperand(2));
}

Value compareFlag(OpBuilder Builder, Value Flag, Value Comparand,
                  GlueInterface &Glue) {
  auto Fold = [&](Value Constant) {
    return Glue.boolean(Glue.foldableConstant(Constant) ==
                        Glue.foldableConstant(Comparand));
  };
  if (Glue.isUnused(Flag))
    return Glue.unused(Builder.getI1Type());
  if (Glue.foldableConstant(Flag))
    return Fold(Flag);
  if (!isSelectOfConstants(Flag, Glue))
    return Glue.isEqual(Builder, Flag, Comparand);
  Operation *Select = Flag.getDefiningOp();
  Value IfTrue = Fold(Select->getOperand(1));
  Value IfFalse = Fold(Select->getOperand(2));
  return Glue.select(Builder, Select->getOperand(0), IfTrue, IfFalse);
}

static void narrowWeb(const FlagWeb &Web, Value Comparand,
                      const ArgumentFlow &Flow, GlueInterface &Glue) {
  for (Value Member : Web) {
    Flow.forEachIncomingOperand(Member, [&](OpOperand &Operand) {
      if (!Web.contains(Operand.get()))
        Operand.set(compareFlag(OpBuilder(Operand.getOwner()), Operand.get(),
                                Comparand, Glue));
    });
    Member.setType(mlir::IntegerType::get(Member.getContext(), 1));
    for (Operation *User : llvm::to_vector(Member.getUsers()))
      if (Glue.isAddedEquality(User)) {
        User->getResult(0).replaceAllUsesWith(Member);
        Glue.discardEquality(User);
      }
  }
}

/// The constant that every use of Flag compares it with, or null.
static Value soleComparand(Value Flag, GlueInterface &Glue) {
  Value Comparand;
  for (Operation *User : Flag.getUsers()) {
    if (!Glue.isAddedEquality(User) ||
        (Comparand && Comparand != User->getOperand(1)))
      return {};
    Comparand = User->getOperand(1);
  }
  return Comparand && Glue.foldableConstant(Comparand) ? Comparand : Value();
}

void narrowFlagChains(const ArgumentFlow &Flow, GlueInterface &Glue) {
  for (Node N : Flow.nodes().backwards())
    for (BlockArgument Flag : Flow.arguments(N)) {
      Value Comparand = Glue.isFlag(Flag) ? soleComparand(Flag, Glue) : Value();
      // An earlier flag that is passed only to this one will do as well: it
      // gets the comparison, and is visited later.
      auto WillFold = [&](const ArgumentFlow::Edge &E) {
        Value Passed = E.operand(Flag).get();
        auto Earlier = dyn_cast<BlockArgument>(Passed);
        return Glue.foldableConstant(Passed) || Glue.isUnused(Passed) ||
               isSelectOfConstants(Passed, Glue) ||
               (Earlier && Glue.isFlag(Earlier) && Earlier.hasOneUse() &&
                E.From < N);
      };
      if (!Comparand || !llvm::all_of(Flow.incoming(N), WillFold))
        continue;
      FlagWeb SingleFlag;
      SingleFlag.insert(Flag);
      narrowWeb(SingleFlag, Comparand, Flow, Glue);
    }
}

namespace {

/// Grows webs in both directions, from the flags that are compared.
class WebFinder {
public:
  WebFinder(const ArgumentFlow &Flow, GlueInterface &Glue,
            ArrayRef<Operation *> Selects)
      : Flow(Flow), Glue(Glue) {
    for (Node N : Flow.nodes())
      for (BlockArgument Argument : Flow.arguments(N))
        if (Glue.isFlag(Argument))
          addCandidate(Argument);
    for (Operation *Select : Selects)
      addCandidate(Select->getResult(0));
  }

  /// Returns the web of Flag if it can be narrowed. Each web is examined once.
  std::optional<FlagWeb> find(Value Flag, Value Comparand) {
    if (!Candidates.contains(Flag) || Examined.contains(Flag))
      return std::nullopt;
    FlagWeb Web;
    Web.insert(Flag);
    bool CanNarrow = true;
    for (size_t Next = 0; Next < Web.size(); ++Next)
      CanNarrow &= grow(Web, Web[Next], Comparand);
    Examined.insert_range(Web);
    return CanNarrow ? std::optional(std::move(Web)) : std::nullopt;
  }

private:
  void addCandidate(Value Chosen) {
    Candidates.insert(Chosen);
    Flow.forEachIncomingOperand(
        Chosen, [&](OpOperand &Operand) { ReceiverOf[&Operand] = Chosen; });
  }

  /// Adds the neighbours of Member. Returns whether all its other operands
  /// fold, and all its other uses are comparisons with Comparand.
  bool grow(FlagWeb &Web, Value Member, Value Comparand) {
    bool CanNarrow = true;
    Flow.forEachIncomingOperand(Member, [&](OpOperand &Operand) {
      if (Value Passed = Operand.get(); Candidates.contains(Passed))
        Web.insert(Passed);
      else
        CanNarrow &= Glue.isUnused(Passed) || Glue.foldableConstant(Passed);
    });
    for (OpOperand &Use : Member.getUses())
      if (Value Receiver = ReceiverOf.lookup(&Use))
        Web.insert(Receiver);
      else
        CanNarrow &= Glue.isAddedEquality(Use.getOwner()) &&
                     Use.getOwner()->getOperand(1) == Comparand;
    return CanNarrow;
  }

  const ArgumentFlow &Flow;
  GlueInterface &Glue;
  DenseSet<Value> Candidates;
  DenseSet<Value> Examined;
  /// The argument or select that an operand is passed to.
  DenseMap<OpOperand *, Value> ReceiverOf;
};

} // namespace

void narrowFlagWebs(const ArgumentFlow &Flow, GlueInterface &Glue,
                    ArrayRef<Operation *> Selects,
                    ArrayRef<Operation *> Equalities) {
  if (Equalities.empty())
    return;
  WebFinder Webs(Flow, Glue, Selects);
  // Narrowing a web discards its equalities, so they are all read first.
  SmallVector<std::pair<Value, Value>> Comparisons;
  for (Operation *Equality : Equalities)
    Comparisons.emplace_back(Equality->getOperand(0), Equality->getOperand(1));
  for (auto [Flag, Comparand] : Comparisons)
    if (Glue.foldableConstant(Comparand))
      if (std::optional<FlagWeb> Web = Webs.find(Flag, Comparand))
        narrowWeb(*Web, Comparand, Flow, Glue);
}

} // namespace structurize

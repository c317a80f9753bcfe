// Simplifies the arguments that a plan's flags and slots have become, while the
// region is still flat.

#include "scf/Steps.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {
namespace {

class ArgumentTidier {
public:
  explicit ArgumentTidier(ScfTarget &Target)
      : Glue(Target.Glue), Builder(Glue.At.getContext()) {
    for (Block &From : Glue.Body) {
      Operation &Branch = From.back();
      unsigned Next = isa<cf::BranchOp>(Branch) ? 0 : 1;
      for (Block *To : Branch.getSuccessors())
        for (Value Argument : To->getArguments())
          connect(Branch.getOpOperand(Next++), Argument);
      for (Operation &Inst : From)
        if (auto Select = dyn_cast<arith::SelectOp>(Inst);
            Select && Glue.added<arith::SelectOp>(Select)) {
          connect(Select.getTrueValueMutable(), Select);
          connect(Select.getFalseValueMutable(), Select);
          Selects.push_back(Select);
        } else if (auto Test = dyn_cast<arith::CmpIOp>(Inst);
                   Test && isFlagTest(Test)) {
          Tests.push_back(Test);
        }
    }
  }

  void run() {
    starveDeadValues();
    for (arith::CmpIOp Test : Tests)
      narrow(Test.getLhs(), Test.getRhs());
    for (arith::SelectOp Select : Selects) {
      Builder.setInsertionPoint(Select);
      if (Value Simpler =
              Glue.foldSelect(Builder, Select.getCondition(),
                              Select.getTrueValue(), Select.getFalseValue()))
        Select.replaceAllUsesWith(Simpler);
    }
  }

private:
  void connect(OpOperand &Source, Value Choice) {
    Sources[Choice].push_back(&Source);
    SmallVector<Value, 4> &Fed = Feeds[Source.getOwner()];
    Fed.resize(Source.getOwner()->getNumOperands());
    Fed[Source.getOperandNumber()] = Choice;
  }

  /// The choice that has Use among its sources, or null.
  Value fedBy(OpOperand &Use) const {
    auto Found = Feeds.find(Use.getOwner());
    return Found == Feeds.end() ? Value()
                                : Found->second[Use.getOperandNumber()];
  }

  bool isFlagTest(arith::CmpIOp Test) const {
    return Glue.added<arith::CmpIOp>(Test) &&
           Test.getPredicate() == arith::CmpIPredicate::eq;
  }

  /// Passes poison for each choice that only feeds others like it.
  void starveDeadValues() {
    llvm::SetVector<Value> Live;
    for (auto &[Choice, Operands] : Sources)
      if (llvm::any_of(Choice.getUses(),
                       [&](OpOperand &Use) { return !fedBy(Use); }))
        Live.insert(Choice);
    for (size_t At = 0; At < Live.size(); ++At)
      for (OpOperand *Source : Sources[Live[At]])
        if (Sources.contains(Source->get()))
          Live.insert(Source->get());
    for (auto &[Choice, Operands] : Sources)
      if (!Live.contains(Choice))
        for (OpOperand *Source : Operands)
          Source->set(Glue.poison(Choice.getType()));
  }

  /// Adds to Web all the choices that it is passed to or from. Whether only
  /// constants enter them, and they are only compared with Wanted.
  bool findWeb(llvm::SetVector<Value> &Web, Value Wanted) {
    bool IsClosed = true;
    for (size_t At = 0; At < Web.size(); ++At) {
      Value Choice = Web[At];
      for (OpOperand *Source : Sources[Choice])
        if (Value Passed = Source->get(); Sources.contains(Passed))
          Web.insert(Passed);
        else
          IsClosed &=
              Glue.isPoison(Passed) || Glue.added<arith::ConstantOp>(Passed);
      for (OpOperand &Use : Choice.getUses())
        if (Value Fed = fedBy(Use))
          Web.insert(Fed);
        else if (auto Test = dyn_cast<arith::CmpIOp>(Use.getOwner()))
          IsClosed &= isFlagTest(Test) && Test.getRhs() == Wanted;
        else
          IsClosed = false;
    }
    return IsClosed;
  }

  void narrow(Value Flag, Value Wanted) {
    if (!Sources.contains(Flag) || Examined.contains(Flag) ||
        !Glue.added<arith::ConstantOp>(Wanted))
      return;
    llvm::SetVector<Value> Web;
    Web.insert(Flag);
    bool IsClosed = findWeb(Web, Wanted);
    Examined.insert_range(Web);
    if (!IsClosed)
      return;
    Type Boolean = Builder.getI1Type();
    for (Value Choice : Web) {
      Choice.setType(Boolean);
      for (OpOperand *Source : Sources[Choice])
        if (Value Passed = Source->get(); !Web.contains(Passed))
          Source->set(Glue.isPoison(Passed) ? Glue.poison(Boolean)
                                            : Glue.boolean(Passed == Wanted));
      SmallVector<OpOperand *> Uses(llvm::make_pointer_range(Choice.getUses()));
      for (OpOperand *Use : Uses)
        if (!fedBy(*Use)) {
          Use->set(Wanted);
          Use->getOwner()->replaceAllUsesWith(ValueRange(Choice));
        }
    }
  }

  GlueOps &Glue;
  OpBuilder Builder;
  /// A choice is a block argument or an added select. These have the operands
  /// that it chooses among, and the reverse.
  llvm::MapVector<Value, SmallVector<OpOperand *, 2>> Sources;
  DenseMap<Operation *, SmallVector<Value, 4>> Feeds;
  std::vector<arith::SelectOp> Selects;
  std::vector<arith::CmpIOp> Tests;
  DenseSet<Value> Examined;
};

} // namespace

void tidyArguments(ScfTarget &Target) { ArgumentTidier(Target).run(); }

} // namespace structurize

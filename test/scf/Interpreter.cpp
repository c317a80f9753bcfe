// A plain interpreter, which recurses into regions.

#include "scf/Interpreter.h"

#include "scf/Dialects.h"
#include "spirv-structurize/mlir/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace structurize::test {
namespace {

/// Nothing is poison.
using Number = std::optional<APInt>;
using Numbers = SmallVector<Number>;

class Run {
public:
  Run(mlir::ModuleOp Module, ArrayRef<int64_t> Arguments, size_t Limit)
      : Limit(Limit) {
    Region &Body = Module.getBody()->front().getRegion(0);
    Numbers Given;
    for (auto [T, Argument] : llvm::zip(Body.getArgumentTypes(), Arguments))
      Given.emplace_back(APInt(64, Argument).sextOrTrunc(widthOf(T)));
    enter(Body, Given);
  }

  std::vector<std::string> Notes;

private:
  static unsigned widthOf(Type T) {
    return T.isIndex() ? 32 : T.getIntOrFloatBitWidth();
  }

  bool hasStopped() const { return Notes.size() >= Limit; }
  void stop(const char *Why) {
    Notes.emplace_back(Why);
    Limit = 0;
  }

  Numbers read(ValueRange Values) {
    return llvm::map_to_vector(Values, [&](Value V) { return Held[V]; });
  }
  void write(ValueRange Values, ArrayRef<Number> Given) {
    for (auto [V, Own] : llvm::zip(Values, Given))
      Held[V] = Own;
  }
  APInt decide(Value V) {
    if (!Held[V] && !hasStopped())
      stop("branches on poison");
    return Held[V].value_or(APInt(widthOf(V.getType()), 0));
  }

  /// Returns the operands of the terminator that leaves the region.
  Numbers enter(Region &Body, Numbers Passed) {
    for (Block *At = Body.empty() ? nullptr : &Body.front(); At;) {
      write(At->getArguments(), Passed);
      for (Operation &Inst : At->without_terminator())
        if (!hasStopped())
          write(Inst.getResults(), perform(Inst));
      Operation &Last = At->back();
      if (++Steps > 1000000)
        stop("makes no note");
      if (hasStopped())
        break;
      if (Last.getNumSuccessors() == 0) {
        if (!isa<scf::YieldOp, scf::ConditionOp>(Last))
          note(Last);
        return read(Last.getOperands());
      }
      unsigned Taken = successorOf(Last);
      At = Last.getSuccessor(Taken);
      Passed = read(cast<mlir::BranchOpInterface>(Last)
                        .getSuccessorOperands(Taken)
                        .getForwardedOperands());
    }
    return {};
  }

  unsigned successorOf(Operation &Branch) {
    if (isa<cf::CondBranchOp>(Branch))
      return decide(Branch.getOperand(0)).isZero() ? 1 : 0;
    if (auto Switch = dyn_cast<cf::SwitchOp>(Branch);
        Switch && Switch.getCaseValues())
      for (auto [Place, Case] : llvm::enumerate(*Switch.getCaseValues()))
        if (Case == decide(Switch.getFlag()))
          return Place + 1;
    return 0;
  }

  void note(Operation &Inst) {
    std::string Text = Inst.getName().getStringRef().str();
    for (const Number &Own : read(Inst.getOperands()))
      Text += " " + (Own ? llvm::toString(*Own, 10, true) : "poison");
    Notes.push_back(Text);
  }

  Numbers perform(Operation &Inst) {
    if (auto If = dyn_cast<scf::IfOp>(Inst))
      return enter(If->getRegion(decide(If.getCondition()).isZero()), {});
    if (auto Switch = dyn_cast<scf::IndexSwitchOp>(Inst)) {
      const int64_t *Case =
          llvm::find(Switch.getCases(), decide(Switch.getArg()).getZExtValue());
      return enter(
          Case == Switch.getCases().end()
              ? Switch.getDefaultRegion()
              : Switch.getCaseRegions()[Case - Switch.getCases().begin()],
          {});
    }
    if (auto While = dyn_cast<scf::WhileOp>(Inst))
      return repeat(While);
    if (auto For = dyn_cast<scf::ForOp>(Inst))
      return repeat(For);
    if (!Inst.isRegistered()) {
      note(Inst);
      return {};
    }
    return {compute(Inst)};
  }

  Numbers repeat(scf::WhileOp Loop) {
    for (Numbers Passed = read(Loop.getInits());;) {
      Passed = enter(Loop.getBefore(), Passed);
      if (hasStopped())
        return {};
      Passed.erase(Passed.begin());
      if (decide(Loop.getConditionOp().getCondition()).isZero())
        return Passed;
      Passed = enter(Loop.getAfter(), Passed);
    }
  }

  Numbers repeat(scf::ForOp Loop) {
    Numbers Passed = read(Loop.getInitArgs());
    APInt End = decide(Loop.getUpperBound()), Step = decide(Loop.getStep());
    bool IsUnsigned = Loop.getUnsignedCmp(), Wraps = false;
    for (APInt At = decide(Loop.getLowerBound());
         !hasStopped() && (IsUnsigned ? At.ult(End) : At.slt(End));) {
      Passed.insert(Passed.begin(), At);
      Passed = enter(Loop.getRegion(), Passed);
      At = IsUnsigned ? At.uadd_ov(Step, Wraps) : At.sadd_ov(Step, Wraps);
      if ((Wraps || !Step.isStrictlyPositive()) && !hasStopped())
        stop("its counter wraps");
    }
    return Passed;
  }

  Number compute(Operation &Inst) {
    unsigned Width = widthOf(Inst.getResult(0).getType());
    Numbers In = read(Inst.getOperands());
    if (auto Constant = dyn_cast<arith::ConstantOp>(Inst))
      return cast<mlir::IntegerAttr>(Constant.getValue())
          .getValue()
          .trunc(Width);
    if (isa<arith::SelectOp>(Inst) && In[0])
      return In[In[0]->isZero() ? 2 : 1];
    if (In.empty() || !In.front() || !In.back())
      return std::nullopt;
    APInt A = *In.front(), B = *In.back();
    return llvm::TypeSwitch<Operation *, Number>(&Inst)
        .Case([&](arith::AddIOp Add) {
          bool Signed = false, Unsigned = false;
          APInt Sum = A.sadd_ov(B, Signed);
          Sum = A.uadd_ov(B, Unsigned);
          return (Signed && Add.hasNoSignedWrap()) ||
                         (Unsigned && Add.hasNoUnsignedWrap())
                     ? Number()
                     : Sum;
        })
        .Case([&](arith::SubIOp) { return A - B; })
        .Case([&](arith::MulIOp) { return A * B; })
        .Case([&](arith::XOrIOp) { return A ^ B; })
        .Case([&](arith::ShRUIOp) { return A.lshr(B); })
        .Case([&](arith::RemUIOp) { return A.urem(B); })
        .Case([&](arith::MinUIOp) { return llvm::APIntOps::umin(A, B); })
        .Case([&](arith::MaxUIOp) { return llvm::APIntOps::umax(A, B); })
        .Case([&](arith::MaxSIOp) { return llvm::APIntOps::smax(A, B); })
        .Case([&](arith::CmpIOp Test) {
          return APInt(1, arith::applyCmpPredicate(Test.getPredicate(), A, B));
        })
        .Case<arith::IndexCastUIOp, arith::ExtUIOp, arith::TruncIOp>(
            [&](Operation *) { return A.zextOrTrunc(Width); })
        .Default([](Operation *) -> Number {
          throw std::runtime_error("the interpreter does not know an op");
        });
  }

  size_t Limit;
  size_t Steps = 0;
  DenseMap<Value, Number> Held;
};

} // namespace

Lifted::Lifted(StringRef Text, unsigned MaxDepth, StringRef LoopExits) {
  static MLIRContext Context(MLIRContext::Threading::DISABLED);
  Context.allowUnregisteredDialects();
  Context.loadDialect<mlir::func::FuncDialect, cf::ControlFlowDialect,
                      arith::ArithDialect>();
  Before = mlir::parseSourceString<mlir::ModuleOp>(Text, &Context);
  if (!Before)
    throw std::runtime_error("cannot parse " + Text.str());
  After = Before->clone();
  mlir::PassManager Passes(&Context);
  Passes.addPass(createStructurizeCfPass(
      {MaxDepth, LoopExits.str(), /*guessLanes=*/true}));
  if (failed(Passes.run(*After)))
    throw std::runtime_error("cannot lift " + Text.str());
}

std::string Lifted::compare(ArrayRef<int64_t> Arguments, size_t Limit) const {
  std::vector<std::string> Wanted = Run(*Before, Arguments, Limit).Notes;
  std::vector<std::string> Got = Run(*After, Arguments, Limit).Notes;
  // From there on, the input may do anything.
  if (Wanted.back() == "branches on poison") {
    Wanted.pop_back();
    Got.resize(Wanted.size());
  }
  if (Wanted == Got)
    return "";
  return llvm::join(Wanted, ", ") + "\nbecame\n" + llvm::join(Got, ", ");
}

size_t Lifted::count(StringRef Name) const {
  size_t Count = 0;
  After.get().walk([&](Operation *Inst) {
    Count += Inst->getName().getStringRef().starts_with(Name) ? 1 : 0;
  });
  return Count;
}

size_t Lifted::operands() const {
  size_t Count = 0;
  After.get().walk([&](Operation *Inst) { Count += Inst->getNumOperands(); });
  return Count;
}

unsigned Lifted::depth() const {
  unsigned Deepest = 0;
  After.get().walk([&](Operation *Inst) {
    unsigned Depth = 0;
    for (; Inst->getParentOp(); Inst = Inst->getParentOp())
      Depth +=
          isa<mlir::func::FuncOp, mlir::ModuleOp>(Inst->getParentOp()) ? 0 : 1;
    Deepest = std::max(Deepest, Depth);
  });
  return Deepest;
}

} // namespace structurize::test

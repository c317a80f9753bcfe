// A plain interpreter, which recurses into regions.

#include "target/scf/Interpreter.h"

#include "engine/Budget.h"
#include "target/scf/CountFlags.h"
#include "target/scf/Dialects.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace structurize::test {
namespace {

/// An empty optional stands for poison.
using Number = std::optional<APInt>;
using Numbers = SmallVector<Number>;

class CfInterpreter {
public:
  CfInterpreter(mlir::ModuleOp Module, ArrayRef<int64_t> Arguments,
                size_t Limit)
      : Limit(Limit) {
    Region &Body = Module.getBody()->front().getRegion(0);
    Numbers Parameters;
    for (auto [T, Argument] : llvm::zip(Body.getArgumentTypes(), Arguments))
      Parameters.emplace_back(APInt(64, Argument).sextOrTrunc(widthOf(T)));
    runRegion(Body, Parameters);
  }

  std::vector<std::string> Trace;
  /// Whether the last event says that a branch depended on poison.
  bool HasBranchedOnPoison = false;
  /// The number of events up to the last one that might not have returned.
  size_t NumSureEvents = 0;

private:
  static unsigned widthOf(Type T) {
    // A tensor, or its buffer, has room for four words.
    if (isa<mlir::ShapedType>(T))
      return 128;
    return T.isIndex() ? 32 : T.getIntOrFloatBitWidth();
  }

  bool hasStopped() const { return Trace.size() >= Limit; }
  void stop(const char *Reason) {
    Trace.emplace_back(Reason);
    Limit = 0;
  }

  Numbers read(ValueRange Values) {
    return llvm::map_to_vector(Values, [&](Value V) { return Registers[V]; });
  }
  void write(ValueRange Values, ArrayRef<Number> Contents) {
    for (auto [V, Content] : llvm::zip(Values, Contents))
      Registers[V] = Content;
  }
  /// Reads a value that decides control flow. Poison ends the run there.
  APInt readCondition(Value V) {
    if (!Registers[V] && !hasStopped()) {
      HasBranchedOnPoison = true;
      stop("branches on poison");
    }
    return Registers[V].value_or(APInt(widthOf(V.getType()), 0));
  }

  /// Returns the operands of the terminator that leaves the region.
  Numbers runRegion(Region &Body, Numbers Passed) {
    for (Block *At = Body.empty() ? nullptr : &Body.front(); At;) {
      write(At->getArguments(), Passed);
      for (Operation &Inst : At->without_terminator())
        if (!hasStopped())
          write(Inst.getResults(), runOp(Inst));
      Operation &Last = At->back();
      if (!Steps.spend())
        stop("loops without an event");
      if (hasStopped())
        break;
      if (Last.getNumSuccessors() == 0) {
        if (!isa<scf::YieldOp, scf::ConditionOp>(Last))
          recordEvent(Last);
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
      return readCondition(Branch.getOperand(0)).isZero() ? 1 : 0;
    if (auto Switch = dyn_cast<cf::SwitchOp>(Branch);
        Switch && Switch.getCaseValues())
      for (auto [Place, Case] : llvm::enumerate(*Switch.getCaseValues()))
        if (Case == readCondition(Switch.getFlag()))
          return Place + 1;
    return 0;
  }

  void recordEvent(Operation &Inst) {
    std::string Text = Inst.getName().getStringRef().str();
    for (const Number &Operand : read(Inst.getOperands()))
      Text += " " + (Operand ? llvm::toString(*Operand, 10, /*Signed=*/true)
                             : "poison");
    Trace.push_back(Text);
    if (!Inst.hasAttr("will_return"))
      NumSureEvents = Trace.size();
  }

  Numbers runOp(Operation &Inst) {
    if (auto If = dyn_cast<scf::IfOp>(Inst))
      return runRegion(If->getRegion(readCondition(If.getCondition()).isZero()),
                       {});
    if (auto Switch = dyn_cast<scf::IndexSwitchOp>(Inst)) {
      const int64_t *Case = llvm::find(
          Switch.getCases(), readCondition(Switch.getArg()).getZExtValue());
      return runRegion(
          Case == Switch.getCases().end()
              ? Switch.getDefaultRegion()
              : Switch.getCaseRegions()[Case - Switch.getCases().begin()],
          {});
    }
    if (auto While = dyn_cast<scf::WhileOp>(Inst))
      return runLoop(While);
    if (auto For = dyn_cast<scf::ForOp>(Inst))
      return runLoop(For);
    if (!Inst.isRegistered()) {
      recordEvent(Inst);
      return {};
    }
    return {compute(Inst)};
  }

  Numbers runLoop(scf::WhileOp Loop) {
    for (Numbers Passed = read(Loop.getInits());;) {
      Passed = runRegion(Loop.getBefore(), Passed);
      if (hasStopped())
        return {};
      Passed.erase(Passed.begin());
      if (readCondition(Loop.getConditionOp().getCondition()).isZero())
        return Passed;
      Passed = runRegion(Loop.getAfter(), Passed);
    }
  }

  Numbers runLoop(scf::ForOp Loop) {
    Numbers Passed = read(Loop.getInitArgs());
    APInt End = readCondition(Loop.getUpperBound()),
          Step = readCondition(Loop.getStep());
    bool IsUnsigned = Loop.getUnsignedCmp(), Wraps = false;
    for (APInt At = readCondition(Loop.getLowerBound());
         !hasStopped() && (IsUnsigned ? At.ult(End) : At.slt(End));) {
      Passed.insert(Passed.begin(), At);
      Passed = runRegion(Loop.getRegion(), Passed);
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
    if (In.empty() || !llvm::all_of(In, std::mem_fn(&Number::has_value)) ||
        isa<tensor::EmptyOp>(Inst))
      return std::nullopt;
    APInt A = *In.front(), B = *In.back();
    // A wrap that the op's flags rule out gives poison.
    auto UnlessItWraps = [&](auto Flags, auto AsSigned, auto AsUnsigned) {
      bool Signed = false, Unsigned = false;
      APInt Wrapped = (A.*AsSigned)(B, Signed);
      Wrapped = (A.*AsUnsigned)(B, Unsigned);
      return (Signed && Flags.hasNoSignedWrap()) ||
                     (Unsigned && Flags.hasNoUnsignedWrap())
                 ? Number()
                 : Wrapped;
    };
    return llvm::TypeSwitch<Operation *, Number>(&Inst)
        .Case<arith::AddIOp, LLVM::AddOp>([&](auto Add) {
          return UnlessItWraps(Add, &APInt::sadd_ov, &APInt::uadd_ov);
        })
        .Case([&](arith::SubIOp Sub) {
          return UnlessItWraps(Sub, &APInt::ssub_ov, &APInt::usub_ov);
        })
        .Case([&](arith::ExtSIOp) { return A.sext(Width); })
        .Case([&](arith::MulIOp) { return A * B; })
        .Case([&](arith::XOrIOp) { return A ^ B; })
        .Case([&](arith::OrIOp) { return A | B; })
        .Case([&](arith::AndIOp) { return A & B; })
        .Case([&](arith::DivUIOp) { return A.udiv(B); })
        .Case([&](arith::ShRUIOp) { return A.lshr(B); })
        .Case([&](arith::RemUIOp) { return A.urem(B); })
        .Case([&](arith::MinUIOp) { return llvm::APIntOps::umin(A, B); })
        .Case([&](arith::MaxUIOp) { return llvm::APIntOps::umax(A, B); })
        .Case([&](arith::MaxSIOp) { return llvm::APIntOps::smax(A, B); })
        .Case([&](arith::CmpIOp Test) {
          return APInt(1, arith::applyCmpPredicate(Test.getPredicate(), A, B));
        })
        .Case([&](tensor::SplatOp) { return APInt::getSplat(Width, A); })
        .Case([&](tensor::ExtractOp) {
          return A.extractBits(Width, Width * B.getZExtValue());
        })
        .Case([&](tensor::InsertOp) {
          In[1]->insertBits(A, A.getBitWidth() * B.getZExtValue());
          return In[1];
        })
        .Case<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtUIOp,
              arith::TruncIOp, bufferization::AllocTensorOp,
              bufferization::ToBufferOp, bufferization::ToTensorOp>(
            [&](Operation *) { return A.zextOrTrunc(Width); })
        .Default([](Operation *) -> Number {
          throw std::runtime_error("the interpreter does not know an op");
        });
  }

  size_t Limit;
  /// A run is stopped after this many blocks, since a loop that adds no event
  /// would never get to Limit.
  Budget Steps{1000000};
  DenseMap<Value, Number> Registers;
};

} // namespace

/// Whether two events are the same, but for values in place of poison.
static bool isRefinedBy(StringRef Reference, StringRef Actual) {
  return std::ranges::equal(llvm::to_vector(llvm::split(Reference, ' ')),
                            llvm::to_vector(llvm::split(Actual, ' ')),
                            [](StringRef Old, StringRef New) {
                              return Old == "poison" || Old == New;
                            });
}

void LiftedCfFunction::parse(StringRef Text) {
  static MLIRContext Context(MLIRContext::Threading::DISABLED);
  Context.allowUnregisteredDialects();
  Context.loadDialect<mlir::func::FuncDialect, cf::ControlFlowDialect,
                      arith::ArithDialect, LLVM::LLVMDialect, scf::SCFDialect,
                      tensor::TensorDialect, ub::UBDialect>();
  Before = mlir::parseSourceString<mlir::ModuleOp>(Text, &Context);
  if (!Before)
    throw std::runtime_error("cannot parse " + Text.str());
  After = Before->clone();
}

LiftedCfFunction::LiftedCfFunction(StringRef Text,
                                   function_ref<LogicalResult(Region &)> Lift) {
  parse(Text);
  if (failed(Lift(After->getBody()->front().getRegion(0))) ||
      failed(mlir::verify(*After)))
    throw std::runtime_error("cannot lift " + Text.str());
}

LiftedCfFunction::LiftedCfFunction(StringRef Text,
                                   const StructurizeCfPassOptions &Options) {
  parse(Text);
  mlir::PassManager Passes(After->getContext());
  Passes.addPass(createStructurizeCfPass(Options));
  if (failed(Passes.run(*After)))
    throw std::runtime_error("cannot lift " + Text.str());
}

std::vector<std::string> LiftedCfFunction::trace(ArrayRef<int64_t> Arguments,
                                                 size_t Limit) const {
  return CfInterpreter(*After, Arguments, Limit).Trace;
}

std::optional<std::string>
LiftedCfFunction::findDifference(ArrayRef<int64_t> Arguments,
                                 size_t Limit) const {
  CfInterpreter Original(*Before, Arguments, Limit);
  std::vector<std::string> Reference = std::move(Original.Trace);
  std::vector<std::string> Actual = trace(Arguments, Limit);
  // A branch on poison is undefined, so any behaviour is right from the point
  // at which it is sure to come.
  if (Original.HasBranchedOnPoison) {
    Reference.resize(Original.NumSureEvents);
    Actual.resize(Reference.size());
  }
  if (std::ranges::equal(Reference, Actual, isRefinedBy))
    return std::nullopt;
  return llvm::join(Reference, ", ") + "\nbecame\n" + llvm::join(Actual, ", ");
}

size_t LiftedCfFunction::count(StringRef Prefix) const {
  size_t Count = 0;
  After.get().walk([&](Operation *Inst) {
    Count += Inst->getName().getStringRef().starts_with(Prefix) ? 1 : 0;
  });
  return Count;
}

size_t LiftedCfFunction::countOperands() const {
  size_t Count = 0;
  After.get().walk([&](Operation *Inst) { Count += Inst->getNumOperands(); });
  return Count;
}

size_t LiftedCfFunction::countFlags() const { return test::countFlags(*After); }

unsigned LiftedCfFunction::depth() const {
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

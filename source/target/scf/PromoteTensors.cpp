// Builds SSA form for the variables, in three steps. First it finds which
// constructs have to pass on each variable. A walk then links each read to the
// definition that reaches it, and makes a definition for each result and
// argument that a construct may need. Last, only those that some read depends
// on are added to the ops.
//
// If all accesses of a variable are inside one construct, it is not live
// outside that or across its back edge, because definitions dominated uses in
// the input. A dispatch loop breaks dominance, so with one the scope is the
// whole region.

#include "target/scf/TensorVariables.h"

#include <deque>

namespace structurize {
namespace {

/// One value that a variable takes.
struct Definition {
  /// The write that gives it, if any.
  Operation *Write = nullptr;
  /// For a result or an argument: what it chooses among, and itself once it has
  /// been added.
  SmallVector<Definition *, 2> Sources;
  Value Added;
  bool IsNeeded = false;
};

/// How one construct passes on one variable.
struct PassedVariable {
  /// Whether the construct has a write that is no update.
  bool IsReplaced = false;
  /// Whether it is a loop that holds all accesses. The variable then only has
  /// to get from its first region to its second.
  bool IsLocal = false;
  /// Its sources are what each region yields, or what a loop's test passes.
  Definition *Result = nullptr;
  /// The arguments of a loop's two regions. The sources of the first are the
  /// initial value and the next.
  Definition *BeforeArgument = nullptr;
  Definition *AfterArgument = nullptr;

  bool isForwarded() const {
    return Result->IsNeeded || AfterArgument->IsNeeded;
  }
  bool isInBothRegions() const {
    return isForwarded() && BeforeArgument->IsNeeded;
  }
};
using PassedVariables = llvm::MapVector<Web, PassedVariable>;

class TensorPromoter {
public:
  TensorPromoter(const TensorVariables &Demoted, GlueOps &Glue)
      : Demoted(Demoted), Glue(Glue), Root(Glue.Body.getParentOp()),
        Current(Demoted.Variables.size(), nullptr) {}

  void run(const engine::Plan &Planned) {
    findPassedVariables(Planned);
    UndoLog Unneeded;
    for (Block &B : Glue.Body)
      linkBlock(B, Unneeded);
    markNeeded();
    std::vector<Operation *> Rebuilt;
    for (auto &[Construct, Passed] : PassedBy)
      Rebuilt.push_back(isa<scf::WhileOp>(Construct)
                            ? addLoopValues(Construct, Passed)
                            : addResults(Construct, Passed));
    for (auto [Construct, Passed] : llvm::zip(Rebuilt, PassedBy.values()))
      if (auto Loop = dyn_cast<scf::WhileOp>(Construct))
        passLoopValues(Loop, Passed);
      else
        yieldResults(Construct, Passed);
    for (auto [Read, Reaching] : Reads)
      Read->getResult(0).replaceAllUsesWith(
          valueOf(Reaching, Demoted.Accesses.lookup(Read).Variable, Read));
    for (Operation *Placeholder : Demoted.Accesses.keys())
      Placeholder->erase();
    copyIntoBuffers();
  }

private:
  using Kind = TensorVariables::AccessKind;
  /// The definitions that variables had before a region changed them.
  using UndoLog = SmallVector<std::pair<Web, Definition *>>;

  void findPassedVariables(const engine::Plan &Planned) {
    // The innermost op around all accesses of each variable.
    Table<Web, Operation *> Scope(Demoted.Variables.size(), nullptr);
    for (auto [Placeholder, Access] : Demoted.Accesses) {
      Operation *&Around = Scope[Access.Variable];
      if (!Around)
        Around = Planned.breaksDominance() ? Root : Placeholder->getParentOp();
      while (!Around->isProperAncestor(Placeholder))
        Around = Around->getParentOp();
    }
    for (auto [Placeholder, Access] : Demoted.Accesses) {
      if (Access.Kind == Kind::Read)
        continue;
      Operation *Around = Scope[Access.Variable];
      for (Operation *Construct = Placeholder->getParentOp();
           Construct != Around; Construct = Construct->getParentOp())
        PassedBy[Construct][Access.Variable].IsReplaced |=
            Access.Kind == Kind::Replace;
      if (Around != Root && isa<scf::WhileOp>(Around))
        PassedBy[Around][Access.Variable] = {.IsReplaced = true,
                                             .IsLocal = true};
    }
  }

  Definition *define(Web Variable, Definition New, UndoLog &Log) {
    Log.emplace_back(Variable, Current[Variable]);
    return Current[Variable] = &Definitions.emplace_back(std::move(New));
  }
  void undo(const UndoLog &Log) {
    for (auto [Variable, Old] : llvm::reverse(Log))
      Current[Variable] = Old;
  }

  /// This recurses only as deep as the constructs nest, which is limited.
  void linkBlock(Block &B, UndoLog &Log) {
    for (Operation &Inst : B) {
      if (const auto *It = Demoted.Accesses.find(&Inst);
          It != Demoted.Accesses.end()) {
        if (It->second.Kind == Kind::Read)
          Reads.emplace_back(&Inst, Current[It->second.Variable]);
        else
          define(It->second.Variable, {.Write = &Inst}, Log);
      } else if (Glue.isConstruct(&Inst)) {
        PassedVariables None;
        auto *Entry = PassedBy.find(&Inst);
        PassedVariables &Passed =
            Entry == PassedBy.end() ? None : Entry->second;
        if (auto Loop = dyn_cast<scf::WhileOp>(Inst))
          linkLoop(Loop, Passed);
        else
          linkSelection(Inst, Passed);
        for (auto &[Variable, Through] : Passed)
          Log.emplace_back(Variable,
                           std::exchange(Current[Variable], Through.Result));
      }
    }
  }

  void linkSelection(Operation &Selection, PassedVariables &Passed) {
    for (PassedVariable &Through : Passed.values())
      Through.Result = &Definitions.emplace_back();
    for (Region &Arm : Selection.getRegions()) {
      UndoLog Log;
      if (!Arm.empty())
        linkBlock(Arm.front(), Log);
      for (auto &[Variable, Through] : Passed)
        Through.Result->Sources.push_back(Current[Variable]);
      undo(Log);
    }
  }

  void linkLoop(scf::WhileOp Loop, PassedVariables &Passed) {
    UndoLog Log;
    for (auto &[Variable, Through] : Passed)
      Through.BeforeArgument =
          Through.IsLocal
              ? &Definitions.emplace_back()
              : define(Variable, {.Sources = {Current[Variable]}}, Log);
    linkBlock(*Loop.getBeforeBody(), Log);
    for (auto &[Variable, Through] : Passed) {
      Through.Result =
          &Definitions.emplace_back(Definition{.Sources = {Current[Variable]}});
      Through.AfterArgument = define(Variable, *Through.Result, Log);
    }
    linkBlock(*Loop.getAfterBody(), Log);
    for (auto &[Variable, Through] : Passed)
      Through.BeforeArgument->Sources.push_back(Current[Variable]);
    undo(Log);
  }

  void markNeeded() {
    auto Worklist = llvm::to_vector(llvm::make_second_range(Reads));
    while (!Worklist.empty())
      if (Definition *Needed = Worklist.pop_back_val();
          Needed && !std::exchange(Needed->IsNeeded, true))
        Worklist.append(Needed->Sources);
  }

  /// A null definition stands for a variable that has not been written yet.
  Value valueOf(const Definition *Defined, Web Variable, Operation *User) {
    if (Defined)
      return Defined->Write ? Defined->Write->getOperand(0) : Defined->Added;
    mlir::Attribute Space = Demoted.Variables[Variable].MemorySpace;
    auto Ranked = dyn_cast<mlir::RankedTensorType>(typeOf(Variable));
    if (!Space || !Ranked)
      return Glue.unused(typeOf(Variable));
    // All arms of a selection have to yield buffers of one space.
    OpBuilder Builder(User);
    auto Empty = bufferization::AllocTensorOp::create(
        Builder, Glue.At, Ranked,
        SmallVector<Value>(Ranked.getNumDynamicDims(),
                           Glue.constant(Builder.getIndexAttr(0))));
    Empty.setMemorySpaceAttr(Space);
    return Empty;
  }
  mlir::TensorType typeOf(Web Variable) const {
    return Demoted.Variables[Variable].Contents;
  }

  /// Replaces Construct with an op that has more results before and after its
  /// own.
  Operation *widen(Operation *Construct, ArrayRef<Type> Front,
                   ArrayRef<Type> Back) {
    mlir::OperationState State(Construct->getLoc(), Construct->getName(),
                               Construct->getOperands(), Front,
                               Construct->getAttrs());
    llvm::append_range(State.types, Construct->getResultTypes());
    State.addTypes(Back);
    for (Region &Old : Construct->getRegions())
      State.addRegion()->takeBody(Old);
    Operation *Wide = OpBuilder(Construct).create(State);
    Construct->replaceAllUsesWith(
        Wide->getResults().drop_front(Front.size()).drop_back(Back.size()));
    Glue.markConstruct(Wide);
    Glue.eraseConstruct(Construct);
    return Wide;
  }

  Operation *addResults(Operation *Selection, PassedVariables &Passed) {
    Passed.remove_if(
        [](const auto &Entry) { return !Entry.second.Result->IsNeeded; });
    SmallVector<Type> Types;
    for (Web Variable : Passed.keys())
      Types.push_back(typeOf(Variable));
    Selection = widen(Selection, {}, Types);
    for (auto [Through, Result] : llvm::zip_equal(
             Passed.values(), Selection->getResults().take_back(Types.size())))
      Through.Result->Added = Result;
    return Selection;
  }

  void yieldResults(Operation *Selection, const PassedVariables &Passed) {
    for (auto [Number, Arm] : llvm::enumerate(Selection->getRegions()))
      for (const auto &[Variable, Through] : Passed) {
        if (Arm.empty()) {
          auto Builder = OpBuilder::atBlockEnd(&Arm.emplaceBlock());
          scf::YieldOp::create(Builder, Glue.At);
        }
        Operation *Yield = &Arm.front().back();
        Yield->insertOperands(
            Yield->getNumOperands(),
            valueOf(Through.Result->Sources[Number], Variable, Yield));
      }
  }

  /// Returns the type in which a loop carries the variable.
  Type carrierOf(Web Variable, const PassedVariable &Through) const {
    mlir::TensorType T = typeOf(Variable);
    if (Through.IsReplaced && Demoted.Variables[Variable].MayBeCopied)
      return mlir::MemRefType::get(T.getShape(), T.getElementType(),
                                   mlir::MemRefLayoutAttrInterface(),
                                   Demoted.Variables[Variable].MemorySpace);
    return T;
  }

  /// Makes Carrier, a result or an argument of a loop, the value of Defined.
  void receive(Definition &Defined, Value Carrier, Web Variable) {
    Defined.Added = Carrier;
    if (isTensor(Carrier) || !Defined.IsNeeded)
      return;
    // Each buffer is a new copy that becomes a tensor just once, as restrict
    // demands.
    OpBuilder Builder(Carrier.getContext());
    Builder.setInsertionPointAfterValue(Carrier);
    Defined.Added = bufferization::ToTensorOp::create(
        Builder, Glue.At, typeOf(Variable), Carrier, /*restrict=*/true,
        /*writable=*/true);
    FromBuffers.insert(Defined.Added);
  }

  /// Returns the operand in which User passes Tensor on.
  Value send(Value Tensor, Type Carrier, Operation *User) {
    if (Carrier == Tensor.getType())
      return Tensor;
    OpBuilder Builder(User);
    return ToBuffers.emplace_back(
        bufferization::ToBufferOp::create(Builder, Glue.At, Carrier, Tensor));
  }

  /// The variables that both regions take come first, where they keep their
  /// position even if a later pass drops other values. The rest come last.
  Operation *addLoopValues(Operation *Construct, PassedVariables &Passed) {
    SmallVector<Type> Front, Back;
    for (const auto &[Variable, Through] : Passed)
      if (Through.isForwarded())
        (Through.isInBothRegions() ? Front : Back)
            .push_back(carrierOf(Variable, Through));
    auto Loop = cast<scf::WhileOp>(widen(Construct, Front, Back));
    Block &Before = *Loop.getBeforeBody(), &After = *Loop.getAfterBody();
    unsigned NumInFront = 0, NextAtBack = Loop.getNumResults() - Back.size();
    for (auto &[Variable, Through] : Passed) {
      Type Carrier = carrierOf(Variable, Through);
      bool IsInBoth = Through.isInBothRegions();
      auto AddArgument = [&](Block &B) {
        return B.insertArgument(IsInBoth ? NumInFront : B.getNumArguments(),
                                Carrier, Glue.At);
      };
      if (Through.BeforeArgument->IsNeeded)
        receive(*Through.BeforeArgument, AddArgument(Before), Variable);
      if (Through.isForwarded()) {
        unsigned Number = IsInBoth ? NumInFront : NextAtBack++;
        receive(*Through.AfterArgument, AddArgument(After), Variable);
        receive(*Through.Result, Loop.getResult(Number), Variable);
      }
      NumInFront += IsInBoth ? 1 : 0;
    }
    return Loop;
  }

  void passLoopValues(scf::WhileOp Loop, const PassedVariables &Passed) {
    unsigned NumInFront = 0;
    for (const auto &[Variable, Through] : Passed) {
      bool IsInBoth = Through.isInBothRegions();
      auto Pass = [&](Operation *User, const Definition *Source) {
        unsigned First = isa<scf::ConditionOp>(User) ? 1 : 0;
        User->insertOperands(IsInBoth ? First + NumInFront
                                      : User->getNumOperands(),
                             send(valueOf(Source, Variable, User),
                                  carrierOf(Variable, Through), User));
      };
      if (Through.BeforeArgument->IsNeeded) {
        Pass(Loop, Through.BeforeArgument->Sources[0]);
        Pass(Loop.getYieldOp(), Through.BeforeArgument->Sources[1]);
      }
      if (Through.isForwarded())
        Pass(Loop.getConditionOp(), Through.Result->Sources[0]);
      NumInFront += IsInBoth ? 1 : 0;
    }
  }

  /// Bufferization loses track of a buffer that a loop carries, and might give
  /// it to another tensor. So the loop gets a copy, unless it has the buffer to
  /// itself anyway.
  void copyIntoBuffers() {
    for (bufferization::ToBufferOp Sent : ToBuffers) {
      Value Tensor = Sent.getTensor();
      Operation *Source = Tensor.getDefiningOp();
      bool IsPrivate = Source && Tensor.hasOneUse() &&
                       Source->getBlock() == Sent->getBlock();
      if (IsPrivate && FromBuffers.erase(Tensor)) {
        Sent.getBuffer().replaceAllUsesWith(Source->getOperand(0));
        Sent.erase();
        Source->erase();
      } else if (!Glue.isUnused(Tensor) &&
                 !(IsPrivate &&
                   isa<bufferization::AllocTensorOp, tensor::FromElementsOp>(
                       Source))) {
        OpBuilder Builder(Sent);
        Sent.getTensorMutable().assign(createTensorCopy(Builder, Tensor, Glue));
      }
    }
  }

  const TensorVariables &Demoted;
  GlueOps &Glue;
  Operation *Root;
  llvm::MapVector<Operation *, PassedVariables> PassedBy;
  std::deque<Definition> Definitions;
  Table<Web, Definition *> Current;
  /// Each read, with the definition that reaches it.
  std::vector<std::pair<Operation *, Definition *>> Reads;
  std::vector<bufferization::ToBufferOp> ToBuffers;
  DenseSet<Value> FromBuffers;
};

} // namespace

void promoteTensors(const TensorVariables &Demoted, const engine::Plan &Planned,
                    GlueOps &Glue) {
  if (!Demoted.Accesses.empty())
    TensorPromoter(Demoted, Glue).run(Planned);
}

} // namespace structurize

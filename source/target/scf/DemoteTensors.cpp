// Turns webs of tensors into variables. A member of a web is written where it
// is defined, and read where it is used. An edge within one web then passes
// nothing, and any other edge assigns to the variable of its argument.

#include "lift/NormalizeEdges.h"
#include "target/scf/MemorySpaces.h"
#include "target/scf/TensorVariables.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

using AccessKind = TensorVariables::AccessKind;

Value createTensorCopy(OpBuilder &Builder, Value Tensor, GlueOps &Glue) {
  return bufferization::AllocTensorOp::create(
      Builder, Glue.At, cast<mlir::RankedTensorType>(Tensor.getType()),
      ValueRange(), Tensor);
}

static bool definesTensor(Block &B) {
  bool Found = false;
  forEachValue(B, [&](Value V) { Found |= isTensor(V); });
  return Found;
}

/// Some dialects use tensors as plain values, and never give them buffers. So
/// this asks whether MLIR's own passes could bufferize the region.
static bool isBufferizable(Region &Body) {
  static constexpr StringRef StockDialects[] = {
      "affine", "arith",      "bufferization", "cf",     "func", "linalg",
      "math",   "ml_program", "scf",           "tensor", "tosa", "vector"};
  return llvm::all_of(Body.getOps(), [](Operation &Inst) {
    return llvm::none_of(Inst.getResults(), isTensor) ||
           isa<ub::PoisonOp, mlir::DestinationStyleOpInterface>(Inst) ||
           llvm::is_contained(StockDialects,
                              Inst.getName().getDialectNamespace());
  });
}

static bool fitsMemRef(mlir::TensorType T) {
  auto Ranked = dyn_cast<mlir::RankedTensorType>(T);
  mlir::Attribute Encoding = Ranked ? Ranked.getEncoding() : nullptr;
  bool IsSparse =
      Encoding && Encoding.getDialect().getNamespace() == "sparse_tensor";
  return Ranked && !IsSparse &&
         mlir::MemRefType::isValidElementType(T.getElementType());
}

namespace {

class TensorDemoter {
public:
  TensorDemoter(ScfTarget &Target, TensorCopies Copies,
                DestinationFinder Destinations)
      : Target(Target), Flow(Target.Glue.Body),
        Cycles(Flow.Graph, MaxCycleDepth),
        WebOf(findTensorWebs(Flow, Cycles, Destinations, Target)) {
    bool MayCopy =
        Copies == TensorCopies::Allowed && isBufferizable(Target.Glue.Body);
    DenseMap<Value, mlir::Attribute> SpaceOf = findMemorySpaces(Target);
    for (auto [V, Variable] : WebOf) {
      if (Variable == Demoted.Variables.size()) {
        auto T = cast<mlir::TensorType>(V.getType());
        Demoted.Variables.add({T, MayCopy && fitsMemRef(T)});
      }
      if (mlir::Attribute Space = SpaceOf.lookup(V))
        Demoted.Variables[Variable].MemorySpace = Space;
      Value Destination = Destinations.destinationOf(V);
      if (webOf(Destination) != Variable)
        continue;
      Updates.insert(V);
      UpdatedBy.insert({Destination, V.getDefiningOp()});
      if (Cycles.innermost(Flow.nodeOf(V.getParentBlock())) != NoCycle)
        UpdatedInCycle.insert(Variable);
    }
  }

  TensorVariables run() {
    for (Block *B : Flow.Blocks)
      assignOnEdges(B->back());
    for (auto [V, Variable] : WebOf)
      demote(V, Variable);
    for (Block *B : llvm::drop_begin(Flow.Blocks))
      B->eraseArguments(isTensor);
    return std::move(Demoted);
  }

private:
  /// Cycles are only ranked here, so those deeper than this can count as one.
  static constexpr unsigned MaxCycleDepth = 8;

  Web webOf(Value V) const {
    const auto *It = WebOf.find(V);
    return It == WebOf.end() ? Web::none() : It->second;
  }

  Operation *createAccess(OpBuilder Builder, TensorVariables::Access Access,
                          mlir::TypeRange Result, ValueRange Operand) {
    Operation *Placeholder = mlir::UnrealizedConversionCastOp::create(
        Builder, Target.Glue.At, Result, Operand);
    Demoted.Accesses.insert({Placeholder, Access});
    return Placeholder;
  }
  Value read(OpBuilder Builder, Web Variable) {
    return createAccess(Builder, {Variable, AccessKind::Read},
                        Demoted.Variables[Variable].Contents, {})
        ->getResult(0);
  }

  /// Returns V for a use that may hand its buffer on to another variable. A
  /// yield is always bufferized in place, so the two would share the buffer,
  /// and a loop could no longer update it. Such a use gets a copy.
  Value readToHandOn(OpBuilder Builder, Value V) {
    Web Variable = webOf(V);
    if (Variable == Web::none())
      return V;
    Value Current = read(Builder, Variable);
    if (UpdatedInCycle.contains(Variable) &&
        Demoted.Variables[Variable].MayBeCopied)
      return createTensorCopy(Builder, Current, Target.Glue);
    return Current;
  }

  void assignOnEdges(Operation &Branch) {
    Jumps Edges = Target.getJumps(&Branch);
    if (Edges.empty())
      return;
    // Edges with one target pass the same operands, and have to go on doing so.
    llvm::SmallDenseMap<Block *, Jump> Replacements;
    for (Jump &Edge : Edges) {
      auto [It, IsNew] = Replacements.try_emplace(Edge.Target);
      if (IsNew)
        It->second = assignOnEdge(Branch, Edge);
      Edge = It->second;
    }
    Target.setJumps(&Branch, Edges);
  }

  /// Returns the edge that takes the place of Edge, and passes no tensors.
  Jump assignOnEdge(Operation &Branch, const Jump &Edge) {
    Jump Rest{Edge.Target, {}};
    SmallVector<std::pair<Web, Value>> Assignments;
    for (auto [Argument, Passed] :
         llvm::zip_equal(Edge.Target->getArguments(), Edge.Arguments))
      if (!isTensor(Argument))
        Rest.Arguments.push_back(Passed);
      else if (webOf(Argument) != webOf(Passed) && !Target.isUnused(Passed))
        Assignments.emplace_back(webOf(Argument), Passed);
    OpBuilder Builder(&Branch);
    if (!Assignments.empty() && Branch.getNumSuccessors() > 1) {
      Rest = {createForwarder(Rest, Target), {}};
      Builder.setInsertionPointToStart(Rest.Target);
    }
    // All are read before any is written, since an edge may swap two.
    for (Value &Passed : llvm::make_second_range(Assignments))
      Passed = readToHandOn(Builder, Passed);
    for (auto [Variable, Passed] : Assignments)
      createAccess(Builder, {Variable, AccessKind::Replace}, {}, Passed);
    return Rest;
  }

  void demote(Value V, Web Variable) {
    Region &Body = Target.Glue.Body;
    for (OpOperand &Use : llvm::make_early_inc_range(V.getUses())) {
      Operation *User = Body.findAncestorOpInRegion(*Use.getOwner());
      bool IsYielded =
          User != Use.getOwner() &&
          Use.getOwner()->hasTrait<mlir::OpTrait::IsTerminator>() &&
          !UpdatedBy.contains({V, User});
      Use.set(IsYielded ? readToHandOn(OpBuilder(User), V)
                        : read(OpBuilder(User), Variable));
    }
    if (isa<BlockArgument>(V) && !V.getParentBlock()->isEntryBlock())
      return;
    OpBuilder Builder(V.getContext());
    Builder.setInsertionPointAfterValue(V);
    createAccess(Builder,
                 {Variable, Updates.contains(V) ? AccessKind::Update
                                                : AccessKind::Replace},
                 {}, V);
  }

  ScfTarget &Target;
  RegionGraph Flow;
  CycleForest Cycles;
  llvm::MapVector<Value, Web> WebOf;
  DenseSet<Value> Updates;
  /// Each value that is updated in place, with the op that does so.
  DenseSet<std::pair<Value, Operation *>> UpdatedBy;
  DenseSet<Web> UpdatedInCycle;
  TensorVariables Demoted;
};

} // namespace

TensorVariables demoteTensors(ScfTarget &Target, TensorCopies Copies,
                              const CalleeTable &Callees) {
  if (llvm::none_of(Target.Glue.Body, definesTensor))
    return {};
  return TensorDemoter(Target, Copies, DestinationFinder(Callees)).run();
}

} // namespace structurize

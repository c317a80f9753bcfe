// The step behind --repair-ssa. A use that its definition does not dominate
// gets the value from the last time that the definition ran, or an undefined
// value if it has not run.
//
// An ordinary value goes through a local variable, which has just that meaning
// and takes no search. A pointer or handle cannot be stored, so it gets phis at
// the joins on the way. replacePointerChoices later removes those that are
// illegal.
//
//     A: branch B, C              A: t = variable; branch B, C
//     B: i = ..; p = &a[i]   =>   B: i = ..; store t, i; p = &a[i]
//     C: store p, i               C: q = phi(undefined, p); store q, (load t)

#include "engine/Budget.h"
#include "engine/graph/Dominators.h"
#include "spirv/check/WellFormed.h"
#include "spirv/meaning/HalfFloats.h"
#include "spirv/mend/MendSteps.h"
#include "support/SsaUpdater.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {
namespace {

class SsaRestorer {
public:
  SsaRestorer(MendContext &Context, const Function &F)
      : M(Context.M), Edits(Context.Edits), F(F), Ranks(rankBlocks(F)),
        Dominators(dominatorTree(F.Graph)),
        LowestRankReached(F.Graph.size(), NoNode),
        Steps(BaseSteps + StepsPerInstruction * F.All.size()) {
    for (const BasicBlock &Block : F.Blocks)
      BlockStarts.push_back(&startOf(Block));
    findLowestRanksReached();
  }

  Error restore(const Instruction &Value, ArrayRef<StrayUse> Uses) {
    assert(Value.InBlock != NoNode && "the value must be defined in a block");
    TypeKind Kind = Edits.types().kind(Value.Type);
    const CarryRules &Rules = carryRulesOf(Kind);
    if (Kind == TypeKind::Fixed || Kind == TypeKind::StridedPointer)
      return refuse(Value, "no phi or variable can carry its type");
    if (llvm::any_of(Uses, [&](const StrayUse &Use) {
          return isWideningObservable(M, Value, *Use.User);
        }))
      return refuse(Value, "a 16-bit float can be carried only widened, which "
                           "may change its bits");
    if (Kind == TypeKind::Narrow ||
        (Rules.alwaysFitsPhi() && Rules.ByVariable)) {
      carryInVariable(Value, Uses);
      return Error::success();
    }
    return carryInPhis(Value, Uses);
  }

private:
  /// The searches for phis in one function may visit BaseSteps blocks and arcs,
  /// plus StepsPerInstruction for each of its instructions. Past that the
  /// module is refused, since many long live ranges could take quadratically
  /// many phis.
  static constexpr size_t BaseSteps = 1 << 19;
  static constexpr size_t StepsPerInstruction = 16;

  /// Floods backwards from each block in the order of rank, so the first flood
  /// to arrive at a block comes from the lowest rank that the block reaches.
  void findLowestRanksReached() {
    for (Node Target : reversePostorder(F.Graph))
      for (SmallVector<Node> Worklist{Target}; !Worklist.empty();)
        if (Node N = Worklist.pop_back_val(); LowestRankReached[N] == NoNode) {
          LowestRankReached[N] = Ranks[Target];
          llvm::append_range(Worklist, F.Graph.predecessors(N));
        }
  }

  Error refuse(const Instruction &Value, const Twine &Reason) const {
    return fail(Fault::Unsupported,
                M.place(Value) + ": --repair-ssa cannot take " +
                    M.describe(Value.Result) + " to its uses: " + Reason);
  }

  /// Gives a load or phi the decorations that it needs to stand for Value.
  void markCarrier(Id Carrier, const Instruction &Value) {
    Edits.additions().decorateCarrier(Carrier,
                                      Edits.types().isFloat(Value.Type),
                                      Edits.decorations().traits(Value.Result));
  }

  /// No variable may have a storage-only type, so such a value is widened to 32
  /// bits for the store and narrowed after each load.
  void carryInVariable(const Instruction &Value, ArrayRef<StrayUse> Uses) {
    bool Widens = Edits.types().kind(Value.Type) == TypeKind::Narrow;
    constexpr auto Local = static_cast<uint32_t>(spv::StorageClass::Function);
    auto [Conversion, StoredType] =
        Widens ? Edits.wideningOf(Value.Type)
               : Patch::Widening{Op::OpNop, Value.Type};
    Additions &Added = Edits.additions();
    Id Variable = Edits.emit(
        Edits.after(labelOf(F.Blocks.front())), Op::OpVariable,
        Added.declare(Op::OpTypePointer, NoId, {Local, StoredType}), {Local});
    Added.decorateVariable(Variable, StoredType);
    Added.name(Variable, savedName(M, Value.Result, Variable));

    Words &AfterDefinition = Value.is(Op::OpPhi) || isVariable(Value.opcode())
                                 ? Edits.before(*BlockStarts[Value.InBlock])
                                 : Edits.after(Value);
    Id Stored = Widens ? Edits.emit(AfterDefinition, Conversion, StoredType,
                                    {Value.Result})
                       : Value.Result;
    appendInstruction(AfterDefinition, Op::OpStore, {Variable, Stored});
    for (const StrayUse &Use : Uses) {
      Words &BeforeUse = Edits.beforeUse(*Use.At);
      Id Loaded = Edits.emit(BeforeUse, Op::OpLoad, StoredType, {Variable});
      if (Widens)
        Loaded = Edits.emit(BeforeUse, Conversion, Value.Type, {Loaded});
      markCarrier(Loaded, Value);
      Edits.replacement(*Use.User)[Use.Word] = Loaded;
    }
  }

  Error carryInPhis(const Instruction &Value, ArrayRef<StrayUse> Uses) {
    Node DefiningBlock = Value.InBlock;
    // The definition cannot have run before a block that it does not reach.
    // Ranks give a cheap test that finds most such blocks.
    auto IsOutOfReach = [&](Node N) {
      return Ranks[N] == NoNode || Ranks[DefiningBlock] == NoNode ||
             Ranks[N] < LowestRankReached[DefiningBlock];
    };
    auto IsAvailableAtEnd = [&](Node N) {
      return !IsOutOfReach(N) && Dominators.encloses(DefiningBlock, N);
    };
    auto IsUndefinedAtStart = [&](Node N) {
      Steps.spend();
      return IsOutOfReach(N);
    };
    SsaUpdater Updater(F.Graph, IsAvailableAtEnd, IsUndefinedAtStart);

    DenseMap<Node, Id> Phis;
    auto Materialize = [&](ReachingDefinition Reaching) {
      if (Reaching.Kind == ReachingDefinition::Undefined)
        return Edits.placeholder(Value.Type);
      if (Reaching.Kind == ReachingDefinition::Available)
        return Value.Result;
      Id &Phi = Phis[Reaching.Block];
      if (Phi == NoId)
        Phi = Edits.additions().freshId();
      return Phi;
    };

    // A use in the defining block stands before the definition, or it would be
    // dominated. So every use needs the value at the start of its block.
    for (const StrayUse &Use : Uses)
      Edits.replacement(*Use.User)[Use.Word] =
          Materialize(Updater.atStart(Use.At->InBlock));
    while (Updater.hasPendingPhi() && !Steps.isExceeded()) {
      Node Join = Updater.takePendingPhi();
      ArrayRef<Node> Predecessors = F.Graph.predecessors(Join);
      if (Join == FirstNode || Predecessors.size() > limits::PhiEntries)
        return refuse(Value, "a block on the way can have no phi");
      Steps.spend(Predecessors.size());
      Id Phi = Phis.at(Join);
      SmallVector<uint32_t> Operands{Value.Type, Phi};
      for (Node From : Predecessors)
        Operands.append(
            {Materialize(Updater.atEnd(From)), F.Blocks[From].Label});
      appendInstruction(Edits.after(labelOf(F.Blocks[Join])), Op::OpPhi,
                        Operands);
      markCarrier(Phi, Value);
    }
    if (Steps.isExceeded())
      return refuse(Value, "that would take too many phis");
    return Error::success();
  }

  const Module &M;
  Patch &Edits;
  const Function &F;
  Table<Node, Node> Ranks;
  Tree Dominators;
  /// For each block, the lowest rank among the blocks that it reaches.
  Table<Node, Node> LowestRankReached;
  /// For each block, its first instruction after the phis and variables.
  std::vector<const Instruction *> BlockStarts;
  Budget Steps;
};

} // namespace

Error restoreSsa(MendContext &Context) {
  const Module &M = Context.M;
  std::vector<StrayUse> StrayUses;
  if (Error E = checkWellFormed(M, &StrayUses))
    return E;
  llvm::MapVector<const Instruction *, SmallVector<StrayUse, 1>> UsesByValue;
  for (const StrayUse &Use : StrayUses) {
    Id Value = Use.User->id(Use.Word);
    if (Error E =
            Context.noteOrRefuse(Flaw::StrayUse, *Use.User,
                                 "the definition of " + M.describe(Value) +
                                     " does not dominate its use"))
      return E;
    UsesByValue[M.definition(Value)].push_back(Use);
  }
  std::optional<SsaRestorer> Restorer;
  Node CurrentFunction = NoNode;
  for (const auto &[Value, Uses] : UsesByValue) {
    if (std::exchange(CurrentFunction, Value->InFunction) != Value->InFunction)
      Restorer.emplace(Context, M.functions()[CurrentFunction]);
    if (Error E = Restorer->restore(*Value, Uses))
      return E;
  }
  return Error::success();
}

} // namespace structurize

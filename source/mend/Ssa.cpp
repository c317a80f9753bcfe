// Gives a use that its definition does not dominate the value of the last time
// that the definition ran, and an undefined one if it has not run.
//
// A value goes through a variable if it may, which takes no search. Pointers
// and handles get phis at the joins on the way, for replaceChoices to resolve.

#include "check/WellFormed.h"
#include "engine/graph/Dominators.h"
#include "meaning/Halves.h"
#include "mend/Steps.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {
namespace {

class SsaRestorer {
public:
  SsaRestorer(Mending &Own, const Function &F)
      : M(Own.M), Edits(Own.Edits), F(F), Ranks(rankBlocks(F)),
        Dominators(dominatorTree(F.Graph)), Earliest(F.Graph.size(), NoNode),
        Allowance((1 << 19) + 16 * std::ssize(F.All)) {
    for (const BasicBlock &Block : F.Blocks)
      Starts.push_back(&startOf(Block));
    findEarliest();
  }

  Error restore(const Instruction &Value, ArrayRef<StrayUse> Uses) {
    TypeKind Kind = Edits.types().kind(Value.Type);
    const Passage &Way = passageOf(Kind);
    if (Kind == TypeKind::Fixed || Kind == TypeKind::StridedPointer)
      return refuse(Value, "no phi or variable can carry its type");
    if (llvm::any_of(Uses, [&](const StrayUse &Use) {
          return wideningMayShow(M, Value, *Use.User);
        }))
      return refuse(Value, "a 16-bit float can be carried only widened, which "
                           "may change its bits");
    if (Kind == TypeKind::Narrow || (Way.isFree() && Way.ByVariable)) {
      carryInVariable(Value, Uses, Kind == TypeKind::Narrow);
      return Error::success();
    }
    return carryInPhis(Value, Uses);
  }

private:
  void findEarliest() {
    for (Node First : reversePostorder(F.Graph))
      for (SmallVector<Node> Work{First}; !Work.empty();)
        if (Node N = Work.pop_back_val(); Earliest[N] == NoNode) {
          Earliest[N] = Ranks[First];
          llvm::append_range(Work, F.Graph.predecessors(N));
        }
  }

  Error refuse(const Instruction &Value, const Twine &Why) const {
    return fail(Fault::Unsupported,
                M.place(Value) + ": --repair-ssa cannot take " +
                    M.describe(Value.Result) + " to its uses: " + Why);
  }

  void markCarrier(Id Carrier, const Instruction &Value) {
    Edits.added().decorateCarrier(Carrier, Edits.types().isFloat(Value.Type),
                                  Edits.decorations().traits(Value.Result));
  }

  void carryInVariable(const Instruction &Value, ArrayRef<StrayUse> Uses,
                       bool Widens) {
    constexpr auto Local = static_cast<uint32_t>(spv::StorageClass::Function);
    auto [Conversion, Held] = Widens ? Edits.wideningOf(Value.Type)
                                     : Patch::Widening{Op::OpNop, Value.Type};
    Additions &Added = Edits.added();
    Id Variable = Edits.emit(
        Edits.after(labelOf(F.Blocks.front())), Op::OpVariable,
        Added.declare(Op::OpTypePointer, NoId, {Local, Held}), {Local});
    Added.decorateVariable(Variable, Held);
    Added.name(Variable, savedName(M, Value.Result, Variable));

    Words &Then = Value.is(Op::OpPhi) || isVariable(Value.opcode())
                      ? Edits.before(*Starts[Value.InBlock])
                      : Edits.after(Value);
    Id Stored = Widens ? Edits.emit(Then, Conversion, Held, {Value.Result})
                       : Value.Result;
    appendInstruction(Then, Op::OpStore, {Variable, Stored});
    for (const StrayUse &Use : Uses) {
      Words &Here = Edits.beforeUse(*Use.At);
      Id Loaded = Edits.emit(Here, Op::OpLoad, Held, {Variable});
      if (Widens)
        Loaded = Edits.emit(Here, Conversion, Value.Type, {Loaded});
      markCarrier(Loaded, Value);
      Edits.instead(*Use.User)[Use.Word] = Loaded;
    }
  }

  Error carryInPhis(const Instruction &Value, ArrayRef<StrayUse> Uses) {
    Node Home = Value.InBlock;
    DenseMap<Node, Id> AtStart;
    SmallVector<Node> Joins;
    auto IsUntouched = [&](Node N) {
      return Ranks[N] == NoNode || Ranks[Home] == NoNode ||
             Ranks[N] < Earliest[Home];
    };
    auto Dominated = [&](Node N) {
      return !IsUntouched(N) && Dominators.encloses(Home, N);
    };
    auto ValueAtStart = [&](Node N) {
      SmallVector<Node> Passed;
      Id Found;
      while ((Found = AtStart.lookup(N)) == 0) {
        --Allowance;
        Passed.push_back(N);
        ArrayRef<Node> Before = F.Graph.predecessors(N);
        if (IsUntouched(N) || Before.empty())
          AtStart[N] = Edits.unused(Value.Type);
        else if (Before.size() > 1 || N == FirstNode)
          AtStart[Joins.emplace_back(N)] = Edits.added().freshId();
        else if (Dominated(Before[0]))
          AtStart[N] = Value.Result;
        else
          N = Before[0];
      }
      for (Node Own : Passed)
        AtStart[Own] = Found;
      return Found;
    };

    for (const StrayUse &Use : Uses)
      Edits.instead(*Use.User)[Use.Word] = ValueAtStart(Use.At->InBlock);
    while (!Joins.empty() && Allowance >= 0) {
      Node Join = Joins.pop_back_val();
      ArrayRef<Node> Before = F.Graph.predecessors(Join);
      if (Join == FirstNode || Before.size() > limits::PhiEntries)
        return refuse(Value, "a block on the way can have no phi");
      Allowance -= std::ssize(Before);
      SmallVector<uint32_t> Operands{Value.Type, AtStart[Join]};
      for (Node From : Before)
        Operands.append({Dominated(From) ? Value.Result : ValueAtStart(From),
                         F.Blocks[From].Label});
      appendInstruction(Edits.after(labelOf(F.Blocks[Join])), Op::OpPhi,
                        Operands);
      markCarrier(AtStart[Join], Value);
    }
    if (Allowance < 0)
      return refuse(Value, "that would take too many phis");
    return Error::success();
  }

  const Module &M;
  Patch &Edits;
  const Function &F;
  Table<Node, Node> Ranks;
  Tree Dominators;
  /// The lowest rank that a block reaches.
  Table<Node, Node> Earliest;
  std::vector<const Instruction *> Starts;
  /// How many more blocks the searches may visit.
  int64_t Allowance;
};

} // namespace

Error restoreSsa(Mending &Own) {
  const Module &M = Own.M;
  std::vector<StrayUse> Strays;
  if (Error E = checkWellFormed(M, &Strays))
    return E;
  llvm::MapVector<const Instruction *, SmallVector<StrayUse, 1>> ByValue;
  for (const StrayUse &Use : Strays) {
    Id Value = Use.User->id(Use.Word);
    if (Error E = Own.noteIfRequested(Flaw::StrayUse, *Use.User,
                                      "the definition of " + M.describe(Value) +
                                          " does not dominate its use"))
      return E;
    ByValue[M.definition(Value)].push_back(Use);
  }
  std::optional<SsaRestorer> Restorer;
  Node Current = NoNode;
  for (const auto &[Value, Uses] : ByValue) {
    if (std::exchange(Current, Value->InFunction) != Value->InFunction)
      Restorer.emplace(Own, M.functions()[Current]);
    if (Error E = Restorer->restore(*Value, Uses))
      return E;
  }
  return Error::success();
}

} // namespace structurize

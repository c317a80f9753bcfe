// Mesa gives each phi a variable of its own before it builds SSA form again.
// Across loops those variables keep each other alive. The code then takes up to
// twice the registers that it would take with one variable for each web, that
// is, for each set of phis that are passed to one another. So where a plan
// would need many phis at once, we make those variables ourselves.
//
// A value can cross an added construct in three ways:
//  - as a phi of an added loop or switch;
//  - in a slot (see lift/Slots.h), on the way to its phi;
//  - in added phis, because its definition no longer dominates a use.
//
// Each of these covers a range of the plan's blocks. The pressure is the
// greatest number of ranges that cover one block:
//
//      blocks   0 1 2 3 4 5 6
//      slot       [-----]          The pressure is 3, at block 4.
//      value          [---]
//      phi              *
//
// The variables are made before the plan is applied. Lanes take no paths but
// those of the input's graph, so its liveness is the true one. The lifted graph
// has further paths, which the flags rule out, and along which nearly every
// value would seem to be live.

#include "target/spirv/lift/Carriers.h"

#include "engine/graph/Dominators.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/lift/RegionUniformity.h"
#include "target/spirv/repair/Repair.h"

#include <numeric>

namespace structurize {
namespace {

using engine::BlockIndex;
using engine::PlannedBlock;

/// Up to this pressure, the registers that phis waste do not lower a GPU's
/// occupancy.
constexpr size_t MaxPhiPressure = 8;

/// The blocks from First to Last inclusive. It is empty while First is none.
struct BlockSpan {
  void add(BlockIndex At) {
    First = std::min(First, At);
    Last = std::max(Last, At);
  }
  void add(const BlockSpan &Other) {
    First = std::min(First, Other.First);
    Last = std::max(Last, Other.Last);
  }

  BlockIndex First = BlockIndex::none();
  BlockIndex Last;
};

/// Counts how many values cross each block.
class Pressure {
public:
  explicit Pressure(size_t NumBlocks) : Deltas(NumBlocks + 1) {}

  void add(const BlockSpan &Span, unsigned NumValues) {
    Deltas[Span.First] += NumValues;
    Deltas[Span.Last + 1] -= NumValues;
  }
  size_t highest() const {
    std::vector<int64_t> Sums(Deltas.size());
    std::partial_sum(Deltas.begin(), Deltas.end(), Sums.begin());
    return *llvm::max_element(Sums);
  }

private:
  /// How many more values cross each block than the block before it.
  std::vector<int64_t> Deltas;
};

Node asNode(BlockIndex At) { return Node(static_cast<uint32_t>(At)); }

class CarrierChooser {
public:
  CarrierChooser(LiftState &State, const Digraph &Graph,
                 const engine::Plan &Planned)
      : State(State), Graph(Graph), Planned(Planned),
        PlanBlocks(Planned.Blocks), Rules(State.Function),
        Flow(State.Function, FlowGraph::FormHint::Flat),
        PositionOf(Flow.size()) {
    for (BlockIndex At : PlanBlocks.keys())
      if (Node Code = PlanBlocks[At].CodeOf; Code < State.Blocks.size())
        PositionOf[Flow.nodeOf(State.Blocks[Code])] = At;
  }

  Error run() {
    if (Planned.hasFlags())
      if (Error E = findBrokenUses())
        return E;
    findSlotSpans();
    auto IsUniform = [&](Value V) { return isUniform(V); };
    if (!tryKeepingPhis()) {
      std::vector<Value> Variables = demoteWebs(
          State.Function, Flow, State.Target.Pool, brokenValues(), IsUniform);
      if (State.Options.Spilled)
        llvm::append_range(*State.Options.Spilled, Variables);
      groupSlots(Sharing::AcrossWebs);
    } else if (Planned.breaksDominance()) {
      // Repair cannot place phis for a value that goes round a dispatch loop.
      demote(State.Function, Flow, State.Target.Pool, {}, brokenValues(),
             IsUniform);
    }
    return Error::success();
  }

private:
  bool isUniform(Value V) {
    if (State.Options.IsUniformId)
      return sourceId(V) != 0 && State.Options.IsUniformId(sourceId(V));
    if (!Analysis)
      Analysis.emplace(State.Blocks, Graph, State.Target,
                       ArrayRef<Operation *>());
    return Analysis->isUniformInSubgroup(V);
  }

  /// Finds the uses that their definitions will not dominate once the plan is
  /// applied. Values that cannot be carried are rematerialized on the way.
  Error findBrokenUses() {
    std::vector<Arc> Arcs;
    for (BlockIndex At : PlanBlocks.keys())
      for (const engine::Edge &Out : PlanBlocks[At].Edges)
        Arcs.push_back({asNode(At), asNode(Out.To)});
    Tree Dominators = dominatorTree(Digraph(PlanBlocks.size(), Arcs));
    return findCrossingUses(State.Function, Flow,
                            [&](Value, Node From, Node To) {
                              return !Dominators.encloses(
                                  asNode(PositionOf[From]),
                                  asNode(PositionOf[To]));
                            })
        .moveInto(BrokenUses);
  }

  /// Returns the values with broken uses that a variable can hold.
  std::vector<Value> brokenValues() {
    std::vector<Value> Values;
    llvm::copy_if(llvm::make_first_range(BrokenUses),
                  std::back_inserter(Values),
                  [&](Value V) { return Rules.carryRules(V).ByVariable; });
    return Values;
  }

  /// Finds, for each node, the span of the blocks through which the operands of
  /// its phis travel in slots. These are the selects that choose them, the
  /// added joins, the flag tests, and the multiplexers on the way.
  void findSlotSpans() {
    SlotSpans.resize(Planned.Graph.size());
    Table<BlockIndex, unsigned> Predecessors(PlanBlocks.size());
    for (const PlannedBlock &From : PlanBlocks)
      for (const engine::Edge &Out : From.Edges)
        ++Predecessors[Out.To];
    for (BlockIndex At : PlanBlocks.keys()) {
      if (PlanBlocks[At].EndsIn == engine::Terminator::Select)
        for (Node To : Planned.Graph.successors(PlanBlocks[At].BranchOf))
          SlotSpans[To].add(At);
      for (const engine::Edge &Out : PlanBlocks[At].Edges) {
        if (Out.Destination == NoNode)
          continue;
        if (PlanBlocks[At].EndsIn == engine::Terminator::Dispatch)
          SlotSpans[Out.Destination].add(At);
        if (PlanBlocks[Out.To].CodeOf == NoNode && Predecessors[Out.To] > 1)
          SlotSpans[Out.Destination].add(Out.To);
      }
    }
    Table<Node, BlockIndex> CodeAt(Planned.Graph.size());
    for (BlockIndex At : PlanBlocks.keys())
      if (PlanBlocks[At].CodeOf != NoNode)
        CodeAt[PlanBlocks[At].CodeOf] = At;
    for (const engine::Round &Round : llvm::reverse(Planned.Rounds))
      for (const engine::Multiplexer &Multiplexer : Round.Multiplexers) {
        SlotSpans[Multiplexer.entry()].add(CodeAt[Multiplexer.entry()]);
        for (Node To : Multiplexer.Targets)
          SlotSpans[To].add(SlotSpans[Multiplexer.entry()]);
      }
  }

  /// Visits the phis whose operands travel in slots.
  void forEachPhiInSlot(function_ref<void(Node, BlockArgument)> Visit) const {
    for (Node N : State.Blocks.keys().withoutFirst())
      if (!SlotSpans[N].First.isNone())
        for (BlockArgument Phi : State.Blocks[N]->getArguments())
          Visit(N, Phi);
  }

  /// Decides which phis share a slot, by colouring them. A lane is bound for
  /// one block, so two phis interfere only if they are of the same block. The
  /// live range of each is therefore just its node.
  void groupSlots(Sharing Allowed) {
    DenseMap<Value, uint32_t> &Groups = State.Target.SlotGroups;
    Groups.clear();
    // Without flags, operands for two different blocks never meet on their way.
    if (!Planned.hasFlags())
      return;
    Budget LivenessBudget = makeLivenessBudget(Flow.graph());
    auto IsUniform = [&](Value V) { return isUniform(V); };
    Colouring Slots(IsUniform, LivenessBudget);
    DenseMap<Value, RangeIndex> Ranges;
    forEachPhiInSlot([&](Node N, BlockArgument Phi) {
      Ranges[Phi] = Rules.carryRules(Phi.getType()).MayShare
                        ? Slots.add(Phi, LiveSegment{N, N, Phi})
                        : Slots.addUnshared();
    });
    // The operands join in with empty ranges, only to tie the phis into webs. A
    // constant or an undefined value would tie unrelated ones together.
    forEachPhiInSlot([&](Node, BlockArgument Phi) {
      for (const FlowGraph::Edge &E :
           Flow.incoming(Flow.nodeOf(Phi.getOwner()))) {
        Value Passed = E.operand(Phi).get();
        if (Operation *Source = Passed.getDefiningOp();
            Source && (isGlobal(Source) || isa<spirv::UndefOp>(Source)))
          continue;
        auto [It, IsNew] = Ranges.try_emplace(Passed);
        if (IsNew)
          It->second = Slots.add(Passed, {});
        Slots.addAffinity(Ranges.at(Phi), It->second);
      }
    });
    Table<RangeIndex, Colour> Colours = Slots.run(Allowed);
    DenseMap<Colour, uint32_t> Numbers;
    forEachPhiInSlot([&](Node, BlockArgument Phi) {
      Groups[Phi] = Numbers.try_emplace(Colours[Ranges.at(Phi)], Numbers.size())
                        .first->second;
    });
  }

  /// Returns the pressure of the values that do not travel in slots, which does
  /// not depend on how those are grouped.
  Pressure findFixedPressure() const {
    Pressure Result(PlanBlocks.size());
    for (const auto &[V, Uses] : BrokenUses) {
      BlockSpan Span;
      Span.add(PositionOf[Flow.nodeOf(Value(V).getParentBlock())]);
      for (OpOperand *Use : Uses)
        Span.add(PositionOf[Flow.nodeOf(Use->getOwner()->getBlock())]);
      Result.add(Span, 1);
    }
    // Add the phis of the added loops and switches. A block may serve two
    // constructs, but counts once. The first block's arguments are not phis.
    DenseSet<Node> Counted{FirstNode};
    for (BlockIndex At : PlanBlocks.keys()) {
      const PlannedBlock &Header = PlanBlocks[At];
      if (Header.IsKept || (Header.Heads != engine::Construct::Switch &&
                            Header.Heads != engine::Construct::Loop))
        continue;
      for (BlockIndex Join : {At, Header.Merge, Header.Continue})
        if (Node Code = Join.isNone() ? NoNode : PlanBlocks[Join].CodeOf;
            Code < State.Blocks.size() && SlotSpans[Code].First.isNone() &&
            Counted.insert(Code).second)
          Result.add({Join, Join}, State.Blocks[Code]->getNumArguments());
    }
    return Result;
  }

  /// Returns Sum plus one range for each group of slots.
  Pressure withSlots(Pressure Sum) const {
    std::vector<BlockSpan> Slots;
    forEachPhiInSlot([&](Node N, BlockArgument Phi) {
      uint32_t Group = State.Target.slotGroupOf(Phi);
      Slots.resize(std::max<size_t>(Slots.size(), Group + 1));
      Slots[Group].add(SlotSpans[N]);
    });
    for (const BlockSpan &Span : Slots)
      Sum.add(Span, 1);
    return Sum;
  }

  /// Returns whether the phis may stay, and if so leaves their slots grouped.
  /// Different webs share a slot only if the pressure is too high otherwise.
  bool tryKeepingPhis() {
    if (State.Options.Phis == PhiLimit::Any)
      groupSlots(Sharing::AcrossWebs);
    if (State.Options.Phis != PhiLimit::Few)
      return State.Options.Phis == PhiLimit::Any;
    Pressure Fixed = findFixedPressure();
    bool IsHigh = Fixed.highest() > MaxPhiPressure;
    // The phis of one block cannot share, so there is no need to try colouring.
    forEachPhiInSlot([&](Node, BlockArgument Phi) {
      IsHigh |= Phi.getArgNumber() >= MaxPhiPressure;
    });
    return !IsHigh &&
           llvm::any_of(std::array{Sharing::WithinWebs, Sharing::AcrossWebs},
                        [&](Sharing Allowed) {
                          groupSlots(Allowed);
                          return withSlots(Fixed).highest() <= MaxPhiPressure;
                        });
  }

  LiftState &State;
  const Digraph &Graph;
  const engine::Plan &Planned;
  const engine::PlannedBlocks &PlanBlocks;
  ValueRules Rules;
  FlowGraph Flow;
  /// For each node of Flow, the block of the plan that holds its code.
  Table<Node, BlockIndex> PositionOf;
  CrossingUses BrokenUses;
  /// For each node of Planned.Graph; see findSlotSpans.
  Table<Node, BlockSpan> SlotSpans;
  /// This is built on demand, if the options have no IsUniformId.
  std::optional<RegionUniformity> Analysis;
};

} // namespace

bool hasManyRegisters(const BlockTable &Blocks) {
  constexpr size_t MaxRegisters = 2 * MaxPhiPressure;
  auto IsVariable = [](Operation &Inst) { return isVariable(opcodeOf(&Inst)); };
  return size_t(llvm::count_if(*Blocks[FirstNode], IsVariable)) >
             MaxRegisters ||
         llvm::any_of(llvm::drop_begin(Blocks), [](Block *B) {
           return B->getNumArguments() > MaxRegisters;
         });
}

Error chooseCarriers(LiftState &State, const Digraph &Graph,
                     const engine::Plan &Planned) {
  // Without flags, the pressure is at most the number of phis in one block.
  size_t MaxPhisInBlock =
      State.Options.Phis == PhiLimit::None ? 0 : MaxPhiPressure;
  if (!Planned.hasFlags() &&
      llvm::all_of(llvm::drop_begin(State.Blocks), [&](Block *B) {
        return B->getNumArguments() <= MaxPhisInBlock;
      }))
    return Error::success();
  return CarrierChooser(State, Graph, Planned).run();
}

} // namespace structurize

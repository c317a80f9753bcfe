// A value crosses an added construct in one of three ways: as a phi of an added
// loop or switch, in a slot on the way to its phi, or in added phis because its
// definition no longer dominates a use. Each of those covers a range of the
// plan's blocks, and the pressure is the most that cover one block.
//
//      blocks   0 1 2 3 4 5 6
//      slot       [-----]          The pressure is 3, at block 4.
//      value          [---]
//      phi              *
//
// Mesa gives each phi a variable of its own before it builds SSA form again.
// Across loops those keep each other alive, and take up to twice the registers
// that the same code takes with one variable for each web. So under high
// pressure we make those variables. That is done before the plan is applied,
// since lanes take no paths but the input's, while in the lifted graph a flag
// seems to keep everything alive.

#include "lift/Carriers.h"

#include "engine/graph/Dominators.h"
#include "ir/Instructions.h"
#include "lift/RegionUniformity.h"
#include "repair/Repair.h"

#include <numeric>

namespace structurize {
namespace {

using engine::BlockIndex;
using engine::PlannedBlock;

/// Up to this pressure, what phis cost more does not lower a GPU's occupancy.
constexpr size_t FewValues = 8;

/// The blocks from First to Last; none while First is none.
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

/// How many values cross each block.
class Pressure {
public:
  explicit Pressure(size_t Blocks) : Steps(Blocks + 1) {}

  void add(const BlockSpan &Span, unsigned Values) {
    Steps[Span.First] += Values;
    Steps[Span.Last + 1] -= Values;
  }
  size_t highest() const {
    std::vector<int64_t> Sums(Steps.size());
    std::partial_sum(Steps.begin(), Steps.end(), Sums.begin());
    return *llvm::max_element(Sums);
  }

private:
  /// What each block has more than the one before.
  std::vector<int64_t> Steps;
};

Node asNode(BlockIndex At) { return Node(static_cast<uint32_t>(At)); }

class CarrierChooser {
public:
  CarrierChooser(Lifting &Lift, const engine::Plan &Planned)
      : Lift(Lift), Planned(Planned), Plan(Planned.Blocks),
        Rules(Lift.Function), Flow(Lift.Function, FlowGraph::Form::Flat),
        Places(Flow.size()) {
    for (BlockIndex At : Plan.keys())
      if (Node Code = Plan[At].CodeOf; Code < Lift.Blocks.size())
        Places[Flow.nodeOf(Lift.Blocks[Code])] = At;
  }

  Error run() {
    if (Planned.hasFlags())
      if (Error E = findBrokenUses())
        return E;
    findDetours();
    auto IsUniform = [&](Value V) { return isUniform(V); };
    if (!keepsPhis()) {
      std::vector<Value> Variables = demoteWebs(
          Lift.Function, Flow, Lift.Target.Pool, brokenValues(), IsUniform);
      if (Lift.Options.Spilled)
        llvm::append_range(*Lift.Options.Spilled, Variables);
      groupSlots(Sharing::AcrossWebs);
    } else if (llvm::any_of(Planned.Rounds, [](const engine::Round &Each) {
                 return Each.BreaksDominance;
               })) {
      // No phi can be placed for a value that goes round a dispatch loop.
      demote(Lift.Function, Flow, Lift.Target.Pool, {}, brokenValues(),
             IsUniform);
    }
    return Error::success();
  }

private:
  bool isUniform(Value V) {
    if (Lift.Options.IsUniformId)
      return sourceId(V) != 0 && Lift.Options.IsUniformId(sourceId(V));
    if (!Uniform)
      Uniform.emplace(Lift.Blocks, Lift.Input.Graph, Lift.Target,
                      ArrayRef<Operation *>());
    return Uniform->isUniformInSubgroup(V);
  }

  Error findBrokenUses() {
    std::vector<Arc> Arcs;
    for (BlockIndex At : Plan.keys())
      for (const engine::Edge &Out : Plan[At].Edges)
        Arcs.push_back({asNode(At), asNode(Out.To)});
    Tree Dominators = dominatorTree(Digraph(Plan.size(), Arcs));
    return findCrossingUses(Lift.Function, Flow,
                            [&](Value, Node From, Node To) {
                              return !Dominators.encloses(asNode(Places[From]),
                                                          asNode(Places[To]));
                            })
        .moveInto(Broken);
  }

  std::vector<Value> brokenValues() {
    std::vector<Value> Values;
    llvm::copy_if(llvm::make_first_range(Broken), std::back_inserter(Values),
                  [&](Value V) { return Rules.passage(V).ByVariable; });
    return Values;
  }

  /// Finds, for each node, the added joins that the operands for its phis
  /// pass.
  void findDetours() {
    Detours.resize(Planned.Graph.size());
    Table<BlockIndex, unsigned> Predecessors(Plan.size());
    for (const PlannedBlock &From : Plan)
      for (const engine::Edge &Out : From.Edges)
        ++Predecessors[Out.To];
    for (BlockIndex At : Plan.keys()) {
      if (Plan[At].EndsIn == engine::Terminator::Select)
        for (Node To : Planned.Graph.successors(Plan[At].BranchOf))
          Detours[To].add(At);
      for (const engine::Edge &Out : Plan[At].Edges) {
        if (Out.Destination == NoNode)
          continue;
        if (Plan[At].EndsIn == engine::Terminator::Dispatch)
          Detours[Out.Destination].add(At);
        if (Plan[Out.To].CodeOf == NoNode && Predecessors[Out.To] > 1)
          Detours[Out.Destination].add(Out.To);
      }
    }
    Table<Node, BlockIndex> CodeAt(Planned.Graph.size());
    for (BlockIndex At : Plan.keys())
      if (Plan[At].CodeOf != NoNode)
        CodeAt[Plan[At].CodeOf] = At;
    for (const engine::Round &Each : llvm::reverse(Planned.Rounds))
      for (const engine::Multiplexer &Added : Each.Multiplexers) {
        Detours[Added.entry()].add(CodeAt[Added.entry()]);
        for (Node To : Added.Targets)
          Detours[To].add(Detours[Added.entry()]);
      }
  }

  /// Visits the phis whose operands travel in slots.
  void forEachDetoured(function_ref<void(Node, BlockArgument)> Visit) const {
    for (Node N : Lift.Blocks.keys().withoutFirst())
      if (!Detours[N].First.isNone())
        for (BlockArgument Phi : Lift.Blocks[N]->getArguments())
          Visit(N, Phi);
  }

  /// Two phis interfere only if one block has both, since a lane is bound for
  /// one block.
  void groupSlots(Sharing Allowed) {
    DenseMap<Value, uint32_t> &Groups = Lift.Target.SlotGroups;
    Groups.clear();
    // Without flags, no two blocks have their operands on the way at once.
    if (!Planned.hasFlags())
      return;
    StepCap Cap(Flow.graph());
    auto IsUniform = [&](Value V) { return isUniform(V); };
    Colouring Slots(IsUniform, Cap);
    DenseMap<Value, RangeIndex> Ranges;
    forEachDetoured([&](Node N, BlockArgument Phi) {
      Ranges[Phi] = Rules.passage(Phi.getType()).MayShare
                        ? Slots.add(Phi, LiveSegment{N, N, Phi})
                        : Slots.addUnshared();
    });
    forEachDetoured([&](Node, BlockArgument Phi) {
      for (const FlowGraph::Edge &E :
           Flow.incoming(Flow.nodeOf(Phi.getOwner()))) {
        Value Passed = E.operand(Phi).get();
        if (Operation *Source = Passed.getDefiningOp();
            Source && (isGlobal(Source) || isa<spirv::UndefOp>(Source)))
          continue;
        auto [Known, IsNew] = Ranges.try_emplace(Passed);
        if (IsNew)
          Known->second = Slots.add(Passed, {});
        Slots.relate(Ranges.at(Phi), Known->second);
      }
    });
    Table<RangeIndex, Colour> Colours = Slots.run(Allowed);
    DenseMap<Colour, uint32_t> Numbers;
    forEachDetoured([&](Node, BlockArgument Phi) {
      Groups[Phi] = Numbers.try_emplace(Colours[Ranges.at(Phi)], Numbers.size())
                        .first->second;
    });
  }

  /// Of all but the slots.
  Pressure findFixedPressure() const {
    Pressure Found(Plan.size());
    for (const auto &[V, Uses] : Broken) {
      BlockSpan Span;
      Span.add(Places[Flow.nodeOf(Value(V).getParentBlock())]);
      for (OpOperand *Use : Uses)
        Span.add(Places[Flow.nodeOf(Use->getOwner()->getBlock())]);
      Found.add(Span, 1);
    }
    // A block can be the merge of one construct and the header of another.
    DenseSet<Node> Counted{FirstNode};
    for (BlockIndex At : Plan.keys()) {
      const PlannedBlock &Header = Plan[At];
      if (Header.IsKept || (Header.Heads != engine::Construct::Switch &&
                            Header.Heads != engine::Construct::Loop))
        continue;
      for (BlockIndex Join : {At, Header.Merge, Header.Continue})
        if (Node Code = Join.isNone() ? NoNode : Plan[Join].CodeOf;
            Code < Lift.Blocks.size() && Detours[Code].First.isNone() &&
            Counted.insert(Code).second)
          Found.add({Join, Join}, Lift.Blocks[Code]->getNumArguments());
    }
    return Found;
  }

  Pressure withSlots(Pressure Sum) const {
    std::vector<BlockSpan> Slots;
    forEachDetoured([&](Node N, BlockArgument Phi) {
      uint32_t Group = Lift.Target.slotGroupOf(Phi);
      Slots.resize(std::max<size_t>(Slots.size(), Group + 1));
      Slots[Group].add(Detours[N]);
    });
    for (const BlockSpan &Span : Slots)
      Sum.add(Span, 1);
    return Sum;
  }

  /// Webs keep their slots to themselves while those stay few.
  bool keepsPhis() {
    if (Lift.Options.Phis == PhiLimit::Any)
      groupSlots(Sharing::AcrossWebs);
    if (Lift.Options.Phis != PhiLimit::Few)
      return Lift.Options.Phis == PhiLimit::Any;
    Pressure Fixed = findFixedPressure();
    bool IsHigh = Fixed.highest() > FewValues;
    forEachDetoured([&](Node, BlockArgument Phi) {
      IsHigh |= Phi.getArgNumber() >= FewValues;
    });
    return !IsHigh &&
           llvm::any_of(std::array{Sharing::WithinWebs, Sharing::AcrossWebs},
                        [&](Sharing Allowed) {
                          groupSlots(Allowed);
                          return withSlots(Fixed).highest() <= FewValues;
                        });
  }

  Lifting &Lift;
  const engine::Plan &Planned;
  const engine::PlannedBlocks &Plan;
  ValueRules Rules;
  FlowGraph Flow;
  /// Where the code of each of its nodes goes.
  Table<Node, BlockIndex> Places;
  CrossingUses Broken;
  /// By the plan's nodes.
  Table<Node, BlockSpan> Detours;
  std::optional<RegionUniformity> Uniform;
};

} // namespace

bool hasManyRegisters(const BlockTable &Blocks) {
  constexpr size_t Many = 2 * FewValues;
  auto IsVariable = [](Operation &Inst) { return isVariable(opcodeOf(&Inst)); };
  return size_t(llvm::count_if(*Blocks[FirstNode], IsVariable)) > Many ||
         llvm::any_of(llvm::drop_begin(Blocks),
                      [](Block *B) { return B->getNumArguments() > Many; });
}

Error chooseCarriers(Lifting &Lift, const engine::Plan &Planned) {
  // Without flags, only the phis of one block cross anything together.
  size_t Staying = Lift.Options.Phis == PhiLimit::None ? 0 : FewValues;
  if (!Planned.hasFlags() &&
      llvm::all_of(llvm::drop_begin(Lift.Blocks),
                   [&](Block *B) { return B->getNumArguments() <= Staying; }))
    return Error::success();
  return CarrierChooser(Lift, Planned).run();
}

} // namespace structurize

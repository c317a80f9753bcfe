// Writes a plan's blocks in the terms of the graph API. The plan says which
// node the lanes on an edge are bound for. The result has to say instead which
// flags to set and to test, and there are two kinds of those:
//
// - Each multiplexer has a flag, which Redirect.h handles.
// - One more, the join flag, is for the blocks where lanes with different
//   destinations meet. An edge with one destination sets it if the block that
//   it leads to tests it, or passes lanes with several destinations on.
//
// The blocks are those of the plan, with three changes:
//
// - Where the plan opens a construct between a node's code and its branch, the
//   code moves in with the branch. So no condition outlives its block.
// - If both edges of a branch leave by exits and may set the same flag, the
//   nearer one gets a block of its own. Assignments.cpp says why.
// - If the policy allows no switch, the empty switches of the plan become rows
//   of selections, which nest no deeper:
//
//      switch (s) {                          flag = C;
//      case 4:  flag = A; break;     =>      if (s == 4) flag = A;
//      case 7:  flag = B; break;             if (s == 7) flag = B;
//      default: flag = C; break; }
//
// The nodes that the engine added have no number in the result.

#include "Redirect.h"
#include "Result.h"

#include <algorithm>

namespace structurize::graph {
namespace {

using engine::BlockIndex;
using engine::Construct;
using engine::Edge;
using engine::PlannedBlock;
using engine::Terminator;

static_assert(NoNode == SPVS_GRAPH_NONE &&
              BlockIndex::none() == SPVS_GRAPH_NONE);
static_assert(int(Construct::Selection) == SPVS_GRAPH_SELECTION &&
              int(Construct::Switch) == SPVS_GRAPH_SWITCH &&
              int(Construct::Loop) == SPVS_GRAPH_LOOP);

class BlockWriter {
public:
  BlockWriter(const engine::Plan &Planned, const engine::Problem &Input,
              const engine::Policy &Rules, ResultStorage &Output)
      : Planned(Planned), Blocks(Planned.Blocks), Input(Input), Rules(Rules),
        Output(Output), Redirected(redirectEdges(Planned, Input.Graph)),
        JoinFlag(static_cast<uint32_t>(Redirected.RoundOfFlag.size())),
        EdgeFor(Planned.Graph.size()), IsShared(Blocks.size()),
        IsCase(Blocks.size()), NumberOf(Blocks.size()) {}

  FlagClasses run() {
    findSharedBlocks();
    uint32_t Count = 0;
    for (BlockIndex At; At < Blocks.size(); At = next(At))
      NumberOf[At] = std::exchange(Count, Count + lengthOf(At));
    Output.Blocks.reserve(Count);
    for (BlockIndex At; At < Blocks.size(); At = next(At))
      write(At);
    link();
    FlagClasses Classes = std::move(Redirected.RoundOfFlag);
    Classes.push_back(static_cast<uint32_t>(Planned.Rounds.size()));
    return Classes;
  }

private:
  void findSharedBlocks() {
    Table<BlockIndex, bool> IsReached(Blocks.size());
    for (const PlannedBlock &Block : Blocks) {
      if (Block.Heads == Construct::Loop)
        IsShared[Block.Continue] = true;
      for (const Edge &Out : Block.Edges) {
        if (IsReached[Out.To])
          IsShared[Out.To] = true;
        IsReached[Out.To] = true;
        if (Block.Heads == Construct::Switch && Out.To != Block.Merge)
          IsCase[Out.To] = true;
      }
    }
  }

  uint32_t nameOf(Node N) const {
    return N < Input.Graph.size() ? uint32_t(N) : SPVS_GRAPH_NONE;
  }
  uint32_t numberOf(BlockIndex At) const {
    return At.isNone() ? SPVS_GRAPH_NONE : NumberOf[At];
  }

  /// The value of the join flag for lanes that are bound for the node. The
  /// addition wraps engine::NoFlag round to 0, which no test compares with.
  uint32_t valueFor(Node Destination) const {
    return Planned.Flags[Destination] + 1;
  }

  /// Whether the join flag must be set on entry to the block.
  bool readsJoinFlag(BlockIndex At) const {
    const PlannedBlock &Block = Blocks[At];
    return Block.EndsIn == Terminator::Dispatch ||
           (Block.Edges.size() == 1 && Block.Edges[0].Destination == NoNode);
  }

  bool becomesRow(BlockIndex At) const {
    return Blocks[At].Heads == Construct::Switch && !Rules.AllowsCodeInSwitch;
  }

  /// Returns the edge that needs a block of its own, or null. A back edge or a
  /// fallthrough cannot have one, but never sets the join flag either.
  const Edge *edgeToSplit(BlockIndex At) const {
    const PlannedBlock &Block = Blocks[At];
    if (Block.EndsIn != Terminator::Original || Block.Edges.size() != 2 ||
        Block.Heads == Construct::Switch)
      return nullptr;
    const Edge *Near = &Block.Edges.front(), *Far = &Block.Edges.back();
    if (Far->To < Near->To)
      std::swap(Near, Far);
    // Only the edges to added nodes set the flags of multiplexers.
    bool MayClash =
        (readsJoinFlag(Near->To) && readsJoinFlag(Far->To)) ||
        std::min(Near->Destination, Far->Destination) >= Input.Graph.size();
    return MayClash && IsShared[Near->To] && IsShared[Far->To] &&
                   Near->To > At && !IsCase[Near->To]
               ? Near
               : nullptr;
  }

  /// Returns the next block that has a place in the result. A row takes that of
  /// its switch's cases.
  BlockIndex next(BlockIndex At) const {
    return becomesRow(At) ? Blocks[At].Merge : At + 1;
  }

  /// Returns how many blocks of the result stand for a block of the plan.
  uint32_t lengthOf(BlockIndex At) const {
    if (!becomesRow(At))
      return edgeToSplit(At) ? 2 : 1;
    Span<Node> Cases = Input.Graph.successors(Blocks[At].BranchOf);
    return static_cast<uint32_t>(
        2 * (Cases.size() -
             std::count(Cases.begin(), Cases.end(), Cases[Cases.size() - 1])));
  }

  /// Appends a block that ends in a jump, and has no edge yet.
  spvs_graph_block &addBlock() {
    constexpr uint32_t None = SPVS_GRAPH_NONE;
    Output.Blocks.push_back({None, SPVS_GRAPH_JUMP, None, None,
                             SPVS_GRAPH_PLAIN, None, None, None});
    return Output.Blocks.back();
  }
  uint32_t nextNumber() const {
    return static_cast<uint32_t>(Output.Blocks.size());
  }

  // These add to the last block, and to its last edge.

  void addEdge(uint32_t To, uint32_t Value = SPVS_GRAPH_NONE) {
    Output.Edges.push_back({To, Value});
    ++Output.Blocks.back().edge_count;
  }
  void addSetting(spvs_graph_setting Setting) {
    Output.Settings.push_back(Setting);
    ++Output.Edges.back().setting_count;
  }
  void setMultiplexerFlags(const RedirectedEdge &Taken) {
    for (spvs_graph_setting Setting : Taken.Settings)
      addSetting(Setting);
  }
  void setJoinFlag(const Edge &Out) {
    if (Out.Destination != NoNode && readsJoinFlag(Out.To))
      addSetting({JoinFlag, valueFor(Out.Destination)});
  }
  void addJump(const Edge &Out) {
    addEdge(NumberOf[Out.To]);
    setJoinFlag(Out);
  }

  void write(BlockIndex At) {
    const PlannedBlock &Block = Blocks[At];
    assert(NumberOf[At] == nextNumber() && "lengthOf must foresee each block");
    assert(Block.EndsIn != Terminator::Select && "the API has no selects");
    if (becomesRow(At))
      return writeRow(Block);
    spvs_graph_block &Written = addBlock();
    Written.code_of = nameOf(Block.BranchOf);
    Written.heads = static_cast<uint32_t>(Block.Heads);
    Written.merge = numberOf(Block.Merge);
    Written.continue_target = numberOf(Block.Continue);
    Written.keeps_merge_of = nameOf(Block.IsKept ? Block.HintOf : NoNode);
    if (Block.EndsIn == Terminator::Original)
      writeBranch(Block, edgeToSplit(At), Written);
    else if (Block.EndsIn == Terminator::Dispatch)
      writeDispatch(Block, Written);
    else if (Block.EndsIn == Terminator::Unreachable)
      Written.terminator = SPVS_GRAPH_UNREACHABLE;
    else
      addJump(Block.Edges[0]);
  }

  void writeBranch(const PlannedBlock &Block, const Edge *Split,
                   spvs_graph_block &Written) {
    const RedirectedBranch &Branch = Redirected.Branches[Block.BranchOf];
    if (Block.Edges.size() == 1 && Block.Heads != Construct::Switch) {
      addJump(Block.Edges[0]);
      return setMultiplexerFlags(Branch.Edges[0]);
    }
    Written.terminator = Block.Edges.empty()              ? SPVS_GRAPH_LEAVE
                         : Branch.Flag != SPVS_GRAPH_NONE ? SPVS_GRAPH_TEST
                                                          : SPVS_GRAPH_BRANCH;
    Written.branch_of = nameOf(Block.BranchOf);
    Written.flag = Branch.Flag;
    // The plan has one edge for each distinct successor, and the result one for
    // each successor of the input.
    for (const Edge &Out : Block.Edges)
      EdgeFor[Out.Destination] = &Out;
    for (const RedirectedEdge &Taken : Branch.Edges) {
      const Edge *Out = EdgeFor[Taken.To];
      addEdge(Out == Split ? nextNumber() : NumberOf[Out->To], Taken.Value);
      setMultiplexerFlags(Taken);
      if (Out != Split)
        setJoinFlag(*Out);
    }
    if (Split) {
      addBlock();
      addJump(*Split);
    }
  }

  /// Writes a test of the join flag. Its lanes have set the flag already.
  void writeDispatch(const PlannedBlock &Block, spvs_graph_block &Written) {
    Written.terminator = SPVS_GRAPH_TEST;
    Written.flag = JoinFlag;
    for (const Edge &Out : Block.Edges)
      addEdge(NumberOf[Out.To], &Out == &Block.Edges.back()
                                    ? SPVS_GRAPH_NONE
                                    : valueFor(Out.Destination));
  }

  /// Writes a selection for each label that does not lead where the default
  /// does. Each ends at the next, and the last at the switch's merge block.
  void writeRow(const PlannedBlock &Switch) {
    Span<Node> Cases = Input.Graph.successors(Switch.BranchOf);
    const std::vector<RedirectedEdge> &Edges =
        Redirected.Branches[Switch.BranchOf].Edges;
    auto SetFlagsFor = [&](const RedirectedEdge &Taken) {
      setMultiplexerFlags(Taken);
      setJoinFlag({Switch.Merge, Taken.To});
    };
    uint32_t First = nextNumber();
    for (const RedirectedEdge &Taken : Edges) {
      if (Cases[Taken.Value] == Cases[Cases.size() - 1])
        continue;
      uint32_t Header = nextNumber(), Arm = Header + 1, Merge = Header + 2;
      spvs_graph_block &Test = addBlock();
      Test.terminator = SPVS_GRAPH_BRANCH;
      Test.branch_of = Switch.BranchOf;
      Test.heads = SPVS_GRAPH_SELECTION;
      Test.merge = Merge;
      addEdge(Arm, Taken.Value);
      addEdge(Merge);
      if (Header == First) {
        Test.code_of = Switch.BranchOf;
        SetFlagsFor(Edges.back());
      }
      addBlock();
      addEdge(Merge);
      SetFlagsFor(Taken);
    }
  }

  /// Sets the pointers, now that the vectors no longer move.
  void link() {
    const spvs_graph_setting *Setting = Output.Settings.data();
    for (spvs_graph_edge &Out : Output.Edges)
      Out.settings = std::exchange(Setting, Setting + Out.setting_count);
    const spvs_graph_edge *Out = Output.Edges.data();
    for (spvs_graph_block &Written : Output.Blocks)
      Written.edges = std::exchange(Out, Out + Written.edge_count);
    Output.blocks = Output.Blocks.data();
    Output.block_count = nextNumber();
  }

  const engine::Plan &Planned;
  const engine::PlannedBlocks &Blocks;
  const engine::Problem &Input;
  const engine::Policy &Rules;
  ResultStorage &Output;
  RedirectedGraph Redirected;
  /// The number of the join flag, which follows those of the multiplexers.
  uint32_t JoinFlag;
  /// For the branch that is being written, the planned edge to each successor.
  Table<Node, const Edge *> EdgeFor;
  /// The blocks that cannot take an edge's settings; see Assignments.cpp.
  Table<BlockIndex, bool> IsShared;
  Table<BlockIndex, bool> IsCase;
  /// The place of each block in the result.
  Table<BlockIndex, uint32_t> NumberOf;
};

} // namespace

FlagClasses writeBlocks(const engine::Plan &Planned,
                        const engine::Problem &Input,
                        const engine::Policy &Rules, ResultStorage &Result) {
  return BlockWriter(Planned, Input, Rules, Result).run();
}

void listCases(ResultStorage &Result) {
  std::vector<spvs_graph_edge> &Sorted = Result.SortedEdges;
  for (spvs_graph_block &Block : Result.Blocks) {
    if (Block.heads != SPVS_GRAPH_SWITCH)
      continue;
    // naga computes wrong values for a label with the default's target.
    for (const spvs_graph_edge &Out : edgesOf(Block))
      if (Out.to != Block.edges[Block.edge_count - 1].to) {
        Sorted.push_back(Out);
        ++Block.case_count;
      }
    // A case stands just before the one that it falls into, and so the order of
    // the blocks is the one in which SPIR-V needs the labels.
    std::sort(Sorted.end() - Block.case_count, Sorted.end(),
              [](const spvs_graph_edge &A, const spvs_graph_edge &B) {
                return std::pair(A.to, A.value) < std::pair(B.to, B.value);
              });
  }
  const spvs_graph_edge *Case = Sorted.data();
  for (spvs_graph_block &Block : Result.Blocks)
    Block.cases = std::exchange(Case, Case + Block.case_count);
}

} // namespace structurize::graph

// Runs the views of a result as their clients would, and checks their shapes.

#include "TestGraph.h"

namespace {

/// One lane, which runs the input in step with the result.
class Lane {
public:
  Lane(const TestGraph &Graph, const spvs_graph_result &Result,
       std::mt19937 &Random)
      : Flags(Result.flag_count, None), Graph(Graph), Random(Random) {}

  /// Checks that the block is next in the input, and chooses its successor.
  bool runs(uint32_t Block) {
    if (!EXPECT(Block == Next))
      return false;
    Current = Block;
    const std::vector<uint32_t> &Targets = Graph.Targets[Block];
    Choice = Targets.empty() ? None : uint32_t(Random() % Targets.size());
    Next = Targets.empty() ? None : Targets[Choice];
    return true;
  }
  bool leaves(uint32_t Block) const {
    return EXPECT(Block == Current && Next == None);
  }
  /// What a terminator or a statement selects by: a successor, or a flag.
  uint32_t selector(uint32_t Block, uint32_t Flag) const {
    EXPECT(Block == None ? Flags.at(Flag) != None : Block == Current);
    return Block == None ? Flags.at(Flag) : Choice;
  }
  void set(const spvs_graph_setting *Settings, uint32_t Count) {
    std::for_each_n(Settings, Count, [&](const spvs_graph_setting &Setting) {
      Flags.at(Setting.flag) = Setting.value;
    });
  }

  std::vector<uint32_t> Flags;

private:
  const TestGraph &Graph;
  std::mt19937 &Random;
  uint32_t Current = None, Choice = None, Next = 0;
};

/// How many input blocks a lane runs before it is stopped.
constexpr unsigned Fuel = 150;

class TreeWalker {
public:
  enum class Ending : uint8_t { Falls, Breaks, Continues, Stops, Fails };

  TreeWalker(const TestGraph &Graph, const spvs_graph_result &Result,
             std::mt19937 &Random)
      : Running(Graph, Result, Random) {}

  Ending runList(const spvs_graph_statement *S) {
    Ending How = Ending::Falls;
    for (; S && How == Ending::Falls; S = S->next)
      How = run(*S);
    return How;
  }

private:
  Ending run(const spvs_graph_statement &S) {
    switch (static_cast<spvs_graph_statement_kind>(S.kind)) {
    case SPVS_GRAPH_STMT_CODE:
      return !Running.runs(S.block) ? Ending::Fails
             : ++BlocksRun == Fuel  ? Ending::Stops
                                    : Ending::Falls;
    case SPVS_GRAPH_STMT_ASSIGN:
      Running.Flags.at(S.flag) = S.value;
      return Ending::Falls;
    case SPVS_GRAPH_STMT_IF:
      return runList((Running.selector(S.block, S.flag) == S.value) !=
                             (S.negated == 1)
                         ? S.body
                         : S.otherwise);
    case SPVS_GRAPH_STMT_LOOP:
      return runLoop(S);
    case SPVS_GRAPH_STMT_SWITCH:
      return runSwitch(S);
    case SPVS_GRAPH_STMT_BREAK:
      return Ending::Breaks;
    case SPVS_GRAPH_STMT_CONTINUE:
      return Ending::Continues;
    case SPVS_GRAPH_STMT_LEAVE:
      return Running.leaves(S.block) ? Ending::Stops : Ending::Fails;
    }
    return Ending::Fails;
  }

  Ending runLoop(const spvs_graph_statement &Loop) {
    for (;;) {
      unsigned Before = BlocksRun;
      Ending How = runList(Loop.body);
      if (How != Ending::Falls && How != Ending::Continues)
        return How == Ending::Breaks ? Ending::Falls : How;
      // An iteration without code can only pass a lane on to an inner loop.
      if (Before == BlocksRun && !EXPECT(++IdleIterations < 100 * Fuel))
        return Ending::Fails;
    }
  }

  Ending runSwitch(const spvs_graph_statement &Switch) {
    uint32_t Selector = Running.selector(Switch.block, Switch.flag);
    Ending How =
        runList(std::find_if(Switch.cases, Switch.cases + Switch.case_count - 1,
                             [&](const spvs_graph_case &Case) {
                               return std::count(Case.values,
                                                 Case.values + Case.value_count,
                                                 Selector) != 0;
                             })
                    ->body);
    if (!EXPECT(How != Ending::Falls && How != Ending::Continues))
      return Ending::Fails;
    return How == Ending::Breaks ? Ending::Falls : How;
  }

  Lane Running;
  unsigned BlocksRun = 0, IdleIterations = 0;
};

/// Returns how deep the list nests, and adds a bit to Kinds for each kind of
/// statement in it.
unsigned measureTree(const spvs_graph_statement *S, uint32_t &Kinds) {
  unsigned Depth = 0;
  for (; S; S = S->next) {
    Kinds |= 1U << S->kind;
    EXPECT(S->kind != SPVS_GRAPH_STMT_IF || S->body);
    for (const spvs_graph_statement *Inner : {S->body, S->otherwise})
      if (Inner)
        Depth = std::max(Depth, 1 + measureTree(Inner, Kinds));
    for (uint32_t I = 0; I < S->case_count; ++I) {
      EXPECT((S->cases[I].value_count == 0) == (I + 1 == S->case_count));
      Depth = std::max(Depth, 1 + measureTree(S->cases[I].body, Kinds));
    }
  }
  return Depth;
}

} // namespace

bool blocksRunAlike(const TestGraph &Graph, const spvs_graph_result &Result,
                    SetsFlags Where, std::mt19937 &Random) {
  Lane Running(Graph, Result, Random);
  uint32_t Position = 0, BlocksWithoutCode = 0;
  for (unsigned BlocksRun = 0; BlocksRun < Fuel;) {
    const spvs_graph_block &Block = Result.blocks[Position];
    if (Block.code_of != None) {
      if (!Running.runs(Block.code_of))
        return false;
      ++BlocksRun;
      BlocksWithoutCode = 0;
    }
    if (!EXPECT(Block.terminator != SPVS_GRAPH_UNREACHABLE) ||
        !EXPECT(++BlocksWithoutCode <= 2 * Result.block_count))
      return false;
    if (Block.terminator == SPVS_GRAPH_LEAVE)
      return Running.leaves(Block.branch_of);
    if (Where == SetsFlags::InBlocks)
      Running.set(Block.assignments, Block.assignment_count);

    const spvs_graph_edge *Taken = Block.edges + Block.edge_count - 1;
    if (Block.terminator != SPVS_GRAPH_JUMP) {
      uint32_t Selector = Running.selector(Block.branch_of, Block.flag);
      auto Offer = [&](const spvs_graph_edge &Out) {
        Taken = Out.value == Selector ? &Out : Taken;
      };
      if (Where == SetsFlags::InBlocks && Block.heads == SPVS_GRAPH_SWITCH)
        std::for_each_n(Block.cases, Block.case_count, Offer);
      else
        std::for_each_n(Block.edges, Block.edge_count - 1, Offer);
    }
    if (Where == SetsFlags::OnEdges)
      Running.set(Taken->settings, Taken->setting_count);
    Position = Taken->to;
  }
  return true;
}

bool treeRunsAlike(const TestGraph &Graph, const spvs_graph_result &Result,
                   std::mt19937 &Random) {
  return EXPECT(TreeWalker(Graph, Result, Random).runList(Result.tree) ==
                TreeWalker::Ending::Stops);
}

bool hasPromisedShape(const TestGraph &Graph, const spvs_graph_result &Result) {
  int FailuresBefore = Failures;
  auto Has = [&](uint32_t Rule) { return (Graph.Policy.rules & Rule) != 0; };
  bool HasTree = (Graph.Policy.options & SPVS_GRAPH_BUILD_TREE) != 0;
  unsigned Declared = 0;
  std::for_each_n(Result.blocks, Result.block_count, [&](const auto &Block) {
    Declared += Block.keeps_merge_of != None ? 1 : 0;
    if (Block.heads == SPVS_GRAPH_LOOP &&
        (HasTree || Has(SPVS_GRAPH_EMPTY_CONTINUE))) {
      const spvs_graph_block &Continue = Result.blocks[Block.continue_target];
      EXPECT(Continue.code_of == None && Continue.assignment_count == 0 &&
             Continue.edge_count == 1 && Continue.edges->setting_count == 0);
    }
    if (Has(SPVS_GRAPH_NO_SWITCH)) {
      EXPECT(Block.heads != SPVS_GRAPH_SWITCH && Block.edge_count <= 2);
    } else if (Block.branch_of != None) {
      EXPECT(Block.branch_of == Block.code_of &&
             Block.edge_count == Graph.Targets[Block.code_of].size());
      for (uint32_t I = 0; I < Block.edge_count; ++I)
        EXPECT(Block.edges[I].value == I);
    }
  });

  uint32_t Kinds = 0;
  unsigned Depth = measureTree(Result.tree, Kinds);
  EXPECT(HasTree == (Result.tree != nullptr));
  // An if that only breaks or continues is no construct, but is a level here.
  EXPECT(Depth <= (Graph.Policy.max_depth != 0 ? Graph.Policy.max_depth : 127) +
                      Declared + 1);
  EXPECT(!Has(SPVS_GRAPH_NO_CONTINUE | SPVS_GRAPH_NO_EARLY_EXIT) ||
         (Kinds & 1U << SPVS_GRAPH_STMT_CONTINUE) == 0);
  return Failures == FailuresBefore;
}

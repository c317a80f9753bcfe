// Reads a result's blocks as a tree of statements. A construct is a range of
// blocks with one entry, so it is enough to follow the edges. Each edge becomes
// its settings, and then one of three things:
//
// - nothing, if it goes to the end of the innermost arm or loop body;
// - a break or a continue, if it goes to one of those exits;
// - or else the statements of its target, to which only this edge leads.
//
//      1: H; loop to 4, continue 3; branch 2, 4
//        2: B; branch 3, 4 (flag = 1)
//        3: jump 1
//
//  =>  loop { H; if (!h) break; B; if (!b) { flag = 1; break; } }
//
// The policy has ruled out the edges that would be none of these: a
// fallthrough, a loop's exit from inside a switch, and a jump from the middle
// of an arm to its end. It has also left the continue constructs empty.
//
// Constructs nest as deep as the input declares, so this does not recurse.

#include "Result.h"

namespace structurize::graph {
namespace {

/// A list of statements that is being built.
struct OpenList {
  /// Where the pointer to the next statement goes.
  const spvs_graph_statement **Tail;
  /// The blocks that the end of the list, a break and a continue lead to.
  uint32_t End = SPVS_GRAPH_NONE;
  uint32_t BreakTo = SPVS_GRAPH_NONE;
  uint32_t ContinueTo = SPVS_GRAPH_NONE;

  /// Returns a list inside this one, which has the same exits.
  OpenList nested(const spvs_graph_statement *&First, uint32_t NewEnd) const {
    return {&First, NewEnd, BreakTo, ContinueTo};
  }
  bool isJumpTo(uint32_t Block) const {
    return Block == BreakTo || Block == ContinueTo;
  }
};

class StatementBuilder {
public:
  explicit StatementBuilder(ResultStorage &Result) : Result(Result) {
    // Statements point to each other, so their vectors must not move. A block
    // gives at most a loop, its code and its terminator, and an edge a jump.
    Result.Statements.reserve(3 * Result.Blocks.size() + Result.Edges.size() +
                              Result.Settings.size());
    Result.Cases.reserve(Result.Edges.size());
    Result.CaseValues.reserve(Result.SortedEdges.size());
  }

  void run() {
    Work.push_back({0, {&Result.tree}});
    while (!Work.empty()) {
      auto [Block, List] = Work.back();
      Work.pop_back();
      addBlock(Result.Blocks[Block], List);
    }
    for (spvs_graph_statement &If : Result.Statements)
      if (If.kind == SPVS_GRAPH_STMT_IF && !If.body) {
        std::swap(If.body, If.otherwise);
        If.negated ^= 1;
      }
  }

private:
  spvs_graph_statement &append(OpenList &List, spvs_graph_statement_kind Kind,
                               uint32_t Block = SPVS_GRAPH_NONE,
                               uint32_t Flag = SPVS_GRAPH_NONE,
                               uint32_t Value = SPVS_GRAPH_NONE) {
    assert(Result.Statements.size() < Result.Statements.capacity() &&
           "the statements must not move");
    Result.Statements.push_back({Kind, Block, Flag, Value});
    spvs_graph_statement &Added = Result.Statements.back();
    *std::exchange(List.Tail, &Added.next) = &Added;
    return Added;
  }

  /// Completes the list with all that the edge leads to.
  void follow(const spvs_graph_edge &Out, OpenList List) {
    for (auto [Flag, Value] : settingsOf(Out))
      append(List, SPVS_GRAPH_STMT_ASSIGN, SPVS_GRAPH_NONE, Flag, Value);
    if (Out.to == List.End)
      return;
    if (List.isJumpTo(Out.to))
      append(List, Out.to == List.BreakTo ? SPVS_GRAPH_STMT_BREAK
                                          : SPVS_GRAPH_STMT_CONTINUE);
    else
      Work.push_back({Out.to, List});
  }

  /// Completes the list with the block and all that comes after it.
  void addBlock(const spvs_graph_block &Block, OpenList List) {
    if (Block.heads == SPVS_GRAPH_LOOP) {
      spvs_graph_statement &Loop =
          append(List, SPVS_GRAPH_STMT_LOOP, Block.keeps_merge_of);
      Work.push_back({Block.merge, List});
      List = {&Loop.body, Block.continue_target, Block.merge,
              Block.continue_target};
    }
    if (Block.code_of != SPVS_GRAPH_NONE)
      append(List, SPVS_GRAPH_STMT_CODE, Block.code_of);
    if (Block.terminator == SPVS_GRAPH_LEAVE)
      append(List, SPVS_GRAPH_STMT_LEAVE, Block.branch_of);
    else if (Block.heads == SPVS_GRAPH_SWITCH)
      addSwitch(Block, List);
    else if (Block.edge_count == 2)
      addIf(Block, List);
    else if (Block.edge_count == 1)
      follow(Block.edges[0], List);
  }

  void addIf(const spvs_graph_block &Block, OpenList List) {
    const spvs_graph_edge *Edges = Block.edges;
    spvs_graph_statement &If = append(List, SPVS_GRAPH_STMT_IF, Block.branch_of,
                                      Block.flag, Edges[0].value);
    if (Block.heads == SPVS_GRAPH_SELECTION) {
      follow(Edges[0], List.nested(If.body, Block.merge));
      follow(Edges[1], List.nested(If.otherwise, Block.merge));
      return Work.push_back({Block.merge, List});
    }
    // One edge is a break or a continue, and the list goes on along the other.
    // If both are, an edge to the list's end needs no statement.
    bool SecondJumps = List.isJumpTo(Edges[1].to) &&
                       (!List.isJumpTo(Edges[0].to) || Edges[0].to == List.End);
    If.negated = SecondJumps ? 1 : 0;
    assert(List.isJumpTo(Edges[If.negated].to) && "the policy has no if-break");
    follow(Edges[If.negated], List.nested(If.body, SPVS_GRAPH_NONE));
    follow(Edges[1 - If.negated], List);
  }

  void addSwitch(const spvs_graph_block &Block, OpenList List) {
    spvs_graph_statement &Switch =
        append(List, SPVS_GRAPH_STMT_SWITCH, Block.branch_of, Block.flag);
    Switch.cases = Result.Cases.data() + Result.Cases.size();
    auto AddCase = [&](const spvs_graph_edge &Out) {
      ++Switch.case_count;
      Result.Cases.push_back(
          {Result.CaseValues.data() + Result.CaseValues.size()});
      follow(Out, {&Result.Cases.back().body, SPVS_GRAPH_NONE, Block.merge});
    };
    for (uint32_t I = 0; I < Block.case_count; ++I) {
      if (I == 0 || Block.cases[I].to != Block.cases[I - 1].to)
        AddCase(Block.cases[I]);
      Result.CaseValues.push_back(Block.cases[I].value);
      ++Result.Cases.back().value_count;
    }
    AddCase(Block.edges[Block.edge_count - 1]);
    Work.push_back({Block.merge, List});
  }

  ResultStorage &Result;
  /// The blocks that are still to be added, each with the list that it ends.
  std::vector<std::pair<uint32_t, OpenList>> Work;
};

} // namespace

void buildStatements(ResultStorage &Result) { StatementBuilder(Result).run(); }

} // namespace structurize::graph

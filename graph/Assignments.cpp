// Moves the settings of the edges into the blocks. SPIR-V has no code on edges,
// and giving an edge a block of its own would often break its rules: a break
// would stop being one, and a back edge would no longer end its loop. So each
// setting goes to one end of its edge:
//
// - It goes to the target, if nothing else leads there and the edge is one of
//   several. A continue target does not count, since it may have to stay empty.
// - Otherwise it goes to the source, and is then made whichever edge is taken:
//
//      if (c) { flag = 1; break; }    =>    flag = 1; if (c) break;
//
// That does no harm on the other edges. Only the branch of a node has settings
// beside other edges. No lane there is still bound for a join, nor for a
// multiplexer of a round whose flags the branch can set. So those flags are
// dead, and another edge that needs one sets it afresh in its target.
//
// It would go wrong if two edges both had to set one variable at the source.
// Blocks.cpp has split one of the two where that is allowed, which it always is
// for the join flag. In the other cases the two flags are of different
// multiplexers, and one of them gets a variable of its own.

#include "Result.h"

namespace structurize::graph {
namespace {

class AssignmentPlacer {
public:
  explicit AssignmentPlacer(ResultStorage &Result)
      : Result(Result), EdgesInto(Result.Blocks.size()) {
    for (const spvs_graph_block &Block : Result.Blocks) {
      if (Block.heads == SPVS_GRAPH_LOOP)
        EdgesInto[Block.continue_target].IsShared = true;
      for (const spvs_graph_edge &Out : edgesOf(Block)) {
        Incoming &Into = EdgesInto[Out.to];
        Into.IsShared |= Into.First && Into.Source != &Block;
        if (!Into.First)
          Into = {&Block, &Out, Into.IsShared};
      }
    }
  }

  void run(const FlagClasses &Classes) {
    renumberFlags(separateClashes(Classes));
    for (uint32_t Number = 0; Number < Result.Blocks.size(); ++Number) {
      spvs_graph_block &Block = Result.Blocks[Number];
      if (const Incoming &Into = EdgesInto[Number];
          Into.First && goesToTarget(*Into.Source, *Into.First))
        assign(Block, *Into.First);
      forEachEdgeSetAtSource(
          Block, [&](const spvs_graph_edge &Out) { assign(Block, Out); });
    }
    const spvs_graph_setting *Next = Result.Assignments.data();
    for (spvs_graph_block &Block : Result.Blocks)
      Block.assignments = std::exchange(Next, Next + Block.assignment_count);
  }

private:
  struct Incoming {
    /// The first edge into the block, and its source. Other edges from that
    /// source are further labels of one case, and have the same settings.
    const spvs_graph_block *Source = nullptr;
    const spvs_graph_edge *First = nullptr;
    /// Whether another block leads here too, or this is a continue target.
    bool IsShared = false;
    /// The last source at which the settings of an edge to here were made.
    const spvs_graph_block *LastSetAt = nullptr;
  };

  bool goesToTarget(const spvs_graph_block &Source,
                    const spvs_graph_edge &Out) const {
    return Source.edge_count > 1 && !EdgesInto[Out.to].IsShared;
  }

  /// Visits one edge to each target that cannot take its settings.
  template <typename Visitor>
  void forEachEdgeSetAtSource(const spvs_graph_block &Block, Visitor Visit) {
    for (const spvs_graph_edge &Out : edgesOf(Block))
      if (!goesToTarget(Block, Out) &&
          std::exchange(EdgesInto[Out.to].LastSetAt, &Block) != &Block)
        Visit(Out);
    for (const spvs_graph_edge &Out : edgesOf(Block))
      EdgesInto[Out.to].LastSetAt = nullptr;
  }

  /// Moves a flag to a new class if one source would set another of its class.
  FlagClasses separateClashes(FlagClasses Classes) {
    // For each class, the last block that sets one of its flags. The join flag
    // comes last, and has the highest class.
    std::vector<const spvs_graph_block *> SetAt(Classes.back() + 1);
    for (const spvs_graph_block &Block : Result.Blocks)
      forEachEdgeSetAtSource(Block, [&](const spvs_graph_edge &Out) {
        for (spvs_graph_setting Setting : settingsOf(Out))
          if (std::exchange(SetAt[Classes[Setting.flag]], &Block) == &Block) {
            Classes[Setting.flag] = static_cast<uint32_t>(SetAt.size());
            SetAt.push_back(&Block);
          }
      });
    ClassCount = SetAt.size();
    return Classes;
  }

  /// Gives each class that is used one variable.
  void renumberFlags(const FlagClasses &Classes) {
    std::vector<uint32_t> VariableOf(ClassCount, SPVS_GRAPH_NONE);
    auto Renumber = [&](uint32_t &Flag) {
      uint32_t &Variable = VariableOf[Classes[Flag]];
      if (Variable == SPVS_GRAPH_NONE)
        Variable = Result.flag_count++;
      Flag = Variable;
    };
    for (spvs_graph_setting &Setting : Result.Settings)
      Renumber(Setting.flag);
    for (spvs_graph_block &Block : Result.Blocks)
      if (Block.terminator == SPVS_GRAPH_TEST)
        Renumber(Block.flag);
  }

  void assign(spvs_graph_block &Block, const spvs_graph_edge &Out) {
    for (spvs_graph_setting Setting : settingsOf(Out))
      Result.Assignments.push_back(Setting);
    Block.assignment_count += Out.setting_count;
  }

  ResultStorage &Result;
  std::vector<Incoming> EdgesInto;
  size_t ClassCount = 0;
};

} // namespace

void placeAssignments(ResultStorage &Result, const FlagClasses &Classes) {
  AssignmentPlacer(Result).run(Classes);
}

} // namespace structurize::graph

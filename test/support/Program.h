// Makes a shader of a graph, and predicts what it computes.

#ifndef STRUCTURIZE_TEST_PROGRAM_H
#define STRUCTURIZE_TEST_PROGRAM_H

#include "binary/Tools.h"
#include "support/Graphs.h"

namespace structurize::test {

/// A compute shader with a given graph and no merges. Each block stirs a hash
/// with a value from its immediate dominator, and branches on it. Once a lane's
/// fuel is spent, it takes the shortest way out and stores the hash.
class Program {
public:
  static constexpr uint32_t Lanes = 128;
  /// Block n has the label FirstLabel + n.
  static constexpr uint32_t FirstLabel = 1000;

  explicit Program(Graph Targets);

  /// Each block also stores through a pointer that its dominator made.
  bool UsesPointers = true;
  bool ReconvergesMaximally = false;
  /// These blocks stir in a ballot. Prediction does not cover them.
  DenseSet<uint32_t> Voters;
  /// If not, the ballots are taken and not used.
  bool VotesSteer = true;
  /// These blocks branch on a constant. It picks the shortest way out, or the
  /// target that many places further on; prediction covers only the first.
  DenseMap<uint32_t, unsigned> Decided;
  /// These blocks branch on how many blocks a lane has run, which is uniform
  /// until lanes have parted. Prediction does not cover them.
  DenseSet<uint32_t> Counting;
  /// This block has a barrier. All lanes take each of its targets in turn, with
  /// the first one last. Prediction does not cover it.
  std::optional<uint32_t> Barrier;
  /// Merge instructions, as assembly, by block.
  DenseMap<uint32_t, std::string> Merges;

  std::string assembly() const;
  Words binary() const;

  /// Whether every block can reach a return.
  bool terminates() const;
  /// The first two words for each lane.
  std::vector<uint32_t> predict() const;

private:
  void writeBlock(llvm::raw_ostream &Out, Node Block) const;
  void writeBranch(llvm::raw_ostream &Out, Node Block) const;

  Graph Targets;
  Digraph Shape;
  std::vector<Node> Order;
  /// The immediate dominator, or NoNode.
  std::vector<Node> Above;
  /// The index of the target that is nearest to a return, if one leads there.
  std::vector<std::optional<uint32_t>> ExitEdge;
};

/// A compute shader's assembly, up to a branch to Program::FirstLabel. Globals
/// must define %k1 and %k2. A lane owns the words %even and %odd of %buffer.
std::string startOfShader(StringRef Globals, StringRef Locals,
                          bool ReconvergesMaximally = false);

/// Without its merge instructions, or without those that Drops accepts.
Words stripMerges(ArrayRef<uint32_t> Binary, function_ref<bool()> Drops = {});

} // namespace structurize::test

#endif

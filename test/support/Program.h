// Turns any control-flow graph into a compute shader whose result depends on
// the path that each lane takes, and predicts that result without running it.
//
// Each lane carries a hash, which starts as its number. Each block does this:
//
//     hash = (hash + high[immediate dominator]) * Multiplier;
//     high[block] = hash >> 20;
//     goto targets[high[block] % number of targets];
//
// The hash passes through phis, while the dominator's value is used directly.
// So the result changes if a structurizer sends a lane the wrong way, mixes up
// the operands of a phi, or fails to carry a value that no longer dominates its
// use. A lane has fuel for a fixed number of blocks. After that it takes the
// shortest way to a return, where it stores its hash.

#ifndef STRUCTURIZE_TEST_PROGRAM_H
#define STRUCTURIZE_TEST_PROGRAM_H

#include "spirv/binary/Tools.h"
#include "support/Graphs.h"

namespace structurize::test {

/// The shader has no merge instructions, unless Merges gives some. Set the
/// public fields before asking for the assembly or the binary.
class Program {
public:
  static constexpr uint32_t Lanes = 128;
  /// Block n has the label FirstLabel + n.
  static constexpr uint32_t FirstLabel = 1000;

  explicit Program(Graph Targets);

  /// Each block also stores through a pointer that its dominator made.
  bool UsesPointers = true;
  /// The shader declares SPV_KHR_maximal_reconvergence.
  bool ReconvergesMaximally = false;
  /// These blocks take a ballot, which replaces the dominator's value in the
  /// hash. predict() does not model that.
  DenseSet<uint32_t> Voters;
  /// If this is false, the ballots are taken but their results are not used.
  bool VotesSteer = true;
  /// These blocks branch on a constant. With the value 0 it picks the shortest
  /// way to a return, and with n the target n places after that one. predict()
  /// models only 0.
  DenseMap<uint32_t, unsigned> Decided;
  /// These blocks branch on how many blocks a lane has run, which is uniform
  /// until lanes have diverged. predict() does not model them.
  DenseSet<uint32_t> Counting;
  /// This block has a barrier. All lanes take each of its targets in turn, with
  /// the first one last. predict() does not model it.
  std::optional<uint32_t> Barrier;
  /// The assembly of the merge instructions to put into each block.
  DenseMap<uint32_t, std::string> Merges;

  std::string assembly() const;
  Words binary() const;

  /// Whether every reachable block can reach a return.
  bool terminates() const;
  /// The expected start of the buffer. Each lane has two words: its hash, and
  /// the last value that it stored through a pointer. Needs terminates().
  std::vector<uint32_t> predict() const;

private:
  void writeBlock(llvm::raw_ostream &Out, Node Block) const;
  void writeBranch(llvm::raw_ostream &Out, Node Block) const;

  Graph Targets;
  Digraph Shape;
  std::vector<Node> Order;
  /// The immediate dominator of each block, or NoNode.
  std::vector<Node> Dominator;
  /// For each block that can reach a return, the index of its target that is
  /// nearest to one.
  std::vector<std::optional<uint32_t>> ExitEdge;
};

/// The start of a compute shader's assembly, up to a branch to the label
/// Program::FirstLabel. Globals must define the constants %k1 and %k2. Each
/// lane may write the words of %buffer at the indices %even and %odd.
std::string startOfShader(StringRef Globals, StringRef Locals,
                          bool ReconvergesMaximally = false);

/// Removes merge instructions. If ShouldDrop is given, it is called once for
/// each, in order, and only those for which it returns true are removed.
Words stripMerges(ArrayRef<uint32_t> Binary,
                  function_ref<bool()> ShouldDrop = {});

} // namespace structurize::test

#endif

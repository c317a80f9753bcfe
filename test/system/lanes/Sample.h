// Small shaders from a graph and its merges, and the lanes at their ballots.

#ifndef STRUCTURIZE_TEST_SYSTEM_LANES_SAMPLE_H
#define STRUCTURIZE_TEST_SYSTEM_LANES_SAMPLE_H

#include "oracle/Behaviour.h"
#include "support/Fixture.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize::test {

/// Text is a graph as parseGraph() reads it, in which the block v takes a
/// ballot. Merges is a list such as "h=mc s=j": h has a loop merge with the
/// merge block m and the continue target c, and s has a selection merge with
/// the merge block j. A name that the graph lacks stands for an id that nothing
/// defines.
inline Program sampleProgram(StringRef Text, StringRef Merges) {
  std::string Names = blockNames(Text);
  Program Shader(parseGraph(Text));
  Shader.VotesSteer = false;
  Shader.Voters = {static_cast<uint32_t>(Names.find('v'))};
  for (StringRef Merge : llvm::split(Merges, ' ')) {
    if (Merge.empty())
      continue;
    std::string &Code = Shader.Merges[Names.find(Merge[0])];
    Code += Merge.size() == 4 ? "OpLoopMerge" : "OpSelectionMerge";
    for (char BlockName : Merge.drop_front(2))
      Code +=
          " %" + std::to_string(Program::FirstLabel +
                                std::min(Names.find(BlockName), Names.size()));
    Code += " None\n";
  }
  return Shader;
}

inline Words sample(StringRef Text, StringRef Merges) {
  return sampleProgram(Text, Merges).binary();
}

inline bool hasSameLanes(const Words &Structured, const Words &Other) {
  return Behaviour(Structured).blocksWithOtherLanes(Behaviour(Other)).empty();
}

/// A loop whose only exit leads to the ballot. The two lists of merges put the
/// ballot inside the loop, before its break, and after the loop.
inline constexpr StringRef OneExit = "e:h h:t t:vc v:m c:h m:";
inline constexpr StringRef BallotInside = "h=mc";
inline constexpr StringRef BallotAfter = "h=vc";

} // namespace structurize::test

#endif

// Small shaders from a graph and its merges, and the lanes at their ballots.

#ifndef STRUCTURIZE_TEST_SAMPLE_H
#define STRUCTURIZE_TEST_SAMPLE_H

#include "oracle/Behaviour.h"
#include "support/Fixture.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize::test {

/// The block v takes a ballot. Merges is a list such as "h=mc s=j": h has a
/// loop merge with the merge block m and the continue target c, and s has a
/// selection merge. A name that the graph lacks is an id that nothing defines.
inline Program sampleProgram(StringRef Text, StringRef Merges) {
  std::string Names = blockNames(Text);
  Program Own(parseGraph(Text));
  Own.VotesSteer = false;
  Own.Voters = {static_cast<uint32_t>(Names.find('v'))};
  for (StringRef Merge : llvm::split(Merges, ' ')) {
    if (Merge.empty())
      continue;
    std::string &Code = Own.Merges[Names.find(Merge[0])];
    Code += Merge.size() == 4 ? "OpLoopMerge" : "OpSelectionMerge";
    for (char Named : Merge.drop_front(2))
      Code += " %" + std::to_string(Program::FirstLabel +
                                    std::min(Names.find(Named), Names.size()));
    Code += " None\n";
  }
  return Own;
}

inline Words sample(StringRef Text, StringRef Merges) {
  return sampleProgram(Text, Merges).binary();
}

inline bool hasSameLanes(const Words &Structured, const Words &Other) {
  return Behaviour(Structured).changedIn(Behaviour(Other)).empty();
}

/// A loop with the ballot on its one way out, before the break or after it.
inline constexpr StringRef OneExit = "e:h h:t t:vc v:m c:h m:";
inline constexpr StringRef BallotInside = "h=mc";
inline constexpr StringRef BallotAfter = "h=vc";

} // namespace structurize::test

#endif

// A problem that is written as text, with a letter for each block. In
// "a:bc b:c", a branches to b and c, b jumps to c, and c returns. The first
// letter is the entry.

#ifndef STRUCTURIZE_TEST_ENGINE_TEXTPROBLEM_H
#define STRUCTURIZE_TEST_ENGINE_TEXTPROBLEM_H

#include "engine/Problems.h"
#include "engine/Walk.h"

namespace structurize::test {

struct TextProblem {
  TextProblem(const char *Text)
      : Names(blockNames(Text)), Input(problemOf(parseGraph(Text))) {}

  Node node(char Name) const { return Node(Names.find(Name)); }
  /// Returns the facts of a block, for a test to change.
  engine::BlockFacts &operator[](char Name) { return Input.Blocks[node(Name)]; }

  std::string print(const engine::Plan &Planned) const {
    return printPlan(Planned, Input,
                     [&](Node N) { return std::string(1, Names[N]); });
  }

  std::string Names;
  engine::Problem Input;
};

} // namespace structurize::test

#endif

// A problem that is written down with letters, such as "a:bc b:c".

#ifndef STRUCTURIZE_TEST_ENGINE_WRITTEN_H
#define STRUCTURIZE_TEST_ENGINE_WRITTEN_H

#include "engine/Walk.h"

namespace structurize::test {

struct Written {
  Written(const char *Text)
      : Names(blockNames(Text)), Input(problemOf(parseGraph(Text))) {}

  Node node(char Name) const { return Node(Names.find(Name)); }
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

// Graphs that are written down, random, or of a family that grows.

#include "support/Graphs.h"

#include "engine/graph/Dominators.h"

#include <algorithm>
#include <cctype>

namespace structurize::test {

std::string blockNames(std::string_view Text) {
  std::string Names;
  for (char C : Text)
    if (std::isalpha(C) != 0 && Names.find(C) == std::string::npos)
      Names += C;
  return Names;
}

Graph parseGraph(std::string_view Text) {
  std::string Names = blockNames(Text);
  Graph Targets(Names.size());
  for (size_t Colon = Text.find(':'); Colon != std::string_view::npos;
       Colon = Text.find(':', Colon + 1))
    for (char To : Text.substr(Colon + 1, Text.find(' ', Colon) - Colon - 1))
      Targets[Names.find(Text[Colon - 1])].push_back(Names.find(To));
  return Targets;
}

Digraph toDigraph(const Graph &Targets) {
  std::vector<Arc> Arcs;
  for (Node From(0); From < Targets.size(); ++From)
    for (auto To = Targets[From].begin(); To != Targets[From].end(); ++To)
      if (Targets[From].size() > 8 ||
          std::find(Targets[From].begin(), To, *To) == To)
        Arcs.push_back({From, Node(*To)});
  return {Targets.size(), Arcs};
}

Graph randomGraph(uint32_t Size, unsigned BackPercent,
                  const std::function<uint32_t(uint32_t)> &Pick) {
  Graph Targets(Size);
  for (uint32_t From = 0; From + 1 < Size; ++From) {
    uint32_t Kind = Pick(16);
    if (Kind == 0 && From != 0)
      continue;
    Targets[From].push_back(From + 1);
    unsigned Extra = Kind < 4 ? 0 : Kind < 14 ? 1 : 2 + Pick(3);
    for (; Extra != 0; --Extra)
      Targets[From].push_back(Pick(100) < BackPercent
                                  ? Pick(From + 1)
                                  : std::min(Size - 1, From + 2 + Pick(6)));
    std::swap(Targets[From][0], Targets[From][Pick(Targets[From].size())]);
  }
  return Targets;
}

Graph randomGraph(uint32_t Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return Random() % Below; };
  return randomGraph(3 + Pick(24), Seed % 3 * 18, Pick);
}

Graph chainOfRandomGraphs(uint32_t Seed, uint32_t Count, Chain Shape) {
  Graph Joined{{1}, {2}};
  for (uint32_t Piece = 0; Piece < Count; ++Piece) {
    Graph Part = randomGraph(Seed + Piece);
    auto First = static_cast<uint32_t>(Joined.size());
    for (std::vector<uint32_t> &Targets : Part) {
      if (Targets.empty())
        Targets.push_back(Part.size());
      for (uint32_t &To : Targets)
        To += First;
    }
    Joined.insert(Joined.end(), Part.begin(), Part.end());
  }
  if (Shape == Chain::InLoop)
    Joined.push_back({1, static_cast<uint32_t>(Joined.size() + 1)});
  Joined.emplace_back();
  return Joined;
}

Graph reducibleGraph(uint32_t Size,
                     const std::function<uint32_t(uint32_t)> &Pick) {
  Graph Targets(Size);
  for (uint32_t Block = 1; Block < Size; ++Block)
    Targets[Block - 1 - Pick(std::min(Block, 3U))].push_back(Block);
  for (uint32_t From = 0; From + 1 < Size; ++From)
    if (Pick(Targets[From].empty() ? 8 : 4) < (Targets[From].empty() ? 7 : 1))
      Targets[From].push_back(std::min(Size - 1, From + 1 + Pick(5)));
  // An edge to a dominator keeps the graph reducible.
  Tree Dominators = dominatorTree(toDigraph(Targets));
  for (Node From(0); From + 1 < Size; ++From)
    if (Pick(Targets[From].size() < 2 ? 2 : 8) == 0) {
      unsigned Depth = Dominators.depth(From);
      Targets[From].push_back(
          Dominators.ancestorAt(From, Depth - Pick(std::min(Depth + 1, 5U))));
    }
  return Targets;
}

/// Copies of a piece in a row. Its last block is the first of the next copy.
static Graph chain(uint32_t Size, const Graph &Piece) {
  Graph Targets;
  while (Targets.size() < Size) {
    uint32_t Base = Targets.size();
    for (auto It = Piece.begin(); It + 1 != Piece.end(); ++It)
      for (uint32_t &To : Targets.emplace_back(*It))
        To += Base;
  }
  Targets.emplace_back();
  return Targets;
}

namespace {
enum class LadderEnd : uint8_t { Exit, BackEdge };
} // namespace

/// A row of conditional branches, each of which can jump to the last block.
static Graph ladder(uint32_t Size, LadderEnd End) {
  Size = std::min(Size, 30000U);
  Graph Targets(Size + 1);
  for (uint32_t From = 0; From < Size - 1; ++From)
    Targets[From] = {From + 1, Size};
  Targets[Size - 1] = {End == LadderEnd::BackEdge ? 0 : Size};
  return Targets;
}

static Graph overlappingJumps(uint32_t Size) {
  Graph Targets(Size + 2);
  for (uint32_t From = 0; From < Size; ++From)
    Targets[From] = {From + 1, From + 2};
  Targets[Size] = {Size + 1};
  return Targets;
}

static Graph stateMachine(uint32_t Size) {
  Size = std::min(Size, 16000U);
  Graph Targets(Size + 1);
  for (uint32_t State = 1; State <= Size; ++State) {
    Targets[0].push_back(State);
    if (State < Size)
      Targets[State] = State % 3 == 0 ? Graph::value_type{State + 1, 0}
                                      : Graph::value_type{0};
  }
  return Targets;
}

static Graph tangle(uint32_t Size) {
  std::mt19937 Random(Size);
  Graph Targets =
      randomGraph(Size, 35, [&](uint32_t N) { return Random() % N; });
  for (uint32_t From = 0; From < Size - 1; ++From)
    if (Targets[From].empty())
      Targets[From] = {From + 1};
  return Targets;
}

const std::vector<Family> &families() {
  static const std::vector<Family> All = {
      {"diamonds",
       [](uint32_t N) { return chain(N, parseGraph("a:bc b:d c:d")); }},
      {"loops",
       [](uint32_t N) { return chain(N, parseGraph("a:b b:cd c:ad")); }},
      {"early-returns",
       [](uint32_t N) { return chain(N, parseGraph("a:bc")); }},
      {"breaks", [](uint32_t N) { return ladder(N, LadderEnd::BackEdge); }},
      {"short-circuit", [](uint32_t N) { return ladder(N, LadderEnd::Exit); }},
      {"overlapping-jumps", overlappingJumps},
      {"loop-nests",
       [](uint32_t N) {
         return chain(
             N, parseGraph("a:b b:c c:d d:e e:fghij f:dg g:ch h:bi i:aj"));
       }},
      {"state-machine", stateMachine},
      {"irreducible-pairs",
       [](uint32_t N) { return chain(N, parseGraph("a:bc b:cd c:bd")); }},
      {"tangle", tangle}};
  return All;
}

Graph familyGraph(std::string_view Name, uint32_t Size) {
  return std::find_if(families().begin(), families().end(),
                      [&](const Family &F) { return F.Name == Name; })
      ->Make(Size);
}

} // namespace structurize::test

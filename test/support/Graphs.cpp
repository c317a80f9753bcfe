#include "support/Graphs.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize::test {

Graph parseGraph(StringRef Text) {
  std::string Names;
  for (char C : Text)
    if (llvm::isAlpha(C) && !StringRef(Names).contains(C))
      Names += C;
  Graph Targets(Names.size());
  for (StringRef Row : llvm::split(Text, ' '))
    for (char To : Row.drop_front(2))
      Targets[Names.find(Row[0])].push_back(Names.find(To));
  return Targets;
}

Digraph toDigraph(const Graph &Targets) {
  std::vector<Arc> Arcs;
  for (Node From : llvm::seq<Node>(Targets.size()))
    for (auto To = Targets[From].begin(); To != Targets[From].end(); ++To)
      if (Targets[From].size() > 8 ||
          std::find(Targets[From].begin(), To, *To) == To)
        Arcs.push_back({From, *To});
  return {Targets.size(), Arcs};
}

Graph randomGraph(Node Size, unsigned BackPercent,
                  function_ref<uint32_t(uint32_t)> Pick) {
  Graph Targets(Size);
  for (Node From = 0; From + 1 < Size; ++From) {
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

/// Copies of a piece in a row. Its last block is the first of the next copy.
static Graph chain(Node Size, const Graph &Piece) {
  Graph Targets;
  while (Targets.size() < Size) {
    Node Base = Targets.size();
    for (std::vector<Node> Own : ArrayRef(Piece).drop_back()) {
      for (Node &To : Own)
        To += Base;
      Targets.push_back(Own);
    }
  }
  Targets.emplace_back();
  return Targets;
}

/// Tests in a row, any of which can jump to the end.
static Graph ladder(Node Size, bool Repeats) {
  Size = std::min(Size, 30000U);
  Graph Targets(Size + 1);
  for (Node From : llvm::seq(Size - 1))
    Targets[From] = {From + 1, Size};
  Targets[Size - 1] = {Repeats ? 0 : Size};
  return Targets;
}

static Graph overlappingJumps(Node Size) {
  Graph Targets(Size + 2);
  for (Node From : llvm::seq(Size))
    Targets[From] = {From + 1, From + 2};
  Targets[Size] = {Size + 1};
  return Targets;
}

static Graph stateMachine(Node Size) {
  Size = std::min(Size, 16000U);
  Graph Targets(Size + 1);
  for (Node State = 1; State <= Size; ++State) {
    Targets[0].push_back(State);
    if (State < Size)
      Targets[State] = State % 3 == 0 ? Graph::value_type{State + 1, 0}
                                      : Graph::value_type{0};
  }
  return Targets;
}

static Graph tangle(Node Size) {
  std::mt19937 Random(Size);
  Graph Targets =
      randomGraph(Size, 35, [&](uint32_t N) { return Random() % N; });
  for (Node From : llvm::seq(Size - 1))
    if (Targets[From].empty())
      Targets[From] = {From + 1};
  return Targets;
}

ArrayRef<Family> families() {
  static const Family All[] = {
      {"diamonds", [](Node N) { return chain(N, parseGraph("a:bc b:d c:d")); }},
      {"loops", [](Node N) { return chain(N, parseGraph("a:b b:cd c:ad")); }},
      {"early-returns", [](Node N) { return chain(N, parseGraph("a:bc")); }},
      {"breaks", [](Node N) { return ladder(N, true); }},
      {"short-circuit", [](Node N) { return ladder(N, false); }},
      {"overlapping-jumps", overlappingJumps},
      {"loop-nests",
       [](Node N) {
         return chain(
             N, parseGraph("a:b b:c c:d d:e e:fghij f:dg g:ch h:bi i:aj"));
       }},
      {"state-machine", stateMachine},
      {"irreducible-pairs",
       [](Node N) { return chain(N, parseGraph("a:bc b:cd c:bd")); }},
      {"tangle", tangle}};
  return All;
}

Graph familyGraph(StringRef Name, Node Size) {
  return llvm::find_if(families(),
                       [&](const Family &F) { return F.Name == Name; })
      ->Make(Size);
}

} // namespace structurize::test

// Follows each path of largest children through the outline, by a method of our
// own. A child on it is guarded if some lanes skip it. The guards of a row all
// run on to one place, while in a true nest each level has code after it.
//
//      if (a) {                      if (a) { if (b) { go = true } }
//        if (b) {            =>      if (go) { if (c) { X } }
//          if (c) { X } } }

#include "engine/Rows.h"

#include <algorithm>
#include <map>

namespace structurize::engine {
namespace {

/// An item's largest child, leaving out what a loop holds.
struct Heir {
  Position At = Nowhere;
  bool IsGuarded = false;
};

/// The selections that start from First on end before the guard at Next.
struct RowBreak {
  Position First;
  Position Next;
};

} // namespace

static Table<Position, Heir> findHeirs(const Outline &Items) {
  Table<Position, Heir> Heirs(Items.size());
  // The farthest place that each subtree jumps to.
  Table<Position, Position> Farthest(Items.size());
  for (Position At : Items.keys().backwards()) {
    const Item &Own = Items[At];
    for (Position To : Own.Successors)
      Farthest[At] = std::max(Farthest[At], To);
    uint32_t Largest = 0;
    for (Position Child = At + 1; Child < Own.End; Child = Items[Child].End) {
      bool Follows = Child >= Own.ConstructEnd;
      if (uint32_t Size = Items[Child].End - uint32_t(Child);
          Size >= Largest && (Follows || Own.Is == Item::Kind::Block)) {
        Largest = Size;
        Heirs[At] = {Child, Follows ? Farthest[At] > Child
                                    : Own.Successors.size() > 1};
      }
      Farthest[At] = std::max(Farthest[At], Farthest[Child]);
    }
  }
  return Heirs;
}

/// In the order of the path.
static std::vector<RowBreak> findBreaks(const Outline &Items,
                                        const Table<Position, Heir> &Heirs,
                                        const std::vector<Position> &Path,
                                        unsigned Longest) {
  struct Row {
    Position First;
    unsigned Guards = 0;
  };
  std::map<Position, Row> RowsByEnd;
  std::vector<RowBreak> Breaks;
  for (Position At : Path) {
    auto [Next, IsGuarded] = Heirs[At];
    if (!IsGuarded)
      continue;
    Row &Own =
        RowsByEnd.try_emplace(Items[Next].NearestEscape, Row{At}).first->second;
    if (++Own.Guards > Longest) {
      Breaks.push_back({Own.First, Next});
      Own = {Next};
    }
  }
  return Breaks;
}

void breakRowsOfGuards(Outline &Items, unsigned Longest) {
  Table<Position, Heir> Heirs = findHeirs(Items);
  Table<Position, bool> IsSeen(Items.size());
  std::vector<Position> Path;
  for (Position Start : Items.keys()) {
    Path.clear();
    for (Position At = Start; At != Nowhere && !IsSeen[At]; At = Heirs[At].At) {
      IsSeen[At] = true;
      Path.push_back(At);
    }
    // Rows can hold one another, and the nearest break counts.
    std::vector<RowBreak> Before = findBreaks(Items, Heirs, Path, Longest);
    std::vector<RowBreak> Ahead;
    for (auto At = Path.rbegin(); At != Path.rend(); ++At) {
      for (; !Before.empty() && Before.back().Next > *At; Before.pop_back())
        Ahead.push_back(Before.back());
      while (!Ahead.empty() && Ahead.back().First > *At)
        Ahead.pop_back();
      if (!Ahead.empty())
        Items[*At].RowBreak = Ahead.back().Next;
    }
  }
}

} // namespace structurize::engine

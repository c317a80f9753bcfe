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

/// A true nest has one guard for each place that it runs on to, so only the
/// further ones count.
static void breakPath(Outline &Items, const Table<Position, Heir> &Heirs,
                      Position Start, unsigned Longest) {
  std::map<Position, Position> FirstByEnd;
  unsigned Further = 0;
  // Where the selections start that the next break will end.
  Position From = Nowhere;
  for (Position At = Start; At != Nowhere; At = Heirs[At].At) {
    auto [Next, IsGuarded] = Heirs[At];
    if (!IsGuarded)
      continue;
    auto [First, IsNew] = FirstByEnd.try_emplace(Items[Next].NearestEscape, At);
    if (IsNew)
      continue;
    From = std::min(From, First->second);
    if (++Further < Longest)
      continue;
    for (; From != Next; From = Heirs[From].At)
      Items[From].RowBreak = Next;
    FirstByEnd.clear();
    Further = 0;
  }
}

void breakRowsOfGuards(Outline &Items, unsigned Longest) {
  Table<Position, Heir> Heirs = findHeirs(Items);
  Table<Position, bool> IsHeir(Items.size());
  for (Position At : Items.keys()) {
    if (!IsHeir[At])
      breakPath(Items, Heirs, At, Longest);
    if (Heirs[At].At != Nowhere)
      IsHeir[Heirs[At].At] = true;
  }
}

} // namespace structurize::engine

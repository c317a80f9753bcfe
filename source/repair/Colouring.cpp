// Coalesces first and colours then, as register allocators do. A web grows from
// one range along its relations, and takes in each range that does not
// interfere with it. It then gets an old colour that is free all through it, or
// a new one.
//
//      A: x = ..      B: y = ..      x, y and p are one web, and need no copy.
//             \       /              If y were also used after J, it would
//          J: p = phi(x, y)          interfere with p, and start a web.
//
// A uniform value never shares with one that differs by lane. A driver sees one
// variable or phi where the two meet, and would take both to differ.

#include "repair/Colouring.h"

#include "llvm/ADT/IntervalMap.h"

#include <deque>

namespace structurize {

/// What a step through an interval map costs, in steps along an arc.
static constexpr size_t StepsPerSegment = 8;

static Node asNode(RangeIndex Range) {
  return Node(static_cast<uint32_t>(Range));
}

RangeIndex Colouring::add(Value V, ArrayRef<LiveSegment> Wanted) {
  Cap.earn(1);
  Cap.spend(StepsPerSegment * Wanted.size());
  llvm::append_range(Segments, Wanted);
  return Ranges.add({{V.getType(), IsUniform(V)},
                     Segments.size() - Wanted.size(),
                     Wanted.size()});
}

RangeIndex Colouring::addUnshared() { return Ranges.add(); }

void Colouring::relate(RangeIndex A, RangeIndex B) {
  if (Ranges[A].Class.first && Ranges[A].Class == Ranges[B].Class)
    Relations.insert(Relations.end(),
                     {{asNode(A), asNode(B)}, {asNode(B), asNode(A)}});
}

class Colouring::Painter {
public:
  Painter(const Colouring &Given, Sharing Allowed)
      : Given(Given), Allowed(Allowed),
        Related(Given.Ranges.size(), Given.Relations),
        Colours(Given.Ranges.size(), Colour::none()),
        TriedFor(Given.Ranges.size(), RangeIndex::none()) {}

  Table<RangeIndex, Colour> run() {
    for (RangeIndex First : Colours.keys()) {
      if (!Colours[First].isNone())
        continue;
      std::vector<RangeIndex> Members = growWeb(First);
      Colour Chosen = chooseColour(Given.Ranges[First].Class);
      for (RangeIndex Member : Members)
        Colours[Member] = Chosen;
    }
    return std::move(Colours);
  }

private:
  /// What a place holds, by node.
  using Contents = llvm::IntervalMap<uint32_t, const void *, 4>;

  struct Place {
    Place(Colour Name, Contents::Allocator &Memory)
        : Name(Name), Holds(Memory) {}

    Colour Name;
    Contents Holds;
  };
  struct Palette {
    std::vector<Place *> Places;
    /// The webs of one block mostly take places in a row, so a search starts
    /// after the last choice.
    size_t Latest = 0;
  };

  static bool isFree(const Contents &Within, uint32_t First, uint32_t Last,
                     const void *Held) {
    for (auto At = Within.find(First); At.valid() && At.start() <= Last; ++At)
      if (*At != Held)
        return false;
    return true;
  }

  /// The segment must be free, but may overlap others with its value.
  static void occupy(Contents &Within, uint32_t First, uint32_t Last,
                     const void *Held) {
    auto At = Within.find(First);
    for (; At.valid() && At.start() <= Last; At.erase()) {
      First = std::min(First, At.start());
      Last = std::max(Last, At.stop());
    }
    At.insert(First, Last, Held);
  }

  bool tryToAdd(RangeIndex Next) {
    const Range &Added = Given.Ranges[Next];
    auto Wanted =
        ArrayRef(Given.Segments).slice(Added.FirstSegment, Added.Segments);
    if (!llvm::all_of(Wanted, [&](const LiveSegment &S) {
          return isFree(Web, S.First, S.Last, S.Held.getAsOpaquePointer());
        }))
      return false;
    for (const LiveSegment &S : Wanted)
      occupy(Web, S.First, S.Last, S.Held.getAsOpaquePointer());
    return true;
  }

  /// Leaves what the web holds in Web.
  std::vector<RangeIndex> growWeb(RangeIndex First) {
    Web.clear();
    tryToAdd(First);
    TriedFor[First] = First;
    std::vector<RangeIndex> Members{First};
    for (size_t Next = 0; Next < Members.size(); ++Next)
      for (Node Number : Related.successors(asNode(Members[Next]))) {
        RangeIndex Other(static_cast<uint32_t>(Number));
        if (!Colours[Other].isNone() || TriedFor[Other] == First)
          continue;
        // Only a second try costs more than the range has paid for.
        bool IsRetried = !std::exchange(TriedFor[Other], First).isNone();
        if ((!IsRetried ||
             Given.Cap.spend(StepsPerSegment * Given.Ranges[Other].Segments)) &&
            tryToAdd(Other))
          Members.push_back(Other);
      }
    return Members;
  }

  bool hasRoomForWeb(const Place &Tried) {
    for (auto At = Web.begin(); At.valid(); ++At)
      if (!Given.Cap.spend(StepsPerSegment) ||
          !isFree(Tried.Holds, At.start(), At.stop(), *At))
        return false;
    return true;
  }

  Place &findPlace(Palette &Among) {
    Given.Cap.earn(1);
    size_t Count = Among.Places.size();
    for (size_t Tried = 0; Tried < Count && Given.Cap.spend(1); ++Tried) {
      Among.Latest = (Among.Latest + 1) % Count;
      if (hasRoomForWeb(*Among.Places[Among.Latest]))
        return *Among.Places[Among.Latest];
    }
    Among.Latest = Count;
    return *Among.Places.emplace_back(
        &Places.emplace_back(newColour(), Memory));
  }

  Colour chooseColour(const RegisterClass &Class) {
    if (!Class.first || Allowed == Sharing::WithinWebs)
      return newColour();
    Place &Chosen = findPlace(Palettes[Class]);
    for (auto At = Web.begin(); At.valid(); ++At)
      occupy(Chosen.Holds, At.start(), At.stop(), *At);
    return Chosen.Name;
  }

  Colour newColour() { return Colour(ColourCount++); }

  const Colouring &Given;
  Sharing Allowed;
  Digraph Related;
  Table<RangeIndex, Colour> Colours;
  /// The first range of the latest web that has tried each.
  Table<RangeIndex, RangeIndex> TriedFor;
  size_t ColourCount = 0;
  Contents::Allocator Memory;
  Contents Web{Memory};
  std::deque<Place> Places;
  DenseMap<RegisterClass, Palette> Palettes;
};

Table<RangeIndex, Colour> Colouring::run(Sharing Allowed) const {
  return Painter(*this, Allowed).run();
}

} // namespace structurize

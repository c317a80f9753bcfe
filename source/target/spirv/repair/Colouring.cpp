// Coalesces first and colours afterwards, as register allocators do. A web
// grows breadth-first from an uncoloured range along the affinities, and takes
// in each range that does not interfere with what it has so far. It then gets
// the first existing colour that is free throughout it, or else a new one.
//
//      A: x = ..      B: y = ..      x, y and p form one web, and need no copy.
//             \       /              If y were also used after J, it would
//          J: p = phi(x, y)          interfere with p, and start another web.
//
// A web and a colour each keep an interval map from nodes to the value that
// they hold there. A range joins only where that map is empty or has the same
// value, so no location ever has to hold two values at once.
//
// A uniform value never shares with one that differs between lanes. A driver
// would see one variable or phi for both, and treat both as divergent.

#include "target/spirv/repair/Colouring.h"

#include "llvm/ADT/IntervalMap.h"

#include <deque>

namespace structurize {

/// What a step through an interval map costs in the budget, whose unit is a
/// step along an arc.
static constexpr size_t StepsPerSegment = 8;

static Node nodeOfRange(RangeIndex Range) {
  return Node(static_cast<uint32_t>(Range));
}

RangeIndex Colouring::add(Value V, ArrayRef<LiveSegment> LiveSegments) {
  grantStepsForUses(Steps, 1);
  Steps.spend(StepsPerSegment * LiveSegments.size());
  RegisterClass Class =
      RegisterClasses
          .try_emplace({V.getType(), IsUniform(V)}, RegisterClasses.size())
          .first->second;
  auto FirstSegment = static_cast<uint32_t>(Segments.size());
  llvm::append_range(Segments, LiveSegments);
  return Ranges.add(
      {Class, FirstSegment, static_cast<uint32_t>(LiveSegments.size())});
}

RangeIndex Colouring::addUnshared() { return Ranges.add(); }

void Colouring::addAffinity(RangeIndex A, RangeIndex B) {
  if (!Ranges[A].Class.isNone() && Ranges[A].Class == Ranges[B].Class)
    Affinities.push_back({nodeOfRange(A), nodeOfRange(B)});
}

class Colouring::Assigner {
public:
  Assigner(const Colouring &Input, Sharing Allowed)
      : Input(Input), Allowed(Allowed),
        AffinityGraph(Input.Ranges.size(), Input.Affinities),
        Colours(Input.Ranges.size(), Colour::none()),
        LastTriedBy(Input.Ranges.size(), RangeIndex::none()),
        Palettes(Input.RegisterClasses.size()) {}

  Table<RangeIndex, Colour> run() {
    for (RangeIndex Seed : Colours.keys()) {
      if (!Colours[Seed].isNone())
        continue;
      std::vector<RangeIndex> Members = growWeb(Seed);
      Colour Chosen = chooseColour(Input.Ranges[Seed].Class);
      for (RangeIndex Member : Members)
        Colours[Member] = Chosen;
    }
    return std::move(Colours);
  }

private:
  /// Maps intervals of nodes to the value that a location holds there.
  using Occupancy = llvm::IntervalMap<uint32_t, const void *, 4>;

  /// A colour, and the union of the webs that have it.
  struct ColourClass {
    ColourClass(Colour Assigned, Occupancy::Allocator &IntervalAllocator)
        : Assigned(Assigned), Occupied(IntervalAllocator) {}

    Colour Assigned;
    Occupancy Occupied;
  };
  /// The colours of one register class.
  struct Palette {
    std::vector<ColourClass *> Classes;
    /// The position of the last colour that was tried. The webs of one block
    /// mostly take consecutive colours, so the next search starts after it.
    size_t Latest = 0;
  };

  /// Whether Intervals holds nothing but Contents from First to Last.
  static bool isFree(const Occupancy &Intervals, uint32_t First, uint32_t Last,
                     const void *Contents) {
    for (auto It = Intervals.find(First); It.valid() && It.start() <= Last;
         ++It)
      if (*It != Contents)
        return false;
    return true;
  }

  /// Enters a segment for which isFree holds, and merges it with those that it
  /// overlaps.
  static void occupy(Occupancy &Intervals, uint32_t First, uint32_t Last,
                     const void *Contents) {
    auto It = Intervals.find(First);
    for (; It.valid() && It.start() <= Last; It.erase()) {
      First = std::min(First, It.start());
      Last = std::max(Last, It.stop());
    }
    It.insert(First, Last, Contents);
  }

  /// Adds Candidate to the current web, unless it interferes with it.
  bool tryToAdd(RangeIndex Candidate) {
    const LiveRange &Added = Input.Ranges[Candidate];
    auto LiveSegments =
        ArrayRef(Input.Segments).slice(Added.FirstSegment, Added.NumSegments);
    if (!llvm::all_of(LiveSegments, [&](const LiveSegment &S) {
          return isFree(Web, S.First, S.Last, S.Contents.getAsOpaquePointer());
        }))
      return false;
    for (const LiveSegment &S : LiveSegments)
      occupy(Web, S.First, S.Last, S.Contents.getAsOpaquePointer());
    return true;
  }

  auto neighboursOf(RangeIndex Range) const {
    return llvm::concat<const Node>(
        AffinityGraph.successors(nodeOfRange(Range)),
        AffinityGraph.predecessors(nodeOfRange(Range)));
  }

  /// Returns the ranges of the web that grows from Seed, and leaves their
  /// segments in Web.
  std::vector<RangeIndex> growWeb(RangeIndex Seed) {
    Web.clear();
    tryToAdd(Seed);
    LastTriedBy[Seed] = Seed;
    std::vector<RangeIndex> Members{Seed};
    for (size_t Next = 0; Next < Members.size(); ++Next)
      for (Node Number : neighboursOf(Members[Next])) {
        RangeIndex Neighbour(static_cast<uint32_t>(Number));
        if (!Colours[Neighbour].isNone() || LastTriedBy[Neighbour] == Seed)
          continue;
        // Colouring::add has paid for the first try of each range.
        bool IsRetried = !std::exchange(LastTriedBy[Neighbour], Seed).isNone();
        if ((!IsRetried ||
             Input.Steps.spend(StepsPerSegment *
                               Input.Ranges[Neighbour].NumSegments)) &&
            tryToAdd(Neighbour))
          Members.push_back(Neighbour);
      }
    return Members;
  }

  bool hasRoomForWeb(const ColourClass &Candidate) {
    for (auto It = Web.begin(); It.valid(); ++It)
      if (!Input.Steps.spend(StepsPerSegment) ||
          !isFree(Candidate.Occupied, It.start(), It.stop(), *It))
        return false;
    return true;
  }

  /// Returns a colour that has room for the current web. It is a new one if
  /// there is none, or if the budget ends the search.
  ColourClass &findFreeClass(Palette &Candidates) {
    grantStepsForUses(Input.Steps, 1);
    size_t Count = Candidates.Classes.size();
    for (size_t NumTried = 0; NumTried < Count && Input.Steps.spend(1);
         ++NumTried) {
      Candidates.Latest = (Candidates.Latest + 1) % Count;
      if (hasRoomForWeb(*Candidates.Classes[Candidates.Latest]))
        return *Candidates.Classes[Candidates.Latest];
    }
    Candidates.Latest = Count;
    return *Candidates.Classes.emplace_back(
        &Classes.emplace_back(newColour(), IntervalAllocator));
  }

  Colour chooseColour(RegisterClass Class) {
    if (Class.isNone() || Allowed == Sharing::WithinWebs)
      return newColour();
    ColourClass &Chosen = findFreeClass(Palettes[Class]);
    for (auto It = Web.begin(); It.valid(); ++It)
      occupy(Chosen.Occupied, It.start(), It.stop(), *It);
    return Chosen.Assigned;
  }

  Colour newColour() { return Colour(ColourCount++); }

  const Colouring &Input;
  Sharing Allowed;
  Digraph AffinityGraph;
  Table<RangeIndex, Colour> Colours;
  /// For each range, the seed of the latest web that has tried to take it in.
  Table<RangeIndex, RangeIndex> LastTriedBy;
  size_t ColourCount = 0;
  Occupancy::Allocator IntervalAllocator;
  /// The segments of the web that is being grown or coloured.
  Occupancy Web{IntervalAllocator};
  /// This is a deque because the palettes point into it.
  std::deque<ColourClass> Classes;
  Table<RegisterClass, Palette> Palettes;
};

Table<RangeIndex, Colour> Colouring::run(Sharing Allowed) const {
  return Assigner(*this, Allowed).run();
}

} // namespace structurize

// Restructuring may give a loop another header, so loops are not paired by
// their labels. A loop is identified by the set of routes that take its back
// edge: two loops with the same set start a new iteration at the same moments.

#include "spirv/prove/LoopAssertions.h"

#include "spirv/check/Merges.h"

#include <map>
#include <set>

namespace structurize {

using RouteList = std::vector<size_t>;

/// Returns, for each declared loop of one function, the numbers of the routes
/// that take a back edge of it. Path selects that function's side of a route.
static Table<MergeIndex, RouteList>
findRepeatingRoutes(const MergeAnalysis &Merges,
                    const std::deque<Route> &Routes,
                    SmallVector<Node, 2> Route::*Path) {
  // A lost merge is one that does not fit the graph. It still has its controls,
  // and all back edges to its header count as its own.
  DenseMap<Node, SmallVector<MergeIndex, 1>> LostLoopsAt;
  for (MergeIndex Merge : Merges.all().keys().withoutFirst())
    if (Merges[Merge].IsLoop && Merges[Merge].isLost() &&
        !assertsNoMore(Merges[Merge].Controls, {}))
      LostLoopsAt[Merges[Merge].Header].push_back(Merge);

  Table<MergeIndex, RouteList> Repeating(Merges.all().size());
  for (auto [Number, R] : llvm::enumerate(Routes))
    for (auto [From, To] : llvm::zip(R.*Path, llvm::drop_begin(R.*Path))) {
      if (MergeIndex Loop = Merges.loopOfBackEdge(From, To))
        Repeating[Loop].push_back(Number);
      if (LostLoopsAt.contains(To) && Merges.dominators().encloses(To, From))
        for (MergeIndex Loop : LostLoopsAt.at(To))
          Repeating[Loop].push_back(Number);
    }
  return Repeating;
}

Error compareLoopAssertions(const Pairing &Pair,
                            const std::deque<Route> &Routes) {
  if (llvm::none_of(Pair.New.All, [](const Instruction &I) {
        return I.is(Op::OpLoopMerge) &&
               !assertsNoMore(I.words().drop_front(3), {});
      }))
    return Error::success();
  MergeAnalysis Old(Pair.Before, Pair.Old);
  MergeAnalysis New(Pair.After, Pair.New);
  Table<MergeIndex, RouteList> OldRepeating =
      findRepeatingRoutes(Old, Routes, &Route::OldPath);
  Table<MergeIndex, RouteList> NewRepeating =
      findRepeatingRoutes(New, Routes, &Route::NewPath);
  std::map<RouteList, std::set<ControlOperands>> OldControlsByRoutes;
  for (MergeIndex Merge : Old.all().keys().withoutFirst())
    if (Old[Merge].IsLoop)
      OldControlsByRoutes[OldRepeating[Merge]].insert(Old[Merge].Controls);

  for (MergeIndex Merge : New.all().keys().withoutFirst()) {
    auto IsImpliedBy = [&](ArrayRef<uint32_t> OldControls) {
      return assertsNoMore(New[Merge].Controls, OldControls);
    };
    if (New[Merge].IsLoop && !IsImpliedBy({}) &&
        llvm::none_of(OldControlsByRoutes[NewRepeating[Merge]], IsImpliedBy))
      return fail(Fault::Different,
                  Pair.After.place(*New[Merge].Source) +
                      ": the second module's loop control asserts what the "
                      "first does not say of that loop");
  }
  return Error::success();
}

} // namespace structurize

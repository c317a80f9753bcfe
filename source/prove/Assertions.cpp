// Knows each loop by the routes on which it goes round.

#include "prove/Assertions.h"

#include "mend/Merges.h"

#include <map>
#include <set>

namespace structurize {

using RouteList = std::vector<size_t>;

static Table<MergeIndex, RouteList>
routesRound(const MergeReading &Reading, const std::deque<Route> &Routes,
            SmallVector<Node, 2> Route::*Path) {
  // A merge that is lost keeps its assertions only if its header has one back
  // edge.
  DenseMap<Node, SmallVector<MergeIndex, 1>> LostAt;
  for (MergeIndex At : Reading.all().keys().withoutFirst())
    if (Reading[At].IsLoop && Reading[At].isLost() &&
        !assertsNoMore(Reading[At].Controls, {}))
      LostAt[Reading[At].Header].push_back(At);

  Table<MergeIndex, RouteList> Found(Reading.all().size());
  for (auto [Number, R] : llvm::enumerate(Routes))
    for (auto [From, To] : llvm::zip(R.*Path, llvm::drop_begin(R.*Path))) {
      if (MergeIndex Loop = Reading.repeatedBy(From, To))
        Found[Loop].push_back(Number);
      if (LostAt.contains(To) && Reading.dominators().encloses(To, From))
        for (MergeIndex Loop : LostAt.at(To))
          Found[Loop].push_back(Number);
    }
  return Found;
}

Error compareAssertions(const Pairing &Both, const std::deque<Route> &Routes) {
  if (llvm::none_of(Both.New.All, [](const Instruction &I) {
        return I.is(Op::OpLoopMerge) &&
               !assertsNoMore(I.words().drop_front(3), {});
      }))
    return Error::success();
  MergeReading Old(Both.Before, Both.Old);
  MergeReading New(Both.After, Both.New);
  Table<MergeIndex, RouteList> OldRounds =
      routesRound(Old, Routes, &Route::OldPath);
  Table<MergeIndex, RouteList> NewRounds =
      routesRound(New, Routes, &Route::NewPath);
  std::map<RouteList, std::set<Control>> Asserted;
  for (MergeIndex At : Old.all().keys().withoutFirst())
    if (Old[At].IsLoop)
      Asserted[OldRounds[At]].insert(Old[At].Controls);

  for (MergeIndex At : New.all().keys().withoutFirst()) {
    auto Covers = [&](ArrayRef<uint32_t> Known) {
      return assertsNoMore(New[At].Controls, Known);
    };
    if (New[At].IsLoop && !Covers({}) &&
        llvm::none_of(Asserted[NewRounds[At]], Covers))
      return fail(Fault::Different,
                  Both.After.place(*New[At].Source) +
                      ": the second module's loop control asserts what the "
                      "first does not say of that loop");
  }
  return Error::success();
}

} // namespace structurize

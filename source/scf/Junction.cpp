// Gives a junction its flag, which is a boolean where that will do, and the
// slots for its targets' operands.

#include "scf/Junction.h"

namespace structurize {

Junction::Junction(ScfTarget &Target, ArrayRef<Block *> Targets)
    : Slots(Target) {
  Location At = Target.addedLocation();
  OpBuilder Builder(At.getContext());
  Own = Builder.createBlock(Targets.front());
  bool IsTwoWay = Targets.size() == 2;
  Value Flag;
  SmallVector<Value> Cases;
  if (Targets.size() > 1) {
    for (auto [Number, To] : llvm::enumerate(Targets))
      Cases.push_back(Flags[To] = IsTwoWay ? Target.Glue.boolean(Number == 0)
                                           : Target.flag(Number));
    Flag = Own->addArgument(Cases.pop_back_val().getType(), At);
  }

  for (Block *To : Targets)
    llvm::append_range(Shared, Slots.slotsOf(To));
  SlotValues Held = Slots.addArguments(Own, Shared);
  Jumps Edges;
  for (Block *To : Targets) {
    Edges.push_back({To, {}});
    Slots.read(Held, Slots.slotsOf(To), Edges.back().Arguments);
  }
  if (IsTwoWay)
    Target.createTwoWay(Builder, At, Flag, Edges[0], Edges[1]);
  else
    Target.createFlagTest(Builder, Flag, Cases, Edges);
}

Jump Junction::route(const Jump &Edge) {
  Jump Routed{Own, {}};
  if (!Flags.empty())
    Routed.Arguments.push_back(Flags.at(Edge.Target));
  Slots.read(Slots.fill(Edge), Shared, Routed.Arguments);
  return Routed;
}

} // namespace structurize

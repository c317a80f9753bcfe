// Builds a multiplexer's blocks, and the jumps into it.

#include "lift/EdgeMultiplexer.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

static SmallVector<Value> numberedFlags(TargetInterface &Target, size_t Count) {
  return llvm::map_to_vector(llvm::seq<uint32_t>(Count), [&](uint32_t Number) {
    return Target.flag(Number);
  });
}

EdgeMultiplexer::EdgeMultiplexer(TargetInterface &Target, SlotTable &Slots,
                                 ArrayRef<Block *> Destinations,
                                 ArrayRef<uint32_t> CasesPerTest)
    : Target(Target), Slots(Slots) {
  createTests(Destinations, CasesPerTest.size());
  SmallVector<Value> FlagValues = numberedFlags(Target, Destinations.size());
  Jumps Onward = addArguments(Destinations, FlagValues);
  Value Flag = entry()->getArgument(0);

  size_t First = 0;
  for (auto [Test, Count] : llvm::zip_equal(Tests, CasesPerTest)) {
    Jumps Edges(ArrayRef<Jump>(Onward).slice(First, Count));
    Edges.push_back(Test == Tests.back() ? Onward.back()
                                         : Jump{Test->getNextNode(), {}});
    ArrayRef<Value> Cases = ArrayRef(FlagValues).slice(First, Count);
    OpBuilder Builder(Target.addedLocation().getContext());
    Builder.setInsertionPointToEnd(Test);
    if (Tests.size() == 1)
      Target.createFlagTest(Builder, Flag, Cases, Edges);
    else
      Target.createFlagSwitch(Builder, Flag, Cases, Edges);
    First += Count;
  }
}

EdgeMultiplexer::EdgeMultiplexer(TargetInterface &Target, SlotTable &Slots,
                                 ArrayRef<Block *> Destinations)
    : Target(Target), Slots(Slots) {
  createTests(Destinations, 1);
  Location At = Target.addedLocation();
  OpBuilder Builder(At.getContext());
  Builder.setInsertionPointToEnd(entry());
  if (Destinations.size() == 1) {
    Target.createJump(Builder, At, addArguments(Destinations, {})[0]);
  } else if (Destinations.size() == 2) {
    Jumps Onward = addArguments(Destinations,
                                {Target.boolean(true), Target.boolean(false)});
    Target.createConditionalBranch(Builder, At, entry()->getArgument(0),
                                   Onward[0], Onward[1]);
  } else {
    SmallVector<Value> FlagValues = numberedFlags(Target, Destinations.size());
    Jumps Onward = addArguments(Destinations, FlagValues);
    Target.createFlagTest(Builder, entry()->getArgument(0),
                          ArrayRef(FlagValues).drop_back(), Onward);
  }
}

void EdgeMultiplexer::createTests(ArrayRef<Block *> Destinations,
                                  size_t Count) {
  assert(!Destinations.empty() && Count != 0 && "nothing to multiplex");
  OpBuilder Builder(Target.addedLocation().getContext());
  while (Tests.size() < Count)
    Tests.push_back(Builder.createBlock(Destinations.front()));
}

/// Gives the entry its flag, unless FlagValues is empty, and its slots. Returns
/// the jump from there to each destination.
Jumps EdgeMultiplexer::addArguments(ArrayRef<Block *> Destinations,
                                    ArrayRef<Value> FlagValues) {
  if (!FlagValues.empty())
    Slots.addFlag(entry(), FlagValues.front().getType());
  for (auto [Destination, Flag] : llvm::zip(Destinations, FlagValues))
    Flags[Destination] = Flag;
  for (Block *Destination : Destinations)
    llvm::append_range(SharedSlots, Slots.slotsOf(Destination));
  SlotValues Arguments = Slots.addArguments(entry(), SharedSlots);

  Jumps Onward;
  for (Block *Destination : Destinations) {
    Onward.push_back({Destination, {}});
    Slots.read(Arguments, Slots.slotsOf(Destination), Onward.back().Arguments);
  }
  return Onward;
}

Jump EdgeMultiplexer::route(const Jump &Edge) {
  Jump Routed{entry(), {}};
  if (!Flags.empty())
    Routed.Arguments.push_back(Flags.at(Edge.Target));
  Slots.read(Slots.fill(Edge), SharedSlots, Routed.Arguments);
  return Routed;
}

} // namespace structurize

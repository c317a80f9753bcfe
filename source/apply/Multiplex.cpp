// Leads each edge into a multiplexer's target through that multiplexer, with a
// flag and the target's operands. engine/Multiplexers.cpp has the method.
//
//      P       Q            P          Q
//      |x      |y            \ 0, x   / 1, y
//      v       v     =>       v      v
//     A(a)    B(b)          M(flag, slot) --slot--> A(a) or B(b)

#include "apply/Multiplex.h"

namespace structurize {
namespace {

class RoundApplier {
public:
  RoundApplier(const engine::Round &Planned, BlockTable &Blocks,
               SlotTable &Slots, TargetInterface &Target)
      : Planned(Planned), Blocks(Blocks), Target(Target), Slots(Slots),
        Builder(Target.addedLocation().getContext()),
        SharedSlots(Planned.Multiplexers.size()) {}

  Error run() {
    std::vector<Block *> Sources;
    llvm::copy_if(Blocks, std::back_inserter(Sources),
                  [](Block *B) { return B != nullptr; });
    Slots.startRound();
    for (auto [Own, Shared] : llvm::zip(Planned.Multiplexers, SharedSlots))
      addMultiplexer(Own, Shared);
    for (const engine::Forwarder &Own : Planned.Forwarders)
      Forwarded[Blocks[Own.From]][Routes.at(Blocks[Own.Target]).key()] =
          Own.Block;
    for (auto [From, To] : Planned.Direct)
      Direct.insert({Blocks[From], Blocks[To]});
    for (Block *B : Sources)
      redirect(B->getTerminator());

    if (Planned.BreaksDominance)
      if (Error E = Target.restoreDominance())
        return E;
    for (Node Folded : Planned.Folded)
      foldBranch(Blocks[Folded]->getTerminator(), Target);
    for (Block &B : *Blocks[FirstNode]->getParent())
      if (auto Found = Forwarded.find(&B); Found != Forwarded.end())
        addForwarders(B.getTerminator(), Found->second);
    return Error::success();
  }

private:
  /// A multiplexer and a flag, which tell an edge's old target.
  using RouteKey = std::pair<Block *, Value>;

  struct Route {
    Block *Multiplexer;
    Value Flag;
    ArrayRef<Slot> Slots;

    RouteKey key() const { return {Multiplexer, Flag}; }
  };

  void addMultiplexer(const engine::Multiplexer &Own,
                      SmallVectorImpl<Slot> &Shared) {
    for (const engine::Multiplexer::Test &Test : Own.Tests)
      Blocks[Test.Block] = Builder.createBlock(Blocks[Own.Targets.front()]);
    Block *Entry = Blocks[Own.entry()];
    Value Flag = Slots.addFlag(Entry);
    for (Node N : Own.Targets)
      llvm::append_range(Shared, Slots.slotsOf(Blocks[N]));
    SlotValues Held = Slots.addArguments(Entry, Shared);

    SmallVector<Value> Flags;
    Jumps Out;
    for (Node N : Own.Targets) {
      Flags.push_back(Target.flag(Flags.size()));
      Routes[Blocks[N]] = {Entry, Flags.back(), Shared};
      Out.push_back({Blocks[N], {}});
      Slots.read(Held, Slots.slotsOf(Blocks[N]), Out.back().Arguments);
    }

    size_t First = 0;
    for (const engine::Multiplexer::Test &Test : Own.Tests) {
      Jumps Edges(ArrayRef<Jump>(Out).slice(First, Test.Cases));
      Edges.push_back(&Test == &Own.Tests.back()
                          ? Out.back()
                          : Jump{Blocks[Test.Block]->getNextNode(), {}});
      ArrayRef<Value> Cases = ArrayRef(Flags).slice(First, Test.Cases);
      Builder.setInsertionPointToEnd(Blocks[Test.Block]);
      if (Own.Tests.size() == 1)
        Target.createFlagTest(Builder, Flag, Cases, Edges);
      else
        Target.createFlagSwitch(Builder, Flag, Cases, Edges);
      First += Test.Cases;
    }
  }

  void redirect(Operation *Terminator) {
    if (llvm::none_of(Terminator->getSuccessors(),
                      [&](Block *To) { return Routes.contains(To); }))
      return;
    Jumps Edges = Target.getJumps(Terminator);
    for (Jump &Edge : Edges)
      if (auto Found = Routes.find(Edge.Target);
          Found != Routes.end() &&
          !Direct.contains({Terminator->getBlock(), Edge.Target})) {
        SlotValues Passed = Slots.fill(Edge);
        Edge = {Found->second.Multiplexer, {Found->second.Flag}};
        Slots.read(Passed, Found->second.Slots, Edge.Arguments);
      }
    Target.setJumps(Terminator, Edges);
  }

  void addForwarders(Operation *Branch,
                     const DenseMap<RouteKey, Node> &Forwarders) {
    Jumps Edges = Target.getJumps(Branch);
    for (Jump &Edge : Edges) {
      auto Found = Forwarders.find(
          {Edge.Target, Edge.Arguments.empty() ? Value() : Edge.Arguments[0]});
      if (Found == Forwarders.end())
        continue;
      Block *&Added = Blocks[Found->second];
      if (!Added) {
        Added = Builder.createBlock(Edge.Target);
        Target.createJump(Builder, Target.addedLocation(), Edge);
      }
      Edge = {Added, {}};
    }
    Target.setJumps(Branch, Edges);
  }

  const engine::Round &Planned;
  BlockTable &Blocks;
  TargetInterface &Target;
  SlotTable &Slots;
  OpBuilder Builder;
  /// Those of each multiplexer's arguments, after the flag.
  std::vector<SmallVector<Slot>> SharedSlots;
  /// By the block that an edge went to.
  DenseMap<Block *, Route> Routes;
  DenseSet<std::pair<Block *, Block *>> Direct;
  DenseMap<Block *, DenseMap<RouteKey, Node>> Forwarded;
};

} // namespace

void foldBranch(Operation *Branch, TargetInterface &Target) {
  Jumps Edges = Target.getJumps(Branch);
  assert(Edges.front().Target == Edges.back().Target);
  OpBuilder Builder(Branch);
  Jump Both{Edges.front().Target, {}};
  for (auto [IfTrue, IfFalse] :
       llvm::zip(Edges.front().Arguments, Edges.back().Arguments))
    Both.Arguments.push_back(
        IfTrue == IfFalse
            ? IfTrue
            : Target.createSelect(Builder,
                                  Target.createEdgeTest(Builder, Branch, 0),
                                  IfTrue, IfFalse));
  Target.createJump(Builder, Branch->getLoc(), Both);
  Branch->erase();
}

Error applyRound(const engine::Round &Planned, BlockTable &Blocks,
                 SlotTable &Slots, TargetInterface &Target) {
  return RoundApplier(Planned, Blocks, Slots, Target).run();
}

} // namespace structurize

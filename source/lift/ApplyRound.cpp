// Builds the multiplexers of one round of a plan, and leads the edges into
// their destinations through them. engine/Multiplexers.cpp says where they go.
//
// Both edges of a branch may then lead to one multiplexer, with different
// flags. The plan either folds such a branch into selects, or puts a forwarder,
// a block that only jumps on, on an edge.

#include "lift/ApplyRound.h"

#include "lift/EdgeMultiplexer.h"
#include "lift/NormalizeEdges.h"

#include <deque>

namespace structurize {
namespace {

class RoundApplier {
public:
  RoundApplier(const engine::Round &Round, BlockTable &Blocks, SlotTable &Slots,
               TargetInterface &Target)
      : Round(Round), Blocks(Blocks), Target(Target), Slots(Slots) {}

  Error run() {
    std::vector<Block *> Sources;
    llvm::copy_if(Blocks, std::back_inserter(Sources),
                  [](Block *B) { return B != nullptr; });
    Slots.startRound();
    for (const engine::Multiplexer &Multiplexer : Round.Multiplexers)
      addMultiplexer(Multiplexer);
    for (const engine::Forwarder &Forwarder : Round.Forwarders) {
      Block *Destination = Blocks[Forwarder.Target];
      const EdgeMultiplexer &Multiplexer = *MultiplexerOf.at(Destination);
      Forwarders[Blocks[Forwarder.From]]
                [{Multiplexer.entry(), Multiplexer.flagFor(Destination)}] =
                    Forwarder.Block;
    }
    for (auto [From, To] : Round.Direct)
      Direct.insert({Blocks[From], Blocks[To]});
    for (Block *B : Sources)
      redirect(&B->back());

    if (Round.BreaksDominance)
      if (Error E = Target.restoreDominance())
        return E;
    for (Node Folded : Round.Folded)
      foldBranch(&Blocks[Folded]->back(), Target);
    for (Block &B : *Blocks[FirstNode]->getParent())
      if (auto It = Forwarders.find(&B); It != Forwarders.end())
        addForwarders(&B.back(), It->second);
    return Error::success();
  }

private:
  /// A multiplexer's entry and a flag. Together they tell where a redirected
  /// edge used to go.
  using RoutedEdge = std::pair<Block *, Value>;

  void addMultiplexer(const engine::Multiplexer &Multiplexer) {
    auto Destinations = llvm::map_to_vector(Multiplexer.Targets,
                                            [&](Node N) { return Blocks[N]; });
    auto CasesPerTest = llvm::map_to_vector(
        Multiplexer.Tests, [](const auto &Test) { return Test.Cases; });
    EdgeMultiplexer &Added =
        Multiplexers.emplace_back(Target, Slots, Destinations, CasesPerTest);
    for (auto [Test, B] : llvm::zip_equal(Multiplexer.Tests, Added.tests()))
      Blocks[Test.Block] = B;
    for (Block *Destination : Destinations)
      MultiplexerOf[Destination] = &Added;
  }

  void redirect(Operation *Terminator) {
    if (llvm::none_of(Terminator->getSuccessors(),
                      [&](Block *To) { return MultiplexerOf.contains(To); }))
      return;
    Jumps Edges = Target.getJumps(Terminator);
    for (Jump &Edge : Edges)
      if (EdgeMultiplexer *Multiplexer = MultiplexerOf.lookup(Edge.Target);
          Multiplexer &&
          !Direct.contains({Terminator->getBlock(), Edge.Target}))
        Edge = Multiplexer->route(Edge);
    Target.setJumps(Terminator, Edges);
  }

  void addForwarders(Operation *Branch,
                     const DenseMap<RoutedEdge, Node> &ForwarderOf) {
    Jumps Edges = Target.getJumps(Branch);
    for (Jump &Edge : Edges) {
      auto It = ForwarderOf.find(
          {Edge.Target, Edge.Arguments.empty() ? Value() : Edge.Arguments[0]});
      if (It == ForwarderOf.end())
        continue;
      Block *&Forwarder = Blocks[It->second];
      if (!Forwarder)
        Forwarder = createForwarder(Edge, Target);
      Edge = {Forwarder, {}};
    }
    Target.setJumps(Branch, Edges);
  }

  const engine::Round &Round;
  BlockTable &Blocks;
  TargetInterface &Target;
  SlotTable &Slots;
  std::deque<EdgeMultiplexer> Multiplexers;
  /// The multiplexer that takes the edges into a block.
  DenseMap<Block *, EdgeMultiplexer *> MultiplexerOf;
  /// The edges, by their two ends, that bypass their multiplexer.
  DenseSet<std::pair<Block *, Block *>> Direct;
  /// For each block, the nodes that are to stand on its redirected edges.
  DenseMap<Block *, DenseMap<RoutedEdge, Node>> Forwarders;
};

} // namespace

Error applyRound(const engine::Round &Round, BlockTable &Blocks,
                 SlotTable &Slots, TargetInterface &Target) {
  return RoundApplier(Round, Blocks, Slots, Target).run();
}

} // namespace structurize

// Prints a plan, with each block indented by the constructs around it:
//
//      0: a; selection to 2; branch 1 (b), 2 (c)
//        1: b; branch 2 (c)
//      2: c; end
//
// An edge shows the block that it goes to and, in parentheses, the node whose
// code its lanes run next. That is ? if there are several and the flag says
// which. In a test of the flag, =N is the value that selects the edge. The
// multiplexers come before the blocks, and the doubts after them.

#include "engine/Engine.h"
#include "engine/PlainStream.h"

namespace structurize::engine {
namespace {

class PlanPrinter {
public:
  PlanPrinter(const Plan &Planned, const Problem &Input,
              const std::function<std::string(Node)> &NameOf)
      : Planned(Planned), Input(Input), NameOf(NameOf) {}

  std::string run() {
    for (const Round &Step : Planned.Rounds)
      printRound(Step);
    std::vector<BlockIndex> Merges;
    for (BlockIndex BlockId : Planned.Blocks.keys()) {
      const PlannedBlock &Block = Planned.Blocks[BlockId];
      if (!Merges.empty() && Merges.back() == BlockId)
        Merges.pop_back();
      Out << std::string(2 * Merges.size(), ' ') << BlockId << ": ";
      if (Block.CodeOf != NoNode)
        Out << name(Block.CodeOf) << "; ";
      if (Block.Heads != Construct::None) {
        printConstruct(Block);
        Merges.push_back(Block.Merge);
      }
      printTerminator(Block);
    }
    for (const Doubt &InDoubt : Planned.Doubts)
      Out << "warning: " << name(InDoubt.Block) << " is "
          << describe(InDoubt.Reason) << "\n";
    return Out.str();
  }

private:
  std::string name(Node N) const {
    if (N == NoNode)
      return "?";
    return N < Input.Graph.size()
               ? NameOf(N)
               : "+" + std::to_string(N - Input.Graph.size() + 1);
  }

  static const char *describe(Doubt::Cause Why) {
    switch (Why) {
    case Doubt::Cause::IrreducibleCycle:
      return "in an irreducible cycle";
    case Doubt::Cause::SharedHeader:
      return "in a loop that could be two";
    case Doubt::Cause::UntrustedExit:
      return "past an exit that says nothing";
    case Doubt::Cause::ConflictingNeeds:
      return "held in a loop by an index";
    case Doubt::Cause::DispatchLoop:
      return "in a dispatch loop";
    case Doubt::Cause::Waterfall:
      return "the work of a waterfall loop";
    case Doubt::Cause::AfterWaterfall:
      return "after a waterfall loop";
    case Doubt::Cause::LaidFlat:
      return "moved out of a loop";
    case Doubt::Cause::BreakPath:
      break;
    }
    return "on a break path";
  }

  void printRound(const Round &Step) {
    for (const Multiplexer &Mux : Step.Multiplexers) {
      for (const Multiplexer::Test &Test : Mux.Tests)
        Out << name(Test.Block) << " ";
      Out << "multiplexes";
      for (Node Target : Mux.Targets)
        Out << " " << name(Target);
      Out << "\n";
    }
    for (const Forwarder &Fwd : Step.Forwarders)
      Out << name(Fwd.Block) << " forwards " << name(Fwd.From) << " to "
          << name(Fwd.Target) << "\n";
    for (auto [From, To] : Step.Direct)
      Out << name(From) << " goes straight to " << name(To) << "\n";
    for (Node Folded : Step.Folded)
      Out << name(Folded) << " folds to a jump\n";
  }

  void printConstruct(const PlannedBlock &Block) {
    Out << (Block.IsKept ? "kept " : "")
        << (Block.Heads == Construct::Loop     ? "loop"
            : Block.Heads == Construct::Switch ? "switch"
                                               : "selection")
        << " to " << Block.Merge;
    if (Block.Heads == Construct::Loop)
      Out << ", continue " << Block.Continue;
    Out << "; ";
  }

  void printTerminator(const PlannedBlock &Block) {
    Out << verb(Block);
    if (Block.BranchOf != NoNode && Block.BranchOf != Block.CodeOf)
      Out << " of " << name(Block.BranchOf);
    for (const Edge &Next : Block.Edges) {
      Out << (&Next == &Block.Edges.front() ? " " : ", ") << Next.To << " ("
          << name(Next.Destination);
      if (Block.EndsIn == Terminator::Dispatch && &Next != &Block.Edges.back())
        Out << "=" << Planned.Flags[Next.Destination];
      Out << ")";
    }
    Out << "\n";
  }

  static const char *verb(const PlannedBlock &Block) {
    switch (Block.EndsIn) {
    case Terminator::Original:
      return Block.Edges.empty() ? "end" : "branch";
    case Terminator::Select:
      return "select";
    case Terminator::Jump:
    case Terminator::OneCaseSwitch:
      return "jump";
    case Terminator::Dispatch:
      return "test";
    case Terminator::Unreachable:
      break;
    }
    return "unreachable";
  }

  const Plan &Planned;
  const Problem &Input;
  const std::function<std::string(Node)> &NameOf;
  std::ostringstream Out = makePlainStream();
};

} // namespace

std::string printPlan(const Plan &Planned, const Problem &Input,
                      const std::function<std::string(Node)> &NameOf) {
  return PlanPrinter(Planned, Input, NameOf).run();
}

} // namespace structurize::engine

// Prints a plan, with each block indented by the constructs around it:
//
//      0: a; selection to 2; branch 1 (b), 2 (c)
//        1: b; branch 2 (c)
//      2: c; end
//
// An edge shows the block that it goes to, and the node that its lanes are
// bound for, or ? if the flag says which.

#include "engine/Engine.h"

#include <sstream>

namespace structurize::engine {
namespace {

class Printer {
public:
  Printer(const Plan &Planned, const Problem &Input,
          const std::function<std::string(Node)> &NameOf)
      : Planned(Planned), Input(Input), NameOf(NameOf) {}

  std::string run() {
    for (const Round &Own : Planned.Rounds)
      printRound(Own);
    std::vector<BlockIndex> Merges;
    for (BlockIndex At : Planned.Blocks.keys()) {
      const PlannedBlock &Own = Planned.Blocks[At];
      if (!Merges.empty() && Merges.back() == At)
        Merges.pop_back();
      Out << std::string(2 * Merges.size(), ' ') << At << ": ";
      if (Own.CodeOf != NoNode)
        Out << name(Own.CodeOf) << "; ";
      if (Own.Heads != Construct::None) {
        printConstruct(Own);
        Merges.push_back(Own.Merge);
      }
      printTerminator(Own);
    }
    for (const Warning &Own : Planned.Warnings)
      Out << "warning: " << name(Own.Block) << " is " << describe(Own.Why)
          << "\n";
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

  static const char *describe(Warning::Cause Why) {
    switch (Why) {
    case Warning::Cause::IrreducibleCycle:
      return "in an irreducible cycle";
    case Warning::Cause::SharedHeader:
      return "in a loop that could be two";
    case Warning::Cause::UntrustedExit:
      return "past an exit that says nothing";
    case Warning::Cause::PulledApart:
      return "held in a loop by an index";
    case Warning::Cause::IndexLeavesLoop:
      return "after the loop that makes its index uniform";
    case Warning::Cause::DispatchLoop:
      return "in a dispatch loop";
    case Warning::Cause::Waterfall:
      return "the work of a waterfall loop";
    case Warning::Cause::AfterWaterfall:
      return "after a waterfall loop";
    case Warning::Cause::BesideCycle:
      return "in a loop but not in its cycle";
    case Warning::Cause::LaidFlat:
      return "moved out of a loop";
    case Warning::Cause::BreakPath:
      break;
    }
    return "on a break path";
  }

  void printRound(const Round &Own) {
    for (const Multiplexer &Added : Own.Multiplexers) {
      for (const Multiplexer::Test &Test : Added.Tests)
        Out << name(Test.Block) << " ";
      Out << "multiplexes";
      for (Node Target : Added.Targets)
        Out << " " << name(Target);
      Out << "\n";
    }
    for (const Forwarder &Added : Own.Forwarders)
      Out << name(Added.Block) << " forwards " << name(Added.From) << " to "
          << name(Added.Target) << "\n";
    for (auto [From, To] : Own.Direct)
      Out << name(From) << " goes straight to " << name(To) << "\n";
    for (Node Folded : Own.Folded)
      Out << name(Folded) << " folds to a jump\n";
  }

  void printConstruct(const PlannedBlock &Own) {
    Out << (Own.IsKept ? "kept " : "")
        << (Own.Heads == Construct::Loop     ? "loop"
            : Own.Heads == Construct::Switch ? "switch"
                                             : "selection")
        << " to " << Own.Merge;
    if (Own.Heads == Construct::Loop)
      Out << ", continue " << Own.Continue;
    Out << "; ";
  }

  void printTerminator(const PlannedBlock &Own) {
    Out << verb(Own);
    if (Own.BranchOf != NoNode && Own.BranchOf != Own.CodeOf)
      Out << " of " << name(Own.BranchOf);
    for (const Edge &Next : Own.Edges) {
      Out << (&Next == &Own.Edges.front() ? " " : ", ") << Next.To << " ("
          << name(Next.Destination);
      if (Own.EndsIn == Terminator::Dispatch && &Next != &Own.Edges.back())
        Out << "=" << Planned.Flags[Next.Destination];
      Out << ")";
    }
    Out << "\n";
  }

  static const char *verb(const PlannedBlock &Own) {
    switch (Own.EndsIn) {
    case Terminator::Original:
      return Own.Edges.empty() ? "end" : "branch";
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
  std::ostringstream Out;
};

} // namespace

std::string printPlan(const Plan &Planned, const Problem &Input,
                      const std::function<std::string(Node)> &NameOf) {
  return Printer(Planned, Input, NameOf).run();
}

} // namespace structurize::engine

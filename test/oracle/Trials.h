// Random trials that the oracle judges, for the seeded tests and the fuzzer.
// Each starts from a structured module, and throws a FailedTrial at a fault.

#ifndef STRUCTURIZE_TEST_TRIALS_H
#define STRUCTURIZE_TEST_TRIALS_H

#include "oracle/Behaviour.h"
#include "oracle/Edits.h"
#include "spirv-structurize/structurize.hpp"
#include "support/Graphs.h"

#include <map>
#include <stdexcept>

namespace structurize::test {

struct FailedTrial : std::runtime_error {
  FailedTrial(const std::string &Why, Words Meant, Words Input)
      : std::runtime_error(Why), Meant(std::move(Meant)),
        Input(std::move(Input)) {}

  /// The structured module, and what the tool was given.
  Words Meant;
  Words Input;
};

/// What trials have met with, which shows that they are not empty.
struct Tally {
  unsigned Salvaged = 0;
  /// Restructurings that were compared with their source; those in which the
  /// oracle saw other lanes; and the others that got a warning.
  unsigned Planted = 0;
  unsigned Faults = 0;
  unsigned UnconfirmedWarnings = 0;
  /// The runs of each pass that changed the module.
  std::map<spirv_structurize::Pass, unsigned> Transformed;
  /// Modules in which pointers had to be chosen another way.
  unsigned Mended = 0;
  /// Modules that lost merges and were run with default options; those that
  /// were refused; and those whose lanes changed to the standard meaning.
  unsigned Stripped = 0;
  unsigned Refused = 0;
  unsigned Standardized = 0;
  /// Barriers that had to be put after an inner loop of the same header, and
  /// those in irreducible cycles.
  unsigned SharedHeaders = 0;
  unsigned IrreducibleCycles = 0;
  /// The values and branches that the analysis and the oracle both found
  /// uniform, and those that only the oracle did.
  unsigned ProvedUniform = 0;
  unsigned SeenUniform = 0;
};

/// The graph as a structured shader with ballots, in one of its readings.
Words structuredSample(const Graph &Targets, Picker Pick);
/// One with counted loops and dispatch loops.
Words structuredLoops(Picker Pick);

/// Ends the graph in a barrier, from which all lanes go back into it. That
/// makes a loop with a shared header, or an irreducible cycle. By default, all
/// lanes must still run the barrier together.
void tryBarrierInCycle(Graph Targets, Picker Pick, Tally &Counts);

class Trials {
public:
  Trials(Words Structured, Picker Pick, Tally &Counts);

  /// False if the module is endless or undefined, and so says nothing.
  bool canJudge() const { return Expected.isDefined(); }
  /// Runs one of the trials below, by its place.
  void run(uint32_t Kind);
  static constexpr uint32_t Kinds = 8;

  /// With any options, --verify names each operation whose lanes change.
  void tryOptions();
  /// Lanes follow the merges that are left, and --verify agrees.
  void tryPartialMerges();
  /// A merge that can be salvaged keeps the lanes. Any other keeps them, or its
  /// loss is reported.
  void tryDamage(Damage Kind);
  /// --compare names each operation whose lanes differ in another structure.
  void tryPlantedFault();
  /// Each pass keeps values, lanes, decorations and true loop controls.
  void tryPasses();
  /// A module with flaws does after mending what it did before.
  void tryMending();
  /// Without any of its merges, a module is refused by default, or has its
  /// lanes, or differs only as the standard meaning says. Its barriers and its
  /// uniform indices stay defined.
  void tryDefaults();
  /// No value or branch that the analysis calls uniform is seen to diverge.
  void tryUniformity();

private:
  spirv_structurize::Options randomOptions(bool KeepsLanes);
  Words structurize(const Words &Given, spirv_structurize::Options Options);
  /// Nothing if lanes are in doubt.
  std::optional<Words> structurizeOrRefuse(const Words &Given,
                                           spirv_structurize::Options Options);
  void expectStandardLanes(const Words &Original, const Words &Output,
                           bool IsBare);
  std::set<Id> changedBetween(const Behaviour &Before,
                              const Words &Output) const;
  void expectNamed(const std::set<Id> &Blocks) const;
  void expect(bool Holds, const std::string &Otherwise) const;

  Words Meant;
  Behaviour Expected;
  Picker Pick;
  Tally &Counts;
  spirv_structurize::Session Tool;
  /// Of the latest call of the tool.
  Words Input;
  std::string Flags;
  std::string Messages;
};

} // namespace structurize::test

#endif

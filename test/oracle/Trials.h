// Random trials of the tool, judged by the oracle. The seeded tests, the
// benchmark and the graph fuzzer share them.
//
// A trial starts from a structured module, the *reference*, whose tangles the
// oracle records. It derives an input from that, for instance by removing or
// damaging merge instructions, and runs the tool on it with random options.
// Each lane of the result must store what it did before. A subgroup operation
// may get other lanes only where the trial's contract allows that, which
// usually means that the tool has to say so. A violation throws a FailedTrial.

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
  FailedTrial(const std::string &Message, Words Reference, Words Input)
      : std::runtime_error(Message), Reference(std::move(Reference)),
        Input(std::move(Input)) {}

  /// The reference module, and the input that the tool was given.
  Words Reference;
  Words Input;
};

/// Counts the situations that trials have met, so that a test can check that
/// its trials were not vacuous.
struct TrialStatistics {
  /// Damaged merge instructions that the tool salvaged.
  unsigned Salvaged = 0;
  /// Restructured modules that --compare checked against their reference.
  unsigned Planted = 0;
  /// Those of them in which the oracle saw other lanes.
  unsigned Faults = 0;
  /// Those that got a warning although the oracle saw no other lanes.
  unsigned UnconfirmedWarnings = 0;
  /// For each pass, the runs that changed the size of the module.
  std::map<spirv_structurize::Pass, unsigned> Transformed;
  /// Modules in which mending replaced a phi or a select of pointers.
  unsigned Mended = 0;
  /// Modules that lost merge instructions and were run with default options.
  unsigned Stripped = 0;
  /// Those of them that the tool refused.
  unsigned Refused = 0;
  /// Those whose lanes changed, as the standard meaning allows.
  unsigned Standardized = 0;
  /// Barriers in a reducible cycle, whose header an inner loop may share.
  unsigned SharedHeaders = 0;
  /// Barriers in an irreducible cycle.
  unsigned IrreducibleCycles = 0;
  /// Values and branches that both the analysis and the oracle found uniform.
  unsigned ProvedUniform = 0;
  /// Those that only the oracle found uniform.
  unsigned SeenUniform = 0;
};

/// Makes a reference module: a shader with that graph and random ballots,
/// structured with random options.
Words structuredSample(const Graph &Targets, RandomSource Pick);
/// Makes a reference module with counted loops and dispatch loops.
Words structuredLoops(RandomSource Pick);

/// Leads every return of the graph to a barrier, from which all lanes go back
/// into the graph. That makes a loop that may share its header, or an
/// irreducible cycle. Checks that, without any option about lanes, all lanes
/// run the barrier together.
void tryBarrierInCycle(Graph Targets, RandomSource Pick,
                       TrialStatistics &Counts);

class Trials {
public:
  Trials(Words Structured, RandomSource Pick, TrialStatistics &Counts);

  /// False if the reference is endless or undefined. No trial may run then.
  bool canJudge() const { return Expected.isDefined(); }
  /// Runs one of the trials below, by its index in their order.
  void run(uint32_t Index);
  static constexpr uint32_t NumTrials = 8;

  /// Under any options, a warning names each block whose lanes change.
  void tryOptions();
  /// If some merge instructions are removed, lanes follow those that are left.
  void tryPartialMerges();
  /// A damaged merge instruction that can be salvaged keeps its lanes. Any
  /// other either keeps them, or its loss is reported.
  void tryDamage(Damage Kind);
  /// Given another structure of the same graph, --compare names each block
  /// whose lanes differ.
  void tryPlantedFault();
  /// Each pass keeps values, lanes, decorations and true loop controls.
  void tryPasses();
  /// A module with injected flaws behaves the same after mending.
  void tryMending();
  /// With default options, a module that has lost merge instructions is
  /// refused, or keeps its lanes, or differs only as the standard meaning says
  /// (see oracle/StandardMeaning.h). Its barriers and its uniform indices stay
  /// defined.
  void tryDefaults();
  /// No value or branch that the analysis calls uniform is seen to diverge.
  void tryUniformity();

private:
  /// PreservingLanes excludes the options that override merge instructions.
  enum class OptionSet : uint8_t { PreservingLanes, Any };

  spirv_structurize::Options randomOptions(OptionSet Set);
  Words structurize(const Words &Source, spirv_structurize::Options Options);
  /// Returns nothing if the tool refuses because lanes are in doubt.
  std::optional<Words> structurizeOrRefuse(const Words &Source,
                                           spirv_structurize::Options Options);
  /// If the input was bare, with no merge instruction left, each tangle must be
  /// the standard meaning's. Otherwise it must lie between the smallest that
  /// Original allows and the standard meaning's.
  void expectStandardLanes(const Words &Original, const Words &Output,
                           bool IsBare);
  std::set<Id> changedBetween(const Behaviour &Before,
                              const Words &Output) const;
  /// Expects a lane warning for each of the blocks.
  void expectNamed(const std::set<Id> &Blocks) const;
  void expect(bool Condition, const std::string &FailureMessage) const;

  Words Reference;
  Behaviour Expected;
  RandomSource Pick;
  TrialStatistics &Counts;
  spirv_structurize::Session Tool;
  /// These describe the latest call of the tool, for the report of a failure.
  Words Input;
  std::string Flags;
  std::string Messages;
};

} // namespace structurize::test

#endif

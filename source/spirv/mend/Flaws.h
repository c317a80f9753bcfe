// The log of flaws. A flaw is a violation of SPIR-V's rules, other than those
// of structure, that compilers are known to commit and that mending can remove.
// The user gets one message for each kind, with its first place and a count.

#ifndef STRUCTURIZE_SPIRV_MEND_FLAWS_H
#define STRUCTURIZE_SPIRV_MEND_FLAWS_H

#include "spirv/binary/Module.h"

#include <map>

namespace structurize {

/// FlawSummary relies on the order of the three groups.
enum class Flaw : uint8_t {
  // These have one sensible meaning, which mending keeps.

  /// An OpSwitch has a boolean selector.
  BooleanSwitch,
  CodeAfterTerminator,
  FaultyUnreachableCode,
  /// A variable is not at the start of the first block.
  LateVariable,
  /// A phi is not at the start of its block.
  LatePhi,
  /// A phi lists a predecessor twice.
  RepeatedParent,
  /// A phi lists a block that is not a predecessor.
  StaleParent,
  /// An OpSampledImage is used outside its block.
  StraySampledImage,
  /// A phi or select chooses between logical pointers or handles.
  PointerChoice,

  // These say that a pointer choice could not be mended faithfully.

  /// Mending it put a convergent operation into a divergent branch.
  PartedLanes,
  /// It was left as it is.
  UnmendedChoice,

  // These are ambiguous, and are mended only under --repair-ssa.

  /// A phi has no entry for a predecessor.
  MissingParent,
  /// A definition does not dominate a use.
  StrayUse,
};

/// All flaws of one kind.
struct FlawSummary {
  Flaw Kind;
  /// The first place, and what is wrong there.
  std::string First;
  uint64_t Count = 0;

  /// Whether this kind is mended only because the user asked for it.
  bool needsRepairSsa() const { return Kind >= Flaw::MissingParent; }
  /// Whether the mended module means just what the flawed one was meant to.
  bool isMendedExactly() const { return Kind < Flaw::PartedLanes; }
  /// Describes the first flaw, and gives the count.
  std::string asFinding() const;
  /// The same, and also says what was done about it.
  std::string asWarning() const;
};

class FlawLog {
public:
  /// Records a flaw of the instruction At, which must be inside a function.
  void note(Flaw Kind, const Module &M, const Instruction &At,
            const Twine &Description);
  /// Records a flaw where there is no parsed instruction to point to, so Text
  /// has to name the place. Function is NoId if it is not known.
  void note(Flaw Kind, Id Function, const Twine &Text);

  /// Makes summarize leave out the kinds that are mended exactly.
  void hideExactMending() { HidesExactMending = true; }

  /// Returns one summary for each kind, in the order of first occurrence. If
  /// IncludesFunction is given, it selects the functions that count.
  std::vector<FlawSummary>
  summarize(function_ref<bool(Id)> IncludesFunction = {}) const;

private:
  /// One entry for each pair of a function and a kind, in the order of finding.
  std::vector<std::pair<Id, FlawSummary>> Entries;
  std::map<std::pair<Flaw, Id>, size_t> EntryIndices;
  bool HidesExactMending = false;
};

} // namespace structurize

#endif

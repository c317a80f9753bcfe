// What mending found in a module, and how it is told.

#ifndef STRUCTURIZE_MEND_FLAWS_H
#define STRUCTURIZE_MEND_FLAWS_H

#include "binary/Module.h"

#include <map>

namespace structurize {

enum class Flaw : uint8_t {
  BooleanSwitch,
  CodeAfterTerminator,
  FaultyUnreachableCode,
  LateVariable,
  LatePhi,
  RepeatedParent,
  StaleParent,
  StraySampledImage,
  Choice,
  /// Mending a choice put a convergent operation into a branch.
  PartedLanes,
  UnmendedChoice,
  // These two have several readings, and are mended only on request.
  MissingParent,
  StrayUse,
};

struct FlawSummary {
  Flaw Kind;
  /// The first place, and what is wrong there.
  std::string First;
  uint64_t Count = 0;

  bool wasRequested() const { return Kind >= Flaw::MissingParent; }
  /// Whether the mended module means just what the flawed one was meant to.
  bool isMendedExactly() const { return Kind < Flaw::PartedLanes; }
  /// The flaw and its count; and that with what was done about it.
  std::string asFinding() const;
  std::string asWarning() const;
};

class FlawLog {
public:
  void note(Flaw Kind, const Module &M, const Instruction &At,
            const Twine &What);
  /// Text names the place. Function is zero if it is not known.
  void note(Flaw Kind, Id Function, const Twine &Text);

  /// From now on, summaries leave out what is mended exactly.
  void hideExactMending() { HidesExactMending = true; }

  /// One for each kind, over the functions that Counts accepts, or over all.
  std::vector<FlawSummary> summarize(function_ref<bool(Id)> Counts = {}) const;

private:
  /// In the order of finding.
  std::vector<std::pair<Id, FlawSummary>> Entries;
  std::map<std::pair<Flaw, Id>, size_t> EntryFor;
  bool HidesExactMending = false;
};

} // namespace structurize

#endif

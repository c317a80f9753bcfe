// Counts flaws by kind and function, and words them.

#include "mend/Flaws.h"

namespace structurize {

static StringRef remedyFor(Flaw Kind) {
  switch (Kind) {
  case Flaw::BooleanSwitch:
    return "it becomes a two-way branch";
  case Flaw::CodeAfterTerminator:
    return "it cannot run, and is dropped";
  case Flaw::FaultyUnreachableCode:
    return "the unreachable code is dropped";
  case Flaw::LateVariable:
  case Flaw::LatePhi:
    return "it is moved there";
  case Flaw::RepeatedParent:
  case Flaw::StaleParent:
    return "that entry is dropped";
  case Flaw::StraySampledImage:
    return "it is made again beside the use";
  case Flaw::Choice:
    return "indices or branches choose instead";
  case Flaw::PartedLanes:
    return "lanes that choose differently no longer run it together";
  case Flaw::UnmendedChoice:
    return "the function's phis and selects are left as they are";
  case Flaw::MissingParent:
  case Flaw::StrayUse:
    break;
  }
  return "the value is undefined on the other paths";
}

static std::string inAll(uint64_t Count) {
  return " (" + std::to_string(Count) + " in all)";
}

std::string FlawSummary::asFinding() const { return First + inAll(Count); }

std::string FlawSummary::asWarning() const {
  return First + "; " + remedyFor(Kind).str() + inAll(Count);
}

void FlawLog::note(Flaw Kind, const Module &M, const Instruction &At,
                   const Twine &What) {
  Id Function = M.functions()[At.InFunction].Result;
  // Finding the source line takes a pass over the block.
  bool IsFirst = !EntryFor.contains({Kind, Function});
  note(Kind, Function, (IsFirst ? M.place(At) : "") + ": " + What);
}

void FlawLog::note(Flaw Kind, Id Function, const Twine &Text) {
  auto [Found, IsNew] = EntryFor.try_emplace({Kind, Function}, Entries.size());
  if (IsNew)
    Entries.push_back({Function, {Kind, Text.str()}});
  ++Entries[Found->second].second.Count;
}

std::vector<FlawSummary>
FlawLog::summarize(function_ref<bool(Id)> Counts) const {
  std::vector<FlawSummary> Sums;
  for (const auto &[Function, Own] : Entries) {
    if ((Counts && Function != 0 && !Counts(Function)) ||
        (HidesExactMending && Own.isMendedExactly()))
      continue;
    auto Same = std::ranges::find(Sums, Own.Kind, &FlawSummary::Kind);
    if (Same == Sums.end())
      Sums.push_back(Own);
    else
      Same->Count += Own.Count;
  }
  return Sums;
}

} // namespace structurize

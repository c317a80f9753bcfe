// Counts flaws by kind and function, and turns them into messages.

#include "spirv/mend/Flaws.h"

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
  case Flaw::PointerChoice:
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

static std::string countSuffix(uint64_t Count) {
  return " (" + std::to_string(Count) + " in all)";
}

std::string FlawSummary::asFinding() const {
  return First + countSuffix(Count);
}

std::string FlawSummary::asWarning() const {
  return First + "; " + remedyFor(Kind).str() + countSuffix(Count);
}

void FlawLog::note(Flaw Kind, const Module &M, const Instruction &At,
                   const Twine &Description) {
  assert(At.InFunction != NoNode && "the instruction must be in a function");
  Id Function = M.functions()[At.InFunction].Result;
  // Only the first text is kept, and finding its source line takes a pass over
  // the block.
  bool IsFirst = !EntryIndices.contains({Kind, Function});
  note(Kind, Function, (IsFirst ? M.place(At) : "") + ": " + Description);
}

void FlawLog::note(Flaw Kind, Id Function, const Twine &Text) {
  auto [It, IsNew] = EntryIndices.try_emplace({Kind, Function}, Entries.size());
  if (IsNew)
    Entries.push_back({Function, {Kind, Text.str()}});
  ++Entries[It->second].second.Count;
}

std::vector<FlawSummary>
FlawLog::summarize(function_ref<bool(Id)> IncludesFunction) const {
  std::vector<FlawSummary> Summaries;
  for (const auto &[Function, Entry] : Entries) {
    if ((IncludesFunction && Function != 0 && !IncludesFunction(Function)) ||
        (HidesExactMending && Entry.isMendedExactly()))
      continue;
    auto SameKind =
        std::ranges::find(Summaries, Entry.Kind, &FlawSummary::Kind);
    if (SameKind == Summaries.end())
      Summaries.push_back(Entry);
    else
      SameKind->Count += Entry.Count;
  }
  return Summaries;
}

} // namespace structurize

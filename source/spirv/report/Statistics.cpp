// Measures functions before and after, as text or as JSON.

#include "spirv/report/Report.h"

#include "engine/graph/Cycles.h"
#include "spirv/check/Constructs.h"
#include "spirv/report/FlagTests.h"
#include "support/Limits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using spirv_structurize::Totals;

static constexpr std::pair<llvm::StringRef, uint64_t Totals::Figures::*>
    FigureFields[] = {
        {"blocks", &Totals::Figures::blocks},
        {"loops", &Totals::Figures::loops},
        {"irreducible_cycles", &Totals::Figures::irreducible_cycles},
        {"flags", &Totals::Figures::flags},
        {"phis", &Totals::Figures::phis},
        {"depth", &Totals::Figures::depth}};

static constexpr std::pair<llvm::StringRef, uint64_t Totals::*> MergeFields[] =
    {{"kept", &Totals::merges_kept},
     {"salvaged", &Totals::merges_salvaged},
     {"dropped", &Totals::merges_dropped}};

void Totals::add(const Totals &more) noexcept {
  modules += more.modules;
  functions += more.functions;
  for (auto Side : {&Totals::before, &Totals::after})
    for (auto [Name, Field] : FigureFields) {
      uint64_t &Value = this->*Side.*Field;
      uint64_t Other = more.*Side.*Field;
      Value = Field == &Figures::depth ? std::max(Value, Other) : Value + Other;
    }
  for (auto [Name, Field] : MergeFields)
    this->*Field += more.*Field;
}

namespace structurize {

using spirv_structurize::Stats;

/// The version of the JSON format. Within one version, fields are only added.
static constexpr int JsonVersion = 1;

namespace {
struct FunctionStatistics {
  Id Function;
  Totals Figures;
  FunctionTripCounts Trips;
  FlagTests Flags;
};
} // namespace

static Totals::Figures measure(const Module &M, const Function &F) {
  Totals::Figures Figures{.blocks = F.Blocks.size()};
  forEachCycle(F.Graph, [&](const Cycle &C) {
    ++(C.Entries.size() > 1 ? Figures.irreducible_cycles : Figures.loops);
    return C.Depth + 1 < limits::Nesting;
  });
  Figures.phis = llvm::count_if(
      F.All, [](const Instruction &I) { return I.is(Op::OpPhi); });
  Figures.depth = DeclaredConstructs(M, F).depth();
  return Figures;
}

static std::vector<FunctionStatistics> measureAll(const Module &Before,
                                                  const Module &After,
                                                  const ReportInput &Input) {
  std::vector<FunctionStatistics> Functions;
  FlagTestFinder Flags(Before, After);
  for (auto [Old, New] : llvm::zip(Before.functions(), After.functions())) {
    if (!Input.Filter.shows(Old))
      continue;
    auto [Kept, Salvaged] = Input.Merges.lookup(Old.Result);
    FunctionStatistics &Entry = Functions.emplace_back(FunctionStatistics{
        Old.Result,
        {.modules = 0,
         .functions = 1,
         .before = measure(Before, Old),
         .after = measure(After, New),
         .merges_kept = Kept,
         .merges_salvaged = Salvaged,
         .merges_dropped =
             countMergeInstructions(Before, Old) - Kept - Salvaged},
        Input.Trips.lookup(Old.Result),
        Flags.find(Old, New)});
    Entry.Figures.after.flags = Entry.Flags.Tests.size();
  }
  return Functions;
}

static std::string counted(uint64_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

static void printFigures(llvm::raw_ostream &Out, const Totals &Counts) {
  for (auto [Name, Field] : FigureFields)
    Out << llvm::formatv("  {0,-18} {1,6} -> {2}\n", Name, Counts.before.*Field,
                         Counts.after.*Field);
  llvm::ListSeparator Comma;
  Out << "  merges: ";
  for (auto [Name, Field] : MergeFields)
    Out << Comma << Counts.*Field << " " << Name;
  Out << "\n";
}

static void printFunction(llvm::raw_ostream &Out, const Module &Before,
                          const Module &After,
                          const FunctionStatistics &Entry) {
  Out << "function " << Before.describe(Entry.Function) << "\n";
  printFigures(Out, Entry.Figures);
  for (const LoopTripCount &Loop : Entry.Trips.Loops) {
    Out << "  loop " << After.describe(Loop.Header) << ": ";
    if (Loop.Trips)
      Out << (Loop.IsExact ? "" : "at most ") << *Loop.Trips << " trips\n";
    else
      Out << "trip count unknown\n";
  }
  if (!Entry.Trips.IsComplete)
    Out << "  trip counts stopped at their budget: not all variables were "
           "followed\n";
  for (const FlagTest &Test : Entry.Flags.Tests) {
    Out << "  flag %" << Test.Flag << ", tested in %" << Test.Block
        << ", pays for " << (Entry.Flags.IsComplete ? "" : "at least ")
        << counted(Test.JumpCount, "jump") << "\n";
    for (const FlagTest::InputJump &Jump : Test.CostliestJumps)
      Out << "    " << Before.describe(Jump.From) << " -> "
          << (Jump.To != 0 ? Before.describe(Jump.To) : "the function's end")
          << (Jump.Tests > 1 ? ", past " + counted(Jump.Tests, "test") : "")
          << "\n";
  }
}

static std::string utf8(StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

static void writeFigures(llvm::json::OStream &Json, const Totals &Counts) {
  auto Write = [&](StringRef Key, const auto &From, const auto &Fields) {
    Json.attributeObject(Key, [&] {
      for (auto [Name, Field] : Fields)
        Json.attribute(Name, From.*Field);
    });
  };
  Write("before", Counts.before, FigureFields);
  Write("after", Counts.after, FigureFields);
  Write("merges", Counts, MergeFields);
}

static void writeTotals(llvm::json::OStream &Json, const Totals &Total) {
  Json.object([&] {
    Json.attribute("modules", Total.modules);
    Json.attribute("functions", Total.functions);
    writeFigures(Json, Total);
  });
}

static void writeFlagTest(llvm::json::OStream &Json, const FlagTest &Test,
                          bool IsComplete) {
  Json.object([&] {
    Json.attribute("block", uint32_t(Test.Block));
    Json.attribute("flag", uint32_t(Test.Flag));
    Json.attribute("jump_count", Test.JumpCount);
    Json.attribute("exact", IsComplete);
    Json.attributeArray("jumps", [&] {
      for (const FlagTest::InputJump &Jump : Test.CostliestJumps)
        Json.object([&] {
          Json.attribute("from", uint32_t(Jump.From));
          Json.attribute("to", Jump.To != 0 ? std::optional<uint32_t>(Jump.To)
                                            : std::nullopt);
          Json.attribute("tests", Jump.Tests);
        });
    });
  });
}

static void writeFunction(llvm::json::OStream &Json, const Module &Before,
                          const FunctionStatistics &Entry) {
  Json.attribute("id", uint32_t(Entry.Function));
  Json.attribute("name", utf8(Before.name(Entry.Function)));
  writeFigures(Json, Entry.Figures);
  Json.attributeArray("trip_counts", [&] {
    for (const LoopTripCount &Loop : Entry.Trips.Loops)
      Json.object([&] {
        Json.attribute("header", uint32_t(Loop.Header));
        Json.attribute("trips", Loop.Trips);
        Json.attribute("exact", Loop.IsExact);
      });
  });
  Json.attribute("trip_counts_complete", Entry.Trips.IsComplete);
  Json.attributeArray("flag_tests", [&] {
    for (const FlagTest &Test : Entry.Flags.Tests)
      writeFlagTest(Json, Test, Entry.Flags.IsComplete);
  });
}

std::string writeStatistics(const Module &Before, const Module &After,
                            const ReportInput &Input,
                            const spirv_structurize::Options &Options,
                            Totals &Total) {
  std::vector<FunctionStatistics> Functions = measureAll(Before, After, Input);
  Total = {.modules = 1};
  for (const FunctionStatistics &Entry : Functions)
    Total.add(Entry.Figures);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  if (Options.stats == Stats::Text) {
    std::string File =
        Options.input_name.empty() ? "" : printable(Options.input_name) + ": ";
    for (const FunctionStatistics &Entry : Functions)
      printFunction(Out << File, Before, After, Entry);
    Out << File << "total of " << counted(Total.functions, "function") << "\n";
    printFigures(Out, Total);
    return Text;
  }
  llvm::json::OStream Json(Out);
  Json.object([&] {
    Json.attribute("version", JsonVersion);
    Json.attribute("file", utf8(Options.input_name));
    Json.attributeArray("functions", [&] {
      for (const FunctionStatistics &Entry : Functions)
        Json.object([&] { writeFunction(Json, Before, Entry); });
    });
    Json.attributeBegin("totals");
    writeTotals(Json, Total);
    Json.attributeEnd();
  });
  return printableJson(Text) + "\n";
}

std::string writeBatchTotals(const Totals &Total, Stats Format) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  if (Format == Stats::Json) {
    llvm::json::OStream Json(Out);
    writeTotals(Json, Total);
  } else if (Format == Stats::Text) {
    Out << "total of " << counted(Total.functions, "function") << " in "
        << counted(Total.modules, "module") << "\n";
    printFigures(Out, Total);
  }
  return Text;
}

} // namespace structurize

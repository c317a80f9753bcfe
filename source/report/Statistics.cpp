// Measures functions before and after, as text or as JSON.

#include "report/Report.h"

#include "check/Constructs.h"
#include "engine/graph/Cycles.h"
#include "report/Flags.h"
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
      uint64_t &Own = this->*Side.*Field;
      uint64_t Other = more.*Side.*Field;
      Own = Field == &Figures::depth ? std::max(Own, Other) : Own + Other;
    }
  for (auto [Name, Field] : MergeFields)
    this->*Field += more.*Field;
}

namespace structurize {

using spirv_structurize::Stats;

/// Fields are only ever added within one version.
static constexpr int JsonVersion = 1;

namespace {
struct Measured {
  Id Function;
  Totals Figures;
  CountedLoops Trips;
  FlagUse Flags;
};
} // namespace

static Totals::Figures measure(const Module &M, const Function &F) {
  Totals::Figures Own{.blocks = F.Blocks.size()};
  forEachCycle(F.Graph, [&](const Cycle &Found) {
    ++(Found.Entries.size() > 1 ? Own.irreducible_cycles : Own.loops);
    return Found.Depth + 1 < limits::Nesting;
  });
  Own.phis = llvm::count_if(
      F.All, [](const Instruction &I) { return I.is(Op::OpPhi); });
  Own.depth = DeclaredConstructs(M, F).depth();
  return Own;
}

static std::vector<Measured>
measureAll(const Module &Before, const Module &After, const Findings &Found) {
  std::vector<Measured> All;
  FlagFinder Flags(Before, After);
  for (auto [Old, New] : llvm::zip(Before.functions(), After.functions())) {
    if (!Found.Shown.shows(Old))
      continue;
    auto [Kept, Salvaged] = Found.Merges.lookup(Old.Result);
    Measured &Own = All.emplace_back(Measured{
        Old.Result,
        {0, 1, measure(Before, Old), measure(After, New), Kept, Salvaged,
         countMergeInstructions(Before, Old) - Kept - Salvaged},
        Found.Trips.lookup(Old.Result),
        Flags.find(Old, New)});
    Own.Figures.after.flags = Own.Flags.Tests.size();
  }
  return All;
}

static std::string counted(uint64_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

static void printFigures(llvm::raw_ostream &Out, const Totals &Own) {
  for (auto [Name, Field] : FigureFields)
    Out << llvm::formatv("  {0,-18} {1,6} -> {2}\n", Name, Own.before.*Field,
                         Own.after.*Field);
  llvm::ListSeparator Comma;
  Out << "  merges: ";
  for (auto [Name, Field] : MergeFields)
    Out << Comma << Own.*Field << " " << Name;
  Out << "\n";
}

static void printFunction(llvm::raw_ostream &Out, const Module &Before,
                          const Module &After, const Measured &Own) {
  Out << "function " << Before.describe(Own.Function) << "\n";
  printFigures(Out, Own.Figures);
  for (const CountedLoop &Loop : Own.Trips.Loops) {
    Out << "  loop " << After.describe(Loop.Header) << ": ";
    if (Loop.Trips)
      Out << (Loop.IsExact ? "" : "at most ") << *Loop.Trips << " trips\n";
    else
      Out << "trip count unknown\n";
  }
  if (!Own.Trips.IsComplete)
    Out << "  trip counts stopped at their budget: not all variables were "
           "followed\n";
  for (const FlagTest &Test : Own.Flags.Tests) {
    Out << "  flag %" << Test.Flag << ", tested in %" << Test.Block
        << ", pays for " << (Own.Flags.IsComplete ? "" : "at least ")
        << counted(Test.JumpCount, "jump") << "\n";
    for (const FlagTest::Jump &Jump : Test.Dearest)
      Out << "    " << Before.describe(Jump.From) << " -> "
          << (Jump.To != 0 ? Before.describe(Jump.To) : "the function's end")
          << (Jump.Tests > 1 ? ", past " + counted(Jump.Tests, "test") : "")
          << "\n";
  }
}

static std::string utf8(StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

static void writeFigures(llvm::json::OStream &Json, const Totals &Own) {
  auto Write = [&](StringRef Key, const auto &From, const auto &Fields) {
    Json.attributeObject(Key, [&] {
      for (auto [Name, Field] : Fields)
        Json.attribute(Name, From.*Field);
    });
  };
  Write("before", Own.before, FigureFields);
  Write("after", Own.after, FigureFields);
  Write("merges", Own, MergeFields);
}

static void writeTotals(llvm::json::OStream &Json, const Totals &Sum) {
  Json.object([&] {
    Json.attribute("modules", Sum.modules);
    Json.attribute("functions", Sum.functions);
    writeFigures(Json, Sum);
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
      for (const FlagTest::Jump &Jump : Test.Dearest)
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
                          const Measured &Own) {
  Json.attribute("id", uint32_t(Own.Function));
  Json.attribute("name", utf8(Before.name(Own.Function)));
  writeFigures(Json, Own.Figures);
  Json.attributeArray("trip_counts", [&] {
    for (const CountedLoop &Loop : Own.Trips.Loops)
      Json.object([&] {
        Json.attribute("header", uint32_t(Loop.Header));
        Json.attribute("trips", Loop.Trips);
        Json.attribute("exact", Loop.IsExact);
      });
  });
  Json.attribute("trip_counts_complete", Own.Trips.IsComplete);
  Json.attributeArray("flag_tests", [&] {
    for (const FlagTest &Test : Own.Flags.Tests)
      writeFlagTest(Json, Test, Own.Flags.IsComplete);
  });
}

std::string writeStatistics(const Module &Before, const Module &After,
                            const Findings &Found,
                            const spirv_structurize::Options &Options,
                            Totals &Sum) {
  std::vector<Measured> All = measureAll(Before, After, Found);
  Sum = {.modules = 1};
  for (const Measured &Own : All)
    Sum.add(Own.Figures);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  if (Options.stats == Stats::Text) {
    std::string File =
        Options.input_name.empty() ? "" : printable(Options.input_name) + ": ";
    for (const Measured &Own : All)
      printFunction(Out << File, Before, After, Own);
    Out << File << "total of " << counted(Sum.functions, "function") << "\n";
    printFigures(Out, Sum);
    return Text;
  }
  llvm::json::OStream Json(Out);
  Json.object([&] {
    Json.attribute("version", JsonVersion);
    Json.attribute("file", utf8(Options.input_name));
    Json.attributeArray("functions", [&] {
      for (const Measured &Own : All)
        Json.object([&] { writeFunction(Json, Before, Own); });
    });
    Json.attributeBegin("totals");
    writeTotals(Json, Sum);
    Json.attributeEnd();
  });
  return printableJson(Text) + "\n";
}

std::string writeBatchTotals(const Totals &Sum, Stats Format) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  if (Format == Stats::Json) {
    llvm::json::OStream Json(Out);
    writeTotals(Json, Sum);
  } else if (Format == Stats::Text) {
    Out << "total of " << counted(Sum.functions, "function") << " in "
        << counted(Sum.modules, "module") << "\n";
    printFigures(Out, Sum);
  }
  return Text;
}

} // namespace structurize

// Measures functions before and after, as text or as JSON.

#include "report/Report.h"

#include "check/Constructs.h"
#include "engine/graph/Cycles.h"
#include "support/Limits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace structurize {

/// Fields are only ever added within one version.
static constexpr int JsonVersion = 1;

using Figures = SmallVector<std::pair<StringRef, uint64_t>, 6>;

bool testsFlag(const Module &Before, const Module &After, const Function &F,
               Node Block) {
  return F.Graph.successors(Block).size() > 1 &&
         !Before.definition(F.Blocks[Block].Label) &&
         !Before.definition(F.Blocks[Block].terminator().id(1)) &&
         !After.scalarConstant(F.Blocks[Block].terminator().id(1));
}

static Figures measure(const Module &Before, const Module &M,
                       const Function &F) {
  uint64_t Loops = 0;
  uint64_t Irreducible = 0;
  forEachCycle(F.Graph, [&](const Cycle &Own) {
    ++(Own.Entries.size() > 1 ? Irreducible : Loops);
    return Own.Depth + 1 < limits::Nesting;
  });
  return {{"blocks", F.Blocks.size()},
          {"loops", Loops},
          {"irreducible_cycles", Irreducible},
          {"flags", llvm::count_if(F.Graph.nodes(),
                                   [&](Node Block) {
                                     return testsFlag(Before, M, F, Block);
                                   })},
          {"phis",
           llvm::count_if(
               F.All, [](const Instruction &I) { return I.is(Op::OpPhi); })},
          {"depth", DeclaredConstructs(M, F).depth()}};
}

static Figures mergesOf(const Function &Old, const Findings &Found) {
  auto [Kept, Salvaged] = Found.Merges.lookup(Old.Result);
  return {{"kept", Kept},
          {"salvaged", Salvaged},
          {"dropped", countMergeInstructions(Old) - Kept - Salvaged}};
}

std::string statisticsText(const Module &Before, const Module &After,
                           const Findings &Found, StringRef InputName) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  for (auto [Old, New] : llvm::zip(Before.functions(), After.functions())) {
    if (Old.Blocks.empty())
      continue;
    if (!InputName.empty())
      Out << printable(InputName) << ": ";
    Out << "function " << Before.describe(Old.Result) << "\n";
    for (auto [From, To] :
         llvm::zip(measure(Before, Before, Old), measure(Before, After, New)))
      Out << llvm::formatv("  {0,-18} {1,6} -> {2}\n", From.first, From.second,
                           To.second);
    llvm::ListSeparator Comma;
    Out << "  merges: ";
    for (auto [Fate, Count] : mergesOf(Old, Found))
      Out << Comma << Count << " " << Fate;
    Out << "\n";
    for (const CountedLoop &Loop : Found.Trips.lookup(Old.Result)) {
      Out << "  loop " << After.describe(Loop.Header) << ": ";
      if (Loop.Trips)
        Out << (Loop.IsExact ? "" : "at most ") << *Loop.Trips << " trips\n";
      else
        Out << "trip count unknown\n";
    }
  }
  return Text;
}

static std::string utf8(StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

static void writeFigures(llvm::json::OStream &Json, StringRef Key,
                         const Figures &Own) {
  Json.attributeObject(Key, [&] {
    for (auto [Name, Number] : Own)
      Json.attribute(Name, Number);
  });
}

static void writeLoop(llvm::json::OStream &Json, const CountedLoop &Loop) {
  Json.object([&] {
    Json.attribute("header", uint32_t(Loop.Header));
    Json.attribute("trips", Loop.Trips);
    Json.attribute("exact", Loop.IsExact);
  });
}

std::string statisticsJson(const Module &Before, const Module &After,
                           const Findings &Found, StringRef InputName) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  llvm::json::OStream Json(Out);
  Json.objectBegin();
  Json.attribute("version", JsonVersion);
  Json.attribute("file", utf8(InputName));
  Json.attributeArray("functions", [&] {
    for (auto [Old, New] : llvm::zip(Before.functions(), After.functions())) {
      if (Old.Blocks.empty())
        continue;
      Json.objectBegin();
      Json.attribute("id", uint32_t(Old.Result));
      Json.attribute("name", utf8(Before.name(Old.Result)));
      writeFigures(Json, "before", measure(Before, Before, Old));
      writeFigures(Json, "after", measure(Before, After, New));
      Json.attributeArray("trip_counts", [&, Own = Old.Result] {
        for (const CountedLoop &Loop : Found.Trips.lookup(Own))
          writeLoop(Json, Loop);
      });
      writeFigures(Json, "merges", mergesOf(Old, Found));
      Json.objectEnd();
    }
  });
  Json.objectEnd();
  return Text + "\n";
}

} // namespace structurize

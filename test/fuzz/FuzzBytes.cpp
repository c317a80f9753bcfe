// Feeds arbitrary bytes to the tool, and runs the passes on what it accepts.
// The tool may refuse an input, but must not crash or report an internal error.
// Validating a binary whole and in parts must give the same verdict.

#include "fuzz/Harness.h"
#include "oracle/Mutate.h"
#include "spirv/check/WellFormed.h"
#include "support/Compilers.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

namespace api = spirv_structurize;
using namespace structurize;

extern "C" size_t LLVMFuzzerMutate(uint8_t *Data, size_t Size, size_t MaxSize);

/// Changes an operand or an opcode to another of the module's, or drops an
/// instruction.
static void changeInstruction(Words &Binary, test::RandomSource Pick) {
  std::vector<size_t> Starts;
  auto SizeAt = [&](size_t Offset) { return sizeIn(Binary[Offset]); };
  for (size_t Offset = HeaderWords;
       Offset < Binary.size() && SizeAt(Offset) != 0 &&
       Offset + SizeAt(Offset) <= Binary.size();
       Offset += SizeAt(Offset))
    Starts.push_back(Offset);
  if (Starts.empty())
    return;
  size_t Index = Pick(Starts.size());
  size_t To = Starts[Index];
  // A neighbour's ids are likelier to be in scope.
  size_t From = Starts[(Index + Starts.size() * 16 - Pick(16)) % Starts.size()];
  if (auto First = Binary.begin() + static_cast<ptrdiff_t>(To); Pick(8) == 0)
    Binary.erase(First, First + static_cast<ptrdiff_t>(SizeAt(To)));
  else if (size_t Word = Pick(SizeAt(To)); Word == 0)
    Binary[To] = (Binary[To] & ~0xFFFFU) | (Binary[From] & 0xFFFFU);
  else
    Binary[To + Word] = Binary[From + Pick(SizeAt(From))];
}

static std::string changeBinary(StringRef Bytes, test::RandomSource Pick) {
  Words Binary = test::toWords(Bytes);
  if (auto M = llvm::expectedToOptional(Module::parse(Binary));
      M && Pick(2) == 0)
    Binary = test::mutate(*M, Pick);
  else
    changeInstruction(Binary, Pick);
  return test::toBytes(Binary).str();
}

/// Drops, repeats or moves a line, or changes a name to another of its kind.
static std::string changeText(StringRef Text, test::RandomSource Pick) {
  if (Pick(2) == 0) {
    char Sigil = Pick(2) == 0 ? '%' : '^';
    auto AnyName = [&] {
      return Text.substr(Text.find(Sigil, Pick(Text.size())))
          .substr(1)
          .take_while(llvm::isAlnum);
    };
    StringRef Old = AnyName();
    return Text.str().replace(Old.data() - Text.data(), Old.size(), AnyName());
  }
  SmallVector<StringRef> Lines;
  Text.split(Lines, '\n');
  StringRef &Chosen = Lines[Pick(Lines.size())];
  StringRef Line = Pick(4) == 0 ? Chosen : std::exchange(Chosen, "");
  if (Pick(2) == 0)
    Lines.insert(Lines.begin() + Pick(Lines.size()), Line);
  return llvm::join(Lines, "\n");
}

/// Few random changes to bytes get past a parser, so half of the mutations work
/// on instructions or on lines of text instead.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size,
                                          size_t MaxSize, unsigned Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return Random() % Below; };
  StringRef Original = llvm::toStringRef(ArrayRef(Data, Size));
  if (Original.empty() || Pick(2) == 0)
    return LLVMFuzzerMutate(Data, Size, MaxSize);
  std::string Changed = Original.contains('\0') ? changeBinary(Original, Pick)
                                                : changeText(Original, Pick);
  return Changed.copy(reinterpret_cast<char *>(Data), MaxSize);
}

/// The tool validates only well-formed modules in parts, so others are skipped.
static void compareValidations(const Words &Binary) {
  std::optional<Module> M = llvm::expectedToOptional(Module::parse(Binary));
  if (!M || llvm::errorToBool(checkWellFormed(*M)))
    return;
  if (std::optional<std::string> Disagreement =
          test::findDisagreement(Binary, {})) {
    test::save("failed.spv", Binary);
    std::cerr << *Disagreement << "\nfailed.spv has the module\n";
    std::abort();
  }
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  compareValidations(test::toWords(llvm::toStringRef(ArrayRef(Data, Size))));
  api::Options Options;
  Options.form =
      Size / 4 % 2 == 0 ? api::Form::EarlyExit : api::Form::SingleExit;
  Options.repair_ssa = Size / 8 % 2 == 0;
  if (!test::liftOrRefuse({Data, Size}, Options))
    return 0;
  Options.passes = {api::Pass::Mem2Reg,        api::Pass::ThreadJumps,
                    api::Pass::Whilify,        api::Pass::Sccp,
                    api::Pass::NormalizeLoops, api::Pass::Reg2Mem};
  Options.stats = api::Stats::Text;
  test::liftOrRefuse({Data, Size}, Options);
  return 0;
}

// Feeds bytes to the readers, and what they accept to the rest. A binary also
// goes to the validator, whole and in parts.

#include "check/WellFormed.h"
#include "fuzz/Harness.h"
#include "oracle/Mutate.h"
#include "support/Compilers.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

namespace api = spirv_structurize;
using namespace structurize;

extern "C" size_t LLVMFuzzerMutate(uint8_t *Data, size_t Size, size_t MaxSize);

/// Changes an operand or an opcode to another of the module's, or drops an
/// instruction.
static void changeInstruction(Words &Binary, test::Picker Pick) {
  std::vector<size_t> Starts;
  auto SizeAt = [&](size_t At) { return sizeIn(Binary[At]); };
  for (size_t At = HeaderWords; At < Binary.size() && SizeAt(At) != 0 &&
                                At + SizeAt(At) <= Binary.size();
       At += SizeAt(At))
    Starts.push_back(At);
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

static std::string changeBinary(StringRef Bytes, test::Picker Pick) {
  Words Binary = test::toWords(Bytes);
  if (auto M = llvm::expectedToOptional(Module::parse(Binary));
      M && Pick(2) == 0)
    Binary = test::mutate(*M, Pick);
  else
    changeInstruction(Binary, Pick);
  return test::toBytes(Binary).str();
}

/// Drops, repeats or moves a line, or changes a name to another of its kind.
static std::string changeText(StringRef Text, test::Picker Pick) {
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

/// Few changes to bytes get past a parser, so half the time this makes one that
/// knows the form.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size,
                                          size_t MaxSize, unsigned Seed) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return Random() % Below; };
  StringRef Given = llvm::toStringRef(ArrayRef(Data, Size));
  if (Given.empty() || Pick(2) == 0)
    return LLVMFuzzerMutate(Data, Size, MaxSize);
  std::string Changed = Given.contains('\0') ? changeBinary(Given, Pick)
                                             : changeText(Given, Pick);
  return Changed.copy(reinterpret_cast<char *>(Data), MaxSize);
}

/// Only a well-formed module is ever validated in parts.
static void compareValidations(const Words &Binary) {
  std::optional<Module> M = llvm::expectedToOptional(Module::parse(Binary));
  if (!M || llvm::errorToBool(checkWellFormed(*M)))
    return;
  if (std::optional<std::string> Why = test::findDisagreement(Binary, {})) {
    test::save("failed.spv", Binary);
    std::cerr << *Why << "\nfailed.spv has the module\n";
    std::abort();
  }
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  compareValidations(test::toWords(llvm::toStringRef(ArrayRef(Data, Size))));
  api::Options Options;
  Options.form =
      Size / 4 % 2 == 0 ? api::Form::EarlyExit : api::Form::SingleExit;
  Options.repair_ssa = Size / 8 % 2 == 0;
  if (!test::liftOrDie({Data, Size}, Options, true))
    return 0;
  Options.passes = {api::Pass::Mem2Reg,        api::Pass::ThreadJumps,
                    api::Pass::Whilify,        api::Pass::Sccp,
                    api::Pass::NormalizeLoops, api::Pass::Reg2Mem};
  Options.stats = api::Stats::Text;
  test::liftOrDie({Data, Size}, Options, true);
  return 0;
}

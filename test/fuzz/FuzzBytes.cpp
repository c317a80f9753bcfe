// Feeds bytes to the readers, and what they accept to the rest.

#include "binary/Tools.h"
#include "fuzz/Harness.h"

#include <cstring>
#include <random>

namespace api = spirv_structurize;

extern "C" size_t LLVMFuzzerMutate(uint8_t *Data, size_t Size, size_t MaxSize);

/// Few changes to bytes get past the parser, so half the time this changes an
/// operand or an opcode to another of the module's, or drops an instruction.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size,
                                          size_t MaxSize, unsigned Seed) {
  std::vector<uint32_t> Words(Size / 4 + 1);
  std::memcpy(Words.data(), Data, Size);
  std::vector<size_t> Starts;
  auto SizeAt = [&](size_t At) { return Words[At] >> 16; };
  for (size_t At = structurize::HeaderWords;
       At < Words.size() && SizeAt(At) != 0 && At + SizeAt(At) < Words.size();
       At += SizeAt(At))
    Starts.push_back(At);
  std::mt19937 Random(Seed);
  if (Starts.empty() || Random() % 2 == 0)
    return LLVMFuzzerMutate(Data, Size, MaxSize);

  size_t Index = Random() % Starts.size();
  size_t To = Starts[Index];
  // A neighbour's ids are likelier to be in scope.
  size_t From =
      Starts[(Index + Starts.size() * 16 - Random() % 16) % Starts.size()];
  if (Random() % 8 == 0) {
    size_t Dropped = SizeAt(To);
    std::memmove(Data + 4 * To, Data + 4 * (To + Dropped),
                 Size - 4 * (To + Dropped));
    return Size - 4 * Dropped;
  }
  size_t Word = Random() % SizeAt(To);
  if (Word == 0)
    Words[To] = (Words[To] & ~0xFFFFU) | (Words[From] & 0xFFFFU);
  else
    Words[To + Word] = Words[From + Random() % SizeAt(From)];
  std::memcpy(Data, Words.data(), Size);
  return Size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  api::Options Options;
  Options.form =
      Size / 4 % 2 == 0 ? api::Form::EarlyExit : api::Form::SingleExit;
  Options.repair_ssa = Size / 8 % 2 == 0;
  if (!structurize::test::liftOrDie({Data, Size}, Options, true))
    return 0;
  Options.passes = {api::Pass::Mem2Reg, api::Pass::Whilify, api::Pass::Sccp,
                    api::Pass::NormalizeLoops};
  Options.stats = api::Stats::Text;
  structurize::test::liftOrDie({Data, Size}, Options, true);
  return 0;
}

// What became of a function's merge instructions.

#ifndef STRUCTURIZE_MEND_ACCOUNT_H
#define STRUCTURIZE_MEND_ACCOUNT_H

#include "meaning/CallGraph.h"
#include "mend/Merges.h"

namespace structurize {

/// How far lifting followed a merge.
enum class Honoured : uint8_t { No, InEffect, AsDeclared };
using Honours = Table<MergeIndex, Honoured>;

struct MergeCounts {
  uint64_t Kept = 0;
  uint64_t Salvaged = 0;
};

/// Those that are meant to say where lanes meet.
uint64_t countMergeInstructions(const Module &M, const Function &F);
MergeCounts countMerges(const MergeReading &Reading, const Honours &Outcome);

/// One for each merge that was dropped where an operation of these kinds could
/// notice, and for each two merges that disagree on a convergent operation.
std::vector<Remark> findMergesInDoubt(const Module &M, const Function &F,
                                      const CallGraph &Calls, unsigned Kinds,
                                      const MergeReading &Reading,
                                      const Honours &Outcome);

/// For a function that is not structured. If LLVM's structurizer made its
/// merges, one for each loop with an operation on its way out that could notice
/// where the loop ends.
std::vector<Remark> findLlvmMergesInDoubt(const Module &M, const Function &F,
                                          const CallGraph &Calls,
                                          const MergeReading &Reading);

} // namespace structurize

#endif

// Reports what became of a function's merge instructions in lifting: how many
// were followed, and where ignoring one may change what the shader computes.
// Such a place is a doubt: the input does not settle which lanes run an
// operation together there. The caller refuses the function or warns.

#ifndef STRUCTURIZE_SPIRV_MEND_MERGEAUDIT_H
#define STRUCTURIZE_SPIRV_MEND_MERGEAUDIT_H

#include "spirv/check/Merges.h"
#include "spirv/meaning/CallGraph.h"

namespace structurize {

/// How far lifting followed a merge instruction. InEffect means that lanes
/// meet where it says, although the output declares the construct differently.
enum class MergeOutcome : uint8_t { Dropped, InEffect, AsDeclared };
using MergeOutcomeTable = Table<MergeIndex, MergeOutcome>;

/// The merge instructions that are in neither count were dropped.
struct MergeCounts {
  /// These fit the graph, and stand in the output as they were declared.
  uint64_t Kept = 0;
  /// These were followed, but had to be reinterpreted or declared differently.
  uint64_t Salvaged = 0;
};

/// Counts the merge instructions of F that are meant to say where lanes meet,
/// which leaves out those that only carry controls.
uint64_t countMergeInstructions(const Module &M, const Function &F);

/// Outcomes must have an entry for each merge of InputMerges.
MergeCounts countMerges(const MergeAnalysis &InputMerges,
                        const MergeOutcomeTable &Outcomes);

/// Returns a remark for each cycle whose merge was dropped where an operation
/// of one of Kinds (a mask of Convergence::Kind) could notice, and for each
/// loop that contradicts an outer construct about a convergent operation.
/// Outcomes must have an entry for each merge of InputMerges.
std::vector<Remark> findMergesInDoubt(const Module &M, const Function &F,
                                      const CallGraph &Calls, unsigned Kinds,
                                      const MergeAnalysis &InputMerges,
                                      const MergeOutcomeTable &Outcomes);

/// F must not be structured. If LLVM's structurizer wrote its merges, they
/// cannot be trusted to end loops in the right place. Returns a remark for each
/// loop with an operation on its way out that could notice where the loop ends.
std::vector<Remark> findLlvmMergesInDoubt(const Module &M, const Function &F,
                                          const CallGraph &Calls,
                                          const MergeAnalysis &InputMerges);

} // namespace structurize

#endif

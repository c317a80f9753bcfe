// For programs that embed LLVM: from IR with convergence tokens to SPIR-V that
// spirv-structurize can finish. docs/llvm.md has an example.

#ifndef SPIRV_STRUCTURIZE_LLVM_CODEGEN_H
#define SPIRV_STRUCTURIZE_LLVM_CODEGEN_H

#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace llvm {
class TargetMachine;
class raw_pwrite_stream;
} // namespace llvm

namespace structurize {

/// Says with calls of llvm.spv.loop.merge where each loop of F ends, so that
/// every convergent operation runs with the lanes that its token names. Loop
/// and branch hints become SPIR-V's loop and selection controls. In a function
/// that uses no token, only those hints are recorded.
///
/// F must be for a SPIR-V target, and should not be optimised afterwards. Some
/// values may be left in new allocas, which mem2reg can promote. A second call
/// changes nothing. The time is near-linear in the size of F.
///
/// Fails if a token is poison or breaks LLVM's rules, if F has merge calls for
/// only some of its loops with tokens, or if it has a terminator that SPIR-V
/// lacks. F may then have lost its unreachable blocks, and is otherwise
/// unchanged.
llvm::Error declareLoops(llvm::Function &F);

/// declareLoops as a pass. It reports a failure to the function's context, and
/// skips modules for other targets.
struct DeclareLoopsPass : llvm::PassInfoMixin<DeclareLoopsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
  static bool isRequired() { return true; }
};

/// Runs LLVM's SPIR-V back end on M, with declareLoops in place of its
/// structurizer, and writes a binary module. That module is not structured yet,
/// and is meant as input for spirv-structurize.
///
/// M is changed beyond further use, also after a failure. Nothing is written if
/// an error is returned. The back end reports its own failures as it does in
/// llc, to M's context or as fatal errors.
llvm::Error emitSpirv(llvm::Module &M, llvm::TargetMachine &Machine,
                      llvm::raw_pwrite_stream &Out);

} // namespace structurize

#endif

// LLVM's SPIR-V target has no option that leaves its structurizer out. But it
// hands each of its passes to a pass manager, and ours drops and adds some.

#include "codegen/DeclareLoops.h"
#include "codegen/Legalize.h"
#include "spirv-structurize/llvm/CodeGen.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace structurize::codegen {
namespace {

/// Runs while the tokens are still there, and after all that changes the graph.
class PrepareFunction : public llvm::FunctionPass {
public:
  explicit PrepareFunction(Error &Outcome)
      : FunctionPass(ID), Outcome(Outcome) {}

  StringRef getPassName() const override { return "Declare SPIR-V loops"; }

  bool runOnFunction(Function &F) override {
    if (Outcome || (Outcome = prepare(F))) {
      // The later passes cannot be stopped, but can be given nothing to do.
      F.dropAllReferences();
      Builder(BasicBlock::Create(F.getContext(), "", &F)).CreateUnreachable();
    }
    return true;
  }

private:
  static Error prepare(Function &F) {
    SmallVector<AllocaInst *> Allocas;
    if (Error E = legalizeIntegers(F))
      return E;
    if (Error E = declareLoops(F, Allocas))
      return E;
    llvm::DominatorTree Dominators(F);
    llvm::PromoteMemToReg(Allocas, Dominators);
    return Error::success();
  }

  static inline char ID = 0;
  Error &Outcome;
};

class PipelineWithoutStructurizer : public llvm::legacy::PassManager {
public:
  explicit PipelineWithoutStructurizer(Error &Outcome) : Outcome(Outcome) {}

  void add(llvm::Pass *Given) override {
    std::unique_ptr<llvm::Pass> Next(Given);
    const llvm::PassInfo *Info =
        llvm::PassRegistry::getPassRegistry()->getPassInfo(Next->getPassID());
    StringRef Name = Info ? Info->getPassArgument() : "";
    if (Name == "split-region-exit-blocks" || Name == "spirv-structurizer" ||
        Next->getPassID() == RegToMem->getPassID())
      return;
    if (Name == "strip-convergent-intrinsics") {
      PassManager::add(new PrepareFunction(Outcome));
      DeclaresLoops = true;
    }
    PassManager::add(Next.release());
  }

  bool DeclaresLoops = false;

private:
  Error &Outcome;
  /// This pass prepares for the structurizer, and has no name to know it by.
  std::unique_ptr<llvm::Pass> RegToMem{llvm::createRegToMemWrapperPass()};
};

} // namespace
} // namespace structurize::codegen

llvm::Error structurize::emitSpirv(llvm::Module &M,
                                   llvm::TargetMachine &Machine,
                                   llvm::raw_pwrite_stream &Out) {
  // A driver optimises for its own GPU. What LLVM does for a CPU, such as
  // strength reduction, only hides the source's loops from it.
  llvm::CodeGenOptLevel Given = Machine.getOptLevel();
  Machine.setOptLevel(llvm::CodeGenOptLevel::None);
  llvm::scope_exit Restore([&] { Machine.setOptLevel(Given); });
  Error Outcome = Error::success();
  codegen::PipelineWithoutStructurizer Passes(Outcome);
  Passes.add(new llvm::TargetLibraryInfoWrapperPass(M.getTargetTriple()));
  SmallVector<char, 0> Binary;
  llvm::raw_svector_ostream Buffer(Binary);
  if (Machine.addPassesToEmitFile(Passes, Buffer, nullptr,
                                  llvm::CodeGenFileType::ObjectFile) ||
      !Passes.DeclaresLoops)
    return llvm::joinErrors(
        std::move(Outcome),
        llvm::createStringError("this is not the SPIR-V back end of LLVM 22"));
  Passes.run(M);
  if (!Outcome)
    Out << Binary;
  return Outcome;
}

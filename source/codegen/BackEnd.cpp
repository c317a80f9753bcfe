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
#include "llvm/Support/EndianStream.h"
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
    if (!Outcome)
      Outcome = prepare(F);
    if (Outcome) {
      // The later passes cannot be stopped, but can be given nothing to do.
      F.dropAllReferences();
      Builder(BasicBlock::Create(F.getContext(), "", &F)).CreateUnreachable();
    }
    return true;
  }

private:
  static Error prepare(Function &F) {
    // The back end has made such a function for a rotation, say. It would
    // export it, with a capability that Vulkan lacks.
    if (F.getName().starts_with("spirv.llvm_"))
      F.setLinkage(Function::InternalLinkage);
    SmallVector<AllocaInst *> Allocas;
    expandSaturation(F);
    if (Error E = widenIntegers(F))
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

/// Whether the handle is still to be loaded or passed in after mem2reg.
static bool hasUnknownBinding(const Value *Handle) {
  const auto *Load = dyn_cast<llvm::LoadInst>(Handle);
  if (!Load)
    return isa<llvm::Argument>(Handle);
  const auto *Local = dyn_cast<AllocaInst>(Load->getPointerOperand());
  return !Local || Load->getFunction()->hasOptNone() ||
         !llvm::isAllocaPromotable(Local);
}

/// The back end follows each resource to its binding without checking that it
/// can. It then crashes, or allocates until the machine has no more memory.
static Error checkResources(const llvm::Module &M) {
  for (const Function &Callee : M) {
    if (!Callee.getName().starts_with("llvm.spv.resource."))
      continue;
    for (const llvm::User *User : Callee.users())
      if (const auto *Call = dyn_cast<CallBase>(User))
        for (const Value *Operand : Call->args())
          if (Operand->getType()->isTargetExtTy() && hasUnknownBinding(Operand))
            return failAt(
                *Call, "a resource comes from memory or from a parameter, "
                       "where LLVM cannot find its binding; compile with -O1 "
                       "or more, and make each function that uses a resource "
                       "static and not noinline");
  }
  return Error::success();
}

} // namespace structurize::codegen

llvm::Error structurize::emitSpirv(llvm::Module &M,
                                   llvm::TargetMachine &Machine,
                                   llvm::raw_pwrite_stream &Out) {
  if (Error E = codegen::checkResources(M))
    return E;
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
  if (Outcome)
    return Outcome;
  // The back end writes little-endian words.
  std::vector<uint32_t> Words;
  for (size_t At = 0; At < Binary.size(); At += sizeof(uint32_t))
    Words.push_back(llvm::support::endian::read32le(&Binary[At]));
  if (M.getTargetTriple().isSPIRVLogical())
    codegen::correctBarriers(Words);
  llvm::support::endian::write_array<uint32_t>(Out, Words,
                                               llvm::endianness::little);
  return Error::success();
}

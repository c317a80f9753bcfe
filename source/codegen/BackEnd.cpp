// Runs LLVM's SPIR-V back end without its structurizer. The target has no
// option for that. But it builds its pipeline by adding each pass to a pass
// manager that the caller supplies, so ours drops the structurizer and the
// passes that prepare for it, and inserts a pass that declares the loops.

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

/// Legalizes a function and declares its loops. It has to run while the
/// convergence tokens are still there, and after all passes that change the
/// control-flow graph. A legacy pass cannot fail, so it keeps the first error
/// in FirstError.
class PrepareFunction : public llvm::FunctionPass {
public:
  explicit PrepareFunction(Error &FirstError)
      : FunctionPass(ID), FirstError(FirstError) {}

  StringRef getPassName() const override { return "Declare SPIR-V loops"; }

  bool runOnFunction(Function &F) override {
    if (!FirstError)
      FirstError = prepare(F);
    if (FirstError) {
      // The later passes cannot be stopped, so leave them an empty function.
      F.dropAllReferences();
      Builder(BasicBlock::Create(F.getContext(), "", &F)).CreateUnreachable();
    }
    return true;
  }

private:
  static Error prepare(Function &F) {
    // The back end makes such helper functions, as for a rotation. It would
    // export them, which takes a capability that Vulkan lacks.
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
  Error &FirstError;
};

class PipelineWithoutStructurizer : public llvm::legacy::PassManager {
public:
  explicit PipelineWithoutStructurizer(Error &FirstError)
      : FirstError(FirstError) {}

  void add(llvm::Pass *Added) override {
    std::unique_ptr<llvm::Pass> Next(Added);
    const llvm::PassInfo *Info =
        llvm::PassRegistry::getPassRegistry()->getPassInfo(Next->getPassID());
    StringRef Name = Info ? Info->getPassArgument() : "";
    if (Name == "split-region-exit-blocks" || Name == "spirv-structurizer" ||
        Next->getPassID() == RegToMem->getPassID())
      return;
    if (Name == "strip-convergent-intrinsics") {
      PassManager::add(new PrepareFunction(FirstError));
      DeclaresLoops = true;
    }
    PassManager::add(Next.release());
  }

  /// False if the pipeline lacks the pass before which ours is inserted.
  bool DeclaresLoops = false;

private:
  Error &FirstError;
  /// This pass prepares for the structurizer. It is not registered under a
  /// name, so an instance is kept to compare IDs with.
  std::unique_ptr<llvm::Pass> RegToMem{llvm::createRegToMemWrapperPass()};
};

} // namespace

/// Whether the handle will still come from a load or a parameter after the back
/// end has run mem2reg.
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
  llvm::CodeGenOptLevel OldLevel = Machine.getOptLevel();
  Machine.setOptLevel(llvm::CodeGenOptLevel::None);
  llvm::scope_exit Restore([&] { Machine.setOptLevel(OldLevel); });
  Error FirstError = Error::success();
  codegen::PipelineWithoutStructurizer Passes(FirstError);
  Passes.add(new llvm::TargetLibraryInfoWrapperPass(M.getTargetTriple()));
  SmallVector<char, 0> Binary;
  llvm::raw_svector_ostream Buffer(Binary);
  if (Machine.addPassesToEmitFile(Passes, Buffer, /*DwoOut=*/nullptr,
                                  llvm::CodeGenFileType::ObjectFile) ||
      !Passes.DeclaresLoops)
    return llvm::joinErrors(
        std::move(FirstError),
        llvm::createStringError("this is not the SPIR-V back end of LLVM 22"));
  Passes.run(M);
  if (FirstError)
    return FirstError;
  // The back end writes little-endian words.
  std::vector<uint32_t> Words;
  for (size_t Offset = 0; Offset < Binary.size(); Offset += sizeof(uint32_t))
    Words.push_back(llvm::support::endian::read32le(&Binary[Offset]));
  if (M.getTargetTriple().isSPIRVLogical())
    codegen::correctBarriers(Words);
  llvm::support::endian::write_array<uint32_t>(Out, Words,
                                               llvm::endianness::little);
  return Error::success();
}

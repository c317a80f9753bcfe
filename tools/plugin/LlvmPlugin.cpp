// Lets opt, clang and llc declare loops from convergence tokens.

#include "spirv-structurize/llvm/CodeGen.h"

#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

static void registerPass(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "spirv-declare-loops")
          return false;
        Passes.addPass(structurize::DeclareLoopsPass());
        return true;
      });
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(
            createModuleToFunctionPassAdaptor(structurize::DeclareLoopsPass()));
      });
}

/// Takes the place of the host's own code generation, whose structurizer would
/// declare the loops a second time. Returns false to leave a module for another
/// target to the host.
static bool generateCode(Module &M, TargetMachine &Machine,
                         CodeGenFileType FileType, raw_pwrite_stream &Out) {
  if (!M.getTargetTriple().isSPIRV())
    return false;
  if (Error E =
          FileType == CodeGenFileType::ObjectFile
              ? structurize::emitSpirv(M, Machine, Out)
              : createStringError("the spirv-structurize plugin writes "
                                  "only binaries; ask for an object file"))
    M.getContext().emitError(toString(std::move(E)));
  return true;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "spirv-structurize", STRUCTURIZE_VERSION,
          registerPass, generateCode};
}

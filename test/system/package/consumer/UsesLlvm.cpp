// A client of the llvm component, and of the library's option for LLVM IR.

#include "spirv-structurize/llvm/CodeGen.h"
#include "spirv-structurize/structurize.hpp"

#include "llvm-c/Target.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

int main(int, char **Arguments) {
  const std::string Ir = R"(target triple = "spirv64"
    define spir_kernel void @spin(ptr addrspace(1) %flag) {
      br label %wait
    wait:
      %set = load volatile i32, ptr addrspace(1) %flag
      %again = icmp eq i32 %set, 0
      br i1 %again, label %wait, label %done
    done:
      ret void
    })";
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Diagnostic;
  auto Module = llvm::parseAssemblyString(Ir, Diagnostic, Context);
  std::string LookupError;
  const llvm::Triple &Triple = Module->getTargetTriple();
  std::unique_ptr<llvm::TargetMachine> Machine(
      llvm::TargetRegistry::lookupTarget(Triple, LookupError)
          ->createTargetMachine(Triple, "", "", {}, std::nullopt));
  Module->setDataLayout(Machine->createDataLayout());

  llvm::ExitOnError Require;
  Require(structurize::declareLoops(*Module->getFunction("spin")));
  llvm::SmallString<0> Binary;
  llvm::raw_svector_ostream Out(Binary);
  Require(structurize::emitSpirv(*Module, *Machine, Out));

  namespace spvs = spirv_structurize;
  spvs::Options Options;
  Options.verify = true;
  spvs::Result Embedded =
      spvs::structurize({Binary.data(), Binary.size()}, Options);
  bool NeedsGenerator = !spvs::structurize(Ir, Options);
  Options.code_generator = Arguments[1];
  return Embedded && NeedsGenerator && spvs::structurize(Ir, Options) ? 0 : 1;
}

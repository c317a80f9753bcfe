// The code generator that the tool starts for LLVM IR. It is a program of its
// own so that SPIR-V input does not pay for loading LLVM's back end, and so
// that a crash of that back end ends only the work on one file.
//
// It reads IR from standard input, and writes SPIR-V to standard output. Its
// one optional argument is the list for LLVM's --spirv-ext. It reports a
// failure with one line on standard error, and an exit status from
// CodeGeneratorStatus.h.

#include "ReadIr.h"
#include "spirv-structurize/llvm/CodeGen.h"
#include "support/CodeGeneratorStatus.h"

#include "llvm-c/Target.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

#include <sys/prctl.h>

#include <csignal>
#include <cstdlib>

using namespace llvm;
using structurize::CodeGeneratorStatus;

static std::string firstLine(const Twine &Text) {
  return StringRef(Text.str()).trim().split('\n').first.str();
}

[[noreturn]] static void quit(CodeGeneratorStatus ExitStatus,
                              const Twine &Message) {
  errs() << firstLine(Message) << '\n';
  std::_Exit(static_cast<int>(ExitStatus));
}

template <typename T>
static T orQuit(CodeGeneratorStatus ExitStatus, Expected<T> Result) {
  if (!Result)
    quit(ExitStatus, toString(Result.takeError()));
  return std::move(*Result);
}

/// The exit status for a failure that LLVM reports in the current step.
static CodeGeneratorStatus FailureStatus = CodeGeneratorStatus::InvalidOptions;

static void handleDiagnostic(const DiagnosticInfo *Diagnostic, void *) {
  std::string Text;
  raw_string_ostream Out(Text);
  DiagnosticPrinterRawOStream Printer(Out);
  Diagnostic->print(Printer);
  if (Diagnostic->getSeverity() == DS_Error)
    quit(FailureStatus, Text);
  if (Diagnostic->getSeverity() == DS_Warning)
    errs() << firstLine(Text) << '\n';
}

/// The back end takes its options only from LLVM's command line.
static void setOptions(std::string Extensions) {
  // Allowing this extension is harmless: the back end uses it only for an entry
  // point that asks for it.
  if (!StringRef(Extensions).contains("SPV_KHR_maximal_reconvergence"))
    Extensions += Extensions.empty() ? "+SPV_KHR_maximal_reconvergence"
                                     : ",+SPV_KHR_maximal_reconvergence";
  std::string Allowed = "--spirv-ext=" + Extensions;
  // Without the last of these, the reader verifies a module that has debug
  // information, and aborts on a fault without saying what it is.
  std::vector<const char *> Options{"code generator", Allowed.c_str(),
                                    "--disable-auto-upgrade-debug-info"};
  if (!cl::ParseCommandLineOptions(Options.size(), Options.data(), "", &errs()))
    std::_Exit(static_cast<int>(CodeGeneratorStatus::InvalidOptions));
}

int main(int ArgumentCount, char **Arguments) {
  // Stop if the tool dies, since nothing would read the result.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  install_fatal_error_handler(
      [](void *, const char *Message, bool) { quit(FailureStatus, Message); });
  install_bad_alloc_error_handler([](void *, const char *, bool) {
    quit(CodeGeneratorStatus::Rejected, "out of memory");
  });
  install_out_of_memory_new_handler();
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();
  setOptions(ArgumentCount > 1 ? Arguments[1] : "");

  FailureStatus = CodeGeneratorStatus::InvalidIr;
  LLVMContext Context;
  Context.setDiagnosticHandlerCallBack(handleDiagnostic);
  auto File =
      orQuit(FailureStatus, errorOrToExpected(MemoryBuffer::getSTDIN()));
  std::unique_ptr<Module> M =
      orQuit(FailureStatus, tool::readIr(*File, Context));

  FailureStatus = CodeGeneratorStatus::Rejected;
  std::string Message;
  const Target *Spirv =
      TargetRegistry::lookupTarget(M->getTargetTriple(), Message);
  if (!Spirv)
    quit(FailureStatus, Message);
  std::unique_ptr<TargetMachine> Machine(Spirv->createTargetMachine(
      M->getTargetTriple(), "", "", TargetOptions(), std::nullopt));
  if (M->getDataLayout().isDefault())
    M->setDataLayout(Machine->createDataLayout());
  if (Error E = structurize::emitSpirv(*M, *Machine, outs()))
    quit(FailureStatus, toString(std::move(E)));
  outs().close();
  if (outs().has_error())
    quit(FailureStatus, "cannot write the result: " + outs().error().message());
  // Skip the destructors, which would only cost time.
  std::_Exit(static_cast<int>(CodeGeneratorStatus::Success));
}

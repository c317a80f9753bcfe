// Runs the code generator, and says whose fault it is if that fails.

#include "api/CodeGenerator.h"

#include "spirv/binary/FileForms.h"
#include "support/CodeGeneratorStatus.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace structurize {
namespace {

/// A file in memory. It has no name in any folder, so no crash can leave it
/// behind, and unlike a pipe it never fills up.
class MemoryFile {
public:
  MemoryFile() {
    // The descriptor is moved above those of the standard streams, which may
    // be closed here and which the child is about to replace.
    int LowDescriptor = memfd_create("spirv-structurize", MFD_CLOEXEC);
    if (LowDescriptor >= 0) {
      Descriptor = fcntl(LowDescriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      close(LowDescriptor);
    }
    Path = "/proc/self/fd/" + std::to_string(Descriptor);
  }
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() {
    if (Descriptor >= 0)
      close(Descriptor);
  }

  std::error_code write(StringRef Content) const {
    std::error_code EC;
    llvm::raw_fd_ostream Out(Path, EC);
    if (EC)
      return EC;
    Out << Content;
    Out.close();
    EC = Out.error();
    Out.clear_error();
    return EC;
  }

  /// Returns an empty string if the file cannot be read.
  std::string read() const {
    auto Content = llvm::MemoryBuffer::getFile(Path);
    return Content ? (*Content)->getBuffer().str() : "";
  }

  std::string Path;

private:
  int Descriptor = -1;
};

} // namespace

static Error failToRun(const Twine &Reason) {
  return fail(Fault::CodeGeneration, Reason + "; the input is not at fault");
}

/// What llvm::sys::ExecuteAndWait returns if a signal has ended the program.
static constexpr int CrashStatus = -2;

/// Status is the result of llvm::sys::ExecuteAndWait, and Signal its error
/// message. Messages is the program's standard error, whose last line gives the
/// reason for a failure.
static Error explainStatus(int Status, StringRef Signal, StringRef Messages,
                           const std::string &Program) {
  StringRef LastLine = Messages.trim().rsplit('\n').second;
  if (LastLine.empty())
    LastLine = Messages.trim();
  switch (Status) {
  case int(CodeGeneratorStatus::InvalidIr):
    return fail(Fault::InvalidInput, LastLine);
  case int(CodeGeneratorStatus::InvalidOptions):
    return fail(Fault::InvalidOptions, LastLine);
  case EXIT_FAILURE:
  case int(CodeGeneratorStatus::Rejected):
    return fail(
        Fault::CodeGeneration,
        "LLVM's SPIR-V back end cannot take this IR: " + LastLine +
            (LastLine.contains("extension") || LastLine.contains("requirements")
                 ? "; if it lacks an extension, allow that with --spirv-ext"
                 : ""));
  case CrashStatus:
    return fail(Fault::CodeGeneration,
                "LLVM crashed on this IR (" + Signal +
                    "); that is a fault in LLVM, which another level of "
                    "optimization may avoid");
  default:
    return failToRun("the code generator " + Program + " does not run (" +
                     (LastLine.empty() ? Signal : LastLine) +
                     "), so the installation of spirv-structurize is damaged");
  }
}

Expected<Words> generateCode(StringRef Ir, ApiRequest &Request) {
  const api::Options &Options = Request.Options;
  const std::string &Program = Options.code_generator;
  if (Program.empty())
    return fail(Fault::InvalidInput,
                "this is LLVM IR, not SPIR-V; give it to the spirv-structurize "
                "tool, or set the option code_generator");
  if (!llvm::sys::fs::can_execute(Program))
    return failToRun("LLVM IR needs the code generator " + Program +
                     ", which is missing or not executable; install all of "
                     "spirv-structurize, or give --code-generator");
  Request.announce("compiling");
  MemoryFile In, Out, Log;
  if (std::error_code EC = In.write(Ir))
    return failToRun("cannot hand the IR to the code generator: " +
                     EC.message());
  std::string Signal;
  int Status = llvm::sys::ExecuteAndWait(
      Program, {Program, Options.spirv_ext}, std::nullopt,
      {In.Path, Out.Path, Log.Path},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &Signal);
  Request.finishStage("compile IR");
  std::string Messages = Log.read();
  if (Status != 0)
    return explainStatus(Status, Signal, Messages, Program);

  for (StringRef Warning : llvm::split(Messages, '\n')) {
    if (Warning.empty())
      continue;
    if (Options.strict)
      return fail(Fault::InvalidInput, Warning + " [--strict]");
    Request.emit(api::Severity::Warning, Warning);
  }
  std::string Binary = Out.read();
  if (!hasMagic(Binary))
    return failToRun("the code generator " + Program + " wrote no SPIR-V");
  return decodeBinary(Binary);
}

Error blameCodeGenerator(Error E) {
  return amendFailure(std::move(E), [](Failure &F) {
    if (F.Kind != Fault::InvalidInput)
      return;
    F.Kind = Fault::CodeGeneration;
    F.Reason.Text = "what LLVM's SPIR-V back end made of this IR is invalid: " +
                    F.Reason.Text;
  });
}

} // namespace structurize

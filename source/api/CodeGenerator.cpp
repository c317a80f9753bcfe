// Runs the code generator, and says whose fault it is if that fails.

#include "api/CodeGenerator.h"

#include "binary/FileForms.h"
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
    // Above the standard streams, which the child is about to replace.
    int First = memfd_create("spirv-structurize", MFD_CLOEXEC);
    if (First >= 0) {
      Descriptor = fcntl(First, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      close(First);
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
    std::error_code Failure;
    llvm::raw_fd_ostream Out(Path, Failure);
    if (Failure)
      return Failure;
    Out << Content;
    Out.close();
    Failure = Out.error();
    Out.clear_error();
    return Failure;
  }

  /// Empty if it cannot be read.
  std::string read() const {
    auto Content = llvm::MemoryBuffer::getFile(Path);
    return Content ? (*Content)->getBuffer().str() : "";
  }

  std::string Path;

private:
  int Descriptor = -1;
};

} // namespace

static Error cannotStart(const Twine &Why) {
  return fail(Fault::CodeGeneration, Why + "; the input is not at fault");
}

/// Status is that of llvm::sys::ExecuteAndWait, and Signal its message.
static Error explainStatus(int Status, StringRef Signal, StringRef Messages,
                           const std::string &Program) {
  StringRef Last = Messages.trim().rsplit('\n').second;
  if (Last.empty())
    Last = Messages.trim();
  switch (Status) {
  case int(CodeGeneratorStatus::InvalidIr):
    return fail(Fault::InvalidInput, Last);
  case int(CodeGeneratorStatus::InvalidOptions):
    return fail(Fault::InvalidOptions, Last);
  case EXIT_FAILURE:
  case int(CodeGeneratorStatus::Rejected):
    return fail(
        Fault::CodeGeneration,
        "LLVM's SPIR-V back end cannot take this IR: " + Last +
            (Last.contains("extension") || Last.contains("requirements")
                 ? "; if it lacks an extension, allow that with --spirv-ext"
                 : ""));
  case -2:
    return fail(Fault::CodeGeneration,
                "LLVM crashed on this IR (" + Signal +
                    "); that is a fault in LLVM, which another level of "
                    "optimization may avoid");
  default:
    return cannotStart(
        "the code generator " + Program + " does not run (" +
        (Last.empty() ? Signal : Last) +
        "), so the installation of spirv-structurize is damaged");
  }
}

Expected<Words> generateCode(StringRef Ir, Run &Current) {
  const api::Options &Options = Current.Options;
  const std::string &Program = Options.code_generator;
  if (Program.empty())
    return fail(Fault::InvalidInput,
                "this is LLVM IR, not SPIR-V; give it to the spirv-structurize "
                "tool, or set the option code_generator");
  if (!llvm::sys::fs::can_execute(Program))
    return cannotStart("LLVM IR needs the code generator " + Program +
                       ", which is missing or not executable; install all of "
                       "spirv-structurize, or give --code-generator");
  Current.announce("compiling");
  MemoryFile In, Out, Log;
  if (std::error_code Failure = In.write(Ir))
    return cannotStart("cannot hand the IR to the code generator: " +
                       Failure.message());
  std::string Signal;
  int Status = llvm::sys::ExecuteAndWait(
      Program, {Program, Options.spirv_ext}, std::nullopt,
      {In.Path, Out.Path, Log.Path},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &Signal);
  Current.finishStage("compile IR");
  std::string Messages = Log.read();
  if (Status != 0)
    return explainStatus(Status, Signal, Messages, Program);

  for (StringRef Warning : llvm::split(Messages, '\n')) {
    if (Warning.empty())
      continue;
    if (Options.strict)
      return fail(Fault::InvalidInput, Warning + " [--strict]");
    Current.say(api::Severity::Warning, Warning);
  }
  std::string Binary = Out.read();
  if (!hasMagic(Binary))
    return cannotStart("the code generator " + Program + " wrote no SPIR-V");
  return decodeBinary(Binary);
}

Error blameCodeGenerator(Error Outcome) {
  return amend(std::move(Outcome), [](Failure &Found) {
    if (Found.Kind != Fault::InvalidInput)
      return;
    Found.Kind = Fault::CodeGeneration;
    Found.What.Text =
        "what LLVM's SPIR-V back end made of this IR is invalid: " +
        Found.What.Text;
  });
}

} // namespace structurize

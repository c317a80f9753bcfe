// spirv-structurize: the command-line tool, a thin client of the public API.

#include "Files.h"
#include "Help.h"
#include "Jobs.h"
#include "OutOfMemory.h"
#include "Signals.h"
#include "spirv-structurize/structurize.hpp"
#include "support/Printable.h"

#include "llvm/Support/FileSystem.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace api = spirv_structurize;

static void printError(api::Severity, const char *Message, void *) {
  std::fprintf(stderr, "error: %s\n", structurize::printable(Message).c_str());
}

/// The installed tree may have been moved, so the code generator is found
/// relative to the tool's own executable.
static std::string installedCodeGenerator(const char *ToolName) {
  std::filesystem::path Tool =
      llvm::sys::fs::getMainExecutable(ToolName, nullptr);
  return (Tool.parent_path() / STRUCTURIZE_CODE_GENERATOR).lexically_normal();
}

/// Returns whether all of the command succeeded.
static bool runCommand(const tool::Command &Cmd, api::Session &Session) {
  using tool::Action;
  if (Cmd.RequestedAction == Action::Help) {
    tool::writeFile("-", tool::helpText());
    return true;
  }
  if (Cmd.RequestedAction == Action::Version) {
    tool::writeFile("-",
                    "spirv-structurize " + std::string(api::version()) + "\n");
    return true;
  }
  if (api::check_options(Cmd.Options, {printError}) != api::Status::Success)
    return false;
  std::vector<tool::Job> Jobs = tool::listJobs(Cmd);
  if (!Cmd.Options.functions.empty() && Cmd.RequestedAction != Action::Check &&
      Cmd.Options.emit != api::Emit::Dot &&
      Cmd.Options.stats == api::Stats::None)
    std::fputs("warning: --function limits only --emit=dot, --stats and "
               "--check; this run covers every function\n",
               stderr);
  size_t Failures = tool::runJobs(Jobs, Cmd, Session);
  if (!Cmd.OutputDirectory.empty() || (Jobs.size() > 1 && Failures != 0))
    std::fprintf(stderr, "%zu succeeded, %zu failed\n", Jobs.size() - Failures,
                 Failures);
  return Failures == 0;
}

int main(int Count, char **Arguments) {
  tool::exitWhenMemoryRunsOut();
  tool::handleSignals();
  try {
    api::Session Session;
    tool::Command Cmd = tool::parseCommandLine({Arguments, Arguments + Count});
    if (Cmd.Options.code_generator.empty())
      Cmd.Options.code_generator = installedCodeGenerator(Arguments[0]);
    bool Succeeded = runCommand(Cmd, Session);
    // Nothing is buffered, and taking MLIR down would only cost time.
    std::quick_exit(Succeeded ? 0 : 1);
  } catch (const std::exception &Exception) {
    printError(api::Severity::Error, Exception.what(), nullptr);
    return 1;
  }
}

// A thin client of the public API.

#include "Files.h"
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

/// The installed tree may have been moved, so this goes by the tool's own
/// place.
static std::string installedCodeGenerator(const char *ToolName) {
  std::filesystem::path Tool =
      llvm::sys::fs::getMainExecutable(ToolName, nullptr);
  return (Tool.parent_path() / STRUCTURIZE_CODE_GENERATOR).lexically_normal();
}

static bool run(const tool::Command &Given, api::Session &Session) {
  using Verb = tool::Command::Verb;
  if (Given.Does == Verb::Help || Given.Does == Verb::Version) {
    tool::writeFile("-", Given.Does == Verb::Help
                             ? tool::Usage
                             : "spirv-structurize " +
                                   std::string(api::version()) + "\n");
    return true;
  }
  if (api::check_options(Given.Options, {printError}) != api::Status::Success)
    return false;
  std::vector<tool::Job> Jobs = tool::listJobs(Given);
  if (!Given.Options.functions.empty() && Given.Does != Verb::Check &&
      Given.Options.emit != api::Emit::Dot &&
      Given.Options.stats == api::Stats::None)
    std::fputs("warning: --function limits only --emit=dot, --stats and "
               "--check; this run covers every function\n",
               stderr);
  size_t Failures = tool::runJobs(Jobs, Given, Session);
  if (!Given.OutputDirectory.empty() || (Jobs.size() > 1 && Failures != 0))
    std::fprintf(stderr, "%zu succeeded, %zu failed\n", Jobs.size() - Failures,
                 Failures);
  return Failures == 0;
}

int main(int Count, char **Arguments) {
  tool::exitWhenMemoryRunsOut();
  tool::handleSignals();
  try {
    api::Session Session;
    tool::Command Given =
        tool::parseCommandLine({Arguments, Arguments + Count});
    if (Given.Options.code_generator.empty())
      Given.Options.code_generator = installedCodeGenerator(Arguments[0]);
    bool Succeeded = run(Given, Session);
    // Nothing is buffered, and taking MLIR down would only cost time.
    std::quick_exit(Succeeded ? 0 : 1);
  } catch (const std::exception &Thrown) {
    printError(api::Severity::Error, Thrown.what(), nullptr);
    return 1;
  }
}

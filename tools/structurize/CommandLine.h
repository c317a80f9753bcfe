// What the command line asks for.

#ifndef STRUCTURIZE_TOOL_COMMANDLINE_H
#define STRUCTURIZE_TOOL_COMMANDLINE_H

#include "spirv-structurize/options.hpp"

#include <span>
#include <stdexcept>

namespace tool {

/// Ends the work on one file, or the whole run, with this message.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Action : unsigned char {
  Structurize,
  Check,
  Compare,
  Help,
  Version
};

struct Command {
  Action RequestedAction = Action::Structurize;
  spirv_structurize::Options Options;
  std::vector<std::string> Inputs;
  /// The values of -o and --output-dir. Each is empty if it was not given.
  std::string OutputFile;
  std::string OutputDirectory;
  /// How many threads to use. Zero means one for each core.
  unsigned ThreadCount = 0;
};

/// Takes the arguments of main, with the program's name first, and throws a
/// UserError at the first that is wrong. It does not check that the options fit
/// together. Whatever follows --help or --version is ignored.
Command parseCommandLine(std::span<char *const> Arguments);

} // namespace tool

#endif

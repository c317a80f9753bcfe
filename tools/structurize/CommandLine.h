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

struct Command {
  enum class Verb : unsigned char {
    Structurize,
    Check,
    Compare,
    Help,
    Version
  };

  Verb Does = Verb::Structurize;
  spirv_structurize::Options Options;
  std::vector<std::string> Inputs;
  std::string Output;
  std::string OutputDirectory;
  /// Zero is one for each core.
  unsigned Jobs = 0;
};

Command parseCommandLine(std::span<char *const> Arguments);

extern const char *const Usage;

} // namespace tool

#endif

// A job is the work on one input file, or on the two files of --compare.

#ifndef STRUCTURIZE_TOOL_JOBS_H
#define STRUCTURIZE_TOOL_JOBS_H

#include "CommandLine.h"
#include "spirv-structurize/structurize.hpp"

#include <optional>

namespace tool {

struct Job {
  std::string Input;
  /// The file to write. Empty if the job only reports.
  std::string Output;
  /// The module that --compare proves against Input.
  std::string SecondInput;
  /// Why the input cannot be read, if the search of its directory has shown
  /// that already. The job then only reports this, in its turn.
  std::optional<std::string> ListingError;
};

/// One job for each file that the command names or that its directories hold,
/// and so at least one. Throws a UserError if the inputs and outputs do not fit
/// together, before anything is written.
std::vector<Job> listJobs(const Command &Cmd);

/// Runs the jobs, and reports on them in their order however many threads there
/// are. The calling thread takes part, with CallerSession. Returns how many
/// jobs failed.
size_t runJobs(const std::vector<Job> &Jobs, Command Cmd,
               spirv_structurize::Session &CallerSession);

} // namespace tool

#endif

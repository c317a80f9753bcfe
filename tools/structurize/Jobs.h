// The work on each file of a command.

#ifndef STRUCTURIZE_TOOL_JOBS_H
#define STRUCTURIZE_TOOL_JOBS_H

#include "CommandLine.h"
#include "spirv-structurize/structurize.hpp"

namespace tool {

struct Job {
  std::string Input;
  /// Empty if nothing is written.
  std::string Output;
  /// For --compare.
  std::string Second;
  /// Why the input cannot be read, if listing it has shown that.
  std::string Fault;
};

/// One job for each file that the command names or that its directories hold.
std::vector<Job> listJobs(const Command &Given);

/// Reports on the jobs in their order, however many threads run them. Returns
/// how many failed.
size_t runJobs(const std::vector<Job> &Jobs, const Command &Given,
               spirv_structurize::Session &OfThisThread);

} // namespace tool

#endif

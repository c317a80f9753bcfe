// Finds the inputs, and names their outputs.

#include "Jobs.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

namespace tool {

namespace fs = std::filesystem;
using spirv_structurize::Emit;

static bool hasModuleExtension(const fs::path &File) {
  return File.extension() == ".spv" || File.extension() == ".spvasm";
}

static fs::path outputName(fs::path Relative, Emit Form) {
  static constexpr std::array Extensions{".spv", ".spvasm", ".mlir", ".dot"};
  if (hasModuleExtension(Relative) || Relative.extension() == ".mlir")
    Relative.replace_extension();
  return Relative += Extensions.at(static_cast<size_t>(Form));
}

/// Leaves out Skipped, so that a second run does not read the first one's
/// output.
static std::vector<fs::path> modulesIn(const fs::path &Directory,
                                       const fs::path &Skipped) {
  std::vector<fs::path> Found;
  for (fs::recursive_directory_iterator Entry(Directory), End; Entry != End;
       ++Entry) {
    std::error_code Absent;
    if (Entry->is_directory() && fs::equivalent(*Entry, Skipped, Absent))
      Entry.disable_recursion_pending();
    else if (!Entry->is_directory() && hasModuleExtension(*Entry))
      Found.push_back(*Entry);
  }
  if (Found.empty())
    throw UserError(Directory.string() + ": it holds no .spv or .spvasm file");
  std::ranges::sort(Found);
  return Found;
}

static Job singleJob(const Command &Given) {
  const spirv_structurize::Options &Options = Given.Options;
  if (Given.Inputs.size() > 1 || fs::is_directory(Given.Inputs[0]))
    throw UserError("several inputs, or a directory, need --output-dir");
  if (!Given.Output.empty())
    return {Given.Inputs[0], Given.Output};
  if (Options.emit == Emit::Binary)
    throw UserError(
        "no output is named; use -o <file>, or -o - for standard output");
  return {Given.Inputs[0], "-"};
}

std::vector<Job> listJobs(const Command &Given) {
  bool NamesOutput = !Given.Output.empty() || !Given.OutputDirectory.empty();
  if (Given.Inputs.empty())
    throw UserError(
        "no input is named; use - for standard input, or see --help");
  if (Given.Does != Command::Verb::Structurize && NamesOutput)
    throw UserError("--check and --compare write no output");
  if (!Given.Output.empty() && !Given.OutputDirectory.empty())
    throw UserError("use either -o or --output-dir");
  if (Given.Does == Command::Verb::Compare) {
    if (Given.Inputs.size() != 2)
      throw UserError("--compare takes two modules");
    return {{Given.Inputs[0], "", Given.Inputs[1]}};
  }
  bool OnlyReports = Given.Does == Command::Verb::Check ||
                     (!NamesOutput && Given.Options.emit == Emit::Binary &&
                      Given.Options.stats != spirv_structurize::Stats::None);
  if (Given.OutputDirectory.empty() && !OnlyReports)
    return {singleJob(Given)};

  std::vector<Job> Jobs;
  std::map<fs::path, fs::path> WrittenFrom;
  auto Add = [&](const fs::path &File, const fs::path &Relative) {
    Job &Added = Jobs.emplace_back(Job{File});
    if (OnlyReports)
      return;
    if (File == "-")
      throw UserError("standard input has no name to give --output-dir");
    Added.Output =
        Given.OutputDirectory / outputName(Relative, Given.Options.emit);
    if (auto [Other, IsNew] = WrittenFrom.try_emplace(Added.Output, File);
        !IsNew)
      throw UserError(Other->second.string() + " and " + File.string() +
                      " would both be written to " + Added.Output);
  };
  for (const fs::path Input : Given.Inputs) {
    if (!fs::is_directory(Input)) {
      Add(Input, Input.filename());
      continue;
    }
    for (const fs::path &File : modulesIn(Input, Given.OutputDirectory))
      Add(File, File.lexically_relative(Input));
  }
  return Jobs;
}

} // namespace tool

// Finds the inputs, and names their outputs.

#include "Jobs.h"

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

/// What cannot be looked at is no directory, and reading it will say why.
static bool isDirectory(const fs::path &Path) {
  std::error_code Ignored;
  return fs::is_directory(Path, Ignored);
}

/// The modules below Root, and with a fault whatever is in the way. Leaves out
/// Skipped, so that a second run does not read the first one's output.
static std::map<fs::path, std::string> modulesIn(const fs::path &Root,
                                                 const fs::path &Skipped) {
  std::map<fs::path, std::string> Found;
  for (std::vector Directories{Root}; !Directories.empty();) {
    fs::path Directory = std::move(Directories.back());
    Directories.pop_back();
    std::error_code Failure, Ignored;
    for (fs::directory_iterator Entry(Directory, Failure), End; Entry != End;
         Entry.increment(Failure)) {
      if (Entry->is_directory(Ignored)) {
        if (!Entry->is_symlink(Ignored) &&
            !fs::equivalent(*Entry, Skipped, Ignored))
          Directories.push_back(*Entry);
      } else if (hasModuleExtension(*Entry)) {
        // Reading a FIFO or a device could wait for ever.
        Found[*Entry] =
            Entry->is_other(Ignored) ? "it is not a regular file" : "";
      }
    }
    if (Failure)
      Found[Directory] = "cannot read it: " + Failure.message();
  }
  if (Found.empty())
    Found[Root] = "it holds no .spv or .spvasm file";
  return Found;
}

static Job singleJob(const Command &Given) {
  const spirv_structurize::Options &Options = Given.Options;
  if (Given.Inputs.size() > 1 || isDirectory(Given.Inputs[0]))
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
    if (!isDirectory(Input)) {
      Add(Input, Input.filename());
      continue;
    }
    for (const auto &[File, Fault] : modulesIn(Input, Given.OutputDirectory))
      if (Fault.empty())
        Add(File, File.lexically_relative(Input));
      else
        Jobs.push_back({.Input = File, .Fault = Fault});
  }
  return Jobs;
}

} // namespace tool

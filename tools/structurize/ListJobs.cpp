// Finds the inputs, and names their outputs.

#include "Files.h"
#include "Jobs.h"
#include "support/Printable.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <map>

namespace tool {

namespace fs = std::filesystem;
using spirv_structurize::Emit;

static bool hasModuleExtension(const fs::path &File) {
  return File.extension() == ".spv" || File.extension() == ".spvasm";
}

static bool hasLlvmExtension(const fs::path &File) {
  return File.extension() == ".ll" || File.extension() == ".bc";
}

static fs::path outputName(fs::path Relative, Emit Form) {
  static constexpr std::array Extensions{".spv", ".spvasm", ".mlir", ".dot"};
  if (hasModuleExtension(Relative) || hasLlvmExtension(Relative) ||
      Relative.extension() == ".mlir")
    Relative.replace_extension();
  return Relative += Extensions.at(static_cast<size_t>(Form));
}

/// What cannot be looked at is no directory, and reading it will say why.
static bool isDirectory(const fs::path &Path) {
  std::error_code Ignored;
  return fs::is_directory(Path, Ignored);
}

/// The name that a file has, or would have, once all links are followed.
static fs::path realName(const fs::path &Path) {
  std::error_code Failure;
  fs::path Real = fs::weakly_canonical(fs::absolute(Path), Failure);
  return Failure ? Path : Real;
}

/// The modules below Root, and with a fault whatever is in the way. Leaves out
/// Skipped, so that a second run does not read the first one's output.
static std::map<fs::path, std::string> modulesIn(const fs::path &Root,
                                                 const fs::path &Skipped,
                                                 Command::Verb Purpose) {
  std::map<fs::path, std::string> Found;
  // The paths by which links have led to each directory.
  std::map<fs::path, std::vector<fs::path>> Searched;
  constexpr size_t MaxPaths = 64;
  for (std::vector Directories{Root}; !Directories.empty();) {
    fs::path Directory = std::move(Directories.back());
    Directories.pop_back();
    std::vector<fs::path> &Paths = Searched[realName(Directory)];
    // A link to a directory above it leads to nothing new.
    if (std::ranges::any_of(Paths, [&](const fs::path &Earlier) {
          return *Directory.lexically_relative(Earlier).begin() != "..";
        }))
      continue;
    if (Paths.size() == MaxPaths) {
      Found[Directory] = "links lead to it by too many paths";
      continue;
    }
    Paths.push_back(Directory);
    std::error_code Failure, Ignored;
    for (fs::directory_iterator Entry(Directory, Failure), End; Entry != End;
         Entry.increment(Failure)) {
      if (Entry->is_directory(Ignored)) {
        if (!fs::equivalent(*Entry, Skipped, Ignored))
          Directories.push_back(*Entry);
      } else if (hasModuleExtension(*Entry) ||
                 (hasLlvmExtension(*Entry) &&
                  Purpose != Command::Verb::Check)) {
        // Reading a FIFO or a device could wait for ever.
        Found[*Entry] =
            Entry->is_other(Ignored) ? "it is not a regular file" : "";
      }
    }
    if (Failure)
      Found[Directory] = "cannot read it: " + Failure.message();
  }
  if (Found.empty())
    Found[Root] = Purpose == Command::Verb::Check
                      ? "it holds no .spv or .spvasm file"
                      : "it holds no .spv, .spvasm, .ll or .bc file";
  return Found;
}

/// A build often leaves its IR beside the module that it made of it, and the
/// two would have one output. In place that module may be an earlier run's
/// output, and out of date, so there the two are left to clash.
static void leaveOutCompiledIr(std::map<fs::path, std::string> &Files) {
  std::erase_if(Files, [&](const auto &Entry) {
    if (!hasLlvmExtension(Entry.first))
      return false;
    for (const char *Extension : {".spv", ".spvasm"}) {
      fs::path Module = fs::path(Entry.first).replace_extension(Extension);
      if (Files.contains(Module)) {
        std::fprintf(stderr, "warning: %s: it is left out in favour of %s\n",
                     structurize::printable(Entry.first.native()).c_str(),
                     structurize::printable(Module.native()).c_str());
        return true;
      }
    }
    return false;
  });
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

/// A file may take the place of its own input, and of no other.
static void refuseOverwrittenFiles(const std::vector<Job> &Jobs) {
  std::map<fs::path, const Job *> Writers;
  for (const Job &Writer : Jobs)
    if (!Writer.Output.empty())
      if (auto [Other, IsNew] = Writers.try_emplace(
              realName(followLinks(Writer.Output)), &Writer);
          !IsNew)
        throw UserError(Other->second->Input + " and " + Writer.Input +
                        " would both be written to " + Writer.Output);
  for (const Job &Reader : Jobs)
    if (auto Writer = Writers.find(realName(Reader.Input));
        Writer != Writers.end() && Writer->second != &Reader)
      throw UserError("the output of " + Writer->second->Input +
                      " would overwrite the input " + Reader.Input);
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
  auto Add = [&](const fs::path &File, const fs::path &Relative) {
    Job &Added = Jobs.emplace_back(Job{File});
    if (OnlyReports)
      return;
    if (File == "-")
      throw UserError("standard input has no name to give --output-dir");
    Added.Output =
        Given.OutputDirectory / outputName(Relative, Given.Options.emit);
  };
  for (const fs::path Input : Given.Inputs) {
    if (!isDirectory(Input)) {
      Add(Input, Input.filename());
      continue;
    }
    auto Files = modulesIn(Input, Given.OutputDirectory, Given.Does);
    if (std::error_code Absent;
        !fs::equivalent(Input, Given.OutputDirectory, Absent))
      leaveOutCompiledIr(Files);
    for (const auto &[File, Fault] : Files)
      if (Fault.empty())
        Add(File, File.lexically_relative(Input));
      else
        Jobs.push_back({.Input = File, .Fault = Fault});
  }
  if (!OnlyReports)
    refuseOverwrittenFiles(Jobs);
  return Jobs;
}

} // namespace tool

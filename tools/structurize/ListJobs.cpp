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

/// The files that the search of a directory has found. Those that cannot be
/// read have the reason.
using FileListing = std::map<fs::path, std::optional<std::string>>;

static bool hasModuleExtension(const fs::path &File) {
  return File.extension() == ".spv" || File.extension() == ".spvasm";
}

static bool hasLlvmExtension(const fs::path &File) {
  return File.extension() == ".ll" || File.extension() == ".bc";
}

static fs::path outputName(fs::path Relative, Emit Form) {
  // In the order of Emit.
  static constexpr std::array Extensions{".spv", ".spvasm", ".mlir", ".dot"};
  if (hasModuleExtension(Relative) || hasLlvmExtension(Relative) ||
      Relative.extension() == ".mlir")
    Relative.replace_extension();
  return Relative += Extensions.at(static_cast<size_t>(Form));
}

/// A path that cannot be examined counts as a file. Reading it will say why.
static bool isDirectory(const fs::path &Path) {
  std::error_code Ignored;
  return fs::is_directory(Path, Ignored);
}

/// The name that a file has, or would have, once all links are followed.
static fs::path realName(const fs::path &Path) {
  std::error_code EC;
  fs::path Real = fs::weakly_canonical(fs::absolute(Path), EC);
  return EC ? Path : Real;
}

/// Searches Root recursively for inputs, through links too. Whatever hinders
/// the search is listed with its error, and so is Root if it holds no input.
/// OutputDirectory is left out, so that a second run does not read the outputs
/// of the first.
static FileListing findModulesIn(const fs::path &Root,
                                 const fs::path &OutputDirectory,
                                 Action RequestedAction) {
  FileListing Files;
  // For each real directory, the paths by which it has been searched. Each path
  // gives its files outputs of their own, but links can make exponentially many
  // paths, so there is a limit.
  std::map<fs::path, std::vector<fs::path>> PathsTo;
  constexpr size_t MaxPaths = 64;
  for (std::vector Directories{Root}; !Directories.empty();) {
    fs::path Directory = std::move(Directories.back());
    Directories.pop_back();
    std::vector<fs::path> &Paths = PathsTo[realName(Directory)];
    // If it lies below a path that leads to itself, links form a cycle.
    if (std::ranges::any_of(Paths, [&](const fs::path &Earlier) {
          return *Directory.lexically_relative(Earlier).begin() != "..";
        }))
      continue;
    if (Paths.size() == MaxPaths) {
      Files[Directory] = "links lead to it by too many paths";
      continue;
    }
    Paths.push_back(Directory);
    std::error_code EC, Ignored;
    for (fs::directory_iterator Entry(Directory, EC), End; Entry != End;
         Entry.increment(EC)) {
      if (Entry->is_directory(Ignored)) {
        if (!fs::equivalent(*Entry, OutputDirectory, Ignored))
          Directories.push_back(*Entry);
      } else if (hasModuleExtension(*Entry) ||
                 (hasLlvmExtension(*Entry) &&
                  RequestedAction != Action::Check)) {
        // Reading a FIFO or a device could wait for ever.
        if (Entry->is_other(Ignored))
          Files[*Entry] = "it is not a regular file";
        else
          Files[*Entry] = std::nullopt;
      }
    }
    if (EC)
      Files[Directory] = "cannot read it: " + EC.message();
  }
  if (Files.empty())
    Files[Root] = RequestedAction == Action::Check
                      ? "it holds no .spv or .spvasm file"
                      : "it holds no .spv, .spvasm, .ll or .bc file";
  return Files;
}

/// Leaves out each file of LLVM IR that has a module of the same name beside
/// it. A build often keeps both, and the two would be written to one output.
static void leaveOutCompiledIr(FileListing &Files) {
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

static Job singleJob(const Command &Cmd) {
  const spirv_structurize::Options &Options = Cmd.Options;
  if (Cmd.Inputs.size() > 1 || isDirectory(Cmd.Inputs[0]))
    throw UserError("several inputs, or a directory, need --output-dir");
  if (!Cmd.OutputFile.empty())
    return {Cmd.Inputs[0], Cmd.OutputFile};
  if (Options.emit == Emit::Binary)
    throw UserError(
        "no output is named; use -o <file>, or -o - for standard output");
  return {Cmd.Inputs[0], "-"};
}

/// Throws if two jobs have one output, or if an output is another job's input.
/// A job may overwrite its own input.
static void refuseOverwrittenFiles(const std::vector<Job> &Jobs) {
  std::map<fs::path, const Job *> Writers;
  for (const Job &Writer : Jobs)
    if (!Writer.Output.empty())
      if (auto [It, IsNew] = Writers.try_emplace(
              realName(followLinks(Writer.Output)), &Writer);
          !IsNew)
        throw UserError(It->second->Input + " and " + Writer.Input +
                        " would both be written to " + Writer.Output);
  for (const Job &Reader : Jobs)
    if (auto Writer = Writers.find(realName(Reader.Input));
        Writer != Writers.end() && Writer->second != &Reader)
      throw UserError("the output of " + Writer->second->Input +
                      " would overwrite the input " + Reader.Input);
}

std::vector<Job> listJobs(const Command &Cmd) {
  bool NamesOutput = !Cmd.OutputFile.empty() || !Cmd.OutputDirectory.empty();
  if (Cmd.Inputs.empty())
    throw UserError(
        "no input is named; use - for standard input, or see --help");
  if (Cmd.RequestedAction != Action::Structurize && NamesOutput)
    throw UserError("--check and --compare write no output");
  if (!Cmd.OutputFile.empty() && !Cmd.OutputDirectory.empty())
    throw UserError("use either -o or --output-dir");
  if (Cmd.RequestedAction == Action::Compare) {
    if (Cmd.Inputs.size() != 2)
      throw UserError("--compare takes two modules");
    return {{.Input = Cmd.Inputs[0], .SecondInput = Cmd.Inputs[1]}};
  }
  bool OnlyReports = Cmd.RequestedAction == Action::Check ||
                     (!NamesOutput && Cmd.Options.emit == Emit::Binary &&
                      Cmd.Options.stats != spirv_structurize::Stats::None);
  if (Cmd.OutputDirectory.empty() && !OnlyReports)
    return {singleJob(Cmd)};

  std::vector<Job> Jobs;
  auto Add = [&](const fs::path &File, const fs::path &Relative) {
    Job &Added = Jobs.emplace_back(Job{File});
    if (OnlyReports)
      return;
    if (File == "-")
      throw UserError("standard input has no name to give --output-dir");
    Added.Output = Cmd.OutputDirectory / outputName(Relative, Cmd.Options.emit);
  };
  for (const fs::path Input : Cmd.Inputs) {
    if (!isDirectory(Input)) {
      Add(Input, Input.filename());
      continue;
    }
    auto Files = findModulesIn(Input, Cmd.OutputDirectory, Cmd.RequestedAction);
    // When a batch writes in place, a module beside the IR may be the stale
    // output of an earlier run. Both are kept then, and their clash is refused.
    if (std::error_code Ignored;
        !fs::equivalent(Input, Cmd.OutputDirectory, Ignored))
      leaveOutCompiledIr(Files);
    for (const auto &[File, ListingError] : Files)
      if (ListingError)
        Jobs.push_back({.Input = File, .ListingError = ListingError});
      else
        Add(File, File.lexically_relative(Input));
  }
  if (!OnlyReports)
    refuseOverwrittenFiles(Jobs);
  return Jobs;
}

} // namespace tool

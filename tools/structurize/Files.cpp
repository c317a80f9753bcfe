// Reads and writes whole files.

#include "Files.h"

#include "CommandLine.h"
#include "Signals.h"
#include "spirv-structurize/structurize.hpp"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <system_error>
#include <tuple>

namespace tool {

[[noreturn]] static void fail(const std::string &Action, int Number = errno) {
  throw UserError(Action + ": " + std::generic_category().message(Number));
}

namespace {

struct OpenFile {
  explicit OpenFile(int Descriptor) : Descriptor(Descriptor) {}
  OpenFile(const OpenFile &) = delete;
  OpenFile &operator=(const OpenFile &) = delete;
  ~OpenFile() {
    if (Descriptor >= 0)
      close(Descriptor);
  }

  int Descriptor;
};

} // namespace

std::string readFile(const std::string &Path) {
  OpenFile File(Path == "-" ? dup(STDIN_FILENO) : open(Path.c_str(), O_RDONLY));
  struct stat Status{};
  if (File.Descriptor < 0 || fstat(File.Descriptor, &Status) != 0)
    fail("cannot read it");
  size_t Limit = spirv_structurize::max_input_bytes();
  std::string Content;
  size_t Filled = 0;
  for (size_t Wanted = Status.st_size; Wanted <= Limit; Wanted = Filled) {
    if (Filled == Content.size())
      Content.resize(std::min(std::max(Wanted + 4096, 2 * Filled), Limit + 1));
    ssize_t Count =
        read(File.Descriptor, Content.data() + Filled, Content.size() - Filled);
    if (Count == 0) {
      Content.resize(Filled);
      return Content;
    }
    if (Count < 0 && errno != EINTR)
      fail("cannot read it");
    Filled += std::max<ssize_t>(Count, 0);
  }
  throw UserError("the file is larger than the limit of " +
                  std::to_string(Limit >> 20) + " MiB");
}

/// Some file systems report a full disk only on closing.
static std::error_code writeAndClose(llvm::raw_fd_ostream &Out,
                                     std::string_view Content, bool Closes) {
  Out << Content;
  Closes ? Out.close() : Out.flush();
  std::error_code Failure = Out.error();
  Out.clear_error();
  return Failure;
}

/// Neither llvm::writeToOutput nor llvm::sys::fs::TempFile will do: they take
/// each % in the directory for a letter of the temporary name.
static std::error_code
replace(const std::filesystem::path &Target, std::string_view Content,
        std::optional<llvm::sys::fs::perms> Permissions) {
  llvm::SmallString<32> Name;
  llvm::sys::fs::createUniquePath(".structurize-%%%%%%%%%%%%", Name, false);
  std::string Path = Target.parent_path() / Name.c_str();
  Uninterrupted UntilRenamed;
  int File = -1;
  if (std::error_code Failure = llvm::sys::fs::openFileForWrite(
          Path, File, llvm::sys::fs::CD_CreateNew))
    return Failure;
  llvm::raw_fd_ostream Temporary(File, /*shouldClose=*/true,
                                 /*unbuffered=*/true);
  if (Permissions)
    std::ignore = llvm::sys::fs::setPermissions(
        File, *Permissions & llvm::sys::fs::all_all);
  std::error_code Failure = writeAndClose(Temporary, Content, true);
  if (!Failure)
    Failure = llvm::sys::fs::rename(Path, Target.c_str());
  if (Failure)
    std::ignore = llvm::sys::fs::remove(Path);
  return Failure;
}

/// The number in /dev/fd/N. The file behind it is the caller's, who may be
/// appending to it.
static std::optional<int> descriptorOf(const std::filesystem::path &Path) {
  int Number = STDOUT_FILENO;
  std::error_code Absent;
  if (Path == "-" ||
      (llvm::to_integer(Path.filename().native(), Number, 10) &&
       std::filesystem::equivalent(Path.parent_path(), "/dev/fd", Absent)))
    return Number;
  return std::nullopt;
}

/// The last link's target need not exist. A cycle is left for `status` to find.
static std::filesystem::path followLinks(std::filesystem::path Path) {
  constexpr int MaxLinks = 40;
  std::error_code Absent;
  for (int Links = 0; Links < MaxLinks && !descriptorOf(Path) &&
                      std::filesystem::is_symlink(Path, Absent);
       ++Links)
    Path = ("." / Path).parent_path() / std::filesystem::read_symlink(Path);
  return Path;
}

static std::error_code write(const std::filesystem::path &Path,
                             std::string_view Content) {
  if (std::optional<int> Descriptor = descriptorOf(Path)) {
    llvm::raw_fd_ostream Out(*Descriptor, /*shouldClose=*/false);
    return writeAndClose(Out, Content, false);
  }
  llvm::sys::fs::file_status Old;
  std::error_code Failure = llvm::sys::fs::status(Path.c_str(), Old);
  if (Failure == std::errc::no_such_file_or_directory)
    return replace(Path, Content, std::nullopt);
  if (Failure)
    return Failure;
  if (!llvm::sys::fs::is_regular_file(Old)) {
    llvm::raw_fd_ostream Out(Path.c_str(), Failure,
                             llvm::sys::fs::CD_OpenExisting);
    return Failure ? Failure : writeAndClose(Out, Content, true);
  }
  Failure =
      llvm::sys::fs::access(Path.c_str(), llvm::sys::fs::AccessMode::Write);
  return Failure ? Failure : replace(Path, Content, Old.permissions());
}

void writeFile(const std::string &Path, std::string_view Content) {
  if (std::error_code Failure = write(followLinks(Path), Content))
    fail("cannot write " + (Path == "-" ? "standard output" : Path),
         Failure.value());
}

void writeFileInTree(const std::string &Path, std::string_view Content) {
  std::error_code Failure;
  std::filesystem::create_directories(std::filesystem::path(Path).parent_path(),
                                      Failure);
  if (Failure)
    fail("cannot write " + Path, Failure.value());
  if (std::filesystem::is_fifo(Path, Failure))
    throw UserError("cannot write " + Path + ": it is a FIFO");
  writeFile(Path, Content);
}

bool isStandardOutput(const std::string &Path) {
  return descriptorOf(followLinks(Path)) == STDOUT_FILENO;
}

} // namespace tool

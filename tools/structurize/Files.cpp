// Reads and writes whole files.

#include "Files.h"

#include "CommandLine.h"
#include "spirv-structurize/structurize.hpp"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/ToolOutputFile.h"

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
  int File = -1;
  if (std::error_code Failure = llvm::sys::fs::openFileForWrite(
          Path, File, llvm::sys::fs::CD_CreateNew))
    return Failure;
  // This removes the file on a failure, and on a signal.
  llvm::ToolOutputFile Temporary(Path, File);
  if (Permissions)
    std::ignore = llvm::sys::fs::setPermissions(
        File, *Permissions & llvm::sys::fs::all_all);
  std::error_code Failure = writeAndClose(Temporary.os(), Content, true);
  return Failure ? Failure : llvm::sys::fs::rename(Path, Target.c_str());
}

static std::error_code write(const std::string &Path,
                             std::string_view Content) {
  llvm::sys::fs::file_status Old;
  bool Exists = Path != "-" && !llvm::sys::fs::status(Path, Old);
  if (Path == "-" || (Exists && !llvm::sys::fs::is_regular_file(Old))) {
    std::error_code Failure;
    llvm::raw_fd_ostream Out(Path, Failure, llvm::sys::fs::CD_OpenExisting);
    return Failure ? Failure : writeAndClose(Out, Content, Path != "-");
  }
  if (!Exists)
    return replace(Path, Content, std::nullopt);
  if (std::error_code Failure =
          llvm::sys::fs::access(Path, llvm::sys::fs::AccessMode::Write))
    return Failure;
  // A link stays a link, and the file that it names is replaced.
  return replace(std::filesystem::canonical(Path), Content, Old.permissions());
}

void writeFile(const std::string &Path, std::string_view Content) {
  if (std::error_code Failure = write(Path, Content))
    fail("cannot write " + (Path == "-" ? "standard output" : Path),
         Failure.value());
}

} // namespace tool

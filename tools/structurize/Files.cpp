// Reads and writes whole files.

#include "Files.h"

#include "CommandLine.h"
#include "Signals.h"
#include "spirv-structurize/structurize.hpp"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <map>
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

static std::error_code takeError(llvm::raw_fd_ostream &Out) {
  std::error_code Failure = Out.error();
  Out.clear_error();
  return Failure;
}

static std::error_code writeAll(llvm::raw_fd_ostream &Out,
                                std::string_view Content) {
  Out << Content;
  Out.flush();
  return takeError(Out);
}

/// Some file systems report a full disk only on closing.
static std::error_code closeStream(llvm::raw_fd_ostream &Out) {
  Out.close();
  return takeError(Out);
}

/// A file's extended attributes, among them its access control list. Those that
/// the kernel ties to the content, such as a checksum, are left out.
static llvm::ErrorOr<std::map<std::string, std::string>>
attributesOf(const char *Path) {
  std::map<std::string, std::string> Found;
  ssize_t Size = listxattr(Path, nullptr, 0);
  if (Size == 0 || (Size < 0 && errno == ENOTSUP))
    return Found;
  std::string Names(XATTR_LIST_MAX, '\0'), Value(XATTR_SIZE_MAX, '\0');
  Size = listxattr(Path, Names.data(), Names.size());
  if (Size < 0)
    return llvm::errnoAsErrorCode();
  for (llvm::StringRef Name : llvm::split({Names.data(), size_t(Size)}, '\0')) {
    if (Name.empty() || Name == "security.capability" ||
        Name == "security.ima" || Name == "security.evm")
      continue;
    ssize_t Length =
        getxattr(Path, Name.str().c_str(), Value.data(), Value.size());
    if (Length < 0)
      return llvm::errnoAsErrorCode();
    Found[Name.str()] = Value.substr(0, Length);
  }
  return Found;
}

static std::error_code copyAttributes(const char *From, const char *To) {
  auto Wanted = attributesOf(From);
  auto Present = attributesOf(To);
  if (!Wanted || !Present)
    return Wanted ? Present.getError() : Wanted.getError();
  // A new file gets its directory's default access control list.
  for (const auto &[Name, Value] : *Present)
    if (!Wanted->contains(Name) && removexattr(To, Name.c_str()) != 0)
      return llvm::errnoAsErrorCode();
  for (const auto &[Name, Value] : *Wanted)
    if ((!Present->contains(Name) || Present->at(Name) != Value) &&
        setxattr(To, Name.c_str(), Value.data(), Value.size(), 0) != 0)
      return llvm::errnoAsErrorCode();
  return {};
}

/// Gives a new file the owner, group and permissions of the one it replaces.
static std::error_code inherit(int File,
                               const llvm::sys::fs::file_status &Old) {
  llvm::sys::fs::file_status New;
  if (std::error_code Failure = llvm::sys::fs::status(File, New))
    return Failure;
  if (New.getUser() != Old.getUser() || New.getGroup() != Old.getGroup())
    if (std::error_code Failure = llvm::sys::fs::changeFileOwnership(
            File, Old.getUser(), Old.getGroup()))
      return Failure;
  // Some file systems have no permissions.
  std::ignore = llvm::sys::fs::setPermissions(File, Old.permissions() &
                                                        llvm::sys::fs::all_all);
  return {};
}

/// Old is null if there is no file yet. Neither llvm::writeToOutput nor
/// llvm::sys::fs::TempFile will do: they take each % in the directory for a
/// letter of the temporary name.
static std::error_code replace(const std::filesystem::path &Target,
                               std::string_view Content,
                               const llvm::sys::fs::file_status *Old) {
  llvm::SmallString<32> Name;
  llvm::sys::fs::createUniquePath(".structurize-%%%%%%%%%%%%", Name, false);
  std::string Path = Target.parent_path() / Name.c_str();
  Uninterrupted UntilRenamed;
  int File = -1;
  if (std::error_code Failure = llvm::sys::fs::openFileForWrite(
          Path, File, llvm::sys::fs::CD_CreateNew))
    return Failure;
  llvm::FileRemover Remover(Path);
  llvm::raw_fd_ostream Temporary(File, /*shouldClose=*/true,
                                 /*unbuffered=*/true);
  auto Require = [&](const char *Kept, std::error_code Failure) {
    if (Failure)
      throw UserError("cannot write " + Target.string() +
                      ": the new file cannot be given the old one's " + Kept +
                      " (" + Failure.message() +
                      "); remove the old file first");
  };
  if (Old) {
    Require("extended attributes",
            copyAttributes(Target.c_str(), Path.c_str()));
    Require("owner and group", inherit(File, *Old));
  }
  if (std::error_code Failure = writeAll(Temporary, Content))
    return Failure;
  // Otherwise a crash of the machine could leave neither the old content nor
  // the new.
  if (fsync(File) != 0)
    return llvm::errnoAsErrorCode();
  if (std::error_code Failure = closeStream(Temporary))
    return Failure;
  return llvm::sys::fs::rename(Path, Target.c_str());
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

std::filesystem::path followLinks(std::filesystem::path Path) {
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
    return writeAll(Out, Content);
  }
  llvm::sys::fs::file_status Old;
  std::error_code Failure = llvm::sys::fs::status(Path.c_str(), Old);
  if (Failure == std::errc::no_such_file_or_directory)
    return replace(Path, Content, nullptr);
  if (Failure)
    return Failure;
  if (!llvm::sys::fs::is_regular_file(Old)) {
    llvm::raw_fd_ostream Out(Path.c_str(), Failure,
                             llvm::sys::fs::CD_OpenExisting);
    if (!Failure)
      Failure = writeAll(Out, Content);
    return Failure ? Failure : closeStream(Out);
  }
  Failure =
      llvm::sys::fs::access(Path.c_str(), llvm::sys::fs::AccessMode::Write);
  return Failure ? Failure : replace(Path, Content, &Old);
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

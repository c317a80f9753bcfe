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

[[noreturn]] static void throwSystemError(const std::string &Context,
                                          int Errno = errno) {
  throw UserError(Context + ": " + std::generic_category().message(Errno));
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
    throwSystemError("cannot read it");
  size_t Limit = spirv_structurize::max_input_bytes();
  std::string Content;
  size_t Filled = 0;
  // A pipe reports no size and a file may grow, so this reads until the end,
  // and stops as soon as the file is known to pass the limit.
  for (size_t KnownSize = Status.st_size; KnownSize <= Limit;
       KnownSize = Filled) {
    if (Filled == Content.size())
      Content.resize(
          std::min(std::max(KnownSize + 4096, 2 * Filled), Limit + 1));
    ssize_t Count =
        read(File.Descriptor, Content.data() + Filled, Content.size() - Filled);
    if (Count == 0) {
      Content.resize(Filled);
      return Content;
    }
    if (Count < 0 && errno != EINTR)
      throwSystemError("cannot read it");
    Filled += std::max<ssize_t>(Count, 0);
  }
  throw UserError("the file is larger than the limit of " +
                  std::to_string(Limit >> 20) + " MiB");
}

static std::error_code takeError(llvm::raw_fd_ostream &Out) {
  std::error_code EC = Out.error();
  Out.clear_error();
  return EC;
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
readAttributes(const char *Path) {
  std::map<std::string, std::string> Attributes;
  ssize_t Size = listxattr(Path, nullptr, 0);
  if (Size == 0 || (Size < 0 && errno == ENOTSUP))
    return Attributes;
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
    Attributes[Name.str()] = Value.substr(0, Length);
  }
  return Attributes;
}

static std::error_code copyAttributes(const char *From, const char *To) {
  auto OldAttributes = readAttributes(From);
  auto NewAttributes = readAttributes(To);
  if (!OldAttributes || !NewAttributes)
    return OldAttributes ? NewAttributes.getError() : OldAttributes.getError();
  // A new file gets its directory's default access control list.
  for (const auto &[Name, Value] : *NewAttributes)
    if (!OldAttributes->contains(Name) && removexattr(To, Name.c_str()) != 0)
      return llvm::errnoAsErrorCode();
  for (const auto &[Name, Value] : *OldAttributes)
    if ((!NewAttributes->contains(Name) || NewAttributes->at(Name) != Value) &&
        setxattr(To, Name.c_str(), Value.data(), Value.size(), 0) != 0)
      return llvm::errnoAsErrorCode();
  return {};
}

/// Gives a new file the owner, group and permissions of the one it replaces.
static std::error_code copyOwnership(int File,
                                     const llvm::sys::fs::file_status &Old) {
  llvm::sys::fs::file_status New;
  if (std::error_code EC = llvm::sys::fs::status(File, New))
    return EC;
  if (New.getUser() != Old.getUser() || New.getGroup() != Old.getGroup())
    if (std::error_code EC = llvm::sys::fs::changeFileOwnership(
            File, Old.getUser(), Old.getGroup()))
      return EC;
  // Some file systems have no permissions.
  std::ignore = llvm::sys::fs::setPermissions(File, Old.permissions() &
                                                        llvm::sys::fs::all_all);
  return {};
}

/// Writes a temporary file beside Target, and renames it. Old is the status of
/// Target, or null if there is no such file yet. Neither llvm::writeToOutput
/// nor llvm::sys::fs::TempFile will do: they would replace each % in the name
/// of the directory by a random character.
static std::error_code replaceFile(const std::filesystem::path &Target,
                                   std::string_view Content,
                                   const llvm::sys::fs::file_status *Old) {
  llvm::SmallString<32> Name;
  llvm::sys::fs::createUniquePath(".structurize-%%%%%%%%%%%%", Name,
                                  /*MakeAbsolute=*/false);
  std::string Path = Target.parent_path() / Name.c_str();
  TerminationGuard UntilRenamed(Path.c_str());
  int File = -1;
  if (std::error_code EC = llvm::sys::fs::openFileForWrite(
          Path, File, llvm::sys::fs::CD_CreateNew))
    return EC;
  llvm::FileRemover Remover(Path);
  llvm::raw_fd_ostream Temporary(File, /*shouldClose=*/true,
                                 /*unbuffered=*/true);
  auto RequireCopied = [&](const char *Property, std::error_code EC) {
    if (EC)
      throw UserError("cannot write " + Target.string() +
                      ": the new file cannot be given the old one's " +
                      Property + " (" + EC.message() +
                      "); remove the old file first");
  };
  if (Old) {
    RequireCopied("extended attributes",
                  copyAttributes(Target.c_str(), Path.c_str()));
    RequireCopied("owner and group", copyOwnership(File, *Old));
  }
  if (std::error_code EC = writeAll(Temporary, Content))
    return EC;
  // Otherwise a crash of the machine could leave neither the old content nor
  // the new.
  if (fsync(File) != 0)
    return llvm::errnoAsErrorCode();
  if (std::error_code EC = closeStream(Temporary))
    return EC;
  return llvm::sys::fs::rename(Path, Target.c_str());
}

/// The descriptor that Path names, if it is "-" or /dev/fd/N. The file behind
/// it must not be replaced, since whoever opened it may be appending to it.
static std::optional<int> descriptorOf(const std::filesystem::path &Path) {
  int Number = STDOUT_FILENO;
  std::error_code Ignored;
  if (Path == "-" ||
      (llvm::to_integer(Path.filename().native(), Number, 10) &&
       std::filesystem::equivalent(Path.parent_path(), "/dev/fd", Ignored)))
    return Number;
  return std::nullopt;
}

std::filesystem::path followLinks(std::filesystem::path Path) {
  // Linux gives up after as many.
  constexpr int MaxLinks = 40;
  std::error_code Ignored;
  for (int Links = 0; Links < MaxLinks && !descriptorOf(Path) &&
                      std::filesystem::is_symlink(Path, Ignored);
       ++Links)
    Path = ("." / Path).parent_path() / std::filesystem::read_symlink(Path);
  return Path;
}

/// Path must have been through followLinks.
static std::error_code writeResolved(const std::filesystem::path &Path,
                                     std::string_view Content) {
  if (std::optional<int> Descriptor = descriptorOf(Path)) {
    llvm::raw_fd_ostream Out(*Descriptor, /*shouldClose=*/false);
    return writeAll(Out, Content);
  }
  llvm::sys::fs::file_status Old;
  std::error_code EC = llvm::sys::fs::status(Path.c_str(), Old);
  if (EC == std::errc::no_such_file_or_directory)
    return replaceFile(Path, Content, nullptr);
  if (EC)
    return EC;
  if (!llvm::sys::fs::is_regular_file(Old)) {
    llvm::raw_fd_ostream Out(Path.c_str(), EC, llvm::sys::fs::CD_OpenExisting);
    if (!EC)
      EC = writeAll(Out, Content);
    return EC ? EC : closeStream(Out);
  }
  // A rename would get round the permissions of a file that is read-only.
  EC = llvm::sys::fs::access(Path.c_str(), llvm::sys::fs::AccessMode::Write);
  return EC ? EC : replaceFile(Path, Content, &Old);
}

void writeFile(const std::string &Path, std::string_view Content) {
  if (std::error_code EC = writeResolved(followLinks(Path), Content))
    throwSystemError("cannot write " + (Path == "-" ? "standard output" : Path),
                     EC.value());
}

void writeFileInTree(const std::string &Path, std::string_view Content) {
  std::error_code EC;
  std::filesystem::create_directories(std::filesystem::path(Path).parent_path(),
                                      EC);
  if (EC)
    throwSystemError("cannot write " + Path, EC.value());
  if (std::filesystem::is_fifo(Path, EC))
    throw UserError("cannot write " + Path + ": it is a FIFO");
  writeFile(Path, Content);
}

bool isStandardOutput(const std::string &Path) {
  return descriptorOf(followLinks(Path)) == STDOUT_FILENO;
}

} // namespace tool

#include "Files.h"

#include "CommandLine.h"
#include "spirv-structurize/structurize.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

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

/// Returns errno, or zero. Some file systems report a full disk only on
/// closing.
static int writeAndClose(int Descriptor, std::string_view Content) {
  OpenFile File(Descriptor);
  while (!Content.empty()) {
    ssize_t Count = write(Descriptor, Content.data(), Content.size());
    if (Count < 0 && errno != EINTR)
      return errno;
    Content.remove_prefix(std::max<ssize_t>(Count, 0));
  }
  return close(std::exchange(File.Descriptor, -1)) == 0 ? 0 : errno;
}

void writeFile(const std::string &Path, std::string_view Content) {
  std::string Action =
      "cannot write " + (Path == "-" ? "standard output" : Path);
  struct stat Old{};
  bool Exists = Path != "-" && stat(Path.c_str(), &Old) == 0;
  if (Path == "-" || (Exists && !S_ISREG(Old.st_mode))) {
    int Stream =
        Path == "-" ? dup(STDOUT_FILENO) : open(Path.c_str(), O_WRONLY);
    if (int Number = Stream < 0 ? errno : writeAndClose(Stream, Content))
      fail(Action, Number);
    return;
  }
  if (Exists && access(Path.c_str(), W_OK) != 0)
    fail(Action);

  // A link stays a link, and the file that it names is replaced.
  std::filesystem::path Target = Path;
  if (Exists && std::filesystem::is_symlink(Target))
    Target = std::filesystem::canonical(Path);
  std::string Temporary;
  int Descriptor = -1;
  for (unsigned Attempt = 0; Descriptor < 0; ++Attempt) {
    Temporary =
        Target.parent_path() / (".structurize-" + std::to_string(getpid()) +
                                "-" + std::to_string(Attempt));
    Descriptor = open(Temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (Descriptor < 0 && errno != EEXIST)
      fail(Action);
  }
  if (Exists)
    fchmod(Descriptor, Old.st_mode & 0777);
  int Number = writeAndClose(Descriptor, Content);
  if (Number == 0 && rename(Temporary.c_str(), Target.c_str()) != 0)
    Number = errno;
  if (Number != 0) {
    unlink(Temporary.c_str());
    fail(Action, Number);
  }
}

} // namespace tool

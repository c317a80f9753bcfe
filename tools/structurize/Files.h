// Reads and writes whole files. The path "-" is standard input or output.
// Failures are thrown as UserError.

#ifndef STRUCTURIZE_TOOL_FILES_H
#define STRUCTURIZE_TOOL_FILES_H

#include <filesystem>
#include <string>
#include <string_view>

namespace tool {

/// Refuses a file that is larger than the library takes, without reading all of
/// it.
std::string readFile(const std::string &Path);

/// Replaces a regular file atomically, so that afterwards it has either its old
/// content or all of the new. A descriptor, device or pipe is written directly.
void writeFile(const std::string &Path, std::string_view Content);

/// Like writeFile, for an output of a batch. It makes the directory, and
/// refuses a FIFO rather than wait for a reader.
void writeFileInTree(const std::string &Path, std::string_view Content);

/// The file that writing to Path would replace or make, behind any links. A
/// cycle of links is left for the write to find.
std::filesystem::path followLinks(std::filesystem::path Path);

/// True for "-", and for /dev/stdout and its like.
bool isStandardOutput(const std::string &Path);

} // namespace tool

#endif

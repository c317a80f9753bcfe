// The C++ API. It has no global state, so many threads can call it at once. It
// never throws. It prints or exits only if memory runs out inside LLVM.

#ifndef SPIRV_STRUCTURIZE_STRUCTURIZE_HPP
#define SPIRV_STRUCTURIZE_STRUCTURIZE_HPP

#include "spirv-structurize/options.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace spirv_structurize {

enum class Status {
  Success,
  /// The input is wrong for a reason other than its structure.
  InvalidInput,
  /// The input is valid, but has no legal result within the limits and options.
  Unsupported,
  /// check found a function that is not structured, or that needs mending.
  NotStructured,
  /// compare could not prove the second module a restructuring of the first.
  Different,
  InvalidOptions,
  /// A bug in this library.
  InternalError,
};

enum class Severity { Error, Warning, Note };

/// Receives each message, on the calling thread. The text names the function,
/// block and source line where it can, and is valid during the call only.
struct Diagnostics {
  void (*callback)(Severity severity, const char *message,
                   void *user_data) = nullptr;
  void *user_data = nullptr;
};

/// A module's words, or the bytes of a file in any form that the tool reads.
struct Input {
  Input(const void *data, std::size_t bytes) : data(data), bytes(bytes) {}
  Input(const std::vector<std::uint32_t> &words)
      : Input(words.data(), words.size() * sizeof(std::uint32_t)) {}
  Input(const std::string &file) : Input(file.data(), file.size()) {}

  const void *data;
  std::size_t bytes;
};

/// Empty, but for the status, after a failure.
struct Result {
  Status status = Status::InternalError;
  std::vector<std::uint32_t> words;
  /// What Options::emit asks for, unless that is the binary.
  std::string text;
  /// What Options::stats asks for.
  std::string stats;

  explicit operator bool() const { return status == Status::Success; }
};

Result structurize(Input input, const Options &options = {},
                   Diagnostics diagnostics = {});

/// The figures of the statistics, summed over functions. Depth is the largest.
struct Totals {
  struct Figures {
    std::uint64_t blocks = 0;
    std::uint64_t loops = 0;
    std::uint64_t irreducible_cycles = 0;
    std::uint64_t flags = 0;
    std::uint64_t phis = 0;
    std::uint64_t depth = 0;
  };

  void add(const Totals &more) noexcept;
  /// What ends the statistics of a batch: lines of text, or a JSON object.
  /// Empty if memory runs out.
  std::string print(Stats format) const noexcept;

  std::uint64_t modules = 0;
  std::uint64_t functions = 0;
  Figures before;
  Figures after;
  std::uint64_t merges_kept = 0;
  std::uint64_t merges_salvaged = 0;
  std::uint64_t merges_dropped = 0;
};

/// For many modules: keeps the set-up that is a third of the work on a small
/// one. Results do not depend on earlier calls. Use one session for each
/// thread.
class Session {
public:
  Session() noexcept;
  Session(Session &&) noexcept;
  Session &operator=(Session &&) noexcept;
  ~Session();

  Result structurize(Input input, const Options &options = {},
                     Diagnostics diagnostics = {});

  /// Those of the latest call. Zero unless it gave statistics.
  Totals totals() const noexcept;

private:
  struct State;
  std::unique_ptr<State> state;
};

/// Reports each function that is not structured, with the rule that it breaks,
/// and each kind of flaw that would be mended.
Status check(Input input, const Options &options = {},
             Diagnostics diagnostics = {});

/// Proves that `after` is a restructuring of `before`.
Status compare(Input before, Input after, const Options &options = {},
               Diagnostics diagnostics = {});

/// Checks the options alone, as each of the functions above does first.
Status check_options(const Options &options, Diagnostics diagnostics = {});

/// The largest input, in bytes.
std::size_t max_input_bytes();

/// Such as "0.2.0".
const char *version();

} // namespace spirv_structurize

#endif

// The C++ API. It has no global state, so many threads can call it at once. It
// never throws. If memory runs out inside LLVM, that prints a message and
// aborts; inside MLIR, which does not check, it may crash.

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
  /// An option is unknown, out of range or in conflict with another, or names
  /// no function of the module.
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

/// A module's words, or the bytes of a file in any form that the tool reads. It
/// is a view, so the data must outlive the call.
struct Input {
  Input(const void *data, std::size_t bytes) : data(data), bytes(bytes) {}
  Input(const std::vector<std::uint32_t> &words)
      : Input(words.data(), words.size() * sizeof(std::uint32_t)) {}
  Input(const std::string &file) : Input(file.data(), file.size()) {}

  const void *data;
  std::size_t bytes;
};

/// After a failure, all but the status is empty.
struct Result {
  Status status = Status::InternalError;
  std::vector<std::uint32_t> words;
  /// What Options::emit asks for, unless that is the binary.
  std::string text;
  /// What Options::stats asks for.
  std::string stats;

  explicit operator bool() const { return status == Status::Success; }
};

/// Gives the module structured control flow. Functions that have it already are
/// copied.
Result structurize(Input input, const Options &options = {},
                   Diagnostics diagnostics = {});

/// The figures of the statistics, summed over functions. The depth is not a sum
/// but the largest. docs/command-line.md says what each figure counts.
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
  /// The text that ends the statistics of a batch: plain lines, or a JSON
  /// object. Empty if memory runs out.
  std::string print(Stats format) const noexcept;

  std::uint64_t modules = 0;
  std::uint64_t functions = 0;
  Figures before;
  Figures after;
  std::uint64_t merges_kept = 0;
  std::uint64_t merges_salvaged = 0;
  std::uint64_t merges_dropped = 0;
};

/// Speeds up the work on many modules by setting MLIR up only once, which is a
/// third of the work on a small one. Results do not depend on earlier calls.
/// Use one session for each thread.
class Session {
public:
  Session() noexcept;
  Session(Session &&) noexcept;
  Session &operator=(Session &&) noexcept;
  ~Session();

  Result structurize(Input input, const Options &options = {},
                     Diagnostics diagnostics = {});

  /// The totals of the latest call. They are zero unless it gave statistics.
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

/// The size in bytes of the largest input that is accepted.
std::size_t max_input_bytes();

/// The release of the library, such as "0.2.0".
const char *version();

} // namespace spirv_structurize

#endif

// What the fuzzers of SPIR-V modules share.

#ifndef STRUCTURIZE_TEST_HARNESS_H
#define STRUCTURIZE_TEST_HARNESS_H

#include "spirv-structurize/structurize.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>

namespace structurize::test {

inline void save(const char *File, spirv_structurize::Input Content) {
  std::ofstream(File, std::ios::binary) << std::string_view(
      static_cast<const char *>(Content.data), Content.bytes);
}

/// Structurizes with the prover on. Stops the fuzzer, after saving the input,
/// if IsAcceptable rejects the status.
inline spirv_structurize::Result
liftAndCheck(spirv_structurize::Input Input, spirv_structurize::Options Options,
             bool (*IsAcceptable)(spirv_structurize::Status)) {
  std::string LastMessage;
  Options.verify = true;
  auto Keep = [](spirv_structurize::Severity, const char *Message, void *Into) {
    *static_cast<std::string *>(Into) = Message;
  };
  auto Result =
      spirv_structurize::structurize(Input, Options, {Keep, &LastMessage});
  if (!IsAcceptable(Result.status)) {
    save("failed.spv", Input);
    std::cerr << LastMessage << "\nfailed.spv has the input; form "
              << static_cast<int>(Options.form) << ", loop exits "
              << static_cast<int>(Options.loop_exits) << ", portable "
              << Options.portable << ", depth " << Options.max_depth << ", "
              << Options.passes.size() << " passes\n";
    std::abort();
  }
  return Result;
}

/// For input that the tool has to accept.
inline spirv_structurize::Result
liftOrDie(spirv_structurize::Input Input,
          const spirv_structurize::Options &Options) {
  return liftAndCheck(Input, Options, [](spirv_structurize::Status Status) {
    return Status == spirv_structurize::Status::Success;
  });
}

/// For arbitrary input. The tool may refuse it, but not with an internal error.
inline spirv_structurize::Result
liftOrRefuse(spirv_structurize::Input Input,
             const spirv_structurize::Options &Options) {
  return liftAndCheck(Input, Options, [](spirv_structurize::Status Status) {
    return Status != spirv_structurize::Status::InternalError;
  });
}

} // namespace structurize::test

#endif

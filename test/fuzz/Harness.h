// What the two fuzzers share.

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

/// Structurizes with the prover on. Stops the fuzzer at an internal error, and
/// at any other failure unless MayFail.
inline spirv_structurize::Result liftOrDie(spirv_structurize::Input Input,
                                           spirv_structurize::Options Options,
                                           bool MayFail) {
  std::string Said;
  Options.verify = true;
  auto Keep = [](spirv_structurize::Severity, const char *Message, void *Into) {
    *static_cast<std::string *>(Into) = Message;
  };
  auto Done = spirv_structurize::structurize(Input, Options, {Keep, &Said});
  if (Done.status == spirv_structurize::Status::InternalError ||
      (!Done && !MayFail)) {
    save("failed.spv", Input);
    std::cerr << Said << "\nfailed.spv has the input; form "
              << static_cast<int>(Options.form) << ", loop exits "
              << static_cast<int>(Options.loop_exits) << ", portable "
              << Options.portable << ", depth " << Options.max_depth << ", "
              << Options.passes.size() << " passes\n";
    std::abort();
  }
  return Done;
}

} // namespace structurize::test

#endif

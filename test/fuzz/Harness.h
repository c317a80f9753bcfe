#ifndef STRUCTURIZE_TEST_HARNESS_H
#define STRUCTURIZE_TEST_HARNESS_H

#include "spirv-structurize/structurize.hpp"

#include <cstdio>
#include <cstdlib>

namespace structurize::test {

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
    std::fprintf(stderr, "%s\n", Said.c_str());
    std::abort();
  }
  return Done;
}

} // namespace structurize::test

#endif

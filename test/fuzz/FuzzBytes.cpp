// Feeds bytes to the readers, and what they accept to the rest.

#include "fuzz/Harness.h"

namespace api = spirv_structurize;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  api::Options Options;
  Options.form =
      Size / 4 % 2 == 0 ? api::Form::EarlyExit : api::Form::SingleExit;
  if (Size / 8 % 4 == 0)
    Options.passes = {api::Pass::Mem2Reg, api::Pass::Whilify, api::Pass::Sccp,
                      api::Pass::NormalizeLoops};
  structurize::test::liftOrDie({Data, Size}, Options, true);
  return 0;
}

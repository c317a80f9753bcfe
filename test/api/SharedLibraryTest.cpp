// Links the shared library, and runs in one process with the driver's own LLVM.

#include "spirv-structurize/structurize.hpp"
#include "support/Device.h"

#include <gmock/gmock.h>

#include <fstream>
#include <sstream>
#include <thread>

namespace api = spirv_structurize;

static std::string example() {
  std::stringstream Text;
  Text << std::ifstream(STRUCTURIZE_SHADERS "/irreducible.spvasm").rdbuf();
  return Text.str();
}

TEST(SharedLibrary, WorksBesideTheDriver) {
  api::Result Early = api::structurize(example(), {.verify = true});
  ASSERT_TRUE(Early);
  std::vector<uint32_t> Buffer = structurize::test::execute(Early.words).Buffer;
  EXPECT_NE(Buffer[0], 0U);
  api::Result Single = api::structurize(
      example(), {.form = api::Form::SingleExit, .verify = true});
  ASSERT_TRUE(Single);
  EXPECT_EQ(structurize::test::execute(Single.words).Buffer, Buffer);
}

TEST(SharedLibrary, GivesManyThreadsTheSameBytes) {
  const std::string Input = example();
  const api::Options Options{.verify = true, .passes = {api::Pass::Sccp}};
  std::vector<std::vector<uint32_t>> Outputs(16);
  {
    std::vector<std::jthread> Threads;
    Threads.reserve(Outputs.size());
    for (std::vector<uint32_t> &Own : Outputs)
      Threads.emplace_back([&] {
        for (int Round = 0; Round < 10; ++Round)
          Own = api::structurize(Input, Options).words;
      });
  }
  ASSERT_FALSE(Outputs[0].empty());
  EXPECT_THAT(Outputs, testing::Each(api::structurize(Input, Options).words));
}

TEST(SharedLibrary, NeverPrints) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(api::structurize(std::string("module { oops }")).status,
            api::Status::InvalidInput);
  EXPECT_EQ(api::structurize({nullptr, 8}).status, api::Status::InvalidInput);
  EXPECT_EQ(api::structurize(example(), {.max_depth = 0}).status,
            api::Status::InvalidOptions);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

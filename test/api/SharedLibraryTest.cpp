// Links the shared library, and runs in one process with the driver's own LLVM.

#include "spirv-structurize/structurize.hpp"
#include "support/Device.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

namespace api = spirv_structurize;

static std::string read(const std::filesystem::path &File) {
  std::stringstream Text;
  Text << std::ifstream(File).rdbuf();
  return Text.str();
}

static std::string example() {
  return read(STRUCTURIZE_SHADERS "/irreducible.spvasm");
}

TEST(SharedLibrary, WorksBesideTheDriver) {
  api::Result Early = api::structurize(example(), {.verify = true});
  ASSERT_TRUE(Early);
  std::vector<uint32_t> Buffer = structurize::test::execute(Early.words);
  EXPECT_NE(Buffer[0], 0U);
  api::Result Single = api::structurize(
      example(), {.form = api::Form::SingleExit, .verify = true});
  ASSERT_TRUE(Single);
  EXPECT_EQ(structurize::test::execute(Single.words), Buffer);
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

// These modules give the same ids to different types, and some are refused.
TEST(SharedLibrary, SessionsRememberNothingOfAModule) {
  api::Session Kept;
  size_t Successes = 0;
  for (const auto &Entry : std::filesystem::directory_iterator(
           STRUCTURIZE_SHADERS "/../test/repair")) {
    SCOPED_TRACE(Entry.path());
    std::string Input = read(Entry.path());
    for (api::Emit Form : {api::Emit::Binary, api::Emit::Mlir}) {
      api::Result Alone = api::structurize(Input, {.emit = Form});
      api::Result Later = Kept.structurize(Input, {.emit = Form});
      EXPECT_EQ(Later.status, Alone.status);
      EXPECT_EQ(Later.words, Alone.words);
      EXPECT_EQ(Later.text, Alone.text);
      Successes += Later ? 1 : 0;
    }
    Kept = api::Session(std::move(Kept));
  }
  EXPECT_GT(Successes, 30U);
}

// Plain structurizing loads only part of the spirv dialect.
TEST(SharedLibrary, SessionsServeOtherOptionsAfterAPlainRun) {
  const std::string Input = example();
  const api::Options Plain;
  for (const api::Options &Later :
       {api::Options{.passes = {api::Pass::NormalizeLoops, api::Pass::Sccp}},
        api::Options{.emit = api::Emit::Mlir},
        api::Options{.stats = api::Stats::Json},
        api::Options{.print_all = true}}) {
    api::Session Kept;
    api::Result First = Kept.structurize(Input, Plain);
    api::Result Second = Kept.structurize(Input, Later);
    api::Result Alone = api::structurize(Input, Later);
    ASSERT_TRUE(First && Second);
    EXPECT_EQ(std::tie(Second.words, Second.text, Second.stats),
              std::tie(Alone.words, Alone.text, Alone.stats));
    EXPECT_EQ(Kept.structurize(Input, Plain).words, First.words);
  }
}

TEST(SharedLibrary, NeverPrints) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(api::structurize(std::string("module { oops }")).status,
            api::Status::InvalidInput);
  EXPECT_EQ(api::structurize({nullptr, 8}).status, api::Status::InvalidInput);
  EXPECT_EQ(api::structurize(example(), {.max_depth = 1024}).status,
            api::Status::InvalidOptions);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

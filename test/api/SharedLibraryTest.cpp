// Tests the C++ API through the shared library. That has to work in one process
// with a Vulkan driver, which brings an LLVM of its own.

#include "spirv-structurize/structurize.hpp"
#include "support/Device.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

namespace api = spirv_structurize;

static std::string readFile(const std::filesystem::path &File) {
  std::stringstream Text;
  Text << std::ifstream(File).rdbuf();
  return Text.str();
}

static std::string readExample() {
  return readFile(STRUCTURIZE_SHADERS "/irreducible.spvasm");
}

TEST(SharedLibrary, WorksBesideTheDriver) {
  api::Result EarlyExit = api::structurize(readExample(), {.verify = true});
  ASSERT_TRUE(EarlyExit);
  std::vector<uint32_t> Buffer = structurize::test::execute(EarlyExit.words);
  EXPECT_NE(Buffer[0], 0U);
  api::Result SingleExit = api::structurize(
      readExample(), {.form = api::Form::SingleExit, .verify = true});
  ASSERT_TRUE(SingleExit);
  EXPECT_EQ(structurize::test::execute(SingleExit.words), Buffer);
}

TEST(SharedLibrary, GivesManyThreadsTheSameBytes) {
  const std::string Input = readExample();
  const api::Options Options{.verify = true, .passes = {api::Pass::Sccp}};
  std::vector<std::vector<uint32_t>> Outputs(16);
  {
    std::vector<std::jthread> Threads;
    Threads.reserve(Outputs.size());
    for (std::vector<uint32_t> &Output : Outputs)
      Threads.emplace_back([&] {
        for (int Round = 0; Round < 10; ++Round)
          Output = api::structurize(Input, Options).words;
      });
  }
  ASSERT_FALSE(Outputs[0].empty());
  EXPECT_THAT(Outputs, testing::Each(api::structurize(Input, Options).words));
}

// These modules give the same ids to different types, and some are refused.
TEST(SharedLibrary, SessionsRememberNothingOfAModule) {
  api::Session Session;
  size_t Successes = 0;
  for (const auto &Entry : std::filesystem::directory_iterator(
           STRUCTURIZE_SHADERS "/../test/target/spirv/repair")) {
    SCOPED_TRACE(Entry.path());
    std::string Input = readFile(Entry.path());
    for (api::Emit Form : {api::Emit::Binary, api::Emit::Mlir}) {
      api::Result Fresh = api::structurize(Input, {.emit = Form});
      api::Result Reused = Session.structurize(Input, {.emit = Form});
      EXPECT_EQ(Reused.status, Fresh.status);
      EXPECT_EQ(Reused.words, Fresh.words);
      EXPECT_EQ(Reused.text, Fresh.text);
      Successes += Reused ? 1 : 0;
    }
    Session = api::Session(std::move(Session));
  }
  EXPECT_GT(Successes, 30U);
}

// A run without options reads functions in less detail, and must not leave the
// session unfit for the runs that need all of it.
TEST(SharedLibrary, SessionsServeOtherOptionsAfterAPlainRun) {
  const std::string Input = readExample();
  const api::Options Plain;
  for (const api::Options &OtherOptions :
       {api::Options{.passes = {api::Pass::NormalizeLoops, api::Pass::Sccp}},
        api::Options{.emit = api::Emit::Mlir},
        api::Options{.stats = api::Stats::Json},
        api::Options{.print_all = true}}) {
    api::Session Session;
    api::Result First = Session.structurize(Input, Plain);
    api::Result Second = Session.structurize(Input, OtherOptions);
    api::Result Fresh = api::structurize(Input, OtherOptions);
    ASSERT_TRUE(First && Second);
    EXPECT_EQ(std::tie(Second.words, Second.text, Second.stats),
              std::tie(Fresh.words, Fresh.text, Fresh.stats));
    EXPECT_EQ(Session.structurize(Input, Plain).words, First.words);
  }
}

TEST(SharedLibrary, NeverPrints) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(api::structurize(std::string("module { oops }")).status,
            api::Status::InvalidInput);
  EXPECT_EQ(api::structurize({nullptr, 8}).status, api::Status::InvalidInput);
  EXPECT_EQ(api::structurize(readExample(), {.max_depth = 1024}).status,
            api::Status::InvalidOptions);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

// Compiled against the headers of 0.1.0, and linked with today's library.

#include "spirv-structurize/structurize.hpp"

#include <gmock/gmock.h>

namespace api = spirv_structurize;
using testing::HasSubstr;

/// Its vector needs a relaxed layout, and its branch a merge.
static std::string example() {
  return R"(; Version: 1.0
      OpCapability Shader OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %1 "main" OpExecutionMode %1 LocalSize 1 1 1
      OpDecorate %7 Block OpMemberDecorate %7 0 Offset 0 OpMemberDecorate %7 1 Offset 4
      OpDecorate %9 DescriptorSet 0 OpDecorate %9 Binding 0
      %2 = OpTypeVoid %3 = OpTypeFunction %2 %4 = OpTypeBool %5 = OpTypeInt 32 0
      %6 = OpTypeVector %5 3 %7 = OpTypeStruct %5 %6 %8 = OpTypePointer Uniform %7
      %9 = OpVariable %8 Uniform %10 = OpConstantTrue %4
      %1 = OpFunction %2 None %3
      %20 = OpLabel OpBranchConditional %10 %21 %22
      %21 = OpLabel OpBranch %22
      %22 = OpLabel OpReturn OpFunctionEnd)";
}

TEST(FirstRelease, OptionsKeepTheirPlaces) {
  api::Options Options{.verify = true,
                       .validator = {.target_env = "vulkan1.0"},
                       .passes = {api::Pass::Sccp},
                       .emit = api::Emit::Assembly,
                       .stats = api::Stats::Json,
                       .input_name = "first",
                       .time_report = true};
  EXPECT_EQ(api::structurize(example(), Options).status,
            api::Status::InvalidInput);

  Options.validator.relax_block_layout = true;
  std::string Notes;
  auto Keep = [](api::Severity, const char *Message, void *Into) {
    *static_cast<std::string *>(Into) += Message;
  };
  api::Result Done = api::structurize(example(), Options, {Keep, &Notes});
  ASSERT_TRUE(Done) << Notes;
  EXPECT_THAT(Done.text, HasSubstr("OpReturn"));
  EXPECT_THAT(Done.text, testing::Not(HasSubstr("OpBranchConditional")));
  EXPECT_THAT(Done.stats, HasSubstr(R"("file":"first")"));
  EXPECT_THAT(Notes, HasSubstr("Wall time"));
}

TEST(FirstRelease, HasEveryFunction) {
  api::Session First;
  api::Session Second(std::move(First));
  First = std::move(Second);
  api::Result Done = First.structurize(example());
  ASSERT_TRUE(Done);
  EXPECT_EQ(api::check(example()), api::Status::NotStructured);
  EXPECT_EQ(api::compare(example(), Done.words), api::Status::Success);
  EXPECT_EQ(api::check_options({.max_depth = 0}), api::Status::InvalidOptions);
  EXPECT_GT(api::max_input_bytes(), 0U);
  EXPECT_STRNE(api::version(), "");
}

// Integers of widths that SPIR-V lacks, judged by LLVM's own arithmetic.

#include "support/Fixture.h"
#include "support/ShaderIr.h"
#include "support/SoundDriver.h"

#include "llvm/ADT/APInt.h"
#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {
namespace {

using llvm::APInt;
using IntRef = const APInt &;

struct Operation {
  /// LLVM IR that computes %r from %a and %b, with T for their type.
  StringRef Text;
  APInt (*Compute)(IntRef A, IntRef B);
};

APInt odd(IntRef A) { return A | 1; }
APInt positive(IntRef A) { return odd(A.lshr(1)); }

const Operation Operations[] = {
    {"%r = add T %a, %b", [](IntRef A, IntRef B) { return A + B; }},
    {"%r = sub T %a, %b", [](IntRef A, IntRef B) { return A - B; }},
    {"%m = mul T %a, %b  %r = lshr T %m, 1",
     [](IntRef A, IntRef B) { return (A * B).lshr(1); }},
    {"%r = ashr T %a, 1", [](IntRef A, IntRef) { return A.ashr(1); }},
    {"%d = or T %b, 1  %r = udiv T %a, %d",
     [](IntRef A, IntRef B) { return A.udiv(odd(B)); }},
    {"%h = lshr T %b, 1  %d = or T %h, 1  %r = sdiv T %a, %d",
     [](IntRef A, IntRef B) { return A.sdiv(positive(B)); }},
    {"%c = icmp slt T %a, %b  %r = select i1 %c, T %a, T -1",
     [](IntRef A, IntRef B) { return A.slt(B) ? A : A | ~A; }},
    {"%r = call T @llvm.smax(T %a, T %b)",
     [](IntRef A, IntRef B) { return llvm::APIntOps::smax(A, B); }},
    {"%r = call T @llvm.abs(T %a, i1 false)",
     [](IntRef A, IntRef) { return A.abs(); }},
    {"%r = call T @llvm.usub.sat(T %a, T %b)",
     [](IntRef A, IntRef B) { return A.usub_sat(B); }},
    {"%r = call T @llvm.uadd.sat(T %a, T %b)",
     [](IntRef A, IntRef B) { return A.uadd_sat(B); }},
    {"%r = call T @llvm.sadd.sat(T %a, T %b)",
     [](IntRef A, IntRef B) { return A.sadd_sat(B); }},
    {"%r = call T @llvm.ssub.sat(T %a, T %b)",
     [](IntRef A, IntRef B) { return A.ssub_sat(B); }},
    {"%v = insertelement <2 x T> zeroinitializer, T %a, i32 1  "
     "%w = sub <2 x T> splat (T 1), %v  %r = extractelement <2 x T> %w, i32 1",
     [](IntRef A, IntRef) { return 1 - A; }},
    {"switch T %a, label %other [T -1, label %join  T 0, label %join]  "
     "other: br label %join  "
     "join: %r = phi T [%b, %entry], [%b, %entry], [%a, %other]",
     [](IntRef A, IntRef B) { return A.isAllOnes() || A.isZero() ? B : A; }}};

class Width : public testing::TestWithParam<unsigned> {};

} // namespace

TEST_P(Width, GivesWhatLlvmDefines) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  constexpr uint64_t First = 0x9E3779B97F4A7C15, Second = 0xC2B2AE3D27D4EB4F;
  for (const Operation &Tested : Operations) {
    SCOPED_TRACE(Tested.Text.str());
    std::string Body;
    // The stored word mixes both halves of the sign-extended result.
    for (char Symbol :
         llvm::formatv("%i = zext i32 %id to i64  "
                       "%x = mul i64 %i, {0}  %y = mul i64 %i, {1}  "
                       "%z = lshr i64 %y, 7  "
                       "%a = trunc i64 %x to T  "
                       "%b = trunc i64 %z to T  {2}  "
                       "%wide = sext T %r to i64  "
                       "%high = lshr i64 %wide, 31  "
                       "%both = add i64 %wide, %high  "
                       "%word = trunc i64 %both to i32  "
                       "store i32 %word, ptr addrspace(11) %out  "
                       "ret void\n",
                       int64_t(First), int64_t(Second), Tested.Text)
             .str())
      Body += Symbol == 'T' ? "i" + std::to_string(GetParam())
                            : std::string(1, Symbol);
    std::vector<uint32_t> Buffer = execute(liftIr(shaderIr(Body)).Binary);
    for (uint64_t Lane : llvm::seq(32U)) {
      uint64_t Wide =
          Tested
              .Compute(APInt(64, Lane * First).trunc(GetParam()),
                       APInt(64, Lane * Second >> 7).trunc(GetParam()))
              .getSExtValue();
      EXPECT_EQ(Buffer[Lane], uint32_t(Wide + (Wide >> 31))) << "lane " << Lane;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Width, testing::Values(2, 5, 24, 32, 33));

// For a rotation the back end adds a function, which it must not export.
TEST(Bits, AreRotatedAndReversed) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  LiftOutput Output = liftIr(shaderIr(R"(
      %low = trunc i32 %id to i3
      %reversed = call i3 @llvm.bitreverse(i3 %low)
      %wide = zext i3 %reversed to i32
      %word = call i32 @llvm.fshl(i32 %wide, i32 %wide, i32 31)
      store i32 %word, ptr addrspace(11) %out
      ret void)"),
                             {.validator = {.target_env = "vulkan1.3"}});
  std::vector<uint32_t> Buffer = execute(Output.Binary);
  EXPECT_THAT(ArrayRef(Buffer).take_front(6),
              testing::ElementsAre(0, 2, 1, 3, 0x80000000, 0x80000002));
}

TEST(Booleans, AreTestedTogetherThroughAnOddInteger) {
  if (!driverIsSound())
    GTEST_SKIP() << UnsoundDriver;
  std::vector<uint32_t> Buffer = execute(liftIr(shaderIr(R"(
      %one = insertelement <3 x i32> poison, i32 %id, i32 0
      %all = shufflevector <3 x i32> %one, <3 x i32> poison, <3 x i32> zeroinitializer
      %less = icmp ult <3 x i32> %all, <i32 1, i32 3, i32 2>
      %bits = bitcast <3 x i1> %less to i3
      %word = zext i3 %bits to i32
      store i32 %word, ptr addrspace(11) %out
      ret void)"))
                                             .Binary);
  EXPECT_THAT(ArrayRef(Buffer).take_front(4), testing::ElementsAre(7, 6, 2, 0));
}

} // namespace structurize::test

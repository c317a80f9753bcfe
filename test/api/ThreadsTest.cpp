// Threads must change neither the result nor the messages, and a call may start
// them only if its options allow that.

#include "spirv-structurize/structurize.h"
#include "support/CallingModule.h"
#include "support/Fixture.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>

static std::atomic<unsigned> RequestedThreads;
static std::atomic<bool> RefusesThreads;

/// Takes the place of the C library's function for the whole test program.
int countingThreadStart(pthread_t *Thread, const pthread_attr_t *Attributes,
                        void *(*Start)(void *),
                        void *Argument) asm("pthread_create");

int countingThreadStart(pthread_t *Thread, const pthread_attr_t *Attributes,
                        void *(*Start)(void *), void *Argument) {
  ++RequestedThreads;
  if (RefusesThreads)
    return EAGAIN;
  auto *Real = reinterpret_cast<decltype(&countingThreadStart)>(
      dlsym(RTLD_NEXT, "pthread_create"));
  return Real(Thread, Attributes, Start, Argument);
}

namespace structurize::test {
namespace {

/// All that a caller gets to see.
auto observe(const Words &Input, api::Options Options, unsigned Threads) {
  Options.threads = Threads;
  std::string Messages;
  api::Result Result = api::structurize(Input, Options, collectInto(Messages));
  return std::tuple(Result.status, Result.words, Result.text, Result.stats,
                    Messages);
}

CallingModule manyLoops() { return CallingModule::chain(1200, BareLoopCode); }

} // namespace

TEST(Threads, StartOnlyIfAllowed) {
  Words Large = manyLoops().binary();
  RequestedThreads = 0;
  EXPECT_TRUE(api::structurize(Large));
  spvs_options Options = SPVS_OPTIONS_INIT;
  spvs_binary Result;
  EXPECT_EQ(spvs_structurize(Large.data(), Large.size(), &Options, &Result),
            SPVS_SUCCESS);
  spvs_binary_free(&Result);
  EXPECT_TRUE(api::structurize(CallingModule::chain(9, BareLoopCode).binary(),
                               {.threads = 4}));
  EXPECT_EQ(RequestedThreads, 0U);

  Options.threads = 2;
  Options.flags = SPVS_FLAG_SKIP_VALIDATION;
  EXPECT_EQ(spvs_structurize(Large.data(), Large.size(), &Options, &Result),
            SPVS_SUCCESS);
  spvs_binary_free(&Result);
  EXPECT_EQ(RequestedThreads, 1U);
}

TEST(Threads, DoNotChangeTheResult) {
  Words Input = manyLoops().binary();
  for (const api::Options &Options :
       {api::Options{.verify = true, .stats = api::Stats::Json},
        api::Options{.form = api::Form::SingleExit, .emit = api::Emit::Mlir},
        api::Options{.portable = true, .passes = {api::Pass::Sccp}}}) {
    auto Alone = observe(Input, Options, 1);
    EXPECT_EQ(std::get<api::Status>(Alone), api::Status::Success);
    EXPECT_TRUE(observe(Input, Options, 4) == Alone);
  }
}

TEST(Threads, DoNotChangeTheMessages) {
  // A vote in an irreducible cycle leaves the lanes in doubt.
  CallingModule Doubtful = manyLoops();
  for (uint32_t Number : {300, 301, 900})
    Doubtful.Routines[Number].Code = R"(%v@ = OpLoad %float %word
      %c@ = OpFOrdLessThan %bool %v@ %x OpBranchConditional %c@ %a@ %b@
      %a@ = OpLabel %d@ = OpGroupNonUniformAll %bool %subgroup %c@ OpBranch %b@
      %b@ = OpLabel OpBranchConditional %c@ %a@ %end@ %end@ = OpLabel)";
  Words Input = Doubtful.binary();
  for (const api::Options &Options : {api::Options(), Guessing}) {
    auto Alone = observe(Input, Options, 1);
    EXPECT_EQ(StringRef(std::get<4>(Alone)).count("function %"),
              Options.guess_lanes ? 3U : 1U)
        << std::get<4>(Alone);
    EXPECT_TRUE(observe(Input, Options, 4) == Alone);
  }
}

TEST(Threads, AreDoneWithoutIfTheSystemHasNone) {
  Words Input = manyLoops().binary();
  RequestedThreads = 0;
  RefusesThreads = true;
  auto Refused = observe(Input, {}, 4);
  RefusesThreads = false;
  EXPECT_GT(RequestedThreads, 0U);
  EXPECT_EQ(std::get<api::Status>(Refused), api::Status::Success);
  EXPECT_TRUE(Refused == observe(Input, {}, 1));
}

} // namespace structurize::test

// The exported C functions, on top of the C++ ones.

#include "spirv-structurize/structurize.h"
#include "spirv-structurize/structurize.hpp"

#include <algorithm>
#include <new>
#include <span>

namespace api = spirv_structurize;

// Enumerators cross between the two APIs by casts, so their values must agree.
static_assert(static_cast<int>(api::Status::InternalError) ==
              SPVS_INTERNAL_ERROR);
static_assert(static_cast<int>(api::Severity::Note) == SPVS_SEVERITY_NOTE);
static_assert(static_cast<int>(api::Pass::Sccp) == SPVS_PASS_SCCP);
static_assert(static_cast<int>(api::Pass::ThreadJumps) ==
              SPVS_PASS_THREAD_JUMPS);
static_assert(static_cast<int>(api::Pass::Reg2Mem) == SPVS_PASS_REG2MEM);
static_assert(static_cast<int>(api::Limit::IdBound) == SPVS_LIMIT_ID_BOUND);
static_assert(static_cast<int>(api::Stats::Json) == SPVS_STATS_JSON);

/// Every flag that the C API defines.
static constexpr uint32_t KnownFlags = 0
#define SWITCH_OPTION(Name, Field, Value, CFlag, Summary, Details) | (CFlag)
#define CHOICE(Name, Field, Value, CFlag) | (CFlag)
#define VALIDATOR_FLAG(Name, Field, CFlag, Setter) | (CFlag)
#include "support/Options.def"
    ;

/// Checks what toCppOptions relies on. The C++ API checks the rest.
static bool isWellFormed(const spvs_options &COptions) {
  constexpr uint32_t LoopExitFlags =
      SPVS_FLAG_LOOP_EXITS_INSIDE | SPVS_FLAG_LOOP_EXITS_AFTER;
  return (COptions.flags & ~KnownFlags) == 0 &&
         (COptions.flags & LoopExitFlags) != LoopExitFlags &&
         (COptions.pass_count == 0 || COptions.passes) &&
         (COptions.limit_count == 0 || COptions.limits) &&
         (COptions.function_count == 0 ||
          (COptions.functions &&
           std::count(COptions.functions,
                      COptions.functions + COptions.function_count,
                      nullptr) == 0));
}

static api::Options toCppOptions(const spvs_options &COptions) {
  api::Options Options;
  auto SetIfFlag = [&](uint32_t Flag, auto &Field, auto Value) {
    if ((COptions.flags & Flag) != 0)
      Field = Value;
  };
#define SWITCH_OPTION(Name, Field, Value, CFlag, Summary, Details)             \
  SetIfFlag(CFlag, Options.Field, Value);
#define CHOICE(Name, Field, Value, CFlag)                                      \
  SetIfFlag(CFlag, Options.Field, Value);
#define VALIDATOR_FLAG(Name, Field, CFlag, Setter)                             \
  SetIfFlag(CFlag, Options.validator.Field, /*Value=*/true);
#include "support/Options.def"

  Options.max_depth = COptions.max_depth;
  Options.threads = COptions.threads;
  Options.functions.assign(COptions.functions,
                           COptions.functions + COptions.function_count);
  if (COptions.target_env)
    Options.validator.target_env = COptions.target_env;
  for (const spvs_limit &Limit :
       std::span(COptions.limits, COptions.limit_count))
    Options.validator.limits[static_cast<api::Limit>(Limit.kind)] = Limit.value;
  for (uint32_t Pass : std::span(COptions.passes, COptions.pass_count))
    Options.passes.push_back(static_cast<api::Pass>(Pass));
  return Options;
}

/// A count whose size in bytes would overflow is clamped, so that the input is
/// refused as too large.
static api::Input toInput(const uint32_t *Words, size_t Count) {
  return {Words,
          std::min(Count, SIZE_MAX / sizeof(uint32_t)) * sizeof(uint32_t)};
}

/// Calls Body with the C++ counterparts of the options and of their callback.
/// CallerOptions may be null.
template <typename BodyFn>
static spvs_status withOptions(const spvs_options *CallerOptions, BodyFn Body) {
  // The struct of another version may be smaller, so it must not be copied.
  if (CallerOptions && CallerOptions->api_version != SPVS_API_VERSION)
    return SPVS_INVALID_OPTIONS;
  spvs_options COptions = SPVS_OPTIONS_INIT;
  if (CallerOptions)
    COptions = *CallerOptions;
  if (!isWellFormed(COptions))
    return SPVS_INVALID_OPTIONS;
  auto Forward = [](api::Severity Level, const char *Message, void *Data) {
    const auto &Options = *static_cast<const spvs_options *>(Data);
    if (Options.callback)
      Options.callback(static_cast<spvs_severity>(Level), Message,
                       Options.user_data);
  };
  try {
    return static_cast<spvs_status>(
        Body(toCppOptions(COptions), {Forward, &COptions}));
  } catch (const std::bad_alloc &) {
    return SPVS_UNSUPPORTED;
  }
}

struct spvs_session : api::Session {};

spvs_session *spvs_session_create() { return new (std::nothrow) spvs_session; }

void spvs_session_destroy(spvs_session *session) { delete session; }

spvs_status spvs_structurize(const uint32_t *words, size_t word_count,
                             const spvs_options *options, spvs_binary *result) {
  return spvs_session_structurize(nullptr, words, word_count, options, result);
}

/// Stats must be null exactly if Format is None. Result and Stats are written
/// only on success.
static spvs_status structurizeInto(spvs_session *Session, api::Input Module,
                                   const spvs_options *COptions,
                                   api::Stats Format, spvs_binary *Result,
                                   char **Stats) {
  return withOptions(COptions, [&](api::Options Options,
                                   api::Diagnostics Sink) {
    Options.stats = Format;
    api::Result Output = Session ? Session->structurize(Module, Options, Sink)
                                 : api::structurize(Module, Options, Sink);
    if (!Output)
      return Output.status;
    auto StatsText =
        Stats ? std::make_unique<char[]>(Output.stats.size() + 1) : nullptr;
    *Result = {new uint32_t[Output.words.size()], Output.words.size()};
    std::ranges::copy(Output.words, Result->words);
    if (Stats)
      std::ranges::copy(Output.stats, *Stats = StatsText.release());
    return Output.status;
  });
}

spvs_status spvs_session_structurize(spvs_session *session,
                                     const uint32_t *words, size_t word_count,
                                     const spvs_options *options,
                                     spvs_binary *result) {
  if (!result)
    return SPVS_INVALID_OPTIONS;
  *result = {};
  return structurizeInto(session, toInput(words, word_count), options,
                         api::Stats::None, result, nullptr);
}

spvs_status spvs_structurize_with_stats(spvs_session *session,
                                        const uint32_t *words,
                                        size_t word_count,
                                        const spvs_options *options,
                                        uint32_t format, spvs_binary *result,
                                        char **stats) {
  if (result)
    *result = {};
  if (stats)
    *stats = nullptr;
  if (!result || !stats ||
      (format != SPVS_STATS_TEXT && format != SPVS_STATS_JSON))
    return SPVS_INVALID_OPTIONS;
  return structurizeInto(session, toInput(words, word_count), options,
                         static_cast<api::Stats>(format), result, stats);
}

void spvs_text_free(char *text) { delete[] text; }

void spvs_binary_free(spvs_binary *binary) {
  if (!binary)
    return;
  delete[] binary->words;
  *binary = {};
}

spvs_status spvs_check(const uint32_t *words, size_t word_count,
                       const spvs_options *options) {
  return withOptions(
      options, [&](const api::Options &Options, api::Diagnostics Sink) {
        return api::check(toInput(words, word_count), Options, Sink);
      });
}

spvs_status spvs_compare(const uint32_t *before, size_t before_count,
                         const uint32_t *after, size_t after_count,
                         const spvs_options *options) {
  return withOptions(
      options, [&](const api::Options &Options, api::Diagnostics Sink) {
        return api::compare(toInput(before, before_count),
                            toInput(after, after_count), Options, Sink);
      });
}

uint32_t spvs_api_version() { return SPVS_API_VERSION; }

const char *spvs_version() { return api::version(); }

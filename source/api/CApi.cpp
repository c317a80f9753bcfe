// The exported C functions, on top of the C++ ones.

#include "spirv-structurize/structurize.h"
#include "spirv-structurize/structurize.hpp"

#include <algorithm>
#include <new>

namespace api = spirv_structurize;

static_assert(static_cast<int>(api::Status::InternalError) ==
              SPVS_INTERNAL_ERROR);
static_assert(static_cast<int>(api::Severity::Note) == SPVS_SEVERITY_NOTE);
static_assert(static_cast<int>(api::Pass::Sccp) == SPVS_PASS_SCCP);
static_assert(static_cast<int>(api::Pass::ThreadJumps) ==
              SPVS_PASS_THREAD_JUMPS);
static_assert(static_cast<int>(api::Pass::Reg2Mem) == SPVS_PASS_REG2MEM);
static_assert(static_cast<int>(api::Limit::IdBound) == SPVS_LIMIT_ID_BOUND);
static_assert(static_cast<int>(api::Stats::Json) == SPVS_STATS_JSON);

static api::Options convert(const spvs_options &From) {
  auto Has = [&](spvs_flag Flag) { return (From.flags & Flag) != 0; };
  api::Options To;
  if (Has(SPVS_FLAG_SINGLE_EXIT))
    To.form = api::Form::SingleExit;
  if (Has(SPVS_FLAG_LOOP_EXITS_AFTER))
    To.loop_exits = api::LoopExits::After;
  if (Has(SPVS_FLAG_LOOP_EXITS_INSIDE))
    To.loop_exits = api::LoopExits::Inside;
  To.guess_lanes = Has(SPVS_FLAG_GUESS_LANES);
  To.max_depth = From.max_depth;
  To.force = Has(SPVS_FLAG_FORCE);
  To.portable = Has(SPVS_FLAG_PORTABLE);
  To.strict = Has(SPVS_FLAG_STRICT);
  To.repair_ssa = Has(SPVS_FLAG_REPAIR_SSA);
  To.functions.assign(From.functions, From.functions + From.function_count);
  To.verify = Has(SPVS_FLAG_VERIFY);
  To.validate = !Has(SPVS_FLAG_SKIP_VALIDATION);
  To.validate_whole = Has(SPVS_FLAG_VALIDATE_WHOLE);
  To.validator = {From.target_env ? From.target_env : "",
                  Has(SPVS_FLAG_RELAX_BLOCK_LAYOUT),
                  Has(SPVS_FLAG_UNIFORM_BUFFER_STANDARD_LAYOUT),
                  Has(SPVS_FLAG_SCALAR_BLOCK_LAYOUT),
                  Has(SPVS_FLAG_WORKGROUP_SCALAR_BLOCK_LAYOUT),
                  Has(SPVS_FLAG_SKIP_BLOCK_LAYOUT),
                  Has(SPVS_FLAG_RELAX_STRUCT_STORE),
                  Has(SPVS_FLAG_RELAX_LOGICAL_POINTER),
                  Has(SPVS_FLAG_BEFORE_HLSL_LEGALIZATION),
                  Has(SPVS_FLAG_ALLOW_LOCALSIZEID),
                  Has(SPVS_FLAG_ALLOW_OFFSET_TEXTURE_OPERAND),
                  Has(SPVS_FLAG_ALLOW_VULKAN_32_BIT_BITWISE)};
  for (uint32_t Index = 0; Index < From.limit_count; ++Index)
    To.validator.limits[static_cast<api::Limit>(From.limits[Index].kind)] =
        From.limits[Index].value;
  for (uint32_t Index = 0; Index < From.pass_count; ++Index)
    To.passes.push_back(static_cast<api::Pass>(From.passes[Index]));
  return To;
}

static api::Input inputOf(const uint32_t *Words, size_t Count) {
  return {Words,
          std::min(Count, SIZE_MAX / sizeof(uint32_t)) * sizeof(uint32_t)};
}

template <typename Call>
static spvs_status withOptions(const spvs_options *Given, Call Run) {
  constexpr uint32_t KnownFlags = 2 * SPVS_FLAG_GUESS_LANES - 1;
  constexpr uint32_t BothExits =
      SPVS_FLAG_LOOP_EXITS_INSIDE | SPVS_FLAG_LOOP_EXITS_AFTER;
  spvs_options Own = SPVS_OPTIONS_INIT;
  if (Given && Given->api_version != SPVS_API_VERSION)
    return SPVS_INVALID_OPTIONS;
  if (Given)
    Own = *Given;
  if ((Own.flags & ~KnownFlags) != 0 || (Own.flags & BothExits) == BothExits ||
      (Own.pass_count != 0 && !Own.passes) ||
      (Own.limit_count != 0 && !Own.limits) ||
      (Own.function_count != 0 &&
       (!Own.functions ||
        std::count(Own.functions, Own.functions + Own.function_count,
                   nullptr) != 0)))
    return SPVS_INVALID_OPTIONS;
  auto Forward = [](api::Severity Level, const char *Message, void *Data) {
    const auto &Options = *static_cast<const spvs_options *>(Data);
    if (Options.callback)
      Options.callback(static_cast<spvs_severity>(Level), Message,
                       Options.user_data);
  };
  try {
    return static_cast<spvs_status>(Run(convert(Own), {Forward, &Own}));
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

/// Stats is null if Format is None.
static spvs_status structurizeInto(spvs_session *Session, api::Input Module,
                                   const spvs_options *Given, api::Stats Format,
                                   spvs_binary *Result, char **Stats) {
  return withOptions(Given, [&](api::Options Own, api::Diagnostics Sink) {
    Own.stats = Format;
    api::Result Done = Session ? Session->structurize(Module, Own, Sink)
                               : api::structurize(Module, Own, Sink);
    if (!Done)
      return Done.status;
    auto Text =
        Stats ? std::make_unique<char[]>(Done.stats.size() + 1) : nullptr;
    *Result = {new uint32_t[Done.words.size()], Done.words.size()};
    std::ranges::copy(Done.words, Result->words);
    if (Stats)
      std::ranges::copy(Done.stats, *Stats = Text.release());
    return Done.status;
  });
}

spvs_status spvs_session_structurize(spvs_session *session,
                                     const uint32_t *words, size_t word_count,
                                     const spvs_options *options,
                                     spvs_binary *result) {
  if (!result)
    return SPVS_INVALID_OPTIONS;
  *result = {};
  return structurizeInto(session, inputOf(words, word_count), options,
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
  return structurizeInto(session, inputOf(words, word_count), options,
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
  return withOptions(options,
                     [&](const api::Options &Own, api::Diagnostics Sink) {
                       return api::check(inputOf(words, word_count), Own, Sink);
                     });
}

spvs_status spvs_compare(const uint32_t *before, size_t before_count,
                         const uint32_t *after, size_t after_count,
                         const spvs_options *options) {
  return withOptions(
      options, [&](const api::Options &Own, api::Diagnostics Sink) {
        return api::compare(inputOf(before, before_count),
                            inputOf(after, after_count), Own, Sink);
      });
}

uint32_t spvs_api_version() { return SPVS_API_VERSION; }

const char *spvs_version() { return api::version(); }

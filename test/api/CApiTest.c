/* Tests the C API from C. The exit status is the number of failed checks. */

#include "spirv-structurize/structurize.h"

#include <stdio.h>
#include <string.h>

#define OP(Size, Opcode) ((Size) << 16 | (Opcode))

/* A function whose one block, %5, branches to itself without a merge. */
// clang-format off
static const uint32_t EndlessLoop[] = {
    0x07230203, 0x10000, 0, 6, 0,
    OP(2, 17), 1, OP(2, 17), 5, OP(3, 14), 0, 1,
    OP(2, 19), 1, OP(3, 33), 2, 1,
    OP(5, 54), 1, 3, 0, 2,
    OP(2, 248), 4, OP(2, 249), 5,
    OP(2, 248), 5, OP(2, 249), 5,
    OP(1, 56)};
// clang-format on

static int Failures = 0;

static void expect(int Holds, const char *Description) {
  if (!Holds) {
    fputs(Description, stderr);
    fputs(" does not hold\n", stderr);
    ++Failures;
  }
}
#define EXPECT(Condition) expect(Condition, #Condition)

/* Counts the errors that name the block of EndlessLoop. */
static void countErrorsAboutBlock(spvs_severity Severity, const char *Message,
                                  void *Count) {
  if (Severity == SPVS_SEVERITY_ERROR && strstr(Message, "block %5"))
    ++*(int *)Count;
}

static void checkStatistics(const uint32_t *Words, size_t Size) {
  const char *Names[] = {"%3", "absent"};
  spvs_options Options = SPVS_OPTIONS_INIT;
  spvs_binary Result;
  char *Text = NULL;
  Options.functions = Names;
  Options.function_count = 1;
  EXPECT(spvs_structurize_with_stats(NULL, Words, Size, &Options,
                                     SPVS_STATS_JSON, &Result,
                                     &Text) == SPVS_SUCCESS);
  EXPECT(Text && strstr(Text, "\"totals\":{\"modules\":1,\"functions\":1"));
  spvs_binary_free(&Result);
  spvs_text_free(Text);

  Options.function_count = 2;
  EXPECT(spvs_structurize_with_stats(NULL, Words, Size, &Options,
                                     SPVS_STATS_TEXT, &Result,
                                     &Text) == SPVS_INVALID_OPTIONS);
  EXPECT(Text == NULL);
}

/* %7 is used in the block before the one that defines it. */
static void checkRepair(void) {
  // clang-format off
  static const uint32_t UseBeforeDefinition[] = {
      0x07230203, 0x10000, 0, 10, 0,
      OP(2, 17), 1, OP(2, 17), 5, OP(3, 14), 0, 1,
      OP(2, 20), 1, OP(3, 33), 2, 1, OP(3, 41), 1, 6,
      OP(5, 54), 1, 3, 0, 2,
      OP(2, 248), 4, OP(4, 168), 1, 8, 7, OP(2, 249), 5,
      OP(2, 248), 5, OP(4, 168), 1, 7, 6, OP(2, 254), 7,
      OP(1, 56)};
  // clang-format on
  const size_t Size =
      sizeof UseBeforeDefinition / sizeof UseBeforeDefinition[0];
  spvs_options Options = SPVS_OPTIONS_INIT;
  spvs_binary Result;
  EXPECT(spvs_structurize(UseBeforeDefinition, Size, &Options, &Result) ==
         SPVS_INVALID_INPUT);
  Options.flags = SPVS_FLAG_REPAIR_SSA;
  EXPECT(spvs_structurize(UseBeforeDefinition, Size, &Options, &Result) ==
         SPVS_SUCCESS);
  spvs_binary_free(&Result);
}

int main(void) {
  const size_t Size = sizeof EndlessLoop / sizeof EndlessLoop[0];
  const uint32_t Passes[] = {SPVS_PASS_SCCP, SPVS_PASS_REG2MEM, 99};
  int ErrorCount = 0;
  spvs_binary Result;
  spvs_options Options = SPVS_OPTIONS_INIT;
  Options.flags = SPVS_FLAG_VERIFY;
  Options.callback = countErrorsAboutBlock;
  Options.user_data = &ErrorCount;
  Options.passes = Passes;
  Options.pass_count = 2;

  EXPECT(spvs_api_version() == SPVS_API_VERSION);
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_NOT_STRUCTURED);
  EXPECT(ErrorCount == 1);
  EXPECT(spvs_structurize(EndlessLoop, Size, &Options, &Result) ==
         SPVS_SUCCESS);
  EXPECT(spvs_check(Result.words, Result.word_count, NULL) == SPVS_SUCCESS);
  EXPECT(spvs_compare(EndlessLoop, Size, Result.words, Result.word_count,
                      NULL) == SPVS_SUCCESS);
  spvs_session *Session = spvs_session_create();
  for (int Round = 0; Round < 2; ++Round) {
    spvs_binary SessionResult;
    EXPECT(spvs_session_structurize(Session, EndlessLoop, Size, &Options,
                                    &SessionResult) == SPVS_SUCCESS);
    EXPECT(SessionResult.word_count == Result.word_count &&
           memcmp(SessionResult.words, Result.words, 4 * Result.word_count) ==
               0);
    spvs_binary_free(&SessionResult);
  }
  spvs_session_destroy(Session);
  spvs_binary_free(&Result);
  EXPECT(Result.words == NULL);

  EXPECT(spvs_structurize(EndlessLoop, Size - 1, NULL, &Result) ==
         SPVS_INVALID_INPUT);
  Options.pass_count = 3;
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_INVALID_OPTIONS);
  Options.pass_count = 0;

  Options.flags = SPVS_FLAG_LOOP_EXITS_INSIDE | SPVS_FLAG_GUESS_LANES;
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_NOT_STRUCTURED);
  Options.flags |= SPVS_FLAG_LOOP_EXITS_AFTER;
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_INVALID_OPTIONS);

  Options.flags = SPVS_FLAG_VALIDATE_WHOLE;
  EXPECT(spvs_structurize(EndlessLoop, Size, &Options, &Result) ==
         SPVS_SUCCESS);
  spvs_binary_free(&Result);
  Options.flags |= SPVS_FLAG_SKIP_VALIDATION;
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_INVALID_OPTIONS);
  Options.flags = 0;

  spvs_limit Limit = {SPVS_LIMIT_ID_BOUND, 5};
  Options.flags |= SPVS_FLAG_ALLOW_OFFSET_TEXTURE_OPERAND |
                   SPVS_FLAG_ALLOW_VULKAN_32_BIT_BITWISE;
  Options.limits = &Limit;
  Options.limit_count = 1;
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_INVALID_INPUT);
  Limit.kind = 99;
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_INVALID_OPTIONS);
  Options.limit_count = 0;
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_NOT_STRUCTURED);
  Options.api_version = SPVS_API_VERSION - 1;
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_INVALID_OPTIONS);
  Options.api_version = SPVS_API_VERSION + 1;
  EXPECT(spvs_check(EndlessLoop, Size, &Options) == SPVS_INVALID_OPTIONS);
  checkStatistics(EndlessLoop, Size);
  checkRepair();
  return Failures;
}

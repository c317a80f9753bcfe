/* The C API. It has no global state, so many threads can call it at once. It
 * prints or exits only if memory runs out inside LLVM. */

#ifndef SPIRV_STRUCTURIZE_STRUCTURIZE_H
#define SPIRV_STRUCTURIZE_STRUCTURIZE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It rises whenever the declarations in this header change. A library refuses
 * options that were compiled with another version. */
#define SPVS_API_VERSION 7

typedef enum spvs_status {
  SPVS_SUCCESS = 0,
  /* The input is wrong for a reason other than its structure. */
  SPVS_INVALID_INPUT = 1,
  /* The input is valid, but has no legal result within limits and options. */
  SPVS_UNSUPPORTED = 2,
  /* spvs_check found a function that is not structured, or needs mending. */
  SPVS_NOT_STRUCTURED = 3,
  /* spvs_compare found no proof. */
  SPVS_DIFFERENT = 4,
  /* An option is unknown, out of range or in conflict with another. */
  SPVS_INVALID_OPTIONS = 5,
  /* A bug in this library. */
  SPVS_INTERNAL_ERROR = 6
} spvs_status;

typedef enum spvs_severity {
  SPVS_SEVERITY_ERROR = 0,
  SPVS_SEVERITY_WARNING = 1,
  SPVS_SEVERITY_NOTE = 2
} spvs_severity;

/* Each stands for the command line's option of that name, which
 * docs/command-line.md describes. SINGLE_EXIT is --form=single-exit. */
typedef enum spvs_flag {
  SPVS_FLAG_SINGLE_EXIT = 1 << 0,
  SPVS_FLAG_LOOP_EXITS_AFTER = 1 << 1,
  SPVS_FLAG_FORCE = 1 << 2,
  SPVS_FLAG_PORTABLE = 1 << 3,
  SPVS_FLAG_STRICT = 1 << 4,
  SPVS_FLAG_VERIFY = 1 << 5,
  SPVS_FLAG_SKIP_VALIDATION = 1 << 6,
  SPVS_FLAG_RELAX_BLOCK_LAYOUT = 1 << 7,
  SPVS_FLAG_UNIFORM_BUFFER_STANDARD_LAYOUT = 1 << 8,
  SPVS_FLAG_SCALAR_BLOCK_LAYOUT = 1 << 9,
  SPVS_FLAG_WORKGROUP_SCALAR_BLOCK_LAYOUT = 1 << 10,
  SPVS_FLAG_SKIP_BLOCK_LAYOUT = 1 << 11,
  SPVS_FLAG_RELAX_STRUCT_STORE = 1 << 12,
  SPVS_FLAG_RELAX_LOGICAL_POINTER = 1 << 13,
  SPVS_FLAG_BEFORE_HLSL_LEGALIZATION = 1 << 14,
  SPVS_FLAG_ALLOW_LOCALSIZEID = 1 << 15,
  SPVS_FLAG_ALLOW_OFFSET_TEXTURE_OPERAND = 1 << 16,
  SPVS_FLAG_ALLOW_VULKAN_32_BIT_BITWISE = 1 << 17,
  SPVS_FLAG_REPAIR_SSA = 1 << 18,
  SPVS_FLAG_VALIDATE_WHOLE = 1 << 19,
  /* It may not be combined with SPVS_FLAG_LOOP_EXITS_AFTER. */
  SPVS_FLAG_LOOP_EXITS_INSIDE = 1 << 20,
  SPVS_FLAG_GUESS_LANES = 1 << 21
} spvs_flag;

typedef enum spvs_pass {
  SPVS_PASS_NORMALIZE_LOOPS = 0,
  SPVS_PASS_WHILIFY = 1,
  SPVS_PASS_MEM2REG = 2,
  SPVS_PASS_SCCP = 3,
  SPVS_PASS_THREAD_JUMPS = 4,
  SPVS_PASS_REG2MEM = 5
} spvs_pass;

/* What spirv-val's flags --max-struct-members and so on set. */
typedef enum spvs_limit_kind {
  SPVS_LIMIT_STRUCT_MEMBERS = 0,
  SPVS_LIMIT_STRUCT_DEPTH = 1,
  SPVS_LIMIT_LOCAL_VARIABLES = 2,
  SPVS_LIMIT_GLOBAL_VARIABLES = 3,
  SPVS_LIMIT_SWITCH_BRANCHES = 4,
  SPVS_LIMIT_FUNCTION_ARGS = 5,
  SPVS_LIMIT_CONTROL_FLOW_NESTING_DEPTH = 6,
  SPVS_LIMIT_ACCESS_CHAIN_INDEXES = 7,
  SPVS_LIMIT_ID_BOUND = 8
} spvs_limit_kind;

typedef struct spvs_limit {
  /* A spvs_limit_kind value. */
  uint32_t kind;
  uint32_t value;
} spvs_limit;

/* The message is valid during the call only. */
typedef void (*spvs_callback)(spvs_severity severity, const char *message,
                              void *user_data);

/* Start from SPVS_OPTIONS_INIT. Zero is the default of every other field. */
typedef struct spvs_options {
  /* The version that the caller was compiled with. */
  uint32_t api_version;
  /* The bitwise or of spvs_flag values. */
  uint32_t flags;
  /* The deepest nesting that may be added, as --max-depth. */
  uint32_t max_depth;
  uint32_t pass_count;
  /* The spvs_pass values to run after structurizing, in this order. */
  const uint32_t *passes;
  /* The environment to validate for, such as "vulkan1.3". */
  const char *target_env;
  spvs_callback callback;
  void *user_data;
  /* The limits that differ from SPIR-V's universal ones. */
  const spvs_limit *limits;
  uint32_t limit_count;
  /* The names or ids of functions. If there are any, statistics and spvs_check
   * cover only those. */
  const char *const *functions;
  uint32_t function_count;
  /* How many threads a call may use for a large module, counting the caller's.
   * With 0 or 1 it starts none. */
  uint32_t threads;
} spvs_options;

#define SPVS_OPTIONS_INIT                                                      \
  {SPVS_API_VERSION, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, NULL, 0, 0}

typedef struct spvs_binary {
  uint32_t *words;
  size_t word_count;
} spvs_binary;

/* Gives the module structured control flow. After a success, pass `result` to
 * spvs_binary_free; after a failure it is empty. Here and below, `options` may
 * be NULL. */
spvs_status spvs_structurize(const uint32_t *words, size_t word_count,
                             const spvs_options *options, spvs_binary *result);
void spvs_binary_free(spvs_binary *binary);

/* A session speeds up the work on many modules by setting MLIR up only once,
 * which is a third of the work on a small one. Results do not depend on earlier
 * calls. Use one session for each thread. spvs_session_create returns NULL if
 * memory runs out. NULL works as a session too, but keeps nothing. */
typedef struct spvs_session spvs_session;
spvs_session *spvs_session_create(void);
spvs_status spvs_session_structurize(spvs_session *session,
                                     const uint32_t *words, size_t word_count,
                                     const spvs_options *options,
                                     spvs_binary *result);
void spvs_session_destroy(spvs_session *session);

typedef enum spvs_stats_format {
  SPVS_STATS_TEXT = 1,
  SPVS_STATS_JSON = 2
} spvs_stats_format;

/* Like spvs_session_structurize, but also gives what --stats prints. `format`
 * is a spvs_stats_format value. After a success, pass `*stats` to
 * spvs_text_free; after a failure it is NULL. */
spvs_status
spvs_structurize_with_stats(spvs_session *session, const uint32_t *words,
                            size_t word_count, const spvs_options *options,
                            uint32_t format, spvs_binary *result, char **stats);
void spvs_text_free(char *text);

/* Reports each function that is not structured, with the rule that it breaks,
 * and each kind of flaw that would be mended. */
spvs_status spvs_check(const uint32_t *words, size_t word_count,
                       const spvs_options *options);

/* Proves that `after` is a restructuring of `before`. */
spvs_status spvs_compare(const uint32_t *before, size_t before_count,
                         const uint32_t *after, size_t after_count,
                         const spvs_options *options);

/* The library's own SPVS_API_VERSION, and its release, such as "0.2.0". */
uint32_t spvs_api_version(void);
const char *spvs_version(void);

#ifdef __cplusplus
}
#endif

#endif

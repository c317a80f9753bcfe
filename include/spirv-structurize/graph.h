/* Gives a control-flow graph of any language selections and loops. It needs
 * neither SPIR-V nor LLVM. docs/graph.md explains the result, and how to emit
 * it.
 *
 * The terms are those of SPIR-V. A construct is a selection, a switch or a
 * loop, and its merge is the block at which it ends. A lane is one invocation
 * of a shader. An operation is convergent if its result depends on which lanes
 * run it together.
 *
 * The library has no global state, so many threads can call it at once. The
 * same input always gives the same result. It never prints or exits. */

#ifndef SPIRV_STRUCTURIZE_GRAPH_H
#define SPIRV_STRUCTURIZE_GRAPH_H

#include <stddef.h>
#include <stdint.h>

/* Only the library's own build defines this. */
#ifndef SPVS_GRAPH_EXPORT
#define SPVS_GRAPH_EXPORT
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Changes whenever the interface does. A library refuses a policy that has
 * another version than its own. */
#define SPVS_GRAPH_API_VERSION 3

/* Stands for no block. */
#define SPVS_GRAPH_NONE UINT32_MAX

#define SPVS_GRAPH_MAX_BLOCKS 1000000
#define SPVS_GRAPH_MAX_EDGES 4000000

typedef enum spvs_graph_status {
  SPVS_GRAPH_SUCCESS = 0,
  /* There is no block, a block number is out of range, a pointer is NULL, or a
   * block's traits are unknown, contradict each other or lack their fields. */
  SPVS_GRAPH_INVALID_INPUT = 1,
  /* The policy has another version, an unknown rule or option, two rules that
   * contradict each other, or a limit out of range. */
  SPVS_GRAPH_INVALID_OPTIONS = 2,
  /* More than SPVS_GRAPH_MAX_BLOCKS blocks or SPVS_GRAPH_MAX_EDGES edges. */
  SPVS_GRAPH_TOO_LARGE = 3,
  /* No result fits max_depth. This cannot happen with a depth of 4 or more. */
  SPVS_GRAPH_TOO_DEEP = 4,
  SPVS_GRAPH_OUT_OF_MEMORY = 5,
  /* The graph does not say which lanes run some block together. The policy's
   * `error` names the block and the cause. */
  SPVS_GRAPH_LANES_IN_DOUBT = 6,
  /* SPVS_GRAPH_VERIFY has found a bug in this library. */
  SPVS_GRAPH_UNSOUND_PLAN = 7
} spvs_graph_status;

/* The input. */

typedef enum spvs_graph_trait {
  /* Holds an operation whose result shows which lanes run it, such as a ballot,
   * a subgroup's reduction or barrier, or a call to unknown code. */
  SPVS_GRAPH_CONVERGENT = 1 << 0,
  /* Ends in a switch. More than two successors imply this. */
  SPVS_GRAPH_ENDS_IN_SWITCH = 1 << 1,
  /* Heads a selection that ends at `merge`. */
  SPVS_GRAPH_HAS_SELECTION_MERGE = 1 << 2,
  /* Heads a loop that ends at `merge`, and goes on at `continue_target`. */
  SPVS_GRAPH_HAS_LOOP_MERGE = 1 << 3,
  /* Holds an operation that is defined only if the whole quad or subgroup runs
   * it, such as a derivative or a sample with an implicit level of detail. */
  SPVS_GRAPH_NEEDS_SUBGROUP = 1 << 4,
  /* Holds a barrier at which the whole workgroup waits. */
  SPVS_GRAPH_NEEDS_WORKGROUP = 1 << 5,
  /* Goes with one of those two, if the block does not reach that operation each
   * time it runs, as when it calls a function that may. */
  SPVS_GRAPH_NEED_IS_CONDITIONAL = 1 << 6,
  /* Uses a value on which its lanes have to agree, such as a descriptor index,
   * and which the block `uniform_source` makes uniform. */
  SPVS_GRAPH_NEEDS_UNIFORM_VALUE = 1 << 7,
  /* The lanes of a subgroup, or of the whole workgroup, that reach the block
   * together all take the same successor. */
  SPVS_GRAPH_UNIFORM_IN_SUBGROUP = 1 << 8,
  SPVS_GRAPH_UNIFORM_IN_WORKGROUP = 1 << 9,
  /* Its branch depends on a subgroup operation in the same iteration of its
   * loop, as in `if (subgroupBroadcastFirst(key) == key)`. If the branch can
   * leave that loop, the code that it leaves for may be part of the loop. */
  SPVS_GRAPH_WATERFALL_TEST = 1 << 10,
  /* Has two successors, and says in `weights` how likely each is. */
  SPVS_GRAPH_HAS_WEIGHTS = 1 << 11
} spvs_graph_trait;

/* A block is named by its place in the array, and control starts at block 0.
 * Leave the fields that you do not need zero. */
typedef struct spvs_graph_input_block {
  /* A two-way branch lists its true successor first. A switch has one successor
   * for each label, and then its default. Successors may repeat. A block with
   * none leaves the function. */
  const uint32_t *successors;
  uint32_t successor_count;
  /* spvs_graph_trait values, or-ed. */
  uint32_t traits;
  /* These are read only if a trait names them. The result keeps them only if
   * they prove valid. SPVS_GRAPH_NONE stands for a block that nothing
   * reaches. */
  uint32_t merge;
  uint32_t continue_target;
  /* Roughly how many instructions the block has. Of several ways out of a loop,
   * the one with more code is likelier to be placed after the loop. */
  uint32_t size;
  /* For SPVS_GRAPH_HAS_WEIGHTS, how often each successor is taken relative to
   * the other. Likelier paths get fewer tests of flags. */
  uint32_t weights[2];
  /* For SPVS_GRAPH_NEEDS_UNIFORM_VALUE, the block with the operation that makes
   * the value uniform, such as a broadcast, or that steps it if it is a loop's
   * counter. It has to dominate this block, which then stays in its loops.
   * That does not hold if a workgroup barrier stands between the two, nor under
   * SPVS_GRAPH_LOOP_EXITS_AFTER if a convergent block has to leave with it. */
  uint32_t uniform_source;
} spvs_graph_input_block;

/* The policy. */

/* With none of these, the result is valid SPIR-V, and has a shape that some
 * driver or translator gets wrong only where the input's merges declare it. A
 * rule that forbids a shape removes it there too. */
typedef enum spvs_graph_rule {
  /* No switch whose edges all go to one block. */
  SPVS_GRAPH_NO_ONE_CASE_SWITCH = 1 << 0,
  /* No case that runs on into the next. */
  SPVS_GRAPH_NO_FALLTHROUGH = 1 << 1,
  /* No break or continue of a loop from inside a switch. */
  SPVS_GRAPH_NO_LOOP_EXIT_FROM_SWITCH = 1 << 2,
  /* A continue construct has one block, which jumps and is not convergent. */
  SPVS_GRAPH_PLAIN_CONTINUE = 1 << 3,
  /* A continue construct has one block, which jumps and has no code. */
  SPVS_GRAPH_EMPTY_CONTINUE = 1 << 4,
  /* No break or continue, but for one test in each loop. It implies all the
   * rules above. */
  SPVS_GRAPH_NO_EARLY_EXIT = 1 << 5,
  /* These two settle the doubt about a block on one of a loop's ways out: it
   * stands after the loop, or inside it before the break. */
  SPVS_GRAPH_LOOP_EXITS_AFTER = 1 << 6,
  SPVS_GRAPH_LOOP_EXITS_INSIDE = 1 << 8,
  /* Allows a continue inside two selections that are left early. By default
   * that shape is avoided, because Mesa's drivers miscompile it. */
  SPVS_GRAPH_NO_MESA_WORKAROUND = 1 << 7,
  /* No switch. One in the input becomes a two-way branch for each label. */
  SPVS_GRAPH_NO_SWITCH = 1 << 9,
  /* No continue: a loop repeats only from the end of its body. */
  SPVS_GRAPH_NO_CONTINUE = 1 << 10,
  /* No loop that runs once so that a forward jump can be a break, except to cut
   * up a row of more exits than drivers can take. Such a loop saves tests of
   * flags, but can cost instructions when many registers are live. */
  SPVS_GRAPH_NO_RUN_ONCE_LOOP = 1 << 11,
  /* Allows the shapes that are otherwise kept only where they are declared.
   * That saves some flags, but SPIRV-Cross, naga, FXC and Mesa then compute
   * wrong results. */
  SPVS_GRAPH_ALLOW_RISKY_SHAPES = 1 << 12,
  /* Removes all those shapes, even where they are declared. */
  SPVS_GRAPH_PORTABLE = 1 << 13
} spvs_graph_rule;

/* These share no bit with the rules, so one in the wrong field is an error. */
typedef enum spvs_graph_option {
  /* Also gives the result as a tree of statements. This implies the rules from
   * SPVS_GRAPH_NO_ONE_CASE_SWITCH to SPVS_GRAPH_EMPTY_CONTINUE, since source
   * languages need them. */
  SPVS_GRAPH_BUILD_TREE = 1 << 24,
  /* Turns each doubt about lanes into a warning, and takes a guess. */
  SPVS_GRAPH_GUESS_LANES = 1 << 25,
  /* Checks the plan against the input, SPIR-V's rules and the policy. */
  SPVS_GRAPH_VERIFY = 1 << 26
} spvs_graph_option;

/* Why a block may run with other lanes than its author meant. Each comment
 * describes the block that the error or the warning names. */
typedef enum spvs_graph_cause {
  /* It is the first convergent block in a cycle with several entries. */
  SPVS_GRAPH_IRREDUCIBLE_CYCLE = 0,
  /* It is the first convergent block in code that became one loop round a
   * switch, to nest less deep. */
  SPVS_GRAPH_DISPATCH_LOOP = 1,
  /* It is on a way out of a loop, and the graph does not say whether it comes
   * before the break or after the loop. */
  SPVS_GRAPH_BREAK_PATH = 2,
  /* It is the first convergent block that was moved out of a loop, to nest less
   * deep. */
  SPVS_GRAPH_LAID_FLAT = 3,
  /* It declares a merge that could not be followed, and leads to a convergent
   * block. */
  SPVS_GRAPH_MERGE_NOT_KEPT = 4,
  /* It is the first convergent block in a loop that could also be read as two
   * loops with one header. */
  SPVS_GRAPH_SHARED_HEADER = 5,
  /* It follows the exit of a waterfall loop, and could be that loop's work. */
  SPVS_GRAPH_WATERFALL = 6,
  /* It belongs after a loop, but stands with or before the use of a value that
   * is uniform only inside that loop. */
  SPVS_GRAPH_CONFLICTING_NEEDS = 7
} spvs_graph_cause;

typedef struct spvs_graph_error {
  /* The input block that is at fault, or SPVS_GRAPH_NONE. */
  uint32_t block;
  /* For SPVS_GRAPH_LANES_IN_DOUBT a spvs_graph_cause value, and otherwise
   * SPVS_GRAPH_NONE. */
  uint32_t cause;
  /* One line of English, which ends in a null character. */
  char message[248];
} spvs_graph_error;

/* Initialise this with SPVS_GRAPH_POLICY_INIT. In every field but the version,
 * zero selects the default. */
typedef struct spvs_graph_policy {
  /* The version that the caller was compiled with. */
  uint32_t api_version;
  /* spvs_graph_rule values, or-ed. */
  uint32_t rules;
  /* The deepest nesting of constructs that the input does not declare. With the
   * declared ones, the limit is always 1,023. The default is 64 in all, unless
   * the declared ones alone nest deeper. It rises up to 127 if that keeps a
   * declared loop, or the lanes of a convergent block. */
  uint32_t max_depth;
  /* The most cases in a test of a flag, at least 2. The default is 16,383. */
  uint32_t max_cases;
  /* spvs_graph_option values, or-ed. */
  uint32_t options;
  /* A call that fails writes the reason here, unless `api_version` is wrong. So
   * calls that run at the same time must not share it. */
  spvs_graph_error *error;
  /* If this is set, it gets the policy, the graph and the plan as one text for
   * a bug report, even if the lanes are in doubt or the plan is unsound. The
   * text lasts until it returns. */
  void (*print)(const char *text, void *user_data);
  void *user_data;
} spvs_graph_policy;

#define SPVS_GRAPH_POLICY_INIT                                                 \
  {SPVS_GRAPH_API_VERSION, 0, 0, 0, 0, NULL, NULL, NULL}

/* The result as a list of blocks. */

/* An assignment of a constant to a flag. A flag is an integer variable that the
 * caller declares. It is always set before it is tested. */
typedef struct spvs_graph_setting {
  uint32_t flag;
  uint32_t value;
} spvs_graph_setting;

typedef struct spvs_graph_edge {
  /* The index of a block of the result. */
  uint32_t to;
  /* In a TEST, the value of the flag for which this edge is taken. In a BRANCH,
   * the position among the input block's successors of the one for which it is
   * taken. It means nothing in the last edge, which takes all other cases. */
  uint32_t value;
  /* The values that flags must get on this edge, for a caller that makes phis
   * of flags. One that keeps them in variables emits the blocks' `assignments`
   * instead, which have the same effect. */
  const spvs_graph_setting *settings;
  uint32_t setting_count;
} spvs_graph_edge;

typedef enum spvs_graph_terminator {
  /* Leaves the function as the input block `branch_of` does. It has no edge. */
  SPVS_GRAPH_LEAVE = 0,
  /* Has one edge. If it heads a switch, that is one on a constant. An input
   * branch whose successors are all equal may become one too. */
  SPVS_GRAPH_JUMP = 1,
  /* The branch of the input block `branch_of`, with one edge for each of its
   * successors, in their order. Equal successors lead to the same block. But
   * under SPVS_GRAPH_NO_SWITCH, a switch becomes a row of these with two edges
   * each, which test for one label. */
  SPVS_GRAPH_BRANCH = 2,
  /* Takes the edge whose value `flag` has. */
  SPVS_GRAPH_TEST = 3,
  /* Nothing leads here. */
  SPVS_GRAPH_UNREACHABLE = 4
} spvs_graph_terminator;

typedef enum spvs_graph_construct {
  SPVS_GRAPH_PLAIN = 0,
  SPVS_GRAPH_SELECTION = 1,
  SPVS_GRAPH_SWITCH = 2,
  SPVS_GRAPH_LOOP = 3
} spvs_graph_construct;

/* A block of the result. A number that does not apply is SPVS_GRAPH_NONE. */
typedef struct spvs_graph_block {
  /* The input block whose code stands here, without its terminator. */
  uint32_t code_of;
  /* A spvs_graph_terminator value. */
  uint32_t terminator;
  /* The input block whose terminator this is, for LEAVE and BRANCH. It equals
   * code_of, except in the later branches of a row that replaces a switch. The
   * first of those dominates the others, and no code stands between them. */
  uint32_t branch_of;
  /* The flag that a TEST reads. */
  uint32_t flag;
  /* A spvs_graph_construct value. The construct holds the blocks from here up
   * to, but without, its merge. In a loop, those from continue_target on are
   * the continue construct. */
  uint32_t heads;
  uint32_t merge;
  uint32_t continue_target;
  /* If the input declared this construct, the input block that did. */
  uint32_t keeps_merge_of;
  const spvs_graph_edge *edges;
  uint32_t edge_count;
  /* The flags to set, in this order, after the code and before the terminator.
   * They are set whichever edge is then taken. */
  const spvs_graph_setting *assignments;
  uint32_t assignment_count;
  /* If the block heads a switch, its edges in the order in which SPIR-V needs
   * them listed. They leave out the default, which is the last of `edges`, and
   * any other edge that leads where the default does. */
  const spvs_graph_edge *cases;
  uint32_t case_count;
} spvs_graph_block;

/* The result as a tree of statements. */

typedef enum spvs_graph_statement_kind {
  /* The code of the input block `block`, without its terminator. */
  SPVS_GRAPH_STMT_CODE = 0,
  /* Sets `flag` to `value`. */
  SPVS_GRAPH_STMT_ASSIGN = 1,
  /* Runs `body` if the condition holds, and else `otherwise`. If `block` is
   * SPVS_GRAPH_NONE, the condition is that `flag` equals `value`. Otherwise it
   * is that the input block takes its successor at the position `value`. That
   * is never the last one, so for a two-way branch it is 0, the true one. If
   * `negated` is 1 and not 0, the condition is the opposite. */
  SPVS_GRAPH_STMT_IF = 2,
  /* Repeats `body` until a BREAK or a LEAVE. If the input declared the loop,
   * `block` is the input block that did. */
  SPVS_GRAPH_STMT_LOOP = 3,
  /* Runs one of its `cases`, which `flag` selects if `block` is
   * SPVS_GRAPH_NONE, and otherwise the switch of that input block. */
  SPVS_GRAPH_STMT_SWITCH = 4,
  /* Ends the innermost loop or switch, as in C. */
  SPVS_GRAPH_STMT_BREAK = 5,
  /* Repeats the innermost loop. No switch stands between the two. */
  SPVS_GRAPH_STMT_CONTINUE = 6,
  /* Leaves the function as the input block `block` does. */
  SPVS_GRAPH_STMT_LEAVE = 7
} spvs_graph_statement_kind;

typedef struct spvs_graph_statement spvs_graph_statement;

typedef struct spvs_graph_case {
  /* Values of the flag, or positions among the input block's successors. The
   * last case of every switch has none, and is its default. */
  const uint32_t *values;
  uint32_t value_count;
  /* Control never reaches the end of this list, so no case falls through. */
  const spvs_graph_statement *body;
} spvs_graph_case;

/* A list of statements is a pointer to its first, or NULL if it is empty. A
 * number that does not apply is SPVS_GRAPH_NONE, and a count zero. */
struct spvs_graph_statement {
  /* A spvs_graph_statement_kind value. */
  uint32_t kind;
  uint32_t block;
  uint32_t flag;
  uint32_t value;
  uint32_t negated;
  uint32_t case_count;
  const spvs_graph_case *cases;
  const spvs_graph_statement *body;
  const spvs_graph_statement *otherwise;
  const spvs_graph_statement *next;
};

typedef struct spvs_graph_warning {
  /* A spvs_graph_cause value. */
  uint32_t cause;
  /* An input block. */
  uint32_t block;
} spvs_graph_warning;

typedef struct spvs_graph_result {
  /* The blocks, in the order in which to emit them. Control starts at the
   * first, to which no edge leads. */
  const spvs_graph_block *blocks;
  uint32_t block_count;
  /* Flags are numbered from 0. */
  uint32_t flag_count;
  /* The doubts that SPVS_GRAPH_GUESS_LANES got past. */
  const spvs_graph_warning *warnings;
  uint32_t warning_count;
  /* With SPVS_GRAPH_BUILD_TREE, the function's body, which does the same as the
   * blocks. Control never reaches its end. Without that option it is NULL. */
  const spvs_graph_statement *tree;
} spvs_graph_result;

/* Structures the graph. A NULL `policy` selects the defaults. After a success,
 * pass `*result` to spvs_graph_free. After a failure `*result` is NULL, which
 * spvs_graph_free ignores. The result does not point into the input. */
SPVS_GRAPH_EXPORT spvs_graph_status spvs_graph_structurize(
    const spvs_graph_input_block *blocks, size_t block_count,
    const spvs_graph_policy *policy, spvs_graph_result **result);
SPVS_GRAPH_EXPORT void spvs_graph_free(spvs_graph_result *result);

/* The library's own SPVS_GRAPH_API_VERSION, and its release: "0.2.0", say. */
SPVS_GRAPH_EXPORT uint32_t spvs_graph_api_version(void);
SPVS_GRAPH_EXPORT const char *spvs_graph_version(void);

#ifdef __cplusplus
}
#endif

#endif

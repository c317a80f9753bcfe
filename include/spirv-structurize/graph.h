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
#define SPVS_GRAPH_API_VERSION 2

/* Stands for no block. */
#define SPVS_GRAPH_NONE UINT32_MAX

#define SPVS_GRAPH_MAX_BLOCKS 1000000
#define SPVS_GRAPH_MAX_EDGES 4000000

typedef enum spvs_graph_status {
  SPVS_GRAPH_SUCCESS = 0,
  /* There is no block, a block number is out of range, a pointer is NULL, or a
   * block's traits are unknown or do not go together. */
  SPVS_GRAPH_INVALID_INPUT = 1,
  /* The policy has another version, an unknown rule or a limit out of range. */
  SPVS_GRAPH_INVALID_OPTIONS = 2,
  /* More than SPVS_GRAPH_MAX_BLOCKS blocks or SPVS_GRAPH_MAX_EDGES edges. */
  SPVS_GRAPH_TOO_LARGE = 3,
  /* No result fits max_depth. This cannot happen with a depth of 4 or more. */
  SPVS_GRAPH_TOO_DEEP = 4,
  SPVS_GRAPH_OUT_OF_MEMORY = 5
} spvs_graph_status;

/* The input. */

typedef enum spvs_graph_trait {
  /* Holds a convergent operation, such as a subgroup ballot. */
  SPVS_GRAPH_CONVERGENT = 1 << 0,
  /* Ends in a switch. More than two successors imply this. */
  SPVS_GRAPH_ENDS_IN_SWITCH = 1 << 1,
  /* Heads a selection that ends at `merge`. */
  SPVS_GRAPH_HAS_SELECTION_MERGE = 1 << 2,
  /* Heads a loop that ends at `merge`, and goes on at `continue_target`. */
  SPVS_GRAPH_HAS_LOOP_MERGE = 1 << 3
} spvs_graph_trait;

/* A block is named by its place in the array, and control starts at block 0. A
 * block of all zeros has no successors, traits or size. */
typedef struct spvs_graph_input_block {
  /* Successors may repeat. A block with none leaves the function. */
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
} spvs_graph_input_block;

/* Restrictions on the result. With none of these, it may have any shape that
 * SPIR-V allows. */
typedef enum spvs_graph_rule {
  /* No switch on a constant, which is otherwise added so that a forward jump
   * can be a break. */
  SPVS_GRAPH_NO_ONE_CASE_SWITCH = 1 << 0,
  /* No case that runs on into the next. */
  SPVS_GRAPH_NO_FALLTHROUGH = 1 << 1,
  /* No break or continue of a loop from inside a switch. */
  SPVS_GRAPH_NO_LOOP_EXIT_FROM_SWITCH = 1 << 2,
  /* A continue construct has one block, which jumps and is not convergent. */
  SPVS_GRAPH_PLAIN_CONTINUE = 1 << 3,
  /* A continue construct has one block, which jumps and has no code. */
  SPVS_GRAPH_EMPTY_CONTINUE = 1 << 4,
  /* No break or continue, but for one test in each loop. It implies the five
   * rules whose values are lower. */
  SPVS_GRAPH_NO_EARLY_EXIT = 1 << 5,
  /* A block on a loop's way out stands after the loop, not before the break. */
  SPVS_GRAPH_LOOP_EXITS_AFTER = 1 << 6,
  /* Allows a continue inside two selections that are left early. By default
   * that shape is avoided, because Mesa's drivers miscompile it. */
  SPVS_GRAPH_NO_MESA_WORKAROUND = 1 << 7
} spvs_graph_rule;

/* Initialise this with SPVS_GRAPH_POLICY_INIT. In every field but the version,
 * zero selects the default. */
typedef struct spvs_graph_policy {
  /* The version that the caller was compiled with. */
  uint32_t api_version;
  /* spvs_graph_rule values, or-ed. */
  uint32_t rules;
  /* The deepest nesting of constructs that the input does not declare. The
   * default is 127. Counting the declared ones too, the limit is always
   * 1,023. */
  uint32_t max_depth;
  /* The most cases in a test of a flag, at least 2. The default is 16,383. */
  uint32_t max_cases;
} spvs_graph_policy;

#define SPVS_GRAPH_POLICY_INIT {SPVS_GRAPH_API_VERSION, 0, 0, 0}

/* The output. */

/* An assignment of a constant to a flag. A flag is an integer variable that the
 * caller declares. It is always set before it is tested. */
typedef struct spvs_graph_setting {
  uint32_t flag;
  uint32_t value;
} spvs_graph_setting;

typedef struct spvs_graph_edge {
  /* The index of a block of the result. */
  uint32_t to;
  /* In a test, the value of the flag for which this edge is taken. It means
   * nothing in the last edge, or in other terminators. */
  uint32_t value;
  /* The assignments to make when the edge is taken. */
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
   * successors, in their order. Equal successors get equal edges. */
  SPVS_GRAPH_BRANCH = 2,
  /* Takes the edge whose value `flag` has. The last edge takes all other
   * values. */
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

/* A block of the result. A field that does not apply is SPVS_GRAPH_NONE. */
typedef struct spvs_graph_block {
  /* The input block whose code stands here, without its terminator. */
  uint32_t code_of;
  /* A spvs_graph_terminator value. */
  uint32_t terminator;
  /* The input block whose terminator this is, for LEAVE and BRANCH. */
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
} spvs_graph_block;

/* Why a convergent block may run with other lanes than its author meant. Each
 * comment describes the block that the warning names. */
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
  /* It declares a merge that could not be kept, and the graph has a convergent
   * block. */
  SPVS_GRAPH_MERGE_NOT_KEPT = 4,
  /* It is the first convergent block in a loop that could also be read as two
   * loops with one header. */
  SPVS_GRAPH_SHARED_HEADER = 5
} spvs_graph_cause;

typedef struct spvs_graph_warning {
  /* A spvs_graph_cause value. */
  uint32_t cause;
  /* An input block. */
  uint32_t block;
} spvs_graph_warning;

typedef struct spvs_graph_result {
  /* The blocks, in the order in which to emit them. Control starts at the
   * first. */
  const spvs_graph_block *blocks;
  uint32_t block_count;
  /* Flags are numbered from 0. */
  uint32_t flag_count;
  const spvs_graph_warning *warnings;
  uint32_t warning_count;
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

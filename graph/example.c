/* Rewrites a C function with gotos as one with if, for and switch. Each line of
 * its body is a block, numbered from 0, with or without a test:
 *
 *   L0: n++; if (x % 2) goto L1; goto L2;
 *
 * A test has no effects, and a block without a goto returns. */

#include <spirv-structurize/graph.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NONE SPVS_GRAPH_NONE
enum { MAX_BLOCKS = 1000, MAX_LINE = 256 };

static char code[MAX_BLOCKS][MAX_LINE], *condition[MAX_BLOCKS];
static uint32_t successors[MAX_BLOCKS][2], count;
static spvs_graph_input_block input[MAX_BLOCKS];
static const spvs_graph_block *blocks;

/* The blocks that the end of an arm, `break` and `continue` lead to. */
typedef struct {
  uint32_t end, break_to, continue_to;
  int indent;
} scope;

#define PUT(in, ...) (printf("%*s", (in).indent, ""), printf(__VA_ARGS__))

static void read_block(const char *text) {
  char *line = strcpy(code[count], text), *jump = strstr(line, " goto L");
  uint32_t *to = successors[count], jumps = 0;
  for (; jump && jumps < 2; jump = strstr(jump, " goto L")) {
    *jump = '\0';
    to[jumps++] = strtoul(jump + 7, &jump, 10);
  }
  for (char *at = line; jumps == 2 && (at = strstr(at, " if (")); at += 4)
    condition[count] = at + 4;
  line[condition[count] ? condition[count] - 4 - line : strcspn(line, "\r\n")] =
      0;
  jumps -= jumps == 2 && !condition[count];
  input[count++] = (spvs_graph_input_block){to, jumps};
}

static void print_from(uint32_t at, scope in);

/* Returns the block that comes next in this scope, if one does. */
static uint32_t take(const spvs_graph_edge *edge, scope in) {
  for (uint32_t i = 0; i < edge->setting_count; ++i)
    PUT(in, "flag%u = %u;\n", edge->settings[i].flag, edge->settings[i].value);
  if (edge->to == in.end)
    return NONE;
  if (edge->to != in.break_to && edge->to != in.continue_to)
    return edge->to;
  PUT(in, edge->to == in.break_to ? "break;\n" : "continue;\n");
  return NONE;
}

static void print_arm(const spvs_graph_edge *edge, scope in) {
  in.indent += 2;
  print_from(take(edge, in), in);
}

/* Prints a block without the loop that it heads, and returns the next. */
static uint32_t print_block(const spvs_graph_block *line, scope in) {
  const spvs_graph_edge *edges = line->edges;
  if (line->code_of != NONE && code[line->code_of][0])
    PUT(in, "%s\n", code[line->code_of] + 1);
  if (line->edge_count < 2)
    return line->edge_count ? take(edges, in) : NONE;
  int merges = line->heads == SPVS_GRAPH_SELECTION;
  if (line->heads == SPVS_GRAPH_SWITCH) {
    in.end = in.break_to = line->merge;
    PUT(in, "switch (flag%u) {\n", line->flag);
    for (uint32_t i = 0; i < line->edge_count; ++i) {
      PUT(in, i + 1 < line->edge_count ? "case %u:\n" : "default:\n",
          edges[i].value);
      print_arm(&edges[i], in);
      PUT(in, "  break;\n");
    }
    PUT(in, "}\n");
    return line->merge;
  }
  /* Without a merge, the edge that goes farther leaves. */
  int first = merges ? edges[0].to == line->merge : edges[1].to > edges[0].to;
  in.end = merges ? line->merge : in.end;
  if (line->terminator == SPVS_GRAPH_TEST)
    PUT(in, "if (flag%u %c= %u) {\n", line->flag, "=!"[first], edges[0].value);
  else
    PUT(in, first ? "if (!%s) {\n" : "if %s {\n", condition[line->branch_of]);
  print_arm(&edges[first], in);
  int goes_on = !merges && edges[first].to != in.end;
  if (!goes_on && (edges[!first].to != in.end || edges[!first].setting_count)) {
    PUT(in, "} else {\n");
    print_arm(&edges[!first], in);
  }
  PUT(in, "}\n");
  return goes_on ? take(&edges[!first], in) : merges ? line->merge : NONE;
}

static void print_from(uint32_t at, scope in) {
  while (at != NONE) {
    const spvs_graph_block *line = &blocks[at];
    if (line->heads != SPVS_GRAPH_LOOP) {
      at = print_block(line, in);
      continue;
    }
    scope body = {line->continue_target, line->merge, line->continue_target,
                  in.indent + 2};
    PUT(in, "for (;;) {\n");
    print_from(print_block(line, body), body);
    PUT(in, "}\n");
    at = line->merge;
  }
}

int main(void) {
  char line[MAX_LINE] = "", *colon;
  while (fgets(line, sizeof line, stdin) && strncmp(line, "L0:", 3) != 0)
    fputs(line, stdout);
  while (line[0] == 'L' && count < MAX_BLOCKS && strchr(line, '\n') &&
         strtoul(line + 1, &colon, 10) == count && *colon == ':') {
    read_block(colon + 1);
    line[0] = fgets(line, sizeof line, stdin) ? line[0] : 0;
  }
  /* What C cannot say, or says only with a goto. */
  spvs_graph_policy policy = SPVS_GRAPH_POLICY_INIT;
  policy.rules = SPVS_GRAPH_NO_ONE_CASE_SWITCH | SPVS_GRAPH_NO_FALLTHROUGH |
                 SPVS_GRAPH_NO_LOOP_EXIT_FROM_SWITCH |
                 SPVS_GRAPH_EMPTY_CONTINUE;
  spvs_graph_result *result;
  if (line[0] == 'L' ||
      spvs_graph_structurize(input, count, &policy, &result)) {
    fputs("error: wants short lines L0 to at most L999, and no other labels\n",
          stderr);
    return 1;
  }
  blocks = result->blocks;
  for (uint32_t flag = 0; flag < result->flag_count; ++flag)
    printf("  unsigned flag%u = 0;\n", flag);
  print_from(0, (scope){NONE, NONE, NONE, 2});
  spvs_graph_free(result);
  do
    fputs(line, stdout);
  while (fgets(line, sizeof line, stdin));
  return 0;
}

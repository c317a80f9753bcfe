/* Rewrites a C function with gotos as one with if and for. Each line of its
 * body is a block, numbered from 0, with or without a test:
 *
 *   L0: n++; if (x % 2) goto L1; goto L2;
 *
 * A test has no effects. A block without a goto has its return in its code. */

#include <spirv-structurize/graph.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BLOCKS = 1000, MAX_LINE = 256 };
static char code[MAX_BLOCKS][MAX_LINE], *condition[MAX_BLOCKS];
static uint32_t successors[MAX_BLOCKS][2], count;
static spvs_graph_input_block input[MAX_BLOCKS];

#define PUT(...) (printf("%*s", indent, ""), printf(__VA_ARGS__))

static void print(const spvs_graph_statement *s, int indent) {
  for (; s; s = s->next)
    if (s->kind == SPVS_GRAPH_STMT_CODE && code[s->block][0]) {
      PUT("%s\n", code[s->block] + 1);
    } else if (s->kind == SPVS_GRAPH_STMT_ASSIGN) {
      PUT("flag%u = %u;\n", s->flag, s->value);
    } else if (s->kind == SPVS_GRAPH_STMT_BREAK) {
      PUT("break;\n");
    } else if (s->kind == SPVS_GRAPH_STMT_CONTINUE) {
      PUT("continue;\n");
    } else if (s->kind == SPVS_GRAPH_STMT_LOOP ||
               s->kind == SPVS_GRAPH_STMT_IF) {
      if (s->kind == SPVS_GRAPH_STMT_LOOP)
        PUT("for (;;) {\n");
      else if (s->block == SPVS_GRAPH_NONE)
        PUT("if (flag%u %c= %u) {\n", s->flag, "=!"[s->negated], s->value);
      else
        PUT(s->negated ? "if (!%s) {\n" : "if %s {\n", condition[s->block]);
      print(s->body, indent + 2);
      if (s->otherwise)
        PUT("} else {\n");
      print(s->otherwise, indent + 2);
      PUT("}\n");
    }
}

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

int main(void) {
  char line[MAX_LINE] = "", *colon;
  while (fgets(line, sizeof line, stdin) && strncmp(line, "L0:", 3) != 0)
    fputs(line, stdout);
  while (line[0] == 'L' && count < MAX_BLOCKS && strchr(line, '\n') &&
         strtoul(line + 1, &colon, 10) == count && *colon == ':') {
    read_block(colon + 1);
    line[0] = fgets(line, sizeof line, stdin) ? line[0] : 0;
  }
  spvs_graph_policy policy = SPVS_GRAPH_POLICY_INIT;
  policy.rules = SPVS_GRAPH_NO_SWITCH;
  policy.options = SPVS_GRAPH_BUILD_TREE;
  spvs_graph_result *result;
  if (line[0] == 'L' ||
      spvs_graph_structurize(input, count, &policy, &result)) {
    fputs("error: wants short lines L0 to at most L999, and no other labels\n",
          stderr);
    return 1;
  }
  for (uint32_t flag = 0; flag < result->flag_count; ++flag)
    printf("  unsigned flag%u = 0;\n", flag);
  print(result->tree, 2);
  spvs_graph_free(result);
  do
    fputs(line, stdout);
  while (fgets(line, sizeof line, stdin));
  return 0;
}

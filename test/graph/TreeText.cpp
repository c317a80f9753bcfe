// Writes trees of statements as short texts, for tests to compare.

#include "TestGraph.h"

std::string textOf(const spvs_graph_statement *S) {
  std::string Text;
  for (; S; S = S->next) {
    std::string Subject = S->block != None
                              ? std::string(1, char('a' + S->block))
                              : "f" + std::to_string(S->flag);
    std::string Value = std::to_string(S->value);
    switch (static_cast<spvs_graph_statement_kind>(S->kind)) {
    case SPVS_GRAPH_STMT_CODE:
      Text += Subject;
      break;
    case SPVS_GRAPH_STMT_ASSIGN:
      Text += Subject + "=";
      Text += Value;
      break;
    case SPVS_GRAPH_STMT_IF:
      Text += "if(" + Subject + (S->negated ? "!=" : "==");
      Text += Value + "){" + textOf(S->body) + "}";
      if (S->otherwise)
        Text += "else{" + textOf(S->otherwise) + "}";
      break;
    case SPVS_GRAPH_STMT_LOOP:
      Text += "loop{" + textOf(S->body) + "}";
      break;
    case SPVS_GRAPH_STMT_SWITCH:
      Text += "switch(" + Subject + ")";
      std::for_each_n(S->cases, S->case_count, [&](const auto &Case) {
        std::for_each_n(Case.values, Case.value_count,
                        [&](uint32_t V) { Text += std::to_string(V) + ":"; });
        Text += "{" + textOf(Case.body) + "}";
      });
      break;
    case SPVS_GRAPH_STMT_BREAK:
      Text += "break";
      break;
    case SPVS_GRAPH_STMT_CONTINUE:
      Text += "continue";
      break;
    case SPVS_GRAPH_STMT_LEAVE:
      Text += "leave";
      break;
    }
    Text += S->next ? " " : "";
  }
  return Text;
}

bool hasTree(TestGraph &Graph, const std::string &Expected, uint32_t Rules) {
  Graph.Policy.rules = Rules;
  Graph.Policy.options = SPVS_GRAPH_BUILD_TREE;
  ResultPtr Result = Graph.structurize();
  std::string Actual = Result ? textOf(Result->tree) : "a failure";
  if (Actual != Expected)
    std::printf("the tree is: %s\n", Actual.c_str());
  return Actual == Expected;
}

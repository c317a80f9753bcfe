// What the tests of the graph API share. They need no test framework, so that
// they can be built wherever the library is.

#ifndef STRUCTURIZE_TEST_GRAPH_TESTGRAPH_H
#define STRUCTURIZE_TEST_GRAPH_TESTGRAPH_H

#include <spirv-structurize/graph.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <vector>

inline std::atomic<int> Failures;

inline bool expect(bool Holds, const char *Text, int Line) {
  if (!Holds && ++Failures < 20)
    std::printf("line %d: %s\n", Line, Text);
  return Holds;
}
#define EXPECT(Condition) expect(Condition, #Condition, __LINE__)

inline constexpr uint32_t None = SPVS_GRAPH_NONE;
using TargetLists = std::vector<std::vector<uint32_t>>;
using ResultPtr =
    std::unique_ptr<spvs_graph_result, void (*)(spvs_graph_result *)>;

struct TestGraph {
  explicit TestGraph(TargetLists Lists) : Targets(std::move(Lists)) {
    for (const std::vector<uint32_t> &List : Targets)
      Blocks.push_back({List.data(), static_cast<uint32_t>(List.size())});
  }

  spvs_graph_status status() const {
    spvs_graph_result Unset{};
    spvs_graph_result *Result = &Unset;
    spvs_graph_status Status =
        spvs_graph_structurize(Blocks.data(), Blocks.size(), &Policy, &Result);
    EXPECT((Result != nullptr) == (Status == SPVS_GRAPH_SUCCESS));
    spvs_graph_free(Result);
    return Status;
  }

  ResultPtr structurize() const {
    spvs_graph_result *Result = nullptr;
    spvs_graph_structurize(Blocks.data(), Blocks.size(), &Policy, &Result);
    return {Result, spvs_graph_free};
  }

  TargetLists Targets;
  std::vector<spvs_graph_input_block> Blocks;
  spvs_graph_policy Policy = SPVS_GRAPH_POLICY_INIT;
};

// These are in Walks.cpp. Each runs the result beside the input, with the same
// random choices, and checks that both run the same blocks in the same order.

/// Where a client of the blocks sets its flags.
enum class SetsFlags : uint8_t { OnEdges, InBlocks };
bool blocksRunAlike(const TestGraph &Graph, const spvs_graph_result &Result,
                    SetsFlags Where, std::mt19937 &Random);
bool treeRunsAlike(const TestGraph &Graph, const spvs_graph_result &Result,
                   std::mt19937 &Random);

/// Checks what graph.h and the policy promise of the blocks and the tree.
bool hasPromisedShape(const TestGraph &Graph, const spvs_graph_result &Result);

// These are in TreeText.cpp.

/// Writes a tree with a letter for each block, such as "a if(a==0){b} c leave".
std::string textOf(const spvs_graph_statement *S);
/// Whether the graph has that tree under the rules. Prints its tree if not.
bool hasTree(TestGraph &Graph, const std::string &Expected, uint32_t Rules = 0);

/// Runs the tests of LanesTest.cpp.
void testLanes();

#endif

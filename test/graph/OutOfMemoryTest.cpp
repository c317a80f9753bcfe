// Makes each allocation of one call fail in turn. The call has to say so, and
// to free all that it took. Replacing operator new affects a whole program, so
// this test is one of its own.

#include "TestGraph.h"

#include <cstdlib>
#include <cstring>

/// The number of the allocation that is to fail, counted down.
static long UntilFailure = -1;
static long LiveAllocations = 0;

void *operator new(size_t Size) {
  void *Memory = UntilFailure-- == 0 ? nullptr : std::malloc(Size + 1);
  if (!Memory)
    throw std::bad_alloc();
  ++LiveAllocations;
  return Memory;
}
void operator delete(void *Memory) noexcept {
  LiveAllocations -= Memory ? 1 : 0;
  std::free(Memory);
}
void operator delete(void *Memory, size_t) noexcept { operator delete(Memory); }

int main() {
  TestGraph Graph({{1, 2, 3}, {2}, {1, 3}, {}});
  Graph.Blocks[3].traits = SPVS_GRAPH_CONVERGENT;
  spvs_graph_error Error{};
  size_t Printed = 0;
  Graph.Policy.options = SPVS_GRAPH_BUILD_TREE | SPVS_GRAPH_VERIFY;
  Graph.Policy.error = &Error;
  Graph.Policy.user_data = &Printed;
  Graph.Policy.print = [](const char *Text, void *Length) {
    *static_cast<size_t *>(Length) = std::strlen(Text);
  };
  EXPECT(Graph.status() == SPVS_GRAPH_SUCCESS);
  size_t WholeText = Printed;
  long Allocations = -1 - UntilFailure, LiveBefore = LiveAllocations,
       Refused = 0;
  for (long Failing = 0; Failing < Allocations; ++Failing) {
    UntilFailure = Failing;
    // Some of the standard algorithms can do without their buffer.
    if (spvs_graph_status Status = Graph.status()) {
      EXPECT(Status == SPVS_GRAPH_OUT_OF_MEMORY && Error.message[0] != 0);
      ++Refused;
    }
    EXPECT(Printed == WholeText && LiveAllocations == LiveBefore);
  }
  EXPECT(Refused > Allocations / 2);
  return Failures != 0;
}

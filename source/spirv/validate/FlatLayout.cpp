// A function is flattened only if our checks have found its control flow valid,
// or if its errors of structure are to be hidden.

#include "spirv/validate/FlatLayout.h"

#include "spirv/check/Structure.h"
#include "spirv/meaning/CallGraph.h"
#include "spirv/validate/BlockRules.h"
#include "support/Parallel.h"

namespace structurize {

FlatLayout::FlatLayout(const Module &M, unsigned MaxDepth,
                       UnstructuredFunctions Treatment, unsigned Threads)
    : Functions(M.functions().size()), IsDecorated(M.bound()) {
  for (const Instruction &I : M.globals())
    if (isDecoration(I.opcode()))
      IsDecorated.set(I[1]);
    else if (I.is(Op::OpGroupDecorate))
      for (Id Target : I.ids(2))
        IsDecorated.set(Target);

  CallGraph Calls(M);
  forEachInParallel(Threads, Functions.size(), [&](size_t Number) {
    const Function &F = M.functions()[Number];
    FunctionLayout &Layout = Functions[Number];
    Layout.IsStructured = !findBrokenRule(M, F, Calls.reconvergesMaximally(F));
    if (!Layout.IsStructured && Treatment == UnstructuredFunctions::Flatten) {
      Layout.Order = reversePostorder(F.Graph);
      return;
    }
    llvm::append_range(Layout.Order, F.Graph.nodes());
    Layout.IsCopied = F.Blocks.empty() || !Layout.IsStructured ||
                      !obeysBlockRules(M, F, MaxDepth);
  });
}

} // namespace structurize

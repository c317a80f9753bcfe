// A branch that was folded into a select of flags is often tested again soon
// after. The test can then use the original condition:
//
//      f = select c, 1, 2
//      branch f == 1, A, B        =>        branch c, A, B

#include "target/spirv/lift/Tidy.h"

#include "lift/NarrowFlags.h"
#include "target/spirv/ir/Instructions.h"

namespace structurize {

void testConditionsDirectly(const FlowGraph &Flow, SpirvGlue &Glue) {
  for (Node N : Flow.nodes()) {
    if (Flow.graph().successors(N).size() != 2)
      continue;
    auto Branch = dyn_cast<spirv::BranchConditionalOp>(Flow.boundary(N));
    Operation *Test = Branch ? Branch.getCondition().getDefiningOp() : nullptr;
    if (Test && Glue.isAddedEquality(Test) &&
        isSelectOfConstants(Test->getOperand(0), Glue) &&
        constantOf(Test->getOperand(1)))
      Branch->setOperand(0, compareFlag(OpBuilder(Branch), Test->getOperand(0),
                                        Test->getOperand(1), Glue));
  }
}

} // namespace structurize

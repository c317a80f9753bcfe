// Takes away what lifting added and does not need. The input's instructions
// stay.

#ifndef STRUCTURIZE_TIDY_TIDY_H
#define STRUCTURIZE_TIDY_TIDY_H

#include "ir/Jumps.h"
#include "ir/Regions.h"
#include "ir/ValuePool.h"

namespace structurize {

/// Erases the added arguments that are never read, or that have one value.
/// Takes a flat or an open function.
void simplifyArguments(FlowGraph &Flow);
void simplifyArguments(FuncOp Function);

/// Where a phi of the input only passes on an added one, that one takes its id.
void returnPhiIds(FlowGraph &Flow);

/// Turns a flag that is only compared with one constant into a boolean.
void narrowFlags(const FlowGraph &Flow, ValuePool &Pool);

/// Replaces the tests of a flag that a select sets with its condition.
void testConditionsDirectly(const FlowGraph &Flow, ValuePool &Pool);

/// Every version of SPIR-V can select between two of these.
inline bool isSelectable(Type T) { return T.isIntOrFloat(); }

/// Whether createSelect can choose between the two, and whether it adds an op.
bool canSelect(Value IfTrue, Value IfFalse);
bool needsSelect(Value IfTrue, Value IfFalse);

/// Adds no select where a simpler value will do.
Value createSelect(OpBuilder &Builder, Location At, Value Condition,
                   Value IfTrue, Value IfFalse);

/// One jump that does what Branch does by taking IfTrue or IfFalse, which have
/// one target. Nothing if that needs a select of more than scalars, or would
/// lose branch weights.
std::optional<Jump> selectBetween(spirv::BranchConditionalOp Branch,
                                  const Jump &IfTrue, const Jump &IfFalse);

struct ArmChanges {
  bool Jumps = false;
  bool Selects = false;
};

/// Bypasses empty arms, and turns a selection that only sets flags into
/// selects.
ArmChanges removeEmptyArms(FuncOp Function, MergeTable &Merges);

/// Makes the undefined values zero that were added or that enter a phi, for
/// compilers that reject them.
void zeroUnusedValues(FuncOp Function);

/// Makes only those zero that were added as a loop variable's first value,
/// which FXC rejects. Needs the layout of a plan.
void zeroFirstValuesOfLoops(const FlowGraph &Flow, ValuePool &Pool);

/// Erases the added ops that have no effect and no use.
void eraseUnusedOps(FuncOp Function);

} // namespace structurize

#endif

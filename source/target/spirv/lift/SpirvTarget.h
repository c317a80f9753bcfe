// The spirv dialect as the target of a plan. lift/TargetInterface.h and
// lift/Nest.h document the overrides.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_SPIRVTARGET_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_SPIRVTARGET_H

#include "lift/Nest.h"
#include "target/spirv/ir/Regions.h"
#include "target/spirv/lift/SpirvGlue.h"

namespace structurize {

class SpirvTarget final : public NestingInterface {
public:
  SpirvTarget(FuncOp Function, MergeTable Hints)
      : Function(Function), Pool(Function), Hints(std::move(Hints)) {}

  Location addedLocation() override { return Pool.Added; }
  Type flagType() override { return Pool.flagType(); }
  Value flag(uint32_t Number) override { return Pool.flag(Number); }
  Value unused(Type T) override { return Pool.unused(T); }
  Value boolean(bool IsTrue) override { return Pool.boolean(IsTrue); }
  bool isUnused(Value V) override { return ValuePool::isUnused(V); }
  bool mayPassAsArgument(Value V) override;
  uint32_t slotGroupOf(BlockArgument Argument) override;
  Value createEdgeTest(OpBuilder &Builder, Operation *Branch,
                       unsigned Successor) override;
  Value createSelect(OpBuilder &Builder, Value Condition, Value IfTrue,
                     Value IfFalse) override;

  Jumps getJumps(Operation *Terminator) override;
  bool isSwitch(Operation *Terminator) override {
    return isa<spirv::SwitchOp>(Terminator);
  }
  void setJumps(Operation *Terminator, ArrayRef<Jump> Edges) override;
  void redirect(Operation *Terminator, ArrayRef<Jump> Edges,
                ArrayRef<engine::BlockIndex> Places) override;
  void moveTerminator(Block &From, Block &To) override;
  void createJump(OpBuilder &Builder, Location At, const Jump &To) override;
  void createConditionalBranch(OpBuilder &Builder, Location At, Value Condition,
                               const Jump &IfTrue,
                               const Jump &IfFalse) override;
  void createFlagTest(OpBuilder &Builder, Value Flag, ArrayRef<Value> Cases,
                      ArrayRef<Jump> Edges) override;
  void createFlagSwitch(OpBuilder &Builder, Value Flag, ArrayRef<Value> Cases,
                        ArrayRef<Jump> Edges) override;
  void createUnreachable(OpBuilder &Builder) override;
  Operation *createPlaceholderExit(OpBuilder &Builder,
                                   ValueRange Values) override;

  Error restoreDominance() override;

  void declareConstruct(Block *Header, const DeclaredConstruct &Construct,
                        Block *HintOf) override;
  const DeclaredConstruct *constructOf(Block *Header) override;
  Operation *createConstruct(OpBuilder &Builder,
                             const DeclaredConstruct &Construct) override;
  void createMerge(OpBuilder &Builder) override;
  void createExit(OpBuilder &Builder, Location At, const Jump &To) override;

  FuncOp Function;
  ValuePool Pool;
  SpirvGlue Glue{Pool};
  /// Phis with the same number here may share a slot. chooseCarriers fills this
  /// in, and any other phi gets a group to itself.
  DenseMap<Value, uint32_t> SlotGroups;
  /// The merge instructions of the input.
  MergeTable Hints;
  /// The merge instructions of the output, which declareConstruct adds.
  MergeTable Merges;

private:
  void reuseDeadLabel(Block *B, Id Label);

  DenseSet<Id> ReusedLabels;
};

} // namespace structurize

#endif

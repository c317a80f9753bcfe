// The spirv dialect as the target of a plan. The single-exit form builds its
// flags, tests and constructs with it too.

#ifndef STRUCTURIZE_LIFT_SPIRVTARGET_H
#define STRUCTURIZE_LIFT_SPIRVTARGET_H

#include "ir/Regions.h"
#include "ir/ValuePool.h"

namespace structurize {

class SpirvTarget final : public TargetInterface {
public:
  SpirvTarget(FuncOp Function, MergeTable Hints)
      : Function(Function), Pool(Function), Hints(std::move(Hints)) {}

  Location addedLocation() override { return Pool.Added; }
  Type flagType() override { return Pool.flagType(); }
  Value flag(uint32_t Number) override { return Pool.flag(Number); }
  Value unused(Type T) override { return Pool.unused(T); }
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
  void createFlagTest(OpBuilder &Builder, Value Flag, ArrayRef<Value> Cases,
                      ArrayRef<Jump> Edges) override;
  void createFlagSwitch(OpBuilder &Builder, Value Flag, ArrayRef<Value> Cases,
                        ArrayRef<Jump> Edges) override;
  void createUnreachable(OpBuilder &Builder) override;

  Error restoreDominance() override;

  void declareConstruct(Block *Header, const DeclaredConstruct &Own,
                        Block *HintOf) override;
  const DeclaredConstruct *constructOf(Block *Header) override;
  Operation *createConstruct(OpBuilder &Builder,
                             const DeclaredConstruct &Own) override;
  void createMerge(OpBuilder &Builder) override;
  void createExit(OpBuilder &Builder, Location At, const Jump &To) override;

  FuncOp Function;
  ValuePool Pool;
  /// For the phis that can meet others on their way.
  DenseMap<Value, uint32_t> SlotGroups;
  /// The merge instructions of the input, and those of the output.
  MergeTable Hints;
  MergeTable Merges;

private:
  void reviveLabel(Block *Dead, Id Label);

  DenseSet<Id> Revived;
};

} // namespace structurize

#endif

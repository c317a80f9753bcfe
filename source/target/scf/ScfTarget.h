// The target of a plan for the cf and scf dialects. Branches are those of cf. A
// construct becomes an scf.execute_region, until Close.h makes the real op.

#ifndef STRUCTURIZE_TARGET_SCF_SCFTARGET_H
#define STRUCTURIZE_TARGET_SCF_SCFTARGET_H

#include "lift/Nest.h"
#include "target/scf/Attributes.h"
#include "target/scf/GlueOps.h"

namespace structurize {

class ScfTarget final : public NestingInterface {
public:
  explicit ScfTarget(Region &Body) : Glue(Body) {}

  Location addedLocation() override { return Glue.At; }
  Type flagType() override;
  Value flag(uint32_t Number) override;
  Value boolean(bool IsTrue) override { return Glue.boolean(IsTrue); }
  bool isUnused(Value V) override { return Glue.isUnused(V); }
  Value unused(Type T) override { return Glue.unused(T); }
  uint32_t slotGroupOf(BlockArgument) override { return 0; }
  Value createEdgeTest(OpBuilder &, Operation *Branch, unsigned) override {
    return cast<cf::CondBranchOp>(Branch).getCondition();
  }
  Value createSelect(OpBuilder &Builder, Value Condition, Value IfTrue,
                     Value IfFalse) override;

  Jumps getJumps(Operation *Terminator) override;
  bool isSwitch(Operation *Terminator) override {
    return isa<cf::SwitchOp>(Terminator);
  }
  void setJumps(Operation *Terminator, ArrayRef<Jump> Edges) override;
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
                                   ValueRange Values) override {
    return scf::YieldOp::create(Builder, Glue.At, Values);
  }

  void declareConstruct(Block *Header, const DeclaredConstruct &Construct,
                        Block *HintOf) override;
  const DeclaredConstruct *constructOf(Block *Header) override;
  Operation *createConstruct(OpBuilder &Builder,
                             const DeclaredConstruct &Construct) override;
  void createMerge(OpBuilder &Builder) override;
  void createExit(OpBuilder &Builder, Location At, const Jump &To) override;

  /// Edges holds the default, and then one jump for each case.
  void createSwitch(OpBuilder &Builder, Location At, Value Tested,
                    ArrayRef<APInt> Cases, ArrayRef<Jump> Edges);

  GlueOps Glue;
  /// For each loop header, the attributes that its back edges had in the input.
  /// They are given to the op of its loop.
  LoopAttributeTable LoopAttributes;
  /// The constructs in the order in which they end, so inner ones come first.
  std::vector<scf::ExecuteRegionOp> Constructs;

private:
  struct Declaration : DeclaredConstruct {
    Block *HintOf = nullptr;
  };

  DenseMap<Block *, Declaration> Declared;
};

} // namespace structurize

#endif

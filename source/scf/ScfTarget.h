// The target for cf and scf. Branches are those of cf. A construct becomes an
// scf.execute_region, until it is closed.

#ifndef STRUCTURIZE_SCF_SCFTARGET_H
#define STRUCTURIZE_SCF_SCFTARGET_H

#include "apply/TargetInterface.h"
#include "scf/GlueOps.h"

namespace structurize {

class ScfTarget final : public TargetInterface {
public:
  explicit ScfTarget(Region &Body) : Glue(Body) {}

  Location addedLocation() override { return Glue.At; }
  Type flagType() override;
  Value flag(uint32_t Number) override;
  Value unused(Type T) override { return Glue.poison(T); }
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
  void redirect(Operation *Terminator, ArrayRef<Jump> Edges,
                ArrayRef<engine::BlockIndex> Places) override;
  void moveTerminator(Block &From, Block &To) override;
  void createJump(OpBuilder &Builder, Location At, const Jump &To) override;
  void createFlagTest(OpBuilder &Builder, Value Flag, ArrayRef<Value> Cases,
                      ArrayRef<Jump> Edges) override;
  void createFlagSwitch(OpBuilder &Builder, Value Flag, ArrayRef<Value> Cases,
                        ArrayRef<Jump> Edges) override;
  void createUnreachable(OpBuilder &Builder) override;

  /// Memory cannot hold a value of every type, so all stay arguments.
  /// LoopVariables has left nothing to restore.
  Error restoreDominance() override { return Error::success(); }

  void declareConstruct(Block *Header, const DeclaredConstruct &Own,
                        Block *HintOf) override;
  const DeclaredConstruct *constructOf(Block *Header) override;
  Operation *createConstruct(OpBuilder &Builder,
                             const DeclaredConstruct &Own) override;
  void createMerge(OpBuilder &Builder) override;
  void createExit(OpBuilder &Builder, Location At, const Jump &To) override;

  void createTwoWay(OpBuilder &Builder, Location At, Value Condition,
                    const Jump &IfTrue, const Jump &IfFalse);
  /// Edges has the default first.
  void createSwitch(OpBuilder &Builder, Location At, Value Tested,
                    ArrayRef<APInt> Cases, ArrayRef<Jump> Edges);

  GlueOps Glue;
  /// The attributes of the back edges to a block, which its loop gets.
  DenseMap<Block *, mlir::NamedAttrList> LoopAttributes;
  /// Each comes after those that it holds, and after earlier ones.
  std::vector<scf::ExecuteRegionOp> Constructs;

private:
  struct Declaration : DeclaredConstruct {
    Block *HintOf = nullptr;
  };

  DenseMap<Block *, Declaration> Declared;
};

} // namespace structurize

#endif

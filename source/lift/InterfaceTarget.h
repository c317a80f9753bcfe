// The target of a plan for any dialect that has an mlir::CFGToSCFInterface.

#ifndef STRUCTURIZE_LIFT_INTERFACETARGET_H
#define STRUCTURIZE_LIFT_INTERFACETARGET_H

#include "lift/ArgumentFlow.h"

#include "mlir/Transforms/CFGToSCF.h"

namespace structurize {

/// Builds branches with the interface, and edits them with BranchOpInterface.
/// It has no selects, so the policy must allow none.
class InterfaceTarget final : public TargetInterface {
public:
  struct Construct : DeclaredConstruct {
    Block *Header;
    /// For a loop whose test only has to choose between its two edges: an op
    /// just before that test, whose operand is 1 if the loop goes on, or else
    /// 0.
    Operation *Condition = nullptr;
  };
  /// A branch that takes its first jump if Flag is Case, and else its second.
  struct FlagTest {
    Value Flag;
    Value Case;
  };

  /// Without SlotGroupOf, any two arguments of one type may share a slot.
  InterfaceTarget(Region &Body, mlir::CFGToSCFInterface &Interface,
                  function_ref<uint32_t(BlockArgument)> SlotGroupOf = {})
      : Body(Body), Interface(Interface), SlotGroupOf(SlotGroupOf) {}

  Location addedLocation() override { return flag(0).getLoc(); }
  Type flagType() override { return flag(0).getType(); }
  Value flag(uint32_t Number) override;
  Value boolean(bool IsTrue) override { return flag(IsTrue ? 1 : 0); }
  Value unused(Type T) override;
  bool isUnused(Value V) override { return Undefs.lookup(V.getType()) == V; }
  uint32_t slotGroupOf(BlockArgument Argument) override {
    return SlotGroupOf ? SlotGroupOf(Argument) : 0;
  }

  Value createEdgeTest(OpBuilder &, Operation *, unsigned) override;
  Value createSelect(OpBuilder &, Value, Value, Value) override;

  Jumps getJumps(Operation *Terminator) override;
  bool isSwitch(Operation *Terminator) override {
    return Terminator->getNumSuccessors() > 2;
  }
  void setJumps(Operation *Terminator, ArrayRef<Jump> Edges) override;
  void moveTerminator(Block &From, Block &To) override;
  void eraseBranch(Operation *Branch) override;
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

  void declareConstruct(Block *Header, const DeclaredConstruct &Declared,
                        Block *) override {
    Constructs.push_back({Declared, Header});
  }

  /// What applyPlan has declared, in the order of the headers.
  llvm::MutableArrayRef<Construct> constructs() { return Constructs; }
  /// Returns nothing unless Branch is an added test of a flag with two edges.
  /// Its Flag is good only until a construct is closed.
  std::optional<FlagTest> flagTestOf(Operation *Branch) const {
    auto It = FlagTests.find(Branch);
    return It == FlagTests.end() ? std::nullopt : std::optional(It->second);
  }
  RegionArgumentFlow::OperandPlaces locateOperands(Operation *Terminator);
  /// Whether the interface could not make an unreachable terminator.
  bool hasFailed() const { return HasFailed; }
  /// Erases the flags and undefined values that have no uses. No other method
  /// may be called afterwards.
  void eraseUnusedConstants();

  Region &Body;
  mlir::CFGToSCFInterface &Interface;

private:
  /// The operands of a switch's edges, taken out of it. See detachOperands.
  struct DetachedOperands {
    /// Has them as its operands, successor by successor.
    Operation *Holder = nullptr;
    SmallVector<unsigned> CountPerSuccessor;
  };

  DetachedOperands &detachOperands(Operation *Switch);
  Operation *createFlagBranch(OpBuilder &Builder, Value Flag,
                              ArrayRef<Value> Cases, ArrayRef<Jump> Edges);
  void noteOrder(Operation *Branch, ArrayRef<Block *> Targets);

  function_ref<uint32_t(BlockArgument)> SlotGroupOf;
  DenseMap<uint32_t, Value> Flags;
  DenseMap<Value, unsigned> FlagNumbers;
  DenseMap<Type, Value> Undefs;
  DenseMap<Operation *, DetachedOperands> Detached;
  /// The interface may order the successors of a flag test as it likes. For
  /// each such test, this has the successor that belongs to each jump.
  DenseMap<Operation *, SmallVector<unsigned>> SuccessorOfJump;
  DenseMap<Operation *, FlagTest> FlagTests;
  std::vector<Construct> Constructs;
  bool HasFailed = false;
};

} // namespace structurize

#endif

// Builds the spirv dialect's branches, selections and loops.

#include "target/spirv/lift/SpirvTarget.h"

#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/repair/Repair.h"

namespace structurize {

/// No phi may hold an image or the like, nor the payload of OpEmitMeshTasksEXT,
/// which is a global variable. Repair rematerializes those where they are used.
bool SpirvTarget::mayPassAsArgument(Value V) {
  TypeKind Kind = kindOf(V.getType(), Function);
  Operation *Definition = V.getDefiningOp();
  bool IsGlobalPointer =
      Kind == TypeKind::Pointer && Definition && isGlobal(Definition);
  return carryRulesOf(Kind).ByPhi && !IsGlobalPointer;
}

uint32_t SpirvTarget::slotGroupOf(BlockArgument Argument) {
  // Every number in the table is less than its size, so that is a new group.
  return SlotGroups.try_emplace(Argument, SlotGroups.size()).first->second;
}

/// No two labels of a switch that may be folded have the same target, so each
/// successor belongs to one literal.
Value SpirvTarget::createEdgeTest(OpBuilder &Builder, Operation *Branch,
                                  unsigned Successor) {
  auto Switch = dyn_cast<spirv::SwitchOp>(Branch);
  if (!Switch)
    return cast<spirv::BranchConditionalOp>(Branch).getCondition();
  Value Selector = Switch.getSelector();
  return spirv::IEqualOp::create(
      Builder, Pool.Added, Selector,
      Pool.constant(Selector.getType(), caseLiterals(Switch)[Successor - 1]));
}

Value SpirvTarget::createSelect(OpBuilder &Builder, Value Condition,
                                Value IfTrue, Value IfFalse) {
  return Glue.select(Builder, Condition, IfTrue, IfFalse);
}

Jumps SpirvTarget::getJumps(Operation *Terminator) {
  return structurize::getJumps(Terminator);
}

void SpirvTarget::setJumps(Operation *Terminator, ArrayRef<Jump> Edges) {
  structurize::setJumps(Terminator, Edges);
}

/// A switch is rebuilt with its cases in layout order. SPIR-V requires that of
/// a case that falls through: its labels must be adjacent, and come just before
/// those of the case that it falls into.
void SpirvTarget::redirect(Operation *Terminator, ArrayRef<Jump> Edges,
                           ArrayRef<engine::BlockIndex> Places) {
  auto Switch = dyn_cast<spirv::SwitchOp>(Terminator);
  if (!Switch)
    return setJumps(Terminator, Edges);
  DenseMap<Block *, unsigned> EdgeTo;
  for (Block *Old : Switch->getSuccessors())
    EdgeTo.try_emplace(Old, EdgeTo.size());
  SmallVector<std::pair<unsigned, APInt>> Cases;
  for (auto [Old, Literal] :
       llvm::zip(Switch.getTargets(), caseLiterals(Switch)))
    Cases.emplace_back(EdgeTo[Old], Literal);
  llvm::sort(Cases, [&](const auto &A, const auto &B) {
    return A.first == B.first ? A.second.ult(B.second)
                              : Places[A.first] < Places[B.first];
  });
  Jumps Sorted{Edges[0]};
  for (unsigned EdgeIndex : llvm::make_first_range(Cases))
    Sorted.push_back(Edges[EdgeIndex]);
  OpBuilder Builder(Switch);
  createSwitch(Builder, Switch.getLoc(), Switch.getSelector(),
               llvm::to_vector(llvm::make_second_range(Cases)), Sorted);
  Switch.erase();
}

/// A debug scope or line ends with its block. So the new block repeats the last
/// of each kind, and the terminator keeps its place in the source.
void SpirvTarget::moveTerminator(Block &From, Block &To) {
  OpBuilder Builder = OpBuilder::atBlockEnd(&To);
  for (auto Markers : {std::pair(DebugOp::Scope, DebugOp::NoScope),
                       std::pair(DebugOp::Line, DebugOp::NoLine)})
    for (Operation &Inst : llvm::reverse(From))
      if (DebugOp Marker = debugOpOf(&Inst);
          Marker == Markers.first || Marker == Markers.second) {
        Builder.clone(Inst)->setLoc(Pool.Added);
        break;
      }
  From.back().moveBefore(&To, To.end());
}

void SpirvTarget::createJump(OpBuilder &Builder, Location At, const Jump &To) {
  spirv::BranchOp::create(Builder, At, To.Target, To.Arguments);
}

void SpirvTarget::createConditionalBranch(OpBuilder &Builder, Location At,
                                          Value Condition, const Jump &IfTrue,
                                          const Jump &IfFalse) {
  spirv::BranchConditionalOp::create(Builder, At, Condition, IfTrue.Target,
                                     IfTrue.Arguments, IfFalse.Target,
                                     IfFalse.Arguments);
}

void SpirvTarget::createFlagTest(OpBuilder &Builder, Value Flag,
                                 ArrayRef<Value> Cases, ArrayRef<Jump> Edges) {
  createCheapestFlagTest(Builder, Glue, Flag, Cases, Edges);
}

void SpirvTarget::createFlagSwitch(OpBuilder &Builder, Value Flag,
                                   ArrayRef<Value> Cases,
                                   ArrayRef<Jump> Edges) {
  assert(Cases.size() + 1 == Edges.size() && "the last edge is the default");
  SmallVector<APInt> Literals;
  for (Value Constant : Cases)
    Literals.push_back(*constantOf(Constant));
  Jumps DefaultFirst{Edges.back()};
  llvm::append_range(DefaultFirst, Edges.drop_back());
  createSwitch(Builder, Pool.Added, Flag, Literals, DefaultFirst);
}

void SpirvTarget::createUnreachable(OpBuilder &Builder) {
  spirv::UnreachableOp::create(Builder, Pool.Added);
}

Operation *SpirvTarget::createPlaceholderExit(OpBuilder &Builder,
                                              ValueRange Values) {
  return EndOp::create(Builder, Pool.Added, "Exit", Values,
                       {static_cast<int32_t>(Op::OpNop)}, {},
                       /*convergent=*/false);
}

Error SpirvTarget::restoreDominance() {
  FlowGraph Flow(Function, FlowGraph::FormHint::Flat);
  return structurize::restoreDominance(Function, Flow, Pool,
                                       Carrier::Variables);
}

void SpirvTarget::declareConstruct(Block *Header,
                                   const DeclaredConstruct &Construct,
                                   Block *HintOf) {
  MergeInstruction &Declared = Merges[Header] = {Construct};
  auto Hint = Hints.find(HintOf);
  if (Hint == Hints.end() || Hint->second.IsLoop != Construct.IsLoop)
    return;
  Declared.Control = Hint->second.Control;
  reuseDeadLabel(Construct.Merge, Hint->second.DeadMerge);
  reuseDeadLabel(Construct.Continue, Hint->second.DeadContinue);
}

/// The input's merge instruction may have named an unreachable block, which was
/// erased. If the block B in its place is unreachable too, it gets that id.
void SpirvTarget::reuseDeadLabel(Block *B, Id Label) {
  if (Label == 0 || !B || !B->hasNoPredecessors() ||
      !ReusedLabels.insert(Label).second)
    return;
  OpBuilder Builder = OpBuilder::atBlockBegin(B);
  LabelOp::create(Builder, Pool.Added, static_cast<int32_t>(Label));
}

const DeclaredConstruct *SpirvTarget::constructOf(Block *Header) {
  auto It = Merges.find(Header);
  return It == Merges.end() ? nullptr : &It->second;
}

Operation *SpirvTarget::createConstruct(OpBuilder &Builder,
                                        const DeclaredConstruct &Construct) {
  return structurize::createConstruct(
      Builder, Pool.Added, Construct.IsLoop,
      static_cast<const MergeInstruction &>(Construct).Control);
}

void SpirvTarget::createMerge(OpBuilder &Builder) {
  spirv::MergeOp::create(Builder, Pool.Added);
}

void SpirvTarget::createExit(OpBuilder &Builder, Location At, const Jump &To) {
  // A merge block is the last of its region.
  bool IsMerge = !To.Target->getNextNode();
  if (!IsMerge)
    ContinueOp::create(Builder, At, To.Arguments);
  else if (isa<spirv::LoopOp>(To.Target->getParentOp()))
    BreakOp::create(Builder, At, To.Arguments);
  else
    SwitchBreakOp::create(Builder, At, To.Arguments);
}

} // namespace structurize

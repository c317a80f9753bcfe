// Builds the spirv dialect's branches, selections and loops.

#include "lift/SpirvTarget.h"

#include "ir/Instructions.h"
#include "ir/Jumps.h"
#include "repair/Repair.h"
#include "tidy/Tidy.h"

namespace structurize {

uint32_t SpirvTarget::slotGroupOf(BlockArgument Argument) {
  // The groups that were given are fewer than their phis, so this one is new.
  return SlotGroups.try_emplace(Argument, SlotGroups.size()).first->second;
}

/// A switch that may fold has no two labels with one target.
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
  return structurize::createSelect(Builder, Pool.Added, Condition, IfTrue,
                                   IfFalse);
}

Jumps SpirvTarget::getJumps(Operation *Terminator) {
  return structurize::getJumps(Terminator);
}

void SpirvTarget::setJumps(Operation *Terminator, ArrayRef<Jump> Edges) {
  structurize::setJumps(Terminator, Edges);
}

/// A switch lists its cases in layout order, which keeps equal labels adjacent
/// and puts a case just before the one it falls into.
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
  for (unsigned Taken : llvm::make_first_range(Cases))
    Sorted.push_back(Edges[Taken]);
  OpBuilder Builder(Switch);
  createSwitch(Builder, Switch.getLoc(), Switch.getSelector(),
               llvm::to_vector(llvm::make_second_range(Cases)), Sorted);
  Switch.erase();
}

/// A debug scope or line ends with its block, so the new one repeats them.
void SpirvTarget::moveTerminator(Block &From, Block &To) {
  OpBuilder Builder = OpBuilder::atBlockEnd(&To);
  for (auto Markers : {std::pair(DebugOp::Scope, DebugOp::NoScope),
                       std::pair(DebugOp::Line, DebugOp::NoLine)})
    for (Operation &Inst : llvm::reverse(From))
      if (DebugOp Own = debugOpOf(&Inst);
          Own == Markers.first || Own == Markers.second) {
        Builder.clone(Inst)->setLoc(Pool.Added);
        break;
      }
  From.back().moveBefore(&To, To.end());
}

void SpirvTarget::createJump(OpBuilder &Builder, Location At, const Jump &To) {
  spirv::BranchOp::create(Builder, At, To.Target, To.Arguments);
}

void SpirvTarget::createFlagTest(OpBuilder &Builder, Value Flag,
                                 ArrayRef<Value> Cases, ArrayRef<Jump> Edges) {
  if (Edges.size() == 1)
    return createJump(Builder, Pool.Added, Edges[0]);
  if (Edges.size() > 2)
    return createFlagSwitch(Builder, Flag, Cases, Edges);
  Value Matches = spirv::IEqualOp::create(Builder, Pool.Added, Flag, Cases[0]);
  spirv::BranchConditionalOp::create(Builder, Pool.Added, Matches,
                                     Edges[0].Target, Edges[0].Arguments,
                                     Edges[1].Target, Edges[1].Arguments);
}

void SpirvTarget::createFlagSwitch(OpBuilder &Builder, Value Flag,
                                   ArrayRef<Value> Cases,
                                   ArrayRef<Jump> Edges) {
  assert(Cases.size() + 1 == Edges.size());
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

Error SpirvTarget::restoreDominance() {
  FlowGraph Flow(Function, FlowGraph::Form::Flat);
  return structurize::restoreDominance(Function, Flow, Pool,
                                       Carrier::Variables);
}

void SpirvTarget::declareConstruct(Block *Header, const DeclaredConstruct &Own,
                                   Block *HintOf) {
  MergeInstruction &Declared = Merges[Header] = {Own};
  auto Hint = Hints.find(HintOf);
  if (Hint == Hints.end() || Hint->second.IsLoop != Own.IsLoop)
    return;
  Declared.Control = Hint->second.Control;
  reviveLabel(Own.Merge, Hint->second.DeadMerge);
  reviveLabel(Own.Continue, Hint->second.DeadContinue);
}

/// An unreachable block that the input named keeps its id.
void SpirvTarget::reviveLabel(Block *Dead, Id Label) {
  if (Label == 0 || !Dead || !Dead->hasNoPredecessors() ||
      !Revived.insert(Label).second)
    return;
  OpBuilder Builder = OpBuilder::atBlockBegin(Dead);
  LabelOp::create(Builder, Pool.Added, static_cast<int32_t>(Label));
}

const DeclaredConstruct *SpirvTarget::constructOf(Block *Header) {
  auto Found = Merges.find(Header);
  return Found == Merges.end() ? nullptr : &Found->second;
}

Operation *SpirvTarget::createConstruct(OpBuilder &Builder,
                                        const DeclaredConstruct &Own) {
  return structurize::createConstruct(
      Builder, Pool.Added, Own.IsLoop,
      static_cast<const MergeInstruction &>(Own).Control);
}

void SpirvTarget::createMerge(OpBuilder &Builder) {
  spirv::MergeOp::create(Builder, Pool.Added);
}

void SpirvTarget::createExit(OpBuilder &Builder, Location At, const Jump &To) {
  bool IsMerge = !To.Target->getNextNode();
  if (!IsMerge)
    ContinueOp::create(Builder, At, To.Arguments);
  else if (isa<spirv::LoopOp>(To.Target->getParentOp()))
    BreakOp::create(Builder, At, To.Arguments);
  else
    SwitchBreakOp::create(Builder, At, To.Arguments);
}

} // namespace structurize

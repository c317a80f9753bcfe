// The exit is an edge multiplexer among the kinds of return, cut in two. The
// block with its arguments stands in the region, where the plan sees it as the
// only exit. Its branch stays outside until restore() joins the two again.

#include "lift/UnifyReturns.h"

#include "engine/graph/Cycles.h"
#include "lift/Blocks.h"
#include "lift/EdgeMultiplexer.h"
#include "lift/RegionGraph.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <map>

namespace structurize {

using ReturnGroup = SmallVector<Operation *>;

/// Groups the returns by kind, in the order in which the kinds first appear. An
/// operand that no argument may hold is part of the kind.
static std::vector<ReturnGroup> groupReturns(Region &Body,
                                             TargetInterface &Target) {
  std::vector<ReturnGroup> Groups;
  std::map<SmallVector<const void *>, size_t> GroupOfKind;
  for (Block &B : Body) {
    Operation *Return = &B.back();
    if (Return->getNumSuccessors() != 0)
      continue;
    SmallVector<const void *> Kind{
        Return->getName().getAsOpaquePointer(),
        Return->getPropertiesAsAttribute().getAsOpaquePointer(),
        Return->getDiscardableAttrDictionary().getAsOpaquePointer(),
        mlir::FunctionType::get(Return->getContext(), Return->getOperandTypes(),
                                Return->getResultTypes())
            .getAsOpaquePointer()};
    for (Value Operand : Return->getOperands())
      Kind.push_back(Target.mayPassAsArgument(Operand)
                         ? nullptr
                         : Operand.getAsOpaquePointer());
    auto [It, IsNew] = GroupOfKind.try_emplace(Kind, Groups.size());
    if (IsNew)
      Groups.emplace_back();
    Groups[It->second].push_back(Return);
  }
  return Groups;
}

/// Appends a block with one return that stands for the whole group.
static Block *createSharedReturn(const ReturnGroup &Returns, Region &Into,
                                 TargetInterface &Target) {
  OpBuilder Builder(Target.addedLocation().getContext());
  Block *Kind = appendBlock(Builder, Into, {}, Target.addedLocation());
  Operation *Shared = Builder.clone(*Returns.front());
  for (OpOperand &Operand : Shared->getOpOperands())
    if (Target.mayPassAsArgument(Operand.get()))
      Operand.set(
          Kind->addArgument(Operand.get().getType(), Target.addedLocation()));
  Shared->setLoc(Builder.getFusedLoc(llvm::map_to_vector(
      Returns, [](Operation *Return) { return Return->getLoc(); })));
  return Kind;
}

static void replaceUnreachables(Region &Body, TargetInterface &Target,
                                function_ref<bool(Operation *)> IsUnreachable) {
  SmallVector<Operation *> DeadEnds, Returns;
  for (Block &B : Body)
    if (B.hasNoSuccessors())
      (IsUnreachable(&B.back()) ? DeadEnds : Returns).push_back(&B.back());
  if (Returns.empty())
    return;
  for (Operation *DeadEnd : DeadEnds) {
    Operation *Return = OpBuilder(DeadEnd).clone(*Returns.front());
    for (OpOperand &Operand : Return->getOpOperands())
      Operand.set(Target.unused(Operand.get().getType()));
    DeadEnd->erase();
  }
}

UnifiedReturns::UnifiedReturns(Region &Body, TargetInterface &Target,
                               function_ref<bool(Operation *)> IsUnreachable)
    : Body(Body), Target(Target) {
  if (IsUnreachable)
    replaceUnreachables(Body, Target, IsUnreachable);
  Location At = Target.addedLocation();
  OpBuilder Builder(At.getContext());
  std::vector<ReturnGroup> Groups = groupReturns(Body, Target);
  for (const ReturnGroup &Returns : Groups)
    Kinds.push_back(createSharedReturn(Returns, Detached, Target));
  if (Kinds.empty()) {
    Kinds.push_back(appendBlock(Builder, Detached, {}, At));
    Target.createUnreachable(Builder);
  }

  SlotTable Slots(Target);
  EdgeMultiplexer Multiplexer(Target, Slots, Kinds);
  Block *Exit =
      appendBlock(Builder, Body, Multiplexer.entry()->getArgumentTypes(), At);
  Placeholder = Target.createPlaceholderExit(Builder, Exit->getArguments());
  for (auto [Returns, Kind] : llvm::zip(Groups, Kinds))
    for (Operation *Return : Returns) {
      Jump Edge{Kind, {}};
      llvm::copy_if(Return->getOperands(), std::back_inserter(Edge.Arguments),
                    [&](Value V) { return Target.mayPassAsArgument(V); });
      Builder.setInsertionPoint(Return);
      Target.createJump(Builder, Return->getLoc(),
                        {Exit, Multiplexer.route(Edge).Arguments});
      Return->erase();
    }
}

SmallVector<Block *> UnifiedReturns::connectEndlessLoops() {
  Jump NeverTaken{exit(), {}};
  for (Type T : exit()->getArgumentTypes())
    NeverTaken.Arguments.push_back(Target.unused(T));

  SmallVector<Block *> Headers;
  RegionGraph Flow(Body);
  forEachCycle(Flow.Graph, [&](const Cycle &Outermost) {
    auto StaysInside = [&](Node From) {
      return llvm::all_of(Flow.Graph.successors(From), [&](Node To) {
        return llvm::binary_search(Outermost.Nodes, To);
      });
    };
    if (llvm::all_of(Outermost.Nodes, StaysInside))
      Headers.push_back(Flow.Blocks[Outermost.Entries.front()]);
    // Inner cycles are skipped, since each has an edge to the rest of this one.
    return false;
  });
  for (Block *Header : Headers) {
    Block *Code = Header->splitBlock(Header->begin());
    auto Builder = OpBuilder::atBlockEnd(Header);
    Target.createConditionalBranch(Builder, Target.addedLocation(),
                                   Target.boolean(true), {Code, {}},
                                   NeverTaken);
  }
  return Headers;
}

void UnifiedReturns::restore() {
  Block &Exit = *exit();
  Block *Dispatch = &Detached.front();
  Body.getBlocks().splice(Body.end(), Detached.getBlocks());
  absorbBlock(Exit, Dispatch, Placeholder->getOperands());
  if (Kinds.size() == 1)
    absorbBlock(Exit, Kinds[0], Target.getJumps(&Exit.back())[0].Arguments);
}

} // namespace structurize

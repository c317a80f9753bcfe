// A block's label and phis stay with its first part, and its terminator goes
// with the last. A selection merge follows the terminator. A loop merge has to
// stay in the block that the back edge enters, so a header gets one more split:
//
//     H: phis                   H:  phis; loop merge; branch H1
//        a                      H1: a; selection merge H2; branch C1, C2
//        I               =>     C1: first case; branch H2
//        b                      C2: second case; branch H2
//        loop merge             H2: phis of the cases; I; b
//        terminator                 terminator

#include "spirv/mend/BlockSplitter.h"

namespace structurize {

void BlockSplitter::willSplitAt(const Instruction &I) {
  auto [It, IsNew] = Splits.try_emplace(I.InBlock);
  if (IsNew)
    It->second = {&I, Edits.additions().freshId(),
                  F.Blocks[I.InBlock].Body.begin()};
  It->second.LastPoint = &I;
}

Id BlockSplitter::lastLabel(Node Block) const {
  auto It = Splits.find(Block);
  return It == Splits.end() ? F.Blocks[Block].Label : It->second.LastLabel;
}

/// A line or a debug scope ends with its block. This appends the markers that
/// are in force at UpTo, so that a new block goes on with the same ones.
void BlockSplitter::repeatMarkers(const Instruction &UpTo, Words &Into) {
  SplitBlock &Split = Splits[UpTo.InBlock];
  for (; Split.NextToScan < &UpTo; ++Split.NextToScan) {
    const Instruction *I = Split.NextToScan;
    DebugOp Kind = I->debugOp();
    if (isLineMarker(I->opcode()))
      Split.Line = I;
    else if (Kind == DebugOp::Scope || Kind == DebugOp::NoScope)
      Split.DebugScope = I;
    else if (Kind == DebugOp::Line || Kind == DebugOp::NoLine)
      Split.DebugLine = I;
  }
  for (const Instruction *Marker :
       {Split.Line, Split.DebugScope, Split.DebugLine})
    if (Marker && Marker->Result != 0)
      Edits.clone(Into, *Marker, Marker->words());
    else if (Marker)
      llvm::append_range(Into, Marker->words());
}

void BlockSplitter::insertSelection(
    const Instruction &I, Id Selector, ArrayRef<uint32_t> CaseValues,
    function_ref<void(size_t Case, Id Label, Words &)> WriteCase,
    function_ref<void(Words &)> WriteJoin) {
  assert(Splits.contains(I.InBlock) && "the split must have been announced");
  assert(!CaseValues.empty() && "a selection needs a case");
  Additions &Added = Edits.additions();
  Words &Out = Edits.before(I);
  Id Merge = Splits[I.InBlock].LastPoint == &I ? lastLabel(I.InBlock)
                                               : Added.freshId();
  SmallVector<Id> Labels(CaseValues.size());
  for (Id &Label : Labels)
    Label = Added.freshId();

  SmallVector<uint32_t> Branch{Selector, Labels.back()};
  if (Labels.size() == 2) {
    Id FirstValue = Added.word(CaseValues[0]);
    Id IsFirst =
        Edits.emit(Out, Op::OpIEqual, Added.boolType(), {Selector, FirstValue});
    Branch = {IsFirst, Labels[0], Labels[1]};
  } else {
    for (auto [CaseValue, Label] : llvm::zip(CaseValues.drop_back(), Labels))
      Branch.append({CaseValue, Label});
  }
  appendInstruction(Out, Op::OpSelectionMerge, {Merge, 0});
  appendInstruction(
      Out, Labels.size() == 2 ? Op::OpBranchConditional : Op::OpSwitch, Branch);
  for (auto [Case, Label] : llvm::enumerate(Labels)) {
    appendInstruction(Out, Op::OpLabel, {Label});
    repeatMarkers(I, Out);
    WriteCase(Case, Label, Out);
    appendInstruction(Out, Op::OpBranch, {Merge});
  }
  appendInstruction(Out, Op::OpLabel, {Merge});
  WriteJoin(Out);
  repeatMarkers(I, Out);
}

/// Moves the merge instructions of a split block to the parts that they belong
/// in. A DebugFunctionDefinition has to stay in the function's first block, so
/// it moves ahead of the first split.
void BlockSplitter::placeMerges(Node Block) {
  const BasicBlock &Original = F.Blocks[Block];
  bool HeadsLoop = llvm::any_of(F.Graph.predecessors(Block), [&](Node From) {
    return Ranks[From] >= Ranks[Block];
  });
  Words Header;
  Id BodyLabel;
  for (const Instruction &I : Original.Body) {
    if (I.debugOp() == DebugOp::FunctionDefinition && &I >= &startOf(Original))
      Edits.before(startOf(Original))
          .insert(Edits.before(startOf(Original)).begin(), I.Begin,
                  I.words().end());
    else if (!isMerge(I.opcode()))
      continue;
    Words Moved = std::exchange(Edits.replacement(I), {});
    if (I.is(Op::OpLoopMerge) && HeadsLoop) {
      BodyLabel = BodyLabel != 0 ? BodyLabel : Edits.additions().freshId();
      // Only a loop of one block may have its header as its continue target.
      Moved[2] = Moved[2] == Original.Label ? BodyLabel : Id(Moved[2]);
      llvm::append_range(Header, Moved);
    } else if (isMerge(I.opcode())) {
      llvm::append_range(Edits.before(Original.terminator()), Moved);
    }
  }
  if (Header.empty())
    return;
  appendInstruction(Header, Op::OpBranch, {BodyLabel});
  appendInstruction(Header, Op::OpLabel, {BodyLabel});
  // The scan for markers starts again, since this split is the block's first.
  Splits[Block] = {.LastLabel = lastLabel(Block),
                   .NextToScan = Original.Body.begin()};
  repeatMarkers(startOf(Original), Header);
  Words &Start = Edits.before(startOf(Original));
  Start.insert(Start.begin(), Header.begin(), Header.end());
}

void BlockSplitter::finish() {
  for (Node Block : F.Graph.nodes())
    if (Splits.contains(Block))
      placeMerges(Block);
  for (const Instruction &I : F.All)
    for (size_t Word = 4; I.is(Op::OpPhi) && Word < I.size(); Word += 2)
      if (Node From = M.block(F, I.id(Word));
          Splits.contains(From) && !Edits.isErased(I))
        Edits.replacement(I)[Word] = lastLabel(From);
}

} // namespace structurize

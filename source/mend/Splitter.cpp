// A block's label and phis stay with its first part and its terminator goes
// with the last. A loop's merge instruction stays in the header:
//
//     H: phis; a; I; b;     =>     H: phis; loop merge -> a; selection
//        loop merge; branch                     -> cases of I -> b; branch

#include "mend/Splitter.h"

namespace structurize {

void BlockSplitter::willSplitAt(const Instruction &I) {
  auto [Found, IsNew] = Splits.try_emplace(I.InBlock);
  if (IsNew)
    Found->second = {&I, Edits.added().freshId(),
                     F.Blocks[I.InBlock].Body.begin()};
  Found->second.Last = &I;
}

Id BlockSplitter::lastLabel(Node Block) const {
  auto Found = Splits.find(Block);
  return Found == Splits.end() ? F.Blocks[Block].Label
                               : Found->second.LastLabel;
}

/// A line or a debug scope ends with its block.
void BlockSplitter::repeatMarkers(const Instruction &UpTo, Words &Into) {
  Split &Own = Splits[UpTo.InBlock];
  for (; Own.Scanned < &UpTo; ++Own.Scanned) {
    DebugOp Kind = Own.Scanned->debugOp();
    if (isLineMarker(Own.Scanned->opcode()))
      Own.Markers[0] = Own.Scanned;
    else if (Kind == DebugOp::Scope || Kind == DebugOp::NoScope)
      Own.Markers[1] = Own.Scanned;
    else if (Kind == DebugOp::Line || Kind == DebugOp::NoLine)
      Own.Markers[2] = Own.Scanned;
  }
  for (const Instruction *Marker : Own.Markers)
    if (Marker && Marker->Result != 0)
      Edits.repeat(Into, *Marker, Marker->words());
    else if (Marker)
      llvm::append_range(Into, Marker->words());
}

void BlockSplitter::select(
    const Instruction &I, Id Selector, ArrayRef<uint32_t> Numbers,
    function_ref<void(size_t Case, Id Label, Words &)> WriteCase,
    function_ref<void(Words &)> WriteJoin) {
  Additions &Added = Edits.added();
  Words &Out = Edits.before(I);
  Id Merge =
      Splits[I.InBlock].Last == &I ? lastLabel(I.InBlock) : Added.freshId();
  SmallVector<Id> Labels(Numbers.size());
  for (Id &Label : Labels)
    Label = Added.freshId();

  SmallVector<uint32_t> Branch{Selector, Labels.back()};
  if (Labels.size() == 2) {
    Id First = Added.word(Numbers[0]);
    Id IsFirst =
        Edits.emit(Out, Op::OpIEqual, Added.boolType(), {Selector, First});
    Branch = {IsFirst, Labels[0], Labels[1]};
  } else {
    for (auto [Number, Label] : llvm::zip(Numbers.drop_back(), Labels))
      Branch.append({Number, Label});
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

void BlockSplitter::placeMerges(Node Block) {
  const BasicBlock &Own = F.Blocks[Block];
  bool HeadsLoop = llvm::any_of(F.Graph.predecessors(Block), [&](Node From) {
    return Ranks[From] >= Ranks[Block];
  });
  Words Header;
  Id Rest;
  for (const Instruction &I : Own.Body) {
    if (I.debugOp() == DebugOp::FunctionDefinition && &I >= &startOf(Own))
      Edits.before(startOf(Own))
          .insert(Edits.before(startOf(Own)).begin(), I.Begin, I.words().end());
    else if (!isMerge(I.opcode()))
      continue;
    Words Moved = std::exchange(Edits.instead(I), {});
    if (I.is(Op::OpLoopMerge) && HeadsLoop) {
      Rest = Rest != 0 ? Rest : Edits.added().freshId();
      // Only a loop of one block may be its own continue target.
      Moved[2] = Moved[2] == Own.Label ? Rest : Id(Moved[2]);
      llvm::append_range(Header, Moved);
    } else if (isMerge(I.opcode())) {
      llvm::append_range(Edits.before(Own.terminator()), Moved);
    }
  }
  if (Header.empty())
    return;
  appendInstruction(Header, Op::OpBranch, {Rest});
  appendInstruction(Header, Op::OpLabel, {Rest});
  Splits[Block] = {.LastLabel = lastLabel(Block), .Scanned = Own.Body.begin()};
  repeatMarkers(startOf(Own), Header);
  Words &Start = Edits.before(startOf(Own));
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
        Edits.instead(I)[Word] = lastLabel(From);
}

} // namespace structurize

// Each function is split at its labels, the blocks that the first one reaches
// are marked, and the function is written again without the rest:
//
//     A: branch C                         A: branch C
//     B: y = ..; branch C           =>
//     C: p = phi(x A, y B); return        C: p = phi(x A); return
//        z = ..
//
// Only opcodes, word counts and the labels of branches are read, so the dropped
// code may hold anything. A function is copied as it is if a reachable block
// does not end properly, because nothing then says which blocks are dead.
//
// No id has been checked yet, so the maps have 64-bit keys: a DenseMap reserves
// the two largest values of its key type.

#include "spirv/mend/Prune.h"

#include "spirv/binary/Decode.h"
#include "spirv/meaning/Grammar.h"

namespace structurize {
namespace {

using InstructionRange = ArrayRef<Instruction>;
using IdSet = DenseSet<uint64_t>;

struct RawBlock {
  Id Label;
  /// The label and the code up to and including the first terminator.
  InstructionRange Body;
  /// What stands between that terminator and the next label.
  InstructionRange Tail;
  /// Whether it has a terminator, all of whose targets are blocks.
  bool IsFinished = false;
};

/// What the functions of one module share.
struct ModulePruneState {
  SelectorWidths Widths;
  Id Bound;
  /// Null unless the words parse.
  const Module *Parsed = nullptr;
  /// How many definitions each id has left. Faulty code may have several.
  DenseMap<uint64_t, unsigned> DefinitionCounts{0};
  std::vector<PruneNote> Notes;
  DenseSet<uint64_t> FunctionsWithPlaceholders = DenseSet<uint64_t>();
  /// The output, from the first function on.
  Words Functions;
};

class FunctionPruner {
public:
  FunctionPruner(InstructionRange All, ModulePruneState &Shared)
      : All(All), Function(All.front().Result), Shared(Shared),
        Out(Shared.Functions) {}

  void run(bool DropsUnreachable) {
    findBlocks();
    if (Blocks.empty() || !findLiveBlocks())
      return copy(All);
    for (Node N : Graph.nodes())
      if (!IsLive[N] && !Blocks[N].IsFinished) {
        note(PruneNote::UnfinishedBlock, N);
        DropsUnreachable = true;
      }
    IsKept = DropsUnreachable ? IsLive : NodeSet(Blocks.size(), true);
    for (Node N : Graph.nodes())
      if (IsKept[N])
        noteUses(Blocks[N]);
    for (Node N : Graph.nodes())
      dropCode(N);
    write();
  }

private:
  static bool startsBlock(const Instruction &I) {
    return I.is(Op::OpLabel) || I.is(Op::OpFunctionEnd);
  }
  /// These may stand between blocks without being a flaw.
  static bool isDebugMarker(const Instruction &I) {
    return isLineMarker(I.opcode()) || I.IsDebugInfo;
  }

  void note(PruneNote::NoteKind Kind, Node Block) {
    Shared.Notes.push_back({Kind, Function, Blocks[Block].Label});
  }
  void copy(InstructionRange Range) {
    for (const Instruction &I : Range)
      llvm::append_range(Out, I.words());
  }
  Node blockOf(uint32_t Label) const {
    return BlockOfLabel.lookup_or(Label, NoNode);
  }
  bool isDropped(uint32_t Label) const {
    return blockOf(Label) != NoNode && !IsKept[blockOf(Label)];
  }

  void findBlocks() {
    Head = All.take_until(startsBlock);
    for (InstructionRange Rest = All.drop_front(Head.size());
         Rest.size() > 1;) {
      InstructionRange BlockCode =
          Rest.take_front(1 + Rest.drop_front().take_until(startsBlock).size());
      Rest = Rest.drop_front(BlockCode.size());
      size_t TerminatorIndex = BlockCode
                                   .take_until([](const Instruction &I) {
                                     return isTerminator(I.opcode());
                                   })
                                   .size();
      InstructionRange Body = BlockCode.take_front(TerminatorIndex + 1);
      BlockOfLabel.try_emplace(BlockCode[0].Result, Node(Blocks.size()));
      Blocks.push_back({BlockCode[0].Result, Body,
                        BlockCode.drop_front(Body.size()),
                        TerminatorIndex != BlockCode.size()});
    }
  }

  /// Builds the graph and marks the reachable blocks. Returns false if one of
  /// them is unfinished.
  bool findLiveBlocks() {
    std::vector<Arc> Arcs;
    for (auto [From, Block] : llvm::enumerate(Blocks)) {
      const Instruction &End = Block.Body.back();
      SmallVector<uint16_t> LabelWords;
      if (End.is(Op::OpBranch))
        LabelWords = {1};
      else if (End.is(Op::OpBranchConditional))
        LabelWords = {2, 3};
      else if (End.is(Op::OpSwitch))
        Block.IsFinished = Shared.Widths.listIds(End, LabelWords);
      for (uint16_t Word : LabelWords)
        // The first id of a switch is its selector.
        if (Word == 1 && End.is(Op::OpSwitch))
          continue;
        else if (blockOf(End[Word]) == NoNode)
          Block.IsFinished = false;
        else
          Arcs.push_back({Node(From), blockOf(End[Word])});
    }
    Graph = Digraph(Blocks.size(), Arcs);
    IsLive = NodeSet(Blocks.size());
    return llvm::all_of(reversePostorder(Graph), [&](Node N) {
      IsLive[N] = true;
      return Blocks[N].IsFinished;
    });
  }

  /// Returns the block's merge instruction if it stands alone after the
  /// terminator. It is misplaced, but still says where lanes meet, so it is
  /// kept.
  static const Instruction *mergeInTail(const RawBlock &Block) {
    auto IsMerge = [](const Instruction &I) { return isMerge(I.opcode()); };
    if (llvm::count_if(Block.Tail, isDebugMarker) + 1 !=
            std::ssize(Block.Tail) ||
        llvm::none_of(Block.Tail, IsMerge) || llvm::any_of(Block.Body, IsMerge))
      return nullptr;
    return llvm::find_if(Block.Tail, IsMerge);
  }

  /// Records the ids that a kept block mentions, except in the phi entries that
  /// will go with a dropped predecessor.
  void noteUses(const RawBlock &Block) {
    auto Note = [&](const Instruction &I) {
      auto Use = [&](size_t Word) {
        if (!I.is(Op::OpPhi) || Word < 3 || !isDropped(I[Word + Word % 2]))
          UsedIds.insert(I[Word]);
      };
      if (Shared.Parsed)
        llvm::for_each(Shared.Parsed->idOperands(I), Use);
      else
        llvm::for_each(llvm::seq(I.size()), Use);
      if (isMerge(I.opcode()))
        MergeTargets.insert(I[1]);
      if (I.is(Op::OpLoopMerge) && isDropped(I[2])) {
        MergeTargets.insert(I[2]);
        HeaderOf.try_emplace(I[2], Block.Label);
      }
    };
    llvm::for_each(Block.Body, Note);
    if (const Instruction *Merge = mergeInTail(Block))
      Note(*Merge);
  }

  /// Accounts for the results of Range, which will not be written, and
  /// preserves those that kept code uses.
  void dropDefinitions(InstructionRange Range) {
    for (const Instruction &I : Range) {
      if (I.Result == 0 || --Shared.DefinitionCounts[I.Result] != 0 ||
          !UsedIds.contains(I.Result) || I.Type == 0)
        continue;
      // A placeholder does not count as a definition, so it loses the value's
      // decorations, which may not be allowed on an OpUndef.
      if (isVariable(I.opcode())) {
        ++Shared.DefinitionCounts[I.Result];
        Variables.push_back(&I);
      } else {
        appendInstruction(Placeholders, Op::OpUndef, {I.Type, I.Result});
      }
    }
  }

  void dropCode(Node N) {
    RawBlock &Block = Blocks[N];
    if (!IsKept[N]) {
      bool KeepsLabel =
          MergeTargets.contains(Block.Label) && blockOf(Block.Label) == N;
      dropDefinitions(Block.Body.drop_front(KeepsLabel ? 1 : 0));
      dropDefinitions(Block.Tail);
    } else if (!llvm::all_of(Block.Tail, isDebugMarker) &&
               !mergeInTail(Block)) {
      note(PruneNote::CodeAfterTerminator, N);
      dropDefinitions(std::exchange(Block.Tail, {}));
    }
  }

  /// A loop needs a back edge even if it never repeats. If Header loses a
  /// predecessor and its continue target is dropped, returns that target, which
  /// stays as an empty block that branches to Header. Otherwise returns NoId.
  Id substituteLatchOf(Node Header) const {
    const RawBlock &Block = Blocks[Header];
    if (!IsKept[Header] || llvm::all_of(Graph.predecessors(Header),
                                        [&](Node N) { return IsKept[N]; }))
      return NoId;
    for (const Instruction &I : Block.Body)
      if (I.is(Op::OpLoopMerge) && HeaderOf.lookup(I[2]) == Block.Label)
        return I.id(2);
    return NoId;
  }

  /// Leaves out the entries of dropped blocks. A substitute latch never runs,
  /// so its entry can be the phi itself.
  void writePhi(const Instruction &Phi, Id Latch) {
    SmallVector<uint32_t> Operands(Phi.words().slice(1, 2));
    for (size_t Word = 3; Word < Phi.size(); Word += 2)
      if (!isDropped(Phi[Word + 1]))
        Operands.append({Phi[Word], Phi[Word + 1]});
    if (Latch != 0 && Operands.size() + 3 <= limits::InstructionWords)
      Operands.append({Phi.Result, Latch});
    appendInstruction(Out, Op::OpPhi, Operands);
  }

  void writeKept(Node N, Id Latch) {
    const RawBlock &Block = Blocks[N];
    copy(Block.Body.front());
    if (N == FirstNode)
      for (const Instruction *Variable : Variables)
        copy(*Variable);
    for (const Instruction &I : Block.Body.drop_front().drop_back())
      if (I.is(Op::OpPhi) && I.size() >= 3 && I.size() % 2 == 1)
        writePhi(I, Latch);
      else
        copy(I);
    const Instruction *Merge = mergeInTail(Block);
    if (Merge)
      copy(*Merge);
    copy(Block.Body.back());
    for (const Instruction &I : Block.Tail)
      if (&I != Merge)
        copy(I);
  }

  void write() {
    for (const Instruction &I : Head)
      if (isVariable(I.opcode())) {
        note(PruneNote::EarlyVariable, FirstNode);
        Variables.push_back(&I);
      } else {
        copy(I);
      }
    std::vector<Id> Latches;
    for (Node N : Graph.nodes())
      Latches.push_back(substituteLatchOf(N));
    for (Node N : Graph.nodes()) {
      Id Label = Blocks[N].Label;
      if (IsKept[N]) {
        writeKept(N, Latches[N]);
      } else if (MergeTargets.contains(Label) && blockOf(Label) == N) {
        Id Header = HeaderOf.lookup(Label);
        appendInstruction(Out, Op::OpLabel, {Label});
        if (Header != 0 && Latches[blockOf(Header)] == Label)
          appendInstruction(Out, Op::OpBranch, {Header});
        else
          appendInstruction(Out, Op::OpUnreachable, {});
      }
    }
    if (!Placeholders.empty()) {
      appendInstruction(Out, Op::OpLabel, {Shared.Bound});
      ++Shared.Bound;
      Shared.FunctionsWithPlaceholders.insert(Function);
      llvm::append_range(Out, Placeholders);
      appendInstruction(Out, Op::OpUnreachable, {});
    }
    copy(All.back());
  }

  InstructionRange All;
  Id Function;
  ModulePruneState &Shared;
  Words &Out;
  /// The instructions before the first label.
  InstructionRange Head;
  std::vector<RawBlock> Blocks;
  DenseMap<uint64_t, Node> BlockOfLabel;
  Digraph Graph;
  NodeSet IsLive;
  NodeSet IsKept;
  /// The ids that the kept code mentions.
  IdSet UsedIds;
  /// The merge blocks and dropped continue targets that the kept code names.
  IdSet MergeTargets;
  /// Maps a dropped continue target to the header that names it.
  DenseMap<uint64_t, Id> HeaderOf;
  /// The variables that move to the start of the first block.
  std::vector<const Instruction *> Variables;
  /// An OpUndef for each other dropped value that the kept code uses.
  Words Placeholders;
};

} // namespace

std::vector<Instruction> splitIntoInstructions(ArrayRef<uint32_t> Binary) {
  std::vector<Instruction> Instructions;
  IdSet DebugSets;
  for (size_t Offset = HeaderWords; Offset < Binary.size();
       Offset += Instructions.back().size()) {
    Instruction &I = Instructions.emplace_back(
        Instruction{.Begin = &Binary[Offset],
                    .Opcode = static_cast<uint16_t>(opcodeIn(Binary[Offset]))});
    if (I.size() == 0 || Offset + I.size() > Binary.size())
      return {};
    const GrammarRow &Row = grammarOf(I.opcode());
    I.Type = Row.HasType ? I.id(1) : NoId;
    I.Result = Row.HasResult ? I.id(Row.HasType ? 2 : 1) : NoId;
    if (importsDebugInfo(I))
      DebugSets.insert(I.Result);
    I.IsDebugInfo = I.is(Op::OpExtInst) && DebugSets.contains(I[3]);
  }
  return Instructions;
}

static std::optional<PruneResult>
pruneAll(ArrayRef<uint32_t> Binary, InstructionRange Instructions,
         const Module *Parsed, function_ref<bool(Id)> DropsUnreachable) {
  ModulePruneState Shared{SelectorWidths(Instructions), Id(Binary[BoundWord]),
                          Parsed};
  for (const Instruction &I : Instructions)
    ++Shared.DefinitionCounts[I.Result];

  auto HasOpcode = [](Op Opcode) {
    return [=](const Instruction &I) { return I.is(Opcode); };
  };
  InstructionRange Globals = Instructions.take_until(HasOpcode(Op::OpFunction));
  for (InstructionRange Rest = Instructions.drop_front(Globals.size());
       !Rest.empty();) {
    if (!Rest.front().is(Op::OpFunction)) {
      llvm::append_range(Shared.Functions, Rest.consume_front().words());
      continue;
    }
    size_t Size = Rest.take_until(HasOpcode(Op::OpFunctionEnd)).size() + 1;
    if (Size > Rest.size() ||
        llvm::any_of(Rest.slice(1, Size - 1), HasOpcode(Op::OpFunction)))
      return std::nullopt;
    FunctionPruner(Rest.take_front(Size), Shared)
        .run(DropsUnreachable(Rest[0].Result));
    Rest = Rest.drop_front(Size);
  }

  PruneResult Result{Binary.take_front(HeaderWords).vec(),
                     std::move(Shared.Notes),
                     std::move(Shared.FunctionsWithPlaceholders)};
  Result.Binary[BoundWord] = Shared.Bound;
  auto Survives = [&](Id Value) {
    auto It = Shared.DefinitionCounts.find(Value);
    return It == Shared.DefinitionCounts.end() || It->second != 0;
  };
  for (const Instruction &I : Globals)
    copyGlobal(I, Survives, Result.Binary);
  llvm::append_range(Result.Binary, Shared.Functions);
  if (Binary == ArrayRef(Result.Binary))
    return std::nullopt;
  return Result;
}

std::optional<PruneResult>
prune(const Module &M, function_ref<bool(Id Function)> DropsUnreachable) {
  return pruneAll(M.words(), M.instructions(), &M, DropsUnreachable);
}

std::optional<PruneResult>
prune(ArrayRef<uint32_t> Binary,
      function_ref<bool(Id Function)> DropsUnreachable) {
  if (Binary.size() > limits::ModuleBytes / sizeof(uint32_t))
    return std::nullopt;
  std::vector<Instruction> Instructions = splitIntoInstructions(Binary);
  if (Instructions.empty() || Binary[BoundWord] > limits::RaisedIdBound)
    return std::nullopt;
  return pruneAll(Binary, Instructions, nullptr, DropsUnreachable);
}

} // namespace structurize

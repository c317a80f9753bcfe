// Goes by opcodes and word counts alone, so the code that it drops may hold
// anything. Ids are keyed as 64 bits here, since none has been checked yet.

#include "mend/Prune.h"

#include "binary/Decode.h"
#include "meaning/Grammar.h"

namespace structurize {
namespace {

using Code = ArrayRef<Instruction>;
using IdSet = DenseSet<uint64_t>;

struct RawBlock {
  Id Label;
  /// From the label to the first terminator, and from there to the next label.
  Code Body;
  Code Tail;
  bool IsFinished = false;
};

/// What the functions of one module share.
struct Pruning {
  SelectorWidths Widths;
  Id Bound;
  /// Null unless the words parse.
  const Module *Parsed = nullptr;
  /// How many definitions each id has left.
  DenseMap<uint64_t, unsigned> Definitions{0};
  std::vector<Cut> Cuts;
  DenseSet<uint64_t> WithStandIns = DenseSet<uint64_t>();
  Words Functions;
};

class FunctionPruner {
public:
  FunctionPruner(Code All, Pruning &Whole)
      : All(All), Function(All.front().Result), Whole(Whole),
        Out(Whole.Functions) {}

  void run(bool Clears) {
    findBlocks();
    if (Blocks.empty() || !findLiveBlocks())
      return copy(All);
    for (Node N : Graph.nodes())
      if (!IsLive[N] && !Blocks[N].IsFinished) {
        note(Cut::Unfinished, N);
        Clears = true;
      }
    IsKept = Clears ? IsLive : NodeSet(Blocks.size(), true);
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
  /// These may stand between blocks.
  static bool isRemark(const Instruction &I) {
    return isLineMarker(I.opcode()) || I.IsDebugInfo;
  }

  void note(Cut::Kind Is, Node Block) {
    Whole.Cuts.push_back({Is, Function, Blocks[Block].Label});
  }
  void copy(Code Part) {
    for (const Instruction &I : Part)
      llvm::append_range(Out, I.words());
  }
  Node blockOf(uint32_t Label) const {
    return Numbers.lookup_or(Label, NoNode);
  }
  bool isDropped(uint32_t Label) const {
    return blockOf(Label) != NoNode && !IsKept[blockOf(Label)];
  }

  void findBlocks() {
    Head = All.take_until(startsBlock);
    for (Code Rest = All.drop_front(Head.size()); Rest.size() > 1;) {
      Code Own =
          Rest.take_front(1 + Rest.drop_front().take_until(startsBlock).size());
      Rest = Rest.drop_front(Own.size());
      size_t Open = Own.take_until([](const Instruction &I) {
                         return isTerminator(I.opcode());
                       })
                        .size();
      Code Body = Own.take_front(Open + 1);
      Numbers.try_emplace(Own[0].Result, Node(Blocks.size()));
      Blocks.push_back({Own[0].Result, Body, Own.drop_front(Body.size()),
                        Open != Own.size()});
    }
  }

  /// Returns false if a live block is unfinished, since nothing then says where
  /// it goes.
  bool findLiveBlocks() {
    std::vector<Arc> Arcs;
    for (auto [From, Own] : llvm::enumerate(Blocks)) {
      const Instruction &End = Own.Body.back();
      SmallVector<uint16_t> Places;
      if (End.is(Op::OpBranch))
        Places = {1};
      else if (End.is(Op::OpBranchConditional))
        Places = {2, 3};
      else if (End.is(Op::OpSwitch))
        Own.IsFinished = Whole.Widths.listIds(End, Places);
      for (uint16_t Word : Places)
        if (Word == 1 && End.is(Op::OpSwitch))
          continue;
        else if (blockOf(End[Word]) == NoNode)
          Own.IsFinished = false;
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

  /// A lone merge instruction after a branch is misplaced, and still evidence.
  static const Instruction *mergeInTail(const RawBlock &Own) {
    auto IsMerge = [](const Instruction &I) { return isMerge(I.opcode()); };
    if (llvm::count_if(Own.Tail, isRemark) + 1 != std::ssize(Own.Tail) ||
        llvm::none_of(Own.Tail, IsMerge) || llvm::any_of(Own.Body, IsMerge))
      return nullptr;
    return llvm::find_if(Own.Tail, IsMerge);
  }

  void noteUses(const RawBlock &Own) {
    auto Note = [&](const Instruction &I) {
      auto Use = [&](size_t Word) {
        if (!I.is(Op::OpPhi) || Word < 3 || !isDropped(I[Word + Word % 2]))
          Used.insert(I[Word]);
      };
      if (Whole.Parsed)
        llvm::for_each(Whole.Parsed->idOperands(I), Use);
      else
        llvm::for_each(llvm::seq(I.size()), Use);
      if (isMerge(I.opcode()))
        Named.insert(I[1]);
      if (I.is(Op::OpLoopMerge) && isDropped(I[2])) {
        Named.insert(I[2]);
        HeaderOf.try_emplace(I[2], Own.Label);
      }
    };
    llvm::for_each(Own.Body, Note);
    if (const Instruction *Merge = mergeInTail(Own))
      Note(*Merge);
  }

  void forget(Code Part) {
    for (const Instruction &I : Part) {
      if (I.Result == 0 || --Whole.Definitions[I.Result] != 0 ||
          !Used.contains(I.Result) || I.Type == 0)
        continue;
      // A stand-in goes without the decorations, which may not fit it.
      if (isVariable(I.opcode())) {
        ++Whole.Definitions[I.Result];
        Variables.push_back(&I);
      } else {
        appendInstruction(Undefined, Op::OpUndef, {I.Type, I.Result});
      }
    }
  }

  void dropCode(Node N) {
    RawBlock &Own = Blocks[N];
    if (!IsKept[N]) {
      bool Stays = Named.contains(Own.Label) && blockOf(Own.Label) == N;
      forget(Own.Body.drop_front(Stays ? 1 : 0));
      forget(Own.Tail);
    } else if (!llvm::all_of(Own.Tail, isRemark) && !mergeInTail(Own)) {
      note(Cut::AfterTerminator, N);
      forget(std::exchange(Own.Tail, {}));
    }
  }

  /// The continue target of the loop at Header, if it is unreachable and has to
  /// take over a back edge that was dropped.
  Id idleLatchOf(Node Header) const {
    const RawBlock &Own = Blocks[Header];
    if (!IsKept[Header] || llvm::all_of(Graph.predecessors(Header),
                                        [&](Node N) { return IsKept[N]; }))
      return NoId;
    for (const Instruction &I : Own.Body)
      if (I.is(Op::OpLoopMerge) && HeaderOf.lookup(I[2]) == Own.Label)
        return I.id(2);
    return NoId;
  }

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
    const RawBlock &Own = Blocks[N];
    copy(Own.Body.front());
    if (N == FirstNode)
      for (const Instruction *Variable : Variables)
        copy(*Variable);
    for (const Instruction &I : Own.Body.drop_front().drop_back())
      if (I.is(Op::OpPhi) && I.size() >= 3 && I.size() % 2 == 1)
        writePhi(I, Latch);
      else
        copy(I);
    const Instruction *Merge = mergeInTail(Own);
    if (Merge)
      copy(*Merge);
    copy(Own.Body.back());
    for (const Instruction &I : Own.Tail)
      if (&I != Merge)
        copy(I);
  }

  void write() {
    for (const Instruction &I : Head)
      if (isVariable(I.opcode())) {
        note(Cut::EarlyVariable, FirstNode);
        Variables.push_back(&I);
      } else {
        copy(I);
      }
    std::vector<Id> Latches;
    for (Node N : Graph.nodes())
      Latches.push_back(idleLatchOf(N));
    for (Node N : Graph.nodes()) {
      Id Label = Blocks[N].Label;
      if (IsKept[N]) {
        writeKept(N, Latches[N]);
      } else if (Named.contains(Label) && blockOf(Label) == N) {
        Id Header = HeaderOf.lookup(Label);
        appendInstruction(Out, Op::OpLabel, {Label});
        if (Header != 0 && Latches[blockOf(Header)] == Label)
          appendInstruction(Out, Op::OpBranch, {Header});
        else
          appendInstruction(Out, Op::OpUnreachable, {});
      }
    }
    if (!Undefined.empty()) {
      appendInstruction(Out, Op::OpLabel, {Whole.Bound});
      ++Whole.Bound;
      Whole.WithStandIns.insert(Function);
      llvm::append_range(Out, Undefined);
      appendInstruction(Out, Op::OpUnreachable, {});
    }
    copy(All.back());
  }

  Code All;
  Id Function;
  Pruning &Whole;
  Words &Out;
  Code Head;
  std::vector<RawBlock> Blocks;
  DenseMap<uint64_t, Node> Numbers;
  Digraph Graph;
  NodeSet IsLive;
  NodeSet IsKept;
  /// What the code that stays mentions, and the labels in its merges.
  IdSet Used;
  IdSet Named;
  /// From a continue target that is dropped to the header that names it.
  DenseMap<uint64_t, Id> HeaderOf;
  /// What has to stay of the definitions that were dropped.
  std::vector<const Instruction *> Variables;
  Words Undefined;
};

} // namespace

std::vector<Instruction> splitIntoInstructions(ArrayRef<uint32_t> Binary) {
  std::vector<Instruction> Found;
  IdSet DebugSets;
  for (size_t At = HeaderWords; At < Binary.size(); At += Found.back().size()) {
    Instruction &I = Found.emplace_back(
        Instruction{.Begin = &Binary[At],
                    .Opcode = static_cast<uint16_t>(opcodeIn(Binary[At]))});
    if (I.size() == 0 || At + I.size() > Binary.size())
      return {};
    const GrammarRow &Row = grammarOf(I.opcode());
    I.Type = Row.HasType ? I.id(1) : NoId;
    I.Result = Row.HasResult ? I.id(Row.HasType ? 2 : 1) : NoId;
    if (I.is(Op::OpExtInstImport) && I.string(2).contains("DebugInfo"))
      DebugSets.insert(I.Result);
    I.IsDebugInfo = I.is(Op::OpExtInst) && DebugSets.contains(I[3]);
  }
  return Found;
}

static std::optional<Pruned> pruneAll(ArrayRef<uint32_t> Binary,
                                      Code Instructions, const Module *Parsed,
                                      function_ref<bool(Id)> Clears) {
  Pruning Whole{SelectorWidths(Instructions), Id(Binary[BoundWord]), Parsed};
  for (const Instruction &I : Instructions)
    ++Whole.Definitions[I.Result];

  auto Is = [](Op Wanted) {
    return [=](const Instruction &I) { return I.is(Wanted); };
  };
  Code Globals = Instructions.take_until(Is(Op::OpFunction));
  for (Code Rest = Instructions.drop_front(Globals.size()); !Rest.empty();) {
    if (!Rest.front().is(Op::OpFunction)) {
      llvm::append_range(Whole.Functions, Rest.consume_front().words());
      continue;
    }
    size_t Size = Rest.take_until(Is(Op::OpFunctionEnd)).size() + 1;
    if (Size > Rest.size() ||
        llvm::any_of(Rest.slice(1, Size - 1), Is(Op::OpFunction)))
      return std::nullopt;
    FunctionPruner(Rest.take_front(Size), Whole).run(Clears(Rest[0].Result));
    Rest = Rest.drop_front(Size);
  }

  Pruned Done{Binary.take_front(HeaderWords).vec(), std::move(Whole.Cuts),
              std::move(Whole.WithStandIns)};
  Done.Binary[BoundWord] = Whole.Bound;
  auto Survives = [&](Id Own) {
    auto Found = Whole.Definitions.find(Own);
    return Found == Whole.Definitions.end() || Found->second != 0;
  };
  for (const Instruction &I : Globals)
    copyGlobal(I, Survives, Done.Binary);
  llvm::append_range(Done.Binary, Whole.Functions);
  if (Binary == ArrayRef(Done.Binary))
    return std::nullopt;
  return Done;
}

std::optional<Pruned> prune(const Module &M,
                            function_ref<bool(Id Function)> Clears) {
  return pruneAll(M.words(), M.instructions(), &M, Clears);
}

std::optional<Pruned> prune(ArrayRef<uint32_t> Binary,
                            function_ref<bool(Id Function)> Clears) {
  if (Binary.size() > limits::ModuleBytes / sizeof(uint32_t))
    return std::nullopt;
  std::vector<Instruction> Instructions = splitIntoInstructions(Binary);
  if (Instructions.empty() || Binary[BoundWord] > limits::RaisedIdBound)
    return std::nullopt;
  return pruneAll(Binary, Instructions, nullptr, Clears);
}

} // namespace structurize

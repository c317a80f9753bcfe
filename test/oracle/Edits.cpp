// Each change replaces the words of a few instructions, and copies the rest.

#include "oracle/Edits.h"

#include "oracle/Oracle.h"

#include <map>

namespace structurize::test {
namespace {

using enum spv::Op;

/// Collects the words that replace some of a module's instructions.
class ModuleEditor {
public:
  explicit ModuleEditor(const Module &M) : M(M), Bound(M.bound()) {}

  Words &operator[](const Instruction &I) {
    return Changed.try_emplace(&I, I.words().vec()).first->second;
  }
  void insertBefore(const Instruction &I, ArrayRef<uint32_t> Added) {
    (*this)[I].insert((*this)[I].end() - static_cast<ptrdiff_t>(I.size()),
                      Added.begin(), Added.end());
  }
  uint32_t freshId() { return Bound++; }

  Words apply() const {
    Words Out = M.words().take_front(HeaderWords).vec();
    Out[BoundWord] = Bound;
    for (const Instruction &I : M.instructions())
      llvm::append_range(Out, Changed.contains(&I) ? ArrayRef(Changed.at(&I))
                                                   : I.words());
    return Out;
  }

private:
  const Module &M;
  uint32_t Bound;
  std::map<const Instruction *, Words> Changed;
};

/// Damages one merge instruction. Each method that does so returns false if its
/// kind of damage does not apply.
class MergeDamager {
public:
  MergeDamager(const Module &M, const Instruction &Merge, ModuleEditor &Edit)
      : M(M), Merge(Merge), F(M.functions()[Merge.InFunction]),
        Header(Merge.InBlock), Edit(Edit) {}

  bool damage(Damage Kind, RandomSource Pick) {
    switch (Kind) {
    case Damage::NoContinueTarget:
      return isRepeatingLoop() && setOperand(2, Edit.freshId());
    case Damage::AtStartOfBlock:
      return moveBefore(
          *llvm::find_if(F.Blocks[Header].Body, [](const Instruction &I) {
            return !I.is(OpPhi) && !I.is(OpVariable);
          }));
    case Damage::InBlockBefore:
      return moveToBlockBefore();
    case Damage::InBlockAfter:
      return hasPrivateSuccessor() && !F.Blocks[jumpTarget(Header)].Merge &&
             moveBefore(F.Blocks[jumpTarget(Header)].terminator());
    case Damage::HeadersJoined:
      return hasPrivateSuccessor() && joinHeaders();
    case Damage::MergeShared:
      return shareMerge();
    case Damage::NoMergeBlock:
      return setOperand(1, Edit.freshId());
    case Damage::OtherMergeBlock:
      break;
    }
    Node Other = M.block(F, Merge.id(1));
    for (uint32_t Steps = 1 + Pick(2), Forward = Pick(2); Steps != 0; --Steps)
      if (ArrayRef<Node> Neighbours = Forward != 0
                                          ? F.Graph.successors(Other)
                                          : F.Graph.predecessors(Other);
          !Neighbours.empty())
        Other = Neighbours[Pick(Neighbours.size())];
    return F.Blocks[Other].Label != Merge.id(1) &&
           setOperand(1, F.Blocks[Other].Label);
  }

private:
  /// The target of the block's OpBranch, or NoNode for any other terminator.
  Node jumpTarget(Node Block) const {
    return F.Blocks[Block].terminator().is(OpBranch)
               ? F.Graph.successors(Block)[0]
               : NoNode;
  }
  bool isRepeatingLoop() const {
    return Merge.is(OpLoopMerge) &&
           llvm::is_contained(reversePostorder(F.Graph),
                              M.block(F, Merge.id(2)));
  }
  /// Whether this is a loop whose header jumps to a block that has no other
  /// predecessor.
  bool hasPrivateSuccessor() const {
    return isRepeatingLoop() && jumpTarget(Header) != NoNode &&
           F.Graph.predecessors(jumpTarget(Header)).size() == 1;
  }

  bool setOperand(size_t Word, uint32_t Label) {
    Edit[Merge][Word] = Label;
    return true;
  }

  bool moveBefore(const Instruction &Place) {
    if (&Place == &Merge)
      return false;
    Edit[Merge].clear();
    Edit.insertBefore(Place, Merge.words());
    return true;
  }

  bool moveToBlockBefore() {
    ArrayRef<Node> Sources = F.Graph.predecessors(Header);
    if (Merge.is(OpLoopMerge) ? !isRepeatingLoop() || Sources.size() != 2
                              : Sources.size() != 1)
      return false;
    Node Before = *llvm::min_element(Sources);
    return jumpTarget(Before) == Header && !F.Blocks[Before].Merge &&
           moveBefore(F.Blocks[Before].terminator());
  }

  bool joinHeaders() {
    const BasicBlock &Second = F.Blocks[jumpTarget(Header)];
    if (jumpTarget(Header) != Header + 1 || !Second.Merge ||
        Second.Body.front().is(OpPhi) || Second.Label == Merge.id(2))
      return false;
    for (const Instruction &I : F.All)
      for (uint16_t Word : M.idOperands(I))
        if (I.id(Word) == Second.Label)
          Edit[I][Word] = F.Blocks[Header].Label;
    Edit[F.Blocks[Header].terminator()].clear();
    Edit[*M.definition(Second.Label)].clear();
    return true;
  }

  bool shareMerge() {
    Node MergeBlock = M.block(F, Merge.id(1));
    if (jumpTarget(MergeBlock) == NoNode || F.Blocks[MergeBlock].Merge ||
        llvm::any_of(F.Blocks[MergeBlock].Body, [](const Instruction &I) {
          return I.is(OpGroupNonUniformBallot);
        }))
      return false;
    Id Outer = F.Blocks[jumpTarget(MergeBlock)].Label;
    return llvm::any_of(F.All,
                        [&](const Instruction &I) {
                          return isMerge(I.opcode()) && I.id(1) == Outer;
                        }) &&
           setOperand(1, Outer);
  }

  const Module &M;
  const Instruction &Merge;
  const Function &F;
  Node Header;
  ModuleEditor &Edit;
};

std::vector<const Instruction *>
findAll(const Module &M, function_ref<bool(const Instruction &)> Matches) {
  std::vector<const Instruction *> Matching;
  for (const Instruction &I : M.instructions())
    if (I.InBlock != NoNode && Matches(I))
      Matching.push_back(&I);
  return Matching;
}

void boundIterations(const Module &M, ModuleEditor &Edit, RandomSource Pick) {
  using enum spv::LoopControlMask;
  auto Loops = findAll(M, [](const Instruction &I) {
    return I.is(OpLoopMerge) && I.size() == 4;
  });
  if (Loops.empty())
    return;
  Words &Merge = Edit[*Loops[Pick(Loops.size())]];
  bool IsMinimum = Pick(2) == 0;
  Merge[0] = firstWord(OpLoopMerge, 5);
  Merge[3] = static_cast<uint32_t>(IsMinimum ? MinIterations : MaxIterations);
  Merge.push_back(IsMinimum ? 2 : 1 + Pick(7));
}

/// The decorations to try, each with the opcode of the results that get it.
constexpr std::pair<spv::Decoration, Op> Candidates[] = {
    {spv::Decoration::RelaxedPrecision, OpVariable},
    {spv::Decoration::RelaxedPrecision, OpPhi},
    {spv::Decoration::RelaxedPrecision, OpLoad},
    {spv::Decoration::RelaxedPrecision, OpIAdd},
    {spv::Decoration::NonUniform, OpLoad},
    {spv::Decoration::NonUniform, OpIAdd},
    {spv::Decoration::NoSignedWrap, OpIAdd},
    {spv::Decoration::NoSignedWrap, OpIMul},
    {spv::Decoration::NoUnsignedWrap, OpIAdd},
    {spv::Decoration::NoUnsignedWrap, OpISub}};

bool isIndex(const Module &M, const Instruction &I) {
  return llvm::any_of(
      M.functions()[I.InFunction].All, [&](const Instruction &User) {
        return User.is(OpAccessChain) && User.id(User.size() - 1) == I.Result;
      });
}

void decorate(const Module &M, ModuleEditor &Edit, RandomSource Pick) {
  using enum spv::Decoration;
  auto [Kind, Opcode] = Candidates[Pick(std::size(Candidates))];
  auto Targets = findAll(M, [&](const Instruction &I) {
    return I.is(Opcode) && !M.definition(I.Type, OpTypeBool) &&
           (Kind != NonUniform || isIndex(M, I));
  });
  if (Targets.empty())
    return;
  const Instruction &FirstType = *llvm::find_if(
      M.globals(), [](const Instruction &I) { return I.is(OpTypeVoid); });
  uint32_t Group = Pick(4) == 0 ? Edit.freshId() : 0;
  if (Kind == NonUniform && !M.has(spv::Capability::ShaderNonUniform))
    Edit.insertBefore(
        M.globals().front(),
        {firstWord(OpCapability, 2),
         static_cast<uint32_t>(spv::Capability::ShaderNonUniform)});
  // Repeating a decoration is not valid, so each id gets one at most.
  DenseSet<uint32_t> Decorated;
  for (const Instruction &I : M.globals())
    if (I.is(OpDecorate) || I.is(OpGroupDecorate))
      Decorated.insert(I[I.is(OpDecorate) ? 1 : 2]);
  if (Group != 0)
    Edit.insertBefore(FirstType, {firstWord(OpDecorate, 3), Group,
                                  static_cast<uint32_t>(Kind),
                                  firstWord(OpDecorationGroup, 2), Group});
  for (uint32_t Count = Kind == NonUniform ? 16 : 1 + Pick(2); Count != 0;
       --Count) {
    Id Target = Targets[Pick(Targets.size())]->Result;
    if (!Decorated.insert(Target).second)
      continue;
    if (Group != 0)
      Edit.insertBefore(FirstType,
                        {firstWord(OpGroupDecorate, 3), Group, Target});
    else
      Edit.insertBefore(FirstType, {firstWord(OpDecorate, 3), Target,
                                    static_cast<uint32_t>(Kind)});
  }
}

} // namespace

std::optional<Words> damageOneMerge(const Words &Structured, Damage Kind,
                                    RandomSource Pick) {
  Module M = llvm::cantFail(Module::parse(Structured));
  auto Merges =
      findAll(M, [](const Instruction &I) { return isMerge(I.opcode()); });
  if (Merges.empty())
    return std::nullopt;
  std::ranges::rotate(Merges, Merges.begin() + Pick(Merges.size()));
  bool OnlyLoops = Pick(2) == 0;
  for (const Instruction *Merge : Merges)
    if (ModuleEditor Edit(M); (!OnlyLoops || Merge->is(OpLoopMerge)) &&
                              MergeDamager(M, *Merge, Edit).damage(Kind, Pick))
      return Edit.apply();
  return std::nullopt;
}

Words addTrueDecorations(Words Structured, RandomSource Pick) {
  for (uint32_t Tries = Pick(32); Tries != 0; --Tries) {
    Module M = llvm::cantFail(Module::parse(Structured));
    ModuleEditor Edit(M);
    (Pick(3) == 0 ? boundIterations : decorate)(M, Edit, Pick);
    Words Changed = Edit.apply();
    Simulation Run =
        simulate(llvm::cantFail(Module::parse(Changed)), LooseJoins::Meet);
    if (!Run.Undefined && !Run.HasAmbiguousLoopControl)
      Structured = std::move(Changed);
  }
  return Structured;
}

Words addTangleConstraints(const Words &Structured, RandomSource Pick) {
  Module M = llvm::cantFail(Module::parse(Structured));
  Simulation Run = simulate(M, LooseJoins::Meet);
  Simulation Apart = simulate(M, LooseJoins::StayApart);
  constexpr auto Storage =
      static_cast<uint32_t>(spv::StorageClass::StorageBuffer);
  auto FindFirst = [&](function_ref<bool(const Instruction &)> Matches)
      -> const Instruction & {
    return *llvm::find_if(M.instructions(), Matches);
  };
  const Instruction &Buffer = FindFirst(
      [](const Instruction &I) { return I.is(OpVariable) && I[3] == Storage; });
  Id Word = FindFirst([](const Instruction &I) {
              return I.is(OpTypeInt) && I[3] == 0;
            }).Result;

  Id Contents = M.definition(Buffer.Type)->id(3);
  Id Element = M.definition(M.definition(Contents)->id(2))->id(2);

  ModuleEditor Edit(M);
  auto Fresh = [&] { return Edit.freshId(); };
  uint32_t Zero = Fresh(), Two = Fresh(), Array = Fresh(), ToArray = Fresh(),
           ToWord = Fresh(), Buffers = Fresh();
  Words &Declared = Edit[M.globals().back()];
  appendInstruction(Declared, OpConstant, {Word, Zero, 0});
  appendInstruction(Declared, OpConstant, {Word, Two, 2});
  appendInstruction(Declared, OpTypeArray, {Array, Contents, Two});
  appendInstruction(Declared, OpTypePointer, {ToArray, Storage, Array});
  appendInstruction(Declared, OpTypePointer, {ToWord, Storage, Element});
  appendInstruction(Declared, OpVariable, {ToArray, Buffers, Storage});
  for (auto Kind : {spv::Decoration::DescriptorSet, spv::Decoration::Binding})
    appendInstruction(
        Edit[FindFirst([](const Instruction &I) { return I.is(OpDecorate); })],
        OpDecorate, {Buffers, static_cast<uint32_t>(Kind), 1});
  Words &Entry =
      Edit[FindFirst([](const Instruction &I) { return I.is(OpEntryPoint); })];
  Entry.push_back(Buffers);
  Entry[0] = firstWord(OpEntryPoint, Entry.size());

  DenseSet<Id> Executed;
  for (const Trace &LaneTrace : Run.Lanes)
    Executed.insert_range(LaneTrace.Path);
  for (const Function &F : M.functions())
    for (const BasicBlock &Block : F.Blocks) {
      if (!Executed.contains(Block.Label))
        continue;
      Words Added;
      if (!Apart.RanWithoutAllLanes.contains(Block.Label) && Pick(4) == 0)
        appendInstruction(Added, OpControlBarrier, {Two, Two, Zero});
      for (const Instruction &I : Block.Body)
        if (I.Type == Word && !I.is(OpPhi) &&
            !Run.Diverged.contains(I.Result) && Pick(16) == 0) {
          uint32_t Pointer = Fresh();
          appendInstruction(Added, OpAccessChain,
                            {ToWord, Pointer, Buffers, I.Result, Zero, Zero});
          appendInstruction(Added, OpLoad, {Element, Fresh(), Pointer});
        }
      Edit.insertBefore(Block.Merge ? *Block.Merge : Block.terminator(), Added);
    }
  // An added index may be undefined or have lost precision. In that case the
  // additions are dropped.
  Words Changed = Edit.apply();
  return simulate(llvm::cantFail(Module::parse(Changed)), LooseJoins::Meet)
                 .Undefined
             ? Structured
             : Changed;
}

} // namespace structurize::test

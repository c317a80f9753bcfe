// Cuts the pieces out of a module. Their instructions keep their order.

#include "spirv/validate/EntryPointBatches.h"

#include "spirv/binary/Module.h"
#include "support/Parallel.h"

#include "llvm/ADT/SetVector.h"

#include <atomic>

namespace structurize {

static bool isEntryPoint(const Instruction &I) {
  return I.is(Op::OpEntryPoint);
}

static bool isExecutionMode(const Instruction &I) {
  return I.is(Op::OpExecutionMode) || I.is(Op::OpExecutionModeId);
}

namespace {

class PieceWriter {
public:
  explicit PieceWriter(const Module &M)
      : M(M), Preamble(M.globals().take_until(isEntryPoint)),
        Entries(
            M.globals().drop_front(Preamble.size()).take_while(isEntryPoint)),
        Modes(M.globals()
                  .drop_front(Preamble.size() + Entries.size())
                  .take_while(isExecutionMode)) {
    for (const Instruction &I : M.globals().drop_front(Preamble.size()))
      attach(I);
  }

  /// Whether the entry points stand together, and differ in their models or
  /// their names. The pieces could hide a fault against either rule.
  bool canCut() const {
    DenseSet<std::pair<uint64_t, StringRef>> Seen;
    for (const Instruction &Entry : Entries)
      Seen.insert({Entry[1], Entry.string(3)});
    return Seen.size() ==
           size_t(llvm::count_if(M.instructions(), isEntryPoint));
  }

  /// The definition of each function that is an entry point. Some rules add up
  /// the interfaces of all its entry points, so those stay in one batch.
  std::vector<const Instruction *> entryFunctions() const {
    llvm::SetVector<const Instruction *> Functions;
    for (const Instruction &Entry : Entries)
      Functions.insert(M.definition(Entry.id(2)));
    return {Functions.begin(), Functions.end()};
  }

  /// Keeps the entry points that rules about the module as a whole need: one
  /// of each execution model, since some models may not be mixed, and one whose
  /// function is called, since none may be.
  Words writeWhole() const {
    DenseSet<Id> Callees, AllFunctions, KeptFunctions;
    for (const Instruction &I : M.instructions())
      if (I.is(Op::OpFunctionCall))
        Callees.insert(I.id(3));
    DenseSet<std::pair<uint64_t, uint32_t>> Kinds;
    Words Piece = M.words().take_front(HeaderWords).vec();
    for (const Instruction &I : M.instructions()) {
      if (&I >= Entries.begin() && &I < Entries.end()) {
        AllFunctions.insert(I.id(2));
        if (!Kinds.insert({I[1], Callees.contains(I.id(2))}).second)
          continue;
        KeptFunctions.insert(I.id(2));
      }
      if (&I < Modes.begin() || &I >= Modes.end() ||
          KeptFunctions.contains(I.id(1)) || !AllFunctions.contains(I.id(1)))
        llvm::append_range(Piece, I.words());
    }
    return Piece;
  }

  Words writeBatch(ArrayRef<const Instruction *> Batch) const {
    DenseSet<const Instruction *> Kept;
    std::vector<const Instruction *> Code;
    auto Keep = [&](const Instruction *I) {
      if (I && Kept.insert(I).second)
        Code.push_back(I);
    };
    for (const Instruction &I : Preamble)
      Keep(&I);
    llvm::for_each(Batch, Keep);
    llvm::for_each(AlwaysNeeded, Keep);
    // Code grows in this loop, until it has all that it refers to.
    for (size_t Next = 0; Next < Code.size(); ++Next)
      forEachNeeded(*Code[Next], Keep);

    llvm::sort(Code);
    Words Piece = M.words().take_front(HeaderWords).vec();
    auto IsKept = [&](Id Target) {
      return Kept.contains(M.definition(Target));
    };
    for (const Instruction *I : Code)
      copyGlobal(*I, IsKept, Piece);
    return Piece;
  }

private:
  /// Files I under the ids that it says something about.
  void attach(const Instruction &I) {
    if (I.is(Op::OpGroupDecorate) || I.is(Op::OpGroupMemberDecorate)) {
      for (uint16_t Word : M.idOperands(I).drop_front())
        Annotations[I.id(Word)].push_back(&I);
    } else if (isEntryPoint(I)) {
      Annotations[I.id(2)].push_back(&I);
    } else if (isDecoration(I.opcode()) || isExecutionMode(I) ||
               I.is(Op::OpMemberDecorate) || I.is(Op::OpMemberDecorateString) ||
               I.is(OpMemberDecorateId) || I.is(Op::OpTypeForwardPointer)) {
      Annotations[I.id(1)].push_back(&I);
    }
    // This built-in gives the size of every entry point, used or not.
    if (I.is(Op::OpDecorate) &&
        I[2] == static_cast<uint32_t>(spv::Decoration::BuiltIn) &&
        I[3] == static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize))
      AlwaysNeeded.push_back(&I);
    // The type of an extension may have rules for all entry points too, as a
    // cooperative matrix does.
    if (I.opcode() > Op::OpPtrDiff && declaresType(I.opcode()))
      AlwaysNeeded.push_back(&I);
  }

  void forEachNeeded(const Instruction &I,
                     function_ref<void(const Instruction *)> Visit) const {
    if (I.is(Op::OpFunction))
      for (const Instruction &Inner : M.functions()[I.InFunction].All)
        Visit(&Inner);
    Visit(M.definition(I.Type));
    // copyGlobal leaves out those targets of a group that are not needed.
    ArrayRef<uint16_t> Operands = M.idOperands(I);
    for (uint16_t Word :
         I.is(Op::OpGroupDecorate) ? Operands.take_front() : Operands)
      Visit(M.definition(I.id(Word)));
    if (auto It = Annotations.find(I.Result); It != Annotations.end())
      llvm::for_each(It->second, Visit);
  }

  const Module &M;
  ArrayRef<Instruction> Preamble;
  ArrayRef<Instruction> Entries;
  ArrayRef<Instruction> Modes;
  DenseMap<Id, SmallVector<const Instruction *, 1>> Annotations;
  std::vector<const Instruction *> AlwaysNeeded;
};

} // namespace

bool acceptsInBatches(ArrayRef<uint32_t> Binary,
                      const spirv_structurize::ValidatorOptions &Options,
                      unsigned Threads, size_t BatchSize) {
  std::optional<Module> M =
      llvm::expectedToOptional(Module::parse(Binary.vec(), Module::Size::Any));
  if (!M)
    return false;
  PieceWriter Writer(*M);
  if (!Writer.canCut())
    return false;
  std::vector<const Instruction *> Functions = Writer.entryFunctions();
  auto WritePiece = [&](size_t Piece) {
    return Piece == 0
               ? Writer.writeWhole()
               : Writer.writeBatch(ArrayRef(Functions)
                                       .drop_front((Piece - 1) * BatchSize)
                                       .take_front(BatchSize));
  };
  std::atomic<bool> IsAccepted = true;
  forEachInParallel(Threads, 1 + llvm::divideCeil(Functions.size(), BatchSize),
                    [&](size_t Piece) {
                      if (IsAccepted && validate(WritePiece(Piece), Options))
                        IsAccepted = false;
                    });
  return IsAccepted;
}

std::optional<ValidatorDiagnostic>
validateInBatches(ArrayRef<uint32_t> Binary,
                  const spirv_structurize::ValidatorOptions &Options,
                  unsigned Threads) {
  DenseSet<uint32_t> EntryFunctions;
  for (size_t At = HeaderWords; At < Binary.size(); At += sizeIn(Binary[At]))
    if (opcodeIn(Binary[At]) == Op::OpEntryPoint)
      EntryFunctions.insert(Binary[At + 2]);
  // The pieces have each instruction at least twice, so a few batches would
  // cost more than they save.
  if (EntryFunctions.size() > 4 * EntryPointsPerBatch &&
      acceptsInBatches(Binary, Options, Threads))
    return std::nullopt;
  return validate(Binary, Options);
}

} // namespace structurize

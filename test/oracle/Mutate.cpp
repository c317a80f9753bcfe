// Each kind of mutation can break one of the validator's rules about control
// flow, phis or operands.

#include "oracle/Mutate.h"

#include "spirv/validate/Validate.h"

namespace structurize::test {
namespace {

class Mutator {
public:
  Mutator(const Module &M, const Function &F, RandomSource Pick)
      : M(M), F(F), Pick(Pick), Bound(M.bound()) {
    for (const Instruction &I : M.instructions())
      Pieces.push_back(I.words().vec());
  }

  Words run() {
    // A mutation that is listed twice is twice as likely.
    static constexpr void (Mutator::*Mutations[])() = {
        &Mutator::replaceOperand, &Mutator::replaceOperand,
        &Mutator::replaceLabel,   &Mutator::changeWord,
        &Mutator::drop,           &Mutator::move,
        &Mutator::moveBlock,      &Mutator::addDeadBlock,
        &Mutator::addDeadBlock,   &Mutator::addPhi,
        &Mutator::addMerge,       &Mutator::replaceTerminator,
        &Mutator::decorate,       &Mutator::addSpoiltRepeat,
        &Mutator::addSpoiltRepeat};
    (this->*Mutations[Pick(std::size(Mutations))])();
    Words Binary = M.words().take_front(HeaderWords).vec();
    Binary[BoundWord] = Bound;
    for (const Words &Piece : Pieces)
      llvm::append_range(Binary, Piece);
    return Binary;
  }

private:
  Words &piece(const Instruction &I) {
    return Pieces[&I - M.instructions().data()];
  }
  static const Instruction &labelOf(const BasicBlock &Block) {
    return *(Block.Body.data() - 1);
  }
  template <typename Range> const auto &anyOf(const Range &Choices) {
    return Choices[Pick(Choices.size())];
  }
  const BasicBlock &anyBlock() { return anyOf(F.Blocks); }

  /// Half of the picks go to the ends of a block, where phis, merge
  /// instructions and terminators stand.
  const Instruction &anyInstruction() {
    ArrayRef<Instruction> Body = anyBlock().Body;
    if (Pick(2) == 0)
      return anyOf(Body);
    return Pick(3) == 0 ? Body.front() : anyOf(Body.take_back(2));
  }

  /// Returns an id that usually has that type and belongs to this function.
  Id anyValue(Id Type) {
    for (unsigned Try = 0;; ++Try) {
      const Instruction &I = anyOf(Pick(4) == 0 ? M.instructions() : F.All);
      if (I.Result != 0 && (I.Type == Type || Try > 40))
        return I.Result;
    }
  }

  void replaceOperand() {
    const Instruction &I = anyInstruction();
    if (ArrayRef<uint16_t> Ids = M.idOperands(I); !Ids.empty()) {
      uint16_t Word = anyOf(Ids);
      piece(I)[Word] = anyValue(M.typeOf(I.id(Word)));
    }
  }

  void replaceLabel() {
    const Instruction &I = anyOf(anyBlock().Body.take_back(2));
    if (ArrayRef<uint16_t> Ids = M.idOperands(I); !Ids.empty())
      if (uint16_t Word = anyOf(Ids); M.block(F, I.id(Word)) != NoNode)
        piece(I)[Word] = anyBlock().Label;
  }

  void changeWord() {
    Words &Piece = piece(anyInstruction());
    if (Piece.size() > 1)
      Piece[1 + Pick(Piece.size() - 1)] ^= 1U << Pick(Pick(2) == 0 ? 4 : 32);
  }

  /// Follows an instruction with a copy that has one other id, which may have
  /// any type. Validation in parts must not take the two for the same.
  void addSpoiltRepeat() {
    const Instruction &Model = anyOf(anyBlock().Body);
    Words Copy = Model.words().vec();
    SmallVector<uint16_t> Ids(M.idOperands(Model));
    if (Model.Type != 0) {
      Copy[2] = Bound++;
      Ids.push_back(1);
    }
    if (Ids.empty() || isTerminator(Model.opcode()))
      return;
    uint16_t Word = anyOf(Ids);
    Id Other = Word == 1 && Model.Type != 0
                   ? anyInstruction().Type
                   : anyValue(Pick(2) == 0 ? M.typeOf(Model.id(Word))
                                           : anyInstruction().Type);
    Copy[Word] = Other;
    llvm::append_range(piece(Model), Copy);
  }

  void drop() { piece(anyInstruction()).clear(); }

  void move() {
    Words Moved = std::exchange(piece(anyInstruction()), {});
    llvm::append_range(piece(Pick(2) == 0 ? anyOf(F.All) : labelOf(anyBlock())),
                       Moved);
  }

  void moveBlock() {
    const BasicBlock &Block = anyBlock();
    Words Moved = std::exchange(piece(labelOf(Block)), {});
    for (const Instruction &I : Block.Body)
      llvm::append_range(Moved, std::exchange(piece(I), {}));
    llvm::append_range(piece(anyBlock().terminator()), Moved);
  }

  void appendTerminator(Words &Out, Id BlockLabel) {
    auto Target = [&] { return Pick(4) == 0 ? BlockLabel : anyBlock().Label; };
    const Instruction &Model = anyBlock().terminator();
    if (Pick(3) == 0)
      return appendInstruction(Out, Op::OpBranch, {Target()});
    if (Pick(3) == 0)
      return appendInstruction(
          Out, anyOf(std::array{Op::OpUnreachable, Op::OpReturn, Op::OpKill}),
          {});
    size_t Start = Out.size();
    llvm::append_range(Out, Model.words());
    for (uint16_t Word : M.idOperands(Model).drop_front(M.inputs(Model).size()))
      if (Pick(2) == 0)
        Out[Start + Word] = Target();
  }

  void appendMerge(Words &Out, Id BlockLabel) {
    auto Target = [&] { return Pick(4) == 0 ? BlockLabel : anyBlock().Label; };
    if (Pick(2) == 0)
      appendInstruction(Out, Op::OpSelectionMerge, {Target(), Pick(4)});
    else
      appendInstruction(Out, Op::OpLoopMerge, {Target(), Target(), Pick(4)});
  }

  void addDeadBlock() {
    Words &Out = piece(anyBlock().terminator());
    Id BlockLabel(Bound++);
    appendInstruction(Out, Op::OpLabel, {BlockLabel});
    if (const Instruction &Model = anyInstruction();
        Pick(2) == 0 && !isTerminator(Model.opcode())) {
      size_t Start = Out.size();
      llvm::append_range(Out, Model.words());
      if (Model.Result != 0)
        Out[Start + (Model.Type != 0 ? 2 : 1)] = Bound++;
    }
    if (Pick(3) == 0)
      appendMerge(Out, BlockLabel);
    appendTerminator(Out, BlockLabel);
  }

  /// The phi has any type, and its values usually dominate their edges.
  void addPhi() {
    Node Block(Pick(F.Blocks.size()));
    ArrayRef<Node> Parents = F.Graph.predecessors(Block);
    const Instruction &Model =
        anyOf(Parents.empty() || Pick(4) == 0 ? M.instructions()
                                              : F.Blocks[anyOf(Parents)].Body);
    if (Model.Type == 0)
      return;
    SmallVector<uint32_t> Operands{Model.Type, Bound++};
    for (Node From : Parents)
      Operands.append({From == Model.InBlock || Pick(2) == 0
                           ? Model.Result
                           : anyValue(Model.Type),
                       F.Blocks[From].Label});
    appendInstruction(piece(labelOf(F.Blocks[Block])), Op::OpPhi, Operands);
  }

  void addMerge() {
    const BasicBlock &Block = anyBlock();
    if (Block.Merge)
      piece(*Block.Merge).clear();
    appendMerge(piece(*(&Block.terminator() - 1)), Block.Label);
  }

  void replaceTerminator() {
    const BasicBlock &Block = anyBlock();
    piece(Block.terminator()).clear();
    appendTerminator(piece(Block.terminator()), Block.Label);
  }

  void decorate() {
    const Instruction *FirstType =
        llvm::find_if(M.globals(), [](const Instruction &I) {
          return !precedesTypes(I.opcode());
        });
    Id Target = Pick(3) == 0 ? anyBlock().Label : anyInstruction().Result;
    using enum spv::Decoration;
    spv::Decoration Kind =
        anyOf(std::array{RelaxedPrecision, NoSignedWrap, Flat, FPRoundingMode});
    SmallVector<uint32_t> Operands{Target, static_cast<uint32_t>(Kind)};
    if (Kind == FPRoundingMode)
      Operands.push_back(0);
    if (Target != 0)
      appendInstruction(piece(*(FirstType - 1)), Op::OpDecorate, Operands);
  }

  const Module &M;
  const Function &F;
  RandomSource Pick;
  uint32_t Bound;
  /// The words that replace each instruction of the module.
  std::vector<Words> Pieces;
};

} // namespace

Words mutate(const Module &M, RandomSource Pick) {
  std::vector<const Function *> Bodies;
  for (const Function &F : M.functions())
    if (!F.Blocks.empty())
      Bodies.push_back(&F);
  return Bodies.empty() ? M.words().vec()
                        : Mutator(M, *Bodies[Pick(Bodies.size())], Pick).run();
}

std::optional<std::string>
findDisagreement(ArrayRef<uint32_t> Binary,
                 const spirv_structurize::ValidatorOptions &Options) {
  std::optional<ValidatorDiagnostic> Whole = validate(Binary, Options);
  std::optional<ValidatorDiagnostic> InParts = validateInParts(Binary, Options);
  if (Whole && !InParts)
    return "only the whole module is refused: " + Whole->Text;
  if (InParts && !Whole)
    return "only the parts are refused: " + InParts->Text;
  return std::nullopt;
}

} // namespace structurize::test

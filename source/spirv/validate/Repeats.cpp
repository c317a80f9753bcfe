// Numbers the instructions of each function by their signatures, in the order
// in which the stand-in has them. A representative thus precedes its new users.

#include "spirv/validate/Repeats.h"

#include "spirv/meaning/Grammar.h"
#include "spirv/meaning/Operations.h"
#include "support/Parallel.h"

#include "llvm/Support/Allocator.h"

namespace structurize {

namespace {

/// What the validator's verdict on an instruction depends on.
enum class VerdictBasis : uint8_t {
  /// Perhaps its position, or how many there are of its kind.
  Unknown,
  /// Its words, and the definitions of its operands.
  Operands,
  /// The same, but only the type of a number that the function computes.
  OperandTypes,
};

/// The number of opcodes that are below those of all extensions.
constexpr uint32_t CoreOpcodes = 1024;
/// In a signature, this marks a type that stands for any value of that type. No
/// id has it.
constexpr uint32_t OnlyTypeBit = 1U << 31;
static_assert(limits::RaisedIdBound <= OnlyTypeBit);

} // namespace

static VerdictBasis classifyVerdict(Op Opcode) {
  using enum spv::Op;
  using enum InstructionClass;
  if (Opcode == OpPhi || llvm::is_contained({Arithmetic, Bit, Composite,
                                             Conversion, RelationalAndLogical},
                                            classOf(Opcode)))
    return VerdictBasis::OperandTypes;
  return llvm::is_contained({OpLoad, OpStore, OpAccessChain,
                             OpInBoundsAccessChain, OpExtInst, OpUndef, OpLine,
                             OpNoLine},
                            Opcode)
             ? VerdictBasis::Operands
             : VerdictBasis::Unknown;
}

static VerdictBasis verdictBasisOf(const Instruction &I) {
  static const auto Bases = [] {
    std::array<VerdictBasis, CoreOpcodes> Table{};
    for (uint32_t Opcode : llvm::seq(CoreOpcodes))
      Table[Opcode] = classifyVerdict(static_cast<Op>(Opcode));
    return Table;
  }();
  return I.Opcode < CoreOpcodes ? Bases[I.Opcode] : VerdictBasis::Unknown;
}

class Repeats::Numbering {
public:
  Numbering(const Module &M, const FlatLayout &Layout,
            const BitVector &IsNumberType, const BitVector &IsExempt,
            Repeats &Out)
      : M(M), Layout(Layout), IsNumberType(IsNumberType), IsExempt(IsExempt),
        Out(Out) {}

  void run(const Function &F) {
    for (Node Block : Layout.of(F).Order)
      for (const Instruction &I : F.Blocks[Block].Body)
        if (mayRepeat(I))
          number(I);
  }

private:
  bool mayRepeat(const Instruction &I) const {
    if (verdictBasisOf(I) == VerdictBasis::Unknown ||
        Layout.isDecorated(I.Result) || IsExempt[&I - Out.First])
      return false;
    // A phi without entries stands apart from the others in the stand-in.
    if (I.is(Op::OpPhi))
      return IsNumberType[I.Type] && I.size() > 3;
    return !I.is(Op::OpExtInst) || !isNonSemantic(M, I);
  }

  void number(const Instruction &I) {
    if (I.is(Op::OpPhi))
      signPhi(I);
    else
      sign(I);
    if (auto It = FirstWith.find(Signature); It != FirstWith.end())
      Out.Representatives[&I - Out.First] = It->second;
    else
      FirstWith[ArrayRef(Signature).copy(Storage)] = &I - Out.First;
  }

  void sign(const Instruction &I) {
    Signature.assign(I.words());
    if (I.Result != 0)
      Signature[2] = 0;
    bool SeesOnlyTypes =
        verdictBasisOf(I) == VerdictBasis::OperandTypes && IsNumberType[I.Type];
    for (uint16_t Word : M.idOperands(I)) {
      const Instruction &Used = *M.definition(I.id(Word));
      if (SeesOnlyTypes && isComputedNumber(Used))
        Signature[Word] = Used.Type | OnlyTypeBit;
      else if (const Instruction *Earlier = Out.representative(Used))
        Signature[Word] = Earlier->Result;
    }
  }

  /// A well-formed phi has the type of all its values, and the right parents.
  /// That leaves the rules about the users of particular values, such as a
  /// built-in constant or a conversion with a rounding mode.
  void signPhi(const Instruction &Phi) {
    Signature.assign({Phi.Opcode, Phi.Type});
    for (size_t Word = 3; Word < Phi.size(); Word += 2)
      if (const Instruction &Used = *M.definition(Phi.id(Word));
          !isComputedNumber(Used) && !isPlainLiteral(Used))
        Signature.push_back(Used.Result);
  }

  bool isComputedNumber(const Instruction &Value) const {
    return Value.InFunction != NoNode && IsNumberType[Value.Type] &&
           !Value.is(Op::OpFunction) && !Layout.isDecorated(Value.Result);
  }

  bool isPlainLiteral(const Instruction &Value) const {
    using enum spv::Op;
    return llvm::is_contained({OpConstant, OpConstantTrue, OpConstantFalse,
                               OpConstantNull, OpUndef},
                              Value.opcode()) &&
           !Layout.isDecorated(Value.Result);
  }

  const Module &M;
  const FlatLayout &Layout;
  const BitVector &IsNumberType;
  const BitVector &IsExempt;
  Repeats &Out;
  SmallVector<uint32_t, 16> Signature;
  /// The index of the first instruction with each signature.
  DenseMap<ArrayRef<uint32_t>, uint32_t> FirstWith;
  llvm::BumpPtrAllocator Storage;
};

/// The booleans, integers and floats, and the vectors and matrices of them.
static BitVector findNumberTypes(const Module &M) {
  using enum spv::Op;
  BitVector IsNumberType(M.bound());
  for (const Instruction &I : M.globals())
    if (I.is(OpTypeBool) || I.is(OpTypeInt) || I.is(OpTypeFloat) ||
        ((I.is(OpTypeVector) || I.is(OpTypeMatrix)) && IsNumberType[I[2]]))
      IsNumberType.set(I.Result);
  return IsNumberType;
}

Repeats::Repeats(const Module &M, const FlatLayout &Layout,
                 const Instruction *Exempt, unsigned Threads)
    : First(M.instructions().data()), Representatives(M.instructions().size()) {
  BitVector IsExempt(Representatives.size());
  if (Exempt) {
    IsExempt.set(Exempt - First);
    for (uint16_t Word : M.idOperands(*Exempt))
      if (const Instruction *Used = M.definition(Exempt->id(Word)))
        IsExempt.set(Used - First);
  }
  BitVector IsNumberType = findNumberTypes(M);
  forEachInParallel(Threads, M.functions().size(), [&](size_t Number) {
    if (const Function &F = M.functions()[Number]; !Layout.of(F).IsCopied)
      Numbering(M, Layout, IsNumberType, IsExempt, *this).run(F);
  });
}

} // namespace structurize

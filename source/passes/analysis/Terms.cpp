// Numbers values by hashing, as in Alpern, Wegman and Zadeck, "Detecting
// Equality of Variables in Programs" (POPL 1988), in one pass in the order of
// the text. Sums and conditions are brought into a normal form first, so that
// different spellings of one computation get one term:
//
//   %a = x + 1        x + 1           %p = x >= y       not (x < y)
//   %b = %a * 2       2 * x + 2       %q = y > x        x < y
//   %c = x + x        2 * x           %r = not %q       not (x < y)
//   %d = %c + 2       2 * x + 2
//
// Every rewrite is an identity of arithmetic modulo the width, so nothing here
// assumes that a sum does not overflow. One pass is enough because definitions
// come before their uses in the text, except at phis. A phi is opaque unless it
// is a counter or has only one incoming edge.
//
// Several rewrites undo what LLVM's optimizer makes of a loop's counter, since
// --whilify has to recognize that counter again.

#include "passes/analysis/Terms.h"

#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/Convergence.h"
#include "target/spirv/ir/Origins.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

/// An instruction whose sum would have more operands is opaque. That keeps the
/// time for each instruction constant.
static constexpr size_t MaxSumOperands = 8;

void TermNode::Profile(llvm::FoldingSetNodeID &Key) const {
  Key.AddInteger(static_cast<unsigned>(Kind));
  Key.AddInteger(static_cast<unsigned>(Opcode));
  Key.AddInteger(Width);
  Key.AddPointer(NonIntegerType.getAsOpaquePointer());
  Key.AddPointer(Literals.getAsOpaquePointer());
  Bits.Profile(Key);
  for (Term Operand : Operands)
    Key.AddPointer(Operand);
  for (const APInt &Factor : Factors)
    Factor.Profile(Key);
}

static TermNode nodeOfType(Type T) {
  TermNode Typed;
  if (T.isInteger())
    Typed.Width = T.getIntOrFloatBitWidth();
  else
    Typed.NonIntegerType = T;
  return Typed;
}

Term TermTable::intern(TermNode Candidate) {
  llvm::FoldingSetNodeID Key;
  Candidate.Profile(Key);
  void *InsertPosition = nullptr;
  if (Term Existing = Interned.FindNodeOrInsertPos(Key, InsertPosition))
    return Existing;
  Candidate.Ordinal = Nodes.size();
  for (Term Operand : Candidate.Operands)
    Candidate.LastDefinition =
        std::max(Candidate.LastDefinition, Operand->LastDefinition);
  Interned.InsertNode(&Nodes.emplace_back(std::move(Candidate)),
                      InsertPosition);
  return &Nodes.back();
}

Term TermTable::opaque(Type T, Node At) {
  TermNode &Fresh = Nodes.emplace_back(nodeOfType(T));
  Fresh.Ordinal = Nodes.size() - 1;
  Fresh.LastDefinition = At;
  return &Fresh;
}

Term TermTable::constant(const APInt &Bits) {
  return intern(
      {.Kind = TermKind::Sum, .Width = Bits.getBitWidth(), .Bits = Bits});
}

Term TermTable::instruction(Op Opcode, unsigned Width,
                            ArrayRef<Term> Operands) {
  return intern({.Kind = TermKind::Instruction,
                 .Opcode = Opcode,
                 .Width = Width,
                 .Operands = SmallVector<Term, 2>(Operands)});
}

// Sums.

APInt TermTable::offsetOf(Term Integer) {
  return Integer->Kind == TermKind::Sum ? Integer->Bits
                                        : APInt::getZero(Integer->Width);
}

Term TermTable::baseOf(Term Integer) {
  return subtract(Integer, constant(offsetOf(Integer)));
}

Term TermTable::add(Term Left, Term Right, const APInt &Factor) {
  APInt One(Left->Width, 1);
  SmallVector<std::pair<Term, APInt>> Parts;
  for (const auto &[Side, Multiplier] :
       {std::pair(Left, One), std::pair(Right, Factor)})
    if (Side->Kind != TermKind::Sum)
      Parts.emplace_back(Side, Multiplier);
    else
      for (auto [Part, PartFactor] : llvm::zip(Side->Operands, Side->Factors))
        Parts.emplace_back(Part, PartFactor * Multiplier);
  std::ranges::sort(Parts, {}, [](auto &Part) { return Part.first->Ordinal; });

  // Sorting has put equal operands side by side, where their factors add up.
  TermNode Sum{.Kind = TermKind::Sum,
               .Width = Left->Width,
               .Bits = offsetOf(Left) + offsetOf(Right) * Factor};
  for (auto &[Part, Multiplier] : Parts) {
    if (!Sum.Operands.empty() && Sum.Operands.back() == Part) {
      Sum.Operands.pop_back();
      Multiplier += Sum.Factors.pop_back_val();
    }
    if (!Multiplier.isZero()) {
      Sum.Operands.push_back(Part);
      Sum.Factors.push_back(Multiplier);
    }
  }
  bool IsJustOperand =
      Sum.Operands.size() == 1 && Sum.Factors[0].isOne() && Sum.Bits.isZero();
  return IsJustOperand ? Sum.Operands[0] : intern(std::move(Sum));
}

Term TermTable::subtract(Term Left, Term Right) {
  return add(Left, Right, APInt::getAllOnes(Left->Width));
}

Term TermTable::scale(Term Operand, const APInt &Factor) {
  return add(constant(APInt::getZero(Operand->Width)), Operand, Factor);
}

/// Like scale, but rewrites `x / c * c` to `x - x % c`. Where LLVM computes a
/// trip count it spells a remainder as `x - x / c * c`, which thus becomes
/// `x % c` again.
Term TermTable::multiply(Term Operand, const APInt &Factor) {
  Term Divisor = Operand->is(Op::OpUDiv) ? Operand->Operands[1] : Operand;
  if (Divisor == Operand || !Divisor->isConstant() ||
      !Divisor->Bits.isStrictlyPositive() ||
      !Factor.srem(Divisor->Bits).isZero())
    return scale(Operand, Factor);
  Term Remainder = instruction(Op::OpUMod, Operand->Width, Operand->Operands);
  return scale(subtract(Operand->Operands[0], Remainder),
               Factor.sdiv(Divisor->Bits));
}

Term TermTable::truncate(Term Wide, unsigned Width) {
  assert(Width <= Wide->Width && "truncation cannot widen a term");
  auto Narrow = [&](Term Part) {
    bool Converts = Part->is(Op::OpUConvert) || Part->is(Op::OpSConvert);
    return Converts && Part->Operands[0]->Width == Width
               ? Part->Operands[0]
               : instruction(Op::OpUConvert, Width, Part);
  };
  if (Wide->Width == Width || Wide->Kind != TermKind::Sum)
    return Wide->Width == Width ? Wide : Narrow(Wide);
  Term Sum = constant(Wide->Bits.trunc(Width));
  for (auto [Part, Factor] : llvm::zip(Wide->Operands, Wide->Factors))
    Sum = add(Sum, Narrow(Part), Factor.trunc(Width));
  return Sum;
}

/// LLVM sign-extends the low half of a value by shifting it up and down again.
/// This gives the term for shifting Shifted down by Amount as such an
/// extension. Null unless Shifted is a multiple of two to that power.
Term TermTable::foldShiftPair(Term Shifted, unsigned Amount) {
  auto IsMultiple = [&](const APInt &Bits) {
    return Bits.countr_zero() >= Amount;
  };
  if (Shifted->Kind != TermKind::Sum || !IsMultiple(Shifted->Bits) ||
      !llvm::all_of(Shifted->Factors, IsMultiple))
    return nullptr;
  Term Low = constant(Shifted->Bits.lshr(Amount));
  for (auto [Part, Factor] : llvm::zip(Shifted->Operands, Shifted->Factors))
    Low = add(Low, Part, Factor.lshr(Amount));
  return apply(Op::OpSConvert, Shifted->Width,
               truncate(Low, Shifted->Width - Amount));
}

// Conditions.

Term TermTable::negate(Term Condition) {
  if (Condition->isConstant())
    return constant(~Condition->Bits);
  return Condition->is(Op::OpLogicalNot)
             ? Condition->Operands[0]
             : instruction(Op::OpLogicalNot, 1, Condition);
}

Term TermTable::conjoin(Term Left, Term Right) {
  if (Right->isConstant())
    std::swap(Left, Right);
  if (Left->isConstant())
    return Left->Bits.isOne() ? Right : Left;
  return instruction(Op::OpLogicalAnd, 1, {Left, Right});
}

Term TermTable::equal(Term Left, Term Right) {
  if (Left->isConstant() ||
      (!Right->isConstant() && Right->Ordinal < Left->Ordinal))
    std::swap(Left, Right);
  if (Right->isConstant() && Right->Width == 1)
    return Right->Bits.isOne() ? Left : negate(Left);
  if (Left->is(Op::OpSelect) && Right->isConstant() &&
      Left->Operands[1]->isConstant() && Left->Operands[2]->isConstant())
    return apply(Op::OpSelect, 1,
                 {Left->Operands[0],
                  constant(APInt(1, Left->Operands[1] == Right)),
                  constant(APInt(1, Left->Operands[2] == Right))});
  // For a positive c, `x / c == 0` means `-c < x < c`. LLVM tests that as
  // `x + (c - 1) < 2 * c - 1` on unsigned numbers, so that is the normal form.
  if (Left->is(Op::OpSDiv) && Right->isConstant() && Right->Bits.isZero())
    if (Term Divisor = Left->Operands[1];
        Divisor->isConstant() && Divisor->Bits.isStrictlyPositive())
      return instruction(
          Op::OpULessThan, 1,
          {subtract(Left->Operands[0], constant(1 - Divisor->Bits)),
           constant(2 * Divisor->Bits - 1)});
  return instruction(Op::OpIEqual, 1, {Left, Right});
}

Term TermTable::compare(Op Predicate, Term Left, Term Right) {
  using enum spv::Op;
  if (Left->isConstant() && Right->isConstant())
    return constant(*evaluate(Predicate, {Left->Bits, Right->Bits}, 1));
  if (Predicate == OpIEqual || Predicate == OpLogicalEqual)
    return equal(Left, Right);
  if (Predicate == OpINotEqual || Predicate == OpLogicalNotEqual)
    return negate(equal(Left, Right));
  // All that is left becomes a strict less-than or its negation: `a > b` is
  // `b < a`, `a >= b` is `not (a < b)`, and `a <= b` is `not (b < a)`.
  const PredicateTraits &Meaning = predicateTraits(Predicate);
  bool Negates = Meaning.holdsIfEqual();
  if (Meaning.holdsIfGreater() != Negates)
    std::swap(Left, Right);
  // An unsigned `x < 1` is `x == 0`, and more can be proved from an equality.
  if (!Meaning.isSigned() && Right->isConstant() && Right->Bits.isOne())
    return compare(Negates ? OpINotEqual : OpIEqual, Left,
                   constant(APInt::getZero(Left->Width)));
  Term Less = instruction(Meaning.isSigned() ? OpSLessThan : OpULessThan, 1,
                          {Left, Right});
  return Negates ? negate(Less) : Less;
}

/// The normal form has only the ordered `==`, `!=`, `<` and `<=`. An unordered
/// comparison is the negation of an ordered one.
Term TermTable::compareFloats(Op Predicate, Term Left, Term Right) {
  const PredicateTraits &Meaning = predicateTraits(Predicate);
  if (Meaning.Domain == ComparisonDomain::UnorderedFloat)
    return negate(compareFloats(Meaning.Negated, Left, Right));
  if (Meaning.holdsIfGreater() && !Meaning.holdsIfLess())
    return instruction(Meaning.Swapped, 1, {Right, Left});
  return instruction(Predicate, 1, {Left, Right});
}

// Instructions.

Term TermTable::apply(Op Opcode, unsigned Width, ArrayRef<Term> Operands) {
  using enum spv::Op;
  Term A = Operands.front();
  Term B = Operands.back();
  if (isFloatComparison(Opcode))
    return compareFloats(Opcode, A, B);
  if (Opcode != OpSelect && A->isConstant() && B->isConstant())
    if (std::optional<APInt> Bits = evaluate(Opcode, {A->Bits, B->Bits}, Width))
      return constant(*Bits);
  if (Opcode == OpLogicalEqual || Opcode == OpLogicalNotEqual ||
      isIntegerComparison(Opcode))
    return compare(Opcode, A, B);
  // Commutative operands are sorted, with a constant last.
  if (llvm::is_contained({OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor},
                         Opcode) &&
      (A->isConstant() || (!B->isConstant() && B->Ordinal < A->Ordinal)))
    return apply(Opcode, Width, {B, A});
  switch (Opcode) {
  case OpIAdd:
    return add(A, B, APInt(Width, 1));
  case OpISub:
    return subtract(A, B);
  case OpSNegate:
    return scale(A, APInt::getAllOnes(Width));
  case OpNot:
    return subtract(constant(APInt::getAllOnes(Width)), A);
  case OpLogicalNot:
    return negate(A);
  case OpLogicalAnd:
    return conjoin(A, B);
  case OpLogicalOr:
    return negate(conjoin(negate(A), negate(B)));
  default:
    break;
  }
  if (Opcode == OpIMul && B->isConstant())
    return multiply(A, B->Bits);
  if (Opcode == OpShiftLeftLogical && B->isConstant() && B->Bits.ult(Width))
    return scale(A, APInt::getOneBitSet(Width, B->Bits.getZExtValue()));
  // These two are how LLVM extends the low half of a 64-bit value.
  if (Opcode == OpShiftRightArithmetic && Width == 64 && B->isConstant() &&
      B->Bits == 32)
    if (Term Extended = foldShiftPair(A, 32))
      return Extended;
  if (Opcode == OpBitwiseAnd && Width == 64 && B->isConstant() &&
      B->Bits.isMask(32))
    return apply(OpUConvert, Width, truncate(A, 32));
  if ((Opcode == OpBitcast || Opcode == OpUConvert || Opcode == OpSConvert) &&
      Width <= A->Width)
    return truncate(A, Width);
  if (Opcode == OpSelect && A->isConstant())
    return Operands[A->Bits.isOne() ? 1 : 2];
  if (Opcode == OpSelect && Width == 1) {
    // A select of booleans with a constant arm is an `and` or an `or`.
    for (auto [Condition, ConstantArm, OtherArm] :
         {std::tuple(A, Operands[1], B), std::tuple(negate(A), B, Operands[1])})
      if (ConstantArm->isConstant())
        return ConstantArm->Bits.isOne()
                   ? apply(OpLogicalOr, 1, {Condition, OtherArm})
                   : conjoin(negate(Condition), OtherArm);
  }
  return instruction(Opcode, Width, Operands);
}

static ExtendedMath extendedMathIn(Operation *Inst, const Module *Globals) {
  auto Generic = dyn_cast<InstOp>(Inst);
  if (!Globals || !Generic || opcodeOf(Inst) != Op::OpExtInst ||
      Generic.getWords().size() < 3)
    return ExtendedMath::None;
  return extendedMathOf(*Globals, Id(Generic.getWords()[1]),
                        Generic.getWords()[2]);
}

bool isPure(Operation *Inst, const Module *Globals) {
  auto IsNumeric = [](Type T) {
    return T.isIntOrFloat() || isa<mlir::VectorType>(T);
  };
  if (Inst->getNumResults() != 1 || Inst->getNumRegions() != 0 ||
      !llvm::all_of(Inst->getResultTypes(), IsNumeric) ||
      !llvm::all_of(Inst->getOperandTypes(), IsNumeric) || isConvergent(Inst))
    return false;
  Op Opcode = nearestOpcode(Inst);
  // A division is harmless only if its divisor can be neither 0 nor -1.
  if (isScalarArithmetic(Inst) && Opcode >= Op::OpUDiv && Opcode <= Op::OpSMod)
    if (std::optional<APInt> Divisor = constantOf(Inst->getOperand(1)))
      return Divisor->isStrictlyPositive();
  return maySpeculate(Opcode) ||
         extendedMathIn(Inst, Globals) != ExtendedMath::None;
}

/// The term of a pure instruction that is not scalar integer arithmetic. It
/// equals those with the same opcode, literals and operands.
Term TermTable::applyUninterpreted(Operation *Inst, ArrayRef<Term> Operands) {
  TermNode Applied = nodeOfType(Inst->getResult(0).getType());
  Applied.Operands.assign(Operands);
  Applied.Kind = TermKind::Instruction;
  Applied.Opcode = nearestOpcode(Inst);
  if (Applied.Width == 1 && Operands.size() == 2 &&
      isFloatComparison(Applied.Opcode))
    return compareFloats(Applied.Opcode, Operands[0], Operands[1]);
  Applied.Literals = Inst->getAttrDictionary();
  for (auto [Math, Kind] : {std::pair(ExtendedMath::UMin, TermKind::UMin),
                            std::pair(ExtendedMath::UMax, TermKind::UMax),
                            std::pair(ExtendedMath::SMin, TermKind::SMin),
                            std::pair(ExtendedMath::SMax, TermKind::SMax)})
    if (Applied.Width > 1 && Operands.size() == 2 &&
        Operands[0]->Width == Applied.Width &&
        Operands[1]->Width == Applied.Width &&
        extendedMathIn(Inst, Globals) == Math)
      Applied.Kind = Kind;
  return intern(std::move(Applied));
}

/// Null unless Inst extracts the result or the carry of an OpIAddCarry or an
/// OpISubBorrow. LLVM fuses a counter's step and its test into one of those.
Term TermTable::extractFromCarryOp(Operation *Inst) {
  using enum spv::Op;
  auto Extract = dyn_cast<InstOp>(Inst);
  if (!Extract || opcodeOf(Inst) != OpCompositeExtract ||
      Extract.getWords().size() != 3 || Inst->getNumOperands() != 1)
    return nullptr;
  Operation *CarryOp = Inst->getOperand(0).getDefiningOp();
  Type PartType = Inst->getResult(0).getType();
  if (!CarryOp ||
      (opcodeOf(CarryOp) != OpIAddCarry && opcodeOf(CarryOp) != OpISubBorrow) ||
      !PartType.isInteger() || PartType.isInteger(1) ||
      !llvm::equal(CarryOp->getOperandTypes(),
                   std::array{PartType, PartType}) ||
      !Rules.traits(CarryOp->getResult(0)).isExact())
    return nullptr;
  bool Adds = opcodeOf(CarryOp) == OpIAddCarry;
  Term A = TermOfValue.at(CarryOp->getOperand(0));
  Term B = TermOfValue.at(CarryOp->getOperand(1));
  Term Result = apply(Adds ? OpIAdd : OpISub, A->Width, {A, B});
  if (Extract.getWords()[2] == 0)
    return Result;
  Term Wraps = compare(OpULessThan, Adds ? Result : A, B);
  return instruction(OpSelect, A->Width,
                     {Wraps, constant(APInt(A->Width, 1)),
                      constant(APInt::getZero(A->Width))});
}

/// Whether the widths suit the opcode. The validator runs only after the
/// passes, so a malformed instruction can get here.
static bool hasFittingWidths(Op Opcode, unsigned Width,
                             ArrayRef<Term> Operands) {
  if (Opcode == Op::OpSelect)
    return Operands[0]->Width == 1 && Operands[1]->Width == Width &&
           Operands[2]->Width == Width;
  SmallVector<APInt, 2> Ones;
  for (Term Operand : Operands)
    Ones.emplace_back(Operand->Width, 1);
  bool IsLogical = Opcode >= Op::OpLogicalEqual && Opcode <= Op::OpLogicalNot;
  return (Operands[0]->Width == 1) == IsLogical &&
         evaluate(Opcode, Ones, Width);
}

Term TermTable::apply(Operation *Inst, ArrayRef<Term> Operands) {
  if (Inst->getNumResults() != 1)
    return nullptr;
  Value Result = Inst->getResult(0);
  if (Traits ResultTraits = Rules.traits(Result);
      !ResultTraits.isExact() || ResultTraits.has(Traits::HasFloatControls))
    return nullptr;
  if (opcodeOf(Inst) == Op::OpCopyObject && Operands.size() == 1 &&
      Result.getType() == Inst->getOperand(0).getType())
    return Operands[0];
  if (!isScalarArithmetic(Inst))
    return isPure(Inst, Globals) ? applyUninterpreted(Inst, Operands)
                                 : extractFromCarryOp(Inst);
  unsigned Width = Result.getType().getIntOrFloatBitWidth();
  if (!hasFittingWidths(opcodeOf(Inst), Width, Operands))
    return nullptr;
  Term Applied = apply(opcodeOf(Inst), Width, Operands);
  return Applied->Operands.size() <= MaxSumOperands ? Applied : nullptr;
}

// The function's values.

/// Null unless Inst is a constant.
Term TermTable::termOfGlobal(Operation *Inst) {
  Value Result = Inst->getResult(0);
  if (std::optional<APInt> Bits = constantOf(Result))
    return constant(*Bits);
  if (!isa<mlir::FloatType>(Result.getType()))
    return nullptr;
  TermNode Float{.Kind = TermKind::FloatConstant,
                 .NonIntegerType = Result.getType()};
  if (auto Constant = dyn_cast<spirv::ConstantOp>(Inst)) {
    Float.Bits =
        cast<mlir::FloatAttr>(Constant.getValue()).getValue().bitcastToAPInt();
    return intern(std::move(Float));
  }
  auto Global = dyn_cast<GlobalOp>(Inst);
  const Instruction *I =
      Global && Globals ? Globals->definition(Id(Global.getId())) : nullptr;
  if (!I || !(I->is(Op::OpConstant) || I->is(Op::OpConstantNull)))
    return nullptr;
  Float.Bits = APInt(64, llvm::Make_64((*I)[4], (*I)[3]))
                   .zextOrTrunc(Float.NonIntegerType.getIntOrFloatBitWidth());
  return intern(std::move(Float));
}

void TermTable::addCounters(const FlowGraph &Flow, const LoopView &Loop) {
  for (const Counter &Induction : findCounters(Flow, Loop)) {
    unsigned Width = Induction.Step.getBitWidth();
    if (!structurize::isExact(Induction, Rules) || Width > 64)
      continue;
    Term &Iteration = Iterations[Loop.Header];
    if (!Iteration)
      Iteration = opaque(mlir::IntegerType::get(Induction.Phi.getContext(), 64),
                         Loop.Header);
    Term Sum = add(TermOfValue.at(Induction.Start), truncate(Iteration, Width),
                   Induction.Step);
    if (Sum->Operands.size() <= MaxSumOperands)
      TermOfValue[Induction.Phi] = Sum;
  }
}

TermTable::TermTable(FuncOp Function, const FlowGraph &Flow,
                     const Module *Globals)
    : Globals(Globals), Rules(Function) {
  DenseMap<Node, LoopView> Loops;
  for (const LoopView &Loop : findLoops(Flow))
    Loops[Loop.Header] = Loop;
  auto Define = [&](Value V, Term Computed, Node At) {
    TermOfValue.try_emplace(V, Computed ? Computed : opaque(V.getType(), At));
  };
  for (BlockArgument Parameter : Function.getArguments())
    Define(Parameter, nullptr, FirstNode);
  for (Node N : Flow.nodes()) {
    // Unreachable code may use a value before its definition, so all that it
    // computes is opaque.
    bool IsReachable = Flow.isReachable(N);
    if (auto Loop = Loops.find(N); Loop != Loops.end() && IsReachable)
      addCounters(Flow, Loop->second);
    for (BlockArgument Phi : Flow.arguments(N)) {
      bool IsCopy = IsReachable && Flow.incoming(N).size() == 1 &&
                    Rules.traits(Phi).isExact();
      Define(Phi,
             IsCopy ? TermOfValue.at(Flow.incoming(N)[0].operand(Phi).get())
                    : nullptr,
             N);
    }
    for (Operation &Inst : Flow.ops(N)) {
      Term Computed = nullptr;
      if (isGlobal(&Inst))
        Computed = termOfGlobal(&Inst);
      else if (IsReachable)
        Computed =
            apply(&Inst, llvm::map_to_vector(Inst.getOperands(), [&](Value V) {
              return TermOfValue.at(V);
            }));
      for (Value Result : Inst.getResults())
        Define(Result, Computed, N);
    }
  }
}

} // namespace structurize

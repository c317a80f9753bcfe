// Numbers values by hashing, as in Alpern, Wegman and Zadeck, "Detecting
// Equality of Variables in Programs" (POPL 1988), in one pass in the order of
// the text. Sums and conditions are brought into a normal form first.

#include "analysis/Terms.h"

#include "ir/Convergence.h"
#include "ir/Origins.h"
#include "meaning/Operations.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

using TermKind = TermNode::Kind;

/// Longer sums are opaque, which keeps each step's time constant.
static constexpr size_t LongestSum = 8;

void TermNode::Profile(llvm::FoldingSetNodeID &Key) const {
  Key.AddInteger(static_cast<unsigned>(Is));
  Key.AddInteger(static_cast<unsigned>(Opcode));
  Key.AddInteger(Width);
  Key.AddPointer(Other.getAsOpaquePointer());
  Key.AddPointer(Literals.getAsOpaquePointer());
  Bits.Profile(Key);
  for (Term Operand : Operands)
    Key.AddPointer(Operand);
  for (const APInt &Factor : Factors)
    Factor.Profile(Key);
}

static TermNode nodeOfType(Type T) {
  TermNode Own;
  if (T.isInteger())
    Own.Width = T.getIntOrFloatBitWidth();
  else
    Own.Other = T;
  return Own;
}

Term Terms::intern(TermNode Wanted) {
  llvm::FoldingSetNodeID Key;
  Wanted.Profile(Key);
  void *Place = nullptr;
  if (Term Known = Interned.FindNodeOrInsertPos(Key, Place))
    return Known;
  Wanted.Number = Nodes.size();
  for (Term Operand : Wanted.Operands)
    Wanted.Latest = std::max(Wanted.Latest, Operand->Latest);
  Interned.InsertNode(&Nodes.emplace_back(std::move(Wanted)), Place);
  return &Nodes.back();
}

Term Terms::opaque(Type T, Node At) {
  TermNode &Own = Nodes.emplace_back(nodeOfType(T));
  Own.Number = Nodes.size() - 1;
  Own.Latest = At;
  return &Own;
}

Term Terms::constant(const APInt &Bits) {
  return intern(
      {.Is = TermKind::Sum, .Width = Bits.getBitWidth(), .Bits = Bits});
}

Term Terms::instruction(Op Opcode, unsigned Width, ArrayRef<Term> Operands) {
  return intern({.Is = TermKind::Instruction,
                 .Opcode = Opcode,
                 .Width = Width,
                 .Operands = SmallVector<Term, 2>(Operands)});
}

// Sums.

APInt Terms::offsetOf(Term Of) {
  return Of->Is == TermKind::Sum ? Of->Bits : APInt::getZero(Of->Width);
}

Term Terms::baseOf(Term Of) { return subtract(Of, constant(offsetOf(Of))); }

Term Terms::add(Term Left, Term Right, const APInt &Factor) {
  APInt One(Left->Width, 1);
  SmallVector<std::pair<Term, APInt>> Parts;
  for (const auto &[Side, Times] :
       {std::pair(Left, One), std::pair(Right, Factor)})
    if (Side->Is != TermKind::Sum)
      Parts.emplace_back(Side, Times);
    else
      for (auto [Part, Own] : llvm::zip(Side->Operands, Side->Factors))
        Parts.emplace_back(Part, Own * Times);
  std::ranges::sort(Parts, {}, [](auto &Part) { return Part.first->Number; });

  TermNode Sum{.Is = TermKind::Sum,
               .Width = Left->Width,
               .Bits = offsetOf(Left) + offsetOf(Right) * Factor};
  for (auto &[Part, Times] : Parts) {
    if (!Sum.Operands.empty() && Sum.Operands.back() == Part) {
      Sum.Operands.pop_back();
      Times += Sum.Factors.pop_back_val();
    }
    if (!Times.isZero()) {
      Sum.Operands.push_back(Part);
      Sum.Factors.push_back(Times);
    }
  }
  bool IsLone =
      Sum.Operands.size() == 1 && Sum.Factors[0].isOne() && Sum.Bits.isZero();
  return IsLone ? Sum.Operands[0] : intern(std::move(Sum));
}

Term Terms::subtract(Term Left, Term Right) {
  return add(Left, Right, APInt::getAllOnes(Left->Width));
}

Term Terms::scale(Term Of, const APInt &Factor) {
  return add(constant(APInt::getZero(Of->Width)), Of, Factor);
}

/// LLVM writes a remainder as x - x / c * c where it computes a trip count.
Term Terms::multiply(Term Of, const APInt &Factor) {
  Term Divisor = Of->is(Op::OpUDiv) ? Of->Operands[1] : Of;
  if (Divisor == Of || !Divisor->isConstant() ||
      !Divisor->Bits.isStrictlyPositive() ||
      !Factor.srem(Divisor->Bits).isZero())
    return scale(Of, Factor);
  Term Remainder = instruction(Op::OpUMod, Of->Width, Of->Operands);
  return scale(subtract(Of->Operands[0], Remainder),
               Factor.sdiv(Divisor->Bits));
}

Term Terms::truncate(Term Wide, unsigned Width) {
  auto Narrow = [&](Term Part) {
    bool Converts = Part->is(Op::OpUConvert) || Part->is(Op::OpSConvert);
    return Converts && Part->Operands[0]->Width == Width
               ? Part->Operands[0]
               : instruction(Op::OpUConvert, Width, Part);
  };
  if (Wide->Width == Width || Wide->Is != TermKind::Sum)
    return Wide->Width == Width ? Wide : Narrow(Wide);
  Term Sum = constant(Wide->Bits.trunc(Width));
  for (auto [Part, Factor] : llvm::zip(Wide->Operands, Wide->Factors))
    Sum = add(Sum, Narrow(Part), Factor.trunc(Width));
  return Sum;
}

/// Null unless Shifted is a multiple of two to that power. LLVM extends the low
/// half of a value by shifting it up and down again.
Term Terms::shiftBackDown(Term Shifted, unsigned Amount) {
  auto IsMultiple = [&](const APInt &Bits) {
    return Bits.countr_zero() >= Amount;
  };
  if (Shifted->Is != TermKind::Sum || !IsMultiple(Shifted->Bits) ||
      !llvm::all_of(Shifted->Factors, IsMultiple))
    return nullptr;
  Term Low = constant(Shifted->Bits.lshr(Amount));
  for (auto [Part, Factor] : llvm::zip(Shifted->Operands, Shifted->Factors))
    Low = add(Low, Part, Factor.lshr(Amount));
  return apply(Op::OpSConvert, Shifted->Width,
               truncate(Low, Shifted->Width - Amount));
}

// Conditions.

Term Terms::negate(Term Condition) {
  if (Condition->isConstant())
    return constant(~Condition->Bits);
  return Condition->is(Op::OpLogicalNot)
             ? Condition->Operands[0]
             : instruction(Op::OpLogicalNot, 1, Condition);
}

Term Terms::both(Term Left, Term Right) {
  if (Right->isConstant())
    std::swap(Left, Right);
  if (Left->isConstant())
    return Left->Bits.isOne() ? Right : Left;
  return instruction(Op::OpLogicalAnd, 1, {Left, Right});
}

Term Terms::equal(Term Left, Term Right) {
  if (Left->isConstant() ||
      (!Right->isConstant() && Right->Number < Left->Number))
    std::swap(Left, Right);
  if (Right->isConstant() && Right->Width == 1)
    return Right->Bits.isOne() ? Left : negate(Left);
  if (Left->is(Op::OpSelect) && Right->isConstant() &&
      Left->Operands[1]->isConstant() && Left->Operands[2]->isConstant())
    return apply(Op::OpSelect, 1,
                 {Left->Operands[0],
                  constant(APInt(1, Left->Operands[1] == Right)),
                  constant(APInt(1, Left->Operands[2] == Right))});
  // A quotient is zero for one interval of dividends, and LLVM tests that.
  if (Left->is(Op::OpSDiv) && Right->isConstant() && Right->Bits.isZero())
    if (Term By = Left->Operands[1];
        By->isConstant() && By->Bits.isStrictlyPositive())
      return instruction(Op::OpULessThan, 1,
                         {subtract(Left->Operands[0], constant(1 - By->Bits)),
                          constant(2 * By->Bits - 1)});
  return instruction(Op::OpIEqual, 1, {Left, Right});
}

Term Terms::compare(Op Predicate, Term Left, Term Right) {
  using enum spv::Op;
  if (Left->isConstant() && Right->isConstant())
    return constant(*evaluate(Predicate, {Left->Bits, Right->Bits}, 1));
  if (Predicate == OpIEqual || Predicate == OpLogicalEqual)
    return equal(Left, Right);
  if (Predicate == OpINotEqual || Predicate == OpLogicalNotEqual)
    return negate(equal(Left, Right));
  StringRef Name = opcodeName(Predicate);
  bool Negates = Name.ends_with("Equal");
  if (Name.contains("Greater") != Negates)
    std::swap(Left, Right);
  // Below one is zero, which says more than an interval can.
  if (Name.starts_with("U") && Right->isConstant() && Right->Bits.isOne())
    return compare(Negates ? OpINotEqual : OpIEqual, Left,
                   constant(APInt::getZero(Left->Width)));
  Term Less = instruction(Name.starts_with("S") ? OpSLessThan : OpULessThan, 1,
                          {Left, Right});
  return Negates ? negate(Less) : Less;
}

/// An unordered comparison is the negation of an ordered one.
Term Terms::compareReals(Op Predicate, Term Left, Term Right) {
  if (opcodeName(Predicate).starts_with("FUnord"))
    return negate(compareReals(oppositeOf(Predicate), Left, Right));
  if (Predicate == Op::OpFOrdGreaterThan)
    return instruction(Op::OpFOrdLessThan, 1, {Right, Left});
  if (Predicate == Op::OpFOrdGreaterThanEqual)
    return instruction(Op::OpFOrdLessThanEqual, 1, {Right, Left});
  return instruction(Predicate, 1, {Left, Right});
}

// Instructions.

Term Terms::apply(Op Opcode, unsigned Width, ArrayRef<Term> Operands) {
  using enum spv::Op;
  Term A = Operands.front();
  Term B = Operands.back();
  if (isRealComparison(Opcode))
    return compareReals(Opcode, A, B);
  if (Opcode != OpSelect && A->isConstant() && B->isConstant())
    if (std::optional<APInt> Bits = evaluate(Opcode, {A->Bits, B->Bits}, Width))
      return constant(*Bits);
  if (Opcode == OpLogicalEqual || Opcode == OpLogicalNotEqual ||
      (Opcode >= OpIEqual && Opcode <= OpSLessThanEqual))
    return compare(Opcode, A, B);
  if (llvm::is_contained({OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor},
                         Opcode) &&
      (A->isConstant() || (!B->isConstant() && B->Number < A->Number)))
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
    return both(A, B);
  case OpLogicalOr:
    return negate(both(negate(A), negate(B)));
  default:
    break;
  }
  if (Opcode == OpIMul && B->isConstant())
    return multiply(A, B->Bits);
  if (Opcode == OpShiftLeftLogical && B->isConstant() && B->Bits.ult(Width))
    return scale(A, APInt::getOneBitSet(Width, B->Bits.getZExtValue()));
  if (Opcode == OpShiftRightArithmetic && Width == 64 && B->isConstant() &&
      B->Bits == 32)
    if (Term Extended = shiftBackDown(A, 32))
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
    // With one side constant, it is an `and` or an `or`.
    for (auto [When, Fixed, Rest] :
         {std::tuple(A, Operands[1], B), std::tuple(negate(A), B, Operands[1])})
      if (Fixed->isConstant())
        return Fixed->Bits.isOne() ? apply(OpLogicalOr, 1, {When, Rest})
                                   : both(negate(When), Rest);
  }
  return instruction(Opcode, Width, Operands);
}

static ExtendedMath mathOf(Operation *Inst, const Module *Globals) {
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
  if (isScalarArithmetic(Inst) && Opcode >= Op::OpUDiv && Opcode <= Op::OpSMod)
    if (std::optional<APInt> Divisor = constantOf(Inst->getOperand(1)))
      return Divisor->isStrictlyPositive();
  return maySpeculate(Opcode) || mathOf(Inst, Globals) != ExtendedMath::None;
}

Term Terms::applyOther(Operation *Inst, ArrayRef<Term> Operands) {
  TermNode Own = nodeOfType(Inst->getResult(0).getType());
  Own.Operands.assign(Operands);
  Own.Is = TermKind::Instruction;
  Own.Opcode = nearestOpcode(Inst);
  if (Own.Width == 1 && Operands.size() == 2 && isRealComparison(Own.Opcode))
    return compareReals(Own.Opcode, Operands[0], Operands[1]);
  Own.Literals = Inst->getAttrDictionary();
  for (auto [Math, Is] : {std::pair(ExtendedMath::UMin, TermKind::UMin),
                          std::pair(ExtendedMath::UMax, TermKind::UMax),
                          std::pair(ExtendedMath::SMin, TermKind::SMin),
                          std::pair(ExtendedMath::SMax, TermKind::SMax)})
    if (Own.Width > 1 && Operands.size() == 2 &&
        Operands[0]->Width == Own.Width && Operands[1]->Width == Own.Width &&
        mathOf(Inst, Globals) == Math)
      Own.Is = Is;
  return intern(std::move(Own));
}

/// Null unless Inst takes a part of a sum with its carry, or of a difference
/// with its borrow. LLVM makes those of a counter and its test.
Term Terms::partOfCarry(Operation *Inst) {
  using enum spv::Op;
  auto Extract = dyn_cast<InstOp>(Inst);
  if (!Extract || opcodeOf(Inst) != OpCompositeExtract ||
      Extract.getWords().size() != 3 || Inst->getNumOperands() != 1)
    return nullptr;
  Operation *Both = Inst->getOperand(0).getDefiningOp();
  Type Own = Inst->getResult(0).getType();
  if (!Both ||
      (opcodeOf(Both) != OpIAddCarry && opcodeOf(Both) != OpISubBorrow) ||
      !Own.isInteger() || Own.isInteger(1) ||
      !llvm::equal(Both->getOperandTypes(), std::array{Own, Own}) ||
      !Rules.traits(Both->getResult(0)).isExact())
    return nullptr;
  bool Adds = opcodeOf(Both) == OpIAddCarry;
  Term A = OfValue.at(Both->getOperand(0));
  Term B = OfValue.at(Both->getOperand(1));
  Term Result = apply(Adds ? OpIAdd : OpISub, A->Width, {A, B});
  if (Extract.getWords()[2] == 0)
    return Result;
  Term Wraps = compare(OpULessThan, Adds ? Result : A, B);
  return instruction(OpSelect, A->Width,
                     {Wraps, constant(APInt(A->Width, 1)),
                      constant(APInt::getZero(A->Width))});
}

/// The validator comes after the passes, so widths may still be wrong here.
static bool hasFittingWidths(Op Opcode, unsigned Width, ArrayRef<Term> Given) {
  if (Opcode == Op::OpSelect)
    return Given[0]->Width == 1 && Given[1]->Width == Width &&
           Given[2]->Width == Width;
  SmallVector<APInt, 2> Ones;
  for (Term Operand : Given)
    Ones.emplace_back(Operand->Width, 1);
  bool IsLogical = Opcode >= Op::OpLogicalEqual && Opcode <= Op::OpLogicalNot;
  return (Given[0]->Width == 1) == IsLogical && evaluate(Opcode, Ones, Width);
}

Term Terms::apply(Operation *Inst, ArrayRef<Term> Operands) {
  if (Inst->getNumResults() != 1)
    return nullptr;
  Value Result = Inst->getResult(0);
  if (Traits Own = Rules.traits(Result);
      !Own.isExact() || Own.has(Traits::Tuned))
    return nullptr;
  if (opcodeOf(Inst) == Op::OpCopyObject && Operands.size() == 1 &&
      Result.getType() == Inst->getOperand(0).getType())
    return Operands[0];
  if (!isScalarArithmetic(Inst))
    return isPure(Inst, Globals) ? applyOther(Inst, Operands)
                                 : partOfCarry(Inst);
  unsigned Width = Result.getType().getIntOrFloatBitWidth();
  if (!hasFittingWidths(opcodeOf(Inst), Width, Operands))
    return nullptr;
  Term Own = apply(opcodeOf(Inst), Width, Operands);
  return Own->Operands.size() <= LongestSum ? Own : nullptr;
}

// The function's values.

/// Null unless Inst is a constant.
Term Terms::global(Operation *Inst) {
  Value Result = Inst->getResult(0);
  if (std::optional<APInt> Bits = constantOf(Result))
    return constant(*Bits);
  if (!isa<mlir::FloatType>(Result.getType()))
    return nullptr;
  TermNode Own{.Is = TermKind::Real, .Other = Result.getType()};
  if (auto Constant = dyn_cast<spirv::ConstantOp>(Inst)) {
    Own.Bits =
        cast<mlir::FloatAttr>(Constant.getValue()).getValue().bitcastToAPInt();
    return intern(std::move(Own));
  }
  auto Global = dyn_cast<GlobalOp>(Inst);
  const Instruction *I =
      Global && Globals ? Globals->definition(Id(Global.getId())) : nullptr;
  if (!I || !(I->is(Op::OpConstant) || I->is(Op::OpConstantNull)))
    return nullptr;
  Own.Bits = APInt(64, llvm::Make_64((*I)[4], (*I)[3]))
                 .zextOrTrunc(Own.Other.getIntOrFloatBitWidth());
  return intern(std::move(Own));
}

void Terms::addCounters(const FlowGraph &Flow, const LoopView &Loop) {
  for (const Counter &Own : findCounters(Flow, Loop)) {
    unsigned Width = Own.Step.getBitWidth();
    if (!structurize::isExact(Own, Rules) || Width > 64)
      continue;
    Term &Iteration = Iterations[Loop.Header];
    if (!Iteration)
      Iteration =
          opaque(mlir::IntegerType::get(Own.Phi.getContext(), 64), Loop.Header);
    Term Sum = add(OfValue.at(Own.Start), truncate(Iteration, Width), Own.Step);
    if (Sum->Operands.size() <= LongestSum)
      OfValue[Own.Phi] = Sum;
  }
}

Terms::Terms(FuncOp Function, const FlowGraph &Flow, const Module *Globals)
    : Globals(Globals), Rules(Function) {
  DenseMap<Node, LoopView> Loops;
  for (const LoopView &Loop : findLoops(Flow))
    Loops[Loop.Header] = Loop;
  auto Define = [&](Value V, Term Own, Node At) {
    OfValue.try_emplace(V, Own ? Own : opaque(V.getType(), At));
  };
  for (BlockArgument Parameter : Function.getArguments())
    Define(Parameter, nullptr, FirstNode);
  for (Node N : Flow.nodes()) {
    // Dead code may use anything.
    bool IsLive = Flow.isReachable(N);
    if (auto Loop = Loops.find(N); Loop != Loops.end() && IsLive)
      addCounters(Flow, Loop->second);
    for (BlockArgument Phi : Flow.arguments(N)) {
      bool Copies =
          IsLive && Flow.incoming(N).size() == 1 && Rules.traits(Phi).isExact();
      Define(Phi,
             Copies ? OfValue.at(Flow.incoming(N)[0].operand(Phi).get())
                    : nullptr,
             N);
    }
    for (Operation &Inst : Flow.ops(N)) {
      Term Own = nullptr;
      if (isGlobal(&Inst))
        Own = global(&Inst);
      else if (IsLive)
        Own =
            apply(&Inst, llvm::map_to_vector(Inst.getOperands(), [&](Value V) {
              return OfValue.at(V);
            }));
      for (Value Result : Inst.getResults())
        Define(Result, Own, N);
    }
  }
}

} // namespace structurize

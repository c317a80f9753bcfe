// Proves that a new function computes what an old one does. This is translation
// validation, after Necula, "Translation Validation for an Optimizing Compiler"
// (PLDI 2000). Pairing.h defines the terms anchor, code, glue and cell.
//
// The proof has three steps:
//
// 1. Code. Each anchor must hold the same code in both functions, in the same
//    order. Only operands may differ.
// 2. Control. Each edge out of an anchor must lead to the same next anchor in
//    both functions. Routes.h finds the path, or route, that each edge becomes.
// 3. Data. Each operand gives a claim that a new value equals an old one at
//    that point. The claim is pulled backwards through the glue until both
//    sides are the same instruction. If it reaches the start of an anchor
//    first, it splits into one claim for each route that ends there.
//
// Say that the edge from A to U has been led through a join J, which other
// lanes pass on their way to other blocks:
//
//      old:  A: v = .. ----------------------------> U: use v
//      new:  A: v = .. --> J: p = phi(v from A, ..) --> U: use p
//
// The use gives the claim p = v. U does not define p, so the claim moves to the
// start of U. The only route that ends there is A, J, U. Along it the phi takes
// v, which leaves v = v. The phi's other operands are never looked at.
//
// A claim that comes round a loop to an anchor where it has already been split
// is taken as proved. That is sound by induction on the number of anchors that
// an execution has passed: each split reduces a claim to claims about an
// earlier moment, and a claim that reaches the start of the function is
// refuted.

#include "spirv/prove/Prove.h"

#include "spirv/meaning/HalfFloats.h"
#include "spirv/prove/ClaimHoister.h"
#include "spirv/prove/Lanes.h"
#include "spirv/prove/LoopAssertions.h"

namespace structurize {
namespace {

/// Whether an instruction of the new function is the old one itself, or a
/// rematerialization of it under another result id.
enum class MatchKind : uint8_t { Original, Rematerialized };

class FunctionProver {
public:
  FunctionProver(const Pairing &Pair, const GlueRules &OldRules,
                 const GlueRules &NewRules)
      : Pair(Pair), Before(Pair.Before), After(Pair.After), OldRules(OldRules),
        NewRules(NewRules), Glue(Pair, NewRules, GuardRowIndex(Pair, NewRules)),
        IncomingRoutes(Pair.Old.Blocks.size()) {}

  /// Returns the routes that the proof followed.
  Expected<std::deque<Route>> run() {
    if (Error E = checkGlue())
      return E;
    for (Node Block : Pair.OldOrder)
      if (Error E = matchBlock(Block))
        return E;
    Expected<std::deque<Route>> Routes = findRoutes(Pair, Glue);
    if (!Routes)
      return Routes.takeError();
    for (const Route &R : *Routes) {
      if (!R.EndsFunction) {
        IncomingRoutes[R.OldPath.back()].push_back(&R);
        continue;
      }
      const Instruction &Terminator =
          Pair.New.Blocks[R.NewPath.back()].terminator();
      if (Error E = match(Pair.Old.Blocks[R.OldPath[0]].terminator(),
                          {&Terminator, &R, R.NewPath.size() - 1}))
        return E;
    }
    // The uses of a shared phi rely on it, so each is proved at its definition.
    for (Node Block : Pair.OldOrder)
      for (const Instruction &I : Pair.Old.Blocks[Block].Body)
        if (isSharedPhi(I.Result))
          splitAtStart({{I.Result}, I.Result}, Block);

    Expected<ClaimHoister> Hoister =
        ClaimHoister::create(Pair, *Routes, Glue.Guards);
    if (!Hoister)
      return Hoister.takeError();
    // Finding the routes and proving claims both make assumptions, which are
    // claims like any other.
    while (!Worklist.empty() || !Glue.Assumptions.empty()) {
      std::vector<Claim> &Pending =
          Worklist.empty() ? Glue.Assumptions : Worklist;
      Claim Next = Pending.back();
      Pending.pop_back();
      if (Error E = prove(Next, *Hoister))
        return E;
    }
    return Routes;
  }

private:
  bool isCode(const Instruction &I) const {
    return !Pairing::isInert(I) && !isTerminator(I.opcode()) &&
           !I.is(Op::OpPhi);
  }

  /// Fails if the new function has glue of a kind that the prover cannot
  /// evaluate, or code outside the anchors.
  Error checkGlue() {
    for (Node Block : reversePostorder(Pair.New.Graph))
      for (const Instruction &I : Pair.New.Blocks[Block].Body) {
        if (Pair.isGlue(I) ? !isUnderstood(I)
                           : isCode(I) && Pair.oldBlock(Block) == NoNode)
          return fail(
              Fault::Different,
              After.place(I) + ": the second module adds " + After.show(I) +
                  " here" +
                  (NewRules.onlyCarries(I.Result)
                       ? ""
                       : ", with a decoration that can change its value"));
      }
    return Error::success();
  }

  /// Whether the prover can reason about this glue. The decorations of a
  /// rematerialization are checked later, against those of the original.
  bool isUnderstood(const Instruction &I) const {
    bool LoadsCell = I.is(Op::OpLoad) && Pair.isCell(I.id(3));
    // A phi that has become a load keeps its id, and so its decorations.
    if ((I.is(Op::OpPhi) && Before.definition(I.Result)) ||
        (LoadsCell && Before.definition(I.Result, Op::OpPhi)))
      return true;
    if (Pairing::isInert(I))
      return !Pair.isCell(I.Result) || NewRules.onlyCarries(I.Result);
    if (I.is(Op::OpIEqual) || I.is(Op::OpINotEqual))
      return !NewRules.decorations().contains(I.Result);
    bool IsCarrier = I.is(Op::OpPhi) || I.is(Op::OpStore) ||
                     I.is(Op::OpLogicalNot) ||
                     (I.is(Op::OpSelect) && isScalar(After, I.Type)) ||
                     NewRules.isPlainConversion(I) || LoadsCell;
    return IsCarrier ? NewRules.onlyCarries(I.Result)
                     : NewRules.isRepeatable(I) || NewRules.isUnchangingLoad(I);
  }

  /// Checks that an old block has the same code in the new function. The new
  /// function may lack a block only if it has no code and ends in a plain jump.
  Error matchBlock(Node Block) {
    const BasicBlock &Old = Pair.Old.Blocks[Block];
    Node NewBlock = Pair.newBlock(Block);
    ArrayRef<Instruction> Rest;
    if (NewBlock != NoNode)
      Rest = Pair.New.Blocks[NewBlock].Body;
    else if (!Old.terminator().is(Op::OpBranch))
      return Pair.differ(Old.terminator(),
                         "the second module lacks this block");
    auto SkipGlue = [&] {
      Rest = Rest.drop_until(
          [&](const Instruction &I) { return isCode(I) && !Pair.isGlue(I); });
    };
    for (const Instruction &I : Old.Body) {
      if (const Instruction *NewDefinition = After.definition(I.Result);
          isVariable(I.opcode()) &&
          (!NewDefinition || NewDefinition->words() != I.words()))
        return Pair.differ(I, "the second module lacks " + Before.show(I));
      if (!isCode(I) || (!After.definition(I.Result) && OldRules.mayVanish(I)))
        continue;
      SkipGlue();
      if (Rest.empty())
        return Pair.differ(I, "the second module lacks " + Before.show(I));
      if (Error E = match(I, {&Rest.front()}))
        return E;
      Rest = Rest.drop_front();
    }
    SkipGlue();
    if (!Rest.empty())
      return Pair.differ(Old.terminator(),
                         "the second module adds " + After.show(Rest.front()));
    return Error::success();
  }

  bool losesNonUniform(Id Old, Id New) const {
    constexpr auto NonUniform = spv::Decoration::NonUniform;
    return Old != New && OldRules.has(Old, NonUniform) &&
           !NewRules.has(New, NonUniform) &&
           After.definition(New)->InFunction != NoNode;
  }

  /// Checks that the instruction at At has the same words as Old, apart from
  /// its value operands, and adds the claims that those operands are equal.
  Error match(const Instruction &Old, ProgramPoint At,
              MatchKind Kind = MatchKind::Original) {
    const Instruction &New = *At.Inst;
    SmallVector<uint32_t, 16> ExpectedWords(Old.words());
    if (Kind == MatchKind::Rematerialized)
      ExpectedWords[2] = New.Result;
    if (Before.idOperands(Old) == After.idOperands(New))
      for (uint16_t Word : Before.idOperands(Old))
        if (Before.typeOf(Old.id(Word)) != 0) {
          ExpectedWords[Word] = New[Word];
          if (losesNonUniform(Old.id(Word), New.id(Word)))
            return Pair.differ(
                Old, "the second module has " + After.describe(New.id(Word)) +
                         ", which is not NonUniform, in place of " +
                         Before.describe(Old.id(Word)));
          if (Old.id(Word) != New.id(Word) &&
              After.definition(New.id(Word), Op::OpFConvert) &&
              isWideningObservable(Before, *Before.definition(Old.id(Word)),
                                   Old))
            return Pair.differ(Old, "the second module widens " +
                                        Before.describe(Old.id(Word)) +
                                        ", which may change its bits");
          // A phi may keep its id and yet take other values.
          if (Old.id(Word) != New.id(Word) ||
              Before.definition(Old.id(Word), Op::OpPhi))
            Worklist.push_back({{New.id(Word)}, Old.id(Word), At});
        }
    if (ArrayRef(ExpectedWords) == New.words())
      return Error::success();
    return Pair.differ(Old, "the second module has " + After.show(New) +
                                " in place of " + Before.show(Old) +
                                ", or changes its literal operands");
  }

  /// Whether Value is a phi of the same anchor in both functions. Such a phi is
  /// proved once, and from then on counts as the same instruction on both
  /// sides.
  bool isSharedPhi(Id Value) const {
    const Instruction *Old = Before.definition(Value, Op::OpPhi);
    const Instruction *New = After.definition(Value, Op::OpPhi);
    return Old && New && Pair.newBlock(Old->InBlock) == New->InBlock;
  }

  /// Whether a claim holds as it stands: the old value is undefined, or both
  /// sides are the same instruction, or they are equal constants.
  bool isEvident(const Claim &C) const {
    const Instruction &Old = *Before.definition(C.Old);
    if (Old.is(Op::OpUndef))
      return true;
    if (C.New.IsCell || C.Widening != Op::OpNop)
      return false;
    if (C.New.Result == C.Old) {
      if (!Old.is(Op::OpPhi))
        return !Pair.isGlue(*After.definition(C.Old));
      // At the end of a route, splitAtStart has moved the old side to before
      // the phis of the last block, while the new side is still after them. So
      // there the same id stands for the values of two different iterations.
      return isSharedPhi(C.Old) &&
             (C.At.PathIndex == 0 ||
              After.definition(C.Old)->InBlock != C.At.Inst->InBlock);
    }
    const Instruction &New = *After.definition(C.New.Result);
    return declaresConstant(Old.opcode()) && Old[0] == New[0] &&
           Old.Type == New.Type &&
           Old.words().drop_front(3) == New.words().drop_front(3);
  }

  /// Whether the claim has moved back past the definition of its old value.
  /// Whatever the new side holds there comes from an earlier iteration.
  bool precedesOldDefinition(const Claim &C) const {
    const Instruction &Old = *Before.definition(C.Old);
    const Instruction *NewDefinition = After.definition(C.Old);
    return isCode(Old) && Old.InBlock != NoNode && NewDefinition &&
           NewDefinition->InBlock == C.At.Inst->InBlock &&
           C.At.PathIndex == 0 && NewDefinition >= C.At.Inst;
  }

  /// Whether Carrier, a piece of glue that the claim's value passes through,
  /// changes the value only in ways that the old function may change it too. It
  /// could relax its precision, put it under fast math, or drop the strides of
  /// a pointer to a matrix.
  bool carriesExactly(Id Carrier, const Claim &C) const {
    if (Carrier == C.Old)
      return true;
    const Instruction &Definition = *After.definition(Carrier);
    bool IsRematerialized =
        NewRules.isRepeatable(Definition) &&
        !(Definition.is(Op::OpSelect) && isScalar(After, Definition.Type));
    if (IsRematerialized)
      return true;
    // A phi of the old function may keep the decorations that it had, if the
    // value passed through it, or through one decorated alike, there too.
    if (Before.definition(Carrier) &&
        (C.DecoratedPhi == Carrier ||
         (C.DecoratedPhi != 0 &&
          NewRules.decorations().lookup(Carrier) ==
              OldRules.decorations().lookup(C.DecoratedPhi))))
      return true;
    constexpr auto Relaxed = spv::Decoration::RelaxedPrecision;
    bool WasUnderFastMath =
        (OldRules.isUnderFastMath(C.Old) &&
         Before.definition(C.Old)->InBlock != NoNode) ||
        (C.PassesOldPhi &&
         !OldRules.has(C.DecoratedPhi, spv::Decoration::FPFastMathMode));
    return NewRules.onlyCarries(Carrier) &&
           (!NewRules.has(Carrier, Relaxed) || OldRules.has(C.Old, Relaxed) ||
            OldRules.has(C.DecoratedPhi, Relaxed)) &&
           (!NewRules.isUnderFastMath(Carrier) || WasUnderFastMath) &&
           (C.PassesOldPhi || !OldRules.hasInheritedStrides(C.Old));
  }

  /// Takes one step with a claim: proves it, refutes it, or replaces it on the
  /// worklist by claims about an earlier point.
  Error prove(Claim C, const ClaimHoister &Hoister) {
    if (isEvident(C))
      return Error::success();
    Glue.Carriers.clear();
    const Instruction *Source = Glue.pullBack(C.New, C.At);
    for (Id Carrier : Glue.Carriers)
      if (!Before.definition(C.Old, Op::OpUndef) && !carriesExactly(Carrier, C))
        return fail(Fault::Different, After.place(*After.definition(Carrier)) +
                                          ": the second module passes " +
                                          Before.describe(C.Old) + " through " +
                                          After.describe(Carrier) +
                                          ", which may lose its precision, its "
                                          "special values or its strides");
    if (Before.definition(C.Old, Op::OpUndef) ||
        (!precedesOldDefinition(C) && isEvident(C)))
      return Error::success();
    if (followsFromSelector(C))
      return Error::success();
    if (Source) {
      C.At.Inst = Source;
      return Pair.isGlue(*Source) && !precedesOldDefinition(C)
                 ? proveRematerialized(C, *Source)
                 : refute(C);
    }

    // The new side is not defined between the start of the route and the point.
    const Route *Along = C.At.Along;
    if (Along && Along->StartsFunction)
      return refute(C);
    Node Block = Along ? Along->OldPath[0] : Pair.oldBlock(C.At.Inst->InBlock);
    const Instruction &Old = *Before.definition(C.Old);
    // Going further back cannot help if this anchor computes the old value, or
    // if the new side is some other value of the old module.
    if (!Old.is(Op::OpPhi) &&
        (Old.InBlock == Block ||
         (!C.New.IsCell && !Pair.isGlue(*After.definition(C.New.Result)))))
      return refute(C);
    splitAtStart(C, Hoister.earliest(C, Block));
    return Error::success();
  }

  /// Whether the old side is a boolean constant, and the new side evaluates to
  /// it along the route. Tidying replaces a phi of true and false by the
  /// condition that chose between them, and a route knows that condition.
  bool followsFromSelector(const Claim &C) {
    Id Type = Before.typeOf(C.Old);
    std::optional<uint64_t> Bits = Before.scalarConstant(C.Old);
    if (!Bits || !Before.definition(Type, Op::OpTypeBool))
      return false;
    size_t NumAssumptions = Glue.Assumptions.size();
    if (Glue.evaluate(C.New, Type, C.At) == Bits)
      return true;
    Glue.Assumptions.resize(NumAssumptions);
    return false;
  }

  /// Returns false if the claim has been seen in this context before, which is
  /// either an anchor or a route.
  bool markVisited(const Claim &C, const void *Context) {
    return VisitedClaims
        .insert({uint64_t(C.New.Result) << 32 | C.Old, Context,
                 static_cast<uint32_t>(C.Widening) * 2 + (C.New.IsCell ? 1 : 0),
                 C.DecoratedPhi * 2 + (C.PassesOldPhi ? 1 : 0)})
        .second;
  }

  /// Replaces a claim at the start of an anchor by one at the end of each route
  /// that leads there. The old side is pulled back through the old phis here;
  /// the new side is left to the evaluator.
  void splitAtStart(const Claim &C, Node Block) {
    if (!markVisited(C, &Pair.Old.Blocks[Block]))
      return;
    const BasicBlock &NewBlock = Pair.New.Blocks[Pair.newBlock(Block)];
    const Instruction *AfterPhis =
        llvm::find_if(NewBlock.Body, [](const Instruction &I) {
          return !I.is(Op::OpPhi) && !Pairing::isInert(I);
        });
    for (const Route *R : IncomingRoutes[Block]) {
      Claim Earlier = C;
      for (size_t PathIndex = R->OldPath.size() - 1; PathIndex > 0; --PathIndex)
        if (const Instruction *Phi = Before.definition(Earlier.Old, Op::OpPhi);
            Phi && Phi->InBlock == R->OldPath[PathIndex]) {
          Earlier.Old = Pair.incoming(
              *Phi, Pair.Old.Blocks[R->OldPath[PathIndex - 1]].Label);
          Earlier.PassesOldPhi = true;
          if (OldRules.decorations().contains(Phi->Result))
            Earlier.DecoratedPhi = Phi->Result;
        }
      Earlier.At = {AfterPhis, R, R->NewPath.size() - 1};
      Worklist.push_back(Earlier);
    }
  }

  /// Handles a claim whose new side is computed by the glue Source. That must
  /// either be one half of a widening and narrowing of the old value, or repeat
  /// the old value's instruction.
  Error proveRematerialized(const Claim &C, const Instruction &Source) {
    if (!markVisited(C, C.At.Along))
      return Error::success();
    const Instruction &Old = *Before.definition(C.Old);
    if (NewRules.isPlainConversion(Source)) {
      unsigned OperandWidth =
          NewRules.componentWidth(After.typeOf(Source.id(3)));
      bool Narrows = C.Widening == Op::OpNop && Source.Type == Old.Type &&
                     OperandWidth > NewRules.componentWidth(Source.Type);
      if (!Narrows && !Source.is(C.Widening))
        return refute(C);
      Worklist.push_back({{Source.id(3)},
                          C.Old,
                          C.At,
                          Narrows ? Source.opcode() : Op::OpNop,
                          C.PassesOldPhi,
                          C.DecoratedPhi});
      return Error::success();
    }
    if (C.Widening != Op::OpNop || !Old.is(Source.opcode()) ||
        !(NewRules.isRepeatable(Source) || OldRules.isUnchangingLoad(Old)))
      return refute(C);
    if (OldRules.decorations().lookup(C.Old) !=
        NewRules.decorations().lookup(Source.Result))
      return Pair.differ(Old, "the second module recomputes " +
                                  Before.describe(C.Old) + " as " +
                                  After.describe(Source.Result) +
                                  " with other decorations");
    return match(Old, C.At, MatchKind::Rematerialized);
  }

  Error refute(const Claim &C) const {
    return fail(Fault::Different,
                After.place(*C.At.Inst) + ": the second module has " +
                    (C.New.IsCell ? "the content of " : "") +
                    After.describe(C.New.Result) + " where the first has " +
                    Before.describe(C.Old));
  }

  const Pairing &Pair;
  const Module &Before;
  const Module &After;
  const GlueRules &OldRules;
  const GlueRules &NewRules;
  GlueEvaluator Glue;
  /// For each old block, the routes that end there.
  std::vector<SmallVector<const Route *, 2>> IncomingRoutes;
  /// The claims that are still to be proved.
  std::vector<Claim> Worklist;
  DenseSet<std::tuple<uint64_t, const void *, uint32_t, uint32_t>>
      VisitedClaims;
};

} // namespace

static ArrayRef<uint32_t> wordsOf(const Function &F) {
  return {F.All.front().Begin, F.All.back().Begin};
}

Expected<std::vector<Remark>> proveRestructuring(const Module &Before,
                                                 const Module &After) {
  GlueRules OldRules(Before);
  GlueRules NewRules(After);
  if (Error E = compareGlobals(Before, OldRules.decorations(), After,
                               NewRules.decorations()))
    return E;
  CallGraph Calls(Before);
  std::vector<Remark> Warnings;
  for (auto [Old, New] : llvm::zip(Before.functions(), After.functions())) {
    if (wordsOf(Old) == wordsOf(New) ||
        (Old.Blocks.empty() && New.Blocks.empty()))
      continue;
    if (Old.Blocks.empty() || New.Blocks.empty())
      return fail(Fault::Different, Before.place(Old.All.front()) +
                                        ": only one module has its body");
    Pairing Pair(Before, Old, After, New);
    Expected<std::deque<Route>> Routes =
        FunctionProver(Pair, OldRules, NewRules).run();
    if (!Routes)
      return Routes.takeError();
    if (Error E = compareLoopAssertions(Pair, *Routes))
      return E;
    compareLanes(Pair, *Routes, Calls, Warnings);
  }
  return Warnings;
}

Expected<std::vector<Remark>> findLaneDifferences(const Module &Before,
                                                  const Module &After,
                                                  const CallGraph &Calls) {
  GlueRules Rules(After);
  std::vector<Remark> Differences;
  for (auto [Old, New] : llvm::zip(Before.functions(), After.functions())) {
    if (!needsLaneCheck(Old, Calls) || wordsOf(Old) == wordsOf(New))
      continue;
    Pairing Pair(Before, Old, After, New);
    GlueEvaluator Glue(Pair, Rules, GuardRowIndex(Pair, Rules));
    Expected<std::deque<Route>> Routes = findRoutes(Pair, Glue);
    if (!Routes)
      return Routes.takeError();
    compareLanes(Pair, *Routes, Calls, Differences);
  }
  return Differences;
}

} // namespace structurize

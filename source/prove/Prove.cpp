// The data half of the proof: translation validation, after Necula (PLDI 2000).
// Each operand gives a claim that two values are equal at a point. A claim is
// pulled back through glue until both sides are the same instruction; at the
// start of an anchor it splits into one for each route that ends there. A claim
// that comes round again holds by induction on the number of anchors run.
//
//      old:  A: v = .. ---------------------> U: use v
//      new:  A: v = .. --> J: p = phi(v, ..) --> U: use p     p = v, from A

#include "prove/Prove.h"

#include "meaning/Halves.h"
#include "prove/Assertions.h"
#include "prove/Lanes.h"
#include "prove/Shortcuts.h"

namespace structurize {
namespace {

class FunctionProver {
public:
  FunctionProver(const Pairing &Both, const GlueRules &OldRules,
                 const GlueRules &Rules)
      : Both(Both), Before(Both.Before), After(Both.After), OldRules(OldRules),
        Rules(Rules), Glue(Both, Rules, GuardRows(Both, Rules)),
        Arriving(Both.Old.Blocks.size()) {}

  /// Gives the routes that the proof went by.
  Expected<std::deque<Route>> run() {
    if (Error E = checkGlue())
      return E;
    for (Node Block : Both.Order)
      if (Error E = matchBlock(Block))
        return E;
    Expected<std::deque<Route>> Routes = findRoutes(Both, Glue);
    if (!Routes)
      return Routes.takeError();
    for (const Route &R : *Routes) {
      if (!R.EndsFunction) {
        Arriving[R.OldPath.back()].push_back(&R);
        continue;
      }
      const Instruction &End = Both.New.Blocks[R.NewPath.back()].terminator();
      if (Error E = match(Both.Old.Blocks[R.OldPath[0]].terminator(),
                          {&End, &R, R.NewPath.size() - 1}))
        return E;
    }
    for (Node Block : Both.Order)
      for (const Instruction &I : Both.Old.Blocks[Block].Body)
        if (isSharedPhi(I.Result))
          splitAtStart({{I.Result}, I.Result}, Block);

    Expected<Shortcuts> Skips = Shortcuts::find(Both, *Routes, Glue.Guards);
    if (!Skips)
      return Skips.takeError();
    while (!Open.empty() || !Glue.Assumed.empty()) {
      std::vector<Claim> &From = Open.empty() ? Glue.Assumed : Open;
      Claim Next = From.back();
      From.pop_back();
      if (Error E = settle(Next, *Skips))
        return E;
    }
    return Routes;
  }

private:
  bool isCode(const Instruction &I) const {
    return !Pairing::isSilent(I) && !isTerminator(I.opcode()) &&
           !I.is(Op::OpPhi);
  }

  Error checkGlue() {
    for (Node Block : reversePostorder(Both.New.Graph))
      for (const Instruction &I : Both.New.Blocks[Block].Body) {
        if (Both.isGlue(I) ? !isUnderstood(I)
                           : isCode(I) && Both.oldBlock(Block) == NoNode)
          return fail(
              Fault::Different,
              After.place(I) + ": the second module adds " + After.show(I) +
                  " here" +
                  (Rules.onlyCarries(I.Result)
                       ? ""
                       : ", with a decoration that can change its value"));
      }
    return Error::success();
  }

  /// What repeats an instruction has its decorations compared with that one's.
  bool isUnderstood(const Instruction &I) const {
    bool LoadsCell = I.is(Op::OpLoad) && Both.isCell(I.id(3));
    // A phi that has become a load keeps its id, and so its decorations.
    if ((I.is(Op::OpPhi) && Before.definition(I.Result)) ||
        (LoadsCell && Before.definition(I.Result, Op::OpPhi)))
      return true;
    if (Pairing::isSilent(I))
      return !Both.isCell(I.Result) || Rules.onlyCarries(I.Result);
    if (I.is(Op::OpIEqual) || I.is(Op::OpINotEqual))
      return !Rules.decorations().contains(I.Result);
    bool Carries = I.is(Op::OpPhi) || I.is(Op::OpStore) ||
                   I.is(Op::OpLogicalNot) ||
                   (I.is(Op::OpSelect) && isScalar(After, I.Type)) ||
                   Rules.isPlainConversion(I) || LoadsCell;
    return Carries ? Rules.onlyCarries(I.Result)
                   : Rules.isRepeatable(I) || Rules.isUnchangingLoad(I);
  }

  Error matchBlock(Node Block) {
    const BasicBlock &Old = Both.Old.Blocks[Block];
    Node Twin = Both.newBlock(Block);
    ArrayRef<Instruction> Rest;
    if (Twin != NoNode)
      Rest = Both.New.Blocks[Twin].Body;
    else if (!Old.terminator().is(Op::OpBranch))
      return Both.differ(Old.terminator(),
                         "the second module lacks this block");
    auto SkipGlue = [&] {
      Rest = Rest.drop_until(
          [&](const Instruction &I) { return isCode(I) && !Both.isGlue(I); });
    };
    for (const Instruction &I : Old.Body) {
      if (const Instruction *Kept = After.definition(I.Result);
          isVariable(I.opcode()) && (!Kept || Kept->words() != I.words()))
        return Both.differ(I, "the second module lacks " + Before.show(I));
      if (!isCode(I) || (!After.definition(I.Result) && OldRules.mayVanish(I)))
        continue;
      SkipGlue();
      if (Rest.empty())
        return Both.differ(I, "the second module lacks " + Before.show(I));
      if (Error E = match(I, {&Rest.front()}))
        return E;
      Rest = Rest.drop_front();
    }
    SkipGlue();
    if (!Rest.empty())
      return Both.differ(Old.terminator(),
                         "the second module adds " + After.show(Rest.front()));
    return Error::success();
  }

  bool losesNonUniform(Id Old, Id New) const {
    constexpr auto Wanted = spv::Decoration::NonUniform;
    return Old != New && OldRules.has(Old, Wanted) && !Rules.has(New, Wanted) &&
           After.definition(New)->InFunction != NoNode;
  }

  /// Checks that the instruction at a point is Old but for its values, and
  /// claims that those are equal.
  Error match(const Instruction &Old, Point At, bool MayBeCopy = false) {
    const Instruction &New = *At.Before;
    SmallVector<uint32_t, 16> Expected(Old.words());
    if (MayBeCopy)
      Expected[2] = New.Result;
    if (Before.idOperands(Old) == After.idOperands(New))
      for (uint16_t Word : Before.idOperands(Old))
        if (Before.typeOf(Old.id(Word)) != 0) {
          Expected[Word] = New[Word];
          if (losesNonUniform(Old.id(Word), New.id(Word)))
            return Both.differ(
                Old, "the second module has " + After.describe(New.id(Word)) +
                         ", which is not NonUniform, in place of " +
                         Before.describe(Old.id(Word)));
          if (Old.id(Word) != New.id(Word) &&
              After.definition(New.id(Word), Op::OpFConvert) &&
              wideningMayShow(Before, *Before.definition(Old.id(Word)), Old))
            return Both.differ(Old, "the second module widens " +
                                        Before.describe(Old.id(Word)) +
                                        ", which may change its bits");
          if (Old.id(Word) != New.id(Word) ||
              Before.definition(Old.id(Word), Op::OpPhi))
            Open.push_back({{New.id(Word)}, Old.id(Word), At});
        }
    if (ArrayRef(Expected) == New.words())
      return Error::success();
    return Both.differ(Old, "the second module has " + After.show(New) +
                                " in place of " + Before.show(Old) +
                                ", or changes its literal operands");
  }

  /// Such a phi is proved once, and is then as good as an instruction.
  bool isSharedPhi(Id Value) const {
    const Instruction *Old = Before.definition(Value, Op::OpPhi);
    const Instruction *New = After.definition(Value, Op::OpPhi);
    return Old && New && Both.newBlock(Old->InBlock) == New->InBlock;
  }

  bool isEvident(const Claim &C) const {
    const Instruction &Old = *Before.definition(C.Old);
    if (Old.is(Op::OpUndef))
      return true;
    if (C.New.IsCell || C.Widening != Op::OpNop)
      return false;
    if (C.New.Of == C.Old) {
      if (!Old.is(Op::OpPhi))
        return !Both.isGlue(*After.definition(C.Old));
      // Within a route, the last block's phis have run in the new function
      // only.
      return isSharedPhi(C.Old) &&
             (C.At.PathIndex == 0 ||
              After.definition(C.Old)->InBlock != C.At.Before->InBlock);
    }
    const Instruction &New = *After.definition(C.New.Of);
    return opcodeName(Old.opcode()).starts_with("Constant") &&
           Old[0] == New[0] && Old.Type == New.Type &&
           Old.words().drop_front(3) == New.words().drop_front(3);
  }

  /// Whether the point has moved back past the old value's definition.
  bool isTooEarly(const Claim &C) const {
    const Instruction &Old = *Before.definition(C.Old);
    const Instruction *Twin = After.definition(C.Old);
    return isCode(Old) && Old.InBlock != NoNode && Twin &&
           Twin->InBlock == C.At.Before->InBlock && C.At.PathIndex == 0 &&
           Twin >= C.At.Before;
  }

  /// Whether the glue changes the value in no way that the old function may
  /// not.
  bool carriesExactly(Id Carrier, const Claim &C) const {
    if (Carrier == C.Old)
      return true;
    const Instruction &Own = *After.definition(Carrier);
    bool Repeats = Rules.isRepeatable(Own) &&
                   !(Own.is(Op::OpSelect) && isScalar(After, Own.Type));
    if (Repeats)
      return true;
    // A phi of the old function may carry what it carried there.
    if (Before.definition(Carrier) &&
        (C.Via == Carrier ||
         (C.Via != 0 && Rules.decorations().lookup(Carrier) ==
                            OldRules.decorations().lookup(C.Via))))
      return true;
    constexpr auto Relaxed = spv::Decoration::RelaxedPrecision;
    bool WasFast =
        (OldRules.isUnderFastMath(C.Old) &&
         Before.definition(C.Old)->InBlock != NoNode) ||
        (C.IsMerged && !OldRules.has(C.Via, spv::Decoration::FPFastMathMode));
    return Rules.onlyCarries(Carrier) &&
           (!Rules.has(Carrier, Relaxed) || OldRules.has(C.Old, Relaxed) ||
            OldRules.has(C.Via, Relaxed)) &&
           (!Rules.isUnderFastMath(Carrier) || WasFast) &&
           (C.IsMerged || !OldRules.hasInheritedStrides(C.Old));
  }

  Error settle(Claim C, const Shortcuts &Skips) {
    if (isEvident(C))
      return Error::success();
    Glue.Passed.clear();
    const Instruction *Source = Glue.pullBack(C.New, C.At);
    for (Id Carrier : Glue.Passed)
      if (!Before.definition(C.Old, Op::OpUndef) && !carriesExactly(Carrier, C))
        return fail(Fault::Different, After.place(*After.definition(Carrier)) +
                                          ": the second module passes " +
                                          Before.describe(C.Old) + " through " +
                                          After.describe(Carrier) +
                                          ", which may lose its precision, its "
                                          "special values or its strides");
    if (Before.definition(C.Old, Op::OpUndef) ||
        (!isTooEarly(C) && isEvident(C)))
      return Error::success();
    if (followsFromChoice(C))
      return Error::success();
    if (Source) {
      C.At.Before = Source;
      return Both.isGlue(*Source) && !isTooEarly(C) ? settleComputed(C, *Source)
                                                    : refute(C);
    }

    // Neither side is defined between the route's start and the point.
    const Route *Along = C.At.Along;
    if (Along && Along->StartsFunction)
      return refute(C);
    Node Block =
        Along ? Along->OldPath[0] : Both.oldBlock(C.At.Before->InBlock);
    const Instruction &Old = *Before.definition(C.Old);
    if (!Old.is(Op::OpPhi) &&
        (Old.InBlock == Block ||
         (!C.New.IsCell && !Both.isGlue(*After.definition(C.New.Of)))))
      return refute(C);
    splitAtStart(C, Skips.earliest(C, Block));
    return Error::success();
  }

  /// A phi of true and false may have become the condition that chose between
  /// them, whose value the route knows.
  bool followsFromChoice(const Claim &C) {
    Id Type = Before.typeOf(C.Old);
    std::optional<uint64_t> Bits = Before.scalarConstant(C.Old);
    if (!Bits || !Before.definition(Type, Op::OpTypeBool))
      return false;
    size_t Assumptions = Glue.Assumed.size();
    if (Glue.decide(C.New, Type, C.At) == Bits)
      return true;
    Glue.Assumed.resize(Assumptions);
    return false;
  }

  bool isNew(const Claim &C, const void *Context) {
    return Seen
        .insert({uint64_t(C.New.Of) << 32 | C.Old, Context,
                 static_cast<uint32_t>(C.Widening) * 2 + (C.New.IsCell ? 1 : 0),
                 C.Via * 2 + (C.IsMerged ? 1 : 0)})
        .second;
  }

  void splitAtStart(const Claim &C, Node Block) {
    if (!isNew(C, &Both.Old.Blocks[Block]))
      return;
    const BasicBlock &Twin = Both.New.Blocks[Both.newBlock(Block)];
    const Instruction *AfterPhis =
        llvm::find_if(Twin.Body, [](const Instruction &I) {
          return !I.is(Op::OpPhi) && !Pairing::isSilent(I);
        });
    for (const Route *R : Arriving[Block]) {
      Claim Earlier = C;
      for (size_t PathIndex = R->OldPath.size() - 1; PathIndex > 0; --PathIndex)
        if (const Instruction *Phi = Before.definition(Earlier.Old, Op::OpPhi);
            Phi && Phi->InBlock == R->OldPath[PathIndex]) {
          Earlier.Old = Both.incoming(
              *Phi, Both.Old.Blocks[R->OldPath[PathIndex - 1]].Label);
          Earlier.IsMerged = true;
          if (OldRules.decorations().contains(Phi->Result))
            Earlier.Via = Phi->Result;
        }
      Earlier.At = {AfterPhis, R, R->NewPath.size() - 1};
      Open.push_back(Earlier);
    }
  }

  Error settleComputed(const Claim &C, const Instruction &Source) {
    if (!isNew(C, C.At.Along))
      return Error::success();
    const Instruction &Old = *Before.definition(C.Old);
    if (Rules.isPlainConversion(Source)) {
      unsigned From = Rules.componentWidth(After.typeOf(Source.id(3)));
      bool Narrows = C.Widening == Op::OpNop && Source.Type == Old.Type &&
                     From > Rules.componentWidth(Source.Type);
      if (!Narrows && !Source.is(C.Widening))
        return refute(C);
      Open.push_back({{Source.id(3)},
                      C.Old,
                      C.At,
                      Narrows ? Source.opcode() : Op::OpNop,
                      C.IsMerged,
                      C.Via});
      return Error::success();
    }
    if (C.Widening != Op::OpNop || !Old.is(Source.opcode()) ||
        !(Rules.isRepeatable(Source) || OldRules.isUnchangingLoad(Old)))
      return refute(C);
    if (OldRules.decorations().lookup(C.Old) !=
        Rules.decorations().lookup(Source.Result))
      return Both.differ(Old, "the second module recomputes " +
                                  Before.describe(C.Old) + " as " +
                                  After.describe(Source.Result) +
                                  " with other decorations");
    return match(Old, C.At, true);
  }

  Error refute(const Claim &C) const {
    return fail(Fault::Different,
                After.place(*C.At.Before) + ": the second module has " +
                    (C.New.IsCell ? "the content of " : "") +
                    After.describe(C.New.Of) + " where the first has " +
                    Before.describe(C.Old));
  }

  const Pairing &Both;
  const Module &Before;
  const Module &After;
  const GlueRules &OldRules;
  const GlueRules &Rules;
  GlueEvaluator Glue;
  /// By old block, the routes that end there.
  std::vector<SmallVector<const Route *, 2>> Arriving;
  std::vector<Claim> Open;
  DenseSet<std::tuple<uint64_t, const void *, uint32_t, uint32_t>> Seen;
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
    Pairing Both(Before, Old, After, New);
    Expected<std::deque<Route>> Routes =
        FunctionProver(Both, OldRules, NewRules).run();
    if (!Routes)
      return Routes.takeError();
    if (Error E = compareAssertions(Both, *Routes))
      return E;
    compareLanes(Both, *Routes, Calls, Warnings);
  }
  return Warnings;
}

Expected<std::vector<Remark>> findLaneDifferences(const Module &Before,
                                                  const Module &After,
                                                  const CallGraph &Calls) {
  GlueRules Rules(After);
  std::vector<Remark> Differences;
  for (auto [Old, New] : llvm::zip(Before.functions(), After.functions())) {
    if (!promisesLanes(Old, Calls) || wordsOf(Old) == wordsOf(New))
      continue;
    Pairing Both(Before, Old, After, New);
    GlueEvaluator Glue(Both, Rules, GuardRows(Both, Rules));
    Expected<std::deque<Route>> Routes = findRoutes(Both, Glue);
    if (!Routes)
      return Routes.takeError();
    compareLanes(Both, *Routes, Calls, Differences);
  }
  return Differences;
}

} // namespace structurize

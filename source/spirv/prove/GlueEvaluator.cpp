// Evaluates glue on demand, by walking backwards along a route.

#include "spirv/prove/GlueEvaluator.h"

#include "spirv/prove/Routes.h"

namespace structurize {

/// How deeply comparisons, negations and selects may nest in the test of a
/// flag. Lifting needs only a few levels. Past this, a value counts as unknown.
static constexpr unsigned MaxEvaluationDepth = 12;

bool isScalar(const Module &M, Id Type) {
  return M.definition(Type, Op::OpTypeBool) ||
         M.definition(Type, Op::OpTypeInt) ||
         M.definition(Type, Op::OpTypeFloat);
}

const Instruction *GlueEvaluator::pullBack(NewTerm &T, ProgramPoint &At,
                                           unsigned Depth) {
  assert((At.PathIndex == 0 || At.Along) && "a path index needs a route");
  const Function &New = Pair.New;
  auto StepBack = [&] {
    At.Inst = &New.Blocks[At.Along->NewPath[--At.PathIndex]].terminator();
  };
  while (true) {
    const Instruction *Source = T.IsCell ? Pair.lastStore(T.Result, *At.Inst)
                                         : Pair.After.definition(T.Result);
    if (!T.IsCell && Source->InBlock == NoNode)
      return nullptr;
    bool IsInLeap = Source && At.PathIndex != 0 &&
                    Guards.isPhiInLeap(At.Along->NewPath[At.PathIndex - 1],
                                       At.Inst->InBlock, *Source);
    if (!IsInLeap &&
        (!Source || Source->InBlock != At.Inst->InBlock || Source >= At.Inst)) {
      if (At.PathIndex == 0)
        return nullptr;
      StepBack();
      continue;
    }
    if (!Pair.isGlue(*Source))
      return Source;
    if (auto It = CachedFlags.find(T.Result);
        !T.IsCell && It != CachedFlags.end() &&
        It->second.PathIndex == At.PathIndex)
      return Source;

    if (Depth == 0)
      Carriers.push_back(T.Result);
    PassedRelaxed |= Rules.has(T.Result, spv::Decoration::RelaxedPrecision);
    if (Source->is(Op::OpPhi)) {
      if (At.PathIndex == 0)
        return nullptr;
      StepBack();
      Node From = At.Inst->InBlock;
      T = {IsInLeap ? Guards.valueBeforeLeap(*Source, From)
                    : Pair.incoming(*Source, New.Blocks[From].Label)};
      continue;
    }
    ProgramPoint AtSource{Source, At.Along, At.PathIndex};
    if (Source->is(Op::OpStore)) {
      T = {Source->id(2)};
    } else if (Source->is(Op::OpLoad) && Pair.isCell(Source->id(3))) {
      T = {Source->id(3), /*IsCell=*/true};
    } else if (Source->is(Op::OpSelect) && isScalar(Pair.After, Source->Type)) {
      std::optional<Id> Chosen = evaluateSelect(AtSource, Depth + 1);
      if (!Chosen)
        return Source;
      T = {*Chosen};
    } else {
      return Source;
    }
    At = AtSource;
  }
}

std::optional<Id> GlueEvaluator::evaluateSelect(ProgramPoint Select,
                                                unsigned Depth) {
  const Instruction &Last = *Select.Inst;
  if (Select.Along && Select.Along->Selector != 0) {
    Node From = Select.Along->OldPath[0];
    auto [It, IsNew] = SelectChains.try_emplace({Last.Result, From});
    if (IsNew)
      It->second = readSelectChain(Pair, Rules, Last,
                                   Pair.Old.Blocks[From].terminator());
    if (const std::optional<SelectChain> &Chain = It->second) {
      std::optional<uint64_t> Bits =
          evaluate({Chain->Tested}, Pair.After.typeOf(Chain->Tested), Select,
                   Depth, Chain->Values.begin()->first);
      // The chain tests only for cases of the old switch, and each of those has
      // a route already.
      UsedSelector = false;
      return Bits ? std::optional(Chain->valueFor(*Bits)) : std::nullopt;
    }
  }
  std::optional<uint64_t> Condition = evaluate(Last.id(3), Select, Depth);
  return Condition ? std::optional(Last.id(*Condition != 0 ? 4 : 5))
                   : std::nullopt;
}

std::optional<uint64_t>
GlueEvaluator::evaluateInstruction(const Instruction &Glue, ProgramPoint At,
                                   unsigned Depth) {
  if (auto It = CachedFlags.find(Glue.Result);
      It != CachedFlags.end() && It->second.PathIndex == At.PathIndex)
    return It->second.Bits;
  At.Inst = &Glue;
  std::optional<uint64_t> Right;
  if (Glue.is(Op::OpIEqual) || Glue.is(Op::OpINotEqual))
    Right = Pair.After.scalarConstant(Glue.id(4));
  std::optional<uint64_t> Left = evaluate(
      {Glue.id(3)}, Pair.After.typeOf(Glue.id(3)), At, Depth + 1, Right);
  if (!Left)
    return std::nullopt;
  if (Glue.is(Op::OpLogicalNot))
    return *Left == 0;
  if (!Right)
    return std::nullopt;
  // If the selector is compared, the constant needs a route of its own. Given
  // that, the result is the same for all values that a route represents.
  if (std::exchange(UsedSelector, false))
    SelectorComparands.push_back(*Right);
  return (*Left == *Right) == Glue.is(Op::OpIEqual);
}

/// Whether it is sound to take the route's selector to have the one value
/// SelectorValue. A representative route stands for many values. While routes
/// are being found, any of them that is tested for gets a route of its own.
/// Afterwards the selector may only be compared with a case of the old switch,
/// which none of those values equals.
bool GlueEvaluator::holdsForWholeRoute(
    const Route &Along, std::optional<uint64_t> Comparand) const {
  if (!Along.IsRepresentative || !RoutesAreFinal)
    return true;
  const Instruction &Switch = Pair.Old.Blocks[Along.OldPath[0]].terminator();
  return Comparand &&
         llvm::is_contained(llvm::make_first_range(Pair.Before.cases(Switch)),
                            *Comparand);
}

std::optional<uint64_t>
GlueEvaluator::evaluate(NewTerm T, Id Type, ProgramPoint At, unsigned Depth,
                        std::optional<uint64_t> Comparand) {
  if (Depth > MaxEvaluationDepth)
    return std::nullopt;
  PassedRelaxed = false;
  const Instruction *Source = pullBack(T, At, Depth);
  if (Source && Pair.isGlue(*Source)) {
    if (Source->is(Op::OpPhi) || Source->is(Op::OpLogicalNot) ||
        Source->is(Op::OpIEqual) || Source->is(Op::OpINotEqual))
      return evaluateInstruction(*Source, At, Depth);
    return std::nullopt;
  }
  // Relaxed precision may have cut an integer down to 16 bits.
  if (std::optional<uint64_t> Bits = Pair.After.scalarConstant(T.Result))
    return PassedRelaxed && *Bits > INT16_MAX ? std::nullopt : Bits;
  const Route *Along = At.Along;
  if (!Along || Along->Selector == 0 ||
      !holdsForWholeRoute(*Along, Comparand) ||
      Type != Pair.Before.typeOf(Along->Selector))
    return std::nullopt;
  // The selector is the only unknown value that may steer the new function. So
  // assume that this is the selector, and leave that to be proved.
  Assumptions.push_back({T, Along->Selector, At});
  UsedSelector = true;
  return Along->SelectorValue;
}

} // namespace structurize

// Evaluates what the new function added, backwards along a route.

#include "prove/Routes.h"

namespace structurize {

/// Flags are tested through a few levels of comparisons and selects.
static constexpr unsigned MaxDepth = 12;

bool isScalar(const Module &M, Id Type) {
  return M.definition(Type, Op::OpTypeBool) ||
         M.definition(Type, Op::OpTypeInt) ||
         M.definition(Type, Op::OpTypeFloat);
}

const Instruction *GlueEvaluator::pullBack(NewTerm &T, Point &At,
                                           unsigned Depth) {
  const Function &New = Both.New;
  auto StepBack = [&] {
    At.Before = &New.Blocks[At.Along->NewPath[--At.PathIndex]].terminator();
  };
  while (true) {
    const Instruction *Source = T.IsCell ? Both.lastStore(T.Of, *At.Before)
                                         : Both.After.definition(T.Of);
    if (!T.IsCell && Source->InBlock == NoNode)
      return nullptr;
    bool IsLeapt = Source && At.PathIndex != 0 &&
                   Guards.leapRuns(At.Along->NewPath[At.PathIndex - 1],
                                   At.Before->InBlock, *Source);
    if (!IsLeapt && (!Source || Source->InBlock != At.Before->InBlock ||
                     Source >= At.Before)) {
      if (At.PathIndex == 0)
        return nullptr;
      StepBack();
      continue;
    }
    if (!Both.isGlue(*Source))
      return Source;
    if (auto Known = Decided.find(T.Of); !T.IsCell && Known != Decided.end() &&
                                         Known->second.second == At.PathIndex)
      return Source;

    if (Depth == 0)
      Passed.push_back(T.Of);
    PassedRelaxed |= Rules.has(T.Of, spv::Decoration::RelaxedPrecision);
    if (Source->is(Op::OpPhi)) {
      if (At.PathIndex == 0)
        return nullptr;
      StepBack();
      Node From = At.Before->InBlock;
      T = {IsLeapt ? Guards.origin(*Source, From)
                   : Both.incoming(*Source, New.Blocks[From].Label)};
      continue;
    }
    Point There{Source, At.Along, At.PathIndex};
    if (Source->is(Op::OpStore)) {
      T = {Source->id(2)};
    } else if (Source->is(Op::OpLoad) && Both.isCell(Source->id(3))) {
      T = {Source->id(3), true};
    } else if (Source->is(Op::OpSelect) && isScalar(Both.After, Source->Type)) {
      std::optional<Id> Chosen = choose(There, Depth + 1);
      if (!Chosen)
        return Source;
      T = {*Chosen};
    } else {
      return Source;
    }
    At = There;
  }
}

std::optional<Id> GlueEvaluator::choose(Point Select, unsigned Depth) {
  const Instruction &Last = *Select.Before;
  if (Select.Along && Select.Along->Subject != 0) {
    Node From = Select.Along->OldPath[0];
    auto [Known, IsNew] = Renumberings.try_emplace({Last.Result, From});
    if (IsNew)
      Known->second = readRenumbering(Both, Rules, Last,
                                      Both.Old.Blocks[From].terminator());
    if (const std::optional<Renumbering> &Row = Known->second) {
      std::optional<uint64_t> Bits =
          decide({Row->Tested}, Both.After.typeOf(Row->Tested), Select, Depth,
                 Row->Values.begin()->first);
      // The switch's labels all have their routes.
      UsedSubject = false;
      return Bits ? std::optional(Row->valueFor(*Bits)) : std::nullopt;
    }
  }
  std::optional<uint64_t> Condition = decide(Last.id(3), Select, Depth);
  return Condition ? std::optional(Last.id(*Condition != 0 ? 4 : 5))
                   : std::nullopt;
}

std::optional<uint64_t> GlueEvaluator::compute(const Instruction &Glue,
                                               Point At, unsigned Depth) {
  if (auto Known = Decided.find(Glue.Result);
      Known != Decided.end() && Known->second.second == At.PathIndex)
    return Known->second.first;
  At.Before = &Glue;
  std::optional<uint64_t> Right;
  if (Glue.is(Op::OpIEqual) || Glue.is(Op::OpINotEqual))
    Right = Both.After.scalarConstant(Glue.id(4));
  std::optional<uint64_t> Left =
      decide({Glue.id(3)}, Both.After.typeOf(Glue.id(3)), At, Depth + 1, Right);
  if (!Left)
    return std::nullopt;
  if (Glue.is(Op::OpLogicalNot))
    return *Left == 0;
  if (!Right)
    return std::nullopt;
  // Once the constant is noted, the answer stands for itself.
  if (std::exchange(UsedSubject, false))
    ComparedWith.push_back(*Right);
  return (*Left == *Right) == Glue.is(Op::OpIEqual);
}

/// Whether all the values that a route stands for give what its choice does.
/// Until the routes are final, those that do not get routes of their own.
bool GlueEvaluator::answersAlike(const Route &Along,
                                 std::optional<uint64_t> Comparand) const {
  if (!Along.IsRepresentative || !RoutesAreFinal)
    return true;
  const Instruction &Switch = Both.Old.Blocks[Along.OldPath[0]].terminator();
  return Comparand &&
         llvm::is_contained(llvm::make_first_range(Both.Before.cases(Switch)),
                            *Comparand);
}

std::optional<uint64_t>
GlueEvaluator::decide(NewTerm T, Id Type, Point At, unsigned Depth,
                      std::optional<uint64_t> Comparand) {
  if (Depth > MaxDepth)
    return std::nullopt;
  PassedRelaxed = false;
  const Instruction *Source = pullBack(T, At, Depth);
  if (Source && Both.isGlue(*Source)) {
    if (Source->is(Op::OpPhi) || Source->is(Op::OpLogicalNot) ||
        Source->is(Op::OpIEqual) || Source->is(Op::OpINotEqual))
      return compute(*Source, At, Depth);
    return std::nullopt;
  }
  if (std::optional<uint64_t> Bits = Both.After.scalarConstant(T.Of))
    return PassedRelaxed && *Bits > INT16_MAX ? std::nullopt : Bits;
  const Route *Along = At.Along;
  if (!Along || Along->Subject == 0 || !answersAlike(*Along, Comparand) ||
      Type != Both.Before.typeOf(Along->Subject))
    return std::nullopt;
  // Nothing else that is unknown may steer the new function.
  Assumed.push_back({T, Along->Subject, At});
  UsedSubject = true;
  return Along->Choice;
}

} // namespace structurize

// Finds the routes by running the new function's glue, once for each edge of
// the old function.
//
// Lanes that take an edge of the old function agree on one fact: the value of
// the condition or selector that its branch tests. The walk starts at the same
// anchor in the new function, and has to evaluate each branch from that fact
// and from constants alone, until it arrives at an anchor:
//
//      old:  A: branch c, B, X
//
//      new:  A: branch c, J1, J2
//            J1: branch J        J2: branch J
//            J: f = phi(true from J1, false from J2)
//               branch f, B, X
//
// With c true, the walk goes from A to J1 and J. There f is true, so it arrives
// at B, as the old function does. With c false it passes J2 and arrives at X.
//
// A walk depends on nothing else, so every lane that takes the edge follows it.
// A branch that would depend on anything else makes the proof fail.

#include "spirv/prove/Routes.h"

#include "engine/Budget.h"

#include "llvm/Support/MathExtras.h"

#include <map>
#include <set>

namespace structurize {
namespace {

using CaseTable = std::map<uint64_t, Id>;

/// A route may pass a block more than once: it goes round a dispatch loop once
/// more for each multiplexer inside it. Past this many visits of one block, the
/// route is taken to circle for ever, and the proof fails.
constexpr unsigned MaxVisitsPerBlock = 64;

class RouteFinder {
public:
  RouteFinder(const Pairing &Pair, GlueEvaluator &Glue)
      : Pair(Pair), Glue(Glue), Visits(Pair.New.Blocks.size()) {}

  Expected<std::deque<Route>> run() {
    Route &First = Routes.emplace_back();
    First.StartsFunction = true;
    if (Error E = walk(First, FirstNode, FirstNode))
      return E;
    for (Node Block : Pair.OldOrder)
      if (Pair.newBlock(Block) != NoNode)
        if (Error E = addRoutesFrom(Block))
          return E;
    Glue.RoutesAreFinal = true;
    return std::move(Routes);
  }

  bool visitDecided(size_t MaxSteps, function_ref<void(const Route &)> Visit) {
    bool IsComplete = true;
    Steps = Budget(MaxSteps);
    for (Node Block : Pair.OldOrder) {
      if (Pair.newBlock(Block) == NoNode)
        continue;
      if (llvm::errorToBool(addRoutesFrom(Block))) {
        IsComplete = false;
        Routes.pop_back();
      }
      llvm::for_each(Routes, Visit);
      Routes.clear();
      Glue.Assumptions.clear();
    }
    return IsComplete;
  }

private:
  Error addRoutesFrom(Node Block) {
    const Instruction &Branch = Pair.Old.Blocks[Block].terminator();
    if (!Branch.is(Op::OpBranchConditional) && !Branch.is(Op::OpSwitch))
      return addRoute(Block, NoId, 0,
                      Branch.is(Op::OpBranch) ? Branch.id(1) : NoId);
    // A branch on a constant has one route only. The same constant may also be
    // the value of a flag, so it must not be assumed to have any other value.
    if (std::optional<uint64_t> Bits = Pair.Before.scalarConstant(Branch.id(1)))
      return addRoute(Block, NoId, 0, targetFor(Pair.Before, Branch, *Bits));
    if (Branch.is(Op::OpSwitch))
      return addRoutesFromSwitch(Block, Branch);
    if (Error E = addRoute(Block, Branch.id(1), 1, Branch.id(2)))
      return E;
    return addRoute(Block, Branch.id(1), 0, Branch.id(3));
  }

  /// Adds a route for each value that either function tests the selector for,
  /// and one for a value that neither does, which represents all the others. A
  /// walk may meet tests for further values, so this runs until none is left.
  Error addRoutesFromSwitch(Node Block, const Instruction &Switch) {
    const Module &M = Pair.Before;
    auto Largest = llvm::maskTrailingOnes<uint64_t>(
        (*M.definition(M.typeOf(Switch.id(1))))[2]);
    std::set<uint64_t> TestedValues;
    SmallVector<uint64_t> Untried(llvm::make_first_range(casesOf(M, Switch)));
    TestedValues.insert(Untried.begin(), Untried.end());
    DenseSet<const Instruction *> ScannedSwitches;
    auto Try = [&](uint64_t SelectorValue) {
      Error E = addRoute(Block, Switch.id(1), SelectorValue,
                         targetFor(M, Switch, SelectorValue));
      for (const Instruction *NewSwitch : SwitchesOnSelector)
        if (ScannedSwitches.insert(NewSwitch).second)
          llvm::append_range(
              Glue.SelectorComparands,
              llvm::make_first_range(casesOf(Pair.After, *NewSwitch)));
      for (uint64_t Literal : Glue.SelectorComparands)
        if (TestedValues.insert(Literal).second)
          Untried.push_back(Literal);
      return E;
    };

    for (uint64_t DefaultValue = 0;;) {
      while (!Untried.empty())
        if (Error E = Try(Untried.pop_back_val()))
          return E;
      while (TestedValues.contains(DefaultValue))
        ++DefaultValue;
      if (DefaultValue > Largest)
        return Error::success();
      if (Error E = Try(DefaultValue))
        return E;
      Routes.back().IsRepresentative = !TestedValues.contains(DefaultValue);
      if (Untried.empty())
        return Error::success();
    }
  }

  const CaseTable &casesOf(const Module &M, const Instruction &Switch) {
    auto [It, IsNew] = CaseTables.try_emplace(&Switch);
    if (IsNew)
      for (auto [Literal, Label] : M.cases(Switch))
        It->second[Literal] = Label;
    return It->second;
  }

  Id targetFor(const Module &M, const Instruction &Branch, uint64_t Tested) {
    if (Branch.is(Op::OpBranchConditional))
      return Branch.id(Tested != 0 ? 2 : 3);
    const CaseTable &Cases = casesOf(M, Branch);
    auto It = Cases.find(Tested);
    return It == Cases.end() ? Branch.id(2) : It->second;
  }

  /// Target is the label that the old function branches to, or NoId if Block
  /// ends the function.
  Error addRoute(Node Block, Id Selector, uint64_t SelectorValue, Id Target) {
    Route &R = Routes.emplace_back();
    R.Selector = Selector;
    R.SelectorValue = SelectorValue;
    R.EndsFunction = Target == 0;
    R.OldPath.push_back(Block);
    return walk(R,
                R.EndsFunction ? NoNode : Pair.Before.block(Pair.Old, Target),
                Pair.newBlock(Block));
  }

  /// Completes both paths of R. OldNext is the next block of the old path, or
  /// NoNode if the old function ends.
  Error walk(Route &R, Node OldNext, Node NewStart) {
    // Skip the blocks that the new function lacks. The proof checks elsewhere
    // that they hold nothing but a jump.
    for (; OldNext != NoNode; OldNext = Pair.Old.Graph.successors(OldNext)[0]) {
      R.OldPath.push_back(OldNext);
      if (Pair.newBlock(OldNext) != NoNode)
        break;
      if (Pair.Old.Graph.successors(OldNext).size() != 1 || !Steps.spend())
        return differ(R, "cannot decide: it enters a block that is gone");
      if (R.OldPath.size() > Pair.Old.Blocks.size())
        return differ(R, "cannot decide: it enters a cycle of empty blocks");
    }
    ++RouteNumber;
    Glue.CachedFlags.clear();
    Glue.Carriers.clear();
    Glue.SelectorComparands.clear();
    SwitchesOnSelector.clear();
    Error E = walkNew(R, NewStart);
    Glue.CachedFlags.clear();
    return E;
  }

  Error walkNew(Route &R, Node Block) {
    R.NewPath.push_back(Block);
    for (bool MayStop = R.StartsFunction;
         !MayStop || Pair.oldBlock(Block) == NoNode; MayStop = true) {
      auto &[LastRoute, NumVisits] = Visits[Block];
      NumVisits = std::exchange(LastRoute, RouteNumber) == RouteNumber
                      ? NumVisits + 1
                      : 1;
      if (NumVisits > MaxVisitsPerBlock || !Steps.spend())
        return differ(R, "cannot decide: the second module circles in " +
                             describeNewBlock(Block));
      const Instruction &Branch = Pair.New.Blocks[Block].terminator();
      if (!isBranch(Branch.opcode()))
        return R.EndsFunction ? Error::success()
                              : differ(R, "the second module ends the function "
                                          "in " +
                                              describeNewBlock(Block));
      std::optional<Id> Next = evaluateBranch(Branch, R);
      if (!Next)
        return differ(R, "cannot decide where the second module goes from " +
                             describeNewBlock(Block) + ", which tests " +
                             Pair.After.describe(Branch.id(1)));
      Block = leap(Block, R).value_or(Pair.After.block(Pair.New, *Next));
      R.NewPath.push_back(Block);
    }
    if (R.EndsFunction || Pair.oldBlock(Block) != R.OldPath.back())
      return differ(R, "the second module goes to " + describeNewBlock(Block));
    return Error::success();
  }

  /// Returns the label that Branch, at the end of R's new path so far, goes to.
  std::optional<Id> evaluateBranch(const Instruction &Branch, const Route &R) {
    if (Branch.is(Op::OpBranch))
      return Branch.id(1);
    if (Pair.New.Graph.successors(Branch.InBlock).size() == 1)
      return Branch.id(2);
    ProgramPoint At{&Branch, &R, R.NewPath.size() - 1};
    cacheFlag(Branch.id(1), At);
    Glue.UsedSelector = false;
    std::optional<uint64_t> Tested = Glue.evaluate(Branch.id(1), At);
    if (!Tested)
      return std::nullopt;
    if (Glue.UsedSelector && Branch.is(Op::OpSwitch))
      SwitchesOnSelector.push_back(&Branch);
    return targetFor(Pair.After, Branch, *Tested);
  }

  /// Caches the value of a flag that is tested at At. The next test of it then
  /// stops here, which keeps a walk linear in the length of its path.
  void cacheFlag(Id Tested, ProgramPoint At) {
    const Instruction *Flag = Pair.After.definition(Tested);
    if (Flag->is(Op::OpIEqual))
      Flag = Pair.After.definition(Flag->id(3));
    if (!Flag->is(Op::OpPhi) || Flag->InBlock != At.Inst->InBlock ||
        At.PathIndex == 0)
      return;
    if (std::optional<uint64_t> Bits = evaluateFlag(Flag->Result, At))
      Glue.CachedFlags[Flag->Result] = {*Bits, At.PathIndex};
  }

  /// Evaluates a flag, unless it holds the selector of the old switch. Each
  /// test of that has to be seen, so that the value it tests for gets a route.
  std::optional<uint64_t> evaluateFlag(Id Flag, ProgramPoint At) {
    Glue.UsedSelector = false;
    std::optional<uint64_t> Bits = Glue.evaluate(Flag, At);
    const Module &M = Pair.Before;
    return !Glue.UsedSelector ||
                   M.definition(M.typeOf(At.Along->Selector), Op::OpTypeBool)
               ? Bits
               : std::nullopt;
  }

  /// Returns the guard to leap to, if From is in a row of guards that the route
  /// stays in.
  std::optional<Node> leap(Node From, const Route &R) {
    Id Flag = Glue.Guards.flagAt(From);
    ProgramPoint At{&Pair.New.Blocks[From].terminator(), &R,
                    R.NewPath.size() - 1};
    if (auto Bits = Flag != 0 ? evaluateFlag(Flag, At) : std::nullopt)
      if (Node To = Glue.Guards.destination(From, *Bits); To != From)
        return To;
    return std::nullopt;
  }

  std::string describeNewBlock(Node Block) const {
    return "block " + Pair.After.describe(Pair.New.Blocks[Block].Label);
  }

  Error differ(const Route &R, const Twine &Message) const {
    const BasicBlock &From = Pair.Old.Blocks[R.OldPath.front()];
    std::string Where =
        R.StartsFunction ? "at the start"
        : R.EndsFunction
            ? "where the first module ends the function"
            : "on the edge to " +
                  Pair.Before.describe(Pair.Old.Blocks[R.OldPath[1]].Label);
    if (R.Selector != 0)
      Where += ", when " + Pair.Before.describe(R.Selector) + " is " +
               std::to_string(R.SelectorValue);
    return Pair.differ(From.terminator(), Where + ", " + Message);
  }

  const Pairing &Pair;
  GlueEvaluator &Glue;
  std::deque<Route> Routes;
  /// The number of the route that is being walked, counting from 1.
  size_t RouteNumber = 0;
  /// A step is one block of a path. Only reports set a limit.
  Budget Steps = Budget::unlimited();
  /// For each new block, the last route that visited it, and how many times.
  std::vector<std::pair<size_t, unsigned>> Visits;
  std::map<const Instruction *, CaseTable> CaseTables;
  /// The new switches that tested the selector during the latest walk.
  SmallVector<const Instruction *> SwitchesOnSelector;
};

} // namespace

Expected<std::deque<Route>> findRoutes(const Pairing &Pair,
                                       GlueEvaluator &Glue) {
  return RouteFinder(Pair, Glue).run();
}

bool visitDecidedRoutes(const Pairing &Pair, GlueEvaluator &Glue,
                        size_t MaxSteps,
                        function_ref<void(const Route &)> Visit) {
  return RouteFinder(Pair, Glue).visitDecided(MaxSteps, Visit);
}

} // namespace structurize

// Walks each way out of each anchor through the glue.

#include "prove/Routes.h"

#include "llvm/Support/MathExtras.h"

#include <map>
#include <set>

namespace structurize {
namespace {

using CaseTable = std::map<uint64_t, Id>;

/// A route passes a dispatch loop once more for each multiplexer inside it.
constexpr unsigned MaxPasses = 64;

class RouteFinder {
public:
  RouteFinder(const Pairing &Both, GlueEvaluator &Glue)
      : Both(Both), Glue(Glue), PassedOn(Both.New.Blocks.size()) {}

  Expected<std::deque<Route>> run() {
    Route &First = Routes.emplace_back();
    First.StartsFunction = true;
    if (Error E = walk(First, FirstNode, FirstNode))
      return E;
    for (Node Block : Both.Order)
      if (Both.newBlock(Block) != NoNode)
        if (Error E = leave(Block))
          return E;
    Glue.RoutesAreFinal = true;
    return std::move(Routes);
  }

  bool visitDecided(size_t MaxSteps, function_ref<void(const Route &)> Visit) {
    bool AreAll = true;
    Allowance = MaxSteps;
    for (Node Block : Both.Order) {
      if (Both.newBlock(Block) == NoNode)
        continue;
      if (llvm::errorToBool(leave(Block))) {
        AreAll = false;
        Routes.pop_back();
      }
      llvm::for_each(Routes, Visit);
      Routes.clear();
      Glue.Assumed.clear();
    }
    return AreAll;
  }

private:
  Error leave(Node Block) {
    const Instruction &Branch = Both.Old.Blocks[Block].terminator();
    if (!Branch.is(Op::OpBranchConditional) && !Branch.is(Op::OpSwitch))
      return take(Block, NoId, 0,
                  Branch.is(Op::OpBranch) ? Branch.id(1) : NoId);
    // The constant may serve as a flag too, so it cannot be given other values.
    if (std::optional<uint64_t> Bits = Both.Before.scalarConstant(Branch.id(1)))
      return take(Block, NoId, 0, targetFor(Both.Before, Branch, *Bits));
    if (Branch.is(Op::OpSwitch))
      return leaveSwitch(Block, Branch);
    if (Error E = take(Block, Branch.id(1), 1, Branch.id(2)))
      return E;
    return take(Block, Branch.id(1), 0, Branch.id(3));
  }

  /// Tries each value that either function singles out, and one that neither
  /// does.
  Error leaveSwitch(Node Block, const Instruction &Switch) {
    const Module &M = Both.Before;

    auto Largest = llvm::maskTrailingOnes<uint64_t>(
        (*M.definition(M.typeOf(Switch.id(1))))[2]);
    std::set<uint64_t> Singled;
    SmallVector<uint64_t> Untried(llvm::make_first_range(casesOf(M, Switch)));
    Singled.insert(Untried.begin(), Untried.end());
    DenseSet<const Instruction *> Harvested;
    auto Try = [&](uint64_t Choice) {
      Error E = take(Block, Switch.id(1), Choice, targetFor(M, Switch, Choice));
      for (const Instruction *Other : SwitchesOnSubject)
        if (Harvested.insert(Other).second)
          llvm::append_range(Glue.ComparedWith, llvm::make_first_range(casesOf(
                                                    Both.After, *Other)));
      for (uint64_t Literal : Glue.ComparedWith)
        if (Singled.insert(Literal).second)
          Untried.push_back(Literal);
      return E;
    };

    for (uint64_t Other = 0;;) {
      while (!Untried.empty())
        if (Error E = Try(Untried.pop_back_val()))
          return E;
      while (Singled.contains(Other))
        ++Other;
      if (Other > Largest)
        return Error::success();
      if (Error E = Try(Other))
        return E;
      Routes.back().IsRepresentative = !Singled.contains(Other);
      if (Untried.empty())
        return Error::success();
    }
  }

  const CaseTable &casesOf(const Module &M, const Instruction &Switch) {
    auto [Found, IsNew] = Tables.try_emplace(&Switch);
    if (IsNew)
      for (auto [Literal, Label] : M.cases(Switch))
        Found->second[Literal] = Label;
    return Found->second;
  }

  Id targetFor(const Module &M, const Instruction &Branch, uint64_t Tested) {
    if (Branch.is(Op::OpBranchConditional))
      return Branch.id(Tested != 0 ? 2 : 3);
    const CaseTable &Cases = casesOf(M, Branch);
    auto Found = Cases.find(Tested);
    return Found == Cases.end() ? Branch.id(2) : Found->second;
  }

  /// Target is zero if the block ends the function.
  Error take(Node Block, Id Subject, uint64_t Choice, Id Target) {
    Route &R = Routes.emplace_back();
    R.Subject = Subject;
    R.Choice = Choice;
    R.EndsFunction = Target == 0;
    R.OldPath.push_back(Block);
    return walk(R,
                R.EndsFunction ? NoNode : Both.Before.block(Both.Old, Target),
                Both.newBlock(Block));
  }

  Error walk(Route &R, Node OldNext, Node NewStart) {
    // Blocks that the new function lacks were checked to hold only a jump.
    for (; OldNext != NoNode; OldNext = Both.Old.Graph.successors(OldNext)[0]) {
      R.OldPath.push_back(OldNext);
      if (Both.newBlock(OldNext) != NoNode)
        break;
      if (Both.Old.Graph.successors(OldNext).size() != 1 || !takeStep())
        return differ(R, "cannot decide: it enters a block that is gone");
      if (R.OldPath.size() > Both.Old.Blocks.size())
        return differ(R, "cannot decide: it enters a cycle of empty blocks");
    }
    ++Walked;
    Glue.Decided.clear();
    Glue.Passed.clear();
    Glue.ComparedWith.clear();
    SwitchesOnSubject.clear();
    Error E = walkNew(R, NewStart);
    Glue.Decided.clear();
    return E;
  }

  bool takeStep() { return ++Steps <= Allowance; }

  Error walkNew(Route &R, Node Block) {
    R.NewPath.push_back(Block);
    for (bool MayStop = R.StartsFunction;
         !MayStop || Both.oldBlock(Block) == NoNode; MayStop = true) {
      auto &[LastRoute, Passes] = PassedOn[Block];
      Passes = std::exchange(LastRoute, Walked) == Walked ? Passes + 1 : 1;
      if (Passes > MaxPasses || !takeStep())
        return differ(R, "cannot decide: the second module circles in " +
                             newName(Block));
      const Instruction &Branch = Both.New.Blocks[Block].terminator();
      if (!isBranch(Branch.opcode()))
        return R.EndsFunction ? Error::success()
                              : differ(R, "the second module ends the function "
                                          "in " +
                                              newName(Block));
      std::optional<Id> Next = target(Branch, R);
      if (!Next)
        return differ(R, "cannot decide where the second module goes from " +
                             newName(Block) + ", which tests " +
                             Both.After.describe(Branch.id(1)));
      Block = leap(Block, R).value_or(Both.After.block(Both.New, *Next));
      R.NewPath.push_back(Block);
    }
    if (R.EndsFunction || Both.oldBlock(Block) != R.OldPath.back())
      return differ(R, "the second module goes to " + newName(Block));
    return Error::success();
  }

  std::optional<Id> target(const Instruction &Branch, const Route &R) {
    if (Branch.is(Op::OpBranch))
      return Branch.id(1);
    if (Both.New.Graph.successors(Branch.InBlock).size() == 1)
      return Branch.id(2);
    Point Here{&Branch, &R, R.NewPath.size() - 1};
    remember(Branch.id(1), Here);
    Glue.UsedSubject = false;
    std::optional<uint64_t> Tested = Glue.decide(Branch.id(1), Here);
    if (!Tested)
      return std::nullopt;
    if (Glue.UsedSubject && Branch.is(Op::OpSwitch))
      SwitchesOnSubject.push_back(&Branch);
    return targetFor(Both.After, Branch, *Tested);
  }

  /// Keeps the value of a flag, so that the next test need not go back as far.
  void remember(Id Tested, Point Here) {
    const Instruction *Flag = Both.After.definition(Tested);
    if (Flag->is(Op::OpIEqual))
      Flag = Both.After.definition(Flag->id(3));
    if (!Flag->is(Op::OpPhi) || Flag->InBlock != Here.Before->InBlock ||
        Here.PathIndex == 0)
      return;
    if (std::optional<uint64_t> Bits = decideOutright(Flag->Result, Here))
      Glue.Decided[Flag->Result] = {*Bits, Here.PathIndex};
  }

  /// Nothing if it goes by a switch's selector, whose comparisons are
  /// collected.
  std::optional<uint64_t> decideOutright(Id Flag, Point Here) {
    Glue.UsedSubject = false;
    std::optional<uint64_t> Bits = Glue.decide(Flag, Here);
    const Module &M = Both.Before;
    return !Glue.UsedSubject ||
                   M.definition(M.typeOf(Here.Along->Subject), Op::OpTypeBool)
               ? Bits
               : std::nullopt;
  }

  std::optional<Node> leap(Node From, const Route &R) {
    Id Flag = Glue.Guards.flagAt(From);
    Point Here{&Both.New.Blocks[From].terminator(), &R, R.NewPath.size() - 1};
    if (auto Bits = Flag != 0 ? decideOutright(Flag, Here) : std::nullopt)
      if (Node To = Glue.Guards.destination(From, *Bits); To != From)
        return To;
    return std::nullopt;
  }

  std::string newName(Node Block) const {
    return "block " + Both.After.describe(Both.New.Blocks[Block].Label);
  }

  Error differ(const Route &R, const Twine &How) const {
    const BasicBlock &From = Both.Old.Blocks[R.OldPath.front()];
    std::string Where =
        R.StartsFunction ? "at the start"
        : R.EndsFunction
            ? "where the first module ends the function"
            : "on the edge to " +
                  Both.Before.describe(Both.Old.Blocks[R.OldPath[1]].Label);
    if (R.Subject != 0)
      Where += ", when " + Both.Before.describe(R.Subject) + " is " +
               std::to_string(R.Choice);
    return Both.differ(From.terminator(), Where + ", " + How);
  }

  const Pairing &Both;
  GlueEvaluator &Glue;
  std::deque<Route> Routes;
  size_t Walked = 0;
  size_t Steps = 0;
  size_t Allowance = SIZE_MAX;
  /// For each new block, the last route that passed it, and how often.
  std::vector<std::pair<size_t, unsigned>> PassedOn;
  std::map<const Instruction *, CaseTable> Tables;
  /// Those on the route that was walked last.
  SmallVector<const Instruction *> SwitchesOnSubject;
};

} // namespace

Expected<std::deque<Route>> findRoutes(const Pairing &Both,
                                       GlueEvaluator &Glue) {
  return RouteFinder(Both, Glue).run();
}

bool visitDecidedRoutes(const Pairing &Both, GlueEvaluator &Glue,
                        size_t MaxSteps,
                        function_ref<void(const Route &)> Visit) {
  return RouteFinder(Both, Glue).visitDecided(MaxSteps, Visit);
}

} // namespace structurize

// Moves tangles through constructs. A tangle splits at a branch, and its lanes
// wait at the merge block or continue target of an open construct until all the
// others in that construct have come there or left it.

#include "oracle/Oracle.h"

#include "oracle/Lane.h"

#include <bit>
#include <map>

namespace structurize::test {
namespace {

using enum spv::Op;

/// Far more blocks than a test's program runs, unless it is endless.
constexpr unsigned MaxSteps = 50000;

SmallVector<unsigned, 32> lanesOf(Tangle Own) {
  SmallVector<unsigned, 32> Numbers;
  for (; Own != 0; Own &= Own - 1)
    Numbers.push_back(std::countr_zero(Own));
  return Numbers;
}

/// Tangles that are about to start a block, by its place in a reverse
/// postorder.
using Pending = std::multimap<uint32_t, std::pair<Id, Tangle>>;

class Subgroup {
public:
  Subgroup(const Module &M, LooseJoins Joins, std::vector<Lane> Lanes,
           Simulation &Result)
      : M(M), Joins(Joins), Lanes(std::move(Lanes)), Result(Result) {
    for (const Function &F : M.functions())
      for (auto [Place, Block] : llvm::enumerate(reversePostorder(F.Graph)))
        Places[F.Blocks[Block].Label] = Place;
  }

  /// The lanes return together.
  void call(const Function &F, Tangle Own, Id Into) {
    Id Outer = std::exchange(Returned, Into);
    Pending Start;
    send(Start, F.Blocks.front().Label, Own);
    drain(Start);
    Returned = Outer;
  }

private:
  const BasicBlock &block(Id Label) const {
    const Instruction &Start = *M.definition(Label);
    return M.functions()[Start.InFunction].Blocks[Start.InBlock];
  }

  void open(Id Label) { Waiting[Label] = 0; }
  Tangle close(Id Label) { return Waiting.extract(Label).mapped(); }

  void send(Pending &Into, Id Label, Tangle Own) {
    if (Own == 0)
      return;
    if (Waiting.contains(Label))
      Waiting[Label] |= Own;
    else if (auto Same = Into.find(Places.at(Label));
             Same != Into.end() && Joins == LooseJoins::Meet)
      Same->second.second |= Own;
    else
      Into.insert({Places.at(Label), {Label, Own}});
  }

  void drain(Pending &Tangles) {
    while (!Tangles.empty()) {
      auto [Label, Own] = Tangles.extract(Tangles.begin()).mapped();
      const BasicBlock &Block = block(Label);
      if (!Block.Merge) {
        run(Block, Own, Tangles);
        continue;
      }
      Id Merge = Block.Merge->id(1);
      open(Merge);
      if (Block.Merge->is(OpLoopMerge))
        runLoop(Block, Own);
      else
        runToEnd(Block, Own);
      send(Tangles, Merge, close(Merge));
    }
  }

  void runToEnd(const BasicBlock &Header, Tangle Own) {
    Pending Inside;
    run(Header, Own, Inside);
    drain(Inside);
  }

  void runLoop(const BasicBlock &Header, Tangle Own) {
    Id Continue = Header.Merge->id(2);
    for (uint32_t Repeats = 0; Own != 0; ++Repeats) {
      open(Continue);
      runToEnd(Header, Own);
      Tangle Again = close(Continue);
      if (Continue != Header.Label) {
        Pending Latch;
        open(Header.Label);
        send(Latch, Continue, Again);
        drain(Latch);
        Again = close(Header.Label);
      }
      if (Again != Own)
        checkControl(*Header.Merge, Repeats);
      Own = Again;
    }
  }

  /// For a lane that leaves after going round that often.
  void checkControl(const Instruction &Merge, uint32_t Repeats) {
    using enum spv::LoopControlMask;
    size_t Word = 4;
    auto Parameter = [&](spv::LoopControlMask Bit, uint32_t Otherwise) {
      return (Merge[3] & static_cast<uint32_t>(Bit)) != 0 ? Merge[Word++]
                                                          : Otherwise;
    };
    Parameter(DependencyLength, 0);
    uint32_t Least = Parameter(MinIterations, 0);
    uint32_t Most = Parameter(MaxIterations, UINT32_MAX);
    if (Repeats + 1 < Least || Repeats > Most)
      throw UndefinedBehaviour("the loop control in " + M.place(Merge) +
                               " is false");
    Result.StretchesControl |= Repeats < Least || Repeats + 1 > Most;
  }

  void run(const BasicBlock &Block, Tangle Own, Pending &Next) {
    if (++Steps > MaxSteps)
      throw UndefinedBehaviour("it does not end");
    SmallVector<unsigned, 32> Active = lanesOf(Own);
    for (unsigned Number : Active)
      Lanes[Number].Record.Path.push_back(Block.Label);
    if (Active.size() != Lanes.size())
      Result.RanInPart.insert(Block.Label);
    for (const Instruction &I : Block.Body.drop_back())
      execute(I, Own, Active);

    const Instruction &End = Block.terminator();
    if (End.is(OpUnreachable))
      throw UndefinedBehaviour("it reaches the OpUnreachable in " +
                               M.place(End));
    // Only lanes that test the same value are sure to stay together.
    std::map<std::pair<Id, uint32_t>, Tangle> Groups;
    for (unsigned Number : Active) {
      Lane &One = Lanes[Number];
      if (End.is(OpReturnValue))
        One.define(Returned, One[End.id(1)]);
      if (!isBranch(End.opcode())) {
        One.Record.Path.push_back(NoId);
        continue;
      }
      uint32_t Tested = End.is(OpBranch) ? 0 : One.known(End.id(1));
      Id Target = targetOf(End, Tested);
      One.Record.Branches += End.is(OpBranch) || End.size() == 3 ? 0 : 1;
      One.enter(block(Target), Block.Label);
      Groups[{Target, Tested}] |= 1U << Number;
    }
    if (Groups.size() > 1)
      Result.Diverged.insert(Block.Label);
    for (auto [Way, Group] : Groups)
      send(Next, Way.first, Group);
  }

  void execute(const Instruction &I, Tangle Together,
               ArrayRef<unsigned> Active) {
    if (I.is(OpControlBarrier) && Active.size() != Lanes.size())
      throw UndefinedBehaviour("only some lanes run the barrier in " +
                               M.place(I));
    if (I.is(OpLoad) && isInDescriptorArray(Lanes[Active[0]][I.id(3)]) &&
        !agree(I.id(3), Active))
      throw UndefinedBehaviour("the descriptor index in " + M.place(I) +
                               " is not uniform");
    if (I.is(OpFunctionCall))
      runCall(I, Together);
    else if (I.opcode() >= OpGroupNonUniformElect &&
             I.opcode() <= OpGroupNonUniformQuadSwap)
      exchange(I, Together);
    else if (!I.is(OpControlBarrier))
      for (unsigned Number : Active)
        Lanes[Number].execute(I);
    if (I.Result != 0 && !agree(I.Result, Active))
      Result.Diverged.insert(I.Result);
  }

  bool isInDescriptorArray(const Datum &Pointer) const {
    const Instruction *Variable =
        M.definition(Id(Pointer.Parts[0]), OpVariable);
    return Variable &&
           static_cast<spv::StorageClass>((*Variable)[3]) ==
               spv::StorageClass::StorageBuffer &&
           M.definition(M.definition(Variable->Type)->id(3), OpTypeArray);
  }

  /// An undefined value agrees with any.
  bool agree(Id Value, ArrayRef<unsigned> Active) const {
    const Datum *First = nullptr;
    for (unsigned Number : Active)
      if (const Datum &Held = Lanes[Number][Value]; Held.IsKnown) {
        if (First && First->Parts != Held.Parts)
          return false;
        First = &Held;
      }
    return true;
  }

  static Id targetOf(const Instruction &Branch, uint32_t Tested) {
    if (!Branch.is(OpSwitch))
      return Branch.id(Branch.is(OpBranch) ? 1 : Tested != 0 ? 2 : 3);
    for (size_t Word = 3; Word < Branch.size(); Word += 2)
      if (Branch[Word] == Tested)
        return Branch.id(Word + 1);
    return Branch.id(2);
  }

  void runCall(const Instruction &Call, Tangle Own) {
    const Function &Callee = *M.function(Call.id(3));
    for (unsigned Number : lanesOf(Own))
      for (auto [Parameter, Argument] :
           llvm::zip(Callee.Head.drop_front(), Call.ids(4)))
        Lanes[Number].define(Parameter.Result, Lanes[Number][Argument]);
    call(Callee, Own, Call.Result);
  }

  /// What one more lane makes of the result of a subgroup operation.
  uint32_t combine(const Instruction &I, uint32_t Others, uint32_t Given,
                   unsigned Number) const {
    bool Reduces =
        static_cast<spv::GroupOperation>(I[4]) == spv::GroupOperation::Reduce;
    if (I.is(OpGroupNonUniformBallot))
      return Others | Given << Number;
    if (I.is(OpGroupNonUniformAny))
      return Others | Given;
    if (I.is(OpGroupNonUniformBroadcastFirst))
      return Given;
    if (I.is(OpGroupNonUniformIAdd) && Reduces)
      return Others + Given;
    if (I.is(OpGroupNonUniformUMin) && Reduces)
      return std::min(Others, Given);
    if (I.is(OpGroupNonUniformUMax) && Reduces)
      return std::max(Others, Given);
    if (I.is(OpGroupNonUniformBallotBitCount) && Reduces)
      return std::popcount(Given);
    throw std::logic_error("the oracle lacks " + M.show(I));
  }

  void exchange(const Instruction &I, Tangle Own) {
    uint32_t Shared = I.is(OpGroupNonUniformUMin) ? UINT32_MAX : 0;
    SmallVector<unsigned, 32> Active = lanesOf(Own);
    bool Elects = I.is(OpGroupNonUniformElect);
    if (!Elects)
      for (unsigned Number : llvm::reverse(Active))
        Shared =
            combine(I, Shared, Lanes[Number].known(I.id(I.size() - 1)), Number);
    for (unsigned Number : Active) {
      Lanes[Number].define(I.Result,
                           Datum::of(Elects ? Number == Active[0] : Shared));
      Lanes[Number].Record.Meetings.push_back({I.Result, Own});
    }
  }

  const Module &M;
  LooseJoins Joins;
  std::vector<Lane> Lanes;
  Simulation &Result;
  DenseMap<Id, uint32_t> Places;
  /// By the label that an open construct names, the lanes that have come there.
  std::map<Id, Tangle> Waiting;
  /// What the running function's result is called in its caller.
  Id Returned;
  unsigned Steps = 0;
};

} // namespace

std::vector<uint32_t> Simulation::buffer(size_t Size) const {
  std::vector<uint32_t> Content(Size);
  for (const Trace &One : Lanes)
    for (const Trace::Store &Own : One.Stores)
      Content.at(Own.Address) = Own.Value;
  return Content;
}

Simulation simulate(const Module &M, LooseJoins Joins, unsigned Lanes,
                    unsigned SubgroupSize) {
  Simulation Result{std::vector<Trace>(Lanes)};
  DecorationSet Decorated = decorationsOf(M);
  const Instruction *Entry = llvm::find_if(
      M.globals(), [](const Instruction &I) { return I.is(OpEntryPoint); });
  try {
    for (unsigned First = 0; First < Lanes; First += SubgroupSize) {
      std::vector<Lane> Members;
      for (unsigned Number : llvm::seq(First, First + SubgroupSize))
        Members.emplace_back(M, Decorated, Number, Result.Lanes[Number]);
      Subgroup(M, Joins, std::move(Members), Result)
          .call(*M.function(Entry->id(2)),
                llvm::maskTrailingOnes<Tangle>(SubgroupSize), NoId);
    }
  } catch (const UndefinedBehaviour &Why) {
    Result.Undefined = Why.what();
  }
  return Result;
}

std::vector<uint32_t> predictBuffer(const Words &Shader, LooseJoins Joins) {
  Simulation Run =
      simulate(llvm::cantFail(Module::parse(Shader)), Joins, 32, 8);
  if (!Run.Undefined.empty())
    throw UndefinedBehaviour(Run.Undefined);
  return Run.buffer(16384);
}

size_t branchesTaken(const Words &Shader) {
  size_t Sum = 0;
  for (const Trace &Own :
       simulate(llvm::cantFail(Module::parse(Shader)), LooseJoins::Meet).Lanes)
    Sum += Own.Branches;
  return Sum;
}

} // namespace structurize::test

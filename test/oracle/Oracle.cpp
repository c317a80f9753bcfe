// Runs a subgroup through the constructs of a function, recursively.
//
// Each construct has a queue of tangles that are about to start one of its
// blocks. While the construct runs, its merge block and its continue target are
// *open*: lanes that branch to an open label wait there instead of joining a
// queue. When the queue is empty, every lane has reached an open label or has
// returned, so the lanes that wait at the merge block can go on as one tangle.
// A break or a continue needs no special case, since it is a branch to a label
// that an outer construct has opened.
//
// A queue is drained in reverse postorder. Thus all the tangles that can reach
// a block are queued before it runs, which LooseJoins::Meet relies on.

#include "oracle/Oracle.h"

#include "oracle/Lane.h"

#include <bit>
#include <map>

namespace structurize::test {
namespace {

using enum spv::Op;

/// A run that takes more blocks than this counts as endless. The tests'
/// programs end much sooner.
constexpr unsigned MaxSteps = 50000;

SmallVector<unsigned, 32> lanesOf(Tangle Members) {
  SmallVector<unsigned, 32> Numbers;
  for (; Members != 0; Members &= Members - 1)
    Numbers.push_back(std::countr_zero(Members));
  return Numbers;
}

/// Tangles that are about to start a block, each with the block's label. The
/// key is the block's index in reverse postorder.
using TangleQueue = std::multimap<uint32_t, std::pair<Id, Tangle>>;

class Subgroup {
public:
  Subgroup(const Module &M, LooseJoins Joins, std::vector<Lane> Lanes,
           Simulation &Result)
      : M(M), Joins(Joins), Lanes(std::move(Lanes)), Result(Result) {
    for (const Function &F : M.functions())
      for (auto [Index, Block] : llvm::enumerate(reversePostorder(F.Graph)))
        OrderIndex[F.Blocks[Block].Label] = Index;
  }

  /// Runs F until all members have returned. They go on together afterwards.
  void call(const Function &F, Tangle Members, Id CallResult) {
    Id OuterCallResult = std::exchange(CurrentCallResult, CallResult);
    TangleQueue Entry;
    send(Entry, F.Blocks.front().Label, Members);
    drain(Entry);
    CurrentCallResult = OuterCallResult;
  }

private:
  const BasicBlock &block(Id Label) const {
    const Instruction &Start = *M.definition(Label);
    return M.functions()[Start.InFunction].Blocks[Start.InBlock];
  }

  void open(Id Label) { Waiting[Label] = 0; }
  Tangle close(Id Label) { return Waiting.extract(Label).mapped(); }

  /// Lets a tangle arrive at a block, where it either waits or is queued.
  void send(TangleQueue &Queue, Id Label, Tangle Arriving) {
    if (Arriving == 0)
      return;
    if (Waiting.contains(Label))
      Waiting[Label] |= Arriving;
    else if (auto It = Queue.find(OrderIndex.at(Label));
             It != Queue.end() && Joins == LooseJoins::Meet)
      It->second.second |= Arriving;
    else
      Queue.insert({OrderIndex.at(Label), {Label, Arriving}});
  }

  void drain(TangleQueue &Tangles) {
    while (!Tangles.empty()) {
      auto [Label, Members] = Tangles.extract(Tangles.begin()).mapped();
      const BasicBlock &Block = block(Label);
      if (!Block.Merge) {
        run(Block, Members, Tangles);
        continue;
      }
      Id Merge = Block.Merge->id(1);
      open(Merge);
      if (Block.Merge->is(OpLoopMerge))
        runLoop(Block, Members);
      else
        runToEnd(Block, Members);
      send(Tangles, Merge, close(Merge));
    }
  }

  void runToEnd(const BasicBlock &Header, Tangle Members) {
    TangleQueue Inside;
    run(Header, Members, Inside);
    drain(Inside);
  }

  void runLoop(const BasicBlock &Header, Tangle Members) {
    Id Continue = Header.Merge->id(2);
    for (uint32_t Repeats = 0; Members != 0; ++Repeats) {
      open(Continue);
      runToEnd(Header, Members);
      Tangle Repeating = close(Continue);
      if (Continue != Header.Label) {
        TangleQueue ContinueQueue;
        open(Header.Label);
        send(ContinueQueue, Continue, Repeating);
        drain(ContinueQueue);
        Repeating = close(Header.Label);
      }
      if (Repeating != Members)
        checkLoopControl(*Header.Merge, Repeats);
      Members = Repeating;
    }
  }

  /// Checks MinIterations and MaxIterations for a lane that leaves the loop
  /// after taking its back edge Repeats times.
  void checkLoopControl(const Instruction &Merge, uint32_t Repeats) {
    using enum spv::LoopControlMask;
    size_t Word = 4;
    auto Parameter = [&](spv::LoopControlMask Bit, uint32_t Default) {
      return (Merge[3] & static_cast<uint32_t>(Bit)) != 0 ? Merge[Word++]
                                                          : Default;
    };
    Parameter(DependencyLength, 0);
    uint32_t MinCount = Parameter(MinIterations, 0);
    uint32_t MaxCount = Parameter(MaxIterations, UINT32_MAX);
    if (Repeats + 1 < MinCount || Repeats > MaxCount)
      throw UndefinedBehaviour("the loop control in " + M.place(Merge) +
                               " is false");
    Result.HasAmbiguousLoopControl |=
        Repeats < MinCount || Repeats + 1 > MaxCount;
  }

  void run(const BasicBlock &Block, Tangle Members, TangleQueue &Next) {
    if (++Steps > MaxSteps)
      throw UndefinedBehaviour("it does not end");
    SmallVector<unsigned, 32> Active = lanesOf(Members);
    for (unsigned Number : Active)
      Lanes[Number].Record.Path.push_back(Block.Label);
    if (Active.size() != Lanes.size())
      Result.RanWithoutAllLanes.insert(Block.Label);
    for (const Instruction &I : Block.Body.drop_back())
      execute(I, Members, Active);

    const Instruction &End = Block.terminator();
    if (End.is(OpUnreachable))
      throw UndefinedBehaviour("it reaches the OpUnreachable in " +
                               M.place(End));
    // Only lanes that test the same value are sure to stay together.
    std::map<std::pair<Id, uint32_t>, Tangle> Groups;
    for (unsigned Number : Active) {
      Lane &Member = Lanes[Number];
      if (End.is(OpReturnValue))
        Member.define(CurrentCallResult, Member[End.id(1)]);
      if (!isBranch(End.opcode())) {
        Member.Record.Path.push_back(NoId);
        continue;
      }
      uint32_t Tested = End.is(OpBranch) ? 0 : Member.definedScalar(End.id(1));
      Id Target = targetOf(End, Tested);
      Member.Record.Branches += End.is(OpBranch) || End.size() == 3 ? 0 : 1;
      Member.enter(block(Target), Block.Label);
      Groups[{Target, Tested}] |= 1U << Number;
    }
    if (Groups.size() > 1)
      Result.Diverged.insert(Block.Label);
    for (auto [Edge, Group] : Groups)
      send(Next, Edge.first, Group);
  }

  void execute(const Instruction &I, Tangle Members,
               ArrayRef<unsigned> Active) {
    if (I.is(OpControlBarrier) && Active.size() != Lanes.size())
      throw UndefinedBehaviour("only some lanes run the barrier in " +
                               M.place(I));
    if (I.is(OpLoad) && isInDescriptorArray(Lanes[Active[0]][I.id(3)]) &&
        !agree(I.id(3), Active))
      throw UndefinedBehaviour("the descriptor index in " + M.place(I) +
                               " is not uniform");
    if (I.is(OpFunctionCall))
      runCall(I, Members);
    else if (I.opcode() >= OpGroupNonUniformElect &&
             I.opcode() <= OpGroupNonUniformQuadSwap)
      runSubgroupOp(I, Members);
    else if (!I.is(OpControlBarrier))
      for (unsigned Number : Active)
        Lanes[Number].execute(I);
    if (I.Result != 0 && !agree(I.Result, Active))
      Result.Diverged.insert(I.Result);
  }

  bool isInDescriptorArray(const LaneValue &Pointer) const {
    const Instruction *Variable =
        M.definition(Id(Pointer.Parts[0]), OpVariable);
    return Variable &&
           static_cast<spv::StorageClass>((*Variable)[3]) ==
               spv::StorageClass::StorageBuffer &&
           M.definition(M.definition(Variable->Type)->id(3), OpTypeArray);
  }

  /// Whether the active lanes hold the same value. An undefined value agrees
  /// with any other.
  bool agree(Id Value, ArrayRef<unsigned> Active) const {
    const LaneValue *First = nullptr;
    for (unsigned Number : Active)
      if (const LaneValue &Candidate = Lanes[Number][Value];
          Candidate.IsDefined) {
        if (First && First->Parts != Candidate.Parts)
          return false;
        First = &Candidate;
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

  void runCall(const Instruction &Call, Tangle Members) {
    const Function &Callee = *M.function(Call.id(3));
    for (unsigned Number : lanesOf(Members))
      for (auto [Parameter, Argument] :
           llvm::zip(Callee.Head.drop_front(), Call.ids(4)))
        Lanes[Number].define(Parameter.Result, Lanes[Number][Argument]);
    call(Callee, Members, Call.Result);
  }

  /// Folds the operand of lane Number into the result of a subgroup operation.
  /// Lanes are folded from the last to the first, so a broadcast of the first
  /// lane can simply keep the latest operand.
  uint32_t combine(const Instruction &I, uint32_t Accumulated, uint32_t Operand,
                   unsigned Number) const {
    bool Reduces =
        static_cast<spv::GroupOperation>(I[4]) == spv::GroupOperation::Reduce;
    if (I.is(OpGroupNonUniformBallot))
      return Accumulated | Operand << Number;
    if (I.is(OpGroupNonUniformAny))
      return Accumulated | Operand;
    if (I.is(OpGroupNonUniformBroadcastFirst))
      return Operand;
    if (I.is(OpGroupNonUniformIAdd) && Reduces)
      return Accumulated + Operand;
    if (I.is(OpGroupNonUniformUMin) && Reduces)
      return std::min(Accumulated, Operand);
    if (I.is(OpGroupNonUniformUMax) && Reduces)
      return std::max(Accumulated, Operand);
    if (I.is(OpGroupNonUniformBallotBitCount) && Reduces)
      return std::popcount(Operand);
    throw std::logic_error("the oracle lacks " + M.show(I));
  }

  void runSubgroupOp(const Instruction &I, Tangle Members) {
    uint32_t Combined = I.is(OpGroupNonUniformUMin) ? UINT32_MAX : 0;
    SmallVector<unsigned, 32> Active = lanesOf(Members);
    bool Elects = I.is(OpGroupNonUniformElect);
    if (!Elects)
      for (unsigned Number : llvm::reverse(Active))
        Combined =
            combine(I, Combined,
                    Lanes[Number].definedScalar(I.id(I.size() - 1)), Number);
    for (unsigned Number : Active) {
      Lanes[Number].define(
          I.Result, LaneValue::of(Elects ? Number == Active[0] : Combined));
      Lanes[Number].Record.SubgroupOps.push_back({I.Result, Members});
    }
  }

  const Module &M;
  LooseJoins Joins;
  std::vector<Lane> Lanes;
  Simulation &Result;
  DenseMap<Id, uint32_t> OrderIndex;
  /// For each open label, the lanes that wait there.
  std::map<Id, Tangle> Waiting;
  /// The result id of the OpFunctionCall that is running.
  Id CurrentCallResult;
  unsigned Steps = 0;
};

} // namespace

std::vector<uint32_t> Simulation::buffer(size_t Size) const {
  std::vector<uint32_t> Content(Size);
  for (const Trace &LaneTrace : Lanes)
    for (const Trace::Store &Store : LaneTrace.Stores)
      Content.at(Store.Address) = Store.Value;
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
  } catch (const UndefinedBehaviour &Failure) {
    Result.Undefined = Failure.what();
  }
  return Result;
}

std::vector<uint32_t> predictBuffer(const Words &Shader, LooseJoins Joins) {
  Simulation Run =
      simulate(llvm::cantFail(Module::parse(Shader)), Joins, 32, 8);
  if (Run.Undefined)
    throw UndefinedBehaviour(*Run.Undefined);
  return Run.buffer(16384);
}

size_t branchesTaken(const Words &Shader) {
  size_t Sum = 0;
  for (const Trace &LaneTrace :
       simulate(llvm::cantFail(Module::parse(Shader)), LooseJoins::Meet).Lanes)
    Sum += LaneTrace.Branches;
  return Sum;
}

} // namespace structurize::test

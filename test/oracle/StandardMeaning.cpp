// Follows each lane's path and counts its iterations, which gives a key to each
// execution of a subgroup operation. Lanes with the same key form a tangle.

#include "oracle/StandardMeaning.h"

#include "engine/graph/Cycles.h"

#include <map>

namespace structurize::test {
namespace {

/// Where a lane is in one function.
struct CallFrame {
  const BasicBlock *Block = nullptr;
  /// The next instruction.
  const Instruction *Next = nullptr;
  /// The iteration of each cycle around the block, from the outermost.
  std::vector<uint32_t> Iterations;
};

/// Identifies one execution of an instruction. For each frame of the call
/// stack, it holds the position in the module and then the iteration counts.
using DynamicInstance = std::vector<uint32_t>;

class PathFollower {
public:
  explicit PathFollower(const Module &M) : M(M) {
    for (const Function &F : M.functions())
      Forests.emplace_back(F.Graph, 1023);
  }

  /// Returns the instance of each subgroup operation on the path.
  std::vector<DynamicInstance> follow(ArrayRef<Id> Path) {
    std::vector<DynamicInstance> Instances;
    std::vector<CallFrame> Stack;
    for (Id Label : Path) {
      if (Label == NoId)
        Stack.pop_back();
      else
        enter(*M.definition(Label), Stack);
      // Runs up to the next call, or to the end of the block.
      while (!Stack.empty() &&
             Stack.back().Next != Stack.back().Block->Body.end()) {
        const Instruction &I = *Stack.back().Next++;
        if (I.is(Op::OpFunctionCall))
          break;
        if (I.opcode() < Op::OpGroupNonUniformElect ||
            I.opcode() > Op::OpGroupNonUniformQuadSwap)
          continue;
        DynamicInstance &Key = Instances.emplace_back();
        for (const CallFrame &Frame : Stack) {
          Key.push_back(Frame.Next - M.instructions().data());
          llvm::append_range(Key, Frame.Iterations);
        }
      }
    }
    return Instances;
  }

private:
  void enter(const Instruction &Label, std::vector<CallFrame> &Stack) const {
    if (Label.InBlock == FirstNode)
      Stack.emplace_back();
    const CycleForest &Cycles = Forests[Label.InFunction];
    CallFrame &Top = Stack.back();
    CycleIndex Cycle = Cycles.innermost(Label.InBlock);
    // Forget the counts of the cycles that the edge leaves, and start those of
    // the cycles that it enters.
    if (Top.Block)
      Top.Iterations.resize(Cycles.nest().depth(Cycles.nest().commonAncestor(
          Cycle, Cycles.innermost(Top.Block->terminator().InBlock))));
    Top.Iterations.resize(Cycles.nest().depth(Cycle));
    if (Cycles.isEntry(Label.InBlock))
      ++Top.Iterations.back();
    Top.Block = &M.functions()[Label.InFunction].Blocks[Label.InBlock];
    Top.Next = Top.Block->Body.begin();
  }

  const Module &M;
  std::vector<CycleForest> Forests;
};

} // namespace

std::vector<std::vector<Tangle>> standardTangles(const Module &M,
                                                 const Simulation &Run) {
  PathFollower Follower(M);
  std::vector<std::vector<DynamicInstance>> Instances;
  std::map<DynamicInstance, Tangle> TangleOf;
  for (auto [Number, LaneTrace] : llvm::enumerate(Run.Lanes))
    for (const DynamicInstance &Key :
         Instances.emplace_back(Follower.follow(LaneTrace.Path)))
      TangleOf[Key] |= 1U << Number;
  std::vector<std::vector<Tangle>> Tangles;
  for (const std::vector<DynamicInstance> &OfLane : Instances) {
    Tangles.emplace_back();
    for (const DynamicInstance &Key : OfLane)
      Tangles.back().push_back(TangleOf.at(Key));
  }
  return Tangles;
}

} // namespace structurize::test

// Follows each lane's path by itself, counts iterations, and then groups the
// lanes by those counts.

#include "oracle/StandardMeaning.h"

#include "engine/graph/Cycles.h"

#include <map>

namespace structurize::test {
namespace {

/// Where a lane is in one function.
struct Frame {
  const BasicBlock *Block = nullptr;
  /// The next instruction.
  const Instruction *At = nullptr;
  /// The iteration of each cycle around the block, from the outermost.
  std::vector<uint32_t> Iterations;
};

/// The calls that lead to an instruction, and the iterations at each.
using Instance = std::vector<uint32_t>;

class PathFollower {
public:
  explicit PathFollower(const Module &M) : M(M) {
    for (const Function &F : M.functions())
      Forests.emplace_back(F.Graph, 1023);
  }

  std::vector<Instance> follow(ArrayRef<Id> Path) {
    std::vector<Instance> Found;
    std::vector<Frame> Stack;
    for (Id Label : Path) {
      if (Label == NoId)
        Stack.pop_back();
      else
        enter(*M.definition(Label), Stack);
      // Runs up to the next call, or to the end of the block.
      while (!Stack.empty() &&
             Stack.back().At != Stack.back().Block->Body.end()) {
        const Instruction &I = *Stack.back().At++;
        if (I.is(Op::OpFunctionCall))
          break;
        if (I.opcode() < Op::OpGroupNonUniformElect ||
            I.opcode() > Op::OpGroupNonUniformQuadSwap)
          continue;
        Instance &Key = Found.emplace_back();
        for (const Frame &Each : Stack) {
          Key.push_back(Each.At - M.instructions().data());
          llvm::append_range(Key, Each.Iterations);
        }
      }
    }
    return Found;
  }

private:
  void enter(const Instruction &Label, std::vector<Frame> &Stack) const {
    if (Label.InBlock == FirstNode)
      Stack.emplace_back();
    const CycleForest &Cycles = Forests[Label.InFunction];
    Frame &Top = Stack.back();
    CycleIndex Cycle = Cycles.innermost(Label.InBlock);
    if (Top.Block)
      Top.Iterations.resize(Cycles.nest().depth(Cycles.nest().commonAncestor(
          Cycle, Cycles.innermost(Top.Block->terminator().InBlock))));
    Top.Iterations.resize(Cycles.nest().depth(Cycle));
    if (Cycles.isEntry(Label.InBlock))
      ++Top.Iterations.back();
    Top.Block = &M.functions()[Label.InFunction].Blocks[Label.InBlock];
    Top.At = Top.Block->Body.begin();
  }

  const Module &M;
  std::vector<CycleForest> Forests;
};

} // namespace

std::vector<std::vector<Tangle>> standardTangles(const Module &M,
                                                 const Simulation &Run) {
  PathFollower Follower(M);
  std::vector<std::vector<Instance>> Instances;
  std::map<Instance, Tangle> Together;
  for (auto [Number, One] : llvm::enumerate(Run.Lanes))
    for (const Instance &Key :
         Instances.emplace_back(Follower.follow(One.Path)))
      Together[Key] |= 1U << Number;
  std::vector<std::vector<Tangle>> Tangles;
  for (const std::vector<Instance> &OfLane : Instances) {
    Tangles.emplace_back();
    for (const Instance &Key : OfLane)
      Tangles.back().push_back(Together.at(Key));
  }
  return Tangles;
}

} // namespace structurize::test

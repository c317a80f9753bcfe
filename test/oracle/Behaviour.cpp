// Lays two modules' traces side by side, lane by lane.

#include "oracle/Behaviour.h"

#include <stdexcept>

namespace structurize::test {

Behaviour::Behaviour(const Words &Binary)
    : M(llvm::cantFail(Module::parse(Binary))),
      Meeting(simulate(M, LooseJoins::Meet)),
      Apart(simulate(M, LooseJoins::StayApart)) {}

void Behaviour::letIndicesVary(uint32_t First) {
  for (Trace &One : Meeting.Lanes)
    for (Trace::Store &Own : One.Stores)
      Own.MayVary &= Own.Address < First;
}

static void expectSameSteps(const Trace &Old, const Trace &New) {
  auto Keeps = [](const Trace::Store &A, const Trace::Store &B) {
    return A.Address == B.Address && A.Value == B.Value &&
           (!A.MayVary || B.MayVary);
  };
  if (!std::ranges::equal(Old.Stores, New.Stores, Keeps))
    throw std::runtime_error(
        "a lane stores something else, or loses NonUniform");
  if (!std::ranges::equal(Old.Meetings, New.Meetings, {},
                          &Trace::Meeting::Operation,
                          &Trace::Meeting::Operation))
    throw std::runtime_error("a lane runs other subgroup operations");
}

std::set<Id> Behaviour::changedIn(const Behaviour &Other) const {
  std::set<Id> Blocks;
  for (const Simulation *New : {&Other.Meeting, &Other.Apart}) {
    if (!New->Undefined.empty())
      throw std::runtime_error("the result is undefined: " + New->Undefined);
    for (auto [Most, Least, Now] :
         llvm::zip(Meeting.Lanes, Apart.Lanes, New->Lanes)) {
      expectSameSteps(Most, Now);
      for (auto [Upper, Lower, Own] :
           llvm::zip(Most.Meetings, Least.Meetings, Now.Meetings))
        if (Upper.With == Lower.With && Own.With != Upper.With) {
          const Instruction &I = *M.definition(Own.Operation);
          Blocks.insert(M.functions()[I.InFunction].Blocks[I.InBlock].Label);
        }
    }
  }
  return Blocks;
}

} // namespace structurize::test

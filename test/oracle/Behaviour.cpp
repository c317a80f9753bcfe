// Compares the traces of two modules, lane by lane.

#include "oracle/Behaviour.h"

#include <stdexcept>

namespace structurize::test {

Behaviour::Behaviour(const Words &Binary)
    : M(llvm::cantFail(Module::parse(Binary))),
      Converged(simulate(M, LooseJoins::Meet)),
      Apart(simulate(M, LooseJoins::StayApart)) {}

void Behaviour::ignoreNonUniformFrom(uint32_t FirstAddress) {
  for (Trace &LaneTrace : Converged.Lanes)
    for (Trace::Store &Store : LaneTrace.Stores)
      Store.IsNonUniformSafe &= Store.Address < FirstAddress;
}

static void expectSameSteps(const Trace &Old, const Trace &New) {
  auto IsPreserved = [](const Trace::Store &A, const Trace::Store &B) {
    return A.Address == B.Address && A.Value == B.Value &&
           (!A.IsNonUniformSafe || B.IsNonUniformSafe);
  };
  if (!std::ranges::equal(Old.Stores, New.Stores, IsPreserved))
    throw std::runtime_error(
        "a lane stores something else, or loses NonUniform");
  if (!std::ranges::equal(Old.SubgroupOps, New.SubgroupOps, {},
                          &Trace::SubgroupOp::Operation,
                          &Trace::SubgroupOp::Operation))
    throw std::runtime_error("a lane runs other subgroup operations");
}

std::set<Id> Behaviour::blocksWithOtherLanes(const Behaviour &Other) const {
  std::set<Id> Blocks;
  for (const Simulation *New : {&Other.Converged, &Other.Apart}) {
    if (New->Undefined)
      throw std::runtime_error("the result is undefined: " + *New->Undefined);
    for (auto [ConvergedTrace, ApartTrace, NewTrace] :
         llvm::zip(Converged.Lanes, Apart.Lanes, New->Lanes)) {
      expectSameSteps(ConvergedTrace, NewTrace);
      for (auto [Upper, Lower, Actual] :
           llvm::zip(ConvergedTrace.SubgroupOps, ApartTrace.SubgroupOps,
                     NewTrace.SubgroupOps))
        if (Upper.Lanes == Lower.Lanes && Actual.Lanes != Upper.Lanes) {
          const Instruction &I = *M.definition(Actual.Operation);
          Blocks.insert(M.functions()[I.InFunction].Blocks[I.InBlock].Label);
        }
    }
  }
  return Blocks;
}

} // namespace structurize::test

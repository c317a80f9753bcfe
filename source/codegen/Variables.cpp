// A merge block joins paths that the selector (see RouteExits.cpp) then
// separates again. So the graph has paths to a load that no lane takes, and on
// which nothing was stored in this iteration:
//
//      .-> H --> B: store v --.
//      |   |                  v
//      '---+----------------> M --> X: load v
//                             '---> Y
//
// Only the lanes from B go on to X, but the path from H by M to X makes v seem
// live all round the loop, where it would take a register. Storing poison to v
// in the header of each loop around the store ends that live range.

#include "codegen/Variables.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/TargetParser/Triple.h"

namespace structurize::codegen {

bool derivesPointer(const Instruction &I) {
  return isHandleOrPointer(I) &&
         (isa<llvm::GetElementPtrInst, llvm::CastInst>(I) ||
          (isa<llvm::IntrinsicInst>(I) && !I.mayReadOrWriteMemory() &&
           !cast<CallBase>(I).isConvergent()));
}

Instruction &Variables::firstAfterPhis(BasicBlock &Block) {
  Instruction *&First = FirstNonPhis[&Block];
  if (!First || First->getParent() != &Block)
    First = &*Block.getFirstNonPHIIt();
  // Code may have been inserted before the cached instruction.
  while (First->getPrevNode() && !isa<PHINode>(First->getPrevNode()))
    First = First->getPrevNode();
  return *First;
}

Instruction &Variables::placeAfter(Instruction &Definition) {
  return isa<PHINode>(Definition) ? firstAfterPhis(*Definition.getParent())
                                  : *Definition.getNextNode();
}

/// Looks through the phis and selects that make Pointer for one of the pointers
/// that they choose among. Returns null if there is none among the first few
/// values, or if Pointer is not a pointer or handle of a shader.
Value *Variables::findSamplePointer(Value &Pointer) const {
  // The size of the search is constant, so that all searches take linear time.
  constexpr size_t MaxChoices = 32;
  if (!isHandleOrPointer(Pointer) ||
      !F.getParent()->getTargetTriple().isSPIRVLogical())
    return nullptr;
  llvm::SmallSetVector<Value *, 8> Reached;
  Reached.insert(&Pointer);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Value *V = Reached[Next];
    if (isa<PHINode, llvm::SelectInst>(V))
      for (Value *Operand : cast<Instruction>(V)->operand_values()) {
        if (Operand->getType() == V->getType() && Reached.size() < MaxChoices)
          Reached.insert(Operand);
      }
    else if (auto *Load = dyn_cast<llvm::LoadInst>(V))
      return SamplePointers.lookup(Load->getPointerOperand());
    else if (!isa<llvm::UndefValue>(V))
      return V;
  }
  return nullptr;
}

/// LLVM's back end crashes on a phi of a shader's pointer and poison. This
/// makes a stand-in for the poison: a pointer that is derived as Pointer is,
/// but with zero for each computed index. It is never dereferenced. Returns
/// null if no such pointer can be made.
Value *Variables::makeDummyPointer(Value &Pointer, Builder &IRB,
                                   unsigned Depth) const {
  Value *Source = findSamplePointer(Pointer);
  auto *Original = dyn_cast_or_null<Instruction>(Source);
  if (!Original ||
      (isa<AllocaInst>(Original) && Original->getParent()->isEntryBlock()))
    return Source;
  if (!derivesPointer(*Original) || Depth == MaxPointerChain)
    return nullptr;
  SmallVector<Value *> Operands(Original->operand_values());
  for (Value *&Operand : Operands)
    if (isa<Instruction>(Operand))
      Operand = isHandleOrPointer(*Operand)
                    ? makeDummyPointer(*Operand, IRB, Depth + 1)
                    : Constant::getNullValue(Operand->getType());
  if (llvm::is_contained(Operands, nullptr))
    return nullptr;
  Instruction *Copy = IRB.Insert(Original->clone());
  for (auto [Old, New] : llvm::zip(Copy->operands(), Operands))
    Old.set(New);
  return Copy;
}

/// Stores poison to Variable in the headers of the loops around Block, which
/// stores to it. That is safe because no lane passes one of these headers
/// between that store and the load that reads it.
void Variables::clearInLoopsAround(const BasicBlock &Block,
                                   AllocaInst &Variable) {
  // Clearing only saves a register. Without a limit on the levels, the number
  // of stores could be quadratic.
  constexpr unsigned MaxLoops = 8;
  LoopId Loop = Nest.LoopOf.at(&Block);
  for (unsigned Count = 0; Count < MaxLoops && Loop != OutsideLoops &&
                           Cleared.insert({&Variable, Loop}).second;
       ++Count, Loop = Nest.Loops.parent(Loop)) {
    Builder IRB(&firstAfterPhis(*Nest.Headers[Loop]));
    Value *Sample = SamplePointers.lookup(&Variable);
    Value *Dummy = Sample ? makeDummyPointer(*Sample, IRB, 0) : nullptr;
    IRB.CreateStore(Dummy ? Dummy
                          : llvm::PoisonValue::get(Variable.getAllocatedType()),
                    &Variable);
  }
}

AllocaInst *Variables::add(Type *ValueType, const Twine &Name) {
  return Allocas.emplace_back(
      Builder(&F.getEntryBlock().front())
          .CreateAlloca(ValueType, /*ArraySize=*/nullptr, Name));
}

// llvm::DemotePHIToStack would walk past all the block's other phis each time.
void Variables::demote(PHINode &Phi) {
  AllocaInst *Variable = add(Phi.getType(), Phi.getName() + ".passed");
  Value *Sample = findSamplePointer(Phi);
  SamplePointers[Variable] = Sample;
  LoopId PhiLoop = Nest.LoopOf.at(Phi.getParent());
  for (auto [Incoming, From] : llvm::zip(Phi.incoming_values(), Phi.blocks())) {
    Builder(From->getTerminator()).CreateStore(Incoming, Variable);
    if (!Nest.Loops.encloses(Nest.LoopOf.at(From), PhiLoop))
      clearInLoopsAround(*From, *Variable);
  }
  Phi.replaceAllUsesWith(
      Builder(&placeAfter(Phi))
          .CreateLoad(Phi.getType(), Variable, Phi.getName()));
  Phi.eraseFromParent();
}

AllocaInst *Variables::save(Instruction &Definition) {
  AllocaInst *&Variable = Saved[&Definition];
  if (Variable)
    return Variable;
  Variable = add(Definition.getType(), Definition.getName() + ".saved");
  Value *Sample = findSamplePointer(Definition);
  SamplePointers[Variable] = Sample;
  Builder(&placeAfter(Definition)).CreateStore(&Definition, Variable);
  // This comes last, so that in a header the poison is stored before the value.
  clearInLoopsAround(*Definition.getParent(), *Variable);
  return Variable;
}

} // namespace structurize::codegen

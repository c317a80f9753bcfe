// A merge block joins ways that the selector then parts again. So the graph has
// paths to a load that no lane takes, and on which nothing was stored. Left at
// that, the variable would seem to be live all round the loops, and take a
// register there. Storing poison in each loop's header ends its life instead.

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
  Instruction *&First = Firsts[&Block];
  if (!First || First->getParent() != &Block)
    First = &*Block.getFirstNonPHIIt();
  while (First->getPrevNode() && !isa<PHINode>(First->getPrevNode()))
    First = First->getPrevNode();
  return *First;
}

Instruction &Variables::placeAfter(Instruction &Defined) {
  return isa<PHINode>(Defined) ? firstAfterPhis(*Defined.getParent())
                               : *Defined.getNextNode();
}

/// One of the pointers that Pointer chooses among. Null if none is near, or if
/// it is no pointer of a shader.
Value *Variables::sourceOf(Value &Pointer) const {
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
      return Examples.lookup(Load->getPointerOperand());
    else if (!isa<llvm::UndefValue>(V))
      return V;
  }
  return nullptr;
}

/// LLVM's back end crashes on a phi of a shader's pointer and poison. This
/// makes a pointer of the same type, with all indices zero, that is never
/// followed. Null if there is none.
Value *Variables::standInFor(Value &Pointer, Builder &Code,
                             unsigned Depth) const {
  Value *Source = sourceOf(Pointer);
  auto *Model = dyn_cast_or_null<Instruction>(Source);
  if (!Model || (isa<AllocaInst>(Model) && Model->getParent()->isEntryBlock()))
    return Source;
  if (!derivesPointer(*Model) || Depth == MaxPointerChain)
    return nullptr;
  SmallVector<Value *> Operands(Model->operand_values());
  for (Value *&Operand : Operands)
    if (isa<Instruction>(Operand))
      Operand = isHandleOrPointer(*Operand)
                    ? standInFor(*Operand, Code, Depth + 1)
                    : Constant::getNullValue(Operand->getType());
  if (llvm::is_contained(Operands, nullptr))
    return nullptr;
  Instruction *Copy = Code.Insert(Model->clone());
  for (auto [Old, New] : llvm::zip(Copy->operands(), Operands))
    Old.set(New);
  return Copy;
}

/// No lane passes one of these headers between a store in Block and the load
/// that it is for.
void Variables::clearInLoopsAround(const BasicBlock &Block,
                                   AllocaInst &Variable) {
  // More would make the growth quadratic, to save a register.
  constexpr unsigned MaxLoops = 8;
  LoopId Loop = Nest.LoopOf.at(&Block);
  for (unsigned Count = 0; Count < MaxLoops && Loop != OutsideLoops &&
                           Cleared.insert({&Variable, Loop}).second;
       ++Count, Loop = Nest.Loops.parent(Loop)) {
    Builder Code(&firstAfterPhis(*Nest.Headers[Loop]));
    Value *Example = Examples.lookup(&Variable);
    Value *StandIn = Example ? standInFor(*Example, Code, 0) : nullptr;
    Code.CreateStore(
        StandIn ? StandIn : llvm::PoisonValue::get(Variable.getAllocatedType()),
        &Variable);
  }
}

AllocaInst *Variables::add(Type *Held, const Twine &Name) {
  return Made.emplace_back(
      Builder(&F.getEntryBlock().front()).CreateAlloca(Held, nullptr, Name));
}

// llvm::DemotePHIToStack would pass all the block's other phis each time.
void Variables::demote(PHINode &Phi) {
  AllocaInst *Variable = add(Phi.getType(), Phi.getName() + ".passed");
  Value *Example = sourceOf(Phi);
  Examples[Variable] = Example;
  LoopId Around = Nest.LoopOf.at(Phi.getParent());
  for (auto [Passed, From] : llvm::zip(Phi.incoming_values(), Phi.blocks())) {
    Builder(From->getTerminator()).CreateStore(Passed, Variable);
    if (!Nest.Loops.encloses(Nest.LoopOf.at(From), Around))
      clearInLoopsAround(*From, *Variable);
  }
  Phi.replaceAllUsesWith(
      Builder(&placeAfter(Phi))
          .CreateLoad(Phi.getType(), Variable, Phi.getName()));
  Phi.eraseFromParent();
}

AllocaInst *Variables::save(Instruction &Defined) {
  AllocaInst *&Variable = Saved[&Defined];
  if (Variable)
    return Variable;
  Variable = add(Defined.getType(), Defined.getName() + ".saved");
  Value *Example = sourceOf(Defined);
  Examples[Variable] = Example;
  Builder(&placeAfter(Defined)).CreateStore(&Defined, Variable);
  // Afterwards, so that in a header it comes before that store.
  clearInLoopsAround(*Defined.getParent(), *Variable);
  return Variable;
}

} // namespace structurize::codegen

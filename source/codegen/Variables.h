// The local variables that carry values across new merge blocks.

#ifndef STRUCTURIZE_CODEGEN_VARIABLES_H
#define STRUCTURIZE_CODEGEN_VARIABLES_H

#include "codegen/LoopNest.h"

namespace structurize::codegen {

/// Makes allocas, with their loads and stores. They are all fit for mem2reg.
class Variables {
public:
  /// Each alloca that this object adds is appended to Allocas.
  Variables(Function &F, const LoopNest &Nest,
            SmallVectorImpl<AllocaInst *> &Allocas)
      : F(F), Nest(Nest), Allocas(Allocas) {}

  /// Adds an alloca to the entry block.
  AllocaInst *add(Type *ValueType, const Twine &Name);

  /// Replaces a phi by a load, and by a store in each predecessor of its block.
  void demote(PHINode &Phi);

  /// Returns a variable that holds the latest result of Definition. It may be
  /// loaded at the uses that Definition dominated before merge blocks were
  /// added.
  AllocaInst *save(Instruction &Definition);

  /// The first instruction before which a use of Definition can be inserted.
  Instruction &placeAfter(Instruction &Definition);

private:
  Instruction &firstAfterPhis(BasicBlock &Block);
  void clearInLoopsAround(const BasicBlock &Block, AllocaInst &Variable);
  Value *findSamplePointer(Value &Pointer) const;
  Value *makeDummyPointer(Value &Pointer, Builder &IRB, unsigned Depth) const;

  Function &F;
  const LoopNest &Nest;
  SmallVectorImpl<AllocaInst *> &Allocas;
  /// The last result of firstAfterPhis for each block, so that a long row of
  /// phis is walked only once.
  DenseMap<BasicBlock *, Instruction *> FirstNonPhis;
  DenseMap<Instruction *, AllocaInst *> Saved;
  /// The loops in whose headers each variable is already cleared.
  DenseSet<std::pair<AllocaInst *, LoopId>> Cleared;
  /// For a variable that holds a shader's pointers or handles, one of the
  /// values that it may hold. Otherwise null.
  DenseMap<const Value *, Value *> SamplePointers;
};

/// Whether I makes a pointer or handle from its operands alone, so that it can
/// be rematerialized anywhere.
bool derivesPointer(const Instruction &I);

/// The longest chain of such instructions that is rematerialized for one use.
/// The limit keeps the growth of the code linear.
constexpr unsigned MaxPointerChain = 8;

} // namespace structurize::codegen

#endif

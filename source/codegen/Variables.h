// The local variables that carry values across new merge blocks.

#ifndef STRUCTURIZE_CODEGEN_VARIABLES_H
#define STRUCTURIZE_CODEGEN_VARIABLES_H

#include "codegen/LoopNest.h"

namespace structurize::codegen {

class Variables {
public:
  /// Made gets each alloca that this adds.
  Variables(Function &F, const LoopNest &Nest,
            SmallVectorImpl<AllocaInst *> &Made)
      : F(F), Nest(Nest), Made(Made) {}

  AllocaInst *add(Type *Held, const Twine &Name);

  /// Replaces a phi by a load, and stores in its block's predecessors.
  void demote(PHINode &Phi);

  /// The variable that has what Defined last gave, for the uses that it
  /// dominated before there were merge blocks.
  AllocaInst *save(Instruction &Defined);

  /// The first place at which code can use what Defined gives.
  Instruction &placeAfter(Instruction &Defined);

private:
  Instruction &firstAfterPhis(BasicBlock &Block);
  void clearInLoopsAround(const BasicBlock &Block, AllocaInst &Variable);
  Value *sourceOf(Value &Pointer) const;
  Value *standInFor(Value &Pointer, Builder &Code, unsigned Depth) const;

  Function &F;
  const LoopNest &Nest;
  SmallVectorImpl<AllocaInst *> &Made;
  /// What firstAfterPhis last gave, so that many phis are passed only once.
  DenseMap<BasicBlock *, Instruction *> Firsts;
  DenseMap<Instruction *, AllocaInst *> Saved;
  DenseSet<std::pair<AllocaInst *, LoopId>> Cleared;
  /// For a variable with a shader's pointers, one of those.
  DenseMap<const Value *, Value *> Examples;
};

/// Whether I makes a pointer or handle, and gives the same wherever it stands.
bool derivesPointer(const Instruction &I);

/// How many of those are repeated in a row. It keeps the growth linear.
constexpr unsigned MaxPointerChain = 8;

} // namespace structurize::codegen

#endif

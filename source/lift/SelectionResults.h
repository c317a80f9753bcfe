// Works out the results of a selection whose arms become regions. MLIR lets no
// value be used outside its region, so each that is has to be yielded.
//
//      branch A, M(0)                r, s = if {
//      A: v = ..; jump M(1)    =>      v = ..; yield 1, v
//      M(r): .. use v                } else { yield 0, unused }
//                                    .. use s
//
// The other arms may yield anything for v: its definition dominated the use in
// the input, so the use is reached only if that arm ran.

#ifndef STRUCTURIZE_LIFT_SELECTIONRESULTS_H
#define STRUCTURIZE_LIFT_SELECTIONRESULTS_H

#include "lift/LoopVariables.h"
#include "lift/TargetInterface.h"

namespace structurize {

class SelectionResults {
public:
  /// Given what each arm passes for one argument, none of which is defined in
  /// an arm, this may return a value that makes a result unnecessary.
  using Shortcut = function_ref<Value(ArrayRef<Value>)>;

  /// Each arm is one block, which ends in a jump that passes the arguments of
  /// Merge. An argument that needs no result is replaced at once.
  SelectionResults(ArrayRef<Block *> Arms, Block &Merge,
                   TargetInterface &Target, LoopVariables &Variables,
                   Shortcut TryShortcut = {});

  mlir::TypeRange types() const { return Types; }
  ValueRange yieldedBy(size_t Arm) const { return Yielded[Arm]; }

  /// Gives the results of the finished op to the code after it. The arguments
  /// of Merge have no uses afterwards.
  void replaceUses(ValueRange Results);

private:
  Value findReplacement(ArrayRef<Value> Passed, Shortcut TryShortcut);
  unsigned addResult(ArrayRef<Value> PerArm);
  unsigned addResultToAllArms(Value InEveryArm);
  unsigned sharedResult(Type T, size_t Number);
  void yieldDefinitions(size_t Arm);

  ArrayRef<Block *> Arms;
  TargetInterface &Target;
  LoopVariables &Variables;
  /// For each arm, what it yields for each result.
  SmallVector<SmallVector<Value>> Yielded;
  SmallVector<Type> Types;
  /// The results that carry definitions out of the arms, by their type.
  llvm::SmallDenseMap<Type, SmallVector<unsigned>> SharedResults;
  /// The operands after the selection that are to use a result.
  SmallVector<std::pair<OpOperand *, unsigned>> Readers;
  /// The loop variables that an arm writes, each with its result.
  SmallVector<std::pair<Value, unsigned>> WrittenVariables;
};

/// Each switch of a tree that stands for a wide one has up to this many arms.
constexpr unsigned SwitchFanOutBits = 3;
constexpr size_t SwitchFanOut = size_t(1) << SwitchFanOutBits;

/// Returns whether one switch among Arms would yield far more operands than its
/// arms have values to yield. In a tree of small switches, a result costs only
/// a few operands at each level.
bool wouldBeMostlyPadding(ArrayRef<Block *> Arms,
                          const LoopVariables &Variables);

} // namespace structurize

#endif

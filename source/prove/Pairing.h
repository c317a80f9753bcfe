// The two versions of a function that a proof is about.

#ifndef STRUCTURIZE_PROVE_PAIRING_H
#define STRUCTURIZE_PROVE_PAIRING_H

#include "binary/Module.h"

namespace structurize {

/// Two versions of a function. An anchor is a reachable block of the old one
/// whose label the new one has too. Code is what the old one computes, other
/// than phis. Glue is all else in the new one, and is the only thing we
/// evaluate.
class Pairing {
public:
  Pairing(const Module &Before, const Function &Old, const Module &After,
          const Function &New);

  const Module &Before;
  const Function &Old;
  const Module &After;
  const Function &New;
  /// The reachable blocks of Old.
  std::vector<Node> Order;

  /// NoNode for a block that is no anchor.
  Node newBlock(Node OldBlock) const { return NewOf[OldBlock]; }
  Node oldBlock(Node NewBlock) const { return OldOf[NewBlock]; }

  /// Whether I has no effect, and no place that matters.
  static bool isSilent(const Instruction &I);
  /// Takes an instruction of New.
  bool isGlue(const Instruction &I) const;
  /// A variable that New added, and only loads and stores whole.
  bool isCell(Id Variable) const { return Cells.contains(Variable); }
  /// The last store to Cell that comes before Point in its block, or null.
  const Instruction *lastStore(Id Cell, const Instruction &Point) const;

  /// What a phi of Old or New takes from the block with that label.
  Id incoming(const Instruction &Phi, Id From) const;

  Error differ(const Instruction &InOld, const Twine &How) const {
    return fail(Fault::Different, Before.place(InOld) + ": " + How);
  }

private:
  void findCells();

  std::vector<Node> NewOf;
  std::vector<Node> OldOf;
  DenseSet<Id> Cells;
  DenseMap<std::pair<Id, Node>, SmallVector<const Instruction *, 1>> Stores;
  mutable DenseMap<const Instruction *, DenseMap<Id, Id>> WidePhis;
};

} // namespace structurize

#endif

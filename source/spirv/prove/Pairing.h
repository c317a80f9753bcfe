// Pairs the blocks and instructions of two versions of a function, and defines
// the prover's terms:
//
// - An anchor is a reachable block of the old function whose label the new
//   function has too.
// - Code is what the old function computes, other than its phis. The prover
//   never interprets code; it only checks that both functions run the same.
// - Glue is whatever else the new function computes: its phis, and the flags,
//   selects, conversions and copies that restructuring added. Only glue is
//   evaluated.
// - A cell is a variable that the new function added, and that it only loads
//   and stores as a whole. Those loads and stores are glue.

#ifndef STRUCTURIZE_SPIRV_PROVE_PAIRING_H
#define STRUCTURIZE_SPIRV_PROVE_PAIRING_H

#include "spirv/binary/Module.h"

namespace structurize {

/// The old and the new version of a function. Both must have a body.
class Pairing {
public:
  Pairing(const Module &Before, const Function &Old, const Module &After,
          const Function &New);

  const Module &Before;
  const Function &Old;
  const Module &After;
  const Function &New;
  /// The reachable blocks of Old, in reverse postorder.
  std::vector<Node> OldOrder;

  /// These map an anchor to its counterpart, and any other block to NoNode.
  Node newBlock(Node OldBlock) const { return NewBlocks[OldBlock]; }
  Node oldBlock(Node NewBlock) const { return OldBlocks[NewBlock]; }

  /// Whether I has no effect on an execution, so that it need not be matched
  /// by position: debug information, a merge instruction, a variable and so on.
  static bool isInert(const Instruction &I);
  /// I must be an instruction of the new module.
  bool isGlue(const Instruction &I) const;
  bool isCell(Id Variable) const { return Cells.contains(Variable); }
  /// Returns the last store to Cell that precedes User in its block, or null.
  const Instruction *lastStore(Id Cell, const Instruction &User) const;

  /// Returns the value that a phi of either function takes from the block with
  /// the label From, or NoId if it has no such entry.
  Id incoming(const Instruction &Phi, Id From) const;

  /// Makes the error for a difference at an instruction of the old function.
  Error differ(const Instruction &OldInst, const Twine &Message) const {
    return fail(Fault::Different, Before.place(OldInst) + ": " + Message);
  }

private:
  void findCells();

  std::vector<Node> NewBlocks;
  std::vector<Node> OldBlocks;
  DenseSet<Id> Cells;
  /// The stores to each cell in each block, in order.
  DenseMap<std::pair<Id, Node>, SmallVector<const Instruction *, 1>> Stores;
  /// The entries of each phi that is too large to search, made on first use.
  mutable DenseMap<const Instruction *, DenseMap<Id, Id>> WidePhis;
};

} // namespace structurize

#endif

// Lets a route leap over a row of guards.
//
// Code that would nest too deeply is laid flat, as a row of guarded blocks. A
// guard is an added block that compares a flag with a constant, and otherwise
// holds only phis:
//
//      G0 ------> G1 ------> G2 ------> ..
//      | f == 5   ^ | f == 2 ^ | f == 7
//      '--> A ----' '--> B --' '--> C
//
// A jump passes every guard up to its target, so walking all routes one guard
// at a time would take quadratic time. Instead we check once that each guard
// tests the flag that the guard before it passes on. A route that reaches G0
// with f = 7 then leaps to G2, the first guard that tests for 7.
//
// The guards that it leaps over have no effect but to pass values from phi to
// phi. Those phis form a forest, in which the value that a phi had before the
// leap is found in logarithmic time.

#ifndef STRUCTURIZE_SPIRV_PROVE_GUARDROWINDEX_H
#define STRUCTURIZE_SPIRV_PROVE_GUARDROWINDEX_H

#include "engine/graph/Tree.h"
#include "spirv/prove/GlueRules.h"
#include "spirv/prove/Pairing.h"

#include <map>

namespace structurize {

/// The rows of guards. All blocks and phis here are those of the new function.
class GuardRowIndex {
public:
  /// Knows no rows, so that routes pass every guard.
  explicit GuardRowIndex(const Pairing &Pair)
      : Pair(Pair), Places(Pair.New.Blocks.size()) {}
  GuardRowIndex(const Pairing &Pair, const GlueRules &Rules);

  /// Returns the flag that Block tests, if it is a guard with at least two more
  /// after it in its row. Otherwise there is nothing to leap over; returns
  /// NoId.
  Id flagAt(Node Block) const;
  /// Returns the first guard at or after From that tests for this value of the
  /// flag, or else the last guard of the row. From must be a guard.
  Node destination(Node From, uint64_t Flag) const;

  /// For a route in which To directly follows From: whether that step is a
  /// leap, and I is a phi of To or of a guard that was leapt over.
  bool isPhiInLeap(Node From, Node To, const Instruction &I) const;
  /// Returns the value, at the end of From, that such a phi receives. All phis
  /// that the value passes on the way have the type and decorations of Phi.
  Id valueBeforeLeap(const Instruction &Phi, Node From) const;

  const std::vector<std::vector<Node>> &rows() const { return Rows; }

private:
  using PhiNumber = Index<struct PhiNumberTag>;

  struct GuardPlace {
    static constexpr uint32_t NoRow = UINT32_MAX;
    uint32_t Row = NoRow;
    uint32_t Position = 0;
    Id Flag;
  };
  struct RowPhi {
    /// The position of its guard in the row.
    uint32_t Position;
    /// The value that it takes from the previous guard.
    Id Incoming;
  };

  bool continuesRow(Node Last, Node Next, Id Flag,
                    const GlueRules &Rules) const;
  void append(Node Guard, Id Flag, uint64_t Number);

  const Pairing &Pair;
  Table<Node, GuardPlace> Places;
  std::vector<std::vector<Node>> Rows;
  /// The guards, by row, the constant that they test for, and position.
  std::map<std::tuple<uint32_t, uint64_t, uint32_t>, Node> GuardsByTest;
  /// The parent of a phi is the earlier phi of its row whose value it takes.
  TreeOf<PhiNumber> PhiChains;
  Table<PhiNumber, RowPhi> Phis;
  DenseMap<Id, PhiNumber> PhiNumbers;
};

} // namespace structurize

#endif

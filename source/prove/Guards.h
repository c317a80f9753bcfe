// Rows of guards, as in code that was laid flat. A jump there passes every
// guard up to its target, so walking each would take quadratic time.
//
//      G0 -----> G1 -----> G2 -----> ..      Each tests the one flag for its
//      | =5   ^  | =2   ^  | =7              number, and passes on its phis.
//      '-> A -'  '-> B -'  '-> C             With 7, a route leaps from G0 to
//      G2.

#ifndef STRUCTURIZE_PROVE_GUARDS_H
#define STRUCTURIZE_PROVE_GUARDS_H

#include "engine/graph/Tree.h"
#include "prove/Pairing.h"
#include "prove/Understood.h"

#include <map>

namespace structurize {

/// All blocks and phis are those of the new function.
class GuardRows {
public:
  /// Without any row.
  explicit GuardRows(const Pairing &Both)
      : Both(Both), Places(Both.New.Blocks.size()) {}
  GuardRows(const Pairing &Both, const GlueRules &Rules);

  /// The flag that Block tests, if it is a guard that a route may leap from.
  Id flagAt(Node Block) const;
  /// The first guard from there on that takes a lane with that flag out of the
  /// row, or else the last.
  Node destination(Node From, uint64_t Flag) const;

  /// Whether a route that has To just after From has leapt, and I is a phi that
  /// it has run at To or on the way.
  bool leapRuns(Node From, Node To, const Instruction &I) const;
  /// What such a phi holds, in terms of the values at the end of From. All phis
  /// that the value goes through have the type and decorations of this one.
  Id origin(const Instruction &Phi, Node From) const;

  const std::vector<std::vector<Node>> &rows() const { return Rows; }

private:
  using PhiNumber = Index<struct PhiNumberTag>;

  struct Place {
    static constexpr uint32_t NoRow = UINT32_MAX;
    uint32_t Row = NoRow;
    uint32_t Position = 0;
    Id Flag;
  };
  struct RowPhi {
    uint32_t Position;
    /// What it takes from the guard before.
    Id Incoming;
  };

  bool continues(Node Last, Node Next, Id Flag, const GlueRules &Rules) const;
  void append(Node Guard, Id Flag, uint64_t Number);

  const Pairing &Both;
  Table<Node, Place> Places;
  std::vector<std::vector<Node>> Rows;
  /// By row, the number that is tested for, and position.
  std::map<std::tuple<uint32_t, uint64_t, uint32_t>, Node> Tests;
  /// A phi's parent is the phi of its row that it passes on.
  TreeOf<PhiNumber> Chains;
  Table<PhiNumber, RowPhi> Phis;
  DenseMap<Id, PhiNumber> Numbers;
};

} // namespace structurize

#endif

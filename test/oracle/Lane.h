// One lane of the oracle: its values and its memory.

#ifndef STRUCTURIZE_TEST_LANE_H
#define STRUCTURIZE_TEST_LANE_H

#include "oracle/Oracle.h"

#include <array>
#include <set>
#include <stdexcept>

namespace structurize::test {

struct UndefinedBehaviour : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A scalar, a vector or a pointer. A scalar is in Parts[0]. A pointer has the
/// id of its variable in Parts[0], and the index of an element in Parts[1].
struct LaneValue {
  std::array<uint32_t, 4> Parts{};
  /// False for an OpUndef, for a RelaxedPrecision value that does not fit in 16
  /// bits, and for anything that is computed from those.
  bool IsDefined = false;
  /// For a pointer; see Trace::Store.
  bool IsNonUniformSafe = true;

  static LaneValue of(uint32_t Bits) { return {{Bits}, true}; }
};

/// A pair for each decoration of each id, with decoration groups expanded.
using DecorationSet = std::set<std::pair<uint32_t, spv::Decoration>>;
DecorationSet decorationsOf(const Module &M);

class Lane {
public:
  Lane(const Module &M, const DecorationSet &Decorated, uint32_t Number,
       Trace &Record);

  const LaneValue &operator[](Id Value) const { return Values[Value]; }
  /// The value of a scalar that has a visible effect, such as the condition of
  /// a branch. Throws UndefinedBehaviour if it is undefined.
  uint32_t definedScalar(Id Value) const;
  void define(Id Result, LaneValue Value);

  /// Runs an instruction that needs no other lane and does not branch.
  void execute(const Instruction &I);
  /// Runs the phis of To, all at once, for the edge from the block From.
  void enter(const BasicBlock &To, Id From);

  Trace &Record;

private:
  bool has(Id Value, spv::Decoration Kind) const {
    return Decorated.contains({Value, Kind});
  }
  /// Makes Value undefined if Holder, a result or a variable, is decorated
  /// RelaxedPrecision and the value needs more than 16 bits.
  LaneValue applyPrecision(Id Holder, LaneValue Value) const;
  bool isBuffer(const LaneValue &Pointer) const;
  LaneValue &memoryAt(const LaneValue &Pointer);
  LaneValue accessChain(const Instruction &I) const;
  LaneValue arithmetic(const Instruction &I) const;
  LaneValue extendedInstruction(const Instruction &I) const;

  const Module &M;
  const DecorationSet &Decorated;
  /// The latest value of each id.
  std::vector<LaneValue> Values;
  /// The key is the two parts of a pointer.
  DenseMap<std::pair<uint32_t, uint32_t>, LaneValue> Memory;
};

} // namespace structurize::test

#endif

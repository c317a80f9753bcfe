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

/// A scalar, a vector, or a pointer as a variable and an index into it.
struct Datum {
  std::array<uint32_t, 4> Parts{};
  /// False for an OpUndef, for what has lost precision, and for all that is
  /// computed from those.
  bool IsKnown = false;
  bool MayVary = true;

  static Datum of(uint32_t Bits) { return {{Bits}, true}; }
};

/// Each id with each of its decorations.
using DecorationSet = std::set<std::pair<uint32_t, spv::Decoration>>;
DecorationSet decorationsOf(const Module &M);

class Lane {
public:
  Lane(const Module &M, const DecorationSet &Decorated, uint32_t Number,
       Trace &Record);

  const Datum &operator[](Id Value) const { return Values[Value]; }
  /// The first part of a value that decides something.
  uint32_t known(Id Value) const;
  void define(Id Result, Datum Value);

  /// Runs an instruction that needs no other lane and does not branch.
  void execute(const Instruction &I);
  /// Runs the phis of a block.
  void enter(const BasicBlock &To, Id From);

  Trace &Record;

private:
  bool has(Id Value, spv::Decoration Wanted) const {
    return Decorated.contains({Value, Wanted});
  }
  Datum relaxed(Id Holder, Datum Value) const;
  bool isBuffer(const Datum &Pointer) const;
  Datum &cell(const Datum &Pointer);
  Datum accessChain(const Instruction &I) const;
  Datum arithmetic(const Instruction &I) const;
  Datum extended(const Instruction &I) const;

  const Module &M;
  const DecorationSet &Decorated;
  std::vector<Datum> Values;
  DenseMap<std::pair<uint32_t, uint32_t>, Datum> Memory;
};

} // namespace structurize::test

#endif

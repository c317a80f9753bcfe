// The oracle: a reference interpreter that tells which lanes of a subgroup run
// each instruction together. Tests compare what it sees before and after the
// tool has changed a module. It needs no driver, and it uses nothing of the
// project but the parser and its graph, so it cannot share a mistake with the
// structurizer.
//
// It follows the rules of SPV_KHR_maximal_reconvergence. A *tangle* is a set of
// lanes that run together. A branch splits a tangle by the value that its lanes
// test. The parts join again at the merge block of the construct, and in a loop
// also at the continue target, so the merge instructions decide the tangles.
// Take four lanes and this code:
//
//     for (i = 0;; ++i)
//       if (i == lane / 2) { A; break; }
//     B;
//
// Lanes {0, 1} run A in the first iteration, and lanes {2, 3} in the second.
// Both pairs wait at the loop's merge block, so {0, 1, 2, 3} run B together. If
// OpLoopMerge named A's block instead, the graph and each lane's path would be
// the same, but all four lanes would run A together. The oracle exists to see
// that difference.
//
// The rules leave some joins to the driver. A caller can run both extremes; see
// LooseJoins. The oracle also detects undefined behaviour, such as a barrier
// that only some lanes reach, and reports it in Simulation::Undefined.
//
// It supports structured compute shaders with 32-bit integers, booleans,
// buffers, barriers and a few subgroup operations. It throws std::logic_error
// at any other instruction.

#ifndef STRUCTURIZE_TEST_ORACLE_H
#define STRUCTURIZE_TEST_ORACLE_H

#include "spirv/binary/Module.h"

#include <optional>

namespace structurize::test {

/// A set of the lanes of one subgroup, with a bit for each lane.
using Tangle = uint32_t;

/// Whether lanes reconverge where the rules allow it but do not require it: in
/// a case that several selector values or a fallthrough lead to, and at any
/// other join that is neither a merge block nor a continue target. Meet gives
/// the largest tangles that a driver may form, and StayApart the smallest.
enum class LooseJoins : uint8_t { Meet, StayApart };

/// What one lane did, in order.
struct Trace {
  /// One execution of a subgroup operation.
  struct SubgroupOp {
    Id Operation;
    /// The lanes that ran it together.
    Tangle Lanes;
  };
  /// A store to a buffer.
  struct Store {
    /// The index of the word.
    uint32_t Address;
    uint32_t Value;
    /// Whether each index of the pointer was a constant or decorated
    /// NonUniform. The tool must not lose this property.
    bool IsNonUniformSafe;
  };

  std::vector<SubgroupOp> SubgroupOps;
  /// The label of each block that the lane entered. NoId marks a return.
  std::vector<Id> Path;
  std::vector<Store> Stores;
  /// How many branches with more than one label the lane ran.
  size_t Branches = 0;
};

struct Simulation {
  std::vector<Trace> Lanes;
  /// The undefined behaviour that stopped the run, if there was any. An endless
  /// loop counts as such.
  std::optional<std::string> Undefined;
  /// Whether a MinIterations or MaxIterations control is true by only one of
  /// two readings: the pass in which a lane leaves a loop may or may not count
  /// as an iteration.
  bool HasAmbiguousLoopControl = false;
  /// The values that differed between the lanes of a tangle, and the labels of
  /// the blocks whose branch split a tangle.
  DenseSet<Id> Diverged;
  /// The labels of the blocks that ever ran with less than a whole subgroup.
  DenseSet<Id> RanWithoutAllLanes;

  /// The first Size words of the buffer after all stores. No two lanes may
  /// store to the same word.
  std::vector<uint32_t> buffer(size_t Size) const;
};

/// Runs the first entry point of M. Lanes must be a multiple of SubgroupSize,
/// which is at most 32. Each lane has its own copy of all memory.
Simulation simulate(const Module &M, LooseJoins Joins, unsigned Lanes = 16,
                    unsigned SubgroupSize = 16);

/// Predicts what execute() in support/Device.h returns for a shader with
/// workgroups of 8. Throws if the shader has undefined behaviour.
std::vector<uint32_t> predictBuffer(const Words &Shader,
                                    LooseJoins Joins = LooseJoins::Meet);

/// The sum of Trace::Branches over a subgroup of 16 lanes.
size_t branchesTaken(const Words &Shader);

} // namespace structurize::test

#endif

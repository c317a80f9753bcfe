// Runs several lanes through a structured compute shader by the rules of
// SPV_KHR_maximal_reconvergence, with no driver. It knows 32-bit integers,
// booleans, buffers, barriers and a few subgroup operations, and throws at all
// else. Of the project it uses only the parser.

#ifndef STRUCTURIZE_TEST_ORACLE_H
#define STRUCTURIZE_TEST_ORACLE_H

#include "binary/Module.h"

namespace structurize::test {

/// A set of the lanes of one subgroup.
using Tangle = uint32_t;

/// What lanes do where the rules leave it open: in a case that several
/// selectors or a fallthrough lead to, and at any other join without a merge.
enum class LooseJoins : uint8_t { Meet, StayApart };

/// What one lane did.
struct Trace {
  struct Meeting {
    Id Operation;
    Tangle With;
  };
  struct Store {
    uint32_t Address;
    uint32_t Value;
    /// Whether each index on the way was a constant or said NonUniform.
    bool MayVary;
  };

  std::vector<Meeting> Meetings;
  /// The label of each block that it ran. NoId follows the last of a function.
  std::vector<Id> Path;
  std::vector<Store> Stores;
  /// How often it chose among several targets.
  size_t Branches = 0;
};

struct Simulation {
  std::vector<Trace> Lanes;
  /// Why the run has no meaning, if it has none. It stops there.
  std::string Undefined;
  /// A loop's last pass may or may not count as an iteration. Whether a loop
  /// control is true by only one of these readings.
  bool StretchesControl = false;
  /// The values on which lanes that ran them together disagreed, and the labels
  /// of the blocks whose branch parted lanes.
  DenseSet<Id> Diverged;
  /// The labels of the blocks that ever ran without all lanes.
  DenseSet<Id> RanInPart;

  /// The buffer after all stores, if no two lanes share a word.
  std::vector<uint32_t> buffer(size_t Size) const;
};

Simulation simulate(const Module &M, LooseJoins Joins, unsigned Lanes = 16,
                    unsigned SubgroupSize = 16);

/// What execute() should give for a shader with workgroups of 8. Throws if the
/// shader is undefined.
std::vector<uint32_t> predictBuffer(const Words &Shader,
                                    LooseJoins Joins = LooseJoins::Meet);

/// By all the lanes of one subgroup.
size_t branchesTaken(const Words &Shader);

} // namespace structurize::test

#endif

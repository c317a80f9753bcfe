// Takes controls out of a mask, with their parameters.

#include "meaning/LoopControls.h"

namespace structurize {
namespace {

struct Row {
  uint32_t Bit;
  unsigned Parameters;
  bool Asserts;
  /// The minor version that has it; none for those that need a capability.
  std::optional<uint32_t> Since;
};

constexpr uint32_t MinIterations = 0x10;
constexpr uint32_t DependencyArray = 0x40000;
constexpr uint32_t LoopCount = 0x1000000;

constexpr Row Rows[] = {
    {0x1, 0, false, 0},          // Unroll
    {0x2, 0, false, 0},          // DontUnroll
    {0x4, 0, true, 1},           // DependencyInfinite
    {0x8, 1, true, 1},           // DependencyLength
    {MinIterations, 1, true, 4}, //
    {0x20, 1, true, 4},          // MaxIterations
    {0x40, 1, true, 4},          // IterationMultiple
    {0x80, 1, false, 4},         // PeelCount
    {0x100, 1, false, 4},        // PartialCount
    {0x10000, 1, false},         // InitiationInterval
    {0x20000, 1, false},         // MaxConcurrency
    {DependencyArray, 1, true},  //
    {0x80000, 1, false},         // PipelineEnable
    {0x100000, 1, false},        // LoopCoalesce
    {0x200000, 1, false},        // MaxInterleaving
    {0x400000, 1, false},        // SpeculatedIterations
    {0x800000, 0, false},        // NoFusion
    {LoopCount, 1, true},        //
    {0x2000000, 1, false},       // MaxReinvocationDelay
};

} // namespace

static const Row *rowOf(uint32_t Bit) {
  const Row *Found = std::ranges::find(Rows, Bit, &Row::Bit);
  return Found == std::end(Rows) ? nullptr : Found;
}

bool isClassedLoopControl(uint32_t Bit) { return rowOf(Bit) != nullptr; }

/// Stops at a bit that is unknown, since the parameters after it are too.
static Control filter(ArrayRef<uint32_t> Given,
                      function_ref<bool(const Row &)> Keeps) {
  Control Kept{0};
  uint32_t Mask = Given.empty() ? 0 : Given.consume_front();
  for (; Mask != 0; Mask &= Mask - 1) {
    const Row *Own = rowOf(Mask & -Mask);
    if (!Own || Given.size() < Own->Parameters)
      break;
    if (Keeps(*Own)) {
      Kept[0] |= Own->Bit;
      llvm::append_range(Kept, Given.take_front(Own->Parameters));
    }
    Given = Given.drop_front(Own->Parameters);
  }
  return Kept;
}

Control withoutAssertions(ArrayRef<uint32_t> Given) {
  return filter(Given, [](const Row &Own) { return !Own.Asserts; });
}

bool assertsNoMore(ArrayRef<uint32_t> Given, ArrayRef<uint32_t> Known) {
  Control Asserted = filter(Given, [](const Row &Own) { return Own.Asserts; });
  return Asserted == filter(Known, [&](const Row &Own) {
           return (Asserted[0] & Own.Bit) != 0;
         });
}

Control withoutMinimum(ArrayRef<uint32_t> Given) {
  return filter(Given, [](const Row &Own) {
    return Own.Bit != MinIterations && Own.Bit != LoopCount;
  });
}

Control asMergeControl(const Module &M, ArrayRef<uint32_t> Given) {
  // These two have more parameters than the grammar gives an OpLoopMerge, which
  // hides where those of later bits start.
  uint32_t Ragged =
      Given.empty() ? 0 : Given[0] & (DependencyArray | LoopCount);
  return filter(Given, [&](const Row &Own) {
    if (Own.Since)
      return (M.version() >> 8 & 0xFF) >= *Own.Since;
    return M.has(FpgaLoopControls) && (Ragged & (2 * Own.Bit - 1)) == 0;
  });
}

} // namespace structurize

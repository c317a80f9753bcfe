// Removes controls from a mask, together with their parameters.

#include "spirv/meaning/LoopControls.h"

namespace structurize {
namespace {

enum class ControlKind : uint8_t { Hint, Assertion };

struct ControlRow {
  uint32_t Bit;
  unsigned Parameters;
  ControlKind Kind;
  /// The first version 1.x that has it. Empty for the FPGA controls, which need
  /// a capability instead.
  std::optional<uint32_t> SinceMinorVersion;

  bool isAssertion() const { return Kind == ControlKind::Assertion; }
};

constexpr uint32_t MinIterations = 0x10;
constexpr uint32_t DependencyArray = 0x40000;
constexpr uint32_t LoopCount = 0x1000000;

constexpr ControlRow ControlRows[] = {
    {0x1, 0, ControlKind::Hint, 0},      // Unroll
    {0x2, 0, ControlKind::Hint, 0},      // DontUnroll
    {0x4, 0, ControlKind::Assertion, 1}, // DependencyInfinite
    {0x8, 1, ControlKind::Assertion, 1}, // DependencyLength
    {MinIterations, 1, ControlKind::Assertion, 4},
    {0x20, 1, ControlKind::Assertion, 4}, // MaxIterations
    {0x40, 1, ControlKind::Assertion, 4}, // IterationMultiple
    {0x80, 1, ControlKind::Hint, 4},      // PeelCount
    {0x100, 1, ControlKind::Hint, 4},     // PartialCount
    {0x10000, 1, ControlKind::Hint},      // InitiationInterval
    {0x20000, 1, ControlKind::Hint},      // MaxConcurrency
    {DependencyArray, 1, ControlKind::Assertion},
    {0x80000, 1, ControlKind::Hint},  // PipelineEnable
    {0x100000, 1, ControlKind::Hint}, // LoopCoalesce
    {0x200000, 1, ControlKind::Hint}, // MaxInterleaving
    {0x400000, 1, ControlKind::Hint}, // SpeculatedIterations
    {0x800000, 0, ControlKind::Hint}, // NoFusion
    {LoopCount, 1, ControlKind::Assertion},
    {0x2000000, 1, ControlKind::Hint}, // MaxReinvocationDelay
};

} // namespace

static const ControlRow *rowOf(uint32_t Bit) {
  const ControlRow *It = std::ranges::find(ControlRows, Bit, &ControlRow::Bit);
  return It == std::end(ControlRows) ? nullptr : It;
}

bool isClassifiedLoopControl(uint32_t Bit) { return rowOf(Bit) != nullptr; }

/// Stops at an unknown bit. We cannot tell how many parameters that has, and so
/// neither where those of the later bits start.
static ControlOperands
filterControls(ArrayRef<uint32_t> Controls,
               function_ref<bool(const ControlRow &)> ShouldKeep) {
  ControlOperands Kept{0};
  uint32_t Mask = Controls.empty() ? 0 : Controls.consume_front();
  for (; Mask != 0; Mask &= Mask - 1) {
    const ControlRow *Row = rowOf(Mask & -Mask);
    if (!Row || Controls.size() < Row->Parameters)
      break;
    if (ShouldKeep(*Row)) {
      Kept[0] |= Row->Bit;
      llvm::append_range(Kept, Controls.take_front(Row->Parameters));
    }
    Controls = Controls.drop_front(Row->Parameters);
  }
  return Kept;
}

ControlOperands withoutAssertions(ArrayRef<uint32_t> Controls) {
  return filterControls(
      Controls, [](const ControlRow &Row) { return !Row.isAssertion(); });
}

bool assertsNoMore(ArrayRef<uint32_t> Controls, ArrayRef<uint32_t> Reference) {
  ControlOperands Asserted = filterControls(
      Controls, [](const ControlRow &Row) { return Row.isAssertion(); });
  return Asserted == filterControls(Reference, [&](const ControlRow &Row) {
           return (Asserted[0] & Row.Bit) != 0;
         });
}

ControlOperands withoutMinimum(ArrayRef<uint32_t> Controls) {
  return filterControls(Controls, [](const ControlRow &Row) {
    return Row.Bit != MinIterations && Row.Bit != LoopCount;
  });
}

ControlOperands asMergeControl(const Module &M, ArrayRef<uint32_t> Controls) {
  // These two have more parameters than the grammar gives them in an
  // OpLoopMerge, which hides where the parameters of later bits start. So they
  // are dropped, and all later bits with them.
  uint32_t Irregular =
      Controls.empty() ? 0 : Controls[0] & (DependencyArray | LoopCount);
  return filterControls(Controls, [&](const ControlRow &Row) {
    if (Row.SinceMinorVersion)
      return (M.version() >> 8 & 0xFF) >= *Row.SinceMinorVersion;
    return M.has(FpgaLoopControls) && (Irregular & (2 * Row.Bit - 1)) == 0;
  });
}

} // namespace structurize

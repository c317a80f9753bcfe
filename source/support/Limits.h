// The universal limits of SPIR-V (section 2.17 of its specification), and the
// limits that this project adds.

#ifndef STRUCTURIZE_SUPPORT_LIMITS_H
#define STRUCTURIZE_SUPPORT_LIMITS_H

#include <cstddef>

namespace structurize::limits {

// SPIR-V's limits.
constexpr unsigned Nesting = 1023;
constexpr unsigned SwitchCases = 16383;
constexpr unsigned InstructionWords = 65535;
/// A phi has three words of its own, and two for each entry.
constexpr unsigned PhiEntries = (InstructionWords - 3) / 2;
constexpr unsigned IdBound = 4194303;
constexpr unsigned LocalVariables = 524287;

// Our limits on the size of an input. They are far above real shaders, and are
// checked before the memory is allocated.
constexpr size_t InputBytes = size_t(128) << 20;
constexpr size_t ModuleBytes = size_t(48) << 20;
constexpr size_t Instructions = 2500000;
constexpr size_t FunctionBlocks = 250000;
constexpr size_t FunctionEdges = 1000000;

/// A larger --max-id-bound is cut down to this, since tables are indexed by id.
constexpr unsigned RaisedIdBound = 1U << 25;
/// A module on which the validator might take more steps than this is validated
/// in parts. See spirv/validate/Validate.h.
constexpr double WholeValidationSteps = 1e7;

} // namespace structurize::limits

#endif

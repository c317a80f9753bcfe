// The universal limits of SPIR-V (section 2.17) and our own.

#ifndef STRUCTURIZE_SUPPORT_LIMITS_H
#define STRUCTURIZE_SUPPORT_LIMITS_H

#include <cstddef>

namespace structurize::limits {

constexpr unsigned Nesting = 1023;
constexpr unsigned SwitchCases = 16383;
constexpr unsigned InstructionWords = 65535;
constexpr unsigned PhiEntries = (InstructionWords - 3) / 2;
constexpr unsigned IdBound = 4194303;
constexpr unsigned LocalVariables = 524287;

// Ours are far above real shaders, and are checked before memory is spent.
constexpr size_t InputBytes = size_t(128) << 20;
constexpr size_t ModuleBytes = size_t(48) << 20;
constexpr size_t Instructions = 2500000;
constexpr size_t FunctionBlocks = 250000;
constexpr size_t FunctionEdges = 1000000;
/// The most that --max-id-bound counts for, since tables are indexed by id.
constexpr unsigned RaisedIdBound = 1U << 25;
/// Past this estimate, the validator is spared the flow.
constexpr double WholeValidationSteps = 1e7;
/// Mesa nests each case that returns in the one before. This many leave room
/// for other nesting.
constexpr size_t ReturningCases = 32;

} // namespace structurize::limits

#endif

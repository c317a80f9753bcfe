// Words the engine's warnings, as refusals or as guesses.

#ifndef STRUCTURIZE_LIFT_DOUBTS_H
#define STRUCTURIZE_LIFT_DOUBTS_H

#include "engine/Plan.h"
#include "ir/Convergence.h"

namespace structurize {

/// What the user is working on, which decides the remedies.
enum class DoubtContext : uint8_t { EarlyExit, SingleExit, Scf, LlvmIr };

/// The op of the block that the warning is about.
Operation *opInDoubt(const engine::Warning &Doubt, Block &Within,
                     const CalleeTable &Callees);

/// Names the operation, the cause and the remedy.
std::string wordRefusal(engine::Warning::Cause Why, Operation *Inst,
                        DoubtContext Context);

/// Says what was guessed.
std::string wordGuess(engine::Warning::Cause Why, bool BreakPathsInside,
                      DoubtContext Context);

} // namespace structurize

#endif

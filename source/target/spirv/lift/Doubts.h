// The messages for the engine's doubts (see engine::Doubt). A doubt is an
// error, unless the user allows a guess.

#ifndef STRUCTURIZE_TARGET_SPIRV_LIFT_DOUBTS_H
#define STRUCTURIZE_TARGET_SPIRV_LIFT_DOUBTS_H

#include "engine/Plan.h"
#include "target/spirv/ir/Convergence.h"

namespace structurize {

/// What kind of input the user has, which decides the remedies to suggest.
enum class DoubtContext : uint8_t { Spirv, Scf, LlvmIr };

/// Returns the op of B that a doubt about B most likely concerns. That is the
/// first that sees the other lanes, or else the first convergent or sensitive
/// one, or else the terminator.
Operation *opInDoubt(Block &B, const CalleeTable &Callees);

/// Returns an error message that names the op, the cause and the remedy.
std::string refusalMessage(engine::Doubt::Cause Reason, Operation *Inst,
                           DoubtContext Context);

/// Returns a warning that says what was guessed.
std::string guessMessage(engine::Doubt::Cause Reason, bool BreakPathsInside,
                         DoubtContext Context);

} // namespace structurize

#endif

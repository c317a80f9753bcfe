#ifndef STRUCTURIZE_IR_LEANDIALECT_H
#define STRUCTURIZE_IR_LEANDIALECT_H

#include "ir/MLIR.h"

namespace structurize {

/// Loads the spirv dialect into a new context with only the ops that reading
/// and lifting make: registering the others takes as long as all the rest of
/// the work on a small shader. The context then cannot parse or print the
/// dialect, and must not reach code that builds any other op.
void loadLeanSpirvDialect(MLIRContext &Context);

} // namespace structurize

#endif

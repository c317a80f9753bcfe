// Sets up a context, and decides whether it can serve again.

#include "api/ContextCache.h"

namespace structurize {

/// A context never frees its attributes, so it is given up after this much.
static constexpr size_t MaxWordsSeen = size_t(1) << 20;

ContextCache::Lease::Lease(ContextCache &From, size_t Words)
    : From(From), Context(std::move(From.Idle)) {
  if (!Context) {
    Context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
    Context->loadDialect<StructurizeDialect>();
    Context->printOpOnDiagnostic(false);
    From.WordsSeen = 0;
  }
  From.WordsSeen += Words;
}

ContextCache::Lease::~Lease() {
  // MLIR is not exception-safe.
  if (From.WordsSeen < MaxWordsSeen && std::uncaught_exceptions() == Exceptions)
    From.Idle = std::move(Context);
}

} // namespace structurize

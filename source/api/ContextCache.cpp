#include "api/ContextCache.h"

#include "ir/LeanDialect.h"

namespace structurize {

/// A context never frees its attributes, so it is given up after this much.
static constexpr size_t MaxWordsSeen = size_t(1) << 20;

ContextCache::Lease::Lease(ContextCache &From, size_t Words, Vocabulary Needed)
    : From(From), Context(std::move(From.Idle)) {
  if (!Context || From.Loaded < Needed) {
    Context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
    if (Needed == Vocabulary::ForLifting)
      loadLeanSpirvDialect(*Context);
    Context->loadDialect<StructurizeDialect>();
    Context->printOpOnDiagnostic(false);
    From.Loaded = Needed;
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

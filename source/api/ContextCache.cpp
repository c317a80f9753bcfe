// Sets up a context, and decides whether it can serve again.

#include "api/ContextCache.h"

namespace structurize {

/// A context never frees its attributes. To bound the memory of a session, a
/// context is discarded once the modules that it has served add up to more than
/// this, which is just under 4 MiB.
static constexpr size_t MaxWordsPerContext = (size_t(1) << 20) - 1;

ContextCache::Lease::Lease(ContextCache &Cache, size_t WordCount)
    : Cache(Cache), Context(std::move(Cache.IdleContext)) {
  if (!Context) {
    Context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
    // The constructor only omits the thread pool. Until this call, each new
    // attribute still takes two locks and a place in a per-thread cache.
    Context->disableMultithreading();
    Context->loadDialect<StructurizeDialect>();
    Context->printOpOnDiagnostic(/*enable=*/false);
    Cache.WordBudget = Budget(MaxWordsPerContext);
  }
  Cache.WordBudget.spend(WordCount);
}

ContextCache::Lease::~Lease() {
  // MLIR is not exception-safe, so an exception may have left the context
  // broken.
  if (!Cache.WordBudget.isExceeded() &&
      std::uncaught_exceptions() == ExceptionsAtStart)
    Cache.IdleContext = std::move(Context);
}

} // namespace structurize

// Keeps an MLIR context between runs: setting one up is a large part of the
// work on a small shader.

#ifndef STRUCTURIZE_API_CONTEXTCACHE_H
#define STRUCTURIZE_API_CONTEXTCACHE_H

#include "engine/Budget.h"
#include "target/spirv/ir/MLIR.h"

namespace structurize {

class ContextCache {
public:
  /// Holds a context for one module of WordCount words. At its end it gives the
  /// context back to the cache, if that is fit to serve again.
  class Lease {
  public:
    Lease(ContextCache &Cache, size_t WordCount);
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;
    ~Lease();

    MLIRContext *get() const { return Context.get(); }

  private:
    ContextCache &Cache;
    std::unique_ptr<MLIRContext> Context;
    int ExceptionsAtStart = std::uncaught_exceptions();
  };

private:
  std::unique_ptr<MLIRContext> IdleContext;
  /// How many more words the context may serve.
  Budget WordBudget{0};
};

} // namespace structurize

#endif

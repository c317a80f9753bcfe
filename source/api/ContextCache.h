// Keeps an MLIR context between runs: setting one up is a large part of the
// work on a small shader.

#ifndef STRUCTURIZE_API_CONTEXTCACHE_H
#define STRUCTURIZE_API_CONTEXTCACHE_H

#include "ir/MLIR.h"

namespace structurize {

class ContextCache {
public:
  /// A context for one module of that size.
  class Lease {
  public:
    Lease(ContextCache &From, size_t Words);
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;
    ~Lease();

    MLIRContext *get() const { return Context.get(); }

  private:
    ContextCache &From;
    std::unique_ptr<MLIRContext> Context;
    int Exceptions = std::uncaught_exceptions();
  };

private:
  std::unique_ptr<MLIRContext> Idle;
  size_t WordsSeen = 0;
};

} // namespace structurize

#endif

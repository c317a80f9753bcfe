// Structurizes one module, from its file to the result.

#ifndef STRUCTURIZE_API_PIPELINE_H
#define STRUCTURIZE_API_PIPELINE_H

#include "api/ContextCache.h"
#include "api/Run.h"

namespace structurize {

/// Fills in all of Done but its status.
Error runPipeline(api::Input Given, Run &Own, ContextCache &Contexts,
                  api::Result &Done);

} // namespace structurize

#endif

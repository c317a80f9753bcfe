// Takes one module from the bytes of its file to the result.

#ifndef STRUCTURIZE_API_PIPELINE_H
#define STRUCTURIZE_API_PIPELINE_H

#include "api/Compilation.h"

namespace structurize {

/// Runs every stage. The caller sets the status of the result.
Expected<api::Result> runPipeline(api::Input File, ApiRequest &Request,
                                  ContextCache &Contexts);

/// Runs only the stages that turn a file of any form into a well-formed module,
/// for check and compare. The flaws that were mended are left to the caller to
/// report.
Expected<LoadedModule> loadModule(api::Input File, ApiRequest &Request,
                                  LoadPurpose Purpose);

} // namespace structurize

#endif

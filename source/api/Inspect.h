// The two calls that judge modules and change none: check and compare.

#ifndef STRUCTURIZE_API_INSPECT_H
#define STRUCTURIZE_API_INSPECT_H

#include "api/ApiRequest.h"

namespace structurize {

/// Emits an error for each kind of flaw that would be mended, and for each
/// function that is not structured.
api::Status checkInput(api::Input File, ApiRequest &Request);

/// Fails unless Second is proved to be a restructuring of First. Both are
/// mended beforehand.
Error compareInputs(api::Input First, api::Input Second, ApiRequest &Request);

} // namespace structurize

#endif

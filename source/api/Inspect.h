// The two calls that judge modules and change none: check and compare.

#ifndef STRUCTURIZE_API_INSPECT_H
#define STRUCTURIZE_API_INSPECT_H

#include "api/Run.h"

namespace structurize {

api::Status checkInput(api::Input Given, Run &Own);
Error compareInputs(api::Input First, api::Input Second, Run &Own);

} // namespace structurize

#endif

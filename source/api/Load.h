// From a file in any form to a well-formed module.

#ifndef STRUCTURIZE_API_LOAD_H
#define STRUCTURIZE_API_LOAD_H

#include "api/Run.h"

namespace structurize {

Expected<Module> load(api::Input Given, Run &Own);

Expected<Module> parseWellFormed(Expected<Words> Binary,
                                 Module::Size Allowed = Module::Size::Limited);

} // namespace structurize

#endif

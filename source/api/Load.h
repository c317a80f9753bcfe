// From a file in any form to a well-formed module.

#ifndef STRUCTURIZE_API_LOAD_H
#define STRUCTURIZE_API_LOAD_H

#include "api/Workspace.h"

namespace structurize {

Expected<Module> load(api::Input Given, Run &Own,
                      TextUse Use = TextUse::Lifted);

Expected<Module> parseWellFormed(Expected<Words> Binary,
                                 Module::Size Allowed = Module::Size::Limited,
                                 uint32_t MaxBound = limits::IdBound);

} // namespace structurize

#endif

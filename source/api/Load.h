// From a file in any form to a well-formed module.

#ifndef STRUCTURIZE_API_LOAD_H
#define STRUCTURIZE_API_LOAD_H

#include "api/Workspace.h"
#include "mend/Flaws.h"

namespace structurize {

/// Log gets what had to be mended.
Expected<Module> load(api::Input Given, Run &Own, FlawLog &Log,
                      TextUse Use = TextUse::Lifted);

/// Warns of the flaws or, with --strict, refuses the first. Each message starts
/// with Prefix.
Error reportFlaws(const FlawLog &Log, const Run &Own, StringRef Prefix = "");

} // namespace structurize

#endif

// The text of --help.

#ifndef STRUCTURIZE_TOOL_HELP_H
#define STRUCTURIZE_TOOL_HELP_H

#include <string>

namespace tool {

std::string helpText();

} // namespace tool

#endif

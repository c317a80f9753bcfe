#ifndef STRUCTURIZE_TOOL_SMALLBLOCKS_H
#define STRUCTURIZE_TOOL_SMALLBLOCKS_H

#include <span>

namespace tool {

/// From now on this thread's small allocations come from Memory, for as long as
/// it lasts. Memory must be aligned as by malloc, and is never given back. Call
/// it once, before there are threads.
void serveSmallBlocksFrom(std::span<char> Memory);

} // namespace tool

#endif

#ifndef STRUCTURIZE_TOOL_HEAP_H
#define STRUCTURIZE_TOOL_HEAP_H

#include <cstddef>

namespace tool {

/// Has the system map the memory that an input of that size needs in a few
/// large steps, since a fault for each page takes up to a quarter of a run.
/// Only a hint. Call it before there are threads; for a large input it starts
/// one.
void prepareHeap(size_t InputBytes);

} // namespace tool

#endif

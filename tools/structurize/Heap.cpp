#include "Heap.h"

#include "SmallBlocks.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace tool {

#if defined(__GLIBC__) && defined(MADV_POPULATE_WRITE)

void prepareHeap(size_t InputBytes) {
  constexpr size_t MiB = size_t(1) << 20;
  // What MLIR and the validator take for any module, and for each byte of it.
  constexpr size_t Least = MiB / 3;
  constexpr size_t PerByte = 32;
  size_t Expected = Least + std::min(InputBytes, 24 * MiB) * PerByte;

  // Large blocks come from the heap too, and what is freed stays for reuse.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, static_cast<int>(Expected));
  void *volatile Trigger = std::malloc(Least);
  mallopt(M_TOP_PAD, MiB);
  char *Start = static_cast<char *>(Trigger);
  Start -= reinterpret_cast<uintptr_t>(Start) % getpagesize();
  std::free(Trigger);

  if (Expected < 8 * MiB) {
    madvise(Start, Least, MADV_POPULATE_WRITE);
    return;
  }
  madvise(Start, static_cast<char *>(sbrk(0)) - Start, MADV_HUGEPAGE);
  size_t ForSmallBlocks = Expected / 8 * 3;
  if (void *Memory = std::malloc(ForSmallBlocks))
    serveSmallBlocksFrom({static_cast<char *>(Memory), ForSmallBlocks});
}

#else

void prepareHeap(size_t) {}

#endif

} // namespace tool

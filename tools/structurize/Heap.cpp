#include "Heap.h"

#include "SmallBlocks.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <system_error>
#include <thread>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace tool {

#if defined(__GLIBC__) && defined(MADV_POPULATE_WRITE)

static constexpr size_t MiB = size_t(1) << 20;

static void advise(char *Start, size_t Size, int Advice) {
  madvise(Start - reinterpret_cast<uintptr_t>(Start) % getpagesize(), Size,
          Advice);
}

/// Has another core clear the pages of both ranges before they are needed.
static void populateMeanwhile(char *First, char *Second, size_t Size) {
  if (std::thread::hardware_concurrency() < 2)
    return;
  try {
    std::thread([=] {
      constexpr size_t Step = 2 * MiB;
      for (size_t Done = 0; Done < Size; Done += Step)
        for (char *Start : {First, Second})
          advise(Start + Done, Step, MADV_POPULATE_WRITE);
    }).detach();
  } catch (const std::system_error &) {
    // The pages then come as they are used.
    return;
  }
}

void prepareHeap(size_t InputBytes) {
  // What MLIR and the validator take for any module, and for each byte of it.
  constexpr size_t Least = MiB / 3;
  constexpr size_t PerByte = 32;
  size_t Bytes = std::min(InputBytes, 24 * MiB);
  size_t Expected = Least + Bytes * PerByte;

  // Large blocks come from the heap too, and what is freed stays for reuse.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, static_cast<int>(Expected));
  void *volatile Trigger = std::malloc(Least);
  mallopt(M_TOP_PAD, MiB);
  char *Start = static_cast<char *>(Trigger);
  std::free(Trigger);
  if (!Start)
    return;
  if (Expected < 8 * MiB)
    return advise(Start, Least, MADV_POPULATE_WRITE);

  advise(Start, Expected, MADV_HUGEPAGE);
  size_t ForSmallBlocks = 12 * Bytes;
  char *Small = static_cast<char *>(std::malloc(ForSmallBlocks));
  if (!Small)
    return;
  serveSmallBlocksFrom({Small, ForSmallBlocks});
  // The file comes next and is read at once. Rebuilding takes about this
  // much more of each kind.
  populateMeanwhile(Small + ForSmallBlocks + Bytes, Small, 7 * Bytes);
}

#else

void prepareHeap(size_t) {}

#endif

} // namespace tool

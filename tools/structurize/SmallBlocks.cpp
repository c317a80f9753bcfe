// A large function is millions of small allocations, which every stage walks.
// Keeping each size together and never merging what is freed saves a tenth to a
// quarter of the run. Everything else goes on to glibc. The library replaces
// nothing: that is for a program to decide.

#include "SmallBlocks.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

// A sanitizer has a malloc of its own.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||           \
    !defined(__GLIBC__)

void tool::serveSmallBlocksFrom(std::span<char>) {}

#else

void *glibcMalloc(size_t) asm("__libc_malloc");
void *glibcRealloc(void *, size_t) asm("__libc_realloc");
void glibcFree(void *) asm("__libc_free");

namespace {

class Pool {
public:
  static constexpr size_t Largest = 512;

  void adopt(std::span<char> Memory) {
    size_t Count = Memory.size() / (SlabSize + 1) / Grain * Grain;
    GrainsIn = Memory.first(Count);
    Slabs = Memory.subspan(Count, Count * SlabSize);
  }

  /// Zero for a block from elsewhere.
  size_t sizeOf(const void *Block) const {
    size_t Offset = reinterpret_cast<uintptr_t>(Block) -
                    reinterpret_cast<uintptr_t>(Slabs.data());
    return Offset < Slabs.size() ? GrainsIn[Offset / SlabSize] * Grain : 0;
  }

  void *take(size_t Wanted) {
    size_t Grains = (Wanted + Grain - 1) / Grain;
    Bin &From = Bins[Grains];
    if (From.Freed)
      return std::exchange(From.Freed, *static_cast<void **>(From.Freed));
    if (From.Fresh.size() < Grains * Grain) {
      if (SlabsUsed == GrainsIn.size())
        return glibcMalloc(Wanted);
      GrainsIn[SlabsUsed] = static_cast<char>(Grains);
      From.Fresh = Slabs.subspan(SlabsUsed++ * SlabSize, SlabSize);
    }
    return std::exchange(From.Fresh, From.Fresh.subspan(Grains * Grain)).data();
  }

  void giveBack(void *Block, size_t Size) {
    *static_cast<void **>(Block) =
        std::exchange(Bins[Size / Grain].Freed, Block);
  }

private:
  static constexpr size_t Grain = 16;
  static constexpr size_t SlabSize = 4096;

  struct Bin {
    /// Each freed block holds the address of the next.
    void *Freed = nullptr;
    std::span<char> Fresh;
  };

  std::span<char> Slabs;
  /// The size of the blocks in each slab.
  std::span<char> GrainsIn;
  size_t SlabsUsed = 0;
  std::array<Bin, Largest / Grain + 1> Bins;
};

} // namespace

static constinit Pool Small;
/// Only one thread changes the pool, so it needs no lock. The few blocks that
/// others free are not used again.
static constinit thread_local bool OwnsPool = false;

void tool::serveSmallBlocksFrom(std::span<char> Memory) {
  Small.adopt(Memory);
  OwnsPool = true;
}

void *replacedMalloc(size_t Size) asm("malloc");
void *replacedRealloc(void *Block, size_t Size) asm("realloc");
void replacedFree(void *Block) asm("free");

void *replacedMalloc(size_t Size) {
  return OwnsPool && Size != 0 && Size <= Pool::Largest ? Small.take(Size)
                                                        : glibcMalloc(Size);
}

void replacedFree(void *Block) {
  if (size_t Size = Small.sizeOf(Block); Size == 0)
    glibcFree(Block);
  else if (OwnsPool)
    Small.giveBack(Block, Size);
}

void *replacedRealloc(void *Block, size_t Size) {
  size_t Old = Small.sizeOf(Block);
  if (Old == 0)
    return glibcRealloc(Block, Size);
  void *Moved = replacedMalloc(Size);
  if (Moved) {
    std::memcpy(Moved, Block, std::min(Old, Size));
    replacedFree(Block);
  }
  return Moved;
}

#endif

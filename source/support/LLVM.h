// The LLVM names that the whole project uses unqualified.

#ifndef STRUCTURIZE_SUPPORT_LLVM_H
#define STRUCTURIZE_SUPPORT_LLVM_H

#include "engine/graph/Index.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Casting.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// Lets the engine's typed indices serve as keys of DenseMap and DenseSet.
template <typename Tag> struct llvm::DenseMapInfo<structurize::Index<Tag>> {
  using Key = structurize::Index<Tag>;
  using Number = DenseMapInfo<uint32_t>;

  static constexpr Key getEmptyKey() { return Key(Number::getEmptyKey()); }
  static constexpr Key getTombstoneKey() {
    return Key(Number::getTombstoneKey());
  }
  static unsigned getHashValue(Key K) { return Number::getHashValue(K); }
  static bool isEqual(Key A, Key B) { return A == B; }
};

namespace structurize {

using llvm::ArrayRef;
using llvm::BitVector;
using llvm::cast;
using llvm::DenseMap;
using llvm::DenseSet;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::Error;
using llvm::Expected;
using llvm::function_ref;
using llvm::isa;
using llvm::isa_and_nonnull;
using llvm::SmallVector;
using llvm::SmallVectorImpl;
using llvm::StringRef;
using llvm::Twine;

} // namespace structurize

#endif

// Turns the source locations of a spirv.module into OpLine.

#ifndef STRUCTURIZE_API_SOURCELINES_H
#define STRUCTURIZE_API_SOURCELINES_H

#include "spirv/binary/Module.h"
#include "target/spirv/ir/MLIR.h"

namespace structurize {

/// MLIR's serializer can write lines, but names one file for all of them, skips
/// a location that is named, fused or inlined, and lets an op without a
/// location inherit the line before it. So each op gives it a number for a
/// column, and the lines that it writes are looked up by that number
/// afterwards.
class SourceLines {
public:
  /// Source must have flat functions. This changes it, unless none of their ops
  /// has a location in a source file. A position in the MLIR text itself does
  /// not count.
  explicit SourceLines(spirv::ModuleOp Source);

  bool isEmpty() const { return Positions.size() == 1; }
  /// Returns M with the true lines. It must have been serialized from Source,
  /// with debug information.
  Words restore(const Module &M) const;

private:
  /// The first is null, for an op that has no position.
  SmallVector<mlir::FileLineColRange> Positions{{}};
  bool HasAddedExtension = false;
};

} // namespace structurize

#endif

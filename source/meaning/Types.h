// The table of types: how the values of each may get past a new merge block.

#ifndef STRUCTURIZE_MEANING_TYPES_H
#define STRUCTURIZE_MEANING_TYPES_H

#include "meaning/Decorations.h"

namespace structurize {

enum class TypeKind : uint8_t {
  Plain,
  /// A logical pointer.
  Pointer,
  /// A logical pointer to memory that never changes, such as a descriptor.
  Resource,
  /// A logical pointer that may be a variable pointer.
  VariablePointer,
  /// An image, a sampler or the like.
  Handle,
  /// Storage-only 8 or 16 bits.
  Narrow,
  /// Cannot be moved, or is not in the table.
  Fixed,
  /// Has an explicit layout, which Vulkan forbids in a local variable.
  LaidOut,
  /// A physical pointer to a matrix or a row-major column. It takes its strides
  /// from the member that its access chain passed, so a phi would lose them.
  StridedPointer,
  KernelHandle,
  /// A handle under SPV_NV_bindless_texture.
  BindlessHandle,
};

constexpr bool isLogicalPointer(TypeKind Kind) {
  return Kind == TypeKind::Pointer || Kind == TypeKind::Resource ||
         Kind == TypeKind::VariablePointer;
}

/// How a value may get from one block to another.
struct Passage {
  /// Preferred to carrying it, if its instruction can run again.
  enum class Remake : uint8_t {
    Never,
    /// Where its definition no longer dominates a use.
    WhereCut,
    InEachBlock,
    /// It is carried as 32 bits, and narrowed again.
    ByWidening,
  };

  bool ByPhi = false;
  bool ByVariable = false;
  Remake Remade = Remake::WhereCut;
  /// On a path where it is never read.
  bool MayBeUndefined = true;
  /// Whether unrelated values may meet in one phi or select.
  bool MayShare = false;

  /// Whether a phi is always right for it.
  bool isFree() const { return ByPhi && Remade == Remake::Never; }
};

const Passage &passageOf(TypeKind Kind);

/// Whether the table knows the type that this opcode declares.
bool isClassedType(Op Opcode);

/// The kinds of a module's types.
class TypeClasses {
public:
  TypeClasses(const Module &M, const Decorations &Decorated);

  TypeKind kind(Id Type) const { return Classes.lookup(Type).Kind; }
  /// Whether it has an OpConstantNull.
  bool hasNull(Id Type) const { return Classes.lookup(Type).HasNull; }
  /// Whether it is a float, or a vector or matrix of them.
  bool isFloat(Id Type) const { return Classes.lookup(Type).IsFloat; }
  bool hasPhysicalAddressing() const { return IsPhysical; }

private:
  struct Class {
    TypeKind Kind = TypeKind::Plain;
    bool HasNull = false;
    bool IsFloat = false;
    /// The column type, if it is a matrix or an array of them.
    Id Column;
  };

  Class classify(const Instruction &I, Traits Own) const;
  Class classifyAggregate(const Instruction &I, Traits Own) const;
  TypeKind classifyPointer(spv::StorageClass Storage) const;
  TypeKind classifyHandle() const;
  void findStridedPointers(const Decorations &Decorated);

  const Module &M;
  bool IsPhysical = false;
  DenseMap<uint64_t, Class> Classes;
};

} // namespace structurize

#endif

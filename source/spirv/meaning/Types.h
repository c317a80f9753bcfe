// The table of types: how a value of each type may get from one block to
// another.
//
// Restructuring adds merge blocks, after which a definition may no longer
// dominate its uses. Most values are then carried in a phi or a local variable.
// SPIR-V forbids one or both for some types, and values of those have to be
// rematerialized: their instruction is repeated at the use.

#ifndef STRUCTURIZE_SPIRV_MEANING_TYPES_H
#define STRUCTURIZE_SPIRV_MEANING_TYPES_H

#include "spirv/meaning/Decorations.h"

namespace structurize {

enum class TypeKind : uint8_t {
  /// It may pass through any phi or variable.
  Plain,
  /// A logical pointer.
  Pointer,
  /// A logical pointer to memory that never changes, such as a descriptor.
  Resource,
  /// A logical pointer that may be a variable pointer.
  VariablePointer,
  /// An image, a sampler or the like.
  Handle,
  /// A scalar or vector of 8 or 16 bits that is storage-only; see
  /// Module::isStorageOnly.
  Narrow,
  /// It cannot pass through a phi or a variable, or the table does not know it.
  Fixed,
  /// An aggregate with an explicit layout, which Vulkan forbids in a local
  /// variable.
  LaidOut,
  /// A physical pointer to a matrix or a row-major column. It takes its strides
  /// from the member that its access chain passed, so a phi would lose them.
  StridedPointer,
  /// An image or a sampler in a kernel, where a local variable may hold one.
  KernelHandle,
  /// A handle under SPV_NV_bindless_texture.
  BindlessHandle,
};

constexpr bool isLogicalPointer(TypeKind Kind) {
  return Kind == TypeKind::Pointer || Kind == TypeKind::Resource ||
         Kind == TypeKind::VariablePointer;
}

/// The ways in which a value may get from one block to another. The defaults
/// allow only rematerializing it.
struct CarryRules {
  /// When the value's instruction is repeated at a use. Where that is possible,
  /// it is preferred to a phi or a variable.
  enum class Rematerialization : uint8_t {
    Never,
    /// Where its definition no longer dominates a use.
    WhereNotDominated,
    /// In each block that uses it.
    InEachBlock,
    /// It is converted to 32 bits, carried like that, and narrowed at the use.
    ByWidening,
  };

  /// Whether a phi, and whether a local variable, may carry it.
  bool ByPhi = false;
  bool ByVariable = false;
  Rematerialization Remat = Rematerialization::WhereNotDominated;
  /// Whether an OpUndef may take its place on a path where it is never read.
  /// Otherwise a null has to.
  bool MayBeUndefined = true;
  /// Whether unrelated values may meet in one phi or select.
  bool MayShare = false;

  /// Whether a phi is always right for it.
  bool alwaysFitsPhi() const {
    return ByPhi && Remat == Rematerialization::Never;
  }
};

const CarryRules &carryRulesOf(TypeKind Kind);

/// Whether the table knows the type that this opcode declares.
bool isClassifiedType(Op Opcode);

/// The kinds of a module's types.
class TypeClasses {
public:
  TypeClasses(const Module &M, const Decorations &Decorated);

  TypeKind kind(Id Type) const { return Infos.lookup(Type).Kind; }
  /// Whether it has an OpConstantNull.
  bool hasNull(Id Type) const { return Infos.lookup(Type).HasNull; }
  /// Whether it is a float, or a vector or matrix of them.
  bool isFloat(Id Type) const { return Infos.lookup(Type).IsFloat; }
  bool hasPhysicalAddressing() const { return IsPhysical; }

private:
  struct TypeInfo {
    TypeKind Kind = TypeKind::Plain;
    bool HasNull = false;
    bool IsFloat = false;
    /// The column type, if it is a matrix or an array of them.
    Id Column;
  };

  TypeInfo classify(const Instruction &I, Traits TypeTraits) const;
  TypeInfo classifyAggregate(const Instruction &I, Traits TypeTraits) const;
  TypeKind classifyPointer(spv::StorageClass Storage) const;
  TypeKind classifyHandle() const;
  void findStridedPointers(const Decorations &Decorated);

  const Module &M;
  bool IsPhysical = false;
  DenseMap<uint64_t, TypeInfo> Infos;
};

} // namespace structurize

#endif

// The table of decorations: what each says about the value or the type that has
// it, and so which transformations of that value are allowed.

#ifndef STRUCTURIZE_SPIRV_MEANING_DECORATIONS_H
#define STRUCTURIZE_SPIRV_MEANING_DECORATIONS_H

#include "engine/uniformity/Divergence.h"
#include "spirv/binary/Module.h"

namespace structurize {

/// The set of properties that an id has by its decorations. A few more, which
/// the same callers need, come from how the id is defined.
struct Traits {
  enum Trait : uint32_t {
    /// Any value that takes this one's place has to be decorated NonUniform
    /// too.
    NonUniform = 1 << 0,
    /// It may have lost precision, so it cannot take an exact value's place.
    Relaxed = 1 << 1,
    /// A conversion with a rounding mode, in a shader. Only a store may use it.
    HasRoundingMode = 1 << 2,
    /// The result is not what the opcode alone would give, as when it
    /// saturates.
    AltersResult = 1 << 3,
    /// A promise, such as NoSignedWrap, that may hold only under the conditions
    /// that guard the instruction.
    Assumes = 1 << 4,
    /// It overrides the module's default for fast math. A store cannot do so,
    /// so the value must not pass through a variable.
    FastMath = 1 << 5,
    /// No access to it may be removed.
    Volatile = 1 << 6,
    /// A type, or one of its members, has an explicit layout.
    HasLayout = 1 << 7,
    RowMajor = 1 << 8,
    /// Not a decoration: the id is an OpUndef.
    Undefined = 1 << 9,
    /// It has a decoration that the table does not know, so the worst is
    /// assumed.
    Unclassified = 1 << 10,
    /// A struct that stands for a buffer or an interface.
    IsBlock = 1 << 11,
    NonWritable = 1 << 12,
    /// It says how float arithmetic is to be done, so the same instruction
    /// elsewhere may give other bits.
    HasFloatControls = 1 << 13,
    /// Other invocations may write it while this one reads.
    Coherent = 1 << 14,
    /// These two are not decorations. On a global variable, they say that lanes
    /// of that group that load from the same address get the same value. On a
    /// parameter, they say that all those lanes are passed the same argument.
    SameInSubgroup = 1 << 15,
    SameInWorkgroup = 1 << 16,
    /// Not a decoration: a global variable of which each lane has its own copy.
    IsPrivate = 1 << 17,
    /// Not a decoration: the load of a storage-only float that may be repeated
    /// at its uses. See HalfFloats.h.
    IsReloadable = 1 << 18,
  };

  /// Whether it has any of the traits in Mask.
  bool has(unsigned Mask) const { return (Bits & Mask) != 0; }
  /// How far the content of a variable, or a parameter, may differ between
  /// lanes.
  Divergence divergence() const {
    return has(SameInWorkgroup)  ? Divergence::None
           : has(SameInSubgroup) ? Divergence::BetweenSubgroups
                                 : Divergence::BetweenLanes;
  }
  bool mayFold() const { return !has(AltersResult | Unclassified); }
  bool maySpeculate() const { return !has(Assumes | Unclassified); }
  bool mayPromote() const { return !has(Volatile | Unclassified); }
  /// Whether it gives all bits of what its opcode computes.
  bool isExact() const { return !has(Relaxed | AltersResult | Unclassified); }

  uint32_t Bits = 0;
};

Traits traitsOf(spv::Decoration Decoration);
/// Takes the grammar's name.
Traits traitsOfDecoration(StringRef Name);

/// The traits of an undecorated global variable of that storage class. Uniform
/// is taken to mean a uniform buffer.
Traits traitsOf(spv::StorageClass Storage);
/// The traits of a variable that holds this built-in.
Traits traitsOf(spv::BuiltIn BuiltIn);

/// The decorations that a phi or a load inherits from the value that it
/// carries.
constexpr std::pair<Traits::Trait, spv::Decoration> CarriedDecorations[] = {
    {Traits::Relaxed, spv::Decoration::RelaxedPrecision},
    {Traits::NonUniform, spv::Decoration::NonUniform}};

/// The decorations of a module's ids, including those that come from groups.
class Decorations {
public:
  explicit Decorations(const Module &M);

  /// A struct also has the traits of its members' decorations. A type or a
  /// variable that contains a volatile member is itself volatile.
  Traits traits(Id Target) const { return TraitsOfId.lookup(Target); }

  /// Whether any id has one of these traits.
  bool anyHas(unsigned Mask) const { return AllTraits.has(Mask); }

  /// The instructions that decorate Target, or put it into a group.
  ArrayRef<const Instruction *> of(Id Target) const;

  /// Whether a float that a phi, select or load only carries might lose a NaN,
  /// an infinity or a sign, unless that instruction opts out of fast math.
  bool assumesFastMath() const { return AssumesFastMath; }

private:
  void spreadVolatile(const Module &M);
  void addUniformity(const Module &M, const Instruction &Variable);

  DenseMap<uint64_t, Traits> TraitsOfId;
  DenseMap<uint64_t, SmallVector<const Instruction *, 1>> Annotations;
  Traits AllTraits;
  bool AssumesFastMath = false;
};

} // namespace structurize

#endif

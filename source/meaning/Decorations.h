// The table of decorations: what each says of the value or the type that has
// it, and so what may be done with that.

#ifndef STRUCTURIZE_MEANING_DECORATIONS_H
#define STRUCTURIZE_MEANING_DECORATIONS_H

#include "binary/Module.h"
#include "engine/uniformity/Divergence.h"

namespace structurize {

/// What the decorations of an id add up to.
struct Traits {
  enum Trait : uint32_t {
    /// Whatever takes the value's place has to say so too.
    NonUniform = 1 << 0,
    /// It may have lost precision, so it cannot take an exact value's place.
    Relaxed = 1 << 1,
    /// In a shader, only a store may use it.
    Rounds = 1 << 2,
    /// The result is not what the opcode alone would give.
    Saturates = 1 << 3,
    /// A promise that holds only where the instruction stands.
    Asserts = 1 << 4,
    /// It overrides a default, which a store of it would be under.
    FastMath = 1 << 5,
    /// Each access has to stay.
    Volatile = 1 << 6,
    /// A type, or one of its members, has an explicit layout.
    LaysOut = 1 << 7,
    RowMajor = 1 << 8,
    /// Not a decoration: the id is an OpUndef.
    Undefined = 1 << 9,
    Unclassed = 1 << 10,
    /// A struct that stands for a buffer or an interface.
    IsBlock = 1 << 11,
    NonWritable = 1 << 12,
    /// It says how float arithmetic is to be done, so the same instruction
    /// elsewhere may give other bits.
    Tuned = 1 << 13,
    /// Other invocations may write it while this one reads.
    Coherent = 1 << 14,
    /// Not decorations. Of a global variable: lanes of that group that load
    /// from one place in it get the same. Of a parameter: they are given the
    /// same.
    SameInSubgroup = 1 << 15,
    SameInWorkgroup = 1 << 16,
    /// Not a decoration: a global variable of each lane's own.
    IsPrivate = 1 << 17,
    /// Not a decoration: the load of a storage-only float that may be repeated.
    Reloads = 1 << 18,
  };

  bool has(unsigned Any) const { return (Bits & Any) != 0; }
  /// See SameInSubgroup.
  Divergence divergence() const {
    return has(SameInWorkgroup)  ? Divergence::None
           : has(SameInSubgroup) ? Divergence::BetweenSubgroups
                                 : Divergence::BetweenLanes;
  }
  bool mayFold() const { return !has(Saturates | Unclassed); }
  bool maySpeculate() const { return !has(Asserts | Unclassed); }
  bool mayPromote() const { return !has(Volatile | Unclassed); }
  /// Whether it gives all bits of what its opcode computes.
  bool isExact() const { return !has(Relaxed | Saturates | Unclassed); }

  uint32_t Bits = 0;
};

Traits traitsOf(spv::Decoration Decoration);
/// Takes the grammar's name.
Traits traitsOfDecoration(StringRef Name);

/// Of a global variable of that class, if nothing decorates it. Uniform stands
/// for a uniform buffer.
Traits traitsOf(spv::StorageClass Storage);
Traits traitsOf(spv::BuiltIn BuiltIn);

/// What an instruction that only carries a value takes over from it.
constexpr std::pair<Traits::Trait, spv::Decoration> CarriedDecorations[] = {
    {Traits::Relaxed, spv::Decoration::RelaxedPrecision},
    {Traits::NonUniform, spv::Decoration::NonUniform}};

/// The decorations of a module's ids, with groups seen through.
class Decorations {
public:
  explicit Decorations(const Module &M);

  /// For a struct, with those of its members. What holds a volatile member is
  /// volatile too.
  Traits traits(Id Target) const { return Sums.lookup(Target); }

  /// Whether any id has one of these traits.
  bool anyHas(unsigned Wanted) const { return All.has(Wanted); }

  /// The instructions that decorate Target, or put it into a group.
  ArrayRef<const Instruction *> of(Id Target) const;

  /// Whether a float that a phi, select or load only carries might lose a NaN,
  /// an infinity or a sign, unless that instruction opts out of fast math.
  bool assumesFastMath() const { return AssumesFastMath; }

private:
  void spreadVolatile(const Module &M);
  void noteSharing(const Module &M, const Instruction &Variable);

  DenseMap<uint64_t, Traits> Sums;
  DenseMap<uint64_t, SmallVector<const Instruction *, 1>> Lists;
  Traits All;
  bool AssumesFastMath = false;
};

} // namespace structurize

#endif

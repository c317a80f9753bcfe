// Edits to the code of a module, which are gathered and then written at once.

#ifndef STRUCTURIZE_SPIRV_EDIT_PATCH_H
#define STRUCTURIZE_SPIRV_EDIT_PATCH_H

#include "spirv/edit/Additions.h"
#include "spirv/meaning/Types.h"

#include <unordered_map>

namespace structurize {

/// The first instruction after a block's phis and variables.
const Instruction &startOf(const BasicBlock &Block);
/// The block's terminator or, if merge instructions precede that, the first of
/// them. Code for the end of a block goes before this.
const Instruction &endOf(const BasicBlock &Block);
inline const Instruction &labelOf(const BasicBlock &Block) {
  return Block.Body.data()[-1];
}

/// Each reachable block's place in reverse postorder, and NoNode for the rest.
Table<Node, Node> rankBlocks(const Function &F);

/// Edits refer to the instructions of M, which stay valid because M is never
/// changed: write() makes a new binary. The analyses of the module are made on
/// first use, so a patch that stays empty costs nothing.
class Patch {
public:
  explicit Patch(const Module &M) : M(M) {}
  Patch(const Patch &) = delete;
  Patch &operator=(const Patch &) = delete;
  ~Patch() = default;

  const Decorations &decorations();
  const TypeClasses &types();
  Additions &additions();

  /// The words to be written before I, after it, and in its place. The latter
  /// start as a copy of I. The references stay valid for the life of the patch.
  Words &before(const Instruction &I) { return editOf(I).Before; }
  Words &after(const Instruction &I) { return editOf(I).After; }
  Words &replacement(const Instruction &I) { return editOf(I).Replacement; }
  /// Where to put code that I uses. Unlike before(), it never separates a
  /// terminator from its merge instruction.
  Words &beforeUse(const Instruction &I);
  /// Removes I, and the names and decorations of its result.
  void erase(const Instruction &I);
  bool isErased(const Instruction &I) const {
    return Erased.contains(I.Result);
  }

  /// Appends an instruction to Into, and returns its fresh result.
  Id emit(Words &Into, Op Opcode, Id Type, ArrayRef<uint32_t> Operands);
  /// Appends a copy of I with a fresh result, which has the decorations of I.
  /// The operands are taken from Model, which is laid out like the words of I.
  Id clone(Words &Into, const Instruction &I, ArrayRef<uint32_t> Model);
  /// A value of this type for a path on which it is never read: an OpUndef, or
  /// a null where the type does not allow that.
  Id placeholder(Id Type);

  /// The opcode that converts a storage-only value to 32 bits and back, and the
  /// type that it then has.
  struct Widening {
    Op Conversion;
    Id Wide;
  };
  Widening wideningOf(Id Narrow);

  bool isEmpty() const { return Edits.empty(); }
  /// The edited module. Fails if it needs too many ids.
  Expected<Words> write();

private:
  struct Edit {
    Words Before;
    Words Replacement;
    Words After;
  };

  Edit &editOf(const Instruction &I);

  const Module &M;
  std::optional<Decorations> Decorated;
  std::optional<TypeClasses> Types;
  std::optional<Additions> Added;
  /// Not a DenseMap, whose entries would move when it grows.
  std::unordered_map<const Instruction *, Edit> Edits;
  DenseSet<Id> Erased;
};

} // namespace structurize

#endif

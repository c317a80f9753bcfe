// Edits to the code of a module, which are gathered and then written at once.

#ifndef STRUCTURIZE_MEND_PATCH_H
#define STRUCTURIZE_MEND_PATCH_H

#include "meaning/Types.h"
#include "mend/Additions.h"

#include <unordered_map>

namespace structurize {

/// The first instruction after a block's phis and variables.
const Instruction &startOf(const BasicBlock &Own);
/// Its terminator, or the merge instructions before that.
const Instruction &endOf(const BasicBlock &Own);
inline const Instruction &labelOf(const BasicBlock &Own) {
  return Own.Body.data()[-1];
}

/// Each reachable block's place in reverse postorder, and NoNode for the rest.
Table<Node, Node> rankBlocks(const Function &F);

/// It costs nothing until it is used, so a step that finds no flaw is one scan.
class Patch {
public:
  explicit Patch(const Module &M) : M(M) {}
  Patch(const Patch &) = delete;
  Patch &operator=(const Patch &) = delete;
  ~Patch() = default;

  const Decorations &decorations();
  const TypeClasses &types();
  Additions &added();

  /// The words to be written before I, after it, and in its place. The last
  /// start as those of I. All stay valid for the life of the patch.
  Words &before(const Instruction &I) { return editOf(I).Before; }
  Words &after(const Instruction &I) { return editOf(I).After; }
  Words &instead(const Instruction &I) { return editOf(I).Instead; }
  /// Before I, and never between a terminator and its merge instruction.
  Words &beforeUse(const Instruction &I);
  /// The names and decorations of its result go too.
  void erase(const Instruction &I);
  bool isErased(const Instruction &I) const {
    return Erased.contains(I.Result);
  }

  /// Appends an instruction with a fresh result.
  Id emit(Words &Into, Op Opcode, Id Type, ArrayRef<uint32_t> Operands);
  /// Appends Model, which is I with other operands, with a fresh result that
  /// has the decorations of I.
  Id repeat(Words &Into, const Instruction &I, ArrayRef<uint32_t> Model);
  /// For a path on which the value is never read.
  Id unused(Id Type);

  /// How a storage-only value becomes 32 bits wide, and narrow again.
  struct Widening {
    Op Conversion;
    Id Wide;
  };
  Widening wideningOf(Id Narrow);

  bool isEmpty() const { return Edits.empty(); }
  Expected<Words> write();

private:
  struct Edit {
    Words Before;
    Words Instead;
    Words After;
  };

  Edit &editOf(const Instruction &I);

  const Module &M;
  std::optional<Decorations> Decorated;
  std::optional<TypeClasses> Types;
  std::optional<Additions> Added;
  std::unordered_map<const Instruction *, Edit> Edits;
  DenseSet<Id> Erased;
};

} // namespace structurize

#endif

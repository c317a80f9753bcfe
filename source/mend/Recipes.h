// How a logical pointer or a handle is made. One that comes from a phi or a
// select may be made in several ways.

#ifndef STRUCTURIZE_MEND_RECIPES_H
#define STRUCTURIZE_MEND_RECIPES_H

#include "mend/Patch.h"

#include <map>

namespace structurize {

using RecipeIndex = Index<struct RecipeIndexTag>;

/// A tree of instructions over roots such as variables, with holes for the
/// integers that a phi can carry. `a[i].x` and `a[j].x` have one recipe.
struct Recipe {
  struct Part {
    uint16_t Word = 0;
    /// None for a hole.
    RecipeIndex Inner = RecipeIndex::none();
  };

  /// The root, or one of the instructions that the top of the tree stands for.
  const Instruction *Model = nullptr;
  bool IsRoot = false;
  /// The operands that may differ from those of the model.
  SmallVector<Part, 2> Parts;

  // Of the whole tree.
  unsigned Size = 1;
  bool IsNonUniform = false;
  /// The type of each hole, in the order of the parts.
  SmallVector<Id, 2> Holes;
  /// The values in blocks that it uses as they are.
  SmallVector<const Instruction *, 1> Needs;
};

/// Whether no phi or select may have this type.
bool isUnchoosable(TypeKind Kind);
inline bool isChoice(const Instruction &I) {
  return I.is(Op::OpPhi) || I.is(Op::OpSelect);
}
/// The values between which a phi or a select chooses.
SmallVector<Id, 2> optionsOf(const Instruction &Choice);

/// Calls Visit with each way to pick a number below each of Counts.
void forEachCombination(ArrayRef<size_t> Counts,
                        function_ref<void(ArrayRef<size_t>)> Visit);

/// The recipes of one function's pointers and handles.
class Recipes {
public:
  Recipes(const Module &M, const Function &F, Patch &Edits);

  /// Returns false if there are more than Allowance has room for.
  bool findAll(int64_t &Allowance);

  const Recipe &operator[](RecipeIndex At) const { return All[At]; }
  /// Sorted. Empty for an undefined or null value.
  ArrayRef<RecipeIndex> of(Id Value);
  /// Whether Value is a choice, or is derived from one.
  bool isChosen(Id Value) const { return Chosen.contains(Value); }
  /// Those among the operands of I, sorted and each once.
  SmallVector<Id, 2> chosenOperands(const Instruction &I) const;
  /// The reachable blocks, in reverse postorder.
  ArrayRef<Node> order() const { return Order; }
  bool isLive(Node Block) const { return Ranks[Block] != NoNode; }
  Node rank(Node Block) const { return Ranks[Block]; }

  /// Whether I makes a pointer or handle of others, and could do so again.
  bool derives(const Instruction &I) const;
  /// The pointers and handles among the operands of I, in order.
  SmallVector<Id, 2> sourcesOf(const Instruction &I) const;
  /// The recipe of I, when its sources have these. None if it is too large.
  RecipeIndex derive(const Instruction &I, ArrayRef<RecipeIndex> Sources);

private:
  enum class Role : uint8_t {
    /// It has to be the same for two instructions to share a recipe.
    Fixed,
    Hole,
    /// A hole, but only instructions with the same value in it share a recipe.
    OwnHole,
  };

  bool isOpaque(Id Value) const;
  bool needsUniformIndex(Id Pointee, spv::StorageClass Storage) const;
  bool fillsHole(Id Type) const;
  SmallVector<Role> rolesOf(const Instruction &I) const;
  Id holeType(const Instruction &I, Id Operand);
  RecipeIndex root(const Instruction &I);
  RecipeIndex intern(Words Key, Recipe Own);
  bool grow(const Instruction &I, int64_t &Allowance);

  const Module &M;
  const Function &F;
  const TypeClasses &Types;
  const Decorations &Decorated;
  std::vector<Node> Order;
  Table<Node, Node> Ranks;
  Table<RecipeIndex, Recipe> All;
  std::map<Words, RecipeIndex> Known;
  std::map<Id, SmallVector<RecipeIndex, 1>> Sets;
  DenseSet<Id> Chosen;
  /// By width. An index means the same whether its type is signed or not.
  std::map<uint32_t, Id> IndexTypes;
};

} // namespace structurize

#endif

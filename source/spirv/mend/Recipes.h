// Describes how each logical pointer or handle of a function is computed, so
// that it can be rematerialized at its uses and need not pass through a phi.
//
// A choice is a phi or select of such values, and a value is chosen if it is a
// choice or is derived from one. A recipe is one expression that may have
// computed a value. A chosen value may have several, and any other at most one.

#ifndef STRUCTURIZE_SPIRV_MEND_RECIPES_H
#define STRUCTURIZE_SPIRV_MEND_RECIPES_H

#include "engine/Budget.h"
#include "spirv/edit/Patch.h"

#include <map>

namespace structurize {

using RecipeIndex = Index<struct RecipeIndexTag>;

/// A tree of instructions, such as access chains and loads of descriptors. Its
/// leaves are roots, such as variables, which are used as they are. In place of
/// the integers that a phi can carry it has holes, so `a[i].x` and `a[j].x`
/// share the recipe `a[_].x`.
struct Recipe {
  struct Operand {
    /// The operand's position in the instruction.
    uint16_t Word = 0;
    /// The recipe of the operand, or none if it is a hole.
    RecipeIndex Inner = RecipeIndex::none();
  };

  /// The root, or an instruction to copy for the top of the tree.
  const Instruction *Model = nullptr;
  bool IsRoot = false;
  /// The operands that a copy of Model has to replace.
  SmallVector<Operand, 2> Operands;

  // The remaining fields describe the whole tree.

  /// The number of instructions and of their other id operands.
  unsigned Size = 1;
  bool IsNonUniform = false;
  /// The type of each hole, from left to right.
  SmallVector<Id, 2> Holes;
  /// The local values that it uses as they are. They have to dominate each
  /// place where it is rematerialized.
  SmallVector<const Instruction *, 1> FixedValues;
};

/// Whether this is a kind of pointer or handle that no phi or select may have.
bool isUnchoosable(TypeKind Kind);
/// Whether I is a phi or a select, of any type.
inline bool isChoice(const Instruction &I) {
  return I.is(Op::OpPhi) || I.is(Op::OpSelect);
}
/// Returns the values between which a phi or a select chooses.
SmallVector<Id, 2> optionsOf(const Instruction &Choice);

/// Calls Visit with each way to pick a number below each of Counts.
void forEachCombination(ArrayRef<size_t> Counts,
                        function_ref<void(ArrayRef<size_t>)> Visit);

/// Finds the recipes of the pointers and handles in one well-formed function.
class RecipeAnalysis {
public:
  RecipeAnalysis(const Module &M, const Function &F, Patch &Edits);

  /// Has to run before any recipe is asked for. Returns false if it exceeds
  /// Steps, or if a chosen value has too large a recipe. The results are then
  /// incomplete, and must not be used.
  bool run(Budget &Steps);

  const Recipe &operator[](RecipeIndex Index) const { return Recipes[Index]; }
  /// Returns the recipes of Value, sorted. An undefined or null value has none.
  ArrayRef<RecipeIndex> of(Id Value);
  /// Whether Value is a choice, or is derived from one.
  bool isChosen(Id Value) const { return Chosen.contains(Value); }
  /// Returns the chosen operands of I, sorted and without repeats.
  SmallVector<Id, 2> chosenOperands(const Instruction &I) const;
  /// Returns the reachable blocks, in reverse postorder.
  ArrayRef<Node> order() const { return Order; }
  bool isReachable(Node Block) const { return Ranks[Block] != NoNode; }
  /// Returns the position of Block in order().
  Node rank(Node Block) const { return Ranks[Block]; }

  /// Whether I makes a pointer or handle from others, and would give the same
  /// one if it ran again.
  bool derives(const Instruction &I) const;
  /// Returns the pointers and handles among the operands of I, in order.
  SmallVector<Id, 2> sourcesOf(const Instruction &I) const;
  /// Returns the recipe that I has when its sources have the recipes Sources,
  /// or none if that would be too large.
  RecipeIndex derive(const Instruction &I, ArrayRef<RecipeIndex> Sources);

private:
  /// What a recipe does with an operand that is no pointer or handle.
  enum class OperandRole : uint8_t {
    /// It is part of the recipe, and used as it is.
    Fixed,
    /// It is a hole, which different values may fill.
    SharedHole,
    /// It is a hole, so that a phi can carry it to a use that it does not
    /// dominate. But instructions share the recipe only if they have the same
    /// value in it, so that no phi mixes two values.
    ExclusiveHole,
  };

  bool isPointerOrHandle(Id Value) const;
  bool needsUniformIndex(Id Pointee, spv::StorageClass Storage) const;
  bool canFillHole(Id Type) const;
  SmallVector<OperandRole> rolesOf(const Instruction &I) const;
  Id holeType(const Instruction &I, Id Operand);
  RecipeIndex root(const Instruction &I);
  RecipeIndex intern(Words Key, Recipe Candidate);
  bool update(const Instruction &I, Budget &Steps);

  const Module &M;
  const Function &F;
  const TypeClasses &Types;
  const Decorations &Decorated;
  std::vector<Node> Order;
  Table<Node, Node> Ranks;
  Table<RecipeIndex, Recipe> Recipes;
  /// Equal recipes have equal keys, and so share an index.
  std::map<Words, RecipeIndex> RecipeOfKey;
  /// This is a std::map because `of` hands out references into it.
  std::map<Id, SmallVector<RecipeIndex, 1>> RecipesOfValue;
  DenseSet<Id> Chosen;
  /// The first type of index that was seen with each width. An index means the
  /// same whether its type is signed or not, so all holes of a width use it.
  std::map<uint32_t, Id> IndexTypes;
};

} // namespace structurize

#endif

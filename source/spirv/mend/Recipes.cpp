// The recipes of a choice are those of all its options, and the recipes of a
// derived value are its instruction applied to each recipe of its sources:
//
//     p = &a[i]             a[_]
//     q = &a[j]             a[_]
//     r = phi(p, q, &b)     a[_], b
//     s = &r->x             a[_].x, b.x
//
// A phi in a loop depends on later values, so the chosen values are updated in
// reverse postorder until none gains a recipe. The sets only grow, recipes have
// a maximum size, and equal ones are interned, so this ends. The sets can still
// become exponentially large, which is what the budget is for.

#include "spirv/mend/Recipes.h"

#include "spirv/meaning/Operations.h"

namespace structurize {

/// This is far above the size of real access chains. It also ends a cycle such
/// as that of an image which is taken from the sampled image made of it.
static constexpr unsigned MaxRecipeSize = 32;

namespace {

/// In the key of a recipe, this says how to read the two words that follow it
/// for each id operand.
enum RecipeKeyTag : uint32_t { KeySource, KeyHole, KeySmallIndex, KeyFixedId };

} // namespace

bool isUnchoosable(TypeKind Kind) {
  using enum TypeKind;
  return llvm::is_contained({Pointer, Resource, Handle, KernelHandle}, Kind);
}

SmallVector<Id, 2> optionsOf(const Instruction &Choice) {
  assert(isChoice(Choice) && "expected a phi or a select");
  if (Choice.is(Op::OpSelect))
    return {Choice.id(4), Choice.id(5)};
  SmallVector<Id, 2> Values;
  for (size_t Word = 3; Word < Choice.size(); Word += 2)
    Values.push_back(Choice.id(Word));
  return Values;
}

void forEachCombination(ArrayRef<size_t> Counts,
                        function_ref<void(ArrayRef<size_t>)> Visit) {
  if (llvm::is_contained(Counts, 0U))
    return;
  SmallVector<size_t, 2> Picks(Counts.size());
  while (true) {
    Visit(Picks);
    size_t Digit = 0;
    while (Digit < Counts.size() && ++Picks[Digit] == Counts[Digit])
      Picks[Digit++] = 0;
    if (Digit == Counts.size())
      return;
  }
}

RecipeAnalysis::RecipeAnalysis(const Module &M, const Function &F, Patch &Edits)
    : M(M), F(F), Types(Edits.types()), Decorated(Edits.decorations()),
      Order(reversePostorder(F.Graph)), Ranks(rankBlocks(F)) {}

bool RecipeAnalysis::isPointerOrHandle(Id Value) const {
  return isUnchoosable(Types.kind(M.typeOf(Value))) &&
         !M.definition(Value, Op::OpFunction);
}

bool RecipeAnalysis::derives(const Instruction &I) const {
  if (!isPointerOrHandle(I.Result) || isChoice(I))
    return false;
  return I.is(Op::OpLoad) ? Types.kind(M.typeOf(I.id(3))) == TypeKind::Resource
                          : derivesFromOperands(I.opcode());
}

SmallVector<Id, 2> RecipeAnalysis::sourcesOf(const Instruction &I) const {
  SmallVector<Id, 2> Sources;
  for (uint16_t Word : M.idOperands(I))
    if (isPointerOrHandle(I.id(Word)))
      Sources.push_back(I.id(Word));
  return Sources;
}

SmallVector<Id, 2> RecipeAnalysis::chosenOperands(const Instruction &I) const {
  SmallVector<Id, 2> Operands;
  for (uint16_t Word : M.idOperands(I))
    if (!isMerge(I.opcode()) && isChosen(I.id(Word)))
      Operands.push_back(I.id(Word));
  llvm::sort(Operands);
  Operands.erase(llvm::unique(Operands), Operands.end());
  return Operands;
}

/// Whether an index into Pointee selects among descriptors or push constants.
bool RecipeAnalysis::needsUniformIndex(Id Pointee,
                                       spv::StorageClass Storage) const {
  using enum spv::StorageClass;
  if (Storage != Uniform && Storage != StorageBuffer)
    return Storage == UniformConstant || Storage == PushConstant;
  return Decorated.traits(M.elementOf(Pointee)->Result).has(Traits::IsBlock);
}

/// Whether Type is that of an index or of the coordinates of a texel, and a phi
/// can carry it.
bool RecipeAnalysis::canFillHole(Id Type) const {
  const Instruction *Vector = M.definition(Type, Op::OpTypeVector);
  return M.definition(Vector && (*Vector)[3] <= 4 ? Vector->id(2) : Type,
                      Op::OpTypeInt) &&
         Types.kind(Type) == TypeKind::Plain;
}

/// Returns the role of each word of I. Only the array indices of access chains
/// can be shared holes, and not all of them: an index into descriptors or push
/// constants has to be uniform unless it is marked NonUniform, and may need a
/// capability unless it is a constant. A phi of two such indices would be
/// neither uniform nor constant.
SmallVector<RecipeAnalysis::OperandRole>
RecipeAnalysis::rolesOf(const Instruction &I) const {
  SmallVector<OperandRole> Roles(I.size(), OperandRole::Fixed);
  for (uint16_t Word : M.idOperands(I))
    if (const Instruction &Operand = *M.definition(I.id(Word));
        Operand.InBlock != NoNode && canFillHole(Operand.Type))
      Roles[Word] = OperandRole::ExclusiveHole;
  const Instruction *Base = M.definition(M.typeOf(I.id(3)), Op::OpTypePointer);
  if (!Base || (!I.is(Op::OpAccessChain) && !I.is(Op::OpInBoundsAccessChain)))
    return Roles;

  auto IsNonUniform = [&](Id Value) {
    return Decorated.traits(Value).has(Traits::NonUniform);
  };
  const Instruction *Indexed = M.definition(Base->id(3));
  for (size_t Word = 4; Word < I.size() && Indexed; ++Word) {
    Id IndexValue = I.id(Word);
    if (Indexed->is(Op::OpTypeStruct)) {
      Indexed = M.definition(
          Indexed->id(2 + M.scalarConstant(IndexValue).value_or(0)));
      continue;
    }
    if (canFillHole(M.typeOf(IndexValue)) &&
        (IsNonUniform(I.Result) ||
         !needsUniformIndex(Indexed->Result,
                            static_cast<spv::StorageClass>((*Base)[2]))))
      Roles[Word] = OperandRole::SharedHole;
    Indexed = M.definition(Indexed->id(2));
  }
  return Roles;
}

Id RecipeAnalysis::holeType(const Instruction &I, Id Operand) {
  Id Type = M.typeOf(Operand);
  if (!isAccessChain(I.opcode()) || !M.definition(Type, Op::OpTypeInt))
    return Type;
  return IndexTypes.try_emplace((*M.definition(Type))[2], Type).first->second;
}

RecipeIndex RecipeAnalysis::intern(Words Key, Recipe Candidate) {
  auto [It, IsNew] = RecipeOfKey.try_emplace(std::move(Key), Recipes.nextKey());
  if (IsNew)
    Recipes.add(std::move(Candidate));
  return It->second;
}

RecipeIndex RecipeAnalysis::root(const Instruction &I) {
  Recipe Root{.Model = &I, .IsRoot = true};
  if (I.InBlock != NoNode)
    Root.FixedValues.push_back(&I);
  return intern({I.Result}, std::move(Root));
}

RecipeIndex RecipeAnalysis::derive(const Instruction &I,
                                   ArrayRef<RecipeIndex> Sources) {
  ArrayRef<const Instruction *> Annotations = Decorated.of(I.Result);
  if (I.is(Op::OpCopyObject) && Annotations.empty() && Sources.size() == 1)
    return Sources[0];
  Recipe Derived{&I};
  Derived.IsNonUniform = Decorated.traits(I.Result).has(Traits::NonUniform);
  SmallVector<OperandRole> Roles = rolesOf(I);
  // The key is the instruction with its result and id operands blanked, then
  // three words for each of those operands, and then its decorations.
  Words Key = I.words().vec();
  Key[2] = 0;
  for (uint16_t Word : M.idOperands(I)) {
    const Instruction &Operand = *M.definition(I.id(Word));
    Key[Word] = 0;
    if (isPointerOrHandle(Operand.Result)) {
      RecipeIndex Inner = Sources.consume_front();
      Derived.Operands.push_back({Word, Inner});
      Derived.Size += Recipes[Inner].Size;
      Derived.IsNonUniform |= Recipes[Inner].IsNonUniform;
      Derived.Holes.append(Recipes[Inner].Holes);
      Derived.FixedValues.append(Recipes[Inner].FixedValues);
      Key.insert(Key.end(), {KeySource, Inner, 0});
    } else if (Roles[Word] != OperandRole::Fixed) {
      Derived.Operands.push_back({Word});
      Derived.Holes.push_back(holeType(I, Operand.Result));
      Key.insert(
          Key.end(),
          {KeyHole, Derived.Holes.back(),
           Roles[Word] == OperandRole::SharedHole ? NoId : Operand.Result});
    } else if (std::optional<uint64_t> Bits = M.scalarConstant(Operand.Result);
               Bits && *Bits <= INT8_MAX && isAccessChain(I.opcode())) {
      // Compilers declare the number of one member in several integer types.
      // Up to INT8_MAX, the bits mean the same in all of them.
      Key.insert(Key.end(), {KeySmallIndex, static_cast<uint32_t>(*Bits), 0});
    } else {
      Key.insert(Key.end(), {KeyFixedId, Operand.Result, 0});
      if (Operand.InBlock != NoNode)
        Derived.FixedValues.push_back(&Operand);
    }
    Derived.Size += isPointerOrHandle(Operand.Result) ? 0 : 1;
  }
  for (const Instruction *Annotation : Annotations) {
    Key.push_back((*Annotation)[0]);
    llvm::append_range(Key, Annotation->is(Op::OpGroupDecorate)
                                ? Annotation->words().slice(1, 1)
                                : Annotation->words().drop_front(2));
  }
  return Derived.Size > MaxRecipeSize
             ? RecipeIndex::none()
             : intern(std::move(Key), std::move(Derived));
}

ArrayRef<RecipeIndex> RecipeAnalysis::of(Id Value) {
  auto [It, IsNew] = RecipesOfValue.try_emplace(Value);
  const Instruction &I = *M.definition(Value);
  // An access through an undefined or null pointer is undefined, so those need
  // no recipe. Any other value that `update` does not handle is a root.
  if (IsNew && !I.is(Op::OpUndef) && !I.is(Op::OpConstantNull) &&
      (I.InBlock == NoNode || (!derives(I) && !isChoice(I))))
    It->second.push_back(root(I));
  return It->second;
}

/// Computes the recipes of I from those that its operands have so far. Returns
/// whether it has gained one. To give up, it leaves Steps exceeded.
bool RecipeAnalysis::update(const Instruction &I, Budget &Steps) {
  SmallVector<RecipeIndex, 1> NewSet;
  if (isChoice(I)) {
    for (auto [Index, Option] : llvm::enumerate(optionsOf(I))) {
      if (I.is(Op::OpPhi) && !isReachable(M.block(F, I.id(4 + 2 * Index))))
        continue;
      if (!Steps.spend(1 + of(Option).size()))
        return false;
      llvm::append_range(NewSet, of(Option));
    }
  } else {
    SmallVector<Id, 2> Sources = sourcesOf(I);
    SmallVector<size_t, 2> Counts;
    uint64_t Cost = I.size();
    for (Id Source : Sources) {
      Counts.push_back(of(Source).size());
      Cost = std::min<uint64_t>(Cost * Counts.back(), INT32_MAX);
    }
    if (!Steps.spend(Cost))
      return false;
    forEachCombination(Counts, [&](ArrayRef<size_t> Picks) {
      SmallVector<RecipeIndex, 2> Inner;
      for (auto [Source, Pick] : llvm::zip(Sources, Picks))
        Inner.push_back(of(Source)[Pick]);
      // A value that is too large for a recipe can serve as a root, unless it
      // is chosen: a chosen value is going to be erased.
      RecipeIndex Derived = derive(I, Inner);
      if (Derived.isNone() && isChosen(I.Result))
        Steps.exhaust();
      NewSet.push_back(Derived.isNone() ? root(I) : Derived);
    });
  }
  llvm::sort(NewSet);
  NewSet.erase(llvm::unique(NewSet), NewSet.end());
  SmallVector<RecipeIndex, 1> &Set = RecipesOfValue[I.Result];
  return std::exchange(Set, std::move(NewSet)).size() != Set.size();
}

bool RecipeAnalysis::run(Budget &Steps) {
  // A value that is not chosen depends on no choice, so one update is enough.
  std::vector<const Instruction *> ChosenDefinitions;
  for (Node Block : Order)
    for (const Instruction &I : F.Blocks[Block].Body) {
      if (!isPointerOrHandle(I.Result) || (!isChoice(I) && !derives(I)))
        continue;
      if (isChoice(I) || llvm::any_of(sourcesOf(I), [&](Id Source) {
            return isChosen(Source);
          })) {
        Chosen.insert(I.Result);
        ChosenDefinitions.push_back(&I);
      } else {
        update(I, Steps);
      }
    }
  for (bool Grew = true; !Steps.isExceeded() && std::exchange(Grew, false);)
    for (const Instruction *I : ChosenDefinitions)
      Grew |= !Steps.isExceeded() && update(*I, Steps);
  return !Steps.isExceeded();
}

} // namespace structurize

// Finds the recipes of each value, by sweeps in reverse postorder until no
// choice gains one.

#include "mend/Recipes.h"

#include "meaning/Operations.h"

namespace structurize {

/// Far above real chains. It also ends a cycle such as that of an image taken
/// from the sampled image that was made of it.
static constexpr unsigned MaxSize = 32;

bool isUnchoosable(TypeKind Kind) {
  using enum TypeKind;
  return llvm::is_contained({Pointer, Resource, Handle, KernelHandle}, Kind);
}

SmallVector<Id, 2> optionsOf(const Instruction &Choice) {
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
    size_t Place = 0;
    while (Place < Counts.size() && ++Picks[Place] == Counts[Place])
      Picks[Place++] = 0;
    if (Place == Counts.size())
      return;
  }
}

Recipes::Recipes(const Module &M, const Function &F, Patch &Edits)
    : M(M), F(F), Types(Edits.types()), Decorated(Edits.decorations()),
      Order(reversePostorder(F.Graph)), Ranks(rankBlocks(F)) {}

bool Recipes::isOpaque(Id Value) const {
  return isUnchoosable(Types.kind(M.typeOf(Value))) &&
         !M.definition(Value, Op::OpFunction);
}

bool Recipes::derives(const Instruction &I) const {
  if (!isOpaque(I.Result) || isChoice(I))
    return false;
  return I.is(Op::OpLoad) ? Types.kind(M.typeOf(I.id(3))) == TypeKind::Resource
                          : derivesFromOperands(I.opcode());
}

SmallVector<Id, 2> Recipes::sourcesOf(const Instruction &I) const {
  SmallVector<Id, 2> Sources;
  for (uint16_t Word : M.idOperands(I))
    if (isOpaque(I.id(Word)))
      Sources.push_back(I.id(Word));
  return Sources;
}

SmallVector<Id, 2> Recipes::chosenOperands(const Instruction &I) const {
  SmallVector<Id, 2> Found;
  for (uint16_t Word : M.idOperands(I))
    if (!isMerge(I.opcode()) && isChosen(I.id(Word)))
      Found.push_back(I.id(Word));
  llvm::sort(Found);
  Found.erase(llvm::unique(Found), Found.end());
  return Found;
}

bool Recipes::needsUniformIndex(Id Pointee, spv::StorageClass Storage) const {
  using enum spv::StorageClass;
  if (Storage != Uniform && Storage != StorageBuffer)
    return Storage == UniformConstant || Storage == PushConstant;
  return Decorated.traits(M.elementOf(Pointee)->Result).has(Traits::IsBlock);
}

/// An index, or the coordinates of a texel.
bool Recipes::fillsHole(Id Type) const {
  const Instruction *Vector = M.definition(Type, Op::OpTypeVector);
  return M.definition(Vector && (*Vector)[3] <= 4 ? Vector->id(2) : Type,
                      Op::OpTypeInt) &&
         Types.kind(Type) == TypeKind::Plain;
}

/// By word. An index into descriptors or push constants has to be uniform
/// unless it says otherwise, and may need a capability unless it is a constant.
/// A phi of two such indices would be neither.
SmallVector<Recipes::Role> Recipes::rolesOf(const Instruction &I) const {
  SmallVector<Role> Roles(I.size(), Role::Fixed);
  for (uint16_t Word : M.idOperands(I))
    if (const Instruction &Operand = *M.definition(I.id(Word));
        Operand.InBlock != NoNode && fillsHole(Operand.Type))
      Roles[Word] = Role::OwnHole;
  const Instruction *Base = M.definition(M.typeOf(I.id(3)), Op::OpTypePointer);
  if (!Base || (!I.is(Op::OpAccessChain) && !I.is(Op::OpInBoundsAccessChain)))
    return Roles;

  auto IsNonUniform = [&](Id Own) {
    return Decorated.traits(Own).has(Traits::NonUniform);
  };
  const Instruction *Held = M.definition(Base->id(3));
  for (size_t Word = 4; Word < I.size() && Held; ++Word) {
    Id Picked = I.id(Word);
    if (Held->is(Op::OpTypeStruct)) {
      Held = M.definition(Held->id(2 + M.scalarConstant(Picked).value_or(0)));
      continue;
    }
    if (fillsHole(M.typeOf(Picked)) &&
        (IsNonUniform(I.Result) ||
         !needsUniformIndex(Held->Result,
                            static_cast<spv::StorageClass>((*Base)[2]))))
      Roles[Word] = Role::Hole;
    Held = M.definition(Held->id(2));
  }
  return Roles;
}

Id Recipes::holeType(const Instruction &I, Id Operand) {
  Id Own = M.typeOf(Operand);
  if (!isAccessChain(I.opcode()) || !M.definition(Own, Op::OpTypeInt))
    return Own;
  return IndexTypes.try_emplace((*M.definition(Own))[2], Own).first->second;
}

RecipeIndex Recipes::intern(Words Key, Recipe Own) {
  auto [Found, IsNew] = Known.try_emplace(std::move(Key), All.nextKey());
  if (IsNew)
    All.add(std::move(Own));
  return Found->second;
}

RecipeIndex Recipes::root(const Instruction &I) {
  Recipe Own{&I, true};
  if (I.InBlock != NoNode)
    Own.Needs.push_back(&I);
  return intern({I.Result}, std::move(Own));
}

RecipeIndex Recipes::derive(const Instruction &I,
                            ArrayRef<RecipeIndex> Sources) {
  ArrayRef<const Instruction *> Marks = Decorated.of(I.Result);
  if (I.is(Op::OpCopyObject) && Marks.empty() && Sources.size() == 1)
    return Sources[0];
  Recipe Own{&I};
  Own.IsNonUniform = Decorated.traits(I.Result).has(Traits::NonUniform);
  SmallVector<Role> Roles = rolesOf(I);
  Words Key = I.words().vec();
  Key[2] = 0;
  for (uint16_t Word : M.idOperands(I)) {
    const Instruction &Operand = *M.definition(I.id(Word));
    Key[Word] = 0;
    if (isOpaque(Operand.Result)) {
      RecipeIndex Inner = Sources.consume_front();
      Own.Parts.push_back({Word, Inner});
      Own.Size += All[Inner].Size;
      Own.IsNonUniform |= All[Inner].IsNonUniform;
      Own.Holes.append(All[Inner].Holes);
      Own.Needs.append(All[Inner].Needs);
      Key.insert(Key.end(), {0, Inner, 0});
    } else if (Roles[Word] != Role::Fixed) {
      Own.Parts.push_back({Word});
      Own.Holes.push_back(holeType(I, Operand.Result));
      Key.insert(Key.end(),
                 {1, Own.Holes.back(),
                  Roles[Word] == Role::Hole ? NoId : Operand.Result});
    } else if (std::optional<uint64_t> Bits = M.scalarConstant(Operand.Result);
               Bits && *Bits <= INT8_MAX && isAccessChain(I.opcode())) {
      // Compilers declare the number of a member in several types.
      Key.insert(Key.end(), {2, static_cast<uint32_t>(*Bits), 0});
    } else {
      Key.insert(Key.end(), {3, Operand.Result, 0});
      if (Operand.InBlock != NoNode)
        Own.Needs.push_back(&Operand);
    }
    Own.Size += isOpaque(Operand.Result) ? 0 : 1;
  }
  for (const Instruction *Mark : Marks) {
    Key.push_back((*Mark)[0]);
    llvm::append_range(Key, Mark->is(Op::OpGroupDecorate)
                                ? Mark->words().slice(1, 1)
                                : Mark->words().drop_front(2));
  }
  return Own.Size > MaxSize ? RecipeIndex::none()
                            : intern(std::move(Key), std::move(Own));
}

ArrayRef<RecipeIndex> Recipes::of(Id Value) {
  auto [Found, IsNew] = Sets.try_emplace(Value);
  const Instruction &I = *M.definition(Value);
  // No access through a null pointer is defined either.
  if (IsNew && !I.is(Op::OpUndef) && !I.is(Op::OpConstantNull) &&
      (I.InBlock == NoNode || (!derives(I) && !isChoice(I))))
    Found->second.push_back(root(I));
  return Found->second;
}

/// Returns whether I has gained a recipe. Allowance turns negative to give up.
bool Recipes::grow(const Instruction &I, int64_t &Allowance) {
  SmallVector<RecipeIndex, 1> Found;
  if (isChoice(I)) {
    for (auto [Index, Option] : llvm::enumerate(optionsOf(I))) {
      if (I.is(Op::OpPhi) && !isLive(M.block(F, I.id(4 + 2 * Index))))
        continue;
      Allowance -= 1 + std::ssize(of(Option));
      if (Allowance < 0)
        return false;
      llvm::append_range(Found, of(Option));
    }
  } else {
    SmallVector<Id, 2> Sources = sourcesOf(I);
    SmallVector<size_t, 2> Counts;
    int64_t Cost = std::ssize(I.words());
    for (Id Source : Sources) {
      Counts.push_back(of(Source).size());
      Cost = std::min<int64_t>(Cost * Counts.back(), INT32_MAX);
    }
    Allowance -= Cost;
    if (Allowance < 0)
      return false;
    forEachCombination(Counts, [&](ArrayRef<size_t> Picks) {
      SmallVector<RecipeIndex, 2> Inner;
      for (auto [Source, Pick] : llvm::zip(Sources, Picks))
        Inner.push_back(of(Source)[Pick]);
      RecipeIndex Own = derive(I, Inner);
      if (Own.isNone() && isChosen(I.Result))
        Allowance = -1;
      Found.push_back(Own.isNone() ? root(I) : Own);
    });
  }
  llvm::sort(Found);
  Found.erase(llvm::unique(Found), Found.end());
  SmallVector<RecipeIndex, 1> &Set = Sets[I.Result];
  return std::exchange(Set, std::move(Found)).size() != Set.size();
}

bool Recipes::findAll(int64_t &Allowance) {
  std::vector<const Instruction *> Changing;
  for (Node Block : Order)
    for (const Instruction &I : F.Blocks[Block].Body) {
      if (!isOpaque(I.Result) || (!isChoice(I) && !derives(I)))
        continue;
      if (isChoice(I) ||
          llvm::any_of(sourcesOf(I), [&](Id Own) { return isChosen(Own); })) {
        Chosen.insert(I.Result);
        Changing.push_back(&I);
      } else {
        grow(I, Allowance);
      }
    }
  for (bool Grew = true; Allowance >= 0 && std::exchange(Grew, false);)
    for (const Instruction *I : Changing)
      Grew |= Allowance >= 0 && grow(*I, Allowance);
  return Allowance >= 0;
}

} // namespace structurize

// A logical pointer cannot pass through a phi, but the integers that it was
// computed from can. So each choice is replaced by carriers: phis or selects of
// the values in the holes of its recipes and, if it has several recipes, of a
// tag that says which one applies. The pointer is rematerialized from those at
// each use, under a branch on the tag:
//
//     p = phi(&a[i], &a[j], &b)        t = phi(A, A, B); k = phi(i, j, 0)
//     store p, x                =>     if (t == A) store &a[k], x
//                                      else        store &b, x
//
// Here A and B are the indices of the recipes `a[_]` and `b`. The use gets the
// same pointer as before, because a recipe holds only instructions that give
// the same result whenever they run, and the carriers take the same edges that
// the pointer took.
//
// One pass in reverse postorder finds the alternatives of each value from those
// of its operands. Only the operands of a loop's phis have to wait until the
// end.

#include "spirv/mend/ChoiceReplacer.h"

#include "spirv/mend/BlockSplitter.h"
#include "spirv/mend/ConvergentUsers.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <functional>

namespace structurize {
namespace {

/// One form that a pointer or handle can have at run time: a recipe with values
/// in its holes, and the condition under which it applies.
struct Alternative {
  RecipeIndex Index;
  /// The value in each hole of the recipe.
  SmallVector<Id, 2> Fillings;
  /// Pairs of a tag and a number. The alternative applies where every tag
  /// equals its number.
  SmallVector<std::pair<Id, uint32_t>, 1> Guards;
};
using Alternatives = SmallVector<Alternative, 1>;

/// Names one carrier of a choice. Only one recipe applies at a time, so the nth
/// holes of a type in all recipes share a carrier.
struct CarrierKey {
  /// NoId stands for the tag.
  Id Type;
  unsigned Ordinal = 0;

  bool isTag() const { return Type == NoId; }
  friend bool operator==(CarrierKey, CarrierKey) = default;
  friend bool operator<(CarrierKey A, CarrierKey B) {
    return std::pair(A.Type, A.Ordinal) < std::pair(B.Type, B.Ordinal);
  }
};
constexpr CarrierKey TagCarrier{NoId};

class ChoiceReplacer {
public:
  ChoiceReplacer(MendContext &Context, const Function &F,
                 RecipeAnalysis &Recipes,
                 DenseMap<const Instruction *, UserRemedy> Remedies)
      : M(Context.M), Edits(Context.Edits), F(F), Remedies(std::move(Remedies)),
        Recipes(Recipes), Splitter(M, F, Edits) {}

  void run(ArrayRef<const Instruction *> AmbiguousUsers) {
    for (const Instruction *User : AmbiguousUsers)
      if (Remedies.at(User) == UserRemedy::Branch)
        Splitter.willSplitAt(*User);
    for (Node Block : Recipes.order()) {
      Rematerialized.clear();
      for (const Instruction &I : F.Blocks[Block].Body)
        visit(I);
    }
    for (const auto &Finish : DeferredPhis)
      Finish();
    Splitter.finish();
  }

private:
  void visit(const Instruction &I) {
    if (Recipes.isChosen(I.Result))
      Edits.erase(I);
    if (Recipes.derives(I))
      deriveAlternatives(I);
    else if (Recipes.isChosen(I.Result))
      replaceChoice(I);
    else if (!dropIfUndescribable(I) && !Recipes.chosenOperands(I).empty())
      replaceUses(I);
  }

  /// Debug information must not cost a branch. This erases a non-semantic
  /// instruction that would need one, or that uses another which was erased.
  bool dropIfUndescribable(const Instruction &I) {
    if (!isNonSemantic(M, I) ||
        llvm::none_of(M.idOperands(I), [&](uint16_t Word) {
          return DroppedDebugInfo.contains(I.id(Word)) ||
                 (Recipes.isChosen(I.id(Word)) &&
                  Recipes.of(I.id(Word)).size() != 1);
        }))
      return false;
    DroppedDebugInfo.insert(I.Result);
    Edits.erase(I);
    return true;
  }

  /// A value that the pass has not given alternatives is a root, or undefined.
  const Alternatives &alternativesOf(Id Value) {
    auto [It, IsNew] = AlternativesOfValue.try_emplace(Value);
    if (IsNew)
      for (RecipeIndex Root : Recipes.of(Value))
        It->second.push_back({Root});
    return It->second;
  }

  /// Visits each combination of one alternative for each of Values.
  void forEachCase(ArrayRef<Id> Values,
                   function_ref<void(ArrayRef<const Alternative *>)> Visit) {
    SmallVector<size_t, 2> Counts;
    for (Id Value : Values)
      Counts.push_back(alternativesOf(Value).size());
    forEachCombination(Counts, [&](ArrayRef<size_t> Picks) {
      SmallVector<const Alternative *, 2> Picked;
      for (auto [Value, Pick] : llvm::zip(Values, Picks))
        Picked.push_back(&alternativesOf(Value)[Pick]);
      Visit(Picked);
    });
  }

  /// Applies I to each combination of the alternatives of its sources.
  void deriveAlternatives(const Instruction &I) {
    Alternatives Results;
    forEachCase(
        Recipes.sourcesOf(I), [&](ArrayRef<const Alternative *> Sources) {
          SmallVector<RecipeIndex, 2> Inner;
          Alternative Derived;
          for (const Alternative *Source : Sources) {
            Inner.push_back(Source->Index);
            Derived.Guards.append(Source->Guards);
          }
          Derived.Index = Recipes.derive(I, Inner);
          if (Derived.Index.isNone()) {
            // I is too large for a recipe, and serves as a root.
            Derived = {Recipes.of(I.Result)[0]};
          } else if (Inner.size() == 1 && Derived.Index == Inner[0]) {
            // I is a plain copy.
            Derived = *Sources[0];
          } else {
            for (Recipe::Operand Operand : Recipes[Derived.Index].Operands)
              if (Operand.Inner.isNone())
                Derived.Fillings.push_back(I.id(Operand.Word));
              else
                Derived.Fillings.append(Sources.consume_front()->Fillings);
          }
          Results.push_back(std::move(Derived));
        });
    AlternativesOfValue[I.Result] = std::move(Results);
  }

  Id zero(Id Type) {
    return Edits.additions().declare(Op::OpConstantNull, Type, {});
  }

  /// Returns an alternative without a recipe that applies where all of Picked
  /// do.
  static Alternative conjoinGuards(ArrayRef<const Alternative *> Picked) {
    Alternative Conjunction;
    for (const Alternative *Case : Picked)
      Conjunction.Guards.append(Case->Guards);
    return Conjunction;
  }

  /// Returns a boolean that is true where Guarded applies.
  Id emitGuard(const Alternative &Guarded, Words &Into) {
    Id Bool = Edits.additions().boolType();
    Id Conjunction;
    for (auto [Tag, Number] : Guarded.Guards) {
      Id Holds = Edits.emit(Into, Op::OpIEqual, Bool,
                            {Tag, Edits.additions().word(Number)});
      Conjunction = Conjunction == 0 ? Holds
                                     : Edits.emit(Into, Op::OpLogicalAnd, Bool,
                                                  {Conjunction, Holds});
    }
    return Conjunction;
  }

  /// Before SPIR-V 1.4, a select of vectors needs a vector of conditions.
  Id splat(Id Condition, Id Selected, Words &Into) {
    const Instruction *Vector = M.definition(Selected, Op::OpTypeVector);
    if (!Vector)
      return Condition;
    Id Bool = Edits.additions().boolType();
    return Edits.emit(
        Into, Op::OpCompositeConstruct,
        Edits.additions().declare(Op::OpTypeVector, NoId, {Bool, (*Vector)[3]}),
        SmallVector<uint32_t>((*Vector)[3], Condition));
  }

  /// Returns a value that equals the nth of Values where the nth of Cases
  /// applies. NoId among Values means that any value will do in that case, and
  /// is returned if that holds for all.
  Id emitSelectChain(ArrayRef<Alternative> Cases, ArrayRef<Id> Values, Id Type,
                     Words &Into) {
    Id Picked;
    for (auto [Guarded, Value] : llvm::zip(Cases, Values))
      if (Picked == 0)
        Picked = Value;
      else if (Value != 0 && Value != Picked)
        Picked = emitSelect(Guarded, Value, Picked, Type, Into);
    return Picked;
  }

  Id emitSelect(const Alternative &Guarded, Id IfTaken, Id Otherwise, Id Type,
                Words &Into) {
    return emitCarrier(
        Into, Op::OpSelect, Type,
        {splat(emitGuard(Guarded, Into), Type, Into), IfTaken, Otherwise});
  }

  Id emitCarrier(Words &Into, Op Opcode, Id Type, ArrayRef<uint32_t> Operands) {
    Id Result = Edits.emit(Into, Opcode, Type, Operands);
    Edits.additions().decorateCarrier(Result, Edits.types().isFloat(Type), {});
    return Result;
  }

  /// Returns a value that equals the nth of Numbers where the nth of Cases
  /// applies. It reuses the tag that guards the cases if that is such a value.
  Id emitTag(ArrayRef<Alternative> Cases, ArrayRef<uint32_t> Numbers,
             Words &Into) {
    auto IsTagged = [&](auto Pair) {
      const auto &[Guarded, Number] = Pair;
      return Guarded.Guards.size() == 1 && Guarded.Guards[0].second == Number &&
             Guarded.Guards[0].first == Cases[0].Guards[0].first;
    };
    if (!Cases.empty() && llvm::all_of(llvm::zip(Cases, Numbers), IsTagged))
      return Cases[0].Guards[0].first;
    return emitSelectChain(
        Cases,
        llvm::map_to_vector(
            Numbers, [&](uint32_t N) { return Edits.additions().word(N); }),
        Edits.additions().wordType(), Into);
  }

  /// Returns the carrier that each hole of a recipe uses.
  SmallVector<CarrierKey, 2> keysOfHoles(RecipeIndex Index) const {
    SmallVector<CarrierKey, 2> Keys;
    ArrayRef<Id> Holes = Recipes[Index].Holes;
    for (auto [Hole, Type] : llvm::enumerate(Holes))
      Keys.push_back({Type, static_cast<unsigned>(
                                llvm::count(Holes.take_front(Hole), Type))});
    return Keys;
  }

  /// Returns what the pointer or handle Value passes to a carrier, or NoId if
  /// any value will do.
  Id valueFor(Id Value, CarrierKey Key, Words &Into) {
    const Alternatives &Cases = alternativesOf(Value);
    if (Key.isTag())
      return emitTag(Cases,
                     llvm::map_to_vector(Cases,
                                         [](const Alternative &Case) {
                                           return uint32_t(Case.Index);
                                         }),
                     Into);
    SmallVector<Id> Values;
    for (const Alternative &Case : Cases) {
      SmallVector<CarrierKey, 2> Keys = keysOfHoles(Case.Index);
      size_t Hole = llvm::find(Keys, Key) - Keys.begin();
      Id Filling = Hole < Keys.size() ? Case.Fillings[Hole] : NoId;
      // An index of the input may differ from its hole in signedness. A value
      // that M does not define was added here, with the right type.
      if (M.definition(Filling) && M.typeOf(Filling) != Key.Type)
        Filling = Edits.emit(Into, Op::OpBitcast, Key.Type, {Filling});
      Values.push_back(Filling);
    }
    return emitSelectChain(Cases, Values, Key.Type, Into);
  }

  /// Returns what each option of Choice passes to a carrier. For a phi, the
  /// code that computes it goes to the end of the predecessor.
  SmallVector<Id> incomingValues(const Instruction &Choice, CarrierKey Key) {
    SmallVector<Id> Incoming;
    for (auto [Index, Option] : llvm::enumerate(optionsOf(Choice))) {
      Node From = Choice.is(Op::OpPhi) ? M.block(F, Choice.id(4 + 2 * Index))
                                       : Choice.InBlock;
      Words &Into =
          Edits.before(Choice.is(Op::OpPhi) ? endOf(F.Blocks[From]) : Choice);
      Incoming.push_back(Recipes.isReachable(From) ? valueFor(Option, Key, Into)
                                                   : NoId);
    }
    return Incoming;
  }

  void writeCarrier(const Instruction &Choice, CarrierKey Key, Id Carrier,
                    ArrayRef<Id> Incoming) {
    Id Type = Key.isTag() ? Edits.additions().wordType() : Key.Type;
    SmallVector<uint32_t> Operands{Type, Carrier};
    if (Choice.is(Op::OpSelect))
      Operands.push_back(splat(Choice.id(3), Type, Edits.replacement(Choice)));
    for (auto [Index, Value] : llvm::enumerate(Incoming)) {
      Operands.push_back(Value != 0 ? Value : zero(Type));
      if (Choice.is(Op::OpPhi))
        Operands.push_back(
            Splitter.lastLabel(M.block(F, Choice.id(4 + 2 * Index))));
    }
    appendInstruction(Edits.replacement(Choice), Choice.opcode(), Operands);
  }

  /// Returns the value that carries Key in place of Choice. That is a new phi
  /// or select, unless all options are known to pass the same value. If
  /// IsDeferred, its operands are filled in after the pass.
  Id addCarrier(const Instruction &Choice, CarrierKey Key, bool IsDeferred,
                Traits Carried) {
    SmallVector<Id> Incoming;
    if (!IsDeferred) {
      Incoming = incomingValues(Choice, Key);
      if (Incoming[0] != 0 && llvm::all_equal(Incoming))
        return Incoming[0];
    }
    Additions &Added = Edits.additions();
    Id Carrier = Added.freshId();
    Added.decorateCarrier(Carrier, /*IsFloat=*/false, Carried);
    StringRef Name = M.name(Choice.Result);
    Added.name(Carrier, (Name.empty() ? "chosen" : Name) +
                            (Key.isTag() ? "_tag" : "_index"));
    if (IsDeferred)
      DeferredPhis.emplace_back([&Choice, Key, Carrier, this] {
        writeCarrier(Choice, Key, Carrier, incomingValues(Choice, Key));
      });
    else
      writeCarrier(Choice, Key, Carrier, Incoming);
    return Carrier;
  }

  /// Adds the carriers of Choice, and gives it one alternative for each recipe.
  void replaceChoice(const Instruction &Choice) {
    // A value that arrives by a back edge has not been visited yet.
    bool HasBackEdge =
        Choice.is(Op::OpPhi) &&
        llvm::any_of(F.Graph.predecessors(Choice.InBlock), [&](Node N) {
          return Recipes.isReachable(N) &&
                 Recipes.rank(N) >= Recipes.rank(Choice.InBlock);
        });
    ArrayRef<RecipeIndex> Set = Recipes.of(Choice.Result);
    Traits Carried{Edits.decorations().traits(Choice.Result).Bits &
                   Traits::NonUniform};
    for (RecipeIndex Index : Set)
      if (Recipes[Index].IsNonUniform)
        Carried.Bits |= Traits::NonUniform;
    Id Tag = Set.size() > 1
                 ? addCarrier(Choice, TagCarrier, HasBackEdge, Traits())
                 : NoId;
    std::map<CarrierKey, Id> Carriers;
    Alternatives Cases;
    for (RecipeIndex Index : Set) {
      Alternative &Case = Cases.emplace_back(Alternative{Index});
      if (Tag != 0)
        Case.Guards.emplace_back(Tag, Index);
      for (CarrierKey Key : keysOfHoles(Index)) {
        if (!Carriers.contains(Key))
          Carriers[Key] = addCarrier(Choice, Key, HasBackEdge, Carried);
        Case.Fillings.push_back(Carriers[Key]);
      }
    }
    AlternativesOfValue[Choice.Result] = std::move(Cases);
  }

  /// Appends the instructions of a recipe, taking the values for its holes from
  /// the front of Fillings. The size limit of recipes bounds the recursion.
  Id rematerialize(RecipeIndex Index, ArrayRef<Id> &Fillings, Words &Into) {
    const Recipe &Top = Recipes[Index];
    if (Top.IsRoot)
      return Top.Model->Result;
    Words CopyWords = Top.Model->words().vec();
    for (Recipe::Operand Operand : Top.Operands)
      CopyWords[Operand.Word] =
          Operand.Inner.isNone() ? Fillings.consume_front()
                                 : rematerialize(Operand.Inner, Fillings, Into);
    return Edits.clone(Into, *Top.Model, CopyWords);
  }

  Id rematerialize(const Alternative &Case, Words &Into) {
    ArrayRef<Id> Fillings = Case.Fillings;
    return rematerialize(Case.Index, Fillings, Into);
  }

  /// Rewrites I, which is no choice itself, to do without its chosen operands.
  void replaceUses(const Instruction &I) {
    SmallVector<Id, 2> Operands = Recipes.chosenOperands(I);
    if (llvm::any_of(Operands, [&](Id Operand) {
          return alternativesOf(Operand).size() > 1;
        })) {
      if (Remedies.at(&I) == UserRemedy::Branch)
        return branchAround(I, Operands);
      if (Remedies.at(&I) == UserRemedy::SampleAll)
        return sampleAll(I, Operands);
      for (Id Operand : Operands)
        if (alternativesOf(Operand).size() > 1)
          Rematerialized[Operand] = copyInAndOut(I, Operand);
    }
    Words &Into = Edits.beforeUse(I);
    for (uint16_t Word : M.idOperands(I))
      if (Id Value = I.id(Word); Recipes.isChosen(Value)) {
        if (!Rematerialized.contains(Value))
          Rematerialized[Value] = rematerialize(alternativesOf(Value)[0], Into);
        Edits.replacement(I)[Word] = Rematerialized[Value];
      }
  }

  /// Appends a copy of I in which each of Operands is rematerialized as Picked
  /// says. Returns the copy's result, or NoId if it has none.
  Id repeatUser(const Instruction &I, ArrayRef<Id> Operands,
                ArrayRef<const Alternative *> Picked, Words &Into) {
    llvm::SmallDenseMap<Id, Id> Remade;
    for (auto [Operand, Source] : llvm::zip(Operands, Picked))
      Remade[Operand] = rematerialize(*Source, Into);
    Words CopyWords = I.words().vec();
    for (uint16_t Word : M.idOperands(I))
      CopyWords[Word] = Remade.lookup_or(I.id(Word), I.id(Word));
    if (I.Result != 0)
      return Edits.clone(Into, I, CopyWords);
    llvm::append_range(Into, CopyWords);
    return NoId;
  }

  /// Carries out UserRemedy::SampleAll.
  void sampleAll(const Instruction &I, ArrayRef<Id> Operands) {
    Words &Into = Edits.before(I);
    Alternatives Conditions;
    SmallVector<Id> Samples;
    forEachCase(Operands, [&](ArrayRef<const Alternative *> Picked) {
      Conditions.push_back(conjoinGuards(Picked));
      Samples.push_back(repeatUser(I, Operands, Picked, Into));
    });
    Id Selected = emitSelectChain(Conditions, Samples, I.Type, Into);
    Edits.replacement(I).clear();
    appendInstruction(Edits.replacement(I), Op::OpCopyObject,
                      {I.Type, I.Result, Selected});
  }

  /// Carries out UserRemedy::CopyInAndOut for one argument. Returns the
  /// variable that the call gets in place of Chosen.
  Id copyInAndOut(const Instruction &Call, Id Chosen) {
    Id Type = M.definition(M.typeOf(Chosen))->id(3);
    Id Copy = Edits.emit(Edits.after(labelOf(F.Blocks.front())), Op::OpVariable,
                         M.typeOf(Chosen),
                         {static_cast<uint32_t>(spv::StorageClass::Function)});
    Edits.additions().decorateVariable(Copy, Type);
    Words &Before = Edits.before(Call);
    Words &After = Edits.after(Call);
    const Alternatives &Variables = alternativesOf(Chosen);
    SmallVector<Id> Contents;
    for (const Alternative &Variable : Variables)
      Contents.push_back(emitCarrier(Before, Op::OpLoad, Type,
                                     {rematerialize(Variable, Before)}));
    Id Passed = emitSelectChain(Variables, Contents, Type, Before);
    appendInstruction(Before, Op::OpStore, {Copy, Passed});
    Id Returned = emitCarrier(After, Op::OpLoad, Type, {Copy});
    for (auto [Variable, Content] : llvm::zip(Variables, Contents)) {
      Id Updated = emitSelect(Variable, Returned, Content, Type, After);
      appendInstruction(After, Op::OpStore,
                        {rematerialize(Variable, After), Updated});
    }
    return Copy;
  }

  /// Carries out UserRemedy::Branch. A phi joins the results of the copies of
  /// I. No phi may have a storage-only type, so such a result is widened for
  /// it.
  void branchAround(const Instruction &I, ArrayRef<Id> Operands) {
    std::vector<SmallVector<const Alternative *, 2>> Cases;
    Alternatives Conditions;
    SmallVector<uint32_t> Numbers;
    forEachCase(Operands, [&](ArrayRef<const Alternative *> Picked) {
      Cases.emplace_back(Picked);
      const auto &Guards =
          Conditions.emplace_back(conjoinGuards(Picked)).Guards;
      // With one tag, its numbers serve as case values and it as the selector.
      Numbers.push_back(Guards.size() == 1 ? Guards[0].second : Numbers.size());
    });

    bool HasValue = I.Result != 0 && !M.definition(I.Type, Op::OpTypeVoid);
    bool Widens = HasValue && Edits.types().kind(I.Type) == TypeKind::Narrow;
    Patch::Widening Joined{Op::OpNop, I.Type};
    if (Widens)
      Joined = Edits.wideningOf(I.Type);
    SmallVector<uint32_t> Phi{Joined.Wide,
                              Widens ? Edits.additions().freshId() : I.Result};
    auto WriteCase = [&](size_t Case, Id Label, Words &Into) {
      Id Result = repeatUser(I, Operands, Cases[Case], Into);
      if (Widens)
        Result = Edits.emit(Into, Joined.Conversion, Joined.Wide, {Result});
      Phi.append({Result, Label});
    };
    Id Selector = emitTag(Conditions, Numbers, Edits.before(I));
    Splitter.insertSelection(I, Selector, Numbers, WriteCase, [&](Words &Into) {
      if (HasValue)
        appendInstruction(Into, Op::OpPhi, Phi);
    });
    Rematerialized.clear();
    Edits.replacement(I).clear();
    if (Widens)
      appendInstruction(Edits.replacement(I), Joined.Conversion,
                        {I.Type, I.Result, Phi[1]});
    else if (!HasValue)
      Edits.erase(I);
  }

  const Module &M;
  Patch &Edits;
  const Function &F;
  DenseMap<const Instruction *, UserRemedy> Remedies;
  RecipeAnalysis &Recipes;
  BlockSplitter Splitter;
  /// This is a std::map because references into it are held while it grows.
  std::map<Id, Alternatives> AlternativesOfValue;
  /// The copies of chosen values that the current block can use again.
  DenseMap<Id, Id> Rematerialized;
  DenseSet<Id> DroppedDebugInfo;
  /// Each writes one carrier of a phi that has a back edge.
  std::vector<std::function<void()>> DeferredPhis;
};

} // namespace

Error replaceChoicesIn(MendContext &Context, const Function &F,
                       RecipeAnalysis &Recipes,
                       ArrayRef<const Instruction *> AmbiguousUsers,
                       const CallGraph &Calls) {
  auto Remedies = chooseRemedies(Context, F, Recipes, AmbiguousUsers, Calls);
  if (!Remedies)
    return Remedies.takeError();
  ChoiceReplacer(Context, F, Recipes, std::move(*Remedies)).run(AmbiguousUsers);
  return Error::success();
}

} // namespace structurize

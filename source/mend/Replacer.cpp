// Replaces the phis and selects of logical pointers and handles. What a choice
// passes on is then the holes of its recipes and, if it has several, a tag that
// names one. The pointer is made again at each use, under a branch on the tag.
//
//     p = phi(&a[i], &a[j], &b)        t = phi(0, 0, 1); k = phi(i, j, 0)
//     store p, x                =>     if (t == 0) store &a[k], x
//                                      else        store &b, x

#include "mend/Replacer.h"

#include "mend/ConvergentUsers.h"
#include "mend/Splitter.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <functional>

namespace structurize {
namespace {

/// A recipe with its holes filled, and when it is the one that counts.
struct Way {
  RecipeIndex Made;
  SmallVector<Id, 2> Fillings;
  /// Each tag has to hold its number.
  SmallVector<std::pair<Id, uint32_t>, 1> Tests;
};
using Ways = SmallVector<Way, 1>;

/// The nth hole of a type. All recipes of a choice share its carrier.
using Slot = std::pair<Id, unsigned>;

class ChoiceReplacer {
public:
  ChoiceReplacer(Mending &Own, const Function &F, Recipes &Made,
                 DenseMap<const Instruction *, UserRemedy> Remedies)
      : M(Own.M), Edits(Own.Edits), F(F), Remedies(std::move(Remedies)),
        Made(Made), Splitter(M, F, Edits) {}

  void run(ArrayRef<const Instruction *> Branching) {
    for (const Instruction *User : Branching)
      if (Remedies.at(User) == UserRemedy::Branch)
        Splitter.willSplitAt(*User);
    for (Node Block : Made.order()) {
      InReach.clear();
      for (const Instruction &I : F.Blocks[Block].Body)
        visit(I);
    }
    for (const auto &Finish : WaitingPhis)
      Finish();
    Splitter.finish();
  }

private:
  void visit(const Instruction &I) {
    if (Made.isChosen(I.Result))
      Edits.erase(I);
    if (Made.derives(I))
      deriveWays(I);
    else if (Made.isChosen(I.Result))
      replaceChoice(I);
    else if (!dropIfUndescribable(I) && !Made.chosenOperands(I).empty())
      replaceUses(I);
  }

  /// Debug information is no reason for a branch.
  bool dropIfUndescribable(const Instruction &I) {
    if (!isNonSemantic(M, I) ||
        llvm::none_of(M.idOperands(I), [&](uint16_t Word) {
          return Dropped.contains(I.id(Word)) ||
                 (Made.isChosen(I.id(Word)) && Made.of(I.id(Word)).size() != 1);
        }))
      return false;
    Dropped.insert(I.Result);
    Edits.erase(I);
    return true;
  }

  const Ways &waysOf(Id Value) {
    auto [Found, IsNew] = Known.try_emplace(Value);
    if (IsNew)
      for (RecipeIndex Root : Made.of(Value))
        Found->second.push_back({Root});
    return Found->second;
  }

  /// Visits each way to pick one way for each of Values.
  void forEachWay(ArrayRef<Id> Values,
                  function_ref<void(ArrayRef<const Way *>)> Visit) {
    SmallVector<size_t, 2> Counts;
    for (Id Value : Values)
      Counts.push_back(waysOf(Value).size());
    forEachCombination(Counts, [&](ArrayRef<size_t> Picks) {
      SmallVector<const Way *, 2> Picked;
      for (auto [Value, Pick] : llvm::zip(Values, Picks))
        Picked.push_back(&waysOf(Value)[Pick]);
      Visit(Picked);
    });
  }

  void deriveWays(const Instruction &I) {
    Ways Found;
    forEachWay(Made.sourcesOf(I), [&](ArrayRef<const Way *> Sources) {
      SmallVector<RecipeIndex, 2> Inner;
      Way Own;
      for (const Way *Source : Sources) {
        Inner.push_back(Source->Made);
        Own.Tests.append(Source->Tests);
      }
      Own.Made = Made.derive(I, Inner);
      if (Own.Made.isNone())
        Own = {Made.of(I.Result)[0]};
      else if (Inner.size() == 1 && Own.Made == Inner[0])
        Own = *Sources[0];
      else
        for (Recipe::Part Part : Made[Own.Made].Parts)
          if (Part.Inner.isNone())
            Own.Fillings.push_back(I.id(Part.Word));
          else
            Own.Fillings.append(Sources.consume_front()->Fillings);
      Found.push_back(std::move(Own));
    });
    Known[I.Result] = std::move(Found);
  }

  Id zero(Id Type) {
    return Edits.added().declare(Op::OpConstantNull, Type, {});
  }

  Id test(const Way &Own, Words &Into) {
    Id Bool = Edits.added().boolType();
    Id All;
    for (auto [Tag, Number] : Own.Tests) {
      Id Holds = Edits.emit(Into, Op::OpIEqual, Bool,
                            {Tag, Edits.added().word(Number)});
      All = All == 0 ? Holds
                     : Edits.emit(Into, Op::OpLogicalAnd, Bool, {All, Holds});
    }
    return All;
  }

  /// Before SPIR-V 1.4, a select of vectors needs a vector of conditions.
  Id splat(Id Condition, Id Selected, Words &Into) {
    const Instruction *Vector = M.definition(Selected, Op::OpTypeVector);
    if (!Vector)
      return Condition;
    Id Bool = Edits.added().boolType();
    return Edits.emit(
        Into, Op::OpCompositeConstruct,
        Edits.added().declare(Op::OpTypeVector, NoId, {Bool, (*Vector)[3]}),
        SmallVector<uint32_t>((*Vector)[3], Condition));
  }

  /// The nth of Values where the nth way counts. Zero stands for any value.
  Id pick(ArrayRef<Way> From, ArrayRef<Id> Values, Id Type, Words &Into) {
    Id Picked;
    for (auto [Own, Value] : llvm::zip(From, Values))
      if (Picked == 0)
        Picked = Value;
      else if (Value != 0 && Value != Picked)
        Picked = select(Own, Value, Picked, Type, Into);
    return Picked;
  }

  Id select(const Way &Tested, Id IfItCounts, Id Otherwise, Id Type,
            Words &Into) {
    return emitCarrier(
        Into, Op::OpSelect, Type,
        {splat(test(Tested, Into), Type, Into), IfItCounts, Otherwise});
  }

  Id emitCarrier(Words &Into, Op Opcode, Id Type, ArrayRef<uint32_t> Operands) {
    Id Result = Edits.emit(Into, Opcode, Type, Operands);
    Edits.added().decorateCarrier(Result, Edits.types().isFloat(Type), {});
    return Result;
  }

  /// The nth of Numbers where the nth way counts.
  Id tag(ArrayRef<Way> From, ArrayRef<uint32_t> Numbers, Words &Into) {
    auto IsTagged = [&](auto Pair) {
      const auto &[Own, Number] = Pair;
      return Own.Tests.size() == 1 && Own.Tests[0].second == Number &&
             Own.Tests[0].first == From[0].Tests[0].first;
    };
    if (!From.empty() && llvm::all_of(llvm::zip(From, Numbers), IsTagged))
      return From[0].Tests[0].first;
    return pick(From,
                llvm::map_to_vector(
                    Numbers, [&](uint32_t N) { return Edits.added().word(N); }),
                Edits.added().wordType(), Into);
  }

  SmallVector<Slot, 2> slotsOf(RecipeIndex At) const {
    SmallVector<Slot, 2> Slots;
    ArrayRef<Id> Holes = Made[At].Holes;
    for (auto [Index, Type] : llvm::enumerate(Holes))
      Slots.emplace_back(Type, llvm::count(Holes.take_front(Index), Type));
    return Slots;
  }

  /// What Value gives a slot, or the tag if that has no type. Zero if nothing.
  Id give(Id Value, Slot Wanted, Words &Into) {
    const Ways &From = waysOf(Value);
    if (Wanted.first == 0)
      return tag(From,
                 llvm::map_to_vector(
                     From, [](const Way &Own) { return uint32_t(Own.Made); }),
                 Into);
    SmallVector<Id> Values;
    for (const Way &Own : From) {
      SmallVector<Slot, 2> Slots = slotsOf(Own.Made);
      size_t Hole = llvm::find(Slots, Wanted) - Slots.begin();
      Id Filling = Hole < Slots.size() ? Own.Fillings[Hole] : NoId;
      // What we added has the type of its hole already.
      if (M.definition(Filling) && M.typeOf(Filling) != Wanted.first)
        Filling = Edits.emit(Into, Op::OpBitcast, Wanted.first, {Filling});
      Values.push_back(Filling);
    }
    return pick(From, Values, Wanted.first, Into);
  }

  /// What each option of the choice gives the slot.
  SmallVector<Id> gather(const Instruction &Choice, Slot Wanted) {
    SmallVector<Id> Given;
    for (auto [Index, Option] : llvm::enumerate(optionsOf(Choice))) {
      Node From = Choice.is(Op::OpPhi) ? M.block(F, Choice.id(4 + 2 * Index))
                                       : Choice.InBlock;
      Words &Into =
          Edits.before(Choice.is(Op::OpPhi) ? endOf(F.Blocks[From]) : Choice);
      Given.push_back(Made.isLive(From) ? give(Option, Wanted, Into) : NoId);
    }
    return Given;
  }

  void writeCarrier(const Instruction &Choice, Slot Wanted, Id Carrier,
                    ArrayRef<Id> Given) {
    Id Type = Wanted.first == 0 ? Edits.added().wordType() : Wanted.first;
    SmallVector<uint32_t> Operands{Type, Carrier};
    if (Choice.is(Op::OpSelect))
      Operands.push_back(splat(Choice.id(3), Type, Edits.instead(Choice)));
    for (auto [Index, Value] : llvm::enumerate(Given)) {
      Operands.push_back(Value != 0 ? Value : zero(Type));
      if (Choice.is(Op::OpPhi))
        Operands.push_back(
            Splitter.lastLabel(M.block(F, Choice.id(4 + 2 * Index))));
    }
    appendInstruction(Edits.instead(Choice), Choice.opcode(), Operands);
  }

  Id carry(const Instruction &Choice, Slot Wanted, bool Waits, Traits Carried) {
    SmallVector<Id> Given;
    if (!Waits) {
      Given = gather(Choice, Wanted);
      if (Given[0] != 0 && llvm::all_equal(Given))
        return Given[0];
    }
    Additions &Added = Edits.added();
    Id Carrier = Added.freshId();
    Added.decorateCarrier(Carrier, false, Carried);
    StringRef Name = M.name(Choice.Result);
    Added.name(Carrier, (Name.empty() ? "chosen" : Name) +
                            (Wanted.first == 0 ? "_tag" : "_index"));
    if (Waits)
      WaitingPhis.emplace_back([&Choice, Wanted, Carrier, this] {
        writeCarrier(Choice, Wanted, Carrier, gather(Choice, Wanted));
      });
    else
      writeCarrier(Choice, Wanted, Carrier, Given);
    return Carrier;
  }

  void replaceChoice(const Instruction &Choice) {
    // What comes round a loop has no ways yet.
    bool Waits =
        Choice.is(Op::OpPhi) &&
        llvm::any_of(F.Graph.predecessors(Choice.InBlock), [&](Node N) {
          return Made.isLive(N) && Made.rank(N) >= Made.rank(Choice.InBlock);
        });
    ArrayRef<RecipeIndex> Set = Made.of(Choice.Result);
    Traits Carried{Edits.decorations().traits(Choice.Result).Bits &
                   Traits::NonUniform};
    for (RecipeIndex At : Set)
      Carried.Bits |= Made[At].IsNonUniform ? Traits::NonUniform : 0;
    Id Tag = Set.size() > 1 ? carry(Choice, {}, Waits, {}) : NoId;
    std::map<Slot, Id> Carriers;
    Ways Found;
    for (RecipeIndex At : Set) {
      Way &Own = Found.emplace_back(Way{At});
      if (Tag != 0)
        Own.Tests.emplace_back(Tag, At);
      for (Slot Hole : slotsOf(At)) {
        if (!Carriers.contains(Hole))
          Carriers[Hole] = carry(Choice, Hole, Waits, Carried);
        Own.Fillings.push_back(Carriers[Hole]);
      }
    }
    Known[Choice.Result] = std::move(Found);
  }

  /// Recurses no deeper than a recipe is large.
  Id make(RecipeIndex At, ArrayRef<Id> &Fillings, Words &Into) {
    const Recipe &Own = Made[At];
    if (Own.IsRoot)
      return Own.Model->Result;
    Words Model = Own.Model->words().vec();
    for (Recipe::Part Part : Own.Parts)
      Model[Part.Word] = Part.Inner.isNone() ? Fillings.consume_front()
                                             : make(Part.Inner, Fillings, Into);
    return Edits.repeat(Into, *Own.Model, Model);
  }

  Id make(const Way &Own, Words &Into) {
    ArrayRef<Id> Fillings = Own.Fillings;
    return make(Own.Made, Fillings, Into);
  }

  void replaceUses(const Instruction &I) {
    SmallVector<Id, 2> Operands = Made.chosenOperands(I);
    if (llvm::any_of(Operands,
                     [&](Id Own) { return waysOf(Own).size() > 1; })) {
      if (Remedies.at(&I) == UserRemedy::Branch)
        return branch(I, Operands);
      if (Remedies.at(&I) == UserRemedy::SampleAll)
        return sampleAll(I, Operands);
      for (Id Operand : Operands)
        if (waysOf(Operand).size() > 1)
          InReach[Operand] = copyInAndOut(I, Operand);
    }
    Words &Into = Edits.beforeUse(I);
    for (uint16_t Word : M.idOperands(I))
      if (Id Value = I.id(Word); Made.isChosen(Value)) {
        if (!InReach.contains(Value))
          InReach[Value] = make(waysOf(Value)[0], Into);
        Edits.instead(I)[Word] = InReach[Value];
      }
  }

  /// Appends I with its chosen operands made in these ways. Gives its result.
  Id repeatUser(const Instruction &I, ArrayRef<Id> Operands,
                ArrayRef<const Way *> Picked, Words &Into) {
    llvm::SmallDenseMap<Id, Id> Remade;
    for (auto [Operand, Own] : llvm::zip(Operands, Picked))
      Remade[Operand] = make(*Own, Into);
    Words Model = I.words().vec();
    for (uint16_t Word : M.idOperands(I))
      Model[Word] = Remade.lookup_or(I.id(Word), I.id(Word));
    if (I.Result != 0)
      return Edits.repeat(Into, I, Model);
    llvm::append_range(Into, Model);
    return NoId;
  }

  void sampleAll(const Instruction &I, ArrayRef<Id> Operands) {
    Words &Into = Edits.before(I);
    Ways Tests;
    SmallVector<Id> Samples;
    forEachWay(Operands, [&](ArrayRef<const Way *> Picked) {
      Way &All = Tests.emplace_back();
      for (const Way *Each : Picked)
        All.Tests.append(Each->Tests);
      Samples.push_back(repeatUser(I, Operands, Picked, Into));
    });
    Id Selected = pick(Tests, Samples, I.Type, Into);
    Edits.instead(I).clear();
    appendInstruction(Edits.instead(I), Op::OpCopyObject,
                      {I.Type, I.Result, Selected});
  }

  /// Gives the variable that the call gets in place of Chosen.
  Id copyInAndOut(const Instruction &Call, Id Chosen) {
    Id Type = M.definition(M.typeOf(Chosen))->id(3);
    Id Copy = Edits.emit(Edits.after(labelOf(F.Blocks.front())), Op::OpVariable,
                         M.typeOf(Chosen),
                         {static_cast<uint32_t>(spv::StorageClass::Function)});
    Edits.added().decorateVariable(Copy, Type);
    Words &Before = Edits.before(Call);
    Words &After = Edits.after(Call);
    const Ways &Variables = waysOf(Chosen);
    SmallVector<Id> Contents;
    for (const Way &Variable : Variables)
      Contents.push_back(
          emitCarrier(Before, Op::OpLoad, Type, {make(Variable, Before)}));
    Id Passed = pick(Variables, Contents, Type, Before);
    appendInstruction(Before, Op::OpStore, {Copy, Passed});
    Id Left = emitCarrier(After, Op::OpLoad, Type, {Copy});
    for (auto [Variable, Content] : llvm::zip(Variables, Contents)) {
      Id Updated = select(Variable, Left, Content, Type, After);
      appendInstruction(After, Op::OpStore, {make(Variable, After), Updated});
    }
    return Copy;
  }

  void branch(const Instruction &I, ArrayRef<Id> Operands) {
    std::vector<SmallVector<const Way *, 2>> Cases;
    Ways Tests;
    SmallVector<uint32_t> Numbers;
    forEachWay(Operands, [&](ArrayRef<const Way *> Picked) {
      Cases.emplace_back(Picked);
      Way &All = Tests.emplace_back();
      for (const Way *Each : Picked)
        All.Tests.append(Each->Tests);
      Numbers.push_back(All.Tests.size() == 1 ? All.Tests[0].second
                                              : Numbers.size());
    });

    bool Joins = I.Result != 0 && !M.definition(I.Type, Op::OpTypeVoid);
    bool Widens = Joins && Edits.types().kind(I.Type) == TypeKind::Narrow;
    Patch::Widening Joined{Op::OpNop, I.Type};
    if (Widens)
      Joined = Edits.wideningOf(I.Type);
    SmallVector<uint32_t> Phi{Joined.Wide,
                              Widens ? Edits.added().freshId() : I.Result};
    auto WriteCase = [&](size_t Case, Id Label, Words &Into) {
      Id Result = repeatUser(I, Operands, Cases[Case], Into);
      if (Widens)
        Result = Edits.emit(Into, Joined.Conversion, Joined.Wide, {Result});
      Phi.append({Result, Label});
    };
    Splitter.select(I, tag(Tests, Numbers, Edits.before(I)), Numbers, WriteCase,
                    [&](Words &Into) {
                      if (Joins)
                        appendInstruction(Into, Op::OpPhi, Phi);
                    });
    InReach.clear();
    Edits.instead(I).clear();
    if (Widens)
      appendInstruction(Edits.instead(I), Joined.Conversion,
                        {I.Type, I.Result, Phi[1]});
    else if (!Joins)
      Edits.erase(I);
  }

  const Module &M;
  Patch &Edits;
  const Function &F;
  DenseMap<const Instruction *, UserRemedy> Remedies;
  Recipes &Made;
  BlockSplitter Splitter;
  std::map<Id, Ways> Known;
  /// What has been made again in the current block.
  DenseMap<Id, Id> InReach;
  DenseSet<Id> Dropped;
  std::vector<std::function<void()>> WaitingPhis;
};

} // namespace

Error replaceChoicesIn(Mending &Own, const Function &F, Recipes &Made,
                       ArrayRef<const Instruction *> Branching,
                       const CallGraph &Calls) {
  auto Remedies = chooseRemedies(Own, F, Made, Branching, Calls);
  if (!Remedies)
    return Remedies.takeError();
  ChoiceReplacer(Own, F, Made, std::move(*Remedies)).run(Branching);
  return Error::success();
}

} // namespace structurize

// After Erosa and Hendren, "Taming Control Flow: A Structured Approach to
// Eliminating Goto Statements" (ICCL 1994). The program starts as one list of
// labels, code and conditional gotos. Each goto in turn is moved out of
// statements and into others until it is in the same list as its label. It then
// becomes an if or a do-while:
//
//      if (c) goto L; A; L:      =>      if (!c) { A } L:
//      L: A; if (c) goto L;      =>      do { L: A } while (c);
//
// A goto that has to move stores its condition in its label's flag, and the
// label clears that flag again. Only the labels that need a flag get one.

#include "bench/GotoElimination.h"

#include <list>
#include <map>
#include <set>

namespace structurize::test {
namespace {

/// Stands for the condition of the last guest block that has run.
constexpr uint32_t Predicate = UINT32_MAX;
constexpr uint32_t AlwaysTrue = UINT32_MAX - 1;

/// `Entering[0] || Entering[1] || ... || Base`, in which Base may be negated. A
/// number other than the two above stands for the flag of that label.
struct Condition {
  uint32_t Base = AlwaysTrue;
  bool IsNegated = false;
  std::vector<uint32_t> Entering;

  Condition operator!() const { return {Base, !IsNegated}; }
};

struct Statement;
using StatementList = std::list<Statement>;
using StatementRef = StatementList::iterator;

struct Statement {
  enum Kind : uint8_t { Label, Code, Goto, Assign, If, DoWhile, Break };

  Kind Is;
  /// The guest block, or the label that a goto, a flag or a break is for.
  uint32_t Block = 0;
  Condition Holds;
  StatementList Body;
  /// The if or the do-while around it, or nothing at the top.
  std::optional<StatementRef> Parent;
};

class GotoEliminator {
public:
  explicit GotoEliminator(const Words &Guest) : Out(Guest) {
    for (auto [Index, Next] : llvm::enumerate(Out.targets())) {
      auto Block = static_cast<uint32_t>(Index);
      Labels.push_back(Top.insert(Top.end(), {Statement::Label, Block}));
      Top.push_back({Statement::Code, Block});
      auto AddGoto = [&](uint32_t To, const Condition &Holds) {
        if (To != Block + 1)
          Gotos.push_back(Top.insert(Top.end(), {Statement::Goto, To, Holds}));
      };
      if (Next.size() == 2 && Next[0] == Block + 1) {
        AddGoto(Next[1], !Condition{Predicate});
      } else if (!Next.empty()) {
        if (Next.size() == 2)
          AddGoto(Next[0], {Predicate});
        AddGoto(Next.back(), {});
      }
    }
  }

  Translated run(GotoOrder Order) {
    if (Order == GotoOrder::LastToFirst)
      std::ranges::reverse(Gotos);
    for (StatementRef Goto : Gotos)
      eliminate(Goto);
    PredicateVariable = Out.newVariable(Translation::Kind::Boolean);
    for (auto &[Label, Variable] : Flags)
      Variable = Out.newVariable(Translation::Kind::Boolean);
    emit(Top, NoId);
    return {SPVS_GRAPH_SUCCESS, Out.finish(),
            static_cast<uint32_t>(Flags.size())};
  }

private:
  StatementList &listOf(StatementRef S) {
    return S->Parent ? (*S->Parent)->Body : Top;
  }

  /// Returns the statement in the goto's list that is or holds its label.
  std::optional<StatementRef> siblingWithLabel(StatementRef Goto) const {
    std::optional<StatementRef> S = Labels[Goto->Block];
    while (S && (*S)->Parent != Goto->Parent)
      S = (*S)->Parent;
    return S;
  }

  bool comesBefore(StatementRef First, StatementRef Second) {
    while (First != listOf(Second).end() && First != Second)
      ++First;
    return First == Second;
  }

  void moveTo(StatementRef S, std::optional<StatementRef> Parent,
              StatementRef Before) {
    (Parent ? (*Parent)->Body : Top).splice(Before, listOf(S), S);
    S->Parent = Parent;
  }

  /// Puts the statements from First up to End into a new one. The list is that
  /// of Goto.
  StatementRef wrap(StatementRef Goto, StatementRef First, StatementRef End,
                    Statement::Kind Kind, const Condition &Holds) {
    StatementRef Wrapper =
        listOf(Goto).insert(First, {Kind, 0, Holds, {}, Goto->Parent});
    while (std::next(Wrapper) != End)
      moveTo(std::next(Wrapper), Wrapper, Wrapper->Body.end());
    return Wrapper;
  }

  /// Makes the goto skip to End by an if, unless nothing stands between them.
  void skipTo(StatementRef Goto, StatementRef End) {
    if (std::next(Goto) != End)
      wrap(Goto, std::next(Goto), End, Statement::If, !Goto->Holds);
  }

  /// Makes the goto go back to First by a do-while. That captures the breaks of
  /// the loop around it, so they are made again after it.
  StatementRef repeatFrom(StatementRef Goto, StatementRef First) {
    StatementRef Loop =
        wrap(Goto, First, Goto, Statement::DoWhile, Goto->Holds);
    std::set<uint32_t> Captured;
    findBreaks(Loop->Body, Captured);
    for (uint32_t Label : Captured)
      listOf(Goto).insert(Goto,
                          {Statement::Break, Label, {Label}, {}, Goto->Parent});
    return Loop;
  }

  static void findBreaks(const StatementList &List, std::set<uint32_t> &Into) {
    for (const Statement &S : List)
      if (S.Is == Statement::Break)
        Into.insert(S.Block);
      else if (S.Is == Statement::If)
        findBreaks(S.Body, Into);
  }

  void storeCondition(StatementRef Goto) {
    if (Goto->Holds.Base == Goto->Block)
      return;
    listOf(Goto).insert(
        Goto, {Statement::Assign, Goto->Block, Goto->Holds, {}, Goto->Parent});
    Goto->Holds = {Goto->Block};
    Flags.try_emplace(Goto->Block);
  }

  void moveOutward(StatementRef Goto) {
    storeCondition(Goto);
    StatementRef Parent = *Goto->Parent;
    if (Parent->Is == Statement::If)
      skipTo(Goto, Parent->Body.end());
    else
      Parent->Body.insert(
          Goto, {Statement::Break, Goto->Block, Goto->Holds, {}, Parent});
    moveTo(Goto, Parent->Parent, std::next(Parent));
  }

  /// A goto that comes after the statement with its label is first lifted to
  /// the start of a new loop around both.
  void moveInward(StatementRef Goto, StatementRef Into) {
    storeCondition(Goto);
    if (comesBefore(Into, Goto)) {
      StatementRef Loop = repeatFrom(Goto, Into);
      moveTo(Goto, Loop, Loop->Body.begin());
    }
    skipTo(Goto, Into);
    if (Into->Is == Statement::If &&
        !llvm::is_contained(Into->Holds.Entering, Goto->Block))
      Into->Holds.Entering.push_back(Goto->Block);
    moveTo(Goto, Into, Into->Body.begin());
  }

  void eliminate(StatementRef Goto) {
    while (!siblingWithLabel(Goto))
      moveOutward(Goto);
    StatementRef Label = Labels[Goto->Block];
    while (*siblingWithLabel(Goto) != Label)
      moveInward(Goto, *siblingWithLabel(Goto));
    if (comesBefore(Goto, Label))
      skipTo(Goto, Label);
    else
      repeatFrom(Goto, Label);
    listOf(Goto).erase(Goto);
  }

  Id emit(const Condition &Holds) {
    Id Value = Holds.Base == AlwaysTrue  ? Out.boolean(true)
               : Holds.Base == Predicate ? Out.emitLoad(PredicateVariable)
                                         : Out.emitLoad(Flags.at(Holds.Base));
    if (Holds.IsNegated)
      Value = Out.emitTest(Op::OpLogicalNot, {Value});
    for (uint32_t Label : Holds.Entering)
      Value =
          Out.emitTest(Op::OpLogicalOr, {Out.emitLoad(Flags.at(Label)), Value});
    return Value;
  }

  void emitCode(uint32_t Block) {
    Out.emitCode(Block);
    if (Out.targets()[Block].size() == 2)
      Out.emit(Op::OpStore, {PredicateVariable, Out.emitCondition(Block, 0)});
    if (Out.targets()[Block].empty()) {
      Out.emitEnding(Block);
      Out.startBlock(Out.newId());
    }
  }

  void emit(const StatementList &List, Id BreakTo) {
    for (const Statement &S : List) {
      Id First = Out.newId(), After = Out.newId();
      if (S.Is == Statement::Code) {
        emitCode(S.Block);
      } else if (S.Is == Statement::Label && Flags.contains(S.Block)) {
        Out.emit(Op::OpStore, {Flags.at(S.Block), Out.boolean(false)});
      } else if (S.Is == Statement::Assign) {
        Out.emit(Op::OpStore, {Flags.at(S.Block), emit(S.Holds)});
      } else if (S.Is == Statement::Break) {
        Out.emit(Op::OpBranchConditional, {emit(S.Holds), BreakTo, After});
        Out.startBlock(After);
      } else if (S.Is == Statement::If) {
        Id Holds = emit(S.Holds);
        Out.emit(Op::OpSelectionMerge, {After, 0});
        Out.emit(Op::OpBranchConditional, {Holds, First, After});
        Out.startBlock(First);
        emit(S.Body, BreakTo);
        Out.startBlock(After);
      } else if (S.Is == Statement::DoWhile) {
        Id Continue = Out.newId();
        Out.startBlock(First);
        Out.emit(Op::OpLoopMerge, {After, Continue, 0});
        Out.startBlock(Out.newId());
        emit(S.Body, After);
        Out.startBlock(Continue);
        Out.emit(Op::OpBranchConditional, {emit(S.Holds), First, After});
        Out.startBlock(After);
      }
    }
  }

  Translation Out;
  StatementList Top;
  std::vector<StatementRef> Labels, Gotos;
  Id PredicateVariable;
  std::map<uint32_t, Id> Flags;
};

} // namespace

Translated eliminateGotos(const Words &Guest, GotoOrder Order) {
  return GotoEliminator(Guest).run(Order);
}

} // namespace structurize::test

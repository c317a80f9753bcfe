// The algorithm of Bahmann, Reissmann, Jahre and Meyer, "Perfect
// Reconstructability of Control Flow from Demand Dependence Graphs" (TACO
// 2015): a branch's arms are what each edge dominates, and a continuation with
// several entries gets a multiplexer. We depart from it in letting jumps leave
// early, so that here C does not nest and B needs no flag:
//
//      A          A
//     / \         selection { B; break }
//    B   C        C
//    |   |        ...
//   out  ...
//
// Three invariants make every plan legal, whatever was chosen before:
//  1. Every jump goes to a later position of the outline.
//  2. A construct covers a range of positions, entered at its start only.
//  3. A jump takes the outermost open exit that does not pass its target.
// By 1 and 3, all lanes that are bound for the nearest open target have come
// together before it is placed, so they run it together.

#include "plan/Plan.h"

#include "plan/Context.h"
#include "plan/FlagNumbers.h"
#include "support/Limits.h"

#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <deque>

namespace structurize {
namespace {

class Planner {
public:
  Planner(const Problem &Input, const Policy &Rules, ArrayRef<Item> Items)
      : Input(Input), Rules(Rules), Items(Items), Steps(Items) {}

  std::optional<std::vector<Step>> run() {
    Context Whole;
    Whole.End = Items.size();
    follow(Steps.start(), Whole);
    while (!Tasks.empty() && !TooDeep) {
      auto Task = std::move(Tasks.back());
      Tasks.pop_back();
      Task();
    }
    if (TooDeep)
      return std::nullopt;
    return Steps.take();
  }

private:
  /// Tasks run last in, first out: a construct queues its end, then its parts.
  void follow(Flow F, const Context &In) {
    Tasks.emplace_back([this, F = std::move(F), In]() mutable {
      if (F.nearest() >= In.End)
        leave(std::move(F), In);
      else if (F.isSingle())
        enter(std::move(F), In);
      else
        dispatch(std::move(F), In);
    });
  }

  Landing *newLanding(Position At) {
    Landings.emplace_back().At = At;
    return &Landings.back();
  }

  /// Whether the subtree at At can go one level deeper and still be laid flat.
  bool hasRoom(Position At, const Context &In) const {
    return !Rules.KeepsFlat ||
           In.Depth + 3 + 2 * Items[At].LoopHeight <= Rules.MaxDepth;
  }

  /// Starts a construct that ends at End, and returns the context inside it.
  Context open(StepIndex Header, Step::Heads Is, Position End,
               const Context &Outer, bool IsNew = true) {
    Steps[Header].Is = Is;
    Context Inner = Outer.upTo(End);
    Inner.Merge = newLanding(End);
    Inner.Merge->Outer = Outer.Merge;
    Inner.Merge->IsKept = !IsNew;
    Inner.Fallthrough = nullptr;
    ++Inner.Depth;
    Inner.NewDepth += IsNew ? 1 : 0;
    TooDeep |= Inner.NewDepth > Rules.MaxDepth || Inner.Depth > limits::Nesting;
    Tasks.emplace_back([this, Header, Merge = Inner.Merge, Outer] {
      Steps[Header].Merge = Steps.size();
      if (std::optional<Flow> After = Steps.land(*Merge))
        follow(std::move(*After), Outer);
      else
        Steps[Steps[Header].Merge].Ends = Step::Ending::Unreachable;
    });
    return Inner;
  }

  Context openSwitch(StepIndex Header, Position End, const Context &Outer,
                     bool IsNew = true) {
    Context Inner = open(Header, Step::Heads::Selection, End, Outer, IsNew);
    Inner.SwitchBreak = Inner.Merge;
    if (Outer.Continue)
      ++Inner.SwitchesInLoops;
    if (Rules.Portable)
      Inner.LoopBreak = Inner.Continue = nullptr;
    return Inner;
  }

  /// Starts a loop, and makes F the flow out of its header. Loop is its item,
  /// or null for a wrapper.
  Context openLoop(Flow &F, const Item *Loop, Position End,
                   const Context &Outer) {
    if (const Step &Before = Steps[F.Along.From];
        F.Along.From + 1 != Steps.size() || Before.Ways.size() != 1 ||
        Before.Is != Step::Heads::Nothing)
      F = Steps.detour(std::move(F));
    StepIndex Header = Steps.size();
    F = Steps.reserve(std::move(F));
    Context Inner =
        open(Header, Step::Heads::Loop, End, Outer, !Loop || !Loop->KeepsHint);
    Inner.LoopBreak = std::exchange(Inner.Merge, nullptr);
    Inner.SwitchBreak = nullptr;
    // The first child is the body. A wrapper has no continue target to jump to.
    Inner.Continue = newLanding(Loop ? Loop->Children[1] : NoNode);
    Tasks.emplace_back([this, Header, Inner] { placeContinue(Header, Inner); });
    return Inner.upTo(std::min(End, Inner.Continue->At));
  }

  void placeContinue(StepIndex Header, Context Loop) {
    Steps[Header].Continue = Steps.size();
    std::optional<Flow> F = Steps.land(*Loop.Continue);
    if (!F) {
      Steps[Steps.size() - 1].Ways.push_back({Header, NoNode});
      return;
    }
    Loop.End -= 1;
    Loop.Continue = newLanding(Loop.End);
    Tasks.emplace_back([this, Header, BackEdge = Loop.Continue] {
      for (WayRef Along : BackEdge->Ways)
        Steps.connect(Along, Header);
    });
    follow(std::move(*F), Loop);
  }

  /// Places the one target of F.
  void enter(Flow F, Context In) {
    Position At = F.nearest();
    const Item &Own = Items[At];
    bool HasCode = Own.Is == Scope::Kind::Block;
    for (Position Child : llvm::reverse(ArrayRef(Own.Children).take_back(2))) {
      if (Items[Child].WrappedBy == Wrapper::None || Child >= In.End ||
          !hasRoom(At, In))
        continue;
      // The first block and a kept merge block have to stay where they are.
      if (HasCode && (At == 0 || Own.IsPinned || Own.As == Role::Continue)) {
        StepIndex Code = Steps.reach(F, false);
        Steps[Code].CodeOf = Own.Block;
        F = Steps.branchOff(Code, {At});
        HasCode = false;
      }
      In = wrap(F, Items[Child].WrappedBy, Child, In);
    }
    if (Own.Is == Scope::Kind::Block)
      return placeBlock(F, HasCode, In);
    Context Body = openLoop(F, &Own, Own.ConstructEnd, In);
    Steps[F.Along.From].HintOf = Own.Block;
    F.Targets = {At + 1};
    follow(std::move(F), Body);
  }

  Context wrap(Flow &F, Wrapper Kind, Position End, const Context &Outer) {
    if (Kind == Wrapper::Loop)
      return openLoop(F, nullptr, End, Outer);
    StepIndex Header = Steps.reach(F, true);
    Steps[Header].Ends = Step::Ending::Enter;
    F = Steps.branchOff(Header, std::move(F.Targets));
    Context Inner = openSwitch(Header, End, Outer);
    Inner.Merge->IsLeftEarly = true;
    return Inner;
  }

  void placeBlock(const Flow &F, bool HasCode, const Context &In) {
    Position At = F.nearest();
    const Item &Own = Items[At];
    const BlockFacts &Facts = Input.Blocks[Own.Block];
    bool Selects = Facts.IsSwitch;
    if (!Selects && Own.Successors.size() == 2) {
      auto [Near, Far] = std::minmax(Own.Successors[0], Own.Successors[1]);
      bool EndsContinue = Own.Loop != NoNode && In.Continue &&
                          In.Continue->At == Near && Near == In.End &&
                          Items[Own.Loop].Children[1] != Near;
      Selects = ((Own.KeepsHint || Facts.HasControl) && !EndsContinue) ||
                !In.canBreak({{}, {Near}}, {{}, {Far}});
    }

    StepIndex Here = Steps.reach(F, Selects || Own.Successors.empty());
    Steps[Here].Ends = Step::Ending::Original;
    Steps[Here].BranchOf = Own.Block;
    if (HasCode)
      Steps[Here].CodeOf = Own.Block;
    bool Nests = Selects && Own.ConstructEnd <= In.End && hasRoom(At, In);
    Position End = Nests ? Own.ConstructEnd : At + 1;
    if (Selects && Facts.MaySelect && !Facts.HasControl && !Own.KeepsHint &&
        In.takeOneExit(Own.Successors[0], Own.Successors[1], End)) {
      Steps[Here].Ends = Step::Ending::Select;
      return follow(
          Steps.branchOff(Here, {Own.Successors[0], Own.Successors[1]}), In);
    }
    std::vector<Flow> Ways;
    Ways.reserve(Own.Successors.size());
    for (Position To : Own.Successors)
      Ways.push_back(Steps.branchOff(Here, {To}));
    llvm::sort(Ways, [](const Flow &A, const Flow &B) {
      return A.nearest() < B.nearest();
    });

    if (Selects) {
      Steps[Here].HintOf = Own.Block;
      return select(Here, std::move(Ways), End, Facts.IsSwitch, Own.KeepsHint,
                    In);
    }
    if (Ways.size() == 2)
      breakOff(std::move(Ways[0]), std::move(Ways[1]), In);
    else if (!Ways.empty())
      follow(std::move(Ways[0]), In);
  }

  void breakOff(Flow Near, Flow Far, const Context &In) {
    Landing *Exit = In.exitFor(Far);
    In.send(std::move(Far), *Exit, !In.exitFor(Near));
    follow(std::move(Near), In);
  }

  /// Makes Header a selection. The ways to positions before End nest, except a
  /// last one that can come after the merge because no other way arrives there.
  void select(StepIndex Header, std::vector<Flow> Ways, Position End,
              bool IsSwitch, bool IsKept, const Context &Outer) {
    size_t Nested =
        llvm::count_if(Ways, [&](const Flow &F) { return F.nearest() < End; });
    if (!IsKept && Nested > 1 && Nested == Ways.size() &&
        allLeave(ArrayRef(Ways).drop_back(), IsSwitch, Outer))
      End = Ways[--Nested].nearest();

    Context Inner =
        IsSwitch ? openSwitch(Header, End, Outer, !IsKept)
                 : open(Header, Step::Heads::Selection, End, Outer, !IsKept);
    std::vector<Flow> Leaving(std::make_move_iterator(Ways.begin() + Nested),
                              std::make_move_iterator(Ways.end()));
    Tasks.emplace_back(
        [this, Leaving = std::move(Leaving), IsSwitch, Inner]() mutable {
          sendOut(Leaving, IsSwitch, Inner);
        });

    Landing *NextCase = nullptr;
    for (Flow &F :
         llvm::reverse(llvm::MutableArrayRef(Ways).take_front(Nested))) {
      const Item &Arm = Items[F.nearest()];
      Context Body = Inner.upTo(std::min(Arm.End, End));
      Body.Fallthrough = std::exchange(NextCase, nullptr);
      if (Arm.As != Role::Case ||
          Steps[Header].Ends != Step::Ending::Original) {
        follow(std::move(F), Body);
        continue;
      }
      NextCase = newLanding(F.nearest());
      StepList::send(std::move(F), *NextCase);
      Tasks.emplace_back([this, NextCase, Body] {
        if (std::optional<Flow> Joined = Steps.land(*NextCase))
          follow(std::move(*Joined), Body);
      });
    }
  }

  bool allLeave(ArrayRef<Flow> Arms, bool IsSwitch, Context In) const {
    In.Merge = In.Fallthrough = nullptr;
    if (IsSwitch)
      In.SwitchBreak = nullptr;
    if (IsSwitch && Rules.Portable)
      In.LoopBreak = In.Continue = nullptr;
    return llvm::all_of(Arms, [&](const Flow &F) {
      const Item &Arm = Items[F.nearest()];
      return Arm.FallsInto == NoNode &&
             (Arm.NearestEscape == NoNode || In.exitFor(Arm.NearestEscape));
    });
  }

  /// Sends the ways of a header that do not nest. Only one can go straight to
  /// each exit, and a switch cannot name a block outside itself.
  void sendOut(std::vector<Flow> &Ways, bool IsSwitch, const Context &Inner) {
    bool ShareExit = !IsSwitch && Ways.size() == 2 &&
                     Inner.exitFor(Ways[0]) == Inner.exitFor(Ways[1]);
    llvm::SmallPtrSet<Landing *, 4> Taken;
    for (Flow &F : Ways) {
      Landing *Exit = Inner.exitFor(F);
      if (!Exit || ShareExit)
        Exit = Inner.Merge;
      if (!Taken.insert(Exit).second ||
          (IsSwitch && (Exit != Inner.Merge || Inner.SwitchesInLoops > 1)))
        F = Steps.detour(std::move(F));
      Inner.send(std::move(F), *Exit);
    }
  }

  /// Makes a step that sends each of Singled its own way, and the rest another.
  std::vector<Flow> test(Flow F, ArrayRef<Position> Singled, bool Selects) {
    StepIndex Here = Steps.reach(F, Selects);
    Steps[Here].Ends = Step::Ending::Dispatch;
    std::vector<Flow> Ways;
    for (Position Target : Singled) {
      F.Targets.erase(Target);
      Ways.push_back(Steps.branchOff(Here, {Target}));
    }
    if (!F.Targets.empty())
      Ways.push_back(Steps.branchOff(Here, std::move(F.Targets)));
    return Ways;
  }

  /// Places the nearest of several targets, with those that are independent of
  /// it.
  void dispatch(Flow F, const Context &In) {
    Position First = F.nearest();
    bool Nests = Items[First].End <= In.End && hasRoom(First, In);
    Position End = Items[First].End;
    if (!Nests)
      End = Items[First].Is == Scope::Kind::Loop ? Items[First].ConstructEnd
                                                 : First + 1;
    SmallVector<Position> Ready{First};
    for (Position Next : llvm::drop_begin(F.Targets)) {
      if (!Nests || Next != End || Next >= In.End || Items[Next].End > In.End ||
          Items[Next].LastPredecessor >= First || !hasRoom(Next, In) ||
          Ready.size() == limits::SwitchCases)
        break;
      Ready.push_back(Next);
      End = Items[Next].End;
    }

    std::vector<Flow> Ways = test(std::move(F), Ready, true);
    StepIndex Here = Ways[0].Along.From;
    if (Ways.size() > 2 || !In.canBreak(Ways[0], Ways[1]))
      return select(Here, std::move(Ways), End, Steps[Here].Ways.size() > 2,
                    false, In);
    breakOff(std::move(Ways[0]), std::move(Ways[1]), In);
  }

  /// Sends a flow whose targets all lie beyond the context.
  void leave(Flow F, const Context &In) {
    // A test here is made by fewer lanes than one at the next merge, so sort
    // out small sets at once.
    constexpr size_t SmallSet = 3;
    Position Farthest = *F.Targets.rbegin();
    Landing *Exit = In.exitFor(F);
    if (Exit && (Exit == In.exitFor(Farthest) || F.Targets.size() > SmallSet))
      return In.send(std::move(F), *Exit);

    // Either the farthest target has an exit of its own, or the nearest has one
    // that takes no other. Without a merge, one of the two must be a break.
    Position Singled = Exit ? Farthest : F.nearest();
    Landing *Own = In.exitFor(Singled);
    std::vector<Flow> Ways = test(std::move(F), Singled, true);
    if (Own == In.Fallthrough)
      StepList::send(std::move(Ways[1]), *In.SwitchBreak);
    else
      follow(std::move(Ways[1]), In);
    In.send(std::move(Ways[0]), *Own);
  }

  const Problem &Input;
  const Policy &Rules;
  ArrayRef<Item> Items;
  StepList Steps;
  std::deque<Landing> Landings;
  std::vector<llvm::unique_function<void()>> Tasks;
  bool TooDeep = false;
};

} // namespace

/// No block of a continue construct may end the function, and an unreachable
/// merge block does. Marks the loops with one; false if none is new.
static bool markDeadEndsInContinues(ArrayRef<Step> Steps,
                                    DenseSet<Node> &Headers) {
  std::vector<uint32_t> DeadBefore{0};
  for (const Step &Own : Steps)
    DeadBefore.push_back(DeadBefore.back() +
                         (Own.Ends == Step::Ending::Unreachable ? 1 : 0));
  size_t Known = Headers.size();
  for (const Step &Own : Steps)
    if (Own.Is == Step::Heads::Loop &&
        DeadBefore[Own.Continue] != DeadBefore[Own.Merge])
      Headers.insert(Own.HintOf);
  return Headers.size() != Known;
}

std::optional<Plan> planStructure(const Problem &Input, const Policy &Rules) {
  DenseSet<Node> KeptShort;
  while (true) {
    Placement Placed = placeBlocks(Input, Rules, KeptShort);
    ScopeTree Scopes = buildScopeTree(Input, Placed);
    chooseFreeJumps(Scopes, Input, Rules);
    std::vector<Item> Items = layOut(std::move(Scopes));
    std::optional<std::vector<Step>> Steps = Planner(Input, Rules, Items).run();
    if (!Steps)
      return std::nullopt;
    if (markDeadEndsInContinues(*Steps, KeptShort))
      continue;
    std::vector<uint32_t> Flags = numberFlags(Input.Graph, *Steps);
    return Plan{std::move(*Steps), std::move(Placed.Ambiguous),
                std::move(Flags)};
  }
}

} // namespace structurize

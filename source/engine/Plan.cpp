// Plans the blocks and branches of the output, by the algorithm of Bahmann,
// Reissmann, Jahre and Meyer, "Perfect Reconstructability of Control Flow from
// Demand Dependence Graphs" (TACO 2015): a branch's arms are what each edge
// dominates, and a continuation with several entries tests a flag. We depart
// from it in letting jumps leave early, so that here C does not nest and B
// needs no flag:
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
//
// Constructs nest as deep as the input does, so what would be recursion is a
// stack of tasks. Each task says with then() what comes next, in the order in
// which that runs.

#include "engine/LoopTest.h"
#include "engine/OpenExits.h"
#include "engine/Planner.h"

#include <deque>
#include <variant>

namespace structurize::engine {
namespace {

/// Places what an edge leads to, as far as that lies before In.End.
struct Follow {
  PendingEdge Out;
  OpenExits In;
};
/// Places a case that the one before may fall into.
struct PlaceCase {
  Exit *Case;
  OpenExits In;
};
/// Sends on the edges of a header that do not nest.
struct SendOut {
  std::vector<PendingEdge> Edges;
  bool IsSwitch;
  OpenExits In;
};
struct PlaceContinue {
  BlockIndex Header;
  OpenExits In;
};
struct ConnectBackEdge {
  BlockIndex Header;
  Exit *BackEdge;
};
/// Ends a construct, and goes on after it.
struct PlaceMerge {
  BlockIndex Header;
  Exit *Merge;
  OpenExits Outer;
};
using Task = std::variant<Follow, PlaceCase, SendOut, PlaceContinue,
                          ConnectBackEdge, PlaceMerge>;

/// A construct that has its header, and has yet to be closed.
struct OpenConstruct {
  BlockIndex Header;
  Exit *Merge;
  OpenExits Outer;
  OpenExits Inner;

  /// Inside, and before the continue construct if there is one.
  OpenExits body() const {
    bool IsLoop = Inner.LoopBreak == Merge;
    return IsLoop ? Inner.upTo(std::min(Inner.End, Inner.Continue->At)) : Inner;
  }
};

class Planner {
public:
  Planner(const Problem &Input, const Policy &Rules, Layout Laid,
          const Outline &Items, Picker Pick)
      : Input(Input), Rules(Rules), Laid(Laid), Items(Items), Pick(Pick),
        Blocks(Items) {}

  std::optional<PlannedBlocks> run() {
    then(Follow{Blocks.start(), OpenExits(Rules, Items.nextKey())});
    while (!Tasks.empty() && !TooDeep) {
      Task Next = std::move(Tasks.back());
      Tasks.pop_back();
      auto Waiting = static_cast<std::ptrdiff_t>(Tasks.size());
      std::visit([&](auto &Own) { perform(std::move(Own)); }, Next);
      std::reverse(Tasks.begin() + Waiting, Tasks.end());
    }
    if (TooDeep || !Rules.allowsTotalDepth(Deepest, DeepestDeclared))
      return std::nullopt;
    return Blocks.take();
  }

private:
  /// Runs Next after the tasks that the current one has asked for so far, and
  /// after all that those ask for.
  void then(Task Next) { Tasks.push_back(std::move(Next)); }

  // An edge leads to one target, to several, or out of the construct.

  void perform(Follow Own) {
    if (Own.Out.nearest() >= Own.In.End)
      leave(std::move(Own.Out), Own.In);
    else if (Own.Out.isSingle())
      enter(std::move(Own.Out), Own.In);
    else
      dispatch(std::move(Own.Out), Own.In);
  }

  /// Places the one target of the edge, inside the wrappers that start there.
  void enter(PendingEdge Into, OpenExits In) {
    Position At = Into.nearest();
    const Item &Own = Items[At];
    bool HasCode = Own.Is == Item::Kind::Block;
    std::vector<OpenConstruct> Wrappers;
    for (auto Last = Own.Wrapped.rbegin(); Last != Own.Wrapped.rend(); ++Last) {
      Position Child = *Last;
      if (Child >= In.End || !hasRoom(At, In))
        continue;
      // The first block and a kept merge block have to stay where they are.
      if (HasCode && (At == 0 || Own.IsPinned || Own.As == Role::Continue)) {
        BlockIndex Code = Blocks.appendOrReuse(Into, false);
        Blocks[Code].CodeOf = Own.Block;
        Into = Blocks.addEdge(Code, {At});
        HasCode = false;
      }
      Wrappers.push_back(Items[Child].WrappedBy == Wrapper::Switch
                             ? openOneCaseSwitch(Into, Child, In)
                             : openLoop(Into, nullptr, Child, In));
      In = Wrappers.back().body();
    }

    if (Own.Is == Item::Kind::Block)
      placeBlock(Into, HasCode, In);
    else
      placeLoop(std::move(Into), In);
    for (; !Wrappers.empty(); Wrappers.pop_back())
      close(Wrappers.back());
  }

  void placeLoop(PendingEdge Into, const OpenExits &In) {
    Position At = Into.nearest();
    assert(Items[At].Is == Item::Kind::Loop && "a latch is reached by an exit");
    OpenConstruct Loop = openLoop(Into, &Items[At], Items[At].ConstructEnd, In);
    Blocks[Loop.Header].HintOf = Items[At].Block;
    if (!Rules.AllowsEarlyExit) {
      Loop.Inner.LastLeaving = findLastLeaving(Items, At);
      Loop.Inner.AfterTest = findAfterTest(Items, At, Loop.Inner.LastLeaving);
    }
    Into.Targets = {At + 1};
    then(Follow{std::move(Into), Loop.body()});
    close(Loop);
  }

  void placeBlock(const PendingEdge &Into, bool HasCode, const OpenExits &In) {
    Position At = Into.nearest();
    const Item &Own = Items[At];
    bool Selects = needsMerge(Own, In);
    BlockIndex Here =
        Blocks.appendOrReuse(Into, Selects || Own.Successors.empty());
    Blocks[Here].EndsIn = Terminator::Original;
    Blocks[Here].BranchOf = Own.Block;
    if (HasCode)
      Blocks[Here].CodeOf = Own.Block;

    Position End =
        Selects && hasRoom(At, In)
            ? std::min({Own.ConstructEnd, Own.RowBreak, In.limitFrom(At)})
            : At + 1;
    if (Selects && mayBecomeSelect(Own) && prefersSelect(Own, End, In)) {
      Blocks[Here].EndsIn = Terminator::Select;
      return then(Follow{
          Blocks.addEdge(Here, {Own.Successors.begin(), Own.Successors.end()}),
          In});
    }

    std::vector<PendingEdge> Edges;
    Edges.reserve(Own.Successors.size());
    for (Position To : Own.Successors)
      Edges.push_back(Blocks.addEdge(Here, {To}));
    std::sort(Edges.begin(), Edges.end(),
              [](const PendingEdge &A, const PendingEdge &B) {
                return A.nearest() < B.nearest();
              });
    if (Selects) {
      Blocks[Here].HintOf = Own.Block;
      placeSelection(Here, std::move(Edges), End,
                     Input.Blocks[Own.Block].IsSwitch, Own.KeepsHint, In);
    } else if (Edges.size() == 2) {
      breakOff(std::move(Edges[0]), std::move(Edges[1]), In);
    } else if (!Edges.empty()) {
      then(Follow{std::move(Edges[0]), In});
    }
  }

  bool needsMerge(const Item &Own, const OpenExits &In) const {
    const BlockFacts &Facts = Input.Blocks[Own.Block];
    if (Facts.IsSwitch || Own.Successors.size() != 2)
      return Facts.IsSwitch;
    auto [Near, Far] = std::minmax(Own.Successors[0], Own.Successors[1]);
    bool EndsContinue = Own.Loop != Nowhere && In.Continue &&
                        In.Continue->At == Near && Near == In.End &&
                        Items[Own.Loop].Continue != Near;
    return ((Own.KeepsHint || Facts.Hint.HasControl) && !EndsContinue) ||
           !In.canBreak({{}, {Near}}, {{}, {Far}});
  }

  bool mayBecomeSelect(const Item &Own) const {
    const BlockFacts &Facts = Input.Blocks[Own.Block];
    auto TakesSelects = [&](Position To) {
      return Input.Blocks[Items[To].Block].HasSelectablePhis;
    };
    return Rules.AllowsSelect && Facts.MayFold && Own.Successors.size() > 1 &&
           !Facts.Hint.HasControl && !Own.KeepsHint &&
           std::all_of(Own.Successors.begin(), Own.Successors.end(),
                       TakesSelects);
  }

  /// For a branch whose selection would end at End. A select pays if that has
  /// nothing in it. It also pays for a switch that sends several targets on
  /// with a flag and holds one case at most: a test of the flag then takes the
  /// switch's place, and leaves the exits of the loop open.
  bool prefersSelect(const Item &Branch, Position End,
                     const OpenExits &In) const {
    const std::vector<Position> &Targets = Branch.Successors;
    if (!Input.Blocks[Branch.Block].IsSwitch)
      return In.takeOneExit(Targets[0], Targets[1], End);
    size_t Cases = std::count_if(Targets.begin(), Targets.end(),
                                 [&](Position To) { return To < End; });
    bool Pays = Cases <= 1 && Targets.size() - Cases > 1;
    return Pays != (Pick(Choice::SwitchAsSelect, Branch.Block, 2) != 0);
  }

  /// Whether the subtree at At can go one level deeper and still be laid flat.
  bool hasRoom(Position At, const OpenExits &In) const {
    return Laid != Layout::Flat ||
           In.Depth + 3 + 2 * Items[At].LoopHeight <= Rules.MaxDepth;
  }

  /// Places the nearest of several targets, with those that are independent of
  /// it.
  void dispatch(PendingEdge Into, const OpenExits &In) {
    Position First = Into.nearest();
    // A wrapper that holds a second target has to hold the test for it.
    const std::vector<Position> &Ends = Items[First].Wrapped;
    if (auto Past = std::lower_bound(Ends.begin(), Ends.end(), In.End);
        Past != Ends.begin() && Past[-1] > Items[First].End &&
        Past[-1] > *std::next(Into.Targets.begin()) && hasRoom(First, In)) {
      OpenConstruct Loop = openLoop(Into, nullptr, Past[-1], In);
      then(Follow{std::move(Into), Loop.body()});
      return close(Loop);
    }
    if (Position Far = pickEarlyLeaver(Into, In); Far != Nowhere) {
      std::vector<PendingEdge> Edges = testFlag(std::move(Into), {Far});
      return breakOff(std::move(Edges[1]), std::move(Edges[0]), In);
    }
    bool Nests = hasRoom(First, In);
    Position End = std::min(
        {Items[First].End, Items[First].RowBreak, In.limitFrom(First)});
    if (!Nests)
      End = Items[First].Is == Item::Kind::Loop ? Items[First].ConstructEnd
                                                : First + 1;
    std::vector<Position> Ready{First};
    for (auto At = std::next(Into.Targets.begin()); At != Into.Targets.end();
         ++At) {
      Position Next = *At;
      if (!Nests || Next != End || Next >= In.End || Items[Next].End > In.End ||
          Items[Next].LastPredecessor >= First || !hasRoom(Next, In) ||
          Ready.size() == Rules.MaxCases)
        break;
      Ready.push_back(Next);
      End = Items[Next].End;
    }

    std::vector<PendingEdge> Edges = testFlag(std::move(Into), Ready);
    BlockIndex Here = Edges[0].Ref.From;
    bool IsSwitch = Edges.size() > 2;
    if (IsSwitch || !In.canBreak(Edges[0], Edges[1]))
      placeSelection(Here, std::move(Edges), End, IsSwitch, false, In);
    else
      breakOff(std::move(Edges[0]), std::move(Edges[1]), In);
  }

  /// A target whose lanes take their exit before the nearer ones are tested
  /// for, or Nowhere. That spares them those tests, and costs the others one.
  Position pickEarlyLeaver(const PendingEdge &Into, const OpenExits &In) const {
    constexpr size_t MostTried = 3;
    if (!Pick.isOpen() || !Rules.AllowsEarlyExit || Into.Targets.size() < 3)
      return Nowhere;
    std::vector<Position> Options{Nowhere};
    for (auto At = Into.Targets.rbegin();
         *At >= In.End && Options.size() <= MostTried; ++At)
      if (In.canBreak({{}, {Into.nearest()}}, {{}, {*At}}))
        Options.push_back(*At);
    return Options[Pick(Choice::ExitFirst, Items[Into.nearest()].Block,
                        Options.size())];
  }

  /// Sends on an edge whose targets all lie beyond In.End.
  void leave(PendingEdge Out, const OpenExits &In) {
    // A test here is made by fewer lanes than one at the next merge, so sort
    // out small sets at once.
    constexpr size_t SmallSet = 3;
    Exit *Shared = In.exitFor(Out);
    auto Waits = [&] {
      return (Out.Targets.size() > SmallSet) !=
             (Pick(Choice::EarlyTest, Items[Out.nearest()].Block, 2) != 0);
    };
    if (Shared && (Shared == In.exitFor(Out.farthest()) || Waits()))
      return In.send(std::move(Out), *Shared);

    // Either the farthest target has an exit of its own, or the nearest has one
    // that takes no other. Without a merge, one of the two must be a break.
    Position Singled = Shared ? Out.farthest() : Out.nearest();
    Exit *Own = In.exitFor(Singled);
    assert(Own && !Out.isSingle() && "a lone target always has an exit");
    std::vector<PendingEdge> Edges = testFlag(std::move(Out), {Singled});
    In.send(std::move(Edges[0]), *Own);
    if (Own == In.Fallthrough)
      In.SwitchBreak->receive(std::move(Edges[1]));
    else
      then(Follow{std::move(Edges[1]), In});
  }

  /// Makes a block with one edge for each of Singled, and one for the rest.
  std::vector<PendingEdge> testFlag(PendingEdge Into,
                                    const std::vector<Position> &Singled) {
    BlockIndex Here = Blocks.appendOrReuse(Into, true);
    Blocks[Here].EndsIn = Terminator::Dispatch;
    std::vector<PendingEdge> Edges;
    for (Position Target : Singled) {
      Into.Targets.erase(Target);
      Edges.push_back(Blocks.addEdge(Here, {Target}));
    }
    if (!Into.Targets.empty())
      Edges.push_back(Blocks.addEdge(Here, std::move(Into.Targets)));
    return Edges;
  }

  // A branch either breaks off one edge, or heads a selection.

  void breakOff(PendingEdge Near, PendingEdge Far, const OpenExits &In) {
    Exit *Taken = In.exitFor(Far);
    In.send(std::move(Far), *Taken, !In.exitFor(Near));
    then(Follow{std::move(Near), In});
  }

  /// The edges, nearest first, to positions before End nest, except a last one
  /// that can come after the merge because no other edge arrives there.
  void placeSelection(BlockIndex Header, std::vector<PendingEdge> Edges,
                      Position End, bool IsSwitch, bool IsKept,
                      const OpenExits &Outer) {
    auto Leaving =
        std::find_if(Edges.begin(), Edges.end(), [&](const PendingEdge &Out) {
          return Out.nearest() >= End;
        });
    if (!IsKept && Edges.size() > 1 && Leaving == Edges.end() &&
        allButLastLeave(Edges, IsSwitch, Outer))
      End = (--Leaving)->nearest();
    OpenConstruct Selection =
        open(Header, IsSwitch ? Construct::Switch : Construct::Selection, End,
             Outer, IsKept);
    Selection.Merge->TakesOneEdge =
        !allows(Rules.LoneArmExits, IsKept) && Edges.size() > 1 &&
        countWaysToMerge(Edges, Selection.Inner) < 2;

    auto CaseFor = [&](auto Arm) -> Exit * {
      bool IsCase = Arm != Leaving && Items[Arm->nearest()].As == Role::Case &&
                    Blocks[Header].EndsIn == Terminator::Original;
      return IsCase ? addExit(Arm->nearest()) : nullptr;
    };
    Exit *Case = CaseFor(Edges.begin());
    for (auto Arm = Edges.begin(); Arm != Leaving; ++Arm) {
      OpenExits Body =
          Selection.Inner.upTo(std::min(Items[Arm->nearest()].End, End));
      Body.Fallthrough = CaseFor(std::next(Arm));
      if (Case) {
        Case->receive(std::move(*Arm));
        then(PlaceCase{Case, Body});
      } else {
        then(Follow{std::move(*Arm), Body});
      }
      Case = Body.Fallthrough;
    }
    Edges.erase(Edges.begin(), Leaving);
    then(SendOut{std::move(Edges), IsSwitch, Selection.Inner});
    close(Selection);
  }

  /// How many edges of a header are sure to bring lanes to its merge block.
  size_t countWaysToMerge(const std::vector<PendingEdge> &Edges,
                          const OpenExits &In) const {
    return std::count_if(Edges.begin(), Edges.end(), [&](const PendingEdge &E) {
      if (E.nearest() >= In.End)
        return In.exitFor(E.nearest()) == In.Merge;
      const Item &Arm = Items[E.nearest()];
      return Arm.End > In.End ||
             (Arm.FallsInto == Nowhere && Arm.NearestEscape != Nowhere &&
              In.exitFor(Arm.NearestEscape) == In.Merge);
    });
  }

  /// Whether those arms would leave without the merge of a new selection.
  bool allButLastLeave(const std::vector<PendingEdge> &Arms, bool IsSwitch,
                       OpenExits In) const {
    In.enterSelection(nullptr);
    if (IsSwitch)
      In.enterSwitch(nullptr);
    return std::all_of(Arms.begin(), Arms.end() - 1, [&](const PendingEdge &E) {
      const Item &Arm = Items[E.nearest()];
      return Arm.FallsInto == Nowhere &&
             (Arm.NearestEscape == Nowhere || In.exitFor(Arm.NearestEscape));
    });
  }

  void perform(const PlaceCase &Own) {
    then(Follow{*Blocks.place(*Own.Case), Own.In});
  }

  /// Only one edge can go straight to each exit, and a switch cannot name a
  /// block outside itself.
  void perform(SendOut Own) {
    const OpenExits &In = Own.In;
    bool ShareExit = !Own.IsSwitch && Own.Edges.size() == 2 &&
                     In.exitFor(Own.Edges[0]) == In.exitFor(Own.Edges[1]);
    std::set<Exit *> Taken;
    for (PendingEdge &Out : Own.Edges) {
      Exit *Found = In.exitFor(Out);
      if (!Found || ShareExit)
        Found = In.Merge;
      if (!Taken.insert(Found).second ||
          (Own.IsSwitch && (Found != In.Merge || In.switchNeedsEmptyCase())))
        Out = Blocks.split(std::move(Out));
      In.send(std::move(Out), *Found);
    }
  }

  // A construct opens at its header, and closes with its continue construct and
  // its merge block.

  Exit *addExit(Position At) {
    Exits.emplace_back().At = At;
    return &Exits.back();
  }

  OpenConstruct open(BlockIndex Header, Construct Kind, Position End,
                     const OpenExits &Outer, bool IsKept) {
    assert(End <= Outer.End && "constructs nest");
    Blocks[Header].Heads = Kind;
    Blocks[Header].IsKept = IsKept;
    Exit *Merge = addExit(End);
    Merge->Outer = Outer.Merge;
    Merge->IsKept = IsKept;
    OpenExits Inner = Outer.upTo(End);
    Inner.enterSelection(Merge);
    if (Kind == Construct::Switch)
      Inner.enterSwitch(Merge);
    ++Inner.Depth;
    Inner.NewDepth += IsKept ? 0 : 1;
    TooDeep |=
        Inner.NewDepth > Rules.MaxDepth || Inner.Depth > Rules.MaxTotalDepth;
    Deepest = std::max(Deepest, Inner.Depth);
    DeepestDeclared = std::max(DeepestDeclared, Inner.Depth - Inner.NewDepth);
    return {Header, Merge, Outer, Inner};
  }

  /// Makes Into the edge out of the header.
  OpenConstruct openOneCaseSwitch(PendingEdge &Into, Position End,
                                  const OpenExits &Outer) {
    BlockIndex Header = Blocks.appendOrReuse(Into, true);
    Blocks[Header].EndsIn = Terminator::OneCaseSwitch;
    Into = Blocks.addEdge(Header, std::move(Into.Targets));
    OpenConstruct Switch = open(Header, Construct::Switch, End, Outer, false);
    Switch.Merge->IsLeftEarly = true;
    return Switch;
  }

  /// Makes Into the edge out of the header. Own is null for a wrapper, which
  /// has no continue target to jump to.
  OpenConstruct openLoop(PendingEdge &Into, const Item *Own, Position End,
                         const OpenExits &Outer) {
    if (const PlannedBlock &Before = Blocks[Into.Ref.From];
        Into.Ref.From + 1 != Blocks.next() || Before.Edges.size() != 1 ||
        Before.Heads != Construct::None)
      Into = Blocks.split(std::move(Into));
    Into = Blocks.reserve(std::move(Into));
    OpenConstruct Loop =
        open(Into.Ref.From, Construct::Loop, End, Outer, Own && Own->KeepsHint);
    Loop.Inner.Merge = Loop.Inner.SwitchBreak = nullptr;
    Loop.Inner.LoopBreak = Loop.Merge;
    Loop.Inner.Continue = addExit(Own ? Own->Continue : Nowhere);
    return Loop;
  }

  void close(const OpenConstruct &Own) {
    if (Blocks[Own.Header].Heads == Construct::Loop)
      then(PlaceContinue{Own.Header, Own.Inner});
    then(PlaceMerge{Own.Header, Own.Merge, Own.Outer});
  }

  void perform(PlaceContinue Own) {
    BlockIndex Here = Blocks[Own.Header].Continue = Blocks.next();
    std::optional<PendingEdge> Out = Blocks.place(*Own.In.Continue);
    if (!Out)
      return Blocks[Here].Edges.push_back({Own.Header, NoNode});
    // The loop's last position is its latch, which stands for the back edge.
    --Own.In.End;
    Own.In.Continue = addExit(Own.In.End);
    then(Follow{std::move(*Out), Own.In});
    then(ConnectBackEdge{Own.Header, Own.In.Continue});
  }

  void perform(const ConnectBackEdge &Own) {
    assert(Own.BackEdge->Edges.size() == 1 && "a loop has one back edge");
    Blocks.connect(Own.BackEdge->Edges.front(), Own.Header);
  }

  void perform(const PlaceMerge &Own) {
    BlockIndex Here = Blocks[Own.Header].Merge = Blocks.next();
    if (std::optional<PendingEdge> Out = Blocks.place(*Own.Merge))
      then(Follow{std::move(*Out), Own.Outer});
    else
      Blocks[Here].EndsIn = Terminator::Unreachable;
  }

  const Problem &Input;
  const Policy &Rules;
  Layout Laid;
  const Outline &Items;
  Picker Pick;
  PlanBuilder Blocks;
  std::deque<Exit> Exits;
  /// The last one runs next.
  std::vector<Task> Tasks;
  bool TooDeep = false;
  unsigned Deepest = 0;
  unsigned DeepestDeclared = 0;
};

} // namespace

std::optional<PlannedBlocks> planBlocks(const Problem &Input,
                                        const Policy &Rules, Layout Laid,
                                        const Outline &Items, Picker Pick) {
  return Planner(Input, Rules, Laid, Items, Pick).run();
}

} // namespace structurize::engine

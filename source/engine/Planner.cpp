// Turns the outline into the blocks and branches of the output. ScopeTree.h
// defines arms, wrappers and the latch.
//
// The method is the branch restructuring of Bahmann, Reissmann, Jahre and
// Meyer, "Perfect Reconstructability of Control Flow from Demand Dependence
// Graphs" (TACO 2015): the arms of a branch are what each edge dominates, and
// where the code after them has several entries, a flag chooses among those.
// Their constructs have one way out. We let a jump leave early wherever SPIR-V
// does, by a break, a continue or a fallthrough, and so most need no flag.
//
// The planner goes through the outline once, in order. It always holds an edge
// that leads nowhere yet, with the set of positions that its lanes are bound
// for, and the exits that are open there (OpenExits.h). There are three cases:
//
//  - enter: the edge has one target, which is inside the current construct. We
//    place that block or loop, and go on with its edges.
//  - dispatch: it has several, and the nearest is inside. We test the flag for
//    that one, and enter it on an edge of its own.
//  - leave: all targets are outside. The edge goes to an exit, where it waits.
//    When that exit is placed, all the edges that wait there go on as one, with
//    the union of their targets.
//
// Take a break out of two loops. The inner one is I and B, and X comes after
// the outer one:
//
//           E                    E;
//           v                    loop { O;
//      .--> O                      loop {
//      |    v                        I; if (..) { flag = X; break; }
//      | .> I -----.                 B; if (..) { flag = L; break; }
//      | |  v      |      =>       }
//      | '- B      |               if (flag != L) break;
//      |    v      v               L; if (..) break;
//      '--- L ---> X             }
//                                X;
//
// At I, the outermost open exit is the inner loop's merge, so the edge to X
// waits there, and so does B's edge to L. That merge block thus has the targets
// {L, X}, and tests the flag. From there the outer loop's merge is open, so the
// lanes that are bound for X take it as a plain break. (If X is short and not
// sensitive, the search does without the flag, by moving X into the loops.)
//
// Three invariants make the plan right, whatever the earlier steps have chosen:
//
//  1. Every jump goes to a later position of the outline. A back edge counts
//     as a jump to its loop's last position, the latch.
//  2. A construct covers a range of positions, and is entered at its start.
//  3. A jump takes the outermost open exit that does not pass its target.
//
// By 2, constructs nest as SPIR-V requires. By 1 and 3, no lane ever gets past
// its target, and each exit takes it closer. So by the time a position is
// placed, all the lanes that are bound for it are on the one edge in hand: its
// code is needed only once, and they run it together. A jump may also stop at a
// nearer merge than 3 says, where SPIR-V or the policy requires. That costs a
// test, and leaves this argument intact.
//
// Constructs nest as deep as the input does, so the planner does not recurse.
// It keeps a stack of tasks, and each task schedules what comes next, in the
// order in which that is to run.

#include "engine/Planner.h"

#include "engine/LoopTest.h"
#include "engine/OpenExits.h"

#include <deque>
#include <variant>

namespace structurize::engine {
namespace {

/// Places what an edge leads to, as far as that lies before Exits.End, and
/// sends the other lanes to their exits.
struct PlaceTargets {
  PendingEdge Out;
  OpenExits Exits;
};
/// Places a case that the one before it may fall into.
struct PlaceCase {
  Exit *Case;
  OpenExits Exits;
};
/// Sends the edges of a header that lead to no arm to their exits.
struct SendOut {
  std::vector<PendingEdge> Edges;
  bool IsSwitch;
  OpenExits Exits;
};
/// Places a loop's continue construct.
struct PlaceContinue {
  BlockIndex Header;
  OpenExits Exits;
};
/// Connects the edge that has got to the end of a continue construct to the
/// loop's header.
struct ConnectBackEdge {
  BlockIndex Header;
  Exit *BackEdge;
};
/// Places a construct's merge block, and goes on after it.
struct PlaceMerge {
  BlockIndex Header;
  Exit *Merge;
  OpenExits Outer;
};
using Task = std::variant<PlaceTargets, PlaceCase, SendOut, PlaceContinue,
                          ConnectBackEdge, PlaceMerge>;

/// Says whether a construct stands for a merge that the input declared.
enum class ConstructOrigin : uint8_t { Added, Kept };

ConstructOrigin originOf(const OutlineScope &Header) {
  return Header.KeepsHint ? ConstructOrigin::Kept : ConstructOrigin::Added;
}

/// A construct that has its header, and has yet to be closed.
struct OpenConstruct {
  BlockIndex Header;
  Exit *Merge;
  OpenExits Outer;
  OpenExits Inner;

  /// Returns the context inside it, up to a loop's continue construct.
  OpenExits body() const {
    bool IsLoop = Inner.LoopBreak == Merge;
    return IsLoop ? Inner.upTo(std::min(Inner.End, Inner.Continue->Pos))
                  : Inner;
  }
};

class Planner {
public:
  Planner(const Problem &Input, const Policy &Rules, NestingMode Mode,
          const Outline &Layout, ChoicePicker Pick)
      : Input(Input), Rules(Rules), Mode(Mode), Layout(Layout), Pick(Pick),
        Blocks(Layout) {}

  std::optional<PlannedBlocks> run() {
    schedule(PlaceTargets{Blocks.start(), OpenExits(Rules, Layout.nextKey())});
    while (!Tasks.empty() && !TooDeep) {
      Task Next = std::move(Tasks.back());
      Tasks.pop_back();
      auto FirstNew = static_cast<std::ptrdiff_t>(Tasks.size());
      std::visit([&](auto &Step) { perform(std::move(Step)); }, Next);
      // The task scheduled first has to end up on top of the stack.
      std::reverse(Tasks.begin() + FirstNew, Tasks.end());
    }
    if (TooDeep || !Rules.allowsTotalDepth(Deepest, DeepestDeclared))
      return std::nullopt;
    return Blocks.take();
  }

private:
  /// Runs Next after the tasks that the current one has scheduled so far, and
  /// after all that those schedule in turn.
  void schedule(Task Next) { Tasks.push_back(std::move(Next)); }

  // An edge leads to one target, to several, or out of the construct.

  void perform(PlaceTargets Step) {
    if (Step.Out.nearest() >= Step.Exits.End)
      leave(std::move(Step.Out), Step.Exits);
    else if (Step.Out.isSingle())
      enter(std::move(Step.Out), Step.Exits);
    else
      dispatch(std::move(Step.Out), Step.Exits);
  }

  /// Places the one target of the edge, inside the wrappers that start there.
  /// Those that would not fit are left out, which only costs a flag.
  void enter(PendingEdge Incoming, OpenExits Exits) {
    assert(Incoming.isSingle() && "several targets need a test of the flag");
    Position Pos = Incoming.nearest();
    const OutlineScope &Scope = Layout[Pos];
    bool HasCode = Scope.Kind == ScopeKind::Block;
    std::vector<OpenConstruct> Wrappers;
    for (auto It = Scope.WrapperEnds.rbegin(); It != Scope.WrapperEnds.rend();
         ++It) {
      Position WrapperEnd = *It;
      if (WrapperEnd >= Exits.End || !hasRoom(Pos, Exits))
        continue;
      // The function's first block, a kept merge block and a continue target
      // have to stay where they are. So their code goes before the wrapper, and
      // only their branch inside it.
      if (HasCode &&
          (Pos == 0 || Scope.IsPinned || Scope.Role == ScopeRole::Continue)) {
        BlockIndex Code =
            Blocks.appendOrReuse(Incoming, LoopHeaderReuse::Allowed);
        Blocks[Code].CodeOf = Scope.Block;
        Incoming = Blocks.addEdge(Code, {Pos});
        HasCode = false;
      }
      Wrappers.push_back(
          Layout[WrapperEnd].WrappedBy == Wrapper::Switch
              ? openOneCaseSwitch(Incoming, WrapperEnd, Exits)
              : openLoop(Incoming, /*LoopScope=*/nullptr, WrapperEnd, Exits));
      Exits = Wrappers.back().body();
    }

    if (Scope.Kind == ScopeKind::Block)
      placeBlock(Incoming, HasCode, Exits);
    else
      placeLoop(std::move(Incoming), Exits);
    for (; !Wrappers.empty(); Wrappers.pop_back())
      close(Wrappers.back());
  }

  void placeLoop(PendingEdge Incoming, const OpenExits &Exits) {
    Position Pos = Incoming.nearest();
    assert(Layout[Pos].Kind == ScopeKind::Loop &&
           "a latch is reached by an exit");
    OpenConstruct Loop =
        openLoop(Incoming, &Layout[Pos], Layout[Pos].ConstructEnd, Exits);
    Blocks[Loop.Header].HintOf = Layout[Pos].Block;
    if (!Rules.AllowsEarlyExit) {
      // If the test has to be at the bottom, pretend that the last scope before
      // the latch leaves the loop. The latch is at ConstructEnd - 1.
      Loop.Inner.LastLeaving = Rules.AllowsCodeAfterLoopTest
                                   ? findLastLeaving(Layout, Pos)
                                   : Layout[Pos].ConstructEnd - 2;
      Loop.Inner.AfterTest = findAfterTest(Layout, Pos, Loop.Inner.LastLeaving);
    }
    Incoming.Targets = {Pos + 1};
    schedule(PlaceTargets{std::move(Incoming), Loop.body()});
    close(Loop);
  }

  /// Places a block's branch, and its code unless that is before a wrapper.
  void placeBlock(const PendingEdge &Incoming, bool HasCode,
                  const OpenExits &Exits) {
    Position Pos = Incoming.nearest();
    const OutlineScope &Scope = Layout[Pos];
    bool NeedsMerge = needsMerge(Scope, Exits);
    BlockIndex Block =
        Blocks.appendOrReuse(Incoming, NeedsMerge || Scope.Successors.empty()
                                           ? LoopHeaderReuse::Forbidden
                                           : LoopHeaderReuse::Allowed);
    Blocks[Block].EndsIn = Terminator::Original;
    Blocks[Block].BranchOf = Scope.Block;
    if (HasCode)
      Blocks[Block].CodeOf = Scope.Block;

    // Without room to nest, the selection is empty, and its arms come after it
    // under tests of the flag.
    Position End = NeedsMerge && hasRoom(Pos, Exits)
                       ? std::min({Scope.ConstructEnd, Scope.RowBreak,
                                   Exits.limitFrom(Pos)})
                       : Pos + 1;
    if (NeedsMerge && mayBecomeSelect(Scope) &&
        prefersSelect(Scope, End, Exits)) {
      Blocks[Block].EndsIn = Terminator::Select;
      return schedule(
          PlaceTargets{Blocks.addEdge(Block, {Scope.Successors.begin(),
                                              Scope.Successors.end()}),
                       Exits});
    }

    std::vector<PendingEdge> Edges;
    Edges.reserve(Scope.Successors.size());
    for (Position To : Scope.Successors)
      Edges.push_back(Blocks.addEdge(Block, {To}));
    std::sort(Edges.begin(), Edges.end(),
              [](const PendingEdge &A, const PendingEdge &B) {
                return A.nearest() < B.nearest();
              });
    if (NeedsMerge) {
      Blocks[Block].HintOf = Scope.Block;
      placeSelection(Block, std::move(Edges), End,
                     Input.Blocks[Scope.Block].IsSwitch, originOf(Scope),
                     Exits);
    } else if (Edges.size() == 2) {
      breakOff(std::move(Edges[0]), std::move(Edges[1]), Exits);
    } else if (!Edges.empty()) {
      schedule(PlaceTargets{std::move(Edges[0]), Exits});
    }
  }

  /// Returns whether a block's branch has to head a selection or a switch.
  bool needsMerge(const OutlineScope &Scope, const OpenExits &Exits) const {
    const BlockFacts &Facts = Input.Blocks[Scope.Block];
    if (Facts.IsSwitch || Scope.Successors.size() != 2)
      return Facts.IsSwitch;
    auto [Near, Far] = std::minmax(Scope.Successors[0], Scope.Successors[1]);
    // A branch to the latch from the end of a continue construct is the back
    // edge, and cannot head a selection whatever its hint says.
    bool EndsContinue = Scope.Loop != NoPosition && Exits.Continue &&
                        Exits.Continue->Pos == Near && Near == Exits.End &&
                        Layout[Scope.Loop].Continue != Near;
    return ((Scope.KeepsHint || Facts.Hint.HasControl) && !EndsContinue) ||
           !Exits.canBreak(Near, Far);
  }

  bool mayBecomeSelect(const OutlineScope &Scope) const {
    const BlockFacts &Facts = Input.Blocks[Scope.Block];
    auto TakesSelects = [&](Position To) {
      return Input.Blocks[Layout[To].Block].HasSelectablePhis;
    };
    return Rules.AllowsSelect && Facts.MayFold && Scope.Successors.size() > 1 &&
           !Facts.Hint.HasControl && !Scope.KeepsHint &&
           std::all_of(Scope.Successors.begin(), Scope.Successors.end(),
                       TakesSelects);
  }

  /// Returns whether a select is cheaper than a branch whose selection would
  /// end at End. It is if that selection would be empty. It also is for a
  /// switch that holds at most one case and sends several targets on with a
  /// flag: a test of the flag then takes the switch's place, and unlike the
  /// switch it leaves the exits of the loop open.
  bool prefersSelect(const OutlineScope &Branch, Position End,
                     const OpenExits &Exits) const {
    const std::vector<Position> &Targets = Branch.Successors;
    if (!Input.Blocks[Branch.Block].IsSwitch)
      return Exits.takeOneExit(Targets[0], Targets[1], End);
    size_t Cases = std::count_if(Targets.begin(), Targets.end(),
                                 [&](Position To) { return To < End; });
    bool IsCheaper = Cases <= 1 && Targets.size() - Cases > 1;
    return IsCheaper != Pick.flips(Choice::SwitchAsSelect, Branch.Block);
  }

  /// Returns whether the subtree at Pos can go one level deeper, and still fit
  /// MaxDepth if all inside it is laid flat. That takes two levels for each
  /// loop in it and two for a guarded branch.
  bool hasRoom(Position Pos, const OpenExits &Exits) const {
    return Mode != NestingMode::Flat ||
           Exits.Depth + 3 + 2 * Layout[Pos].LoopHeight <= Rules.MaxDepth;
  }

  /// Returns the end of the largest wrapper that starts at Pos and fits into
  /// the current construct, or NoPosition if there is none.
  Position outermostWrapperEnd(Position Pos, const OpenExits &Exits) const {
    const std::vector<Position> &Ends = Layout[Pos].WrapperEnds;
    auto TooFar = std::lower_bound(Ends.begin(), Ends.end(), Exits.End);
    return TooFar == Ends.begin() ? NoPosition : *std::prev(TooFar);
  }

  /// Tests the flag for the nearest of several targets, and places that as an
  /// arm. The targets right after it become further arms of the same test, as
  /// long as no arm jumps to them.
  void dispatch(PendingEdge Incoming, const OpenExits &Exits) {
    assert(!Incoming.isSingle() && "one target needs no test");
    Position First = Incoming.nearest();
    // A wrapper is entered at its start only. So if one starts at First and
    // holds a second target, the test has to stand inside it.
    Position Second = *std::next(Incoming.Targets.begin());
    if (Position WrapperEnd = outermostWrapperEnd(First, Exits);
        WrapperEnd != NoPosition && WrapperEnd > Layout[First].End &&
        WrapperEnd > Second && hasRoom(First, Exits)) {
      OpenConstruct Loop =
          openLoop(Incoming, /*LoopScope=*/nullptr, WrapperEnd, Exits);
      schedule(PlaceTargets{std::move(Incoming), Loop.body()});
      return close(Loop);
    }
    if (Position Far = pickEarlyLeaver(Incoming, Exits); Far != NoPosition) {
      std::vector<PendingEdge> Edges = testFlag(std::move(Incoming), {Far});
      return breakOff(std::move(Edges[1]), std::move(Edges[0]), Exits);
    }
    bool CanNest = hasRoom(First, Exits);
    Position End = std::min(
        {Layout[First].End, Layout[First].RowBreak, Exits.limitFrom(First)});
    if (!CanNest)
      End = Layout[First].Kind == ScopeKind::Loop ? Layout[First].ConstructEnd
                                                  : First + 1;
    std::vector<Position> Arms{First};
    for (auto It = std::next(Incoming.Targets.begin());
         It != Incoming.Targets.end(); ++It) {
      Position Next = *It;
      // The last target of all needs no case, since it takes the default.
      bool NeedsCase = Arms.size() + 1 < Incoming.Targets.size();
      if (!CanNest || Next != End || Next >= Exits.End ||
          Layout[Next].End > Exits.End ||
          Layout[Next].LastPredecessor >= First || !hasRoom(Next, Exits) ||
          (NeedsCase && Arms.size() == Rules.MaxCases))
        break;
      Arms.push_back(Next);
      End = Layout[Next].End;
    }

    std::vector<PendingEdge> Edges = testFlag(std::move(Incoming), Arms);
    BlockIndex Block = Edges[0].Ref.From;
    bool IsSwitch = Edges.size() > 2;
    if (IsSwitch || !Exits.canBreak(Edges[0], Edges[1]))
      placeSelection(Block, std::move(Edges), End, IsSwitch,
                     ConstructOrigin::Added, Exits);
    else
      breakOff(std::move(Edges[0]), std::move(Edges[1]), Exits);
  }

  /// Lets the search pick a far target whose lanes take their exit before the
  /// nearer ones are tested for. That spares them those tests, and costs the
  /// other lanes one. Returns NoPosition by default.
  Position pickEarlyLeaver(const PendingEdge &Incoming,
                           const OpenExits &Exits) const {
    constexpr size_t MaxOptions = 3;
    if (!Pick.isSearching() || !Rules.AllowsEarlyExit ||
        Incoming.Targets.size() < 3)
      return NoPosition;
    std::vector<Position> Options{NoPosition};
    for (auto It = Incoming.Targets.rbegin();
         *It >= Exits.End && Options.size() <= MaxOptions; ++It)
      if (Exits.canBreak(Incoming.nearest(), *It))
        Options.push_back(*It);
    return Options[Pick(Choice::ExitFirst, Layout[Incoming.nearest()].Block,
                        Options.size())];
  }

  /// Sends on an edge whose targets all lie at or beyond Exits.End.
  void leave(PendingEdge Out, const OpenExits &Exits) {
    // If its targets have different exits, the flag can be tested here or at
    // the nearest of them. Fewer lanes pass here, so a small set is sorted out
    // at once. A large one waits, or each such edge would get a row of tests.
    constexpr size_t MaxSortedEarly = 3;
    Exit *SharedExit = Exits.exitFor(Out);
    auto DefersTest = [&] {
      return (Out.Targets.size() > MaxSortedEarly) !=
             Pick.flips(Choice::EarlyTest, Layout[Out.nearest()].Block);
    };
    if (SharedExit &&
        (SharedExit == Exits.exitFor(Out.farthest()) || DefersTest()))
      return Exits.send(std::move(Out), *SharedExit);

    // Either the farthest target has an exit of its own, or the nearest has one
    // that takes no other. The test for it heads no selection, so one of its
    // edges must be a break or a continue. A fallthrough is neither, so the
    // other lanes then break from the switch.
    Position Tested = SharedExit ? Out.farthest() : Out.nearest();
    Exit *TestedExit = Exits.exitFor(Tested);
    assert(TestedExit && !Out.isSingle() && "a lone target always has an exit");
    std::vector<PendingEdge> Edges = testFlag(std::move(Out), {Tested});
    Exits.send(std::move(Edges[0]), *TestedExit);
    if (TestedExit == Exits.Fallthrough)
      Exits.SwitchBreak->receive(std::move(Edges[1]));
    else
      schedule(PlaceTargets{std::move(Edges[1]), Exits});
  }

  /// Makes a block that tests the flag. Returns one edge for each of Tested,
  /// and a last one for the other targets if there are any.
  std::vector<PendingEdge> testFlag(PendingEdge Incoming,
                                    const std::vector<Position> &Tested) {
    BlockIndex Block =
        Blocks.appendOrReuse(Incoming, LoopHeaderReuse::Forbidden);
    Blocks[Block].EndsIn = Terminator::Dispatch;
    std::vector<PendingEdge> Edges;
    for (Position Target : Tested) {
      Incoming.Targets.erase(Target);
      Edges.push_back(Blocks.addEdge(Block, {Target}));
    }
    if (!Incoming.Targets.empty())
      Edges.push_back(Blocks.addEdge(Block, std::move(Incoming.Targets)));
    return Edges;
  }

  // A branch either breaks off one edge, or heads a selection.

  /// Places a branch without a merge instruction: Far takes its exit, and the
  /// code goes on along Near. OpenExits::canBreak must hold for them.
  void breakOff(PendingEdge Near, PendingEdge Far, const OpenExits &Exits) {
    Exit *Taken = Exits.exitFor(Far);
    assert(Taken && "the far edge needs an exit");
    Exits.send(std::move(Far), *Taken,
               Exits.exitFor(Near) ? JumpPoint::EndOfArm : JumpPoint::Midway);
    schedule(PlaceTargets{std::move(Near), Exits});
  }

  /// Makes Header the head of a selection or a switch. Edges are its edges,
  /// nearest first. Those to positions before End become arms, and the others
  /// go to exits. If all arms but the last of an added construct leave by other
  /// exits, the last comes after the merge instead, so that a row of guards
  /// does not nest.
  void placeSelection(BlockIndex Header, std::vector<PendingEdge> Edges,
                      Position End, bool IsSwitch, ConstructOrigin Origin,
                      const OpenExits &Outer) {
    bool IsKept = Origin == ConstructOrigin::Kept;
    auto Leaving =
        std::find_if(Edges.begin(), Edges.end(), [&](const PendingEdge &Out) {
          return Out.nearest() >= End;
        });
    if (!IsKept && Edges.size() > 1 && Leaving == Edges.end() &&
        allButLastLeave(Edges, IsSwitch, Outer))
      End = (--Leaving)->nearest();
    OpenConstruct Selection =
        open(Header, IsSwitch ? Construct::Switch : Construct::Selection, End,
             Outer, Origin);
    Selection.Merge->TakesOneEdge =
        !allows(Rules.LoneArmExits, IsKept) && Edges.size() > 1 &&
        countWaysToMerge(Edges, Selection.Inner) < 2;

    // A case that another falls into has two ways in, and so is an exit.
    auto CaseFor = [&](auto Arm) -> Exit * {
      bool IsCase = Arm != Leaving &&
                    Layout[Arm->nearest()].Role == ScopeRole::Case &&
                    Blocks[Header].EndsIn == Terminator::Original;
      return IsCase ? addExit(Arm->nearest()) : nullptr;
    };
    Exit *Case = CaseFor(Edges.begin());
    for (auto Arm = Edges.begin(); Arm != Leaving; ++Arm) {
      OpenExits Body =
          Selection.Inner.upTo(std::min(Layout[Arm->nearest()].End, End));
      Body.Fallthrough = CaseFor(std::next(Arm));
      if (Case) {
        Case->receive(std::move(*Arm));
        schedule(PlaceCase{Case, Body});
      } else {
        schedule(PlaceTargets{std::move(*Arm), Body});
      }
      Case = Body.Fallthrough;
    }
    Edges.erase(Edges.begin(), Leaving);
    schedule(SendOut{std::move(Edges), IsSwitch, Selection.Inner});
    close(Selection);
  }

  /// Counts the edges of a header that are sure to bring lanes to its merge
  /// block, directly or through their arm.
  size_t countWaysToMerge(const std::vector<PendingEdge> &Edges,
                          const OpenExits &Exits) const {
    return std::count_if(Edges.begin(), Edges.end(), [&](const PendingEdge &E) {
      if (E.nearest() >= Exits.End)
        return Exits.exitFor(E.nearest()) == Exits.Merge;
      const OutlineScope &Arm = Layout[E.nearest()];
      return Arm.End > Exits.End ||
             (Arm.FallsInto == NoPosition && Arm.NearestEscape != NoPosition &&
              Exits.exitFor(Arm.NearestEscape) == Exits.Merge);
    });
  }

  /// Returns whether all arms but the last would leave a new selection by other
  /// exits than its merge.
  bool allButLastLeave(const std::vector<PendingEdge> &Arms, bool IsSwitch,
                       OpenExits Exits) const {
    Exits.enterSelection(nullptr);
    if (IsSwitch)
      Exits.enterSwitch(nullptr);
    return std::all_of(Arms.begin(), Arms.end() - 1, [&](const PendingEdge &E) {
      const OutlineScope &Arm = Layout[E.nearest()];
      return Arm.FallsInto == NoPosition && (Arm.NearestEscape == NoPosition ||
                                             Exits.exitFor(Arm.NearestEscape));
    });
  }

  void perform(const PlaceCase &Step) {
    schedule(PlaceTargets{*Blocks.place(*Step.Case), Step.Exits});
  }

  /// Only one edge of a branch can go straight to each exit, and a switch can
  /// name no block outside itself but its merge. The other edges get an empty
  /// block on the way. If both edges of a two-way branch have the same exit,
  /// they stop at the merge.
  void perform(SendOut Step) {
    const OpenExits &Exits = Step.Exits;
    bool ShareExit =
        !Step.IsSwitch && Step.Edges.size() == 2 &&
        Exits.exitFor(Step.Edges[0]) == Exits.exitFor(Step.Edges[1]);
    std::set<Exit *> Taken;
    for (PendingEdge &Out : Step.Edges) {
      Exit *Chosen = Exits.exitFor(Out);
      if (!Chosen || ShareExit)
        Chosen = Exits.Merge;
      if (!Taken.insert(Chosen).second ||
          (Step.IsSwitch &&
           (Chosen != Exits.Merge || Exits.switchNeedsEmptyCase())))
        Out = Blocks.split(std::move(Out));
      Exits.send(std::move(Out), *Chosen);
    }
  }

  // A construct opens at its header, and closes with its continue construct and
  // its merge block.

  Exit *addExit(Position Pos) {
    ExitPool.emplace_back().Pos = Pos;
    return &ExitPool.back();
  }

  /// Makes Header the head of a construct that ends at End. The inner context
  /// is that of a selection or a switch; openLoop adjusts it for a loop.
  OpenConstruct open(BlockIndex Header, Construct Kind, Position End,
                     const OpenExits &Outer, ConstructOrigin Origin) {
    assert(End <= Outer.End && "a construct must end within its parent");
    bool IsKept = Origin == ConstructOrigin::Kept;
    Blocks[Header].Heads = Kind;
    Blocks[Header].IsKept = IsKept;
    Exit *Merge = addExit(End);
    Merge->OuterMerge = Outer.Merge;
    Merge->IsKept = IsKept;
    OpenExits Inner = Outer.upTo(End);
    Inner.enterSelection(Merge);
    if (Kind == Construct::Switch)
      Inner.enterSwitch(Merge);
    ++Inner.Depth;
    Inner.NewDepth += IsKept ? 0 : 1;
    // The test of a do-while loop becomes a selection inside that loop.
    unsigned ForTest =
        Kind == Construct::Loop && !Rules.AllowsCodeAfterLoopTest ? 1 : 0;
    TooDeep |= Inner.NewDepth + ForTest > Rules.MaxDepth ||
               Inner.Depth + ForTest > Rules.MaxTotalDepth;
    Deepest = std::max(Deepest, Inner.Depth + ForTest);
    DeepestDeclared = std::max(DeepestDeclared, Inner.Depth - Inner.NewDepth);
    return {Header, Merge, Outer, Inner};
  }

  /// Opens a wrapper switch, and replaces Incoming by the edge into its case.
  OpenConstruct openOneCaseSwitch(PendingEdge &Incoming, Position End,
                                  const OpenExits &Outer) {
    BlockIndex Header =
        Blocks.appendOrReuse(Incoming, LoopHeaderReuse::Forbidden);
    Blocks[Header].EndsIn = Terminator::OneCaseSwitch;
    Incoming = Blocks.addEdge(Header, std::move(Incoming.Targets));
    OpenConstruct Switch =
        open(Header, Construct::Switch, End, Outer, ConstructOrigin::Added);
    Switch.Merge->IsLeftEarly = true;
    return Switch;
  }

  /// Opens a loop, and replaces Incoming by the edge out of its header.
  /// LoopScope is null for a wrapper, in which nothing jumps to the continue
  /// target.
  OpenConstruct openLoop(PendingEdge &Incoming, const OutlineScope *LoopScope,
                         Position End, const OpenExits &Outer) {
    // Plan::Blocks promises that a loop is entered by the only edge of the
    // block before it.
    if (const PlannedBlock &Before = Blocks[Incoming.Ref.From];
        Incoming.Ref.From + 1 != Blocks.next() || Before.Edges.size() != 1 ||
        Before.Heads != Construct::None)
      Incoming = Blocks.split(std::move(Incoming));
    Incoming = Blocks.reserve(std::move(Incoming));
    OpenConstruct Loop =
        open(Incoming.Ref.From, Construct::Loop, End, Outer,
             LoopScope ? originOf(*LoopScope) : ConstructOrigin::Added);
    Loop.Inner.Merge = Loop.Inner.SwitchBreak = nullptr;
    Loop.Inner.LoopBreak = Loop.Merge;
    Loop.Inner.Continue = addExit(LoopScope ? LoopScope->Continue : NoPosition);
    return Loop;
  }

  void close(const OpenConstruct &Open) {
    if (Blocks[Open.Header].Heads == Construct::Loop)
      schedule(PlaceContinue{Open.Header, Open.Inner});
    schedule(PlaceMerge{Open.Header, Open.Merge, Open.Outer});
  }

  void perform(PlaceContinue Step) {
    BlockIndex Block = Blocks[Step.Header].Continue = Blocks.next();
    std::optional<PendingEdge> Out = Blocks.place(*Step.Exits.Continue);
    // A loop that never repeats still needs a back edge.
    if (!Out)
      return Blocks[Block].Edges.push_back({Step.Header, NoNode});
    // The loop's last position is its latch, which stands for the back edge.
    --Step.Exits.End;
    Step.Exits.Continue = addExit(Step.Exits.End);
    schedule(PlaceTargets{std::move(*Out), Step.Exits});
    schedule(ConnectBackEdge{Step.Header, Step.Exits.Continue});
  }

  void perform(const ConnectBackEdge &Step) {
    assert(Step.BackEdge->Edges.size() == 1 && "a loop has one back edge");
    Blocks.connect(Step.BackEdge->Edges.front(), Step.Header);
  }

  void perform(const PlaceMerge &Step) {
    BlockIndex Block = Blocks[Step.Header].Merge = Blocks.next();
    if (std::optional<PendingEdge> Out = Blocks.place(*Step.Merge))
      schedule(PlaceTargets{std::move(*Out), Step.Outer});
    else
      Blocks[Block].EndsIn = Terminator::Unreachable;
  }

  const Problem &Input;
  const Policy &Rules;
  NestingMode Mode;
  const Outline &Layout;
  ChoicePicker Pick;
  PlanBuilder Blocks;
  /// Owns the exits. A deque keeps their addresses as it grows.
  std::deque<Exit> ExitPool;
  /// A stack: the last task runs next.
  std::vector<Task> Tasks;
  bool TooDeep = false;
  /// The deepest nesting so far, of all constructs and of the kept ones alone.
  unsigned Deepest = 0;
  unsigned DeepestDeclared = 0;
};

} // namespace

std::optional<PlannedBlocks> planBlocks(const Problem &Input,
                                        const Policy &Rules, NestingMode Mode,
                                        const Outline &Layout,
                                        ChoicePicker Pick) {
  return Planner(Input, Rules, Mode, Layout, Pick).run();
}

} // namespace structurize::engine

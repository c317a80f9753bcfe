// Shapes the scope tree so that as many jumps as possible need no flag.
// ScopeTree.h defines arms, follows, layers and wrappers.
//
// SPIR-V lets a branch leave its construct for only four places: the merge of
// the innermost selection, the merge of the innermost switch, the merge of the
// innermost loop, and that loop's continue target. A jump to one of those is
// free. Any other has to stop at a merge on the way, with a flag that says
// where it is bound.
//
// Take `if (a || b) T else F`. In the scope tree, T and J are follows of A:
//
//      A --> B --> F             A
//      |     |     |             |- B      arm
//      |     v     v             |  '- F   arm
//      '---> T --> J             |- T      follow
//                                '- J      follow
//
// A's selection ends at T, so F's jump to J has to get past T. On the left it
// does so with a flag. On the right, a wrapper that ends at J makes it a break:
//
//      flag = T;                         switch (0) { default:
//      if (!a) {                           if (!a) {
//        if (!b) { F; flag = J; }            if (!b) { F; break; }
//      }                                   }
//      if (flag == T) T;                   T;
//      J;                                }
//                                        J;
//
// Under Policy::safe(), the wrapper is a loop that runs once instead.
//
// To find such places, we go up the tree and keep for each subtree its escapes:
// the targets outside it that it jumps to, each with the weakest construct that
// has to end at the target for the jump to be free.
//
//  - A jump starts with no need, as it can go from merge to merge.
//  - Once it has passed a follow, as F's does at T, it needs a break. A switch
//    or a loop will do.
//  - Once it has left a switch that ends elsewhere, that switch would capture
//    its break, so it needs a loop.
//  - Once it has left a wrapper loop that ends elsewhere, nothing helps.
//
// When the walk gets to the target's parent, the target gets the wrapper that
// its jumps need, if the policy has it. On the way we also order the arms of
// each branch, so that guards do not nest, and choose which cases fall through.
//
// All of this is heuristic, and none of it can make the plan wrong. Siblings
// are only ever ordered so that jumps still go forward, and for any such tree
// the planner adds a flag wherever a jump turns out not to be free.

#include "engine/FreeJumps.h"

#include <algorithm>
#include <tuple>

namespace structurize::engine {
namespace {

/// What has to end at a jump's target for the jump to need no flag. Each is
/// harder to provide than the one before.
enum class JumpNeed : uint8_t { Nothing, Switch, Loop, Impossible };

/// The jumps from a subtree to one target outside it.
struct Escape {
  ScopeIndex Target;
  JumpNeed Needs = JumpNeed::Nothing;
  /// How many nested selections it leaves, one merge after another.
  unsigned Cascade = 0;
};

/// The escapes of a subtree, nearest first.
using Escapes = std::vector<Escape>;
/// A subtree without flags has at most five escapes: the four free targets and
/// a fallthrough. So the far end of a longer list can be forgotten, which keeps
/// the time linear.
constexpr size_t MaxEscapes = 8;
/// A chain of else-ifs that is longer than this gets a wrapper, and so becomes
/// a flat row of breaks.
constexpr unsigned MaxCascade = 16;

class FreeJumpChooser {
public:
  FreeJumpChooser(ScopeTree &Scopes, const Problem &Input, const Policy &Rules,
                  ChoicePicker Pick)
      : Scopes(Scopes.Scopes), Nest(Scopes.Nest), Input(Input), Rules(Rules),
        Pick(Pick), EscapesOf(Scopes.Scopes.size()) {}

  void run() {
    // Children have higher indices than their parents.
    for (ScopeIndex N : Scopes.keys().backwards())
      visit(N);
  }

private:
  /// Returns a key that orders the targets of one subtree, nearest first. They
  /// are all children of its ancestors, so a deeper one comes earlier.
  auto layoutKey(ScopeIndex N) const {
    const Scope &S = Scopes[N];
    return std::tuple(~Nest.depth(N), S.Role, S.Layer, !S.IsPinned, N);
  }

  /// Inserts an escape, or merges it into the one with the same target.
  void add(Escapes &List, const Escape &Added) const {
    auto It =
        std::partition_point(List.begin(), List.end(), [&](const Escape &E) {
          return layoutKey(E.Target) < layoutKey(Added.Target);
        });
    if (It != List.end() && It->Target == Added.Target) {
      It->Needs = std::max(It->Needs, Added.Needs);
      It->Cascade = std::max(It->Cascade, Added.Cascade);
      return;
    }
    List.insert(It, Added);
    if (List.size() > MaxEscapes)
      List.pop_back();
  }

  /// Returns whether a jump from From to Target is a break or a continue of the
  /// innermost loop around From, or goes farther still.
  bool leavesLoopBody(ScopeIndex From, ScopeIndex Target) const {
    ScopeIndex Loop = Scopes[From].Loop;
    return Loop != NoScope && Nest.depth(Target) <= Nest.depth(Loop) + 1;
  }

  bool isSwitch(const Scope &S) const {
    return S.Kind == ScopeKind::Block && Input.Blocks[S.Block].IsSwitch;
  }

  /// Puts the children into layout order. If all arms but the last leave early,
  /// the last one need not nest: `if (c) { A; break; } B`. So the arms that
  /// jump farthest come first. Of two that only return, break or continue, the
  /// smaller comes first, except in a switch.
  void sortChildren(Scope &S) const {
    std::sort(
        S.Children.begin(), S.Children.end(), [&](ScopeIndex A, ScopeIndex B) {
          if (Scopes[A].Role != ScopeRole::Arm ||
              Scopes[B].Role != ScopeRole::Arm)
            return layoutKey(A) < layoutKey(B);
          if (!Rules.AllowsEarlyExit)
            return std::pair(Scopes[A].Size, A) < std::pair(Scopes[B].Size, B);
          ScopeIndex TargetA = nearestEscapeInLoop(A);
          ScopeIndex TargetB = nearestEscapeInLoop(B);
          if (TargetA != TargetB && (TargetA == NoScope || TargetB == NoScope))
            return TargetA == NoScope;
          if (TargetA != TargetB)
            return layoutKey(TargetB) < layoutKey(TargetA);
          if (TargetA == NoScope && !isSwitch(S) &&
              Scopes[A].Size != Scopes[B].Size)
            return Scopes[A].Size < Scopes[B].Size;
          return A < B;
        });
    // Two arms with the same nearest target may yet leave by a switch's break,
    // which is not known here. The smaller one is likelier to be the guard.
    if (!isSwitch(S) && S.Children.size() == 2 &&
        Scopes[S.Children[1]].Role == ScopeRole::Arm &&
        nearestEscapeInLoop(S.Children[0]) ==
            nearestEscapeInLoop(S.Children[1]) &&
        Scopes[S.Children[0]].Size > Scopes[S.Children[1]].Size)
      std::swap(S.Children[0], S.Children[1]);
  }

  /// Lets the search swap neighbours. Arms can stand in any order, and so can
  /// the follows of one layer.
  void reorderChildren(Scope &S) const {
    for (size_t I = 1; I < S.Children.size(); ++I) {
      const Scope &Previous = Scopes[S.Children[I - 1]];
      const Scope &Child = Scopes[S.Children[I]];
      bool OrderMatters = Rules.AllowsEarlyExit || Child.Role != ScopeRole::Arm;
      if (OrderMatters && Child.Role == Previous.Role &&
          Child.Layer == Previous.Layer && !Previous.IsPinned &&
          Pick.flips(Choice::Order, Child.Block))
        std::swap(S.Children[I - 1], S.Children[I]);
    }
  }

  /// Returns N's nearest escape, or NoScope if all its jumps are returns or
  /// leave the body of the loop around it.
  ScopeIndex nearestEscapeInLoop(ScopeIndex N) const {
    ScopeIndex Target = Scopes[N].NearestEscape;
    return Target == NoScope || leavesLoopBody(N, Target) ? NoScope : Target;
  }

  /// Turns follows of the switch N into cases that another case falls into, and
  /// puts each chain of cases together, as SPIR-V requires. Lanes need not meet
  /// at a fallthrough, so a convergent block gets one only if the input
  /// declared the switch.
  void chooseFallthroughs(ScopeIndex N) {
    Scope &Switch = Scopes[N];
    for (ScopeIndex Child : Switch.Children) {
      Scope &Case = Scopes[Child];
      if (Case.FallthroughSource == NoScope || Case.IsPinned ||
          (Case.IsConvergent && !Switch.KeepsHint))
        continue;
      Scope &Source = Scopes[Case.FallthroughSource];
      if (Source.Role == ScopeRole::Follow || Source.FallsInto != NoScope)
        continue;
      bool FallsThrough =
          Child != Switch.Children.back() || !canBeMergeOf(N, Child);
      if (!Case.IsConvergent && Pick.flips(Choice::Fallthrough, Case.Block))
        FallsThrough = !FallsThrough;
      if (!FallsThrough)
        continue;
      Source.FallsInto = Child;
      Case.Role = ScopeRole::Case;
    }
    std::vector<ScopeIndex> Chained;
    for (ScopeIndex Child : Switch.Children)
      if (Scopes[Child].Role == ScopeRole::Arm)
        for (ScopeIndex Case = Child; Case != NoScope;
             Case = Scopes[Case].FallsInto)
          Chained.push_back(Case);
    std::copy_if(Switch.Children.begin(), Switch.Children.end(),
                 std::back_inserter(Chained), [&](ScopeIndex Child) {
                   return Scopes[Child].Role == ScopeRole::Follow;
                 });
    Switch.Children = std::move(Chained);
  }

  /// Returns whether Last can be the merge block of the switch, because no case
  /// has to jump past it other than by leaving a loop.
  bool canBeMergeOf(ScopeIndex Switch, ScopeIndex Last) const {
    auto GetsPast = [&](ScopeIndex Target) {
      return Nest.parent(Target) != Switch && !leavesLoopBody(Switch, Target);
    };
    for (ScopeIndex Child : Scopes[Switch].Children)
      for (const Escape &E : EscapesOf[Child])
        if (Child != Last && GetsPast(E.Target))
          return false;
    const std::vector<ScopeIndex> &Targets = Scopes[Switch].Successors;
    return std::none_of(Targets.begin(), Targets.end(), GetsPast);
  }

  /// Returns whether S can be one link in a chain of else-ifs that ends at
  /// Join: a two-way branch whose first arm jumps there, past further code.
  bool isElseIfLink(const Scope &S, ScopeIndex Join) const {
    return S.Successors.size() == 2 && S.Children.size() > 1 &&
           Scopes[S.Children[0]].Role == ScopeRole::Arm &&
           nearestEscapeInLoop(S.Children[0]) == Join;
  }

  /// Returns the jumps out of the construct that N heads, which includes those
  /// to N's follows, each with what it needs after leaving that construct.
  Escapes escapesOfConstruct(ScopeIndex N) {
    const Scope &S = Scopes[N];
    Escapes Leaving;
    auto AddIfOutside = [&](const Escape &E) {
      if (Nest.parent(E.Target) != N ||
          Scopes[E.Target].Role == ScopeRole::Follow)
        add(Leaving, E);
    };
    for (ScopeIndex Successor : S.Successors)
      AddIfOutside({Successor});
    for (ScopeIndex Child : S.Children)
      if (Scopes[Child].Role != ScopeRole::Follow)
        for (const Escape &E : EscapesOf[Child])
          AddIfOutside(E);

    if (S.Kind == ScopeKind::Loop) {
      // These all leave by the loop's merge, so their needs start again there.
      for (Escape &E : Leaving)
        E = {E.Target};
    } else if (isSwitch(S) && !Leaving.empty()) {
      // The switch ends at the nearest target, and so serves the jumps to it.
      // It would capture the break of any farther jump.
      if (Leaving[0].Needs == JumpNeed::Switch)
        Leaving[0] = {Leaving[0].Target};
      for (size_t I = 1; I < Leaving.size(); ++I)
        Leaving[I].Needs = std::max(Leaving[I].Needs, JumpNeed::Loop);
    } else if (!Leaving.empty() && isElseIfLink(S, Leaving[0].Target)) {
      if (++Leaving[0].Cascade > MaxCascade)
        Leaving[0].Needs = std::max(Leaving[0].Needs, JumpNeed::Switch);
    }
    return Leaving;
  }

  /// Returns the wrapper for a follow of N whose jumps have the given need.
  /// FartherJumps pass that follow. A wrapper loop would capture those that are
  /// breaks or continues of the real loop around N, so it is not used then.
  Wrapper chooseWrapper(ScopeIndex N, JumpNeed Needs,
                        const Escapes &FartherJumps) const {
    if (Needs == JumpNeed::Switch && Rules.AllowsOneCaseSwitch)
      return Wrapper::Switch;
    bool HidesLoop = std::any_of(
        FartherJumps.begin(), FartherJumps.end(),
        [&](const Escape &E) { return leavesLoopBody(N, E.Target); });
    bool LoopHelps = Needs == JumpNeed::Switch || Needs == JumpNeed::Loop;
    return LoopHelps && !HidesLoop && Rules.AllowsRunOnceLoop ? Wrapper::Loop
                                                              : Wrapper::None;
  }

  /// Lets the search take another wrapper for Follow than the one it has.
  Wrapper pickWrapper(const Scope &Follow) const {
    Wrapper Kinds[3] = {Wrapper::None};
    unsigned Count = 1;
    if (Rules.AllowsRunOnceLoop)
      Kinds[Count++] = Wrapper::Loop;
    if (Rules.AllowsOneCaseSwitch)
      Kinds[Count++] = Wrapper::Switch;
    size_t Default = std::find(Kinds, Kinds + Count, Follow.WrappedBy) - Kinds;
    // Option 0 keeps the present wrapper, and the others count back from it.
    unsigned StepsBack = Pick(Choice::Wrapper, Follow.Block, Count);
    return Kinds[(Default + Count - StepsBack) % Count];
  }

  /// Makes all the choices among N's children, which have been visited.
  void visit(ScopeIndex N) {
    Scope &S = Scopes[N];
    for (ScopeIndex Child : S.Children) {
      S.IsConvergent |= Scopes[Child].IsConvergent;
      S.Size += Scopes[Child].Size;
      bool IsInLoop = Scopes[Child].Loop == N;
      S.LoopHeight =
          std::max(S.LoopHeight, Scopes[Child].LoopHeight + (IsInLoop ? 1 : 0));
    }
    sortChildren(S);
    if (Pick.isSearching())
      reorderChildren(S);
    if (isSwitch(S) && allows(Rules.Fallthrough, S.KeepsHint))
      chooseFallthroughs(N);

    Escapes Unresolved = escapesOfConstruct(N);
    size_t FollowsPassed = 0;
    bool WrapsAll = Rules.AllowsEarlyExit && S.Children.size() > 2 &&
                    Scopes[S.Children.end()[-3]].Role == ScopeRole::Follow &&
                    Pick.flips(Choice::WrapAll, S.Block);
    // Walk over the follows in order. Each takes the jumps to it off the list,
    // makes the others cross it, and adds its own escapes. A loop's follows of
    // one layer become arms of one test of the flag, and so do not cross each
    // other; their escapes are held back until the layer ends.
    Escapes LayerEscapes;
    uint32_t Layer = 0;
    auto EndLayer = [&] {
      for (const Escape &E : std::exchange(LayerEscapes, {}))
        add(Unresolved, E);
    };
    for (size_t I = 0; I < S.Children.size(); ++I) {
      ScopeIndex Child = S.Children[I];
      Scope &Follow = Scopes[Child];
      if (Follow.Role != ScopeRole::Follow)
        continue;
      if (std::exchange(Layer, Follow.Layer) != Follow.Layer ||
          S.Kind != ScopeKind::Loop)
        EndLayer();
      JumpNeed Needs = JumpNeed::Nothing;
      if (auto It =
              std::find_if(Unresolved.begin(), Unresolved.end(),
                           [&](const Escape &E) { return E.Target == Child; });
          It != Unresolved.end()) {
        Needs = It->Needs;
        Unresolved.erase(It);
      }
      // With two ways out, a loop's merge block tests a flag in any case, so a
      // wrapper for the second would save nothing.
      bool IsTested = S.Kind == ScopeKind::Loop && FollowsPassed == 1;
      bool IsKeptMerge = Follow.IsPinned && FollowsPassed == 0;
      bool MayWrap = Rules.AllowsEarlyExit && !IsKeptMerge;
      // Each wrapper is a level of nesting, so by default only the last two
      // follows get one.
      if (MayWrap && (WrapsAll || I + 2 >= S.Children.size()) && !IsTested)
        Follow.WrappedBy = chooseWrapper(N, Needs, Unresolved);
      if (MayWrap && (Needs != JumpNeed::Nothing || !Unresolved.empty()))
        Follow.WrappedBy = pickWrapper(Follow);
      JumpNeed NeedToCross =
          Follow.WrappedBy == Wrapper::None     ? JumpNeed::Switch
          : Follow.WrappedBy == Wrapper::Switch ? JumpNeed::Loop
                                                : JumpNeed::Impossible;
      for (Escape &E : Unresolved)
        E.Needs = std::max(E.Needs, NeedToCross);
      for (const Escape &E : EscapesOf[Child])
        add(LayerEscapes, E);
      ++FollowsPassed;
    }
    EndLayer();
    S.NearestEscape = Unresolved.empty() ? NoScope : Unresolved[0].Target;
    EscapesOf[N] = std::move(Unresolved);
    for (ScopeIndex Child : S.Children)
      EscapesOf[Child] = Escapes();
  }

  Table<ScopeIndex, Scope> &Scopes;
  const TreeOf<ScopeIndex> &Nest;
  const Problem &Input;
  const Policy &Rules;
  ChoicePicker Pick;
  /// The escapes of each visited subtree, until its parent has been visited.
  Table<ScopeIndex, Escapes> EscapesOf;
};

} // namespace

void chooseFreeJumps(ScopeTree &Scopes, const Problem &Input,
                     const Policy &Rules, ChoicePicker Pick) {
  FreeJumpChooser(Scopes, Input, Rules, Pick).run();
}

} // namespace structurize::engine

// Finds the jumps that can do without a flag, by a method of our own. A jump
// has four free targets: the merge of the innermost selection, of the innermost
// switch and of the innermost loop, and that loop's continue target. Going up
// the tree, we track for each jump out of a subtree what it has had to cross,
// which tells which construct must end at its target.
//
//      A --> B --> F         switch (0) {           F's jump to J crosses T,
//      |     |     |           if (A) { B; ..       so a switch that runs once
//      '---> T --> J             F; break; }        ends at J.
//                              T; }
//                            J

#include "engine/ScopeTree.h"

#include <algorithm>
#include <tuple>

namespace structurize::engine {
namespace {

/// What a jump needs to reach its target without a flag.
enum class Need : uint8_t { Nothing, Switch, Loop, Impossible };

struct Escape {
  ScopeIndex Target;
  Need Needs = Need::Nothing;
  /// How many selections it leaves one after another.
  unsigned Cascade = 0;
};

/// Nearest first. A subtree without flags has five escapes at most, so the far
/// end of a longer list can be forgotten.
using Escapes = std::vector<Escape>;
constexpr size_t TrackedEscapes = 8;
/// Past this, a chain of else-ifs becomes a flat row of breaks.
constexpr unsigned LongestCascade = 16;

class Chooser {
public:
  Chooser(ScopeTree &Scopes, const Problem &Input, const Policy &Rules,
          Picker Pick)
      : Scopes(Scopes.Scopes), Shape(Scopes.Shape), Input(Input), Rules(Rules),
        Pick(Pick), Pending(Scopes.Scopes.size()) {}

  void run() {
    for (ScopeIndex N : Scopes.keys().backwards())
      visit(N);
  }

private:
  /// Lower is nearer, among the targets that one subtree can jump to.
  auto distance(ScopeIndex N) const {
    const Scope &S = Scopes[N];
    return std::tuple(~Shape.depth(N), S.As, S.Layer, !S.IsPinned, N);
  }

  void add(Escapes &Into, const Escape &Added) const {
    auto At =
        std::partition_point(Into.begin(), Into.end(), [&](const Escape &E) {
          return distance(E.Target) < distance(Added.Target);
        });
    if (At != Into.end() && At->Target == Added.Target) {
      At->Needs = std::max(At->Needs, Added.Needs);
      At->Cascade = std::max(At->Cascade, Added.Cascade);
      return;
    }
    Into.insert(At, Added);
    if (Into.size() > TrackedEscapes)
      Into.pop_back();
  }

  /// Whether a break or continue of the loop around From heads for Target.
  bool leavesLoopBody(ScopeIndex From, ScopeIndex Target) const {
    ScopeIndex Loop = Scopes[From].Loop;
    return Loop != NoScope && Shape.depth(Target) <= Shape.depth(Loop) + 1;
  }

  bool isSwitch(const Scope &S) const {
    return S.Is == Scope::Kind::Block && Input.Blocks[S.Block].IsSwitch;
  }

  /// Arms that leave farthest come first, and of those the smallest, so that
  /// the last one need not nest.
  void sortChildren(Scope &S) const {
    std::sort(
        S.Children.begin(), S.Children.end(), [&](ScopeIndex A, ScopeIndex B) {
          if (Scopes[A].As != Role::Arm || Scopes[B].As != Role::Arm)
            return distance(A) < distance(B);
          if (!Rules.AllowsEarlyExit)
            return std::pair(Scopes[A].Size, A) < std::pair(Scopes[B].Size, B);
          ScopeIndex FromA = nearEscape(A);
          ScopeIndex FromB = nearEscape(B);
          if (FromA != FromB && (FromA == NoScope || FromB == NoScope))
            return FromA == NoScope;
          if (FromA != FromB)
            return distance(FromB) < distance(FromA);
          if (FromA == NoScope && !isSwitch(S) &&
              Scopes[A].Size != Scopes[B].Size)
            return Scopes[A].Size < Scopes[B].Size;
          return A < B;
        });
    // An arm that leaves by a switch's break is best known by being small.
    if (!isSwitch(S) && S.Children.size() == 2 &&
        Scopes[S.Children[1]].As == Role::Arm &&
        nearEscape(S.Children[0]) == nearEscape(S.Children[1]) &&
        Scopes[S.Children[0]].Size > Scopes[S.Children[1]].Size)
      std::swap(S.Children[0], S.Children[1]);
  }

  /// Arms, and follows of one layer, can stand in any order.
  void reorderChildren(Scope &S) const {
    for (size_t At = 1; At < S.Children.size(); ++At) {
      const Scope &Elder = Scopes[S.Children[At - 1]];
      const Scope &Own = Scopes[S.Children[At]];
      bool Matters = Rules.AllowsEarlyExit || Own.As != Role::Arm;
      if (Matters && Own.As == Elder.As && Own.Layer == Elder.Layer &&
          !Elder.IsPinned && Pick(Choice::Order, Own.Block, 2) != 0)
        std::swap(S.Children[At - 1], S.Children[At]);
    }
  }

  ScopeIndex nearEscape(ScopeIndex N) const {
    ScopeIndex Target = Scopes[N].NearestEscape;
    return Target == NoScope || leavesLoopBody(N, Target) ? NoScope : Target;
  }

  void chooseFallthroughs(ScopeIndex N) {
    Scope &Switch = Scopes[N];
    for (ScopeIndex Child : Switch.Children) {
      Scope &Case = Scopes[Child];
      if (Case.Feeder == NoScope || Case.IsPinned ||
          (Case.IsConvergent && !Switch.KeepsHint))
        continue;
      Scope &Before = Scopes[Case.Feeder];
      if (Before.As == Role::Follow || Before.FallsInto != NoScope)
        continue;
      bool Falls = Child != Switch.Children.back() || !isOnlyMeeting(N, Child);
      if (!Case.IsConvergent && Pick(Choice::Fallthrough, Case.Block, 2) != 0)
        Falls = !Falls;
      if (!Falls)
        continue;
      Before.FallsInto = Child;
      Case.As = Role::Case;
    }
    std::vector<ScopeIndex> Chained;
    for (ScopeIndex Child : Switch.Children)
      if (Scopes[Child].As == Role::Arm)
        for (ScopeIndex Case = Child; Case != NoScope;
             Case = Scopes[Case].FallsInto)
          Chained.push_back(Case);
    std::copy_if(Switch.Children.begin(), Switch.Children.end(),
                 std::back_inserter(Chained), [&](ScopeIndex Child) {
                   return Scopes[Child].As == Role::Follow;
                 });
    Switch.Children = std::move(Chained);
  }

  /// Whether Last can be the merge of the switch, as no case has to get past
  /// it.
  bool isOnlyMeeting(ScopeIndex Switch, ScopeIndex Last) const {
    auto GetsPast = [&](ScopeIndex Target) {
      return Shape.parent(Target) != Switch && !leavesLoopBody(Switch, Target);
    };
    for (ScopeIndex Child : Scopes[Switch].Children)
      for (const Escape &E : Pending[Child])
        if (Child != Last && GetsPast(E.Target))
          return false;
    const std::vector<ScopeIndex> &Direct = Scopes[Switch].Successors;
    return std::none_of(Direct.begin(), Direct.end(), GetsPast);
  }

  /// The jumps out of the construct that N heads.
  Escapes escapesOfConstruct(ScopeIndex N) {
    const Scope &S = Scopes[N];
    Escapes Found;
    auto AddIfOutside = [&](const Escape &E) {
      if (Shape.parent(E.Target) != N || Scopes[E.Target].As == Role::Follow)
        add(Found, E);
    };
    for (ScopeIndex Successor : S.Successors)
      AddIfOutside({Successor});
    for (ScopeIndex Child : S.Children)
      if (Scopes[Child].As != Role::Follow)
        for (const Escape &E : Pending[Child])
          AddIfOutside(E);

    if (S.Is == Scope::Kind::Loop) {
      // These leave by the loop's merge, and start afresh from there.
      for (Escape &E : Found)
        E = {E.Target};
    } else if (isSwitch(S) && !Found.empty()) {
      if (Found[0].Needs == Need::Switch)
        Found[0] = {Found[0].Target};
      for (size_t At = 1; At < Found.size(); ++At)
        Found[At].Needs = std::max(Found[At].Needs, Need::Loop);
    } else if (!Found.empty() && S.Successors.size() == 2 &&
               !S.Children.empty() && Scopes[S.Children[0]].As == Role::Arm &&
               S.Children.size() > 1 &&
               nearEscape(S.Children[0]) == Found[0].Target &&
               ++Found[0].Cascade > LongestCascade) {
      Found[0].Needs = std::max(Found[0].Needs, Need::Switch);
    }
    return Found;
  }

  Wrapper chooseWrapper(ScopeIndex N, Need Needs, const Escapes &Others) const {
    if (Needs == Need::Switch && Rules.AllowsOneCaseSwitch)
      return Wrapper::Switch;
    bool HidesLoop =
        std::any_of(Others.begin(), Others.end(), [&](const Escape &E) {
          return leavesLoopBody(N, E.Target);
        });
    bool LoopHelps = Needs == Need::Switch || Needs == Need::Loop;
    return LoopHelps && !HidesLoop && Rules.AllowsRunOnceLoop ? Wrapper::Loop
                                                              : Wrapper::None;
  }

  Wrapper pickWrapper(const Scope &Follow) const {
    Wrapper Kinds[3] = {Wrapper::None};
    unsigned Count = 1;
    if (Rules.AllowsRunOnceLoop)
      Kinds[Count++] = Wrapper::Loop;
    if (Rules.AllowsOneCaseSwitch)
      Kinds[Count++] = Wrapper::Switch;
    size_t Usual = std::find(Kinds, Kinds + Count, Follow.WrappedBy) - Kinds;
    return Kinds[(Usual + Count - Pick(Choice::Wrapper, Follow.Block, Count)) %
                 Count];
  }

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
    if (Pick.isOpen())
      reorderChildren(S);
    if (isSwitch(S) && allows(Rules.Fallthrough, S.KeepsHint))
      chooseFallthroughs(N);

    Escapes Open = escapesOfConstruct(N);
    size_t Passed = 0;
    bool WrapsAll = Rules.AllowsEarlyExit && S.Children.size() > 2 &&
                    Scopes[S.Children.end()[-3]].As == Role::Follow &&
                    Pick(Choice::WrapAll, S.Block, 2) != 0;
    // A loop's follows of one layer become arms of one dispatch, so they do not
    // cross each other.
    Escapes OfLayer;
    uint32_t Layer = 0;
    auto EndLayer = [&] {
      for (const Escape &E : std::exchange(OfLayer, {}))
        add(Open, E);
    };
    for (size_t At = 0; At < S.Children.size(); ++At) {
      ScopeIndex Child = S.Children[At];
      Scope &Follow = Scopes[Child];
      if (Follow.As != Role::Follow)
        continue;
      if (std::exchange(Layer, Follow.Layer) != Follow.Layer ||
          S.Is != Scope::Kind::Loop)
        EndLayer();
      Need Needs = Need::Nothing;
      if (auto Own =
              std::find_if(Open.begin(), Open.end(),
                           [&](const Escape &E) { return E.Target == Child; });
          Own != Open.end()) {
        Needs = Own->Needs;
        Open.erase(Own);
      }
      // A loop's merge has to test a flag anyway for its second way out.
      bool IsTested = S.Is == Scope::Kind::Loop && Passed == 1;
      bool IsOwnMerge = Follow.IsPinned && Passed == 0;
      bool MayWrap = Rules.AllowsEarlyExit && !IsOwnMerge;
      if (MayWrap && (WrapsAll || At + 2 >= S.Children.size()) && !IsTested)
        Follow.WrappedBy = chooseWrapper(N, Needs, Open);
      if (MayWrap && (Needs != Need::Nothing || !Open.empty()))
        Follow.WrappedBy = pickWrapper(Follow);
      Need Crossing = Follow.WrappedBy == Wrapper::None     ? Need::Switch
                      : Follow.WrappedBy == Wrapper::Switch ? Need::Loop
                                                            : Need::Impossible;
      for (Escape &E : Open)
        E.Needs = std::max(E.Needs, Crossing);
      for (const Escape &E : Pending[Child])
        add(OfLayer, E);
      ++Passed;
    }
    EndLayer();
    S.NearestEscape = Open.empty() ? NoScope : Open[0].Target;
    Pending[N] = std::move(Open);
    for (ScopeIndex Child : S.Children)
      Pending[Child] = Escapes();
  }

  Table<ScopeIndex, Scope> &Scopes;
  const TreeOf<ScopeIndex> &Shape;
  const Problem &Input;
  const Policy &Rules;
  Picker Pick;
  Table<ScopeIndex, Escapes> Pending;
};

} // namespace

void chooseFreeJumps(ScopeTree &Scopes, const Problem &Input,
                     const Policy &Rules, Picker Pick) {
  Chooser(Scopes, Input, Rules, Pick).run();
}

} // namespace structurize::engine

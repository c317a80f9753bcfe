// SPIR-V gives a jump four free targets: the merge of the innermost selection,
// of the innermost switch and of the innermost loop, and that loop's continue
// target. Going up the tree, we track for each jump out of a subtree what it
// has had to cross, which tells which construct must end at its target.

#include "plan/ScopeTree.h"

namespace structurize {
namespace {

/// What a jump needs to reach its target without a flag.
enum class Need : uint8_t { Nothing, Switch, Loop, Impossible };

struct Escape {
  Node Target;
  Need Needs = Need::Nothing;
  /// How many selections it leaves one after another.
  unsigned Cascade = 0;
};

/// Nearest first. A subtree without flags has five escapes at most, so the far
/// end of a longer list can be forgotten.
using Escapes = SmallVector<Escape, 2>;
constexpr size_t TrackedEscapes = 8;
/// Past this, a chain of else-ifs becomes a flat row of breaks.
constexpr unsigned LongestCascade = 16;

class Chooser {
public:
  Chooser(ScopeTree &Scopes, const Problem &Input, const Policy &Rules)
      : Scopes(Scopes.Scopes), Shape(Scopes.Shape), Input(Input), Rules(Rules),
        Pending(Scopes.Scopes.size()) {}

  void run() {
    for (Node N : llvm::reverse(llvm::seq<Node>(Scopes.size())))
      visit(N);
  }

private:
  /// Lower is nearer, among the targets that one subtree can jump to.
  auto distance(Node N) const {
    const Scope &S = Scopes[N];
    return std::tuple(~Shape.depth(N), S.As, S.Layer, !S.IsPinned, N);
  }

  void add(Escapes &Into, const Escape &Added) const {
    auto *At = llvm::partition_point(Into, [&](const Escape &E) {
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
  bool leavesLoopBody(Node From, Node Target) const {
    Node Loop = Scopes[From].Loop;
    return Loop != NoNode && Shape.depth(Target) <= Shape.depth(Loop) + 1;
  }

  bool isSwitch(const Scope &S) const {
    return S.Is == Scope::Kind::Block && Input.Blocks[S.Block].IsSwitch;
  }

  /// Arms that leave farthest come first, and of those the smallest, so that
  /// the last one need not nest.
  void sortChildren(Scope &S) const {
    llvm::sort(S.Children, [&](Node A, Node B) {
      if (Scopes[A].As != Role::Arm || Scopes[B].As != Role::Arm)
        return distance(A) < distance(B);
      Node FromA = nearEscape(A);
      Node FromB = nearEscape(B);
      if (FromA != FromB && (FromA == NoNode || FromB == NoNode))
        return FromA == NoNode;
      if (FromA != FromB)
        return distance(FromB) < distance(FromA);
      if (FromA == NoNode && !isSwitch(S) && Scopes[A].Size != Scopes[B].Size)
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

  Node nearEscape(Node N) const {
    Node Target = Scopes[N].NearestEscape;
    return Target == NoNode || leavesLoopBody(N, Target) ? NoNode : Target;
  }

  void chooseFallthroughs(Node N) {
    Scope &Switch = Scopes[N];
    for (Node Child : Switch.Children) {
      Scope &Case = Scopes[Child];
      if (Case.Feeder == NoNode || Case.IsPinned ||
          (Case.IsConvergent && !Switch.KeepsHint))
        continue;
      Scope &Before = Scopes[Case.Feeder];
      if (Before.As == Role::Follow || Before.FallsInto != NoNode ||
          (Child == Switch.Children.back() && isOnlyMeeting(N, Child)))
        continue;
      Before.FallsInto = Child;
      Case.As = Role::Case;
    }
    SmallVector<Node, 2> Chained;
    for (Node Child : Switch.Children)
      if (Scopes[Child].As == Role::Arm)
        for (Node Case = Child; Case != NoNode; Case = Scopes[Case].FallsInto)
          Chained.push_back(Case);
    llvm::copy_if(Switch.Children, std::back_inserter(Chained),
                  [&](Node Child) { return Scopes[Child].As == Role::Follow; });
    Switch.Children = std::move(Chained);
  }

  /// Whether Last can be the merge of the switch, as no case has to get past
  /// it.
  bool isOnlyMeeting(Node Switch, Node Last) const {
    auto GetsPast = [&](Node Target) {
      return Shape.parent(Target) != Switch && !leavesLoopBody(Switch, Target);
    };
    for (Node Child : Scopes[Switch].Children)
      for (const Escape &E : Pending[Child])
        if (Child != Last && GetsPast(E.Target))
          return false;
    return llvm::none_of(Scopes[Switch].Successors, GetsPast);
  }

  /// The jumps out of the construct that N heads.
  Escapes escapesOfConstruct(Node N) {
    const Scope &S = Scopes[N];
    Escapes Found;
    auto AddIfOutside = [&](const Escape &E) {
      if (Shape.parent(E.Target) != N || Scopes[E.Target].As == Role::Follow)
        add(Found, E);
    };
    for (Node Successor : S.Successors)
      AddIfOutside({Successor});
    for (Node Child : S.Children)
      if (Scopes[Child].As != Role::Follow)
        llvm::for_each(Pending[Child], AddIfOutside);

    if (S.Is == Scope::Kind::Loop) {
      // These leave by the loop's merge, and start afresh from there.
      for (Escape &E : Found)
        E = {E.Target};
    } else if (isSwitch(S) && !Found.empty()) {
      if (Found[0].Needs == Need::Switch)
        Found[0] = {Found[0].Target};
      for (Escape &E : llvm::drop_begin(Found))
        E.Needs = std::max(E.Needs, Need::Loop);
    } else if (!Found.empty() && S.Successors.size() == 2 &&
               !S.Children.empty() && Scopes[S.Children[0]].As == Role::Arm &&
               S.Children.size() > 1 &&
               nearEscape(S.Children[0]) == Found[0].Target &&
               ++Found[0].Cascade > LongestCascade) {
      Found[0].Needs = std::max(Found[0].Needs, Need::Switch);
    }
    return Found;
  }

  Wrapper chooseWrapper(Node N, Need Needs, const Escapes &Others) const {
    if (Needs == Need::Switch && !Rules.Portable)
      return Wrapper::Switch;
    bool HidesLoop = llvm::any_of(
        Others, [&](const Escape &E) { return leavesLoopBody(N, E.Target); });
    bool LoopHelps = Needs == Need::Switch || Needs == Need::Loop;
    return LoopHelps && !HidesLoop ? Wrapper::Loop : Wrapper::None;
  }

  void visit(Node N) {
    Scope &S = Scopes[N];
    for (Node Child : S.Children) {
      S.IsConvergent |= Scopes[Child].IsConvergent;
      S.Size += Scopes[Child].Size;
      bool IsInLoop = Scopes[Child].Loop == N;
      S.LoopHeight =
          std::max(S.LoopHeight, Scopes[Child].LoopHeight + (IsInLoop ? 1 : 0));
    }
    sortChildren(S);
    if (isSwitch(S) && !Rules.Portable)
      chooseFallthroughs(N);

    Escapes Open = escapesOfConstruct(N);
    size_t Passed = 0;
    // A loop's follows of one layer become arms of one dispatch, so they do not
    // cross each other.
    Escapes OfLayer;
    uint32_t Layer = 0;
    auto EndLayer = [&] {
      for (const Escape &E : std::exchange(OfLayer, {}))
        add(Open, E);
    };
    for (auto [Index, Child] : llvm::enumerate(S.Children)) {
      Scope &Follow = Scopes[Child];
      if (Follow.As != Role::Follow)
        continue;
      if (std::exchange(Layer, Follow.Layer) != Follow.Layer ||
          S.Is != Scope::Kind::Loop)
        EndLayer();
      Need Needs = Need::Nothing;
      if (!Open.empty() && Open[0].Target == Child) {
        Needs = Open[0].Needs;
        Open.erase(Open.begin());
      }
      // A loop's merge has to test a flag anyway for its second way out.
      bool IsTested = S.Is == Scope::Kind::Loop && Passed == 1;
      bool IsOwnMerge = Follow.IsPinned && Passed == 0;
      if (Index + 2 >= S.Children.size() && !IsTested && !IsOwnMerge)
        Follow.WrappedBy = chooseWrapper(N, Needs, Open);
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
    S.NearestEscape = Open.empty() ? NoNode : Open[0].Target;
    Pending[N] = std::move(Open);
  }

  std::vector<Scope> &Scopes;
  const Tree &Shape;
  const Problem &Input;
  const Policy &Rules;
  std::vector<Escapes> Pending;
};

} // namespace

void chooseFreeJumps(ScopeTree &Scopes, const Problem &Input,
                     const Policy &Rules) {
  Chooser(Scopes, Input, Rules).run();
}

} // namespace structurize

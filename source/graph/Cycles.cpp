#include "graph/Cycles.h"

namespace structurize {
namespace {

/// Tarjan's algorithm, on a subset of the nodes.
class ComponentFinder {
public:
  explicit ComponentFinder(const Digraph &Graph)
      : Graph(Graph), Low(Graph.size(), Done), Reachable(Graph.size()),
        Member(Graph.size()) {}

  std::vector<Cycle> outermost() {
    std::vector<Node> Nodes = reversePostorder(Graph);
    for (Node N : Nodes)
      Reachable.set(N);
    return among(Nodes, {});
  }

  std::vector<Cycle> among(ArrayRef<Node> Nodes, ArrayRef<Node> Without) {
    for (Node N : Nodes)
      Low[N] = Unseen;
    for (Node N : Without)
      Low[N] = Done;
    std::vector<Cycle> Found;
    for (Node N : Nodes)
      if (Low[N] == Unseen)
        search(N, Found);
    return Found;
  }

private:
  static constexpr uint32_t Unseen = 0;
  static constexpr uint32_t Done = ~0U;

  struct Frame {
    Node At;
    uint32_t Number;
    ArrayRef<Node> Untried;
  };

  void search(Node Root, std::vector<Cycle> &Found) {
    auto Enter = [&](Node N) {
      Open.push_back(N);
      Low[N] = Open.size();
      Path.push_back({N, Low[N], Graph.successors(N)});
    };
    Enter(Root);
    while (!Path.empty()) {
      Frame &Top = Path.back();
      if (Top.Untried.empty()) {
        if (Low[Top.At] == Top.Number)
          closeComponent(Top.Number - 1, Found);
        Path.pop_back();
      } else if (Node Next = Top.Untried.front(); Low[Next] == Unseen) {
        Enter(Next);
      } else {
        Low[Top.At] = std::min(Low[Top.At], Low[Next]);
        Top.Untried = Top.Untried.drop_front();
      }
    }
  }

  void closeComponent(size_t First, std::vector<Cycle> &Found) {
    ArrayRef<Node> Nodes = ArrayRef(Open).drop_front(First);
    for (Node N : Nodes)
      Low[N] = Done;
    if (Nodes.size() > 1 ||
        llvm::is_contained(Graph.successors(Nodes[0]), Nodes[0]))
      Found.push_back(describe(Nodes));
    Open.resize(First);
  }

  Cycle describe(ArrayRef<Node> Nodes) {
    Cycle Result;
    for (Node N : Nodes)
      Member.set(N);
    if (Nodes.size() > Member.size() / 64) {
      llvm::append_range(Result.Nodes, Member.set_bits());
    } else {
      Result.Nodes = Nodes.vec();
      llvm::sort(Result.Nodes);
    }
    auto IsOutside = [&](Node N) { return Reachable[N] && !Member[N]; };
    for (Node N : Result.Nodes)
      if (N == 0 || llvm::any_of(Graph.predecessors(N), IsOutside))
        Result.Entries.push_back(N);
    for (Node N : Nodes)
      Member.reset(N);
    return Result;
  }

  const Digraph &Graph;
  std::vector<uint32_t> Low;
  BitVector Reachable;
  BitVector Member;
  std::vector<Node> Open;
  std::vector<Frame> Path;
};

} // namespace

void forEachCycle(const Digraph &Graph,
                  function_ref<bool(const Cycle &)> Visit) {
  ComponentFinder Finder(Graph);
  std::vector<Cycle> Work = Finder.outermost();
  while (!Work.empty()) {
    Cycle Outer = std::move(Work.back());
    Work.pop_back();
    std::vector<Cycle> Inside = Finder.among(Outer.Nodes, Outer.Entries);
    Outer.HasInner = !Inside.empty();
    if (!Visit(Outer))
      continue;
    for (Cycle &Inner : Inside) {
      Inner.Depth = Outer.Depth + 1;
      Inner.IrreducibleDepth =
          Outer.IrreducibleDepth + (Outer.Entries.size() > 1 ? 1 : 0);
      Work.push_back(std::move(Inner));
    }
  }
}

} // namespace structurize

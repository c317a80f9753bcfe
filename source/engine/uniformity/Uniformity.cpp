// Adds the dependences of values to those of control. A value diverges if
//
// - an operand does;
// - it is a phi, and lanes come to it by different edges;
// - an operand comes from a cycle that lanes leave in different iterations.
//
// A variable is not put into SSA form, which could take quadratic time. It
// counts as one value, defined where its accesses start from, that diverges if
// only some of the lanes there get to a store.

#include "engine/uniformity/Uniformity.h"

#include "engine/graph/Dominators.h"

#include <array>
#include <set>

namespace structurize {

static Node nodeFor(ValueIndex Value) { return Node(uint32_t(Value)); }
static ValueIndex valueFor(Node Place) { return ValueIndex(uint32_t(Place)); }

Uniformity::Uniformity(const Digraph &Graph)
    : Graph(Graph), Control(Graph), Cycles(Graph, MaxStudiedDepth) {}

ValueIndex Uniformity::add(Kind Is, Node Block, Divergence Least) {
  return Values.add(
      {Is, Block, Control.dependences().add(Least), Is == Kind::Exchanged});
}

ValueIndex Uniformity::addComputed(Node Block) {
  return add(Kind::Computed, Block);
}

ValueIndex Uniformity::addOpaque(Node Block, Divergence Least) {
  return add(Kind::Opaque, Block, Least);
}

ValueIndex Uniformity::addExchanged(Node Block, Divergence Least) {
  return add(Kind::Exchanged, Block, Least);
}

ValueIndex Uniformity::addPhi(Node Block) {
  ValueIndex Phi = add(Kind::Phi, Block);
  Control.dependences().depend(Values[Phi].Level, Control.arrival(Block));
  return Phi;
}

void Uniformity::addOperand(ValueIndex User, ValueIndex Operand) {
  if (Operand == UniformValue)
    return;
  Uses.push_back({nodeFor(User), nodeFor(Operand)});
  ValueFacts &To = Values[User];
  const ValueFacts &From = Values[Operand];
  if (To.Is == Kind::Exchanged)
    return;
  Dependences &Solver = Control.dependences();
  Solver.depend(To.Level, From.Level);
  if (From.Block != To.Block)
    Control.dependOnCyclesLeft(To.Level, From.Block, To.Block);
  if (!From.IsOfGroup)
    return;
  // A merge may hold the block in a loop, and then gather its lanes.
  if (From.Block == To.Block && To.Is != Kind::Phi && To.Is != Kind::Variable)
    To.IsOfGroup = true;
  else
    Solver.depend(To.Level, Control.regrouping(From.Block));
}

void Uniformity::setCondition(Node Block, ValueIndex Condition) {
  ValueIndex Tested = addComputed(Block);
  addOperand(Tested, Condition);
  Control.dependences().depend(Control.branch(Block), Values[Tested].Level);
  Span<Node> Onward = Graph.successors(Block);
  if (std::any_of(Onward.begin(), Onward.end(), [&](Node To) {
        return !Cycles.contains(Cycles.innermost(Block), To);
      }))
    ExitConditions.push_back(Tested);
}

void Uniformity::noteExpression(ValueIndex Value, uint64_t Key) {
  auto [Known, IsNew] = Expressions.try_emplace(Key);
  if (IsNew)
    Known->second = add(Kind::Expression, FirstNode);
  Values[Value].Expression = Known->second;
}

ValueIndex Uniformity::addVariable() { return add(Kind::Variable, NoNode); }

void Uniformity::letEscape(ValueIndex Variable) {
  Values[Variable].Escapes = true;
  Control.dependences().raise(Values[Variable].Level, Divergence::BetweenLanes);
}

ValueIndex Uniformity::addStore(Node Block, ValueIndex Variable,
                                Extent Written) {
  ValueIndex Store = add(Kind::Store, Block);
  Values[Variable].LastStore = Written == Extent::Whole ? Store : UniformValue;
  Accesses.push_back({Store, Variable, Values[Variable].LastStore});
  return Store;
}

ValueIndex Uniformity::addLoad(Node Block, ValueIndex Variable) {
  ValueIndex Load = addComputed(Block);
  ValueIndex Store = Values[Variable].LastStore;
  bool IsInBlock = Store != UniformValue && Values[Store].Block == Block;
  Accesses.push_back({Load, Variable, IsInBlock ? Store : UniformValue});
  if (IsInBlock)
    addOperand(Load, Store);
  return Load;
}

void Uniformity::placeVariables() {
  for (const Access &Each : Accesses) {
    Node &Start = Values[Each.Variable].Block;
    Start = Control.commonAncestor(Start, Values[Each.Value].Block);
  }
  // In a cycle, a variable may still hold what an earlier iteration left there,
  // unless the first access writes all of it.
  Table<ValueIndex, std::optional<bool>> StartsAnew(Values.size());
  for (const Access &Each : Accesses)
    if (Values[Each.Value].Block == Values[Each.Variable].Block &&
        !StartsAnew[Each.Variable])
      StartsAnew[Each.Variable] = Each.Source == Each.Value;
  for (const Access &Each : Accesses)
    if (Node &Start = Values[Each.Variable].Block;
        Cycles.innermost(Start) != NoCycle &&
        !StartsAnew[Each.Variable].value_or(false))
      Start = FirstNode;
}

void Uniformity::connectAccesses() {
  for (const Access &Each : Accesses) {
    const ValueFacts &Variable = Values[Each.Variable];
    if (Values[Each.Value].Is == Kind::Store) {
      addOperand(Each.Variable, Each.Value);
      Control.dependOnReaching(Variable.Level, Variable.Block,
                               Values[Each.Value].Block);
    } else if (Each.Source == UniformValue || Variable.Escapes) {
      addOperand(Each.Value, Each.Variable);
    }
  }
}

void Uniformity::solve() {
  placeVariables();
  connectAccesses();
  Control.dependences().solve();
}

Divergence Uniformity::ofValue(ValueIndex Value) const {
  return Value == UniformValue ? Divergence::None
                               : Control[Values[Value].Level];
}

/// The lanes that leave a cycle at `i == key` agree on key, though it is
/// defined before the cycle, and also where it is loaded or computed again. So
/// what goes into such a test, or into an exchange that decides an exit, gets
/// the exit as an operand.
void Uniformity::tieToExitTests() {
  Digraph Plain(Values.size(), Uses);
  for (ValueIndex Each : Values.keys())
    if (Values[Each].Expression != UniformValue)
      Uses.push_back({nodeFor(Each), nodeFor(Values[Each].Expression)});
  // Each value is visited once on the way to a test, and once past each kind.
  std::array<NodeSet, 3> Seen;
  Seen.fill(NodeSet(Values.size()));
  for (ValueIndex Condition : ExitConditions) {
    Node Block = Values[Condition].Block;
    ValueIndex OfOrder = add(Kind::ExitTest, Block);
    ValueIndex OfEquality = add(Kind::ExitTest, Block);
    noteComparison(OfOrder, Comparison::OfOrder);
    std::vector<std::pair<Node, Comparison>> Work{
        {nodeFor(Condition), Comparison::None}};
    while (!Work.empty()) {
      auto [Next, Passed] = Work.back();
      Work.pop_back();
      const ValueFacts &Facts = Values[valueFor(Next)];
      if (Passed != Comparison::None &&
          ofValue(valueFor(Next)) != Divergence::None)
        Uses.push_back(
            {Facts.Expression != UniformValue ? nodeFor(Facts.Expression)
                                              : Next,
             nodeFor(Passed == Comparison::OfOrder ? OfOrder : OfEquality)});
      bool GoesOn = Facts.Is == Kind::Variable || Facts.Is == Kind::Store ||
                    (Facts.Is != Kind::Opaque &&
                     Cycles.contains(Cycles.innermost(Block), Facts.Block));
      NodeSet &Visited = Seen[static_cast<size_t>(Passed)];
      if (!GoesOn || Visited[Next])
        continue;
      Visited[Next] = true;
      if (Passed == Comparison::None || Facts.Is == Kind::Exchanged)
        Passed = Facts.Is == Kind::Exchanged ? Comparison::OfEquality
                                             : Facts.Compares;
      for (Node Operand : Plain.successors(Next))
        Work.emplace_back(Operand, Passed);
    }
  }
}

Uniformity::IterationDependence
Uniformity::findIterationDependence(ValueIndex Value,
                                    const std::function<bool(Node)> &Counts) {
  if (!Operands) {
    tieToExitTests();
    Operands.emplace(Values.size(), Uses);
    Dominators = dominatorTree(Graph);
    SomeEntry = Starts = Table<CycleIndex, Node>(Cycles.size(), NoNode);
    for (Node Block : reversePostorder(Graph))
      if (CycleIndex Cycle = Cycles.innermost(Block); Cycles.isEntry(Block)) {
        SomeEntry[Cycle] = Block;
        Starts[Cycle] = Dominators.commonAncestor(Starts[Cycle], Block);
      }
  }

  // Each search is bounded, so that all of them together take linear time. One
  // that is cut short takes every cycle to count.
  constexpr unsigned MaxSteps = 1024;
  unsigned Steps = 0;
  Node User = Values[Value].Block;
  IterationDependence Found;
  auto NoteCyclesAround = [&](const ValueFacts &Source) {
    bool IsWeak =
        Source.Is == Kind::ExitTest && Source.Compares == Comparison::OfOrder;
    Node &Since = IsWeak ? Found.PerhapsSince : Found.Since;
    for (CycleIndex Cycle = Cycles.innermost(Source.Block);
         Cycle != NoCycle && ++Steps < MaxSteps;
         Cycle = Cycles.nest().parent(Cycle)) {
      Found.Exists |= !IsWeak;
      Node Header = Cycles.header(Cycle);
      if (Cycles.contains(Cycle, User))
        return;
      if (Dominators.encloses(Starts[Cycle], User) &&
          (Header == NoNode || Counts(Header)) &&
          Control[Control.departure(SomeEntry[Cycle])] != Divergence::None)
        Since = Dominators.commonAncestor(Since, Starts[Cycle]);
    }
  };
  std::set<Node> Seen{nodeFor(Value)};
  for (std::vector<Node> Work{nodeFor(Value)}; !Work.empty();) {
    Node Next = Work.back();
    Work.pop_back();
    const ValueFacts &Facts = Values[valueFor(Next)];
    if (Facts.Is != Kind::Computed && Facts.Is != Kind::Opaque &&
        Facts.Is != Kind::Variable)
      NoteCyclesAround(Facts);
    Steps += Operands->successors(Next).size();
    if (Steps >= MaxSteps)
      return {true, FirstNode};
    // An exchange makes its result uniform, whatever its operands are.
    for (Node Operand : Operands->successors(Next))
      if ((Facts.Is != Kind::Exchanged ||
           Values[valueFor(Operand)].Is == Kind::ExitTest) &&
          Seen.insert(Operand).second)
        Work.push_back(Operand);
  }
  return Found;
}

} // namespace structurize

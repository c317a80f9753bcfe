// Adds the dependences of values to those that ControlDivergence has for
// control flow. Apart from the sources of divergence that the client names, two
// lanes that compute a value together can get different results only if
//
// - an operand diverges;
// - it is a phi, and they come to it by different edges; or
// - an operand comes from a cycle that they left in different iterations.
//
// A variable is not put into SSA form, which could take quadratic time. It
// counts as one value, defined in a block that dominates all its accesses. It
// diverges if a stored value does, or if only some of the lanes in that block
// get to a store:
//
//      v = 0;              Both stored values are uniform, so v is as divergent
//      if (c) v = 1;       as c.
//      use(v);
//
// The exception is a load that follows a store of the whole variable in its
// block. It takes the stored value directly.

#include "engine/uniformity/Uniformity.h"

#include "engine/Budget.h"
#include "engine/graph/Dominators.h"

#include <array>
#include <set>

namespace structurize {

/// How many operands and cycles one call of findIterationDependence may visit.
/// It is a constant, so that one call for each instruction takes linear time in
/// all. Past it, the value is taken to depend on every cycle of the function.
static constexpr size_t MaxIterationSearchSteps = 1023;

static Node nodeFor(ValueIndex Value) { return Node(uint32_t(Value)); }
static ValueIndex valueFor(Node N) { return ValueIndex(uint32_t(N)); }

Uniformity::Uniformity(const Digraph &Graph)
    : Graph(Graph), Control(Graph), Cycles(Graph, MaxAnalyzedCycleDepth) {}

ValueIndex Uniformity::add(ValueKind Kind, Node Block, Divergence Minimum) {
  return Values.add({Kind, Block, Control.dependences().add(Minimum),
                     Kind == ValueKind::CrossLane});
}

ValueIndex Uniformity::addComputed(Node Block) {
  return add(ValueKind::Computed, Block);
}

ValueIndex Uniformity::addOpaque(Node Block, Divergence Minimum) {
  return add(ValueKind::Opaque, Block, Minimum);
}

ValueIndex Uniformity::addCrossLane(Node Block, Divergence Minimum) {
  return add(ValueKind::CrossLane, Block, Minimum);
}

ValueIndex Uniformity::addPhi(Node Block) {
  ValueIndex Phi = add(ValueKind::Phi, Block);
  Control.dependences().depend(Values[Phi].Level, Control.arrival(Block));
  return Phi;
}

void Uniformity::addOperand(ValueIndex User, ValueIndex Operand) {
  if (Operand == UniformValue)
    return;
  assert(User != UniformValue && "only a value that was added has operands");
  Uses.push_back({nodeFor(User), nodeFor(Operand)});
  ValueFacts &To = Values[User];
  const ValueFacts &From = Values[Operand];
  if (To.Kind == ValueKind::CrossLane)
    return;
  Dependences &Solver = Control.dependences();
  Solver.depend(To.Level, From.Level);
  if (From.Block != To.Block)
    Control.dependOnCyclesLeft(To.Level, From.Block, To.Block);
  if (!From.IsUniformOnlyInBlock)
    return;
  // A user in the same block runs with the same lanes, and so is uniform in the
  // same way. Any other user may run with more lanes: the block may be placed
  // inside a loop, whose merge then gathers the lanes of several iterations.
  if (From.Block == To.Block && To.Kind != ValueKind::Phi &&
      To.Kind != ValueKind::Variable)
    To.IsUniformOnlyInBlock = true;
  else
    Solver.depend(To.Level, Control.regrouping(From.Block));
}

void Uniformity::setCondition(Node Block, ValueIndex Condition) {
  ValueIndex Tested = addComputed(Block);
  addOperand(Tested, Condition);
  Control.dependences().depend(Control.branch(Block), Values[Tested].Level);
  Span<Node> Successors = Graph.successors(Block);
  if (std::any_of(Successors.begin(), Successors.end(), [&](Node To) {
        return !Cycles.contains(Cycles.innermost(Block), To);
      }))
    ExitConditions.push_back(Tested);
}

void Uniformity::noteExpression(ValueIndex Value, uint64_t Key) {
  auto [It, IsNew] = Expressions.try_emplace(Key);
  if (IsNew)
    It->second = add(ValueKind::Expression, FirstNode);
  Values[Value].Expression = It->second;
}

ValueIndex Uniformity::addVariable() {
  return add(ValueKind::Variable, NoNode);
}

void Uniformity::markEscaping(ValueIndex Variable) {
  Values[Variable].Escapes = true;
  Control.dependences().raise(Values[Variable].Level, Divergence::BetweenLanes);
}

ValueIndex Uniformity::addStore(Node Block, ValueIndex Variable,
                                StoreExtent Written) {
  ValueIndex Store = add(ValueKind::Store, Block);
  Values[Variable].LastStore =
      Written == StoreExtent::Whole ? Store : UniformValue;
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

/// Chooses the block in which each variable counts as defined. The later that
/// is, the fewer branches lie between it and the stores.
void Uniformity::placeVariables() {
  for (const Access &A : Accesses) {
    Node &Start = Values[A.Variable].Block;
    Start = Control.commonAncestor(Start, Values[A.Value].Block);
  }
  // In a cycle, a variable may still hold what an earlier iteration left there,
  // unless the first access in that block writes all of it. Such a variable
  // counts as defined at the start of the function.
  Table<ValueIndex, std::optional<bool>> StartsWithWholeStore(Values.size());
  for (const Access &A : Accesses)
    if (Values[A.Value].Block == Values[A.Variable].Block &&
        !StartsWithWholeStore[A.Variable])
      StartsWithWholeStore[A.Variable] = A.Source == A.Value;
  for (const Access &A : Accesses)
    if (Node &Start = Values[A.Variable].Block;
        Cycles.innermost(Start) != NoCycle &&
        !StartsWithWholeStore[A.Variable].value_or(false))
      Start = FirstNode;
}

/// Makes each variable depend on its stores, and each load on its variable.
void Uniformity::connectAccesses() {
  for (const Access &A : Accesses) {
    const ValueFacts &Variable = Values[A.Variable];
    if (Values[A.Value].Kind == ValueKind::Store) {
      addOperand(A.Variable, A.Value);
      Control.dependOnReaching(Variable.Level, Variable.Block,
                               Values[A.Value].Block);
    } else if (A.Source == UniformValue || Variable.Escapes) {
      addOperand(A.Value, A.Variable);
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

/// The lanes that leave a cycle together at `i == key` agree on `key`, although
/// it is defined before the cycle. They also agree where it is loaded or
/// computed again. No chain of operands shows that, so this adds one.
///
/// It walks back from the condition of each exit, through the values of that
/// cycle and through variables. Every divergent value behind a comparison gets
/// an ExitTest in the exiting block as an operand. An operation across lanes
/// counts as a test for equality, since it may pick the lanes whose turn it is.
void Uniformity::tieToExitTests() {
  Digraph RealOperands(Values.size(), Uses);
  for (ValueIndex Value : Values.keys())
    if (Values[Value].Expression != UniformValue)
      Uses.push_back({nodeFor(Value), nodeFor(Values[Value].Expression)});
  // Compared is the comparison that the walk has passed, if any. Each value is
  // expanded at most once for each of its three states.
  std::array<NodeSet, 3> Seen;
  Seen.fill(NodeSet(Values.size()));
  for (ValueIndex Condition : ExitConditions) {
    Node Block = Values[Condition].Block;
    ValueIndex OrderTest = add(ValueKind::ExitTest, Block);
    ValueIndex EqualityTest = add(ValueKind::ExitTest, Block);
    noteComparison(OrderTest, ComparisonKind::OfOrder);
    std::vector<std::pair<Node, ComparisonKind>> Work{
        {nodeFor(Condition), ComparisonKind::None}};
    while (!Work.empty()) {
      auto [Next, Compared] = Work.back();
      Work.pop_back();
      const ValueFacts &Facts = Values[valueFor(Next)];
      if (Compared != ComparisonKind::None &&
          ofValue(valueFor(Next)) != Divergence::None)
        Uses.push_back(
            {Facts.Expression != UniformValue ? nodeFor(Facts.Expression)
                                              : Next,
             nodeFor(Compared == ComparisonKind::OfOrder ? OrderTest
                                                         : EqualityTest)});
      bool VisitsOperands =
          Facts.Kind == ValueKind::Variable || Facts.Kind == ValueKind::Store ||
          (Facts.Kind != ValueKind::Opaque &&
           Cycles.contains(Cycles.innermost(Block), Facts.Block));
      NodeSet &Visited = Seen[static_cast<size_t>(Compared)];
      if (!VisitsOperands || Visited[Next])
        continue;
      Visited[Next] = true;
      if (Compared == ComparisonKind::None ||
          Facts.Kind == ValueKind::CrossLane)
        Compared = Facts.Kind == ValueKind::CrossLane
                       ? ComparisonKind::OfEquality
                       : Facts.Compares;
      for (Node Operand : RealOperands.successors(Next))
        Work.emplace_back(Operand, Compared);
    }
  }
}

// Walks back through the operands of Value. Phis, stores, exit tests and
// operations across lanes are what can differ between iterations, so the cycles
// around each of those count, up to the first one that also holds Value.
Uniformity::IterationDependence Uniformity::findIterationDependence(
    ValueIndex Value, const std::function<bool(Node)> &AcceptsHeader) {
  assert(Value != UniformValue && "a constant depends on no iteration");
  if (!Operands) {
    tieToExitTests();
    Operands.emplace(Values.size(), Uses);
    Dominators = dominatorTree(Graph);
    LastEntry = EntryDominators =
        Table<CycleIndex, Node>(Cycles.size(), NoNode);
    for (Node Block : reversePostorder(Graph))
      if (CycleIndex Cycle = Cycles.innermost(Block); Cycles.isEntry(Block)) {
        LastEntry[Cycle] = Block;
        EntryDominators[Cycle] =
            Dominators.commonAncestor(EntryDominators[Cycle], Block);
      }
  }

  Budget Steps(MaxIterationSearchSteps);
  Node UseBlock = Values[Value].Block;
  IterationDependence Dependence;
  auto NoteCyclesAround = [&](const ValueFacts &Source) {
    bool IsOrderTest = Source.Kind == ValueKind::ExitTest &&
                       Source.Compares == ComparisonKind::OfOrder;
    Node &Since = IsOrderTest ? Dependence.PerhapsSince : Dependence.Since;
    for (CycleIndex Cycle = Cycles.innermost(Source.Block);
         Cycle != NoCycle && Steps.spend();
         Cycle = Cycles.nest().parent(Cycle)) {
      Dependence.Exists |= !IsOrderTest;
      Node Header = Cycles.header(Cycle);
      if (Cycles.contains(Cycle, UseBlock))
        return;
      if (Dominators.encloses(EntryDominators[Cycle], UseBlock) &&
          (Header == NoNode || AcceptsHeader(Header)) &&
          Control[Control.departure(LastEntry[Cycle])] != Divergence::None)
        Since = Dominators.commonAncestor(Since, EntryDominators[Cycle]);
    }
  };
  std::set<Node> Seen{nodeFor(Value)};
  for (std::vector<Node> Work{nodeFor(Value)}; !Work.empty();) {
    Node Next = Work.back();
    Work.pop_back();
    const ValueFacts &Facts = Values[valueFor(Next)];
    if (Facts.Kind != ValueKind::Computed && Facts.Kind != ValueKind::Opaque &&
        Facts.Kind != ValueKind::Variable)
      NoteCyclesAround(Facts);
    if (!Steps.spend(Operands->successors(Next).size()))
      return {/*Exists=*/true, /*Since=*/FirstNode};
    // The result of an operation across lanes does not vary with the lane's own
    // operands, so only its exit tests are followed.
    for (Node Operand : Operands->successors(Next))
      if ((Facts.Kind != ValueKind::CrossLane ||
           Values[valueFor(Operand)].Kind == ValueKind::ExitTest) &&
          Seen.insert(Operand).second)
        Work.push_back(Operand);
  }
  return Dependence;
}

} // namespace structurize

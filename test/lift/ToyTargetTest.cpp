// Applies plans through a target that has nothing of SPIR-V: its ops are
// unregistered, and no dialect is loaded.

#include "engine/Engine.h"
#include "lift/Apply.h"
#include "lift/Nest.h"
#include "support/Graphs.h"

#include "mlir/IR/BuiltinOps.h"

#include <gmock/gmock.h>

namespace structurize::test {
namespace {

/// Each block takes a number as its argument, and passes another along each of
/// its edges. A terminator's operands are those of its jumps, followed by the
/// values that it tests.
class ToyTarget final : public NestingInterface {
public:
  explicit ToyTarget(const Graph &Targets) : Builder(&Context) {
    Context.allowUnregisteredDialects();
    Root = mlir::ModuleOp::create(addedLocation());
    Blocks.add(Root->getBody());
    while (Blocks.size() < Targets.size())
      Blocks.add(Builder.createBlock(&body(), body().end(), flagType(),
                                     addedLocation()));
    for (Node N : Blocks.keys()) {
      Builder.setInsertionPointToEnd(Blocks[N]);
      Operation *Code = create(Builder, "toy.code", Blocks[N]->getArguments());
      Numbers[Code] = N;
      Jumps Out;
      for (uint32_t To : Targets[N])
        Out.push_back({Blocks[Node(To)], {flag(operandOfEdge(N, To))}});
      createBranch(Builder, "toy.branch", {}, Out);
    }
  }

  /// Returns the number that an edge passes, which identifies it.
  static uint32_t operandOfEdge(uint32_t From, uint32_t To) {
    return 1000 * From + To;
  }

  Region &body() { return Root->getBodyRegion(); }

  /// Interprets the region, and returns the input blocks that run, each with
  /// the number that it got. The nth of those leaves by the edge that the nth
  /// of Choices picks. It stops when Choices is used up.
  std::vector<std::pair<uint32_t, uint32_t>> run(ArrayRef<uint32_t> Choices) {
    std::vector<std::pair<uint32_t, uint32_t>> Trace;
    DenseMap<Value, uint32_t> Registers;
    auto Decide = [&](ValueRange Tested, size_t Count) -> size_t {
      if (Tested.empty())
        return Choices[Trace.size() - 1] % Count;
      size_t Case = 0;
      while (Case + 1 < Count &&
             Registers[Tested[0]] != Registers.lookup(Tested[Case + 1]))
        ++Case;
      return Count > 2 ? (Case + 1) % Count : Case;
    };
    for (Operation *At = &body().front().front();
         Trace.size() < Choices.size();) {
      StringRef Name = At->getName().getStringRef();
      ValueRange Operands = At->getOperands();
      Operation *Next = At->getNextNode();
      if (Name == "toy.number") {
        Registers[At->getResult(0)] = Numbers.at(At);
      } else if (Name == "toy.code") {
        Trace.emplace_back(Numbers.at(At),
                           Operands.empty() ? 0 : Registers[Operands[0]]);
      } else if (Name == "toy.way") {
        uint32_t Way = Decide(Operands, 2);
        Registers[At->getResult(0)] = Way;
      } else if (Name == "toy.select") {
        uint32_t Way = Registers[Operands[2]];
        uint32_t Chosen = Registers[Operands[Way]];
        Registers[At->getResult(0)] = Chosen;
      } else if (Name == "toy.construct") {
        Next = &At->getRegion(0).front().front();
      } else if (Name == "toy.merge") {
        Next = At->getParentOp()->getNextNode();
      } else if (Jumps Out = getJumps(At); !Out.empty()) {
        Next = followEdge(
            Out[Out.size() == 1 ? 0 : Decide(testedBy(At), Out.size())],
            Registers);
      } else {
        break;
      }
      At = Next;
    }
    return Trace;
  }

  Location addedLocation() override { return Builder.getUnknownLoc(); }
  Type flagType() override { return Builder.getI32Type(); }
  Value flag(uint32_t Number) override {
    OpBuilder AtStart = OpBuilder::atBlockBegin(Blocks[FirstNode]);
    Value &Constant = Constants[Number];
    if (!Constant) {
      Constant = create(AtStart, "toy.number", {}, flagType())->getResult(0);
      Numbers[Constant.getDefiningOp()] = Number;
    }
    return Constant;
  }
  Value unused(Type) override { return flag(999999); }
  bool isUnused(Value V) override { return V == unused(V.getType()); }
  Value boolean(bool IsTrue) override { return flag(IsTrue ? 1 : 0); }
  void createConditionalBranch(OpBuilder &Inserter, Location, Value Condition,
                               const Jump &IfTrue,
                               const Jump &IfFalse) override {
    createFlagTest(Inserter, Condition, boolean(true), {IfTrue, IfFalse});
  }
  Operation *createPlaceholderExit(OpBuilder &Inserter,
                                   ValueRange Values) override {
    return create(Inserter, "toy.exit", Values);
  }
  uint32_t slotGroupOf(BlockArgument) override { return 0; }
  Value createEdgeTest(OpBuilder &Inserter, Operation *Branch,
                       unsigned) override {
    return create(Inserter, "toy.way", testedBy(Branch), flagType())
        ->getResult(0);
  }
  Value createSelect(OpBuilder &Inserter, Value Condition, Value IfTrue,
                     Value IfFalse) override {
    return create(Inserter, "toy.select", {IfTrue, IfFalse, Condition},
                  flagType())
        ->getResult(0);
  }
  bool isSwitch(Operation *Terminator) override {
    return Terminator->getNumSuccessors() > 2;
  }

  Jumps getJumps(Operation *Terminator) override {
    Jumps Out;
    ValueRange Rest = Terminator->getOperands();
    for (auto [To, Count] : Edges.at(Terminator)) {
      Out.push_back({To, Rest.take_front(Count)});
      Rest = Rest.drop_front(Count);
    }
    return Out;
  }
  void setJumps(Operation *Terminator, ArrayRef<Jump> Out) override {
    size_t Passed = Terminator->getNumOperands() - testedBy(Terminator).size();
    Edges[Terminator].clear();
    SmallVector<Value> Operands;
    for (auto [Number, Edge] : llvm::enumerate(Out)) {
      Edges[Terminator].emplace_back(Edge.Target, Edge.Arguments.size());
      Operands.append(Edge.Arguments);
      if (Terminator->getNumSuccessors() != 0)
        Terminator->setSuccessor(Edge.Target, Number);
    }
    Terminator->setOperands(0, Passed, Operands);
  }
  void redirect(Operation *Terminator, ArrayRef<Jump> Out,
                ArrayRef<engine::BlockIndex>) override {
    setJumps(Terminator, Out);
  }
  void moveTerminator(Block &From, Block &To) override {
    From.back().moveBefore(&To, To.end());
  }
  void createJump(OpBuilder &Inserter, Location, const Jump &To) override {
    createBranch(Inserter, "toy.branch", {}, To);
  }
  void createFlagTest(OpBuilder &Inserter, Value Flag, ArrayRef<Value> Cases,
                      ArrayRef<Jump> Out) override {
    SmallVector<Value> Tested{Flag};
    Tested.append(Cases.begin(), Cases.end());
    Jumps Ordered(Out);
    // A switch has its default first.
    if (Out.size() > 2)
      std::rotate(Ordered.begin(), Ordered.end() - 1, Ordered.end());
    createBranch(Inserter, "toy.branch", Tested, Ordered);
  }
  void createFlagSwitch(OpBuilder &Inserter, Value Flag, ArrayRef<Value> Cases,
                        ArrayRef<Jump> Out) override {
    createFlagTest(Inserter, Flag, Cases, Out);
  }
  void createUnreachable(OpBuilder &Inserter) override {
    createBranch(Inserter, "toy.branch", {}, {});
  }

  // run() keeps the latest number for each value, so it needs no dominance.
  Error restoreDominance() override { return Error::success(); }

  void declareConstruct(Block *Header, const DeclaredConstruct &Construct,
                        Block *) override {
    Declared[Header] = Construct;
  }
  const DeclaredConstruct *constructOf(Block *Header) override {
    auto It = Declared.find(Header);
    return It == Declared.end() ? nullptr : &It->second;
  }
  Operation *createConstruct(OpBuilder &Inserter,
                             const DeclaredConstruct &) override {
    return create(Inserter, "toy.construct", {}, {}, {}, 1);
  }
  void createMerge(OpBuilder &Inserter) override {
    create(Inserter, "toy.merge", {});
  }
  void createExit(OpBuilder &Inserter, Location, const Jump &To) override {
    setJumps(create(Inserter, "toy.exit", {}), To);
  }

  BlockTable Blocks;

private:
  /// Returns the flag and its cases. A branch of the input tests nothing.
  ValueRange testedBy(Operation *Terminator) const {
    ValueRange Rest = Terminator->getOperands();
    for (auto [To, Count] : Edges.lookup(Terminator))
      Rest = Rest.drop_front(Count);
    return Rest;
  }

  static Operation *followEdge(const Jump &Edge,
                               DenseMap<Value, uint32_t> &Registers) {
    SmallVector<uint32_t> Passed;
    for (Value Argument : Edge.Arguments)
      Passed.push_back(Registers.lookup(Argument));
    for (auto [Argument, Number] :
         llvm::zip_equal(Edge.Target->getArguments(), Passed))
      Registers[Argument] = Number;
    return &Edge.Target->front();
  }

  Operation *create(OpBuilder &Inserter, StringRef Name, ValueRange Operands,
                    mlir::TypeRange Results = {}, mlir::BlockRange Next = {},
                    unsigned Regions = 0) {
    Operation *Inst = Inserter.insert(Operation::create(
        addedLocation(), mlir::OperationName(Name, &Context), Results, Operands,
        mlir::NamedAttrList(), nullptr, Next, Regions));
    // The address may be that of an op that was erased.
    Edges.erase(Inst);
    return Inst;
  }

  void createBranch(OpBuilder &Inserter, StringRef Name, ValueRange Tested,
                    ArrayRef<Jump> Out) {
    SmallVector<Block *> Next;
    for (const Jump &Edge : Out)
      Next.push_back(Edge.Target);
    setJumps(create(Inserter, Name, Tested, {}, Next), Out);
  }

  MLIRContext Context{MLIRContext::Threading::DISABLED};
  OpBuilder Builder;
  mlir::OwningOpRef<mlir::ModuleOp> Root;
  DenseMap<uint32_t, Value> Constants;
  DenseMap<Operation *, uint32_t> Numbers;
  /// The target and the operand count of each jump of a terminator.
  DenseMap<Operation *, SmallVector<std::pair<Block *, size_t>>> Edges;
  DenseMap<Block *, DeclaredConstruct> Declared;
};

} // namespace

/// Returns a graph like Input that applyPlan can take: every block is
/// reachable, no arc repeats, and nothing branches to the first block.
static Graph makeLiftable(const Graph &Input) {
  Digraph Shape = toDigraph(Input);
  Shape = renumber(Shape, reversePostorder(Shape));
  Graph Targets{{1}};
  for (Node From : Shape.nodes()) {
    Targets.emplace_back();
    for (Node To : Shape.successors(From))
      Targets.back().push_back(To + 1);
  }
  return Targets;
}

TEST(ToyTarget, RunsAsItsGraphDid) {
  for (uint32_t Seed : llvm::seq(300U)) {
    Graph Targets = makeLiftable(randomGraph(Seed));
    ToyTarget Toy(Targets);
    std::mt19937 Random(Seed);
    std::vector<std::vector<uint32_t>> Choices(8, std::vector<uint32_t>(60));
    std::vector<std::vector<std::pair<uint32_t, uint32_t>>> Traces;
    for (std::vector<uint32_t> &Path : Choices) {
      std::ranges::generate(Path, std::ref(Random));
      Traces.push_back(Toy.run(Path));
      ASSERT_EQ(Traces.back().at(1).second, ToyTarget::operandOfEdge(0, 1));
    }

    engine::Policy Rules{.MaxDepth = Seed % 4 == 0 ? 4U : 127U};
    engine::Problem Input{toDigraph(Targets),
                          Table<Node, engine::BlockFacts>(Targets.size())};
    for (Node N : Input.Graph.nodes())
      Input.Blocks[N].MayFold = Seed % 5 != 0 && Targets[N].size() == 2;
    llvm::cantFail(
        applyPlan(planStructure(Input, Rules).value(), Toy.Blocks, Toy));
    nestConstructs(Toy.body(), Toy);

    for (auto [Path, Trace] : llvm::zip(Choices, Traces))
      ASSERT_EQ(Toy.run(Path), Trace) << Seed;
    Toy.body().walk([&](Operation *Inst) {
      for (Block *Next : Inst->getSuccessors())
        EXPECT_EQ(Next->getParent(), Inst->getParentRegion()) << Seed;
    });
  }
}

} // namespace structurize::test

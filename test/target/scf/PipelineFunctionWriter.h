// Writes seeded functions in the cf dialect that stock pipelines can compile.

#ifndef STRUCTURIZE_TEST_TARGET_SCF_PIPELINEFUNCTIONWRITER_H
#define STRUCTURIZE_TEST_TARGET_SCF_PIPELINEFUNCTIONWRITER_H

#include "engine/graph/Dominators.h"
#include "support/Graphs.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace structurize::test {

/// What a function's blocks pass to each other, besides a hash.
enum class Payload : uint8_t {
  Indices,
  MemRefs,
  /// Two tensors, each of which is only ever updated.
  UpdatedTensors,
  /// Tensors that are also made anew, swapped, shared and resized, and used
  /// again after an update.
  AnyTensors,
};

/// The function mixes what it reads into a hash, which steers its branches.
/// After a number of blocks it heads for a return, so it ends on any graph in
/// which each block has a way to one.
class PipelineFunctionWriter {
public:
  PipelineFunctionWriter(const Graph &Targets, Payload Kind, uint32_t Seed)
      : Targets(Targets), Shape(toDigraph(Targets)),
        Dominators(dominatorTree(Shape)), Kind(Kind), Random(Seed),
        Type(Kind == Payload::Indices   ? "index"
             : Kind == Payload::MemRefs ? "memref<?xi32>"
             : Seed % 2 == 0            ? "tensor<?xi32>"
                                        : "tensor<4xi32>") {}

  /// Whether a block with many targets ends in a cf.switch, and not in a row of
  /// two-way branches.
  bool HasSwitches = false;
  /// What ends a block without targets. {0} is the hash.
  const char *Return = "return {0} : i32";

  /// Writes the same function with vectors for its tensors.
  void useVectors() { Type = "vector<4xi32>"; }

  /// Returns the blocks of a function. They need an i32 called %seed.
  std::string run() {
    findWaysOut();
    for (unsigned Number : {0, 1, 2, 3, 4, 13, Fuel})
      Out << llvm::formatv("%c{0} = arith.constant {0} : i32\n"
                           "%n{0} = arith.constant {0} : index\n",
                           Number);
    Out << "%k = arith.constant 747796405 : i32\n";
    Hash = "%seed";
    std::string First = create(), Second = create();
    Out << llvm::formatv("cf.br ^b0(%seed, %n0, {0}, {1} : i32, index, {2}, "
                         "{2})\n",
                         First, Second, Type);
    for (Node At : reversePostorder(Shape))
      writeBlock(At);
    return Text;
  }

private:
  static constexpr int Fuel = 40;

  uint32_t pick(uint32_t Below) { return Random() % Below; }
  bool isTensor() const { return Type.starts_with("tensor"); }
  bool isVector() const { return Type.starts_with("vector"); }

  template <typename... ArgTypes>
  std::string define(const char *Format, ArgTypes... Args) {
    std::string Name = "%v" + std::to_string(NumValues++);
    Out << Name << " = " << llvm::formatv(false, Format, Args...) << "\n";
    return Name;
  }

  void findWaysOut() {
    std::vector<Node> Queue;
    for (Node N : Shape.nodes())
      if (Targets[N].empty())
        Queue.push_back(N);
    for (size_t Next = 0; Next < Queue.size(); ++Next)
      for (Node From : Shape.predecessors(Queue[Next]))
        if (WayOut.try_emplace(From, Queue[Next]).second)
          Queue.push_back(From);
  }

  /// Returns 0 or 1, as an index.
  std::string position() {
    return define("arith.index_cast {0} : i32 to index",
                  define("arith.andi {0}, %c1 : i32",
                         define("arith.shrui {0}, %c13 : i32", Hash)));
  }

  std::string create() {
    if (Kind == Payload::Indices)
      return position();
    std::string Size = define("arith.addi {0}, %n2 : index", position());
    if (isVector())
      return define("vector.broadcast {0} : i32 to {1}", Hash, Type);
    if (isTensor())
      return define("tensor.splat {0}{1} : {2}", Hash,
                    Type == "tensor<?xi32>" ? "[" + Size + "]" : "", Type);
    std::string Buffer = define("memref.alloc({0}) : {1}", Size, Type);
    for (const char *Element : {"%n0", "%n1"})
      Out << llvm::formatv("memref.store {0}, {1}[{2}] : {3}\n", Hash, Buffer,
                           Element, Type);
    return Buffer;
  }

  void mixIn(const std::string &Number) {
    std::string Product =
        define("arith.muli {0}, %k : i32",
               define("arith.addi {0}, {1} : i32", Hash, Number));
    Hash = define("arith.xori {0}, {1} : i32", Product,
                  define("arith.shrui {0}, %c13 : i32", Product));
  }

  void read(const std::string &From) {
    if (Kind == Payload::Indices)
      return mixIn(define("arith.index_cast {0} : index to i32", From));
    mixIn(define("{0} {1}[{2}] : {4}{3}",
                 isTensor()   ? "tensor.extract"
                 : isVector() ? "vector.extract"
                              : "memref.load",
                 From, position(), Type, isVector() ? "i32 from " : ""));
  }

  std::string update(const std::string &Old) {
    if (Kind == Payload::Indices)
      return define("arith.addi {0}, {1} : index", Old, position());
    std::string At = position();
    if (isVector())
      return define("vector.insert {0}, {1}[{2}] : i32 into {3}", Hash, Old, At,
                    Type);
    if (isTensor())
      return define("tensor.insert {0} into {1}[{2}] : {3}", Hash, Old, At,
                    Type);
    Out << llvm::formatv("memref.store {0}, {1}[{2}] : {3}\n", Hash, Old, At,
                         Type);
    return Old;
  }

  /// Returns what the block passes on as one of its two payloads.
  std::string payload(Node At, unsigned Number) {
    std::string Current = llvm::formatv("%p{0}_{1}", At, Number);
    if (Kind != Payload::UpdatedTensors && pick(4) == 0) {
      Node Source = At;
      while (pick(2) == 0 && Dominators.parent(Source) != NoNode)
        Source = Dominators.parent(Source);
      Current = pick(3) == 0 ? create()
                : Source == At
                    ? llvm::formatv("%p{0}_{1}", At, 1 - Number).str()
                    : Passed[Source][pick(2)];
    }
    read(Current);
    return pick(2) == 0 ? update(Current) : Current;
  }

  void writeBlock(Node At) {
    Out << llvm::formatv(
        "^b{0}(%h{0}: i32, %i{0}: index, %p{0}_0: {1}, %p{0}_1: {1}):\n", At,
        Type);
    Hash = llvm::formatv("%h{0}", At);
    if (Node Above = Dominators.parent(At); Above != NoNode)
      mixIn(define("arith.index_cast %i{0} : index to i32", Above));
    std::string First = payload(At, 0), Second = payload(At, 1);
    Passed[At] = {First, Second};
    const std::vector<uint32_t> &Next = Targets[At];
    if (Next.empty()) {
      read(First);
      read(Second);
      Out << llvm::formatv(Return, Hash) << "\n";
      return;
    }
    std::string Count = define("arith.addi %i{0}, %n1 : index", At);
    auto Edge = [&](size_t Number) {
      return llvm::formatv("^b{0}({1}, {2}, {3}, {4} : i32, index, {5}, {5})",
                           Next[Number], Hash, Count, First, Second, Type)
          .str();
    };
    std::string Choice =
        define("arith.select {0}, {1}, {2} : i32",
               define("arith.cmpi sgt, {0}, %n{1} : index", Count, Fuel),
               define("arith.constant {0} : i32",
                      llvm::find(Next, WayOut.at(At)) - Next.begin()),
               define("arith.remui {0}, {1} : i32", Hash,
                      define("arith.constant {0} : i32", Next.size())));
    if (HasSwitches && Next.size() > 2) {
      Out << "cf.switch " << Choice << " : i32, [default: " << Edge(0);
      for (size_t Number : llvm::seq<size_t>(1, Next.size()))
        Out << ", " << Number << ": " << Edge(Number);
      Out << "]\n";
      return;
    }
    if (Next.size() == 1)
      Out << "cf.br " << Edge(0) << "\n";
    for (size_t Number : llvm::seq(Next.size() - 1)) {
      std::string Rest = llvm::formatv("^b{0}_{1}", At, Number);
      bool IsLast = Number + 2 == Next.size();
      std::string IsTaken = define("arith.cmpi eq, {0}, {1} : i32", Choice,
                                   define("arith.constant {0} : i32", Number));
      Out << llvm::formatv("cf.cond_br {0}, {1}, {2}\n{3}", IsTaken,
                           Edge(Number), IsLast ? Edge(Number + 1) : Rest,
                           IsLast ? "" : Rest + ":\n");
    }
  }

  const Graph &Targets;
  Digraph Shape;
  Tree Dominators;
  Payload Kind;
  std::mt19937 Random;
  std::string Type;
  /// For each block, the target that is nearest to a return.
  std::map<uint32_t, uint32_t> WayOut;
  std::map<uint32_t, std::array<std::string, 2>> Passed;
  std::string Hash;
  unsigned NumValues = 0;
  std::string Text;
  llvm::raw_string_ostream Out{Text};
};

} // namespace structurize::test

#endif

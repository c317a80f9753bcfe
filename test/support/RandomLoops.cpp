// Each loop is first drawn as a source would have it. Then its parts are bent
// as LLVM bends them, and now and then one is drawn anew, so that it no longer
// fits the others.

#include "support/RandomLoops.h"

#include "support/Program.h"

#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace structurize::test {
namespace {

using llvm::formatv;
using Name = std::string;

class LoopWriter {
public:
  explicit LoopWriter(function_ref<uint32_t(uint32_t)> Pick) : Pick(Pick) {}

  Words run() {
    Return = label();
    start(formatv("%{0}", Program::FirstLabel));
    Word = emit("AccessChain %toWord %buffer " + constant(0) + " %even");
    Total = variable("%lane");
    Fuel = variable(constant(0));
    for (unsigned Count = 0; Count < 3; ++Count)
      Inputs.push_back(input());
    for (uint32_t Count = 1 + Pick(3); Count != 0; --Count)
      statement(0);
    jumpAndStart(Return);
    store(Word, load(Total));
    Code += "OpReturn\nOpFunctionEnd\n";
    Name Globals = "%local = OpTypePointer Function %u\n";
    for (uint32_t Bits : Constants)
      Globals += formatv("%k{0} = OpConstant %u {0}\n", Bits);
    return llvm::cantFail(
        assemble(startOfShader(Globals, Locals) + Code, SPV_ENV_UNIVERSAL_1_5));
  }

private:
  bool oneIn(uint32_t Count) { return Pick(Count) == Count - 1; }
  template <typename T> T any(std::initializer_list<T> From) {
    return From.begin()[Pick(From.size())];
  }

  // Instructions.

  Name label() { return "%n" + std::to_string(++Names); }
  Name constant(uint32_t Bits) {
    Constants.insert(Bits);
    return "%k" + std::to_string(Bits);
  }
  Name emit(const Twine &Rest) {
    Name Own = label();
    Code += (Own + " = Op" + Rest + "\n").str();
    return Own;
  }
  Name compute(StringRef Opcode, const Name &Left, const Name &Right) {
    return emit(Opcode + " %u " + Left + " " + Right);
  }
  Name plus(const Name &Left, uint32_t Amount) {
    return Amount == 0 ? Left : compute("IAdd", Left, constant(Amount));
  }
  Name test(StringRef Opcode, const Name &Left, const Name &Right) {
    return emit(Opcode + " %bool " + Left + " " + Right);
  }
  Name load(const Name &From) { return emit("Load %u " + From); }
  void store(const Name &To, const Name &Own) {
    Code += "OpStore " + To + " " + Own + "\n";
  }
  Name variable(const Name &First) {
    Name Own = label();
    Locals += Own + " = OpVariable %local Function\n";
    store(Own, First);
    return Own;
  }
  void start(const Name &Label) { Code += Label + " = OpLabel\n"; }
  void jump(const Name &To) { Code += "OpBranch " + To + "\n"; }
  void jumpAndStart(const Name &Label) {
    jump(Label);
    start(Label);
  }
  /// Goes on in a new block if the condition holds.
  void unless(const Name &Condition, const Name &Otherwise) {
    Name Next = label();
    Code += formatv("OpBranchConditional {0} {1} {2}\n", Condition, Next,
                    Otherwise);
    start(Next);
  }

  // Values.

  uint32_t anyNumber() {
    return any({0U, 0U, 0U, 0U, 0U, -2U, 0x7FFFFFFDU}) + Pick(5);
  }
  Name input() {
    Name Small =
        compute("UMod", compute("IMul", "%lane", constant(1 + Pick(5))),
                constant(3 + Pick(5)));
    Name Own = plus(Small, anyNumber());
    // A value that comes from memory has no range.
    if (oneIn(3))
      return Own;
    store(Word, Own);
    return load(Word);
  }
  Name anyValue() {
    return oneIn(2) ? constant(anyNumber()) : Inputs[Pick(Inputs.size())];
  }
  StringRef anyOrder() {
    return any<StringRef>({"ULessThan", "SLessThan", "INotEqual",
                           "UGreaterThan", "SGreaterThan", "SLessThanEqual",
                           "ULessThanEqual", "SGreaterThanEqual"});
  }
  Name anyCondition() {
    return test("INotEqual",
                compute("UMod", load(Total), constant(2 + Pick(4))),
                constant(0));
  }
  void stir(const Name &With) {
    Name Mixed = compute("IMul", load(Total), constant(31));
    store(Total, compute("BitwiseXor", Mixed, With));
  }

  // Statements.

  void statement(unsigned Depth) {
    if (Depth < 2 && oneIn(4))
      dispatchLoop(Depth);
    else if (Depth == 0 || (Depth < 3 && oneIn(3)))
      countedLoop(Depth);
    else if (oneIn(8))
      emit("GroupNonUniformBallot %u4 " + constant(3) + " %yes");
    else
      stir(anyValue());
  }

  /// Leaves by a way that has code of its own, or that returns.
  void exit(const Name &Stays, const Name &After) {
    Name Leaves = label();
    Name Next = label();
    Code += formatv("OpBranchConditional {0} {1} {2}\n", Stays, Next, Leaves);
    start(Leaves);
    if (oneIn(2))
      statement(3);
    if (oneIn(8)) {
      store(Word, load(Total));
      Code += "OpReturn\n";
    } else {
      jump(oneIn(4) ? Return : After);
    }
    start(Next);
  }

  void burnFuel(const Name &After) {
    Name Used = plus(load(Fuel), 1);
    store(Fuel, Used);
    exit(test("ULessThan", Used, constant(40)), After);
  }

  void countedLoop(unsigned Depth) {
    StringRef Order = anyOrder();
    Name First = anyValue();
    Name Bound = anyValue();
    uint32_t Step =
        any({1U, 1U, 1U, 2U, 4U}) * (Order.contains("Greater") ? -1 : 1);
    Name Past = label();
    if (!oneIn(4))
      unless(test(oneIn(6) ? anyOrder() : Order, First,
                  oneIn(8) ? anyValue() : Bound),
             Past);
    for (unsigned Count = oneIn(4) ? 2 : 1; Count != 0; --Count)
      rotatedLoop(Order, First, Bound, Step, Depth);
    jumpAndStart(Past);
  }

  void rotatedLoop(StringRef Order, const Name &First, Name Bound,
                   uint32_t Step, unsigned Depth) {
    bool Reverses = oneIn(5);
    bool Divides = !Reverses && oneIn(6);
    bool TestsOld = oneIn(5);
    Name Counter = variable(Reverses ? compute("ISub", Bound, First) : First);
    Name Header = label();
    Name After = label();
    if (Reverses || oneIn(3))
      Order = "INotEqual";
    if (Reverses) {
      Bound = constant(0);
      Step = -1;
    }
    jumpAndStart(Header);
    Name Now = load(Counter);
    Inputs.push_back(Reverses ? First : Now);
    if (!oneIn(3))
      burnFuel(After);
    stir(Inputs.back());
    for (uint32_t Count = Pick(3); Count != 0; --Count)
      if (oneIn(4))
        exit(anyCondition(), After);
      else
        statement(Depth + 1);
    Inputs.pop_back();

    Name Next = Divides ? compute(any({"UDiv", "SDiv", "ShiftRightLogical"}),
                                  Now, constant(2 + Pick(2)))
                        : plus(Now, Step);
    store(Counter, Next);
    if (TestsOld)
      Bound = oneIn(2) ? constant(anyNumber()) : plus(Bound, -Step);
    Name Stays = test(Order, TestsOld ? Now : Next, Bound);
    if (oneIn(8))
      Stays = test("LogicalAnd", Stays, test(anyOrder(), Next, anyValue()));
    exit(Stays, After);
    if (oneIn(3))
      stir(Next);
    jump(Header);
    start(After);
    if (oneIn(2))
      stir(load(Counter));
  }

  void dispatchLoop(unsigned Depth) {
    uint32_t States = 2 + Pick(5);
    Name State = variable(oneIn(8) ? anyValue() : constant(Pick(2)));
    Name Header = label();
    Name Latch = label();
    Name After = label();
    std::vector<Name> Cases;
    jumpAndStart(Header);
    Name Now = load(State);
    if (oneIn(3))
      unless(test("INotEqual", Now, constant(States)), After);
    Code += "OpSwitch " + Now + " " + After;
    for (uint32_t Own : llvm::seq(States))
      Code += formatv(" {0} {1}", Own, Cases.emplace_back(label()));
    Code += "\n";
    auto AnyState = [&] { return constant(Pick(States + 1)); };
    for (const Name &Case : Cases) {
      start(Case);
      burnFuel(After);
      statement(Depth + 2);
      store(State, oneIn(2)    ? plus(Now, 1)
                   : oneIn(16) ? anyValue()
                               : AnyState());
      Name Join = label();
      if (oneIn(3)) {
        Name Chosen = emit("Select %u " + anyCondition() + " " + load(State) +
                           " " + AnyState());
        store(State, Chosen);
      } else if (oneIn(2)) {
        unless(anyCondition(), Join);
        store(State, AnyState());
      }
      jumpAndStart(Join);
      if (oneIn(4))
        stir(load(State));
      jump(Latch);
    }
    start(Latch);
    jump(Header);
    start(After);
  }

  function_ref<uint32_t(uint32_t)> Pick;
  std::string Code;
  std::string Locals;
  std::set<uint32_t> Constants{1, 2};
  unsigned Names = 0;
  Name Word;
  Name Total;
  Name Fuel;
  Name Return;
  /// The values that all code from here on may use.
  std::vector<Name> Inputs;
};

} // namespace

Words randomLoops(function_ref<uint32_t(uint32_t)> Pick) {
  return LoopWriter(Pick).run();
}

} // namespace structurize::test

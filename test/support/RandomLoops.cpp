// Each counted loop is first chosen as a source program would have it, with a
// start, a bound, a step and a comparison. It is then written the way LLVM
// rotates a loop:
//
//     for (i = a; i < n; i += s)   =>   if (a < n) {
//       body;                             i = a;
//                                         do { body; i += s; } while (i < n);
//                                       }
//
// The latch may also test with !=, test the old value, or count down to zero,
// as after LLVM's other passes. --whilify has to undo all that. Now and then
// the guard or the latch gets a comparison or a bound that does not fit the
// rest, so that the same rewrite would be wrong.

#include "support/RandomLoops.h"

#include "support/Program.h"

#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace structurize::test {
namespace {

using llvm::formatv;
using IdText = std::string;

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
    IdText Globals = "%local = OpTypePointer Function %u\n";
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

  IdText label() { return "%n" + std::to_string(++Names); }
  IdText constant(uint32_t Bits) {
    Constants.insert(Bits);
    return "%k" + std::to_string(Bits);
  }
  IdText emit(const Twine &Rest) {
    IdText Result = label();
    Code += (Result + " = Op" + Rest + "\n").str();
    return Result;
  }
  IdText compute(StringRef Opcode, const IdText &Left, const IdText &Right) {
    return emit(Opcode + " %u " + Left + " " + Right);
  }
  IdText plus(const IdText &Left, uint32_t Amount) {
    return Amount == 0 ? Left : compute("IAdd", Left, constant(Amount));
  }
  IdText test(StringRef Opcode, const IdText &Left, const IdText &Right) {
    return emit(Opcode + " %bool " + Left + " " + Right);
  }
  IdText load(const IdText &From) { return emit("Load %u " + From); }
  void store(const IdText &To, const IdText &Value) {
    Code += "OpStore " + To + " " + Value + "\n";
  }
  IdText variable(const IdText &Initial) {
    IdText Variable = label();
    Locals += Variable + " = OpVariable %local Function\n";
    store(Variable, Initial);
    return Variable;
  }
  void start(const IdText &Label) { Code += Label + " = OpLabel\n"; }
  void jump(const IdText &To) { Code += "OpBranch " + To + "\n"; }
  void jumpAndStart(const IdText &Label) {
    jump(Label);
    start(Label);
  }
  /// Goes on in a new block if the condition holds, and to ElseLabel if not.
  void continueIf(const IdText &Condition, const IdText &ElseLabel) {
    IdText Next = label();
    Code += formatv("OpBranchConditional {0} {1} {2}\n", Condition, Next,
                    ElseLabel);
    start(Next);
  }

  // Values.

  uint32_t anyNumber() {
    return any({0U, 0U, 0U, 0U, 0U, -2U, 0x7FFFFFFDU}) + Pick(5);
  }
  IdText input() {
    IdText Small =
        compute("UMod", compute("IMul", "%lane", constant(1 + Pick(5))),
                constant(3 + Pick(5)));
    IdText Value = plus(Small, anyNumber());
    // The passes cannot know the range of a value that comes from the buffer.
    if (oneIn(3))
      return Value;
    store(Word, Value);
    return load(Word);
  }
  IdText anyValue() {
    return oneIn(2) ? constant(anyNumber()) : Inputs[Pick(Inputs.size())];
  }
  StringRef anyComparison() {
    return any<StringRef>({"ULessThan", "SLessThan", "INotEqual",
                           "UGreaterThan", "SGreaterThan", "SLessThanEqual",
                           "ULessThanEqual", "SGreaterThanEqual"});
  }
  IdText anyCondition() {
    return test("INotEqual",
                compute("UMod", load(Total), constant(2 + Pick(4))),
                constant(0));
  }
  void mixIntoTotal(const IdText &Value) {
    IdText Mixed = compute("IMul", load(Total), constant(31));
    store(Total, compute("BitwiseXor", Mixed, Value));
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
      mixIntoTotal(anyValue());
  }

  /// Writes an exit that is taken if Stays is false. It may run a statement on
  /// its way out, and may return instead of going to After.
  void exitUnless(const IdText &Stays, const IdText &After) {
    IdText Leaves = label();
    IdText Next = label();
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

  /// Leaves the loop once the lane has run a fixed number of iterations in all.
  void burnFuel(const IdText &After) {
    IdText Used = plus(load(Fuel), 1);
    store(Fuel, Used);
    exitUnless(test("ULessThan", Used, constant(40)), After);
  }

  void countedLoop(unsigned Depth) {
    StringRef Comparison = anyComparison();
    IdText First = anyValue();
    IdText Bound = anyValue();
    uint32_t Step =
        any({1U, 1U, 1U, 2U, 4U}) * (Comparison.contains("Greater") ? -1 : 1);
    IdText AfterGuard = label();
    if (!oneIn(4))
      continueIf(test(oneIn(6) ? anyComparison() : Comparison, First,
                      oneIn(8) ? anyValue() : Bound),
                 AfterGuard);
    for (unsigned Count = oneIn(4) ? 2 : 1; Count != 0; --Count)
      rotatedLoop(Comparison, First, Bound, Step, Depth);
    jumpAndStart(AfterGuard);
  }

  void rotatedLoop(StringRef Comparison, const IdText &First, IdText Bound,
                   uint32_t Step, unsigned Depth) {
    bool Reverses = oneIn(5);
    bool Divides = !Reverses && oneIn(6);
    bool TestsOld = oneIn(5);
    IdText Counter = variable(Reverses ? compute("ISub", Bound, First) : First);
    IdText Header = label();
    IdText After = label();
    if (Reverses || oneIn(3))
      Comparison = "INotEqual";
    if (Reverses) {
      Bound = constant(0);
      Step = -1;
    }
    jumpAndStart(Header);
    IdText Current = load(Counter);
    Inputs.push_back(Reverses ? First : Current);
    if (!oneIn(3))
      burnFuel(After);
    mixIntoTotal(Inputs.back());
    for (uint32_t Count = Pick(3); Count != 0; --Count)
      if (oneIn(4))
        exitUnless(anyCondition(), After);
      else
        statement(Depth + 1);
    Inputs.pop_back();

    IdText Next = Divides ? compute(any({"UDiv", "SDiv", "ShiftRightLogical"}),
                                    Current, constant(2 + Pick(2)))
                          : plus(Current, Step);
    store(Counter, Next);
    if (TestsOld)
      Bound = oneIn(2) ? constant(anyNumber()) : plus(Bound, -Step);
    IdText Stays = test(Comparison, TestsOld ? Current : Next, Bound);
    if (oneIn(8))
      Stays =
          test("LogicalAnd", Stays, test(anyComparison(), Next, anyValue()));
    exitUnless(Stays, After);
    if (oneIn(3))
      mixIntoTotal(Next);
    jump(Header);
    start(After);
    if (oneIn(2))
      mixIntoTotal(load(Counter));
  }

  void dispatchLoop(unsigned Depth) {
    uint32_t States = 2 + Pick(5);
    IdText State = variable(oneIn(8) ? anyValue() : constant(Pick(2)));
    IdText Header = label();
    IdText Latch = label();
    IdText After = label();
    std::vector<IdText> Cases;
    jumpAndStart(Header);
    IdText Selector = load(State);
    if (oneIn(3))
      continueIf(test("INotEqual", Selector, constant(States)), After);
    Code += "OpSwitch " + Selector + " " + After;
    for (uint32_t CaseValue : llvm::seq(States))
      Code += formatv(" {0} {1}", CaseValue, Cases.emplace_back(label()));
    Code += "\n";
    auto AnyState = [&] { return constant(Pick(States + 1)); };
    for (const IdText &Case : Cases) {
      start(Case);
      burnFuel(After);
      statement(Depth + 2);
      store(State, oneIn(2)    ? plus(Selector, 1)
                   : oneIn(16) ? anyValue()
                               : AnyState());
      IdText Join = label();
      if (oneIn(3)) {
        IdText Chosen = emit("Select %u " + anyCondition() + " " + load(State) +
                             " " + AnyState());
        store(State, Chosen);
      } else if (oneIn(2)) {
        continueIf(anyCondition(), Join);
        store(State, AnyState());
      }
      jumpAndStart(Join);
      if (oneIn(4))
        mixIntoTotal(load(State));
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
  /// Pointers to the lane's word of the buffer, its hash and its count of
  /// iterations.
  IdText Word;
  IdText Total;
  IdText Fuel;
  /// The label of the last block.
  IdText Return;
  /// The values that all code from here on may use.
  std::vector<IdText> Inputs;
};

} // namespace

Words randomLoops(function_ref<uint32_t(uint32_t)> Pick) {
  return LoopWriter(Pick).run();
}

} // namespace structurize::test

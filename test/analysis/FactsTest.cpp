// What Facts proves has to be true. Terms are drawn together with their values
// for some numbers, and the facts are those that hold for them.

#include "analysis/Facts.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

#include <random>

namespace structurize::test {
namespace {

struct Sampled {
  Term Form;
  APInt Bits;
};

class Sampler {
public:
  Sampler(Terms &Values, MLIRContext &Context, uint32_t Seed)
      : Values(Values), Random(Seed) {
    for (unsigned Width : {32, 32, 32, 64})
      Drawn.push_back(
          {Values.opaque(mlir::IntegerType::get(&Context, Width), FirstNode),
           number(Width)});
    while (Drawn.size() < 14)
      draw();
  }

  /// One that holds.
  Term comparison() {
    using enum spv::Op;
    Sampled Left = Drawn[Random() % Drawn.size()];
    Sampled Right = operand(Left.Bits.getBitWidth());
    Op Predicate = any({OpIEqual, OpINotEqual, OpULessThan, OpSLessThan,
                        OpULessThanEqual, OpSGreaterThanEqual, OpUGreaterThan});
    Term Own = Values.compare(Predicate, Left.Form, Right.Form);
    return evaluate(Predicate, {Left.Bits, Right.Bits}, 1)->isOne()
               ? Own
               : Values.negate(Own);
  }

private:
  template <typename T> T any(std::initializer_list<T> From) {
    return From.begin()[Random() % From.size()];
  }

  APInt number(unsigned Width) {
    APInt Near =
        any({APInt::getZero(Width), APInt::getZero(Width),
             APInt::getSignedMinValue(Width),
             APInt(64, uint64_t(1) << (31 + Random() % 2)).trunc(Width)});
    return Near + Random() % 8 - 3;
  }

  Sampled operand(unsigned Width) {
    const Sampled &Other = Drawn[Random() % Drawn.size()];
    if (Other.Bits.getBitWidth() == Width && Random() % 3 != 0)
      return Other;
    APInt Bits = number(Width);
    return {Values.constant(Bits), Bits};
  }

  void draw() {
    using enum spv::Op;
    Sampled Left = Drawn[Random() % Drawn.size()];
    unsigned Width = Left.Bits.getBitWidth();
    Sampled Right = operand(Width);
    Op Opcode =
        any({OpIAdd, OpIAdd, OpIAdd, OpISub, OpISub, OpIMul, OpIMul, OpUDiv,
             OpSDiv, OpUMod, OpBitwiseAnd, OpBitwiseOr, OpShiftLeftLogical,
             OpShiftRightLogical, OpShiftRightArithmetic, OpNot, OpSNegate,
             OpUConvert, OpSConvert});
    // These two extend the low half.
    if (Width == 64 && Random() % 4 == 0) {
      bool IsSigned = Random() % 2 == 0;
      APInt Bits = IsSigned ? APInt(64, 32) : APInt::getLowBitsSet(64, 32);
      Right = {Values.constant(Bits), Bits};
      Opcode = IsSigned ? OpShiftRightArithmetic : OpBitwiseAnd;
      if (IsSigned)
        Left = {Values.apply(OpShiftLeftLogical, 64, {Left.Form, Right.Form}),
                Left.Bits.shl(32)};
    }
    SmallVector<Term, 2> Operands{Left.Form, Right.Form};
    if (llvm::is_contained({OpNot, OpSNegate, OpUConvert, OpSConvert}, Opcode))
      Operands.pop_back();
    if (Opcode == OpUConvert || Opcode == OpSConvert)
      Width = Width == 32 ? 64 : 32;
    if (std::optional<APInt> Bits =
            evaluate(Opcode, {Left.Bits, Right.Bits}, Width))
      Drawn.push_back({Values.apply(Opcode, Width, Operands), *Bits});
  }

  Terms &Values;
  std::mt19937 Random;
  std::vector<Sampled> Drawn;
};

} // namespace

TEST(Facts, ProveNothingFalse) {
  MLIRContext Context;
  Context.loadDialect<StructurizeDialect>();
  auto Holder = mlir::parseSourceString<mlir::ModuleOp>(
      R"(spirv.func @f() "None" { spirv.Return })", &Context);
  auto Function = cast<FuncOp>(Holder->getBody()->front());
  FlowGraph Flow(Function);
  size_t Asked = 0;
  size_t ByFacts = 0;
  for (uint32_t Seed : llvm::seq(5000U)) {
    Terms Values(Function, Flow, nullptr);
    Sampler Own(Values, Context, Seed);
    Facts None(Values);
    Facts Known(Values);
    for (unsigned Count = 0; Count < 12; ++Count)
      Known.assume(Own.comparison());
    for (unsigned Count = 0; Count < 24; ++Count, ++Asked) {
      Term Holds = Own.comparison();
      ASSERT_FALSE(Known.prove(Values.negate(Holds))) << "seed " << Seed;
      ByFacts += Known.prove(Holds) && !None.prove(Holds) ? 1 : 0;
    }
  }
  EXPECT_GT(ByFacts, Asked / 10);
}

} // namespace structurize::test

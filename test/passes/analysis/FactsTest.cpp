// FactSet must never prove anything false. Each random term is drawn together
// with its value for one random choice of the unknowns. Only comparisons that
// hold for that choice are assumed, so whatever is proved must hold for it too.

#include "passes/analysis/Facts.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

#include <random>

namespace structurize::test {
namespace {

struct SampledTerm {
  Term Symbolic;
  APInt Bits;
};

class TermSampler {
public:
  TermSampler(TermTable &Terms, MLIRContext &Context, uint32_t Seed)
      : Terms(Terms), Random(Seed) {
    for (unsigned Width : {32, 32, 32, 64})
      Drawn.push_back(
          {Terms.opaque(mlir::IntegerType::get(&Context, Width), FirstNode),
           edgeCaseNumber(Width)});
    while (Drawn.size() < 14)
      draw();
  }

  /// A random comparison, negated if need be so that it holds.
  Term trueComparison() {
    using enum spv::Op;
    SampledTerm Left = Drawn[Random() % Drawn.size()];
    SampledTerm Right = operand(Left.Bits.getBitWidth());
    Op Predicate =
        pick({OpIEqual, OpINotEqual, OpULessThan, OpSLessThan, OpULessThanEqual,
              OpSGreaterThanEqual, OpUGreaterThan});
    Term Comparison = Terms.compare(Predicate, Left.Symbolic, Right.Symbolic);
    return evaluate(Predicate, {Left.Bits, Right.Bits}, 1)->isOne()
               ? Comparison
               : Terms.negate(Comparison);
  }

private:
  template <typename T> T pick(std::initializer_list<T> From) {
    return From.begin()[Random() % From.size()];
  }

  APInt edgeCaseNumber(unsigned Width) {
    APInt Near =
        pick({APInt::getZero(Width), APInt::getZero(Width),
              APInt::getSignedMinValue(Width),
              APInt(64, uint64_t(1) << (31 + Random() % 2)).trunc(Width)});
    return Near + Random() % 8 - 3;
  }

  SampledTerm operand(unsigned Width) {
    const SampledTerm &Other = Drawn[Random() % Drawn.size()];
    if (Other.Bits.getBitWidth() == Width && Random() % 3 != 0)
      return Other;
    APInt Bits = edgeCaseNumber(Width);
    return {Terms.constant(Bits), Bits};
  }

  void draw() {
    using enum spv::Op;
    SampledTerm Left = Drawn[Random() % Drawn.size()];
    unsigned Width = Left.Bits.getBitWidth();
    SampledTerm Right = operand(Width);
    Op Opcode =
        pick({OpIAdd, OpIAdd, OpIAdd, OpISub, OpISub, OpIMul, OpIMul, OpUDiv,
              OpSDiv, OpUMod, OpBitwiseAnd, OpBitwiseOr, OpShiftLeftLogical,
              OpShiftRightLogical, OpShiftRightArithmetic, OpNot, OpSNegate,
              OpUConvert, OpSConvert});
    // Now and then, extend the low half as LLVM does, with shifts or a mask.
    if (Width == 64 && Random() % 4 == 0) {
      bool IsSigned = Random() % 2 == 0;
      APInt Bits = IsSigned ? APInt(64, 32) : APInt::getLowBitsSet(64, 32);
      Right = {Terms.constant(Bits), Bits};
      Opcode = IsSigned ? OpShiftRightArithmetic : OpBitwiseAnd;
      if (IsSigned)
        Left = {Terms.apply(OpShiftLeftLogical, 64,
                            {Left.Symbolic, Right.Symbolic}),
                Left.Bits.shl(32)};
    }
    SmallVector<Term, 2> Operands{Left.Symbolic, Right.Symbolic};
    if (llvm::is_contained({OpNot, OpSNegate, OpUConvert, OpSConvert}, Opcode))
      Operands.pop_back();
    if (Opcode == OpUConvert || Opcode == OpSConvert)
      Width = Width == 32 ? 64 : 32;
    if (std::optional<APInt> Bits =
            evaluate(Opcode, {Left.Bits, Right.Bits}, Width))
      Drawn.push_back({Terms.apply(Opcode, Width, Operands), *Bits});
  }

  TermTable &Terms;
  std::mt19937 Random;
  std::vector<SampledTerm> Drawn;
};

} // namespace

TEST(Facts, ProveNothingFalse) {
  MLIRContext Context;
  Context.loadDialect<StructurizeDialect>();
  auto Parent = mlir::parseSourceString<mlir::ModuleOp>(
      R"(spirv.func @f() "None" { spirv.Return })", &Context);
  auto Function = cast<FuncOp>(Parent->getBody()->front());
  FlowGraph Flow(Function);
  size_t NumQueries = 0;
  size_t NumProvedFromFacts = 0;
  for (uint32_t Seed : llvm::seq(5000U)) {
    TermTable Terms(Function, Flow, nullptr);
    TermSampler Sampler(Terms, Context, Seed);
    FactSet NoFacts(Terms);
    FactSet Facts(Terms);
    for (unsigned Count = 0; Count < 12; ++Count)
      Facts.assume(Sampler.trueComparison());
    for (unsigned Count = 0; Count < 24; ++Count, ++NumQueries) {
      Term Holds = Sampler.trueComparison();
      ASSERT_FALSE(Facts.prove(Terms.negate(Holds))) << "seed " << Seed;
      NumProvedFromFacts += Facts.prove(Holds) && !NoFacts.prove(Holds) ? 1 : 0;
    }
  }
  EXPECT_GT(NumProvedFromFacts, NumQueries / 10);
}

} // namespace structurize::test

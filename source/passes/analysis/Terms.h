// Value numbering with normal forms. Each value of a function gets a *term*, a
// symbolic expression for what it computes. Terms are interned, so two values
// whose terms are the same pointer are equal, however their instructions were
// written. Values with different terms may still be equal.

#ifndef STRUCTURIZE_PASSES_ANALYSIS_TERMS_H
#define STRUCTURIZE_PASSES_ANALYSIS_TERMS_H

#include "passes/analysis/Loops.h"
#include "target/spirv/ir/ValueRules.h"

#include "llvm/ADT/FoldingSet.h"

#include <deque>

namespace structurize {

/// Whether Inst computes a number or a vector from its operands alone, and does
/// no harm whatever they are. Its decorations may still make promises, such as
/// NoSignedWrap, that hold only where it stands; those are not considered here.
bool isPure(Operation *Inst, const Module *Globals);

struct TermNode;
using Term = const TermNode *;

enum class TermKind : uint8_t {
  /// A value of which nothing is known. It equals only itself.
  Opaque,
  /// Bits plus each operand times its factor, modulo the width. An integer or
  /// boolean constant is a sum without operands.
  Sum,
  /// A floating-point constant, encoded in Bits.
  FloatConstant,
  /// Opcode applied to the operands. Scalar integers are compared only by
  /// OpIEqual, OpULessThan and OpSLessThan, and conditions are built from
  /// comparisons with OpLogicalAnd and OpLogicalNot.
  Instruction,
  /// The minimum or maximum of two integers, from any extended set.
  UMin,
  UMax,
  SMin,
  SMax,
};

struct TermNode : llvm::FoldingSetNode {
  bool is(Op ExpectedOpcode) const {
    return Kind == TermKind::Instruction && Opcode == ExpectedOpcode;
  }
  bool isConstant() const { return Kind == TermKind::Sum && Operands.empty(); }
  void Profile(llvm::FoldingSetNodeID &Key) const; // NOLINT: LLVM's name.

  TermKind Kind = TermKind::Opaque;
  Op Opcode = Op::OpNop;
  /// The width of a scalar integer or boolean, and 0 for any other type.
  unsigned Width = 0;
  /// The type, if Width is 0.
  Type NonIntegerType;
  APInt Bits = APInt();
  SmallVector<Term, 2> Operands;
  SmallVector<APInt, 2> Factors;
  /// An instruction's literal words.
  mlir::Attribute Literals;
  /// Counts the terms in the order of their creation. Commutative operands are
  /// sorted by it, so that no result depends on addresses.
  uint32_t Ordinal = 0;
  /// The last flow node that defines something on which the term depends. If it
  /// comes before a loop's header, the term is invariant in that loop.
  structurize::Node LastDefinition = FirstNode;
};

/// Owns the terms of one function, and builds new ones in normal form.
///
/// The term of a counter (see Loops.h) is `start + step * iteration`, where the
/// iteration is one opaque term for the whole loop. So relations between the
/// counters of a loop follow from their terms.
class TermTable {
public:
  /// Takes an open function. Without Globals, the module's floating-point
  /// constants and extended instructions are opaque.
  TermTable(FuncOp Function, const FlowGraph &Flow, const Module *Globals);

  /// V must have been in the function when the table was built.
  Term operator[](Value V) const { return TermOfValue.at(V); }
  bool isExact(Value V) const { return Rules.traits(V).isExact(); }
  /// How often the loop has taken its back edge, as a 64-bit term. Null if the
  /// loop has no counter.
  Term iteration(Node Header) const { return Iterations.lookup(Header); }

  /// What Inst would give for these operands. Null if its result depends on
  /// anything else, or if the term would be too long.
  Term apply(Operation *Inst, ArrayRef<Term> Operands);
  /// The same for an opcode, which must be arithmetic on scalar integers and
  /// booleans, or a comparison of floats. Width is that of the result.
  Term apply(Op Opcode, unsigned Width, ArrayRef<Term> Operands);

  Term constant(const APInt &Bits);
  /// A new term that equals no other, for a value that is defined at that node.
  Term opaque(Type T, Node At);
  /// Predicate must compare integers or booleans.
  Term compare(Op Predicate, Term Left, Term Right);
  /// The logical negation of a boolean term.
  Term negate(Term Condition);
  /// Left + Right * Factor.
  Term add(Term Left, Term Right, const APInt &Factor);
  Term subtract(Term Left, Term Right);
  Term scale(Term Operand, const APInt &Factor);
  Term truncate(Term Wide, unsigned Width);
  /// These split an integer term into a constant and the rest. The offset of
  /// `2 * x + 5` is 5, and its base is `2 * x`.
  static APInt offsetOf(Term Integer);
  Term baseOf(Term Integer);

private:
  Term intern(TermNode Candidate);
  Term instruction(Op Opcode, unsigned Width, ArrayRef<Term> Operands);
  Term multiply(Term Operand, const APInt &Factor);
  Term foldShiftPair(Term Shifted, unsigned Amount);
  Term conjoin(Term Left, Term Right);
  Term equal(Term Left, Term Right);
  Term compareFloats(Op Predicate, Term Left, Term Right);
  Term applyUninterpreted(Operation *Inst, ArrayRef<Term> Operands);
  Term extractFromCarryOp(Operation *Inst);
  Term termOfGlobal(Operation *Inst);
  void addCounters(const FlowGraph &Flow, const LoopView &Loop);

  const Module *Globals;
  ValueRules Rules;
  std::deque<TermNode> Nodes;
  llvm::FoldingSet<TermNode> Interned;
  DenseMap<Value, Term> TermOfValue;
  DenseMap<Node, Term> Iterations;
};

} // namespace structurize

#endif

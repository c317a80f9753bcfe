// What the values of a function compute, in a normal form. Two values with one
// term are equal, however their instructions were written.

#ifndef STRUCTURIZE_ANALYSIS_TERMS_H
#define STRUCTURIZE_ANALYSIS_TERMS_H

#include "analysis/Loops.h"
#include "ir/ValueRules.h"

#include "llvm/ADT/FoldingSet.h"

#include <deque>

namespace structurize {

/// Whether Inst gives a result from its operands alone, and does no harm
/// whatever they are. Its decorations may still promise more.
bool isPure(Operation *Inst, const Module *Globals);

struct TermNode;
using Term = const TermNode *;

struct TermNode : llvm::FoldingSetNode {
  enum class Kind : uint8_t {
    /// Nothing is known of it.
    Opaque,
    /// Bits plus each operand times its factor, modulo the width. An integer or
    /// boolean constant is a sum of nothing.
    Sum,
    /// A floating-point constant, with these Bits.
    Real,
    /// Opcode on the operands. A comparison is an equality, or has the smaller
    /// side first; a condition is made of those, `and` and `not`.
    Instruction,
    UMin,
    UMax,
    SMin,
    SMax,
  };

  bool is(Op Wanted) const {
    return Is == Kind::Instruction && Opcode == Wanted;
  }
  bool isConstant() const { return Is == Kind::Sum && Operands.empty(); }
  void Profile(llvm::FoldingSetNodeID &Key) const; // NOLINT: LLVM's name.

  Kind Is = Kind::Opaque;
  Op Opcode = Op::OpNop;
  /// Of an integer or a boolean; otherwise 0, and Other is the type.
  unsigned Width = 0;
  Type Other;
  APInt Bits = APInt();
  SmallVector<Term, 2> Operands;
  SmallVector<APInt, 2> Factors;
  /// An instruction's literal words.
  mlir::Attribute Literals;
  /// Orders the operands of a sum, with no regard to addresses.
  uint32_t Number = 0;
  /// The last node that defines something it depends on.
  structurize::Node Latest = FirstNode;
};

/// A counter's term is its start plus its step times its loop's iteration, so
/// counters that run in step show it.
class Terms {
public:
  /// Takes an open function. Without Globals, the module's floating-point
  /// constants and extended instructions are opaque.
  Terms(FuncOp Function, const FlowGraph &Flow, const Module *Globals);

  Term operator[](Value V) const { return OfValue.at(V); }
  bool isExact(Value V) const { return Rules.traits(V).isExact(); }
  /// How often the loop has gone round, in 64 bits. Null without a counter.
  Term iteration(Node Header) const { return Iterations.lookup(Header); }

  /// What Inst would give for these operands. Null unless it is a function of
  /// them.
  Term apply(Operation *Inst, ArrayRef<Term> Operands);
  /// Of arithmetic on scalar integers and booleans, or a comparison of floats.
  Term apply(Op Opcode, unsigned Width, ArrayRef<Term> Operands);

  Term constant(const APInt &Bits);
  Term opaque(Type T, Node At);
  Term compare(Op Predicate, Term Left, Term Right);
  Term negate(Term Condition);
  Term add(Term Left, Term Right, const APInt &Factor);
  Term subtract(Term Left, Term Right);
  Term scale(Term Of, const APInt &Factor);
  Term truncate(Term Wide, unsigned Width);
  /// An integer term as the sum of a constant and a base that has none.
  static APInt offsetOf(Term Of);
  Term baseOf(Term Of);

private:
  Term intern(TermNode Wanted);
  Term instruction(Op Opcode, unsigned Width, ArrayRef<Term> Operands);
  Term multiply(Term Of, const APInt &Factor);
  Term shiftBackDown(Term Shifted, unsigned Amount);
  Term both(Term Left, Term Right);
  Term equal(Term Left, Term Right);
  Term compareReals(Op Predicate, Term Left, Term Right);
  Term applyOther(Operation *Inst, ArrayRef<Term> Operands);
  Term partOfCarry(Operation *Inst);
  Term global(Operation *Inst);
  void addCounters(const FlowGraph &Flow, const LoopView &Loop);

  const Module *Globals;
  ValueRules Rules;
  std::deque<TermNode> Nodes;
  llvm::FoldingSet<TermNode> Interned;
  DenseMap<Value, Term> OfValue;
  DenseMap<Node, Term> Iterations;
};

} // namespace structurize

#endif

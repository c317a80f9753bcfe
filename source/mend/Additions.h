// What a module gains outside its functions when their code is changed.

#ifndef STRUCTURIZE_MEND_ADDITIONS_H
#define STRUCTURIZE_MEND_ADDITIONS_H

#include "meaning/Decorations.h"

namespace structurize {

/// The name of an added variable that holds Value.
std::string savedName(const Module &M, Id Value, Id Variable);

/// New ids, with their declarations, decorations and names.
class Additions {
public:
  Additions(const Module &Source, const Decorations &Decorated);

  Id freshId() { return std::exchange(Bound, Bound + 1); }
  /// Finds or adds a constant, an undefined value or, with no TypeId, a scalar,
  /// vector or pointer type.
  Id declare(Op Opcode, Id TypeId, ArrayRef<uint32_t> Operands);
  Id boolType() { return declare(Op::OpTypeBool, NoId, {}); }
  Id wordType() { return declare(Op::OpTypeInt, NoId, {32, 0}); }
  Id word(uint32_t Value) { return declare(Op::OpConstant, wordType(), Value); }

  /// For an instruction that repeats Original.
  void inheritDecorations(Id Copy, Id Original);
  /// For one that only passes on a value.
  void decorateCarrier(Id Carrier, bool IsFloat, Traits Carried);
  void decorateVariable(Id Variable, Id Pointee);
  /// Does nothing in a module without names.
  void name(Id Named, const Twine &Name);

  /// The header, and all that comes before rest(), with the additions and
  /// without the ids that do not survive.
  Expected<Words> writeGlobals(function_ref<bool(Id)> Survives) const;
  /// The source's functions, with the line markers before the first.
  ArrayRef<Instruction> rest() const {
    return Source.instructions().drop_front(Globals.size());
  }

private:
  void decorate(Id Target, spv::Decoration Own);

  const Module &Source;
  const Decorations &Decorated;
  ArrayRef<Instruction> Globals;
  Id Bound;
  /// By opcode, type and operands, of which we never declare more than two.
  DenseMap<std::pair<uint64_t, uint64_t>, Id> Declared;
  Words NewNames;
  Words NewDecorations;
  Words NewDeclarations;
};

} // namespace structurize

#endif

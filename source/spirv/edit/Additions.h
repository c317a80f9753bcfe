// The declarations, decorations and names that a module gains when the code of
// its functions is changed.

#ifndef STRUCTURIZE_SPIRV_EDIT_ADDITIONS_H
#define STRUCTURIZE_SPIRV_EDIT_ADDITIONS_H

#include "spirv/meaning/Decorations.h"

namespace structurize {

/// The debug name for a new Variable that holds Value.
std::string savedName(const Module &M, Id Value, Id Variable);

/// Hands out new ids and collects what has to be declared for them outside the
/// functions. The source module is not changed, and must outlive this.
class Additions {
public:
  Additions(const Module &Source, const Decorations &Decorated);

  Id freshId() { return std::exchange(Bound, Bound + 1); }
  /// Finds or adds a constant or an OpUndef or, if TypeId is NoId, a scalar,
  /// vector or pointer type. It can have at most two operands.
  Id declare(Op Opcode, Id TypeId, ArrayRef<uint32_t> Operands);
  Id boolType() { return declare(Op::OpTypeBool, NoId, {}); }
  Id wordType() { return declare(Op::OpTypeInt, NoId, {32, 0}); }
  Id word(uint32_t Value) { return declare(Op::OpConstant, wordType(), Value); }

  /// Gives all decorations of Original to an instruction that repeats it.
  void inheritDecorations(Id Copy, Id Original);
  /// Decorates a phi, select or load that only passes on a value with these
  /// traits. If it carries floats, it is also exempted from fast math.
  void decorateCarrier(Id Carrier, bool IsFloat, Traits Carried);
  /// Adds the aliasing decoration that a variable needs if it holds physical
  /// pointers.
  void decorateVariable(Id Variable, Id Pointee);
  /// Does nothing in a module without names.
  void name(Id Target, const Twine &Name);

  /// Writes the header and all that comes before functionInstructions(), with
  /// the additions and without the ids that do not survive. Fails if the new
  /// ids exceed the module's maximum bound.
  Expected<Words> writeGlobals(function_ref<bool(Id)> Survives) const;
  /// The source's functions, with the line markers before the first.
  ArrayRef<Instruction> functionInstructions() const {
    return Source.instructions().drop_front(Globals.size());
  }

private:
  void decorate(Id Target, spv::Decoration Decoration);

  const Module &Source;
  const Decorations &Decorated;
  ArrayRef<Instruction> Globals;
  Id Bound;
  /// The types and constants that can be reused, by opcode, type and operands.
  DenseMap<std::pair<uint64_t, uint64_t>, Id> Declared;
  Words NewNames;
  Words NewDecorations;
  Words NewDeclarations;
};

} // namespace structurize

#endif

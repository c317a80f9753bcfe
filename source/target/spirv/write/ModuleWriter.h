// Writes a module, with new bodies for the functions that were rebuilt.

#ifndef STRUCTURIZE_TARGET_SPIRV_WRITE_MODULEWRITER_H
#define STRUCTURIZE_TARGET_SPIRV_WRITE_MODULEWRITER_H

#include "spirv/edit/Additions.h"
#include "target/spirv/read/TypeTable.h"

namespace structurize {

/// Appends an integer as a SPIR-V literal: one word, or two if it is wider than
/// 32 bits. It is sign-extended if IsSigned.
void appendLiteral(SmallVectorImpl<uint32_t> &Into, const APInt &Bits,
                   bool IsSigned);

/// Copies a module's words, with new bodies for some functions, and with the
/// types, constants and decorations that those bodies need.
class ModuleWriter {
public:
  ModuleWriter(const Module &Source, const TypeTable &Types);

  const Module &source() const { return Source; }
  const Decorations &decorations() const { return Types.decorations(); }

  Additions &added() { return Added; }

  Id freshId() { return Added.freshId(); }
  /// Records that a new body still defines this id of the source, so that its
  /// names and decorations are kept.
  void keep(Id Defined);
  bool isKept(Id Defined) const {
    return Defined < Kept.size() && Kept[Defined];
  }

  /// These return an existing declaration, or add one. typeId returns NoId if
  /// the type has no SPIR-V form.
  Id typeId(Type T);
  Id constantId(Type T, const APInt &Bits);
  /// Returns an undefined value if the type has no OpConstantNull.
  Id nullId(Type T);
  Id undefId(Type T) { return Added.declare(Op::OpUndef, typeId(T), {}); }

  /// Decorates an added phi, load or the like that only passes on a value with
  /// these traits.
  void decorateCarrier(Id Carrier, Type T, Traits CarriedTraits);
  void decorateVariable(Id Variable, Type Pointee) {
    Added.decorateVariable(Variable, Types.idOf(Pointee));
  }

  /// Body is the words of the function's blocks, from the first OpLabel up to
  /// but not including OpFunctionEnd.
  void setBody(Id Function, Words Body) { Bodies[Function] = std::move(Body); }

  /// Returns the whole module, without the names and decorations of ids that
  /// the new bodies no longer define. It consumes those bodies, so call it
  /// once.
  Expected<Words> finish();

private:
  bool survives(Id Target) const;

  const Module &Source;
  const TypeTable &Types;
  Additions Added;
  BitVector Kept;
  DenseMap<Id, Words> Bodies;
};

} // namespace structurize

#endif

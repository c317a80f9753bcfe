// Writes a module, around the bodies that were rebuilt.

#ifndef STRUCTURIZE_WRITE_MODULEWRITER_H
#define STRUCTURIZE_WRITE_MODULEWRITER_H

#include "mend/Additions.h"
#include "read/TypeTable.h"

namespace structurize {

/// One word, or two past 32 bits; sign-extended if the type is signed.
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
  /// Notes that a new body defines an id of the source.
  void keep(Id Defined);
  bool isKept(Id Defined) const {
    return Defined < Kept.size() && Kept[Defined];
  }

  /// These find a declaration or add one. Zero if the type has no SPIR-V form.
  Id typeId(Type T);
  Id constantId(Type T, const APInt &Bits);
  /// Undefined for a type that has no null.
  Id nullId(Type T);
  Id undefId(Type T) { return Added.declare(Op::OpUndef, typeId(T), {}); }

  /// For an instruction that only passes on a value.
  void decorateCarrier(Id Carrier, Type T, Traits Carried);
  void decorateVariable(Id Variable, Type Pointee) {
    Added.decorateVariable(Variable, Types.idOf(Pointee));
  }

  /// Body holds the function's blocks.
  void setBody(Id Function, Words Body) { Bodies[Function] = std::move(Body); }

  /// Drops the names and decorations of ids that the new bodies lack, and uses
  /// up those bodies.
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

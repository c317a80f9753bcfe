// What SPIRV-Headers' grammar says of an opcode or a decoration.
//
// The tables in this folder list instructions, types and decorations by their
// names in the grammar rather than by enumerators. That way they compile with
// older headers, which lack the enumerators of recent extensions, and an entry
// still holds when its extension is promoted and changes its suffix.

#ifndef STRUCTURIZE_SPIRV_MEANING_GRAMMAR_H
#define STRUCTURIZE_SPIRV_MEANING_GRAMMAR_H

#include "spirv/binary/Opcodes.h"

namespace structurize {

/// The classes into which the grammar sorts instructions, as far as we tell
/// them apart.
enum class InstructionClass : uint8_t {
  /// The grammar lacks the instruction.
  Unknown,
  Annotation,
  Arithmetic,
  Bit,
  Composite,
  ConstantCreation,
  Conversion,
  Debug,
  Derivative,
  Extension,
  Group,
  Image,
  ModeSetting,
  NonUniform,
  RelationalAndLogical,
  TypeDeclaration,
  /// Any class that is not listed here.
  Other,
};

/// One instruction or decoration. A decoration has only a number and a name.
struct GrammarRow {
  uint32_t Number = 0;
  /// An instruction's name comes without "Op".
  const char *Name = "";
  InstructionClass Class = InstructionClass::Unknown;
  /// The first of the capabilities that enable the instruction, if any does.
  const char *Capability = "";
  bool HasExecutionScope = false;
  bool HasType = false;
  bool HasResult = false;
};

/// Both return a row of default values for what the grammar lacks.
const GrammarRow &grammarOf(Op Opcode);
const GrammarRow &grammarOf(spv::Decoration Decoration);

inline InstructionClass classOf(Op Opcode) { return grammarOf(Opcode).Class; }

/// Takes a name without "Op". Returns Op::Max if no instruction has it.
Op opcodeNamed(StringRef Name);

/// Whether Name, without its vendor's suffix, is one of the space-separated
/// names in List. So "TypeRayQueryKHR" is listed in "TypeVoid TypeRayQuery".
bool isListed(StringRef Name, StringRef List);

} // namespace structurize

#endif

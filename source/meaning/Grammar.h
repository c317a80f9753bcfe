// What SPIRV-Headers' grammar says of an opcode or a decoration. The tables in
// this folder go by it, so they need no number that older headers lack.

#ifndef STRUCTURIZE_MEANING_GRAMMAR_H
#define STRUCTURIZE_MEANING_GRAMMAR_H

#include "binary/Opcodes.h"

namespace structurize {

struct GrammarRow {
  uint32_t Number = 0;
  /// Without "Op".
  const char *Name = "";
  const char *Class = "";
  /// The first that enables it.
  const char *Capability = "";
  bool HasExecutionScope = false;
  bool HasType = false;
  bool HasResult = false;
};

/// Empty if the grammar lacks it.
const GrammarRow &grammarOf(Op Opcode);
const GrammarRow &grammarOf(spv::Decoration Decoration);

/// OpMax if no instruction has that name.
Op opcodeNamed(StringRef Name);

/// Whether Name is one of the words of List, but for its vendor's suffix, which
/// changes when an extension is promoted.
bool isListed(StringRef Name, StringRef List);

} // namespace structurize

#endif

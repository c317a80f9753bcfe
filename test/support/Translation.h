// Plays the part of an emulator's shader translator. A module's only function
// is the guest program, and a Translation writes its blocks out again in
// whatever structure its caller chooses. Every value that crosses a block goes
// through a variable, as docs/graph.md asks.

#ifndef STRUCTURIZE_TEST_TRANSLATION_H
#define STRUCTURIZE_TEST_TRANSLATION_H

#include "spirv-structurize/graph.h"
#include "spirv/binary/Module.h"
#include "support/Graphs.h"

namespace structurize::test {

class Translation {
public:
  /// No pointer may cross a block of the guest, except its variables.
  explicit Translation(const Words &Guest);

  /// The guest's graph, in which a switch's default comes last.
  const Graph &targets() const { return Targets; }
  /// The same graph with its merges and its convergent operations. It points
  /// into this object.
  std::vector<spvs_graph_input_block> inputBlocks() const;

  // These append to the function. It starts in an open block, which is to hold
  // no merge instruction.

  Id newId() { return Id(Bound++); }
  void emit(Op Opcode, ArrayRef<uint32_t> Operands = {});
  /// Emits an instruction with a boolean result.
  Id emitTest(Op Opcode, ArrayRef<uint32_t> Operands);
  /// Starts a block. If the last one is open, it jumps to the new one.
  void startBlock(Id Label);
  /// Ends the block with a jump, unless it has ended.
  void jumpIfOpen(Id Label);

  void emitCode(uint32_t Block);
  void emitEnding(uint32_t Block);
  /// Whether the guest's block takes that successor, which is not its last.
  Id emitCondition(uint32_t Block, uint32_t Successor);
  Id emitSelector(uint32_t Block);
  uint32_t labelOfCase(uint32_t Block, uint32_t Successor) const;

  enum class Kind : uint8_t { Integer, Boolean };
  Id newVariable(Kind Holds);
  Id emitLoad(Id Variable);
  Id integer(uint32_t Value);
  Id boolean(bool Value);

  Words finish();

private:
  const Instruction &terminatorOf(uint32_t Block) const {
    return Main.Blocks[Block].terminator();
  }
  Id findOrAddType(Op Opcode, ArrayRef<uint32_t> Operands);
  Id addVariable(Id Type);
  /// Returns the guest's value as it is known in the code of that block.
  Id emitUse(Id Value, uint32_t Block);
  void emitCopy(const Instruction &I, uint32_t Block);

  Module M;
  const Function &Main;
  Graph Targets;
  uint32_t Bound;
  Id Integer, Boolean;
  Words Globals, Variables, Body;
  bool IsOpen = true;
  DenseMap<Id, Id> TypeOfVariable;
  /// The variable for each value that another block uses, and the one in which
  /// each phi's operand waits.
  DenseMap<Id, Id> Spills, PhiSlots;
};

} // namespace structurize::test

#endif

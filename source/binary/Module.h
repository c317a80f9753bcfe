// A module as words, with an index of its instructions, blocks and functions.

#ifndef STRUCTURIZE_BINARY_MODULE_H
#define STRUCTURIZE_BINARY_MODULE_H

#include "binary/Opcodes.h"
#include "binary/Tools.h"
#include "engine/graph/Digraph.h"
#include "support/Limits.h"
#include "support/Printable.h"

namespace structurize {

/// A view of one instruction in a Module's words.
struct Instruction {
  const uint32_t *Begin = nullptr;
  Id Type;
  Id Result;
  /// Where the module lists how many operands are ids, and then which.
  uint32_t IdOperands = 0;
  /// The function and the block that hold it, as nodes of the call graph and of
  /// that function's graph.
  Node InFunction = NoNode;
  Node InBlock = NoNode;
  /// A copy, which spares most questions a look at the words.
  uint16_t Opcode = 0;
  bool IsDebugInfo = false;
  /// Debug information after a terminator, as spirv-opt writes it. It never
  /// runs, and a rebuilt function goes without it.
  bool IsBetweenBlocks = false;

  Op opcode() const { return static_cast<Op>(Opcode); }
  bool is(Op Wanted) const { return opcode() == Wanted; }
  size_t size() const { return *Begin >> 16; }
  ArrayRef<uint32_t> words() const { return {Begin, size()}; }
  /// The word at Index, or zero past the end.
  uint32_t operator[](size_t Index) const {
    return Index < size() ? Begin[Index] : 0;
  }
  Id id(size_t Index) const { return Id((*this)[Index]); }
  /// The words from Index on.
  auto ids(size_t Index) const {
    return llvm::map_range(words().drop_front(Index),
                           [](uint32_t Word) { return Id(Word); });
  }
  /// The literal string that starts at word Index.
  StringRef string(size_t Index) const;
  DebugOp debugOp() const {
    return IsDebugInfo && Begin[4] < 256 ? static_cast<DebugOp>(Begin[4])
                                         : DebugOp::None;
  }
};

struct BasicBlock {
  Id Label;
  /// From after the label up to and including the terminator.
  ArrayRef<Instruction> Body;
  /// The last merge instruction in Body, wherever it stands.
  const Instruction *Merge = nullptr;

  const Instruction &terminator() const { return Body.back(); }
};

struct Function {
  Id Result;
  /// From OpFunction up to and including OpFunctionEnd.
  ArrayRef<Instruction> All;
  /// The instructions before the first label.
  ArrayRef<Instruction> Head;
  std::vector<BasicBlock> Blocks;
  /// One arc for each distinct pair of a block and its target.
  Digraph Graph;

  /// How many words the blocks have.
  size_t bodyWords() const {
    return All.back().Begin - Head.back().words().end();
  }
};

/// An index over the words of a module, which stay as they are.
class Module {
public:
  /// The size limits are for inputs; a result may outgrow them.
  enum class Size : uint8_t { Limited, Any };

  /// Takes words in host order. Succeeds only if each id is defined once and
  /// each function consists of blocks that branch to its own labels.
  static Expected<Module> parse(Words Binary, Size Allowed = Size::Limited,
                                uint32_t MaxBound = limits::IdBound) {
    return parseOrKeep(Binary, Allowed, MaxBound);
  }
  /// Moves the words out of Binary only if it succeeds.
  static Expected<Module> parseOrKeep(Words &Binary, Size Allowed,
                                      uint32_t MaxBound);

  Module(Module &&) noexcept = default;
  Module &operator=(Module &&) noexcept = default;
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;
  ~Module() = default;

  ArrayRef<uint32_t> words() const { return Binary; }
  uint32_t version() const { return Binary[VersionWord]; }
  Id bound() const { return Id(Binary[BoundWord]); }
  /// The largest bound that it, and what is made of it, may have.
  uint32_t maxBound() const { return MaxBound; }
  ArrayRef<Instruction> instructions() const { return Instructions; }
  /// The instructions before the first function.
  ArrayRef<Instruction> globals() const {
    return instructions().take_front(GlobalCount);
  }
  ArrayRef<Function> functions() const { return Functions; }

  const Instruction *definition(Id Value) const {
    bool Known = Value < Definitions.size() && Definitions[Value] != Undefined;
    return Known ? &Instructions[Definitions[Value]] : nullptr;
  }
  /// The definition of Value if it has that opcode.
  const Instruction *definition(Id Value, Op Opcode) const {
    const Instruction *Found = definition(Value);
    return Found && Found->is(Opcode) ? Found : nullptr;
  }
  Id typeOf(Id Value) const {
    const Instruction *Found = definition(Value);
    return Found ? Found->Type : NoId;
  }
  /// Nothing unless the value is a typed pointer.
  std::optional<spv::StorageClass> storageOf(Id Pointer) const {
    const Instruction *Type = definition(typeOf(Pointer), Op::OpTypePointer);
    return Type ? std::optional(static_cast<spv::StorageClass>((*Type)[2]))
                : std::nullopt;
  }
  const Function *function(Id Result) const;
  /// The block of Within that has this label, or NoNode.
  Node block(const Function &Within, Id Label) const;

  /// The indices of the words of I that use an id, other than its result type.
  ArrayRef<uint16_t> idOperands(const Instruction &I) const {
    return {IdOperands.data() + I.IdOperands + 1, IdOperands[I.IdOperands]};
  }
  /// Those of them that are not the targets of a branch.
  ArrayRef<uint16_t> inputs(const Instruction &I) const {
    if (!isBranch(I.opcode()))
      return idOperands(I);
    return idOperands(I).take_front(I.is(Op::OpBranch) ? 0 : 1);
  }
  /// The labels that a terminator names, in order and with repeats.
  SmallVector<Id, 2> targets(const Instruction &Terminator) const;
  /// The literal and the label of each case of a switch.
  std::vector<std::pair<uint64_t, Id>> cases(const Instruction &Switch) const;
  /// The bits of a boolean or integer constant that cannot be specialized.
  std::optional<uint64_t> scalarConstant(Id Value) const;
  /// Looks through arrays. Null if the type is not defined.
  const Instruction *elementOf(Id Type) const;

  bool has(spv::Capability Capability) const {
    return llvm::is_contained(Capabilities, Capability);
  }
  /// Whether Type is an 8- or 16-bit scalar without its arithmetic capability.
  bool isStorageOnly(const Instruction &Type) const;
  bool hasNames() const { return !Names.empty(); }
  /// What OpName calls the id, or nothing.
  StringRef name(Id Named) const { return Names.lookup(Named); }
  /// The id for a message, such as `%12 "sum"`.
  std::string describe(Id Named) const;
  /// The instruction for a message, such as `%12 "sum" = OpIAdd`.
  std::string show(const Instruction &I) const;
  /// The function, block and source line of I, for a message.
  std::string place(const Instruction &I) const;
  Error invalid(const Instruction &At, const Twine &Why) const;

private:
  static constexpr uint32_t Undefined = UINT32_MAX;

  Module() = default;

  Error index();
  Error parseInstructions();
  Error indexDefinitions();
  Error findFunctions();
  Error findBlocks(Function &F);
  Error connectBlocks(Function &F);
  std::string sourceLine(const Instruction &I) const;

  Words Binary;
  std::vector<Instruction> Instructions;
  std::vector<uint16_t> IdOperands;
  std::vector<uint32_t> Definitions;
  std::vector<Function> Functions;
  bool IsLimited = true;
  uint32_t MaxBound = 0;
  size_t GlobalCount = 0;
  SmallVector<spv::Capability> Capabilities;
  DenseMap<uint64_t, StringRef> Names;
};

/// Copies I, less what it says of ids that are gone.
void copyGlobal(const Instruction &I, function_ref<bool(Id)> Survives,
                Words &Into);

/// Whether a variable may still follow I in the first block. The validator lets
/// only the older debug sets stand there.
bool mayPrecedeVariables(const Module &M, const Instruction &I);
/// Merges and debug information among the phis are faults of structure.
inline bool mayPrecedePhis(const Instruction &I) {
  return I.is(Op::OpPhi) || isLineMarker(I.opcode()) || I.IsDebugInfo ||
         declaresConstruct(I.opcode());
}

} // namespace structurize

#endif

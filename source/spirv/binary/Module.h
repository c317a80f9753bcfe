// A SPIR-V module as its words, with an index of its instructions, blocks and
// functions. Every stage that works without MLIR reads a module through this.

#ifndef STRUCTURIZE_SPIRV_BINARY_MODULE_H
#define STRUCTURIZE_SPIRV_BINARY_MODULE_H

#include "engine/graph/Digraph.h"
#include "spirv/binary/Opcodes.h"
#include "spirv/binary/Tools.h"
#include "support/Limits.h"
#include "support/Printable.h"

namespace structurize {

/// A view of one instruction in a Module's words.
struct Instruction {
  const uint32_t *Begin = nullptr;
  /// The result type and the result, or NoId where the instruction has none.
  Id Type;
  Id Result;
  /// An offset into Module::IdOperands. Read it through Module::idOperands.
  uint32_t IdOperands = 0;
  /// The indices of the function and the block that hold the instruction, or
  /// NoNode. They are also nodes of the call graph and of the function's graph.
  Node InFunction = NoNode;
  Node InBlock = NoNode;
  /// A copy of the opcode, so that most queries need not touch the words.
  uint16_t Opcode = 0;
  /// Whether it is an extended instruction from a set of debug information.
  bool IsDebugInfo = false;
  /// Whether it is debug information that follows a terminator, as spirv-opt
  /// writes it. That never runs, and a rebuilt function omits it.
  bool IsBetweenBlocks = false;

  Op opcode() const { return static_cast<Op>(Opcode); }
  bool is(Op Other) const { return opcode() == Other; }
  size_t size() const { return *Begin >> 16; }
  ArrayRef<uint32_t> words() const { return {Begin, size()}; }
  /// The word at Index, or zero past the end.
  uint32_t operator[](size_t Index) const {
    return Index < size() ? Begin[Index] : 0;
  }
  Id id(size_t Index) const { return Id((*this)[Index]); }
  /// The words from Index on, as ids.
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
  /// The instructions after the label, up to and including the terminator.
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
  /// In the order of the module. A function that is only declared has none.
  std::vector<BasicBlock> Blocks;
  /// The control-flow graph. It has one arc for each distinct pair of a block
  /// and a target, however often the terminator names that target.
  Digraph Graph;

  bool contains(const Instruction &I) const {
    return I.InFunction == All.front().InFunction;
  }
  /// The index of I in All. The function must contain I.
  size_t positionOf(const Instruction &I) const { return &I - All.data(); }
  /// The number of words in the blocks.
  size_t bodyWords() const {
    return All.back().Begin - Head.back().words().end();
  }
};

/// Owns the words of a module and indexes them. It never changes them: an edit
/// makes new words, which are parsed again.
class Module {
public:
  /// Whether parsing enforces the sizes in support/Limits.h. Those are meant
  /// for inputs, and a result may outgrow them.
  enum class Size : uint8_t { Limited, Any };

  /// Takes words in host byte order. Succeeds only if each id is defined at
  /// most once and each function consists of blocks that branch to its own
  /// labels. checkWellFormed, in spirv/check/WellFormed.h, checks more.
  static Expected<Module> parse(Words Binary, Size SizeLimit = Size::Limited,
                                uint32_t MaxBound = limits::IdBound) {
    return parseOrKeep(Binary, SizeLimit, MaxBound);
  }
  /// Like parse, but leaves the words in Binary if it fails.
  static Expected<Module> parseOrKeep(Words &Binary, Size SizeLimit,
                                      uint32_t MaxBound);

  Module(Module &&) noexcept = default;
  Module &operator=(Module &&) noexcept = default;
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;
  ~Module() = default;

  ArrayRef<uint32_t> words() const { return Binary; }
  uint32_t version() const { return Binary[VersionWord]; }
  Id bound() const { return Id(Binary[BoundWord]); }
  /// The largest id bound that this module, or one made from it, may have.
  uint32_t maxBound() const { return MaxBound; }
  ArrayRef<Instruction> instructions() const { return Instructions; }
  /// The instructions before the first function.
  ArrayRef<Instruction> globals() const {
    return instructions().take_front(GlobalCount);
  }
  ArrayRef<Function> functions() const { return Functions; }

  /// The instruction that defines Value, or null.
  const Instruction *definition(Id Value) const {
    bool IsDefined =
        Value < Definitions.size() && Definitions[Value] != Undefined;
    return IsDefined ? &Instructions[Definitions[Value]] : nullptr;
  }
  /// The definition of Value if it has that opcode, or else null.
  const Instruction *definition(Id Value, Op Opcode) const {
    const Instruction *I = definition(Value);
    return I && I->is(Opcode) ? I : nullptr;
  }
  Id typeOf(Id Value) const {
    const Instruction *I = definition(Value);
    return I ? I->Type : NoId;
  }
  /// The storage class of Pointer, or nothing unless it is a typed pointer.
  std::optional<spv::StorageClass> storageOf(Id Pointer) const {
    const Instruction *Type = definition(typeOf(Pointer), Op::OpTypePointer);
    return Type ? std::optional(static_cast<spv::StorageClass>((*Type)[2]))
                : std::nullopt;
  }
  /// The function with this id, or null.
  const Function *function(Id Result) const;
  /// The block of F that has this label, or NoNode.
  Node block(const Function &F, Id Label) const;

  /// The indices of the words of I that use an id, other than its result type.
  ArrayRef<uint16_t> idOperands(const Instruction &I) const {
    return {IdOperands.data() + I.IdOperands + 1, IdOperands[I.IdOperands]};
  }
  /// Like idOperands, but without the targets of a branch.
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
  /// The declaration of Type or, if that is an array, of its innermost element.
  /// Null if the type is not defined.
  const Instruction *elementOf(Id Type) const;
  /// Whether Set is the import of a NonSemantic.* instruction set.
  bool isNonSemanticSet(Id Set) const;

  bool has(spv::Capability Capability) const {
    return llvm::is_contained(Capabilities, Capability);
  }
  /// Whether Type is an 8- or 16-bit scalar without its arithmetic capability.
  /// Such a "storage-only" value can be loaded, stored and converted, but
  /// cannot pass through a phi or a local variable.
  bool isStorageOnly(const Instruction &Type) const;
  bool hasNames() const { return !Names.empty(); }
  /// The name that OpName gives to the id. Empty if it has none.
  StringRef name(Id Target) const { return Names.lookup(Target); }
  /// The id for a message, such as `%12 "sum"`.
  std::string describe(Id Target) const;
  /// The instruction for a message, such as `%12 "sum" = OpIAdd`.
  std::string show(const Instruction &I) const;
  /// The function, block and source line of I, for a message.
  std::string place(const Instruction &I) const;
  /// An InvalidInput failure whose message starts with the place of At.
  Error invalid(const Instruction &At, const Twine &Reason) const;

private:
  static constexpr uint32_t Undefined = UINT32_MAX;

  Module() = default;

  Error index();
  Error parseInstructions();
  Error indexDefinitions();
  Error findFunctions();
  Error findBlocks(Function &F);
  Error connectBlocks(Function &F);
  /// Such as "shader.glsl:12". Empty if no line information covers I.
  std::string sourceLine(const Instruction &I) const;

  Words Binary;
  std::vector<Instruction> Instructions;
  /// For each instruction, the number of its id operands and then the indices
  /// of their words.
  std::vector<uint16_t> IdOperands;
  /// For each id, an index into Instructions, or Undefined.
  std::vector<uint32_t> Definitions;
  std::vector<Function> Functions;
  bool IsLimited = true;
  uint32_t MaxBound = 0;
  size_t GlobalCount = 0;
  SmallVector<spv::Capability> Capabilities;
  /// The keys have 64 bits so that no word of a bad module can equal one of
  /// DenseMap's reserved keys.
  DenseMap<uint64_t, StringRef> Names;
};

/// Whether the name of an extended instruction set marks it as non-semantic,
/// so that its instructions can be removed without changing what a module does.
inline bool isNonSemanticSetName(StringRef Name) {
  return Name.starts_with("NonSemantic.");
}

/// Whether I imports one of the sets of debug information. This needs no
/// Module, so it also serves for words that do not parse.
bool importsDebugInfo(const Instruction &I);

/// Appends I to Into, unless it names or decorates an id that does not survive.
/// An OpGroupDecorate is appended without such ids.
void copyGlobal(const Instruction &I, function_ref<bool(Id)> Survives,
                Words &Into);

/// Whether a variable may still follow I in the first block. Of the sets of
/// debug information, the validator allows only those that are not NonSemantic.
bool mayPrecedeVariables(const Module &M, const Instruction &I);
/// Whether a phi may still follow I in a well-formed block. A merge instruction
/// or NonSemantic debug information there is invalid, but counts as an error of
/// structure, which rebuilding the function removes.
inline bool mayPrecedePhis(const Instruction &I) {
  return I.is(Op::OpPhi) || isLineMarker(I.opcode()) || I.IsDebugInfo ||
         declaresConstruct(I.opcode());
}

} // namespace structurize

#endif

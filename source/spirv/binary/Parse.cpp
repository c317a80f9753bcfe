// Builds a Module. It refuses only words that cannot be split into
// instructions, functions and blocks with a control-flow graph. The code in
// spirv/check does the rest.

#include "spirv/binary/Decode.h"
#include "support/Limits.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize {

static Error checkHeader(ArrayRef<uint32_t> Binary, uint32_t MaxBound) {
  if (Binary.size() < HeaderWords)
    return fail(Fault::InvalidInput,
                "the module is cut short: its header needs 20 bytes");
  if (Binary[0] != spv::MagicNumber)
    return fail(Fault::InvalidInput, "word 0: not the SPIR-V magic number");
  if ((Binary[VersionWord] & ~0x700U) != 0x10000 ||
      Binary[VersionWord] > 0x10600)
    return fail(Fault::InvalidInput, "word 1: unknown SPIR-V version 0x" +
                                         llvm::utohexstr(Binary[VersionWord]));
  if (Binary[BoundWord] > MaxBound)
    return fail(Fault::InvalidInput,
                "word 3: the id bound " + Twine(Binary[BoundWord]) +
                    " is above " +
                    (MaxBound == limits::IdBound ? "SPIR-V's" : "the") +
                    " limit of " + Twine(MaxBound));

  return Error::success();
}

static Expected<size_t> countInstructions(ArrayRef<uint32_t> Binary) {
  size_t Count = 0;
  for (size_t Offset = HeaderWords; Offset < Binary.size(); ++Count) {
    size_t Size = Binary[Offset] >> 16;
    if (Size == 0)
      return fail(Fault::InvalidInput, "word " + Twine(Offset) +
                                           ": an instruction has a word count "
                                           "of zero");
    if (Offset + Size > Binary.size())
      return fail(Fault::InvalidInput,
                  "word " + Twine(Offset) +
                      ": the module is cut short inside an instruction");
    Offset += Size;
  }

  return Count;
}

Error Module::parseInstructions() {
  if (IsLimited && Binary.size() > limits::ModuleBytes / sizeof(uint32_t))
    return fail(Fault::Unsupported, "the module is larger than the limit of " +
                                        Twine(limits::ModuleBytes >> 20) +
                                        " MiB");
  Expected<size_t> Count = countInstructions(Binary);
  if (!Count)
    return Count.takeError();
  if (IsLimited && *Count > limits::Instructions)
    return fail(Fault::Unsupported, "the module has more than the limit of " +
                                        Twine(limits::Instructions) +
                                        " instructions");
  Instructions.reserve(*Count);
  for (size_t Offset = HeaderWords; Offset < Binary.size();
       Offset += Binary[Offset] >> 16)
    Instructions.push_back(
        {.Begin = &Binary[Offset],
         .Opcode = static_cast<uint16_t>(opcodeIn(Binary[Offset]))});
  // An instruction takes one entry for the count, and has about two id
  // operands.
  IdOperands.reserve(3 * *Count);
  return decodeOperands(Binary, Instructions, IdOperands);
}

Error Module::indexDefinitions() {
  // Ids are usually dense, but a small module may declare a huge bound. So the
  // table starts at a size that fits the module, and grows on demand.
  Definitions.resize(std::min<size_t>(bound(), 2 * Instructions.size()),
                     Undefined);
  for (auto [Index, I] : llvm::enumerate(Instructions)) {
    if (I.is(Op::OpName))
      Names.try_emplace(I[1], I.string(2));
    if (I.is(Op::OpCapability))
      Capabilities.push_back(static_cast<spv::Capability>(I[1]));
    if (I.Result == 0)
      continue;
    if (I.Result >= bound())
      return invalid(I, "the id bound " + Twine(bound()) +
                            " is too small for %" + Twine(I.Result));
    if (I.Result >= Definitions.size())
      Definitions.resize(I.Result + 1, Undefined);
    Definitions[I.Result] = Index;
  }
  return Error::success();
}

Error Module::findFunctions() {
  GlobalCount = Instructions.size();
  const Instruction *OpenFunction = nullptr;
  for (Instruction &I : Instructions) {
    if (I.is(Op::OpFunction)) {
      if (OpenFunction)
        return invalid(*OpenFunction, "OpFunctionEnd is missing");
      OpenFunction = &I;
      GlobalCount =
          std::min<size_t>(GlobalCount, OpenFunction - Instructions.data());
      Functions.emplace_back().Result = I.Result;
    }
    if (!OpenFunction && (I.is(Op::OpLabel) || I.is(Op::OpFunctionEnd) ||
                          I.is(Op::OpPhi) || isTerminator(I.opcode())))
      return invalid(I, "Op" + opcodeName(I.opcode()) +
                            " stands outside any function");
    if (OpenFunction)
      I.InFunction = Node(Functions.size() - 1);
    if (I.is(Op::OpFunctionEnd)) {
      Functions.back().All = {OpenFunction, &I + 1};
      OpenFunction = nullptr;
    }
  }
  if (OpenFunction)
    return invalid(*OpenFunction,
                   "the module is cut short before OpFunctionEnd");
  return Error::success();
}

Error Module::findBlocks(Function &F) {
  F.Head = F.All.take_until([](const Instruction &I) {
    return I.is(Op::OpLabel) || I.is(Op::OpFunctionEnd);
  });
  for (const Instruction &I : F.Head.drop_front())
    if (!I.is(Op::OpFunctionParameter) && !isLineMarker(I.opcode()) &&
        !I.IsDebugInfo)
      return invalid(I, "Op" + opcodeName(I.opcode()) +
                            " stands before the first label");

  // The label of the current block. It is null between blocks.
  const Instruction *Label = nullptr;
  for (Instruction &I : llvm::MutableArrayRef(Instructions)
                            .slice(F.Head.end() - Instructions.data(),
                                   F.All.size() - F.Head.size())) {
    if (Label && (I.is(Op::OpLabel) || I.is(Op::OpFunctionEnd)))
      return invalid(*Label, "the block has no terminator");
    if (I.is(Op::OpLabel)) {
      Label = &I;
      F.Blocks.emplace_back().Label = I.Result;
    }
    if (!Label) {
      I.IsBetweenBlocks = I.IsDebugInfo;
      if (I.IsDebugInfo || isLineMarker(I.opcode()) || I.is(Op::OpFunctionEnd))
        continue;
      return invalid(F.Blocks.back().terminator(),
                     "Op" + opcodeName(I.opcode()) + " follows the terminator");
    }
    I.InBlock = Node(F.Blocks.size() - 1);
    F.Blocks.back().Body = {Label + 1, &I + 1};
    if (isMerge(I.opcode()))
      F.Blocks.back().Merge = &I;
    if (isTerminator(I.opcode()))
      Label = nullptr;
  }
  if (IsLimited && F.Blocks.size() > limits::FunctionBlocks)
    return fail(Fault::Unsupported,
                place(F.All.front()) + ": it has more than the limit of " +
                    Twine(limits::FunctionBlocks) + " blocks");
  return Error::success();
}

Error Module::connectBlocks(Function &F) {
  std::vector<Arc> Arcs;
  Arcs.reserve(2 * F.Blocks.size());
  // The last block that got an arc to each target, which filters out repeats.
  std::vector<Node> LastSource(F.Blocks.size(), NoNode);
  for (Node From : IndexRange<Node>(F.Blocks.size())) {
    const Instruction &Terminator = F.Blocks[From].terminator();
    for (Id Label : targets(Terminator)) {
      Node To = block(F, Label);
      if (To == NoNode)
        return invalid(Terminator, "the branch target " + describe(Label) +
                                       " is not a label of this function");
      if (std::exchange(LastSource[To], From) != From)
        Arcs.push_back({From, To});
    }
    if (IsLimited && Arcs.size() > limits::FunctionEdges)
      return fail(Fault::Unsupported,
                  place(F.All.front()) + ": it has more than the limit of " +
                      Twine(limits::FunctionEdges) + " edges");
  }
  F.Graph = Digraph(F.Blocks.size(), Arcs);
  return Error::success();
}

Error Module::index() {
  for (auto Stage : {&Module::parseInstructions, &Module::indexDefinitions,
                     &Module::findFunctions})
    if (Error E = (this->*Stage)())
      return E;
  for (auto Stage : {&Module::findBlocks, &Module::connectBlocks})
    for (Function &F : Functions)
      if (Error E = (this->*Stage)(F))
        return E;
  return Error::success();
}

Expected<Module> Module::parseOrKeep(Words &Binary, Size SizeLimit,
                                     uint32_t MaxBound) {
  if (Error E = checkHeader(
          Binary, SizeLimit == Size::Any ? limits::RaisedIdBound : MaxBound))
    return E;
  Module M;
  M.Binary.swap(Binary);
  M.MaxBound = MaxBound;
  M.IsLimited = SizeLimit == Size::Limited;
  if (Error E = M.index()) {
    M.Binary.swap(Binary);
    return E;
  }
  return M;
}

} // namespace structurize

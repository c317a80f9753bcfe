// Numbers the source positions of ops, and patches the lines that name them.

#include "api/SourceLines.h"

#include "target/spirv/ir/Instructions.h"

#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"

namespace structurize {

/// The serializer writes lines only for a module with this extension, which
/// OpLine does not need.
constexpr auto DebugExtension = spirv::Extension::SPV_KHR_non_semantic_info;

/// The serializer writes no line for some ops, such as calls. So each op gets
/// one before it that does, and that is dropped again. This line marks those.
constexpr unsigned MarkerLine = INT32_MAX;

static bool needsMarker(Operation *Inst) {
  return isa_and_nonnull<FuncOp>(Inst->getParentOp()) && !isGlobal(Inst) &&
         !isa<spirv::VariableOp, spirv::UndefOp,
              spirv::SpecConstantOperationOp>(Inst);
}

/// The parser gives an op without a location its position in the text, which it
/// calls "-". Of an inlined op's positions, that in the callee comes first.
static mlir::FileLineColRange sourcePositionOf(Location At) {
  mlir::FileLineColRange Found;
  At->walk([&](Location Part) {
    auto Position = dyn_cast<mlir::FileLineColRange>(Part);
    if (!Position || Position.getFilename() == "-")
      return mlir::WalkResult::advance();
    Found = Position;
    return mlir::WalkResult::interrupt();
  });
  return Found;
}

SourceLines::SourceLines(spirv::ModuleOp Source) {
  DenseMap<mlir::Attribute, unsigned> NumberOf;
  SmallVector<std::pair<Operation *, unsigned>> Numbered;
  Source.walk([&](Operation *Inst) {
    mlir::FileLineColRange Position = sourcePositionOf(Inst->getLoc());
    if (!Position || !Inst->getParentOfType<FuncOp>()) {
      Numbered.emplace_back(Inst, 0);
      return;
    }
    auto [It, IsNew] = NumberOf.try_emplace(Position, Positions.size());
    if (IsNew)
      Positions.push_back(Position);
    Numbered.emplace_back(Inst, It->second);
  });
  if (isEmpty())
    return;
  spirv::VerCapExtAttr Needs = *Source.getVceTriple();
  auto Extensions = llvm::to_vector(Needs.getExtensions());
  if (!llvm::is_contained(Extensions, DebugExtension)) {
    HasAddedExtension = true;
    Extensions.insert(Extensions.begin(), DebugExtension);
    Source.setVceTripleAttr(spirv::VerCapExtAttr::get(
        Needs.getVersion(), llvm::to_vector(Needs.getCapabilities()),
        Extensions, Source.getContext()));
  }
  for (auto [Inst, Number] : Numbered) {
    auto At = [&](unsigned Line) {
      return mlir::FileLineColLoc::get(Source.getContext(), "-", Line, Number);
    };
    if (needsMarker(Inst)) {
      OpBuilder Builder(Inst);
      spirv::EmitVertexOp::create(Builder, At(MarkerLine));
    }
    // The line stays, for the serializer's error messages.
    auto Old = dyn_cast<mlir::FileLineColLoc>(Inst->getLoc());
    Inst->setLoc(At(Old && Old.getLine() != MarkerLine ? Old.getLine() : 0));
  }
}

Words SourceLines::restore(const Module &M) const {
  // The serializer writes one string, which those of the files replace.
  Words Head = M.words().take_front(HeaderWords).vec(), Strings, Tail;
  DenseMap<mlir::StringAttr, uint32_t> IdOfFile;
  auto IdOf = [&](mlir::StringAttr File) {
    auto [It, IsNew] = IdOfFile.try_emplace(File, Head[BoundWord]);
    if (IsNew) {
      SmallVector<uint32_t> Operands{Head[BoundWord]++};
      // A string cannot hold a zero byte, and an instruction has 2^16 words.
      constexpr size_t MaxBytes = size_t(4) * (UINT16_MAX - 3);
      spirv::encodeStringLiteralInto(
          Operands, File.getValue().split('\0').first.take_front(MaxBytes));
      appendInstruction(Strings, Op::OpString, Operands);
    }
    return It->second;
  };
  auto AppendLine = [&](mlir::FileLineColRange Position) {
    if (Position)
      appendInstruction(Tail, Op::OpLine,
                        {IdOf(Position.getFilename()), Position.getStartLine(),
                         Position.getStartColumn()});
    else
      appendInstruction(Tail, Op::OpNoLine, {});
  };
  Words *Out = &Head;
  unsigned InEffect = 0;
  bool IsMarker = false;
  for (const Instruction &I : M.instructions()) {
    if (std::exchange(IsMarker, I.is(Op::OpLine) && I[2] == MarkerLine))
      continue;
    if (I.is(Op::OpLabel))
      InEffect = 0;
    if (I.is(Op::OpString)) {
      Out = &Tail;
    } else if (I.is(Op::OpLine)) {
      if (std::exchange(InEffect, I[3]) != I[3])
        AppendLine(Positions[InEffect]);
    } else if (!HasAddedExtension || !I.is(Op::OpExtension) ||
               I.string(1) != stringifyExtension(DebugExtension)) {
      llvm::append_range(*Out, I.words());
    }
  }
  llvm::append_range(Head, llvm::concat<uint32_t>(Strings, Tail));
  return Head;
}

} // namespace structurize

// Numbers the source positions of ops, and patches the lines that name them.

#include "api/SourceLines.h"

#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"

namespace structurize {

/// The serializer writes lines only for a module with this extension, which
/// OpLine does not need.
constexpr auto DebugExtension = spirv::Extension::SPV_KHR_non_semantic_info;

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
  // The line stays, for the serializer's error messages.
  for (auto [Inst, Number] : Numbered) {
    auto Old = dyn_cast<mlir::FileLineColLoc>(Inst->getLoc());
    Inst->setLoc(mlir::FileLineColLoc::get(Source.getContext(), "",
                                           Old ? Old.getLine() : 0, Number));
  }
}

void SourceLines::restore(const Module &M, Patch &Edits) const {
  Words *Strings = nullptr;
  DenseMap<mlir::StringAttr, Id> IdOfFile;
  auto IdOf = [&](mlir::StringAttr File) {
    auto [It, IsNew] = IdOfFile.try_emplace(File);
    if (IsNew) {
      SmallVector<uint32_t> Operands{It->second = Edits.additions().freshId()};
      // A string cannot hold a zero byte, and an instruction has 2^16 words.
      constexpr size_t MaxBytes = 4 * (UINT16_MAX - 3);
      spirv::encodeStringLiteralInto(
          Operands, File.getValue().split('\0').first.take_front(MaxBytes));
      appendInstruction(*Strings, Op::OpString, Operands);
    }
    return It->second;
  };
  unsigned InEffect = 0;
  for (const Instruction &I : M.instructions()) {
    if (HasAddedExtension && I.is(Op::OpExtension) &&
        I.string(1) == stringifyExtension(DebugExtension))
      Edits.erase(I);
    if (I.is(Op::OpLabel))
      InEffect = 0;
    if (!I.is(Op::OpString) && !I.is(Op::OpLine))
      continue;
    Words &Replacement = Edits.replacement(I);
    Replacement.clear();
    if (I.is(Op::OpString)) {
      Strings = &Replacement;
    } else if (std::exchange(InEffect, I[3]) == I[3]) {
      continue;
    } else if (mlir::FileLineColRange Position = Positions[InEffect]) {
      appendInstruction(Replacement, Op::OpLine,
                        {IdOf(Position.getFilename()), Position.getStartLine(),
                         Position.getStartColumn()});
    } else {
      appendInstruction(Replacement, Op::OpNoLine, {});
    }
  }
}

} // namespace structurize

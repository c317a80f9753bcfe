// The names from LLVM's IR that this folder uses unqualified, and a few small
// helpers on them.

#ifndef STRUCTURIZE_CODEGEN_IR_H
#define STRUCTURIZE_CODEGEN_IR_H

#include "support/LLVM.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsSPIRV.h"
#include "llvm/IR/Module.h"

// These stay in the inner namespace, because the rest of the project uses some
// of the same names for SPIR-V.
namespace structurize::codegen {

using llvm::AllocaInst;
using llvm::BasicBlock;
using llvm::CallBase;
using llvm::Constant;
using llvm::Function;
using llvm::Instruction;
using llvm::PHINode;
using llvm::Type;
using llvm::Use;
using llvm::Value;
using Builder = llvm::IRBuilder<>;
using BlockOrder = llvm::ReversePostOrderTraversal<Function *>;
namespace Intrinsic = llvm::Intrinsic;

/// The intrinsic that V calls, or Intrinsic::not_intrinsic.
inline Intrinsic::ID intrinsicOf(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

/// The block's first call of that intrinsic, or null.
inline const Instruction *findCall(const BasicBlock &Block, Intrinsic::ID Id) {
  auto It = llvm::find_if(
      Block, [&](const Instruction &I) { return intrinsicOf(I) == Id; });
  return It == Block.end() ? nullptr : &*It;
}

/// A handle is a value of a target extension type, such as a buffer or an
/// image.
inline bool isHandleOrPointer(const Value &V) {
  return V.getType()->isPointerTy() || V.getType()->isTargetExtTy();
}

/// An error that names the function of Culprit, and its source line if it has
/// one.
inline Error failAt(const Instruction &Culprit, const Twine &Message) {
  std::string Place =
      ("function '" + Culprit.getFunction()->getName() + "'").str();
  if (const llvm::DebugLoc &Line = Culprit.getDebugLoc();
      Line && Line.getLine())
    Place += ", line " + std::to_string(Line.getLine());
  return llvm::createStringError(Place + ": " + Message);
}

} // namespace structurize::codegen

#endif

// The parts of LLVM's IR that this folder uses, all unqualified.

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

// The rest of the project has these names for SPIR-V.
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

/// Intrinsic::not_intrinsic unless V calls one.
inline Intrinsic::ID intrinsicOf(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

/// The block's first call of that intrinsic, or null.
inline const Instruction *findCall(const BasicBlock &Block,
                                   Intrinsic::ID Kind) {
  auto Found = llvm::find_if(
      Block, [&](const Instruction &I) { return intrinsicOf(I) == Kind; });
  return Found == Block.end() ? nullptr : &*Found;
}

inline bool isHandleOrPointer(const Value &V) {
  return V.getType()->isPointerTy() || V.getType()->isTargetExtTy();
}

/// An error that names the function of At, and its source line if it has one.
inline Error failAt(const Instruction &At, const Twine &What) {
  std::string Place = ("function '" + At.getFunction()->getName() + "'").str();
  if (const llvm::DebugLoc &Line = At.getDebugLoc(); Line && Line.getLine())
    Place += ", line " + std::to_string(Line.getLine());
  return llvm::createStringError(Place + ": " + What);
}

} // namespace structurize::codegen

#endif

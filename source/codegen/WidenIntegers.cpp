// The back end treats an i2 as an i8, and never clears the bits above the two.
// So `switch (trunc %x to i2)`, which InstCombine makes of `switch (x & 3)`,
// goes to the wrong case. Here each value of such a width is replaced by one of
// 32 or 64 bits whose upper bits are always zero:
//
//      %a = trunc i32 %x to i2             %a = and i32 %x, 3
//      %b = add i2 %a, 1           =>      %s = add i32 %a, 1
//                                          %b = and i32 %s, 3
//
// An operation that reads the sign gets its operands sign-extended first, and
// each result that may have upper bits set is masked.

#include "codegen/Legalize.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace structurize::codegen {

bool hasOddWidth(const Value *V) {
  unsigned Bits = V->getType()->getScalarSizeInBits();
  return V->getType()->isIntOrIntVectorTy() && Bits < 64 &&
         !llvm::is_contained({1U, 8U, 16U, 32U}, Bits);
}

static Type *wideTypeOf(const Value *V) {
  Type *Narrow = V->getType();
  return hasOddWidth(V) ? Narrow->getWithNewBitWidth(
                              Narrow->getScalarSizeInBits() < 32 ? 32 : 64)
                        : Narrow;
}

namespace {

enum class Extension : bool { Zeros, Sign };

class Widener {
public:
  explicit Widener(Function &F) : F(F), IRB(F.getContext()) {}
  Error run();

private:
  static Extension signIf(bool IsSigned) {
    return IsSigned ? Extension::Sign : Extension::Zeros;
  }
  /// Returns Wide with zeros above the width of Narrow.
  Value *masked(Value *Wide, const Value *Narrow);
  /// Returns the wide form of V, or V itself if its width is not odd.
  Value *widened(Value *V, Extension Extend = Extension::Zeros);
  // These three return the value that replaces the instruction, or null if they
  // cannot widen it.
  Value *rewrite(Instruction &I);
  Value *rewriteCast(llvm::CastInst &Cast);
  Value *rewriteIntrinsic(llvm::IntrinsicInst &Call);
  void rewriteSwitch(llvm::SwitchInst &Switch);
  void replaceAll();

  Function &F;
  Builder IRB;
  /// The replacement of each instruction whose result has an odd width.
  llvm::MapVector<Instruction *, Value *> WideValues;
};

} // namespace

Value *Widener::masked(Value *Wide, const Value *Narrow) {
  if (!hasOddWidth(Narrow))
    return Wide;
  return IRB.CreateAnd(Wide, llvm::maskTrailingOnes<uint64_t>(
                                 Narrow->getType()->getScalarSizeInBits()));
}

Value *Widener::widened(Value *V, Extension Extend) {
  if (!hasOddWidth(V))
    return V;
  Value *Wide = WideValues.lookup(dyn_cast<Instruction>(V));
  if (!Wide)
    Wide = masked(IRB.CreateZExt(V, wideTypeOf(V)), V);
  if (Extend == Extension::Zeros)
    return Wide;
  unsigned UpperBits = Wide->getType()->getScalarSizeInBits() -
                       V->getType()->getScalarSizeInBits();
  return IRB.CreateAShr(IRB.CreateShl(Wide, UpperBits), UpperBits);
}

Value *Widener::rewriteCast(llvm::CastInst &Cast) {
  Value *From = Cast.getOperand(0);
  Type *To = wideTypeOf(&Cast);
  if (isa<llvm::BitCastInst>(Cast)) {
    // InstCombine casts a vector of booleans to an integer, to ask whether any
    // or all of them are true.
    if (!From->getType()->isIntOrIntVectorTy(1) || !To->isIntegerTy())
      return nullptr;
    Value *Bits = Constant::getNullValue(To);
    for (unsigned Bit : llvm::seq(Cast.getType()->getIntegerBitWidth())) {
      Value *Set = IRB.CreateZExt(IRB.CreateExtractElement(From, Bit), To);
      Bits = IRB.CreateOr(IRB.CreateShl(Set, Bit), Bits);
    }
    return Bits;
  }
  bool IsSigned = isa<llvm::SExtInst, llvm::SIToFPInst>(Cast);
  Value *Wide = widened(From, signIf(IsSigned));
  return masked(Cast.isIntegerCast()
                    ? IRB.CreateIntCast(Wide, To, IsSigned)
                    : IRB.CreateCast(Cast.getOpcode(), Wide, To),
                &Cast);
}

Value *Widener::rewriteIntrinsic(llvm::IntrinsicInst &Call) {
  Intrinsic::ID Id = Call.getIntrinsicID();
  if (Id == Intrinsic::bitreverse) {
    Value *Wide = IRB.CreateUnaryIntrinsic(Id, widened(Call.getOperand(0)));
    return IRB.CreateLShr(Wide, Wide->getType()->getScalarSizeInBits() -
                                    Call.getType()->getScalarSizeInBits());
  }
  Extension Extend = Extension::Sign;
  if (auto *Extreme = dyn_cast<llvm::MinMaxIntrinsic>(&Call))
    Extend = signIf(Extreme->isSigned());
  else if (Id == Intrinsic::ctpop)
    Extend = Extension::Zeros;
  else if (Id != Intrinsic::abs)
    return nullptr;
  SmallVector<Value *, 2> Operands;
  for (Value *Operand : Call.args())
    Operands.push_back(widened(Operand, Extend));
  return masked(IRB.CreateIntrinsic(wideTypeOf(&Call), Id, Operands), &Call);
}

Value *Widener::rewrite(Instruction &I) {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return IRB.CreatePHI(wideTypeOf(Phi), Phi->getNumIncomingValues());
  if (auto *Cast = dyn_cast<llvm::CastInst>(&I))
    return rewriteCast(*Cast);
  if (auto *Call = dyn_cast<llvm::IntrinsicInst>(&I))
    return rewriteIntrinsic(*Call);
  if (auto *Test = dyn_cast<llvm::ICmpInst>(&I)) {
    Value *Left = widened(I.getOperand(0), signIf(Test->isSigned()));
    Value *Right = widened(I.getOperand(1), signIf(Test->isSigned()));
    return IRB.CreateICmp(Test->getPredicate(), Left, Right);
  }
  if (auto *Binary = dyn_cast<llvm::BinaryOperator>(&I)) {
    bool Divides = I.getOpcode() == Instruction::SDiv ||
                   I.getOpcode() == Instruction::SRem;
    Value *Left =
        widened(I.getOperand(0), signIf(Divides || I.isArithmeticShift()));
    Value *Right = widened(I.getOperand(1), signIf(Divides));
    return masked(IRB.CreateBinOp(Binary->getOpcode(), Left, Right), &I);
  }
  if (!isa<llvm::SelectInst, llvm::FreezeInst, llvm::ExtractElementInst,
           llvm::InsertElementInst, llvm::ShuffleVectorInst>(I))
    return nullptr;
  Instruction *Copy = I.clone();
  Copy->mutateType(wideTypeOf(&I));
  for (Use &Operand : Copy->operands())
    Operand.set(widened(Operand));
  IRB.Insert(Copy);
  // Freezing poison can set any bits, the upper ones too.
  return isa<llvm::FreezeInst>(I) ? masked(Copy, &I) : Copy;
}

void Widener::rewriteSwitch(llvm::SwitchInst &Switch) {
  Switch.setCondition(widened(Switch.getCondition()));
  for (auto Case : Switch.cases())
    Case.setValue(cast<llvm::ConstantInt>(widened(Case.getCaseValue())));
}

/// Whether I only moves a value, in a way that the back end gets right. That is
/// not so for every load and store: it would store four bytes for an i24.
static bool onlyPassesOn(const Instruction &I) {
  if (isa<llvm::LoadInst, llvm::StoreInst>(I))
    return llvm::isPowerOf2_64(I.getDataLayout().getTypeStoreSize(
        llvm::getLoadStoreType(&I)->getScalarType()));
  return isa<llvm::ReturnInst, llvm::ExtractValueInst, llvm::InsertValueInst>(
             I) ||
         (isa<llvm::CallInst>(I) && !isa<llvm::IntrinsicInst>(I));
}

/// Completes the wide phis, now that all their operands exist, and erases the
/// narrow instructions. The users that were not rewritten get a truncated
/// value.
void Widener::replaceAll() {
  for (auto [Old, New] : WideValues) {
    auto *Phi = dyn_cast<PHINode>(Old);
    if (!Phi)
      continue;
    // A phi must have one value for all its edges from one block.
    llvm::SmallDenseMap<BasicBlock *, Value *> WideFrom;
    for (auto [Narrow, From] :
         llvm::zip(Phi->incoming_values(), Phi->blocks())) {
      IRB.SetInsertPoint(From->getTerminator());
      Value *&Wide = WideFrom[From];
      if (!Wide)
        Wide = widened(Narrow);
      cast<PHINode>(New)->addIncoming(Wide, From);
    }
  }
  for (auto [Old, New] : WideValues)
    Old->dropAllReferences();
  for (auto [Old, New] : WideValues) {
    if (Old->use_empty())
      continue;
    IRB.SetInsertPoint(*Old->getInsertionPointAfterDef());
    Old->replaceAllUsesWith(IRB.CreateTrunc(New, Old->getType()));
  }
  for (auto [Old, New] : WideValues)
    Old->eraseFromParent();
}

Error Widener::run() {
  SmallVector<Instruction *> OddInstructions;
  for (BasicBlock *Block : BlockOrder(&F))
    for (Instruction &I : *Block)
      if (hasOddWidth(&I) || llvm::any_of(I.operand_values(), hasOddWidth))
        OddInstructions.push_back(&I);
  for (Instruction *I : OddInstructions) {
    IRB.SetInsertPoint(I);
    if (auto *Switch = dyn_cast<llvm::SwitchInst>(I)) {
      rewriteSwitch(*Switch);
    } else if (Value *Replacement = rewrite(*I);
               Replacement && hasOddWidth(I)) {
      WideValues[I] = Replacement;
    } else if (Replacement) {
      I->replaceAllUsesWith(Replacement);
      I->eraseFromParent();
    } else if (!onlyPassesOn(*I)) {
      const auto *Call = dyn_cast<CallBase>(I);
      return failAt(*I, "LLVM would miscompile '" +
                            (Call ? Call->getCalledOperand()->getName()
                                  : I->getOpcodeName()) +
                            "' on an integer of a width that SPIR-V lacks");
    }
  }
  replaceAll();
  return Error::success();
}

Error widenIntegers(Function &F) {
  llvm::EliminateUnreachableBlocks(F);
  return Widener(F).run();
}

} // namespace structurize::codegen

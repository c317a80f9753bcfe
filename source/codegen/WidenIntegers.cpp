// The back end takes an i2 for an i8, and never clears the bits above the two.
// So `switch (trunc %x to i2)`, which InstCombine makes of `switch (x & 3)`,
// goes to the wrong case. Here each such value gets a twin of 32 or 64 bits
// whose upper bits are always zero.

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
  explicit Widener(Function &F) : F(F), Code(F.getContext()) {}
  Error run();

private:
  static Extension signIf(bool IsSigned) {
    return IsSigned ? Extension::Sign : Extension::Zeros;
  }
  /// Wide, with zeros above the width of Narrow.
  Value *masked(Value *Wide, const Value *Narrow);
  /// V itself unless its width is odd.
  Value *widened(Value *V, Extension With = Extension::Zeros);
  /// Each gives what takes the place of I, or null if it knows of nothing.
  Value *rewrite(Instruction &I);
  Value *rewriteCast(llvm::CastInst &Cast);
  Value *rewriteIntrinsic(llvm::IntrinsicInst &Call);
  void rewriteSwitch(llvm::SwitchInst &Switch);
  void replaceAll();

  Function &F;
  Builder Code;
  llvm::MapVector<Instruction *, Value *> Twins;
};

} // namespace

Value *Widener::masked(Value *Wide, const Value *Narrow) {
  if (!hasOddWidth(Narrow))
    return Wide;
  return Code.CreateAnd(Wide, llvm::maskTrailingOnes<uint64_t>(
                                  Narrow->getType()->getScalarSizeInBits()));
}

Value *Widener::widened(Value *V, Extension With) {
  if (!hasOddWidth(V))
    return V;
  Value *Wide = Twins.lookup(dyn_cast<Instruction>(V));
  if (!Wide)
    Wide = masked(Code.CreateZExt(V, wideTypeOf(V)), V);
  if (With == Extension::Zeros)
    return Wide;
  unsigned Spare = Wide->getType()->getScalarSizeInBits() -
                   V->getType()->getScalarSizeInBits();
  return Code.CreateAShr(Code.CreateShl(Wide, Spare), Spare);
}

Value *Widener::rewriteCast(llvm::CastInst &Cast) {
  Value *From = Cast.getOperand(0);
  Type *To = wideTypeOf(&Cast);
  if (isa<llvm::BitCastInst>(Cast)) {
    // LLVM asks in this way whether any or all of a few booleans are true.
    if (!From->getType()->isIntOrIntVectorTy(1) || !To->isIntegerTy())
      return nullptr;
    Value *Bits = Constant::getNullValue(To);
    for (unsigned Bit : llvm::seq(Cast.getType()->getIntegerBitWidth())) {
      Value *Set = Code.CreateZExt(Code.CreateExtractElement(From, Bit), To);
      Bits = Code.CreateOr(Code.CreateShl(Set, Bit), Bits);
    }
    return Bits;
  }
  bool IsSigned = isa<llvm::SExtInst, llvm::SIToFPInst>(Cast);
  Value *Wide = widened(From, signIf(IsSigned));
  return masked(Cast.isIntegerCast()
                    ? Code.CreateIntCast(Wide, To, IsSigned)
                    : Code.CreateCast(Cast.getOpcode(), Wide, To),
                &Cast);
}

Value *Widener::rewriteIntrinsic(llvm::IntrinsicInst &Call) {
  Intrinsic::ID Kind = Call.getIntrinsicID();
  if (Kind == Intrinsic::bitreverse) {
    Value *Wide = Code.CreateUnaryIntrinsic(Kind, widened(Call.getOperand(0)));
    return Code.CreateLShr(Wide, Wide->getType()->getScalarSizeInBits() -
                                     Call.getType()->getScalarSizeInBits());
  }
  Extension With = Extension::Sign;
  if (auto *Extreme = dyn_cast<llvm::MinMaxIntrinsic>(&Call))
    With = signIf(Extreme->isSigned());
  else if (Kind == Intrinsic::ctpop)
    With = Extension::Zeros;
  else if (Kind != Intrinsic::abs)
    return nullptr;
  SmallVector<Value *, 2> Operands;
  for (Value *Operand : Call.args())
    Operands.push_back(widened(Operand, With));
  return masked(Code.CreateIntrinsic(wideTypeOf(&Call), Kind, Operands), &Call);
}

Value *Widener::rewrite(Instruction &I) {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return Code.CreatePHI(wideTypeOf(Phi), Phi->getNumIncomingValues());
  if (auto *Cast = dyn_cast<llvm::CastInst>(&I))
    return rewriteCast(*Cast);
  if (auto *Call = dyn_cast<llvm::IntrinsicInst>(&I))
    return rewriteIntrinsic(*Call);
  if (auto *Test = dyn_cast<llvm::ICmpInst>(&I)) {
    Value *Left = widened(I.getOperand(0), signIf(Test->isSigned()));
    Value *Right = widened(I.getOperand(1), signIf(Test->isSigned()));
    return Code.CreateICmp(Test->getPredicate(), Left, Right);
  }
  if (auto *Binary = dyn_cast<llvm::BinaryOperator>(&I)) {
    bool Divides = I.getOpcode() == Instruction::SDiv ||
                   I.getOpcode() == Instruction::SRem;
    Value *Left =
        widened(I.getOperand(0), signIf(Divides || I.isArithmeticShift()));
    Value *Right = widened(I.getOperand(1), signIf(Divides));
    return masked(Code.CreateBinOp(Binary->getOpcode(), Left, Right), &I);
  }
  if (!isa<llvm::SelectInst, llvm::FreezeInst, llvm::ExtractElementInst,
           llvm::InsertElementInst, llvm::ShuffleVectorInst>(I))
    return nullptr;
  Instruction *Copy = I.clone();
  Copy->mutateType(wideTypeOf(&I));
  for (Use &Operand : Copy->operands())
    Operand.set(widened(Operand));
  Code.Insert(Copy);
  // Freezing poison gives any bits.
  return isa<llvm::FreezeInst>(I) ? masked(Copy, &I) : Copy;
}

void Widener::rewriteSwitch(llvm::SwitchInst &Switch) {
  Switch.setCondition(widened(Switch.getCondition()));
  for (auto Case : Switch.cases())
    Case.setValue(cast<llvm::ConstantInt>(widened(Case.getCaseValue())));
}

/// Whether the back end may be left to move the value as it is. It would store
/// four bytes for an i24.
static bool onlyPassesOn(const Instruction &I) {
  if (isa<llvm::LoadInst, llvm::StoreInst>(I))
    return llvm::isPowerOf2_64(I.getDataLayout().getTypeStoreSize(
        llvm::getLoadStoreType(&I)->getScalarType()));
  return isa<llvm::ReturnInst, llvm::ExtractValueInst, llvm::InsertValueInst>(
             I) ||
         (isa<llvm::CallInst>(I) && !isa<llvm::IntrinsicInst>(I));
}

void Widener::replaceAll() {
  for (auto [Old, New] : Twins) {
    auto *Phi = dyn_cast<PHINode>(Old);
    if (!Phi)
      continue;
    // A phi must have one value for all its edges from one block.
    llvm::SmallDenseMap<BasicBlock *, Value *> Passed;
    for (auto [Narrow, From] :
         llvm::zip(Phi->incoming_values(), Phi->blocks())) {
      Code.SetInsertPoint(From->getTerminator());
      Value *&Wide = Passed[From];
      if (!Wide)
        Wide = widened(Narrow);
      cast<PHINode>(New)->addIncoming(Wide, From);
    }
  }
  for (auto [Old, New] : Twins)
    Old->dropAllReferences();
  for (auto [Old, New] : Twins) {
    if (Old->use_empty())
      continue;
    Code.SetInsertPoint(*Old->getInsertionPointAfterDef());
    Old->replaceAllUsesWith(Code.CreateTrunc(New, Old->getType()));
  }
  for (auto [Old, New] : Twins)
    Old->eraseFromParent();
}

Error Widener::run() {
  SmallVector<Instruction *> Odd;
  for (BasicBlock *Block : BlockOrder(&F))
    for (Instruction &I : *Block)
      if (hasOddWidth(&I) || llvm::any_of(I.operand_values(), hasOddWidth))
        Odd.push_back(&I);
  for (Instruction *I : Odd) {
    Code.SetInsertPoint(I);
    if (auto *Switch = dyn_cast<llvm::SwitchInst>(I)) {
      rewriteSwitch(*Switch);
    } else if (Value *Twin = rewrite(*I); Twin && hasOddWidth(I)) {
      Twins[I] = Twin;
    } else if (Twin) {
      I->replaceAllUsesWith(Twin);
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

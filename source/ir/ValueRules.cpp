// Keeps a function's note of traits, and reads it.

#include "ir/ValueRules.h"

#include "ir/Instructions.h"
#include "ir/Origins.h"
#include "meaning/Operations.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize {

static constexpr llvm::StringLiteral TraitsAttribute = "structurize.traits";

static Id idOf(Value V) {
  auto Global = V.getDefiningOp<GlobalOp>();
  return Global ? Id(Global.getId()) : sourceId(V);
}

void noteTraits(FuncOp Function, const Decorations &Decorated,
                ArrayRef<Id> Ids) {
  SmallVector<int64_t> Noted;
  for (Id Own : Ids)
    if (uint32_t Bits = Decorated.traits(Own).Bits)
      Noted.push_back(static_cast<int64_t>(llvm::Make_64(Own, Bits)));
  llvm::sort(Noted);
  Noted.erase(llvm::unique(Noted), Noted.end());
  if (!Noted.empty())
    Function->setAttr(TraitsAttribute, mlir::DenseI64ArrayAttr::get(
                                           Function.getContext(), Noted));
}

void noteTraits(FuncOp Function, const Decorations &Decorated) {
  SmallVector<Id> Ids;
  Function.walk([&](Block *B) {
    llvm::append_range(Ids, llvm::map_range(B->getArguments(), idOf));
    for (Operation &Inst : *B)
      llvm::append_range(Ids, llvm::map_range(Inst.getResults(), idOf));
  });
  noteTraits(Function, Decorated, Ids);
}

void forgetTraits(FuncOp Function) { Function->removeAttr(TraitsAttribute); }

ValueRules::ValueRules(FuncOp Within) : Within(Within) {
  if (auto Note =
          Within->getAttrOfType<mlir::DenseI64ArrayAttr>(TraitsAttribute))
    Noted = Note.asArrayRef();
  AnyTied = llvm::any_of(Noted, [](int64_t Entry) {
    return (Entry & (Traits::Rounds | Traits::FastMath)) != 0;
  });
}

Traits ValueRules::traits(Value V) const {
  Traits Sum;
  if (Operation *Definition = V.getDefiningOp())
    for (mlir::NamedAttribute Own : Definition->getDiscardableAttrs())
      if (!Own.getName().strref().starts_with("structurize."))
        Sum.Bits |= traitsOfDecoration(
                        llvm::convertToCamelFromSnakeCase(Own.getName(), true))
                        .Bits;
  if (Noted.empty())
    return Sum;
  Id Own = idOf(V);
  const int64_t *Found =
      llvm::lower_bound(Noted, static_cast<int64_t>(llvm::Make_64(Own, 0)));
  if (Found != Noted.end() && llvm::Hi_32(*Found) == Own)
    Sum.Bits |= llvm::Lo_32(*Found);
  return Sum;
}

TypeKind ValueRules::kind(Type T) {
  auto [Kind, IsNew] = Kinds.try_emplace(T);
  if (IsNew)
    Kind->second = kindOf(T, Within);
  return Kind->second;
}

const Passage &ValueRules::passage(Value V) {
  static constexpr Passage OnlyRemade;
  static constexpr Passage OnlyByPhi{true, false, Passage::Remake::Never};
  Traits Own = AnyTied ? traits(V) : Traits();
  if (Own.has(Traits::Rounds) && V.getDefiningOp() &&
      opcodeOf(V.getDefiningOp()) == Op::OpFConvert)
    return OnlyRemade;
  if (Own.has(Traits::FastMath) && passage(V.getType()).isFree())
    return OnlyByPhi;
  return passage(V.getType());
}

bool ValueRules::canRecompute(Value V) {
  Operation *Definition = V.getDefiningOp();
  Passage::Remake Remade = passage(V).Remade;
  if (!Definition || Remade == Passage::Remake::Never ||
      Remade == Passage::Remake::ByWidening)
    return false;
  Op Opcode = opcodeOf(Definition);
  if (Opcode == Op::OpLoad)
    return Definition->getNumOperands() != 0 &&
           kind(Definition->getOperand(0).getType()) == TypeKind::Resource;
  return derivesFromOperands(Opcode) ||
         (Opcode == Op::OpFConvert && traits(V).has(Traits::Rounds));
}

void ValueRules::replace(Value Old, Value New, OpBuilder Builder) const {
  if (traits(Old).has(Traits::NonUniform) && sourceId(Old) != 0 &&
      !traits(New).has(Traits::NonUniform) && !constantOf(New))
    New = createInstruction(Builder, copyLocation(Old), Op::OpCopyObject,
                            Old.getType(), New);
  Old.replaceAllUsesWith(New);
}

} // namespace structurize

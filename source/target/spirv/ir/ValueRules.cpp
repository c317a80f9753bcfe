// Writes and reads a function's table of traits, and derives the rules from it.

#include "target/spirv/ir/ValueRules.h"

#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Origins.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize {

static constexpr llvm::StringLiteral TraitsAttribute = "structurize.traits";

static Id idOf(Value V) {
  auto Global = V.getDefiningOp<GlobalOp>();
  return Global ? Id(Global.getId()) : sourceId(V);
}

void attachTraits(FuncOp Function, const Decorations &Decorated,
                  ArrayRef<Id> Ids) {
  SmallVector<int64_t> TraitsTable;
  for (Id ValueId : Ids)
    if (uint32_t Bits = Decorated.traits(ValueId).Bits)
      TraitsTable.push_back(static_cast<int64_t>(llvm::Make_64(ValueId, Bits)));
  llvm::sort(TraitsTable);
  TraitsTable.erase(llvm::unique(TraitsTable), TraitsTable.end());
  if (!TraitsTable.empty())
    Function->setAttr(TraitsAttribute, mlir::DenseI64ArrayAttr::get(
                                           Function.getContext(), TraitsTable));
}

void attachTraits(FuncOp Function, const Decorations &Decorated) {
  SmallVector<Id> Ids;
  Function.walk([&](Block *B) {
    llvm::append_range(Ids, llvm::map_range(B->getArguments(), idOf));
    for (Operation &Inst : *B)
      llvm::append_range(Ids, llvm::map_range(Inst.getResults(), idOf));
  });
  attachTraits(Function, Decorated, Ids);
}

void removeTraits(FuncOp Function) { Function->removeAttr(TraitsAttribute); }

ValueRules::ValueRules(FuncOp Within) : Within(Within) {
  if (auto Attribute =
          Within->getAttrOfType<mlir::DenseI64ArrayAttr>(TraitsAttribute))
    TraitsTable = Attribute.asArrayRef();
  HasRestrictedValue = llvm::any_of(TraitsTable, [](int64_t Entry) {
    return (Entry & (Traits::HasRoundingMode | Traits::FastMath)) != 0;
  });
}

Traits ValueRules::traits(Value V) const {
  Traits Combined;
  if (Operation *Definition = V.getDefiningOp())
    for (mlir::NamedAttribute Attr : Definition->getDiscardableAttrs())
      if (!Attr.getName().strref().starts_with("structurize."))
        Combined.Bits |=
            traitsOfDecoration(llvm::convertToCamelFromSnakeCase(
                                   Attr.getName(), /*capitalizeFirst=*/true))
                .Bits;
  if (TraitsTable.empty())
    return Combined;
  Id ValueId = idOf(V);
  const int64_t *It = llvm::lower_bound(
      TraitsTable, static_cast<int64_t>(llvm::Make_64(ValueId, 0)));
  if (It != TraitsTable.end() && llvm::Hi_32(*It) == ValueId)
    Combined.Bits |= llvm::Lo_32(*It);
  return Combined;
}

TypeKind ValueRules::kind(Type T) {
  auto [Kind, IsNew] = Kinds.try_emplace(T);
  if (IsNew)
    Kind->second = kindOf(T, Within);
  return Kind->second;
}

const CarryRules &ValueRules::carryRules(Value V) {
  // Only a store may use a conversion with a rounding mode, so no phi can carry
  // it. A value that overrides the fast-math default cannot go through a
  // variable, because the store would be under that default.
  static constexpr CarryRules OnlyRematerialized;
  static constexpr CarryRules OnlyByPhi{/*ByPhi=*/true, /*ByVariable=*/false,
                                        CarryRules::Rematerialization::Never};
  Traits ValueTraits = HasRestrictedValue ? traits(V) : Traits();
  if (ValueTraits.has(Traits::HasRoundingMode) && V.getDefiningOp() &&
      opcodeOf(V.getDefiningOp()) == Op::OpFConvert)
    return OnlyRematerialized;
  if (ValueTraits.has(Traits::FastMath) &&
      carryRules(V.getType()).alwaysFitsPhi())
    return OnlyByPhi;
  return carryRules(V.getType());
}

bool ValueRules::canRematerialize(Value V) {
  Operation *Definition = V.getDefiningOp();
  CarryRules::Rematerialization Remade = carryRules(V).Remat;
  if (!Definition || Remade == CarryRules::Rematerialization::Never ||
      Remade == CarryRules::Rematerialization::ByWidening)
    return false;
  Op Opcode = opcodeOf(Definition);
  if (Opcode == Op::OpLoad)
    return Definition->getNumOperands() != 0 &&
           kind(Definition->getOperand(0).getType()) == TypeKind::Resource;
  return derivesFromOperands(Opcode) ||
         (Opcode == Op::OpFConvert && traits(V).has(Traits::HasRoundingMode));
}

void ValueRules::replace(Value Old, Value New, OpBuilder Builder) const {
  if (traits(Old).has(Traits::NonUniform) && sourceId(Old) != 0 &&
      !traits(New).has(Traits::NonUniform) && !constantOf(New))
    New = createInstruction(Builder, copyLocation(Old), Op::OpCopyObject,
                            Old.getType(), New);
  Old.replaceAllUsesWith(New);
}

} // namespace structurize

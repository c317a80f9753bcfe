// Follows the three ways in which the validator names an id: by an OpName, by
// its built-in, and by the declaration of a type or a constant.

#include "spirv/validate/DistinctNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace structurize {

/// The validator writes an underscore for each byte that is no letter or digit.
static std::string asValidatorSpells(StringRef Name) {
  std::string Spelling = Name.str();
  std::ranges::replace_if(Spelling, std::not_fn(llvm::isAlnum), '_');
  return Spelling;
}

NamePlan planDistinctNames(const Module &M) {
  using enum spv::Op;
  NamePlan Plan;
  llvm::StringSet<> Spellings;
  // The opcode, the type and the operands.
  DenseSet<std::tuple<uint32_t, uint32_t, ArrayRef<uint32_t>>> Sources;
  auto NameAfter = [&](Id Target, const Instruction &Source, size_t FirstWord) {
    if (!Sources
             .insert({Source.Opcode, Source.Type,
                      Source.words().drop_front(FirstWord)})
             .second)
      Plan.Numbered.push_back(Target);
  };
  for (const Instruction &I : M.globals())
    if (I.is(OpName)) {
      if (!Spellings.insert(asValidatorSpells(I.string(2))).second)
        Plan.Repeated.insert(&I);
    } else if (I.is(OpDecorate) &&
               I[2] == static_cast<uint32_t>(spv::Decoration::BuiltIn)) {
      NameAfter(I.id(1), I, 2);
    } else if (I.is(OpConstant) || I.is(OpConstantTrue) ||
               I.is(OpConstantFalse)) {
      NameAfter(I.Result, I, 3);
    } else if (I.is(OpTypePointer) || I.is(OpTypeArray) ||
               I.is(OpTypeRuntimeArray)) {
      NameAfter(I.Result, I, 2);
    }
  // A few cost little, and make a message easier to read.
  constexpr size_t FewSharedNames = 200;
  if (Plan.Repeated.size() + Plan.Numbered.size() <= FewSharedNames)
    return NamePlan();
  return Plan;
}

} // namespace structurize

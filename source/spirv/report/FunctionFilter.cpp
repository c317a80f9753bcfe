// Finds functions by their names and ids.

#include "spirv/report/FunctionFilter.h"

namespace structurize {

static SmallVector<Id> findFunctionsNamed(const Module &M, StringRef Query) {
  SmallVector<Id> Matches;
  StringRef Digits = Query;
  Digits.consume_front("%");
  if (uint32_t Number = 0; !Digits.getAsInteger(10, Number))
    Matches.emplace_back(Number);
  // glslang appends the types of the parameters, as in "blend(vf4;".
  for (const Function &F : M.functions())
    if (StringRef Name = M.name(F.Result);
        !Name.empty() && (Name == Query || Name.split('(').first == Query))
      Matches.push_back(F.Result);
  for (const Instruction &I : M.globals())
    if (I.is(Op::OpEntryPoint) && I.string(3) == Query)
      Matches.push_back(I.id(2));
  llvm::erase_if(Matches, [&](Id Candidate) {
    return !M.function(Candidate) || M.function(Candidate)->Blocks.empty();
  });
  return Matches;
}

Expected<FunctionFilter> selectFunctions(const Module &M,
                                         ArrayRef<std::string> Names) {
  FunctionFilter Filter;
  for (const std::string &Name : Names) {
    SmallVector<Id> Matches = findFunctionsNamed(M, Name);
    if (Matches.empty())
      return fail(Fault::InvalidOptions,
                  "--function: no function with a body has the name or id '" +
                      printable(Name) + "'; --stats lists them all");
    Filter.Ids.insert_range(Matches);
  }
  return Filter;
}

} // namespace structurize

// Finds functions by their names and ids.

#include "report/Selection.h"

namespace structurize {

static SmallVector<Id> functionsCalled(const Module &M, StringRef Wanted) {
  SmallVector<Id> Found;
  StringRef Digits = Wanted;
  Digits.consume_front("%");
  if (uint32_t Number = 0; !Digits.getAsInteger(10, Number))
    Found.emplace_back(Number);
  // glslang appends the types of the parameters, as in "blend(vf4;".
  for (const Function &F : M.functions())
    if (StringRef Name = M.name(F.Result);
        !Name.empty() && (Name == Wanted || Name.split('(').first == Wanted))
      Found.push_back(F.Result);
  for (const Instruction &I : M.globals())
    if (I.is(Op::OpEntryPoint) && I.string(3) == Wanted)
      Found.push_back(I.id(2));
  llvm::erase_if(Found, [&](Id Own) {
    return !M.function(Own) || M.function(Own)->Blocks.empty();
  });
  return Found;
}

Expected<Selection> selectFunctions(const Module &M,
                                    ArrayRef<std::string> Wanted) {
  Selection Shown;
  for (const std::string &Each : Wanted) {
    SmallVector<Id> Found = functionsCalled(M, Each);
    if (Found.empty())
      return fail(Fault::InvalidOptions,
                  "--function: no function with a body has the name or id '" +
                      printable(Each) + "'; --stats lists them all");
    Shown.Named.insert_range(Found);
  }
  return Shown;
}

} // namespace structurize

// To word an error, the validator gives each id of the module a distinct name.
// Where ids share one, it tries name_0, name_1 and so on from the start for
// each of them, which takes quadratic time. So if there are many such ids, only
// the first keeps its name in a stand-in, and the others go by their numbers.

#ifndef STRUCTURIZE_SPIRV_VALIDATE_DISTINCTNAMES_H
#define STRUCTURIZE_SPIRV_VALIDATE_DISTINCTNAMES_H

#include "spirv/binary/Module.h"

namespace structurize {

struct NamePlan {
  /// The OpNames that repeat a name.
  DenseSet<const Instruction *> Repeated;
  /// The ids that need an OpName with their number. Without one, the validator
  /// would name each after a declaration or a built-in that an earlier id has.
  std::vector<Id> Numbered;
};

NamePlan planDistinctNames(const Module &M);

} // namespace structurize

#endif

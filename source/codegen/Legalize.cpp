#include "codegen/Legalize.h"
namespace structurize::codegen {
Error legalizeIntegers(Function &) { return Error::success(); }
} // namespace structurize::codegen

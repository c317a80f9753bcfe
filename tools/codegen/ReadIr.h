// From text or bitcode to a module that the SPIR-V back end may be given.

#ifndef STRUCTURIZE_TOOL_READIR_H
#define STRUCTURIZE_TOOL_READIR_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tool {

/// Parses text or bitcode. Text must be followed by a NUL, as it is in a
/// MemoryBuffer. Refuses IR that is for another target, is from a newer LLVM,
/// or that LLVM's verifier rejects. Invalid debug information is only dropped,
/// with a warning on standard error.
llvm::Expected<std::unique_ptr<llvm::Module>>
readIr(llvm::MemoryBufferRef File, llvm::LLVMContext &Context);

} // namespace tool

#endif

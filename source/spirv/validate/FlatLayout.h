// Which functions a stand-in flattens, and in what order their blocks go.

#ifndef STRUCTURIZE_SPIRV_VALIDATE_FLATLAYOUT_H
#define STRUCTURIZE_SPIRV_VALIDATE_FLATLAYOUT_H

#include "spirv/binary/Module.h"

namespace structurize {

/// What becomes of a function that is not structured.
enum class UnstructuredFunctions : uint8_t {
  /// It is copied, so the stand-in is valid if and only if the module is.
  Copy,
  /// Its reachable code is flattened like that of a structured function, so the
  /// validator does not see its errors of structure.
  Flatten,
};

class FlatLayout {
public:
  struct FunctionLayout {
    /// The blocks whose code is written, in order.
    std::vector<Node> Order;
    /// Whether the function is written as it is, because the validator has to
    /// judge its control flow.
    bool IsCopied = false;
    bool IsStructured = true;
  };

  /// M must be well-formed. MaxDepth is the validator's limit on nesting.
  FlatLayout(const Module &M, unsigned MaxDepth,
             UnstructuredFunctions Treatment, unsigned Threads);

  const FunctionLayout &of(const Function &F) const {
    return Functions[F.All.front().InFunction];
  }
  bool isDecorated(Id Target) const { return IsDecorated[Target]; }

private:
  std::vector<FunctionLayout> Functions;
  BitVector IsDecorated;
};

} // namespace structurize

#endif

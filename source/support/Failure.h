// Why a run stops. Callers tell the user different things for each fault.

#ifndef STRUCTURIZE_SUPPORT_FAILURE_H
#define STRUCTURIZE_SUPPORT_FAILURE_H

#include "support/LLVM.h"

namespace structurize {

/// A SPIR-V id.
using Id = Index<struct IdTag>;
/// No instruction defines it, and an Id starts as it.
constexpr Id NoId(0);

enum class Fault : uint8_t {
  /// The input is wrong for a reason other than its structure.
  InvalidInput,
  /// The input is valid, but has no legal result within the limits.
  Unsupported,
  /// One module is not a restructuring of the other.
  Different,
  /// An option does not fit the module.
  InvalidOptions,
  /// LLVM, or the program that holds it, fails on valid IR.
  CodeGeneration,
  /// Our own mistake.
  Internal,
};

/// Something to tell the user, and the id whose place in the input it concerns.
struct Remark {
  std::string Text;
  Id About;
};

class Failure : public llvm::ErrorInfo<Failure> {
public:
  static inline char ID = 0;

  Failure(Fault Kind, Remark What) : Kind(Kind), What(std::move(What)) {}

  void log(llvm::raw_ostream &Out) const override { Out << What.Text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  Fault Kind;
  Remark What;
};

inline Error fail(Fault Kind, const Twine &Text, Id About = NoId) {
  return llvm::make_error<Failure>(Kind, Remark{Text.str(), About});
}

/// Outcome must be a failure.
inline Failure takeFailure(Error Outcome) {
  Failure Taken(Fault::Internal, {});
  llvm::handleAllErrors(std::move(Outcome),
                        [&](const Failure &Own) { Taken = Own; });
  return Taken;
}

} // namespace structurize

#endif

// The errors of this project. Each has a kind, because callers tell the user
// different things for a bad input, a limit and a bug of ours.

#ifndef STRUCTURIZE_SUPPORT_FAILURE_H
#define STRUCTURIZE_SUPPORT_FAILURE_H

#include "support/LLVM.h"

namespace structurize {

/// A SPIR-V id.
using Id = Index<struct IdTag>;
/// No instruction defines this id. It is also the default value of an Id.
constexpr Id NoId(0);

/// The kind of a Failure.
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
  /// A bug in this project.
  Internal,
};

/// A message for the user. If it names an id, the message is later prefixed
/// with the function, block and source line that define that id.
struct Remark {
  std::string Text;
  Id Subject;
};

/// The payload of the llvm::Errors that fail() makes.
class Failure : public llvm::ErrorInfo<Failure> {
public:
  static inline char ID = 0;

  Failure(Fault Kind, Remark Reason) : Kind(Kind), Reason(std::move(Reason)) {}

  void log(llvm::raw_ostream &Out) const override { Out << Reason.Text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  Fault Kind;
  Remark Reason;
};

inline Error fail(Fault Kind, const Twine &Text, Id Subject = NoId) {
  return llvm::make_error<Failure>(Kind, Remark{Text.str(), Subject});
}

/// Consumes Outcome, which must hold a Failure, and returns that.
inline Failure takeFailure(Error Outcome) {
  Failure Result(Fault::Internal, {});
  llvm::handleAllErrors(std::move(Outcome),
                        [&](const Failure &Handled) { Result = Handled; });
  return Result;
}

} // namespace structurize

#endif

// Tells a fault that came with the input from one of our own.

#include "api/Diagnose.h"

#include "api/Run.h"

namespace structurize {

static Error invalidInput(const Module &M, const Instruction *At,
                          const Complaint &Said) {
  if (!At)
    return fail(Fault::InvalidInput, printable(Said.Text));
  return M.invalid(*At, printable(Said.Text));
}

static const Instruction *culprit(const Module &M, const Complaint &Said) {
  bool IsNamed = Said.Instruction - 1 < M.instructions().size();
  return IsNamed ? &M.instructions()[Said.Instruction - 1] : nullptr;
}

/// The validator files a return without its value under control flow too.
static bool isAboutStructure(const Complaint &Said, const Instruction *At) {
  return Said.AboutControlFlow && !(At && At->is(Op::OpReturn));
}

/// The validator checks each instruction before it looks at the graph, so
/// without merges it gets as far as it can on the input.
static Error
validateWithoutMerges(const Module &Input,
                      const spirv_structurize::ValidatorOptions &Options) {
  Words Stripped = Input.words().take_front(HeaderWords).vec();
  std::vector<const Instruction *> Kept;
  for (const Instruction &I : Input.instructions())
    if (!isMerge(I.opcode())) {
      llvm::append_range(Stripped, I.words());
      Kept.push_back(&I);
    }
  std::optional<Complaint> Said = validate(Stripped, Options);
  if (!Said)
    return Error::success();
  const Instruction *At = Said->Instruction - 1 < Kept.size()
                              ? Kept[Said->Instruction - 1]
                              : nullptr;
  if (isAboutStructure(*Said, At))
    return Error::success();
  // Equal labels, too many cases and misplaced phis are ours to mend.
  if (At && (isBranch(At->opcode()) || At->is(Op::OpPhi)) &&
      !StringRef(Said->Text).contains_insensitive("type") &&
      !StringRef(Said->Text).contains("pointer"))
    return Error::success();
  return invalidInput(Input, At, *Said);
}

/// Whether the complaint is about something that the input has just the same.
static bool isInherited(const Module &Input, const Module &Output,
                        const Instruction *At) {
  if (!At)
    return true;
  // The loop control is the only part of a merge that the validator reads.
  if (At->is(Op::OpLoopMerge))
    return (*At)[3] != 0;
  if (isBranch(At->opcode()) || isMerge(At->opcode()) || At->is(Op::OpLabel))
    return false;
  if (At->Result != 0) {
    const Instruction *Original = Input.definition(At->Result);
    return Original && Original->words() == At->words();
  }
  return llvm::all_of(Output.idOperands(*At), [&](uint16_t Word) {
    return Input.definition(At->id(Word)) != nullptr;
  });
}

Error asOurBug(Error Outcome, StringRef What) {
  return amend(std::move(Outcome), [&](Failure &F) {
    if (F.Kind != Fault::Unsupported) {
      F.Kind = Fault::Internal;
      F.What.Text = What.str() + ": " + F.What.Text;
    }
  });
}

Error diagnose(Error Outcome, const Module &Input,
               const spirv_structurize::ValidatorOptions &Options) {
  return llvm::handleErrors(
      std::move(Outcome), [&](std::unique_ptr<Failure> Own) {
        if (Own->Kind == Fault::Internal)
          if (Error E = validateWithoutMerges(Input, Options))
            return E;
        return Error(std::move(Own));
      });
}

Error validateOutput(const Module &Input, ArrayRef<uint32_t> Output,
                     const spirv_structurize::ValidatorOptions &Options) {
  std::optional<Complaint> Said = validate(Output, Options);
  if (!Said)
    return Error::success();
  if (Error E = validateWithoutMerges(Input, Options))
    return E;
  if (auto Universal = Options; !std::exchange(Universal.limits, {}).empty() &&
                                !validate(Output, Universal))
    return fail(Fault::Unsupported,
                "the result passes a limit that the options set: " +
                    printable(Said->Text));
  Expected<Module> Written = Module::parse(Output.vec(), Module::Size::Any);
  if (!Written)
    return fail(Fault::Internal, llvm::toString(Written.takeError()));
  const Instruction *At = culprit(*Written, *Said);
  StringRef Text = Said->Text;
  bool IsOurSubject = isAboutStructure(*Said, At) || Text.contains("dominate");
  // A phi's operands change, but never its decorations.
  bool IsOldDecoration = At && Input.definition(At->Result, Op::OpPhi) &&
                         Text.contains("decorated with");
  if (!IsOurSubject && (IsOldDecoration || isInherited(Input, *Written, At)))
    return invalidInput(*Written, At, *Said);
  return fail(Fault::Internal, "the result is invalid: " +
                                   (At ? Written->place(*At) + ": " : "") +
                                   printable(Text));
}

} // namespace structurize

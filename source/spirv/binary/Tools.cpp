// Calls SPIRV-Tools, and turns its diagnostics into our errors.

#include "spirv/binary/Tools.h"

#include "llvm/ADT/StringExtras.h"

#include <spirv-tools/libspirv.hpp>

#include <stdexcept>

namespace structurize {

std::string ToolContext::message() const {
  if (!Diagnostic)
    return "SPIRV-Tools gave no reason";
  SmallVector<StringRef> Lines;
  llvm::SplitString(Diagnostic->error, Lines, "\r\n");
  for (StringRef &Line : Lines)
    Line = Line.trim();
  return llvm::join(Lines, " ");
}

Expected<spv_target_env> parseEnvironment(const std::string &Name) {
  spv_target_env Environment = SPV_ENV_UNIVERSAL_1_6;
  // SPIRV-Tools matches prefixes, and would read "vulkan1.35" as "vulkan1.3".
  // So a name is refused if it means the same without its last character.
  spv_target_env Shorter = SPV_ENV_MAX;
  if (!Name.empty() &&
      (!spvParseTargetEnv(Name.c_str(), &Environment) ||
       (spvParseTargetEnv(Name.substr(0, Name.size() - 1).c_str(), &Shorter) &&
        Shorter == Environment)))
    return fail(Fault::InvalidInput,
                "unknown target environment '" + Name +
                    "'; use a name that spirv-val takes, such as vulkan1.3 "
                    "or spv1.6");
  return Environment;
}

Expected<Words> assemble(StringRef Text, spv_target_env Environment) {
  ToolContext Tool(Environment);
  spv_binary Binary = nullptr;
  if (spvTextToBinaryWithOptions(Tool.Context, Text.data(), Text.size(),
                                 SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS,
                                 &Binary, &Tool.Diagnostic) != SPV_SUCCESS) {
    size_t Line = Tool.Diagnostic ? Tool.Diagnostic->position.line : 0;
    return fail(Fault::InvalidInput,
                "line " + Twine(Line + 1) + ": " + Tool.message());
  }
  Words Result(Binary->code, Binary->code + Binary->wordCount);
  spvBinaryDestroy(Binary);
  return Result;
}

Expected<std::string> disassemble(ArrayRef<uint32_t> Module) {
  ToolContext Tool;
  spv_text Text = nullptr;
  if (spvBinaryToText(Tool.Context, Module.data(), Module.size(),
                      SPV_BINARY_TO_TEXT_OPTION_INDENT, &Text,
                      &Tool.Diagnostic) != SPV_SUCCESS)
    return fail(Fault::InvalidInput, Tool.message());
  std::string Result(Text->str, Text->length);
  spvTextDestroy(Text);
  return Result;
}

std::optional<uint32_t> findGenerator(StringRef Description) {
  auto [Name, VersionText] = Description.rsplit(';');
  uint16_t Version = 0;
  if (VersionText.trim().getAsInteger(10, Version))
    return std::nullopt;
  StringRef Number = Name;
  if (uint16_t Tool = 0; Number.consume_front("Unknown(") &&
                         !Number.rtrim(')').getAsInteger(10, Tool))
    return uint32_t(Tool) << 16 | Version;

  static constexpr std::pair<uint32_t, StringRef> Registry[] = {
#include "Generators.inc"
  };
  for (auto [Tool, Registered] : Registry)
    if (Registered == Name)
      return Tool << 16 | Version;
  return std::nullopt;
}

// Our limits are cast to SPIRV-Tools' enumerators, so the two lists must agree.
static_assert(static_cast<int>(spirv_structurize::Limit::IdBound) ==
              spv_validator_limit_max_id_bound);

uint32_t limitOf(const spirv_structurize::ValidatorOptions &Options,
                 spirv_structurize::Limit Kind, uint32_t Default) {
  auto It = Options.limits.find(Kind);
  return It == Options.limits.end() ? Default : It->second;
}

/// Turns on the flags that Options has on. Debian 12's SPIRV-Tools lacks the
/// latest of them, so Flags has a deduced type and each call is compiled only
/// where its method exists.
static void
setValidatorFlags(auto &Flags,
                  const spirv_structurize::ValidatorOptions &Options) {
#define VALIDATOR_FLAG(Name, Field, CFlag, Setter)                             \
  if constexpr (requires { Flags.Setter(true); })                              \
    if (Options.Field)                                                         \
      Flags.Setter(true);
#include "support/Options.def"
}

std::optional<ValidatorDiagnostic>
validate(ArrayRef<uint32_t> Module,
         const spirv_structurize::ValidatorOptions &Options) {
  spvtools::ValidatorOptions Flags;
  setValidatorFlags(Flags, Options);
  // The rules for the layout of blocks depend on the API, so they are checked
  // only if an environment is named.
  if (Options.target_env.empty())
    Flags.SetSkipBlockLayout(/*val=*/true);
  if (Options.before_hlsl_legalization)
    Flags.SetRelaxLogicalPointer(/*val=*/true);
  for (auto [Kind, Value] : Options.limits)
    Flags.SetUniversalLimit(static_cast<spv_validator_limit>(Kind), Value);
  // Friendly names cost a pass over the module, and our messages use numbers.
  Flags.SetFriendlyNames(/*val=*/false);

  ToolContext Tool(llvm::cantFail(parseEnvironment(Options.target_env)));
  spv_const_binary_t Binary{Module.data(), Module.size()};
  try {
    if (spvValidateWithOptions(Tool.Context, Flags, &Binary,
                               &Tool.Diagnostic) == SPV_SUCCESS)
      return std::nullopt;
  } catch (const std::out_of_range &) {
    // Some rules read the type of an operand before they check its kind, such
    // as that for OpPtrEqual.
    return ValidatorDiagnostic{"an instruction has an operand of the wrong "
                               "kind, and SPIRV-Tools does not say which"};
  }
  return ValidatorDiagnostic{
      Tool.message(), Tool.Diagnostic ? Tool.Diagnostic->position.index : 0};
}

} // namespace structurize

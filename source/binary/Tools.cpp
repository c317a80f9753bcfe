// Calls SPIRV-Tools, and turns what it says into our errors.

#include "binary/Tools.h"

#include "llvm/ADT/StringExtras.h"

#include <spirv-tools/libspirv.hpp>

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

static_assert(static_cast<int>(spirv_structurize::Limit::IdBound) ==
              spv_validator_limit_max_id_bound);

uint32_t limitOf(const spirv_structurize::ValidatorOptions &Options,
                 spirv_structurize::Limit Kind, uint32_t Universal) {
  auto Found = Options.limits.find(Kind);
  return Found == Options.limits.end() ? Universal : Found->second;
}

/// Debian 12's SPIRV-Tools lacks these flags.
static void setRecentFlags(auto &Flags,
                           const spirv_structurize::ValidatorOptions &Options) {
  if constexpr (requires { Flags.SetAllowVulkan32BitBitwise(true); }) {
    Flags.SetAllowOffsetTextureOperand(Options.allow_offset_texture_operand);
    Flags.SetAllowVulkan32BitBitwise(Options.allow_vulkan_32_bit_bitwise);
  }
}

std::optional<Complaint>
validate(ArrayRef<uint32_t> Module,
         const spirv_structurize::ValidatorOptions &Options) {
  spvtools::ValidatorOptions Flags;
  Flags.SetSkipBlockLayout(Options.skip_block_layout ||
                           Options.target_env.empty());
  Flags.SetRelaxBlockLayout(Options.relax_block_layout);
  Flags.SetUniformBufferStandardLayout(Options.uniform_buffer_standard_layout);
  Flags.SetScalarBlockLayout(Options.scalar_block_layout);
  Flags.SetWorkgroupScalarBlockLayout(Options.workgroup_scalar_block_layout);
  Flags.SetRelaxStructStore(Options.relax_struct_store);
  Flags.SetBeforeHlslLegalization(Options.before_hlsl_legalization);
  Flags.SetRelaxLogicalPointer(Options.relax_logical_pointer ||
                               Options.before_hlsl_legalization);
  Flags.SetAllowLocalSizeId(Options.allow_localsizeid);
  setRecentFlags(Flags, Options);
  for (auto [Kind, Value] : Options.limits)
    Flags.SetUniversalLimit(static_cast<spv_validator_limit>(Kind), Value);
  // Making them costs a pass over the module, and our messages use numbers.
  Flags.SetFriendlyNames(false);

  ToolContext Tool(llvm::cantFail(parseEnvironment(Options.target_env)));
  spv_const_binary_t Binary{Module.data(), Module.size()};
  spv_result_t Result =
      spvValidateWithOptions(Tool.Context, Flags, &Binary, &Tool.Diagnostic);
  if (Result == SPV_SUCCESS)
    return std::nullopt;
  return Complaint{Tool.message(),
                   Tool.Diagnostic ? Tool.Diagnostic->position.index : 0};
}

} // namespace structurize

// Decodes a file, parses its words, and checks all but their structure.

#include "api/Load.h"

#include "api/Options.h"
#include "binary/FileForms.h"
#include "check/WellFormed.h"

namespace structurize {

Expected<Module> parseWellFormed(Expected<Words> Binary, Module::Size Allowed,
                                 uint32_t MaxBound) {
  if (!Binary)
    return Binary.takeError();
  Expected<Module> M = Module::parse(std::move(*Binary), Allowed, MaxBound);
  if (M)
    if (Error E = checkWellFormed(*M))
      return E;
  return M;
}

Expected<Module> load(api::Input Given, Run &Own, TextUse Use) {
  StringRef Bytes(static_cast<const char *>(Given.data),
                  Given.data ? Given.bytes : 0);
  auto Decoded = decodeFile(Bytes, Own.Options.validator.target_env);
  if (!Decoded)
    return Decoded.takeError();
  ContextCache Private;
  auto *Text = std::get_if<MlirText>(&*Decoded);
  return parseWellFormed(
      Text
          ? Workspace(Own, Private, 0, Detail::Whole).writeText(Text->Text, Use)
          : std::move(std::get<Words>(*Decoded)),
      Module::Size::Limited, maxBoundOf(Own.Options));
}

} // namespace structurize

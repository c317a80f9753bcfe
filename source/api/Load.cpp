// Decodes a file, parses its words, and checks all but their structure.

#include "api/Load.h"

#include "api/Workspace.h"
#include "binary/FileForms.h"
#include "check/WellFormed.h"

namespace structurize {

Expected<Module> parseWellFormed(Expected<Words> Binary, Module::Size Allowed) {
  if (!Binary)
    return Binary.takeError();
  Expected<Module> M = Module::parse(std::move(*Binary), Allowed);
  if (M)
    if (Error E = checkWellFormed(*M))
      return E;
  return M;
}

Expected<Module> load(api::Input Given, Run &Own) {
  StringRef Bytes(static_cast<const char *>(Given.data),
                  Given.data ? Given.bytes : 0);
  auto Decoded = decodeFile(Bytes, Own.Options.validator.target_env);
  if (!Decoded)
    return Decoded.takeError();
  if (auto *Text = std::get_if<MlirText>(&*Decoded)) {
    ContextCache Private;
    return parseWellFormed(
        Workspace(Own, Private, 0, Detail::Whole).writeText(Text->Text));
  }
  return parseWellFormed(std::move(std::get<Words>(*Decoded)));
}

} // namespace structurize

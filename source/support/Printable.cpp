// Finds the control characters of UTF-8 text, U+0080 to U+009F included.

#include "support/Printable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace structurize {

static std::string replaceControls(llvm::StringRef Utf8,
                                   std::string (*Instead)(uint8_t Code)) {
  std::string Safe;
  for (const uint8_t *At = Utf8.bytes_begin(); At != Utf8.bytes_end(); ++At) {
    if (*At == 0xC2 && At[1] < 0xA0)
      Safe += Instead(*++At);
    else if (*At < ' ' || *At == 0x7F)
      Safe += Instead(*At);
    else
      Safe += static_cast<char>(*At);
  }
  return Safe;
}

std::string printable(llvm::StringRef Text) {
  return replaceControls(llvm::json::isUTF8(Text) ? Text.str()
                                                  : llvm::json::fixUTF8(Text),
                         [](uint8_t) { return std::string("?"); });
}

std::string printableJson(llvm::StringRef Json) {
  return replaceControls(Json, [](uint8_t Code) {
    return "\\u" + llvm::utohexstr(Code, /*LowerCase=*/true, /*Width=*/4);
  });
}

} // namespace structurize

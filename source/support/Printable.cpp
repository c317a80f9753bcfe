// Finds the control characters of UTF-8 text, U+0080 to U+009F included.

#include "support/Printable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace structurize {

static std::string replaceControls(llvm::StringRef Utf8,
                                   std::string (*Replace)(uint8_t Code)) {
  std::string Safe;
  for (const uint8_t *Byte = Utf8.bytes_begin(); Byte != Utf8.bytes_end();
       ++Byte) {
    // UTF-8 encodes U+0080 to U+009F as 0xC2 and then the code itself.
    if (*Byte == 0xC2 && Byte[1] < 0xA0)
      Safe += Replace(*++Byte);
    else if (*Byte < ' ' || *Byte == 0x7F)
      Safe += Replace(*Byte);
    else
      Safe += static_cast<char>(*Byte);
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

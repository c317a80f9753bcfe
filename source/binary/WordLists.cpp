// Reads C arrays, lists of numbers and hexadecimal dumps.

#include "binary/WordLists.h"

#include "binary/Module.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize {
namespace {

/// How the numbers of a list are written.
struct Notation {
  unsigned Radix;
  unsigned Bytes;
  /// Whether a number shows its bytes in file order, as xxd groups them.
  bool InFileOrder;
  /// Whether each line starts with an offset, and may end with its text.
  bool HasOffsets;
};

} // namespace

/// Blanks comments, and all that is outside the braces if there are any. Line
/// ends stay, for messages.
static Expected<std::string> keepNumbers(StringRef Text) {
  std::string Kept = Text.str();
  auto Blank = [&](size_t From, size_t To) {
    for (size_t At = From; At < std::min(To, Kept.size()); ++At)
      Kept[At] = Kept[At] == '\n' ? '\n' : ' ';
  };
  for (size_t At = 0; At < Kept.size(); ++At) {
    StringRef Rest = StringRef(Kept).substr(At);
    if (Rest.starts_with("//") || Rest.starts_with("#"))
      Blank(At, Kept.find('\n', At));
    else if (Rest.starts_with("/*"))
      Blank(At, std::min(Kept.find("*/", At + 2), Kept.size()) + 2);
  }
  if (size_t Open = Kept.find('{'); Open != std::string::npos) {
    size_t Close = Kept.find('}', Open);
    if (Close == std::string::npos && Text.contains_insensitive("7230203"))
      return fail(Fault::InvalidInput, "the array is cut short: it has no }");
    Blank(Close, Kept.size());
    Blank(0, Open + 1);
  }
  return Kept;
}

static bool appendNumber(StringRef Token, const Notation &Form,
                         std::string &Bytes) {
  Token = Token.rtrim("uUlL");
  bool Prefixed = Token.consume_front_insensitive("0x");
  if (Form.InFileOrder) {
    std::string Group;
    bool Valid = Token.size() % 2 == 0 && llvm::tryGetFromHex(Token, Group);
    Bytes += Group;
    return Valid;
  }
  uint64_t Value = 0;
  if (Token.getAsInteger(Prefixed ? 16 : Form.Radix, Value) ||
      Value >> (8 * Form.Bytes) != 0)
    return false;
  for (unsigned Byte : llvm::seq(Form.Bytes))
    Bytes.push_back(static_cast<char>(Value >> (8 * Byte)));
  return true;
}

/// The numbers of a dump's line, without the offset before and the text after.
static StringRef withoutMargins(StringRef Line) {
  auto [Offset, Rest] = llvm::getToken(Line);
  Rest = Rest.ltrim().take_until([](char C) { return C == '|' || C == '>'; });
  return Offset.ends_with(":") ? Rest.split("  ").first : Rest;
}

/// Gives up, with no bytes, as soon as the first word is not the magic number.
static Expected<std::string> decodeAs(StringRef Text, const Notation &Form) {
  std::string Bytes;
  size_t LineNumber = 0;
  for (StringRef Line : llvm::split(Text, '\n')) {
    ++LineNumber;
    if (Form.HasOffsets && Line.trim() == "*" && !Bytes.empty())
      return fail(Fault::InvalidInput,
                  "line " + Twine(LineNumber) +
                      ": the dump leaves out repeated lines; make it with -v");
    StringRef Rest = Form.HasOffsets ? withoutMargins(Line) : Line;
    for (StringRef Token;
         std::tie(Token, Rest) = llvm::getToken(Rest, ", \t\r"),
                         !Token.empty();) {
      bool Started = Bytes.size() >= sizeof(uint32_t);
      if (!appendNumber(Token, Form, Bytes)) {
        if (!Started)
          return "";
        return fail(Fault::InvalidInput,
                    "line " + Twine(LineNumber) + ": '" +
                        printable(Token.take_front(40)) +
                        "' is not a number like those before it");
      }
      if (!Started && Bytes.size() >= sizeof(uint32_t) && !hasMagic(Bytes))
        return "";
    }
  }
  return hasMagic(Bytes) ? Bytes : "";
}

Expected<std::string> decodeWordList(StringRef Text) {
  static constexpr Notation Notations[] = {
      {16, 4, false, false}, {10, 4, false, false}, {16, 1, false, false},
      {10, 1, false, false}, {16, 1, true, false},  {16, 4, false, true},
      {16, 2, false, true},  {16, 1, true, true}};
  Expected<std::string> Numbers = keepNumbers(Text);
  if (!Numbers)
    return Numbers;
  for (const Notation &Form : Notations) {
    // A dump's text column may hold braces and comment marks.
    Expected<std::string> Bytes =
        decodeAs(Form.HasOffsets ? Text : StringRef(*Numbers), Form);
    if (!Bytes || !Bytes->empty())
      return Bytes;
  }
  return "";
}

} // namespace structurize

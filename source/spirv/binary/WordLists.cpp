// Reads C arrays, lists of numbers and hexadecimal dumps. It tries each
// notation in turn, and takes the first in which the text starts with the magic
// number:
//
//     0x07230203, 0x00010000, ...           a list of hexadecimal words
//     3, 2, 35, 7, 0, 0, 1, 0, ...          a list of decimal bytes
//     00000000: 0302 2307 0000 0100 ...     a dump in file order, from xxd

#include "spirv/binary/WordLists.h"

#include "spirv/binary/Module.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize {
namespace {

enum class ByteOrder : uint8_t {
  /// A number is a value, whose bytes are stored in little-endian order.
  LittleEndian,
  /// A number is any run of bytes in the order of the file, as xxd groups them.
  FileOrder,
};

enum class LineFormat : uint8_t {
  /// A line holds only numbers.
  List,
  /// A line starts with an offset, and may end with its bytes as text.
  Dump,
};

/// How the numbers of a text are written.
struct Notation {
  /// The radix of a number without "0x".
  unsigned Radix;
  /// How many bytes a value stands for.
  unsigned Bytes;
  ByteOrder Order;
  LineFormat Lines;

  bool isDump() const { return Lines == LineFormat::Dump; }
};

} // namespace

/// Replaces comments, preprocessor lines and, if there are braces, all that is
/// outside them by spaces. Line ends stay, so that messages can name a line.
static Expected<std::string> keepNumbers(StringRef Text) {
  std::string Numbers = Text.str();
  auto Blank = [&](size_t From, size_t To) {
    for (size_t Pos = From; Pos < std::min(To, Numbers.size()); ++Pos)
      Numbers[Pos] = Numbers[Pos] == '\n' ? '\n' : ' ';
  };
  for (size_t Pos = 0; Pos < Numbers.size(); ++Pos) {
    StringRef Rest = StringRef(Numbers).substr(Pos);
    if (Rest.starts_with("//") || Rest.starts_with("#"))
      Blank(Pos, Numbers.find('\n', Pos));
    else if (Rest.starts_with("/*"))
      Blank(Pos, std::min(Numbers.find("*/", Pos + 2), Numbers.size()) + 2);
  }
  if (size_t Open = Numbers.find('{'); Open != std::string::npos) {
    size_t Close = Numbers.find('}', Open);
    if (Close == std::string::npos && Text.contains_insensitive("7230203"))
      return fail(Fault::InvalidInput, "the array is cut short: it has no }");
    Blank(Close, Numbers.size());
    Blank(0, Open + 1);
  }
  return Numbers;
}

/// Returns false if Token is not a number in this notation.
static bool appendNumber(StringRef Token, const Notation &Form,
                         std::string &Bytes) {
  Token = Token.rtrim("uUlL");
  bool HasPrefix = Token.consume_front_insensitive("0x");
  if (Form.Order == ByteOrder::FileOrder) {
    std::string Group;
    bool IsValid = Token.size() % 2 == 0 && llvm::tryGetFromHex(Token, Group);
    Bytes += Group;
    return IsValid;
  }
  uint64_t Value = 0;
  if (Token.getAsInteger(HasPrefix ? 16 : Form.Radix, Value) ||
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

/// Returns nothing as soon as it is clear that the first word, in this
/// notation, is not the magic number.
static Expected<std::optional<std::string>> decodeAs(StringRef Text,
                                                     const Notation &Form) {
  std::string Bytes;
  size_t LineNumber = 0;
  for (StringRef Line : llvm::split(Text, '\n')) {
    ++LineNumber;
    if (Form.isDump() && Line.trim() == "*" && !Bytes.empty())
      return fail(Fault::InvalidInput,
                  "line " + Twine(LineNumber) +
                      ": the dump leaves out repeated lines; make it with -v");
    StringRef Rest = Form.isDump() ? withoutMargins(Line) : Line;
    for (StringRef Token;
         std::tie(Token, Rest) = llvm::getToken(Rest, ", \t\r"),
                         !Token.empty();) {
      bool HasFirstWord = Bytes.size() >= sizeof(uint32_t);
      if (!appendNumber(Token, Form, Bytes)) {
        if (!HasFirstWord)
          return std::nullopt;
        return fail(Fault::InvalidInput,
                    "line " + Twine(LineNumber) + ": '" +
                        printable(Token.take_front(40)) +
                        "' is not a number like those before it");
      }
      if (!HasFirstWord && Bytes.size() >= sizeof(uint32_t) && !hasMagic(Bytes))
        return std::nullopt;
    }
  }
  if (!hasMagic(Bytes))
    return std::nullopt;
  return Bytes;
}

Expected<std::optional<std::string>> decodeWordList(StringRef Text) {
  static constexpr Notation Notations[] = {
      {16, 4, ByteOrder::LittleEndian, LineFormat::List},
      {10, 4, ByteOrder::LittleEndian, LineFormat::List},
      {16, 1, ByteOrder::LittleEndian, LineFormat::List},
      {10, 1, ByteOrder::LittleEndian, LineFormat::List},
      {16, 1, ByteOrder::FileOrder, LineFormat::List},
      {16, 4, ByteOrder::LittleEndian, LineFormat::Dump},
      {16, 2, ByteOrder::LittleEndian, LineFormat::Dump},
      {16, 1, ByteOrder::FileOrder, LineFormat::Dump}};
  Expected<std::string> Numbers = keepNumbers(Text);
  if (!Numbers)
    return Numbers.takeError();
  for (const Notation &Form : Notations) {
    // A dump is read as it is, since its text column may hold braces and
    // comment marks.
    Expected<std::optional<std::string>> Bytes =
        decodeAs(Form.isDump() ? Text : StringRef(*Numbers), Form);
    if (!Bytes || Bytes->has_value())
      return Bytes;
  }
  return std::nullopt;
}

} // namespace structurize

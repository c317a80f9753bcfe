// Decodes each form of file, and names the ones that are not SPIR-V.

#include "spirv/binary/FileForms.h"

#include "spirv/binary/Opcodes.h"
#include "spirv/binary/WordLists.h"
#include "support/Limits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/ConvertUTF.h"

#include <cstring>

namespace structurize {

Expected<Words> decodeBinary(StringRef Bytes) {
  assert(hasMagic(Bytes) && "a binary starts with the magic number");
  if (Bytes.size() % sizeof(uint32_t) != 0)
    return fail(Fault::InvalidInput,
                "the length, " + Twine(Bytes.size()) +
                    " bytes, is not a multiple of 4: the module is cut short "
                    "or was copied as text");
  Words Result(Bytes.size() / sizeof(uint32_t));
  std::memcpy(Result.data(), Bytes.data(), Bytes.size());
  if (Result[0] != spv::MagicNumber)
    for (uint32_t &Word : Result)
      Word = llvm::byteswap(Word);
  return Result;
}

static Error notSpirv(const Twine &ActualForm, const Twine &Advice) {
  return fail(Fault::InvalidInput,
              "this is " + ActualForm + ", not SPIR-V; " + Advice);
}

/// Call this only on text that failed to parse, because a string or a comment
/// of a valid module may contain the same escape sequence.
static Error refuseColours(StringRef Text) {
  if (Text.contains("\x1B[0m\n"))
    return notSpirv("text with a terminal's colour codes",
                    "save it without them, as spirv-dis --no-color does");
  return Error::success();
}

/// Converts to UTF-8 with LF line ends and no byte-order mark.
static Expected<std::string> decodeText(StringRef Bytes) {
  std::string Text;
  bool HasMark = llvm::hasUTF16ByteOrderMark({Bytes.data(), Bytes.size()});
  // Without a mark, UTF-16 shows by a zero in every other byte of ASCII text.
  if (HasMark || (Bytes.size() >= 4 && (Bytes[0] == 0) != (Bytes[1] == 0) &&
                  (Bytes[2] == 0) != (Bytes[3] == 0))) {
    StringRef Mark = Bytes[0] == 0 ? "\xFE\xFF" : "\xFF\xFE";
    std::string Utf16 = ((HasMark ? "" : Mark) + Bytes).str();
    if (Utf16.size() % 2 != 0 ||
        !llvm::convertUTF16ToUTF8String({Utf16.data(), Utf16.size()}, Text))
      return fail(Fault::InvalidInput,
                  "not SPIR-V: it has no magic number and is not valid text");
  } else {
    Bytes.consume_front("\xEF\xBB\xBF");
    Text = Bytes.str();
  }
  if (hasMagic(Text))
    return fail(Fault::InvalidInput,
                "this binary was damaged by being saved as text, as "
                "PowerShell's > does; write it with -o instead");
  // DOS ends a file with this character.
  if (StringRef(Text).ends_with("\x1A"))
    Text.pop_back();

  // Line ends are converted only if the first line ends in a carriage return. A
  // lone carriage return in a file that has line feeds is part of a string.
  size_t FirstEnd = Text.find_first_of("\r\n");
  if (FirstEnd == std::string::npos || Text[FirstEnd] == '\n')
    return Text;
  size_t Length = 0;
  bool HasLineFeeds = StringRef(Text).contains('\n');
  for (size_t Pos = 0; Pos < Text.size(); ++Pos)
    if (Text[Pos] != '\r' || Text[Pos + 1] != '\n')
      Text[Length++] = Text[Pos] == '\r' && !HasLineFeeds ? '\n' : Text[Pos];
  Text.resize(Length);
  return Text;
}

/// The text from the first line that is neither blank nor a comment.
static StringRef skipComments(StringRef Text, StringRef CommentStart) {
  for (Text = Text.ltrim(); Text.starts_with(CommentStart);)
    Text = Text.split('\n').second.ltrim();
  return Text;
}

static Expected<Assembled>
decodeAssembly(StringRef Text, const std::string &TargetEnvironment) {
  StringRef Header = Text.drop_back(skipComments(Text, ";").size());
  // The disassembler writes the header as comments, such as "; Bound: 42".
  auto Field = [&](StringRef Name) {
    for (StringRef Line : llvm::split(Header, '\n'))
      if (Line = Line.ltrim("; \t"); Line.consume_front(Name))
        return Line.trim();
    return StringRef();
  };
  StringRef Version = Field("Version:");
  Expected<spv_target_env> Environment = parseEnvironment(
      Version.empty() ? TargetEnvironment : ("spv" + Version).str());
  if (!Environment) {
    llvm::consumeError(Environment.takeError());
    return fail(Fault::InvalidInput, "the header names the unknown SPIR-V "
                                     "version '" +
                                         Version + "'");
  }
  Expected<Words> Result = assemble(Text, *Environment);
  if (!Result) {
    if (Error E = refuseColours(Text)) {
      llvm::consumeError(Result.takeError());
      return E;
    }
    return Result.takeError();
  }

  // Restore the bound and the generator from those comments, so that a binary
  // and its disassembly give the same output.
  if (uint32_t Bound = 0; !Field("Bound:").getAsInteger(10, Bound))
    (*Result)[BoundWord] = std::max((*Result)[BoundWord], Bound);
  if (std::optional<uint32_t> Generator = findGenerator(Field("Generator:")))
    (*Result)[GeneratorWord] = *Generator;
  return Assembled{std::move(*Result),
                   Version.empty() && TargetEnvironment.empty()};
}

/// Tells LLVM IR from SPIR-V assembly by its first line of code. Both may start
/// with "%name = ", but in LLVM IR only the definition of a type does.
static bool isLlvmIr(StringRef Text) {
  StringRef Code = skipComments(Text, ";");
  auto [First, Rest] = llvm::getToken(Code);
  if (First.starts_with("%"))
    return llvm::getToken(Rest.ltrim(" \t=")).first == "type";
  if (First == "module")
    return llvm::getToken(Rest).first == "asm";
  return First.starts_with("@") || First.starts_with("$") ||
         llvm::is_contained(
             {"source_filename", "target", "define", "declare", "attributes"},
             First.split('=').first);
}

/// Guesses what an unreadable text is, to give the user a better message.
static Error refuseOtherText(StringRef Text) {
  auto Mentions = [&](std::initializer_list<StringRef> Clues) {
    return llvm::any_of(Clues, [&](StringRef C) { return Text.contains(C); });
  };
  if (Error E = refuseColours(Text))
    return E;
  if (Mentions({"#version", "gl_"}))
    return notSpirv("GLSL source", "compile it with glslang -V");
  if (Mentions({"SV_", "numthreads", "cbuffer"}))
    return notSpirv("HLSL source", "compile it with dxc -spirv");
  if (Mentions({"kernel void"}))
    return notSpirv("OpenCL C source",
                    "compile it with clang --target=spirv64");
  if (Mentions({"void main"}))
    return notSpirv("GLSL or HLSL source", "compile it with glslang or dxc");
  return fail(Fault::InvalidInput,
              "not SPIR-V: it has no magic number, and is neither assembly nor "
              "a list of words");
}

Expected<std::variant<Words, Assembled, MlirText, LlvmIr>>
decodeFile(StringRef Bytes, const std::string &TargetEnvironment) {
  if (Bytes.size() > limits::InputBytes)
    return fail(Fault::Unsupported, "the file is larger than the limit of " +
                                        Twine(limits::InputBytes >> 20) +
                                        " MiB");
  if (hasMagic(Bytes))
    return decodeBinary(Bytes);
  if (Bytes.starts_with("DXBC") || Bytes.starts_with("DXIL"))
    return notSpirv("a DXIL or DXBC container", "compile with dxc -spirv");
  // LLVM's bitcode, bare or in its wrapper.
  if (Bytes.starts_with("BC\xC0\xDE") || Bytes.starts_with("\xDE\xC0\x17\x0B"))
    return LlvmIr{Bytes.str()};
  Expected<std::string> Decoded = decodeText(Bytes);
  if (!Decoded)
    return Decoded.takeError();
  StringRef Text = *Decoded;
  if (Text.trim().empty())
    return fail(Fault::InvalidInput, "the file is empty");
  if (Text.contains('\0'))
    return fail(Fault::InvalidInput,
                "not SPIR-V: word 0 is not the magic number, and a NUL byte "
                "rules out text");

  if (isLlvmIr(Text))
    return LlvmIr{std::move(*Decoded)};
  StringRef Code = skipComments(Text, ";");
  if (Code.starts_with("Op") || Code.starts_with("%"))
    return decodeAssembly(Text, TargetEnvironment);
  Code = skipComments(Text, "//");
  // MLIR text may open with aliases, as in "#loc1 = ..." and "!pair = ...".
  bool DefinesAlias = (Code.starts_with("#") || Code.starts_with("!")) &&
                      llvm::getToken(llvm::getToken(Code).second).first == "=";
  for (StringRef Prefix : {"#loc", "module", "\"builtin.module\"", "spirv.",
                           "\"spirv.", "func.func", "gpu.module"})
    if (DefinesAlias || Code.starts_with(Prefix))
      return MlirText{std::move(*Decoded)};

  Expected<std::optional<std::string>> ListedBytes = decodeWordList(Text);
  if (!ListedBytes)
    return ListedBytes.takeError();
  if (const std::optional<std::string> &Binary = *ListedBytes)
    return decodeBinary(*Binary);
  return refuseOtherText(Text);
}

} // namespace structurize

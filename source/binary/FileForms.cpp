// Decodes each form of file, and names the ones that are not SPIR-V.

#include "binary/FileForms.h"

#include "binary/Opcodes.h"
#include "binary/WordLists.h"
#include "support/Limits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/ConvertUTF.h"

#include <cstring>

namespace structurize {

Expected<Words> decodeBinary(StringRef Bytes) {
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

static Error mistaken(const Twine &What, const Twine &Advice) {
  return fail(Fault::InvalidInput,
              "this is " + What + ", not SPIR-V; " + Advice);
}

/// Only for a text that cannot be read: a string or a comment may hold the
/// code.
static Error refuseColours(StringRef Text) {
  if (Text.contains("\x1B[0m\n"))
    return mistaken("text with a terminal's colour codes",
                    "save it without them, as spirv-dis --no-color does");
  return Error::success();
}

/// Converts to UTF-8 with LF line ends and no byte-order mark.
static Expected<std::string> decodeText(StringRef Bytes) {
  std::string Text;
  bool Marked = llvm::hasUTF16ByteOrderMark({Bytes.data(), Bytes.size()});
  if (Marked || (Bytes.size() >= 4 && (Bytes[0] == 0) != (Bytes[1] == 0) &&
                 (Bytes[2] == 0) != (Bytes[3] == 0))) {
    StringRef Mark = Bytes[0] == 0 ? "\xFE\xFF" : "\xFF\xFE";
    std::string Wide = ((Marked ? "" : Mark) + Bytes).str();
    if (Wide.size() % 2 != 0 ||
        !llvm::convertUTF16ToUTF8String({Wide.data(), Wide.size()}, Text))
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

  // Only the file's own line ends change: a string may hold a carriage return.
  size_t FirstEnd = Text.find_first_of("\r\n");
  if (FirstEnd == std::string::npos || Text[FirstEnd] == '\n')
    return Text;
  size_t Kept = 0;
  bool HasLineFeeds = StringRef(Text).contains('\n');
  for (size_t At = 0; At < Text.size(); ++At)
    if (Text[At] != '\r' || Text[At + 1] != '\n')
      Text[Kept++] = Text[At] == '\r' && !HasLineFeeds ? '\n' : Text[At];
  Text.resize(Kept);
  return Text;
}

/// The text from the first line that is neither blank nor a comment.
static StringRef skipComments(StringRef Text, StringRef Opening) {
  for (Text = Text.ltrim(); Text.starts_with(Opening);)
    Text = Text.split('\n').second.ltrim();
  return Text;
}

static Expected<Assembled>
decodeAssembly(StringRef Text, const std::string &TargetEnvironment) {
  StringRef Header = Text.drop_back(skipComments(Text, ";").size());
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

  // Restore the rest of the header, so that the binary that was disassembled
  // gives the same bytes.
  if (uint32_t Bound = 0; !Field("Bound:").getAsInteger(10, Bound))
    (*Result)[BoundWord] = std::max((*Result)[BoundWord], Bound);
  if (std::optional<uint32_t> Generator = findGenerator(Field("Generator:")))
    (*Result)[GeneratorWord] = *Generator;
  return Assembled{std::move(*Result),
                   Version.empty() && TargetEnvironment.empty()};
}

/// Both LLVM IR and assembly may start with "%name = ".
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

static Error refuseOtherText(StringRef Text) {
  auto Mentions = [&](std::initializer_list<StringRef> Clues) {
    return llvm::any_of(Clues, [&](StringRef C) { return Text.contains(C); });
  };
  if (Error E = refuseColours(Text))
    return E;
  if (Mentions({"#version", "gl_"}))
    return mistaken("GLSL source", "compile it with glslang -V");
  if (Mentions({"SV_", "numthreads", "cbuffer"}))
    return mistaken("HLSL source", "compile it with dxc -spirv");
  if (Mentions({"kernel void"}))
    return mistaken("OpenCL C source",
                    "compile it with clang --target=spirv64");
  if (Mentions({"void main"}))
    return mistaken("GLSL or HLSL source", "compile it with glslang or dxc");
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
    return mistaken("a DXIL or DXBC container", "compile with dxc -spirv");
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
  // Aliases come first, as in "#loc1 = ..." and "!pair = ...".
  bool DefinesAlias = (Code.starts_with("#") || Code.starts_with("!")) &&
                      llvm::getToken(llvm::getToken(Code).second).first == "=";
  for (StringRef Opening : {"#loc", "module", "\"builtin.module\"", "spirv.",
                            "\"spirv.", "func.func", "gpu.module"})
    if (DefinesAlias || Code.starts_with(Opening))
      return MlirText{std::move(*Decoded)};

  Expected<std::string> Listed = decodeWordList(Text);
  if (!Listed)
    return Listed.takeError();
  if (hasMagic(*Listed))
    return decodeBinary(*Listed);
  return refuseOtherText(Text);
}

} // namespace structurize

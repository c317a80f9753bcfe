// Estimates the parser's depth of recursion at each token, in one scan. Three
// things make MLIR recurse: a bracket, each operator of an affine expression,
// and the use of an alias, whose value is as deep as its definition. For
// example:
//
//      #a = [[0]]          The 0 is two brackets deep, and so is #a.
//      #b = [#a]           This use of #a is three brackets deep.

#include "target/spirv/ir/TextDepth.h"

#include "support/LLVM.h"
#include "support/Limits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace structurize {
namespace {

class DepthScanner {
public:
  explicit DepthScanner(StringRef Text) : Rest(Text) {}

  /// Returns the text after the first token that lies too deep, if one does.
  std::optional<StringRef> findExcess() {
    while (!Rest.empty()) {
      Cost TokenDepth = readToken();
      if (TokenDepth > MaxCost)
        return Rest;
      if (AliasDepth)
        *AliasDepth = std::max(*AliasDepth, TokenDepth);
    }
    return std::nullopt;
  }

private:
  /// An operator costs 1, since it takes far less of the stack than a bracket.
  using Cost = unsigned;
  static constexpr Cost BracketCost = 8;
  /// Regions may nest as deeply as SPIR-V's constructs. The extra levels are
  /// for the ops around a function, and for types.
  static constexpr Cost MaxCost = (limits::Nesting + 32) * BracketCost;

  struct Bracket {
    char Opener;
    Cost DepthOutside;
    Cost DepthInside;
  };

  /// Returns how deep the token lies.
  Cost readToken() {
    char First = Rest.front();
    if (First == '#' || First == '!')
      return readAlias();
    if (llvm::isAlpha(First)) {
      StringRef Word = readWord();
      Depth += Word == "floordiv" || Word == "ceildiv" || Word == "mod" ? 1 : 0;
    } else if (Rest.starts_with("//")) {
      Rest = Rest.drop_until([](char C) { return C == '\n' || C == '\r'; });
    } else if (Rest.consume_front("({")) {
      // These two open one region of an op in generic form, so they count once.
      open('(', BracketCost);
      open('{', 0);
    } else if (!Rest.consume_front("->") && !Rest.consume_front("<=")) {
      Rest = Rest.drop_front();
      readPunctuation(First);
    }
    return Depth;
  }

  void readPunctuation(char Punctuation) {
    if (Punctuation == '"')
      skipString();
    else if (StringRef("([{<").contains(Punctuation))
      open(Punctuation, BracketCost);
    else if (StringRef(")]}>").contains(Punctuation))
      close(Punctuation);
    else if (StringRef("+-*").contains(Punctuation))
      ++Depth;
    else if (StringRef(",:=").contains(Punctuation))
      endExpression();
    else if (Punctuation == '\n' && OpenBrackets.size() == 1)
      AliasDepth = nullptr;
  }

  StringRef readWord() {
    auto IsWordCharacter = [](char C) {
      return llvm::isAlnum(C) || C == '_' || C == '$' || C == '.';
    };
    StringRef Word = Rest.take_front(
        1 + Rest.drop_front().take_while(IsWordCharacter).size());
    Rest = Rest.drop_front(Word.size());
    return Word;
  }

  Cost readAlias() {
    StringRef Name = readWord();
    if (StringRef After = Rest.ltrim();
        OpenBrackets.size() == 1 && After.consume_front("=")) {
      Rest = After.ltrim();
      AliasDepth = &Aliases[Name];
      endExpression();
      return Depth;
    }
    return Depth + Aliases.lookup(Name);
  }

  void skipString() {
    while (!Rest.empty() && !Rest.consume_front("\"") && Rest.front() != '\n')
      Rest = Rest.substr(Rest.front() == '\\' ? 2 : 1);
  }

  void open(char Opener, Cost Increase) {
    OpenBrackets.push_back({Opener, Depth, Depth + Increase});
    Depth += Increase;
  }

  /// A comparison such as `d0 >= 0` looks like half a pair of angle brackets.
  /// So a '>' closes only a '<', and any other closer first drops unmatched
  /// ones.
  void close(char Closer) {
    while (Closer != '>' && OpenBrackets.back().Opener == '<')
      pop();
    if (OpenBrackets.size() > 1 &&
        (Closer != '>' || OpenBrackets.back().Opener == '<'))
      pop();
  }

  void pop() { Depth = OpenBrackets.pop_back_val().DepthOutside; }

  void endExpression() { Depth = OpenBrackets.back().DepthInside; }

  StringRef Rest;
  Cost Depth = 0;
  /// The first entry stands for the whole text, and is never closed.
  SmallVector<Bracket> OpenBrackets{Bracket{}};
  llvm::StringMap<Cost> Aliases;
  /// The entry in Aliases of the alias whose definition is being read, or null.
  Cost *AliasDepth = nullptr;
};

} // namespace

std::optional<std::string> findExcessiveNesting(StringRef Text) {
  std::optional<StringRef> Rest = DepthScanner(Text).findExcess();
  if (!Rest)
    return std::nullopt;
  return "line " +
         std::to_string(Text.drop_back(Rest->size()).count('\n') + 1) +
         ": the MLIR text nests deeper than SPIR-V may";
}

} // namespace structurize

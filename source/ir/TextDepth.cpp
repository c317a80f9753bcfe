// Three things make MLIR recurse: a bracket, each operator of an affine
// expression, and an alias, whose value is as deep as its definition.

#include "ir/TextDepth.h"

#include "support/LLVM.h"
#include "support/Limits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace structurize {
namespace {

class DepthGauge {
public:
  explicit DepthGauge(StringRef Text) : Rest(Text) {}

  /// The text after the first token that lies too deep.
  std::optional<StringRef> findExcess() {
    while (!Rest.empty()) {
      Cost Reached = readToken();
      if (Reached > MaxCost)
        return Rest;
      if (Defined)
        *Defined = std::max(*Defined, Reached);
    }
    return std::nullopt;
  }

private:
  /// An operator costs 1, since it takes far less of the stack than a bracket.
  using Cost = unsigned;
  static constexpr Cost BracketCost = 8;
  /// The slack is for what stands around a function, and for types.
  static constexpr Cost MaxCost = (limits::Nesting + 32) * BracketCost;

  struct Bracket {
    char Opener;
    Cost Outside;
    Cost Inside;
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
      // One region of an op in generic form, and so one level.
      open('(', BracketCost);
      open('{', 0);
    } else if (!Rest.consume_front("->") && !Rest.consume_front("<=")) {
      Rest = Rest.drop_front();
      readSign(First);
    }
    return Depth;
  }

  void readSign(char Sign) {
    if (Sign == '"')
      skipString();
    else if (StringRef("([{<").contains(Sign))
      open(Sign, BracketCost);
    else if (StringRef(")]}>").contains(Sign))
      close(Sign);
    else if (StringRef("+-*").contains(Sign))
      ++Depth;
    else if (StringRef(",:=").contains(Sign))
      endExpression();
    else if (Sign == '\n' && Open.size() == 1)
      Defined = nullptr;
  }

  StringRef readWord() {
    auto GoesOn = [](char C) {
      return llvm::isAlnum(C) || C == '_' || C == '$' || C == '.';
    };
    StringRef Word =
        Rest.take_front(1 + Rest.drop_front().take_while(GoesOn).size());
    Rest = Rest.drop_front(Word.size());
    return Word;
  }

  Cost readAlias() {
    StringRef Name = readWord();
    if (StringRef After = Rest.ltrim();
        Open.size() == 1 && After.consume_front("=")) {
      Rest = After.ltrim();
      Defined = &Aliases[Name];
      endExpression();
      return Depth;
    }
    return Depth + Aliases.lookup(Name);
  }

  void skipString() {
    while (!Rest.empty() && !Rest.consume_front("\"") && Rest.front() != '\n')
      Rest = Rest.substr(Rest.front() == '\\' ? 2 : 1);
  }

  void open(char Opener, Cost Price) {
    Open.push_back({Opener, Depth, Depth + Price});
    Depth += Price;
  }

  /// A comparison such as `d0 > = 0` looks like half a pair of angle brackets.
  void close(char Closer) {
    while (Closer != '>' && Open.back().Opener == '<')
      pop();
    if (Open.size() > 1 && (Closer != '>' || Open.back().Opener == '<'))
      pop();
  }

  void pop() { Depth = Open.pop_back_val().Outside; }

  void endExpression() { Depth = Open.back().Inside; }

  StringRef Rest;
  Cost Depth = 0;
  /// The first stands for the whole text.
  SmallVector<Bracket> Open{Bracket{}};
  llvm::StringMap<Cost> Aliases;
  /// That of the alias whose definition is being read.
  Cost *Defined = nullptr;
};

} // namespace

std::optional<std::string> findExcessiveNesting(StringRef Text) {
  std::optional<StringRef> Rest = DepthGauge(Text).findExcess();
  if (!Rest)
    return std::nullopt;
  return "line " +
         std::to_string(Text.drop_back(Rest->size()).count('\n') + 1) +
         ": the MLIR text nests deeper than SPIR-V may";
}

} // namespace structurize

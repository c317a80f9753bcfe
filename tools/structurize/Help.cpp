// Lays the table of options out for a terminal.

#include "Help.h"

#include "OptionTable.h"

#include <algorithm>
#include <utility>

namespace tool {

static constexpr std::string_view HelpPreamble =
    R"(spirv-structurize - Give a SPIR-V module structured control flow.

USAGE: spirv-structurize [options] <input> -o <output>
       spirv-structurize [options] <input or directory>... --output-dir <dir>
       spirv-structurize --check <input or directory>...
       spirv-structurize --compare <before> <after>

An input is a binary, assembly, a list of words, LLVM IR for a SPIR-V target, or
MLIR text: a spirv.module, or what --emit=mlir wrote.
"-" is standard input or output. The exit status is 0 or 1.
An option's value may follow "=" or be the next argument, but that of --stats
must follow "=".
)";

static constexpr size_t HelpWidth = 80;
static constexpr size_t SummaryColumn = 28;

/// Returns Line, followed by Text from the given Column on, wrapped to
/// HelpWidth. If Line is too long for that, Text starts below it.
static std::string wrapAfter(std::string Line, std::string_view Text,
                             size_t Column) {
  std::string Lines;
  while (!Text.empty()) {
    // As many whole words as fit.
    size_t Length = Text.size();
    if (Column + Length > HelpWidth)
      Length = std::min(Text.rfind(' ', HelpWidth - Column), Length);
    if (Line.size() >= Column)
      Lines += std::exchange(Line, {}) + '\n';
    Line.resize(Column, ' ');
    Line += Text.substr(0, Length);
    Text.remove_prefix(std::min(Length + 1, Text.size()));
  }
  return Lines + Line + '\n';
}

std::string helpText() {
  std::string Text(HelpPreamble);
  for (const OptionGroup &Group : optionGroups()) {
    Text += '\n';
    Text += Group.Title;
    Text += ":\n";
    if (!Group.Introduction.empty())
      Text += wrapAfter("", Group.Introduction, /*Column=*/2);
    for (const OptionSpec &Spec : Group.Options)
      Text += wrapAfter("  " + Spec.synopsis(), Spec.Summary, SummaryColumn);
  }
  return Text;
}

} // namespace tool

// Draws each function, before and after, in Graphviz's dot language. Constructs
// become nested boxes, and added blocks are dashed and coloured.

#include "spirv/report/Report.h"

#include "spirv/check/Constructs.h"
#include "spirv/report/FlagTests.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace structurize {

/// Graphviz reads escapes and HTML entities in a quoted label.
static std::string escapeLabel(StringRef Text) {
  std::string Result;
  for (char C : Text) {
    if (C == '"' || C == '\\')
      Result += '\\';
    Result += C == '&' ? "&amp;" : std::string(1, C);
  }
  return Result;
}

static std::string title(const Module &M, Id Target) {
  std::string Name = escapeLabel(printable(M.name(Target).take_front(60)));
  return (Name.empty() ? "" : Name + " ") + "%" + std::to_string(Target);
}

namespace {

/// Draws F, a function of M. M is the input, Before, or the output; Side says
/// which, and keeps the node names of the two pictures apart.
class FunctionDrawer {
public:
  FunctionDrawer(llvm::raw_ostream &Out, const Module &Before, const Module &M,
                 const Function &F, StringRef Side)
      : Out(Out), Before(Before), M(M), F(F), Side(Side), Constructs(M, F) {}

  void run() {
    Out << "  subgraph cluster_" << Side << F.Result << " {\n    label=\""
        << title(M, F.Result) << ", " << Side << "\"; color=gray;\n";
    drawConstructs();
    for (Node From : F.Graph.nodes())
      drawEdges(From);
    Out << "  }\n";
  }

private:
  std::string name(Node Block) const {
    return (Side + Twine(F.Blocks[Block].Label)).str();
  }

  /// The label of the edge to each target: the conditions under which the
  /// branch takes it. An unconditional branch has none.
  DenseMap<Id, std::string> labelsOf(const Instruction &Branch) const {
    constexpr size_t MaxLength = 40;
    DenseMap<Id, std::string> Labels;
    auto Add = [&](Id Target, const Twine &Condition) {
      std::string &Label = Labels[Target];
      if (!StringRef(Label).ends_with("..."))
        Label += (Label.empty() ? "" : ", ") +
                 (Label.size() < MaxLength ? Condition.str() : "...");
    };
    if (Branch.is(Op::OpBranchConditional)) {
      Add(Branch.id(2), "true");
      Add(Branch.id(3), "false");
    } else if (Branch.is(Op::OpSwitch)) {
      const Instruction &Type = *M.definition(M.typeOf(Branch.id(1)));
      Add(Branch.id(2), "default");
      for (auto [Literal, Target] : M.cases(Branch))
        Add(Target, Type[3] != 0
                        ? std::to_string(llvm::SignExtend64(Literal, Type[2]))
                        : std::to_string(Literal));
    }
    return Labels;
  }

  void drawEdges(Node From) {
    DenseMap<Id, std::string> Labels = labelsOf(F.Blocks[From].terminator());
    for (Node To : F.Graph.successors(From)) {
      // Drawn from its target, a back edge does not push the header down.
      bool IsBackEdge = Constructs.dominators().contains(From) &&
                        Constructs.dominators().encloses(To, From);
      SmallVector<std::string, 2> Attributes(IsBackEdge ? 1 : 0, "dir=back");
      if (!Labels.empty())
        Attributes.push_back("label=\"" + Labels[F.Blocks[To].Label] + "\"");
      Out << "    " << name(IsBackEdge ? To : From) << " -> "
          << name(IsBackEdge ? From : To);
      if (!Attributes.empty())
        Out << " [" << llvm::join(Attributes, ", ") << "]";
      Out << ";\n";
    }
  }

  void drawConstructs() {
    // In the order of DeclaredConstructs::Kind.
    static constexpr StringRef Styles[] = {
        "",
        "label=selection; color=steelblue",
        "label=switch; color=purple",
        "label=case; color=plum",
        "label=loop; color=forestgreen",
        "label=continue; color=darkseagreen"};
    Table<ConstructIndex, SmallVector<Node>> Blocks(Constructs.all().size());
    for (Node Block : F.Graph.nodes())
      Blocks[Constructs.innermost(Block)].push_back(Block);
    auto NodeOf = [](uint32_t Construct) { return Node(Construct); };
    std::vector<Arc> Nesting;
    for (ConstructIndex Index : Blocks.keys().withoutFirst().backwards()) {
      // A continue construct is drawn in its loop's box.
      ConstructIndex Loop = Constructs.innermost(Constructs[Index].Header);
      bool IsInLoop =
          Constructs[Index].Kind == DeclaredConstructs::Kind::Continue &&
          Loop != Index;
      Nesting.push_back(
          {NodeOf(IsInLoop ? Loop : Constructs[Index].Parent), NodeOf(Index)});
    }

    auto Open = [&](uint32_t Number, Node) {
      ConstructIndex Index(Number);
      if (Index != WholeFunction)
        Out << "    subgraph cluster_" << Side << F.Result << "_" << Index
            << " { " << Styles[static_cast<size_t>(Constructs[Index].Kind)]
            << ";\n";
      for (Node Block : Blocks[Index])
        drawBlock(Block);
    };
    NodeSet Visited(Blocks.size());
    searchDepthFirst(Digraph(Blocks.size(), Nesting), FirstNode, Visited, Open,
                     [&](Node Index) { Out << (Index != 0 ? "    }\n" : ""); });
  }

  void drawBlock(Node Block) {
    Id Label = F.Blocks[Block].Label;
    Out << "    " << name(Block) << " [label=\"" << title(M, Label);
    if (testsFlag(Before, M, F, Block))
      Out << "\\nflag?\", style=\"dashed,filled\", fillcolor=orange];\n";
    else if (!Before.definition(Label))
      Out << "\", style=\"dashed,filled\", fillcolor=lightyellow];\n";
    else
      Out << "\"];\n";
  }

  llvm::raw_ostream &Out;
  const Module &Before;
  const Module &M;
  const Function &F;
  StringRef Side;
  DeclaredConstructs Constructs;
};

} // namespace

std::string drawFunctions(const Module &Before, const Module &After,
                          const FunctionFilter &Filter) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out << "digraph {\n  fontname=Helvetica; labeljust=l;\n"
         "  node [shape=box, fontname=Helvetica];\n"
         "  edge [fontname=Helvetica, fontsize=10];\n";
  for (auto [Old, New] : llvm::zip(Before.functions(), After.functions()))
    if (Filter.shows(Old)) {
      FunctionDrawer(Out, Before, Before, Old, "before").run();
      FunctionDrawer(Out, Before, After, New, "after").run();
    }
  return Text + "}\n";
}

} // namespace structurize

// Draws functions for Graphviz.

#include "report/Report.h"

#include "check/Constructs.h"
#include "report/Flags.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace structurize {

/// Graphviz reads escapes and HTML entities in a quoted label.
static std::string quoted(StringRef Text) {
  std::string Result;
  for (char C : Text) {
    if (C == '"' || C == '\\')
      Result += '\\';
    Result += C == '&' ? "&amp;" : std::string(1, C);
  }
  return Result;
}

static std::string title(const Module &M, Id Named) {
  std::string Name = quoted(printable(M.name(Named).take_front(60)));
  return (Name.empty() ? "" : Name + " ") + "%" + std::to_string(Named);
}

namespace {

class FunctionDrawer {
public:
  FunctionDrawer(llvm::raw_ostream &Out, const Module &Before, const Module &M,
                 const Function &F, StringRef Version)
      : Out(Out), Before(Before), M(M), F(F), Version(Version), Nest(M, F) {}

  void run() {
    Out << "  subgraph cluster_" << Version << F.Result << " {\n    label=\""
        << title(M, F.Result) << ", " << Version << "\"; color=gray;\n";
    drawConstructs();
    for (Node From : F.Graph.nodes())
      drawEdges(From);
    Out << "  }\n";
  }

private:
  std::string name(Node Block) const {
    return (Version + Twine(F.Blocks[Block].Label)).str();
  }

  /// By target, when the branch goes there. A jump has no label.
  DenseMap<Id, std::string> labelsOf(const Instruction &Branch) const {
    constexpr size_t Longest = 40;
    DenseMap<Id, std::string> Labels;
    auto Add = [&](Id Target, const Twine &When) {
      std::string &Label = Labels[Target];
      if (!StringRef(Label).ends_with("..."))
        Label += (Label.empty() ? "" : ", ") +
                 (Label.size() < Longest ? When.str() : "...");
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
      bool IsBack = Nest.dominators().contains(From) &&
                    Nest.dominators().encloses(To, From);
      SmallVector<std::string, 2> Looks(IsBack ? 1 : 0, "dir=back");
      if (!Labels.empty())
        Looks.push_back("label=\"" + Labels[F.Blocks[To].Label] + "\"");
      Out << "    " << name(IsBack ? To : From) << " -> "
          << name(IsBack ? From : To);
      if (!Looks.empty())
        Out << " [" << llvm::join(Looks, ", ") << "]";
      Out << ";\n";
    }
  }

  void drawConstructs() {
    static constexpr StringRef Looks[] = {"",
                                          "label=selection; color=steelblue",
                                          "label=switch; color=purple",
                                          "label=case; color=plum",
                                          "label=loop; color=forestgreen",
                                          "label=continue; color=darkseagreen"};
    Table<ConstructIndex, SmallVector<Node>> Blocks(Nest.all().size());
    for (Node Block : F.Graph.nodes())
      Blocks[Nest.within(Block)].push_back(Block);
    auto NodeOf = [](uint32_t Construct) { return Node(Construct); };
    std::vector<Arc> Holds;
    for (ConstructIndex Index : Blocks.keys().withoutFirst().backwards()) {
      // A continue construct is drawn in its loop's box.
      ConstructIndex Loop = Nest.within(Nest[Index].Header);
      bool IsInLoop =
          Nest[Index].Is == DeclaredConstructs::Kind::Continue && Loop != Index;
      Holds.push_back(
          {NodeOf(IsInLoop ? Loop : Nest[Index].Parent), NodeOf(Index)});
    }

    auto Open = [&](uint32_t Number, Node) {
      ConstructIndex Index(Number);
      if (Index != WholeFunction)
        Out << "    subgraph cluster_" << Version << F.Result << "_" << Index
            << " { " << Looks[static_cast<size_t>(Nest[Index].Is)] << ";\n";
      for (Node Block : Blocks[Index])
        drawBlock(Block);
    };
    NodeSet Seen(Blocks.size());
    searchDepthFirst(Digraph(Blocks.size(), Holds), FirstNode, Seen, Open,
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
  StringRef Version;
  DeclaredConstructs Nest;
};

} // namespace

std::string drawFunctions(const Module &Before, const Module &After,
                          const Selection &Shown) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out << "digraph {\n  fontname=Helvetica; labeljust=l;\n"
         "  node [shape=box, fontname=Helvetica];\n"
         "  edge [fontname=Helvetica, fontsize=10];\n";
  for (auto [Old, New] : llvm::zip(Before.functions(), After.functions()))
    if (Shown.shows(Old)) {
      FunctionDrawer(Out, Before, Before, Old, "before").run();
      FunctionDrawer(Out, Before, After, New, "after").run();
    }
  return Text + "}\n";
}

} // namespace structurize

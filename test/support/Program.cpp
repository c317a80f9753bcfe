// The shader's assembly, and the same arithmetic in C++.

#include "support/Program.h"

#include "engine/graph/Dominators.h"
#include "spirv/binary/Opcodes.h"

#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace structurize::test {

using llvm::formatv;

static constexpr uint32_t Fuel = 40;
static constexpr uint32_t Multiplier = 747796405;

static constexpr const char *Preamble = R"(OpCapability Shader
OpCapability GroupNonUniformBallot
{0}OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %invocation %buffer
OpExecutionMode %main LocalSize 32 1 1
{1}OpDecorate %invocation BuiltIn GlobalInvocationId
OpDecorate %array ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%yes = OpConstantTrue %bool
%no = OpConstantFalse %bool
%u = OpTypeInt 32 0
%u3 = OpTypeVector %u 3
%u4 = OpTypeVector %u 4
%array = OpTypeRuntimeArray %u
%Buffer = OpTypeStruct %array
%toBuffer = OpTypePointer StorageBuffer %Buffer
%toWord = OpTypePointer StorageBuffer %u
%toInput = OpTypePointer Input %u3
%buffer = OpVariable %toBuffer StorageBuffer
%invocation = OpVariable %toInput Input
{2}%main = OpFunction %void None %signature
%start = OpLabel
{3}%xyz = OpLoad %u3 %invocation
%lane = OpCompositeExtract %u %xyz 0
%even = OpIMul %u %lane %k2
%odd = OpIAdd %u %even %k1
OpBranch %1000
)";

std::string startOfShader(StringRef Globals, StringRef Locals,
                          bool ReconvergesMaximally) {
  return formatv(
      Preamble,
      ReconvergesMaximally ? "OpExtension \"SPV_KHR_maximal_reconvergence\"\n"
                           : "",
      ReconvergesMaximally ? "OpExecutionMode %main MaximallyReconvergesKHR\n"
                           : "",
      Globals, Locals);
}

Program::Program(Graph Successors)
    : Targets(std::move(Successors)), Shape(toDigraph(Targets)),
      Order(reversePostorder(Shape)), ExitEdge(Targets.size()) {
  Tree Dominators = dominatorTree(Shape);
  std::vector<Node> Queue;
  for (Node Block : Shape.nodes()) {
    Dominator.push_back(Dominators.parent(Block));
    if (Targets[Block].empty()) {
      ExitEdge[Block] = 0;
      Queue.push_back(Block);
    }
  }
  // A breadth-first search back from the returns finds the shortest ways out.
  for (size_t Index = 0; Index < Queue.size(); ++Index)
    for (Node From : Shape.predecessors(Queue[Index]))
      if (!ExitEdge[From]) {
        ExitEdge[From] =
            llvm::find(Targets[From], Queue[Index]) - Targets[From].begin();
        Queue.push_back(From);
      }
}

bool Program::terminates() const {
  return llvm::none_of(Order, [&](Node N) { return !ExitEdge[N]; });
}

void Program::writeBlock(llvm::raw_ostream &Out, Node Block) const {
  Out << formatv("%{0} = OpLabel\n", FirstLabel + Block);
  for (auto [Name, First] :
       {std::pair("hash", "%lane"), std::pair("used", "%k0"),
        std::pair("laps", "%k0")}) {
    if (Name == StringRef("laps") && !Barrier)
      continue;
    Out << formatv("%{0}In{1} = ", Name, Block);
    if (Block != 0 && Shape.predecessors(Block).empty()) {
      Out << "OpCopyObject %u %k0\n";
      continue;
    }
    Out << "OpPhi %u"
        << (Block == 0 ? formatv(" {0} %start", First).str() : "");
    for (Node From : Shape.predecessors(Block))
      Out << formatv(" %{0}{1} %{2}", Name, From, FirstLabel + From);
    Out << "\n";
  }
  std::string Salt = Dominator[Block] == NoNode
                         ? "%k1"
                         : formatv("%high{0}", Dominator[Block]).str();
  if (Voters.contains(Block)) {
    Out << formatv("%ballot{0} = OpGroupNonUniformBallot %u4 %k3 %yes\n"
                   "%votes{0} = OpCompositeExtract %u %ballot{0} 0\n",
                   Block);
    if (VotesSteer)
      Salt = formatv("%votes{0}", Block);
  }
  Out << formatv("%salted{0} = OpIAdd %u %hashIn{0} {1}\n"
                 "%hash{0} = OpIMul %u %salted{0} %k{2}\n"
                 "%high{0} = OpShiftRightLogical %u %hash{0} %k20\n"
                 "%used{0} = OpIAdd %u %usedIn{0} %k1\n",
                 Block, Salt, Multiplier);
  if (Barrier)
    Out << formatv("%laps{0} = OpIAdd %u %lapsIn{0} %k{1}\n", Block,
                   Barrier == Block ? 1 : 0);
  if (Barrier == Block)
    Out << "OpControlBarrier %k2 %k2 %k0\n";
  if (UsesPointers) {
    Out << formatv("%word{0} = OpAccessChain %toWord %buffer %k0 %odd\n",
                   Block);
    if (Dominator[Block] != NoNode)
      Out << formatv("OpStore %word{0} %high{1}\n", Dominator[Block], Block);
  }
  writeBranch(Out, Block);
}

void Program::writeBranch(llvm::raw_ostream &Out, Node Block) const {
  ArrayRef<uint32_t> To = Targets[Block];
  uint32_t Edge = ExitEdge[Block].value_or(0);
  if (Barrier == Block)
    Out << formatv("%way{0} = OpUMod %u %laps{0} %k{1}\n", Block, To.size());
  else if (To.size() > 1)
    Out << formatv("%roll{0} = OpUMod %u %{4}{0} %k{1}\n"
                   "%spent{0} = OpUGreaterThan %bool %used{0} %k{2}\n"
                   "%way{0} = OpSelect %u %spent{0} %k{3} %roll{0}\n",
                   Block, To.size(), Fuel, Edge,
                   Counting.contains(Block) ? "used" : "high");
  if (To.size() == 2)
    Out << formatv("%first{0} = OpIEqual %bool %way{0} %k0\n", Block);
  if (To.empty())
    Out << formatv("%result{0} = OpAccessChain %toWord %buffer %k0 %even\n"
                   "OpStore %result{0} %hash{0}\n",
                   Block);
  Out << Merges.lookup(Block) << "\n";
  std::string Condition = "%first" + std::to_string(Block);
  std::string Selector = "%way" + std::to_string(Block);
  if (Decided.contains(Block) && !To.empty()) {
    Edge = (Edge + Decided.at(Block)) % To.size();
    Condition = Edge == 0 ? "%yes" : "%no";
    Selector = "%k" + std::to_string(Edge);
  }
  Out << (To.empty()       ? "OpReturn"
          : To.size() == 1 ? "OpBranch"
          : To.size() == 2 ? "OpBranchConditional " + Condition
                           : "OpSwitch " + Selector);
  for (auto [Index, Target] : llvm::enumerate(To))
    Out << (To.size() > 2 && Index != 0 ? " " + std::to_string(Index) : "")
        << " %" << FirstLabel + Target;
  Out << "\n";
}

std::string Program::assembly() const {
  std::set<uint32_t> Numbers{0, 1, 2, 3, 20, Fuel, Multiplier};
  for (auto [Successors, Edge] : llvm::zip(Targets, ExitEdge))
    Numbers.insert(
        {static_cast<uint32_t>(Successors.size()), Edge.value_or(0)});
  for (uint32_t Block : llvm::make_first_range(Decided))
    for (uint32_t Edge : llvm::seq<uint32_t>(Targets[Block].size()))
      Numbers.insert(Edge);
  std::string Constants;
  for (uint32_t Number : Numbers)
    Constants += formatv("%k{0} = OpConstant %u {0}\n", Number);

  std::string Text = startOfShader(Constants, "", ReconvergesMaximally);
  llvm::raw_string_ostream Out(Text);
  for (Node Block : Order)
    writeBlock(Out, Block);
  for (Node Block : Shape.nodes().withoutFirst())
    if (Dominator[Block] == NoNode)
      writeBlock(Out, Block);
  return Text + "OpFunctionEnd\n";
}

Words Program::binary() const {
  return llvm::cantFail(assemble(assembly(), SPV_ENV_UNIVERSAL_1_5));
}

std::vector<uint32_t> Program::predict() const {
  std::vector<uint32_t> Buffer;
  std::vector<uint32_t> High(Targets.size());
  for (uint32_t Lane : llvm::seq(Lanes)) {
    uint32_t Hash = Lane;
    uint32_t Stored = 0;
    for (uint32_t Block = 0, BlocksRun = 1;; ++BlocksRun) {
      Hash = (Hash + (Block == 0 ? 1 : High[Dominator[Block]])) * Multiplier;
      High[Block] = Hash >> 20;
      if (UsesPointers && Block != 0)
        Stored = High[Block];
      ArrayRef<uint32_t> To = Targets[Block];
      if (To.empty())
        break;
      bool Leaves = BlocksRun > Fuel || Decided.contains(Block);
      Block = To[Leaves ? *ExitEdge[Block] : High[Block] % To.size()];
    }
    Buffer.insert(Buffer.end(), {Hash, Stored});
  }
  return Buffer;
}

Words stripMerges(ArrayRef<uint32_t> Binary, function_ref<bool()> ShouldDrop) {
  Words Kept = Binary.take_front(HeaderWords).vec();
  for (size_t Offset = HeaderWords; Offset < Binary.size();
       Offset += Binary[Offset] >> 16)
    if (!isMerge(opcodeIn(Binary[Offset])) || (ShouldDrop && !ShouldDrop()))
      llvm::append_range(Kept, Binary.slice(Offset, Binary[Offset] >> 16));
  return Kept;
}

} // namespace structurize::test

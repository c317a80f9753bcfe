// Both emitters do just what docs/graph.md says.

#include "support/GraphClient.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize::test {
namespace {

constexpr uint32_t NoBlock = SPVS_GRAPH_NONE;

class ResultEmitter {
public:
  ResultEmitter(Translation &Out, const spvs_graph_result &Result)
      : Out(Out), Result(Result) {
    while (Flags.size() < Result.flag_count)
      Flags.push_back(Out.newVariable(Translation::Kind::Integer));
  }

  void emitBlocks() {
    while (Labels.size() < Result.block_count)
      Labels.push_back(Out.newId());
    for (auto [Block, Label] :
         llvm::zip(ArrayRef(Result.blocks, Result.block_count), Labels)) {
      Out.startBlock(Label);
      if (Block.code_of != NoBlock)
        Out.emitCode(Block.code_of);
      for (auto [Flag, Value] :
           ArrayRef(Block.assignments, Block.assignment_count))
        assign(Flag, Value);
      emitTerminator(Block);
    }
  }

  void emitList(const spvs_graph_statement *S, Id BreakTo, Id ContinueTo) {
    for (; S; S = S->next)
      switch (static_cast<spvs_graph_statement_kind>(S->kind)) {
      case SPVS_GRAPH_STMT_CODE:
        Out.emitCode(S->block);
        break;
      case SPVS_GRAPH_STMT_ASSIGN:
        assign(S->flag, S->value);
        break;
      case SPVS_GRAPH_STMT_IF:
        emitIf(*S, BreakTo, ContinueTo);
        break;
      case SPVS_GRAPH_STMT_LOOP:
        emitLoop(*S);
        break;
      case SPVS_GRAPH_STMT_SWITCH:
        emitSwitch(*S);
        break;
      case SPVS_GRAPH_STMT_BREAK:
        Out.emit(Op::OpBranch, {BreakTo});
        break;
      case SPVS_GRAPH_STMT_CONTINUE:
        Out.emit(Op::OpBranch, {ContinueTo});
        break;
      case SPVS_GRAPH_STMT_LEAVE:
        Out.emitEnding(S->block);
        break;
      }
  }

private:
  void assign(uint32_t Flag, uint32_t Value) {
    Out.emit(Op::OpStore, {Flags[Flag], Out.integer(Value)});
  }

  // Each of these takes a guest's block or, failing that, a flag.

  Id condition(uint32_t Block, uint32_t Flag, uint32_t Value) {
    return Block != NoBlock
               ? Out.emitCondition(Block, Value)
               : Out.emitTest(Op::OpIEqual,
                              {Out.emitLoad(Flags[Flag]), Out.integer(Value)});
  }
  Id selector(uint32_t Block, uint32_t Flag) {
    return Block != NoBlock  ? Out.emitSelector(Block)
           : Flag != NoBlock ? Out.emitLoad(Flags[Flag])
                             : Out.integer(0);
  }
  uint32_t literal(uint32_t Block, uint32_t Value) const {
    return Block != NoBlock ? Out.labelOfCase(Block, Value) : Value;
  }

  void emitTerminator(const spvs_graph_block &Block) {
    if (Block.terminator == SPVS_GRAPH_LEAVE)
      return Out.emitEnding(Block.branch_of);
    if (Block.terminator == SPVS_GRAPH_UNREACHABLE)
      return Out.emit(Op::OpUnreachable);
    Op Opcode = Op::OpBranch;
    Words Operands{Labels[Block.edges[Block.edge_count - 1].to]};
    if (Block.heads == SPVS_GRAPH_SWITCH) {
      Opcode = Op::OpSwitch;
      Operands.insert(Operands.begin(), selector(Block.branch_of, Block.flag));
      for (const spvs_graph_edge &Case :
           ArrayRef(Block.cases, Block.case_count))
        Operands.insert(Operands.end(), {literal(Block.branch_of, Case.value),
                                         Labels[Case.to]});
    } else if (Block.edge_count == 2) {
      Opcode = Op::OpBranchConditional;
      Operands.insert(Operands.begin(), {condition(Block.branch_of, Block.flag,
                                                   Block.edges[0].value),
                                         Labels[Block.edges[0].to]});
    }
    if (Block.heads == SPVS_GRAPH_LOOP)
      Out.emit(Op::OpLoopMerge,
               {Labels[Block.merge], Labels[Block.continue_target], 0});
    else if (Block.heads != SPVS_GRAPH_PLAIN)
      Out.emit(Op::OpSelectionMerge, {Labels[Block.merge], 0});
    Out.emit(Opcode, Operands);
  }

  void emitIf(const spvs_graph_statement &If, Id BreakTo, Id ContinueTo) {
    Id Holds = condition(If.block, If.flag, If.value);
    Id Merge = Out.newId(), Then = Out.newId();
    Id Else = If.otherwise ? Out.newId() : Merge;
    Out.emit(Op::OpSelectionMerge, {Merge, 0});
    Out.emit(Op::OpBranchConditional,
             {Holds, If.negated ? Else : Then, If.negated ? Then : Else});
    for (auto [Label, Arm] :
         {std::pair(Then, If.body), std::pair(Else, If.otherwise)})
      if (Label != Merge) {
        Out.startBlock(Label);
        emitList(Arm, BreakTo, ContinueTo);
        Out.jumpIfOpen(Merge);
      }
    Out.startBlock(Merge);
  }

  void emitLoop(const spvs_graph_statement &Loop) {
    Id Header = Out.newId(), Merge = Out.newId(), Continue = Out.newId();
    Out.startBlock(Header);
    Out.emit(Op::OpLoopMerge, {Merge, Continue, 0});
    Out.startBlock(Out.newId());
    emitList(Loop.body, Merge, Continue);
    Out.startBlock(Continue);
    Out.emit(Op::OpBranch, {Header});
    Out.startBlock(Merge);
  }

  void emitSwitch(const spvs_graph_statement &Switch) {
    ArrayRef<spvs_graph_case> Cases(Switch.cases, Switch.case_count);
    auto Starts =
        llvm::map_to_vector(Cases, [&](auto &) { return Out.newId(); });
    Words Operands{selector(Switch.block, Switch.flag), Starts.back()};
    for (auto [Case, Start] : llvm::zip(Cases, Starts))
      for (uint32_t Value : ArrayRef(Case.values, Case.value_count))
        Operands.insert(Operands.end(), {literal(Switch.block, Value), Start});
    Id Merge = Out.newId();
    Out.emit(Op::OpSelectionMerge, {Merge, 0});
    Out.emit(Op::OpSwitch, Operands);
    for (auto [Case, Start] : llvm::zip(Cases, Starts)) {
      Out.startBlock(Start);
      emitList(Case.body, Merge, NoId);
      // A case whose last statement is an if or a loop may end in a merge block
      // that nothing reaches.
      Out.jumpIfOpen(Merge);
    }
    Out.startBlock(Merge);
  }

  Translation &Out;
  const spvs_graph_result &Result;
  std::vector<Id> Flags;
  std::vector<Id> Labels;
};

} // namespace

Translated translate(const Words &Guest, View Emitted, uint32_t Rules,
                     uint32_t Options) {
  Translation Out(Guest);
  std::vector<spvs_graph_input_block> Blocks = Out.inputBlocks();
  spvs_graph_policy Policy = SPVS_GRAPH_POLICY_INIT;
  Policy.rules = Rules;
  Policy.options = Options | SPVS_GRAPH_VERIFY |
                   (Emitted == View::Tree ? SPVS_GRAPH_BUILD_TREE : 0);
  spvs_graph_result *Result = nullptr;
  if (spvs_graph_status Status = spvs_graph_structurize(
          Blocks.data(), Blocks.size(), &Policy, &Result))
    return {Status};
  ResultEmitter Emitter(Out, *Result);
  if (Emitted == View::Tree)
    Emitter.emitList(Result->tree, NoId, NoId);
  else
    Emitter.emitBlocks();
  uint32_t Flags = Result->flag_count;
  spvs_graph_free(Result);
  return {SPVS_GRAPH_SUCCESS, Out.finish(), Flags};
}

ArrayRef<uint32_t> samplePolicies() {
  constexpr uint32_t Risky = SPVS_GRAPH_ALLOW_RISKY_SHAPES;
  static constexpr uint32_t Policies[] = {
      0,
      Risky,
      Risky | SPVS_GRAPH_NO_MESA_WORKAROUND,
      Risky | SPVS_GRAPH_NO_ONE_CASE_SWITCH | SPVS_GRAPH_NO_CONTINUE,
      Risky | SPVS_GRAPH_NO_FALLTHROUGH | SPVS_GRAPH_NO_RUN_ONCE_LOOP,
      Risky | SPVS_GRAPH_NO_LOOP_EXIT_FROM_SWITCH | SPVS_GRAPH_EMPTY_CONTINUE,
      Risky | SPVS_GRAPH_NO_SWITCH,
      SPVS_GRAPH_NO_ONE_CASE_SWITCH | SPVS_GRAPH_NO_FALLTHROUGH |
          SPVS_GRAPH_NO_LOOP_EXIT_FROM_SWITCH | SPVS_GRAPH_PLAIN_CONTINUE,
      SPVS_GRAPH_PORTABLE,
      SPVS_GRAPH_NO_RUN_ONCE_LOOP | SPVS_GRAPH_LOOP_EXITS_INSIDE,
      SPVS_GRAPH_NO_SWITCH | SPVS_GRAPH_NO_CONTINUE,
      SPVS_GRAPH_NO_EARLY_EXIT,
      SPVS_GRAPH_NO_EARLY_EXIT | SPVS_GRAPH_NO_SWITCH |
          SPVS_GRAPH_LOOP_EXITS_AFTER};
  return Policies;
}

} // namespace structurize::test

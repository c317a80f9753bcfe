// Serializes a spirv.module with MLIR's serializer, and works around its gaps.
//
// That serializer knows none of our early exits, and silently changes the
// meaning of some code:
//
// - If two edges of one branch pass different values to a block, it writes one
//   value for both.
// - It writes one word for a 64-bit case of a switch.
// - It moves a variable to the first block together with its initializer, which
//   then runs only once.
//
// So it is given flat functions that have none of these. What it must not see,
// the merges and the true cases, is withheld and patched into its words
// afterwards. For example, a switch on a 64-bit %x that heads a selection:
//
//   as serialized                    as patched
//     %n = OpUConvert %uint %x         OpSelectionMerge %merge None
//     OpSwitch %n %d 0 %a 0 %b         OpSwitch %x %d 1 %a 4294967296 %b
//
// The serializer keeps the order of each terminator's successors. So walking
// the ops and the words side by side tells which label each block has got.

#include "api/SpirvModule.h"

#include "api/SourceLines.h"
#include "api/SpecConstantLiterals.h"
#include "lift/NormalizeEdges.h"
#include "passes/OpenFunctions.h"
#include "passes/SpecConstantOperations.h"
#include "spirv/edit/Patch.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/Regions.h"
#include "target/spirv/lift/SpirvTarget.h"
#include "target/spirv/write/ModuleWriter.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "mlir/Transforms/RegionUtils.h"

namespace structurize {

namespace {
/// What the serializer is not told of a function.
struct WithheldControlFlow {
  /// Merge blocks and continue targets that nothing reaches are null.
  MergeTable Merges;
  /// For each block whose switch has a placeholder for a selector, the true
  /// cases.
  DenseMap<Block *, SmallVector<APInt>> Cases;
};
} // namespace

/// Replaces Switch by one on a 32-bit conversion of its selector, with zero for
/// every case, and returns the true cases.
static SmallVector<APInt> withholdCases(spirv::SwitchOp Switch) {
  SmallVector<APInt> Cases = caseLiterals(Switch);
  OpBuilder Builder(Switch);
  Value Narrow = spirv::UConvertOp::create(
      Builder, Switch.getLoc(), Builder.getI32Type(), Switch.getSelector());
  createSwitch(Builder, Switch.getLoc(), Narrow,
               SmallVector<APInt>(Cases.size(), APInt(32, 0)),
               getJumps(Switch));
  Switch.erase();
  return Cases;
}

/// Replaces the initializer by a store, which stays where the variable was.
static void storeInitializer(spirv::VariableOp Variable) {
  OpBuilder Builder(Variable->getNextNode());
  spirv::StoreOp::create(Builder, Variable.getLoc(), Variable,
                         Variable.getInitializer());
  Variable.getInitializerMutable().clear();
}

/// The serializer knows no op of the companion dialect. This replaces those
/// that our passes add to a function of upstream ops.
static void replaceCompanionOps(FuncOp Function) {
  mlir::IRRewriter Rewriter(Function.getContext());
  Function.walk([&](NullOp Null) {
    Rewriter.setInsertionPoint(Null);
    if (mlir::TypedAttr Zero = Rewriter.getZeroAttr(Null.getType()))
      Rewriter.replaceOpWithNewOp<spirv::ConstantOp>(Null, Null.getType(),
                                                     Zero);
  });
  Function.walk([&](InstOp Inst) {
    Rewriter.setInsertionPoint(Inst);
    if (opcodeOf(Inst) == Op::OpCopyObject && Inst->getNumResults() == 1 &&
        llvm::equal(Inst->getOperandTypes(), Inst->getResultTypes())) {
      Rewriter.replaceOp(Inst, Inst->getOperands());
    } else if (isScalarArithmetic(Inst)) {
      // The dialect has an op for this, whose verifier is stricter about signs
      // than SPIR-V. The serializer does not run it.
      Rewriter.replaceOp(
          Inst, Rewriter.create(Inst.getLoc(),
                                Rewriter.getStringAttr(
                                    "spirv." + opcodeName(opcodeOf(Inst))),
                                Inst->getOperands(), Inst->getResultTypes()));
    }
  });
}

static Expected<WithheldControlFlow> flattenForSerializer(FuncOp Function) {
  HiddenSpecConstantOperations Hidden(Function);
  if (Error E = openForeignFunction(Function))
    return E;
  auto IsTooLong = [](spirv::SwitchOp Switch) {
    return Switch.getTargets().size() > limits::SwitchCases
               ? mlir::WalkResult::interrupt()
               : mlir::WalkResult::advance();
  };
  if (Function.walk(IsTooLong).wasInterrupted())
    return fail(Fault::InvalidInput, "a spirv.Switch has more than " +
                                         Twine(limits::SwitchCases) + " cases");
  MergeTable Merges = flattenRegions(Function);
  mlir::IRRewriter Rewriter(Function.getContext());
  (void)mlir::eraseUnreachableBlocks(Rewriter, Function->getRegions());
  DenseSet<Block *> Live(llvm::from_range,
                         llvm::make_pointer_range(Function.getBody()));
  WithheldControlFlow Withheld;
  for (auto &[Header, Construct] : Merges)
    if (Live.contains(Header)) {
      for (Block **Target : {&Construct.Merge, &Construct.Continue})
        *Target = Live.contains(*Target) ? *Target : nullptr;
      Withheld.Merges[Header] = std::move(Construct);
    }

  SpirvTarget Target(Function, MergeTable());
  for (Block &B : Function.getBody()) {
    if (Jumps Edges = getJumps(&B.back());
        separateParallelEdges(Edges, ParallelEdges::WithoutOperands, Target))
      setJumps(&B.back(), Edges);
    if (auto Switch = dyn_cast<spirv::SwitchOp>(B.back());
        Switch && !Switch.getSelector().getType().isInteger(32))
      Withheld.Cases[&B] = withholdCases(Switch);
    for (auto Variable : B.getOps<spirv::VariableOp>())
      if (Variable.getInitializer() && !B.isEntryBlock())
        storeInitializer(Variable);
  }
  replaceCompanionOps(Function);
  return Withheld;
}

/// For each block of Flat, the node of F that it was serialized to.
static DenseMap<Block *, Node> pairBlocks(FuncOp Flat, const Module &M,
                                          const Function &F) {
  DenseMap<Block *, Node> NodeOf{{&Flat.front(), FirstNode}};
  for (SmallVector<Block *> Worklist{&Flat.front()}; !Worklist.empty();) {
    Block *From = Worklist.pop_back_val();
    for (auto [To, Label] :
         llvm::zip(From->getSuccessors(),
                   M.targets(F.Blocks[NodeOf[From]].terminator())))
      if (NodeOf.try_emplace(To, M.block(F, Label)).second)
        Worklist.push_back(To);
  }
  return NodeOf;
}

/// Undoes withholdCases, in the words.
static void restoreCases(const Instruction &Switch, ArrayRef<APInt> Cases,
                         const Module &M, Patch &Edits) {
  const Instruction &Conversion = *M.definition(Switch.id(1));
  bool IsSigned = (*M.definition(M.typeOf(Conversion.id(3))))[3] != 0;
  SmallVector<uint32_t> Operands{Conversion[3], Switch[2]};
  for (auto [Index, Case] : llvm::enumerate(Cases)) {
    appendLiteral(Operands, Case, IsSigned);
    Operands.push_back(Switch[4 + 2 * Index]);
  }
  Edits.erase(Conversion);
  Edits.erase(Switch);
  appendInstruction(Edits.replacement(Switch), Op::OpSwitch, Operands);
}

static void restoreWithheld(FuncOp Flat, const WithheldControlFlow &Withheld,
                            const Module &M, const Function &F, Patch &Edits) {
  DenseMap<Block *, Node> NodeOf = pairBlocks(Flat, M, F);
  // A merge instruction must name a block even where nothing reaches it.
  auto LabelOf = [&](Block *Target) {
    if (Target)
      return F.Blocks[NodeOf.at(Target)].Label;
    Id Label = Edits.additions().freshId();
    appendInstruction(Edits.before(F.All.back()), Op::OpLabel, {Label});
    appendInstruction(Edits.before(F.All.back()), Op::OpUnreachable, {});
    return Label;
  };
  for (Block &Header : Flat.getBody()) {
    const Instruction &Branch = F.Blocks[NodeOf.at(&Header)].terminator();
    if (auto Cases = Withheld.Cases.find(&Header);
        Cases != Withheld.Cases.end())
      restoreCases(Branch, Cases->second, M, Edits);
    auto It = Withheld.Merges.find(&Header);
    if (It == Withheld.Merges.end())
      continue;
    const MergeInstruction &Construct = It->second;
    SmallVector<uint32_t> Operands{LabelOf(Construct.Merge)};
    if (Construct.IsLoop)
      Operands.push_back(LabelOf(Construct.Continue));
    llvm::append_range(Operands, Construct.Control);
    appendInstruction(Edits.before(Branch),
                      Construct.IsLoop ? Op::OpLoopMerge : Op::OpSelectionMerge,
                      Operands);
  }
}

/// The one spirv.module under the root, verified and fit to be serialized.
static Expected<spirv::ModuleOp> findSpirvModule(const MlirState &Ir) {
  SmallVector<spirv::ModuleOp> Modules;
  Ir.root()->walk([&](spirv::ModuleOp Nested) { Modules.push_back(Nested); });
  if (Modules.empty())
    return fail(Fault::InvalidInput,
                "this MLIR holds no spirv.module, and was not written by "
                "--emit=mlir; put its functions into a spirv.module");
  if (Modules.size() > 1)
    return fail(Fault::InvalidInput,
                "this MLIR holds " + Twine(Modules.size()) +
                    " spirv.module ops, and an output is one module; give "
                    "each its own file");
  if (failed(mlir::verify(Modules[0])))
    return fail(Fault::InvalidInput, Ir.firstError());
  if (!Modules[0].getVceTriple())
    return fail(
        Fault::InvalidInput,
        "the spirv.module names no version and capabilities; add "
        "`requires #spirv.vce<...>`, or run mlir-opt --spirv-update-vce");
  return Modules[0];
}

Expected<Words> serializeSpirvModule(const MlirState &Ir) {
  Expected<spirv::ModuleOp> Source = findSpirvModule(Ir);
  if (!Source)
    return Source.takeError();
  SmallVector<FuncOp> Bodies = functionsIn(*Source);
  std::vector<WithheldControlFlow> Withheld(Bodies.size());
  for (auto [Body, BodyWithheld] : llvm::zip(Bodies, Withheld))
    if (Error E = flattenForSerializer(Body).moveInto(BodyWithheld))
      return E;

  SmallVector<uint32_t, 0> Binary;
  SourceLines Lines(*Source);
  if (failed(spirv::serialize(*Source, Binary,
                              {.emitDebugInfo = !Lines.isEmpty()})))
    return fail(Fault::InvalidInput,
                "MLIR cannot serialize it: " + Ir.firstError());
  Expected<Module> M = Module::parse({Binary.begin(), Binary.end()});
  if (M && !Lines.isEmpty())
    M = Module::parse(Lines.restore(*M));
  if (std::optional<Words> Restored =
          M ? restoreSpecConstantLiterals(*M, *Source) : std::nullopt)
    M = Module::parse(std::move(*Restored));
  if (!M)
    return M.takeError();
  Patch Edits(*M);
  auto HasBody = [](const Function &F) { return !F.Blocks.empty(); };
  for (auto [Body, BodyWithheld, F] : llvm::zip(
           Bodies, Withheld, llvm::make_filter_range(M->functions(), HasBody)))
    restoreWithheld(Body, BodyWithheld, *M, F, Edits);
  return Edits.write();
}

} // namespace structurize

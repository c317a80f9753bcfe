// MLIR's serializer knows none of our early exits, and changes the meaning of
// some code in silence. It writes one value for two edges that pass a block
// different ones, one word for a 64-bit case, and a variable's initializer in
// the first block. So it gets flat functions that are free of those, and the
// merge instructions and true cases are put into its words afterwards.

#include "api/SpirvModule.h"

#include "ir/Jumps.h"
#include "ir/Regions.h"
#include "mend/Patch.h"
#include "passes/OpenFunctions.h"
#include "write/ModuleWriter.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "mlir/Transforms/RegionUtils.h"

namespace structurize {

static void separateEdges(Operation *Branch) {
  Jumps Edges = getJumps(Branch);
  DenseSet<Block *> Seen;
  bool Changes = false;
  for (Jump &Own : Edges)
    if (!Seen.insert(Own.Target).second && !Own.Arguments.empty()) {
      Own = {createForwarder(Own, Own.Target), {}};
      Changes = true;
    }
  if (Changes)
    setJumps(Branch, Edges);
}

namespace {
/// What the serializer is not told of a function.
struct Withheld {
  /// Merge blocks and continue targets that nothing reaches are null.
  MergeTable Merges;
  /// The cases of each switch that tests a conversion in place of its selector.
  DenseMap<Block *, SmallVector<APInt>> Cases;
};
} // namespace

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

static void storeInitializer(spirv::VariableOp Variable) {
  OpBuilder Builder(Variable->getNextNode());
  spirv::StoreOp::create(Builder, Variable.getLoc(), Variable,
                         Variable.getInitializer());
  Variable.getInitializerMutable().clear();
}

static Expected<Withheld> flatten(FuncOp Function) {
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
  Withheld Kept;
  for (auto &[Header, Own] : Merges)
    if (Live.contains(Header)) {
      for (Block **Named : {&Own.Merge, &Own.Continue})
        *Named = Live.contains(*Named) ? *Named : nullptr;
      Kept.Merges[Header] = std::move(Own);
    }

  for (Block &B : Function.getBody()) {
    if (B.getNumSuccessors() > 1)
      separateEdges(B.getTerminator());
    if (auto Switch = dyn_cast<spirv::SwitchOp>(B.back());
        Switch && !Switch.getSelector().getType().isInteger(32))
      Kept.Cases[&B] = withholdCases(Switch);
    for (auto Variable : B.getOps<spirv::VariableOp>())
      if (Variable.getInitializer() && !B.isEntryBlock())
        storeInitializer(Variable);
  }
  Function.walk([&](NullOp Null) {
    Rewriter.setInsertionPoint(Null);
    if (mlir::TypedAttr Zero = Rewriter.getZeroAttr(Null.getType()))
      Rewriter.replaceOpWithNewOp<spirv::ConstantOp>(Null, Null.getType(),
                                                     Zero);
  });
  return Kept;
}

/// Walks the two graphs side by side.
static DenseMap<Block *, Node> pairBlocks(FuncOp Flat, const Module &M,
                                          const Function &F) {
  DenseMap<Block *, Node> Twins{{&Flat.front(), FirstNode}};
  for (SmallVector<Block *> Work{&Flat.front()}; !Work.empty();) {
    Block *From = Work.pop_back_val();
    for (auto [To, Label] :
         llvm::zip(From->getSuccessors(),
                   M.targets(F.Blocks[Twins[From]].terminator())))
      if (Twins.try_emplace(To, M.block(F, Label)).second)
        Work.push_back(To);
  }
  return Twins;
}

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
  appendInstruction(Edits.instead(Switch), Op::OpSwitch, Operands);
}

static void restore(FuncOp Flat, const Withheld &Kept, const Module &M,
                    const Function &F, Patch &Edits) {
  DenseMap<Block *, Node> Twins = pairBlocks(Flat, M, F);
  auto LabelOf = [&](Block *Named) {
    if (Named)
      return F.Blocks[Twins.at(Named)].Label;
    Id Label = Edits.added().freshId();
    appendInstruction(Edits.before(F.All.back()), Op::OpLabel, {Label});
    appendInstruction(Edits.before(F.All.back()), Op::OpUnreachable, {});
    return Label;
  };
  for (Block &Header : Flat.getBody()) {
    const Instruction &Branch = F.Blocks[Twins.at(&Header)].terminator();
    if (auto Cases = Kept.Cases.find(&Header); Cases != Kept.Cases.end())
      restoreCases(Branch, Cases->second, M, Edits);
    auto Found = Kept.Merges.find(&Header);
    if (Found == Kept.Merges.end())
      continue;
    const MergeInstruction &Own = Found->second;
    SmallVector<uint32_t> Operands{LabelOf(Own.Merge)};
    if (Own.IsLoop)
      Operands.push_back(LabelOf(Own.Continue));
    llvm::append_range(Operands, Own.Control);
    appendInstruction(Edits.before(Branch),
                      Own.IsLoop ? Op::OpLoopMerge : Op::OpSelectionMerge,
                      Operands);
  }
}

static Expected<spirv::ModuleOp> findModule(Operation *Root,
                                            const std::string &Complaint) {
  SmallVector<spirv::ModuleOp> Found;
  Root->walk([&](spirv::ModuleOp Own) { Found.push_back(Own); });
  if (Found.empty())
    return fail(Fault::InvalidInput,
                "this MLIR holds no spirv.module, and was not written by "
                "--emit=mlir; put its functions into a spirv.module");
  if (Found.size() > 1)
    return fail(Fault::InvalidInput,
                "this MLIR holds " + Twine(Found.size()) +
                    " spirv.module ops, and an output is one module; give "
                    "each its own file");
  if (failed(mlir::verify(Found[0])))
    return fail(Fault::InvalidInput, Complaint);
  if (!Found[0].getVceTriple())
    return fail(
        Fault::InvalidInput,
        "the spirv.module names no version and capabilities; add "
        "`requires #spirv.vce<...>`, or run mlir-opt --spirv-update-vce");
  return Found[0];
}

Expected<Words> serializeSpirvModule(Operation *Root,
                                     const std::string &Complaint) {
  Expected<spirv::ModuleOp> Source = findModule(Root, Complaint);
  if (!Source)
    return Source.takeError();
  SmallVector<FuncOp> Bodies = functionsIn(*Source);
  std::vector<Withheld> Kept(Bodies.size());
  for (auto [Body, Own] : llvm::zip(Bodies, Kept))
    if (Error E = flatten(Body).moveInto(Own))
      return E;

  SmallVector<uint32_t, 0> Binary;
  if (failed(spirv::serialize(*Source, Binary)))
    return fail(Fault::InvalidInput, "MLIR cannot serialize it: " + Complaint);
  Expected<Module> M = Module::parse({Binary.begin(), Binary.end()});
  if (!M)
    return M.takeError();
  Patch Edits(*M);
  auto HasBody = [](const Function &F) { return !F.Blocks.empty(); };
  for (auto [Body, Own, F] : llvm::zip(
           Bodies, Kept, llvm::make_filter_range(M->functions(), HasBody)))
    restore(Body, Own, *M, F, Edits);
  return Edits.write();
}

} // namespace structurize

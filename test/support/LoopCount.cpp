// Reads the heads of loops in a source text, and their blocks in a module.

#include "support/LoopCount.h"

#include "support/Compilers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace structurize::test {

LoopCount countLoopsInText(StringRef Text) {
  llvm::Regex Loop(R"(^ *(\[loop\] )?(for \(|while \(|do( |$)))");
  llvm::Regex Tests(R"((for \([^;]*;|while \()[^;]* (<|<=|>|>=|==|!=) )");
  LoopCount Count;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Count.All += Loop.match(Line) ? 1 : 0;
    Count.TestFirst += Loop.match(Line) && Tests.match(Line) ? 1 : 0;
  }
  return Count;
}

/// Whether the loop never reaches its continue target. Such a loop exists only
/// to turn forward jumps into breaks.
static bool runsOnce(const Module &M, const Function &F,
                     const Instruction &Merge) {
  return F.Graph.predecessors(M.block(F, Merge.id(2))).empty();
}

LoopCount countPrintedLoops(const Words &Binary) {
  LoopCount Count = countLoopsInText(printGlsl(Binary));
  Module M = llvm::cantFail(Module::parse(Binary));
  for (const Function &F : M.functions())
    Count.All -= llvm::count_if(F.All, [&](const Instruction &I) {
      return I.is(Op::OpLoopMerge) && runsOnce(M, F, I);
    });
  return Count;
}

/// Whether each instruction of the header, other than a phi, has exactly one
/// use, which is in the header too.
static bool isOneExpression(const Module &M, const Function &F,
                            const BasicBlock &Header) {
  DenseMap<Id, SmallVector<Node, 1>> Users;
  for (const Instruction &I : F.All)
    for (uint16_t Word : M.idOperands(I))
      Users[I.id(Word)].push_back(I.InBlock);
  return llvm::all_of(Header.Body.drop_back(2), [&](const Instruction &I) {
    return I.is(Op::OpPhi) ||
           (I.Result != 0 && ArrayRef(Users[I.Result]) == ArrayRef(I.InBlock));
  });
}

LoopCount countLoopsByShape(const Words &Binary) {
  Module M = llvm::cantFail(Module::parse(Binary));
  LoopCount Count;
  for (const Instruction &Entry : M.globals()) {
    if (!Entry.is(Op::OpEntryPoint))
      continue;
    const Function &F = *M.function(Entry.id(2));
    for (const Instruction &Merge : F.All) {
      if (!Merge.is(Op::OpLoopMerge) || runsOnce(M, F, Merge))
        continue;
      const BasicBlock &Header = F.Blocks[Merge.InBlock];
      ++Count.All;
      if (Header.terminator().is(Op::OpBranchConditional) &&
          llvm::is_contained(M.targets(Header.terminator()), Merge.id(1)) &&
          !F.Blocks[M.block(F, Merge.id(1))].Body.front().is(Op::OpPhi) &&
          F.Blocks[M.block(F, Merge.id(2))].terminator().is(Op::OpBranch) &&
          isOneExpression(M, F, Header))
        ++Count.TestFirst;
    }
  }
  return Count;
}

} // namespace structurize::test

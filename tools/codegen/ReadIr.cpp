// Parses and verifies LLVM IR, and explains each refusal to the user.

#include "ReadIr.h"

#include "codegen/LoopNest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Triple.h"

namespace tool {

using namespace llvm;

static const char *const LinkedLlvm = "LLVM " LLVM_VERSION_STRING;

static bool holdsBitcode(MemoryBufferRef File) {
  StringRef Bytes = File.getBuffer();
  return Bytes.size() >= 4 && isBitcode(Bytes.bytes_begin(), Bytes.bytes_end());
}

/// The major version of the LLVM that wrote the file, or zero if it does not
/// say. Text has that only in clang's llvm.ident. Text from a newer LLVM may
/// not parse, so its lines are searched instead.
static unsigned releaseOf(MemoryBufferRef File) {
  std::string Producer;
  StringRef Rest;
  if (holdsBitcode(File)) {
    consumeError(getBitcodeProducerString(File).moveInto(Producer));
    if (StringRef(Producer).starts_with("LLVM"))
      Rest = StringRef(Producer).drop_front(4);
  } else {
    Regex Ident(R"(^![0-9]+ = !\{!"[^"]*clang version ([0-9]+))");
    SmallVector<StringRef, 2> Groups;
    for (StringRef Line : split(File.getBuffer(), '\n'))
      if (Line.contains("clang version ") && Ident.match(Line, &Groups))
        Rest = Groups[1];
  }
  unsigned Major = 0;
  return Rest.consumeInteger(10, Major) ? 0 : Major;
}

static Error checkTarget(const Triple &Target) {
  if (Target.isSPIRV())
    return Error::success();
  return createStringError(
      (Target.empty() ? Twine("this LLVM IR names no target")
                      : "this LLVM IR is for the target " + Target.str()) +
      "; compile it for a SPIR-V target, such as spirv64 or "
      "spirv1.6-unknown-vulkan1.3-compute");
}

static Expected<std::unique_ptr<Module>> parse(MemoryBufferRef File,
                                               LLVMContext &Context) {
  if (holdsBitcode(File)) {
    auto Parsed = parseBitcodeFile(File, Context);
    if (!Parsed)
      return createStringError(
          Twine(LinkedLlvm) +
          " cannot read this bitcode: " + toString(Parsed.takeError()));
    return Parsed;
  }
  SMDiagnostic Diagnostic;
  if (std::unique_ptr<Module> Parsed = parseAssembly(File, Diagnostic, Context))
    return Parsed;
  return createStringError("line " + Twine(Diagnostic.getLineNo()) + ": " +
                           LinkedLlvm +
                           " cannot read this IR: " + Diagnostic.getMessage());
}

/// A prefix for a message that names the first function that the verifier
/// rejects. It is empty if the fault is outside all functions.
static std::string placeOfFault(const Module &M) {
  for (const Function &F : M)
    if (!F.isDeclaration() && verifyFunction(F))
      return ("function '" + F.getName() + "': ").str();
  return "";
}

/// LLVM's rules put a loop's token before the other convergent operations of
/// its block. When the optimizer finds that a loop never repeats, it keeps the
/// token and merges blocks in front of it. Splitting them again changes no
/// meaning, and leaves the verifier to judge the token by its cycles.
static void startBlocksAtLoopTokens(Function &F) {
  SmallVector<Instruction *> LateTokens;
  for (BasicBlock &Block : F) {
    bool FollowsConvergent = false;
    for (Instruction &I : Block)
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isConvergent())
        if (std::exchange(FollowsConvergent, true) && Block.getTerminator() &&
            Call->getIntrinsicID() == Intrinsic::experimental_convergence_loop)
          LateTokens.push_back(Call);
  }
  for (Instruction *Token : reverse(LateTokens))
    Token->getParent()->splitBasicBlock(Token);
}

static Error verify(Module &M) {
  std::string Report;
  raw_string_ostream Out(Report);
  bool HasBrokenDebugInfo = false;
  if (!verifyModule(M, &Out, &HasBrokenDebugInfo)) {
    if ((HasBrokenDebugInfo ||
         getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION) &&
        StripDebugInfo(M))
      errs() << "the debug information is invalid, and is ignored\n";
    return Error::success();
  }
  StringRef Rule = StringRef(Report).split('\n').first.rtrim(".!");
  // The verifier reports only text. After the rule, it prints the values that
  // break it, and those show whether a token is at fault.
  if (!StringRef(Report).contains("convergence"))
    return createStringError(placeOfFault(M) +
                             "LLVM's verifier rejects this IR: " + Rule);
  return createStringError(placeOfFault(M) + "a convergence token is " +
                           (StringRef(Report).contains("token poison")
                                ? Twine("poison")
                                : "ill-formed (" + Rule + ")") +
                           "; " + structurize::codegen::TokenAdvice);
}

Expected<std::unique_ptr<Module>> readIr(MemoryBufferRef File,
                                         LLVMContext &Context) {
  if (unsigned Release = releaseOf(File); Release > LLVM_VERSION_MAJOR)
    return createStringError("this IR is from LLVM " + Twine(Release) +
                             ", which is newer than the code generator's " +
                             LinkedLlvm + "; compile it with clang " +
                             Twine(LLVM_VERSION_MAJOR) + " or older");
  Expected<std::unique_ptr<Module>> M = parse(File, Context);
  if (!M)
    return M;
  if (Error E = checkTarget((*M)->getTargetTriple()))
    return E;
  for (Function &F : **M)
    startBlocksAtLoopTokens(F);
  if (Error E = verify(**M))
    return E;
  return M;
}

} // namespace tool

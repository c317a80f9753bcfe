// Writes and reads MLIR text. docs/mlir.md describes that of --emit=mlir.

#include "api/Workspace.h"

#include "api/Options.h"
#include "api/SpirvModule.h"
#include "ir/Origins.h"
#include "ir/TextDepth.h"
#include "ir/ValueRules.h"
#include "passes/OpenFunctions.h"
#include "support/Limits.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

namespace structurize {

static constexpr llvm::StringLiteral FormatAttribute = "structurize.format";
static constexpr int FormatVersion = 1;

Expected<std::string> Workspace::print(const Module &M) {
  SmallVector<int32_t> Rest;
  const uint32_t *Copied = M.words().begin();
  for (const Function &F : M.functions()) {
    Rest.append(Copied, F.Head.back().words().end());
    Copied = F.All.back().Begin;
  }
  Rest.append(Copied, M.words().end());
  mlir::Builder Builder(Context.get());
  Holder.get()->setAttr(FormatAttribute,
                        Builder.getI32IntegerAttr(FormatVersion));
  Holder.get()->setAttr(WordsAttribute, Builder.getDenseI32ArrayAttr(Rest));
  for (const Lifted &Each : Functions) {
    closeRegions(Each.Body);
    if (Error E = verify(M, Each, Form::Closed, "closing"))
      return E;
  }

  // MLIR's own syntax cannot say all that an op can hold, such as a 64-bit case
  // whose top bit is set. The generic syntax can.
  auto Flags = mlir::OpPrintingFlags()
                   .enableDebugInfo()
                   .assumeVerified()
                   .useLocalScope();
  std::string Why;
  for (bool IsGeneric : {false, true}) {
    std::string Text;
    llvm::raw_string_ostream Out(Text);
    Holder->print(Out, Flags.printGenericOpForm(IsGeneric));
    Out << "\n";
    if (Text.size() > limits::InputBytes)
      return fail(Fault::Unsupported,
                  "its MLIR text would be larger than the " +
                      Twine(limits::InputBytes >> 20) +
                      " MiB that can be read");
    ContextCache Private;
    Why = Workspace(Own, Private, 0, Detail::Whole).findUnreadable(Text);
    if (Why.empty())
      return Text;
  }
  return fail(Fault::Unsupported,
              "its MLIR text could not be read back: " + Why);
}

std::string Workspace::findUnreadable(StringRef Text) {
  if (std::optional<std::string> Why = findExcessiveNesting(Text))
    return *Why;
  Holder = mlir::parseSourceString<mlir::ModuleOp>(
      Text, mlir::ParserConfig(Context.get(), /*verifyAfterParse=*/false));
  return Holder && succeeded(mlir::verify(*Holder)) ? "" : Complaint;
}

static bool usesOtherDialect(StringRef Complaint) {
  return Complaint.contains("custom op") && !Complaint.contains("'spirv.");
}

Expected<Words> Workspace::writeText(StringRef Text, TextUse Use) {
  if (std::optional<std::string> Why = findExcessiveNesting(Text))
    return fail(Fault::InvalidInput, *Why);
  // What stands around a spirv.module is not looked at.
  Context.get()->allowUnregisteredDialects(!Text.contains(FormatAttribute));
  Holder = mlir::parseSourceString<mlir::ModuleOp>(
      Text, mlir::ParserConfig(Context.get(), /*verifyAfterParse=*/false));
  if (!Holder)
    return fail(Fault::InvalidInput,
                StringRef(Complaint).rtrim() +
                    (usesOtherDialect(Complaint)
                         ? "; for dialects other than spirv, pipe the "
                           "text through spirv-structurize-opt "
                           "--mlir-print-op-generic"
                         : ""));

  auto Format = Holder.get()->getAttrOfType<mlir::IntegerAttr>(FormatAttribute);
  if (!hasModuleWords(*Holder) || !Format)
    return serializeSpirvModule(*Holder, Complaint);
  if (Format.getValue() != FormatVersion)
    return fail(Fault::InvalidInput,
                "this MLIR is in a newer release's format");
  if (failed(mlir::verify(*Holder)))
    return fail(Fault::InvalidInput, Complaint);
  Expected<Module> M = parseModuleWords(*Holder, maxBoundOf(Own.Options));
  if (!M)
    return M.takeError();

  for (FuncOp Function : functionsIn(*Holder)) {
    Id Result = idAt(Function.getLoc());
    if (!M->function(Result))
      return fail(
          Fault::InvalidInput,
          "@" + printable(Function.getName()) +
              " has lost the locations that hold its ids; print it with "
              "--mlir-print-debuginfo");
    // The constructs that the text has are kept; --force and --form apply
    // afterwards.
    Functions.push_back({Function, Result});
    std::vector<Remark> Warnings;
    noteTraits(Function, typesOf(*M).decorations());
    Error Outcome = openForeignFunction(Function);
    if (!Outcome && Use == TextUse::Lifted)
      Outcome = liftFunction(Function, flattenForLifting(Function),
                             liftOptionsOf(Own.Options), Warnings);
    if (Error E = Own.report(*M, Result, std::move(Outcome), Warnings))
      return E;
  }
  return write(*M);
}

} // namespace structurize

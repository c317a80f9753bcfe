// Reads and writes MLIR text.

#include "api/MlirText.h"

#include "api/Options.h"
#include "api/SpirvModule.h"
#include "passes/OpenFunctions.h"
#include "support/Limits.h"
#include "target/spirv/ir/Origins.h"
#include "target/spirv/ir/TextDepth.h"
#include "target/spirv/ir/ValueRules.h"
#include "target/spirv/write/WriteFunction.h"

#include "mlir/IR/Verifier.h"

namespace structurize {

static constexpr llvm::StringLiteral FormatAttribute = "structurize.format";
static constexpr int FormatVersion = 1;

void attachSkeleton(mlir::ModuleOp Root, const Module &M) {
  SmallVector<int32_t> SkeletonWords;
  const uint32_t *NextWord = M.words().begin();
  for (const Function &F : M.functions()) {
    SkeletonWords.append(NextWord, F.Head.back().words().end());
    NextWord = F.All.back().Begin;
  }
  SkeletonWords.append(NextWord, M.words().end());
  mlir::Builder Builder(Root.getContext());
  Root->setAttr(FormatAttribute, Builder.getI32IntegerAttr(FormatVersion));
  Root->setAttr(WordsAttribute, Builder.getDenseI32ArrayAttr(SkeletonWords));
}

/// Why Text does not parse and verify in a fresh context, if it does not.
static std::optional<std::string> findReadBackError(StringRef Text,
                                                    ApiRequest &Request) {
  ContextCache PrivateContexts;
  MlirState Ir(Request, PrivateContexts, /*WordCount=*/0);
  if (std::optional<std::string> Reason = findExcessiveNesting(Text))
    return Reason;
  if (failed(Ir.parse(Text)) || failed(mlir::verify(Ir.root())))
    return Ir.firstError();
  return std::nullopt;
}

Expected<std::string> printMlirText(mlir::ModuleOp Root, ApiRequest &Request) {
  // Locations are printed because they hold the ids.
  auto Flags = mlir::OpPrintingFlags()
                   .enableDebugInfo()
                   .assumeVerified()
                   .useLocalScope();
  std::optional<std::string> ReadBackError;
  // The custom syntax is easier to read, but cannot say all that an op can
  // hold, such as a 64-bit case whose top bit is set. The generic syntax can.
  for (bool IsGeneric : {false, true}) {
    std::string Text;
    llvm::raw_string_ostream Out(Text);
    Root.print(Out, Flags.printGenericOpForm(IsGeneric));
    Out << "\n";
    if (Text.size() > limits::InputBytes)
      return fail(Fault::Unsupported,
                  "its MLIR text would be larger than the " +
                      Twine(limits::InputBytes >> 20) +
                      " MiB that can be read");
    ReadBackError = findReadBackError(Text, Request);
    if (!ReadBackError)
      return Text;
  }
  return fail(Fault::Unsupported,
              "its MLIR text could not be read back: " + *ReadBackError);
}

/// Whether the parser stopped at an op in the custom syntax of a dialect that
/// is not loaded. MLIR tells that only through the text of its message.
static bool isAboutOtherDialect(StringRef ParseError) {
  return ParseError.contains("custom op") && !ParseError.contains("'spirv.");
}

Error MlirTextReader::parse(StringRef Text) {
  if (std::optional<std::string> Reason = findExcessiveNesting(Text))
    return fail(Fault::InvalidInput, *Reason);
  // The ops around a spirv.module are ignored, so they may be of any dialect.
  Ir.context()->allowUnregisteredDialects(!Text.contains(FormatAttribute));
  if (failed(Ir.parse(Text)))
    return fail(Fault::InvalidInput,
                StringRef(Ir.firstError()).rtrim() +
                    (isAboutOtherDialect(Ir.firstError())
                         ? "; for dialects other than spirv, pipe the "
                           "text through spirv-structurize-opt "
                           "--mlir-print-op-generic"
                         : ""));

  auto Format = Ir.root()->getAttrOfType<mlir::IntegerAttr>(FormatAttribute);
  // A spirv.module is verified when it is serialized.
  if (!hasModuleWords(Ir.root()) || !Format)
    return Error::success();
  if (Format.getValue() != FormatVersion)
    return fail(Fault::InvalidInput,
                "this MLIR is in a newer release's format");
  if (failed(mlir::verify(Ir.root())))
    return fail(Fault::InvalidInput, Ir.firstError());
  return parseModuleWords(Ir.root(), maxBoundOf(Request.Options))
      .moveInto(Skeleton);
}

Error MlirTextReader::prepareFunctions(TextPreparation Preparation) {
  if (!Skeleton)
    return Error::success();
  Types.emplace(*Skeleton, Ir.context());
  for (FuncOp Body : functionsIn(Ir.root())) {
    Id FunctionId = idAt(Body.getLoc());
    if (!Skeleton->function(FunctionId))
      return fail(
          Fault::InvalidInput,
          "@" + printable(Body.getName()) +
              " has lost the locations that hold its ids; print it with "
              "--mlir-print-debuginfo");
    Functions.emplace_back(Body, FunctionId);
    std::vector<Remark> Warnings;
    attachTraits(Body, Types->decorations());
    Error E = openForeignFunction(Body);
    // The constructs that the text has are kept. --force and --form apply
    // later, to the words.
    if (!E && Preparation == TextPreparation::OpenAndLift)
      E = liftFunction(Body, flattenForLifting(Body),
                       liftOptionsOf(Request.Options), Warnings);
    if (Error Located =
            Request.report(*Skeleton, FunctionId, std::move(E), Warnings))
      return Located;
  }
  return Error::success();
}

Expected<Words> MlirTextReader::serialize() {
  if (!Skeleton)
    return serializeSpirvModule(Ir);
  assert(Types && "the functions must have been prepared");
  ModuleWriter Writer(*Skeleton, *Types);
  for (auto [Body, FunctionId] : Functions)
    if (Error E = writeFunction(Body, Writer).takeError())
      return Request.report(*Skeleton, FunctionId, std::move(E), {});
  Expected<Words> Binary = Writer.finish();
  Request.finishStage("write");
  return Binary;
}

} // namespace structurize

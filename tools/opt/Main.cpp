// spirv-structurize-opt: mlir-opt with our dialect and passes.

#include "spirv-structurize/mlir/Passes.h"
#include "target/spirv/ir/TextDepth.h"

#include "mlir-c/Dialect/Affine.h"
#include "mlir-c/Dialect/Arith.h"
#include "mlir-c/Dialect/Async.h"
#include "mlir-c/Dialect/Bufferization.h"
#include "mlir-c/Dialect/Complex.h"
#include "mlir-c/Dialect/ControlFlow.h"
#include "mlir-c/Dialect/DLTI.h"
#include "mlir-c/Dialect/Func.h"
#include "mlir-c/Dialect/GPU.h"
#include "mlir-c/Dialect/Index.h"
#include "mlir-c/Dialect/LLVM.h"
#include "mlir-c/Dialect/Linalg.h"
#include "mlir-c/Dialect/Math.h"
#include "mlir-c/Dialect/MemRef.h"
#include "mlir-c/Dialect/SCF.h"
#include "mlir-c/Dialect/Tensor.h"
#include "mlir-c/Dialect/UB.h"
#include "mlir-c/Dialect/Vector.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

/// The passes are called structurize-sccp and so on, so that they can be
/// registered beside upstream's. This makes the name without the prefix work
/// too, as it does in spirv-structurize.
static void registerShortName(const char *ShortName) {
  auto Build =
      [ShortName](
          mlir::OpPassManager &Manager, llvm::StringRef Options,
          llvm::function_ref<llvm::LogicalResult(const llvm::Twine &)>) {
        return mlir::parsePassPipeline(
            ("structurize-" + llvm::Twine(ShortName) + "{" + Options + "}")
                .str(),
            Manager);
      };
  mlir::registerPassPipeline(ShortName,
                             "Short for the structurize- pass of this name",
                             Build, [](auto) {});
}

/// Registers the dialects that stand around a spirv.module, or are lowered to
/// one. registerAllDialects would bring LLVM's code generators with it. The C
/// API is used because these dialects' C++ headers take half a minute to
/// compile.
static void registerSurroundingDialects(mlir::DialectRegistry &Registry) {
  for (auto Handle :
       {mlirGetDialectHandle__affine__, mlirGetDialectHandle__arith__,
        mlirGetDialectHandle__async__, mlirGetDialectHandle__bufferization__,
        mlirGetDialectHandle__complex__, mlirGetDialectHandle__cf__,
        mlirGetDialectHandle__dlti__, mlirGetDialectHandle__func__,
        mlirGetDialectHandle__gpu__, mlirGetDialectHandle__index__,
        mlirGetDialectHandle__llvm__, mlirGetDialectHandle__linalg__,
        mlirGetDialectHandle__math__, mlirGetDialectHandle__memref__,
        mlirGetDialectHandle__scf__, mlirGetDialectHandle__tensor__,
        mlirGetDialectHandle__ub__, mlirGetDialectHandle__vector__})
    mlirDialectHandleInsertDialect(Handle(), wrap(&Registry));
}

/// The text of --emit=mlir keeps its ids in locations, which MLIR prints only
/// when it is told to. This tells it, unless the user has given these flags.
static void keepLocations() {
  for (const char *Flag : {"mlir-print-debuginfo", "mlir-print-local-scope"})
    if (llvm::cl::Option *Option =
            llvm::cl::getRegisteredOptions().lookup(Flag);
        Option->getNumOccurrences() == 0)
      Option->addOccurrence(0, Flag, "true");
}

static int failWith(const llvm::Twine &Message) {
  llvm::errs() << "error: " << Message << "\n";
  return 1;
}

int main(int Count, char **Arguments) {
  llvm::InitLLVM Init(Count, Arguments);
  mlir::DialectRegistry Registry;
  Registry.insert<mlir::spirv::SPIRVDialect, structurize::StructurizeDialect>();
  registerSurroundingDialects(Registry);
  structurize::registerStructurizePasses();
#define PASS_OPTION(Name, Enumerator, Summary) registerShortName(Name);
#include "support/Options.def"
  mlir::PassPipelineRegistration<>("upstream-sccp",
                                   "MLIR's own sccp, for comparison",
                                   [](mlir::OpPassManager &Manager) {
                                     Manager.addPass(mlir::createSCCPPass());
                                   });
  auto [InputName, OutputName] = mlir::registerAndParseCLIOptions(
      Count, Arguments, "spirv-structurize-opt", Registry);

  mlir::MlirOptMainConfig Config =
      mlir::MlirOptMainConfig::createFromCLOptions();
  if (Config.shouldShowDialects() || Config.shouldListPasses())
    return mlir::asMainReturnCode(
        mlir::MlirOptMain(Count, Arguments, InputName, OutputName, Registry));
  std::string OpenError;
  std::unique_ptr<llvm::MemoryBuffer> Input =
      mlir::openInputFile(InputName, &OpenError);
  if (!Input)
    return failWith(OpenError);
  // MLIR's parser is recursive, and deep text would overflow the stack.
  if (!mlir::isBytecode(*Input))
    if (auto TooDeep = structurize::findExcessiveNesting(Input->getBuffer()))
      return failWith(InputName + ": " + *TooDeep);
  if (Input->getBuffer().contains("#structurize.origin"))
    keepLocations();

  // The output is opened last, so that a failure leaves the old file alone.
  std::string Text;
  llvm::raw_string_ostream Buffer(Text);
  if (failed(mlir::MlirOptMain(Buffer, std::move(Input), Registry, Config)))
    return 1;
  if (llvm::Error E =
          llvm::writeToOutput(OutputName, [&](llvm::raw_ostream &Out) {
            Out << Text;
            return llvm::Error::success();
          }))
    return failWith(llvm::toString(std::move(E)));
  return 0;
}

// spirv-structurize-opt: mlir-opt with our dialect and passes.

#include "ir/TextDepth.h"
#include "spirv-structurize/mlir/Passes.h"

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

/// The passes have long names so that they can be registered beside upstream's.
/// Here the flags of spirv-structurize work too.
static void registerShortName(const char *Short, const char *Description) {
  auto Build =
      [Short](mlir::OpPassManager &Manager, llvm::StringRef Options,
              llvm::function_ref<llvm::LogicalResult(const llvm::Twine &)>) {
        return mlir::parsePassPipeline(
            ("structurize-" + llvm::Twine(Short) + "{" + Options + "}").str(),
            Manager);
      };
  mlir::registerPassPipeline(Short, Description, Build, [](auto) {});
}

/// Those that stand around a spirv.module, or are lowered to one.
/// registerAllDialects would bring LLVM's code generators with it, and the C++
/// headers of these take half a minute to compile.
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

/// Ids live in locations, which MLIR prints only when it is told to.
static void keepLocations() {
  for (const char *Flag : {"mlir-print-debuginfo", "mlir-print-local-scope"})
    if (llvm::cl::Option *Option =
            llvm::cl::getRegisteredOptions().lookup(Flag);
        Option->getNumOccurrences() == 0)
      Option->addOccurrence(0, Flag, "true");
}

int main(int Count, char **Arguments) {
  llvm::InitLLVM Init(Count, Arguments);
  mlir::DialectRegistry Registry;
  Registry.insert<mlir::spirv::SPIRVDialect, structurize::StructurizeDialect>();
  registerSurroundingDialects(Registry);
  structurize::registerStructurizePasses();
  for (const char *Short : {"normalize-loops", "whilify", "mem2reg", "reg2mem",
                            "sccp", "thread-jumps"})
    registerShortName(Short, "Short for the structurize- pass of this name");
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
  std::string Why;
  std::unique_ptr<llvm::MemoryBuffer> Input =
      mlir::openInputFile(InputName, &Why);
  if (Input && !mlir::isBytecode(*Input))
    if (auto TooDeep = structurize::findExcessiveNesting(Input->getBuffer())) {
      Why = InputName + ": " + *TooDeep;
      Input.reset();
    }
  if (Input && Input->getBuffer().contains("#structurize.origin"))
    keepLocations();

  // The output is opened last, so that a failure leaves the old file alone.
  std::string Text;
  llvm::raw_string_ostream Buffer(Text);
  if (Input &&
      failed(mlir::MlirOptMain(Buffer, std::move(Input), Registry, Config)))
    return 1;
  if (Why.empty())
    Why = llvm::toString(
        llvm::writeToOutput(OutputName, [&](llvm::raw_ostream &Out) {
          Out << Text;
          return llvm::Error::success();
        }));
  if (!Why.empty())
    llvm::errs() << "error: " << Why << "\n";
  return Why.empty() ? 0 : 1;
}

// spirv-structurize-opt: mlir-opt with our dialect and passes.

#include "spirv-structurize/mlir/Passes.h"

#include "mlir/InitAllDialects.h"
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
  mlir::registerAllDialects(Registry);
  Registry.insert<structurize::StructurizeDialect>();
  structurize::registerStructurizePasses();
  for (const char *Short : {"normalize-loops", "whilify", "mem2reg", "sccp"})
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

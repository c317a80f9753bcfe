// A client of the mlir component.

#include "spirv-structurize/mlir/Passes.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

int main() {
  mlir::MLIRContext Context;
  Context.loadDialect<structurize::StructurizeDialect>();
  auto Module = mlir::parseSourceString<mlir::ModuleOp>(
      R"(spirv.func @spin() "None" { spirv.Branch ^a  ^a: spirv.Branch ^a })",
      &Context);
  mlir::PassManager Passes(&Context);
  Passes.addPass(structurize::createStructurizePass());
  structurize::registerStructurizePasses();
  if (!Module || failed(Passes.run(*Module)))
    return 1;
  int Loops = 0;
  Module->walk([&](structurize::ConstructOpInterface) { ++Loops; });
  return Loops == 1 ? 0 : 1;
}

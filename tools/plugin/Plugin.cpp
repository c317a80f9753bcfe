// The entry points by which the stock mlir-opt loads our dialect and passes.

#include "spirv-structurize/mlir/Passes.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "spirv-structurize", STRUCTURIZE_VERSION,
          [](mlir::DialectRegistry *Registry) {
            Registry->insert<structurize::StructurizeDialect>();
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "spirv-structurize", STRUCTURIZE_VERSION,
          [] { structurize::registerStructurizePasses(); }};
}

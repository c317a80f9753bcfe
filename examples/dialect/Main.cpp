// tiny-opt: an mlir-opt for the dialect and its two passes.

#include "Tiny.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include "dialect-defs.inc"
#define GET_OP_CLASSES
#include "op-defs.inc"

void tiny::TinyDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "op-defs.inc"
      >();
}

int main(int Count, char **Arguments) {
  mlir::DialectRegistry Registry;
  Registry.insert<tiny::TinyDialect, mlir::arith::ArithDialect,
                  mlir::cf::ControlFlowDialect, mlir::func::FuncDialect>();
  mlir::registerPass(tiny::createLiftPass);
  mlir::registerPass(tiny::createLowerPass);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(Count, Arguments, "tiny-opt", Registry));
}

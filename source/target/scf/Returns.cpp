// Prepares the ways out of a region, so that one block is left of it.

#include "target/scf/ScfSteps.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

/// Returns the name of the op that ends the only block of Parent, or nothing if
/// it may as well be ub.unreachable.
static StringRef terminatorFor(Operation *Parent) {
  static constexpr std::pair<StringRef, StringRef> Terminators[] = {
      {"func.func", "func.return"},
      {"gpu.func", "gpu.return"},
      {"gpu.launch", "gpu.terminator"},
      {"llvm.func", "llvm.unreachable"},
      {"scf.execute_region", "scf.yield"}};
  for (auto [Name, Terminator] : Terminators)
    if (Parent->getName().getStringRef() == Name)
      return Terminator;
  return {};
}

void replaceUnreachableWithReturn(Operation &Terminator, GlueOps &Glue) {
  Operation *Parent = Glue.Body.getParentOp();
  StringRef Name = terminatorFor(Parent);
  if (!isa<ub::UnreachableOp>(Terminator) || Name.empty())
    return;
  mlir::TypeRange Types;
  if (isa<scf::ExecuteRegionOp>(Parent))
    Types = Parent->getResultTypes();
  else if (auto Function = dyn_cast<mlir::FunctionOpInterface>(Parent);
           Function && !isa<LLVM::LLVMFuncOp>(Parent))
    Types = Function.getResultTypes();
  OpBuilder Builder(&Terminator);
  Builder.create(
      Terminator.getLoc(), Builder.getStringAttr(Name),
      llvm::map_to_vector(Types, [&](Type T) { return Glue.unused(T); }));
  Terminator.erase();
}

} // namespace structurize

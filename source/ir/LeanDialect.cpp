#include "ir/LeanDialect.h"

namespace structurize {
namespace {

using spirv::SPIRVDialect;

/// SPIRVDialect's constructor is private and registers every op, so this takes
/// its name and its TypeID instead of deriving from it.
class LeanDialect : public mlir::Dialect {
public:
  explicit LeanDialect(MLIRContext &Context)
      : Dialect(SPIRVDialect::getDialectNamespace(), &Context,
                mlir::TypeID::get<SPIRVDialect>()) {
    // Only upstream's code sees the storage of the types and attributes. These
    // two are not virtual, and use nothing but the base class.
    static_assert(sizeof(SPIRVDialect) == sizeof(Dialect));
    auto *Upstream = cast<SPIRVDialect>(static_cast<Dialect *>(this));
    Upstream->registerAttributes();
    Upstream->registerTypes();

    addOperations<spirv::BranchConditionalOp, spirv::BranchOp,
                  spirv::ConstantOp, spirv::FuncOp, spirv::KillOp,
                  spirv::LoadOp, spirv::LoopOp, spirv::MergeOp, spirv::ReturnOp,
                  spirv::ReturnValueOp, spirv::SelectionOp, spirv::StoreOp,
                  spirv::SwitchOp, spirv::UndefOp, spirv::UnreachableOp,
                  spirv::VariableOp, spirv::IEqualOp, spirv::LogicalNotOp,
                  spirv::SelectOp>();
  }
};

} // namespace

void loadLeanSpirvDialect(MLIRContext &Context) {
  Context.getOrLoadDialect(
      SPIRVDialect::getDialectNamespace(), mlir::TypeID::get<SPIRVDialect>(),
      [&] { return std::make_unique<LeanDialect>(Context); });
}

} // namespace structurize

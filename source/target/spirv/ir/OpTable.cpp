// The table of dialects and ops that are known by name.

#include "target/spirv/ir/OpTable.h"

namespace structurize {
namespace {

enum class NameMatch : uint8_t { Exact, Prefix, Suffix };

/// Describes the ops of one name or pattern. The first row that matches counts.
struct OpTableRow {
  /// This leaves out the dialect's namespace.
  StringRef Name;
  OpFacts Facts;
  NameMatch Match = NameMatch::Exact;
  /// If this is set, the row matches only an op that has such an attribute.
  std::optional<StringRef> IfAttribute;
};

struct DialectTableRow {
  StringRef Namespace;
  DialectKind Kind;
  ArrayRef<OpTableRow> Ops;
};

} // namespace

static constexpr unsigned ExchangeKinds =
    Convergence::SeesOthers | Convergence::Exchanges;

static constexpr OpTableRow GpuOpRows[] = {
    {"barrier",
     {.Kinds = Convergence::NeedsWorkgroup, .Role = OpRole::Barrier}},
    {"launch", {.Role = OpRole::Launch}},
    {"all_reduce", {Convergence::NeedsWorkgroup}, NameMatch::Exact, "uniform"},
    {"all_reduce", {ExchangeKinds}},
    {"shuffle", {ExchangeKinds}},
    {"rotate", {ExchangeKinds}},
    // Each cluster of a subgroup gets a result of its own.
    {"subgroup_reduce", {ExchangeKinds}, NameMatch::Exact, "cluster_size"},
    {"subgroup_reduce", {ExchangeKinds, Variation::NothingInSubgroup}},
    {"subgroup_broadcast", {ExchangeKinds, Variation::NothingInSubgroup}},
    {"warp_execute_on_lane_0", {Convergence::NeedsSubgroup}},
    // The lanes of a subgroup work on a matrix together, except where each only
    // accesses its own elements.
    {"_thread_local", {}, NameMatch::Suffix},
    {"block_id", {.BuiltInDivergence = Divergence::None}},
    {"block_dim", {.BuiltInDivergence = Divergence::None}},
    {"grid_dim", {.BuiltInDivergence = Divergence::None}},
    {"num_subgroups", {.BuiltInDivergence = Divergence::None}},
    {"subgroup_id", {.BuiltInDivergence = Divergence::BetweenSubgroups}},
    {"subgroup_size", {.BuiltInDivergence = Divergence::BetweenSubgroups}},
    {"subgroup_mma_", {Convergence::NeedsSubgroup}, NameMatch::Prefix},
};

static constexpr OpTableRow LlvmOpRows[] = {
    {"", {Convergence::SeesOthers}, NameMatch::Prefix, "convergent"},
};

static constexpr OpTableRow ArithOpRows[] = {
    {"cmpi", {.Role = OpRole::IntegerComparison}},
};

/// The most common dialects come first, since this is searched for every op.
static constexpr DialectTableRow DialectRows[] = {
    {"spirv", DialectKind::Spirv},
    {"arith", DialectKind::Math, ArithOpRows},
    {"gpu", DialectKind::Gpu, GpuOpRows},
    {"llvm", DialectKind::Llvm, LlvmOpRows},
    {"index", DialectKind::Math},
    {"math", DialectKind::Math},
    {"vector", DialectKind::Math},
    {"amdgpu", DialectKind::Vendor},
    {"nvgpu", DialectKind::Vendor},
    {"nvvm", DialectKind::Vendor},
    {"rocdl", DialectKind::Vendor},
    {"xegpu", DialectKind::Vendor},
    {"xevm", DialectKind::Vendor},
};

static bool matchesRow(const OpTableRow &Row, StringRef Name, Operation *Inst) {
  bool NameMatches = Row.Match == NameMatch::Exact ? Name == Row.Name
                     : Row.Match == NameMatch::Prefix
                         ? Name.starts_with(Row.Name)
                         : Name.ends_with(Row.Name);
  return NameMatches && (!Row.IfAttribute || Inst->hasAttr(*Row.IfAttribute));
}

OpFacts lookUpOp(Operation *Inst) {
  StringRef Namespace = Inst->getName().getDialectNamespace();
  const auto *Dialect = llvm::find_if(
      DialectRows, [&](const auto &Row) { return Row.Namespace == Namespace; });
  if (Dialect == std::end(DialectRows))
    return {};

  OpFacts Facts;
  if (!Dialect->Ops.empty()) {
    StringRef Name = Inst->getName().stripDialect();
    const auto *It = llvm::find_if(Dialect->Ops, [&](const OpTableRow &Row) {
      return matchesRow(Row, Name, Inst);
    });
    if (It != Dialect->Ops.end())
      Facts = It->Facts;
  }
  Facts.Dialect = Dialect->Kind;
  return Facts;
}

} // namespace structurize

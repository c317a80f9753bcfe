// The C++ functions as programs that were compiled against 0.1.0 call them.
//
// The structs here have the names that are in those programs' symbols. The
// headers' inline namespace makes such a name ambiguous, so each gets an alias
// where it is declared.

#include "spirv-structurize/structurize.hpp"

#include <new>

namespace spirv_structurize {

using FirstValidatorOptions = struct ValidatorOptions {
  std::string target_env;
  bool relax_block_layout;
  bool uniform_buffer_standard_layout;
  bool scalar_block_layout;
  bool workgroup_scalar_block_layout;
  bool skip_block_layout;
  bool relax_struct_store;
  bool relax_logical_pointer;
  bool before_hlsl_legalization;
  bool allow_localsizeid;
};

using FirstOptions = struct Options {
  Form form;
  LoopExits loop_exits;
  unsigned max_depth;
  bool force;
  bool portable;
  bool strict;
  bool verify;
  bool validate;
  FirstValidatorOptions validator;
  std::vector<Pass> passes;
  Emit emit;
  Stats stats;
  std::string input_name;
  bool time_report;
  bool print_all;
};

using FirstSession = class Session {
public:
  Session() noexcept;
  Session(Session &&) noexcept;
  Session &operator=(Session &&) noexcept;
  ~Session();

  Result structurize(Input input, const FirstOptions &options,
                     Diagnostics diagnostics);

private:
  v2::Session Current;
};

static_assert(sizeof(FirstSession) == sizeof(void *));

static v2::Options upgrade(const FirstOptions &Old) {
  const FirstValidatorOptions &Flags = Old.validator;
  return {Old.form,
          Old.loop_exits,
          Old.max_depth,
          Old.force,
          Old.portable,
          Old.strict,
          Old.verify,
          Old.validate,
          {Flags.target_env, Flags.relax_block_layout,
           Flags.uniform_buffer_standard_layout, Flags.scalar_block_layout,
           Flags.workgroup_scalar_block_layout, Flags.skip_block_layout,
           Flags.relax_struct_store, Flags.relax_logical_pointer,
           Flags.before_hlsl_legalization, Flags.allow_localsizeid},
          Old.passes,
          Old.emit,
          Old.stats,
          Old.input_name,
          Old.time_report,
          Old.print_all};
}

/// Copying the options allocates, and nothing may throw.
template <typename Call>
static auto withUpgraded(const FirstOptions &Old, Call Run)
    -> decltype(Run(upgrade(Old))) {
  try {
    return Run(upgrade(Old));
  } catch (const std::bad_alloc &) {
    return {Status::Unsupported};
  }
}

FirstSession::Session() noexcept = default;
FirstSession::Session(Session &&) noexcept = default;
FirstSession &FirstSession::operator=(Session &&) noexcept = default;
FirstSession::~Session() = default;

Result FirstSession::structurize(Input input, const FirstOptions &options,
                                 Diagnostics diagnostics) {
  return withUpgraded(options, [&](const v2::Options &Own) {
    return Current.structurize(input, Own, diagnostics);
  });
}

// NOLINTBEGIN(misc-use-internal-linkage): the headers of 0.1.0 declare these.
Result structurize(Input input, const FirstOptions &options,
                   Diagnostics diagnostics) {
  return FirstSession().structurize(input, options, diagnostics);
}

Status check(Input input, const FirstOptions &options,
             Diagnostics diagnostics) {
  return withUpgraded(options, [&](const v2::Options &Own) {
    return check(input, Own, diagnostics);
  });
}

Status compare(Input before, Input after, const FirstOptions &options,
               Diagnostics diagnostics) {
  return withUpgraded(options, [&](const v2::Options &Own) {
    return compare(before, after, Own, diagnostics);
  });
}

Status check_options(const FirstOptions &options, Diagnostics diagnostics) {
  return withUpgraded(options, [&](const v2::Options &Own) {
    return check_options(Own, diagnostics);
  });
}
// NOLINTEND(misc-use-internal-linkage)

} // namespace spirv_structurize

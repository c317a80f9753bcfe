// The exported C++ functions. No exception and no error gets past them.

#include "api/Inspect.h"
#include "api/Options.h"
#include "api/Pipeline.h"
#include "report/Report.h"
#include "support/Limits.h"

namespace structurize {

static api::Status guard(const api::Options &Options, api::Diagnostics Sink,
                         function_ref<api::Status(Run &)> Body) {
  Run Own(Options, Sink);
  try {
    if (std::string Wrong = findWrongOption(Options); !Wrong.empty()) {
      Own.say(api::Severity::Error, Wrong);
      return api::Status::InvalidOptions;
    }
    return Body(Own);
  } catch (const std::bad_alloc &) {
    return Own.conclude(fail(Fault::Unsupported, "out of memory"));
  } catch (const std::exception &Thrown) {
    return Own.conclude(fail(Fault::Internal, Thrown.what()));
  }
}

} // namespace structurize

namespace spirv_structurize {

using ::structurize::guard;
using ::structurize::Run;

struct Session::State {
  ::structurize::ContextCache Contexts;
  Totals Latest;
};

Session::Session() noexcept = default;
Session::Session(Session &&) noexcept = default;
Session &Session::operator=(Session &&) noexcept = default;
Session::~Session() = default;

Result Session::structurize(Input input, const Options &options,
                            Diagnostics diagnostics) {
  Result Done;
  if (state)
    state->Latest = {};
  Status Outcome = guard(options, diagnostics, [&](Run &Own) {
    if (!state)
      state = std::make_unique<State>();
    Status Concluded = Own.conclude(
        ::structurize::runPipeline(input, Own, state->Contexts, Done));
    Own.reportTimes();
    state->Latest = Own.Totals;
    return Concluded;
  });
  if (Outcome != Status::Success)
    Done = {};
  Done.status = Outcome;
  return Done;
}

Totals Session::totals() const noexcept {
  return state ? state->Latest : Totals();
}

std::string Totals::print(Stats format) const noexcept {
  try {
    return ::structurize::writeBatchTotals(*this, format);
  } catch (const std::bad_alloc &) {
    return {};
  }
}

Result structurize(Input input, const Options &options,
                   Diagnostics diagnostics) {
  return Session().structurize(input, options, diagnostics);
}

Status check(Input input, const Options &options, Diagnostics diagnostics) {
  return guard(options, diagnostics,
               [&](Run &Own) { return ::structurize::checkInput(input, Own); });
}

Status compare(Input before, Input after, const Options &options,
               Diagnostics diagnostics) {
  return guard(options, diagnostics, [&](Run &Own) {
    return Own.conclude(::structurize::compareInputs(before, after, Own));
  });
}

Status check_options(const Options &options, Diagnostics diagnostics) {
  return guard(options, diagnostics, [](Run &) { return Status::Success; });
}

std::size_t max_input_bytes() { return ::structurize::limits::InputBytes; }

const char *version() { return STRUCTURIZE_VERSION; }

} // namespace spirv_structurize

// The exported C++ functions. No exception and no error gets past them.

#include "api/Inspect.h"
#include "api/Options.h"
#include "api/Pipeline.h"
#include "spirv/report/Report.h"
#include "support/Limits.h"

namespace structurize {

/// Checks the options and runs Body. An exception becomes a diagnostic and a
/// status.
static api::Status serveRequest(const api::Options &Options,
                                api::Diagnostics Sink,
                                function_ref<api::Status(ApiRequest &)> Body) {
  ApiRequest Request(Options, Sink);
  try {
    if (Error E = checkOptions(Options))
      return Request.conclude(std::move(E));
    return Body(Request);
  } catch (const std::bad_alloc &) {
    return Request.conclude(fail(Fault::Unsupported, "out of memory"));
  } catch (const std::exception &Exception) {
    return Request.conclude(fail(Fault::Internal, Exception.what()));
  }
}

} // namespace structurize

namespace spirv_structurize {

using ::structurize::ApiRequest;
using ::structurize::serveRequest;

struct Session::State {
  ::structurize::ContextCache Contexts;
  Totals LatestTotals;
};

Session::Session() noexcept = default;
Session::Session(Session &&) noexcept = default;
Session &Session::operator=(Session &&) noexcept = default;
Session::~Session() = default;

Result Session::structurize(Input input, const Options &options,
                            Diagnostics diagnostics) {
  Result Output;
  if (state)
    state->LatestTotals = {};
  Status FinalStatus =
      serveRequest(options, diagnostics, [&](ApiRequest &Request) {
        if (!state)
          state = std::make_unique<State>();
        Status PipelineStatus = Request.conclude(
            ::structurize::runPipeline(input, Request, state->Contexts)
                .moveInto(Output));
        Request.reportTimes();
        state->LatestTotals = Request.Totals;
        return PipelineStatus;
      });
  if (FinalStatus != Status::Success)
    Output = {};
  Output.status = FinalStatus;
  return Output;
}

Totals Session::totals() const noexcept {
  return state ? state->LatestTotals : Totals();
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
  return serveRequest(options, diagnostics, [&](ApiRequest &Request) {
    return ::structurize::checkInput(input, Request);
  });
}

Status compare(Input before, Input after, const Options &options,
               Diagnostics diagnostics) {
  return serveRequest(options, diagnostics, [&](ApiRequest &Request) {
    return Request.conclude(
        ::structurize::compareInputs(before, after, Request));
  });
}

Status check_options(const Options &options, Diagnostics diagnostics) {
  return serveRequest(options, diagnostics,
                      [](ApiRequest &) { return Status::Success; });
}

std::size_t max_input_bytes() { return ::structurize::limits::InputBytes; }

const char *version() { return STRUCTURIZE_VERSION; }

} // namespace spirv_structurize

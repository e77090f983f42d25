// Plain Chrome trace events, in which every slice is an operator.
#include "import/trace/dialect.h"

namespace tilecheck::trace {
namespace {

Evidence chrome_evidence(const Draft& /*draft*/, const Literal& /*entries*/) { return Evidence::kEventFormat; }

void apply_chrome(Draft& draft, const Literal& /*entries*/) { apply_categories(draft, {}, EventKind::kOperator); }

const DialectRegistration kChrome({.name = "chrome",
                                   .summary = "a trace of Chrome trace events",
                                   .recognises = starts_like_trace_events},
                                  {TraceFormat::kChrome, chrome_evidence, apply_chrome});

}  // namespace
}  // namespace tilecheck::trace

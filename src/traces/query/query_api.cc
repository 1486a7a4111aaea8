#include "traces/query/query_api.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/json_documents.h"
#include "base/text.h"
#include "base/url.h"
#include "traces/span.h"

namespace tracelore {
namespace {

using std::chrono::hours;
using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::seconds;
using Listed = std::vector<ListedTrace>;

// `read` returns whether the document is what the API gives.
Status Ask(const HttpGet& get, const std::string& target, const std::function<bool(JsonView)>& read,
           bool may_be_empty_list = false) {
  ASSIGN_OR_RETURN(std::string body, get(target));
  const std::string start = Abbreviated(Trim(body));
  if (may_be_empty_list && start == "[]") return OkStatus();
  Input input = Input::FromText("", std::move(body));
  Skipped skipped;
  std::size_t understood = 0;
  const Status status =
      ForEachJsonDocument(input, skipped, [&](JsonView document, std::size_t /*line*/) {
        understood += read(document) ? 1 : 0;
        return OkStatus();
      });
  return status.ok() && understood == 1 && skipped.total() == 0 ? OkStatus()
                                                                : absl::DataLossError(start);
}

template <typename Unit>
std::int64_t Count(Time time) {
  return std::chrono::floor<Unit>(time).time_since_epoch().count();
}

Time Earliest(JsonView spans, std::string_view field) {
  Time earliest = Time::max();
  spans.ForEachItem([&](JsonView span) {
    if (const Time start(Microseconds(span[field].integer())); start != Time())
      earliest = std::min(earliest, start);
  });
  return earliest;
}

// With nothing to list, "data" is null.
bool IsJaegerAnswer(JsonView answer) {
  return (answer["data"].is_array() || answer["total"].exists()) &&
         answer["errors"].items().empty();
}

StatusOr<std::vector<std::string>> JaegerServices(const HttpGet& get) {
  std::vector<std::string> services;
  RETURN_IF_ERROR(Ask(get, "/api/services", [&](JsonView answer) {
    answer["data"].ForEachItem([&](JsonView name) {
      // The server traces our own questions.
      if (!IsOneOf(name.text(), {"jaeger", "jaeger-query", "jaeger-all-in-one"}))
        services.push_back(name.text());
    });
    return IsJaegerAnswer(answer);
  }));
  std::ranges::sort(services);
  return services;
}

StatusOr<Listed> JaegerSearch(const HttpGet& get, const TraceSearch& search) {
  Listed listed;
  const std::string target = fmt::format(
      "/api/traces?service={}&start={}&end={}&limit={}", PercentEncode(search.service),
      Count<microseconds>(search.first), Count<microseconds>(search.last), search.limit);
  RETURN_IF_ERROR(Ask(get, target, [&](JsonView answer) {
    answer["data"].ForEachItem([&](JsonView trace) {
      listed.push_back(
          {trace["traceID"].text(), Earliest(trace["spans"], "startTime"), trace.text()});
    });
    return IsJaegerAnswer(answer);
  }));
  return listed;
}

StatusOr<Listed> ZipkinSearch(const HttpGet& get, const TraceSearch& search) {
  Listed listed;
  // Its bounds are whole milliseconds, and its traces start within them.
  const std::int64_t end = Count<milliseconds>(search.last) + 1;
  const std::string target = fmt::format("/api/v2/traces?endTs={}&lookback={}&limit={}", end,
                                         end - Count<milliseconds>(search.first), search.limit);
  RETURN_IF_ERROR(Ask(
      get, target,
      [&](JsonView answer) {
        const std::vector<JsonView> traces = answer.items();
        for (const JsonView trace : traces) {
          if (trace.is_array() && !trace.items().empty())
            listed.push_back(
                {trace.items()[0]["traceId"].text(), Earliest(trace, "timestamp"), trace.text()});
        }
        return answer.is_array() && std::ranges::all_of(traces, &JsonView::is_array);
      },
      /*may_be_empty_list=*/true));
  return listed;
}

StatusOr<Listed> TempoSearch(const HttpGet& get, const TraceSearch& search) {
  Listed listed;
  const std::string target =
      fmt::format("/api/search?q=%7B%7D&start={}&end={}&limit={}", Count<seconds>(search.first),
                  Count<seconds>(search.last) + 1, search.limit);
  RETURN_IF_ERROR(Ask(get, target, [&](JsonView answer) {
    answer["traces"].ForEachItem([&](JsonView trace) {
      listed.push_back({trace["traceID"].text(),
                        Time(Duration(trace["startTimeUnixNano"].integer().value_or(0)))});
    });
    return answer["traces"].is_array() || answer["metrics"].is_object();
  }));
  return listed;
}

StatusOr<std::string> TempoTrace(const HttpGet& get, const std::string& id) {
  if (id.empty() || !std::ranges::all_of(id, absl::ascii_isxdigit))
    return absl::DataLossError(Abbreviated(id));
  std::string json;
  RETURN_IF_ERROR(Ask(get, "/api/traces/" + id, [&](JsonView answer) {
    json = answer.text();
    return answer["batches"].is_array() || answer["resourceSpans"].is_array() ||
           answer["trace"].is_object();
  }));
  return json;
}

}  // namespace

const QueryApi kJaegerApi{"Jaeger",       microseconds(1), Duration::max(),
                          JaegerServices, JaegerSearch,    nullptr};
const QueryApi kTempoApi{"Tempo", seconds(1), hours(23), nullptr, TempoSearch, TempoTrace};
const QueryApi kZipkinApi{"Zipkin", milliseconds(1), hours(23), nullptr, ZipkinSearch, nullptr};

}  // namespace tracelore

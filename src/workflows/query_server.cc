#include "workflows/query_server.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <thread>

#include "base/compression.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/url.h"
#include "net/http_client.h"
#include "traces/time_column.h"

namespace tracelore {
namespace {

constexpr int kMostTries = 6;
constexpr Duration kFirstPause = std::chrono::milliseconds(250);
constexpr Duration kLongestPause = std::chrono::seconds(30);
// Clocks of hosts run ahead of ours.
constexpr Duration kAhead = std::chrono::minutes(1);
constexpr std::size_t kTracesPerReport = 1000;

StatusOr<Time> MomentIn(const std::string& text, std::string_view flag, Time now) {
  if (const std::optional<Duration> age = ParseDuration(text))
    return now - std::min(*age, now.time_since_epoch());
  if (const std::optional<Time> time = ReadTime(text)) return *time;
  return BadInput(flag, fmt::format("'{}' is not a time", text),
                  "write 2024-05-01T10:00:00Z, or 30m for that long ago");
}

StatusOr<Headers> HeadersFor(const QueryServer& server) {
  static const RE2 form(R"(([\w.-]+):\s*([^\x00-\x1f]*))");
  static const RE2 login(R"(^\w+://([^/?#]*)@)");
  Headers headers = {
      {"Accept", "application/json"}, {"Accept-Encoding", "gzip"}, {"User-Agent", "tracelore"}};
  std::vector<std::string> written = server.headers;
  if (std::string user; RE2::PartialMatch(server.url, login, &user))
    written.push_back("Authorization: Basic " + EncodeBase64(PercentDecode(user)));
  if (!server.token.empty())
    written.push_back("Authorization: Bearer " + std::string(Trim(server.token)));
  for (const std::string& header : written) {
    Field& field = headers.emplace_back();
    if (!RE2::FullMatch(header, form, &field.name, &field.value))
      return BadInput("--header", "one is not NAME: VALUE on one line",
                      "write it like 'X-Scope-OrgID: shop'");
  }
  return headers;
}

std::string Remedy(int status, std::string_view api) {
  if (status == 401 || status == 403) return "give --query-token or --header";
  if (status == 429 || status >= 500) return "try again later, or with a shorter period";
  return fmt::format("give the URL of {}'s query service, with any path before /api", api);
}

class Connection {
 public:
  Connection(const QueryServer& server, HttpClient client, Headers headers)
      : server_(server),
        url_(SplitUrl(server.url)),
        client_(std::move(client)),
        headers_(std::move(headers)) {
    // People copy the address of the search page too.
    static const RE2 page(R"((/search|/api(/.*)?)?/*([?#].*)?$)");
    RE2::Replace(&url_.target, page, "");
  }

  std::string name() const { return OriginOf(url_) + url_.target; }

  StatusOr<std::string> Get(const std::string& target) {
    Duration pause = kFirstPause;
    for (int tries = 1;; ++tries, pause *= 2) {
      ASSIGN_OR_RETURN(Response response,
                       client_.Send(OriginOf(url_), {"GET", url_.target + target, headers_}));
      RETURN_IF_ERROR(DecodeContent(response.headers, response.body, limits::kMaxDocumentBytes));
      if (response.status == 200) return std::move(response.body);
      if ((response.status != 429 && response.status != 503) || tries == kMostTries)
        return Refused(target, response);
      const std::optional<Duration> asked =
          ParseDuration(FindHeader(response.headers, "retry-after").value_or(""), "s");
      std::this_thread::sleep_for(std::min(asked.value_or(pause), kLongestPause));
    }
  }

 private:
  Status Refused(const std::string& target, const Response& response) const {
    // A server may quote the credentials that it refuses.
    const bool is_quotable = response.status != 401 && response.status != 403 &&
                             !Trim(response.body).empty() && !Contains(response.body, "<");
    const Status refusal =
        BadInput(name() + target.substr(0, target.find('?')),
                 fmt::format("the answer has status {}{}", response.status,
                             is_quotable ? " (" + Abbreviated(Trim(response.body), 200) + ")" : ""),
                 Remedy(response.status, server_.api->name));
    return response.status == 404 ? absl::NotFoundError(refusal.message()) : refusal;
  }

  const QueryServer& server_;
  Url url_;
  HttpClient client_;
  Headers headers_;
};

}  // namespace

StatusOr<Harvest> QueryServer::Read(const LocalizeOptions& options,
                                    const std::function<Status(Input&)>& read) const {
  if (const Url parts = SplitUrl(url);
      !IsOneOf(parts.scheme, {"http", "https"}) || parts.authority.empty())
    return BadInput("--" + Lower(api->name), "this is no URL", "start it with http:// or https://");
  ASSIGN_OR_RETURN(Headers all_headers, HeadersFor(*this));
  ASSIGN_OR_RETURN(HttpClient client, HttpClient::Create({.trusted = trusted, .timeout = timeout}));
  Connection connection(*this, std::move(client), std::move(all_headers));
  const Time now = SystemTime();
  HarvestOptions wanted{connection.name(),
                        options.failure.service,
                        {},
                        now + kAhead,
                        max_traces,
                        [&](std::size_t traces) {
                          if (traces % kTracesPerReport == 0)
                            options.Announce(fmt::format("reading {}: {} traces", connection.name(),
                                                         Grouped(static_cast<double>(traces))));
                        }};
  if (!since.empty()) {
    ASSIGN_OR_RETURN(wanted.since, MomentIn(since, "--since", now));
  }
  if (!until.empty()) {
    ASSIGN_OR_RETURN(wanted.until, MomentIn(until, "--until", now));
  }
  options.Announce("asking " + connection.name());
  StatusOr<Harvest> harvest =
      HarvestTraces(*api, std::bind_front(&Connection::Get, &connection), wanted, read);
  if (absl::IsDataLoss(harvest.status()))
    return BadInput(connection.name(),
                    fmt::format("this is no answer of {}'s API: '{}'", api->name,
                                std::string(harvest.status().message())),
                    Remedy(0, api->name));
  if (!harvest.ok() || harvest->traces > 0) return harvest;
  return BadInput(connection.name(),
                  fmt::format("it has no trace from {} to {}", FormatTimestamp(harvest->since),
                              FormatTimestamp(wanted.until)),
                  "choose another period with --since and --until");
}

}  // namespace tracelore

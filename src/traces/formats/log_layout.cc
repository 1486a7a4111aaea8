#include "traces/formats/log_layout.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::size_t kSampledLines = 300;

// A letter for what a value looks like; 0 if it is missing.
char ShapeOf(const LogToken& token) {
  static const std::array<std::pair<char, RE2>, 8> shapes = {{
      {'T', R"(\d\d/[A-Za-z]{3}/\d{4}:\d\d:.*|\d{4}-\d\d-\d\dT\d\d:\d\d.*|1\d{9}\.\d{3})"},
      {'R', R"([A-Z]+ \S+( HTTP/[\d.]+)?)"},
      {'S', R"([1-5]\d\d((, | : )(\d{3}|-))*)"},
      {'N', R"(-?\d+((, | : )\d+)*)"},
      {'D', R"(\d+\.\d+((, | : )([\d.]+|-))*)"},
      {'A', R"((\w+://)?([\w.-]+|\[[\w:]+\]):\d{1,5}((, | : ).*)?|unix:.*)"},
      {'I', R"(\d+(\.\d+){3}|[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:.]+)"},
      {'H', R"((-?\d+/){4}\+?\d+)"},
  }};
  if (token.value.empty() || token.value == "-") return 0;
  const auto* shape = std::ranges::find_if(
      shapes, [&](const auto& it) { return RE2::FullMatch(token.value, it.second); });
  // The time of day in a syslog prefix looks like an address.
  if (shape != shapes.end() &&
      (shape->first != 'I' || token.value.size() != 8 || token.value[2] != ':'))
    return shape->first;
  return token.opener == '"' ? 'Q' : 'W';
}

// The commonest shape at each position. A size is often below 600 too, but not always.
std::string ShapesOf(const std::vector<std::vector<LogToken>>& lines) {
  std::string shapes;
  for (std::size_t i = 0; i < lines[0].size(); ++i) {
    std::map<char, std::size_t> counts;
    for (const std::vector<LogToken>& line : lines) ++counts[ShapeOf(line[i])];
    counts.erase(0);
    if (counts.contains('N')) counts['N'] += std::exchange(counts['S'], 0);
    const auto commonest =
        std::ranges::max_element(counts, {}, [](const auto& it) { return it.second; });
    shapes += commonest != counts.end() ? commonest->first : lines[0][i].opener == '"' ? 'Q' : '-';
  }
  return shapes;
}

// The default formats of proxies, whose fields cannot be told by their values. Each starts where
// its pattern of shapes matches.
struct KnownLayout {
  const char* shapes;
  const char* names;
};
constexpr std::array kKnownLayouts = {
    KnownLayout{
        "AT..H",
        "client time frontend backend/server "
        "request_wait_ms/queue_time_ms/connect_time_ms/upstream_response_time_ms/duration_ms "
        "status bytes_sent - - termination_state -/-/-/-/retries - request"},
    KnownLayout{"^TR[SN].{10}$",
                "time request status response_flags bytes_received bytes_sent duration_ms "
                "upstream_service_time "
                "forwarded_for user_agent request_id authority upstream_host"},
    KnownLayout{
        "^TR[SN].{18,20}$",
        "time request status response_flags response_details termination_details upstream_error "
        "bytes_received bytes_sent duration_ms upstream_service_time forwarded_for user_agent "
        "request_id "
        "authority upstream_host upstream_cluster - - client - route_name"},
    KnownLayout{"^WTWA.[DN]{3}",
                "type time balancer client target request_processing_time upstream_response_time "
                "response_processing_time "
                "status upstream_status bytes_received bytes_sent request user_agent ssl_cipher "
                "ssl_protocol target_group "
                "request_id domain - rule_priority - actions - error_reason"},
    KnownLayout{"^TWA.[DN]{3}",
                "time balancer client target request_processing_time upstream_response_time "
                "response_processing_time "
                "status upstream_status bytes_received bytes_sent request user_agent ssl_cipher "
                "ssl_protocol"},
};

// As nginx and Apache write them: the combined format, with whatever was put before and after it.
std::vector<std::string> NamesByShape(const std::string& shapes) {
  std::map<char, std::vector<std::string>> unused = {
      {'T', {"time"}},
      {'R', {"request"}},
      {'I', {"client"}},
      {'A', {"upstream_addr"}},
      {'Q', {"referer", "user_agent", "forwarded_for"}},
      {'D',
       {"request_time", "upstream_response_time", "upstream_connect_time", "upstream_header_time"}},
      {'S', {"upstream_status"}}};
  const std::size_t request = shapes.find('R');
  const std::size_t status = shapes.find_first_of("SN", request) != shapes.npos
                                 ? shapes.find_first_of("SN", request)
                                 : shapes.find('S');
  std::vector<std::string> names(shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    std::vector<std::string>& choices = unused[shapes[i]];
    const bool is_prefix = i < shapes.find('T') && Contains("NW-", shapes.substr(i, 1));
    if (i == status) {
      names[i] = "status";
    } else if (i == status + 1 && Contains("SN-", shapes.substr(i, 1))) {
      names[i] = "bytes_sent";
    } else if (shapes[i] == 'A' && i < shapes.find('I') && i < shapes.find('T')) {
      names[i] = Contains(shapes, "I") ? "virtual_host" : "client";
    } else if (!choices.empty() && (shapes[i] != 'S' || unused['A'].empty())) {
      names[i] = choices.front();
      choices.erase(choices.begin());
    } else if (!is_prefix && shapes[i] != 'T') {
      names[i] = fmt::format("field {}", i + 1);
    }
  }
  return names;
}

// Those that go by their position. What HAProxy captures in braces may be there or not.
bool IsPositional(const LogToken& token) { return token.key.empty() && token.opener != '{'; }

bool IsStatusCode(std::string_view text) {
  return IsOneOf(text, {"-", "-1", "0"}) || (text.size() == 3 && IsDigits(text));
}

}  // namespace

std::optional<LogLayout> LogLayout::Infer(std::string_view lines) {
  std::map<std::size_t, std::vector<std::vector<LogToken>>> by_length;
  std::size_t count = 0;
  std::size_t keyed = 0;
  for (std::vector<LogToken> tokens; !lines.empty() && count < kSampledLines;) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(lines.size(), line.size() + 1));
    SplitLogLine(line, tokens);
    if (tokens.empty()) continue;
    ++count;
    const std::size_t named = std::erase_if(tokens, std::not_fn(IsPositional));
    keyed += named >= 2 && named >= tokens.size() ? 1 : 0;
    const std::size_t length = tokens.size();
    by_length[length].push_back(tokens);
  }
  if (count == 0) return std::nullopt;
  const auto& usual = std::ranges::max_element(by_length, {}, [](const auto& it) {
                        return it.second.size();
                      })->second;
  const std::string shapes = ShapesOf(usual);
  LogLayout layout;
  for (const auto& [pattern, names] : kKnownLayouts) {
    re2::StringPiece match;
    if (!layout.names_.empty() || !RE2::PartialMatch(shapes, fmt::format("({})", pattern), &match))
      continue;
    layout.names_.resize(match.data() - shapes.data());
    for (const std::string& name : Split(names, " "))
      layout.names_.push_back(name == "-" ? "" : name);
  }
  if (layout.names_.empty() && Contains(shapes, "T") && Contains(shapes, "R"))
    layout.names_ = NamesByShape(shapes);
  if (const auto status = std::ranges::find(layout.names_, "status");
      status != layout.names_.end()) {
    layout.status_ = status - layout.names_.begin();
    return layout;
  }
  if (2 * keyed <= count) return std::nullopt;
  if (layout.names_.empty() && Contains(shapes, "T")) {
    layout.names_.resize(shapes.find('T'));
    layout.names_.emplace_back("time");
  }
  return layout;
}

StatusOr<LogLayout> LogLayout::FromFormat(std::string_view format) {
  static const RE2 directive(R"((?s)\s*log_format\s+\S+\s+(?:escape=\w+\s+)?(.*))");
  static const RE2 part(R"re(\s*(?:'([^']*)'|"((?:[^"\\]|\\.)*)"))re");
  static const RE2 variable(R"((?s)([^$]*)\$(?:\{(\w+)\}|(\w+)))");
  std::string text(format);
  if (re2::StringPiece parts; RE2::FullMatch(format, directive, &parts)) {
    text.clear();
    for (std::string one, other; RE2::Consume(&parts, part, &one, &other);)
      text += one + ReplaceAll(other, "\\\"", "\"");
  }
  LogLayout layout;
  text = ReplaceAll(text, "\\t", "\t");
  re2::StringPiece rest(text);
  for (std::string literal, braced, bare;
       RE2::Consume(&rest, variable, &literal, &braced, &bare);) {
    const std::string name = braced + bare;
    // Two variables in a row, as in $uri$is_args$args, are read as the first.
    if (literal.empty() && !layout.names_.empty()) continue;
    layout.literals_.push_back(literal);
    layout.names_.push_back(IsOneOf(name, {"time_local", "time_iso8601", "msec"}) &&
                                    std::ranges::count(layout.names_, "time") == 0
                                ? "time"
                                : name);
  }
  layout.literals_.emplace_back(rest);
  if (!layout.names_.empty()) return layout;
  return BadInput(
      "--log-format", "it has no variable",
      "give nginx's log_format in single quotes, such as '$remote_addr [$time_local] $status'");
}

bool LogLayout::ReadByFormat(std::string_view line, const Visit& visit) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (!line.starts_with(literals_[0])) return false;
  line.remove_prefix(literals_[0].size());
  values_.clear();
  for (std::size_t i = 1; i < literals_.size(); ++i) {
    const std::string& next = literals_[i];
    // The zone of a time, and a list of upstreams, hold blanks.
    std::size_t end = next.empty() ? line.size()
                                   : line.find(next, names_[i - 1] == "time" && line.find('/') == 2
                                                         ? line.find(' ') + 1
                                                         : 0);
    while (next.starts_with(' ') && end != line.npos && end > 0 &&
           (line[end - 1] == ',' || line.substr(end).starts_with(" : ") ||
            line.substr(0, end).ends_with(" :")))
      end = line.find(next, end + 1);
    if (end == line.npos) return false;
    values_.push_back(line.substr(0, end));
    line.remove_prefix(end + next.size());
    if (names_[i - 1] == "status" && !IsStatusCode(values_.back())) return false;
  }
  for (std::size_t i = 0; i < values_.size(); ++i) visit(i, names_[i], values_[i]);
  return true;
}

bool LogLayout::Read(std::string_view line, const Visit& visit) {
  if (!literals_.empty()) return ReadByFormat(line, visit);
  SplitLogLine(line, tokens_);
  values_.clear();
  for (const LogToken& token : tokens_) {
    if (IsPositional(token)) values_.push_back(token.value);
  }
  if (status_ ? *status_ >= values_.size() || !IsStatusCode(values_[*status_])
              : values_.size() + 2 > tokens_.size())
    return false;
  for (std::size_t i = 0; i < std::min(values_.size(), names_.size()); ++i) {
    if (!names_[i].empty()) visit(i, names_[i], values_[i]);
  }
  for (const LogToken& token : tokens_) {
    if (!token.key.empty()) visit(kKeyed, token.key, token.value);
  }
  return true;
}

}  // namespace tracelore

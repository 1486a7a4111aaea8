#include "localize/prepare/attribute_names.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/templates.h"
#include "base/text.h"
#include "traces/conventions.h"

namespace tracelore {
namespace {

std::string LastWord(std::string_view attribute) {
  const std::vector<std::string> words = Words(KeyOf(attribute));
  return words.empty() ? "" : words.back();
}

Status NoSuchColumn(std::string_view name, std::string_view option, const Table& table) {
  const auto nearest = std::ranges::min_element(table.columns(), {}, [&](const Column& column) {
    return std::min(EditDistance(Lower(name), Lower(column.name())),
                    EditDistance(Lower(name), Lower(KeyOf(column.name()))));
  });
  return BadInput(option, fmt::format("there is no attribute '{}'", name),
                  nearest == table.columns().end()
                      ? "the traces have none but the outcome"
                      : fmt::format("the nearest is '{}', and `tracelore inspect` lists them all",
                                    nearest->name()));
}

}  // namespace

std::string_view ServiceOf(std::string_view attribute) {
  const std::size_t colon = attribute.rfind(':');
  return colon == std::string_view::npos ? "" : attribute.substr(0, colon);
}

std::string_view KeyOf(std::string_view attribute) {
  return attribute.substr(attribute.rfind(':') + 1);
}

bool NamesFlag(std::string_view attribute) {
  static const RE2 flag(
      R"((?i)^(app\.)?(feature[_.-]?flags?|flags?\.evaluation|flags?|features?|ff)\.)");
  return RE2::PartialMatch(KeyOf(attribute), flag) && RoleOf(KeyOf(attribute)) == KeyRole::kOther;
}

bool NamesVersion(std::string_view attribute) {
  if (NamesFlag(attribute)) return true;
  if (!ServiceOf(attribute).empty())
    return IsOneOf(KeyOf(attribute), {"service.version", "app.version", "version"});
  return HasWord(attribute, {"version", "ver", "release", "build"}) && !NamesPlumbing(attribute);
}

bool NamesId(std::string_view attribute) {
  return IsOneOf(LastWord(attribute), {"id", "uuid", "guid", "uid", "traceid", "index", "seq"});
}

bool NamesTime(std::string_view attribute) {
  return IsOneOf(LastWord(attribute), {"time", "timestamp", "datetime", "ts", "at"});
}

bool NamesEffect(std::string_view attribute) {
  return HasWord(KeyOf(attribute), {"error", "errors", "err", "exception", "duration", "elapsed",
                                    "latency", "resend", "retry", "retries"});
}

bool NamesAnswer(std::string_view attribute) {
  static const RE2 answer(
      "(^|_)(bytes_(sent|out|read|written)|sent_bytes|sc_bytes|(response|resp|res)_(body_)?(size|"
      "bytes|length|content_length|flags|details)|"
      "termination_(state|details)|upstream_(cache_)?status|upstream_(response_length|bytes_"
      "received))$");
  return ServiceOf(attribute).empty() && RE2::PartialMatch(Join(Words(attribute), "_"), answer);
}

bool NamesEphemeral(std::string_view attribute) {
  static const RE2 ephemeral(
      "(client|source|src|remote|network_peer|net_peer|peer)_port|thread_(id|name)|connection(_id|_"
      "requests)?");
  return RE2::FullMatch(Join(Words(KeyOf(attribute)), "_"), ephemeral);
}

bool NamesRequest(std::string_view attribute) {
  return KeyOf(attribute) == "service.name" ||
         HasWord(KeyOf(attribute),
                 {"route", "path", "url", "uri", "endpoint", "method", "operation", "query",
                  "template", "tenant", "customer", "user", "account", "job", "test", "type"});
}

bool NamesOutcome(std::string_view attribute) {
  return HasWord(KeyOf(attribute), {"status", "outcome", "result", "response"});
}

bool NamesOutput(std::string_view attribute) {
  return NamesOutcome(attribute) && !NamesSetting(attribute) &&
         !HasWord(KeyOf(attribute),
                  {"customer", "user", "account", "member", "membership", "subscription"});
}

bool NamesSampling(std::string_view attribute) {
  return HasWord(KeyOf(attribute),
                 {"sampling", "sampler", "sampled", "samplerate", "tailsampling"}) ||
         (HasWord(KeyOf(attribute), {"sample"}) &&
          HasWord(KeyOf(attribute), {"rate", "weight", "probability"})) ||
         EqualsIgnoringCase(attribute, "weight");
}

bool NamesSetting(std::string_view attribute) {
  return NamesFlag(attribute) ||
         HasWord(KeyOf(attribute),
                 {"feature", "policy", "strategy", "format", "mode", "config", "enabled", "max"});
}

bool NamesPlumbing(std::string_view attribute) {
  static const RE2 plumbing(
      R"(^(call\.)?((net|network|server|client|peer|host|process|thread|container|telemetry|otel)"
      R"(|os|k8s)\.|service\.instance|url\.(full|scheme)|http\.host)|body\.size$)");
  return RE2::PartialMatch(KeyOf(attribute), plumbing) && !attribute.ends_with(kTemplateSuffix);
}

bool NamesReplica(std::string_view attribute) {
  // In a table, "host" is as often the name that the client asked for.
  static const RE2 replica(
      "(service_instance_id|host_name|(k8s_|kubernetes_)?(pod|node)(_name)?|container_(id|name))|"
      "(hostname|instance(_id)?|replica|server|upstream(_addr|_address|_host)?|target(_ip)?)");
  std::string of_spans;
  return RE2::FullMatch(Join(Words(KeyOf(attribute)), "_"), replica, &of_spans) &&
         (!of_spans.empty() || ServiceOf(attribute).empty());
}

bool NamesClient(std::string_view attribute) {
  return HasWord(KeyOf(attribute),
                 {"client", "browser", "agent", "sdk", "os", "http", "protocol", "tls", "ssl"});
}

bool NamesDuration(std::string_view attribute) {
  return HasWord(KeyOf(attribute), {"duration", "latency", "elapsed", "took", "time", "ms",
                                    "millis", "secs", "seconds", "rt", "ttfb"}) &&
         !NamesSetting(attribute) && !HasWord(KeyOf(attribute), {"timeout", "limit", "ttl"});
}

int TraceIdRank(std::string_view attribute) {
  const std::string joined = Join(Words(attribute), "");
  if (joined == "traceid" || joined == "trace") return 3;
  if (joined == "requestid") return 2;
  return joined == "id" ? 1 : 0;
}

bool MatchesAny(std::string_view attribute, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const RE2 glob("(?i)" + ReplaceAll(RE2::QuoteMeta(pattern), "\\*", ".*"), RE2::Quiet);
    return RE2::FullMatch(attribute, glob) || RE2::FullMatch(KeyOf(attribute), glob);
  });
}

Status CheckPatterns(const std::vector<std::string>& patterns, std::string_view option,
                     const Table& table) {
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const Column& column) { return MatchesAny(column.name(), {pattern}); };
    if (!Contains(pattern, "*") && std::ranges::none_of(table.columns(), matches)) {
      return NoSuchColumn(pattern, option, table);
    }
  }
  return OkStatus();
}

StatusOr<std::size_t> FindColumn(std::string_view name, std::string_view option,
                                 const Table& table) {
  if (const std::optional<std::size_t> exact = table.IndexOf(name)) return *exact;
  std::vector<std::string> alike;
  for (const Column& column : table.columns()) {
    const std::vector<std::string> words = Words(name);
    if (!words.empty() && (Words(column.name()) == words || Words(KeyOf(column.name())) == words)) {
      alike.push_back(column.name());
    }
  }
  if (alike.empty()) return NoSuchColumn(name, option, table);
  if (alike.size() == 1) return FindColumn(alike.front(), option, table);
  return BadInput(option, fmt::format("'{}' could be {}", name, Join(alike, " or ")),
                  "give the full name");
}

}  // namespace tracelore

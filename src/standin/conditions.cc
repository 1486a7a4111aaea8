#include "standin/conditions.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "base/url.h"
#include "standin/stubs/matcher.h"
#include "traffic/control.h"

namespace tracelore {
namespace {

constexpr double kMaxMilliseconds = 86'400'000;

// The standard's distributions differ between libraries, and a seed should not.
double Share(std::mt19937_64& random) {
  return std::ldexp(static_cast<double>(random() >> 11), -53);
}

Status ReadNumber(const Tree& json, const std::string& pointer, double most, double& number) {
  if (!IsGiven(json)) return OkStatus();
  number = ParseNumber(json.text()).value_or(-1);
  if (number >= 0 && number <= most) return OkStatus();
  return BadStub(pointer, "this must be a number from 0 to " + Grouped(most));
}

Delivery Injected(int status, const std::string& cause, Headers headers = {}) {
  Response response = Refusal(status, cause);
  std::ranges::move(headers, std::back_inserter(response.headers));
  response.headers.push_back({std::string(kBasisHeader), "stub"});
  return Deliver(std::move(response));
}

}  // namespace

Duration Delay::Draw(std::mt19937_64& random) const {
  double milliseconds = fixed + lower;
  if (upper > lower) milliseconds += (upper - lower) * Share(random);
  if (median > 0) {
    const double radius = std::sqrt(-2 * std::log(1 - Share(random)));
    const double normal = radius * std::cos(2 * std::numbers::pi * Share(random));
    milliseconds += std::min(median * std::exp(sigma * normal), most > 0 ? most : kMaxMilliseconds);
  }
  return FromMilliseconds(milliseconds);
}

StatusOr<Delay> ReadDelay(const Tree& fixed, const Tree& distribution, const std::string& pointer) {
  Delay delay;
  RETURN_IF_ERROR(
      ReadNumber(fixed, pointer + (pointer.empty() ? "/fixedDelay" : "/fixedDelayMilliseconds"),
                 kMaxMilliseconds, delay.fixed));
  if (!IsGiven(distribution)) return delay;
  const std::string at = pointer + "/delayDistribution";
  if (!IsOneOf(distribution["type"].text(), {"uniform", "lognormal"}))
    return BadStub(
        at, fmt::format("the distribution '{}' is not supported", distribution["type"].text()));
  for (const auto& [name, number] : {std::pair("lower", &delay.lower),
                                     {"upper", &delay.upper},
                                     {"median", &delay.median},
                                     {"sigma", &delay.sigma},
                                     {"maxValue", &delay.most}})
    RETURN_IF_ERROR(ReadNumber(distribution[name], at + "/" + name, kMaxMilliseconds, *number));
  return delay;
}

std::optional<RateLimit> ParseRateLimit(std::string_view text) {
  const std::vector<std::string> parts = Split(text, "/");
  const std::string span = parts.size() == 2 ? parts[1] : "s";
  const std::optional<Duration> window =
      ParseDuration(IsDigits(span.substr(0, 1)) ? span : "1" + span);
  const std::int64_t requests = ParseInteger(parts[0]).value_or(0);
  if (parts.size() > 2 || requests < 1 || window.value_or(Duration()) <= Duration())
    return std::nullopt;
  return RateLimit{requests, *window};
}

StatusOr<Conditions> Changed(const Conditions& conditions, const Tree& settings) {
  RETURN_IF_ERROR(RefuseOthers(
      settings, "",
      {"fixedDelay", "delayDistribution", "proxyPassThrough", "latencyScale", "errorRate",
       "errorStatus", "timeoutRate", "resetRate", "breakRate", "rateLimit"}));
  Conditions changed{.json = conditions.json};
  Tree& json = changed.json;
  for (const std::string& key : settings.keys())
    IsGiven(settings[key]) ? json.Set(key, settings[key]) : json.Erase(key);
  ASSIGN_OR_RETURN(changed.delay, ReadDelay(json["fixedDelay"], json["delayDistribution"], ""));
  RETURN_IF_ERROR(ReadNumber(json["latencyScale"], "/latencyScale", 1000, changed.latency_scale));
  RETURN_IF_ERROR(ReadNumber(json["errorRate"], "/errorRate", 1, changed.error_rate));
  RETURN_IF_ERROR(ReadNumber(json["timeoutRate"], "/timeoutRate", 1, changed.timeout_rate));
  RETURN_IF_ERROR(ReadNumber(json["resetRate"], "/resetRate", 1, changed.reset_rate));
  RETURN_IF_ERROR(ReadNumber(json["breakRate"], "/breakRate", 1, changed.break_rate));
  if (IsGiven(json["errorStatus"])) {
    const std::int64_t status = ParseInteger(json["errorStatus"].text()).value_or(0);
    if (status < 400 || status > 599)
      return BadStub("/errorStatus", "this must be a status from 400 to 599");
    changed.error_status = static_cast<int>(status);
  }
  changed.rate_limit = ParseRateLimit(json["rateLimit"].text());
  if (IsGiven(json["rateLimit"]) && !changed.rate_limit)
    return BadStub("/rateLimit", "this must be like 10/s or 100/5m");
  return changed;
}

std::optional<Delivery> Weather::Obstruct(const Conditions& conditions, Time now) {
  if (const std::optional<RateLimit>& limit = conditions.rate_limit) {
    if (in_window_ == 0 || now < window_start_ || now >= window_start_ + limit->window)
      std::tie(window_start_, in_window_) = std::pair(now, 0);
    if (++in_window_ > limit->requests) {
      const auto wait =
          std::chrono::ceil<std::chrono::seconds>(window_start_ + limit->window - now);
      return Injected(429, "over the stand-in's rate limit",
                      {{"Retry-After", std::to_string(wait.count())}});
    }
  }
  const double failing = conditions.error_rate + conditions.timeout_rate + conditions.reset_rate;
  const double share = failing > 0 ? Share(random_) : 1;
  if (share >= failing) return std::nullopt;
  Delivery failure =
      Injected(conditions.error_status, "a failure that the stand-in was told to inject");
  if (share >= conditions.error_rate)
    failure.fault =
        share < conditions.error_rate + conditions.timeout_rate ? Fault::kSilence : Fault::kReset;
  return failure;
}

std::optional<Delivery> Weather::Inject(const KnownFaults& faults, const Request& request,
                                        int status) {
  for (const KnownFault& fault : faults) {
    if (fault.delay > Duration() || !fault.Matches(request) || Share(random_) >= fault.rule.rate)
      continue;
    ++fault.injected;
    return Injected(status, "a failure that is injected for " + ToString(fault.rule),
                    {{"X-Tracelore-Rule", PercentEncode(fault.rule.id)}});
  }
  return std::nullopt;
}

Duration Weather::Hold(const KnownFaults& faults, const Request& request) {
  Duration delay{};
  for (const KnownFault& fault : faults) {
    if (fault.delay == Duration() || !fault.Matches(request) || Share(random_) >= fault.rule.rate)
      continue;
    ++fault.injected;
    delay += fault.delay;
  }
  return delay;
}

bool Weather::Breaks(const Conditions& conditions) {
  return conditions.break_rate > 0 && Share(random_) < conditions.break_rate;
}

Duration Weather::Slow(const Conditions& conditions, const Latency* latency) {
  const Duration delay = conditions.delay.Draw(random_);
  if (latency == nullptr || conditions.latency_scale == 0) return delay;
  return delay + FromMilliseconds(conditions.latency_scale *
                                  Milliseconds(Quantile(*latency, Share(random_))));
}

}  // namespace tracelore

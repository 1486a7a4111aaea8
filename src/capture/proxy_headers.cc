#include "capture/proxy_headers.h"

#include <algorithm>

#include "base/url.h"
#include "traffic/addresses.h"

namespace tracelore {
namespace {

std::string Rebased(std::string text, const std::string& from, const std::string& to) {
  if (text == from) return to;
  for (const char* next : {"/", "?", "#", ">"}) text = ReplaceAll(text, from + next, to + next);
  return text;
}

}  // namespace

void DropHopHeaders(Headers& headers) {
  std::vector<std::string> named;
  for (const auto& [name, value] : headers) {
    if (IsNamed(name, "connection"))
      std::ranges::move(Split(value, ","), std::back_inserter(named));
  }
  std::erase_if(headers, [&](const Field& header) {
    return IsHopHeader(header.name) || std::ranges::any_of(named, [&](const std::string& hop) {
             return IsNamed(header.name, Trim(hop));
           });
  });
}

void LeadOn(Headers& headers, const std::string& ours, const std::string& real) {
  for (auto& [name, value] : headers) {
    if (IsNamed(name, "origin") && value == OriginOf(SplitUrl(ours)))
      value = OriginOf(SplitUrl(real));
    if (IsNamed(name, "referer") || IsNamed(name, "destination"))
      value = Rebased(value, ours, real);
  }
}

void LeadBack(Headers& headers, const std::string& real, const std::string& ours) {
  const Url from = SplitUrl(real);
  const Url to = SplitUrl(ours);
  for (auto& [name, value] : headers) {
    if (IsNamed(name, "set-cookie"))
      FitCookie(value, HostOf(from.authority) == HostOf(to.authority),
                from.scheme == "http" || to.scheme == "https");
    if (IsOneOf(Lower(name), {"location", "content-location", "link"}))
      value = Rebased(value, real, ours);
  }
  MovePaths(headers, from.target == "/" ? "" : from.target, to.target == "/" ? "" : to.target);
}

}  // namespace tracelore

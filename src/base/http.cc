#include "base/http.h"

#include <absl/strings/ascii.h>
#include <algorithm>
#include <array>

#include "base/text.h"

namespace tracelore {

std::optional<std::string_view> FindHeader(const Headers& headers, std::string_view name) {
  for (const Field& header : headers) {
    if (IsNamed(header.name, name)) return header.value;
  }
  return std::nullopt;
}

void SetHeader(Headers& headers, std::string_view name, std::string value) {
  EraseHeader(headers, name);
  headers.push_back({std::string(name), std::move(value)});
}

void EraseHeader(Headers& headers, std::string_view name) {
  std::erase_if(headers, [&](const Field& header) { return IsNamed(header.name, name); });
}

std::string MediaType(const Headers& headers) {
  const std::string_view type = FindHeader(headers, "content-type").value_or("");
  return Lower(Trim(type.substr(0, type.find(';'))));
}

bool IsEventStream(const Headers& headers) {
  return IsOneOf(
      MediaType(headers),
      {"text/event-stream", "application/x-ndjson", "application/ndjson", "application/jsonl",
       "application/x-jsonlines", "application/jsonlines", "application/stream+json"});
}

std::string_view WholeEvents(const Headers& headers, std::string_view start) {
  if (FindHeader(headers, "content-encoding")) return {};
  const auto through = [&](std::string_view end) {
    return start.rfind(end) == std::string_view::npos ? 0 : start.rfind(end) + end.size();
  };
  return start.substr(0, MediaType(headers) == "text/event-stream"
                             ? std::max(through("\n\n"), through("\n\r\n"))
                             : through("\n"));
}

bool IsWebSocket(const Headers& headers) {
  return IsNamed(FindHeader(headers, "upgrade").value_or(""), "websocket");
}

void AddTrailers(const Headers& trailers, Headers& headers) {
  for (const auto& [name, value] : trailers)
    headers.push_back({std::string(kTrailerPrefix) + Lower(name), value});
}

Headers TakeTrailers(Headers& headers) {
  Headers trailers;
  std::erase_if(headers, [&](const Field& header) {
    if (!IsNamed(std::string_view(header.name).substr(0, kTrailerPrefix.size()), kTrailerPrefix))
      return false;
    trailers.push_back({Lower(header.name.substr(kTrailerPrefix.size())), header.value});
    return true;
  });
  return trailers;
}

bool IsHopHeader(std::string_view name) {
  static constexpr std::array<std::string_view, 7> kNames = {
      "connection", "keep-alive",        "proxy-connection", "te",
      "trailer",    "transfer-encoding", "upgrade"};
  return name.starts_with(':') ||
         std::ranges::any_of(kNames, [&](std::string_view hop) { return IsNamed(name, hop); });
}

bool IsTransferHeader(std::string_view name) {
  return IsHopHeader(name) || IsNamed(name, "content-encoding") || IsNamed(name, "content-length");
}

std::string CalledHost(const Request& request) {
  const std::string_view host = FindHeader(request.headers, "host").value_or("");
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || Contains("._-:[]", {&c, 1});
  };
  return std::string(!host.empty() && std::ranges::all_of(host, is_plain) ? host : "localhost");
}

bool IsSafeMethod(std::string_view method) {
  return IsOneOf(method, {"GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY"});
}

std::string_view Request::query() const {
  const std::size_t mark = target.find('?');
  return mark == std::string::npos ? "" : std::string_view(target).substr(mark + 1);
}

}  // namespace tracelore

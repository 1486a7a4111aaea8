#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace tracelore {

struct Field {
  std::string name;
  std::string value;

  bool operator==(const Field&) const = default;
};

// In the order sent. Names repeat, and compare without case.
using Headers = std::vector<Field>;

// Servers ask this for each header of each request, and the sizes settle most cases.
inline bool IsNamed(std::string_view written, std::string_view name) {
  return written.size() == name.size() && EqualsIgnoringCase(written, name);
}

std::optional<std::string_view> FindHeader(const Headers& headers, std::string_view name);
void SetHeader(Headers& headers, std::string_view name, std::string value);
void EraseHeader(Headers& headers, std::string_view name);

// Content-Type in lower case, without parameters; empty if there is none.
std::string MediaType(const Headers& headers);

// Server-sent events or JSON lines, which may never end.
bool IsEventStream(const Headers& headers);
// The start of such a stream, without an event that is unfinished. Empty if it is compressed.
std::string_view WholeEvents(const Headers& headers, std::string_view start);

bool IsWebSocket(const Headers& headers);

// Wherever a response is kept, its trailers are headers whose names start with this.
constexpr std::string_view kTrailerPrefix = "trailer-";
void AddTrailers(const Headers& trailers, Headers& headers);
Headers TakeTrailers(Headers& headers);
// Marks a stream that had not ended when its client left.
constexpr std::string_view kUnendedHeader = "X-Tracelore-Unended";

// Whether the header is about one connection, so that a proxy does not pass it on.
bool IsHopHeader(std::string_view name);
// Whether the header describes one transfer (framing, compression, connection), not the message.
bool IsTransferHeader(std::string_view name);

struct Request {
  std::string method;
  std::string target;  // The path and query, still percent-encoded.
  Headers headers;
  std::string body;

  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  std::string_view query() const;

  bool operator==(const Request&) const = default;
};

// The Host header, if it is a plain name and port, since it goes into links; or else localhost.
std::string CalledHost(const Request& request);

// Whether the method is one that changes nothing.
bool IsSafeMethod(std::string_view method);

struct Response {
  int status = 200;
  Headers headers;
  std::string body;

  bool operator==(const Response&) const = default;
};

}  // namespace tracelore

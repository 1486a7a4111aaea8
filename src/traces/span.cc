#include "traces/span.h"

#include <absl/container/flat_hash_map.h>

namespace tracelore {
namespace {

// Releases of one service often differ in SDK. Under two names, one attribute would reveal the
// version by being present.
std::string_view CurrentName(std::string_view key) {
  static const absl::flat_hash_map<std::string_view, std::string_view> renamed = {
      {"http.client_ip", "client.address"},
      {"http.flavor", "network.protocol.version"},
      {"http.method", "http.request.method"},
      {"http.request_content_length", "http.request.body.size"},
      {"http.request_content_length_uncompressed", "http.request.body.size"},
      {"http.response_content_length", "http.response.body.size"},
      {"http.response_content_length_uncompressed", "http.response.body.size"},
      {"http.scheme", "url.scheme"},
      {"http.status_code", "http.response.status_code"},
      {"http.url", "url.full"},
      {"http.user_agent", "user_agent.original"},
      {"net.host.name", "server.address"},
      {"net.host.port", "server.port"},
      {"net.protocol.version", "network.protocol.version"},
      {"net.sock.peer.addr", "network.peer.address"},
      {"net.sock.peer.port", "network.peer.port"},
  };
  const auto found = renamed.find(key);
  return found == renamed.end() ? key : found->second;
}

}  // namespace

void SpanStore::AddAttribute(std::string_view key, std::string_view value,
                             std::vector<Attribute>& to) {
  if (key == "http.target") {
    const std::size_t mark = value.find('?');
    if (mark != std::string_view::npos) AddAttribute("url.query", value.substr(mark + 1), to);
    AddAttribute("url.path", value.substr(0, mark), to);
  } else {
    to.push_back({Intern(CurrentName(key)), Intern(value)});
  }
}

std::uint32_t SpanStore::AddResource(std::vector<Attribute> attributes) {
  TextId service = Intern("unknown_service");
  for (const Attribute& attribute : attributes) {
    if (text(attribute.key) == "service.name") service = attribute.value;
  }
  resources_.push_back({service, std::move(attributes)});
  return static_cast<std::uint32_t>(resources_.size() - 1);
}

void SpanStore::Add(std::string_view trace_id, Span span) {
  const std::uint32_t trace = trace_ids_.Add(trace_id);
  if (trace == traces_.size()) traces_.emplace_back();
  traces_[trace].push_back(std::move(span));
  ++span_count_;
}

}  // namespace tracelore

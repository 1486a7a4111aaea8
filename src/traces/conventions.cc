#include "traces/conventions.h"

#include <map>

#include "base/text.h"

namespace tracelore {
namespace {

std::string_view Namespace(std::string_view key) { return key.substr(0, key.find('.')); }

}  // namespace

std::string_view CurrentName(std::string_view key) {
  static const std::map<std::string_view, std::string_view> renamed = {
      {"db.name", "db.namespace"},
      {"db.operation", "db.operation.name"},
      {"db.statement", "db.query.text"},
      {"db.system", "db.system.name"},
      {"deployment.environment", "deployment.environment.name"},
      {"http.client_ip", "client.address"},
      {"http.flavor", "network.protocol.version"},
      {"http.method", "http.request.method"},
      {"http.path", "url.path"},
      {"http.request_content_length", "http.request.body.size"},
      {"http.request_content_length_uncompressed", "http.request.body.size"},
      {"http.response_content_length", "http.response.body.size"},
      {"http.response_content_length_uncompressed", "http.response.body.size"},
      {"http.scheme", "url.scheme"},
      {"http.status_code", "http.response.status_code"},
      {"http.url", "url.full"},
      {"http.user_agent", "user_agent.original"},
      {"messaging.destination", "messaging.destination.name"},
      {"messaging.message_id", "messaging.message.id"},
      {"messaging.operation", "messaging.operation.type"},
      {"net.host.name", "server.address"},
      {"net.host.port", "server.port"},
      {"net.protocol.version", "network.protocol.version"},
      {"net.sock.peer.addr", "network.peer.address"},
      {"net.sock.peer.port", "network.peer.port"},
  };
  const auto found = renamed.find(key);
  return found == renamed.end() ? key : found->second;
}

KeyRole RoleOf(std::string_view key) {
  static const std::map<std::string_view, KeyRole> roles = {
      {"db.system.name", KeyRole::kSystem},
      {"error.message", KeyRole::kMessage},
      {"error.type", KeyRole::kMessage},
      {"exception.message", KeyRole::kMessage},
      {"feature_flag.key", KeyRole::kFlagName},
      {"feature_flag.result.value", KeyRole::kFlagValue},
      {"feature_flag.result.variant", KeyRole::kFlagVariant},
      {"feature_flag.value", KeyRole::kFlagValue},
      {"feature_flag.variant", KeyRole::kFlagVariant},
      {"grpc.status_code", KeyRole::kStatusCode},
      {"rpc.status_code", KeyRole::kStatusCode},
      {"grpc.error_message", KeyRole::kMessage},
      {"http.response.status_code", KeyRole::kStatusCode},
      {"http.target", KeyRole::kTarget},
      {"messaging.system", KeyRole::kSystem},
      {"net.peer.ip", KeyRole::kIp},
      {"net.peer.name", KeyRole::kHost},
      {"net.peer.port", KeyRole::kPort},
      {"network.peer.address", KeyRole::kIp},
      {"peer.hostname", KeyRole::kHost},
      {"peer.ipv4", KeyRole::kIp},
      {"peer.port", KeyRole::kPort},
      {"peer.service", KeyRole::kPeerService},
      {"rpc.grpc.status_code", KeyRole::kStatusCode},
      {"rpc.response.status_code", KeyRole::kStatusCode},
      {"rpc.service", KeyRole::kRpcService},
      {"server.address", KeyRole::kHost},
      {"server.port", KeyRole::kPort},
      {"service.name", KeyRole::kServiceName},
      {"service.peer.name", KeyRole::kPeerService},
      {"url.full", KeyRole::kUrl},
      {"url.path", KeyRole::kPath},
  };
  const auto found = roles.find(key);
  if (found != roles.end()) return found->second;
  const bool is_of_flag =
      key.starts_with(kFlagPrefix) &&
      IsOneOf(key.substr(kFlagPrefix.size()),
              {"provider_name", "provider.name", "result.reason", "evaluation.reason", "context.id",
               "set.id", "version", "error.message", "evaluation.error.message"});
  return is_of_flag ? KeyRole::kFlagDetail : KeyRole::kOther;
}

bool DescribesCall(std::string_view key) {
  return IsOneOf(Namespace(key),
                 {"http", "url", "net", "network", "server", "peer", "rpc", "db", "messaging"});
}

bool DescribesResource(std::string_view key) {
  return key != "service.peer.name" && key.find('.') != std::string_view::npos &&
         IsOneOf(Namespace(key), {"service", "host", "process", "container", "k8s", "cloud", "os",
                                  "telemetry", "deployment"});
}

bool IsPeerAddress(std::string_view key) {
  return IsOneOf(Namespace(key), {"net", "network", "server", "client", "peer"}) ||
         IsOneOf(key, {"url.full", "http.host"});
}

}  // namespace tracelore

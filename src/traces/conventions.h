#pragma once

#include <cstdint>
#include <string_view>

// What OpenTelemetry's semantic conventions, old and new, say about an attribute's key.
namespace tracelore {

enum class KeyRole : std::uint8_t {
  kOther,
  kServiceName,
  kPeerService,
  kHost,
  kIp,
  kPort,
  kUrl,
  kPath,
  kTarget,  // A path with its query.
  kRpcService,
  kSystem,  // The kind of database or broker.
  kStatusCode,
  kMessage,  // Of an error.
  kFlagName,
  kFlagVariant,
  kFlagValue,
  kFlagDetail,
};

// An evaluated flag becomes the attribute of its name after this.
constexpr std::string_view kFlagPrefix = "feature_flag.";

// Releases of one service often differ in SDK. Under two names, one attribute would reveal the
// version by being present.
std::string_view CurrentName(std::string_view key);

// These take current names.
KeyRole RoleOf(std::string_view key);
// A client span uses these keys for its outgoing call, and a server span for the request it got.
bool DescribesCall(std::string_view key);
bool IsPeerAddress(std::string_view key);
// For formats that keep the attributes of a process among those of its spans.
bool DescribesResource(std::string_view key);

}  // namespace tracelore

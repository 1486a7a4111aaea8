#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/http.h"
#include "base/status.h"

// The envelope of each message in gRPC, gRPC-Web and Connect's streams.
namespace tracelore {

// gRPC itself, which needs HTTP/2.
bool IsGrpc(const Headers& headers);

struct Frame {
  static constexpr std::size_t kPrefixBytes = 5;
  static constexpr std::uint8_t kCompressed = 1;

  std::uint8_t flags = 0;
  std::string_view bytes;

  // With the errors of Decompress().
  StatusOr<std::string> Content(std::string_view coding, std::size_t max_bytes) const;
};

// The size that the first frame gives for its bytes; 0 if it has not come that far.
std::size_t AnnouncedBytes(std::string_view frames);
// Removes the first frame. Nothing if that is not whole.
std::optional<Frame> TakeFrame(std::string_view& frames);
std::string Framed(std::string_view bytes, std::uint8_t flags = 0);

// A status as grpc-status and grpc-message.
Headers StatusFields(absl::StatusCode code, std::string_view message);

}  // namespace tracelore

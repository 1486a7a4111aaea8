#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/grpc_frames.h"
#include "base/status.h"
#include "net/handler.h"

// The server's side of a unary gRPC call.
namespace tracelore {

// The call's one message, decompressed, with the errors of Decompress().
StatusOr<std::string> ReadGrpcMessage(const Request& request, std::size_t max_bytes);

Reply GrpcSuccess(std::string_view message);
// The status goes in the headers, since a client's retry policy ends at any other headers.
Response GrpcFailure(absl::StatusCode code, std::string_view cause);

}  // namespace tracelore

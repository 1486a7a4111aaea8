#include "net/grpc.h"

namespace tracelore {
namespace {

Response GrpcResponse() {
  return {200,
          {{"content-type", "application/grpc"}, {"grpc-accept-encoding", "gzip,deflate,zstd,br"}}};
}

}  // namespace

StatusOr<std::string> ReadGrpcMessage(const Request& request, std::size_t max_bytes) {
  std::string_view body = request.body;
  const std::optional<Frame> frame = TakeFrame(body);
  if (!frame || !body.empty()) return absl::DataLossError("this is not one gRPC message");
  if (frame->flags > Frame::kCompressed)
    return absl::InternalError("the message has unknown flags");
  return frame->Content(FindHeader(request.headers, "grpc-encoding").value_or(""), max_bytes);
}

Reply GrpcSuccess(std::string_view message) {
  Response response = GrpcResponse();
  response.body = Framed(message);
  return {.delivery = Deliver(std::move(response)),
          .trailers = StatusFields(absl::StatusCode::kOk, "")};
}

Response GrpcFailure(absl::StatusCode code, std::string_view cause) {
  Response response = GrpcResponse();
  for (Field& field : StatusFields(code, cause)) response.headers.push_back(std::move(field));
  return response;
}

}  // namespace tracelore

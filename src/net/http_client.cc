#include "net/http_client.h"

#include <fmt/core.h>

#include <future>

#include "base/grpc_frames.h"
#include "base/limits.h"

namespace tracelore {
namespace {

using Promise = std::promise<StatusOr<Response>>;

void Collect(const std::shared_ptr<Upstream::Result>& result,
             const std::shared_ptr<Promise>& promise, Time stream_end) {
  if (!result->body) return promise->set_value(std::move(result->response));
  const BodyStream body = result->body;
  body([=](const Piece& piece) {
    result->response.body += piece.bytes;
    Response& response = result->response;
    AddTrailers(piece.trailers, response.headers);
    if ((IsEventStream(response.headers) || IsGrpc(response.headers)) &&
        piece.rest != Rest::kNone && SystemTime() >= stream_end) {
      if (!IsGrpc(response.headers))
        response.body.resize(WholeEvents(response.headers, response.body).size());
      SetHeader(response.headers, kUnendedHeader, "true");
      result->body = nullptr;
      return promise->set_value(std::move(response));
    }
    const bool fails =
        piece.rest == Rest::kLost || result->response.body.size() > limits::kMaxDocumentBytes;
    if (fails || piece.rest == Rest::kNone) result->body = nullptr;
    if (fails)
      return promise->set_value(absl::UnavailableError("its body is cut off or too large"));
    Collect(result, promise, stream_end);
  });
}

}  // namespace

StatusOr<HttpClient> HttpClient::Create(const UpstreamOptions& options) {
  HttpClient client;
  ASSIGN_OR_RETURN(client.upstream_, Upstream::Create(options));
  client.timeout_ = options.timeout;
  client.loop_ = Loop::Start(options.timeout);
  return client;
}

StatusOr<Response> HttpClient::Send(const std::string& origin, const Request& request) {
  const auto promise = std::make_shared<Promise>();
  std::future<StatusOr<Response>> answer = promise->get_future();
  loop_->Post([this, origin, request, promise] {
    upstream_->Send(*loop_, origin, request, nullptr,
                    [promise, end = SystemTime() + timeout_](StatusOr<Upstream::Result> result) {
                      if (!result.ok()) return promise->set_value(result.status());
                      Collect(std::make_shared<Upstream::Result>(*std::move(result)), promise, end);
                    });
  });
  StatusOr<Response> response = answer.get();
  if (response.ok()) return response;
  return BadInput(origin, fmt::format("no answer ({})", std::string(response.status().message())),
                  "check that the service is running");
}

}  // namespace tracelore

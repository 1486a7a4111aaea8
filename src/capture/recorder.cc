#include "capture/recorder.h"

#include <fmt/core.h>
#include "base/grpc_frames.h"
#include "capture/passage.h"
#include "capture/proxy_headers.h"

namespace tracelore {

StatusOr<std::unique_ptr<Recorder>> Recorder::Create(RecorderOptions options) {
  const Url url = SplitUrl(options.upstream);
  if (!options.upstream.empty() &&
      (!IsOneOf(url.scheme, {"http", "https"}) || url.authority.empty() ||
       options.upstream.find_first_of("@?# ") != std::string::npos)) {
    return BadInput("--upstream", "this is not the plain URL of a service",
                    "write it as https://host:port or https://host/path, and let the client send "
                    "any credentials");
  }
  if (!options.webhook_url.empty() &&
      !IsOneOf(SplitUrl(options.webhook_url).scheme, {"http", "https"}))
    return BadInput("--webhook-url", "this is no HTTP URL",
                    "give the URL at which the service reaches the recorder");
  ASSIGN_OR_RETURN(rpc::Schema schema, rpc::ReadSchema(options.schemas));
  std::unique_ptr<Recorder> recorder(new Recorder(std::move(options), std::move(schema)));
  ASSIGN_OR_RETURN(recorder->upstream_, Upstream::Create(recorder->options_.client));
  if (!recorder->options_.archive.path.empty()) {
    ASSIGN_OR_RETURN(recorder->archive_, Archive::Open(recorder->options_.archive));
  }
  return recorder;
}

void Recorder::Handle(Incoming& incoming, const Responder& reply, const std::string& other) {
  Request& request = incoming.request;
  const Envelope& envelope = incoming.envelope;
  const SessionChoice choice = TakeSession(request);
  if (IsAdminRequest(request, envelope)) return reply({Deliver(Administer(request, choice.name))});
  if (const auto route = envelope.proxied_origin.empty() ? relay_.Take(request) : std::nullopt) {
    DropHopHeaders(request.headers);
    const Exchange exchange{
        .origin = route->origin, .request = request, .time = SystemTime(), .is_callback = true};
    return Pass(*incoming.loop, route->origin, route->session,
                std::make_shared<Passage>(*this, route->session, exchange, ""), std::move(request),
                std::move(incoming.body), reply);
  }
  if (const std::string protocol(FindHeader(request.headers, "upgrade").value_or("")); !IsOneOf(
          Lower(protocol.substr(0, protocol.find('/'))), {"", "websocket", "h2c", "h2", "tls"})) {
    const std::string cause = "the protocol " + Printable(Abbreviated(protocol)) +
                              " can be neither passed on nor recorded";
    options_.warn(cause + "; let its client call the service directly");
    return reply({Deliver(Refusal(501, cause))});
  }
  const bool is_direct = envelope.proxied_origin.empty() || !other.empty();
  const std::string& upstream = other.empty() ? options_.upstream : other;
  if (is_direct && upstream.empty())
    return reply({Deliver(Refusal(400,
                                  "without --upstream, this recorder is a forward proxy; set "
                                  "HTTP_PROXY and HTTPS_PROXY to its URL"))});

  std::string client_base = is_direct ? BaseUrl(request, envelope, choice) : "";
  const Url url = SplitUrl(upstream);
  const std::string origin = is_direct ? OriginOf(url) : envelope.proxied_origin;
  const std::string mount =
      is_direct ? url.target.substr(0, url.target.find_last_not_of('/') + 1) : "";
  const bool is_socket = IsWebSocket(request.headers);
  DropHopHeaders(request.headers);
  if (is_socket) request.headers.push_back({"Upgrade", "websocket"});
  // What is compressed cannot be read as it passes.
  EraseHeader(request.headers, "sec-websocket-extensions");
  if (relay_.is_in_use() || FindHeader(request.headers, "accept") == "text/event-stream")
    EraseHeader(request.headers, "accept-encoding");
  for (const std::string_view own : {kSessionHeader, kRecordingHeader})
    EraseHeader(request.headers, own);
  if (is_direct) LeadOn(request.headers, client_base, origin + mount);
  Exchange exchange{origin + mount, request, {}, SystemTime()};
  SetHeader(exchange.request.headers, "Host", SplitUrl(origin).authority);
  const auto passage =
      std::make_shared<Passage>(*this, choice.name, std::move(exchange), std::move(client_base));
  if (request.target != "*") request.target.insert(0, mount);
  Pass(*incoming.loop, origin, choice.name, passage, std::move(request), std::move(incoming.body),
       reply);
}

void Recorder::Pass(Loop& loop, const std::string& origin, const std::string& session,
                    const std::shared_ptr<Passage>& passage, Request request, BodyStream body,
                    const Responder& reply) {
  body = passage->TapRequest(std::move(body));
  const auto send = [this, &loop, origin, passage, reply](Request ready, BodyStream rest) {
    upstream_->Send(loop, origin, std::move(ready), std::move(rest),
                    [passage, reply](StatusOr<Upstream::Result> result) {
                      reply(passage->Answer(std::move(result)));
                    });
  };
  if (archive_ && IsGrpc(request.headers))
    return schemas_.Await(*upstream_, loop, origin, request, [=] { send(request, body); });
  if (!relay_.MayDivert(origin, request)) return send(std::move(request), std::move(body));
  Gather(std::move(body), limits::kMaxBodyBytes,
         [this, send, session, request = std::move(request)](const Piece& piece) mutable {
           if (piece.rest == Rest::kLost) return;
           request.body += piece.bytes;
           relay_.Divert(session, request);
           if (relay_.is_in_use()) EraseHeader(request.headers, "accept-encoding");
           send(std::move(request), nullptr);
         });
}

void Recorder::ListensAt(const std::string& url) {
  if (!options_.takes_webhooks) return;
  const bool is_public = !options_.webhook_url.empty();
  relay_.Open(is_public ? options_.webhook_url : "http://" + SplitUrl(url).authority, is_public);
}

Response Recorder::Administer(const Request& request, const std::string& session) {
  if (std::optional<Response> refusal = options_.access.Refuse(request)) return *std::move(refusal);
  const std::string_view route = request.path().substr(kAdminPath.size());
  if (route == "/health")
    return {200,
            {{"Content-Type", "application/json"}},
            R"({"status":"healthy"})"
            "\n"};
  if (request.method == "POST" && route == "/test/begin") {
    const std::string own = SessionOfTest(request);
    if (!own.empty()) splitter_.Restart(own, "");
    if (!own.empty() && archive_) archive_->BeginTest(own);
    return UrlOfTest(own, request);
  }
  if (request.method == "POST" && IsOneOf(route, {"/test/check", "/test/end", "/test/abandon"})) {
    const bool is_over = archive_ && route != "/test/check";
    const Status kept = is_over ? archive_->EndTest(session, route == "/test/end") : OkStatus();
    return {200, {{"Content-Type", "text/plain"}}, std::string(kept.message())};
  }
  constexpr std::string_view kStart = "/sessions/";
  if (request.method != "POST" || (route != "/reset" && !route.starts_with(kStart)))
    return Refusal(
        404, "while recording, there are only POST /__admin/reset, /sessions/NAME and /test/STEP");
  splitter_.Restart(session, route == "/reset" ? "" : PercentDecode(route.substr(kStart.size())));
  return {};
}

StatusOr<Archive::Summary> Recorder::Close() {
  return archive_ ? archive_->Close() : Archive::Summary();
}

}  // namespace tracelore

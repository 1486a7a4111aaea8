#include "capture/recorder.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/compression.h"
#include "base/json.h"
#include "net/grpc.h"
#include "traffic/addresses.h"

namespace tracelore {
namespace {

void Keep(std::string_view bytes, std::size_t most, std::string& body, std::size_t& unsaved) {
  if (unsaved == 0 && body.size() + bytes.size() <= most) {
    body += bytes;
  } else {
    unsaved += std::exchange(body, {}).size() + bytes.size();
  }
}

// Secrets can be found only in a decoded body, so no other is kept.
void Decode(Headers& headers, std::string& body, std::size_t most, std::size_t& unsaved) {
  if (body.empty() || !FindHeader(headers, "content-encoding")) return;
  if (!DecodeContent(headers, body, most).ok()) unsaved = std::exchange(body, {}).size();
  EraseHeader(headers, "content-length");
}

void DropHopHeaders(Headers& headers) {
  std::vector<std::string> named;
  for (const auto& [name, value] : headers) {
    if (IsNamed(name, "connection"))
      std::ranges::move(Split(value, ","), std::back_inserter(named));
  }
  std::erase_if(headers, [&](const Field& header) {
    return IsHopHeader(header.name) || std::ranges::any_of(named, [&](const std::string& hop) {
             return IsNamed(header.name, Trim(hop));
           });
  });
}

// Passed on as plain HTTP, it would be recorded as something that the client never asked.
std::string ForeignProtocol(const Request& request) {
  if (IsGrpc(request)) return "gRPC";
  return EqualsIgnoringCase(FindHeader(request.headers, "upgrade").value_or(""), "websocket")
             ? "A WebSocket"
             : "";
}

std::string Rebased(std::string text, const std::string& from, const std::string& to) {
  if (text == from) return to;
  for (const char* next : {"/", "?", "#", ">"}) text = ReplaceAll(text, from + next, to + next);
  return text;
}

// A service may check that these name its own address.
void LeadOn(Headers& headers, const std::string& ours, const std::string& real) {
  for (auto& [name, value] : headers) {
    if (IsNamed(name, "origin") && value == OriginOf(SplitUrl(ours)))
      value = OriginOf(SplitUrl(real));
    if (IsNamed(name, "referer") || IsNamed(name, "destination"))
      value = Rebased(value, ours, real);
  }
}

// Keeps a client of the reverse proxy from wandering off to the real service.
void LeadBack(Headers& headers, const std::string& real, const std::string& ours) {
  const Url from = SplitUrl(real);
  const Url to = SplitUrl(ours);
  for (auto& [name, value] : headers) {
    if (IsNamed(name, "set-cookie"))
      FitCookie(value, HostOf(from.authority) == HostOf(to.authority),
                from.scheme == "http" || to.scheme == "https");
    if (IsOneOf(Lower(name), {"location", "content-location", "link"}))
      value = Rebased(value, real, ours);
  }
  MovePaths(headers, from.target == "/" ? "" : from.target, to.target == "/" ? "" : to.target);
}

}  // namespace

// One exchange on its way through. If it is dropped unfinished, it is kept as unanswered.
class Recorder::Passage : public std::enable_shared_from_this<Passage> {
 public:
  Passage(Recorder& recorder, std::string named, Exchange exchange, std::string client_base)
      : recorder_(recorder),
        options_(recorder.options_),
        named_(std::move(named)),
        client_base_(std::move(client_base)),
        exchange_(std::move(exchange)),
        session_(recorder.splitter_.OnRequest(named_, exchange_.request, exchange_.time)) {}

  Passage(const Passage&) = delete;
  Passage& operator=(const Passage&) = delete;
  ~Passage() {
    // Leaving is how a client ends a stream of events.
    Response& response = exchange_.response;
    response.body.resize(
        IsEventStream(response.headers) ? WholeEvents(response.headers, response.body).size() : 0);
    Finish(response.body.empty() ? "the exchange was broken off" : "").IgnoreError();
  }

  BodyStream TapRequest(BodyStream body) {
    if (!body) return nullptr;
    return [self = shared_from_this(),
            body = std::move(body)](const std::function<void(Piece)>& deliver) {
      body([self, deliver](Piece piece) {
        Keep(piece.bytes, self->options_.max_kept_bytes, self->exchange_.request.body,
             self->notes_.unsaved_request_bytes);
        deliver(std::move(piece));
      });
    };
  }

  Reply Answer(StatusOr<Upstream::Result> result) {
    if (!result.ok()) {
      const std::string cause = fmt::format("no answer from {}: {}", exchange_.origin,
                                            std::string(result.status().message()));
      Finish(cause).IgnoreError();
      options_.warn(cause + (Contains(cause, "certificate")
                                 ? "; name its authority with --upstream-ca"
                                 : ""));
      return Send(Refusal(absl::IsDeadlineExceeded(result.status()) ? 504 : 502, cause));
    }
    Response& response = result->response;
    DropHopHeaders(response.headers);
    exchange_.response = {response.status, response.headers};
    if (!client_base_.empty()) LeadBack(response.headers, exchange_.origin, client_base_);
    if (result->body) return Send(std::move(response), TapResponse(std::move(result->body)));
    Keep(response.body, options_.max_kept_bytes, exchange_.response.body,
         notes_.unsaved_response_bytes);
    const Status kept = Finish("");
    return Send(kept.ok() ? std::move(response) : Refusal(507, std::string(kept.message())));
  }

 private:
  Reply Send(Response response, BodyStream body = nullptr) const {
    for (const auto& [name, value] : options_.added_headers)
      SetHeader(response.headers, name, value);
    return {Deliver(std::move(response)), std::move(body)};
  }

  BodyStream TapResponse(BodyStream body) {
    return [self = shared_from_this(),
            body = std::move(body)](const std::function<void(Piece)>& deliver) {
      body([self, deliver](Piece piece) {
        Keep(piece.bytes, self->options_.max_kept_bytes, self->exchange_.response.body,
             self->notes_.unsaved_response_bytes);
        if (piece.rest == Piece::Rest::kLost)
          self->Finish("the answer was broken off").IgnoreError();
        if (piece.rest == Piece::Rest::kNone && !self->Finish("").ok())
          piece = {"", Piece::Rest::kLost};
        deliver(std::move(piece));
      });
    };
  }

  Status Finish(const std::string& failure) {
    if (std::exchange(is_finished_, true) || !recorder_.archive_ ||
        exchange_.request.target == "*" || !IsAtAnyOf(exchange_.origin, options_.only_hosts))
      return OkStatus();
    exchange_.duration = SystemTime() - exchange_.time;
    notes_.failure = failure;
    if (!failure.empty()) exchange_.response = {};
    Decode(exchange_.request.headers, exchange_.request.body, options_.max_kept_bytes,
           notes_.unsaved_request_bytes);
    Decode(exchange_.response.headers, exchange_.response.body, options_.max_kept_bytes,
           notes_.unsaved_response_bytes);
    const SessionId session = recorder_.splitter_.OnResponse(session_, named_, exchange_);
    Status kept = recorder_.archive_->Add(session, std::exchange(exchange_, {}), notes_);
    if (!kept.ok()) options_.warn(std::string(kept.message()));
    return kept;
  }

  Recorder& recorder_;
  const RecorderOptions& options_;
  std::string named_;
  std::string client_base_;  // Empty if the client has the real address.
  Exchange exchange_;
  SessionId session_;
  HarNotes notes_;
  bool is_finished_ = false;
};

StatusOr<std::unique_ptr<Recorder>> Recorder::Create(RecorderOptions options) {
  const Url url = SplitUrl(options.upstream);
  if (!options.upstream.empty() &&
      (!IsOneOf(url.scheme, {"http", "https"}) || url.authority.empty() ||
       options.upstream.find_first_of("@?# ") != std::string::npos)) {
    return BadInput("--upstream", "this is not the plain URL of a service",
                    "write it as https://host:port or https://host/path, and let the client send "
                    "any credentials");
  }
  std::unique_ptr<Recorder> recorder(new Recorder(std::move(options)));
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
  if (const std::string protocol = ForeignProtocol(request); !protocol.empty()) {
    const std::string cause = protocol + " can be neither passed on nor recorded";
    options_.warn(cause + "; let its client call the service directly");
    return reply({Deliver(protocol == "gRPC" ? GrpcFailure(absl::StatusCode::kUnimplemented, cause)
                                             : Refusal(501, cause))});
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
  DropHopHeaders(request.headers);
  for (const std::string_view own : {kSessionHeader, kRecordingHeader})
    EraseHeader(request.headers, own);
  if (is_direct) LeadOn(request.headers, client_base, origin + mount);
  Exchange exchange{origin + mount, request, {}, SystemTime()};
  SetHeader(exchange.request.headers, "Host", SplitUrl(origin).authority);
  const auto passage =
      std::make_shared<Passage>(*this, choice.name, std::move(exchange), std::move(client_base));
  if (request.target != "*") request.target.insert(0, mount);
  upstream_->Send(*incoming.loop, origin, std::move(request),
                  passage->TapRequest(std::move(incoming.body)),
                  [passage, reply](StatusOr<Upstream::Result> result) {
                    reply(passage->Answer(std::move(result)));
                  });
}

Response Recorder::Administer(const Request& request, const std::string& session) {
  if (std::optional<Response> refusal = options_.access.Refuse(request)) return *std::move(refusal);
  const std::string_view route = request.path().substr(kAdminPath.size());
  if (route == "/health")
    return {200,
            {{"Content-Type", "application/json"}},
            R"({"status":"healthy"})"
            "\n"};
  constexpr std::string_view kStart = "/sessions/";
  if (request.method != "POST" || (route != "/reset" && !route.starts_with(kStart)))
    return Refusal(
        404, "while recording, there are POST /__admin/reset and POST /__admin/sessions/NAME");
  splitter_.Restart(session, route == "/reset" ? "" : PercentDecode(route.substr(kStart.size())));
  return {};
}

StatusOr<Archive::Summary> Recorder::Close() {
  return archive_ ? archive_->Close() : Archive::Summary();
}

}  // namespace tracelore

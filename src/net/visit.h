#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "net/http_server.h"

// What the versions of HTTP share on the server's side.
namespace tracelore {

struct Site {
  ServerOptions options;
  Handler handler;
  std::atomic<std::uint16_t> port = 0;
};

// One client's connection to a site.
struct Visit {
  const Site* site = nullptr;
  Loop* loop = nullptr;
  Envelope envelope;
  std::string tunnel;  // The "host:port" of the CONNECT that it runs in, if any.

  const ConnectionLimits& limits() const { return site->options.limits; }
  // Whether a client that names this "host:port" means the site itself.
  bool IsOwn(std::string_view authority) const;
  // The answer to a request for the proxy that lacks the token.
  std::optional<Response> RefuseProxying(const Request& request) const;
  // Runs the handler. `answer` runs on the loop, once the reply's delay has passed.
  template <typename Answer>
  void Handle(Incoming& incoming, Answer answer) const;
};

// The bytes of a request that renew its time.
constexpr std::size_t kProgressBytes = 1 << 10;

// Tells TLS, HTTP/2 and HTTP/1 apart by the first bytes, which `start` may hold already.
void Welcome(const std::shared_ptr<Channel>& channel, Visit visit, std::string_view start = "");
void ServeHttp1(const std::shared_ptr<Channel>& channel, Visit visit, std::string_view start);
// `upgrade` is the HTTP/1.1 request that asked for the change, if one did.
void ServeHttp2(const std::shared_ptr<Channel>& channel, Visit visit, std::string_view start,
                Request* upgrade = nullptr);

Response BodyTooLarge(const ConnectionLimits& limits);
Response HeadersTooLarge(const ConnectionLimits& limits);

// What Content-Length should say; nothing if it should be left out.
std::optional<std::string> LengthOf(const Reply& reply, bool is_head);
inline bool MayHaveBody(int status) { return status >= 200 && status != 204 && status != 304; }
// Valid until the next call on this thread.
std::string_view CurrentHttpDate();

template <typename Answer>
void Visit::Handle(Incoming& incoming, Answer answer) const {
  incoming.loop = loop;
  const auto respond = [own = loop, answer](Reply reply) {
    if (reply.delivery.delay <= Duration() && own->IsCurrent()) return answer(std::move(reply));
    const Duration delay = reply.delivery.delay;
    own->After(delay, [answer, held = std::make_shared<Reply>(std::move(reply))] {
      answer(std::move(*held));
    });
  };
  try {
    site->handler(incoming, respond);
  } catch (const std::exception& failure) {
    answer({Deliver(FailedOn(failure))});
  }
}

}  // namespace tracelore

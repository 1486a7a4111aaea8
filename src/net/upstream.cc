#include "net/upstream.h"

#include <map>

#include "base/grpc_frames.h"
#include "base/url.h"
#include "net/link.h"
#include "net/tls.h"

namespace tracelore {
namespace {

// The idle connections of this thread's loop, by origin and by whether they speak HTTP/2.
using Spares = std::multimap<std::tuple<const Upstream*, std::string, bool>, std::weak_ptr<Link>>;
Spares& OwnSpares() {
  thread_local Spares spares;
  return spares;
}

class PooledUpstream final : public Upstream {
 public:
  PooledUpstream(Duration timeout, std::shared_ptr<TlsClient> tls)
      : timeout_(timeout), tls_(std::move(tls)) {}

  void Send(Loop& loop, const std::string& origin, Request request, BodyStream body,
            Done done) override {
    EraseHeader(request.headers, "host");
    EraseHeader(request.headers, "expect");
    request.headers.insert(request.headers.begin(), {"Host", SplitUrl(origin).authority});
    Spares& spares = OwnSpares();
    std::erase_if(spares, [](const auto& spare) {
      return spare.second.expired() || !spare.second.lock()->is_open();
    });
    const bool is_http2 = IsGrpc(request.headers);
    const auto spare = spares.extract({this, origin, is_http2});
    if (!spare)
      return Open(loop, origin, is_http2)->Send(request, std::move(body), std::move(done), nullptr);
    Loop::Task retry;
    if (IsSafeMethod(request.method) && !body)
      retry = [=, this, &loop] {
        Open(loop, origin, is_http2)->Send(request, nullptr, done, nullptr);
      };
    spare.mapped().lock()->Send(request, std::move(body), std::move(done), std::move(retry));
  }

 private:
  std::shared_ptr<Link> Open(Loop& loop, const std::string& origin, bool is_http2) {
    const Url url = SplitUrl(origin);
    const std::string host(HostOf(url.authority));
    const std::string port(PortOf(url.authority));
    const bool is_encrypted = url.scheme == "https";
    std::shared_ptr<Channel> channel = loop.Connect(host, !port.empty()  ? port
                                                          : is_encrypted ? "443"
                                                                         : "80");
    if (is_encrypted) channel = tls_->Connect(channel, host, is_http2);
    const auto keep = [key = Spares::key_type(this, origin, is_http2)](std::weak_ptr<Link> link) {
      OwnSpares().emplace(key, std::move(link));
    };
    auto link =
        (is_http2 ? Link::OverHttp2 : Link::OverHttp1)({channel, timeout_, is_encrypted, keep});
    channel->Listen(link);
    return link;
  }

  Duration timeout_;
  std::shared_ptr<TlsClient> tls_;
};

}  // namespace

StatusOr<std::unique_ptr<Upstream>> Upstream::Create(const UpstreamOptions& options) {
  ASSIGN_OR_RETURN(std::shared_ptr<TlsClient> tls, TlsClient::Create(options.trusted));
  return std::make_unique<PooledUpstream>(options.timeout, std::move(tls));
}

}  // namespace tracelore

#include "net/callback_sender.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/url.h"
#include "net/http1_syntax.h"

namespace tracelore {

// A client takes a while to load its authorities, and most stand-ins never need one.
CallbackSender::CallbackSender(const UpstreamOptions& options, std::vector<std::string> hosts,
                               std::function<void(const std::string&)> warn)
    : upstream_(std::async(std::launch::deferred, Upstream::Create, options)),
      hosts_(std::move(hosts)),
      warn_(std::move(warn)) {}

void CallbackSender::Send(Loop& loop, std::vector<Callback> callbacks, Duration start) const {
  for (Callback& callback : callbacks) {
    const Duration delay = start + callback.delay;
    loop.After(delay, [this, &loop, callback = std::move(callback)] { SendNow(loop, callback); });
  }
}

void CallbackSender::SendNow(Loop& loop, const Callback& callback) const {
  const Url url = SplitUrl(callback.origin);
  const std::string_view host = HostOf(url.authority);
  const auto fail = [this,
                     origin = Printable(Abbreviated(callback.origin))](std::string_view cause) {
    warn_(fmt::format("the webhook to {} was not delivered: {}", origin, cause));
  };
  if (!IsOneOf(url.scheme, {"http", "https"}) || !IsHeaderName(callback.request.method) ||
      std::ranges::any_of(callback.origin + callback.request.target,
                          [](unsigned char c) { return c <= ' '; }))
    return fail("its URL or its method is malformed");
  if (!IsLoopback(host) && std::ranges::none_of(hosts_, [&](const std::string& allowed) {
        return IsNamed(host, allowed);
      }))
    return fail("it is not on loopback; allow its host with --webhook-host");
  const auto& upstream = upstream_.get();
  if (!upstream.ok()) return fail(std::string(upstream.status().message()));
  (*upstream)->Send(loop, callback.origin, callback.request, nullptr,
                    [fail](const StatusOr<Upstream::Result>& result) {
                      if (!result.ok()) return fail(std::string(result.status().message()));
                      if (result->response.status >= 300)
                        fail(fmt::format("it got status {}", result->response.status));
                    });
}

}  // namespace tracelore

#include "capture/callback_relay.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <random>

#include "base/url.h"
#include "traffic/callback_urls.h"

namespace tracelore {
namespace {

constexpr std::string_view kCallbackPrefix = "/__callback/";
// A registration is small, and a larger request need not wait until it is whole.
constexpr std::int64_t kMaxRegistrationBytes = 64 << 10;

void AddSpellings(const std::string& from, const std::string& to, std::vector<Field>& spellings) {
  spellings.push_back({from, to});
  spellings.push_back({ReplaceAll(from, "/", "\\/"), ReplaceAll(to, "/", "\\/")});
  spellings.push_back({PercentEncode(from), PercentEncode(to)});
}

void Respell(const std::vector<Field>& spellings, std::string& text) {
  for (const auto& [from, to] : spellings) text = ReplaceAll(text, from, to);
}

void Respell(const std::vector<Field>& spellings, Headers& headers, std::string& body) {
  const std::size_t size = body.size();
  Respell(spellings, body);
  for (Field& header : headers) Respell(spellings, header.value);
  if (body.size() != size && FindHeader(headers, "content-length"))
    SetHeader(headers, "Content-Length", std::to_string(body.size()));
}

// The size of the end of the text that may be the start of one of them.
std::size_t OpenEnd(const std::vector<Field>& spellings, std::string_view text) {
  std::size_t longest = 0;
  for (const Field& spelling : spellings) {
    for (std::size_t size = std::min(spelling.name.size() - 1, text.size()); size > longest;
         --size) {
      if (spelling.name.starts_with(text.substr(text.size() - size))) longest = size;
    }
  }
  return longest;
}

struct Respelling {
  BodyStream body;
  std::vector<Field> spellings;
  std::string held;
};

void NextRespelled(const std::shared_ptr<Respelling>& stream,
                   const std::function<void(Piece)>& deliver) {
  const BodyStream body = stream->body;
  body([weak = std::weak_ptr(stream), deliver](Piece piece) {
    const auto self = weak.lock();
    if (!self) return;
    Respell(self->spellings, self->held += piece.bytes);
    const std::size_t ready =
        self->held.size() - (piece.rest == Rest::kMore ? OpenEnd(self->spellings, self->held) : 0);
    if (ready == 0 && piece.rest == Rest::kMore) return NextRespelled(self, deliver);
    piece.bytes = self->held.substr(0, ready);
    self->held.erase(0, ready);
    deliver(std::move(piece));
  });
}

}  // namespace

void CallbackRelay::Open(std::string base, bool is_public) {
  const std::lock_guard lock(mutex_);
  base_ = base.erase(base.find_last_not_of('/') + 1);
  is_public_ = is_public;
}

bool CallbackRelay::MayDivert(const std::string& origin, const Request& request) const {
  if (IsSafeMethod(request.method)) return false;
  // A changed request would fail its signature or its checksum.
  const auto is_seal = [](const Field& header) {
    return HasWord(header.name, {"signature", "hmac", "md5", "digest", "sha256", "encoding"}) &&
           !IsNamed(header.name, "accept-encoding");
  };
  const std::lock_guard lock(mutex_);
  return !base_.empty() && (is_public_ || IsLoopback(HostOf(SplitUrl(origin).authority))) &&
         ParseInteger(FindHeader(request.headers, "content-length").value_or(""))
                 .value_or(kMaxRegistrationBytes) < kMaxRegistrationBytes &&
         !Contains(MediaType(request.headers), "proto") &&
         std::ranges::none_of(request.headers, is_seal) &&
         !Contains(Lower(FindHeader(request.headers, "authorization").value_or("")), "signature");
}

void CallbackRelay::Divert(const std::string& session, Request& request) {
  std::vector<Field> spellings;
  for (const auto& [place, written] : FindCallbackUrls(request)) {
    const Url url = SplitUrl(written);
    const Route route{url.scheme + "://" + url.authority,
                      url.target.substr(0, url.target.find('?')), session};
    const std::lock_guard lock(mutex_);
    if (!written.starts_with(route.origin) ||
        (!is_public_ && (url.scheme != "http" || !IsLoopback(HostOf(url.authority)))))
      continue;
    auto known = std::ranges::find_if(routes_, [&](const auto& entry) {
      return std::tie(entry.second.origin, entry.second.path, entry.second.session) ==
             std::tie(route.origin, route.path, session);
    });
    // Whoever knows this path can call the client, so it cannot be guessed.
    std::random_device random;
    if (known == routes_.end())
      known =
          routes_.emplace(fmt::format("{}{:010}{:010}", kCallbackPrefix, random(), random()), route)
              .first;
    AddSpellings(written, base_ + known->first + written.substr(route.origin.size()), spellings);
  }
  Respell(spellings, request.headers, request.body);
  Respell(spellings, request.target);
}

std::optional<CallbackRelay::Route> CallbackRelay::Take(Request& request) const {
  if (!request.target.starts_with(kCallbackPrefix)) return std::nullopt;
  const std::size_t end =
      std::min(request.target.find_first_of("/?", kCallbackPrefix.size()), request.target.size());
  std::string rest = request.target.substr(end);
  if (!rest.starts_with('/')) rest.insert(0, "/");
  const std::lock_guard lock(mutex_);
  const auto found = routes_.find(std::string_view(request.target).substr(0, end));
  if (found == routes_.end() || !rest.starts_with(found->second.path) ||
      Contains(PercentDecode(rest), "/.."))
    return std::nullopt;
  request.target = rest;
  return found->second;
}

bool CallbackRelay::is_in_use() const {
  const std::lock_guard lock(mutex_);
  return !routes_.empty();
}

std::vector<Field> CallbackRelay::Spellings() const {
  const std::lock_guard lock(mutex_);
  std::vector<Field> spellings;
  for (const auto& [prefix, route] : routes_) AddSpellings(base_ + prefix, route.origin, spellings);
  return spellings;
}

void CallbackRelay::Restore(Headers& headers, std::string& body) const {
  Respell(Spellings(), headers, body);
}

BodyStream CallbackRelay::Restored(BodyStream body) const {
  return [stream = std::make_shared<Respelling>(Respelling{std::move(body), Spellings()})](
             const std::function<void(Piece)>& deliver) { NextRespelled(stream, deliver); };
}

}  // namespace tracelore

#pragma once

#include <nghttp2/nghttp2.h>

#include <string>
#include <string_view>
#include <vector>

#include "net/channel.h"
#include "net/http1_syntax.h"

// What the server and the client of HTTP/2 share.
namespace tracelore {

constexpr std::uint32_t kWindowBytes = Channel::kFullBytes;

inline std::string_view AsText(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}
inline std::uint8_t* AsBytes(std::string& text) {
  return reinterpret_cast<std::uint8_t*>(text.data());
}

// Those that HTTP/2 allows, as it spells them, and without Content-Length.
inline void AppendFields(const Headers& headers, Headers& fields) {
  for (const auto& [name, value] : headers) {
    if (IsHeaderName(name) && !IsHopHeader(name) && !IsNamed(name, "content-length"))
      AppendHeaderValue(Trim(value), fields.emplace_back(Field{Lower(name)}).value);
  }
}

inline std::vector<nghttp2_nv> Pairs(Headers& headers) {
  std::vector<nghttp2_nv> pairs;
  for (auto& [name, value] : headers)
    pairs.push_back(
        {AsBytes(name), AsBytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE});
  return pairs;
}

// As many as are due, until the channel is full.
inline void SendFrames(nghttp2_session* session, Channel& channel) {
  for (ssize_t size = 1; size > 0 && !channel.is_full();) {
    std::string frames;
    const std::uint8_t* bytes = nullptr;
    while (frames.size() < Channel::kFullBytes &&
           (size = nghttp2_session_mem_send(session, &bytes)) > 0)
      frames += AsText(bytes, size);
    channel.Send(frames);
  }
}

}  // namespace tracelore

#include "base/grpc_frames.h"

#include "base/compression.h"
#include "base/url.h"

namespace tracelore {

bool IsGrpc(const Headers& headers) {
  const std::string type = MediaType(headers);
  return type == "application/grpc" || type.starts_with("application/grpc+");
}

StatusOr<std::string> Frame::Content(std::string_view coding, std::size_t max_bytes) const {
  const bool is_compressed = (flags & kCompressed) != 0;
  if (is_compressed && IsOneOf(coding, {"", "identity"}))
    return absl::InternalError("the message's compressed flag does not fit its grpc-encoding");
  return Decompress(is_compressed ? Lower(coding) : "identity", bytes, max_bytes);
}

std::size_t AnnouncedBytes(std::string_view frames) {
  if (frames.size() < Frame::kPrefixBytes) return 0;
  std::size_t length = 0;
  for (const char byte : frames.substr(1, Frame::kPrefixBytes - 1))
    length = length << 8 | static_cast<std::uint8_t>(byte);
  return length;
}

std::optional<Frame> TakeFrame(std::string_view& frames) {
  const std::size_t length = AnnouncedBytes(frames);
  if (frames.size() < Frame::kPrefixBytes + length) return std::nullopt;
  const Frame frame{static_cast<std::uint8_t>(frames[0]),
                    frames.substr(Frame::kPrefixBytes, length)};
  frames.remove_prefix(Frame::kPrefixBytes + length);
  return frame;
}

std::string Framed(std::string_view bytes, std::uint8_t flags) {
  std::string frame(1, static_cast<char>(flags));
  for (const int shift : {24, 16, 8, 0}) frame += static_cast<char>(bytes.size() >> shift);
  return frame.append(bytes);
}

Headers StatusFields(absl::StatusCode code, std::string_view message) {
  Headers fields = {{"grpc-status", std::to_string(static_cast<int>(code))}};
  // Some clients decode only what the protocol says must be encoded.
  std::string encoded;
  for (const char c : message)
    encoded += c >= ' ' && c <= '~' && c != '%' ? std::string(1, c) : PercentEncode({&c, 1});
  if (!message.empty()) fields.push_back({"grpc-message", std::move(encoded)});
  return fields;
}

}  // namespace tracelore

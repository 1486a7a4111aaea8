#include "base/compression.h"

#include <brotli/decode.h>
#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <memory>

#include "base/text.h"
#include "base/zstd_stream.h"

namespace tracelore {
namespace {

constexpr std::size_t kCodecChunkBytes = 1 << 16;
constexpr int kGzipWindow = MAX_WBITS + 16;
constexpr int kGzipOrZlibWindow = MAX_WBITS + 32;

// The method, a window of any size, and a check (RFC 1950).
bool HasZlibHeader(std::string_view bytes) {
  if (bytes.size() < 2) return false;
  const int header = static_cast<std::uint8_t>(bytes[0]) << 8 | static_cast<std::uint8_t>(bytes[1]);
  return (header & 0x8F00) == Z_DEFLATED << 8 && header % 31 == 0;
}

// These stop once `out` is over `max_bytes`, and return whether the data was whole.
bool Inflate(std::string_view bytes, int window, std::size_t max_bytes, std::string& out) {
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  int result = inflateInit2(&stream, window);
  std::array<char, kCodecChunkBytes> chunk;
  while (result == Z_OK && out.size() <= max_bytes) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    result = inflate(&stream, Z_NO_FLUSH);
    out.append(chunk.data(), chunk.size() - stream.avail_out);
    if (result == Z_STREAM_END && stream.avail_in > 0) result = inflateReset(&stream);
  }
  inflateEnd(&stream);
  return result == Z_STREAM_END;
}

bool DecodeBrotli(std::string_view bytes, std::size_t max_bytes, std::string& out) {
  const std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> state(
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
  const auto* next = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::size_t left = bytes.size();
  BrotliDecoderResult result = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
  while (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT && out.size() <= max_bytes) {
    std::size_t size = 0;
    result = BrotliDecoderDecompressStream(state.get(), &left, &next, &size, nullptr, nullptr);
    const std::uint8_t* made = BrotliDecoderTakeOutput(state.get(), &size);
    out.append(made, made + size);
  }
  return result == BROTLI_DECODER_RESULT_SUCCESS && left == 0;
}

bool DecodeZstd(std::string_view bytes, std::size_t max_bytes, std::string& out) {
  std::optional<ZstdStream> stream = ZstdStream::For(bytes);
  if (!stream) return false;
  stream->Feed(std::string(bytes));
  while (!stream->needs_input() && out.size() <= max_bytes) {
    if (!stream->Produce(kCodecChunkBytes, out)) return false;
  }
  return stream->is_between_frames();
}

}  // namespace

std::string Gzip(std::string_view bytes) {
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY);
  std::string out(deflateBound(&stream, bytes.size()), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = out.size();
  deflate(&stream, Z_FINISH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

std::string Zstd(std::string_view bytes) {
  thread_local const std::shared_ptr<ZSTD_CCtx> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  const auto room = std::make_unique_for_overwrite<char[]>(ZSTD_compressBound(bytes.size()));
  return {room.get(), ZSTD_compressCCtx(context.get(), room.get(), ZSTD_compressBound(bytes.size()),
                                        bytes.data(), bytes.size(), 1)};
}

StatusOr<std::string> Decompress(std::string_view coding, std::string_view bytes,
                                 std::size_t max_bytes) {
  std::string out;
  bool is_whole = true;
  if (IsOneOf(coding, {"gzip", "x-gzip", "deflate"})) {
    // Some senders leave out the zlib header that deflate calls for.
    const bool is_bare = coding == "deflate" && !HasZlibHeader(bytes);
    is_whole = Inflate(bytes, is_bare ? -MAX_WBITS : kGzipOrZlibWindow, max_bytes, out);
  } else if (coding == "br") {
    is_whole = DecodeBrotli(bytes, max_bytes, out);
  } else if (coding == "zstd") {
    is_whole = DecodeZstd(bytes, max_bytes, out);
  } else if (IsOneOf(coding, {"", "identity"})) {
    out = bytes;
  } else {
    return absl::UnimplementedError(fmt::format(
        "the content encoding '{}' is none of gzip, deflate, br and zstd", Abbreviated(coding)));
  }
  if (out.size() > max_bytes) {
    return absl::ResourceExhaustedError(
        fmt::format("the decompressed body is over the limit of {} bytes", max_bytes));
  }
  if (!is_whole) return absl::DataLossError(fmt::format("the body is not valid {}", coding));
  return out;
}

Status DecodeContent(Headers& headers, std::string& body, std::size_t max_bytes) {
  const std::optional<std::string_view> header = FindHeader(headers, "content-encoding");
  if (!header) return OkStatus();
  std::string decoded = body;
  for (std::vector<std::string> codings = Split(Lower(*header), ",");
       !codings.empty() && !decoded.empty(); codings.pop_back()) {
    ASSIGN_OR_RETURN(decoded, Decompress(Trim(codings.back()), decoded, max_bytes));
  }
  body = std::move(decoded);
  EraseHeader(headers, "content-encoding");
  return OkStatus();
}

}  // namespace tracelore

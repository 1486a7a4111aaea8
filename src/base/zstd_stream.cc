#include "base/zstd_stream.h"

#include <zstd.h>

namespace tracelore {

std::optional<ZstdStream> ZstdStream::For(std::string_view start) {
  const std::size_t gap = start.substr(0, 8).find("\x28\xB5\x2F\xFD");
  return gap == 0 || gap == 4 ? std::optional(ZstdStream(gap)) : std::nullopt;
}

ZstdStream::ZstdStream(std::size_t gap)
    : context_(ZSTD_createDCtx(), ZSTD_freeDCtx), gap_(gap), gap_left_(gap) {}

void ZstdStream::Feed(std::string bytes) {
  input_ = std::move(bytes);
  position_ = 0;
}

bool ZstdStream::Produce(std::size_t room, std::string& out) {
  for (; gap_left_ > 0 && position_ < input_.size(); --gap_left_) ++position_;
  if (gap_left_ > 0) return true;
  const std::size_t held = out.size();
  out.resize(held + room);
  ZSTD_inBuffer from{input_.data(), input_.size(), position_};
  ZSTD_outBuffer to{&out[held], room, 0};
  const std::size_t hint = ZSTD_decompressStream(context_.get(), &to, &from);
  out.resize(held + to.pos);
  position_ = from.pos;
  is_between_frames_ = hint == 0;
  if (is_between_frames_) gap_left_ = gap_;
  has_output_ = to.pos == room && hint != 0;
  return ZSTD_isError(hint) == 0;
}

}  // namespace tracelore

#include "base/zstd_stream.h"

#include <zstd.h>

namespace tracelore {

ZstdStream::ZstdStream() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {}

void ZstdStream::Feed(std::string bytes) {
  input_ = std::move(bytes);
  position_ = 0;
}

bool ZstdStream::Produce(std::size_t room, std::string& out) {
  const std::size_t held = out.size();
  out.resize(held + room);
  ZSTD_inBuffer from{input_.data(), input_.size(), position_};
  ZSTD_outBuffer to{&out[held], room, 0};
  const std::size_t hint = ZSTD_decompressStream(context_.get(), &to, &from);
  out.resize(held + to.pos);
  position_ = from.pos;
  is_between_frames_ = hint == 0;
  has_output_ = to.pos == room && hint != 0;
  return ZSTD_isError(hint) == 0;
}

}  // namespace tracelore

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct ZSTD_DCtx_s;

namespace tracelore {

// Decompresses Zstandard frames piece by piece.
class ZstdStream {
 public:
  // Nothing if the bytes do not start with a frame. Each frame may follow its length in four bytes,
  // as the OpenTelemetry Collector writes them.
  static std::optional<ZstdStream> For(std::string_view start);

  bool needs_input() const { return position_ == input_.size() && !has_output_; }
  bool is_between_frames() const { return is_between_frames_; }
  void Feed(std::string bytes);
  // Appends up to `room` bytes. False if the data is damaged.
  bool Produce(std::size_t room, std::string& out);

 private:
  explicit ZstdStream(std::size_t gap);

  std::shared_ptr<ZSTD_DCtx_s> context_;
  std::size_t gap_;
  std::size_t gap_left_;
  std::string input_;
  std::size_t position_ = 0;
  bool has_output_ = false;
  bool is_between_frames_ = false;
};

}  // namespace tracelore

#pragma once

#include <memory>
#include <string>
#include <string_view>

struct ZSTD_DCtx_s;

namespace tracelore {

// Decompresses Zstandard frames piece by piece.
class ZstdStream {
 public:
  static bool Starts(std::string_view bytes) { return bytes.starts_with("\x28\xB5\x2F\xFD"); }

  ZstdStream();

  bool needs_input() const { return position_ == input_.size() && !has_output_; }
  bool is_between_frames() const { return is_between_frames_; }
  void Feed(std::string bytes);
  // Appends up to `room` bytes. False if the data is damaged.
  bool Produce(std::size_t room, std::string& out);

 private:
  std::shared_ptr<ZSTD_DCtx_s> context_;
  std::string input_;
  std::size_t position_ = 0;
  bool has_output_ = false;
  bool is_between_frames_ = false;
};

}  // namespace tracelore

#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "base/zstd_stream.h"

struct gzFile_s;

namespace tracelore {

// The bytes of a file or standard input, without gzip, zstd or a byte order mark.
// Each view that it returns dangles after the next call.
class Input {
 public:
  static constexpr std::size_t kPadding = 64;

  // "-" is standard input. `encoding` is an iconv name; empty means UTF-8.
  static StatusOr<Input> Open(const std::string& path, const std::string& encoding = "");
  static Input FromText(std::string name, std::string text);

  const std::string& name() const { return name_; }

  // At least `bytes` of what comes next, unless the input ends first. Consumes nothing.
  StatusOr<std::string_view> Peek(std::size_t bytes);
  // The same for the start of the input, with an error if that is empty or binary.
  StatusOr<std::string_view> PeekText(std::size_t bytes);
  // The next line without its line feed; nothing at the end.
  StatusOr<std::optional<std::string_view>> ReadLine();
  // Whole lines, up to the first that ends past `bytes`, with their line feeds; empty at the end.
  // kPadding more bytes may be read after them.
  StatusOr<std::string_view> ReadLines(std::size_t bytes);
  // The same, with the bytes in `room`, where later calls leave them alone.
  StatusOr<std::string_view> ReadLinesInto(std::string& room, std::size_t bytes);
  StatusOr<std::string_view> ReadRest();
  // The same without a copy.
  StatusOr<std::string> TakeRest();
  // From now on, compressed data that is cut off ends after its last whole line, without an error.
  void AcceptCut() { accepts_cut_ = true; }
  bool is_cut_off() const { return !cut_.ok(); }
  // Passes bytes that Peek() has shown.
  std::string_view Consume(std::size_t bytes);

 private:
  struct Closer {
    void operator()(gzFile_s* file) const;
  };

  std::string_view pending() const { return std::string_view(buffer_).substr(consumed_); }
  Status Refill();
  Status AppendMore();
  // Appends to `bytes`, and closes the file at its end.
  Status ReadChunk(std::string& bytes);
  void NoteCut(std::string_view compression);
  // An error if the reader has come to a cut that it does not accept.
  Status CheckEnd() const { return file_ || accepts_cut_ ? OkStatus() : cut_; }
  Status ConvertFrom(const std::string& encoding);

  std::string name_;
  std::unique_ptr<gzFile_s, Closer> file_;  // Null once exhausted.
  std::optional<ZstdStream> zstd_;
  std::string buffer_;
  std::size_t consumed_ = 0;
  Status cut_;
  bool accepts_cut_ = false;
  bool has_bare_returns_ = false;
};

// The error for bytes that are not UTF-8 text.
Status NotUtf8(std::string_view where);

}  // namespace tracelore

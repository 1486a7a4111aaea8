#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"

struct gzFile_s;

namespace tracelore {

// A stream of UTF-8 text from a file or standard input, gunzipped and without a byte order mark.
// Each view that it returns dangles after the next call.
class Input {
 public:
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
  StatusOr<std::string_view> ReadRest();

 private:
  struct Closer {
    void operator()(gzFile_s* file) const;
  };

  std::string_view pending() const { return std::string_view(buffer_).substr(consumed_); }
  std::string_view Consume(std::size_t bytes);
  Status Refill();
  Status ConvertFrom(const std::string& encoding);

  std::string name_;
  std::unique_ptr<gzFile_s, Closer> file_;  // Null once exhausted.
  std::string buffer_;
  std::size_t consumed_ = 0;
};

// The error for bytes that are not UTF-8 text.
Status NotUtf8(std::string_view where);

}  // namespace tracelore

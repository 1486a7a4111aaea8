#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "traces/formats/csv_layout.h"
#include "traces/formats/log_layout.h"
#include "traces/trace_data.h"

namespace tracelore {

// Reads CSV, a log or lines of JSON that come piece by piece, and may never end.
class LineStream {
 public:
  static constexpr std::size_t kMaxRecordBytes = 64 << 20;

  // With `on_bad_line`, a line that cannot be read is reported and left out. Otherwise it is an
  // error.
  explicit LineStream(std::string name, std::string log_format = "",
                      std::function<void(const Status&)> on_bad_line = nullptr)
      : name_(std::move(name)),
        log_format_(std::move(log_format)),
        on_bad_line_(std::move(on_bad_line)) {}

  // The rows or spans of the records that are whole by now. No bytes mean the end.
  StatusOr<TraceData> Feed(std::string_view bytes);

 private:
  Status FindLayout(bool is_end);
  Status Read(std::string_view records, TraceData& data);
  Status ReadTogether(std::string_view records, TraceData& data) const;

  std::string name_;
  std::string log_format_;
  std::function<void(const Status&)> on_bad_line_;
  std::string pending_;
  std::size_t lines_ = 0;  // That were read, after the header.
  bool is_json_ = false;
  std::optional<CsvLayout> layout_;
  std::optional<LogLayout> log_;
  std::string header_;  // With the lines above it.
};

// A whole text of rows or spans, such as a request's body. One JSON object is enough.
StatusOr<TraceData> ReadPosted(const std::string& name, std::string text);

}  // namespace tracelore

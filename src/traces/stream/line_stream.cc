#include "traces/stream/line_stream.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "traces/formats/format.h"

namespace tracelore {
namespace {

// Fewer cannot show whether the first is a title.
constexpr std::ptrdiff_t kLinesForLayout = 3;

bool StartsAsJson(std::string_view text) {
  static const RE2 start(R"(^\s*(\{|\[\s*[{\[\]]))", RE2::Latin1);
  return RE2::PartialMatch(text, start);
}

Status ReadJson(const std::string& name, std::string text, TraceData& data) {
  const std::string_view start = std::string_view(text).substr(0, kSniffBytes);
  const TraceFormat* format = &kJsonEvents;
  for (const TraceFormat* of_spans : {&kZipkinJson, &kJaegerJson, &kOtlpJson}) {
    if (of_spans->recognises(start)) format = of_spans;
  }
  Input input = Input::FromText(name, std::move(text));
  return format->read(input, data);
}

// Past the last line feed that is outside quotes, or the first; 0 if there is none.
std::size_t RecordEnd(std::string_view text, bool has_quotes, bool wants_first = false) {
  if (!has_quotes || !Contains(text, "\""))
    return (wants_first ? text.find('\n') : text.rfind('\n')) + 1;
  std::size_t end = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size() && (end == 0 || !wants_first); ++i) {
    // A quote within a cell, as in 5" disk, opens nothing.
    if (text[i] == '"' && (is_quoted || i == 0 || Contains(",;\t|\n\"", text.substr(i - 1, 1))))
      is_quoted = !is_quoted;
    if (text[i] == '\n' && !is_quoted) end = i + 1;
  }
  return end;
}

}  // namespace

Status LineStream::FindLayout(bool is_end) {
  if (pending_.starts_with(kByteOrderMark)) pending_.erase(0, kByteOrderMark.size());
  if (!log_format_.empty()) {
    ASSIGN_OR_RETURN(log_, LogLayout::FromFormat(log_format_));
    return OkStatus();
  }
  is_json_ = StartsAsJson(pending_);
  if (is_json_ || Trim(pending_).empty() ||
      (!is_end && std::ranges::count(pending_, '\n') < kLinesForLayout))
    return OkStatus();
  log_ = LogLayout::Infer(std::string_view(pending_).substr(0, RecordEnd(pending_, false)));
  if (log_) return OkStatus();
  layout_ = FindCsvLayout(std::string_view(pending_).substr(0, RecordEnd(pending_, true)));
  if (!layout_ || layout_->header_is_data) {
    return BadInput(AtLine(name_, 1),
                    "this is neither CSV with a header, a log of requests, nor lines of JSON",
                    "start with a line that names the columns");
  }
  std::size_t end = 0;
  for (std::size_t line = 0; line < layout_->header_line; ++line)
    end = pending_.find('\n', end) + 1;
  header_ = pending_.substr(0, end);
  pending_.erase(0, end);
  return OkStatus();
}

Status LineStream::ReadTogether(std::string_view records, TraceData& data) const {
  if (log_) {
    Input input = Input::FromText(name_, std::string(records));
    return ReadLogPart(input, *log_, lines_, data);
  }
  Status status;
  if (is_json_) {
    status = ReadJson(name_, std::string(records), data);
  } else {
    Input input = Input::FromText(name_, header_ + std::string(records));
    status = ReadCsvPart(input, *layout_, data);
  }
  // The readers count from the start of these records.
  static const RE2 place(R"(:(\d+)((?s).*))", RE2::Latin1);
  const std::string message(status.message());
  std::size_t line = 0;
  std::string rest;
  if (message.starts_with(name_) &&
      RE2::FullMatch(message.substr(name_.size()), place, &line, &rest))
    return absl::InvalidArgumentError(AtLine(name_, lines_ + line) + rest);
  return status;
}

Status LineStream::Read(std::string_view records, TraceData& data) {
  const auto pass = [&](std::string_view text) {
    for (std::size_t at = text.find('\n'); at != std::string_view::npos;
         at = text.find('\n', at + 1))
      ++lines_;
  };
  Status status = ReadTogether(records, data);
  if (status.ok() || !on_bad_line_) {
    pass(records);
    return status;
  }
  std::string good;
  while (!records.empty()) {
    const std::size_t end = RecordEnd(records, layout_.has_value(), true);
    const std::string_view record = records.substr(0, end > 0 ? end : records.size());
    TraceData trial{.files = data.files};
    const Status own = ReadTogether(record, trial);
    own.ok() ? void(good += record) : on_bad_line_(own);
    pass(record);
    records.remove_prefix(record.size());
  }
  data = {.files = data.files};
  return good.empty() ? OkStatus() : ReadTogether(good, data);
}

StatusOr<TraceData> LineStream::Feed(std::string_view bytes) {
  const bool is_end = bytes.empty();
  pending_ += is_end ? "\n" : bytes;
  TraceData data{.files = {{name_}}};
  if (pending_.size() > kMaxRecordBytes)
    return BadInput(AtLine(name_, lines_ + 1), "this record is longer than 64 MiB",
                    "write one on each line, and close its quotes");
  if (!is_end && !Contains(bytes, "\n")) return data;
  if (!is_json_ && !layout_ && !log_) RETURN_IF_ERROR(FindLayout(is_end));
  if (!is_json_ && !layout_ && !log_) return data;
  const std::size_t end = is_end ? pending_.size() : RecordEnd(pending_, layout_.has_value());
  const std::string_view records = std::string_view(pending_).substr(0, end);
  if (Trim(records).empty()) return data;
  RETURN_IF_ERROR(Read(records, data));
  pending_.erase(0, end);
  return data;
}

StatusOr<TraceData> ReadPosted(const std::string& name, std::string text) {
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  TraceData data{.files = {{name}}};
  if (Trim(text).empty()) return data;
  if (StartsAsJson(text)) {
    RETURN_IF_ERROR(ReadJson(name, std::move(text), data));
  } else if (kAccessLog.recognises(std::string_view(text).substr(0, kSniffBytes))) {
    Input input = Input::FromText(name, std::move(text));
    RETURN_IF_ERROR(kAccessLog.read(input, data));
  } else if (kCsv.recognises(std::string_view(text).substr(0, kSniffBytes))) {
    Input input = Input::FromText(name, std::move(text));
    RETURN_IF_ERROR(kCsv.read(input, data));
  } else {
    return BadInput(name, "this is neither CSV nor JSON", "send a header and rows, or objects");
  }
  return data;
}

}  // namespace tracelore

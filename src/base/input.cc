#include "base/input.h"

#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <ranges>

#include "base/limits.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr unsigned kReadChunkBytes = 1 << 18;

}  // namespace

void Input::Closer::operator()(gzFile_s* file) const { gzclose(file); }

StatusOr<Input> Input::Open(const std::string& path, const std::string& encoding) {
  Input input;
  input.name_ = path == "-" ? "standard input" : path;
  input.file_.reset(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"));
  if (!input.file_) {
    return BadInput(input.name_, fmt::format("cannot be opened ({})", std::strerror(errno)),
                    "check the path and its permissions");
  }
  RETURN_IF_ERROR(input.Refill());
  input.zstd_ = ZstdStream::For(input.buffer_);
  if (input.zstd_) input.zstd_->Feed(std::exchange(input.buffer_, {}));
  if (!encoding.empty()) RETURN_IF_ERROR(input.ConvertFrom(encoding));
  ASSIGN_OR_RETURN(const std::string_view start, input.Peek(kByteOrderMark.size()));
  if (start.starts_with(kByteOrderMark)) input.Consume(kByteOrderMark.size());
  // Some spreadsheets still end lines with a carriage return alone.
  ASSIGN_OR_RETURN(const std::string_view text, input.Peek(kReadChunkBytes));
  input.has_bare_returns_ = text.find('\n') == std::string_view::npos &&
                            text.find('\r') != std::string_view::npos &&
                            text.find('\0') == std::string_view::npos;
  if (input.has_bare_returns_) std::ranges::replace(input.buffer_, '\r', '\n');
  return input;
}

Input Input::FromText(std::string name, std::string text) {
  Input input;
  input.name_ = std::move(name);
  input.buffer_ = std::move(text);
  return input;
}

StatusOr<std::string_view> Input::Peek(std::size_t bytes) {
  while (file_ && pending().size() < bytes) RETURN_IF_ERROR(Refill());
  return pending();
}

StatusOr<std::string_view> Input::PeekText(std::size_t bytes) {
  ASSIGN_OR_RETURN(const std::string_view start, Peek(bytes));
  if (Trim(start).empty() && is_cut_off()) return cut_;
  if (Trim(start).empty())
    return BadInput(name_, "it is empty", "check what should have filled it");
  if (start.find('\0') != std::string_view::npos) return NotUtf8(AtLine(name_, 1));
  return start;
}

StatusOr<std::optional<std::string_view>> Input::ReadLine() {
  std::size_t end = pending().find('\n');
  while (end == std::string_view::npos && file_) {
    const std::size_t searched = pending().size();
    RETURN_IF_ERROR(Refill());
    end = pending().find('\n', searched);
  }
  RETURN_IF_ERROR(CheckEnd());
  if (pending().empty()) return std::nullopt;
  if (end == std::string_view::npos) return Consume(pending().size());
  return Consume(end + 1).substr(0, end);
}

StatusOr<std::string_view> Input::ReadLines(std::size_t bytes) {
  RETURN_IF_ERROR(Peek(bytes).status());
  std::size_t end = 0;
  for (std::size_t searched = bytes;;) {
    end = pending().find('\n', searched);
    searched = std::max(searched, pending().size());
    if (end != std::string_view::npos || !file_) break;
    RETURN_IF_ERROR(Refill());
  }
  RETURN_IF_ERROR(CheckEnd());
  buffer_.reserve(buffer_.size() + kPadding);
  return Consume(end == std::string_view::npos ? pending().size() : end + 1);
}

StatusOr<std::string_view> Input::ReadLinesInto(std::string& room, std::size_t bytes) {
  if (!file_) {
    // The buffer changes no more, once it has its padding.
    return ReadLines(bytes);
  }
  const auto trade = [&] {
    room.assign(pending());
    std::swap(room, buffer_);
    consumed_ = 0;
  };
  trade();
  StatusOr<std::string_view> lines = ReadLines(bytes);
  trade();
  return lines;
}

StatusOr<std::string_view> Input::ReadRest() {
  while (file_) RETURN_IF_ERROR(Refill());
  RETURN_IF_ERROR(CheckEnd());
  return Consume(pending().size());
}

StatusOr<std::string> Input::TakeRest() {
  ASSIGN_OR_RETURN(const std::string_view rest, ReadRest());
  buffer_.erase(0, std::exchange(consumed_, 0) - rest.size());
  return std::exchange(buffer_, {});
}

std::string_view Input::Consume(std::size_t bytes) {
  const std::string_view taken = pending().substr(0, bytes);
  consumed_ += bytes;
  return taken;
}

Status Input::Refill() {
  buffer_.erase(0, std::exchange(consumed_, 0));
  if (buffer_.size() > limits::kMaxDocumentBytes) {
    return BadInput(name_, "a document or line is longer than 1 GiB", "split it into several");
  }
  const std::size_t held = buffer_.size();
  // A pipe has no offset, which reads as the largest.
  if (held > limits::kMaxUncheckedBytes &&
      held / limits::kMaxExpansion > static_cast<std::size_t>(gzoffset(file_.get()))) {
    return BadInput(name_, "a document or line of over 128 MiB is compressed more than 500 times",
                    "if you trust the file, decompress it first");
  }
  RETURN_IF_ERROR(AppendMore());
  if (const std::size_t end = !file_ && is_cut_off() ? buffer_.rfind('\n') : std::string::npos;
      end != std::string::npos && !Contains(buffer_, {"\0", 1}))
    buffer_.resize(end + 1);
  if (has_bare_returns_) std::ranges::replace(buffer_ | std::views::drop(held), '\r', '\n');
  return OkStatus();
}

Status Input::AppendMore() {
  if (!zstd_) return ReadChunk(buffer_);
  if (zstd_->needs_input()) {
    std::string compressed;
    RETURN_IF_ERROR(ReadChunk(compressed));
    zstd_->Feed(std::move(compressed));
  }
  if (file_ ? zstd_->Produce(kReadChunkBytes, buffer_) : zstd_->is_between_frames())
    return OkStatus();
  if (file_) return BadInput(name_, "the zstd data is damaged", "copy or export the file again");
  NoteCut("zstd");
  return OkStatus();
}

void Input::NoteCut(std::string_view compression) {
  cut_ = BadInput(name_, fmt::format("the {} data is cut off", compression),
                  "copy or export the file again");
}

Status Input::ReadChunk(std::string& bytes) {
  const std::size_t held = bytes.size();
  bytes.resize(held + kReadChunkBytes);
  const int received = gzread(file_.get(), &bytes[held], kReadChunkBytes);
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) {
    return BadInput(name_, fmt::format("cannot be read ({})", std::strerror(errno)),
                    "name a readable file");
  }
  if (error == Z_BUF_ERROR) {
    NoteCut("gzip");
  } else if (error != Z_OK) {
    return BadInput(fmt::format("{}: byte {}", name_, gzoffset(file_.get())),
                    "the gzip data is damaged", "copy or export the file again");
  }
  bytes.resize(held + std::max(received, 0));
  if (received <= 0) file_.reset();
  return OkStatus();
}

Status Input::ConvertFrom(const std::string& encoding) {
  ASSIGN_OR_RETURN(const std::string_view bytes, ReadRest());
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return BadInput("--encoding", fmt::format("'{}' is unknown", encoding),
                    "`iconv -l` lists the names");
  }
  std::string text(4 * bytes.size(), '\0');
  char* from = buffer_.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) {
    return BadInput(fmt::format("{}: byte {}", name_, bytes.size() - unread),
                    fmt::format("not {} text", encoding), "correct --encoding");
  }
  text.resize(text.size() - room);
  *this = FromText(name_, std::move(text));
  return OkStatus();
}

Status NotUtf8(std::string_view where) {
  return BadInput(where, "not UTF-8 text",
                  "if it is text, name its encoding, as in --encoding utf-16 or --encoding cp1252");
}

}  // namespace tracelore

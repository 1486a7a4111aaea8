#include "traffic/rpc/dialect.h"

#include <fmt/core.h>

#include "base/grpc_frames.h"
#include "base/json.h"
#include "traffic/formats/entry.h"
#include "traffic/rpc/status.h"

namespace tracelore::rpc {
namespace {

using Kind = Dialect::Kind;

constexpr std::uint8_t kWebTrailers = 0x80;
constexpr std::uint8_t kConnectEnd = 0x02;
constexpr std::size_t kBase64Group = 4;

void Append(Headers more, Headers& headers) {
  std::ranges::move(more, std::back_inserter(headers));
}

Headers ReadEnd(Kind kind, const std::string& bytes) {
  if (kind != Kind::kConnectStream) return HeadersOf(Tree::Strings(Split(bytes, "\r\n")));
  const Tree end = ParseJson(bytes).value_or(Tree());
  Headers trailers = StatusTrailers(end["error"], end["error"].is_object() ? 500 : 200);
  Append(HeadersOf(end["metadata"]), trailers);
  return trailers;
}

std::string WrittenFrame(const Dialect& dialect, std::string_view bytes, std::uint8_t flags) {
  return dialect.kind == Kind::kWebText ? EncodeBase64(Framed(bytes, flags)) : Framed(bytes, flags);
}

}  // namespace

Dialect Dialect::Of(const Headers& headers) {
  Dialect dialect{.type = MediaType(headers)};
  const std::string_view type = std::string_view(dialect.type).substr(0, dialect.type.find('+'));
  dialect.is_json = dialect.type.ends_with("+json");
  if (type == "application/grpc") dialect.kind = Kind::kGrpc;
  if (type == "application/grpc-web") dialect.kind = Kind::kWeb;
  if (type == "application/grpc-web-text") dialect.kind = Kind::kWebText;
  if (type == "application/connect") dialect.kind = Kind::kConnectStream;
  if (type.ends_with("protobuf") || type.ends_with("protobuffer") ||
      dialect.type.ends_with("+protobuf"))
    dialect.kind = Kind::kBare;
  if (type == "application/proto") dialect.kind = Kind::kConnect;
  return dialect;
}

MessageReader::MessageReader(const Dialect& dialect, const Headers& headers, std::size_t max_bytes)
    : kind_(dialect.kind),
      coding_(FindHeader(headers, kind_ == Kind::kConnectStream ? "connect-content-encoding"
                                                                : "grpc-encoding")
                  .value_or("")),
      max_bytes_(max_bytes) {}

Status MessageReader::Read(std::string_view bytes, std::vector<std::string>& messages) {
  (kind_ == Kind::kWebText ? text_ : frames_) += bytes;
  // Each frame may have padding of its own.
  std::string_view text = text_;
  while (text.size() >= kBase64Group) {
    const std::size_t size =
        (std::min(text.find('='), text.size() - kBase64Group) / kBase64Group + 1) * kBase64Group;
    const std::optional<std::string> decoded = DecodeBase64(text.substr(0, size));
    if (!decoded) return absl::InternalError("the body is not base64");
    frames_ += *decoded;
    text.remove_prefix(size);
  }
  text_ = std::string(text);
  const std::uint8_t end = kind_ == Kind::kGrpc            ? 0
                           : kind_ == Kind::kConnectStream ? kConnectEnd
                                                           : kWebTrailers;
  std::string_view rest = frames_;
  // What is over the limit once it is decompressed counts too, however many messages share it.
  for (std::size_t room = max_bytes_; AnnouncedBytes(rest) <= max_bytes_;) {
    const std::optional<Frame> frame = TakeFrame(rest);
    if (!frame) {
      frames_.erase(0, frames_.size() - rest.size());
      return OkStatus();
    }
    if ((frame->flags & ~(end | Frame::kCompressed)) != 0)
      return absl::InternalError("a message has unknown flags");
    StatusOr<std::string> content = frame->Content(coding_, room);
    if (!content.ok())
      return absl::IsDataLoss(content.status()) ? absl::InternalError(content.status().message())
                                                : content.status();
    room -= content->size();
    (frame->flags & end) != 0 ? Append(ReadEnd(kind_, *content), trailers_)
                              : messages.push_back(*std::move(content));
  }
  return absl::ResourceExhaustedError(
      fmt::format("a message is over the limit of {} bytes", max_bytes_));
}

Status MessageReader::End() const {
  return frames_.empty() && Trim(text_).empty()
             ? OkStatus()
             : absl::InternalError("the body ends within a message");
}

StatusOr<Outcome> ReadOutcome(const Dialect& dialect, Response response, std::size_t max_bytes) {
  Outcome outcome{.trailers = TakeTrailers(response.headers)};
  if (FindHeader(response.headers, "grpc-status") && response.body.empty()) {
    std::swap(outcome.trailers, response.headers);
  } else if (response.status != 200) {
    Append(StatusTrailers(ParseJson(response.body).value_or(Tree()),
                          response.status == 404 ? 501 : response.status),
           outcome.trailers);
  } else if (!dialect.is_framed()) {
    outcome.messages.push_back(std::move(response.body));
    Append(StatusFields(absl::StatusCode::kOk, ""), outcome.trailers);
  } else {
    MessageReader reader(dialect, response.headers, max_bytes);
    RETURN_IF_ERROR(reader.Read(response.body, outcome.messages));
    Append(reader.trailers(), outcome.trailers);
    if (FindHeader(outcome.trailers, "grpc-status")) RETURN_IF_ERROR(reader.End());
  }
  outcome.headers = std::move(response.headers);
  return outcome;
}

std::string WriteMessage(const Dialect& dialect, std::string_view message) {
  return dialect.is_framed() ? WrittenFrame(dialect, message, 0) : std::string(message);
}

void WriteEnd(const Dialect& dialect, Headers trailers, Speech& speech) {
  speech.rest = Rest::kNone;
  if (dialect.kind == Kind::kGrpc) {
    speech.trailers = std::move(trailers);
  } else if (dialect.kind == Kind::kConnectStream) {
    const bool has_failed = CodeIn(trailers) != absl::StatusCode::kOk;
    const Tree failure = TakeStatus(trailers, false);
    Tree metadata = Tree::Object();
    for (const auto& [name, value] : trailers) {
      if (metadata[name].absent()) metadata.Add(name, Tree::Array());
      metadata.Find(name)->Push(value);
    }
    speech.parts.push_back({Framed(
        ToJson(Tree::Object({{"error", has_failed ? failure : Tree()}, {"metadata", metadata}})),
        kConnectEnd)});
  } else {
    std::string lines;
    for (const auto& [name, value] : trailers)
      lines += ReplaceAll(ReplaceAll(name + ": " + value, "\r", " "), "\n", " ") + "\r\n";
    speech.parts.push_back({WrittenFrame(dialect, lines, kWebTrailers)});
  }
}

Response WriteFailure(const Dialect& dialect, Outcome outcome) {
  Response response{200, std::move(outcome.headers)};
  SetHeader(response.headers, "content-type",
            dialect.is_framed() ? dialect.type : "application/json");
  if (dialect.kind == Kind::kConnectStream) {
    Speech end;
    WriteEnd(dialect, std::move(outcome.trailers), end);
    response.body = end.parts.front().bytes;
  } else if (dialect.is_framed()) {
    // A client's retry policy ends at any headers but these.
    Append(std::move(outcome.trailers), response.headers);
  } else {
    response.status = HttpStatusOf(CodeIn(outcome.trailers));
    response.body = ToJson(TakeStatus(outcome.trailers, false));
    AddTrailers(outcome.trailers, response.headers);
  }
  return response;
}

}  // namespace tracelore::rpc

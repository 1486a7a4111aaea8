#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/delivery.h"
#include "base/status.h"

// The protocols that carry protobuf messages, each between its bytes and the messages.
namespace tracelore::rpc {

struct Dialect {
  enum class Kind : std::uint8_t { kNone, kGrpc, kWeb, kWebText, kConnect, kConnectStream, kBare };

  Kind kind = Kind::kNone;
  bool is_json = false;  // Its messages are JSON.
  std::string type;      // The media type.

  // Of a request. Connect's single calls in JSON are plain HTTP, and give kNone.
  static Dialect Of(const Headers& headers);
  bool is_call() const { return kind != Kind::kNone && kind != Kind::kBare; }
  bool is_framed() const { return is_call() && kind != Kind::kConnect; }
};

// A call's answer, as gRPC has it.
struct Outcome {
  Headers headers;
  std::vector<std::string> messages;
  Headers trailers;  // With grpc-status, unless the answer has not ended.
};

// Takes the messages out of one side's bytes, as they come.
class MessageReader {
 public:
  MessageReader(const Dialect& dialect, const Headers& headers, std::size_t max_bytes);

  Status Read(std::string_view bytes, std::vector<std::string>& messages);
  // An error if it ends within a message.
  Status End() const;
  // Those that came within the body.
  const Headers& trailers() const { return trailers_; }

 private:
  Dialect::Kind kind_;
  std::string coding_;
  std::size_t max_bytes_;
  std::string text_;
  std::string frames_;
  Headers trailers_;
};

// `response` has its trailers among its headers.
StatusOr<Outcome> ReadOutcome(const Dialect& dialect, Response response, std::size_t max_bytes);

std::string WriteMessage(const Dialect& dialect, std::string_view message);
// Adds the end of an answer to what is said.
void WriteEnd(const Dialect& dialect, Headers trailers, Speech& speech);
// A failure with no message before it, as a response without further parts.
Response WriteFailure(const Dialect& dialect, Outcome outcome);

}  // namespace tracelore::rpc

#pragma once

#include <map>
#include <string>

#include "traffic/rpc/dialect.h"
#include "traffic/rpc/layout.h"
#include "traffic/rpc/schema.h"

// Recordings, engines, stubs and the journal see a call in its plain form: an HTTP exchange of
// JSON, where a stream is a list and a failure has a status of HTTP. docs/grpc.md shows it.
namespace tracelore::rpc {

// The media type that a plain body stands for. Empty for any other body.
std::string_view WireType(const Headers& headers);
inline bool IsPlainCall(const Headers& headers) { return WireType(headers) == "application/grpc"; }

// How the messages of one method are read.
struct Form {
  bool is_named = false;  // By the schema. Otherwise by numbers, and by the layouts.
  Layout request;
  Layout response;

  const Layout& Of(Side side) const { return side == Side::kRequest ? request : response; }
};

struct Codec {
  Schema schema;
  std::map<std::string, Form, std::less<>> forms;  // By KeyOf().
  // While recording: what the schema does not cover in full is read by numbers.
  bool is_recording = false;

  // The path of a call. For protobuf over plain HTTP, the method and the path without its keys.
  static std::string KeyOf(const Request& request, bool is_call);

  Tree ToTree() const;
  static StatusOr<Codec> From(const Tree& tree);
};

// The codec, which must outlive it, at work on one exchange.
class Translator {
 public:
  Translator(const Codec& codec, const Request& request, Dialect dialect);

  const Dialect& dialect() const { return dialect_; }
  bool Streams(Side side) const;
  // That of the method, if its messages are read by it.
  const Method* method() const { return method_; }
  void IgnoreSchema() { method_ = nullptr; }

  StatusOr<std::string> ToJson(Side side, const std::string& message) const;
  // With `is_exact`, a member that the schema lacks is an error.
  StatusOr<std::string> FromJson(Side side, const std::string& json, bool is_exact = false) const;

  // `is_list` asks for a list of messages even if there is one.
  StatusOr<Request> Plain(Request wire, std::size_t max_bytes, bool is_list = false) const;
  StatusOr<Response> Plain(Response wire, std::size_t max_bytes, bool is_list = false) const;
  StatusOr<Request> Wire(Request plain) const;
  StatusOr<Outcome> Wire(Response plain, bool is_exact = false) const;

 private:
  StatusOr<std::string> PlainBody(Side side, const std::vector<std::string>& messages,
                                  bool is_list) const;
  StatusOr<std::vector<std::string>> Messages(Side side, const std::string& body,
                                              bool is_exact) const;

  Dialect dialect_;
  bool is_recording_;
  const Form* form_ = nullptr;
  const Method* method_ = nullptr;
};

}  // namespace tracelore::rpc

#include "traffic/rpc/codec.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/grpc_frames.h"
#include "base/json.h"
#include "traffic/rpc/numbered.h"
#include "traffic/rpc/status.h"

namespace tracelore::rpc {
namespace {

constexpr std::string_view kPlainStart = "application/json; for=\"";

// What a dialect says of itself is no part of the call.
void MakeHeadersPlain(const Dialect& dialect, Headers& headers, bool has_type = true) {
  std::erase_if(headers, [](const Field& header) {
    return IsTransferHeader(header.name) ||
           IsOneOf(Lower(header.name),
                   {"content-type", "grpc-encoding", "grpc-accept-encoding", "grpc-timeout",
                    "grpc-previous-rpc-attempts", "x-grpc-web", "x-user-agent",
                    "connect-protocol-version", "connect-timeout-ms", "connect-content-encoding",
                    "connect-accept-encoding"});
  });
  if (has_type)
    headers.push_back(
        {"content-type", fmt::format("{}{}\"", kPlainStart,
                                     dialect.is_call() ? "application/grpc" : dialect.type)});
}

// A field that an update's mask names and its record lacks is cleared, which null says to engines.
std::string WithMaskApplied(const std::string& body) {
  Tree request = ParseJson(body).value_or(Tree());
  const auto record = std::ranges::find_if(request.items(), &Tree::is_object);
  if (!request.is_object() || record == request.items().end()) return body;
  for (const std::string& field : Split(request["updateMask"].text(), ",")) {
    if (!field.empty() && field.find_first_of(".*") == std::string::npos &&
        (*record)[field].absent())
      record->Add(field, Tree::Null());
  }
  return ToJson(request);
}

}  // namespace

std::string_view WireType(const Headers& headers) {
  const std::string_view type = FindHeader(headers, "content-type").value_or("");
  if (!type.starts_with(kPlainStart) || !type.ends_with('"')) return {};
  return type.substr(kPlainStart.size(), type.size() - kPlainStart.size() - 1);
}

std::string Codec::KeyOf(const Request& request, bool is_call) {
  if (is_call) return std::string(request.path());
  std::vector<std::string> segments = Split(request.path(), "/");
  for (std::string& segment : segments) {
    if (std::ranges::any_of(segment, absl::ascii_isdigit) && !Contains(segment, ".")) segment = "*";
  }
  return request.method + " " + Join(segments, "/");
}

Tree Codec::ToTree() const {
  Tree sets = Tree::Array();
  for (const std::string& set : schema.Sets()) sets.Push(EncodeBase64(set));
  Tree methods = Tree::Object();
  for (const auto& [key, form] : forms)
    methods.Add(key, form.is_named ? Tree("named")
                                   : Tree::Object({{"request", form.request.ToTree()},
                                                   {"response", form.response.ToTree()}}));
  return Tree::Object({{"descriptors", std::move(sets)}, {"methods", std::move(methods)}});
}

StatusOr<Codec> Codec::From(const Tree& tree) {
  Codec codec;
  for (const Tree& set : tree["descriptors"].items()) {
    if (!codec.schema.Add(DecodeBase64(set.text()).value_or("")))
      return absl::DataLossError("a protobuf schema is damaged");
  }
  const Tree& methods = tree["methods"];
  for (std::size_t i = 0; i < methods.keys().size(); ++i) {
    const Tree& form = methods.items()[i];
    codec.forms[methods.keys()[i]] = {form.is_string(), Layout::From(form["request"]),
                                      Layout::From(form["response"])};
  }
  return codec;
}

Translator::Translator(const Codec& codec, const Request& request, Dialect dialect)
    : dialect_(std::move(dialect)), is_recording_(codec.is_recording) {
  const auto form = codec.forms.find(Codec::KeyOf(request, dialect_.is_call()));
  if (form != codec.forms.end()) form_ = &form->second;
  if (form_ == nullptr || form_->is_named) method_ = codec.schema.Find(request.path());
}

bool Translator::Streams(Side side) const {
  return method_ != nullptr ? method_->Streams(side) : form_ != nullptr && form_->Of(side).is_list;
}

StatusOr<std::string> Translator::ToJson(Side side, const std::string& message) const {
  if (dialect_.is_json) {
    if (!IsJson(message)) return absl::InternalError("the message is not JSON");
    if (method_ == nullptr) return message;
    ASSIGN_OR_RETURN(const std::string bytes, method_->FromJson(side, message, is_recording_));
    return method_->ToJson(side, bytes, false);
  }
  if (method_ != nullptr) return method_->ToJson(side, message, is_recording_);
  std::optional<Tree> fields = ByNumbers(message);
  if (!fields) return absl::InternalError("the message is not protobuf");
  if (form_ == nullptr || form_->is_named) return tracelore::ToJson(*fields);
  const Tree named = form_->Of(side).Named(*fields);
  return tracelore::ToJson(named.is_array() ? named.items().front() : named);
}

StatusOr<std::string> Translator::FromJson(Side side, const std::string& json,
                                           bool is_exact) const {
  if (dialect_.is_json) return json;
  if (method_ != nullptr) return method_->FromJson(side, json, is_exact);
  const std::optional<Tree> message = ParseJson(json);
  if (!message || !message->is_object() || (form_ != nullptr && form_->is_named))
    return absl::InternalError(
        "this JSON cannot be sent as protobuf without its schema; give --proto");
  return FromNumbers(form_ != nullptr ? form_->Of(side).Numbered(*message) : *message);
}

StatusOr<std::string> Translator::PlainBody(Side side, const std::vector<std::string>& messages,
                                            bool is_list) const {
  is_list |= Streams(side);
  if (!is_list && messages.size() != 1 && (method_ != nullptr || form_ != nullptr))
    return absl::UnimplementedError(
        fmt::format("this method has one message, not {}", messages.size()));
  std::vector<std::string> texts;
  for (const std::string& message : messages) {
    ASSIGN_OR_RETURN(texts.emplace_back(), ToJson(side, message));
  }
  return is_list || texts.size() != 1 ? "[" + Join(texts, ",") + "]" : std::move(texts[0]);
}

StatusOr<std::vector<std::string>> Translator::Messages(Side side, const std::string& body,
                                                        bool is_exact) const {
  const bool is_list =
      Trim(body).starts_with('[') && (method_ == nullptr || method_->Streams(side));
  std::vector<std::string> messages;
  if (!is_list) messages.push_back(body.empty() ? "{}" : body);
  const Tree list = is_list ? ParseJson(body).value_or(Tree()) : Tree();
  for (const Tree& item : list.items()) messages.push_back(tracelore::ToJson(item));
  for (std::string& message : messages) {
    ASSIGN_OR_RETURN(message, FromJson(side, message, is_exact));
  }
  return messages;
}

StatusOr<Request> Translator::Plain(Request wire, std::size_t max_bytes, bool is_list) const {
  std::vector<std::string> messages;
  if (dialect_.is_framed()) {
    MessageReader reader(dialect_, wire.headers, max_bytes);
    RETURN_IF_ERROR(reader.Read(wire.body, messages));
    if (!is_list) RETURN_IF_ERROR(reader.End());
  } else {
    messages.push_back(std::move(wire.body));
  }
  ASSIGN_OR_RETURN(wire.body, PlainBody(Side::kRequest, messages, is_list));
  if (method_ != nullptr && Contains(wire.body, "\"updateMask\""))
    wire.body = WithMaskApplied(wire.body);
  MakeHeadersPlain(dialect_, wire.headers);
  if (dialect_.is_call()) EraseHeader(wire.headers, "accept");
  return wire;
}

StatusOr<Response> Translator::Plain(Response wire, std::size_t max_bytes, bool is_list) const {
  if (!dialect_.is_call()) {
    ASSIGN_OR_RETURN(wire.body, PlainBody(Side::kResponse, {wire.body}, false));
    MakeHeadersPlain(dialect_, wire.headers);
    return wire;
  }
  ASSIGN_OR_RETURN(Outcome outcome, ReadOutcome(dialect_, std::move(wire), max_bytes));
  Response plain{200, std::move(outcome.headers)};
  const bool has_ended = FindHeader(outcome.trailers, "grpc-status").has_value();
  const absl::StatusCode code = CodeIn(outcome.trailers);
  if (code != absl::StatusCode::kOk && outcome.messages.empty() && !is_list) {
    plain.status = HttpStatusOf(code);
    plain.body = tracelore::ToJson(TakeStatus(outcome.trailers, true));
  } else {
    if (code == absl::StatusCode::kOk) TakeStatus(outcome.trailers, false);
    ASSIGN_OR_RETURN(plain.body, PlainBody(Side::kResponse, outcome.messages,
                                           is_list || (!has_ended && method_ == nullptr)));
  }
  if (!has_ended) SetHeader(plain.headers, kUnendedHeader, "true");
  MakeHeadersPlain(dialect_, outcome.trailers, false);
  EraseHeader(outcome.trailers, "date");
  AddTrailers(outcome.trailers, plain.headers);
  MakeHeadersPlain(dialect_, plain.headers);
  return plain;
}

StatusOr<Request> Translator::Wire(Request plain) const {
  ASSIGN_OR_RETURN(const std::vector<std::string> messages,
                   Messages(Side::kRequest, plain.body, false));
  plain.body.clear();
  for (const std::string& message : messages) plain.body += WriteMessage(dialect_, message);
  SetHeader(plain.headers, "content-type", dialect_.type);
  return plain;
}

StatusOr<Outcome> Translator::Wire(Response plain, bool is_exact) const {
  Outcome outcome{.trailers = TakeTrailers(plain.headers)};
  // As the stubs of WireMock's extension say it.
  const Tree stated = Tree::Object(
      {{"code", std::string(FindHeader(plain.headers, "grpc-status-name").value_or("ok"))},
       {"message", std::string(FindHeader(plain.headers, "grpc-status-reason").value_or(""))}});
  const bool has_failed = dialect_.is_call() && plain.status >= 300;
  if (!FindHeader(outcome.trailers, "grpc-status")) {
    for (Field& field :
         StatusTrailers(has_failed ? ParseJson(plain.body).value_or(Tree()) : stated, plain.status))
      outcome.trailers.push_back(std::move(field));
  }
  if (!has_failed && (!plain.body.empty() || CodeIn(outcome.trailers) == absl::StatusCode::kOk)) {
    ASSIGN_OR_RETURN(outcome.messages, Messages(Side::kResponse, plain.body, is_exact));
  }
  outcome.headers = std::move(plain.headers);
  for (const char* own : {"grpc-status-name", "grpc-status-reason"})
    EraseHeader(outcome.headers, own);
  SetHeader(outcome.headers, "content-type", dialect_.type);
  return outcome;
}

}  // namespace tracelore::rpc

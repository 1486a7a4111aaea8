#include "traffic/rpc/status.h"

#include <algorithm>
#include <array>

#include "base/grpc_frames.h"
#include "base/url.h"
#include "traffic/rpc/numbered.h"

namespace tracelore::rpc {
namespace {

using Code = absl::StatusCode;

constexpr std::string_view kDetails = "grpc-status-details-bin";

// Each code's name and HTTP status, as Connect defines them.
constexpr std::array<std::pair<std::string_view, int>, 17> kCodes = {{{"ok", 200},
                                                                      {"canceled", 499},
                                                                      {"unknown", 500},
                                                                      {"invalid_argument", 400},
                                                                      {"deadline_exceeded", 504},
                                                                      {"not_found", 404},
                                                                      {"already_exists", 409},
                                                                      {"permission_denied", 403},
                                                                      {"resource_exhausted", 429},
                                                                      {"failed_precondition", 400},
                                                                      {"aborted", 409},
                                                                      {"out_of_range", 400},
                                                                      {"unimplemented", 501},
                                                                      {"internal", 500},
                                                                      {"unavailable", 503},
                                                                      {"data_loss", 500},
                                                                      {"unauthenticated", 401}}};

Code CodeOf(const Tree& failure, int http_status) {
  const std::string name = ReplaceAll(Lower(failure["code"].text()), "cancelled", "canceled");
  const auto* found = std::ranges::find(kCodes, name, [](const auto& code) { return code.first; });
  if (found == kCodes.end())
    found = std::ranges::find(kCodes, http_status, [](const auto& code) { return code.second; });
  if (found != kCodes.end()) return static_cast<Code>(found - kCodes.begin());
  return http_status == 502   ? Code::kUnavailable
         : http_status == 413 ? Code::kResourceExhausted
                              : Code::kUnknown;
}

std::string BytesOf(const Tree& value, bool is_base64) {
  return value.is_object() ? FromNumbers(value)
         : is_base64       ? DecodeBase64(value.text()).value_or("")
                           : value.text();
}

}  // namespace

Code CodeIn(const Headers& trailers) {
  const std::int64_t code =
      ParseInteger(FindHeader(trailers, "grpc-status").value_or("0")).value_or(-1);
  return code >= 0 && code < std::ssize(kCodes) ? static_cast<Code>(code) : Code::kUnknown;
}

int HttpStatusOf(Code code) { return kCodes.at(static_cast<std::size_t>(code)).second; }

Tree TakeStatus(Headers& trailers, bool by_numbers) {
  Tree failure = Tree::Object(
      {{"code", std::string(kCodes.at(static_cast<std::size_t>(CodeIn(trailers))).first)},
       {"message", PercentDecode(FindHeader(trailers, "grpc-message").value_or(""))}});
  // google.rpc.Status has its details, each an Any, under 3.
  const Tree status =
      ByNumbers(DecodeBase64(FindHeader(trailers, kDetails).value_or("")).value_or(""))
          .value_or(Tree());
  Tree details = Tree::Array();
  for (const Tree& any : status["3"].is_array() ? status["3"].items() : std::vector{status["3"]}) {
    if (!any.is_object()) continue;
    const std::string bytes =
        any["2"].absent() ? BytesOf(any["2_bytes"], true) : BytesOf(any["2"], false);
    const std::string& url = any["1"].text();
    details.Push(Tree::Object(
        {{"type", url.substr(url.rfind('/') + 1)},
         {"value", (by_numbers ? ByNumbers(bytes) : std::nullopt).value_or(EncodeBase64(bytes))}}));
  }
  if (details.size() > 0) failure.Add("details", std::move(details));
  for (const std::string_view name :
       {std::string_view("grpc-status"), std::string_view("grpc-message"), kDetails})
    EraseHeader(trailers, name);
  return failure;
}

Headers StatusTrailers(const Tree& failure, int http_status) {
  const Code code = CodeOf(failure, http_status);
  std::string message = failure[failure["message"].absent() ? "error" : "message"].text();
  if (!failure["nearest"].text().empty())
    message += "; the nearest is " + failure["nearest"].text();
  Headers trailers = StatusFields(code, message);
  Tree details = Tree::Array();
  for (const Tree& detail : failure["details"].items())
    details.Push(Tree::Object({{"1", "type.googleapis.com/" + detail["type"].text()},
                               {"2", BytesOf(detail["value"], true)}}));
  if (details.size() == 0) return trailers;
  const Tree status =
      Tree::Object({{"1", Tree::Int(static_cast<int>(code))}, {"2", message}, {"3", details}});
  trailers.push_back(
      {std::string(kDetails), ReplaceAll(EncodeBase64(FromNumbers(status)), "=", "")});
  return trailers;
}

}  // namespace tracelore::rpc

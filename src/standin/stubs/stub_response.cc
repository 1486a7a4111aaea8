#include "standin/stubs/stub_response.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/url.h"
#include "standin/stubs/matcher.h"
#include "traffic/formats/entry.h"
#include "traffic/formats/side_file.h"
#include "traffic/formats/wiremock.h"

namespace tracelore {
namespace {

StatusOr<TextTemplate> ReadTemplate(const std::string& text, const std::string& pointer) {
  StatusOr<TextTemplate> read = TextTemplate::Parse(text);
  if (read.ok()) return read;
  return BadStub(pointer, "in this template, " + std::string(read.status().message()));
}

}  // namespace

StatusOr<StubResponse> StubResponse::Read(const Tree& stub, const std::string& files) {
  const Tree& json = stub["response"];
  RETURN_IF_ERROR(RefuseOthers(
      json, "/response",
      {"status", "statusMessage", "headers", "body", "jsonBody", "base64Body",
       "fixedDelayMilliseconds", "delayDistribution", "chunkedDribbleDelay", "fault",
       "fromConfiguredStub", "transformers", "transformerParameters", "proxyBaseUrl",
       "proxyUrlPrefixToRemove", "additionalProxyRequestHeaders", "removeProxyRequestHeaders",
       files.empty() || !IsGiven(json["transformers"]) ? "" : "bodyFileName"}));
  const std::int64_t status =
      IsGiven(json["status"]) ? ParseWholeNumber(json["status"].text()).value_or(0) : 200;
  if (status < 200 || status > 999)
    return BadStub("/response/status", "a status is a number from 200 to 999");
  const std::optional<std::string> body = MappedBody(json);
  if (!body) return BadStub("/response/base64Body", "this is not base64");
  if (json["body"].is_container())
    return BadStub("/response/body", "this must be a string; give JSON as jsonBody");
  if (IsGiven(json["headers"]) && !json["headers"].is_object())
    return BadStub("/response/headers", "this must be a JSON object");
  StubResponse read;
  read.fixed_ = {static_cast<int>(status), HeadersOf(json["headers"]), *body};
  read.path_template_ = stub["request"]["urlPathTemplate"].text();
  if (IsGiven(json["bodyFileName"])) read.files_ = files;
  RETURN_IF_ERROR(read.ReadTemplates(json));
  RETURN_IF_ERROR(read.ReadProxy(json));
  return read;
}

StubResponse StubResponse::Unsupported(const std::string& cause) {
  StubResponse made;
  made.fixed_ = Refusal(501, cause);
  return made;
}

Status StubResponse::ReadTemplates(const Tree& json) {
  if (!IsGiven(json["transformers"])) return OkStatus();
  for (const Tree& name : json["transformers"].items()) {
    if (name.text() != "response-template")
      return BadStub("/response/transformers",
                     fmt::format("the transformer '{}' is not supported", name.text()));
  }
  const auto has_tag = [](const Field& header) { return Contains(header.value, "{{"); };
  const std::string& source = files_.empty() ? fixed_.body : json["bodyFileName"].text();
  if (files_.empty() && (!Contains(source, "{{") || !IsUtf8(source)) &&
      std::ranges::none_of(fixed_.headers, has_tag))
    return OkStatus();
  parameters_ = json["transformerParameters"];
  ASSIGN_OR_RETURN(body_, ReadTemplate(source, "/response/body"));
  for (const auto& [name, value] : fixed_.headers) {
    ASSIGN_OR_RETURN(headers_.emplace_back(), ReadTemplate(value, "/response/headers/" + name));
  }
  return OkStatus();
}

Status StubResponse::ReadProxy(const Tree& json) {
  if (!IsGiven(json["proxyBaseUrl"])) return OkStatus();
  proxy_base_ = json["proxyBaseUrl"].text();
  const Url url = SplitUrl(proxy_base_);
  if (!IsOneOf(url.scheme, {"http", "https"}) || url.authority.empty() ||
      proxy_base_.find_first_of("@?#{ ") != std::string::npos)
    return BadStub("/response/proxyBaseUrl",
                   "anything but the plain URL of a service is not supported");
  proxy_prefix_ = json["proxyUrlPrefixToRemove"].text();
  proxy_headers_ = HeadersOf(json["additionalProxyRequestHeaders"]);
  for (const Tree& name : json["removeProxyRequestHeaders"].items())
    dropped_headers_.push_back(name.text());
  return OkStatus();
}

StatusOr<Response> StubResponse::Render(const Tree& model, Time now,
                                        std::mt19937_64& random) const {
  Response response{fixed_.status};
  ASSIGN_OR_RETURN(response.body, body_->Render(model, now, random));
  if (!files_.empty()) {
    ASSIGN_OR_RETURN(response.body, ReadSideFile(files_, response.body));
    if (IsUtf8(response.body)) {
      ASSIGN_OR_RETURN(const TextTemplate content,
                       ReadTemplate(response.body, "/response/bodyFileName"));
      ASSIGN_OR_RETURN(response.body, content.Render(model, now, random));
    }
  }
  for (std::size_t i = 0; i < headers_.size(); ++i) {
    ASSIGN_OR_RETURN(std::string value, headers_[i].Render(model, now, random));
    // What a client sent must not start another header.
    std::ranges::replace_if(value, absl::ascii_iscntrl, ' ');
    response.headers.push_back({fixed_.headers[i].name, std::move(value)});
  }
  return response;
}

Response StubResponse::To(const Addressed& asked, Time now, std::mt19937_64& random) const {
  if (is_fixed()) return fixed_;
  const Tree model =
      Tree::Object({{"request", RequestModel(asked, path_template_)}, {"parameters", parameters_}});
  const StatusOr<Response> rendered = Render(model, now, random);
  return rendered.ok() ? *rendered : Refusal(500, std::string(rendered.status().message()));
}

std::string StubResponse::Divert(Request& request) const {
  if (request.target.starts_with(proxy_prefix_)) request.target.erase(0, proxy_prefix_.size());
  if (!request.target.starts_with('/')) request.target.insert(0, "/");
  for (const std::string& name : dropped_headers_) EraseHeader(request.headers, name);
  for (const auto& [name, value] : proxy_headers_) SetHeader(request.headers, name, value);
  return proxy_base_;
}

}  // namespace tracelore

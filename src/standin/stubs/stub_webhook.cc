#include "standin/stubs/stub_webhook.h"

#include <fmt/core.h>

#include "base/url.h"
#include "standin/stubs/matcher.h"
#include "traffic/formats/entry.h"
#include "traffic/formats/wiremock.h"

namespace tracelore {

StatusOr<StubWebhook> StubWebhook::Read(const Tree& json, const std::string& pointer) {
  if (!json["url"].is_string()) return BadStub(pointer + "/url", "a webhook needs a URL");
  const std::optional<std::string> body = MappedBody(json);
  if (!body) return BadStub(pointer + "/base64Body", "this is not base64");
  StubWebhook read;
  std::vector<std::string> texts = {IsGiven(json["method"]) ? json["method"].text() : "GET",
                                    json["url"].text(), *body};
  for (const auto& [name, value] : HeadersOf(json["headers"])) {
    read.header_names_.push_back(name);
    texts.push_back(value);
  }
  for (const std::string& text : texts) {
    StatusOr<TextTemplate> parsed = TextTemplate::Parse(text);
    if (!parsed.ok())
      return BadStub(pointer, "in this template, " + std::string(parsed.status().message()));
    read.texts_.push_back(*std::move(parsed));
  }
  const Tree& delay = json["delay"];
  ASSIGN_OR_RETURN(
      read.delay_,
      ReadDelay(delay["milliseconds"], delay["type"].text() == "fixed" ? Tree() : delay, pointer));
  read.parameters_ = json;
  return read;
}

StatusOr<std::vector<StubWebhook>> StubWebhook::ReadAll(const Tree& stub) {
  std::vector<StubWebhook> webhooks;
  for (const std::string list : {"serveEventListeners", "postServeActions"}) {
    const Tree& actions = stub[list];
    for (std::size_t i = 0; i < actions.size(); ++i) {
      const Tree& action = actions.items()[i];
      const std::string name = actions.is_object() ? actions.keys()[i] : action["name"].text();
      const std::string pointer = fmt::format("/{}/{}", list, i);
      if (name != "webhook")
        return BadStub(pointer, fmt::format("the action '{}' is not supported", name));
      ASSIGN_OR_RETURN(
          webhooks.emplace_back(),
          Read(actions.is_object() ? action : action["parameters"], pointer + "/parameters"));
      webhooks.back().path_template_ = stub["request"]["urlPathTemplate"].text();
    }
  }
  return webhooks;
}

StatusOr<Callback> StubWebhook::After(const Addressed& asked, Time now,
                                      std::mt19937_64& random) const {
  const Tree model = Tree::Object(
      {{"originalRequest", RequestModel(asked, path_template_)}, {"parameters", parameters_}});
  std::vector<std::string> texts;
  for (const TextTemplate& text : texts_) {
    ASSIGN_OR_RETURN(texts.emplace_back(), text.Render(model, now, random));
  }
  const Url url = SplitUrl(texts[1]);
  Request request{texts[0], url.target, {}, texts[2]};
  for (std::size_t i = 0; i < header_names_.size(); ++i)
    request.headers.push_back({header_names_[i], texts[i + 3]});
  return Callback{OriginOf(url), std::move(request), delay_.Draw(random)};
}

}  // namespace tracelore

#include "workflows/rules_source.h"

#include <fmt/core.h>
#include <filesystem>

#include "base/formats.h"
#include "base/input.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "base/yaml.h"
#include "net/http_client.h"
#include "report/rules_file.h"

namespace tracelore {
namespace {

StatusOr<KnownRules> ReadFrom(Tree document, std::string_view name, bool failures_only) {
  if (failures_only && document.is_object()) {
    for (const char* key : {"slowdowns", "ended_slowdowns"}) document.Erase(key);
  }
  return ReadRules(document, name);
}

}  // namespace

StatusOr<Tree> RulesSource::AskWatch(const std::string& route, const Tree& question) const {
  const Url url = SplitUrl(place);
  std::string mount = url.target.substr(0, url.target.find("/api/rules"));
  if (mount.ends_with('/')) mount.pop_back();
  Request request{"GET", mount + route};
  if (!question.absent())
    request = {"POST", request.target, {{"Content-Type", "application/json"}}, ToJson(question)};
  if (!token.empty()) request.headers.push_back({"Authorization", "Bearer " + token});
  ASSIGN_OR_RETURN(HttpClient client, HttpClient::Create({.trusted = trusted}));
  ASSIGN_OR_RETURN(const Response response, client.Send(OriginOf(url), request));
  std::optional<Tree> json = ParseJson(response.body);
  if (response.status == 200 && json && json->is_object()) return *std::move(json);
  if (!question.absent() && (response.status == 400 || response.status == 409) && json &&
      (*json)["error"].is_string())
    return absl::InvalidArgumentError((*json)["error"].text());
  return BadInput(OriginOf(url) + request.target,
                  fmt::format("the answer has status {}, and no rules", response.status),
                  response.status == 401 ? "give the watch's token in TRACELORE_TOKEN"
                                         : "give the URL of a running `tracelore watch`");
}

StatusOr<KnownRules> RulesSource::Read() const {
  if (is_watch()) {
    ASSIGN_OR_RETURN(Tree document, AskWatch("/api/rules"));
    ASSIGN_OR_RETURN(const Tree seen, AskWatch("/api/attributes"));
    for (const char* key : {"attributes", "never_worked", "fails_widely"})
      document.Set(key, seen[key]);
    return ReadFrom(std::move(document), OriginOf(SplitUrl(place)), failures_only);
  }
  ASSIGN_OR_RETURN(Input input, Input::Open(place));
  ASSIGN_OR_RETURN(const std::string_view text, input.ReadRest());
  ASSIGN_OR_RETURN(const Tree document, ParseYaml(text, input.name()));
  return ReadFrom(document, input.name(), failures_only);
}

StatusOr<Field> ReadAssignment(const std::string& written, const KnownRules& known,
                               std::string_view form) {
  const std::size_t mark = written.find('=');
  if (mark == std::string::npos)
    return BadInput(written, "this has no equals sign", fmt::format("write {}", form));
  ASSIGN_OR_RETURN(const std::string attribute, known.Resolve(written.substr(0, mark)));
  return Field{attribute, written.substr(mark + 1)};
}

StatusOr<std::map<std::string, RequestSite>> ReadSites(const std::vector<std::string>& written,
                                                       const KnownRules& known) {
  std::map<std::string, RequestSite> sites;
  for (const std::string& input : written) {
    ASSIGN_OR_RETURN(const Field site,
                     ReadAssignment(input, known, "it like currency=header:X-Currency"));
    ASSIGN_OR_RETURN(sites[site.name], RequestSite::Parse(site.value));
  }
  return sites;
}

Status CheckRulesPath(const std::string& rules_path) {
  if (IsOneOf(Lower(std::filesystem::path(rules_path).extension().string()),
              {".md", ".html", ".txt"}))
    return BadInput(rules_path, "this flag saves rules as YAML, and not the report",
                    "for a report, give --format and redirect the output");
  return formats::kRules.CheckBeforeReplacing(rules_path, "--save");
}

}  // namespace tracelore

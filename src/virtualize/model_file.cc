#include "virtualize/model_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/yaml.h"

namespace tracelore {
namespace {

constexpr std::string_view kFormatName = "tracelore-model";
constexpr int kVersion = 1;
// YAML's own marks for a next document and for the end, so the whole file stays valid YAML.
constexpr std::string_view kBulkMark = "\n--- # bulk";
constexpr std::string_view kEndMark = "\n...";
constexpr std::string_view kItemMark = "- ";

Status CheckVersion(const Tree& header, const ModelFile& model) {
  const std::optional<std::int64_t> version = ParseInteger(header["version"].text());
  if (!version || *version < 1) return model.Flaw(header, "the model has no version number");
  if (*version <= kVersion) return OkStatus();
  return BadInput(AtLine(model.name, header["version"].line()),
                  fmt::format("the model has format version {}, and this program reads up to {}",
                              *version, kVersion),
                  "upgrade tracelore, or learn the model again");
}

}  // namespace

Status ModelFile::Flaw(const Tree& at, std::string_view cause) const {
  if (IsOverride(at)) return BadInput(AtLine(overrides_name, -at.line()), cause, "correct it");
  return BadInput(AtLine(name, at.line()), cause, "correct it, or learn the model again");
}

std::string FormatModelFile(const ModelFile& model) {
  Tree header = Tree::Object({{"format", std::string(kFormatName)},
                              {"version", Tree::Int(kVersion)},
                              {"engine", model.engine}});
  header.Add("program", model.program);
  header.Add("secrets", Tree::Strings({model.secrets.begin(), model.secrets.end()}));
  std::string text = ToYaml(header);
  text.pop_back();
  text += kBulkMark;
  for (const std::string& line : model.bulk) text.append("\n").append(kItemMark).append(line);
  return text.append(kEndMark).append("\n");
}

bool IsModelFile(std::string_view start) {
  return Contains(start.substr(0, 4096), fmt::format("format: {}", kFormatName));
}

StatusOr<ModelFile> ParseModelFile(std::string_view text, const std::string& name) {
  ModelFile model{.name = name};
  if (!IsModelFile(text)) {
    return BadInput(AtLine(name, 1), "this is not a model", "make one with `tracelore learn`");
  }
  // A later version may lay out everything after its number differently.
  const std::string_view start = Trim(text.substr(0, text.find("\nengine:")));
  if (const StatusOr<Tree> header = ParseYaml(start, name); header.ok() && start != Trim(text)) {
    RETURN_IF_ERROR(CheckVersion(*header, model));
  }
  const std::size_t bulk_start = text.find(kBulkMark);
  if (bulk_start == std::string_view::npos || !Trim(text).ends_with(kEndMark)) {
    return BadInput(AtLine(name, std::ranges::count(text, '\n') + 1), "the model is cut off",
                    "copy it again, or learn it again");
  }
  const std::string_view readable = text.substr(0, bulk_start);
  ASSIGN_OR_RETURN(Tree header, ParseYaml(text.substr(0, bulk_start + 1), name));
  RETURN_IF_ERROR(CheckVersion(header, model));
  if (!header["program"].is_object()) return model.Flaw(header, "the model has no program");
  model.engine = header["engine"].text();
  model.program = std::move(*header.Find("program"));
  for (const Tree& secret : header["secrets"].items()) model.secrets.insert(secret.text());

  model.bulk_line = std::ranges::count(readable, '\n') + 3;
  const std::vector<std::string> lines = Split(Trim(text.substr(bulk_start)), "\n");
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    model.bulk.push_back(lines[i].substr(std::min(kItemMark.size(), lines[i].size())));
  }
  return model;
}

}  // namespace tracelore

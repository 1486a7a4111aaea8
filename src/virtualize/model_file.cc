#include "virtualize/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/formats.h"
#include "base/json.h"
#include "base/output.h"
#include "base/text.h"
#include "base/yaml.h"

namespace tracelore {
namespace {

constexpr std::string_view kFormatName = "tracelore-model";
// YAML's own marks for a next document and for the end, so the whole file stays valid YAML.
constexpr std::string_view kBulkMark = "\n--- # bulk";
constexpr std::string_view kEndMark = "\n...";
constexpr std::string_view kItemMark = "- ";

Status CheckVersion(const Tree& header, const ModelFile& model) {
  const std::optional<std::int64_t> version = ParseInteger(header["version"].text());
  if (!version || *version < 1) return model.Flaw(header, "the model has no version number");
  return formats::kModel.CheckVersion(*version, AtLine(model.name, header["version"].line()));
}

void WriteService(const ModelFile& service, Tree& tree) {
  if (!service.origins.empty()) tree.Add("hosts", Tree::Strings(service.origins));
  tree.Add("program", service.program);
  Tree latency = Tree::Object();
  for (const auto& [operation, quantiles] : service.latency) {
    Tree list = Tree::Array();
    for (const double milliseconds : quantiles) list.Push(Tree::Number(milliseconds));
    if (list.size() > 0) latency.Add(operation, std::move(list));
  }
  if (latency.size() > 0) tree.Add("latency", std::move(latency));
}

Status ReadService(Tree& tree, ModelFile& service) {
  if (!tree["program"].is_object()) return service.Flaw(tree, "the model has no program");
  service.program = std::move(*tree.Find("program"));
  for (const Tree& origin : tree["hosts"].items()) service.origins.push_back(origin.text());
  const Tree& latency = tree["latency"];
  for (std::size_t i = 0; i < latency.keys().size(); ++i) {
    for (const Tree& quantile : latency.items()[i].items()) {
      const double milliseconds = ParseNumber(quantile.text()).value_or(-1);
      if (milliseconds < 0 || milliseconds > 1e9)
        return service.Flaw(quantile, "this is no number of milliseconds");
      service.latency[latency.keys()[i]].push_back(milliseconds);
    }
  }
  return OkStatus();
}

// They are the last line of the bulk.
Status TakeProtocols(const Tree& mark, ModelFile& model) {
  if (!mark.is_true()) return OkStatus();
  std::optional<Tree> protocols = model.bulk.empty() ? std::nullopt : ParseJson(model.bulk.back());
  if (!protocols || !(*protocols)["protobuf"].is_object())
    return model.Flaw(mark, "what the model keeps of streams and calls is damaged");
  model.protocols = *std::move(protocols);
  model.bulk.pop_back();
  return OkStatus();
}

// They are the last lines before that.
Status TakeContracts(const Tree& count, ModelFile& model) {
  for (std::int64_t left = ParseInteger(count.text()).value_or(0); left > 0; --left) {
    std::optional<Tree> contract = model.bulk.empty() ? std::nullopt : ParseJson(model.bulk.back());
    if (!contract || !(*contract)["operations"].is_array())
      return model.Flaw(count, "what the model keeps of an OpenAPI document is damaged");
    model.contracts.insert(model.contracts.begin(), *std::move(contract));
    model.bulk.pop_back();
  }
  return OkStatus();
}

// The lines of the other services follow those of the first.
Status ShareOutBulk(const Tree& services, ModelFile& model) {
  for (std::size_t i = model.others.size(); i-- > 0;) {
    const Tree& service = services.items()[i];
    const std::int64_t lines = ParseInteger(service["lines"].text()).value_or(-1);
    if (lines < 0 || lines > std::ssize(model.bulk))
      return model.Flaw(service, "the service's number of lines is wrong");
    std::move(model.bulk.end() - lines, model.bulk.end(), std::back_inserter(model.others[i].bulk));
    model.bulk.resize(model.bulk.size() - lines);
    model.others[i].bulk_line = model.bulk_line + model.bulk.size();
  }
  return OkStatus();
}

std::string HeaderText(const ModelFile& model) {
  Tree header = Tree::Object({{"format", std::string(kFormatName)},
                              {"version", Tree::Int(formats::kModel.version)},
                              {"engine", model.engine}});
  WriteService(model, header);
  Tree services = Tree::Array();
  for (const ModelFile& other : model.others) {
    Tree service = Tree::Object();
    WriteService(other, service);
    service.Add("lines", Tree::Int(other.bulk.size()));
    services.Push(std::move(service));
  }
  if (services.size() > 0) header.Add("services", std::move(services));
  if (!model.contracts.empty()) header.Add("contracts", Tree::Int(model.contracts.size()));
  if (!model.protocols.absent()) header.Add("protocols", Tree::Bool(true));
  if (model.allows_other_origins) header.Add("cors", Tree::Bool(true));
  model.secrets.Write(header);
  header.Add("measured", model.measured);
  std::string text = ToYaml(header);
  text.pop_back();
  return text;
}

// They lie in the model, whose bulk may be large, and in `made`.
std::vector<std::string_view> PiecesOfText(const ModelFile& model, std::deque<std::string>& made) {
  std::vector<std::string_view> pieces = {made.emplace_back(HeaderText(model)), kBulkMark};
  const auto add = [&](std::string_view line) {
    pieces.insert(pieces.end(), {"\n", kItemMark, line});
  };
  std::ranges::for_each(model.bulk, add);
  for (const ModelFile& other : model.others) std::ranges::for_each(other.bulk, add);
  for (const Tree& contract : model.contracts) add(made.emplace_back(ToJson(contract)));
  if (!model.protocols.absent()) add(made.emplace_back(ToJson(model.protocols)));
  pieces.insert(pieces.end(), {kEndMark, "\n"});
  return pieces;
}

}  // namespace

Status ModelFile::Flaw(const Tree& at, std::string_view cause) const {
  if (IsOverride(at)) return BadInput(AtLine(overrides_name, -at.line()), cause, "correct it");
  return BadInput(AtLine(name, at.line()), cause, "correct it, or learn the model again");
}

std::string FormatModelFile(const ModelFile& model) {
  std::string text;
  std::deque<std::string> made;
  for (const std::string_view piece : PiecesOfText(model, made)) text += piece;
  return text;
}

Status WriteModelFile(const std::string& path, const ModelFile& model) {
  std::deque<std::string> made;
  return WriteWholeFile(path, PiecesOfText(model, made));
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
  model.engine = header["engine"].text();
  model.allows_other_origins = header["cors"] == Tree::Bool(true);
  model.secrets = KnownSecrets::Read(header);
  const ModelFile common = model;
  model.measured = header["measured"];
  if ((header["contracts"].absent() && header["protocols"].absent()) || !header["program"].absent())
    RETURN_IF_ERROR(ReadService(header, model));
  for (Tree service : header["services"].items())
    RETURN_IF_ERROR(ReadService(service, model.others.emplace_back(common)));

  model.bulk_line = std::ranges::count(readable, '\n') + 3;
  std::vector<std::string> lines = Split(Trim(text.substr(bulk_start)), "\n");
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    model.bulk.push_back(std::move(lines[i].erase(0, kItemMark.size())));
  }
  RETURN_IF_ERROR(TakeProtocols(header["protocols"], model));
  RETURN_IF_ERROR(TakeContracts(header["contracts"], model));
  RETURN_IF_ERROR(ShareOutBulk(header["services"], model));
  return model;
}

}  // namespace tracelore

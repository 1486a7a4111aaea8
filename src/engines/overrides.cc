// A form is a map with a `$` key that says what it does, as {$if: ..., $then: ..., $else: ...}.
//   head: that key. The form's other `$` keys are its parts.
#include "engines/overrides.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/formats.h"
#include "base/text.h"
#include "base/url.h"
#include "base/yaml.h"
#include "engines/engines.h"
#include "traffic/message/body.h"

namespace tracelore {
namespace {

constexpr std::string_view kFormatName = "tracelore-overrides";
constexpr std::string_view kDelete = "$delete";
constexpr std::string_view kReplace = "$replace";
constexpr std::string_view kNew = "$new";
constexpr std::size_t kComparedBytes = 200;

using Path = std::vector<std::string>;

bool IsDirective(std::string_view key) { return key.starts_with('$') && !key.starts_with("$$"); }

// These stand among the members of a plain map.
bool IsAnnotation(std::string_view key) {
  return IsOneOf(key, {"$rest", "$open", "$turns", "$key", "$scope"});
}

// Empty if the tree is no form, or only some parts of one.
std::string HeadOf(const Tree& tree) {
  for (const std::string& key : tree.keys()) {
    const bool is_part = IsOneOf(key, {"$then", "$else", "$where", "$order", "$skip", "$limit",
                                       "$item", "$of", "$always", "$from", "$right"});
    if (IsDirective(key) && !is_part && !IsAnnotation(key)) return key;
  }
  return "";
}

bool IsPlain(const Tree& map) {
  return std::ranges::none_of(
      map.keys(), [](const std::string& key) { return IsDirective(key) && !IsAnnotation(key); });
}

// The parts of a program that it leaves out when they are empty.
bool IsSection(std::string_view key) {
  return IsOneOf(key, {"views", "derived", "failures", "seeds", "references"});
}

// What the keys at this place are names of, if a new one is more likely a mistake than an addition.
std::string_view NamedThing(const Path& path, std::string_view key) {
  if (path.empty()) return "section";
  if (path.size() == 1 && path[0] != "references") {
    if (path[0] == "seeds" || path[0] == "derived") return "kind";
    return std::string_view(path[0]).substr(0, path[0].size() - 1);
  }
  if (path.size() == 3 && path[0] == "operations" && IsOneOf(path[2], {"outcomes", "responses"})) {
    return "outcome";
  }
  const bool is_response = path.size() == (path[0] == "failures" ? 3U : 5U) &&
                           IsOneOf(path[0], {"operations", "failures"}) &&
                           path.back() == "response";
  const bool is_part = key == "headers" || IsBodyFormat(key) || IsDirective(key);
  return is_response && !is_part ? "part of a response" : "";
}

struct Nearest {
  std::size_t distance = std::string::npos;
  std::string name;
};

Nearest FindNearest(std::string_view name, const std::vector<std::string>& names) {
  Nearest nearest;
  for (const std::string& other : names) {
    const std::size_t distance =
        EditDistance(name.substr(0, kComparedBytes), other.substr(0, kComparedBytes));
    if (distance < nearest.distance) nearest = {distance, other};
  }
  return nearest;
}

// Numbered names are close to each other by design.
bool LooksMisspelt(const std::string& key, const Nearest& nearest) {
  return key.size() >= 4 && nearest.distance <= (key.size() == nearest.name.size() ? 2U : 1U) &&
         key.front() == nearest.name.front() &&
         key.find_first_of("0123456789") == std::string::npos;
}

// Gives each value the negative of its line, and each member that of its key.
void MarkLines(Tree& tree, int line, const std::vector<std::string>& lines) {
  for (std::size_t i = 0; i < tree.size(); ++i) {
    Tree& item = tree.items()[i];
    const int value_line = std::clamp(item.line(), 1, static_cast<int>(lines.size()));
    int own = value_line;
    // The parser places only values, and a block starts below its key.
    const bool may_start_below = tree.is_object() && (item.size() > 0 || item == Tree::Null());
    const auto has_key = [&](int at) {
      const std::string& text = lines[at - 1];
      const std::string& key = tree.keys()[i];
      return Contains(text, key + ":") || Contains(text, key + "\":") || Contains(text, key + "':");
    };
    while (may_start_below && own >= line && !has_key(own)) --own;
    MarkLines(item, own >= line ? own : value_line, lines);
  }
  tree.set_line(-line);
}

class OverrideMerger {
 public:
  explicit OverrideMerger(const std::string& name) : name_(name) {}

  Status Merge(Tree& base, const Tree& edit) {
    if (!edit[kReplace].absent()) return Put(base, edit, kReplace);
    if (!edit.is_object() || !base.is_object()) return Put(base, edit);
    const std::string head = HeadOf(base);
    const std::string edit_head = HeadOf(edit);
    if (head == "$guess" && edit_head != head && edit["$right"].absent()) {
      Tree& guessed = *base.Find(head);
      const bool replaces =
          !guessed.is_object() || (!edit_head.empty() && edit_head != HeadOf(guessed));
      // What the tester wrote is no guess, but the members beside it still are.
      return replaces ? Put(base, edit) : Merge(guessed, edit);
    }
    if (!edit_head.empty() && edit_head != head) return Put(base, edit);
    if (!head.empty() && IsPlain(edit) && edit.size() > 0) return MergeIntoForm(base, head, edit);
    // Whatever the engine finds wrong here is now the edit's doing.
    if (edit.size() > 0) base.set_line(edit.line());
    for (std::size_t i = 0; i < edit.size(); ++i) {
      RETURN_IF_ERROR(MergeMember(base, edit.keys()[i], edit.items()[i]));
    }
    return OkStatus();
  }

  // Checks the names of views and outcomes that the edits use as values.
  Status CheckReferences(const Tree& program) const {
    RETURN_IF_ERROR(CheckViews(program, program["views"].keys()));
    for (const Tree& operation : program["operations"].items()) {
      std::vector<std::string> names = operation["outcomes"].keys();
      const std::vector<std::string>& failures = program["failures"].keys();
      names.insert(names.end(), failures.begin(), failures.end());
      names.emplace_back("unknown");
      RETURN_IF_ERROR(CheckOutcomes(operation["outcome"], names));
    }
    return OkStatus();
  }

 private:
  Status Error(const Tree& at, std::string_view cause, std::string_view remedy) const {
    return BadInput(AtLine(name_, -at.line()), cause, remedy);
  }

  Status NoSuch(const Tree& at, std::string_view thing, const std::string& name,
                const std::vector<std::string>& names, bool may_be_new) const {
    const std::string remedy =
        names.empty() ? "remove the edit"
                      : fmt::format("the nearest is '{}'", FindNearest(name, names).name);
    return Error(at, fmt::format("the model has no {} '{}'", thing, name),
                 remedy + (may_be_new ? ", or write `$new:` above the value to add it" : ""));
  }

  // Sets `place` to the edit, or to what it holds under `verb`.
  Status Put(Tree& place, const Tree& edit, std::string_view verb = "") const {
    if (!verb.empty() && edit.size() > 1) {
      return Error(edit[verb], fmt::format("{} has keys beside it", verb), "indent them below it");
    }
    place = verb.empty() ? edit : edit[verb];
    return verb.empty() || place.is_container() ? CheckHoldsNoVerb(place) : OkStatus();
  }

  Status CheckHoldsNoVerb(const Tree& value) const {
    if (value.text() == kDelete || !value[kReplace].absent() || !value[kNew].absent()) {
      return Error(value, "the model has nothing here to delete, replace or add to",
                   "write the plain value");
    }
    for (const Tree& item : value.items()) RETURN_IF_ERROR(CheckHoldsNoVerb(item));
    return OkStatus();
  }

  // Members that are written over a choice hold whichever way it goes.
  Status MergeIntoForm(Tree& form, const std::string& head, const Tree& edit) {
    if (head == "$view") {
      const std::string& view = form[head].text();
      return Error(edit, fmt::format("the model shows the view '{}' here", view),
                   fmt::format("edit it under `views`, or use {}", kReplace));
    }
    Status status =
        Error(edit, fmt::format("the model has a {} form here, not members", head),
              fmt::format("edit one of {}, or use {}", Join(form.keys(), ", "), kReplace));
    bool merged = false;
    for (const std::string_view branch : {"$then", "$else", "$from", "$unless_empty"}) {
      if (!form[branch].is_object() || head == "$try" || head == "$join") continue;
      Tree copy = form[branch];
      status = Merge(copy, edit);
      merged |= status.ok();
      if (status.ok()) form.Set(branch, std::move(copy));
    }
    return merged ? OkStatus() : status;
  }

  Status MergeMember(Tree& map, const std::string& key, const Tree& edit) {
    if (path_.empty() && IsSection(key) && map[key].absent()) map.Add(key, Tree::Object());
    Tree* member = map.Find(key);
    if (member == nullptr) return AddMember(map, key, edit);
    if (edit.text() == kDelete) {
      map.Erase(key);
      return OkStatus();
    }
    // Relearning may have found what the tester had added.
    if (!edit[kNew].absent()) return Put(*member, edit, kNew);
    const bool is_step = !IsDirective(key);
    if (is_step) path_.push_back(key);
    Status status = Merge(*member, edit);
    if (is_step) path_.pop_back();
    return status;
  }

  Status AddMember(Tree& map, const std::string& key, const Tree& edit) const {
    const bool is_declared = !edit[kNew].absent();
    const std::string_view thing = NamedThing(path_, key);
    const bool expects_it = edit.text() == kDelete || !edit[kReplace].absent();
    if (!is_declared &&
        (expects_it || !thing.empty() || LooksMisspelt(key, FindNearest(key, map.keys())))) {
      return NoSuch(edit, thing.empty() ? "key" : thing, key, map.keys(), !expects_it);
    }
    Tree value;
    RETURN_IF_ERROR(Put(value, edit, is_declared ? kNew : ""));
    map.Add(key, std::move(value));
    return OkStatus();
  }

  Status CheckName(const Tree& value, std::string_view thing,
                   const std::vector<std::string>& names) const {
    const bool is_name = value.is_scalar() && !value.text().starts_with('=');
    if (!ModelFile::IsOverride(value) || !is_name || std::ranges::count(names, value.text()) > 0) {
      return OkStatus();
    }
    return NoSuch(value, thing, value.text(), names, false);
  }

  Status CheckViews(const Tree& node, const std::vector<std::string>& views) const {
    for (const Tree& item : node.items()) RETURN_IF_ERROR(CheckViews(item, views));
    return CheckName(node["$view"], "view", views);
  }

  Status CheckOutcomes(const Tree& choice, const std::vector<std::string>& names) const {
    if (choice.absent()) return OkStatus();
    for (const char* branch : {"$guess", "$then", "$else"}) {
      RETURN_IF_ERROR(CheckOutcomes(choice[branch], names));
    }
    return CheckName(choice, "outcome", names);
  }

  const std::string& name_;
  Path path_;  // From the program to the map being merged, without `$` keys.
};

Status CheckHeader(const Tree& document, const std::string& name) {
  if (document["format"].text() != kFormatName) {
    return BadInput(AtLine(name, 1), "this is not an overrides file",
                    fmt::format("start it with `format: {}`", kFormatName));
  }
  const std::optional<std::int64_t> version = ParseInteger(document["version"].text());
  if (!version || *version < 1) {
    return BadInput(AtLine(name, -document["format"].line()), "the file has no version number",
                    fmt::format("add `version: {}`", formats::kOverrides.version));
  }
  RETURN_IF_ERROR(
      formats::kOverrides.CheckVersion(*version, AtLine(name, -document["version"].line())));
  for (const std::string& key : document.keys()) {
    const bool is_map = document[key].is_object() || document[key] == Tree::Null();
    if (IsOneOf(key, {"format", "version"}) || (IsOneOf(key, {"program", "services"}) && is_map))
      continue;
    return BadInput(AtLine(name, -document[key].line()), fmt::format("'{}' is misplaced", key),
                    "write the edits as a map under `program`, as in the model");
  }
  return OkStatus();
}

// `edits` has a member for each service, named by its host.
Status EditServices(const Tree& edits, OverrideMerger& merger, ModelFile& model) {
  for (const std::string& host : edits.keys()) {
    const auto is_meant = [&](const ModelFile& service) {
      return std::ranges::any_of(service.origins, [&](const std::string& origin) {
        return origin == host || SplitUrl(origin).authority == host;
      });
    };
    const auto other = std::ranges::find_if(model.others, is_meant);
    if (other == model.others.end() && !is_meant(model)) {
      return BadInput(AtLine(model.overrides_name, -edits[host].line()),
                      fmt::format("the model has no service at '{}'", host),
                      "name one of its `hosts`");
    }
    ModelFile& service = other == model.others.end() ? model : *other;
    service.overrides_name = model.overrides_name;
    RETURN_IF_ERROR(merger.Merge(service.program, edits[host]));
    RETURN_IF_ERROR(merger.CheckReferences(service.program));
  }
  return OkStatus();
}

}  // namespace

std::string OverridesPathFor(const std::string& model_path) {
  return std::filesystem::path(model_path).replace_extension(".overrides.yaml");
}

StatusOr<ModelFile> WithOverrides(const ModelFile& model, std::string_view text,
                                  const std::string& name) {
  ASSIGN_OR_RETURN(Tree document, ParseYaml(text, name));
  MarkLines(document, 1, Split(text, "\n"));
  RETURN_IF_ERROR(CheckHeader(document, name));
  // A damaged model is not the edits' fault.
  RETURN_IF_ERROR(LoadModel(model).status());

  ModelFile edited = model;
  RETURN_IF_ERROR(CompleteModel(edited));
  edited.overrides_name = name;
  OverrideMerger merger(name);
  for (std::size_t i = 0; i < document.size(); ++i) {
    const Tree& edits = document.items()[i];
    if (edits.is_object() && document.keys()[i] == "program")
      RETURN_IF_ERROR(merger.Merge(edited.program, edits));
  }
  RETURN_IF_ERROR(EditServices(document["services"], merger, edited));
  RETURN_IF_ERROR(merger.CheckReferences(edited.program));
  const Status loaded = LoadModel(edited).status();
  if (loaded.ok()) return edited;
  const std::string message(loaded.message());
  if (message.starts_with(Printable(name) + ":")) return loaded;
  return BadInput(AtLine(name, -document["program"].line()),
                  fmt::format("the edits break another part of the model ({})",
                              message.substr(0, message.rfind("; "))),
                  "keep what that part uses, or edit it too");
}

}  // namespace tracelore

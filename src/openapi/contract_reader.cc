#include "openapi/contract_reader.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <deque>
#include <filesystem>

#include "base/json.h"
#include "base/secrets/names.h"
#include "base/url.h"
#include "traffic/formats/entry.h"
#include "traffic/message/json_schema.h"

namespace tracelore {
namespace {

constexpr int kLongestReferenceChain = 64;
// Shared paths and parameters can multiply a small document.
constexpr std::size_t kMostParts = 500'000;

// A value, and where it stands.
struct Located {
  const Tree* tree;
  const std::string* file;
  std::string pointer;

  const Tree* operator->() const { return tree; }
  Located operator[](const std::string& key) const {
    return {&(*tree)[key], file, pointer + "/" + ReplaceAll(ReplaceAll(key, "~", "~0"), "/", "~1")};
  }
  Located Item(std::size_t i) const {
    return {&tree->items()[i], file, fmt::format("{}/{}", pointer, i)};
  }
  std::string Place() const {
    return fmt::format("{}: #{}", tree->line() > 0 ? AtLine(*file, tree->line()) : *file, pointer);
  }
  Status Flaw(const std::string& cause) const {
    return BadInput(Place(), cause, "correct the document there");
  }
};

Tree WithoutSecretFields(Tree example) {
  for (std::size_t i = 0; i < example.size(); ++i) {
    Tree& item = example.items()[i];
    item = example.is_object() && item.is_string() && NamesSecret(example.keys()[i])
               ? Tree("HIDDEN")
               : WithoutSecretFields(std::move(item));
  }
  return example;
}

// JSON if it is among them, or else the first.
std::string PreferredType(const std::vector<std::string>& types) {
  const auto json =
      std::ranges::find_if(types, [](const std::string& it) { return Contains(it, "json"); });
  return json != types.end() ? *json : types.empty() ? "application/json" : types[0];
}

std::vector<std::string> TextsIn(const Tree& own, const Tree& usual) {
  std::vector<std::string> texts;
  for (const Tree& item : (own.is_array() ? own : usual).items()) texts.push_back(item.text());
  return texts;
}

class ContractReader {
 public:
  ContractReader(const ApiDocument& document, std::set<std::string>& side_files,
                 std::vector<std::string>& warnings)
      : root_{&document.tree, &document.file}, side_files_(side_files), warnings_(warnings) {}

  StatusOr<Tree> Run() {
    const Located version = root_[root_["swagger"]->absent() ? "openapi" : "swagger"];
    if (version->text().find_first_of("23") != 0)
      return BadInput(version.Place(), "this version is not supported",
                      "give a document of version 2, 3.0 or 3.1");
    const Located paths = root_["paths"];
    if (!paths->is_object()) return paths.Flaw("the document has no map of paths");
    for (const std::string& path : paths->keys()) {
      if (!path.starts_with("x-")) RETURN_IF_ERROR(ReadPath(path, paths[path]));
    }
    if (operations_.size() == 0) return paths.Flaw("the document describes no operation");
    Tree schemas = Tree::Array();
    while (schemas.size() < wanted_.size()) {
      ASSIGN_OR_RETURN(Tree schema, CopySchema(wanted_[schemas.size()], false));
      schemas.Push(std::move(schema));
    }
    Tree contract = Tree::Object({{"bases", Tree::Strings(Bases())}});
    contract.Add("operations", std::move(operations_));
    contract.Add("schemas", std::move(schemas));
    return contract;
  }

 private:
  std::vector<std::string> Bases() const {
    std::vector<std::string> bases;
    std::vector<Tree> servers = root_["servers"]->items();
    if (servers.empty()) servers.push_back(Tree::Object({{"url", root_["basePath"]->text()}}));
    for (const Tree& server : servers) {
      std::string url = server["url"].text();
      for (const std::string& name : server["variables"].keys())
        url = ReplaceAll(url, "{" + name + "}", server["variables"][name]["default"].text());
      // A host may stand without a scheme.
      const bool has_host =
          url.starts_with("//") || (!url.starts_with('/') && !url.starts_with('.') &&
                                    Contains(url.substr(0, url.find('/')), "."));
      const std::string path =
          SplitUrl(has_host ? "http://" + url.substr(url.find_first_not_of('/') % (url.size() + 1))
                            : url)
              .target;
      bases.push_back(ReplaceAll(path.substr(0, path.find_last_not_of("/.") + 1), "/./", "/"));
    }
    return bases;
  }

  StatusOr<Located> OpenFile(const std::string& name, const Located& from) {
    namespace fs = std::filesystem;
    std::error_code error;
    const std::string path = fs::weakly_canonical(
        fs::absolute(*from.file, error).parent_path() / PercentDecode(name), error);
    if (fs::equivalent(path, *root_.file, error)) return root_;
    auto known = files_.find(path);
    if (known == files_.end()) {
      side_files_.insert(path);
      if (!fs::is_regular_file(path, error))
        return from.Flaw(fmt::format("there is no file '{}'", name));
      ASSIGN_OR_RETURN(Input input, Input::Open(path));
      ASSIGN_OR_RETURN(Tree tree, ReadDocument(input));
      known = files_.emplace(path, std::move(tree)).first;
    }
    return Located{&known->second, &known->first};
  }

  // What a reference leads to. That is an absent tree if it leads to the network.
  StatusOr<Located> Followed(Located at) {
    if (++parts_ > kMostParts)
      return at.Flaw("with its references followed, the document has over 500,000 parts");
    for (int step = 0; at["$ref"]->is_string(); ++step) {
      const Located reference = at["$ref"];
      const std::string& text = reference->text();
      if (step == kLongestReferenceChain)
        return reference.Flaw("these references only lead to each other");
      const std::size_t mark = std::min(text.find('#'), text.size());
      if (text.starts_with("//") || Contains(text.substr(0, mark), ":")) {
        warnings_.push_back(
            reference.Place() +
            ": a reference to the network is not followed, so any value passes there");
        return reference["none"];
      }
      Located whole = at.file == root_.file ? root_ : Located{&files_.at(*at.file), at.file};
      if (mark > 0) {
        ASSIGN_OR_RETURN(whole, OpenFile(text.substr(0, mark), reference));
      }
      const std::string pointer = text.substr(std::min(mark + 1, text.size()));
      at = {&AtPointer(*whole.tree, pointer), whole.file, pointer};
      if (at->absent())
        return reference.Flaw(
            fmt::format("the reference '{}' leads to nothing", Abbreviated(text, 200)));
    }
    return at;
  }

  // Each schema is copied once, however many places refer to it.
  StatusOr<Tree> Refer(const Located& schema) {
    ASSIGN_OR_RETURN(const Located target, Followed(schema));
    if (target->absent()) return Tree();
    const auto [number, is_new] = numbers_.try_emplace(target.tree, wanted_.size());
    if (is_new) wanted_.push_back(target);
    return Tree::Object({{"$ref", fmt::format("#/schemas/{}", number->second)}});
  }

  StatusOr<Tree> CopyEach(const Located& schemas) {
    Tree copy(schemas->kind());
    for (std::size_t i = 0; i < schemas->size(); ++i) {
      const std::string name = copy.is_object() ? schemas->keys()[i] : "";
      ASSIGN_OR_RETURN(Tree one, CopySchema({&schemas->items()[i], schemas.file,
                                             schemas.pointer + "/" +
                                                 (copy.is_object() ? name : std::to_string(i))},
                                            NamesSecret(name)));
      copy.is_object() ? copy.Add(name, std::move(one)) : copy.Push(std::move(one));
    }
    return copy;
  }

  // Without the prose, and without examples of secrets.
  StatusOr<Tree> CopySchema(const Located& schema, bool is_secret) {
    if (!schema->is_object())
      return schema->kind() == Tree::Kind::kBool ? *schema.tree : Tree::Object();
    Tree copy = Tree::Object();
    for (const std::string& key : schema->keys()) {
      const Located part = schema[key];
      Tree value;
      if (key == "$ref") {
        ASSIGN_OR_RETURN(const Tree reference, Refer(schema));
        value = reference["$ref"];
      } else if (IsOneOf(key, {"properties", "patternProperties", "dependentSchemas", "allOf",
                               "anyOf", "oneOf", "prefixItems"}) ||
                 (key == "items" && part->is_array())) {
        ASSIGN_OR_RETURN(
            value, part->is_container() ? CopyEach(part) : part.Flaw("this must hold schemas"));
      } else if (IsOneOf(key, {"items", "additionalProperties", "not", "if", "then", "else",
                               "contains", "propertyNames"})) {
        ASSIGN_OR_RETURN(value, CopySchema(part, is_secret));
      } else if (IsOneOf(key, {"example", "examples", "default", "value"})) {
        if (!is_secret) value = WithoutSecretFields(*part.tree);
      } else if (key == "x-nullable" ||
                 !(key.starts_with("x-") ||
                   IsOneOf(key, {"description", "title", "summary", "xml", "externalDocs", "$defs",
                                 "definitions", "discriminator"}))) {
        value = *part.tree;
      }
      copy.Add(key, std::move(value));
    }
    return copy;
  }

  // The parameters of an operation take the place of those of its path.
  StatusOr<std::vector<Located>> ParametersOf(const Located& path, const Located& operation) {
    std::map<std::string, Located> by_name;
    for (const Located& list : {path["parameters"], operation["parameters"]}) {
      for (std::size_t i = 0; i < list->size(); ++i) {
        ASSIGN_OR_RETURN(const Located one, Followed(list.Item(i)));
        if (one->absent()) continue;
        if (!one["name"]->is_scalar() || !one["in"]->is_string())
          return one.Flaw("a parameter needs `name` and `in`");
        by_name.insert_or_assign(one["in"]->text() + " " + one["name"]->text(), one);
      }
    }
    std::vector<Located> parameters;
    parameters.reserve(by_name.size());
    for (const auto& [name, one] : by_name) parameters.push_back(one);
    return parameters;
  }

  // A request body or a response. `types` are the media types of version 2.
  StatusOr<Tree> ReadContent(const Located& given, const std::vector<std::string>& types) {
    ASSIGN_OR_RETURN(const Located message, Followed(given));
    if (!message->is_object()) return message->absent() ? Tree() : Tree::Object();
    const bool is_old = message["content"]->absent();
    const std::vector<std::string>& all = is_old ? types : message["content"]->keys();
    const std::string type = PreferredType(all);
    const Located media = is_old ? message : message["content"][type];
    ASSIGN_OR_RETURN(const Tree schema, Refer(media["schema"]));
    const Located several = media["examples"];
    Tree example = is_old ? *several[type].tree : *media["example"].tree;
    if (!is_old && several->is_object() && several->size() > 0) {
      ASSIGN_OR_RETURN(const Located first, Followed(several.Item(0)));
      example = *first["value"].tree;
    }
    parts_ += ToJson(example).size() / 100;
    const bool has_body = is_old ? !schema.absent() || !example.absent() : !all.empty();
    const auto is_location = [](const std::string& name) { return IsNamed(name, "location"); };
    return Tree::Object({{"type", has_body ? Tree(type) : Tree()},
                         {"schema", schema},
                         {"example", WithoutSecretFields(std::move(example))},
                         {"required", message["required"]->is_true() ? Tree::Bool(true) : Tree()},
                         {"location", std::ranges::any_of(message["headers"]->keys(), is_location)
                                          ? Tree::Bool(true)
                                          : Tree()}});
  }

  Status ReadOperation(const Located& path, const Located& operation, Tree& read) {
    ASSIGN_OR_RETURN(Tree body, ReadContent(operation["requestBody"], {}));
    ASSIGN_OR_RETURN(const std::vector<Located> given, ParametersOf(path, operation));
    Tree parameters = Tree::Array();
    for (const Located& one : given) {
      if (one["in"]->text() == "body") {
        ASSIGN_OR_RETURN(
            body, ReadContent(one, TextsIn(*operation["consumes"].tree, *root_["consumes"].tree)));
        continue;
      }
      // In version 2, a parameter is its own schema.
      ASSIGN_OR_RETURN(const Tree schema, Refer(one["type"]->absent() ? one["schema"] : one));
      parameters.Push(Tree::Object({{"name", one["name"]->text()},
                                    {"in", *one["in"].tree},
                                    {"required", Tree::Bool(one["required"]->is_true())},
                                    {"schema", schema}}));
    }
    Tree responses = Tree::Object();
    const Located listed = operation["responses"];
    if (!listed->absent() && !listed->is_object())
      return listed.Flaw("this must be a map of statuses");
    for (const std::string& status : listed->keys()) {
      if (status.starts_with("x-")) continue;
      ASSIGN_OR_RETURN(Tree response,
                       ReadContent(listed[status],
                                   TextsIn(*operation["produces"].tree, *root_["produces"].tree)));
      responses.Add(Lower(status), response.absent() ? Tree::Object() : std::move(response));
    }
    read.Add("parameters", std::move(parameters));
    read.Add("body", std::move(body));
    read.Add("responses", std::move(responses));
    return OkStatus();
  }

  Status ReadPath(const std::string& path, const Located& given) {
    if (!path.starts_with('/')) return given.Flaw("a path starts with a slash");
    ASSIGN_OR_RETURN(const Located item, Followed(given));
    if (item->is_array() || item->is_string()) return item.Flaw("this must be a map of methods");
    for (const std::string& method : item->keys()) {
      if (!IsOneOf(Lower(method),
                   {"get", "put", "post", "delete", "options", "head", "patch", "trace"}))
        continue;
      ASSIGN_OR_RETURN(const Located operation, Followed(item[method]));
      if (!operation->is_object() && !operation->absent())
        return operation.Flaw("an operation must be a map");
      operations_.Push(Tree::Object({{"method", absl::AsciiStrToUpper(method)},
                                     {"path", path.substr(0, path.find_first_of("?#"))}}));
      RETURN_IF_ERROR(ReadOperation(item, operation, operations_.items().back()));
    }
    return OkStatus();
  }

  Located root_;
  std::set<std::string>& side_files_;
  std::vector<std::string>& warnings_;
  std::map<std::string, Tree> files_;
  std::deque<Located> wanted_;
  std::map<const Tree*, std::size_t> numbers_;
  Tree operations_ = Tree::Array();
  std::size_t parts_ = 0;
};

}  // namespace

StatusOr<Tree> ReadContract(const ApiDocument& document, std::set<std::string>& side_files,
                            std::vector<std::string>& warnings) {
  return ContractReader(document, side_files, warnings).Run();
}

}  // namespace tracelore

// Decides, level by level, which path segments are variables.
//   rare:  used in paths by at most one session in twenty.
//   named: also the value of a field such as id, name or key, in a body.
#include "virtualize/operations/path_templates.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include <absl/strings/ascii.h>
#include <set>
#include "base/templates.h"
#include "base/text.h"
#include "traffic/message/message.h"
#include "traffic/rpc/codec.h"
#include "virtualize/lexicon.h"
#include "virtualize/operations/operation.h"

namespace tracelore {
namespace {

using Group = std::vector<const Interaction*>;

// More rare words than this at one place are values, whatever they look like.
constexpr std::size_t kMaxRareLiterals = 25;
// Deeper segments are taken together.
constexpr std::size_t kMaxDepth = 32;
// A word that clients put under so many different parents is a part of each, not a key.
constexpr std::size_t kLeastParentsOfPart = 3;
// Fewer stored paths of unlike depth may be unrelated routes.
constexpr std::size_t kLeastStoredPaths = 3;
constexpr std::string_view kAnyMethod = "*";

// As in /api/2.0 and /rest/api/3.
bool IsApiVersion(std::string_view prefix, const std::string& segment) {
  static const RE2 version(R"(\d{1,2}(\.\d{1,2})?|\d{4}-\d\d(-\d\d)?)");
  return (prefix.ends_with("/api") || prefix.ends_with("/rest")) &&
         RE2::FullMatch(segment, version);
}

bool NamesKey(const std::string& path) {
  const std::vector<std::string> words = Words(LastName(path));
  return !words.empty() && IsOneOf(words.back(), lexicon::kPathKeyWords);
}

std::string Singular(std::string noun) {
  if (noun.ends_with("ies")) return noun.substr(0, noun.size() - 3) + "y";
  if (noun.ends_with("sses") || noun.ends_with("xes") || noun.ends_with("ches")) noun.pop_back();
  if (noun.ends_with('s') && !noun.ends_with("ss") && !noun.ends_with("us")) noun.pop_back();
  return noun.ends_with("sse") || noun.ends_with("xe") ? noun.substr(0, noun.size() - 1) : noun;
}

bool ShowsList(const Tree& response) {
  const Tree& body = response["json"];
  return body.is_array() || std::ranges::any_of(body.items(), &Tree::is_array);
}

bool ShowsAsKey(const Tree& response, const std::string& segment) {
  const Tree& body = response["json"];
  return std::ranges::any_of(body.keys(), [&](const std::string& name) {
    return NamesKey(name) && body[name].text() == segment;
  });
}

// A plain word that takes new members, or that keys stand right below.
bool IsCollection(const std::string& segment, const Group& uses, std::size_t depth) {
  return !LooksGenerated(segment) && std::ranges::any_of(uses, [&](const Interaction* use) {
    return use->segments.size() == depth + 1
               ? use->method() == "POST" ||
                     (use->response["json"].is_array() && segment.ends_with('s'))
               : LooksGenerated(use->segments[depth + 1]);
  });
}

class TemplateFinder {
 public:
  TemplateFinder(const Dialogues& dialogues, const std::vector<std::string>& declared)
      : session_count_(dialogues.size()) {
    std::vector<Operation> routes;
    for (const std::string& route : declared) {
      if (const std::optional<Operation> operation = ReadRoute(route)) routes.push_back(*operation);
    }
    std::ranges::stable_sort(routes, IsMoreSpecific);
    Group all;
    for (const auto& dialogue : dialogues) {
      absl::flat_hash_set<std::string> used;
      for (const Interaction& interaction : dialogue) {
        const auto route = std::ranges::find_if(routes, [&](const Operation& operation) {
          return (operation.method() == kAnyMethod || operation.method() == interaction.method()) &&
                 operation.MatchPath(interaction.segments);
        });
        (route == routes.end() ? all : templates_["/" + Join(route->segments(), "/")])
            .push_back(&interaction);
        used.insert(interaction.segments.begin(), interaction.segments.end());
        NoteMade(interaction);
        NoteNames(interaction.request);
        NoteNames(interaction.response);
      }
      for (const std::string& segment : used) ++spread_[segment];
      NoteStored(dialogue);
      NoteCarried(dialogue);
    }
    Descend(all, 0, "", "key");
  }

  std::map<std::string, Group> Take() { return std::move(templates_); }

 private:
  void NoteNames(const Tree& message) {
    ForEachLeaf(message, "", [&](const std::string& path, const Tree& leaf) {
      if (leaf.is_string() && !path.starts_with("headers.") && NamesKey(path))
        named_.insert(leaf.text());
    });
  }

  // The names that a request gives to a new member of the collection at its path.
  void NoteMade(const Interaction& interaction) {
    if (interaction.method() != "POST" || interaction.status() >= 300) return;
    const std::size_t depth =
        interaction.segments.size() - (interaction.segments.back().empty() ? 1 : 0);
    ForEachLeaf(interaction.request, "", [&](const std::string& path, const Tree& leaf) {
      if (leaf.is_string() && !path.starts_with("headers.") && NamesKey(path))
        made_.emplace(depth, leaf.text());
    });
  }

  // The paths that a session stored something at before it had found anything there.
  void NoteStored(const std::vector<Interaction>& dialogue) {
    absl::flat_hash_set<std::string> found;
    absl::flat_hash_set<std::string> posted;
    for (const Interaction& interaction : dialogue) {
      if (interaction.status() >= 300) continue;
      const std::string path = Join(interaction.segments, "/");
      const bool is_first = found.insert(path).second;
      if (is_first && interaction.method() == "PUT") stored_.insert(path);
      if (is_first && interaction.method() == "POST") posted.insert(path);
      if (interaction.method() == "DELETE" && posted.contains(path)) stored_.insert(path);
      // A collection shows a list, and a stored document itself.
      if (interaction.method() == "GET" && posted.contains(path) &&
          !ShowsList(interaction.response))
        stored_.insert(path);
    }
  }

  // A word that a session stores under one path, and then uses at another depth, is a name.
  void NoteCarried(const std::vector<Interaction>& dialogue) {
    absl::flat_hash_map<std::string, std::size_t> depths;  // Npos for a word that came otherwise.
    for (const Interaction& use : dialogue) {
      for (std::size_t depth = 0; depth < use.segments.size(); ++depth) {
        const std::string& word = use.segments[depth];
        const bool stores = use.method() == "PUT" && use.status() < 300 &&
                            depth + 1 == use.segments.size() && !word.starts_with('_') &&
                            !word.ends_with('s');
        const std::size_t first =
            depths.try_emplace(word, stores ? depth : std::string::npos).first->second;
        if (first != std::string::npos && first != depth) carried_.insert(word);
      }
    }
  }

  bool IsStoredAt(const Interaction& use, std::size_t length) const {
    return use.segments.size() == length && stored_.contains(Join(use.segments, "/"));
  }

  // The siblings that clients name and store themselves, as buckets and indexes.
  std::set<std::string> ChosenNames(const std::map<std::string, Group>& by_segment,
                                    std::size_t depth) const {
    std::set<std::string> chosen;
    std::size_t like_names = 0;
    for (const auto& [segment, uses] : by_segment) {
      std::set<std::vector<std::string>> parents;
      bool is_put = false;
      bool has_life = false;
      for (const Interaction* use : uses) {
        parents.emplace(use->segments.begin(),
                        use->segments.begin() + static_cast<std::ptrdiff_t>(depth));
        is_put |= use->method() == "PUT" && IsStoredAt(*use, depth + 1);
        has_life |= use->segments.size() > depth + 1 || use->method() == "DELETE";
      }
      if (!is_put || parents.size() >= kLeastParentsOfPart || segment.starts_with('_')) continue;
      chosen.insert(segment);
      like_names += has_life || segment.find_first_of(".0123456789") != std::string::npos ? 1 : 0;
    }
    return chosen.size() > 1 && 2 * like_names >= chosen.size() ? chosen : std::set<std::string>();
  }

  // Whether all that is written below here is documents, at paths of any depth and none inside
  // another.
  bool HoldsOnlyDocuments(const std::map<std::string, Group>& by_segment, std::size_t depth) const {
    std::set<std::string> paths;
    std::set<std::string> branches;
    std::set<std::size_t> lengths;
    bool is_any_shown_whole = false;
    for (const auto& [segment, uses] : by_segment) {
      for (const Interaction* use : uses) {
        const std::size_t length = use->segments.size();
        if (!IsStoredAt(*use, length)) {
          if (use->status() < 300 && use->method() != "DELETE") return false;
          continue;
        }
        // As in /users/7, which is a route of its own.
        if (length == depth + 2 && segment.ends_with('s') && IsDigits(use->segments.back()))
          return false;
        paths.insert(Join(use->segments, "/"));
        branches.insert(segment);
        lengths.insert(length);
        const std::vector<std::string> rest(
            use->segments.begin() + static_cast<std::ptrdiff_t>(depth), use->segments.end());
        is_any_shown_whole |= rest.size() > 1 && named_.contains(Join(rest, "/"));
      }
    }
    const auto has_inner = [&](const std::string& path) {
      const auto next = paths.lower_bound(path + "/");
      return next != paths.end() && next->starts_with(path + "/");
    };
    const bool is_varied =
        paths.size() >= kLeastStoredPaths && branches.size() > 1 && lengths.size() > 1;
    return depth > 0 && (is_varied || is_any_shown_whole) && std::ranges::none_of(paths, has_inner);
  }

  bool IsRare(const std::string& segment) const {
    return spread_.at(segment) <= std::max<std::size_t>(1, session_count_ / 20);
  }

  // On its own evidence, without regard to its siblings.
  bool IsVariable(const std::string& segment, const Group& uses, std::size_t depth,
                  bool has_siblings) const {
    // Such as an API version, or the one account that all sessions use.
    const bool is_fixture = !made_.contains({depth, segment}) && !has_siblings &&
                            session_count_ >= 5 && !IsRare(segment);
    if (IsPlaceholder(segment) ||
        (!segment.empty() && carried_.contains(segment) && IsRare(segment)))
      return true;
    if (IsDigits(segment)) return depth > 0 || has_siblings;
    if (is_fixture || segment.empty()) return false;
    if (LooksGenerated(segment) && (depth > 0 || IsRare(segment))) return true;
    const auto created = [&](const Interaction* use) {
      return use->segments.size() == depth + 1 && use->method() == "PUT" && use->status() == 201;
    };
    if (std::ranges::any_of(uses, created)) return true;
    const auto is_collection = [&](const Interaction* use) {
      return use->segments.size() == depth + 1 && use->method() == "POST" &&
             !ShowsAsKey(use->response, segment);
    };
    return depth > 0 && named_.contains(segment) && std::ranges::none_of(uses, is_collection);
  }

  // Whether the rest of the path is one key with slashes in it.
  bool IsOneKey(const Group& group, std::size_t depth) const {
    bool shown_whole = false;
    for (const Interaction* use : group) {
      const std::vector<std::string> rest(
          use->segments.begin() + static_cast<std::ptrdiff_t>(depth), use->segments.end());
      const bool could_be_action = rest.size() > 1 && !LooksGenerated(rest.back()) &&
                                   !Contains(rest.back(), ".") && !named_.contains(Join(rest, "/"));
      if (could_be_action) return false;
      shown_whole |= rest.size() > 1 && named_.contains(Join(rest, "/"));
    }
    return shown_whole;
  }

  // As in /issues/7.json and /jobs/7:cancel, where a key is followed by a format or an action.
  void TakeSuffixed(std::map<std::string, Group>& by_segment, std::size_t depth,
                    const std::string& variable) {
    static const RE2 suffixed(R"((.+)(\.(?:json|xml|csv|ya?ml)|:[a-z][A-Za-z]+))");
    std::set<std::string> suffixes;
    for (const bool takes_misses : {false, true}) {
      std::erase_if(by_segment, [&](const auto& entry) {
        const auto& [segment, uses] = entry;
        std::string stem;
        std::string suffix;
        if (depth == 0 || !RE2::FullMatch(segment, suffixed, &stem, &suffix) ||
            named_.contains(segment))
          return false;
        const bool is_key = IsDigits(stem) || named_.contains(stem) ||
                            (takes_misses && suffixes.contains(suffix) && LooksGenerated(stem));
        const auto ends_here = [&](const Interaction* use) {
          return use->segments.size() == depth + 1;
        };
        if (!is_key || !std::ranges::all_of(uses, ends_here)) return false;
        suffixes.insert(suffix);
        Group& group = templates_[variable + suffix];
        group.insert(group.end(), uses.begin(), uses.end());
        return true;
      });
    }
  }

  void Descend(const Group& group, std::size_t depth, const std::string& prefix,
               const std::string& noun) {
    std::map<std::string, Group> by_segment;
    for (const Interaction* use : group) {
      (use->segments.size() == depth ? templates_[prefix] : by_segment[use->segments[depth]])
          .push_back(use);
    }
    const std::string name =
        Contains(prefix, "{" + noun + "}") ? fmt::format("{}{}", noun, depth + 1) : noun;
    if (HoldsOnlyDocuments(by_segment, depth)) {
      Group& documents = templates_[fmt::format("{}/{{{}*}}", prefix, name)];
      for (const auto& [segment, uses] : by_segment)
        std::ranges::copy(
            uses, std::back_inserter(segment.empty() ? templates_[prefix + "/"] : documents));
      return;
    }
    TakeSuffixed(by_segment, depth, fmt::format("{}/{{{}}}", prefix, name));
    Group variable;
    const auto absorb = [&](auto is_variable) {
      std::erase_if(by_segment, [&](const auto& entry) {
        if (entry.first.empty() || !is_variable(entry.first, entry.second)) return false;
        variable.insert(variable.end(), entry.second.begin(), entry.second.end());
        return true;
      });
    };
    const bool has_siblings = by_segment.size() > 1;
    const std::set<std::string> chosen = ChosenNames(by_segment, depth);
    absorb([&](const std::string& segment, const Group& uses) {
      return depth >= kMaxDepth || chosen.contains(segment) ||
             (!IsApiVersion(prefix, segment) && IsVariable(segment, uses, depth, has_siblings));
    });
    const bool has_variable = !variable.empty();
    const bool is_crowded =
        depth > 0 &&
        static_cast<std::size_t>(std::ranges::count_if(
            by_segment, [&](const auto& entry) { return IsRare(entry.first); })) > kMaxRareLiterals;
    absorb([&](const std::string& segment, const Group& uses) {
      const bool never_found =
          std::ranges::all_of(uses, [](auto* use) { return use->status() == 404; });
      return (is_crowded && IsRare(segment) && !IsCollection(segment, uses, depth)) ||
             (has_variable && never_found);
    });

    for (const auto& [segment, uses] : by_segment) {
      const std::vector<std::string> words = Words(segment);
      const bool is_noun =
          !words.empty() && segment.find_first_of("0123456789") == std::string::npos;
      Descend(uses, depth + 1, prefix + "/" + EscapeInName(segment),
              is_noun && !named_.contains(segment) ? Singular(Join(words, "_")) : noun);
    }
    if (variable.empty()) return;
    if (depth >= kMaxDepth || IsOneKey(variable, depth)) {
      templates_[fmt::format("{}/{{{}*}}", prefix, name)] = variable;
    } else {
      Descend(variable, depth + 1, fmt::format("{}/{{{}}}", prefix, name), "key");
    }
  }

  std::size_t session_count_;
  absl::flat_hash_map<std::string, std::size_t> spread_;
  absl::flat_hash_set<std::string> named_;
  absl::flat_hash_set<std::pair<std::size_t, std::string>> made_;  // With their depth.
  absl::flat_hash_set<std::string> stored_;
  absl::flat_hash_set<std::string> carried_;
  std::map<std::string, Group> templates_;
};

}  // namespace

std::map<std::string, Group> GroupByPathTemplate(const Dialogues& dialogues,
                                                 const std::vector<std::string>& declared) {
  // The path of a remote call is its method's name, and holds no key.
  std::set<std::string> calls;
  for (const std::vector<Interaction>& dialogue : dialogues) {
    for (const Interaction& interaction : dialogue) {
      if (const Request& request = interaction.exchange->request; rpc::IsPlainCall(request.headers))
        calls.emplace(request.path());
    }
  }
  std::vector<std::string> routes = declared;
  routes.insert(routes.end(), calls.begin(), calls.end());
  return TemplateFinder(dialogues, routes).Take();
}

std::optional<Operation> ReadRoute(const std::string& route) {
  const bool has_method = !route.starts_with('/');
  const std::size_t space = has_method ? std::min(route.find(' '), route.size()) : 0;
  std::optional<Operation> operation = Operation::FromName(
      has_method ? absl::AsciiStrToUpper(route.substr(0, space)) + route.substr(space)
                 : std::string(kAnyMethod) + " " + route);
  // Such a route would match nothing, or not what its author meant.
  const auto is_flawed = [&](const std::string& segment) {
    return (!segment.starts_with('{') && segment.find_first_of("{?") != std::string::npos) ||
           segment.starts_with(':') || segment == "*" ||
           (segment.ends_with("*}") && &segment != &operation->segments().back());
  };
  return operation && std::ranges::none_of(operation->segments(), is_flawed) ? operation
                                                                             : std::nullopt;
}

std::string LikelyTemplate(std::string_view path) {
  std::vector<std::string> segments = Split(path, "/");
  for (std::string& segment : segments) {
    if (LooksGenerated(segment)) segment = "{key}";
  }
  return Join(segments, "/");
}

bool IsResourceName(std::string_view text) {
  static const RE2 name(R"(([a-z][a-zA-Z]*s/[\w.~-]+/)*[a-z][a-zA-Z]*s/[\w.~-]+)");
  return Contains(text, "/") && RE2::FullMatch(text, name);
}

bool IsPlaceholder(std::string_view text) {
  static const RE2 placeholder(
      R"(<[\w .-]+>|\$\{[^}]+\}|\{\{[^}]+\}\}|\[?(?:REDACTED|FILTERED|SANITIZED)\]?|Sanitized)",
      RE2::Latin1);
  return text.size() > 2 && Contains("<${[RFS", text.substr(0, 1)) &&
         RE2::FullMatch(text, placeholder);
}

}  // namespace tracelore

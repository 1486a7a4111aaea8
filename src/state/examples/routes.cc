#include "state/examples/routes.h"

#include <algorithm>

#include "base/text.h"
#include "base/url.h"
#include "state/operation_words.h"

namespace tracelore::state::examples {
namespace {

// The parameter without a value that sets the operation apart. Empty if there is none.
std::string FlagOf(const Operation& operation) {
  const auto flag = std::ranges::find_if(operation.qualifiers(), [](const auto& qualifier) {
    return !qualifier.value && qualifier.steps.front() == "query";
  });
  return flag == operation.qualifiers().end() ? "" : flag->steps.back();
}

Route RouteFor(const Operation& operation, bool changes) {
  Route route{.name = operation.name(), .method = operation.method()};
  for (const std::string& segment : operation.segments()) {
    if (segment.empty()) continue;
    route.steps.emplace_back(segment.starts_with('{') ? kAnyKey : PercentDecode(segment));
  }
  const bool is_selected = std::ranges::any_of(operation.qualifiers(), [](const auto& qualifier) {
    return qualifier.value || qualifier.steps.front() != "query";
  });
  const std::vector<std::string> words = Words(route.collection());
  const bool ends_in_verb = !route.ends_in_key() && !words.empty() &&
                            !operation.is_on_collection() &&
                            std::ranges::count(route.steps, kAnyKey) == 0 &&
                            (IntentOfWord(words.front()) != Intent::kUnclear ||
                             IntentOfWord(words.back()) != Intent::kUnclear ||
                             (route.method == "POST" && !route.collection().ends_with('s')));
  route.is_procedure = is_selected || ends_in_verb;
  route.intent = route.is_procedure || route.method == "DELETE" || !route.ends_in_key()
                     ? IntentOf(operation)
                     : Intent::kUnclear;
  route.reads = OnlyReads(operation) && !changes;
  route.signs_in = SignsIn(operation);
  const std::vector<std::string> nouns = Nouns(operation);
  route.subject = nouns.empty() ? "" : nouns.back();
  route.hash = HashOf(route.name);
  return route;
}

}  // namespace

Routes::Routes(const Router& router, const std::vector<bool>& changes) : router_(router) {
  // As in PUT /photo.jpg?tagging, a flag that something is stored under names a part of a record.
  absl::flat_hash_set<std::string> stored_parts;
  for (const Operation& operation : router.operations()) {
    if (operation.method() == "PUT" && !FlagOf(operation).empty())
      stored_parts.insert(FlagOf(operation));
  }
  for (const Operation& operation : router.operations()) {
    Route route = RouteFor(operation, changes[routes_.size()]);
    route.operation = routes_.size();
    if (const std::string flag = FlagOf(operation);
        stored_parts.contains(flag) && route.ends_in_key())
      route.steps.push_back("?" + flag);
    Hash prefix = 0;
    for (const std::string& step : route.steps) prefixes_.insert(prefix = HashOf(prefix, step));
    routes_.push_back(std::make_shared<const Route>(std::move(route)));
  }
}

void Routes::NoteShown(std::size_t operation, const Tree& record) {
  std::vector<std::string>& members = members_[std::string(routes_[operation]->collection())];
  for (const std::string& key : record.keys()) {
    const auto at = std::ranges::lower_bound(members, key);
    if (at == members.end() || *at != key) members.insert(at, key);
  }
}

std::size_t Routes::KnownSteps(const Route& route) const {
  Hash prefix = 0;
  std::size_t known = 0;
  while (known < route.steps.size() &&
         prefixes_.contains(prefix = HashOf(prefix, route.steps[known])))
    ++known;
  return known;
}

bool Routes::IsCollection(const Route& route) const {
  return std::ranges::any_of(routes_, [&](const std::shared_ptr<const Route>& known) {
    const std::size_t length = route.steps.size();
    const bool is_as_deep = known->steps.size() == length || route.ends_in_key() ||
                            (known->steps.size() > length && known->steps[length] == kAnyKey);
    return is_as_deep && known->steps.size() >= length &&
           std::equal(route.steps.begin(), route.steps.end(), known->steps.begin());
  });
}

bool Routes::HasProceduresAt(const Route& route) const {
  return std::ranges::any_of(routes_, [&](const std::shared_ptr<const Route>& known) {
    return known->is_procedure && known->steps == route.steps;
  });
}

// Another method, on a path that some operation has. Adds its variables to the tree.
std::shared_ptr<const Route> Routes::OnKnownPath(const Request& request, Tree& tree) const {
  const std::vector<std::string> segments = PathSegments(request.path());
  const Operation* best = nullptr;
  for (const Operation& operation : router_.operations()) {
    if (operation.MatchPath(segments) && (best == nullptr || IsMoreSpecific(operation, *best)))
      best = &operation;
  }
  if (best == nullptr) return nullptr;
  tree.Set("path", *best->MatchPath(segments));
  const std::string name = EscapeInName(request.method) + " /" + Join(best->segments(), "/");
  return std::make_shared<const Route>(RouteFor(*Operation::FromName(name), /*changes=*/false));
}

std::shared_ptr<const Route> Routes::Invent(const Request& request,
                                            const std::vector<std::string>& path,
                                            const Records* live) const {
  std::string name = EscapeInName(request.method) + " ";
  Hash prefix = 0;
  std::string home;
  for (const std::string& segment : path) {
    const auto is_here = [&](RecordNumber number) { return live->Latest(number)->home == home; };
    const bool is_key =
        !prefixes_.contains(HashOf(prefix, segment)) &&
        (prefixes_.contains(HashOf(prefix, kAnyKey)) || LooksMadeUp(segment) || IsDigits(segment) ||
         (live != nullptr && std::ranges::any_of(live->WithKey(segment), is_here)));
    home += "/" + segment;
    prefix = HashOf(prefix, is_key ? kAnyKey : segment);
    name += "/" + (is_key ? "{key}" : EscapeInName(segment));
  }
  const std::optional<Operation> operation = Operation::FromName(path.empty() ? name + "/" : name);
  return std::make_shared<const Route>(RouteFor(*operation, /*changes=*/false));
}

std::shared_ptr<const Asked> Routes::Read(const Request& request, Tree tree,
                                          std::optional<std::size_t> operation, Time time,
                                          const Records* live) const {
  std::vector<std::string> path;
  std::shared_ptr<const Route> route = operation ? routes_[*operation] : OnKnownPath(request, tree);
  if (route) {
    std::size_t variable = 0;
    for (const std::string& step : route->steps) {
      const bool is_variable = step == kAnyKey && variable < tree["path"].size();
      path.push_back(is_variable ? tree["path"].items()[variable++].text() : step);
    }
  } else {
    path = PathSegments(request.path());
    std::erase(path, "");
    route = Invent(request, path, live);
  }
  static const std::vector<std::string> none;
  const auto members = members_.find(std::string(route->collection()));
  return ReadAsked(request, std::move(tree), route, path,
                   members == members_.end() ? none : members->second, time);
}

}  // namespace tracelore::state::examples

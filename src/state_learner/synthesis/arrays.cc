// An array is a query over records, a map over another array, or a few fixed positions.
#include <ranges>
#include "base/text.h"
#include "state/program/interpreter.h"
#include "state_learner/structure/collections.h"
#include "state_learner/synthesis/query.h"
#include "state_learner/synthesis/synthesis.h"

namespace tracelore::state {
namespace {

using Form = Node::Form;

constexpr int kMaxNesting = 3;
constexpr std::size_t kMaxPositions = 40;
constexpr std::size_t kMaxListedItems = 20'000;

// The record with this key, in a list such as line_ids that is named after its kind.
const Record* ByKey(const Goal& goal, const Environment& environment, Value key) {
  Pool& pool = goal.examples.pool();
  const std::string noun = Referent(goal.name);
  const Value name = pool.String("key");
  for (const std::string& kind : {noun, noun.substr(noun.rfind('_') + 1)}) {
    const std::vector<const Record*> records = environment.RecordsOf({pool.String(kind)});
    for (const Record* record : records | std::views::reverse | std::views::take(200)) {
      if ((*record)[Section::kOwn].Get(name) == key->loose) return record;
    }
  }
  return nullptr;
}

// Such as {"range": "10.0.0.0/8"}, which records may hold but which is none of them.
bool IsWrappedValue(Value item) {
  return item->keys.size() == 1 && !item->items[0]->is_container() &&
         !NamesKey(item->keys[0]->text);
}

Listed IdentifyItems(const Goal& goal, const RowSet& rows) {
  Listed listed(goal.examples.size());
  std::size_t identified = 0;
  rows.ForEach([&](std::size_t row) {
    const Environment& environment = goal.examples.row(row).environment;
    for (const Value item : goal.values[row]->items) {
      const Record* record =
          ++identified > kMaxListedItems ||
                  (IsWrappedValue(item) && !goal.examples.row(row).step->selects_fields)
              ? nullptr
              : environment.store()
                    .Identify(goal.examples.pool(), item, goal.name, environment)
                    .record;
      if (record == nullptr && item->is_small_integer() && identified <= kMaxListedItems)
        record = ByKey(goal, environment, item);
      const auto is_same = [&](const Record* other) {
        return other != nullptr && other->id == record->id;
      };
      const bool is_repeated = record != nullptr && std::ranges::any_of(listed[row], is_same);
      listed[row].push_back(is_repeated ? nullptr : record);
    }
  });
  return listed;
}

bool IsQuery(const Goal& goal, const RowSet& rows, const Listed& listed, const Position& position) {
  std::size_t items = 0;
  std::size_t found = 0;
  std::size_t in_focus = 0;
  bool always_one = true;
  rows.ForEach([&](std::size_t row) {
    const Record* focus = goal.examples.row(row).environment.focus();
    items += listed[row].size();
    always_one &= listed[row].size() == 1;
    for (const Record* record : listed[row]) {
      found += record != nullptr ? 1 : 0;
      in_focus += record != nullptr && focus != nullptr && record->id == focus->id ? 1 : 0;
    }
  });
  if (position.nesting >= kMaxNesting || 10 * found <= 4 * items) return false;
  // The parts of a record resemble the record itself.
  const bool is_whole_response = goal.examples.purpose() == Examples::Purpose::kResponse;
  if (2 * in_focus > found &&
      (!is_whole_response || (always_one && in_focus == found) || 10 * found < 8 * items))
    return false;
  return !always_one || rows.Count() <= 12;
}

std::size_t SharedTokens(const Corpus& corpus, Value a, Value b) {
  if (a->is_container()) {
    std::size_t shared = 0;
    for (const Value item : a->items) shared += SharedTokens(corpus, item, b);
    return shared;
  }
  if (!b->is_container()) return a->loose == b->loose ? (corpus.IsToken(a) ? 4 : 1) : 0;
  std::size_t best = 0;
  for (const Value item : b->items) best = std::max(best, SharedTokens(corpus, a, item));
  return best;
}

// The array that has an element for each item, if there is one.
const Input* FindSource(const Goal& goal, const RowSet& rows, bool must_be_asked) {
  const Corpus& corpus = goal.examples.corpus();
  std::pair<double, const Input*> best(0, nullptr);
  for (const Input& input : goal.examples.inputs()) {
    if (!input.sample->is_array() || input.variable.section > Section::kFirst ||
        IsOneOf(input.field(), {"scope", "links"}))
      continue;
    if (must_be_asked && !input.role().is(Role::kRequest)) continue;
    if (input.role().is(Role::kRequest) && goal.examples.purpose() == Examples::Purpose::kView)
      continue;
    std::size_t agreeing = 0;
    std::size_t related = 0;
    std::size_t filled = 0;
    bool lengths_vary = false;
    rows.ForEach([&](std::size_t row) {
      const std::vector<Value>& items = goal.values[row]->items;
      const std::size_t length = input.cells[row] != nullptr ? input.cells[row]->items.size() : 0;
      if (length != items.size()) return;
      ++agreeing;
      if (length == 0) return;
      lengths_vary |= filled > 0 && length != goal.values[rows.ToVector().front()]->items.size() &&
                      rows.Count() > 5;
      if (++filled < 50 &&
          SharedTokens(corpus, input.cells[row]->items.back(), goal.values[row]) > 0)
        ++related;
    });
    const bool is_related = 2 * related > std::min<std::size_t>(filled, 49);
    if (filled == 0 || 10 * agreeing < 9 * rows.Count() || (!is_related && !lengths_vary)) continue;
    const double merit =
        10 + static_cast<double>(agreeing) + (is_related ? 1 : 0) - 0.3 * Price(input, goal);
    if (merit > best.first) best = {merit, &input};
  }
  return best.second;
}

}  // namespace

bool Synthesis::ListsRecords(const Goal& goal, const RowSet& rows, const Position& position) {
  Listed listed = IdentifyItems(goal, rows);
  RowSet with_empty = rows;
  // The examples that lack the array count as having an empty one.
  with_empty |= goal.rows;
  return IsQuery(goal, with_empty, listed, position);
}

// A collection that was only ever seen empty would show its members, once it has some.
void Synthesis::ProposeMembers(const Goal& goal, const Position& position,
                               std::vector<Candidate>& candidates) {
  if (goal.examples.purpose() != Examples::Purpose::kResponse || position.path == nullptr) return;
  const Schema& schema = corpus_.program.schema;
  const std::vector<std::uint32_t> rows = goal.rows.ToVector();
  const Step& first = *goal.examples.row(rows.front()).step;
  const std::size_t operation = first.request.operation;
  const Value kind = first.failed ? nullptr : MemberKind(schema, operation);
  const auto view = std::ranges::find(sites_.views, kind, &ViewSites::View::kind);
  const auto is_rightly_empty = [&](std::size_t row) {
    const Value list = goal.values[row];
    return list != nullptr && list->is_array() && list->items.empty() &&
           std::ranges::none_of(goal.examples.row(row).environment.RecordsOf({kind}),
                                &Record::alive);
  };
  if (view == sites_.views.end() ||
      !IsMainList(schema.router.operations()[operation], position.path->text) ||
      !std::ranges::all_of(rows, is_rightly_empty))
    return;
  const auto own = [&](Role::Kind role, const char* field) {
    return Read({{role}, Section::kOwn, corpus_.pool.String(field)});
  };
  Node query{.form = Form::kQuery,
             .children = {nullptr, ValueNode(own(Role::kIt, "order"))},
             .keys = {kind},
             .tests = {Call("not", {Call("has", {own(Role::kIt, "missing")})})},
             .right = Node::kDoubted};
  if (!first.request.variables->items.empty())
    query.tests.push_back(Call("==", {own(Role::kIt, "scope"), own(Role::kRequest, "scope")}));
  const ViewSites::Use use{static_cast<std::size_t>(view - sites_.views.begin())};
  candidates.push_back({.cover = goal.rows, .price = 0, .build = [this, query, use](const RowSet&) {
                          Node made = query;
                          made.children[0] = UseView(use, {Role::kIt});
                          return Share(std::move(made));
                        }});
}

NodePtr Synthesis::LearnArray(const Goal& goal, const RowSet& rows, const Position& position) {
  const Listed listed = IdentifyItems(goal, rows);
  const bool is_query = IsQuery(goal, rows, listed, position);
  if (const Input* source =
          position.nesting < kMaxNesting ? FindSource(goal, rows, is_query) : nullptr) {
    return LearnMap(goal, rows, *source, position);
  }
  if (!is_query) return LearnPositions(goal, rows, position);

  const std::vector<Value> kinds = ListedKinds(listed);
  std::vector<Examples::Row> item_rows;
  std::vector<Value> items;
  rows.ForEach([&](std::size_t row) {
    const Examples::Row& example = goal.examples.row(row);
    for (std::size_t i = 0; i < listed[row].size(); ++i) {
      const Record* record = listed[row][i];
      if (record == nullptr || std::ranges::count(kinds, record->kind) == 0) continue;
      item_rows.push_back({example.step, example.environment.Inside(record)});
      items.push_back(goal.values[row]->items[i]);
    }
  });
  NodePtr item = LearnFrom(std::move(item_rows), items, Examples::Purpose::kItem,
                           {nullptr, position.name, position.nesting + 1});
  return Share(
      LearnQuery(goal, rows, listed, std::move(item), TotalPath(corpus_.pool, position.path)));
}

NodePtr Synthesis::LearnMap(const Goal& goal, const RowSet& rows, const Input& source,
                            const Position& position) {
  std::vector<Examples::Row> item_rows;
  std::vector<Value> items;
  std::size_t mapped = 0;
  rows.ForEach([&](std::size_t row) {
    const Examples::Row& example = goal.examples.row(row);
    std::vector<Value> unpaired = goal.values[row]->items;
    const Value elements = source.cells[row];
    if (unpaired.size() != (elements != nullptr ? elements->items.size() : 0)) return;
    ++mapped;
    for (std::size_t i = 0; !unpaired.empty() && items.size() < kMaxListedItems; ++i) {
      const auto nearest = unpaired.begin() + std::min<std::ptrdiff_t>(std::ssize(unpaired), 8);
      const auto partner = std::max_element(unpaired.begin(), nearest, [&](Value a, Value b) {
        return SharedTokens(corpus_, elements->items[i], a) / 4 <
               SharedTokens(corpus_, elements->items[i], b) / 4;
      });
      item_rows.push_back(
          {example.step, example.environment.AtElement(corpus_.pool, elements->items[i], i)});
      items.push_back(*partner);
      unpaired.erase(partner);
    }
  });
  return Share(Node{.form = Form::kMap,
                    .expr = Read(source.variable),
                    .children = {LearnFrom(std::move(item_rows), items, Examples::Purpose::kItem,
                                           {nullptr, position.name, position.nesting + 1})},
                    .right = static_cast<double>(mapped) / static_cast<double>(rows.Count())});
}

NodePtr Synthesis::LearnPositions(const Goal& goal, const RowSet& rows, const Position& position) {
  std::size_t longest = 0;
  Value latest = nullptr;
  rows.ForEach([&](std::size_t row) {
    latest = goal.values[row];
    longest = std::max(longest, latest->items.size());
  });
  if (longest > kMaxPositions) {
    const Candidate same = goal.Try(Constant(latest), 0);
    return Share(Node{.expr = same.expr,
                      .right = static_cast<double>(same.cover.CountShared(rows)) /
                               static_cast<double>(rows.Count())});
  }
  Node node{.form = Form::kArray};
  for (std::size_t i = 0; i < longest; ++i) {
    std::vector<Value> items(goal.examples.size());
    rows.ForEach([&](std::size_t row) {
      items[row] = i < goal.values[row]->items.size() ? goal.values[row]->items[i] : nullptr;
    });
    const Value path = corpus_.pool.Dotted(position.path, corpus_.pool.String(std::to_string(i)));
    node.children.push_back(
        Learn(goal.examples, items, rows, {path, position.name, position.nesting}));
  }
  return Share(std::move(node));
}

}  // namespace tracelore::state

#include "state/program/interpreter.h"

#include <functional>

#include "base/text.h"
#include "state/program/list_conventions.h"
#include "state/program/program.h"

namespace tracelore::state {
namespace {

using Form = Node::Form;

constexpr double kSure = 0.9;
constexpr int kEmittedDepth = 3;
// Records can embed each other in a circle.
constexpr std::size_t kMaxOpenViews = 5;

// What the client has set an open member to. Null if nothing.
Value OpenMember(Pool& pool, const Node& object, std::size_t member,
                 const Environment& environment) {
  const Value name = object.keys[member];
  if (environment.focus() == nullptr || object.children[member]->edited ||
      std::ranges::count(object.open, name) == 0)
    return nullptr;
  const Value document = (*environment.focus())[Section::kOwn].Get(pool.String("document"));
  const Value sent = document != nullptr ? document->Member(name->text) : nullptr;
  return sent != nullptr && sent->kind != Tree::Kind::kNull ? sent : nullptr;
}

}  // namespace

Value ReadVariable(Pool& pool, const Environment& environment, const Variable& variable) {
  const Record* record = environment.Find(variable.role);
  if (record == nullptr) return nullptr;
  const Value value = (*record)[variable.section].Get(variable.field);
  return value == nullptr && variable.starts_at_zero() ? pool.Number(0) : value;
}

void Emit(Pool& pool, Value path, Value value, Facts& out) {
  if (value == nullptr) return;
  if (!value->is_array()) {
    Flatten(pool, value, path, kEmittedDepth, out);
    return;
  }
  out.Set(path, value);
  if (value->items.empty()) return;
  Flatten(pool, value->items.front(), pool.Dotted(path, pool.String("0")), kEmittedDepth - 1, out);
  Flatten(pool, value->items.back(), pool.Dotted(path, pool.String("last")), 1, out);
}

Value TotalPath(Pool& pool, Value path) {
  return pool.String((path != nullptr ? path->text : "") + "|total");
}

bool NeedsPreview(const Node& query) {
  const auto is_output = [](const Expr& part) {
    return part.is_variable() && part.variable.role.is(Role::kOut);
  };
  return (query.children[1] != nullptr && AnyExpr(*query.children[1], is_output)) ||
         std::ranges::any_of(query.tests,
                             [&](const Expr& test) { return AnyPart(test, is_output); });
}

std::vector<std::string> ProjectedNames(Value projection) {
  if (projection == nullptr) return {};
  if (projection->is_string())
    return projection->text.empty() ? std::vector<std::string>() : Split(projection->text, ",");
  std::vector<std::string> names;
  for (const Value name : projection->is_array() ? projection->items : projection->keys)
    names.push_back(name->text);
  return names;
}

Store::Deriver MakeDeriver(const DerivedFacts& derived) {
  return [&derived](Pool& pool, const Record& record) {
    Facts facts;
    const auto programs = derived.find(record.kind);
    if (programs == derived.end()) return facts;
    Environment environment;
    environment.Cast({Role::kIt}, &record);
    const Views none;
    Interpreter interpreter({pool}, none);
    for (const auto& [name, node] : programs->second) {
      const Value value = interpreter.Run(*node, environment);
      facts.Set(pool.Dotted(pool.String("is"), name),
                value != nullptr ? value : pool.From(Tree::Null()));
    }
    return facts;
  };
}

Value Interpreter::Run(const Node& node, const Environment& environment) {
  root_ = &node;
  Frame frame{environment, environment};
  return Make(node, frame, nullptr);
}

Facts Interpreter::Preview(const Node& item, const Environment& inside) const {
  Interpreter quiet({machine_.pool}, views_);
  quiet.open_views_ = open_views_;
  quiet.is_preview_ = true;
  return ByShortName(machine_.pool, quiet.Run(item, inside));
}

void Interpreter::Doubt() {
  guessed_ = true;
  std::vector<std::string> steps = steps_;
  std::ranges::replace_if(steps, IsDigits, "*");
  std::string field = Join(steps, ".");
  if (!field.empty() && std::ranges::count(doubts_, field) == 0)
    doubts_.push_back(std::move(field));
}

Value Interpreter::Compute(const Expr& expr, const Frame& frame) {
  const auto read = [&](const Variable& variable) {
    const Value value = variable.role.is(Role::kOut)
                            ? frame.out.Get(variable.field)
                            : ReadVariable(machine_.pool, frame.environment, variable);
    if (machine_.generator != nullptr)
      machine_.generator->was_used |= value == machine_.generator->now;
    return value;
  };
  return Evaluate(expr, read, machine_);
}

Value Interpreter::Make(const Node& node, Frame& frame, Value path) {
  if (node.right < kSure) Doubt();
  tests_ += node.form == Form::kIf ? 1 : static_cast<int>(node.tests.size());
  switch (node.form) {
    case Form::kIf:
      return Make(*node.children[IsTrue(Compute(node.expr, frame)) ? 0 : 1], frame, path);
    case Form::kValue:
    case Form::kFallback: {
      const Value value = Compute(node.expr, frame);
      if (value == nullptr && node.form == Form::kFallback)
        return Make(*node.children[0], frame, path);
      if (value == nullptr && node.expr.Calls("concat")) Doubt();
      if (provenance_ != nullptr && value != nullptr) {
        provenance_->push_back(
            {Join(steps_, "."),
             (node.right < kSure ? "guess: " : "") +
                 (node.expr.constant != nullptr ? "constant" : ToString(node.expr))});
      }
      return value;
    }
    case Form::kObject:
      return MakeObject(node, frame, path);
    case Form::kArray:
      return MakeArray(node, frame, path);
    case Form::kQuery:
      return MakeQuery(node, frame, path);
    case Form::kMap:
      return MakeMap(node, frame);
    case Form::kView:
      return MakeView(node, frame);
    default:
      return Reshape(node, Make(*node.children[0], frame, path), frame);
  }
}

Value Interpreter::MakeIn(const Node& node, const Environment& environment, const Frame& around,
                          std::string_view step) {
  Frame frame{environment, around.root};
  if (!step.empty()) steps_.emplace_back(step);
  const Value value = Make(node, frame, nullptr);
  if (!step.empty()) steps_.pop_back();
  return value;
}

Value Interpreter::MakeObject(const Node& node, Frame& frame, Value path) {
  Pool& pool = machine_.pool;
  const Value document = Compute(node.expr, frame);
  std::vector<Value> made(node.keys.size());
  for (std::size_t turn = 0; turn < made.size(); ++turn) {
    const std::size_t i = node.turns.empty() ? turn : node.turns[turn];
    const Node& child = *node.children[i];
    const Value place = pool.Dotted(path, node.keys[i]);
    steps_.push_back(node.keys[i]->text);
    // A field that was constant only because no recorded client sent it.
    const bool yields = document != nullptr && child.form == Form::kValue &&
                        child.expr.constant != nullptr && !child.edited;
    made[i] = yields ? document->Member(node.keys[i]->text) : nullptr;
    if (made[i] == nullptr) made[i] = Make(child, frame, place);
    const Value sent = OpenMember(pool, node, i, frame.environment);
    if (sent != nullptr && sent != made[i]) {
      made[i] = sent;
      Doubt();
    }
    steps_.pop_back();
    Emit(pool, place, made[i], frame.out);
  }
  std::vector<Value> keys;
  std::vector<Value> items;
  keys.reserve(made.size());
  items.reserve(made.size());
  for (std::size_t i = 0; i < made.size(); ++i) {
    if (made[i] == nullptr) continue;
    keys.push_back(node.keys[i]);
    items.push_back(made[i]);
  }
  for (std::size_t i = 0; document != nullptr && i < document->keys.size(); ++i) {
    if (std::ranges::count(node.keys, document->keys[i]) > 0) continue;
    keys.push_back(document->keys[i]);
    items.push_back(document->items[i]);
  }
  return pool.Object(std::move(keys), std::move(items));
}

Value Interpreter::MakeArray(const Node& node, Frame& frame, Value path) {
  std::vector<Value> items;
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    steps_.push_back(std::to_string(items.size()));
    const Value item = Make(*node.children[i], frame,
                            machine_.pool.Dotted(path, machine_.pool.String(std::to_string(i))));
    steps_.pop_back();
    if (item != nullptr) items.push_back(item);
  }
  return machine_.pool.Array(std::move(items));
}

// Learning asks about earlier moments, and a record in focus may be an earlier version.
std::optional<QueryPlan> Interpreter::Plan(const Node& query, const Frame& frame) {
  const Environment& environment = frame.environment;
  if (query.keys.size() != 1 || !environment.has_store()) return std::nullopt;
  const History& history = environment.store().history();
  const std::span<const RecordId> all = history.OfKind(query.keys.front());
  if (all.size() < QueryPlan::kLeastRecords || history.keeps_all() ||
      environment.moment() != history.moment() ||
      (environment.focus() != nullptr && environment.focus()->kind == query.keys.front()))
    return std::nullopt;
  const Environment inside = environment.Inside(&history.Latest(all.front()));
  return PlanQuery(query, history, [&](const Expr& expr) {
    return Compute(expr, {inside, frame.root});
  });
}

bool Interpreter::ReadsTotals() const {
  const auto is_total = [](const Expr& part) {
    return part.variable.role.is(Role::kOut) && part.variable.field->text.ends_with("|total");
  };
  return AnyExpr(*root_, is_total) || std::ranges::any_of(views_, [&](const auto& view) {
           return AnyExpr(*view.second, is_total);
         });
}

Value Interpreter::MakeQuery(const Node& node, Frame& frame, Value path) {
  Pool& pool = machine_.pool;
  std::vector<std::pair<Value, const Record*>> records;
  const bool is_outermost = &frame.environment == &frame.root;
  const ListConventions conventions(pool, is_outermost ? unrecorded_ : Facts());
  const bool needs_preview = (NeedsPreview(node) && !is_preview_) || conventions.ReadsItems();
  const auto consider = [&](const Record* record) {
    const Environment inside = frame.environment.Inside(record);
    Frame candidate{inside, frame.root,
                    needs_preview ? Preview(*node.children[0], inside) : Facts()};
    const auto passes = [&](const Expr& test) { return IsTrue(Compute(test, candidate)); };
    if (!std::ranges::all_of(node.tests, passes) || !conventions.Admits(candidate.out)) return;
    std::vector<Field>* const provenance = std::exchange(provenance_, nullptr);
    const Value key = conventions.SortKey(candidate.out);
    records.emplace_back(key != nullptr ? key : Make(*node.children[1], candidate, nullptr),
                         record);
    provenance_ = provenance;
  };
  Value total = nullptr;
  if (const std::optional<QueryPlan> plan = Plan(node, frame)) {
    const History& history = frame.environment.store().history();
    if (plan->lists_all && !conventions.ReadsItems())
      total = ReadVariable(
          pool, frame.environment,
          {{Role::kState}, Section::kOwn, pool.Dotted(pool.String("count"), node.keys.front())});
    const Value size = conventions.Limit(Compute(node.limit, frame));
    const double end =
        plan->is_ordered && !conventions.Sorts() && (total != nullptr || !ReadsTotals())
            ? EndOfWindow(conventions.Skip(Compute(node.skip, frame), size), size)
            : HUGE_VAL;
    const bool starts_at_end = plan->is_reversed && end != HUGE_VAL;
    for (std::size_t i = 0, count = plan->candidates.size();
         i < count && static_cast<double>(records.size()) < end; ++i) {
      const Record& record = history.Latest(plan->candidates[starts_at_end ? count - 1 - i : i]);
      if (record.kind == node.keys.front()) consider(&record);
    }
  } else {
    std::ranges::for_each(frame.environment.RecordsOf(node.keys), consider);
  }
  SortByKey(records);
  frame.out.Set(TotalPath(pool, path),
                total != nullptr ? total : pool.Number(static_cast<double>(records.size())));
  const Value limit = conventions.Limit(Compute(node.limit, frame));
  KeepWindow(conventions.Skip(Compute(node.skip, frame), limit), limit, records);

  std::vector<Value> items;
  for (const auto& [key, record] : records) {
    const Value item = MakeIn(*node.children[0], frame.environment.Inside(record), frame,
                              std::to_string(items.size()));
    if (item != nullptr) items.push_back(item);
  }
  return pool.Array(std::move(items));
}

Value Interpreter::MakeMap(const Node& node, const Frame& frame) {
  const Value source = Compute(node.expr, frame);
  std::vector<Value> items;
  for (std::size_t i = 0; source != nullptr && source->is_array() && i < source->items.size();
       ++i) {
    const Value item =
        MakeIn(*node.children[0], frame.environment.AtElement(machine_.pool, source->items[i], i),
               frame, std::to_string(i));
    if (item != nullptr) items.push_back(item);
  }
  return machine_.pool.Array(std::move(items));
}

Value Interpreter::MakeView(const Node& node, const Frame& frame) {
  const Record* record = frame.environment.Find(node.role);
  const auto view = views_.find(node.name);
  if (record == nullptr || record->id == kNoRecord || view == views_.end()) return nullptr;
  const std::pair opened(view->second.get(), record->id);
  if (open_views_.size() >= kMaxOpenViews || std::ranges::count(open_views_, opened) > 1)
    return nullptr;
  open_views_.push_back(opened);
  const Value made = MakeIn(*view->second, frame.root.Viewing(record), frame, "");
  open_views_.pop_back();
  return made;
}

Value Interpreter::Reshape(const Node& node, Value made, const Frame& frame) {
  if (made == nullptr) return nullptr;
  if (node.form == Form::kUnlessEmpty) return IsBlank(made) ? nullptr : made;
  std::vector<Value> keys;
  std::vector<Value> items;
  if (node.form == Form::kJoin) {
    std::vector<std::string> texts;
    for (const Value item : made->items) texts.push_back(item->text);
    return machine_.pool.String(Join(texts, node.name));
  }
  if (node.form == Form::kPairs) {
    for (const Value pair : made->items) {
      if (pair->Member("key") == nullptr || pair->Member("value") == nullptr) continue;
      keys.push_back(machine_.pool.String(pair->Member("key")->text));
      items.push_back(pair->Member("value"));
    }
    return machine_.pool.Object(std::move(keys), std::move(items));
  }
  const std::vector<std::string> names = ProjectedNames(Compute(node.expr, frame));
  if (names.empty() || !made->is_object()) return made;
  for (std::size_t i = 0; i < made->keys.size(); ++i) {
    if (std::ranges::count(names, made->keys[i]->text) == 0 &&
        std::ranges::count(node.keys, made->keys[i]) == 0)
      continue;
    keys.push_back(made->keys[i]);
    items.push_back(made->items[i]);
  }
  return machine_.pool.Object(std::move(keys), std::move(items));
}

}  // namespace tracelore::state

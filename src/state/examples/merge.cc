#include "state/examples/adaptation.h"

#include <algorithm>

#include "base/text.h"

namespace tracelore::state::examples {
namespace {

const Tree& Item(const Tree& array, std::size_t index) {
  return array.is_array() && index < array.size() ? array.items()[index] : Absent();
}

std::size_t ContentSize(const Record* record) {
  return record != nullptr && record->content ? record->content->asked->raw.text().size() : 0;
}

}  // namespace

Adaptation::Context Adaptation::ContextOf(const Record& old) const {
  Context context{.old = &old};
  if (closeness_ == Closeness::kSame && renaming_.is_identity()) return context;
  const bool is_made = made_ != nullptr && old.number == made_->number;
  const auto is_it = [&](const Record& role) { return role.address == old.address; };
  const bool is_written = depth_ == 0 && !old_.asked->reads && made_ == nullptr &&
                          (is_it(old_.subject()) || is_it(*old_.target));
  // Under a mere renaming, equal values need not have one source.
  const bool merges = closeness_ != Closeness::kSame;
  if (merges && (is_made || is_written))
    context.sources.push_back({&old_fields_, &live_fields_, true});
  context.now = is_made ? nullptr : renaming_.CounterpartOf(old);
  if (context.now == nullptr || !merges) return context;
  const Record& before = *renaming_.OriginalOf(*context.now);
  context.sources.push_back({&before.document(), &context.now->document(), false});
  context.sources.push_back({&OrAbsent(before.sent), &OrAbsent(context.now->sent), true});
  return context;
}

// A version that counts the writes of its record counts those of the live one.
std::optional<Tree> Adaptation::NextVersion(const Tree& node, std::string_view name,
                                            const Context& context) const {
  if (context.now == nullptr || !context.old->is_born || !context.now->is_born ||
      !IsDigits(node.text()) || !NamesVersion(name))
    return std::nullopt;
  const Record& before = *renaming_.OriginalOf(*context.now);
  const bool is_written = !old_.asked->reads && before.address == old_.target->address;
  const std::int64_t version = ParseInteger(node.text()).value_or(-1);
  const std::int64_t start = version - before.writes - (is_written ? 1 : 0);
  // The first version is 0 or 1.
  if (start != 0 && start != -1) return std::nullopt;
  return TypedLike(Tree::Int(version + context.now->writes - before.writes), node);
}

Tree Adaptation::MakeScalar(const Tree& node, std::string_view name, const Context& context) {
  const std::size_t size = ContentSize(context.old);
  if (size > 0 && context.now != nullptr && node.text() == std::to_string(size) && NamesSize(name))
    return TypedLike(Tree::Int(ContentSize(context.now)), node);
  if (node.is_number() && depth_ == 0 && !old_.asked->reads && NamesSize(name)) {
    for (const Datum& sent : old_.asked->data) {
      const Datum* twin = live_.asked->At(sent.place);
      if (twin != nullptr && sent.part == Datum::Part::kBody && twin->text() != sent.text() &&
          sent.value->is_string() && node == Tree::Int(sent.text().size()))
        return Tree::Int(twin->text().size());
    }
  }
  if (const std::optional<std::string> renamed = renaming_.Rename(node, name))
    return TypedLike(*renamed, node);
  if (!node.is_string() && !node.is_number()) return node;
  return Tree(node.kind(), WithTimesMoved(node.text(), name));
}

// What a source has now, if the node came from it.
std::optional<Tree> Adaptation::Taken(const Tree& node, const Context& context) const {
  const bool is_fresh = std::ranges::count(example_.fresh, node.text()) > 0;
  bool is_left_out = false;  // The example's client sent it, and this one does not.
  for (const auto& [old, now, is_sent] : context.sources) {
    if (is_left_out && !now->absent()) return TypedLike(*now, node);
    const bool is_from_here = IsSame(*old, node);
    is_left_out = is_sent && now->absent() && is_from_here;
    // Another view of the record may have a name where this one has an object.
    if (now->absent() || (!is_sent && now->is_container() != node.is_container() &&
                          *now != Tree::Null() && node != Tree::Null()))
      continue;
    if (node.is_object() && now->is_object() && is_sent && *old != *now && !is_from_here) break;
    if (is_from_here && (is_sent || !node.is_container() || *old != *now) &&
        !(node.is_object() && context.is_record))
      return *old == *now ? node : TypedLike(*now, node);
    if (!old->absent() || node.is_object()) continue;
    // Only this client has sent it, or has been shown it before.
    const bool is_default = node.size() == 0 && IsOneOf(node.text(), {"", "null", "false", "0"});
    const Tree typed = TypedLike(*now, node);
    if (is_sent ? !is_fresh && (is_default || typed.kind() == node.kind())
                : old_.asked->reads && node.is_scalar() && (is_fresh || !context.old->is_born))
      return typed;
  }
  return std::nullopt;
}

// What the live client sent, where the node is a member of what the example's did, in any envelope.
const Tree* Adaptation::SentWhole(const Tree& node, const Context& context) {
  if (!context.is_record || node.keys().size() < 2) return nullptr;
  for (const auto& [old, now, is_sent] : context.sources) {
    for (std::size_t i = 0; is_sent && i < old->keys().size(); ++i) {
      const Tree& twin = (*now)[old->keys()[i]];
      if (twin.is_object() && old->items()[i] == node) return &twin;
    }
  }
  return nullptr;
}

Tree Adaptation::Make(const Tree& node, std::string_view name, Context context) {
  if (node.is_object()) {
    const Record* record = example_.Identify(node);
    Context own = record != nullptr ? ContextOf(*record) : Context();
    if (!own.sources.empty() || own.now != nullptr) context = std::move(own);
  }
  if (const Tree* sent = SentWhole(node, context)) return *sent;
  if (node.is_array() && closeness_ != Closeness::kSame) {
    if (std::optional<Tree> list = MakeList(node, name)) return *std::move(list);
  }
  if (std::optional<Tree> version = NextVersion(node, name, context)) return *std::move(version);
  if (std::optional<Tree> taken = Taken(node, context)) return *std::move(taken);
  return node.is_array()    ? MakeArray(node, name, context)
         : node.is_object() ? MakeObject(node, context)
                            : MakeScalar(node, name, context);
}

Tree Adaptation::MakeArray(const Tree& node, std::string_view name, const Context& context) {
  // An item for each one that was sent.
  const auto sent = std::ranges::find_if(context.sources, [&](const Source& source) {
    return source.is_sent && source.now->is_array() && source.old->is_array() &&
           source.old->size() == node.size();
  });
  const bool follows = sent != context.sources.end() && node.size() > 0;
  Tree made = Tree::Array();
  for (std::size_t i = 0; i < (follows ? sent->now->size() : node.size()); ++i) {
    const std::size_t model = std::min(i, node.size() - 1);
    Context inner{{}, context.old, context.now, /*is_record=*/false};
    for (const auto& [old, now, is_sent] : context.sources)
      inner.sources.push_back({&Item(*old, model), &Item(*now, i), is_sent});
    made.Push(Make(node.items()[model], name, std::move(inner)));
  }
  return made;
}

Tree Adaptation::MakeObject(const Tree& node, const Context& context) {
  const bool is_record = context.is_record && context.old != nullptr && !context.old->keys.empty();
  Tree made = Tree::Object();
  for (std::size_t i = 0; i < node.size(); ++i) {
    const std::string& key = node.keys()[i];
    const Tree& child = node.items()[i];
    Context inner{{}, context.old, context.now, /*is_record=*/false};
    bool was_sent = false;
    bool is_there = false;
    for (const Source& source : context.sources) {
      const Tree& old = Member(*source.old, key, i);
      const Tree& now = Member(*source.now, key, i);
      was_sent |= source.is_sent && IsSame(old, child);
      is_there |= !now.absent();
      if (!old.absent() || !now.absent()) inner.sources.push_back({&old, &now, source.is_sent});
    }
    // A map may be keyed by names.
    const std::string new_key = renaming_.is_identity() ? key : RenamedKey(key, context);
    if (was_sent && !is_there && new_key == key && NameRoleOf(key) != NameRole::kId) {
      const Hash member = is_record ? HashOf(context.old->kind, key) : 0;
      const auto usual = customs_.defaults.find(member);
      if (usual != customs_.defaults.end() && !customs_.absent_unless_sent.contains(member)) {
        made.Add(key, *usual->second);
        continue;
      }
      if (!is_record || live_.asked->omits_defaults || customs_.absent_unless_sent.contains(member))
        continue;
      // It is the other client's value, and nothing says what stands there without it.
      if (closeness_ >= Closeness::kNear && NameRoleOf(key) == NameRole::kNone &&
          child.is_string()) {
        made.Add(key, "");
        continue;
      }
    }
    const std::optional<std::string_view> own_key =
        is_record ? OwnKey(context, key, child) : std::nullopt;
    made.Add(new_key, own_key ? TypedLike(std::string(*own_key), child)
                              : Make(child, key, std::move(inner)));
  }
  AddNewMembers(node, context, made);
  return made;
}

// A short key says which record an object shows only at the object's top.
std::optional<std::string_view> Adaptation::OwnKey(const Context& context, const std::string& name,
                                                   const Tree& value) const {
  if (!IsKey(value) || IsTelling(value.text())) return std::nullopt;
  // A write may give its record another key.
  if (depth_ == 0 && context.old->number == old_.subject().number &&
      IsSame(old_fields_[name], value) && IsKey(live_fields_[name]))
    return live_fields_[name].text();
  const bool is_key = std::ranges::count(context.old->keys, Field{name, value.text()}) > 0;
  if (made_ != nullptr && context.old->number == made_->number) {
    const auto number =
        std::ranges::find(numbers_, name, &std::pair<std::string_view, std::string_view>::first);
    return number != numbers_.end() ? std::optional(number->second) : std::nullopt;
  }
  if (is_key && context.now != nullptr) {
    const auto key = std::ranges::find(context.now->keys, name, &Field::name);
    if (key != context.now->keys.end()) return key->value;
  }
  const bool is_id = NameRoleOf(name) == NameRole::kId &&
                     OrAbsent(context.now != nullptr ? context.now->shown : nullptr)[name].absent();
  return is_key || is_id ? renaming_.KeyFor(*context.old, value.text()) : std::nullopt;
}

std::string Adaptation::RenamedKey(const std::string& key, const Context& context) const {
  const bool is_member = std::ranges::any_of(
      context.sources, [&](const Source& source) { return !(*source.now)[key].absent(); });
  if (is_member || !renaming_.Has(key) || customs_.member_names.contains(StableHash(key)))
    return key;
  return renaming_.Rename(key, "").value_or(key);
}

// Adds what only the live record has, unless the recordings show that the service drops it.
void Adaptation::AddNewMembers(const Tree& node, const Context& context, Tree& made) const {
  for (const auto& [old, now, is_sent] : context.sources) {
    if (!now->is_object() || (!is_sent && old->size() == 0)) continue;
    const std::size_t echoed = std::ranges::count_if(
        old->keys(), [&](const std::string& key) { return !node[key].absent(); });
    // A summary of a record does not grow.
    const bool shows_most = 2 * echoed >= old->size();
    for (std::size_t i = 0; i < now->size(); ++i) {
      const std::string& key = now->keys()[i];
      if (!Member(*old, key, i).absent() || !made[key].absent()) continue;
      const auto known = context.is_record && context.old != nullptr
                             ? customs_.is_shown_again.find(HashOf(context.old->kind, key))
                             : customs_.is_shown_again.end();
      const bool is_shown = known != customs_.is_shown_again.end()
                                ? known->second
                                : !is_sent || live_.asked->query[key].absent();
      if (is_shown && shows_most) made.Add(key, now->items()[i]);
    }
  }
}

}  // namespace tracelore::state::examples

#include "state/examples/adaptation.h"

#include <absl/strings/ascii.h>
#include <algorithm>

#include <fmt/core.h>
#include <ranges>
#include "base/text.h"
#include "state/values/fields.h"
#include "traffic/message/body.h"
#include "traffic/message/fields.h"
#include "virtualize/http_rules.h"
#include "virtualize/operations/path_templates.h"

namespace tracelore::state::examples {
namespace {

Tree WithQuery(const Asked& asked) {
  Tree fields = asked.fields->is_object() ? *asked.fields : Tree::Object();
  for (std::size_t i = 0; i < asked.query.keys().size(); ++i) {
    if (fields[asked.query.keys()[i]].absent())
      fields.Add(asked.query.keys()[i], asked.query.items()[i]);
  }
  return fields;
}

std::size_t CountBorn(const Situation& situation, std::span<const RecordNumber> records) {
  const auto end = std::ranges::partition_point(
      records, [&](RecordNumber number) { return situation.Find(number) != nullptr; });
  // Of a large collection, those that only reads have named make no difference.
  constexpr std::ptrdiff_t kExactUpTo = 1000;
  if (end - records.begin() > kExactUpTo) return end - records.begin();
  return std::count_if(records.begin(), end,
                       [&](RecordNumber number) { return situation.Find(number)->is_born; });
}

// Where the last of the request's texts ends that stands in `text` after a mark. 0 if none does.
std::size_t EndOfSentText(std::string_view text, const Asked& asked) {
  std::size_t end = 0;
  for (const Datum& datum : asked.data) {
    const std::size_t at = IsTelling(datum.text()) && datum.part != Datum::Part::kHeader
                               ? text.rfind(datum.text())
                               : std::string_view::npos;
    if (at == std::string_view::npos) continue;
    const std::size_t after = at + datum.text().size();
    if ((at == 0 || !absl::ascii_isalnum(text[at - 1])) &&
        (after == text.size() || !absl::ascii_isalnum(text[after])))
      end = std::max(end, after);
  }
  return end;
}

// "x-amz-meta-" of "x-amz-meta-owner". Empty if it has no such family.
std::string_view FamilyOf(std::string_view header) {
  for (const std::string_view mark : {"meta-", "metadata-", "property-", "tag-"}) {
    if (const std::size_t at = header.find(mark); at != std::string_view::npos)
      return header.substr(0, at + mark.size());
  }
  return {};
}

// The write whose headers an answer about the record may show.
const Asked* LastHeaders(const Situation& situation) {
  if (!situation.asked->reads) return situation.asked.get();
  const Record& target = *situation.target;
  for (auto event = target.events.rbegin(); event != target.events.rend(); ++event) {
    const Asked& asked = *(*event)->asked;
    const bool has_metadata = std::ranges::any_of(
        asked.headers.keys(), [](const std::string& name) { return !FamilyOf(name).empty(); });
    if (*event == target.content || (has_metadata && asked.path == situation.asked->path))
      return &asked;
  }
  return target.content ? target.content->asked.get() : nullptr;
}

// Puts the values of `now` where those of `old` stand in the text, from `done` on.
void Splice(const Tree& old, const Tree& now, std::string& text, std::size_t& done) {
  for (std::size_t i = 0; i < std::min(old.size(), now.size()); ++i)
    Splice(old.items()[i], now.items()[i], text, done);
  if (!old.is_scalar() || old.text() == now.text()) return;
  if (const std::size_t at = text.find(old.text(), done); at != std::string::npos) {
    text.replace(at, old.text().size(), now.text());
    done = at + now.text().size();
  }
}

// `move` is the end of a record's address, before and after.
void Relink(Tree& node, const Field& move) {
  for (Tree& child : node.items()) Relink(child, move);
  if (!node.is_string()) return;
  std::string link = ReplaceAll(node.text() + "/", move.name + "/", move.value + "/");
  link.pop_back();
  node = link;
}

void SpellLike(const Headers& recorded, Headers& headers) {
  for (Field& header : headers) {
    const auto spelled = std::ranges::find_if(
        recorded, [&](const Field& own) { return IsNamed(own.name, header.name); });
    if (spelled != recorded.end()) header.name = spelled->name;
  }
}

}  // namespace

Adaptation::Adaptation(const Customs& customs, const Likeness& match, const Situation& live,
                       const World& world, Memory& memory)
    : customs_(customs),
      example_(*match.example),
      old_(example_.situation),
      live_(live),
      world_(world),
      memory_(memory),
      closeness_(match.closeness),
      made_(example_.After(example_.made)),
      renaming_(customs, example_, live) {
  if (!old_.asked->reads) {
    old_fields_ = WithQuery(*old_.asked);
    live_fields_ = WithQuery(*live.asked);
    if (made_ != nullptr) EquateSentKeys();
  }
  renaming_.EquateRequests(*old_.asked, *live.asked);
  if (!old_.asked->reads) DrawFreshValues();
  PairRecords();
  for (const auto& [old, now] : memory.SubstitutesIn(example_.session))
    renaming_.EquateText(old, now);
  if (old_.asked->reads) DrawFreshValues();
}

Adaptation::Adaptation(const Adaptation& outer, const Example& model, const Record& old,
                       const Record& now)
    : customs_(outer.customs_),
      example_(model),
      old_(model.situation),
      live_(outer.live_),
      world_(outer.world_),
      memory_(outer.memory_),
      closeness_(Closeness::kNear),
      depth_(outer.depth_ + 1),
      renaming_(customs_, model, live_) {
  renaming_.Pair(old, now);
  renaming_.PairPending(/*only_own_writes=*/true);
  if (&model == &outer.example_) {
    for (const auto& [before, after] : outer.renaming_.changes())
      renaming_.EquateText(before, after);
  }
}

// Links follow the name of a new record, however short it is.
void Adaptation::EquateSentKeys() {
  for (const auto& [name, key] : made_->keys) {
    if (old_fields_[name].text() == key && IsKey(live_fields_[name]))
      renaming_.EquateKey(*made_, key, live_fields_[name].text());
  }
}

void Adaptation::PairRecords() {
  renaming_.Pair(*old_.target, *live_.target);
  for (std::size_t i = 1; i <= std::min(old_.chain.size(), live_.chain.size()); ++i)
    renaming_.Pair(*old_.chain[old_.chain.size() - i], *live_.chain[live_.chain.size() - i]);
  for (const Datum& datum : old_.asked->data) {
    const Datum* twin = live_.asked->At(datum.place);
    if (twin == nullptr) continue;
    const SharedRecord& old = old_.MentionOf(datum).record;
    const SharedRecord& now = live_.MentionOf(*twin).record;
    if (old && now && old->is_born == now->is_born) renaming_.Pair(*old, *now);
  }
  renaming_.PairRecentWrites();
}

// The service counts on, in each parent or over all records of the kind.
std::string Adaptation::NextNumber(const std::string& name, const std::string& old) const {
  const std::int64_t number = ParseInteger(old).value_or(1);
  const bool restarts = !live_.chain.empty() &&
                        (customs_.restarts_in_each_parent.contains(HashOf(made_->kind, name)) ||
                         (NameRoleOf(name) != NameRole::kId && !IsTelling(old)));
  if (restarts) {
    const std::string step = made_->home.substr(old_.target->address.size());
    const std::size_t before = CountBorn(old_, old_.records->Inside(made_->home));
    const std::size_t now = CountBorn(live_, live_.records->Inside(live_.target->address + step));
    return std::to_string(std::max<std::int64_t>(number - static_cast<std::int64_t>(before), 1) +
                          now);
  }
  // Unless it repeats the recording, the first record gets the number that the first one had.
  const auto earlier =
      static_cast<std::int64_t>(CountBorn(old_, old_.records->OfKind(made_->kind)));
  std::int64_t next = closeness_ <= Closeness::kRepeated ? number
                      : !IsTelling(old)                  ? std::max<std::int64_t>(number - earlier,
                                                                 std::min<std::int64_t>(number, 1))
                                        : ParseInteger(memory_.Redraw(old)).value_or(number);
  for (const RecordNumber last : std::views::reverse(live_.records->OfKind(made_->kind))) {
    const Record& record = *live_.Find(last);
    const auto key = std::ranges::find_if(record.keys, [&](const Field& own) {
      return own.name == name || (own.name == "/" && IsDigits(own.value));
    });
    if (!record.is_born || key == record.keys.end()) continue;
    const std::int64_t latest = ParseInteger(key->value).value_or(0);
    if (closeness_ > Closeness::kRepeated || next <= latest) next = latest + 1;
    break;
  }
  const auto is_taken = [&](RecordNumber holder) {
    const Record& record = *live_.Find(holder);
    return record.kind == made_->kind && (record.is_born || record.alive);
  };
  while (std::ranges::any_of(live_.records->WithKey(std::to_string(next)), is_taken)) ++next;
  return std::to_string(next);
}

// A key such as shelves/1/books/a7f3 or order-7, of which only the end is new.
std::string Adaptation::NextName(const std::string& old, bool keeps_it) {
  const std::size_t slash = old.rfind('/') + 1;
  const bool is_counted = !LooksMadeUp(old.substr(slash)) && absl::ascii_isdigit(old.back()) &&
                          old.size() - old.find_last_not_of("0123456789") < 6;
  const std::size_t end = is_counted ? old.find_last_not_of("0123456789") + 1 : slash;
  const std::string start = renaming_.RenameInside(old.substr(0, end));
  const auto is_taken = [&](const std::string& key) {
    return !live_.records->WithKey(key).empty();
  };
  if (keeps_it && !is_taken(start + old.substr(end))) return start + old.substr(end);
  if (!is_counted) return start + memory_.Redraw(old.substr(end));
  std::size_t number = live_.records->OfKind(made_->kind).size();
  const auto spelled = [&] {
    return fmt::format("{}{:0{}}", start, number, old[end] == '0' ? old.size() - end : 1);
  };
  for (++number; is_taken(spelled());) ++number;
  return spelled();
}

void Adaptation::DrawFreshValues() {
  for (const std::string& old : example_.fresh) {
    bool is_number = false;
    for (std::size_t i = 0; made_ != nullptr && i < made_->keys.size(); ++i) {
      const auto& [name, key] = made_->keys[i];
      if (key != old || !IsDigits(old) || !ParseInteger(old)) continue;
      is_number = true;
      const std::string_view next =
          closeness_ == Closeness::kSame ? key : renaming_.Own(NextNumber(name, key));
      renaming_.EquateKey(*made_, key, next);
      numbers_.emplace_back(name, next);
    }
    if (is_number || renaming_.Has(old)) continue;
    // A recorded id is given out once, and only where the test is the recorded one.
    const bool keeps_it = closeness_ <= Closeness::kRepeated && !world_.HasShown(old);
    if (made_ != nullptr && made_->HasKey(old) &&
        (IsResourceName(old) || (!LooksMadeUp(old) && absl::ascii_isdigit(old.back())))) {
      renaming_.EquateText(old, renaming_.Own(NextName(old, keeps_it)));
      continue;
    }
    // It may be built on a name, as in "arn:topic:orders", and then only the rest is drawn.
    const std::size_t named = EndOfSentText(old, *old_.asked);
    const std::string start = old.substr(0, named);
    const std::string rest = old.substr(named);
    const bool draws = !keeps_it && (named == 0 || LooksMadeUp(rest));
    renaming_.EquateText(
        old, renaming_.Own(renaming_.RenameInside(start) + (draws ? memory_.Redraw(rest) : rest)));
  }
}

void Adaptation::Remember() {
  if (example_.answered->failed || closeness_ == Closeness::kBorrowed) return;
  std::vector<Field> substitutes;
  for (const std::string& old : example_.fresh) {
    if (IsTelling(old) && (!old_.asked->reads || closeness_ != Closeness::kSame))
      substitutes.push_back({old, renaming_.Rename(old, "").value_or(old)});
  }
  for (const Datum& datum : old_.asked->data) {
    const Datum* twin = old_.asked->reads ? nullptr : live_.asked->At(datum.place);
    const SharedRecord& named = old_.MentionOf(datum).record;
    // Another word of the service's, or another of its records, is no new name.
    if (twin == nullptr || datum.is_per_call || !IsKey(*datum.value) || !IsTelling(datum.text()) ||
        !datum.value->is_string() || datum.part == Datum::Part::kHeader ||
        (named && !named->is_born && named->alive) ||
        (twin->text() != datum.text() && customs_.sent_texts.contains(StableHash(twin->text()))))
      continue;
    substitutes.push_back({datum.text(), twin->text()});
  }
  for (const auto& [old, now] : substitutes) memory_.Substitute(example_.session, old, now);
}

// The live record's body, where the example's answer was its record's.
std::optional<std::string> Adaptation::StoredContent() const {
  const SharedEvent& old = old_.target->content;
  const SharedEvent& now = live_.target->content;
  if (!old_.asked->reads || example_.answered->failed || !old || !now || old_.target->keys.empty())
    return std::nullopt;
  const Response& recorded = example_.exchange->response;
  const std::string& content = old->asked->raw.text();
  const bool is_head = old_.route().method == "HEAD";
  const bool shows_it =
      is_head ? FindHeader(recorded.headers, "content-length") == std::to_string(content.size())
              : recorded.status < 300 && recorded.body == PartServed(recorded, content);
  const bool is_plain = !content.empty() || old->asked->route->method == "PUT";
  return shows_it && is_plain && recorded.status != 204 ? std::optional(now->asked->raw.text())
                                                        : std::nullopt;
}

Tree Adaptation::Headers(const Context& context) {
  const Tree& recorded = example_.answered->headers;
  const Asked* old = LastHeaders(old_);
  const Asked* now = LastHeaders(live_);
  const Tree& old_sent = old != nullptr && now != nullptr ? old->headers : Absent();
  const Tree& now_sent = old != nullptr && now != nullptr ? now->headers : Absent();
  Tree headers = Tree::Object();
  for (std::size_t i = 0; i < recorded.size(); ++i) {
    const std::string& name = recorded.keys()[i];
    const Tree& value = recorded.items()[i];
    const Tree& stored = OrAbsent(live_.target->headers)[name];
    const bool is_echo = old_sent[name] == value && (name != "content-type" || StoredContent());
    if (is_echo && (!now_sent[name].absent() || !FamilyOf(name).empty())) {
      headers.Add(name, now_sent[name]);
    } else if (old_.asked->reads && !stored.absent() && !example_.answered->failed &&
               (closeness_ > Closeness::kSame || OrAbsent(old_.target->headers)[name] == value)) {
      headers.Add(name, stored);
    } else {
      Tree made = MakeScalar(value, name, context);
      Recount(made, name);
      headers.Add(name, name == "link" ? Repaged(made.text()) : made);
    }
  }
  if (!old_.asked->reads || example_.answered->failed || live_.target->keys.empty()) return headers;
  for (std::size_t i = 0; i < now_sent.keys().size(); ++i) {
    const std::string& name = now_sent.keys()[i];
    const bool is_metadata = !FamilyOf(name).empty() && old_sent[name].absent();
    // A stored body has the type that it came with.
    if (is_metadata || (name == "content-type" && old_sent[name].absent() && StoredContent()))
      headers.Set(name, now_sent.items()[i]);
  }
  return headers;
}

// The status and the envelope are the example's, and the content is the live record's.
Tree Adaptation::Borrowed(const Tree& core, const Context& context) {
  const Route& route = live_.route();
  const Tree& fields = *live_.asked->fields;
  const Tree& part =
      route.steps.empty() ? Absent() : live_.subject().document()[route.steps.back()];
  if (MainList(core) != nullptr && live_.asked->reads && !part.is_object()) {
    Tree list = Make(core, "", {});
    for (std::size_t i = 0; i < list.keys().size(); ++i) {
      if (list.keys()[i] == old_.route().collection())
        list.Rename(i, std::string(route.collection()));
    }
    return list;
  }
  Tree content = Tree::Object();
  if (made_ != nullptr && !route.ends_in_key()) {
    content = Make(core, "", context);
    for (const std::string& name : old_.asked->fields->keys()) {
      if (fields[name].absent() && NameRoleOf(name) != NameRole::kId) content.Erase(name);
    }
  } else {
    content = part.is_object() ? part : Tree::Object();
    if (live_.target->merged) Merge(content, live_.target->Visible());
    if (content.size() == 0) content = live_.subject().Visible();
    if (content.size() == 0 && fields.size() == 0) return Make(core, "", context);
  }
  if (fields.is_object() && fields.size() > 0) Merge(content, fields);
  return content;
}

Tree Adaptation::Enveloped(const Tree& node, const Tree& core, const Context& context) {
  const bool is_borrowed = closeness_ == Closeness::kBorrowed && !example_.answered->failed;
  if (&node == &core) {
    if (is_borrowed && node.is_object() && node.size() > 0) return Borrowed(core, context);
    const bool is_list = old_.asked->reads && MainList(node) != nullptr && !old_.target->sent;
    return Make(
        node, "",
        is_list || (old_.route().is_procedure && MainList(node) != nullptr && made_ == nullptr)
            ? Context()
            : context);
  }
  Tree made = Tree::Object();
  for (std::size_t i = 0; i < node.size(); ++i) {
    const Tree& child = node.items()[i];
    std::string key = node.keys()[i];
    if (&Core(child) != &core) {
      made.Add(key, Make(child, key, {}));
      continue;
    }
    const bool shows_subject = made_ == nullptr && !live_.chain.empty() && !old_.chain.empty() &&
                               live_.subject().kind == old_.subject().kind;
    if (is_borrowed && node.size() == 1 && !OwnKeys(core).empty() && !shows_subject &&
        live_.route().collection() != old_.route().collection()) {
      const Asked& asked = *live_.asked;
      key = asked.fields != &asked.body && asked.body.is_object()
                ? asked.body.keys().front()
                : Referent(live_.route().collection());
    }
    made.Add(RenamedKey(key, {}), Enveloped(child, core, context));
  }
  return made;
}

std::string Adaptation::WithTimesMoved(std::string_view text, std::string_view name) const {
  return memory_.MoveTimes(text, name, example_, customs_.fixed_times, live_.asked->time);
}

// A recorded test gets its bodies as they were laid out, although their times have moved.
std::string Adaptation::Format(const Tree& body) const {
  const Response& recorded = example_.exchange->response;
  if (closeness_ == Closeness::kSame) {
    std::string text = recorded.body;
    std::size_t done = 0;
    Splice(example_.answered->body, body, text, done);
    if (ParseBody(recorded.headers, text).tree == body) return text;
  }
  return FormatBody(example_.answered->format, body);
}

Response Adaptation::Respond() {
  const Response& recorded = example_.exchange->response;
  const Answered& answered = *example_.answered;
  Response response{recorded.status};
  const Context context =
      answered.failed ? Context() : ContextOf(made_ != nullptr ? *made_ : *old_.target);
  const std::optional<std::string> content =
      closeness_ == Closeness::kSame && renaming_.is_identity() ? std::nullopt : StoredContent();
  const bool is_head = old_.route().method == "HEAD";
  if (content) {
    if (!is_head) response.body = *content;
  } else if (closeness_ == Closeness::kSame && renaming_.is_identity()) {
    response.body = !IsUtf8(recorded.body) ? recorded.body : WithTimesMoved(recorded.body, "");
  } else {
    Tree body = answered.format == "bytes" ? answered.body
                                           : Enveloped(answered.body, Core(answered.body), context);
    if (const std::optional<Field> move = answered.failed ? std::nullopt : world_.MoveOf(live_))
      Relink(body, *move);
    NoteMemberCount();
    if (const auto token = customs_.next_tokens.find(live_.variant);
        has_more_ == true && token != customs_.next_tokens.end() && body.is_object() &&
        body[token->second].absent())
      body.Add(token->second, "0");
    Recount(body, "");
    response.body = body == answered.body ? recorded.body : Format(body);
  }
  if (!is_head && !recorded.body.empty()) renaming_.EquateText(recorded.body, response.body);

  response.headers = TreeToFields(Headers(context));
  if (const auto length = FindHeader(recorded.headers, "content-length"); length && is_head) {
    response.headers.push_back(
        {"content-length", content ? std::to_string(content->size()) : std::string(*length)});
  }
  if (const auto coding = FindHeader(recorded.headers, "content-encoding"))
    response.headers.push_back({"content-encoding", std::string(*coding)});
  SpellLike(recorded.headers, response.headers);
  if (content && response.status == 206) {
    response.status = 200;
    EraseHeader(response.headers, "content-range");
    if (!FindHeader(response.headers, "accept-ranges"))
      response.headers.push_back({"Accept-Ranges", "bytes"});
  }
  Remember();
  return response;
}

}  // namespace tracelore::state::examples

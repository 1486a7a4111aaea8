#include "evaluation/mentions.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/secrets/names.h"
#include "base/text.h"
#include "virtualize/operations/path_templates.h"

namespace tracelore::evaluation {
namespace {

// A time further from its exchange than this is data, not the service's present or an expiry.
constexpr double kPastSeconds = 2 * 86400;
constexpr double kFutureSeconds = 400 * 86400;
// Longer integers do not coincide by chance, so they count as tokens.
constexpr std::size_t kMaxSmallDigits = 6;
constexpr std::size_t kMinTokenBytes = 4;

// What a field's name says. Working it out costs more than all else here, so it is kept.
struct Name {
  std::string text;
  std::string noun;
  bool is_id = false;
  bool is_secret = false;
};

struct Place {
  const Name* name = nullptr;   // Of the field; for a segment of the path, the one before it.
  std::string_view holder;      // The noun of what has the field.
  const Tree* owner = nullptr;  // The object that has the field.
  bool in_list = false;
  bool in_path = false;
};

// Finds known tokens inside longer text, in time that does not grow with their number.
class TokenIndex {
 public:
  void Add(std::string_view token) {
    const std::vector<Span> words = FindWords(token);
    if (words.empty() || token.size() < kMinTokenBytes) return;
    tokens_.emplace(token);
    shapes_[std::string(words.front().In(token))].insert({token.size(), words.front().begin});
  }

  // The longest token whose first word is `word`.
  std::optional<Span> At(std::string_view text, Span word) const {
    const auto shapes = shapes_.find(std::string(word.In(text)));
    if (shapes == shapes_.end()) return std::nullopt;
    for (const auto& [size, offset] : shapes->second) {
      if (offset > word.begin || word.begin - offset + size > text.size()) continue;
      const Span span{word.begin - offset, word.begin - offset + size};
      const bool splits_word = span.end < text.size() && absl::ascii_isalnum(text[span.end]) &&
                               absl::ascii_isalnum(text[span.end - 1]);
      if (!splits_word && tokens_.contains(std::string(span.In(text)))) return span;
    }
    return std::nullopt;
  }

 private:
  absl::flat_hash_set<std::string> tokens_;
  // By first word: the size of each token, and where that word starts in it.
  absl::flat_hash_map<std::string, std::set<std::pair<std::size_t, std::size_t>, std::greater<>>>
      shapes_;
};

// A word of base64 in a link goes on over dashes and underscores.
Span Widened(std::string_view text, Span word) {
  const auto belongs = [&](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  while (word.begin > 0 && belongs(text[word.begin - 1])) --word.begin;
  while (word.end < text.size() && belongs(text[word.end])) ++word.end;
  return word;
}

class Scanner {
 public:
  std::vector<Mention> Scan(const std::vector<Cue>& cues, const std::vector<Subject>& subjects) {
    for (step_ = 0; step_ < cues.size(); ++step_) {
      const Cue& cue = cues[step_];
      subject_ = subjects[cue.operation].noun;
      creates_ = subjects[cue.operation].is_created;
      now_ = std::chrono::duration<double>(cue.exchange->time.time_since_epoch()).count();
      in_request_ = true;
      WalkMessage(cue.request, &Scanner::NoteMentions);
      in_request_ = false;
      WalkMessage(cue.response, &Scanner::NoteIssued);
      WalkMessage(cue.response, &Scanner::NoteMentions);
    }
    return std::move(mentions_);
  }

 private:
  using Visit = void (Scanner::*)(const Tree& leaf, const Place& place);

  const Name& NameOf(std::string_view text) {
    std::unique_ptr<Name>& name = names_[std::string(text)];
    if (!name) {
      name = std::make_unique<Name>(
          Name{std::string(text), NounOf(text), NamesId(text), NamesSecret(text)});
    }
    return *name;
  }

  void WalkMessage(const Tree& message, Visit visit) {
    for (std::size_t i = 0; i < message.size(); ++i) {
      const std::string& part = message.keys()[i];
      if (part == "status" || part == "bytes") continue;
      Walk(message.items()[i], {&NameOf(""), subject_, &message, false, part == "path"}, visit);
    }
  }

  void Walk(const Tree& node, const Place& place, Visit visit) {
    if (node.is_string() || node.is_number()) (this->*visit)(node, place);
    for (std::size_t i = 0; i < node.size(); ++i) {
      Place inner = place;
      inner.in_list = node.is_array();
      // "#text" and the like spell a value, and leave it its name.
      if (node.is_object() && !node.keys()[i].starts_with('#')) {
        // JSON-RPC's id numbers the call.
        if (node.keys()[i] == "id" && !node["jsonrpc"].absent()) continue;
        inner.name = &NameOf(node.keys()[i]);
        inner.owner = &node;
        if (!place.name->noun.empty()) inner.holder = place.name->noun;
      }
      Walk(node.items()[i], inner, visit);
    }
  }

  bool IsSent(std::string_view text) const {
    return std::ranges::all_of(FindWords(text), [&](Span word) {
      return sent_words_.contains(std::string(word.In(text)));
    });
  }

  void Issue(std::string_view token) {
    if (!IsSent(token)) issued_.Add(token);
  }

  // Returns whether the text has any.
  bool IssueRandomParts(std::string_view text) {
    const bool is_compound = text.starts_with('/') || Contains(text, "://") || Contains(text, " ");
    std::size_t done = 0;
    for (Span word : FindWords(text)) {
      if (word.begin < done) continue;
      if (StartsWithUuid(text.substr(word.begin))) {
        word.end = word.begin + kUuidBytes;
      } else if (!LooksRandom(word.In(text)) || IsSent(word.In(text))) {
        continue;
      } else if (!IsHex(word.In(text))) {
        word = is_compound ? Widened(text, word) : Span{0, text.size()};
      }
      Issue(word.In(text));
      done = word.end;
    }
    return done > 0;
  }

  void NoteIssued(const Tree& leaf, const Place& place) {
    const std::string_view text = leaf.text();
    if (place.name->text.starts_with("set-cookie")) {
      const std::string_view pair = text.substr(0, text.find(';'));
      Issue(pair.substr(pair.find('=') + 1));
      return;
    }
    if (text.size() < kMinTokenBytes || (IsDigits(text) && text.size() <= kMaxSmallDigits)) return;
    if (leaf.is_number() && !IsDigits(text)) return;
    const std::vector<Instant> instants = FindInstants(text);
    if (!instants.empty() && (!IsDigits(text) || IsPresent(instants.front()))) return;
    const bool is_one_value = !Contains(text, " ") && !Contains(text, "://");
    if ((place.name->is_secret && is_one_value) ||
        (creates_ && place.name->text == "name" && IsResourceName(text))) {
      Issue(text);
    } else if (!IssueRandomParts(text) && place.name->is_id && is_one_value) {
      // Words in lower case are a name that someone chose.
      if (Lower(text) != text || std::ranges::any_of(text, absl::ascii_isdigit)) Issue(text);
    }
  }

  bool IsPresent(const Instant& instant) const {
    // A recording without times cannot tell.
    return now_ == 0 ||
           (instant.seconds > now_ - kPastSeconds && instant.seconds < now_ + kFutureSeconds);
  }

  void Add(const Tree& leaf, Mark mark, Mention::Form form = Mention::Form::kPlain) {
    mentions_.push_back({&leaf, std::move(mark), step_, in_request_, form});
  }

  void NoteTime(const Tree& leaf, const Place& place, const Instant& instant) {
    const std::string text(instant.span.In(leaf.text()));
    // The service may spell a client's time in its own way.
    const std::int64_t milliseconds = std::llround(1000 * instant.seconds);
    if (in_request_ && shown_times_.contains(text)) {
      Add(leaf, {Mark::Sort::kTime, instant.span});
    } else if (in_request_) {
      sent_times_.insert(milliseconds);
    } else if (IsPresent(instant) && !sent_times_.contains(milliseconds)) {
      shown_times_.insert(text);
      // Two events may share a second in the recording and not in the answers.
      const std::string event = place.name->text + " of " + (*place.owner)["id"].text();
      Add(leaf, {Mark::Sort::kTime, instant.span, event});
    }
  }

  void NoteInteger(const Tree& leaf, const Place& place, Span word) {
    const std::string_view text = leaf.text();
    if (word.In(text).size() > kMaxSmallDigits || text[word.begin] == '0') return;
    // As in /issues/7.json.
    const bool has_extension =
        place.in_path && word.begin == 0 && text.substr(word.end).starts_with('.');
    const bool is_whole = word.In(text) == text || has_extension;
    const Name& name = is_whole ? *place.name : NameOf(NameBefore(text, word.begin));
    if (!is_whole && name.text.empty()) return;
    Mention::Form form = Mention::Form::kInText;
    std::string noun = name.noun.empty() ? std::string(place.holder) : name.noun;
    if (is_whole && !place.in_path) {
      const bool is_result = creates_ && !in_request_ && IsOneOf(name.text, {"params", "result"});
      form = name.is_id || is_result ? Mention::Form::kIdField : Mention::Form::kPlain;
      // "items: 2" is a count.
      if (form == Mention::Form::kPlain && !place.in_list && name.text.ends_with('s'))
        noun = name.text;
    } else if (!in_request_ && place.name->text == "location" && word.end == text.size()) {
      form = Mention::Form::kIdField;
    } else if (name.noun.empty()) {
      noun = subject_;
    }
    Add(leaf, {Mark::Sort::kId, word, std::move(noun)}, form);
  }

  void NoteMentions(const Tree& leaf, const Place& place) {
    const std::string_view text = leaf.text();
    if (leaf.is_number() && text.starts_with('-')) return;
    const std::vector<Instant> instants = FindInstants(text);
    auto instant = instants.begin();
    std::size_t done = 0;
    for (const Span word : FindWords(text)) {
      if (word.begin < done) continue;
      while (instant != instants.end() && instant->span.end <= word.begin) ++instant;
      const std::optional<Span> token = issued_.At(text, word);
      if (token && token->begin >= done) {
        Add(leaf, {Mark::Sort::kToken, *token});
        done = token->end;
        continue;
      }
      if (in_request_) sent_words_.emplace(word.In(text));
      if (instant != instants.end() && instant->span.begin < word.end) {
        if (instant->span.begin >= done) NoteTime(leaf, place, *instant);
        done = instant->span.end;
      } else if (IsDigits(word.In(text))) {
        NoteInteger(leaf, place, word);
      }
    }
  }

  std::size_t step_ = 0;
  bool in_request_ = false;
  bool creates_ = false;
  double now_ = 0;
  std::string_view subject_;

  absl::flat_hash_map<std::string, std::unique_ptr<Name>> names_;
  absl::flat_hash_set<std::string> sent_words_;
  absl::flat_hash_set<std::int64_t> sent_times_;
  absl::flat_hash_set<std::string> shown_times_;
  TokenIndex issued_;
  std::vector<Mention> mentions_;
};

}  // namespace

std::vector<Mention> FindMentions(const std::vector<Cue>& cues,
                                  const std::vector<Subject>& subjects) {
  return Scanner().Scan(cues, subjects);
}

}  // namespace tracelore::evaluation

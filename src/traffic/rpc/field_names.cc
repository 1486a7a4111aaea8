#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include <span>
#include "base/text.h"
#include "traffic/rpc/layout.h"

namespace tracelore::rpc {
namespace {

// Smaller numbers are alike by chance, as a page's size and a priority are.
constexpr std::size_t kTellingDigits = 4;
// A value in more places than this says nothing, and its pairs would be many.
constexpr std::size_t kMaxPlacesOfValue = 64;

struct Place {
  Layout* field;
  const Layout* message;
  std::string key;
  std::string method;
  bool is_sent;
  std::set<std::string> values;  // Of calls that succeeded. A text starts with a quote.
};

using Pair = std::pair<std::size_t, std::size_t>;

// "note" for CreateNote, and for Create of NoteService.
std::string NounOf(const std::string& method) {
  const std::size_t slash = method.rfind('/');
  std::vector<std::string> words = Words(method.substr(slash + 1));
  words.erase(std::ranges::find_if(words,
                                   [](const std::string& word) {
                                     return IsOneOf(word, {"by", "for", "to", "from"});
                                   }),
              words.end());
  if (words.size() < 2) words = Words("record " + method.substr(0, slash));
  std::erase_if(words, [](const std::string& word) { return IsOneOf(word, {"service", "api"}); });
  std::string noun = words.empty() ? "record" : words.back();
  if (noun.ends_with('s') && !noun.ends_with("ss") && !noun.ends_with("us")) noun.pop_back();
  return noun;
}

bool IsAboutMany(const std::string& method) {
  return method.ends_with('s') || HasWord(method.substr(method.rfind('/') + 1),
                                          {"list", "search", "stream", "query", "watch", "all"});
}

// As seconds or milliseconds since 1970 are, in this century.
bool IsTime(const Place& place) {
  return !place.values.empty() && std::ranges::all_of(place.values, [](const std::string& value) {
    return (value.size() == 10 || value.size() == 13) && (value[0] == '1' || value[0] == '2');
  });
}

class Namer {
 public:
  explicit Namer(const std::vector<Sample>& samples) {
    for (const Sample& sample : samples) Note(sample);
    classes_.resize(places_.size());
    std::iota(classes_.begin(), classes_.end(), 0);
  }

  void Run() {
    JoinBySharedValues();
    for (const auto& [pair, is_echo] : echoes_) {
      if (is_echo && places_[pair.first].key == places_[pair.second].key && IsAlone(pair.first))
        Join(pair.first, pair.second);
    }
    for (const auto& [pair, is_echo] : echoes_) {
      if (is_echo && !IsFirstOfRecord(pair.second)) Join(pair.first, pair.second);
    }
    JoinLoneKeys();
    Name();
    FindListsOfOne();
  }

 private:
  using Shown = std::map<std::size_t, std::set<std::string>>;

  void Note(const Sample& sample) {
    answers_[sample.method] = sample.response_layout;
    Shown sent;
    Shown answered;
    Walk(*sample.request_layout, sample.request, sample.method, true, sent);
    Walk(*sample.response_layout, sample.response, sample.method, false, answered);
    if (sample.response.absent()) return;
    for (const Shown* shown : {&sent, &answered}) {
      for (const auto& [place, values] : *shown) {
        places_[place].values.insert(values.begin(), values.end());
      }
    }
    for (const auto& [from, asked] : sent) {
      for (const auto& [to, given] : answered)
        echoes_.try_emplace({from, to}, true).first->second &= asked == given;
    }
  }

  void Walk(Layout& layout, const Tree& value, const std::string& method, bool is_sent,
            Shown& shown) {
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (value.is_array()) {
        Walk(layout, value.items()[i], method, is_sent, shown);
        continue;
      }
      const Tree& member = value.items()[i];
      Layout& field = layout.fields[value.keys()[i]];
      const auto [place, is_new] = index_.emplace(&field, places_.size());
      if (is_new) places_.push_back({&field, &layout, value.keys()[i], method, is_sent});
      for (const Tree& item :
           member.is_array() ? std::span(member.items()) : std::span(&member, 1)) {
        if (item.is_scalar())
          shown[place->second].insert((item.is_string() ? "\"" : "") + item.text());
      }
      Walk(field, member, method, is_sent, shown);
    }
  }

  bool IsAlone(std::size_t place) const { return places_[place].message->fields.size() == 1; }
  // Where a new record's key mostly stands, which a first key and a first amount share by chance.
  bool IsFirstOfRecord(std::size_t place) const {
    return places_[place].key == "1" && !IsAlone(place);
  }

  // Two fields of one message never share a name.
  bool Join(std::size_t a, std::size_t b) {
    const auto [kept, gone] = std::minmax({classes_[a], classes_[b]});
    if (kept == gone || places_[a].field->fields.empty() != places_[b].field->fields.empty())
      return false;
    std::set<const Layout*> messages;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      if ((classes_[i] == kept || classes_[i] == gone) &&
          !messages.insert(places_[i].message).second)
        return false;
    }
    std::ranges::replace(classes_, gone, kept);
    return true;
  }

  // Fields under one number are the same, in two messages of one type.
  void JoinTypes(const Layout& a, const Layout& b) {
    std::vector<Pair> pairs;
    for (const auto& [key, field] : a.fields) {
      const auto twin = b.fields.find(key);
      if (twin == b.fields.end() || !index_.contains(&field) || !index_.contains(&twin->second))
        continue;
      if (field.is_text != twin->second.is_text) return;
      pairs.emplace_back(index_.at(&field), index_.at(&twin->second));
    }
    for (const auto& [one, other] : pairs) {
      const bool is_list = places_[one].field->is_list || places_[other].field->is_list;
      if (!Join(one, other) && classes_[one] != classes_[other]) continue;
      places_[one].field->is_list = places_[other].field->is_list = is_list;
      JoinTypes(*places_[one].field, *places_[other].field);
    }
  }

  void JoinBySharedValues() {
    std::map<std::string_view, std::vector<std::size_t>> holders;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      for (const std::string& value : places_[i].values) {
        if (value.size() >= (value.starts_with('"') ? 2 : kTellingDigits))
          holders[value].push_back(i);
      }
    }
    std::map<Pair, int> shared;
    for (const auto& [value, all] : holders) {
      for (std::size_t i = 0; i < all.size() && all.size() <= kMaxPlacesOfValue; ++i) {
        for (std::size_t j = 0; j < i; ++j) ++shared[{all[j], all[i]}];
      }
    }
    std::vector<std::pair<Pair, int>> ranked(shared.begin(), shared.end());
    std::ranges::stable_sort(ranked, std::greater(), [&](const auto& entry) {
      return std::pair(entry.second,
                       places_[entry.first.first].key == places_[entry.first.second].key);
    });
    for (const auto& [pair, count] : ranked) Join(pair.first, pair.second);
    // For each two messages, how many fields they share under one number; below zero if any
    // differs.
    std::map<Pair, int> agreement;
    for (const auto& [pair, count] : ranked) {
      if (classes_[pair.first] != classes_[pair.second]) continue;
      const auto first_of = [&](std::size_t place) {
        return index_.at(&places_[place].message->fields.begin()->second);
      };
      int& fields = agreement[std::minmax({first_of(pair.first), first_of(pair.second)})];
      fields = fields >= 0 && places_[pair.first].key == places_[pair.second].key ? fields + 1 : -1;
    }
    for (const auto& [pair, fields] : agreement) {
      const Place& a = places_[pair.first];
      const Place& b = places_[pair.second];
      if (fields < (a.is_sent || b.is_sent
                        ? std::min<int>(2, static_cast<int>(std::max(a.message->fields.size(),
                                                                     b.message->fields.size())))
                        : 1))
        continue;
      JoinTypes(*a.message, *b.message);
      if (index_.contains(a.message) && index_.contains(b.message) &&
          a.message->is_list == b.message->is_list)
        Join(index_.at(a.message), index_.at(b.message));
    }
  }

  // A small number that a call sends first, and that its answer does not repeat, as in a delete.
  void JoinLoneKeys() {
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const Place& place = places_[i];
      if (!place.is_sent || place.key != "1" || place.values.empty() ||
          std::ranges::count(classes_, classes_[i]) > 1)
        continue;
      for (std::size_t j = 0; j < i; ++j) {
        const Place& earlier = places_[j];
        if (!earlier.is_sent && earlier.key == "1" &&
            NounOf(earlier.method) == NounOf(place.method) && !IsAboutMany(place.method) &&
            std::ranges::includes(earlier.values, place.values) && Join(i, j))
          break;
      }
    }
  }

  // Its values are the service's, and calls begin with them, or it is all that some call sends.
  bool NamesRecords(std::size_t first) const {
    for (std::size_t i = first + 1; i < places_.size(); ++i) {
      const Place& place = places_[i];
      if (classes_[i] != first || !place.is_sent || place.field->is_list ||
          !place.field->fields.empty())
        continue;
      if (place.key == "1" &&
          (!places_[first].is_sent || (IsAlone(i) && !IsAboutMany(place.method))))
        return true;
    }
    return false;
  }

  // A record's own key is `id` or `name`, and another's is NOUN_id.
  std::string KeyName(std::size_t index) const {
    const Place& place = places_[index];
    const Place& first = places_[classes_[index]];
    const bool is_own = (place.key == first.key || place.key == "1") &&
                        (NounOf(place.method) == NounOf(first.method) ||
                         (!place.is_sent && place.key == first.key) ||
                         (IsAlone(index) && !IsAboutMany(place.method)));
    const std::string role =
        first.field->is_text &&
                (first.is_sent || (!first.values.empty() && Contains(*first.values.begin(), "s/")))
            ? "name"
            : "id";
    return is_own || (first.is_sent && NounOf(place.method) == NounOf(first.method))
               ? role
               : NounOf(first.method) + "_" + role;
  }

  void Name() {
    std::map<std::string, int> uses;
    const auto unique = [&](const std::string& name) {
      return ++uses[name] == 1 ? name : fmt::format("{}_{}", name, uses[name]);
    };
    std::set<std::pair<const Layout*, std::string>> keys;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const Place& place = places_[i];
      std::string& name = place.field->name;
      if (NamesRecords(classes_[i])) {
        name = KeyName(i);
        if (!keys.emplace(place.message, name).second)
          name = fmt::format("f{}_{}", place.key, name);
      } else {
        name = classes_[i] != i
                   ? places_[classes_[i]].field->name
                   : unique(!place.field->fields.empty() && place.field->is_list ? "items"
                            : IsTime(place)                                      ? "time"
                                                                                 : "f" + place.key);
      }
    }
  }

  // Where each recorded list had one record, only the method's name shows that it is a list.
  void FindListsOfOne() {
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const Place& place = places_[i];
      if (place.is_sent || classes_[i] == i || !IsOneOf(place.field->name, {"id", "name"}) ||
          !HasWord(place.method.substr(place.method.rfind('/') + 1), {"list", "search", "stream"}))
        continue;
      Layout& answer = *answers_.at(place.method);
      if (place.message == &answer && std::ranges::none_of(answer.fields, [](const auto& field) {
            return field.second.is_list && !field.second.fields.empty();
          }))
        answer.is_list = true;
      for (auto& [key, field] : answer.fields)
        field.is_list |= &field == place.message && !answer.is_list;
    }
  }

  std::map<std::string, Layout*> answers_;  // By method.
  std::vector<Place> places_;
  std::map<const Layout*, std::size_t> index_;
  std::map<Pair, bool> echoes_;  // Whether a field of the answer always repeats one of the request.
  std::vector<std::size_t> classes_;  // The first place of each one's class.
};

}  // namespace

void NameFields(const std::vector<Sample>& samples) {
  Namer(samples).Run();
  NamePagingFields(samples);
}

}  // namespace tracelore::rpc

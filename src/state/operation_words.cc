#include "state/operation_words.h"

#include "base/text.h"
#include "state/values/fields.h"
#include "virtualize/lexicon.h"
#include "virtualize/operations/interaction.h"

namespace tracelore::state {
namespace {

// The name of the procedure, or else the last segment that is a word.
std::vector<std::string> OwnWords(const Operation& operation) {
  for (const Operation::Qualifier& qualifier : operation.qualifiers()) {
    if (qualifier.steps.front() != "query" || qualifier.value)
      return Words(qualifier.value.value_or(qualifier.steps.back()));
  }
  const std::vector<std::string>& segments = operation.segments();
  if (const std::size_t colon = segments.back().find("}:"); colon != std::string::npos)
    return Words(segments.back().substr(colon));
  const auto word = std::find_if(
      segments.rbegin(), segments.rend(),
      [](const std::string& segment) { return !segment.empty() && !segment.starts_with('{'); });
  if (word == segments.rend()) return {};
  std::vector<std::string> words = Words(*word);
  if (words.size() > 1 && IsOneOf(words.back(), lexicon::kPageExtensions)) words.pop_back();
  // As in /lease/grant, where the noun has a segment of its own.
  if (words.size() == 1 && !operation.is_on_collection() &&
      IntentOfWord(words[0]) != Intent::kUnclear && word + 1 != segments.rend()) {
    for (const std::string& noun : Words(*(word + 1))) words.push_back(noun);
  }
  return words;
}

}  // namespace

Intent IntentOf(const Operation& operation) {
  if (operation.method() == "DELETE") return Intent::kRemove;
  if (operation.is_on_collection()) return Intent::kUnclear;
  if (IntentOfWord(Join(OwnWords(operation), "")) == Intent::kSignOut) return Intent::kSignOut;
  const std::vector<std::string> words = OwnWords(operation);
  for (const std::string& word : words) {
    if (IntentOfWord(word) != Intent::kUnclear) return IntentOfWord(word);
  }
  return words.size() > 1 && IsOneOf(words[0], lexicon::kLeadingReadVerbs) ? Intent::kRead
                                                                           : Intent::kUnclear;
}

std::vector<std::string> Nouns(const Operation& operation) {
  std::vector<std::string> nouns;
  std::vector<std::string> words = OwnWords(operation);
  // In sale.order.confirm the last word is a verb, whether known or not.
  const auto& qualifiers = operation.qualifiers();
  const std::string procedure = qualifiers.empty() ? "" : qualifiers.back().value.value_or("");
  if (std::ranges::count(procedure, '.') > 1 &&
      Words(procedure.substr(procedure.rfind('.'))).size() == 1)
    words.pop_back();
  for (const std::string& word : words) {
    if ((operation.is_on_collection() || IntentOfWord(word) == Intent::kUnclear) &&
        !IsOneOf(word, lexicon::kFillerWords))
      nouns.push_back(Referent(word));
  }
  return nouns;
}

bool OnlyReads(const Operation& operation) {
  if (operation.method() != "POST") return IsSafeMethod(operation.method());
  // POST /messages/7/read is a change.
  const std::vector<std::string> words = OwnWords(operation);
  const bool may_change = HasWord(Join(words, " "), {"or", "and", "select"}) ||
                          (HasWord(Join(words, " "), {"scan"}) && operation.qualifiers().empty()) ||
                          (words.size() <= 2 && Contains(operation.name(), "}") &&
                           HasWord(Join(words, " "), lexicon::kReadVerbsThatMark));
  return IntentOf(operation) == Intent::kRead && !may_change && !EndsInVariable(operation);
}

bool SignsIn(const Operation& operation) {
  const std::string name = Join(OwnWords(operation), "");
  return std::ranges::any_of(lexicon::kSignInParts,
                             [&](std::string_view word) { return Contains(name, word); });
}

bool Assigns(const Operation& operation) {
  return HasWord(Join(OwnWords(operation), " "), lexicon::kAssignVerbs);
}

bool EndsInPlural(const Operation& operation) {
  const std::vector<std::string> words = OwnWords(operation);
  return !EndsInVariable(operation) && !words.empty() && words.back().ends_with('s');
}

bool EndsInVariable(const Operation& operation) {
  const std::vector<std::string>& segments = operation.segments();
  if (Contains(segments.back(), "}:")) return false;
  return segments[segments.size() - (segments.size() > 1 && segments.back().empty() ? 2 : 1)]
      .starts_with('{');
}

std::string Label(const Operation& operation) {
  std::vector<std::string> words = OwnWords(operation);
  if (EndsInVariable(operation) && !words.empty()) words.back() = Referent(words.back());
  if (operation.method() != "POST" ||
      (operation.qualifiers().empty() && IntentOf(operation) == Intent::kUnclear)) {
    words.insert(words.begin(), Lower(operation.method()));
  }
  for (const Operation::Qualifier& qualifier : operation.qualifiers()) {
    if (qualifier.steps.front() == "query" && !qualifier.value)
      words.push_back(Normalised(qualifier.steps.back()));
  }
  return words.empty() ? "post" : Join(words, "_");
}

}  // namespace tracelore::state

#include "virtualize/operations/verbs.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/rpc/codec.h"
#include "virtualize/lexicon.h"

namespace tracelore {
namespace {

// Verbs that change something, and say nothing of records.
bool IsAction(const std::string& word) { return IsOneOf(word, lexicon::kActionVerbs); }

bool IsWriteVerb(const std::string& word) {
  return IsAction(word) || IntentOfWord(word) > Intent::kRead;
}

// Others are nouns too, as in /store/orders, so they count only at the end of a path.
bool IsOnlyAVerb(const std::string& word) {
  return IntentOfWord(word) >= Intent::kRemove || IsOneOf(word, lexicon::kVerbsThatAreNoNouns);
}

// Without the past, as in /deleted.
std::vector<std::string> PresentWords(std::string_view name) {
  std::vector<std::string> words = Words(name);
  if (words.size() > 1 && IsOneOf(words.back(), lexicon::kPageExtensions)) words.pop_back();
  for (std::string& word : words) {
    if (word.ends_with("ed") || word.ends_with("es")) word.clear();
  }
  return words;
}

// That of a procedure's name: its first verb.
Intent IntentOfName(std::string_view name) {
  for (const std::string& word : PresentWords(name)) {
    if (IsAction(word)) return Intent::kChange;
    if (IntentOfWord(word) != Intent::kUnclear) return IntentOfWord(word);
  }
  return IsOneOf(Lower(name), {"post", "mkdirs"}) ? Intent::kCreate : Intent::kUnclear;
}

// As in "ListUsers", "users.list" and "GETFILESTATUS", but not "AssociateAccessList" or "getset".
bool NameSaysRead(std::string_view name) {
  static const RE2 read(
      "(get|list|describe)[a-z]*|head|open|ping|status|check|help|parse|download|export|browse|"
      "display|details?|index|preview|validate|identify|version|stats|health|history|opensearch");
  static const RE2 also_writes("get(set|del|ex|(and|or)(set|del|create|add|update|incr|remove).*)");
  name = name.substr(0, name.find_last_not_of('"') + 1);
  const std::string_view last = name.substr(name.find_last_of("./:#") + 1);
  std::vector<std::string> words = Words(last);
  if (words.size() > 1 && IsOneOf(words[0], {"batch", "admin"})) words.erase(words.begin());
  if (words.empty() || RE2::FullMatch(Join(words, ""), also_writes)) return false;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (IsOneOf(words[i - 1], {"and", "or"}) && IsWriteVerb(words[i])) return false;
  }
  if (IntentOfWord(words[0]) == Intent::kRead || RE2::FullMatch(words[0], read)) return true;
  // In lower case, the verb may follow its subject, as in "user_list".
  return Lower(last) == last && std::ranges::none_of(words, IsWriteVerb) &&
         std::ranges::any_of(words, [](const std::string& word) {
           return IsOneOf(word, lexicon::kTrailingReadVerbs);
         });
}

bool NamesProcedure(const std::string& name) {
  static const RE2 selector(
      "(?i)_?(action|act|op|operation|cmd|command|method|do|task|func|function|fn|verb|call|"
      "x-(http-)?method(-override)?|x-amz-target|soapaction)");
  return RE2::FullMatch(name, selector);
}

void AddMembers(const Tree& tree, std::vector<Field>& fields) {
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const Tree& item = tree.items()[i];
    if (tree.is_array()) AddMembers(item, fields);
    if (tree.is_object() && item.is_scalar()) fields.push_back({tree.keys()[i], item.text()});
  }
}

// Those of the query, and the outermost of a body. Any other body counts as a `query`.
std::vector<Field> ParametersOf(const Request& request) {
  std::vector<Field> fields = ParseForm(request.query());
  if (request.body.empty()) return fields;
  if (const std::optional<Tree> json = ParseJson(request.body)) {
    AddMembers(*json, fields);
  } else {
    std::ranges::move(ParseForm(request.body), std::back_inserter(fields));
    fields.push_back({"query", request.body});
  }
  return fields;
}

// Unclear unless a parameter or a header names the procedure. No list of verbs is whole, so one
// that does not say that it reads counts as a change.
Intent IntentOfProcedure(const Request& request) {
  Intent intent = Intent::kUnclear;
  for (const std::vector<Field>& fields : {ParametersOf(request), request.headers}) {
    for (const auto& [name, value] : fields) {
      if (NamesProcedure(name) && std::ranges::any_of(value, absl::ascii_isalpha))
        intent = std::max(intent, NameSaysRead(value) ? Intent::kRead : Intent::kChange);
    }
  }
  return intent;
}

// As in /SET/a/b, where a path spells a command of a key-value store.
bool IsStoreCommand(const std::vector<std::string>& segments) {
  static const RE2 command(
      "(?i)[hmp]?set(nx|ex|bit|range)?|hmset|get(set|del|ex)|h?(incr|decr)(by(float)?)?|[hx]?del|"
      "unlink|append|b?[lrs]pop|[lr]pushx?|l(set|rem|trim|insert|move)|[szx]add|pfadd|[sz]rem|"
      "zincrby|zpop(min|max)|p?expire(at)?|persist|rename(nx)?|flush(all|db)|eval(sha)?|publish");
  const std::string& first = segments.front();
  return RE2::FullMatch(first, command) &&
         (segments.size() > 2 || std::ranges::none_of(first, absl::ascii_islower));
}

// As in /sendsms and /reset-password, but not /sender or /start-page.
bool IsVerbWithObject(const std::string& glued) {
  static const RE2 phrase(
      "((re)?send|post|create|add|update|set|save|reset|clear|flush|cancel|make|place|submit|del)"
      "(all|sms|text|e?mail|message|msg|code|otp|notification|invite|user|account|password|item|"
      "order|payment|comment|record|file|data|db|cache|config|state|value|tocart)s?");
  return RE2::FullMatch(glued, phrase);
}

// These name a page as well, as in /blog/archive, so they count only after an id.
bool ActsOnRecord(const std::string& word) { return IsOneOf(word, lexicon::kActionsThatAreNouns); }

bool EndSaysWrite(const std::string& segment, const std::string& before) {
  // Of a name such as "chat.postMessage", the method.
  static const RE2 dotted(R"(.*\.([a-z]+[A-Z]\w*))");
  if (std::string method; RE2::FullMatch(segment, dotted, &method)) return !NameSaysRead(method);
  const std::vector<std::string> words = PresentWords(segment.substr(segment.rfind(':') + 1));
  if (words.empty()) return false;
  const bool is_camel = Lower(segment) != segment;
  const bool follows_id = std::ranges::any_of(before, absl::ascii_isdigit) &&
                          !(before.starts_with('v') && IsDigits(before.substr(1)));
  const bool is_method = words.size() == 2 && Contains(segment, ".");
  return (IsWriteVerb(words.front()) && (words.size() == 1 || is_camel)) ||
         IsVerbWithObject(Join(words, "")) ||
         (is_method && (IsWriteVerb(words.back()) || ActsOnRecord(words.back()))) ||
         (words.size() == 1 && ActsOnRecord(words[0]) && (follows_id || Contains(segment, ":")));
}

bool PathSaysWrite(const Request& request) {
  std::vector<std::string> segments = PathSegments(request.path());
  if (segments.size() > 1 && segments.back().empty()) segments.pop_back();
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const std::vector<std::string> words =
        PresentWords(segments[i].substr(segments[i].rfind(':') + 1));
    if (words.empty() || IntentOfWord(words.front()) == Intent::kRead) continue;
    // These show a form, unless they bring its values.
    if (words.size() == 1 && IsOneOf(words[0], {"new", "edit"}) && request.query().empty())
      continue;
    if (IsOnlyAVerb(words.front()) || (words.size() == 2 && IsOnlyAVerb(words.back())) ||
        IntentOfWord(Join(words, "")) == Intent::kSignOut ||
        (i + 1 == segments.size() && EndSaysWrite(segments[i], i > 0 ? segments[i - 1] : "")))
      return true;
  }
  return !segments.empty() && IsStoreCommand(segments);
}

// In SQL, SPARQL or GraphQL. A search for "drop shipping" or "update notes" is none.
bool IsWritingStatement(const std::string& text) {
  static const RE2 statement(
      R"((?is)(^|[;()]|\*/|\n)\s*()"
      R"((drop|create|alter|truncate|rename|optimize|attach|detach)\s+((or\s+replace|temp\w*|)"
      R"(unique|)"
      R"(materialized|continuous|retention)\s+)*(table|database|schema|index|view|user|role|)"
      R"(measurement|series|policy|query|function|procedure|trigger|sequence|graph|keyspace)\b|)"
      R"((insert|replace|upsert|merge)\s+(\w+\s+){0,2}(into|overwrite)\s|(insert|)"
      R"(delete)\s+(data\s*)?\{|)"
      R"(delete\s+(\w+\s+)?(from|where)\s|update\s+\S+\s+(\w+\s+){0,2}set\s|)"
      R"(truncate\s+\S+\s*(;|$)|)"
      R"((grant|revoke)\s.*\s(to|from)\s|kill\s+(query|mutation)\s|(call|exec|execute)\s+[\w.]+\(|)"
      R"(select\s.*\sinto\s.*\bfrom\s|select\s.*\sinto\s+outfile\s)|)"
      R"((^|[}\n])\s*mutation\s*(\w+\s*)?[({@])",
      RE2::Latin1);
  return RE2::PartialMatch(text, statement);
}

bool ParameterSaysWrite(const Field& parameter) {
  static const RE2 mutation(R"(^\s*mutation\b)");
  const auto& [name, value] = parameter;
  if (IsWritingStatement(value) || (name == "query" && RE2::PartialMatch(value, mutation)))
    return true;
  // These choose a view as often as a procedure.
  if (IsOneOf(Lower(name), lexicon::kModeFields))
    return IntentOfName(value) > Intent::kRead || ActsOnRecord(Lower(value));
  const std::vector<std::string> words = PresentWords(name);
  return words.size() == 1 && (IsOnlyAVerb(words[0]) || words[0] == "reset") &&
         !IsOneOf(Lower(value), {"false", "no", "0"});
}

}  // namespace

Intent IntentOfWord(const std::string& word) {
  if (IsOneOf(word, lexicon::kReadVerbs)) {
    return Intent::kRead;
  }
  if (IsOneOf(word, lexicon::kCreateVerbs)) return Intent::kCreate;
  if (IsOneOf(word, lexicon::kStoreVerbs)) return Intent::kStore;
  if (IsOneOf(word, lexicon::kChangeVerbs)) return Intent::kChange;
  if (IsOneOf(word, lexicon::kSignOutVerbs)) return Intent::kSignOut;
  const bool removes = word.starts_with("delete") || word.starts_with("remove") ||
                       IsOneOf(word, lexicon::kRemoveVerbs);
  return removes ? Intent::kRemove : Intent::kUnclear;
}

bool SaysWrite(const Request& request) {
  // Every remote call is a POST, so only its name can tell.
  if (rpc::IsPlainCall(request.headers)) {
    const std::string name = PathSegments(request.path()).back();
    const std::vector<std::string> words = Words(name);
    return !NameSaysRead(name) &&
           (words.empty() || !IsOneOf(words[0], lexicon::kLeadingReadVerbs) ||
            std::ranges::any_of(words, IsWriteVerb));
  }
  return !IsSafeMethod(request.method) || IntentOfProcedure(request) > Intent::kRead ||
         PathSaysWrite(request) || std::ranges::any_of(ParametersOf(request), ParameterSaysWrite);
}

bool SaysRead(const Request& request) {
  return IntentOfProcedure(request) == Intent::kRead ||
         IntentOfName(PathSegments(request.path()).back()) == Intent::kRead;
}

}  // namespace tracelore

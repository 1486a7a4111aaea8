#include "standin/templates/helpers.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "standin/stubs/java_forms.h"
#include "standin/stubs/json_path.h"
#include "standin/stubs/matcher.h"
#include "standin/stubs/stub.h"
#include "standin/stubs/xml_path.h"

namespace tracelore::handlebars {
namespace {

using In = const Invocation&;

constexpr double kLongestRange = 100'000;

double NumberOr(const Tree& value, double otherwise) {
  // Beyond this, a double is no whole number of a known size.
  constexpr double kLargest = 9e15;
  return std::clamp(ParseNumber(Shown(value)).value_or(otherwise), -kLargest, kLargest);
}

Tree OrDefault(const Tree& found, In in) {
  return found.absent() || found == Tree::Null() ? in.options["default"] : found;
}

Tree AtJsonPath(In in) {
  const bool is_parsed = in[0].is_container() && in[0].text().empty();
  const std::optional<Tree> document = is_parsed ? in[0] : ParseJson(in.Text(0));
  const std::optional<JsonPath> path = JsonPath::Parse(in.Text(1));
  const Tree found = document && path ? path->Evaluate(*document) : Tree();
  return OrDefault(
      found.is_number() ? Tree(Tree::Kind::kNumber, AsJavaNumber(found.text())) : found, in);
}

Tree AtXmlPath(In in) {
  const auto path = XmlPath::Parse((in.name == "soapXPath" ? "/Envelope/Body" : "") + in.Text(1));
  const std::vector<std::string> found =
      path ? path->Evaluate(in.Text(0)) : std::vector<std::string>();
  return OrDefault(found.empty() ? Tree() : Several(found), in);
}

Tree FormData(In in) {
  Tree form = Tree::Object();
  const bool decodes = in.options["urlDecode"].is_true();
  for (const auto& [name, value] : ParseForm(
           decodes ? in.Text(0) : ReplaceAll(ReplaceAll(in.Text(0), "%", "%25"), "+", "%2B"))) {
    Tree* const known = form.Find(name);
    known != nullptr ? known->Push(value) : form.Add(name, Several({value}));
  }
  return form;
}

// With a third argument, the groups; otherwise the match.
Tree RegexExtract(In in) {
  const auto regex = ReadRegex(in[1], "");
  const std::string text = in.Text(0);
  std::vector<re2::StringPiece> groups(regex.ok() ? 1 + (*regex)->NumberOfCapturingGroups() : 0);
  if (!regex.ok() || !(*regex)->Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(),
                                      static_cast<int>(groups.size())))
    return in.options["default"];
  return in[2].absent() ? Tree(std::string(groups[0]))
                        : Tree::Strings({groups.begin() + 1, groups.end()});
}

Tree RandomValue(In in) {
  const std::string type = in.options["type"].text();
  const std::string letters = "abcdefghijklmnopqrstuvwxyz";
  const std::string digits = "0123456789";
  const std::string alphabet = type == "NUMERIC"       ? digits
                               : type == "HEXADECIMAL" ? digits + "abcdef"
                               : type == "ALPHABETIC"  ? letters
                                                       : letters + digits;
  std::string text(
      static_cast<std::size_t>(std::clamp(NumberOr(in.options["length"], 36), 0.0, kLongestRange)),
      ' ');
  for (char& c : text) c = alphabet[in.random() % alphabet.size()];
  if (type == "UUID") text = IdOf(std::to_string(in.random()));
  return in.options["uppercase"].is_true() ? absl::AsciiStrToUpper(text) : text;
}

Tree RandomNumber(In in) {
  constexpr double kSpan = 1e9;
  const double lower =
      NumberOr(in.options["lower"], std::min(0.0, NumberOr(in.options["upper"], 1) - 1));
  const double upper = NumberOr(in.options["upper"], lower + kSpan);
  const double drawn = lower + (upper - lower) * std::generate_canonical<double, 53>(in.random);
  return in.name == "randomInt" ? Tree::Int(std::llround(std::floor(drawn))) : Tree::Number(drawn);
}

Tree PickRandom(In in) {
  const std::vector<Tree>& choices = in[0].is_array() ? in[0].items() : in.arguments;
  return choices.empty() ? Tree() : choices[in.random() % choices.size()];
}

Tree Date(In in) {
  std::optional<Time> time =
      in.name == "now" || in.arguments.empty() ? in.now : ParseJavaTime(in.Text(0), "");
  if (time && in.options["offset"].is_string()) time = Shifted(*time, in.options["offset"].text());
  const Tree& format = in.options["format"].absent() ? in[1] : in.options["format"];
  return time ? Tree(FormatJavaTime(*time, format.text(), in.options["timezone"].text())) : Tree();
}

Tree ParseDate(In in) {
  std::optional<Time> time = ParseJavaTime(in.Text(0), in.options["format"].text());
  if (time && in.name == "truncateDate") time = Truncated(*time, in.Text(1));
  return time ? Tree(FormatTimestamp(*time)) : Tree();
}

Tree Math(In in) {
  const double a = NumberOr(in[0], 0);
  const double b = NumberOr(in[2], 0);
  const std::string op = in.Text(1);
  const double result = op == "+"   ? a + b
                        : op == "-" ? a - b
                        : op == "/" ? a / b
                        : op == "%" ? std::fmod(a, b)
                                    : a * b;
  // Java computes in decimals, so 0.1 and 0.2 make 0.3.
  return std::isfinite(result) ? Tree(Tree::Kind::kNumber, fmt::format("{:.15g}", result)) : Tree();
}

Tree Range(In in) {
  Tree numbers = Tree::Array();
  const auto first = std::llround(NumberOr(in[0], 0));
  const auto last = std::min(std::llround(NumberOr(in[1], 0)), first + std::llround(kLongestRange));
  for (auto number = first; number <= last; ++number) numbers.Push(Tree::Int(number));
  return numbers;
}

Tree Compare(In in) {
  const std::optional<double> a = ParseNumber(in.Text(0));
  const std::optional<double> b = ParseNumber(in.Text(1));
  // As in WireMock, the values of a parameter are a list, which equals no text.
  const bool is_same = in.Text(0) == in.Text(1) && in[0].is_array() == in[1].is_array();
  if (in.name == "eq" || in.name == "neq") return Tree::Bool(is_same == (in.name == "eq"));
  const std::partial_ordering order = a && b ? *a <=> *b : in.Text(0) <=> in.Text(1);
  return Tree::Bool(std::is_eq(order) ? in.name.ends_with('e')
                                      : std::is_gt(order) == in.name.starts_with('g'));
}

Tree Has(In in) {
  const auto is_it = [&](const Tree& item) { return Shown(item) == in.Text(1); };
  return Tree::Bool(in[0].is_array() ? std::ranges::any_of(in[0].items(), is_it)
                                     : Contains(in.Text(0), in.Text(1)));
}

Tree MatchesRegex(In in) {
  const auto regex = ReadRegex(in[1], "");
  return Tree::Bool(regex.ok() && RE2::FullMatch(in.Text(0), **regex));
}

Tree Base64(In in) {
  if (in.options["decode"].is_true()) return DecodeBase64(in.Text(0)).value_or("");
  const std::string encoded = EncodeBase64(in.Text(0));
  return in.options["padding"] == Tree::Bool(false) ? ReplaceAll(encoded, "=", "") : encoded;
}

Tree UrlEncode(In in) {
  return in.options["decode"].is_true() ? PercentDecode(ReplaceAll(in.Text(0), "+", " "))
                                        : ReplaceAll(PercentEncode(in.Text(0)), "%20", "+");
}

Tree Substring(In in) {
  const std::string text = in.Text(0);
  const auto size = static_cast<double>(text.size());
  const double first = std::clamp(NumberOr(in[1], 0), 0.0, size);
  return text.substr(
      static_cast<std::size_t>(first),
      static_cast<std::size_t>(std::clamp(NumberOr(in[2], size), first, size) - first));
}

Tree Replace(In in) {
  const std::string text = in.Text(0);
  if (in.Text(1).empty() || text.size() / in.Text(1).size() * in.Text(2).size() > kMaxRenderedBytes)
    return text;
  return ReplaceAll(text, in.Text(1), in.Text(2));
}

// `join` has its separator last, and `arrayJoin` first.
Tree Joined(In in) {
  if (in.arguments.empty()) return {};
  std::vector<Tree> items = in.arguments;
  const auto separator = in.name == "join" ? items.end() - 1 : items.begin();
  const std::string between = Shown(*separator);
  items.erase(separator);
  std::string text;
  for (const Tree& item : items.size() == 1 && items[0].is_array() ? items[0].items() : items) {
    if (text.size() <= kMaxRenderedBytes) text += Shown(item) + between;
  }
  return in.options["prefix"].text() +
         text.substr(0, text.size() - std::min(text.size(), between.size())) +
         in.options["suffix"].text();
}

Tree Capitalized(In in) {
  std::string text = in.Text(0);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || (text[i - 1] == ' ' && in.name == "capitalize"))
      text[i] = absl::ascii_toupper(text[i]);
  }
  return text;
}

Tree ValueOr(In in) {
  const Tree& given = in.options[in.options["or"].absent() ? "default" : "or"];
  return IsGiven(in[0]) && !in.Text(0).empty() ? in[0] : given.absent() ? in[1] : given;
}

}  // namespace

const Tree& Invocation::operator[](std::size_t index) const {
  return index < arguments.size() ? arguments[index] : options[""];
}

std::string Invocation::Text(std::size_t index) const { return Shown((*this)[index]); }

Helper FindHelper(std::string_view name) {
  static const std::map<std::string_view, Helper> helpers = {
      {"jsonPath", AtJsonPath},
      {"xPath", AtXmlPath},
      {"soapXPath", AtXmlPath},
      {"formData", FormData},
      {"regexExtract", RegexExtract},
      {"randomValue", RandomValue},
      {"randomInt", RandomNumber},
      {"randomDecimal", RandomNumber},
      {"pickRandom", PickRandom},
      {"now", Date},
      {"date", Date},
      {"dateFormat", Date},
      {"parseDate", ParseDate},
      {"truncateDate", ParseDate},
      {"math", Math},
      {"range", Range},
      {"eq", Compare},
      {"neq", Compare},
      {"gt", Compare},
      {"gte", Compare},
      {"lt", Compare},
      {"lte", Compare},
      {"contains", Has},
      {"matches", MatchesRegex},
      {"base64", Base64},
      {"urlEncode", UrlEncode},
      {"substring", Substring},
      {"replace", Replace},
      {"join", Joined},
      {"arrayJoin", Joined},
      {"capitalize", Capitalized},
      {"capitalizeFirst", Capitalized},
      {"val", ValueOr},
      {"defaultIfEmpty", ValueOr},
      {"if", [](In in) { return Tree::Bool(IsTruthy(in[0])); }},
      {"unless", [](In in) { return Tree::Bool(!IsTruthy(in[0])); }},
      {"not", [](In in) { return Tree::Bool(!IsTruthy(in[0])); }},
      {"and", [](In in) { return Tree::Bool(std::ranges::all_of(in.arguments, IsTruthy)); }},
      {"or", [](In in) { return Tree::Bool(std::ranges::any_of(in.arguments, IsTruthy)); }},
      {"array", [](In in) { return Tree::Array(in.arguments); }},
      {"lookup", [](In in) { return MemberOf(in[0], in.Text(1)); }},
      {"size",
       [](In in) { return Tree::Int(in[0].is_container() ? in[0].size() : in.Text(0).size()); }},
      {"upper", [](In in) { return Tree(absl::AsciiStrToUpper(in.Text(0))); }},
      {"lower", [](In in) { return Tree(Lower(in.Text(0))); }},
      {"trim", [](In in) { return Tree(std::string(Trim(in.Text(0)))); }},
      {"toJson", [](In in) { return Tree(ToJson(in[0])); }},
      {"parseJson", [](In in) { return ParseJson(in.Text(0)).value_or(Tree()); }},
      {"assign", [](In in) { return in[0]; }}};
  const auto found = helpers.find(name);
  return found == helpers.end() ? nullptr : found->second;
}

bool IsCondition(std::string_view name) {
  return IsOneOf(name, {"if", "unless", "not", "and", "or", "eq", "neq", "gt", "gte", "lt", "lte",
                        "contains", "matches"});
}

std::string Shown(const Tree& value) {
  if (value.kind() == Tree::Kind::kNull) return "";
  return value.is_container() && value.text().empty() ? ToJson(value) : value.text();
}

bool IsTruthy(const Tree& value) {
  if (value.is_container()) return value.size() > 0;
  return value.is_number() ? ParseNumber(value.text()) != 0
                           : !Shown(value).empty() && value != Tree::Bool(false);
}

const Tree& MemberOf(const Tree& value, const std::string& name) {
  if (!value.is_array()) {
    // The names of headers have any case.
    const auto key = std::ranges::find_if(
        value.keys(), [&](const std::string& it) { return EqualsIgnoringCase(it, name); });
    return value[!value[name].absent() || key == value.keys().end() ? name : *key];
  }
  const std::int64_t size = std::ssize(value.items());
  std::int64_t index = name == "first"  ? 0
                       : name == "last" ? size - 1
                                        : ParseInteger(name).value_or(size);
  // WireMock's -1 is the one before the last.
  if (index < 0) index += size - 1;
  return index >= 0 && index < size ? value.items()[index] : value[name];
}

Tree Several(const std::vector<std::string>& values) {
  if (values.size() == 1 && values[0].empty()) return "";
  Tree list(Tree::Kind::kArray, values.empty() ? "" : values[0]);
  list.items().assign(values.begin(), values.end());
  return list;
}

}  // namespace tracelore::handlebars

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "state/program/functions.h"

namespace tracelore::state {
namespace {

constexpr std::size_t kMaxFreshRun = 4096;

std::string Spelled(Value value) {
  return value->is_container() ? ToJson(ToTree(value)) : value->text;
}

template <std::string (*kTransform)(std::string_view)>
Value Transformed(Arguments x, Machine& m) {
  return x[0]->is_text_or_number() ? m.pool.String(kTransform(x[0]->text)) : nullptr;
}

std::string Upper(std::string_view text) { return absl::AsciiStrToUpper(std::string(text)); }
std::string Capitalised(std::string_view text) {
  return Upper(text.substr(0, 1)).append(text.substr(std::min<std::size_t>(1, text.size())));
}
std::string Trimmed(std::string_view text) { return std::string(Trim(text)); }
std::string Unbase64(std::string_view text) { return DecodeBase64(text).value_or(""); }

std::string Slug(std::string_view text) {
  static const RE2 gap("[^a-z0-9]+");
  std::string slug = Lower(Trim(text));
  RE2::GlobalReplace(&slug, gap, "-");
  return slug;
}

Value Concat(Arguments x, Machine& m) {
  std::string text;
  for (const Value part : x) text += Spelled(part);
  return m.pool.String(text);
}

std::size_t Offset(Value number, std::size_t size) {
  return number->has_number()
             ? static_cast<std::size_t>(std::clamp(number->number, 0.0, static_cast<double>(size)))
             : 0;
}

Value Slice(Arguments x, Machine& m) {
  const std::string& text = x[0]->text;
  const std::size_t start = Offset(x[1], text.size());
  return m.pool.String(
      text.substr(start, x.size() > 2 ? Offset(x[2], text.size()) : std::string::npos));
}

Value Replace(Arguments x, Machine& m) {
  return x[1]->text.empty() ? x[0] : m.pool.String(ReplaceAll(x[0]->text, x[1]->text, x[2]->text));
}

Value Before(Arguments x, Machine& m) {
  return m.pool.String(x[0]->text.substr(0, x[0]->text.find(x[1]->text)));
}

// What follows the last separator.
Value After(Arguments x, Machine& m) {
  const std::size_t at = x[0]->text.rfind(x[1]->text);
  return at == std::string::npos ? x[0] : m.pool.String(x[0]->text.substr(at + x[1]->text.size()));
}

Value Find(Arguments x, Machine& m) {
  const std::size_t at = x[0]->text.find(x[1]->text);
  return at == std::string::npos ? nullptr : m.pool.Number(static_cast<double>(at));
}

std::string_view Alphabet(std::string_view name) {
  constexpr std::string_view kAll =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (name == "digits") return kAll.substr(0, 10);
  if (name == "hex") return kAll.substr(0, 16);
  if (name == "lower") return kAll.substr(0, 36);
  if (name == "HEX") return "0123456789ABCDEF";
  return name == "upper" ? "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" : kAll;
}

struct RandomRun {
  std::string_view alphabet;
  std::size_t length;
};

// Takes "ALPHABET:LENGTH}" from the start of `rest`, if it is there.
std::optional<RandomRun> TakeRandomRun(std::string_view& rest) {
  constexpr std::size_t kMostDigits = 5;
  const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_word));
  if (name.empty() || !rest.substr(name.size()).starts_with(':')) return std::nullopt;
  const std::string_view tail = rest.substr(name.size() + 1, kMostDigits + 1);
  const std::string_view digits = tail.substr(0, tail.find('}'));
  if (digits.size() == tail.size() || !IsDigits(digits)) return std::nullopt;
  rest.remove_prefix(name.size() + digits.size() + 2);
  return RandomRun{Alphabet(name), static_cast<std::size_t>(*ParseInteger(digits))};
}

// In the pattern, {ALPHABET:LENGTH} is random, and the rest stands as it is.
std::string Filled(const std::string& pattern, std::mt19937_64& random) {
  std::string text;
  std::string_view rest = pattern;
  for (std::size_t open = 0; (open = rest.find('{')) != rest.npos;) {
    text += rest.substr(0, open);
    rest.remove_prefix(open + 1);
    const std::optional<RandomRun> run = TakeRandomRun(rest);
    if (!run) text += '{';
    for (std::size_t i = 0; run && i < std::min(run->length, kMaxFreshRun); ++i)
      text += run->alphabet[random() % run->alphabet.size()];
  }
  return text.append(rest);
}

Value Fresh(Arguments x, Machine& m) {
  if (m.generator == nullptr) return nullptr;
  m.generator->was_used = true;
  return m.pool.String(Filled(x[0]->text, m.generator->random));
}

// Like fresh(), but the same for the same further arguments.
Value DigestText(Arguments x, Machine& m) {
  if (x[0] == nullptr) return nullptr;
  std::string content;
  for (const Value part : x.subspan(1)) content += (part != nullptr ? Spelled(part) : "") + "\n";
  std::mt19937_64 random(std::stoull(Md5(content).substr(0, 16), nullptr, 16));
  return m.pool.String(Filled(x[0]->text, random));
}

constexpr std::array kTextFunctions = {
    Function{"text", 1, 1,
             [](Arguments x, Machine& m) {
               return x[0]->kind == Tree::Kind::kNull ? x[0] : m.pool.String(Spelled(x[0]));
             }},
    Function{"concat", 1, kAnyNumber, Concat},
    Function{"lower", 1, 1, Transformed<Lower>},
    Function{"upper", 1, 1, Transformed<Upper>},
    Function{"capitalised", 1, 1, Transformed<Capitalised>},
    Function{"replace", 3, 3, Replace},
    Function{"trim", 1, 1, Transformed<Trimmed>},
    Function{"slug", 1, 1, Transformed<Slug>},
    Function{"base64", 1, 1, Transformed<EncodeBase64>},
    Function{"unbase64", 1, 1, Transformed<Unbase64>},
    Function{"urlencode", 1, 1, Transformed<PercentEncode>},
    Function{"md5", 1, 1, Transformed<Md5>},
    Function{"sha1", 1, 1, Transformed<Sha1>},
    Function{"sha256", 1, 1, Transformed<Sha256>},
    Function{"slice", 2, 3, Slice},
    Function{"before", 2, 2, Before},
    Function{"after", 2, 2, After},
    Function{"find", 2, 2, Find},
    Function{"fresh", 1, 1, Fresh},
    Function{"digest", 1, kAnyNumber, DigestText, true},
};

}  // namespace

std::span<const Function> TextFunctions() { return kTextFunctions; }

}  // namespace tracelore::state

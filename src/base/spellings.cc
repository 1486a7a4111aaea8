#include "base/spellings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include "base/compression.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/url.h"

namespace tracelore {
namespace {

// Encodings inside each other, as in a URL inside JSON inside base64.
constexpr int kMaxSpellingDepth = 4;
// Random bytes hold no longer stretch of text, and no shorter text is looked for.
constexpr std::size_t kLeastTextBytes = 6;
constexpr std::size_t kLeastBase64Bytes = kLeastTextBytes / 3 * 4;
// Those of a PIN of four digits.
constexpr std::size_t kLeastHexDigits = 8;

struct Escape {
  std::size_t size = 0;  // 0 if there is none.
  std::string meaning;
};

std::optional<unsigned> CodeOfDigits(std::string_view digits, int base) {
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, base);
  return error == std::errc() && end == digits.end() ? std::optional(code) : std::nullopt;
}

Escape Entity(std::string_view rest) {
  constexpr std::array<std::pair<std::string_view, char>, 5> kNamed = {
      {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}}};
  for (const auto& [name, meaning] : kNamed) {
    if (rest.starts_with(name)) return {name.size(), {meaning}};
  }
  const std::size_t end = rest.substr(0, 8).find(';');
  if (!rest.starts_with("&#") || end == std::string_view::npos || end < 4) return {};
  const auto code = rest[2] == 'x' ? CodeOfDigits(rest.substr(3, end - 3), 16)
                                   : CodeOfDigits(rest.substr(2, end - 2), 10);
  return code.value_or(128) < 128 ? Escape{end + 1, {static_cast<char>(*code)}} : Escape();
}

Escape EscapeAt(std::string_view rest, bool plus_is_space) {
  if (rest[0] == '+' && plus_is_space) return {1, " "};
  if (rest.size() < 2) return {};
  if (rest[0] == '&') return Entity(rest);
  if (rest[0] == '%' && rest.size() > 2) {
    if (const auto code = CodeOfDigits(rest.substr(1, 2), 16))
      return {3, {static_cast<char>(*code)}};
  }
  if (rest[0] != '\\') return {};
  if (Contains("/\\\"", rest.substr(1, 1))) return {2, {rest[1]}};
  if (rest[1] == 'n') return {2, "\n"};
  if (rest[1] != 'u') return {};
  const std::optional<Tree> character = ParseJson(fmt::format("\"{}\"", rest.substr(0, 6)));
  return character ? Escape{6, character->text()} : Escape();
}

bool IsBase64Character(char c) {
  return absl::ascii_isalnum(c) || c == '+' || c == '/' || c == '-' || c == '_';
}

bool MayHoldText(std::string_view bytes) {
  std::size_t run = 0;
  return IsGzip(bytes) || IsUtf8(bytes) || WideText::Read(bytes) ||
         std::ranges::any_of(bytes, [&](char c) {
           return (run = absl::ascii_isprint(c) ? run + 1 : 0) > kLeastTextBytes;
         });
}

// A replacement of the same length changes single characters, so the others keep their spelling.
void AddDifferences(std::size_t start, std::string_view old, std::string_view replacement,
                    std::vector<Edit>& edits) {
  if (old.size() != replacement.size())
    return edits.push_back({start, old.size(), std::string(replacement)});
  for (std::size_t i = 0; i < old.size(); ++i) {
    if (old[i] != replacement[i]) edits.push_back({start + i, 1, {replacement[i]}});
  }
}

// Adds those of `more` that touch none of `edits`. Both are in order.
void MergeEdits(std::vector<Edit> more, std::vector<Edit>& edits) {
  if (more.empty()) return;
  std::erase_if(more, [&](const Edit& edit) {
    const auto next = std::ranges::lower_bound(edits, edit.start + edit.size, {}, &Edit::start);
    return next != edits.begin() && std::prev(next)->start + std::prev(next)->size > edit.start;
  });
  std::ranges::move(more, std::back_inserter(edits));
  std::ranges::sort(edits, {}, &Edit::start);
}

// A text without its escapes.
class Unescaped {
 public:
  Unescaped(std::string_view text, bool plus_is_space) : text_(text) {
    std::size_t done = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char c = text[at];
      if (c != '%' && c != '\\' && c != '&' && c != '+') continue;
      const Escape escape = EscapeAt(text.substr(at), plus_is_space);
      if (escape.size == 0) continue;
      plain_.append(text, done, at - done).append(escape.meaning);
      done = at + escape.size;
      ends_.emplace_back(plain_.size(), done);
      has_percent_ |= c == '%';
      at = done - 1;
    }
    if (done > 0) plain_.append(text, done);
  }

  bool differs() const { return !ends_.empty(); }
  const std::string& plain() const { return plain_; }

  // The edits of the plain text, as edits of the escaped one.
  std::vector<Edit> Spelled(const std::vector<Edit>& edits) const {
    std::vector<Edit> spelled;
    for (const Edit& edit : edits) {
      const std::size_t start = Place(edit.start);
      const std::size_t size = Place(edit.start + edit.size) - start;
      const bool is_in_url =
          has_percent_ && (Contains(text_.substr(start, size), "%") || IsInUrl(text_, start));
      std::vector<Edit> parts;
      AddDifferences(edit.start, std::string_view(plain_).substr(edit.start, edit.size), edit.text,
                     parts);
      for (Edit& part : parts) {
        const std::size_t from = Place(part.start);
        part = {from - start, Place(part.start + part.size) - from,
                is_in_url ? PercentEncode(part.text) : std::move(part.text)};
      }
      spelled.push_back({start, size, Edited(text_.substr(start, size), parts)});
    }
    return spelled;
  }

 private:
  using End = std::pair<std::size_t, std::size_t>;

  std::size_t Place(std::size_t in_plain) const {
    const auto next = std::ranges::upper_bound(ends_, in_plain, {}, &End::first);
    const End last = next == ends_.begin() ? End() : *std::prev(next);
    return last.second + in_plain - last.first;
  }

  std::string_view text_;
  std::string plain_;
  std::vector<End> ends_;  // Of each escape, in the plain and in the escaped text.
  bool has_percent_ = false;
};

class Speller {
 public:
  Speller(const FindEdits& find, Spellings spellings) : find_(find), spellings_(spellings) {}

  std::vector<Edit> In(std::string_view text, int depth) const {
    std::vector<Edit> edits;
    if (spellings_ == Spellings::kAll && IsGzip(text) && depth < kMaxSpellingDepth) {
      const std::string content = Decompress("gzip", text, limits::kMaxBodyBytes).value_or("");
      if (const auto changed = Rewritten(content, depth)) return {{0, text.size(), Gzip(*changed)}};
    }
    if (auto wide = spellings_ == Spellings::kAll && depth < kMaxSpellingDepth
                        ? WideText::Read(text)
                        : std::nullopt) {
      if (auto changed = Rewritten(wide->text, depth)) {
        wide->text = *std::move(changed);
        return {{0, text.size(), wide->Bytes()}};
      }
    }
    find_(text, edits);
    if (depth == kMaxSpellingDepth) return edits;
    const Unescaped unescaped(text, false);
    if (unescaped.differs()) {
      MergeEdits(unescaped.Spelled(In(unescaped.plain(), depth + 1)), edits);
    } else if (spellings_ == Spellings::kAll) {
      // Only here, since an escape would cut a run in two.
      MergeEdits(InHexadecimal(text, depth), edits);
      MergeEdits(InBase64(text, depth), edits);
    }
    if (spellings_ == Spellings::kAll && depth == 0 && Contains(text, "+")) {
      const Unescaped form(text, true);
      MergeEdits(form.Spelled(In(form.plain(), kMaxSpellingDepth)), edits);
    }
    return edits;
  }

 private:
  std::optional<std::string> Rewritten(std::string_view decoded, int depth) const {
    if (decoded.empty() || !MayHoldText(decoded)) return std::nullopt;
    const std::vector<Edit> edits = In(decoded, depth + 1);
    return edits.empty() ? std::nullopt : std::optional(Edited(decoded, edits));
  }

  std::vector<Edit> InHexadecimal(std::string_view text, int depth) const {
    std::vector<Edit> edits;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      for (end = start; end < text.size() && absl::ascii_isxdigit(text[end]);) ++end;
      if (end - start < kLeastHexDigits || (end - start) % 2 != 0) continue;
      const absl::string_view run(text.data() + start, end - start);
      const std::optional<std::string> changed = Rewritten(absl::HexStringToBytes(run), depth);
      if (!changed) continue;
      edits.push_back({start, run.size(), absl::BytesToHexString(*changed)});
      if (std::ranges::any_of(run, absl::ascii_isupper)) absl::AsciiStrToUpper(&edits.back().text);
    }
    return edits;
  }

  // The end of the base64 that starts there. Mail and key blocks wrap it at a fixed `width`.
  static std::size_t EndOfBase64(std::string_view text, std::size_t start, std::size_t& width) {
    for (std::size_t line = start, end = start;; line = ++end) {
      while (end < text.size() && IsBase64Character(text[end])) ++end;
      const std::size_t size = end - line;
      const bool goes_on = (size == 60 || size == 64 || size == 76) && end + 1 < text.size() &&
                           text[end] == '\n' && IsBase64Character(text[end + 1]);
      if (!goes_on) return end;
      width = size;
    }
  }

  // `run` is base64 of either alphabet, with any padding.
  std::optional<std::string> RewrittenBase64(std::string_view run, std::size_t width,
                                             int depth) const {
    std::string standard(run.substr(0, run.find('=')));
    if (width > 0) std::erase(standard, '\n');
    const bool is_for_urls = standard.find_first_of("-_") != std::string::npos;
    const bool is_padded = run.ends_with('=') || (standard.size() % 4 == 0 && !is_for_urls);
    const std::string stray = standard.size() % 4 == 1 ? standard.substr(standard.size() - 1) : "";
    standard.resize(standard.size() - stray.size());
    std::ranges::replace(standard, '-', '+');
    std::ranges::replace(standard, '_', '/');
    const std::optional<std::string> changed =
        Rewritten(DecodeBase64(standard).value_or(""), depth);
    if (!changed) return std::nullopt;
    std::string encoded = EncodeBase64(*changed);
    if (!is_padded) std::erase(encoded, '=');
    for (std::size_t i = 0; i < encoded.size(); ++i) {
      // What precedes the data, as in a path, may mix the alphabets.
      if (width == 0 && i < standard.size() && encoded[i] == standard[i]) {
        encoded[i] = run[i];
      } else if (is_for_urls && (encoded[i] == '+' || encoded[i] == '/')) {
        encoded[i] = encoded[i] == '+' ? '-' : '_';
      }
    }
    std::string wrapped;
    for (std::size_t at = 0; width > 0 && at < encoded.size(); at += width)
      wrapped.append(at > 0 ? "\n" : "").append(encoded, at, width);
    return (width > 0 ? wrapped : encoded) + stray;
  }

  std::vector<Edit> InBase64(std::string_view text, int depth) const {
    std::vector<Edit> edits;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      std::size_t width = 0;
      end = EndOfBase64(text, start, width);
      const std::size_t padded = std::min(text.find_first_not_of('=', end), text.size());
      if (padded - start < kLeastBase64Bytes) continue;
      if (padded == text.size() || !IsBase64Character(text[padded])) end = padded;
      for (std::size_t at = start; at < start + 4 && at + kLeastBase64Bytes <= end; ++at) {
        const auto rewritten = RewrittenBase64(text.substr(at, end - at), width, depth);
        if (!rewritten) continue;
        edits.push_back({at, end - at, *rewritten});
        break;
      }
    }
    return edits;
  }

  const FindEdits& find_;
  Spellings spellings_;
};

}  // namespace

std::optional<WideText> WideText::Read(std::string_view bytes) {
  if (bytes.size() < 4 || bytes.size() % 2 != 0) return std::nullopt;
  const auto is_ascii_from = [&](std::size_t low) {
    const auto is_text = [](char c) { return absl::ascii_isprint(c) || absl::ascii_isspace(c); };
    return bytes[1 - low] == 0 && bytes[3 - low] == 0 && is_text(bytes[low]) &&
           is_text(bytes[low + 2]);
  };
  WideText wide{.is_big_endian = bytes.starts_with("\xfe\xff") || is_ascii_from(1),
                .has_mark = bytes.starts_with("\xfe\xff") || bytes.starts_with("\xff\xfe")};
  if (!wide.has_mark && !wide.is_big_endian && !is_ascii_from(0)) return std::nullopt;
  // JSON spells characters as units of UTF-16, so its parser pairs and checks them.
  std::string quoted = "\"";
  const std::size_t high = wide.is_big_endian ? 0 : 1;
  for (std::size_t at = wide.has_mark ? 2 : 0; at < bytes.size(); at += 2) {
    const unsigned unit = static_cast<unsigned char>(bytes[at + high]) << 8U |
                          static_cast<unsigned char>(bytes[at + 1 - high]);
    if (unit == 0) return std::nullopt;
    // Not format_to, whose symbol in a libfmt built by GCC is not the one that Clang asks for.
    quoted += fmt::format("\\u{:04x}", unit);
  }
  const std::optional<Tree> parsed = ParseJson(quoted + "\"");
  if (!parsed) return std::nullopt;
  wide.text = parsed->text();
  return wide;
}

std::string WideText::Bytes() const {
  std::string bytes;
  const auto add = [&](unsigned unit) {
    for (const bool is_high : {is_big_endian, !is_big_endian})
      bytes += static_cast<char>(is_high ? unit >> 8 : unit);
  };
  if (has_mark) add(0xfeff);
  for (std::size_t at = 0; at < text.size();) {
    const auto first = static_cast<unsigned char>(text[at++]);
    const int ones = std::countl_one(first);
    unsigned code = first & (0xffU >> ones);
    for (int i = 1; i < ones && at < text.size(); ++i) code = code << 6 | (text[at++] & 0x3f);
    if (code > 0xffff) add(0xd800 + ((code - 0x10000) >> 10));
    add(code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
  }
  return bytes;
}

std::string Edited(std::string_view text, const std::vector<Edit>& edits) {
  std::string edited;
  std::size_t done = 0;
  for (const Edit& edit : edits) {
    // Two edits may meet within the bytes of one escaped character.
    if (edit.start < done || edit.start > text.size()) continue;
    edited.append(text, done, edit.start - done).append(edit.text);
    done = std::min(edit.start + edit.size, text.size());
  }
  return edited.append(text, done);
}

std::vector<Edit> EditsInAnySpelling(std::string_view text, const FindEdits& find,
                                     Spellings spellings) {
  return Speller(find, spellings).In(text, 0);
}

void ForEachSpelling(std::string_view text, const std::function<void(std::string_view)>& visit) {
  EditsInAnySpelling(text,
                     [&](std::string_view plain, std::vector<Edit>& /*edits*/) { visit(plain); });
}

}  // namespace tracelore

#include "traffic/rpc/numbered.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/limits.h"
#include "base/text.h"

namespace tracelore::rpc {
namespace {

using Wire = protozero::pbf_wire_type;

// A message in a list is two levels of a tree. Deeper ones stay bytes.
constexpr int kMaxMessageDepth = limits::kMaxNesting / 2 - 4;
// Text that reads as a message by chance mostly gives higher numbers.
constexpr std::uint32_t kMaxLikelyField = 2047;
constexpr std::uint32_t kMaxField = (1U << 29) - 1;
constexpr std::uint32_t kFirstReserved = 19'000;
constexpr std::uint32_t kLastReserved = 19'999;

// Bits that are no ordinary fraction are more likely a whole number, and are kept as its digits.
template <typename Real, typename Bits>
Tree FixedValue(Bits bits) {
  const auto real = std::bit_cast<Real>(bits);
  if (bits != 0 && !std::isnormal(real)) return std::to_string(bits);
  return Tree(Tree::Kind::kNumber, fmt::format("{}", real));
}

template <typename Number>
Number NumberIn(const Tree& value) {
  Number number{};
  std::from_chars(value.text().data(), value.text().data() + value.text().size(), number);
  return value.is_true() ? 1 : number;
}

bool IsPlainText(std::string_view bytes) {
  return IsUtf8(bytes) && std::ranges::none_of(bytes, [](char c) {
           return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
         });
}

std::optional<Tree> ReadFields(std::string_view bytes, int depth);

// A line feed is also how field 1 begins.
Tree Delimited(std::string_view bytes, int depth, std::string& key) {
  const bool is_text = IsPlainText(bytes);
  if ((!is_text || bytes.starts_with('\n')) && depth < kMaxMessageDepth) {
    if (std::optional<Tree> inner = ReadFields(bytes, depth + 1);
        inner && FromNumbers(*inner) == bytes)
      return *std::move(inner);
  }
  if (is_text) return std::string(bytes);
  key += "_bytes";
  return EncodeBase64(bytes);
}

std::optional<Tree> ReadFields(std::string_view bytes, int depth) try {
  std::vector<std::pair<std::string, std::vector<Tree>>> fields;
  absl::flat_hash_map<std::string, std::size_t> places;
  for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    if (depth > 0 && reader.tag() > kMaxLikelyField) return std::nullopt;
    std::string key = std::to_string(reader.tag());
    Tree value;
    if (reader.wire_type() == Wire::varint) {
      value = Tree::Int(reader.get_int64());
    } else if (reader.wire_type() == Wire::fixed64) {
      key += "_double";
      value = FixedValue<double>(reader.get_fixed64());
    } else if (reader.wire_type() == Wire::fixed32) {
      key += "_float";
      value = FixedValue<float>(reader.get_fixed32());
    } else {
      const protozero::data_view view = reader.get_view();
      value = Delimited({view.data(), view.size()}, depth, key);
    }
    const auto [place, is_new] = places.emplace(key, fields.size());
    if (is_new) fields.emplace_back(key, std::vector<Tree>());
    fields[place->second].second.push_back(std::move(value));
  }
  Tree message = Tree::Object();
  for (auto& [key, values] : fields)
    message.Add(key, values.size() == 1 ? std::move(values[0]) : Tree::Array(std::move(values)));
  return message;
} catch (const protozero::exception&) {
  return std::nullopt;
}

void WriteField(protozero::pbf_writer& writer, std::string_view key, const Tree& value) {
  const std::uint32_t number = FieldNumber(key);
  if (number == 0 || value.kind() == Tree::Kind::kNull) return;
  if (value.is_array()) {
    for (const Tree& item : value.items()) WriteField(writer, key, item);
  } else if (value.is_object()) {
    writer.add_bytes(number, FromNumbers(value));
  } else if (key.ends_with("_double")) {
    value.is_string() ? writer.add_fixed64(number, NumberIn<std::uint64_t>(value))
                      : writer.add_double(number, NumberIn<double>(value));
  } else if (key.ends_with("_float")) {
    value.is_string() ? writer.add_fixed32(number, NumberIn<std::uint32_t>(value))
                      : writer.add_float(number, NumberIn<float>(value));
  } else if (value.is_string()) {
    writer.add_bytes(number, key.ends_with("_bytes")
                                 ? DecodeBase64(value.text()).value_or(value.text())
                                 : value.text());
  } else {
    writer.add_int64(number, NumberIn<std::int64_t>(value));
  }
}

}  // namespace

std::optional<Tree> ByNumbers(std::string_view bytes) { return ReadFields(bytes, 0); }

std::string FromNumbers(const Tree& message) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  for (std::size_t i = 0; i < message.keys().size(); ++i)
    WriteField(writer, message.keys()[i], message.items()[i]);
  return bytes;
}

std::uint32_t FieldNumber(std::string_view key) {
  std::uint32_t number = 0;
  std::from_chars(key.data(), key.data() + key.size(), number);
  return number > kMaxField || (number >= kFirstReserved && number <= kLastReserved) ? 0 : number;
}

}  // namespace tracelore::rpc

#include "openapi/listing.h"

#include <algorithm>

#include "base/url.h"

namespace tracelore::openapi {
namespace {

using Query = std::map<std::string, std::vector<std::string>>;

// The documented parameters by their words, with their defaults.
Query QueryOf(const Visit& visit) {
  Query query;
  const std::vector<tracelore::Field> given = ParseForm(visit.request.query());
  for (const Tree& parameter : (*visit.endpoint.json)["parameters"].items()) {
    if (parameter["in"].text() != "query") continue;
    const SchemaView schema = visit.contract.View(parameter["schema"]);
    std::vector<std::string> values;
    for (const auto& [name, value] : given) {
      if (name != parameter["name"].text()) continue;
      std::ranges::move(schema.type() == "array" ? Split(value, ",") : std::vector{value},
                        std::back_inserter(values));
    }
    if (values.empty() && schema["default"].is_scalar() && schema["default"] != Tree::Null())
      values.push_back(schema["default"].text());
    if (!values.empty()) query[Join(Words(parameter["name"].text()), "")] = values;
  }
  return query;
}

bool Passes(const Record& record, const Query& query) {
  for (std::size_t i = 0; !query.empty() && i < record.body.keys().size(); ++i) {
    const auto filter = query.find(Join(Words(record.body.keys()[i]), ""));
    const Tree& value = record.body.items()[i];
    if (filter == query.end() || value.is_object() ||
        IsOneOf(filter->first, {"limit", "page", "offset", "sort", "order"}))
      continue;
    const auto is_it = [&](const std::string& wanted) {
      return wanted == "all" || wanted == value.text() ||
             std::ranges::count(value.items(), wanted, &Tree::text) > 0;
    };
    if (std::ranges::none_of(filter->second, is_it)) return false;
  }
  return true;
}

std::optional<std::int64_t> NumberIn(const Query& query, std::initializer_list<const char*> names) {
  constexpr std::int64_t kLargest = 1'000'000'000;
  for (const char* name : names) {
    const auto number = query.contains(name) ? ParseInteger(query.at(name)[0]) : std::nullopt;
    if (number) return std::clamp<std::int64_t>(*number, 0, kLargest);
  }
  return std::nullopt;
}

}  // namespace

Page PageOf(const Visit& visit) {
  const Query query = QueryOf(visit);
  Page page;
  for (const Record* record : visit.ledger.All(visit.endpoint.kind, visit.scope)) {
    if (!record->is_gone && record->body.size() > 0 && Passes(*record, query))
      page.records.push_back(record);
  }
  page.total = page.records.size();
  const std::int64_t size = std::ssize(page.records);
  const std::int64_t limit =
      NumberIn(query, {"limit", "perpage", "pagesize", "maxresults", "top", "take"}).value_or(size);
  const std::int64_t number =
      std::max<std::int64_t>(1, NumberIn(query, {"page", "pagenumber"}).value_or(1));
  const std::int64_t first =
      std::min(size, NumberIn(query, {"offset", "skip"}).value_or(0) + (number - 1) * limit);
  page.has_more = first + limit < size;
  page.records = {page.records.begin() + first,
                  page.records.begin() + std::min(size, first + limit)};
  return page;
}

void DescribePage(const Page& page, Tree& envelope) {
  for (std::size_t i = 0; i < envelope.keys().size(); ++i) {
    const std::string& name = envelope.keys()[i];
    Tree& value = envelope.items()[i];
    if (value.is_number() && HasWord(name, {"total", "count"}) && !HasWord(name, {"pages", "page"}))
      value = Tree::Int(page.total);
    if (value.kind() == Tree::Kind::kBool && HasWord(name, {"more", "next"}))
      value = Tree::Bool(page.has_more);
    // A client would follow a made-up cursor for ever.
    if (value.is_string() && HasWord(name, {"next", "cursor", "previous", "prev", "continuation"}))
      value = Tree::Null();
    DescribePage(page, value);
  }
}

}  // namespace tracelore::openapi

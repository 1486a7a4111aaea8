// A value that goes with another, as a price goes with the number of a product, or such a value
// times a quantity.

#include <map>

#include "base/text.h"
#include "state_learner/prior.h"
#include "state_learner/synthesis/features.h"
#include "state_learner/synthesis/proposal.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

constexpr std::size_t kMaxEntries = 60;

using Table = std::map<Value, Value, BySerial>;

bool IsLookupSource(const Input& input) {
  if (!input.varies || input.field().starts_with("headers.")) return false;
  if (input.role().is(Role::kRequest)) return Contains(input.field(), ".");
  return input.role().is(Role::kOut) || input.role().is(Role::kEach) ||
         input.variable.section == Section::kSent ||
         (input.field() == "key" && !input.role().is(Role::kIt)) || input.field() == "extension";
}

// Empty unless the code decides the value, or the value for each unit of `quantity`, in all rows.
Table Tabulate(const Goal& goal, const std::vector<std::uint32_t>& rows, const Input& code,
               const Input* quantity) {
  Table table;
  for (const std::size_t row : rows) {
    const Value key = code.cells[row];
    Value value = goal.values[row];
    if (quantity != nullptr) {
      const Value units = quantity->cells[row];
      value =
          units != nullptr
              ? goal.examples.pool().Number(std::round(value->number / units->number * 1e4) / 1e4)
              : nullptr;
    }
    const bool is_code =
        key != nullptr && key->is_text_or_number() && !key->has_time() && !key->looks_generated &&
        (!goal.examples.corpus().IsRare(key) || key->text.size() < 3 || !key->has_digit);
    if (!is_code || value == nullptr || table.size() > kMaxEntries ||
        table.try_emplace(key->loose, value).first->second != value)
      return {};
  }
  return table;
}

Expr Spelled(const Goal& goal, Value example, const Input& code, const Table& table,
             const Input* quantity) {
  Expr lookup = Call("case", {Read(code.variable)});
  for (const auto& [key, value] : table)
    lookup.arguments.insert(lookup.arguments.end(), {Constant(key), Constant(value)});
  if (quantity == nullptr) return lookup;
  const std::size_t point = example->text.find('.');
  const auto decimals =
      static_cast<double>(point == std::string::npos ? 0 : example->text.size() - point - 1);
  Pool& pool = goal.examples.pool();
  const Expr product = Call("*", {std::move(lookup), Read(quantity->variable)});
  return example->is_string() ? Call("fixed", {product, Constant(pool.Number(decimals))})
                              : Call("round", {product, Constant(pool.Number(4))});
}

void ProposeTables(const Goal& goal, const RowSet& rows, const Input* quantity,
                   std::vector<Candidate>& candidates) {
  const std::vector<std::uint32_t> listed = rows.ToVector();
  const auto count = static_cast<double>(listed.size());
  for (const Input& code : goal.examples.inputs()) {
    const Table table = IsLookupSource(code) && &code != quantity
                            ? Tabulate(goal, listed, code, quantity)
                            : Table();
    const auto size = static_cast<double>(table.size());
    if (size < (quantity != nullptr ? 2 : 3)) continue;
    const bool is_named = Akin(Normalised(Referent(code.field())), Normalised(goal.name));
    const bool is_code = NamesKey(code.field()) || HasWord(code.field(), lexicon::kCodeWords);
    // Each entry is fitted to one row, so only the other rows bear the table out.
    if (count - size < (is_named ? 0 : is_code ? 1 : size)) continue;
    const Value example = goal.values[listed.front()];
    const Expr lookup = Spelled(goal, example, code, table, quantity);
    const Node unknown{.expr = Constant(example), .right = 0};
    candidates.push_back({.expr = lookup,
                          .cover = rows,
                          .price = prior.table + 0.1 * Price(code, goal) + size / count -
                                   (is_named ? prior.table_of_its_name : 0) -
                                   (is_code ? prior.table_of_code : 0) +
                                   (quantity != nullptr ? prior.table_times_quantity : 0),
                          .build = [lookup, unknown](const RowSet&) {
                            return Share(Node{Node::Form::kFallback, lookup, {Share(unknown)}});
                          }});
  }
}

}  // namespace

void ProposeLookups(const Goal& goal, const RowSet& /*open*/, std::vector<Candidate>& candidates) {
  const RowSet rows = goal.Scalars();
  const auto explains = [&](const Candidate& other) { return (rows - other.cover).empty(); };
  if (goal.name.empty() || goal.is_key || NamesId(goal.name) ||
      std::ranges::any_of(candidates,
                          [&](const Candidate& c) { return c.price < 2.5 && explains(c); }))
    return;
  ProposeTables(goal, rows, nullptr, candidates);
  if (!goal.values[rows.ToVector().front()]->has_number()) return;
  for (const Input& quantity : goal.examples.inputs()) {
    if (IsLookupSource(quantity) && quantity.sample->is_small_integer() &&
        !NamesId(quantity.field()) && (rows - quantity.defined).empty()) {
      ProposeTables(goal, rows, &quantity, candidates);
    }
  }
}

}  // namespace tracelore::state

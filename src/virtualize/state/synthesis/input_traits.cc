#include "virtualize/state/synthesis/input_traits.h"

#include "base/text.h"
#include "traffic/message/message.h"

namespace tracelore::state {

bool IsAsked(const Input& input) { return input.role() == "request" || input.role() == "each"; }
bool IsOwn(const Input& input) {
  return input.variable.section == Section::kOwn && !IsAsked(input) && input.role() != "out";
}
bool IsIdentity(const Input& input) {
  return IsOwn(input) && (input.field() == "self" || input.field().starts_with("link"));
}
bool IsMoment(const Input& input) { return IsOwn(input) && input.field().starts_with("did."); }

bool IsOpaque(const Input& input) {
  const std::string& field = input.field();
  if (input.role() == "request")
    return IsOneOf(field, {"time", "moment", "raw", "scope", "address", "key", "unknown_id"});
  return IsOwn(input) && (IsIdentity(input) || IsMoment(input) || field.starts_with("when.") ||
                          IsOneOf(field, {"order", "touched", "created", "updated", "raw", "scope",
                                          "address", "document"}));
}

bool IsTally(const Input& input) {
  const std::string head = input.field().substr(0, input.field().find('.'));
  return IsOwn(input) && IsOneOf(head, {"count", "sum", "times", "total", "made", "changes",
                                        "number", "order", "reads", "sequence", "rank", "did"});
}

bool IsReference(const Input& input, const Examples& examples) {
  return examples.corpus().program.schema.references.contains(
      examples.pool().String(LastName(input.field())));
}

double Remoteness(const Input& input) {
  const std::string& role = input.role();
  double price = input.bias + 0.004 * static_cast<double>(input.field().size()) +
                 (Contains(input.field(), "|") ? 0.3 : 0);
  if (role == "request")
    return price +
           (input.field().starts_with("headers.") && !input.field().starts_with("headers.if-") ? 0.6
                                                                                               : 0);
  if (role == "out" || role == "each") return price;
  price += role == "it" ? 0.3 : role == "state" ? 1.5 : role == "was" ? 1 : 0.6;
  if (input.field().starts_with("is.")) return price - 1;
  constexpr std::array kBySection = {0.3, 0.2, 0.6, 0.4, 1.5, 0.6, 1.5};
  return price + kBySection.at(static_cast<std::size_t>(input.variable.section));
}

}  // namespace tracelore::state

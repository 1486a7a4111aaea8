#include "openapi/documented_model.h"

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "openapi/answers.h"
#include "virtualize/translation.h"
#include "virtualize/unknown_request.h"

namespace tracelore {
namespace openapi {
namespace {

// With so many exchanges of an operation, the model knows its records better than the ledger does.
constexpr std::int64_t kWellRecorded = 50;

bool IsListed(const Tree& list, std::string_view text) {
  return std::ranges::count(list.items(), text, &Tree::text) > 0;
}

int StatusOf(const Tree& end) {
  return static_cast<int>(
      std::clamp<std::int64_t>(ParseInteger(end["status"].text()).value_or(0), 0, 999));
}

// How well a refusal that another request got would suit this one. 0 if it would not.
int RankOf(int status, bool is_same_case, const Endpoint& other, const Visit& visit) {
  const bool is_usual = visit.verdict == Verdict::kMissing ? status == 404
                        : visit.verdict == Verdict::kTaken ? status == 409
                                                           : status == 400 || status == 422;
  const bool is_its_own = is_same_case && &other == &visit.endpoint;
  if (status < 400 || (!is_usual && !is_its_own && (!is_same_case || status >= 500))) return 0;
  int rank = 1;
  for (const bool merit : {is_its_own, is_usual, is_same_case, other.kind == visit.endpoint.kind,
                           other.method == visit.endpoint.method})
    rank = 2 * rank + (merit ? 1 : 0);
  return rank;
}

// What all sessions share.
struct Service {
  explicit Service(Tree json) : contract(std::move(json)), start(contract) {
    for (const Endpoint& endpoint : contract.endpoints()) {
      names.push_back(endpoint.name());
      has_recordings |= !(*endpoint.json)["seen"].absent();
    }
    for (const Tree& seed : contract.json()["seeds"].items()) {
      const Request request{seed["method"].text(), seed["url"].text()};
      std::optional<Routed> routed = contract.Route(request);
      if (!routed) continue;
      Visit visit(contract, start, *std::move(routed), request, Tree());
      seed["body"].absent() ? visit.AssumeRecords() : visit.Observe({200, {}, seed["body"].text()});
    }
  }

  // The service's own refusal for such a case: this operation's, or else the nearest one's.
  const Tree* RecordedRefusal(const Visit& visit) const {
    const Tree* best = nullptr;
    int best_rank = 0;
    for (const Endpoint& other : contract.endpoints()) {
      for (const char* verdict : {NameOf(visit.verdict), "unexplained"}) {
        const Tree& end = (*other.json)["seen"]["ends"][verdict];
        const int rank = RankOf(StatusOf(end), verdict == NameOf(visit.verdict), other, visit);
        if (rank > best_rank) std::tie(best, best_rank) = std::pair(&end, rank);
      }
    }
    return best;
  }

  Contract contract;
  Ledger start;
  std::vector<std::string> names;
  bool has_recordings = false;
};

class DocumentedSession final : public ModelSession {
 public:
  DocumentedSession(const Service& service, std::unique_ptr<ModelSession> learned,
                    std::uint64_t seed)
      : service_(service), learned_(std::move(learned)), ledger_(service.start), random_(seed) {}

  Answer Respond(const Call& call) override {
    std::optional<Routed> routed = service_.contract.Route(call.request);
    if (!routed) return Undocumented(call);
    const Tree& seen = (*routed->endpoint->json)["seen"];
    Visit visit(service_.contract, ledger_, *std::move(routed), call.request, seen["tolerated"]);
    if (IsListed(seen["wrong"], NameOf(visit.verdict))) visit.verdict = Verdict::kFine;
    // Where a real service stands behind, it knows better than its document.
    if (seen.absent() && !call.may_borrow && !visit.names_own) return learned_->Respond(call);
    if (seen.absent() || visit.names_own) return FromDocument(visit, call);

    // A refusal must leave the model as it was.
    const bool may_refuse =
        visit.verdict == Verdict::kInvalid ||
        (visit.verdict != Verdict::kFine && ParseInteger(seen["count"].text()) < kWellRecorded &&
         !IsListed(service_.contract.json()["seeded_kinds"], visit.missing_kind));
    std::unique_ptr<ModelSession> before = may_refuse ? learned_->Clone() : nullptr;
    Answer answer = learned_->Respond(call);
    if (answer.basis == Basis::kUnknown && !call.may_borrow) return answer;
    if (answer.basis == Basis::kUnknown ||
        (answer.basis != Basis::kRecorded && IsOverruled(answer, visit, seen, may_refuse))) {
      if (before) learned_ = std::move(before);
      return FromDocument(visit, call);
    }
    const std::string body = answer.response.body;
    Amend(visit, answer.response);
    if (answer.response.body != body) answer.basis = Basis::kGuessed;
    visit.Observe(answer.response);
    return answer;
  }

  std::unique_ptr<ModelSession> Clone() const override {
    auto clone = std::make_unique<DocumentedSession>(service_, learned_->Clone(), 0);
    clone->ledger_ = ledger_;
    clone->random_ = random_;
    return clone;
  }

  void Select(std::string_view recording) override { learned_->Select(recording); }
  void Settle() override { learned_->Settle(); }

  void VisitRecords(const RecordVisitor& visit) const override {
    for (const auto& entry : ledger_.records() | std::views::reverse) {
      const Record& record = entry.second;
      if (!record.is_own || record.is_gone) continue;
      visit(record.kind, [&] {
        const auto key = record.keys.find(service_.contract.kinds().at(record.kind).main_key);
        return StoredRecord{record.kind, key == record.keys.end() ? "" : key->second, record.body,
                            Tree::Object()};
      });
    }
    learned_->VisitRecords(visit);
  }

 private:
  Answer Undocumented(const Call& call) {
    Answer answer = learned_->Respond(call);
    if (answer.basis != Basis::kUnknown || service_.has_recordings) return answer;
    const std::vector<Tree>& bases = service_.contract.json()["bases"].items();
    std::vector<std::string> known;
    for (const Endpoint& endpoint : service_.contract.endpoints())
      known.push_back(endpoint.method + " " + (bases.empty() ? "" : bases[0].text()) +
                      endpoint.path);
    return AnswerUnknown(call.request, "the document has no such operation", known);
  }

  // Whether the document shows a case that the recordings of this operation do not.
  static bool IsOverruled(const Answer& answer, const Visit& visit, const Tree& seen,
                          bool may_refuse) {
    const int status = answer.response.status;
    const Tree& ends = seen["ends"];
    if (may_refuse)
      return status < 400 ||
             (answer.basis == Basis::kGuessed && status != StatusOf(ends[NameOf(visit.verdict)]) &&
              visit.verdict != Verdict::kInvalid && status != 401 && status != 403);
    // The model fails it for a cause that the ledger rules out, or because it has seen nothing
    // else.
    return visit.verdict == Verdict::kFine && status >= 400 && status != 401 && status != 403 &&
           answer.basis == Basis::kGuessed && ParseInteger(seen["count"].text()) < kWellRecorded &&
           (ends[NameOf(Verdict::kFine)].absent() || status != StatusOf(ends["unexplained"]));
  }

  Answer FromDocument(Visit& visit, const Call& call) {
    Maker maker{call.now, random_};
    const std::string base = BaseOf(call);
    Answer answer{
        .basis = Basis::kGuessed,
        .operation = service_.names[&visit.endpoint - service_.contract.endpoints().data()]};
    if (visit.verdict == Verdict::kFine) {
      answer.response = Carry(visit, maker, base);
    } else if (const Tree* own = service_.RecordedRefusal(visit)) {
      answer.response = {StatusOf(*own), {}, (*own)["body"].text()};
      if (!(*own)["type"].text().empty())
        answer.response.headers.push_back({"Content-Type", (*own)["type"].text()});
    } else {
      answer.response = Refuse(visit, maker);
    }
    Relink(answer.response, kModelBase, base);
    if (visit.verdict == Verdict::kInvalid) {
      for (const Violation& violation : visit.violations)
        answer.doubts.push_back("request." + violation.place);
    }
    if (call.explain)
      answer.provenance.push_back(
          {"status", "the OpenAPI document" +
                         (visit.verdict == Verdict::kFine ? "" : ": " + CauseOf(visit))});
    return answer;
  }

  const Service& service_;
  std::unique_ptr<ModelSession> learned_;
  Ledger ledger_;
  std::mt19937_64 random_;
};

class DocumentedModel final : public Model {
 public:
  DocumentedModel(std::unique_ptr<Model> learned, Tree contract)
      : learned_(std::move(learned)), service_(std::move(contract)) {}

  std::unique_ptr<ModelSession> Open(std::uint64_t seed) const override {
    return std::make_unique<DocumentedSession>(service_, learned_->Open(seed), seed);
  }
  std::vector<std::string> Recordings() const override { return learned_->Recordings(); }

 private:
  std::unique_ptr<Model> learned_;
  Service service_;
};

}  // namespace
}  // namespace openapi

std::unique_ptr<Model> Documented(std::unique_ptr<Model> learned, Tree contract) {
  return std::make_unique<openapi::DocumentedModel>(std::move(learned), std::move(contract));
}

}  // namespace tracelore

#include "watch/notifier.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <thread>

#include "base/hash.h"
#include "base/json.h"
#include "report/watch_report.h"

namespace tracelore {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr Duration kTimeout = seconds(10);
constexpr Duration kReceiverPollPeriod = milliseconds(100);
constexpr Duration kFirstPause = milliseconds(250);
constexpr Duration kLongestPause = seconds(15);
// Alertmanager forgets an alert that is not sent again.
constexpr Duration kRefreshPeriod = seconds(30);
constexpr Duration kAlertLife = std::chrono::minutes(15);
constexpr Duration kResolvedLife = std::chrono::minutes(5);
constexpr std::string_view kAlertsPath = "/api/v2/alerts";

// The receiver will never take this message. Its other errors can be mended.
bool IsFinal(int status) { return status == 400 || status == 413 || status == 422; }

// A chat hears of a revision only if the rule now names other attributes.
bool MovesOnlyValues(const Tree& event, const Board& board) {
  if (event["revised"] != Tree::Bool(true)) return false;
  const auto attributes = [](const Tree& of) {
    std::set<std::string> names = {of["rule"]["kind"].text()};
    for (const Tree& condition : of["rule"]["conditions"].items())
      names.insert(condition["attribute"].text());
    return names;
  };
  constexpr std::uint64_t kReach = 100;
  const std::uint64_t number = ParseInteger(event["number"].text()).value_or(0);
  bool is_same = false;
  for (const auto& [earlier, json] : board.EventsAfter(number - std::min(number, kReach), kReach)) {
    const Tree before = ParseJson(json).value_or(Tree());
    if (earlier < number && before["rule"]["id"] == event["rule"]["id"])
      is_same = attributes(before) == attributes(event);
  }
  return is_same;
}

}  // namespace

Tree SentAlerts::Update(const Tree& alerts, Time now) {
  const auto end_of = [](const Tree& alert) {
    return ParseTimestamp(alert["endsAt"].text()).value_or(Time());
  };
  for (const Tree& alert : alerts.items()) {
    for (auto& [labels, earlier] : by_labels_) {
      if (earlier["labels"]["rule"] == alert["labels"]["rule"] && end_of(earlier) > now)
        earlier.Set("endsAt", FormatTimestamp(now));
    }
    by_labels_[ToJson(alert["labels"])] = alert;
  }
  std::erase_if(by_labels_,
                [&](const auto& sent) { return end_of(sent.second) + kResolvedLife < now; });
  Tree due = Tree::Array();
  for (const auto& [labels, alert] : by_labels_) due.Push(alert);
  return due;
}

Notifier::Notifier(TraceStore* store, Board& board, Warn warn)
    : store_(store), board_(board), warn_(std::move(warn)), loop_(Loop::Start(kTimeout)) {}

StatusOr<std::unique_ptr<Notifier>> Notifier::Start(const Receivers& receivers, TraceStore* store,
                                                    Board& board, Warn warn) {
  std::unique_ptr<Notifier> notifier(new Notifier(store, board, std::move(warn)));
  for (const std::string& url : receivers.webhooks)
    RETURN_IF_ERROR(notifier->Add(Shape::kEvent, "--webhook", url));
  for (const std::string& url : receivers.slack)
    RETURN_IF_ERROR(notifier->Add(Shape::kSlack, "--slack", url));
  for (const std::string& url : receivers.alertmanagers)
    RETURN_IF_ERROR(notifier->Add(Shape::kAlerts, "--alertmanager", url));
  ASSIGN_OR_RETURN(notifier->client_, Upstream::Create({.timeout = kTimeout}));
  for (Receiver& receiver : notifier->receivers_)
    notifier->loop_->Post([self = notifier.get(), &receiver] { self->Serve(receiver); });
  return notifier;
}

Status Notifier::Add(Shape shape, const std::string& flag, const std::string& url) {
  Receiver& receiver = receivers_.emplace_back();
  receiver.shape = shape;
  receiver.url = SplitUrl(url);
  if (!IsOneOf(receiver.url.scheme, {"http", "https"}) || receiver.url.authority.empty())
    return BadInput(flag, "this is no URL", "start it with http:// or https://");
  std::string& target = receiver.url.target;
  if (shape == Shape::kAlerts && !target.ends_with(kAlertsPath))
    target = target.substr(0, target.find_last_not_of('/') + 1) + std::string(kAlertsPath);
  receiver.headers = {{"Content-Type", "application/json"}, {"User-Agent", "tracelore"}};
  static const RE2 login(R"(^\w+://([^/?#]*)@)");
  if (std::string user; RE2::PartialMatch(url, login, &user))
    receiver.headers.push_back({"Authorization", "Basic " + EncodeBase64(PercentDecode(user))});
  receiver.key = "delivered " + Sha256(flag + url).substr(0, 16);
  receiver.delivered = board_.last_event();
  if (store_ == nullptr) return OkStatus();
  ASSIGN_OR_RETURN(const std::string saved, store_->Load(receiver.key));
  Settle(receiver, std::min<std::uint64_t>(receiver.delivered,
                                           ParseInteger(saved).value_or(receiver.delivered)));
  return OkStatus();
}

void Notifier::Settle(Receiver& receiver, std::uint64_t event) {
  // At worst, the event is sent again after a restart.
  if (store_ != nullptr) store_->Save({{receiver.key, std::to_string(event)}}).IgnoreError();
  receiver.delivered = event;
}

Tree Notifier::LiveAlerts() const {
  Tree alerts = Tree::Array();
  const std::shared_ptr<const Snapshot> state = board_.snapshot();
  for (const std::vector<TrackedRule>* rules : {&state->rules, &state->slowdowns}) {
    for (const TrackedRule& rule : *rules) {
      if (rule.is_live())
        alerts.Push(Alert(EventJson({.rule = rule}, 0, true), SystemTime() + kAlertLife));
    }
  }
  return alerts;
}

void Notifier::Serve(Receiver& receiver) {
  const Board::Events next = board_.EventsAfter(receiver.delivered, 1);
  if (next.empty()) {
    if (receiver.shape == Shape::kAlerts && SystemTime() - receiver.refreshed > kRefreshPeriod) {
      receiver.refreshed = SystemTime();
      if (const Tree alerts = receiver.alerts.Update(LiveAlerts(), SystemTime()); alerts.size() > 0)
        return Send(receiver, alerts, 0);
    }
    return loop_->After(kReceiverPollPeriod, [this, &receiver] { Serve(receiver); });
  }
  const std::uint64_t number = next.begin()->first;
  const Tree event = ParseJson(next.begin()->second).value_or(Tree());
  if (receiver.shape == Shape::kEvent) return Send(receiver, event, number);
  if (receiver.shape == Shape::kAlerts) {
    const Time ends = SystemTime() + (IsEnd(event) ? Duration() : kAlertLife);
    return Send(receiver, receiver.alerts.Update(Tree::Array({Alert(event, ends)}), SystemTime()),
                number);
  }
  if (!MovesOnlyValues(event, board_)) return Send(receiver, SlackMessage(event), number);
  Settle(receiver, number);
  loop_->Post([this, &receiver] { Serve(receiver); });
}

void Notifier::Send(Receiver& receiver, const Tree& body, std::uint64_t event) {
  const std::string origin = OriginOf(receiver.url);
  client_->Send(
      *loop_, origin, {"POST", receiver.url.target, receiver.headers, ToJson(body)}, nullptr,
      [this, &receiver, origin, event](const StatusOr<Upstream::Result>& result) {
        const int status = result.ok() ? result->response.status : 0;
        const bool is_settled = status / 100 == 2 || IsFinal(status);
        if (status / 100 != 2) {
          ++board_.failed_deliveries;
          warn_(fmt::format(
              "{} did not take a notification ({}); it is {}", origin,
              result.ok() ? std::to_string(status) : std::string(result.status().message()),
              is_settled ? "dropped" : "tried again"));
        }
        if (is_settled && event > 0) Settle(receiver, event);
        if (!is_settled) receiver.refreshed = {};
        receiver.pause =
            is_settled ? Duration() : std::clamp(2 * receiver.pause, kFirstPause, kLongestPause);
        loop_->After(receiver.pause, [this, &receiver] { Serve(receiver); });
      });
}

bool Notifier::Flush(Duration patience) const {
  const auto is_done = [&] {
    return std::ranges::all_of(receivers_, [&](const Receiver& receiver) {
      return receiver.delivered >= board_.last_event();
    });
  };
  for (; patience > Duration() && !is_done(); patience -= kReceiverPollPeriod / 10)
    std::this_thread::sleep_for(kReceiverPollPeriod / 10);
  return is_done();
}

}  // namespace tracelore

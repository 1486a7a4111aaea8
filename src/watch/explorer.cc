#include "watch/explorer.h"

#include "base/system.h"
#include "watch/questions.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxQuestions = 16;

}  // namespace

Explorer::Explorer(const Board& board, LocalizeOptions options)
    : board_(board),
      options_(std::move(options)),
      worker_([this](const std::stop_token& stop) { Work(stop); }) {}

void Explorer::Answer(Request request, Responder reply) {
  std::unique_lock lock(mutex_);
  if (queue_.size() < kMaxQuestions) {
    queue_.emplace_back(std::move(request), std::move(reply));
    return woken_.notify_one();
  }
  lock.unlock();
  reply({Deliver(Refusal(429, "too many questions are waiting; ask again shortly"))});
}

void Explorer::Work(const std::stop_token& stop) {
  LowerThreadPriority();
  std::unique_lock lock(mutex_);
  while (woken_.wait(lock, stop, [this] { return !queue_.empty(); }) && !stop.stop_requested()) {
    const auto [request, reply] = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    reply({Deliver(AnswerQuestion(request, board_, options_))});
    lock.lock();
  }
  queue_.clear();
}

}  // namespace tracelore

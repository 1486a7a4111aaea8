#include "net/playback.h"

#include <deque>
#include <utility>

namespace tracelore {
namespace {

class Playback : public std::enable_shared_from_this<Playback> {
 public:
  Playback(Sequel& sequel, Incoming& incoming, Duration patience)
      : loop_(*incoming.loop), listener_(std::move(sequel.listener)), patience_(patience) {
    Add(*std::move(sequel.speech));
    if (!listener_) return;
    heard_ = std::move(incoming.body);
    if (!heard_)
      heard_ = [whole = std::move(incoming.request.body)](const auto& deliver) {
        deliver(Piece{whole});
      };
  }

  void Next(std::function<void(Piece)> deliver) {
    deliver_ = std::move(deliver);
    Offer();
  }

 private:
  void Add(Speech speech) {
    for (Speech::Part& part : speech.parts) {
      if (!part.bytes.empty()) parts_.push_back(std::move(part));
    }
    rest_ = speech.rest;
    trailers_ = std::move(speech.trailers);
  }

  void Offer() {
    if (!deliver_ || is_pausing_) return;
    if (parts_.empty() && rest_ == Rest::kMore) return Listen();
    Piece piece;
    if (!parts_.empty()) {
      if (parts_.front().pause > Duration()) return Pause(std::exchange(parts_.front().pause, {}));
      piece.bytes = std::move(parts_.front().bytes);
      parts_.pop_front();
    }
    piece.rest = parts_.empty() ? rest_ : Rest::kMore;
    if (piece.rest == Rest::kNone) piece.trailers = std::move(trailers_);
    std::exchange(deliver_, nullptr)(std::move(piece));
  }

  void Pause(Duration pause) {
    is_pausing_ = true;
    loop_.After(pause, [weak = weak_from_this()] {
      if (const auto self = weak.lock()) {
        self->is_pausing_ = false;
        self->Offer();
      }
    });
  }

  // Only once all is said, so that a client which does not read cannot pile answers up.
  void Listen() {
    if (std::exchange(is_listening_, true)) return;
    waits_since_ = std::chrono::steady_clock::now();
    if (!std::exchange(is_timed_, true)) Time(patience_);
    const BodyStream heard = heard_;
    heard([weak = weak_from_this()](const Piece& piece) {
      const auto self = weak.lock();
      if (!self || self->rest_ != Rest::kMore) return;
      self->is_listening_ = false;
      self->Hear(piece.bytes, piece.rest == Rest::kMore ? Heard::kMore : Heard::kEnd);
    });
  }

  void Time(Duration left) {
    loop_.After(left, [weak = weak_from_this()] {
      const auto self = weak.lock();
      if (!self || self->rest_ != Rest::kMore) return;
      const Duration waited =
          self->is_listening_ ? std::chrono::steady_clock::now() - self->waits_since_ : Duration();
      waited < self->patience_ ? self->Time(self->patience_ - waited)
                               : self->Hear("", Heard::kSilence);
    });
  }

  void Hear(std::string_view bytes, Heard heard) {
    Add(listener_(bytes, heard));
    if (heard != Heard::kMore && rest_ == Rest::kMore) rest_ = Rest::kLost;
    Offer();
  }

  Loop& loop_;
  std::function<Speech(std::string_view, Heard)> listener_;
  Duration patience_;
  BodyStream heard_;
  std::function<void(Piece)> deliver_;
  std::deque<Speech::Part> parts_;
  Rest rest_ = Rest::kMore;
  Headers trailers_;
  std::chrono::steady_clock::time_point waits_since_;
  bool is_pausing_ = false;
  bool is_listening_ = false;
  bool is_timed_ = false;
};

}  // namespace

Reply Play(Delivery delivery, Incoming& incoming, Duration patience) {
  const std::shared_ptr<Sequel> sequel = std::move(delivery.sequel);
  if (!sequel || !sequel->speech) return {std::move(delivery)};
  return {std::move(delivery), [playback = std::make_shared<Playback>(*sequel, incoming, patience)](
                                   std::function<void(Piece)> deliver) {
            std::shared_ptr(playback)->Next(std::move(deliver));
          }};
}

}  // namespace tracelore

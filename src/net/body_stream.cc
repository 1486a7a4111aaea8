#include "net/body_stream.h"

#include <utility>

namespace tracelore {
namespace {

struct Gathering {
  BodyStream body;
  std::size_t max_bytes = 0;
  std::function<void(Piece)> done;
  std::string bytes;
};

void GatherMore(const std::shared_ptr<Gathering>& gathering) {
  const BodyStream body = gathering->body;
  body([gathering](Piece piece) {
    gathering->bytes += piece.bytes;
    if (gathering->bytes.size() > gathering->max_bytes) piece.rest = Rest::kLost;
    if (piece.rest == Rest::kMore) return GatherMore(gathering);
    piece.bytes = std::move(gathering->bytes);
    gathering->done(std::move(piece));
  });
}

}  // namespace

void Gather(BodyStream body, std::size_t max_bytes, std::function<void(Piece)> done) {
  if (!body) return done({});
  GatherMore(std::make_shared<Gathering>(Gathering{std::move(body), max_bytes, std::move(done)}));
}

BodyStream BodyQueue::Reader(std::function<void(std::size_t)> taken,
                             std::function<void()> abandoned) {
  taken_ = std::move(taken);
  const auto release = [self = shared_from_this(),
                        abandoned = std::move(abandoned)](BodyQueue* queue) {
    queue->deliver_ = nullptr;
    if (queue->piece_.rest == Rest::kMore && abandoned) abandoned();
  };
  return [queue = std::shared_ptr<BodyQueue>(this, release)](std::function<void(Piece)> deliver) {
    queue->deliver_ = std::move(deliver);
    queue->Offer();
  };
}

void BodyQueue::Add(std::string_view bytes, Rest rest, Headers trailers) {
  if (piece_.rest != Rest::kMore) return;
  piece_.bytes += bytes;
  piece_.rest = rest;
  piece_.trailers = std::move(trailers);
  Offer();
}

void BodyQueue::Offer() {
  if (!deliver_ || (piece_.bytes.empty() && piece_.rest == Rest::kMore)) return;
  const std::shared_ptr<BodyQueue> self = shared_from_this();
  const std::size_t size = piece_.bytes.size();
  std::exchange(deliver_, nullptr)({std::exchange(piece_.bytes, {}), piece_.rest, piece_.trailers});
  taken_(size);
}

}  // namespace tracelore

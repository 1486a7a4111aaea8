#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/delivery.h"

namespace tracelore {

struct Piece {
  std::string bytes;
  Rest rest = Rest::kNone;
  Headers trailers;  // With the last, over HTTP/2.
};

// Asked for the next piece of a body once the one before is dealt with. It calls `deliver` once, on
// the same event loop. Destroying it abandons the body.
using BodyStream = std::function<void(std::function<void(Piece)> deliver)>;

// Calls `done` with all that is left of a body, which is lost if it is over `max_bytes`.
void Gather(BodyStream body, std::size_t max_bytes, std::function<void(Piece)> done);

// Holds what has arrived of a body until a stream's reader takes it.
class BodyQueue : public std::enable_shared_from_this<BodyQueue> {
 public:
  // `taken` hears how many bytes the reader took, and `abandoned` that it is gone before the end.
  BodyStream Reader(std::function<void(std::size_t)> taken, std::function<void()> abandoned);

  void Add(std::string_view bytes, Rest rest, Headers trailers = {});
  std::size_t size() const { return piece_.bytes.size(); }

 private:
  void Offer();

  Piece piece_{"", Rest::kMore};
  std::function<void(Piece)> deliver_;
  std::function<void(std::size_t)> taken_;
};

}  // namespace tracelore

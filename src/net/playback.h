#pragma once

#include "net/handler.h"

namespace tracelore {

// The reply that carries out a delivery's speech and conversation. The listener hears of a client
// that is silent for `patience`.
Reply Play(Delivery delivery, Incoming& incoming, Duration patience);

}  // namespace tracelore

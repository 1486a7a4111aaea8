#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/clock.h"
#include "base/http.h"

// How messages travel, as far as those who answer them need to know.
namespace tracelore {

// How a request arrived.
struct Envelope {
  bool is_encrypted = false;
  // "https://host:port" if the client uses the server as a proxy for that; otherwise empty.
  std::string proxied_origin;
  std::string client;  // Its IP address.
};

// A way to fail below HTTP.
enum class Fault : std::uint8_t { kNone, kReset, kClose, kSilence, kGarbage, kBrokenBody };

struct Delivery {
  std::shared_ptr<const Response> response;
  Duration delay{};
  Fault fault = Fault::kNone;
  std::string upstream;  // Without a response: the URL of the service to ask, if not the usual one.
};

inline Delivery Deliver(Response response) {
  return {std::make_shared<const Response>(std::move(response))};
}

// A JSON body with the cause under `error`.
Response Refusal(int status, const std::string& cause);

// Adds what makes a client, or a browser's user, send the token.
void AskForToken(Response& refusal);

// Takes the same time wherever the texts differ.
bool IsSameSecret(std::string_view given, std::string_view secret);

// Whether the value of an Authorization header has the token, as a bearer or as a password.
bool CarriesToken(std::string_view credentials, std::string_view token);

}  // namespace tracelore

#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <functional>
#include <optional>
#include <vector>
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

// How far a body has come.
enum class Rest : std::uint8_t { kMore, kNone, kLost };

// Parts of a body that go out one by one.
struct Speech {
  struct Part {
    std::string bytes;
    Duration pause{};  // Before it.
  };

  std::vector<Part> parts;
  Rest rest = Rest::kNone;
  Headers trailers;
};

// What the client of a conversation did.
enum class Heard : std::uint8_t { kMore, kEnd, kSilence };

// A request that a service makes to its client.
struct Callback {
  std::string origin;
  Request request;
  Duration delay{};
};

// What follows the head of a response.
struct Sequel {
  std::optional<Speech> speech;  // In place of the response's body.
  // Takes the client's further bytes, for as long as the speeches promise more.
  std::function<Speech(std::string_view bytes, Heard heard)> listener;
  std::vector<Callback> callbacks;
};

struct Delivery {
  std::shared_ptr<const Response> response;
  Duration delay{};
  Fault fault = Fault::kNone;
  std::string upstream;  // Without a response: the URL of the service to ask, if not the usual one.
  std::shared_ptr<Sequel> sequel;  // May be null.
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

#pragma once

#include <vector>

#include "traffic/formats/har_writer.h"
#include "traffic/rpc/schema.h"

namespace tracelore {

// Notes when the bytes of a stream arrive, and then turns them into its timed parts.
class Transcript {
 public:
  // `bytes` is the size of that side's body so far.
  void Note(Beat::Kind kind, std::size_t bytes, Duration at) {
    arrivals_.push_back({{kind, at}, bytes});
  }

  // Brings a WebSocket or protobuf into the form that is kept, and gives a stream its beats.
  Status Write(const rpc::Schema& schema, std::size_t max_bytes, Exchange& exchange,
               HarNotes& notes) const;

 private:
  struct Arrival {
    Beat beat;
    std::size_t bytes;
  };

  // Each list has the offsets at which that side's parts end.
  std::vector<Beat> Beats(const std::vector<std::size_t>& sent,
                          const std::vector<std::size_t>& received) const;
  void WriteSocket(std::size_t max_bytes, Exchange& exchange) const;
  Status WriteCall(const rpc::Schema& schema, std::size_t max_bytes, Exchange& exchange,
                   HarNotes& notes) const;

  std::vector<Arrival> arrivals_;
};

}  // namespace tracelore

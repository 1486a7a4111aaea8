#pragma once

#include <string>
#include <vector>

#include "state/examples/features.h"
#include "state/examples/world.h"
#include "traffic/recording.h"

namespace tracelore::state::examples {

// A recorded exchange, with the records before and after it.
struct Example {
  const Asked& asked() const { return *situation.asked; }
  int status() const { return answered->status; }
  // The record as the exchange left it.
  const Record* After(RecordNumber record) const {
    return situation.records->At(record, situation.moment + 1).get();
  }
  const Record* Identify(const Tree& node) const {
    return situation.records->Identify(node, situation.moment + 1, situation.subject().number);
  }
  const Record* IdentifyItem(const Tree& item) const {
    return situation.records->IdentifyItem(item, situation.moment + 1, situation.subject().number);
  }

  ExampleNumber number = kNone;  // Those of one session follow each other.
  const Session* session = nullptr;
  const Exchange* exchange = nullptr;
  Situation situation;
  std::shared_ptr<const Answered> answered;
  RecordNumber made = kNone;
  std::vector<std::string> fresh;  // What the service made up for this answer.
  Hash outcome = 0;                // Of the status and the outline of the body.
  int witnesses = 0;               // The examples with the same request and body of the answer.
  bool is_repair = false;          // A tester has given this answer.
  Features features;
  Features causes;  // For a failure, the features that no success has.
};

}  // namespace tracelore::state::examples

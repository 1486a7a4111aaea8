#pragma once

#include "traffic/recording.h"
#include "traffic/rpc/codec.h"

namespace tracelore::rpc {

// Whether either message is protobuf as it travels.
bool IsOnWire(const Exchange& exchange);

// Turns such an exchange into its plain form. Gives the method if the schema has named the fields.
// After an error, nothing has changed.
StatusOr<const Method*> MakePlain(const Schema& schema, bool is_conversation, std::size_t max_bytes,
                                  Exchange& exchange);

// Brings all calls of a method into one form, with `given` before the recordings' own schemas.
// Those that cannot be read are skipped.
Codec Unify(Schema given, Recording& recording);

}  // namespace tracelore::rpc

#pragma once

#include "traffic/rpc/codec.h"

namespace tracelore::rpc {

// The codec's schema, with one that follows from the layouts for each service that has none. It is
// for tools that ask by reflection.
Schema Sketched(const Codec& codec);

}  // namespace tracelore::rpc

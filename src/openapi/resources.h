#pragma once

#include "openapi/contract.h"

namespace tracelore::openapi {

// A document does not say which operations share records. Paths and schemas do. This gives each
// endpoint its role, and each key its kind and field.
std::map<std::string, RecordKind> FindResources(const SchemaSet& schemas,
                                                std::vector<Endpoint>& endpoints);

}  // namespace tracelore::openapi

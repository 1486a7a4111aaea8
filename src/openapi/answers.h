#pragma once

#include <string_view>

#include "openapi/visit.h"

// Answers that follow from the document alone.
namespace tracelore::openapi {

// Does what the request asks in the ledger. `base` is where the client has the server.
Response Carry(Visit& visit, Maker& maker, std::string_view base);

// With the status and the shape that the document lists for the verdict.
Response Refuse(const Visit& visit, Maker& maker);
// Why, as a sentence for the client.
std::string CauseOf(const Visit& visit);

// Brings an answer of the learned model up to date with what only the ledger knows.
void Amend(Visit& visit, Response& response);

}  // namespace tracelore::openapi

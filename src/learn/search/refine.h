#pragma once

#include "learn/search/model.h"

// Hill-climbing on the model's score. Each function takes a fitted model, and leaves it fitted.
namespace tracelore::search {

// Drops, swaps or adds a test of one cause, or moves its period, while that helps.
// Returns whether it did.
bool Polish(const Index& index, Model& model, std::size_t cause);

// Polishes, and removes the causes that others can absorb or that lack evidence. With `around`, it
// looks only at that pattern's cause and those related to it. It leaves a crowded model alone.
void Settle(const Index& index, Model& model, double alpha, const Cause* around = nullptr);

// By how many nats the cause is significant at `alpha`; negative if it is not.
double Evidence(const Index& index, const Model& model, std::size_t cause, double alpha);

// By how many nats the cause beats its best neighbour that selects clearly different rows.
double Lead(const Index& index, const Model& model, std::size_t cause);

}  // namespace tracelore::search

#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "traffic/recording.h"
#include "virtualize/model.h"

// Inside a model, the service has one made-up host and secrets are pseudonyms.
namespace tracelore {

constexpr std::string_view kModelHost = "stand-in.invalid";

// Makes links to the recorded hosts lead to kModelHost.
void DetachFromHosts(std::vector<Session>& sessions);

// A model for live clients: links lead to the host that the client called, and a secret whose
// pseudonym is among `secrets` counts as that pseudonym.
std::unique_ptr<Model> Translated(std::unique_ptr<Model> model, std::set<std::string> secrets);

}  // namespace tracelore

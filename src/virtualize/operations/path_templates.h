#pragma once

#include <map>
#include <string>
#include <vector>

#include "virtualize/operations/interaction.h"

namespace tracelore {

// The interactions under each path template, such as "/carts/{cart}/items".
std::map<std::string, std::vector<const Interaction*>> GroupByPathTemplate(
    const Dialogues& dialogues);

}  // namespace tracelore

#pragma once

#include <memory>

#include "virtualize/model.h"

namespace tracelore {

// The learned model, with the document's answers where the recordings show nothing.
std::unique_ptr<Model> Documented(std::unique_ptr<Model> learned, Tree contract);

}  // namespace tracelore

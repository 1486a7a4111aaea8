#pragma once

#include <vector>

#include "openapi/visit.h"

namespace tracelore::openapi {

struct Page {
  std::vector<const Record*> records;
  std::size_t total = 0;  // On all pages.
  bool has_more = false;
};

// A parameter that is named like a field filters by it. Others give a limit, an offset or a page.
Page PageOf(const Visit& visit);

// Sets the counts and marks that stand beside the list in its envelope.
void DescribePage(const Page& page, Tree& envelope);

}  // namespace tracelore::openapi

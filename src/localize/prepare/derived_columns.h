#pragma once

#include "learn/table.h"

// Columns that are made from single cells, so each part of a stream gets the same ones.
namespace tracelore {

// Beside each column of URLs, SQL or messages, one with the same texts without their ids.
void AddTemplates(Table& table);

// A proxy lists each upstream that it tried. The last one answered.
void KeepLastUpstream(Table& table);

}  // namespace tracelore

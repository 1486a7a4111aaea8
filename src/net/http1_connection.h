#pragma once

#include <boost/asio/ip/tcp.hpp>

#include "net/handler.h"

namespace tracelore {

// Serves HTTP/1.1 on the socket's event loop until the connection ends. `handler` must outlive it.
void ServeHttp1(boost::asio::ip::tcp::socket socket, const Handler& handler,
                const ConnectionLimits& limits);

}  // namespace tracelore

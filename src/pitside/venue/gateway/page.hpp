#pragma once

#include <span>
#include <string_view>

#include "pitside/transport/server/server.hpp"

namespace pitside::venue {

/// One file of the web page.
struct PageFile {
    std::string_view path;
    std::string_view content_type;
    /// Changes with the content. In quotes, as an ETag is.
    std::string_view tag;
    std::string_view content;
};

/// Adds a route for each file, and they must outlive the server. With none, "/" says that there is no page.
void serve_page(transport::Server& server, std::span<const PageFile> files);

}  // namespace pitside::venue

#include "pitside/venue/gateway/page.hpp"

namespace pitside::venue {
namespace {

/// The page loads and reaches only its own origin, makes no markup from strings, and goes in no frame.
constexpr std::string_view page_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

transport::HttpResponse page_response(const PageFile& file, const transport::HttpRequest& request) {
    const bool cached = transport::header_has(request.headers, "If-None-Match", file.tag);
    return {cached ? 304 : 200,
            {{"Content-Type", std::string{file.content_type}},
             {"ETag", std::string{file.tag}},
             {"Cache-Control", "no-cache"},
             {"Content-Security-Policy", std::string{page_policy}},
             {"X-Content-Type-Options", "nosniff"},
             {"Cross-Origin-Resource-Policy", "same-origin"},
             {"Referrer-Policy", "same-origin"}},
            std::string{cached ? std::string_view{} : file.content}};
}

}  // namespace

void serve_page(transport::Server& server, std::span<const PageFile> files) {
    for (const PageFile& file : files) {
        server.route("GET", std::string{file.path}, [&server, &file](const transport::ServerRequest& request) {
            server.respond(request.id, page_response(file, request));
        });
    }
    if (!files.empty()) return;
    server.route("GET", "/", [&server](const transport::ServerRequest& request) {
        server.respond(request.id, transport::HttpResponse::text(404, "this build has no page: see PITSIDE_WEB\n"));
    });
}

}  // namespace pitside::venue

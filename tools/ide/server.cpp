#include "tools/ide/server.h"

#include "ir/errors.h"
#include "tools/driver/driver.h"
#include "tools/ide/workspace.h"

#include <httplib.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/RandomNumberGenerator.h>

namespace nzc::ide {
namespace {

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> pageFiles[] = {
#include "page.inc"
};

constexpr size_t largestRequest = 32 << 20;
constexpr int ok = 200, badRequest = 400, forbidden = 403, tooLarge = 413;
constexpr const char* apiPath = "/api/([a-z]+)";

void servePage(httplib::Server& server) {
  for (auto [name, contents] : pageFiles) {
    std::string type = name.endswith(".js") ? "text/javascript" : "text/" + name.rsplit('.').second.str();
    server.Get(name == "index.html" ? "/" : "/" + name.str(),
               [type, text = contents](const httplib::Request&, httplib::Response& response) {
                 response.set_content(text.data(), text.size(), type + "; charset=utf-8");
               });
  }
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"},
       {"Cache-Control", "no-store"},
       {"X-Content-Type-Options", "nosniff"}});
}

void refuse(httplib::Response& response, int status) {
  response.status = status;
  response.set_header("Connection", "close");
}

/// The library's own limit holds only for a body that tells its length, and is neither chunked nor compressed.
std::optional<std::string> readBody(const httplib::ContentReader& read) {
  std::string body;
  bool isWhole =
      read([&](const char* bytes, size_t count) { return body.append(bytes, count).size() <= largestRequest; });
  return isWhole ? std::optional(std::move(body)) : std::nullopt;
}

void serveRequests(httplib::Server& server, Workspace& workspace) {
  server.Post(apiPath,
              [&](const httplib::Request& request, httplib::Response& response, const httplib::ContentReader& read) {
                if (request.is_multipart_form_data())
                  return refuse(response, badRequest);
                std::optional<std::string> body = readBody(read);
                if (!body)
                  return refuse(response, tooLarge);
                Workspace::Reply reply = workspace.perform(request.matches[1].str(), *body);
                response.status = reply.isRefusal ? badRequest : ok;
                // With a charset, the library leaves it uncompressed, which on loopback is quicker.
                response.set_content(reply.json, "application/json; charset=utf-8");
              });
}

} // namespace

llvm::Expected<int> serve(const std::string& path, const std::vector<std::string>& importFolders, bool opensBrowser) {
  if (llvm::none_of(pageFiles, [](const auto& file) { return file.first == "page.js"; }))
    return failure("nzc: error: this build has no IDE; install npm and build again");
  if (llvm::Error error = driver::checkFolders(importFolders))
    return error;
  std::array<uint8_t, 16> secret{};
  if (std::error_code problem = llvm::getRandomBytes(secret.data(), secret.size()))
    return llvm::errorCodeToError(problem);
  httplib::Server server;
  server.set_socket_options([](socket_t) {}); // The default would let another process share the port.
  server.set_tcp_nodelay(true);
  // A connection that stays open could send the rest of a refused body as a line with no end.
  server.set_keep_alive_max_count(1);
  server.set_payload_max_length(largestRequest);
  int port = server.bind_to_any_port("127.0.0.1");
  if (port < 0)
    return failure("nzc: error: cannot listen on 127.0.0.1");
  std::string token = llvm::toHex(secret), host = "127.0.0.1:" + std::to_string(port), origin = "http://" + host;

  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    // The library would read the body of any other request with no limit.
    bool isCall = request.method == "POST" && std::regex_match(request.path, std::regex(apiPath)) &&
                  request.get_header_value("Origin") == origin && request.get_header_value("X-Token") == token;
    if (request.get_header_value("Host") == host && (request.method == "GET" || isCall))
      return httplib::Server::HandlerResponse::Unhandled;
    refuse(response, forbidden);
    return httplib::Server::HandlerResponse::Handled;
  });
  servePage(server);
  Workspace workspace(path, importFolders);
  serveRequests(server, workspace);

  std::string address = origin + "/#" + token;
  (llvm::outs() << address << '\n').flush();
  if (llvm::outs().has_error())
    return 1; // Nobody could learn the address. The caller reports the failed write.
  if (auto opener = llvm::sys::findProgramByName("xdg-open"); opener && opensBrowser)
    llvm::sys::ExecuteNoWait(*opener, {*opener, address}, llvm::None);
  try {
    return server.listen_after_bind() ? 0 : 1;
  } catch (const std::system_error& cause) {
    return failure(llvm::Twine("nzc: error: cannot start the server: ") + cause.what());
  }
}

} // namespace nzc::ide

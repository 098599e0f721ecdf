// What the server refuses.
import assert from "node:assert/strict";
import { request } from "node:http";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { Server } from "./server.js";

const server = new Server({ "a.png": "kept" });
const limit = 32 << 20;
before(() => server.start("a.png"));
after(() => server.remove());

/** Gives the status, or the error if the server hangs up on a body that is still being sent. */
function post(path, body, changes = {}) {
  const { origin, host, hash } = new URL(server.address);
  const headers = { Host: host, Origin: origin, "X-Token": hash.slice(1), ...changes };
  return new Promise((resolve) => {
    const sent = request(origin + path, { method: "POST", headers, agent: false }, (response) => resolve(response.resume().statusCode));
    sent.on("error", ({ code }) => resolve(code)).end(body);
  });
}

test("only its own page can use the server", async () => {
  assert.equal(await post("/api/setup", "{}"), 200);
  for (const changes of [{ "X-Token": "0" }, { Origin: "http://example.test" }, { Host: "example.test" }]) assert.equal(await post("/api/setup", "{}", changes), 403);
  assert.equal(await post("/elsewhere", "{}"), 403);
});

test("the limit of a request holds however its body is sent", async () => {
  const chunked = { "Transfer-Encoding": "chunked" };
  const bodyOf = (size) => "{}".padEnd(size);
  assert.equal(await post("/api/setup", bodyOf(limit), chunked), 200);
  for (const [body, changes] of [[bodyOf(limit + 1), {}], [bodyOf(limit + 1), chunked], [gzipSync(bodyOf(limit + 1)), { "Content-Encoding": "gzip" }]])
    assert.match(String(await post("/api/setup", body, changes)), /413|EPIPE|ECONNRESET/);
  assert.equal(await post("/api/setup", "{}"), 200);
});

test("a malformed request is refused, and changes nothing", async () => {
  const requests = [["build", "{"], ["build", "{}"], ["keep", '{"id": "../a", "contents": ""}'], ["save", '{"text": "", "version": ""}'], ["nothing", "{}"]];
  for (const [name, body] of requests) assert.equal(await post(`/api/${name}`, body), 400);
  assert.equal(String(server.read("a.png")), "kept");
});

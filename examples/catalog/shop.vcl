# Varnish in front of the shop's three nodes. Corral's conf directory must be on vcl_path.
vcl 4.1;

import directors;
import std;

probe default {
  .url = "/health";
  .interval = 1s;
  .timeout = 2s;
  .window = 2;
  .threshold = 1;
  .initial = 1;
}

backend node1 { .host = "127.0.0.1:8081"; }
backend node2 { .host = "127.0.0.1:8082"; }
backend node3 { .host = "127.0.0.1:8083"; }

acl purgers { "127.0.0.1"; }

sub vcl_init {
  new nodes = directors.shard();
  nodes.add_backend(node1);
  nodes.add_backend(node2);
  nodes.add_backend(node3);
  nodes.reconfigure();
}

sub vcl_recv {
  if (req.url ~ "^/(me/viewed/\d{1,9}|admin(\?.{0,1000})?)$") {
    # Both posts are safe to repeat, and a retry needs the body. A node refuses a longer one.
    if (std.integer(req.http.Content-Length, 0) < 1024) {
      std.cache_req_body(1KB);
    }
    return (pass);
  }
  # The rest is the same for everyone, whatever cookies they have.
  unset req.http.Cookie;
  set req.url = regsub(req.url, "\?.*", "");
  # No other path of a node is public. A node answers this one with the shop's page for a 404.
  if (req.url !~ "^/((products|categories|assets)(/\w[\w.-]{0,99}){1,2})?$") {
    set req.url = "/missing";
  }
}

# Each retry goes to another node, so one that has just died costs the visitor nothing.
sub vcl_backend_fetch {
  set bereq.backend = nodes.backend(by = URL, alt = bereq.retries);
  # A working node answers within two of its load timeouts, and the admin page sooner.
  set bereq.first_byte_timeout = 11s;
}

sub vcl_backend_error {
  if (bereq.retries < 2) {
    return (retry);
  }
  return (abandon);
}

include "corral.vcl";

# No node has answered, and there is no old page. This one needs nothing from a node.
sub vcl_synth {
  if (req.method != "PURGE") {
    set resp.http.Content-Type = "text/html; charset=utf-8";
    set resp.body = {"<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>Something went wrong</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
  body { max-width: 64rem; margin: 0 auto; padding: 1rem; }
</style>
<nav><a href="/">Catalog</a></nav>
<h1>Something went wrong</h1>
<p>Please try again in a moment.</p>
"};
    return (deliver);
  }
}

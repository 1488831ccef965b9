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
  if (req.url ~ "^/(me/|admin)") {
    # Both posts are safe to repeat, and a retry needs the body.
    std.cache_req_body(1KB);
    return (pass);
  }
  # The rest is the same for everyone, whatever cookies they have.
  unset req.http.Cookie;
  set req.url = regsub(req.url, "\?.*", "");
  if (req.url !~ "^/((products|categories|assets)/[\w.-]+)?$") {
    return (synth(404));
  }
}

# Each retry goes to another node, so one that has just died costs the visitor nothing.
sub vcl_backend_fetch {
  set bereq.backend = nodes.backend(by = URL, alt = bereq.retries);
}

sub vcl_backend_error {
  if (bereq.retries < 2) {
    return (retry);
  }
}

include "corral.vcl";

# Varnish in front of a node's HTTP API. Keep corral.vcl beside it. See docs/edges.md.
vcl 4.1;

backend default {
  .host = "127.0.0.1";
  .port = "8080";
}

# The addresses of the Corral nodes.
acl purgers {
  "127.0.0.1";
  "::1";
}

# Of a node's API, visitors may only read entries. Remove this in front of your own handlers.
sub vcl_recv {
  if (req.method != "PURGE" &&
      (req.url !~ "^/v1/caches/[^/?]+/entries/[^/]+$" || (req.method != "GET" && req.method != "HEAD"))) {
    return (synth(403));
  }
}

sub vcl_backend_fetch {
  # A node without a token refuses other hosts' names and other sites' pages. Its entries are public here.
  if (bereq.url ~ "^/v1/caches/") {
    set bereq.http.Host = "localhost";
    unset bereq.http.Origin;
    unset bereq.http.Referer;
    unset bereq.http.Sec-Fetch-Site;
    unset bereq.http.Sec-Purpose;
  }
}

include "./corral.vcl";

# What Varnish must do in front of Corral: purge by tag, and honour both stale windows. Include it
# after your own rules and an ACL named purgers, as varnish.vcl does.
# It needs the module xkey (Debian: varnish-modules). See docs/edges.md.

import std;
import xkey;

sub vcl_recv {
  if (req.method == "PURGE") {
    # A second address means that a proxy on a listed host has passed on someone else's request.
    if (client.ip !~ purgers || req.http.X-Forwarded-For ~ ",") {
      return (synth(403));
    }
    if (req.http.Soft-Purge) {
      return (synth(200, "Expired " + xkey.softpurge(req.http.xkey)));
    }
    return (synth(200, "Purged " + xkey.purge(req.http.xkey)));
  }

  # Varnish has one grace, which holds both stale windows. Past the first, vcl_hit restarts the
  # request to fetch a new response, and if that fails, vcl_synth restarts it to use the old one.
  if (req.restarts == 0) {
    unset req.http.X-Stale;
  } elsif (req.http.X-Stale == "held") {
    set req.grace = 0s;
  } else {
    set req.grace = 100y;
  }
}

sub vcl_hit {
  if (!req.http.X-Stale && obj.ttl + std.duration(obj.http.X-Revalidate + "s", 0s) <= 0s) {
    set req.http.X-Stale = "held";
    return (restart);
  }
}

sub vcl_backend_response {
  # An error must not replace a response that may still be served.
  if (beresp.status >= 500 && (bereq.is_bgfetch || bereq.http.X-Stale)) {
    return (abandon);
  }
  # Nor must a value that is stale or in its last second, and so cannot be kept: every visitor would
  # go on to the nodes until it is reloaded.
  if (bereq.is_bgfetch && beresp.status == 200 && beresp.http.Cache-Control ~ "no-store" &&
      beresp.http.Cache-Status ~ "^corral; (hit|.* ttl=-)") {
    return (abandon);
  }
  # Only what Corral has tagged can be purged, so nothing else is kept.
  if (!beresp.http.xkey || beresp.http.Cache-Control !~ "s-maxage=[1-9]") {
    set beresp.uncacheable = true;
    set beresp.ttl = 2m;
    return (deliver);
  }
  set beresp.http.X-Revalidate = std.integer(duration = beresp.grace);
  if (beresp.http.Cache-Control ~ "stale-if-error=") {
    set beresp.grace = std.duration(regsub(beresp.http.Cache-Control, ".*stale-if-error=(\d+).*", "\1s"), 0s);
    if (beresp.grace < std.duration(beresp.http.X-Revalidate + "s", 0s)) {
      set beresp.grace = std.duration(beresp.http.X-Revalidate + "s", 0s);
    }
  }
}

sub vcl_backend_error {
  if (bereq.is_bgfetch || bereq.http.X-Stale) {
    return (abandon);
  }
  set beresp.http.Cache-Control = "private, no-store";
}

sub vcl_synth {
  set resp.http.Cache-Control = "private, no-store";
  if (resp.status == 503 && req.http.X-Stale == "held") {
    set req.http.X-Stale = "allowed";
    return (restart);
  }
}

sub vcl_deliver {
  if (obj.hits > 0) {
    set resp.http.Cache-Status = resp.http.Cache-Status + ", varnish; hit";
  } else {
    set resp.http.Cache-Status = resp.http.Cache-Status + ", varnish; fwd=miss";
  }
  set resp.http.Cache-Status = regsub(resp.http.Cache-Status, "^, ", "");

  # What was meant for Varnish must not reach caches that nobody purges.
  if (resp.http.xkey) {
    set resp.http.Cache-Control = regsub(resp.http.Cache-Control, ", s-maxage=\d+", "");
    if (resp.http.Cache-Control ~ "max-age=0") {
      set resp.http.Cache-Control = regsuball(resp.http.Cache-Control, ", stale-[a-z-]+=\d+", "");
    }
  }
  unset resp.http.xkey;
  unset resp.http.X-Revalidate;
}

package io.corral.cluster.catalog;

import static java.util.Objects.requireNonNullElse;

import io.vertx.core.MultiMap;

/** An answer as a visitor got it. If none came, the status is 0 and the body says why. */
record Page(int status, MultiMap headers, String body) {
  String header(String name) {
    return requireNonNullElse(headers.get(name), "");
  }

  /** A 404 is the right answer for an absent product. */
  boolean failed() {
    return status != 200 && status != 404;
  }

  boolean fromVarnish() {
    return header("Cache-Status").endsWith("varnish; hit");
  }

  boolean fromCorral() {
    return !fromVarnish() && header("Cache-Status").startsWith("corral; hit");
  }
}

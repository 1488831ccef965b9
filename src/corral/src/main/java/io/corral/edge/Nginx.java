package io.corral.edge;

/** The open edition of nginx, which cannot purge by tag. */
record Nginx() implements Edge {
  @Override
  public String type() {
    return "nginx";
  }

  @Override
  public void describe(EdgeResponse response) {
    response.header("X-Accel-Expires", Long.toString(response.ttl()));
  }

  /** With the buffer of {@code conf/nginx.conf}. */
  @Override
  public int maxHeaderBytes() {
    return 16_384;
  }
}

package io.corral.node;

import static io.corral.testing.Client.entry;

import io.corral.testing.Client.Reply;
import io.corral.testing.RawServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** A node whose caches load from a raw server. */
final class RawOriginNode implements AutoCloseable {
  final RawServer origin;
  final TestNode node;
  private int keys;

  RawOriginNode() {
    try {
      origin = new RawServer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    node =
        TestNode.start(
            """
            http: {port: 0}
            caches:
              page:
                ttl: 1h
                negativeTtl: 1h
                jitter: 0
                maxConcurrentLoads: 1
                loader: {url: "SITE/{key}"}
                writer: {url: "SITE/{key}"}
              wide: {ttl: 1h, loader: {url: "SITE/{key}", headers: {cache-control: max-age=0}}}
              windowed: {ttl: 1h, staleIfError: 1h, loader: {url: "SITE/{key}"}}
            """
                .replace("SITE", origin.url()));
  }

  /** A key that has not been used, whose requests the script answers. */
  String key(RawServer.Script script) {
    String key = "k" + keys++;
    origin.on("/" + key, script);
    return key;
  }

  String key(String answer) {
    return key(request -> request.send(answer));
  }

  List<RawServer.Request> requests(String key) {
    return origin.requests("/" + key);
  }

  /** From a cache that keeps a single connection. */
  Reply read(String key) {
    return read("page", key);
  }

  Reply read(String cache, String key) {
    return node.client().get(entry(cache, key));
  }

  /** The next load will be the first on its connection. */
  void dropConnection() {
    read(key(RawServer.ok("", "Connection: close")));
  }

  /** The next load will be on a connection that has had one. */
  void keepConnection() {
    read(key(RawServer.ok("")));
  }

  @Override
  public void close() throws IOException {
    node.close();
    origin.close();
  }
}

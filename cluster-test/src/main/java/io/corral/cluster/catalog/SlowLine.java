package io.corral.cluster.catalog;

import static io.corral.testing.Ports.LOOPBACK;

import io.corral.cluster.http.Endpoint;
import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A way from Varnish to a node on which a response can be held. Other fetches do not take it. */
final class SlowLine {
  private static final String VCL =
      """
      backend slow { .host = "127.0.0.1:PORT"; }

      sub vcl_recv {
        if (req.http.Drill == "hold") { set req.hash_always_miss = true; }
        if (req.http.Drill == "peek") { set req.hash_ignore_busy = true; }
      }
      sub vcl_miss { if (req.http.Drill == "peek") { return (synth(404)); } }
      sub vcl_pass { if (req.http.Drill == "peek") { return (synth(404)); } }
      sub vcl_backend_fetch { if (bereq.http.Drill == "hold") { set bereq.backend = slow; } }
      """;

  /** A response that has left a node, and has not reached Varnish. */
  record Held(String path, Promise<String> body, Promise<Void> gate, Future<Page> visit) {
    /** Returns once it has arrived. */
    void release() {
      gate.complete();
      Wait.result(visit);
    }
  }

  private final int port = Ports.free();
  private final Map<String, Held> expected = new ConcurrentHashMap<>();

  String vcl() {
    return VCL.replace("PORT", "" + port);
  }

  void open(Vertx vertx, Endpoint node) {
    Wait.result(
        vertx
            .createHttpServer()
            .requestHandler(
                request -> {
                  Held held = expected.remove(request.path());
                  if (held == null) { // The health probe.
                    request.response().end();
                    return;
                  }
                  node.get(request.path())
                      .compose(
                          reply -> {
                            held.body.complete(reply.body().toString());
                            request.response().headers().addAll(reply.headers());
                            return held.gate.future().map(reply.body());
                          })
                      .onSuccess(request.response()::end)
                      .onFailure(held.body::tryFail);
                })
            .listen(port, LOOPBACK));
  }

  /** Has Varnish fetch a page, as when its copy expires, and holds the node's response. */
  Held hold(Visitors visitors, String path) {
    Promise<Page> visit = Promise.promise();
    Held held = new Held(path, Promise.promise(), Promise.promise(), visit.future());
    expected.put(path, held);
    visitors.send(HttpMethod.GET, path, Map.of("Drill", "hold"), "").onComplete(visit);
    Wait.result(held.body.future());
    return held;
  }

  /** Whether Varnish has a copy of the page with this text. It fetches none that it lacks. */
  static boolean isKept(Visitors visitors, String path, String text) {
    return Wait.result(visitors.send(HttpMethod.GET, path, Map.of("Drill", "peek"), ""))
        .body()
        .contains(text);
  }
}

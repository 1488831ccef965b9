package io.corral.cluster.http;

import io.corral.WriteMode;
import io.corral.cluster.history.Event;
import io.corral.cluster.history.Event.Arrival;
import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The origin of caches that have a writer: a number at {@code /MODE/KEY?node=NAME}. It ignores an
 * id that it has had before, but never compares ids, so it hides no write that is out of order.
 */
public final class Warehouse {
  /** Between a request's effect and its answer, in which others may overtake it. */
  private static final int ANSWER_MILLIS = 5;

  private record Held(HttpServerRequest request, Buffer body) {}

  private final Vertx vertx;
  private final int port = Ports.free();
  private final Map<String, Long> values = new HashMap<>();
  private final Set<String> ids = new HashSet<>();
  private final List<Held> held = new ArrayList<>();
  private Consumer<Arrival> witness = arrival -> {};
  private Predicate<String> holding = node -> false;

  private Warehouse(Vertx vertx) {
    this.vertx = vertx;
  }

  /** Starts one that runs until {@code vertx} is closed. */
  public static Warehouse start(Vertx vertx) {
    Warehouse warehouse = new Warehouse(vertx);
    Wait.result(
        vertx
            .createHttpServer()
            .requestHandler(
                request -> request.body().onSuccess(body -> warehouse.serve(request, body)))
            .listen(warehouse.port, Ports.LOOPBACK));
    return warehouse;
  }

  public int port() {
    return port;
  }

  /** It is told of each write, repeats included, as that takes effect. */
  public synchronized void setWitness(Consumer<Arrival> witness) {
    this.witness = witness;
  }

  /** Leaves the writes of these nodes without effect or answer, and lets any others go on. */
  public synchronized void hold(Predicate<String> nodes) {
    holding = nodes;
    List<Held> before = List.copyOf(held);
    held.clear();
    before.forEach(write -> serve(write.request(), write.body()));
  }

  /** The node of each write that is held, oldest first. */
  public synchronized List<String> heldFrom() {
    return held.stream().map(write -> write.request().getParam("node")).toList();
  }

  /** Lets the held writes take effect, however late, and whether or not their node still lives. */
  public void release() {
    hold(node -> false);
  }

  private synchronized void serve(HttpServerRequest request, Buffer body) {
    if (request.method().equals(HttpMethod.GET)) {
      answer(request, "" + values.getOrDefault(request.path(), Event.ABSENT));
    } else if (holding.test(request.getParam("node"))) {
      held.add(new Held(request, body));
    } else {
      apply(request, body);
    }
  }

  private void apply(HttpServerRequest request, Buffer body) {
    String[] path = request.path().split("/", -1);
    String id = request.getHeader("Idempotency-Key").replace("\"", "");
    long value =
        request.method().equals(HttpMethod.DELETE) ? Event.ABSENT : Long.parseLong(body.toString());
    if (ids.add(id)) {
      values.put(request.path(), value);
    }
    witness.accept(
        new Arrival(
            request.getParam("node"),
            System.nanoTime(),
            WriteMode.valueOf(path[1]),
            path[2],
            id,
            value));
    answer(request, "");
  }

  private void answer(HttpServerRequest request, String body) {
    vertx.setTimer(ANSWER_MILLIS, timer -> request.response().end(body));
  }
}

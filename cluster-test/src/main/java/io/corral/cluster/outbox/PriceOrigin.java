package io.corral.cluster.outbox;

import static java.util.stream.Collectors.joining;

import io.corral.testing.Psql;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Answers {@code GET /ID} from the table. Requests that arrive during one query share the next. */
final class PriceOrigin implements Handler<HttpServerRequest> {
  private final Vertx vertx;
  private final Supplier<Psql> psql;
  private final List<HttpServerRequest> waiting = new ArrayList<>();
  private boolean querying;

  PriceOrigin(Vertx vertx, Supplier<Psql> psql) {
    this.vertx = vertx;
    this.psql = psql;
  }

  @Override
  public void handle(HttpServerRequest request) {
    waiting.add(request);
    queryNext();
  }

  private void queryNext() {
    if (querying || waiting.isEmpty()) {
      return;
    }
    querying = true;
    List<HttpServerRequest> requests = List.copyOf(waiting);
    waiting.clear();
    String ids = requests.stream().map(PriceOrigin::idOf).collect(joining(","));
    String query = "SELECT json_object_agg(id, price) FROM products WHERE id IN (" + ids + ");";
    vertx
        .executeBlocking(() -> new JsonObject(psql.get().run(query)))
        .onComplete(
            prices -> requests.forEach(request -> answer(request, prices)),
            failure -> requests.forEach(request -> request.response().setStatusCode(500).end()))
        .onComplete(
            over -> {
              querying = false;
              queryNext();
            });
  }

  private static void answer(HttpServerRequest request, JsonObject prices) {
    request
        .response()
        .putHeader("Content-Type", "application/json")
        .end(prices.getString(idOf(request)));
  }

  private static String idOf(HttpServerRequest request) {
    return "" + Integer.parseInt(request.path().substring(1));
  }
}

package io.corral.cluster.catalog;

import static io.corral.testing.Ports.LOOPBACK;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.testing.Wait;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;

/** Everyone behind Varnish. Each answer that they get is counted, and checked against the edits. */
final class Visitors {
  static final String HOT = "/products/1";

  private final Vertx vertx;
  private final Context context;
  private final HttpClient client;
  private final int port;
  private final Map<String, List<Edit>> edits = new ConcurrentHashMap<>();

  /** Of the hot card, over the whole run. */
  final Tally hot = new Tally();

  private volatile Tally tally = new Tally();

  Visitors(Vertx vertx, int port) {
    this.vertx = vertx;
    this.port = port;
    context = vertx.getOrCreateContext();
    // Varnish closes a connection that has been idle for 5 s.
    client =
        vertx.createHttpClient(
            new HttpClientOptions().setKeepAliveTimeout(2),
            new PoolOptions().setHttp1MaxSize(1_000).setMaxWaitQueueSize(10_000));
  }

  /** Reads at a steady rate, however slow the answers are, until the returned action is run. */
  Runnable stream(int perSecond, IntFunction<String> paths) {
    long start = System.nanoTime();
    int[] sent = {0};
    long timer =
        vertx.setPeriodic(
            10,
            tick -> {
              while (sent[0] < (System.nanoTime() - start) / 1e9 * perSecond) {
                visit(paths.apply(sent[0]++));
              }
            });
    return () -> vertx.cancelTimer(timer);
  }

  Future<Page> visit(String path) {
    long start = System.nanoTime();
    return send(HttpMethod.GET, path, Map.of(), "")
        .map(
            page -> {
              long now = System.nanoTime();
              tally.add(page, now - start);
              if (path.equals(HOT)) {
                hot.add(page, now - start);
              }
              edits.getOrDefault(path, List.of()).forEach(edit -> edit.saw(page.body(), now));
              return page;
            });
  }

  Page get(String path) {
    return Wait.result(visit(path));
  }

  Page post(String path, Map<String, String> headers, String form) {
    return Wait.result(send(HttpMethod.POST, path, headers, form));
  }

  /** A request that is not counted. */
  Future<Page> send(HttpMethod method, String path, Map<String, String> headers, String form) {
    RequestOptions options =
        new RequestOptions().setMethod(method).setHost(LOOPBACK).setPort(port).setURI(path);
    headers.forEach(options::putHeader);
    if (!form.isEmpty()) {
      options.putHeader("Content-Type", "application/x-www-form-urlencoded");
    }
    Promise<Page> answer = Promise.promise();
    context.runOnContext(
        go ->
            client
                .request(options)
                .compose(
                    request ->
                        (form.isEmpty() ? request.send() : request.send(form))
                            .compose(
                                response ->
                                    response
                                        .body()
                                        .map(
                                            body ->
                                                new Page(
                                                    response.statusCode(),
                                                    response.headers(),
                                                    body.toString()))))
                .timeout(30, SECONDS)
                .otherwise(
                    failure ->
                        new Page(
                            0,
                            MultiMap.caseInsensitiveMultiMap(),
                            failure.getClass().getSimpleName()))
                .onComplete(answer));
    return answer.future();
  }

  /** From now to the end of the run. */
  void watch(Edit edit) {
    edit.paths.forEach(
        path -> edits.computeIfAbsent(path, none -> new CopyOnWriteArrayList<>()).add(edit));
  }

  /** Starts counting afresh. */
  Tally newTally() {
    Tally fresh = new Tally();
    tally = fresh;
    return fresh;
  }
}

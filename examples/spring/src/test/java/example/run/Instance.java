package example.run;

import example.shop.Product;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.Wait;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.json.JsonMapper;

/** One JVM of the shop, and the requests that it answers. */
final class Instance {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final int port = Ports.free();
  private final Child process;

  Instance(Processes run, String name, List<String> command) {
    List<String> withPort = new ArrayList<>(command);
    withPort.add("--server.port=" + port);
    process = run.start(name, withPort);
  }

  void awaitStart() {
    process.awaitPort(port);
  }

  String url(String path) {
    return "http://" + Ports.LOOPBACK + ":" + port + path;
  }

  CompletableFuture<Integer> price(long id) {
    return get("/products/" + id, Product.class).thenApply(Product::price);
  }

  void setPrice(long id, int price) {
    send("PUT", "/products/" + id + "?price=" + price).join();
  }

  <T> CompletableFuture<T> get(String path, Class<T> type) {
    return send("GET", path).thenApply(body -> JsonMapper.shared().readValue(body, type));
  }

  private CompletableFuture<String> send(String method, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url(path)))
            .method(method, BodyPublishers.noBody())
            .timeout(Wait.TIMEOUT)
            .build();
    return HTTP.sendAsync(request, BodyHandlers.ofString())
        .thenApply(
            response -> {
              if (response.statusCode() >= 300) {
                throw new IllegalStateException(response + ": " + response.body());
              }
              return response.body();
            });
  }
}

package example.catalog;

import io.corral.ClusterOptions;
import io.corral.CorralCluster;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One node of the shop. Its argument is a JSON file, which {@code scripts/catalog} writes. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws IOException {
    JsonObject config = new JsonObject(Files.readString(Path.of(arguments[0])));
    Shop shop = new Shop(config);
    CorralCluster.join(new ClusterOptions(config.getJsonObject("cluster")))
        .compose(vertx -> vertx.deployVerticle(shop))
        .onFailure(
            failure -> {
              System.err.println("The shop cannot start: " + failure);
              System.exit(1);
            });
  }
}

package io.corral.node;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.WriteMode;
import io.corral.WriterOptions;
import io.corral.testing.Catalog;
import io.corral.web.AdminOptions;
import io.corral.web.CorralAdmin;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.BodyHandler;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The commands, against routes that an application has mounted behind its own body handler. */
@ExtendWith(VertxExtension.class)
class MountedCommandsTest {
  @Test
  void everyCommandTakesAUrlWithAPath(Vertx vertx, @TempDir Path directory) throws IOException {
    Corral node = result(Corral.create(vertx, new CorralOptions()));
    Catalog origin = new Catalog().put("..", "dots").put("a/b", "1");
    origin.on(node);
    node.cache(
        "queued",
        String.class,
        Catalog.options().setWriter(new WriterOptions().setMode(WriteMode.BEHIND)),
        origin,
        writes -> succeededFuture());
    Router ops = Router.router(vertx);
    ops.route("/corral/*")
        .subRouter(CorralAdmin.router(node, new AdminOptions().setToken("hunter2")));
    Router application = Router.router(vertx);
    application.route().handler(BodyHandler.create(/* handleFileUploads= */ false));
    application.route("/ops/*").subRouter(ops);
    var server =
        result(vertx.createHttpServer().requestHandler(application).listen(0, "127.0.0.1"));
    String root = "http://127.0.0.1:" + server.actualPort();
    Cli corral = Cli.at(root + "/ops/corral").with("CORRAL_TOKEN", "hunter2");

    assertThat(corral.ok("get", "product", "..").out()).isEqualTo("dots");
    corral.ok("warm", "product", Files.writeString(directory.resolve("keys"), "a/b\n").toString());
    assertThat(corral.ok("inspect", "product", "a/b").out()).contains("fresh");
    assertThat(corral.ok("top", "product").out()).contains("a/b");
    origin.put("a/b", "2");
    corral.ok("invalidate", "product", "a/b");
    assertThat(corral.ok("get", "product", "a/b").out()).isEqualTo("2");
    corral.ok("put", "queued", "k", "50%", "--type", "text/plain");
    corral.ok("put", "queued", "k", "--remove");
    assertThat(corral.ok("dead-letters", "list", "queued").out()).contains("no dead letters");
    corral.run("dead-letters", "retry", "queued", "k").exits(3);
    corral.ok("dead-letters", "discard", "queued", "--all");
    assertThat(corral.ok("savings", "--origin-cost", "10", "--redis-cost", "1").out())
        .contains("Saving");
    assertThat(corral.ok("status").out()).startsWith("Healthy");
    corral.run("status", "--dismiss", "0123ab").exits(3);
    corral.ok("mode", "bypass", "product");
    assertThat(corral.ok("mode").lines()).contains("product bypass");
    corral.ok("mode", "--url", root + "/ops/corral/");
    assertThat(Cli.at(root + "/ops/corral").run("status").failure(5)).contains("token is missing");
    assertThat(Cli.at(root).run("status").failure(6)).contains("end the URL with the path");
  }
}

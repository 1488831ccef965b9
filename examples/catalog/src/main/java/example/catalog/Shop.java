package example.catalog;

import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralException;
import io.corral.CorralOptions;
import io.corral.edge.Edge;
import io.corral.web.AdminOptions;
import io.corral.web.CorralAdmin;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import io.vertx.ext.web.handler.HttpException;
import java.io.IOException;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts Corral, the change stream and the web server. */
final class Shop extends VerticleBase {
  /** One spelling for each id: nothing would invalidate the key "042". */
  static final String ID = "[1-9][0-9]{0,8}";

  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final JsonObject config;
  private final Assets assets = new Assets("shop.css", "shop.js");
  private final Pages pages = new Pages(assets);

  Shop(JsonObject config) throws IOException {
    this.config = config;
  }

  @Override
  public Future<?> start() {
    String url = config.getString("database");
    String password = config.getString("password");
    Database database = new Database(vertx, url, password);
    Mappings mappings = new Mappings(vertx, config.getString("mappings"), url, password);
    CorralOptions options =
        new CorralOptions()
            .setNamespace("catalog")
            .setRedis(config.getString("redis"))
            .addEdge(Edge.varnish(config.getString("varnish")))
            .setMeterRegistry(metrics);
    return Corral.create(vertx, options)
        .map(corral -> routes(corral, database, mappings))
        .compose(router -> mappings.load().map(router))
        .compose(
            router ->
                vertx
                    .createHttpServer()
                    .requestHandler(router)
                    .listen(config.getInteger("port"), "127.0.0.1"));
  }

  private Router routes(Corral corral, Database database, Mappings mappings) {
    Caches caches = new Caches(corral, database, assets);
    Router router = Router.router(vertx);
    // Before the guard, which would refuse the command line's posts. Varnish hides these paths.
    router.route("/corral/*").subRouter(CorralAdmin.router(corral, new AdminOptions()));
    router.post("/reload").handler(http -> reload(http, mappings));
    router.route().handler(Shop::guard).failureHandler(this::apologise);
    read(router, "/").handler(http -> page(http, caches.bestSellers, "all", pages::bestSellers));
    read(router, "/products/(?<id>" + ID + ")")
        .handler(http -> page(http, caches.cards, http.pathParam("id"), pages::product));
    read(router, "/categories/(?<id>" + ID + ")(?:/(?<page>[1-9][0-9]{0,4}))?")
        .handler(http -> category(http, caches));
    read(router, "/assets/(?<name>[\\w.-]{1,100})").handler(http -> asset(http, caches.assets));
    router.postWithRegex("/me/viewed/(?<id>" + ID + ")").handler(new Shopper(caches)::view);

    Admin admin = new Admin(corral, new Prices(database.pool), pages);
    read(router, "/admin").handler(admin::show);
    router
        .post("/admin")
        .handler(BodyHandler.create(false).setBodyLimit(1024))
        .handler(admin::save);

    read(router, "/health").handler(RoutingContext::end);
    read(router, "/metrics")
        .handler(
            http ->
                http.response()
                    .putHeader("Content-Type", "text/plain; version=0.0.4")
                    .end(metrics.scrape()));
    router.route().handler(http -> http.fail(404));
    return router.errorHandler(400, http -> Pages.send(http, 400, pages.error(400)));
  }

  private static void reload(RoutingContext http, Mappings mappings) {
    http.response().putHeader("Content-Type", "text/plain; charset=utf-8");
    mappings
        .load()
        .onSuccess(loaded -> http.response().setStatusCode(204).end())
        .onFailure(failure -> http.response().setStatusCode(500).end(failure.getMessage() + "\n"));
  }

  private static Route read(Router router, String pattern) {
    return router.getWithRegex(pattern).method(HttpMethod.HEAD);
  }

  private static <V> void page(
      RoutingContext http, CorralCache<V> cache, String key, Function<@Nullable V, String> render) {
    cache.respond(http.request(), key, Pages.HTML, render).onFailure(http::fail);
  }

  private void category(RoutingContext http, Caches caches) {
    String id = http.pathParam("id");
    int number = Integer.parseInt(http.pathParams().getOrDefault("page", "1"));
    page(http, caches.categories, id + "/" + number, shelf -> pages.category(id, number, shelf));
  }

  private static void asset(RoutingContext http, CorralCache<String> assets) {
    String name = http.pathParam("name");
    String type = name.endsWith(".css") ? "text/css" : "text/javascript";
    assets
        .get(name)
        .compose(
            text ->
                text == null
                    ? Future.failedFuture(new HttpException(404))
                    : assets.respond(http.request(), name, type, String::valueOf))
        .onFailure(http::fail);
  }

  /** Nothing is kept unless a cache says so, and only the shop's own pages may post. */
  private static void guard(RoutingContext http) {
    var host = http.request().authority();
    // Another site can point a name of its own at this address, and would then match its Origin.
    boolean ours = host != null && Set.of("127.0.0.1", "localhost").contains(host.host());
    addSafeHeaders(http);
    if (!http.request().method().equals(HttpMethod.POST)
        || (ours && ("http://" + host).equals(http.request().getHeader("Origin")))) {
      http.next();
    } else {
      http.fail(403);
    }
  }

  private void apologise(RoutingContext http) {
    int status =
        http.failure() instanceof CorralException e ? e.code().status() : http.statusCode();
    if (status == 500) {
      System.getLogger("catalog")
          .log(System.Logger.Level.WARNING, "A request failed", http.failure());
    }
    // A request that is malformed fails before the guard.
    addSafeHeaders(http);
    Pages.send(http, status, pages.error(status));
  }

  private static void addSafeHeaders(RoutingContext http) {
    http.response()
        .putHeader("Cache-Control", "private, no-store")
        .putHeader("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
  }
}

package example.catalog;

import static java.util.Objects.requireNonNullElse;

import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.ext.web.RoutingContext;
import java.util.UUID;

/** The one personal part of a page. A script asks for it, so the page is the same for everyone. */
record Shopper(Caches caches) {
  /** Notes the product, and answers with the others that came before it. */
  void view(RoutingContext http) {
    String shopper = identify(http);
    String id = http.pathParam("id");
    caches
        .viewed
        .get(shopper)
        .map(found -> requireNonNullElse(found, Viewed.NONE))
        .compose(before -> caches.viewed.put(shopper, before.with(id)).map(before))
        .compose(before -> caches.cards.getAll(before.besides(id)))
        .onSuccess(cards -> Pages.send(http, 200, Pages.viewed(cards.values())))
        .onFailure(http::fail);
  }

  private static String identify(RoutingContext http) {
    Cookie known = http.request().getCookie("shopper");
    if (known != null && known.getValue().matches("[0-9a-f-]{36}")) {
      return known.getValue();
    }
    String shopper = UUID.randomUUID().toString();
    http.response()
        .addCookie(
            Cookie.cookie("shopper", shopper)
                .setPath("/me")
                .setHttpOnly(true)
                .setSameSite(CookieSameSite.STRICT));
    return shopper;
  }
}

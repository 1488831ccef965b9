package example.catalog;

import static java.util.Objects.requireNonNullElse;

import io.vertx.ext.web.RoutingContext;
import java.math.BigDecimal;

/** Edits a price. It has no sign-in, which is why the shop listens on loopback only. */
record Admin(Database database, Pages pages) {
  void show(RoutingContext http) {
    answer(http, 200, http.request().getParam("id", ""), "");
  }

  void save(RoutingContext http) {
    String id = requireNonNullElse(http.request().getFormAttribute("id"), "");
    String price = requireNonNullElse(http.request().getFormAttribute("price"), "");
    if (!id.matches(Shop.ID)) {
      answer(http, 400, id, "The product is \"" + id + "\"; give its number, such as 42.");
    } else if (!price.matches("[0-9]{1,6}(\\.[0-9]{1,2})?")) {
      answer(http, 400, id, "The price is \"" + price + "\"; give an amount, such as 19.90.");
    } else {
      database
          .setPrice(Integer.parseInt(id), new BigDecimal(price))
          .onSuccess(
              found ->
                  answer(
                      http,
                      found ? 200 : 404,
                      id,
                      found ? "Saved." : "There is no product " + id + "."))
          .onFailure(http::fail);
    }
  }

  private void answer(RoutingContext http, int status, String id, String note) {
    http.response()
        .setStatusCode(status)
        .putHeader("Content-Type", Pages.HTML)
        .end(pages.admin(id, note));
  }
}

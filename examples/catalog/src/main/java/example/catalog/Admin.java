package example.catalog;

import static java.util.Objects.requireNonNullElse;

import io.corral.Corral;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.math.BigDecimal;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Edits a price. It has no sign-in, which is why the shop listens on loopback only. */
record Admin(Corral corral, Prices prices, Pages pages) {
  /** With the time that a save may take, it is less than Varnish waits. */
  private static final int BARRIER_SECONDS = 5;

  void show(RoutingContext http) {
    String id = field(http, "id");
    if (id.isEmpty()) {
      Pages.send(http, 200, pages.findProduct("", ""));
    } else if (isId(http, id)) {
      form(http, 200, id, note(http.queryParams()));
    }
  }

  void save(RoutingContext http) {
    String id = field(http, "id");
    String typed = field(http, "price");
    BigDecimal price = amount(typed);
    if (!isId(http, id)) {
      return;
    }
    if (price == null) {
      form(http, 400, id, "The price is \"" + typed + "\"; give an amount, such as 19.90.");
      return;
    }
    prices
        .set(Integer.parseInt(id), price, amount(field(http, "seen")))
        .onSuccess(outcome -> report(http, id, outcome));
  }

  private void report(RoutingContext http, String id, Prices.Outcome outcome) {
    switch (outcome) {
      case SAVED -> confirm(http, id);
      case OVERTAKEN -> form(http, 409, id, "Not saved: the price has been changed meanwhile.");
      case NOT_SAVED ->
          Pages.send(http, 503, pages.unsaved(id, "Not saved", "The price is as it was."));
      case UNKNOWN -> Pages.send(http, 504, pages.unsaved(id, "Perhaps saved", "Check the price."));
    }
  }

  /** The editor will look at the product next, on whichever node. */
  private void confirm(RoutingContext http, String id) {
    corral
        .barrier()
        .timeout(BARRIER_SECONDS, TimeUnit.SECONDS)
        .map("/admin?saved&id=" + id)
        .otherwise("/admin?late&id=" + id)
        // After a redirect, a reload reads the page instead of sending the form again.
        .onSuccess(next -> http.response().setStatusCode(303).putHeader("Location", next).end());
  }

  private static String note(MultiMap query) {
    if (query.contains("late")) {
      return "Saved, but pages may still show the old price.";
    }
    return query.contains("saved") ? "Saved." : "";
  }

  private void form(RoutingContext http, int status, String id, String note) {
    prices
        .find(Integer.parseInt(id))
        .onSuccess(
            product -> {
              if (product == null) {
                Pages.send(http, 404, pages.findProduct(id, "There is no product " + id + "."));
              } else {
                Pages.send(http, status, pages.editPrice(product, field(http, "price"), note));
              }
            })
        .onFailure(failure -> http.fail(503, failure));
  }

  /** If it is not one, this answers the request. */
  private boolean isId(RoutingContext http, String id) {
    boolean valid = id.matches(Shop.ID);
    if (!valid) {
      String note = "The product is \"" + id + "\"; give its number, such as 42.";
      Pages.send(http, 400, pages.findProduct(id, note));
    }
    return valid;
  }

  /** Without the spaces around it, which include the no-break ones of pasted text. */
  private static String field(RoutingContext http, String name) {
    MultiMap fields =
        http.request().method().equals(HttpMethod.POST)
            ? http.request().formAttributes()
            : http.queryParams();
    return requireNonNullElse(fields.get(name), "").replaceAll("\\h", " ").strip();
  }

  private static @Nullable BigDecimal amount(String text) {
    return text.matches("\\$?([0-9]{1,6}|[0-9]{0,6}\\.[0-9]{1,2})")
        ? new BigDecimal(text.replace("$", ""))
        : null;
  }
}

package example.catalog;

import static java.util.stream.Collectors.joining;

import io.vertx.ext.web.RoutingContext;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The HTML. Every value goes through {@link #html}, which escapes it. */
record Pages(Assets assets) {
  static final String HTML = "text/html; charset=utf-8";

  private static final String HEAD =
      """
      <!doctype html>
      <html lang="en">
      <meta name="viewport" content="width=device-width">
      <title>%1$s</title>
      <link rel="stylesheet" href="%2$s">
      <script defer src="%3$s"></script>
      <nav><a href="/">Catalog</a> <a href="/admin">Admin</a></nav>
      <h1>%1$s</h1>
      """;
  private static final String CARD =
      """
      <article>
        <a href="/products/%1$s">%2$s</a> <span class="brand">%3$s</span>
        <b data-price="%1$s">$%4$s</b>
        <small>%5$s in stock, in <a href="/categories/%6$s">%7$s</a></small>
      </article>
      """;
  private static final String BELOW_PRODUCT =
      """
      <p><a href="/admin?id=%1$s">Edit the price</a></p>
      <aside data-product="%1$s"></aside>
      """;
  private static final String NOTICE =
      """
      <p>%s</p>
      <p><a href="/">See the best sellers</a></p>
      """;
  private static final String FIND =
      """
      <form action="/admin">
        <label>Product number <input name="id" value="%1$s" inputmode="numeric" required></label>
        <button>Find</button>
      </form>
      <p role="status">%2$s</p>
      """;
  private static final String EDIT =
      """
      <p><a href="/products/%1$s">%2$s</a> costs <b data-price="%1$s">$%3$s</b>.</p>
      <form method="post" action="/admin" data-form="/admin?id=%1$s" autocomplete="off">
        <input type="hidden" name="id" value="%1$s">
        <input type="hidden" name="seen" value="%3$s">
        <label>New price <input name="price" value="%4$s" inputmode="decimal" required></label>
        <button>Save</button>
      </form>
      <p role="status">%5$s</p>
      """;
  private static final String UNSAVED =
      """
      <p role="status">The database did not confirm the change. %2$s</p>
      <p><a href="/admin?id=%1$s" data-form="/admin?id=%1$s">Back to the form</a></p>
      """;

  static void send(RoutingContext http, int status, String html) {
    http.response().setStatusCode(status).putHeader("Content-Type", HTML).end(html);
  }

  String product(@Nullable Card card) {
    return card == null
        ? notice("No such product", "We do not have this product, or no longer do.")
        : head(card.name()) + grid(List.of(card)) + html(BELOW_PRODUCT, card.id());
  }

  String bestSellers(@Nullable Shelf shelf) {
    return shelf == null ? error(404) : head(shelf.title()) + grid(shelf.cards());
  }

  String category(String id, int page, @Nullable Shelf shelf) {
    if (shelf == null) {
      return page == 1 ? notice("No such category", "We do not have this category.") : error(404);
    }
    return head(shelf.title() + (page == 1 ? "" : ", page " + page))
        + (shelf.cards().isEmpty() ? html(NOTICE, "It has no products yet.") : grid(shelf.cards()))
        + "<footer>"
        + (page > 1 ? link("prev", id, page - 1, "Previous page") : "")
        + (shelf.more() ? link("next", id, page + 1, "Next page") : "")
        + "</footer>\n";
  }

  String findProduct(String id, String note) {
    return head("Edit a price") + html(FIND, id, note);
  }

  String editPrice(Prices.Product product, String typed, String note) {
    return head("Edit a price")
        + html(EDIT, product.id(), product.name(), product.price(), typed, note);
  }

  String unsaved(String id, String title, String advice) {
    return head(title) + html(UNSAVED, id, advice);
  }

  String error(int status) {
    return switch (status) {
      case 403 -> notice("Not allowed", "Only the shop's own pages may post.");
      case 404 -> notice("No such page", "The address may be mistyped, or out of date.");
      default ->
          status < 500
              ? notice("Not understood", "That request is not valid.")
              : notice("Something went wrong", "Please try again in a moment.");
    };
  }

  static String viewed(Collection<Card> cards) {
    return cards.isEmpty() ? "" : "<h2>Recently viewed</h2>\n" + cards(cards);
  }

  private String head(String title) {
    return html(HEAD, title, assets.url("shop.css"), assets.url("shop.js"));
  }

  private String notice(String title, String text) {
    return head(title) + html(NOTICE, text);
  }

  private static String link(String rel, String category, int page, String text) {
    String path = "/categories/" + category + (page == 1 ? "" : "/" + page);
    return html("<a rel=\"%s\" href=\"%s\">%s</a>", rel, path, text);
  }

  private static String grid(Collection<Card> cards) {
    return "<main>\n" + cards(cards) + "</main>\n";
  }

  private static String cards(Collection<Card> cards) {
    return cards.stream().map(Pages::card).collect(joining());
  }

  private static String card(Card card) {
    return html(
        CARD,
        card.id(),
        card.name(),
        card.brand(),
        card.price().setScale(2),
        card.units(),
        card.categoryId(),
        card.category());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String html(String template, Object... values) {
    return template.formatted(Stream.of(values).map(Pages::escape).toArray());
  }

  private static String escape(Object value) {
    return value
        .toString()
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }
}

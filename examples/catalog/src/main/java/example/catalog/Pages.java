package example.catalog;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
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
  private static final String FORM =
      """
      <form method="post" action="/admin">
        <label>Product <input name="id" value="%1$s" required></label>
        <label>Price <input name="price" inputmode="decimal" required></label>
        <button>Save</button>
      </form>
      <p role="status">%2$s</p>
      """;

  String product(@Nullable Card card) {
    return card == null
        ? head("No such product")
        : head(card.name())
            + "<main>\n"
            + card(card)
            + "</main>\n"
            + html(BELOW_PRODUCT, card.id());
  }

  String shelf(@Nullable Shelf shelf) {
    return shelf == null
        ? head("No such category")
        : head(shelf.title()) + "<main>\n" + cards(shelf.cards()) + "</main>\n";
  }

  String admin(String id, String note) {
    return head("Edit a price") + html(FORM, id, note);
  }

  static String viewed(Collection<Card> cards) {
    return cards.isEmpty() ? "" : "<h2>Recently viewed</h2>\n" + cards(cards);
  }

  private String head(String title) {
    return html(HEAD, title, assets.url("shop.css"), assets.url("shop.js"));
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

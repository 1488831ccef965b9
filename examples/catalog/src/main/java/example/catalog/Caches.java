package example.catalog;

import static io.vertx.core.Future.succeededFuture;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.corral.AuditOptions;
import io.corral.BatchLoader;
import io.corral.CacheOptions;
import io.corral.Consistency;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.HttpCaching;
import io.corral.Load;
import io.corral.WriteMode;
import io.corral.WriterOptions;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;

/** What the shop caches, and for how long. */
final class Caches {
  final CorralCache<Card> cards;
  final CorralCache<Shelf> categories;
  final CorralCache<Shelf> bestSellers;
  final CorralCache<Viewed> viewed;
  final CorralCache<String> assets;

  Caches(Corral corral, Database database, Assets files) {
    BatchLoader<Card> loader =
        (ids, loads) ->
            database
                .cards(ids)
                .map(
                    found -> {
                      found.forEach(
                          (id, card) ->
                              loads
                                  .apply(id)
                                  .tag("brands:id=" + card.brandId())
                                  .tag("categories:id=" + card.categoryId()));
                      return found;
                    });
    cards = corral.cache("card", Card.class, audited().setMaxConcurrentLoads(8), loader);

    categories =
        corral.cache(
            "category",
            Shelf.class,
            audited(),
            (key, load) -> {
              // The key is a category and a page. A product that comes or goes moves all pages.
              String[] parts = key.split("/", -1);
              load.tag("categories:id=" + parts[0]).tag("products:category_id=" + parts[0]);
              return database
                  .category(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]))
                  .compose(found -> found == null ? succeededFuture() : fill(found, load));
            });

    // Not audited: a sale changes the ranking, and that is left to the ttl.
    bestSellers =
        corral.cache(
            "best-sellers",
            Shelf.class,
            page().setConsistency(Consistency.EVENTUAL),
            (all, load) -> database.bestSellers().compose(found -> fill(found, load)));

    viewed =
        corral.cache(
            "viewed",
            Viewed.class,
            query(ofMinutes(30))
                .setEventBus(false)
                .setWriter(new WriterOptions().setMode(WriteMode.BEHIND)),
            (shopper, load) -> database.viewed(shopper),
            database::saveViewed);

    HttpCaching forever =
        new HttpCaching().setBrowserTtl(ofDays(365)).setEdgeTtl(ofDays(365)).setImmutable(true);
    // No negativeTtl: during a rolling change, a file that this node lacks may be on the next.
    assets =
        corral.cache(
            "asset",
            String.class,
            query(ofDays(365)).setNegativeTtl(Duration.ZERO).setHttp(forever),
            (name, load) -> succeededFuture(files.text(name)));
  }

  /** Read through the load, the cards pass their keys and tags on to the shelf. */
  private Future<Shelf> fill(Database.Listing listing, Load load) {
    return load.getAll(cards, listing.ids())
        .map(found -> new Shelf(listing.title(), List.copyOf(found.values()), listing.more()));
  }

  private static CacheOptions query(Duration ttl) {
    return new CacheOptions().setTtl(ttl).setLoadTimeout(ofSeconds(5)).setMaxConcurrentLoads(4);
  }

  private static CacheOptions audited() {
    return page().setAudit(new AuditOptions().setPerSecond(5));
  }

  private static CacheOptions page() {
    return query(ofSeconds(60))
        .setStaleWhileRevalidate(ofMinutes(5))
        .setStaleIfError(ofHours(1))
        .setHttp(
            new HttpCaching()
                .setEdgeTtl(ofSeconds(60))
                .setStaleWhileRevalidate(ofMinutes(5))
                .setStaleIfError(ofHours(1)));
  }
}

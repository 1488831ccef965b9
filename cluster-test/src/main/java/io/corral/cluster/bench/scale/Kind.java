package io.corral.cluster.bench.scale;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.cluster.bench.contenders.Prose;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;

/** A kind of value. Each follows from its key, so that every answer can be checked. */
record Kind<V>(String name, Codec<V> codec, Function<String, V> valueOf, boolean tagged) {
  static final Duration TTL = Duration.ofHours(1);
  static final Kind<Item> RECORD = new Kind<>("Record", Codec.json(Item.class), Item::of, false);
  static final Kind<Item> TAGGED =
      new Kind<>("Record with two tags", Codec.json(Item.class), Item::of, true);
  static final Kind<Bean> MUTABLE =
      new Kind<>("Mutable object", Codec.json(Bean.class), Bean::of, false);

  /** Deeply immutable, so callers share it. */
  public record Item(String id, String title, long cents, int stock) {
    static Item of(String key) {
      return new Item(
          "sku-" + key,
          "A lamp with a shade, number " + key,
          1000L + Math.floorMod(key.hashCode(), 9000),
          key.length());
    }
  }

  /** The same fields, in a type that is copied for each read. */
  public static final class Bean {
    public String id = "";
    public String title = "";
    public long cents;
    public int stock;

    static Bean of(String key) {
      Item item = Item.of(key);
      Bean bean = new Bean();
      bean.id = item.id();
      bean.title = item.title();
      bean.cents = item.cents();
      bean.stock = item.stock();
      return bean;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Bean bean
          && id.equals(bean.id)
          && title.equals(bean.title)
          && cents == bean.cents
          && stock == bean.stock;
    }

    @Override
    public int hashCode() {
      return Objects.hash(id, title, cents, stock);
    }
  }

  static Kind<String> text(String name, int bytes) {
    String prose = Prose.of(bytes);
    return new Kind<>(name, Codec.string(), key -> key + prose.substring(key.length()), false);
  }

  /** A new string of eight digits. */
  static String key(int number) {
    return Integer.toString(10_000_000 + number);
  }

  CorralCache<V> declare(Corral corral, String cache, long localMaxSize) {
    return corral.cache(
        cache,
        codec,
        new CacheOptions().setTtl(TTL).setLocalMaxSize(localMaxSize),
        (key, load) -> {
          if (tagged) {
            load.tag("brand:" + key.substring(key.length() - 2)).tag("item:" + key);
          }
          return Future.succeededFuture(valueOf.apply(key));
        });
  }

  /** Reads a key, and fails if the value is not the key's. */
  Future<?> read(CorralCache<V> cache, String key) {
    return cache.get(key).expecting(value -> valueOf.apply(key).equals(value));
  }
}

package io.corral.redeployed;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Codec;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.Loader;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.function.Function;

/** A user's verticle, which tests load again and again. It gives them the value of a key. */
public final class Storefront extends VerticleBase implements Function<String, Future<?>> {
  public record Item(String name) {}

  public static final class Basket {
    public List<Item> items = List.of(new Item("lamp"));
  }

  private static final class ItemCodec implements Codec<Item> {
    @Override
    public Buffer encode(Item item) {
      return Buffer.buffer(item.name());
    }

    @Override
    public Item decode(Buffer bytes) {
      return new Item(bytes.toString());
    }
  }

  private CorralCache<?> items;

  @Override
  public Future<?> start() {
    if (config().getBoolean("mutable", false)) {
      Loader<Basket> loader = (key, load) -> succeededFuture(new Basket());
      return Corral.create(vertx, new CorralOptions())
          .onSuccess(
              corral -> items = corral.cache("item", Basket.class, Catalog.options(), loader));
    }
    Codec<Item> codec =
        config().getBoolean("json") ? Codec.json(Item.class) : new ItemCodec().shared();
    return Corral.create(vertx, new CorralOptions())
        .onSuccess(
            corral ->
                items =
                    corral.cache(
                        "item",
                        codec,
                        Catalog.options(),
                        (key, load) -> succeededFuture(new Item(key)),
                        writes -> succeededFuture()));
  }

  @Override
  public Future<?> apply(String key) {
    return items.get(key);
  }
}

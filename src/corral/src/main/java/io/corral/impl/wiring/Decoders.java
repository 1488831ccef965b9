package io.corral.impl.wiring;

import io.corral.Codec;
import io.corral.impl.codec.Codecs;
import io.corral.impl.codec.Decoder;
import io.corral.impl.tier.Tiers;
import io.corral.impl.value.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The codecs of one cache's declarations. Those that decode to the same class share their values,
 * and none is held once its declaration has ended. Any thread may call it.
 */
final class Decoders {
  private record Declared(Decoder<?> decoder, List<@Nullable ClassLoader> classLoaders) {
    /** A user's codec seldom has {@code equals}, and each verticle makes an instance of its own. */
    boolean decodesLike(Codec<?> codec, List<@Nullable ClassLoader> its) {
      Class<?> custom = Codecs.customClassOf(codec);
      return codec.equals(decoder.codec())
          || (custom != null
              && custom == Codecs.customClassOf(decoder.codec())
              && its.equals(classLoaders));
    }
  }

  private final Map<Object, Declared> byOwner = new LinkedHashMap<>();
  private final Tiers tiers;
  private volatile @Nullable Decoder<?> latest;

  Decoders(Tiers tiers) {
    this.tiers = tiers;
  }

  /** Sets the owner's codec, which was declared by code from these class loaders. */
  synchronized <V> Decoder<V> put(
      Object owner, Codec<V> codec, List<@Nullable ClassLoader> classLoaders) {
    ValueType type =
        byOwner.values().stream()
            .filter(other -> other.decodesLike(codec, classLoaders))
            .map(other -> other.decoder.type())
            .findFirst()
            .orElseGet(ValueType::new);
    Decoder<V> decoder = new Decoder<>(codec, type, tiers.weights());
    Declared replaced = byOwner.remove(owner);
    byOwner.put(owner, new Declared(decoder, classLoaders));
    onChange(replaced);
    return decoder;
  }

  synchronized void withdraw(Object owner) {
    onChange(byOwner.remove(owner));
  }

  /** For the event bus and HTTP. Null while only they read this cache. */
  @Nullable Decoder<?> latest() {
    return latest;
  }

  @Nullable Codec<?> latestCodec() {
    Decoder<?> decoder = latest;
    return decoder == null ? null : decoder.codec();
  }

  private void onChange(@Nullable Declared gone) {
    latest = byOwner.values().stream().map(Declared::decoder).reduce((a, b) -> b).orElse(null);
    if (gone != null
        && byOwner.values().stream()
            .noneMatch(left -> left.decoder.type() == gone.decoder.type())) {
      tiers.retire(gone.decoder.type());
    }
  }
}

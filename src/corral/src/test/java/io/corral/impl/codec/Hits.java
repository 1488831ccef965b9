package io.corral.impl.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.impl.coherence.View;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Stored;
import io.corral.impl.value.Traits;
import io.corral.impl.value.ValueType;
import io.corral.impl.value.Weights;
import io.corral.sim.SimCluster;
import io.corral.testing.Anatomy;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads of one local copy, whose content came from Redis. */
final class Hits<V> {
  private static final View VIEW =
      SimCluster.settled(1, new CacheOptions().setTtl(Duration.ofHours(1)))
          .node(0)
          .coherence()
          .view();

  final Weights weights = new Weights(() -> {});
  final Copy copy;
  private final Decoder<V> decoder;

  Hits(Codec<V> codec, Content content) {
    Stored stored =
        new Stored(
            VIEW.stamp(), 0, 1, false, 0, Stored.Trust.FULL, List.of(), new long[0], null, content);
    this.decoder = new Decoder<>(codec, new ValueType(), weights);
    this.copy =
        new Copy(
            new CacheKey("c", 1, "k"), stored, new Traits.Pool(), VIEW, 1, Long.MAX_VALUE, false);
  }

  static <V> Hits<V> of(Codec<V> codec, V value) {
    return new Hits<>(codec, Codecs.encode(codec, value));
  }

  static <V> Hits<V> of(V value) {
    return of(RoundTrip.codecOf(value), value);
  }

  V next() {
    return decoder.valueOf(copy);
  }

  boolean areCopies() {
    next();
    return copy.copiedAs(decoder.type()) != null;
  }

  /** Two hits have the classes and contents of two decoded values, and no more in common. */
  @SuppressWarnings("ReferenceEquality")
  void assertLikeDecoding() {
    if (decoder.codec().isShared()) {
      return;
    }
    List<Object> first = objectsOf(next());
    List<Object> second = objectsOf(next());
    List<Object> decoded = objectsOf(Codecs.decode(decoder.codec(), copy.content()));
    List<Object> again = objectsOf(Codecs.decode(decoder.codec(), copy.content()));

    assertThat(anatomyOf(second.get(0))).isEqualTo(anatomyOf(decoded.get(0)));
    assertThat(classesOf(first)).isEqualTo(classesOf(second)).isEqualTo(classesOf(decoded));
    for (int i = 0; i < first.size(); i++) {
      if (canChange(first.get(i))) {
        assertThat(first.get(i) == second.get(i))
            .as("callers share a %s", first.get(i).getClass())
            .isEqualTo(decoded.get(i) == again.get(i));
      }
    }
  }

  /** Each lock has a hash of its own. */
  private static String anatomyOf(Object value) {
    return Anatomy.of(value).replaceAll("Object@\\w+", "Object");
  }

  private static List<String> classesOf(List<Object> objects) {
    return objects.stream().map(one -> one == null ? "null" : one.getClass().getName()).toList();
  }

  /** In itself. What it holds is looked at in its turn. */
  private static boolean canChange(Object one) {
    return !(one == null
        || one instanceof Enum
        || one instanceof Record
        || one instanceof Optional
        || TypeSurvey.isJdkLeaf(one.getClass())
        || one.getClass().getName().startsWith("java.util.ImmutableCollections"));
  }

  private static List<Object> objectsOf(Object value) {
    List<Object> all = new ArrayList<>(List.of(value));
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < all.size(); i++) {
      Object one = all.get(i);
      if (one != null && (!canChange(one) || seen.add(one))) {
        all.addAll(heldBy(one));
      }
    }
    return all;
  }

  private static Collection<?> heldBy(Object one) {
    List<Object> held = new ArrayList<>();
    if (one instanceof Map<?, ?> map) {
      held.addAll(map.keySet());
      held.addAll(map.values());
    } else if (one instanceof Collection<?> items) {
      held.addAll(items);
    } else if (one instanceof Object[] items) {
      held.addAll(Arrays.asList(items));
    } else if (one instanceof Optional<?> optional) {
      held.add(optional.orElse(null));
    } else if (one instanceof JsonObject json) {
      held.add(json.getMap());
    } else if (one instanceof JsonArray json) {
      held.add(json.getList());
    } else if (!(one instanceof Enum || one instanceof Buffer)) {
      for (Field field : ClassFields.declaredBy(one.getClass())) {
        if (ClassFields.canReach(field)) {
          held.add(ClassFields.valueOf(field, one));
        }
      }
    }
    return held;
  }
}

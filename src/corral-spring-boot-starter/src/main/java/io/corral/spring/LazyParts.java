package io.corral.spring;

import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Persistence;
import jakarta.persistence.PersistenceUtil;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Looks through a value for what JPA has yet to load. Encoding that would run queries while a
 * session is open, and fail or find nulls once it is closed.
 */
final class LazyParts {
  private static final PersistenceUtil JPA = Persistence.getPersistenceUtil();

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Object> unseen = new ArrayDeque<>();
  private boolean hasProxy;

  private LazyParts() {}

  /**
   * Throws if a part is not loaded. Returns false if one is loaded, but behind a proxy, which
   * depends only on what the session has read before.
   */
  static boolean check(Object value) {
    LazyParts walk = new LazyParts();
    walk.add(value, "the value");
    while (!walk.unseen.isEmpty()) {
      walk.visit(walk.unseen.remove());
    }
    return !walk.hasProxy;
  }

  private void add(@Nullable Object part, String place) {
    if (part == null
        || part instanceof Enum<?>
        || ObjectFields.isJdkValue(part)
        || !seen.add(part)) {
      return;
    }
    if (!ObjectFields.isOfJdk(part.getClass()) && !JPA.isLoaded(part)) {
      throw new NotLoadedException(place);
    }
    unseen.add(part);
  }

  private void visit(Object part) {
    String place = "an item of a collection";
    if (part instanceof Collection<?> items) {
      items.forEach(item -> add(item, place));
    } else if (part instanceof Map<?, ?> map) {
      map.keySet().forEach(item -> add(item, place));
      map.values().forEach(item -> add(item, place));
    } else if (part instanceof Object[] items) {
      Arrays.stream(items).forEach(item -> add(item, place));
    } else if (part instanceof Optional<?> optional) {
      add(optional.orElse(null), place);
    } else if (ObjectFields.isProxy(part.getClass())) {
      hasProxy = true;
    } else {
      ObjectFields.of(part.getClass()).stream()
          .filter(field -> !Modifier.isTransient(field.getModifiers()))
          .forEach(field -> visit(part, field));
    }
  }

  /** With enhanced classes, a field that is not loaded is simply null. */
  private void visit(Object owner, Field field) {
    Class<?> type = owner.getClass();
    String place = type.getSimpleName() + "." + field.getName();
    Object part = ReflectionUtils.getField(field, owner);
    boolean mapped =
        type.isAnnotationPresent(Entity.class) || type.isAnnotationPresent(Embeddable.class);
    if (mapped && part == null && !JPA.isLoaded(owner, field.getName())) {
      throw new NotLoadedException(place);
    }
    add(part, place);
  }
}

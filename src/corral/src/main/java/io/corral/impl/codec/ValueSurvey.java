package io.corral.impl.codec;

import static io.corral.impl.codec.Copier.SHARE;

import io.corral.impl.codec.Copier.OfWrapper;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks through one value, and finds its {@link Copier}, or that it has none. */
final class ValueSurvey {
  /** Copiers recurse, on the stack of whoever reads the cache. */
  private static final int MOST_DEPTH = 64;

  private static final List<Copier> ALL_SHARED = List.of(SHARE);
  private static final Set<Class<?>> INTERFACES =
      Set.of(Collection.class, List.class, Set.class, Map.class);

  private final List<Object> path = new ArrayList<>();
  private final Set<Object> copied = Collections.newSetFromMap(new IdentityHashMap<>(8));
  private final ClassPlans plans;
  private final Goal goal;
  private boolean needsTrial;

  enum Goal {
    /** A loaded value becomes what reading would give: a {@code List.of} an {@code ArrayList}. */
    SNAPSHOT,
    /** A decoded value keeps every class. */
    TEMPLATE
  }

  ValueSurvey(ClassPlans plans, Goal goal) {
    this.plans = plans;
    this.goal = goal;
  }

  @Nullable Copier copierOf(@Nullable Object value) {
    return copierOf(value, Object.class);
  }

  /** Whether the user's code has a say in a copy, so that only making one shows if it is true. */
  boolean needsTrial() {
    return needsTrial;
  }

  /** How many objects a template's copier makes. */
  int copiedObjects() {
    return copied.size();
  }

  private @Nullable Copier copierOf(@Nullable Object value, Class<?> declared) {
    if (value == null || value instanceof Enum<?> || TypeSurvey.isJdkLeaf(value.getClass())) {
      return SHARE;
    }
    if (path.size() == MOST_DEPTH
        || isOnThePath(value)
        || plans.model().hasDeserializer(value.getClass())) {
      return null;
    }
    path.add(value);
    Copier copier = ofObject(value, declared);
    path.remove(path.size() - 1);
    // What a snapshot holds twice is also read as two objects. A template's would have to be one.
    return copier == SHARE || goal == Goal.SNAPSHOT || copied.add(value) ? copier : null;
  }

  @SuppressWarnings("ReferenceEquality") // A cycle is made of identities.
  private boolean isOnThePath(Object value) {
    for (Object around : path) {
      if (around == value) {
        return true;
      }
    }
    return false;
  }

  private @Nullable Copier ofObject(Object value, Class<?> declared) {
    if (value instanceof Collection<?> || value instanceof Map<?, ?>) {
      return ofContainer(value, declared);
    } else if (value instanceof Object[] array) {
      List<Copier> items = ofEach(Arrays.asList(array));
      if (items == null) {
        return null;
      }
      return items.equals(ALL_SHARED) ? ShallowCopiers.exact(value) : new Copier.OfArray(items);
    }
    Object wrapped = OfWrapper.contentOf(value);
    if (wrapped != null || value instanceof Optional<?>) {
      Copier content = copierOf(wrapped);
      if (content == null) {
        return null;
      }
      return content == SHARE && value instanceof Optional<?> ? SHARE : new OfWrapper(content);
    }
    ClassPlan plan = plans.of(value.getClass());
    return plan == null ? ShallowCopiers.exact(value) : ofFields(value, plan);
  }

  private @Nullable Copier ofFields(Object value, ClassPlan plan) {
    List<Copier> fields = new ArrayList<>();
    for (Field field : plan.holders()) {
      Copier copier = copierOf(ClassFields.valueOf(field, value), field.getType());
      if (copier == null) {
        return null;
      }
      fields.add(copier);
    }
    if (plan.isImmutable() && Collections.frequency(fields, SHARE) == fields.size()) {
      return SHARE;
    }
    needsTrial |= plan.passesArguments();
    return new Copier.OfFields(plan, List.copyOf(fields));
  }

  private @Nullable Copier ofContainer(Object value, Class<?> declared) {
    if (!ClassFields.isOfJdk(value.getClass()) && !standsInForTheJdks(value, declared)) {
      return null;
    }
    List<Copier> items;
    if (value instanceof Map<?, ?> map) {
      items = ALL_SHARED.equals(ofEach(map.keySet())) ? ofEach(map.values()) : null;
    } else {
      items = ofEach((Collection<?>) value);
    }
    if (items == null) {
      return null;
    }
    boolean allShared = items.equals(ALL_SHARED);
    Copier shallow = ShallowCopiers.exact(value);
    if (shallow == null) {
      if (goal == Goal.TEMPLATE && allShared && ShallowCopiers.isImmutable(value)) {
        return SHARE;
      }
      shallow = intoPlainClass(value);
    }
    if (shallow == null || allShared) {
      return shallow;
    }
    needsTrial |= value instanceof Set<?>;
    return value instanceof Map<?, ?>
        ? new Copier.OfValues(shallow, items)
        : new Copier.OfItems(shallow, items);
  }

  /** As an ORM's list does, in a field that is read as an {@code ArrayList}. */
  private boolean standsInForTheJdks(Object container, Class<?> declared) {
    return goal == Goal.SNAPSHOT
        && INTERFACES.contains(declared)
        && !plans.model().fieldsOf(container.getClass()).annotated()
        && plans.model().fieldsOf(container.getClass()).kind() == ClassFields.ClassKind.CLOSED;
  }

  private @Nullable Copier intoPlainClass(Object container) {
    Copier plain = ShallowCopiers.plain(container);
    boolean jdkList = container instanceof List<?> && ClassFields.isOfJdk(container.getClass());
    if (goal == Goal.TEMPLATE) {
      // Its owner's constructor made it of a plain list, and the trial shows if it does so again.
      needsTrial = true;
      return jdkList ? plain : null;
    }
    if (canBeDeclared(container.getClass())) {
      // Its class may be the declared one, and then a plain container could not be written for it.
      return null;
    }
    return plain == null
            || jdkList
            || Containers.lostBetween(container, plain.apply(container)) == null
        ? plain
        : null;
  }

  private static boolean canBeDeclared(Class<?> container) {
    return ClassFields.isOfJdk(container)
        && Modifier.isPublic(container.getModifiers())
        && container != HashMap.class
        && container != HashSet.class;
  }

  /** Without the repeats at its end, so that a list of any length with like items has one. */
  private @Nullable List<Copier> ofEach(Collection<?> items) {
    List<Copier> copiers = new ArrayList<>();
    int repeats = 0;
    for (Object item : items) {
      Copier copier = copierOf(item);
      if (copier == null) {
        return null;
      }
      Copier last = copiers.isEmpty() ? null : copiers.get(copiers.size() - 1);
      if (copier.equals(last)) {
        repeats++;
      } else {
        for (; repeats > 0; repeats--) {
          copiers.add(last);
        }
        copiers.add(copier);
      }
    }
    return copiers.isEmpty() ? ALL_SHARED : List.copyOf(copiers);
  }
}

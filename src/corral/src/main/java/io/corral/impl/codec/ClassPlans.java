package io.corral.impl.codec;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The plans of one codec for one purpose. Each is worked out when its class is first met. */
final class ClassPlans {
  // Not a ClassValue: a plan depends on the codec's mappers.
  private final Map<Class<?>, Optional<ClassPlan>> known = new ConcurrentHashMap<>();
  private final ClassModel model;
  private final Planner planner;

  interface Planner {
    /** Of an open class. Null if its objects cannot be copied for this purpose. */
    @Nullable ClassPlan plan(Class<?> type, ClassFields fields)
        throws IOException, ReflectiveOperationException;
  }

  ClassPlans(ClassModel model, Planner planner) {
    this.model = model;
    this.planner = planner;
  }

  ClassModel model() {
    return model;
  }

  @Nullable ClassPlan of(Class<?> type) {
    Optional<ClassPlan> plan = known.get(type);
    if (plan == null) {
      plan = Optional.ofNullable(workOut(type));
      known.put(type, plan);
    }
    return plan.orElse(null);
  }

  private @Nullable ClassPlan workOut(Class<?> type) {
    try {
      return model.isOpen(type) && !ClassFields.holdsItsSurroundings(type)
          ? planner.plan(type, model.fieldsOf(type))
          : null;
    } catch (IOException | ReflectiveOperationException | RuntimeException cannotBeMade) {
      return null;
    }
  }
}

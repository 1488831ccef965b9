package io.corral.impl.codec;

import com.fasterxml.jackson.annotation.JsonIdentityInfo;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.util.Annotations;
import io.corral.impl.codec.ClassFields.Part;
import io.corral.impl.codec.ClassPlan.Making;
import io.corral.impl.codec.ValueSurvey.Goal;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a loaded value's fields as they were before its getters ran.
 *
 * <p>It does so only where the JSON for clients has every field, under its name and as its type. If
 * that JSON gives back the snapshot, the fields' own JSON would too, and need not be written.
 */
final class Snapshots {
  private final ObjectMapper forClients;
  private final ClassPlans plans;

  Snapshots(ObjectMapper forClients) {
    this.forClients = forClients;
    this.plans = new ClassPlans(ClassModel.PLAIN, this::plan);
  }

  /** Null if there can be none. */
  @SuppressWarnings("unchecked") // A container may change its class, but only Jackson gets it.
  <V> @Nullable V of(V value) {
    try {
      ValueSurvey survey = new ValueSurvey(plans, Goal.SNAPSHOT);
      Copier copier = survey.copierOf(value);
      V snapshot = copier == null ? null : (V) copier.apply(value);
      return snapshot == null || !survey.needsTrial() || isTrueTo(value, snapshot)
          ? snapshot
          : null;
    } catch (RuntimeException doesNotFit) {
      return null;
    }
  }

  static boolean isTrueTo(Object value, Object snapshot) {
    return Comparison.firstDifference(ClassModel.PLAIN, value, snapshot) == null;
  }

  private @Nullable ClassPlan plan(Class<?> type, ClassFields fields)
      throws ReflectiveOperationException {
    BeanDescription shown =
        forClients.getSerializationConfig().introspect(forClients.constructType(type));
    if (shown.findAnyGetter() != null
        || !fields.restoring().isEmpty()
        || reshapes(shown.getClassAnnotations())
        || !fields.parts().stream().allMatch(part -> isShownAsItIs(part, shown))) {
      return null;
    }
    List<Field> all = ClassFields.declaredBy(type);
    all.forEach(ClassFields::canReach);
    Class<?>[] types = all.stream().map(Field::getType).toArray(Class<?>[]::new);
    // Nothing but its constructor can set a record's fields.
    Making making =
        type.isRecord()
            ? new Making(type.getDeclaredConstructor(types), all, List.of())
            : new Making(null, List.of(), all);
    return new ClassPlan(type, fields.parts(), making, type.isRecord());
  }

  private static boolean isShownAsItIs(Part part, BeanDescription shown) {
    boolean ownWay =
        part.custom() || !part.ignoredWithin().isEmpty() || reshapes(part.annotations());
    return (!ownWay || TypeSurvey.isLeaf(part.field().getType()))
        && shown.findProperties().stream()
            .filter(property -> property.getName().equals(part.name()))
            .map(BeanPropertyDefinition::getAccessor)
            .anyMatch(accessor -> accessor != null && hasTypeOf(part.field(), accessor));
  }

  private static boolean hasTypeOf(Field field, AnnotatedMember accessor) {
    return accessor.getMember() instanceof Method getter
        ? getter.getGenericReturnType().equals(field.getGenericType())
        : accessor.getMember().equals(field);
  }

  /** With these, the JSON may be readable only thanks to a getter. */
  private static boolean reshapes(Annotations annotations) {
    JsonTypeInfo typing = annotations.get(JsonTypeInfo.class);
    return (typing != null && typing.include() != JsonTypeInfo.As.PROPERTY)
        || annotations.has(JsonIdentityInfo.class)
        || annotations.has(JsonUnwrapped.class)
        || annotations.has(JsonSerialize.class)
        || annotations.has(JsonDeserialize.class);
  }
}

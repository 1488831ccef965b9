package io.corral.impl.codec;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.impl.ObjectIdValueProperty;
import com.fasterxml.jackson.databind.deser.std.StdValueInstantiator;
import com.fasterxml.jackson.databind.introspect.AnnotatedWithParams;
import com.fasterxml.jackson.databind.util.ClassUtil;
import io.corral.impl.codec.ClassFields.Part;
import io.corral.impl.codec.ClassPlan.Making;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a copy that is made as a mapper makes the object: by the same constructor, and then by
 * setting the same fields. So a field that is left out gets what reading would give it. There is no
 * plan if reading runs any other code of the user's.
 */
record ReaderPlanner(ObjectMapper mapper, ClassModel model) implements ClassPlans.Planner {
  @Override
  public @Nullable ClassPlan plan(Class<?> type, ClassFields fields)
      throws JsonMappingException, ReflectiveOperationException {
    JavaType full = mapper.constructType(type);
    BeanDescription bean = config().introspect(full);
    if (bean.findAnySetterAccessor() != null
        || (bean.findInjectables() != null && !bean.findInjectables().isEmpty())
        || fields.parts().stream()
            .anyMatch(part -> part.custom() || !part.ignoredWithin().isEmpty())
        || Stream.concat(Stream.of(type), ClassUtil.findRawSuperTypes(type, null, false).stream())
            .anyMatch(this::makesItsOwnObjects)) {
      return null;
    }
    JsonDeserializer<?> reader =
        ((DefaultDeserializationContext) mapper.getDeserializationContext())
            .createDummyInstance(config())
            .findNonContextualValueDeserializer(full);
    if (Singletons.replaces(reader) && ClassFields.declaredBy(type).isEmpty()) {
      return new ClassPlan(type, List.of(), new Making(null, List.of(), List.of()), true);
    }
    Making making =
        reader.getClass() == BeanDeserializer.class
            ? makingOf((BeanDeserializer) reader, fields)
            : null;
    return making == null
        ? null
        : new ClassPlan(type, fields.parts(), making, type.isRecord() && !fields.leavesOut());
  }

  private boolean makesItsOwnObjects(Class<?> type) {
    return !ClassFields.isOfJdk(type)
        && (!model.isOpen(type)
            || config().introspectClassAnnotations(type).getClassInfo().getFactoryMethods().stream()
                .anyMatch(factory -> factory.hasAnnotation(JsonCreator.class)));
  }

  private @Nullable Making makingOf(BeanDeserializer reader, ClassFields fields) {
    ValueInstantiator maker = reader.getValueInstantiator();
    Constructor<?> constructor = constructorOf(maker);
    if (constructor == null && !Instances.skipsConstructors(maker)) {
      return null;
    }
    Map<@Nullable String, Field> unset = new HashMap<>();
    for (Part part : fields.parts()) {
      unset.put(part.name(), part.field());
    }
    List<Field> arguments = new ArrayList<>();
    Set<String> passed = new HashSet<>();
    if (maker.canCreateFromObjectWith()) {
      for (SettableBeanProperty argument : maker.getFromObjectArguments(config())) {
        Field field = unset.remove(argument.getName());
        // No trial sees a field that is left out, so it may depend only on what is passed exactly.
        if (field == null
            || !argument.getType().hasRawClass(field.getType())
            || argument.getInjectableValueId() != null
            || (fields.leavesOut() && !TypeSurvey.isLeaf(field.getType()))) {
          return null;
        }
        arguments.add(field);
        passed.add(argument.getName());
      }
    }
    List<Field> assigned = new ArrayList<>();
    for (SettableBeanProperty property : (Iterable<SettableBeanProperty>) reader::properties) {
      if (!(passed.contains(property.getName()) || property instanceof ObjectIdValueProperty)) {
        Field field = unset.remove(property.getName());
        if (property instanceof SettableBeanProperty.Delegating
            || !property.getMember().getMember().equals(field)) {
          return null;
        }
        assigned.add(field);
      }
    }
    return unset.isEmpty() ? new Making(constructor, arguments, assigned) : null;
  }

  private static @Nullable Constructor<?> constructorOf(ValueInstantiator maker) {
    AnnotatedWithParams creator =
        maker.canCreateFromObjectWith() ? maker.getWithArgsCreator() : maker.getDefaultCreator();
    return maker.getClass() == StdValueInstantiator.class
            && !maker.canCreateUsingDelegate()
            && !maker.canCreateUsingArrayDelegate()
            && creator != null
            && creator.getMember() instanceof Constructor<?> constructor
        ? constructor
        : null;
  }

  private DeserializationConfig config() {
    return mapper.getDeserializationConfig();
  }
}

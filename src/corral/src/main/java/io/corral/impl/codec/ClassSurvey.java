package io.corral.impl.codec;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotationMap;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import io.corral.impl.codec.ClassFields.ClassKind;
import io.corral.impl.codec.ClassFields.Part;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a class's {@link ClassFields}. Jackson says what its annotations mean. */
final class ClassSurvey {
  private static final List<Class<?>> WRITTEN_WHOLE =
      List.of(Enum.class, Buffer.class, JsonObject.class, JsonArray.class, JsonSerializable.class);

  // One for each class, since a shared mapper's caches would keep the class from being unloaded.
  private final ObjectMapper mapper;
  private final SerializationConfig config;
  private final AnnotationIntrospector annotations;
  private final Class<?> type;
  private final ClassModel model;

  ClassSurvey(Class<?> type, ClassModel model) {
    this.mapper = Mappers.forSurvey(model);
    this.config = mapper.getSerializationConfig();
    this.annotations = config.getAnnotationIntrospector();
    this.type = type;
    this.model = model;
  }

  ClassFields fields() {
    if (WRITTEN_WHOLE.stream().anyMatch(whole -> whole.isAssignableFrom(type))) {
      return ClassFields.OF_JDK;
    }
    JavaType javaType = mapper.constructType(type);
    BeanDescription written = config.introspect(javaType);
    BeanDescription read = mapper.getDeserializationConfig().introspect(javaType);
    read.findProperties(); // Only then does it know the ignored names.
    List<Field> declared = ClassFields.declaredBy(type);
    List<Part> parts = new ArrayList<>();
    boolean leavesOut = false;
    for (Field field : declared) {
      if (!field.isSynthetic() && ClassFields.canReach(field)) {
        Part part = partOf(field, written, read);
        leavesOut |= part == null;
        Stream.ofNullable(part).forEach(parts::add);
      }
    }

    Set<String> computed = new HashSet<>();
    written.findProperties().forEach(property -> computed.add(property.getName()));
    parts.forEach(part -> computed.remove(part.name()));
    Set<String> restoring = leavesOut ? settable(read, computed, declared) : Set.of();
    computed.removeAll(restoring);
    boolean annotated =
        written.getClassAnnotations().size() > 0
            || parts.stream().anyMatch(part -> part.annotations().size() > 0);
    return new ClassFields(
        kindOf(written, declared),
        List.copyOf(parts),
        leavesOut,
        Set.copyOf(computed),
        restoring,
        annotated);
  }

  private ClassKind kindOf(BeanDescription written, List<Field> declared) {
    if (isCustom(written.getClassInfo()) || written.findJsonValueAccessor() != null) {
      return ClassKind.CUSTOM;
    }
    return Collection.class.isAssignableFrom(type)
            || Map.class.isAssignableFrom(type)
            || !declared.stream().allMatch(ClassFields::canReach)
        ? ClassKind.CLOSED
        : ClassKind.OPEN;
  }

  /** Null if the user has left it out. */
  private @Nullable Part partOf(Field field, BeanDescription written, BeanDescription read) {
    AnnotatedClass declared = config.introspectClassAnnotations(field.getType()).getClassInfo();
    if (Boolean.TRUE.equals(annotations.isIgnorableType(declared))) {
      return null;
    }
    if (model.heeds(JsonAnyGetter.class) && field.isAnnotationPresent(JsonAnyGetter.class)) {
      return new Part(field, null, new AnnotationMap(), false, Set.of());
    }
    for (BeanPropertyDefinition property : written.findProperties()) {
      if (property.hasField() && property.getField().getAnnotated().equals(field)) {
        return isIgnoredByClass(property.getName(), written) ? null : partOf(field, property);
      }
    }
    if (isIgnored(field, written, read)) {
      return null;
    }
    // Another field has its name, as when a subclass declares it again.
    AnnotationMap own = new AnnotationMap();
    Arrays.stream(field.getAnnotations()).forEach(own::add);
    String name = field.getDeclaringClass().getSimpleName() + "." + field.getName();
    return new Part(field, name, own, false, Set.of());
  }

  private Part partOf(Field field, BeanPropertyDefinition property) {
    AnnotatedMember member = annotatedOf(property);
    return new Part(
        field,
        property.getName(),
        Objects.requireNonNullElseGet(member.getAllAnnotations(), AnnotationMap::new),
        isCustom(member)
            || (model.heeds(JsonBackReference.class)
                && member.hasAnnotation(JsonBackReference.class)),
        annotations.findPropertyIgnoralByName(config, member).getIgnored());
  }

  /** The member on which Jackson gathers all of a property's annotations. */
  private static AnnotatedMember annotatedOf(BeanPropertyDefinition property) {
    try {
      return property.getAccessor();
    } catch (IllegalArgumentException twoGetters) {
      return property.getField();
    }
  }

  private boolean isIgnored(Field field, BeanDescription written, BeanDescription read) {
    if (Modifier.isTransient(field.getModifiers())
        || read.getIgnoredPropertyNames().contains(field.getName())) {
      return true;
    }
    for (AnnotatedMember own : written.getClassInfo().fields()) {
      if (own.getMember().equals(field) && annotations.hasIgnoreMarker(own)) {
        return true;
      }
    }
    return read.findProperties().stream()
        .filter(property -> property.getInternalName().equals(field.getName()))
        .map(BeanPropertyDefinition::getPrimaryMember)
        .anyMatch(
            member ->
                member != null
                    && annotations.findPropertyAccess(member) == JsonProperty.Access.WRITE_ONLY);
  }

  private boolean isIgnoredByClass(String name, BeanDescription written) {
    Annotated own = written.getClassInfo();
    Set<String> only = annotations.findPropertyInclusionByName(config, own).getIncluded();
    return (only != null && !only.contains(name))
        || annotations.findPropertyIgnoralByName(config, own).getIgnored().contains(name);
  }

  private boolean isCustom(Annotated some) {
    return Stream.of(
                annotations.findSerializer(some),
                annotations.findContentSerializer(some),
                annotations.findSerializationConverter(some),
                annotations.findDeserializer(some),
                annotations.findContentDeserializer(some),
                annotations.findDeserializationConverter(some))
            .anyMatch(Objects::nonNull)
        || (some instanceof AnnotatedMember member
            && (annotations.findSerializationContentConverter(member) != null
                || annotations.findDeserializationContentConverter(member) != null));
  }

  private static Set<String> settable(BeanDescription read, Set<String> names, List<Field> fields) {
    Set<String> transients =
        fields.stream()
            .filter(field -> Modifier.isTransient(field.getModifiers()))
            .map(Field::getName)
            .collect(toUnmodifiableSet());
    return read.findProperties().stream()
        .filter(property -> !transients.contains(property.getInternalName()))
        .filter(property -> property.hasSetter() || property.hasConstructorParameter())
        .map(BeanPropertyDefinition::getName)
        .filter(names::contains)
        .collect(toUnmodifiableSet());
  }
}

package io.corral.impl.codec;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.AnnotationMap;
import com.fasterxml.jackson.databind.introspect.BasicBeanDescription;
import com.fasterxml.jackson.databind.introspect.BasicClassIntrospector;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.introspect.POJOPropertyBuilder;
import com.fasterxml.jackson.databind.introspect.TypeResolutionContext;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.corral.impl.codec.ClassFields.Part;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Has Jackson go straight to a class's fields, past its getters and setters. */
@SuppressWarnings("serial") // A mapper is never serialized.
final class FieldAccess extends SimpleModule {
  private final ClassModel model;
  private final boolean bare;

  /** If {@code bare}, it also goes past constructors, unless they have fields to themselves. */
  FieldAccess(ClassModel model, boolean bare) {
    this.model = model;
    this.bare = bare;
  }

  @Override
  public void setupModule(SetupContext context) {
    context.setClassIntrospector(new Introspector());
    context.addValueInstantiators(
        (config, bean, own) -> Instances.forFields(model, bean, own, usesConstructor(bean)));
    context.addBeanDeserializerModifier(new SkipComputed());
    context.addBeanDeserializerModifier(new Singletons(model));
  }

  private final class Introspector extends BasicClassIntrospector {
    private static final long serialVersionUID = 1L;

    @Override
    public BasicBeanDescription forSerialization(
        SerializationConfig config, JavaType type, MixInResolver mixIns) {
      Class<?> raw = type.getRawClass();
      if (model.isOpen(raw)
          && ClassFields.holdsItsSurroundings(raw)
          && !model.hasDeserializer(raw)) {
        throw new IllegalArgumentException(
            raw.getName() + " is an inner class or a lambda; make it a static class");
      }
      return byFields(config, super.forSerialization(config, type, mixIns));
    }

    @Override
    public BasicBeanDescription forDeserialization(
        DeserializationConfig config, JavaType type, MixInResolver mixIns) {
      BasicBeanDescription own = super.forDeserialization(config, type, mixIns);
      // Nothing but its constructor can set a record's fields.
      return type.isRecordType() ? own : byFields(config, own);
    }
  }

  /** Passes over what getters have added to the JSON for clients. */
  private final class SkipComputed extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1L;

    @Override
    public BeanDeserializerBuilder updateBuilder(
        DeserializationConfig config, BeanDescription bean, BeanDeserializerBuilder builder) {
      model.fieldsOf(bean.getBeanClass()).computed().forEach(builder::addIgnorable);
      return builder;
    }
  }

  private BasicBeanDescription byFields(MapperConfig<?> config, BasicBeanDescription bean) {
    ClassFields fields = model.fieldsOf(bean.getBeanClass());
    if (fields.kind() != ClassFields.ClassKind.OPEN) {
      return bean;
    }
    Map<String, Part> unplaced = new LinkedHashMap<>();
    fields.parts().forEach(part -> unplaced.put(part.name(), part));
    unplaced.keySet().removeIf(Objects::isNull);

    // Jackson's order is kept, so that a class with plain accessors gets the same bytes either way.
    List<BeanPropertyDefinition> properties = bean.findProperties();
    List<BeanPropertyDefinition> found = List.copyOf(properties);
    properties.clear();
    boolean reading = config instanceof DeserializationConfig;
    for (BeanPropertyDefinition property : found) {
      Part part = unplaced.remove(property.getName());
      boolean constructed = reading && usesConstructor(bean) && property.hasConstructorParameter();
      if (part != null && !part.custom() && !constructed) {
        properties.add(propertyOf(config, bean.getType(), property.getName(), part));
      } else if (part != null || constructed || fields.restoring().contains(property.getName())) {
        properties.add(property);
      }
    }
    unplaced.forEach(
        (name, part) -> properties.add(propertyOf(config, bean.getType(), name, part)));
    if (bare && !reading) {
      // In a cycle, an object is put into a set before it is whole. Its hash may need these.
      properties.sort(Comparator.comparing(one -> !TypeSurvey.isLeaf(one.getRawPrimaryType())));
    }
    return bean;
  }

  private boolean usesConstructor(BeanDescription bean) {
    return !bare || model.fieldsOf(bean.getBeanClass()).leavesOut();
  }

  private static BeanPropertyDefinition propertyOf(
      MapperConfig<?> config, JavaType owner, String name, Part part) {
    JavaType declaring = owner.findSuperType(part.field().getDeclaringClass());
    AnnotatedField field =
        new AnnotatedField(
            new TypeResolutionContext.Basic(config.getTypeFactory(), declaring.getBindings()),
            part.field(),
            AnnotationMap.merge(part.annotations(), new AnnotationMap()));
    POJOPropertyBuilder property =
        new POJOPropertyBuilder(
            config,
            config.getAnnotationIntrospector(),
            config instanceof SerializationConfig,
            new PropertyName(name));
    property.addField(field, property.getFullName(), true, true, false);
    return property;
  }
}

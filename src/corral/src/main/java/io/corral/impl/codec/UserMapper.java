package io.corral.impl.codec;

import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.cfg.DeserializerFactoryConfig;
import com.fasterxml.jackson.databind.deser.BasicDeserializerFactory;
import com.fasterxml.jackson.databind.deser.BeanDeserializerFactory;
import com.fasterxml.jackson.databind.deser.Deserializers;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.ser.impl.SimpleFilterProvider;
import com.fasterxml.jackson.databind.util.ClassUtil;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a user's mapper says about classes. Corral's own mappers take its mix-ins, subtypes and
 * names, and none of the settings that could lose a part of a value.
 */
final class UserMapper implements ClassModel {
  private final ObjectMapper copy;

  // Not ClassValues: those would keep this mapper for as long as the classes are loaded.
  private final Map<Class<?>, ClassFields> surveyed = new ConcurrentHashMap<>();
  private final Map<Class<?>, List<Class<?>>> deserialized = new ConcurrentHashMap<>();

  UserMapper(ObjectMapper original) {
    this.copy = MapperCopy.of(original);
  }

  /** Nobody may change it. */
  ObjectMapper copy() {
    return copy;
  }

  @Override
  public ClassFields fieldsOf(Class<?> type) {
    if (type.isArray() || ClassFields.isOfJdk(type)) {
      return ClassFields.OF_JDK;
    }
    ClassFields known = surveyed.get(type);
    if (known == null) {
      known = new ClassSurvey(type, this).fields();
      surveyed.put(type, known);
    }
    return known;
  }

  @Override
  public boolean hasDeserializer(Class<?> type) {
    return !deserializedAs(type).isEmpty();
  }

  @Override
  public JsonMapper.Builder builderOf(JsonMapper mapper) {
    SerializationConfig theirs = copy.getSerializationConfig();
    mapper.setMixInResolver(theirs);
    mapper.setSubtypeResolver(copy.getSubtypeResolver());
    mapper.setPropertyNamingStrategy(theirs.getPropertyNamingStrategy());
    mapper.setHandlerInstantiator(theirs.getHandlerInstantiator());
    mapper.setInjectableValues(copy.getInjectableValues());
    // A filter is for clients.
    mapper.setFilterProvider(new SimpleFilterProvider().setFailOnUnknownId(false));
    return new JsonMapper.Builder(mapper);
  }

  /** What the mapper's modules have added for reading. */
  DeserializerFactoryConfig additions() {
    return copy.getDeserializationContext().getFactory() instanceof BasicDeserializerFactory known
        ? known.getFactoryConfig()
        : new DeserializerFactoryConfig();
  }

  /**
   * Those of a class and its supertypes for which a module has a deserializer. Types that Corral
   * keeps exactly, such as dates, are never among them.
   */
  List<Class<?>> deserializedAs(Class<?> type) {
    return deserialized.computeIfAbsent(type, this::findDeserialized);
  }

  /** Null if no module has one for just this class. */
  @Nullable Deserializers moduleFor(Class<?> type) {
    DeserializationConfig config = copy.getDeserializationConfig();
    for (Deserializers module : additions().deserializers()) {
      if (module.hasDeserializerFor(config, type) || findsDeserializer(module, type)) {
        return module;
      }
    }
    return null;
  }

  private List<Class<?>> findDeserialized(Class<?> type) {
    if (isKeptExactly(type)) {
      return List.of();
    }
    return Stream.concat(Stream.of(type), ClassUtil.findRawSuperTypes(type, null, false).stream())
        .filter(each -> !isKeptExactly(each) && moduleFor(each) != null)
        .toList();
  }

  /** Whether Corral has a form of its own for it, with no fields in it. */
  boolean isKeptExactly(Class<?> type) {
    return type.isArray()
        || Enum.class.isAssignableFrom(type)
        || (TypeSurvey.isJdkLeaf(type) && !InstantSource.class.isAssignableFrom(type))
        || type.getName().startsWith("java.util.Optional")
        || (TypeNotes.codeOf(type) != TypeNotes.NONE && fieldsOf(type).equals(ClassFields.OF_JDK))
        || BeanDeserializerFactory.instance.hasExplicitDeserializerFor(
            copy.getDeserializationConfig(), type);
  }

  /** Not every module answers the plain question. */
  private boolean findsDeserializer(Deserializers module, Class<?> type) {
    DeserializationConfig config = copy.getDeserializationConfig();
    JavaType full = copy.constructType(type);
    try {
      return module.findBeanDeserializer(full, config, config.introspect(full)) != null;
    } catch (JsonMappingException | IllegalArgumentException cannotReadIt) {
      return false;
    }
  }
}

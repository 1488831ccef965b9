package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.type.TypeBindings;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.type.TypeModifier;
import com.fasterxml.jackson.databind.util.LRUMap;
import com.fasterxml.jackson.databind.util.LookupCache;
import java.lang.reflect.Type;

/**
 * A user's mapper as it was at one moment, with caches of its own. The original would keep every
 * class that it met, and ignore the modules that it is given later.
 *
 * <p>It is a subclass because {@code copy()} throws for a subclass that does not override it, while
 * the protected constructor copies any mapper.
 */
final class MapperCopy extends ObjectMapper {
  private static final long serialVersionUID = 1L;

  private static final int CACHED_TYPES = 200;

  private MapperCopy(ObjectMapper original) {
    super(original, factoryOf(original));
  }

  /** Throws an {@code IllegalArgumentException} if Corral cannot use the mapper. */
  static ObjectMapper of(ObjectMapper original) {
    String format = original.getFactory().getFormatName();
    // A subclass of the JSON factory has no name for its format.
    if (format != null && !format.equals(JsonFactory.FORMAT_NAME_JSON)) {
      throw new IllegalArgumentException(
          "the mapper writes %s, and Codec.json needs JSON; give it a JSON mapper, or implement Codec"
              .formatted(format));
    }
    if (original.getSerializationConfig().getDefaultTyper(null) != null
        || original.getDeserializationConfig().getDefaultTyper(null) != null) {
      throw new IllegalArgumentException(
          "the mapper has default typing, and cached JSON may not name a class; give"
              + " mapper.copy().deactivateDefaultTyping(), and use sealed types or"
              + " @JsonTypeInfo(use = NAME)");
    }
    MapperCopy copy = new MapperCopy(original);
    copy.setTypeFactory(Mappers.newTypeFactory(new Upgrades(original.getTypeFactory())));
    // Indentation would take room in every tier, and a value outlives its writing.
    copy.disable(SerializationFeature.INDENT_OUTPUT, SerializationFeature.CLOSE_CLOSEABLE);
    return copy;
  }

  /** Clients get these bytes within other JSON, so they must be standard. */
  private static JsonFactory factoryOf(ObjectMapper original) {
    return new JsonFactoryBuilder(original.getFactory())
        .streamReadConstraints(Mappers.ANY_LENGTH)
        .enable(JsonWriteFeature.QUOTE_FIELD_NAMES, JsonWriteFeature.WRITE_NAN_AS_STRINGS)
        .quoteChar('"')
        .build();
  }

  /** Asks the original's modules which types are containers or references, as Optional is. */
  private static final class Upgrades extends TypeModifier {
    private final TypeFactory theirs;

    Upgrades(TypeFactory original) {
      LookupCache<Object, JavaType> own = new LRUMap<>(16, CACHED_TYPES);
      this.theirs = original.withCache(own);
    }

    @Override
    public JavaType modifyType(JavaType type, Type declared, TypeBindings within, TypeFactory to) {
      if (holdsOthers(type)) {
        return type;
      }
      JavaType upgraded = theirs.constructParametricType(type.getRawClass(), type.getBindings());
      return holdsOthers(upgraded) ? upgraded : type;
    }

    private static boolean holdsOthers(JavaType type) {
      return type.isContainerType() || type.isReferenceType();
    }
  }
}

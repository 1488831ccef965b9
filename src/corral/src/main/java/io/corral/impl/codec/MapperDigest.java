package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import java.text.SimpleDateFormat;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether two mappers treat a type alike, as far as that can be seen. They have no {@code
 * equals}, and each instance of a verticle may make its own. A serializer counts by its class.
 */
final class MapperDigest {
  /** A generic class may hold itself with ever longer arguments. */
  private static final int MOST_TYPES = 200;

  private static final int DIGITS = 8;

  private final UserMapper user;
  private final ObjectMapper mapper;
  private final SerializationConfig writing;
  private final List<String> facts = new ArrayList<>();

  private MapperDigest(UserMapper user) {
    this.user = user;
    this.mapper = user.copy();
    this.writing = mapper.getSerializationConfig();
  }

  static String of(UserMapper user, JavaType type) {
    MapperDigest digest = new MapperDigest(user);
    digest.noteSettings();
    Set<JavaType> seen = new HashSet<>();
    Deque<JavaType> unseen = new ArrayDeque<>(List.of(type));
    while (!unseen.isEmpty() && seen.size() < MOST_TYPES) {
      JavaType next = unseen.remove();
      if (seen.add(next)) {
        digest.noteType(next);
        unseen.addAll(digest.typesWithin(next));
      }
    }
    // Sorted, since reflection promises no order.
    byte[] all = digest.facts.stream().sorted().toList().toString().getBytes(UTF_8);
    return UUID.nameUUIDFromBytes(all).toString().substring(0, DIGITS);
  }

  private void noteSettings() {
    DeserializationConfig reading = mapper.getDeserializationConfig();
    note(
        writing.getSerializationFeatures(),
        reading.getDeserializationFeatures(),
        Arrays.stream(MapperFeature.values()).filter(writing::isEnabled).toList(),
        classOf(writing.getPropertyNamingStrategy()),
        writing.getAnnotationIntrospector().allIntrospectors().stream()
            .map(MapperDigest::classOf)
            .toList(),
        writing.getDefaultPropertyInclusion(),
        writing.getDefaultVisibilityChecker(),
        writing.getActiveView(),
        writing.getDateFormat() instanceof SimpleDateFormat dates
            ? dates.toPattern()
            : classOf(writing.getDateFormat()),
        writing.getTimeZone().getID(),
        writing.getLocale());
  }

  private void noteType(JavaType type) {
    Class<?> raw = type.getRawClass();
    note(
        raw,
        writing.findMixInClassFor(raw),
        writing.getDefaultPropertyFormat(raw),
        writing.getDefaultPropertyInclusion(raw),
        writing.getDefaultPropertyIgnorals(raw),
        user.hasDeserializer(raw));
    try {
      JsonSerializer<?> serializer =
          mapper.getSerializerProviderInstance().findValueSerializer(type);
      List<String> names = new ArrayList<>();
      serializer.properties().forEachRemaining(property -> names.add(property.getName()));
      note(raw, classOf(serializer), names.stream().sorted().toList());
    } catch (JsonMappingException | IllegalArgumentException cannotWriteIt) {
      // The first value of this type will be refused, with the place that holds it.
      note(raw, classOf(cannotWriteIt));
    }
  }

  private List<JavaType> typesWithin(JavaType type) {
    Class<?> raw = type.getRawClass();
    List<JavaType> within = new ArrayList<>(type.getBindings().getTypeParameters());
    Stream.ofNullable(type.getContentType()).forEach(within::add);
    for (ClassFields.Part part : user.fieldsOf(raw).parts()) {
      within.add(
          mapper
              .getTypeFactory()
              .resolveMemberType(part.field().getGenericType(), type.getBindings()));
    }
    if (SealedTypes.isSealed(raw)) {
      Arrays.stream(raw.getPermittedSubclasses()).map(mapper::constructType).forEach(within::add);
    }
    return within;
  }

  private void note(@Nullable Object... fact) {
    facts.add(Arrays.toString(fact));
  }

  private static String classOf(@Nullable Object some) {
    return some == null ? "none" : some.getClass().getName();
  }
}

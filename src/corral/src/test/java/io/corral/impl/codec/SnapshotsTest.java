package io.corral.impl.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import io.corral.Codec;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.Vector;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A loaded value is serialized once, and is stored as if its fields had been written first. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "JdkObsolete"}) // Users' ways.
class SnapshotsTest {
  private static final AtomicInteger WRITES = new AtomicInteger();

  enum State {
    OPEN;

    @JsonValue
    String code() {
      WRITES.incrementAndGet();
      return "open";
    }
  }

  static class Counting extends JsonSerializer<String> {
    @Override
    public void serialize(String text, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      WRITES.incrementAndGet();
      out.writeString(text);
    }
  }

  static class Bean {
    @JsonSerialize(using = Counting.class)
    private String name = "lamp";

    private List<String> tags = List.of("a", "b");

    public String getName() {
      return name;
    }

    public List<String> getTags() {
      return tags;
    }
  }

  /** As an ORM's list. */
  static class Bag extends AbstractList<Part> {
    private final Part part = new Part();

    @Override
    public Part get(int index) {
      return part;
    }

    @Override
    public int size() {
      return 2;
    }
  }

  static class Part {
    private Map<String, Object> extras = new HashMap<>(Map.of("weight", 5L));
  }

  static class Entity {
    private State state = State.OPEN;
    private List<Part> parts = new Bag();
    private Set<String> roles = Set.of("a", "b");
    private transient Object session = new Object();

    public List<Part> getParts() {
      return Collections.unmodifiableList(parts);
    }

    public int getCount() {
      return parts.size();
    }
  }

  record Summary(State state, List<Part> parts) {
    public boolean isEmpty() {
      return parts.isEmpty();
    }
  }

  static Stream<Object> ordinary() {
    return Stream.of(new Bean(), new Entity(), new Summary(State.OPEN, List.of(new Part())));
  }

  @ParameterizedTest
  @MethodSource("ordinary")
  void ordinaryValueIsSerializedOnce(Object value) {
    Codec<Object> codec = RoundTrip.codecOf(value);
    // Jackson asks an enum for its codes when it first reads one.
    Codecs.encode(codec, value);
    WRITES.set(0);

    Codecs.encode(codec, value);

    assertThat(WRITES).hasValue(1);
    RoundTrip.assertStoredAsWithoutASnapshot(codec, () -> value);
  }

  static class Sorting {
    private final List<String> names = new ArrayList<>(List.of("b", "a"));
    private int reads;

    public List<String> getNames() {
      reads++;
      Collections.sort(names);
      return names;
    }
  }

  static class Wrapping {
    private final List<String> names = new LinkedList<>(List.of("a"));

    public List<String> getNames() {
      return Collections.unmodifiableList(names);
    }
  }

  static class Copying {
    private final JsonObject json = JsonObject.of("a", Map.of("b", 1));

    public JsonObject getJson() {
      return json.copy();
    }
  }

  @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.NONE)
  static class Hiding {
    private String unset;
  }

  record Failing(String name, List<String> tags) {
    @Override
    public String name() {
      return Objects.requireNonNull(name);
    }

    public int getSize() {
      return tags.size();
    }
  }

  static class Lazy {
    private List<String> tags;

    public List<String> getTags() {
      if (tags == null) {
        tags = new ArrayList<>();
      }
      return tags;
    }
  }

  static class Legacy {
    private final Map<String, Vector<Lazy>> lists = Map.of("a", new Vector<>(List.of(new Lazy())));
    private final List<Hashtable<String, Lazy>> maps =
        List.of(new Hashtable<>(Map.of("a", new Lazy())));
  }

  static Stream<Supplier<Object>> misleading() {
    return Stream.of(
        Sorting::new,
        Wrapping::new,
        Copying::new,
        Hiding::new,
        Legacy::new,
        () -> new Failing(null, List.of()),
        () -> new ClassShapesTest.Tickets());
  }

  @ParameterizedTest
  @MethodSource("misleading")
  void gettersThatChangeHideOrWrapAFieldChangeNoStoredByte(Supplier<Object> values) {
    RoundTrip.assertStoredAsWithoutASnapshot(RoundTrip.codecOf(values.get()), values);
  }

  record Growing(List<String> marks) {
    Growing {
      marks = Stream.concat(marks.stream(), Stream.of("!")).toList();
    }

    public int getSize() {
      return marks.size();
    }
  }

  static class Headers {
    Map<String, String> byName;
  }

  @Test
  void snapshotLetsNothingInThatWouldComeBackChanged() {
    Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    anyCase.put("ETag", "a");
    Headers headers = new Headers();
    headers.byName = Collections.unmodifiableMap(anyCase);

    ClassShapesTest.assertRefused(new Growing(List.of()), "Growing.marks has 1 items");
    ClassShapesTest.assertRefused(headers, "ignores the case of its keys");
  }
}

package io.corral.impl.codec;

import static io.corral.impl.codec.RoundTrip.assertSame;
import static io.corral.impl.codec.RoundTrip.shown;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonManagedReference;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.corral.Codec;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the user has said about a class still holds. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // Jackson uses them.
class AnnotationsTest {
  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  static class Named {
    private String firstName = "a";
    private String last = "b";

    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    private long id;

    @JsonProperty("family")
    public String getLast() {
      return last;
    }
  }

  record Renamed(@JsonProperty("sku_id") int id) {}

  @Test
  void explicitNamesHold() {
    Named named = new Named();
    named.id = 7;

    assertSame(named);
    assertSame(new Renamed(1));
    assertThat(shown(named)).isEqualTo("{'first_name':'a','id':7,'family':'b'}");
    assertThat(shown(new Renamed(1))).isEqualTo("{'sku_id':1}");
  }

  @JsonIgnoreProperties("byClass")
  static class Account {
    String name;
    transient String scratch = "new";
    @JsonIgnore String byField;
    String byGetter;
    String byClass;

    @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
    String password;

    public String getScratch() {
      return scratch;
    }

    public void setScratch(String scratch) {
      this.scratch = scratch;
    }

    @JsonIgnore
    public String getByGetter() {
      return byGetter;
    }
  }

  record Login(String name, @JsonIgnore String token) {}

  @Test
  void fieldThatIsLeftOutGetsItsInitialValue() {
    Account account = new Account();
    account.name = "a";
    account.scratch = account.byField = account.byGetter = account.byClass = account.password = "x";

    assertThat(shown(account))
        .as("a getter is for clients")
        .isEqualTo("{'name':'a','scratch':'x'}");
    assertThat(Codecs.encode(Codec.json(Account.class), account).encoding().detail()).isEmpty();
    assertThat(RoundTrip.of(account))
        .extracting("name", "scratch", "byField", "byGetter", "byClass", "password")
        .containsExactly("a", "new", null, null, null, null);
    assertThat(RoundTrip.of(new Login("a", "x"))).isEqualTo(new Login("a", null));
  }

  static class Stamped {
    @JsonIgnore Instant at;
    @JsonIgnore final Map<String, Object> more = new LinkedHashMap<>();

    public long getMillis() {
      return at.toEpochMilli();
    }

    public void setMillis(long millis) {
      at = Instant.ofEpochMilli(millis);
    }

    @JsonAnyGetter
    Map<String, Object> more() {
      return more;
    }

    @JsonAnySetter
    void add(String name, Object value) {
      more.put(name, value);
    }
  }

  static class Word {
    final String text;
    final transient int length;

    @JsonCreator
    Word(@JsonProperty("text") String text) {
      this.text = text;
      this.length = text.length();
    }
  }

  @JsonDeserialize(builder = Built.Builder.class)
  static class Built {
    final String text;

    Built(String text) {
      this.text = text;
    }

    static class Builder {
      private String text;

      public Builder withText(String given) {
        text = given + "!";
        return this;
      }

      public Built build() {
        return new Built(text);
      }
    }
  }

  @Test
  void classStillRestoresWhatItLeavesOut() {
    Stamped stamped = new Stamped();
    stamped.setMillis(5);
    stamped.add("colour", "red");

    assertSame(stamped);
    assertSame(new Built("a"));
    assertThat(RoundTrip.of(new Word("four")).length).isEqualTo(4);
  }

  static class Upper extends JsonSerializer<String> {
    @Override
    public void serialize(String text, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeString(text.toUpperCase(Locale.ROOT));
    }
  }

  static class Sku {
    private final String code;

    @JsonCreator
    Sku(String code) {
      this.code = code;
    }

    @JsonValue
    String code() {
      return code;
    }
  }

  record Custom(
      @JsonSerialize(using = Upper.class) String name,
      @JsonSerialize(contentUsing = ToStringSerializer.class) List<Long> ids,
      Sku sku) {}

  @Test
  void customSerializersHold() {
    Custom custom = new Custom("lamp", List.of(5L), new Sku("a-1"));

    assertThat(shown(custom)).isEqualTo("{'name':'LAMP','ids':['5'],'sku':'a-1'}");
    assertThat(RoundTrip.of(custom))
        .extracting(Custom::name, Custom::ids, read -> read.sku().code())
        .containsExactly("LAMP", List.of(5L), "a-1");
  }

  record Formatted(@JsonFormat(pattern = "yyyy-MM-dd HH:mm") LocalDateTime at) {}

  @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.NONE)
  static class Discreet {
    private int cost = 3;

    public int getPrice() {
      return 2 * cost;
    }
  }

  @Test
  void formatAndVisibilityAreForClientsAlone() {
    Formatted formatted = new Formatted(LocalDateTime.parse("2030-01-01T10:20:30"));
    Discreet discreet = new Discreet();
    discreet.cost = 4;

    assertSame(formatted);
    assertSame(discreet);
    assertThat(shown(formatted)).isEqualTo("{'at':'2030-01-01 10:20'}");
    assertThat(shown(discreet)).isEqualTo("{'price':8}");
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes(@JsonSubTypes.Type(value = Dog.class, name = "dog"))
  abstract static class Animal {}

  static class Dog extends Animal {
    Object chip = 5L;
  }

  static class Kennel {
    List<Animal> animals = List.of(new Dog());
    @JsonUnwrapped Named keeper = new Named();
  }

  @Test
  void listedSubclassesAndUnwrappedFieldsComeBack() {
    assertSame(new Kennel());
    assertThat(shown(new Kennel())).startsWith("{'animals':[{'kind':'dog','chip':5}],'first_name'");
  }

  @JsonTypeInfo(
      use = JsonTypeInfo.Id.NAME,
      include = JsonTypeInfo.As.EXISTING_PROPERTY,
      property = "kind")
  @JsonSubTypes(@JsonSubTypes.Type(value = Cat.class, name = "cat"))
  interface Pet {
    String getKind();
  }

  record Cat(int lives) implements Pet {
    @Override
    public String getKind() {
      return "cat";
    }
  }

  @JsonDeserialize(as = Label.class)
  interface Text {
    String getText();
  }

  static class Label implements Text {
    private String text;

    @Override
    public String getText() {
      return text;
    }
  }

  static final class Unit {
    static final Unit METRE = new Unit("m");
    final String symbol;

    private Unit(String symbol) {
      this.symbol = symbol;
    }

    @JsonCreator
    static Unit of(@JsonProperty("symbol") String symbol) {
      return symbol.equals("m") ? METRE : new Unit(symbol);
    }
  }

  @Test
  void classThatSaysHowItIsMadeIsMadeThatWay() {
    Label label = new Label();
    label.text = "a";

    assertSame(Codec.json(Pet.class), new Cat(9));
    assertSame(Codec.json(Text.class), label);
    assertThat(RoundTrip.of(Unit.METRE)).isSameAs(Unit.METRE);
  }

  static class Page {
    @JsonRawValue String body = "{\"a\":1}";
    @JsonUnwrapped Named author;

    @JsonSetter(nulls = Nulls.AS_EMPTY)
    List<String> tags;
  }

  @Test
  void rawAndAbsentUnwrappedFieldsComeBack() {
    assertSame(new Page());
    assertThat(shown(new Page())).isEqualTo("{'body':{'a':1},'tags':null}");
  }

  static class Parent {
    @JsonManagedReference List<Child> children = new ArrayList<>();

    @JsonIgnoreProperties("guardian")
    List<Ward> wards = new ArrayList<>();
  }

  static class Child {
    @JsonBackReference Parent parent;
  }

  static class Ward {
    Parent guardian;
    int age = 3;
  }

  @Test
  void cycleThatAnnotationsBreakKeepsItsJson() {
    Parent parent = new Parent();
    parent.children.add(new Child());
    parent.wards.add(new Ward());
    parent.children.get(0).parent = parent.wards.get(0).guardian = parent;

    Parent read = RoundTrip.of(parent);

    assertThat(shown(parent)).isEqualTo("{'children':[{}],'wards':[{'age':3}]}");
    assertThat(read.children.get(0).parent).isSameAs(read);
    assertThat(read.wards.get(0).guardian).isNull();
  }
}

package io.corral.impl.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.corral.Codec;
import io.corral.testing.Anatomy;
import java.beans.Transient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Classes that were written for an API come back whole, and none of their accessors runs. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "DoNotCallSuggester"}) // Users' ways.
class AllFieldsTest {
  record Scores(List<Integer> scores) {
    @JsonIgnore
    public int getBest() {
      throw new AssertionError("a getter was called");
    }
  }

  record Login(String user, @JsonIgnore List<String> secrets) {}

  static class Account {
    private transient List<Object> events = new ArrayList<>();
    private String hash = "H(pw)";

    @JsonIgnore
    public String getPassword() {
      throw new AssertionError("a getter was called");
    }

    public void setPassword(String password) {
      throw new AssertionError("a setter was called");
    }
  }

  static class Hidden {
    private String hash;

    static Hidden of(String hash) {
      Hidden hidden = new Hidden();
      hidden.hash = hash;
      return hidden;
    }

    @Transient
    public String getHash() {
      return hash;
    }
  }

  static class Link {
    private String url = "/lamp";

    @JsonIgnore
    public String getURL() {
      return url;
    }

    @JsonIgnore
    public String getUrl() {
      return url;
    }
  }

  @JsonTypeInfo(
      use = JsonTypeInfo.Id.NAME,
      include = JsonTypeInfo.As.EXISTING_PROPERTY,
      property = "pet_type",
      visible = true)
  @JsonSubTypes(@JsonSubTypes.Type(value = Cat.class, name = "cat"))
  abstract static class Pet {
    @JsonProperty("pet_type")
    String petType = "cat";
  }

  static class Cat extends Pet {
    int lives = 9;
  }

  record Owner(Pet pet) {}

  static Stream<Object> values() {
    return Stream.of(
        new Scores(new ArrayList<>(List.of(1, 3, 2))),
        new Login("ann", new ArrayList<>(List.of("secret"))),
        new Account(),
        Hidden.of("secret"),
        new Link(),
        new Owner(new Cat()));
  }

  @ParameterizedTest
  @MethodSource("values")
  void everyFieldComesBackInACopyOfItsOwn(Object value) {
    Codec<Object> codec = Codecs.allFields(value.getClass());
    Hits<Object> hits = Hits.of(codec, value);

    assertThat(Anatomy.of(hits.next())).isEqualTo(Anatomy.of(value));
    assertThat(hits.next()).isNotSameAs(hits.next());
    hits.assertLikeDecoding();
  }

  record Job(@JsonIgnore Thread runner) {}

  @Test
  void refusalAdvisesNoAnnotation() {
    Codec<Job> codec = Codecs.allFields(Job.class);

    assertThatThrownBy(() -> Codecs.encode(codec, new Job(new Thread(() -> {}))))
        .hasMessageContaining("Job.runner")
        .hasMessageEndingWith("change its type, or mark it transient");
  }
}

package io.corral;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** The texts of typed keys. */
class KeyTypeTest {
  private static final String SPECIAL = "\"\\(), ";
  private static final String ID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";

  private enum Region {
    EU,
    US {
      @Override
      public String toString() {
        return "United States";
      }
    }
  }

  private record Sku(String code) {}

  private record Pair(String left, String right) {}

  private record Offer(long shop, Sku sku, Region region) {}

  private record Nest(Pair inner, Sku last) {}

  private record Nothing() {}

  private record Everything(
      long big,
      Integer medium,
      short small,
      Boolean flag,
      UUID id,
      LocalDate day,
      Region region,
      String text,
      Nest nest,
      Nothing nothing) {}

  /** Triggers and stored data hold these, so none may ever change. */
  @Test
  void textsAreFixed() {
    assertText(long.class, 7L, "7");
    assertText(Long.class, Long.MIN_VALUE, "-9223372036854775808");
    assertText(Integer.class, 0, "0");
    assertText(Short.class, (short) -3, "-3");
    assertText(Boolean.class, true, "t");
    assertText(UUID.class, UUID.fromString(ID.toUpperCase(Locale.ROOT)), ID);
    assertText(LocalDate.class, LocalDate.of(987, 6, 5), "0987-06-05");
    assertText(Region.class, Region.US, "US");
    assertText(String.class, "(a, b)", "(a, b)");
    assertText(Sku.class, new Sku("desk lamp"), "desk lamp");
    assertText(Nothing.class, new Nothing(), "()");
    assertText(Offer.class, new Offer(42, new Sku("lamp"), Region.EU), "(42,lamp,EU)");
    assertText(Offer.class, new Offer(42, new Sku("desk lamp"), null), "(42,\"desk lamp\",)");
    assertText(Pair.class, new Pair(null, ""), "(,\"\")");
    assertText(Pair.class, new Pair("a,b", "null"), "(\"a,b\",null)");
    assertText(Pair.class, new Pair("a\"b", "c\\d"), "(\"a\"\"b\",\"c\\\\d\")");
    assertText(Pair.class, new Pair("\t", "é\u00a0'{/"), "(\"\t\",é\u00a0'{/)");
    assertText(Nest.class, new Nest(null, null), "(,)");
    assertText(Nest.class, new Nest(new Pair(null, null), new Sku("")), "(\"(,)\",\"\")");
    assertText(Nest.class, new Nest(new Pair("a b", "c"), null), "(\"(\"\"a b\"\",c)\",)");
  }

  @Test
  void otherSpellingsAreRefused() {
    assertRefused(Long.class, "007", "+7", "-0", " 7", "7.0", "٧", "", "9223372036854775808");
    assertRefused(Integer.class, "2147483648");
    assertRefused(UUID.class, ID.toUpperCase(Locale.ROOT), ID.replace("-", ""), "1-1-1-1-1");
    assertRefused(Boolean.class, "true", "T", "1");
    assertRefused(LocalDate.class, "2024-2-3", "2023-02-29", "0000-01-01", "+10000-01-01");
    assertRefused(Region.class, "eu", "0", "United States");
    assertRefused(Nothing.class, "(a)", "(,)", "(");
    assertRefused(
        Pair.class, "a,b", "(a)", "(a,b,)", "(a, b)", "(\"a\",b)", "(\"a,b)", "(a,b) ", ")");
    assertRefused(Offer.class, "(042,lamp,EU)", "(,lamp,EU)", "(42,(lamp),EU)");

    assertThatThrownBy(() -> KeyType.of(Long.class).parse("007"))
        .hasMessage("key \"007\" must be written as \"7\"");
    assertThatThrownBy(() -> KeyType.of(Offer.class).parse("42"))
        .hasMessage("key \"42\" is no Offer; it must be (shop,sku,region)");
  }

  @Test
  void constructorDecidesWhichTextsAreKeysAndAccessorsDoNot() {
    record Email(String user, String host) {
      Email {
        host = host.toLowerCase(Locale.ROOT);
      }

      @Override
      public String user() {
        return "hidden";
      }
    }

    assertThat(new Email("Ann", "example.org").user()).isEqualTo("hidden");
    assertText(Email.class, new Email("Ann", "Example.org"), "(Ann,example.org)");
    assertRefused(Email.class, "(Ann,Example.org)", "(Ann,)");
  }

  @Test
  @SuppressWarnings({"unchecked", "rawtypes"}) // As a caller with raw types would.
  void keyWithoutATextIsRefused() {
    assertBadRequest(() -> KeyType.of(Long.class).text(null));
    assertBadRequest(() -> KeyType.of(Sku.class).text(new Sku(null)));
    assertBadRequest(() -> KeyType.of(Nest.class).text(new Nest(null, new Sku(null))));
    assertBadRequest(() -> KeyType.of(LocalDate.class).text(LocalDate.MAX));
    assertBadRequest(() -> ((KeyType) KeyType.of(Long.class)).text("007"));
  }

  @Test
  void unsupportedTypeIsRefusedByName() {
    record Priced(long id, BigDecimal price) {}
    record Outer(Priced priced, int count) {}
    record Chain(long id, Chain next) {}
    record Box<T>(T content) {}

    Map.of(
            double.class, "double cannot be a key",
            byte[].class, "byte[] cannot be a key",
            List.class, "java.util.List cannot be a key",
            Outer.class, "Priced.price is a java.math.BigDecimal",
            Chain.class, "cannot contain itself",
            Box.class, "Box.content is a java.lang.Object")
        .forEach(
            (type, message) ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> KeyType.of(type))
                    .withMessageContaining(message));
  }

  @Property(seed = "1", tries = 500)
  void keyComesBackFromItsText(@ForAll("keys") Everything key) {
    KeyType<Everything> type = KeyType.of(Everything.class);

    assertThat(type.parse(type.text(key))).isEqualTo(key);
  }

  /** Few and short parts, so that texts which could collide do come up together. */
  @Property(seed = "1", tries = 20)
  void noTwoKeysHaveOneText(@ForAll("crowds") List<Nest> keys) {
    KeyType<Nest> type = KeyType.of(Nest.class);
    Map<String, Nest> owners = new HashMap<>();

    for (Nest key : keys) {
      assertThat(owners.computeIfAbsent(type.text(key), text -> key)).isEqualTo(key);
    }
  }

  /** Each text that is one edit away from a key's is refused, or is another key's own. */
  @Property(seed = "1", tries = 20)
  void keyHasOneText(@ForAll("keys") Everything key) {
    KeyType<Everything> type = KeyType.of(Everything.class);
    String text = type.text(key);

    for (String edited : editsOf(text)) {
      try {
        Everything other = type.parse(edited);
        assertThat(type.text(other)).isEqualTo(edited);
        assertThat(other.equals(key)).as(edited).isEqualTo(edited.equals(text));
      } catch (CorralException refusal) {
        assertThat(refusal.code()).isEqualTo(ErrorCode.BAD_REQUEST);
      }
    }
  }

  @Provide
  Arbitrary<Everything> keys() {
    Arbitrary<String> texts =
        Arbitraries.oneOf(
            Arbitraries.strings().ofMaxLength(6),
            Arbitraries.strings().withChars(SPECIAL + "a\n").ofMaxLength(6));
    Arbitrary<Long> longs = Arbitraries.longs();
    Arbitrary<LocalDate> days =
        Arbitraries.longs()
            .between(LocalDate.of(1, 1, 1).toEpochDay(), LocalDate.of(9999, 12, 31).toEpochDay())
            .map(LocalDate::ofEpochDay);
    return Combinators.combine(
            longs,
            Arbitraries.integers().injectNull(0.2),
            Arbitraries.of(true, false).injectNull(0.2),
            Combinators.combine(longs, longs).as(UUID::new).injectNull(0.2),
            days.injectNull(0.2),
            Arbitraries.of(Region.class).injectNull(0.2),
            texts.injectNull(0.2),
            nestsOf(texts).injectNull(0.2))
        .as(
            (big, medium, flag, id, day, region, text, nest) ->
                new Everything(
                    big,
                    medium,
                    big.shortValue(),
                    flag,
                    id,
                    day,
                    region,
                    text,
                    nest,
                    flag == null ? null : new Nothing()));
  }

  @Provide
  Arbitrary<List<Nest>> crowds() {
    return nestsOf(Arbitraries.strings().withChars(SPECIAL).ofMaxLength(2)).list().ofSize(300);
  }

  private static Arbitrary<Nest> nestsOf(Arbitrary<String> texts) {
    Arbitrary<String> parts = texts.injectNull(0.3);
    return Combinators.combine(
            Combinators.combine(parts, parts).as(Pair::new).injectNull(0.2),
            texts.map(Sku::new).injectNull(0.3))
        .as(Nest::new);
  }

  private static List<String> editsOf(String text) {
    List<String> edits = new ArrayList<>();
    for (int at = 0; at < text.length(); at++) {
      String before = text.substring(0, at);
      String after = text.substring(at + 1);
      char here = text.charAt(at);
      edits.add(before + after);
      edits.add(before + Character.toUpperCase(here) + after);
      edits.add(before + '"' + here + '"' + after);
      for (char added : (SPECIAL + "0+-").toCharArray()) {
        edits.add(before + added + here + after);
      }
    }
    return edits;
  }

  private static <K> void assertText(Class<K> type, K key, String text) {
    assertThat(KeyType.of(type).text(key)).isEqualTo(text);
    assertThat(KeyType.of(type).parse(text)).isEqualTo(key);
  }

  private static void assertRefused(Class<?> type, String... texts) {
    assertThat(Arrays.asList(texts))
        .allSatisfy(text -> assertBadRequest(() -> KeyType.of(type).parse(text)));
  }

  private static void assertBadRequest(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            CorralException.class,
            refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.BAD_REQUEST));
  }
}

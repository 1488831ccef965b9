package io.corral.impl.codec;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Makes up the source of classes, in the shapes that people and their tools write, and values. */
final class ClassGenerator {
  private final Random random;
  private final StringBuilder source = new StringBuilder();
  private final List<Type> classes = new ArrayList<>();

  /** A type as source, and a way to make the source of one of its values. */
  private record Type(String name, Supplier<String> value) {}

  private record Member(Type type, String name) {
    String declaration() {
      return type.name + " " + name;
    }

    String capital() {
      return Character.toUpperCase(name.charAt(0)) + name.substring(1);
    }
  }

  ClassGenerator(long seed) {
    this.random = new Random(seed);
  }

  /** A class {@code Made}, whose {@code samples()} has a class, then a value of it, and so on. */
  String generate(int classCount, int valuesEach) {
    StringBuilder calls = new StringBuilder();
    for (int i = 0; i < classCount; i++) {
      Type type = newClass("C" + i);
      // Values are made by methods, so that the source of a nested one stays short.
      for (int v = 0; v < valuesEach; v++) {
        source.append(
            "static %s c%dv%d() { return %s; }\n".formatted(type.name, i, v, type.value.get()));
        calls.append("C%d.class, c%dv%d(), ".formatted(i, i, v));
      }
      String method = "c" + i + "v";
      if (i % 3 != 0) {
        classes.add(new Type(type.name, () -> method + random.nextInt(valuesEach) + "()"));
      }
    }
    return """
        import java.math.*; import java.time.*; import java.util.*; import java.sql.Timestamp;
        public class Made {
          enum Size { S, M {}, L }
          record Pair<A, B>(A left, B right) {}
          @SafeVarargs static <T> List<T> items(T... all) { return new ArrayList<>(Arrays.asList(all)); }
          static <K, V> Map<K, V> map(List<K> keys, List<V> values) {
            Map<K, V> map = new LinkedHashMap<>();
            for (int i = 0; i < keys.size(); i++) map.put(keys.get(i), values.get(i));
            return map;
          }
          public static Object[] samples() { return new Object[] {%s}; }
          %s
        }"""
        .formatted(calls, source);
  }

  private Type newClass(String name) {
    if (random.nextInt(6) > 0) {
      return newConcrete(name, "");
    }
    source.append("sealed interface " + name + " {}\n");
    Type one = newConcrete(name + "a", " implements " + name);
    Type other = newConcrete(name + "b", " implements " + name);
    return new Type(name, () -> pick(one, other).value.get());
  }

  private Type newConcrete(String name, String supertypes) {
    List<Member> members =
        IntStream.range(0, random.nextInt(6))
            .mapToObj(i -> new Member(newMemberType(), pick("item", "isOn", "mId", "URL", "x") + i))
            .toList();
    String parameters = join(members, Member::declaration, ", ");
    if (random.nextInt(3) == 0) {
      source.append(
          "record %s(%s)%s { %s }\n".formatted(name, parameters, supertypes, extraGetter(name)));
    } else {
      // As Kotlin and Lombok's @Value do, or as beans and @Data do.
      boolean immutable = random.nextBoolean();
      List<Member> inherited = members.subList(0, random.nextInt(members.size() + 1) / 2);
      List<Member> own = members.subList(inherited.size(), members.size());
      source.append(
          "abstract static class %sBase { %s }\n"
              .formatted(name, body(name + "Base", inherited, List.of(), immutable)));
      source.append(
          "static final class %s extends %sBase%s { %s %s }\n"
              .formatted(
                  name,
                  name,
                  supertypes,
                  body(name, own, inherited, immutable),
                  extraGetter(name)));
    }
    return new Type(
        name, () -> "new %s(%s)".formatted(name, join(members, m -> m.type.value.get(), ", ")));
  }

  private String body(String name, List<Member> own, List<Member> inherited, boolean immutable) {
    List<Member> all = new ArrayList<>(inherited);
    all.addAll(own);
    return join(own, m -> "private " + (immutable ? "final " : "") + m.declaration() + ";", " ")
        + "%s(%s) { super(%s); %s }"
            .formatted(
                name,
                join(all, Member::declaration, ", "),
                join(inherited, Member::name, ", "),
                join(own, m -> "this.%s = %s;".formatted(m.name, m.name), " "))
        + (immutable || all.isEmpty() || !inherited.isEmpty() ? "" : name + "() {}")
        + join(own, m -> getter(m) + (immutable ? "" : setter(m)), " ");
  }

  private String getter(Member member) {
    String type = member.type.name;
    return pick(
            "",
            "public %1$s get%2$s() { return %3$s; }",
            "public %1$s get%2$s() { return %3$s; }",
            "public %1$s getThe%2$s() { return %3$s; }",
            "public Optional<Object> get%2$s() { return Optional.ofNullable(%3$s); }",
            "public String get%2$s() { return \"hidden\"; }")
        .formatted(type, member.capital(), member.name);
  }

  private String setter(Member member) {
    return pick(
            "",
            "public void set%2$s(%1$s to) { %3$s = to; }",
            "public void set%2$s(%1$s to) { throw new IllegalStateException(); }")
        .formatted(member.type.name, member.capital(), member.name);
  }

  private String extraGetter(String name) {
    return pick(
        "",
        "",
        "public List<String> getLabels() { return List.of(\"a\"); }",
        "public boolean isValid() { throw new IllegalStateException(); }",
        "public " + name + " getSelf() { return this; }");
  }

  private Type newMemberType() {
    return switch (random.nextInt(12)) {
      case 0 -> new Type("long", () -> random.nextLong() + "L");
      case 1 -> new Type("boolean", () -> "" + random.nextBoolean());
      case 2 -> new Type("double", () -> "Double.longBitsToDouble(" + random.nextLong() + "L)");
      default -> nullable(newType(2));
    };
  }

  private Type nullable(Type type) {
    return new Type(type.name, () -> random.nextInt(8) == 0 ? "null" : type.value.get());
  }

  private Type newType(int depth) {
    if (depth == 0 || random.nextBoolean()) {
      return switch (random.nextInt(5)) {
        case 0 -> new Type("Object", () -> "(Object) " + newLeaf().value.get());
        case 1 -> new Type("Size", () -> "Size." + pick("S", "M", "L"));
        case 2 -> classes.isEmpty() ? newLeaf() : classes.get(random.nextInt(classes.size()));
        default -> newLeaf();
      };
    }
    Type item = newType(depth - 1);
    // Only a field may be a null Optional; in a container, one is refused.
    Type itemOrNull = item.name.startsWith("Optional") ? item : nullable(item);
    Type key = random.nextInt(4) == 0 && !classes.isEmpty() ? classes.get(0) : newLeaf();
    String of = "<" + item.name + ">";
    Function<String, Supplier<String>> wrapped =
        format -> () -> format.formatted(items(itemOrNull, random.nextInt(4)));
    return switch (random.nextInt(7)) {
      case 0 -> new Type("List" + of, wrapped.apply("%s"));
      case 1 -> new Type("Collection" + of, wrapped.apply("new LinkedList" + of + "(%s)"));
      case 2 -> new Type("Set" + of, wrapped.apply("new LinkedHashSet" + of + "(%s)"));
      case 3 -> new Type("Optional" + of, () -> "Optional." + of + "of(" + item.value.get() + ")");
      case 4 -> {
        String name = "Pair<%s, %s>".formatted(key.name, item.name);
        yield new Type(
            name, () -> "new %s(%s, %s)".formatted(name, key.value.get(), item.value.get()));
      }
      default ->
          new Type(
              "Map<%s, %s>".formatted(key.name, item.name),
              () -> "map(%s, %s)".formatted(items(key, 2), items(itemOrNull, 2)));
    };
  }

  private String items(Type item, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "(" + item.name + ") (" + item.value.get() + ")")
        .collect(joining(", ", "Made.<" + item.name + ">items(", ")"));
  }

  private Type newLeaf() {
    Supplier<String> number = () -> (random.nextLong() >> random.nextInt(64)) + "L";
    Supplier<String> instant =
        () ->
            "Instant.ofEpochSecond(%dL, %d)"
                .formatted(random.nextInt(), pick(0, 1_000_000, random.nextInt(1_000_000_000)));
    Supplier<String> text =
        () -> "\"" + pick("", "a", "null", "1", "\\\"\\n", "\\u00e9\\ud83d\\ude00") + "\"";
    return pick(
        new Type("String", text),
        new Type("Long", () -> "Long.valueOf(" + number.get() + ")"),
        new Type("Integer", () -> "Integer.valueOf(" + random.nextInt() + ")"),
        new Type("Float", () -> "Float.valueOf(Float.intBitsToFloat(" + random.nextInt() + "))"),
        new Type("Double", () -> "Double.valueOf(" + random.nextGaussian() + ")"),
        new Type(
            "BigDecimal",
            () -> "BigDecimal.valueOf(%s, %d)".formatted(number.get(), random.nextInt(9) - 2)),
        new Type("UUID", () -> "new UUID(%s, %s)".formatted(number.get(), number.get())),
        new Type("Instant", instant),
        new Type("Timestamp", () -> "Timestamp.from(" + instant.get() + ")"),
        new Type("Date", () -> pick("Date", "Timestamp") + ".from(" + instant.get() + ")"),
        new Type("ZonedDateTime", () -> instant.get() + ".atZone(ZoneId.of(\"Europe/Paris\"))"),
        new Type("Duration", () -> "Duration.ofNanos(" + number.get() + ")"),
        new Type("byte[]", () -> "BigInteger.valueOf(" + number.get() + ").toByteArray()"));
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String join(List<Member> members, Function<Member, String> text, String between) {
    return members.stream().map(text).collect(joining(between));
  }
}
